//! Saving, loading, recording and replaying, each in a process of its own.

use std::fs;

use throng::Rules;

use crate::workspace::Workspace;

/// Hundreds of agents press through one gap, on a map whose fields take many ticks to refresh.
fn jam() -> Workspace {
    let workspace = Workspace::new();
    let row =
        |y| format!("{}{}{}\n", ".".repeat(160), if (150..153).contains(&y) { '.' } else { '#' }, ".".repeat(159));
    workspace.write("gap.map", (0..320).map(row).collect::<String>());
    let events = "event = [{ tick = 70, block = [[160, 150]] }, { tick = 100, open = [[160, 20]] }]";
    workspace.write("jam.toml", format!("map_file = 'gap.map'\nagents = 4000\n{events}"));
    workspace
}

/// The exit status, and all that was printed.
fn outcome(workspace: &Workspace, line: &str) -> (i32, String) {
    let output = workspace.command(line).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_says(workspace: &Workspace, line: &str, status: i32, text: &str) {
    let outcome = outcome(workspace, line);
    assert!(outcome.0 == status && outcome.1.contains(text), "`{line}` gave {outcome:?}");
}

#[test]
fn a_run_saved_in_a_jam_goes_on_as_if_unbroken() {
    let workspace = jam();
    for goals in ["4", "each"] {
        let whole = workspace.summary(&format!("jam.toml --goals {goals} --ticks 120 --record whole"));
        workspace.summary(&format!("jam.toml --goals {goals} --ticks 83 --save half --threads 1"));
        workspace.summary("--load half --ticks 20 --save half --threads 3");
        let rest = workspace.summary("--load half --ticks 17 --record rest");
        for key in ["state_hash", "ticks", "moves", "arrivals", "agents", "statuses"] {
            assert_eq!(rest[key], whole[key], "{key}");
        }
        assert_says(&workspace, "replay diff whole rest", 1, "they agree from tick 103 to 120");
    }
}

#[test]
fn a_recording_verifies_and_a_different_one_is_told_apart() {
    let workspace = Workspace::new();
    let hash = workspace.hash("--scen room.scen --on-arrival leave --record one");
    workspace.hash("--scen room.scen --on-arrival leave --record same --threads 2");
    workspace.hash("--scen room.scen --on-arrival leave --record slow --speed 0.5");
    assert_says(&workspace, "replay verify one --threads 3 --backend cpu", 0, &hash);
    assert_says(&workspace, "replay diff one same", 0, "identical");
    assert_says(&workspace, "replay diff one slow", 1, "tick 0, in: agents; the first agent that differs is agent 0");

    let mut bytes = fs::read(workspace.path("one")).unwrap();
    workspace.write("cut", &bytes[..bytes.len() - 150]);
    assert_says(&workspace, "replay verify cut", 0, "cut short");
    *bytes.iter_mut().nth_back(150).unwrap() ^= 1;
    workspace.write("bad", bytes);
    assert_says(&workspace, "replay verify bad", 2, "bad: the file is damaged");
    assert_says(&workspace, "replay verify room.map", 2, "room.map: this is a file of an unknown kind, not a replay");
    assert_says(&workspace, "replay verify missing", 2, "missing");
}

#[test]
fn wrong_files_are_refused_before_anything_is_lost() {
    let workspace = Workspace::new();
    workspace.hash("--scen room.scen --ticks 2 --save game --record match");
    let (game, map) = (fs::read(workspace.path("game")).unwrap(), fs::read(workspace.path("room.map")).unwrap());
    workspace.write("torn", &game[..game.len() - 1]);
    workspace.assert_refused("--load torn --save game", &["torn", "cut short"]);
    workspace.assert_refused("--load match", &["match: this is a replay, not a snapshot"]);
    workspace.assert_refused("--load nothing", &["nothing", "cannot read"]);
    workspace.assert_refused("--load game --save no/such/folder", &["no/such/folder", "folder does not exist"]);
    workspace.assert_refused("--map room.map --trace game --record no/such/folder", &["folder does not exist"]);
    workspace.assert_refused("--map room.map --load game --save room.map", &["already uses the file"]);
    let mut read_only = fs::metadata(workspace.path("match")).unwrap().permissions();
    read_only.set_readonly(true);
    fs::set_permissions(workspace.path("match"), read_only).unwrap();
    workspace.assert_refused("--map room.map --trace game --save match", &["read-only"]);
    for options in [
        "--load game --record game",
        "--load game --trace game",
        "--map room.map --save room.map",
        "--load game --save new --record ./new",
    ] {
        workspace.assert_refused(options, &["already uses the file"]);
    }
    assert_eq!([game, map], ["game", "room.map"].map(|name| fs::read(workspace.path(name)).unwrap()));
}

#[test]
fn the_rules_are_chosen_by_option_or_key() {
    let (workspace, latest) = (Workspace::new(), Rules::LATEST.number());
    workspace.write("old.toml", "scen = 'room.scen'\nrules = 1");
    let (default, old) = (workspace.summary("--scen room.scen"), workspace.summary("--scen room.scen --rules 1"));
    assert!(default["rules"] == latest && old["rules"] == 1);
    assert_ne!(default["state_hash"], old["state_hash"]);
    assert_eq!(workspace.summary("old.toml")["state_hash"], old["state_hash"]);
    assert_eq!(workspace.summary(&format!("old.toml --rules {latest}"))["state_hash"], default["state_hash"]);

    for lacking in [0, latest + 1] {
        workspace.assert_refused(&format!("old.toml --rules {lacking}"), &["--rules", &format!("'{lacking}'")]);
        workspace.write("new.toml", format!("scen = 'room.scen'\nrules = {lacking}"));
        workspace.assert_refused("new.toml", &["new.toml:2:", "`rules`", &format!("`{lacking}`")]);
    }
}

#[test]
fn the_limits_of_routing_are_chosen_by_option_or_key() {
    let workspace = Workspace::new();
    let hash = |options: &str| workspace.summary(&format!("--ticks 4 {options}"))["state_hash"].clone();
    workspace.write("tight.toml", "scen = 'room.scen'\nroute_budget = 5\nroute_memory = 1");
    assert_eq!(hash("tight.toml"), hash("--scen room.scen --route-budget 5 --route-memory 1"));
    assert_eq!(hash("tight.toml --route-budget 128 --route-memory 512"), hash("--scen room.scen --save usual"));
    assert_ne!(hash("tight.toml"), hash("tight.toml --route-memory 2"));
    assert_ne!(hash("--load usual"), hash("--load usual --route-budget 5"));
    workspace.assert_refused("tight.toml --route-budget 0", &["--route-budget", "'0'"]);
}

#[test]
fn a_snapshot_keeps_its_rules_unless_it_is_upgraded() {
    let (workspace, latest) = (Workspace::new(), Rules::LATEST.number());
    let whole = workspace.summary("--scen room.scen --rules 1 --ticks 20");
    workspace.summary("--scen room.scen --rules 1 --ticks 2 --save old");
    for options in ["--load old --ticks 18", "--load old --ticks 18 --rules 1"] {
        assert_eq!(workspace.summary(options)["state_hash"], whole["state_hash"], "{options}");
    }

    let upgraded = workspace.summary(&format!("--load old --ticks 18 --rules {latest} --save new --record match"));
    assert!(upgraded["rules"] == latest && upgraded["arrivals"] == whole["arrivals"]);
    assert_says(&workspace, "replay verify match", 0, upgraded["state_hash"].as_str().unwrap());
    assert_eq!(workspace.summary("--load new --ticks 1")["rules"], latest);
    workspace.assert_refused("--load new --rules 1", &["new:", &format!("version {latest}"), "version 1"]);
}
