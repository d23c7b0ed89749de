//! A script's use of the program. **What a release has shipped here is never edited, only added to.**

use crate::workspace::Workspace;

#[test]
fn the_commands_and_their_outputs_stay() {
    let workspace = Workspace::new();
    workspace.write("walk.toml", "map = '....'\nagent = [{ at = [0, 0], goal = [3, 0] }]");
    let options = "--on-arrival stay --moves 4 --speed 1 --congestion on --ticks 5 --seed 1 --threads 1 --backend cpu";
    let outputs = "--json --trace walk.csv --png walk.png --record walk.replay --save walk.snapshot";
    let summary: serde_json::Value =
        serde_json::from_str(&workspace.output(&format!("run walk.toml {options} {outputs}")).0).unwrap();
    assert_eq!(["agents", "ticks", "moves", "arrivals"].map(|key| summary[key].as_u64()), [1, 5, 3, 1].map(Some));
    assert!(summary["backend"] == "cpu" && summary["adapter"].is_null() && summary["state_hash"].is_string());
    assert!(summary["gpu_dispatches"]["sort"] == 0 && summary["setup_ms"].is_number());
    assert!(["mean", "p50", "p99", "max"].iter().all(|key| summary["tick_ms"][key].is_number()));
    let trace = std::fs::read_to_string(workspace.path("walk.csv")).unwrap();
    assert!(trace.starts_with("tick,agent,x,y,z,status\n0,0,0,0,0,") && trace.ends_with(",0,3,0,0,arrived\n"));

    workspace.output("run --load walk.snapshot --ticks 1 --backend cpu");
    workspace.output("replay verify walk.replay --threads 1 --backend cpu");
    workspace.output("replay diff walk.replay walk.replay");
    let (lengths, _) = workspace.output("path --map room.map --scen room.scen --moves 4 --fast");
    assert!(lengths.lines().map(str::parse::<f64>).eq([Ok(8.0), Ok(8.0)]));
    assert_eq!(workspace.command("run --map missing.map").output().unwrap().status.code(), Some(2));
}

#[test]
fn the_options_and_keys_of_version_2_stay() {
    let workspace = Workspace::new();
    let agents = "agent = [{ at = [0, 0], team = 1, speed = 0.5 }]\nfence = [{ from = [1, 0], to = [0, 0] }]";
    let group =
        "{ agents = [0], to = [3, 0], shape = 'line', spacing = 2, facing = 0, attack = { radius = 4, range = 2 } }";
    workspace.write("march.toml", format!("map = '....'\n{agents}\nevent = [{{ tick = 0, group = [{group}] }}]"));
    let summary = workspace.summary("march.toml --rules 2 --route-budget 64 --route-memory 8 --poses march.csv");
    assert!(summary["rules"] == 2 && summary["moves"] == 3 && summary["origin"] == serde_json::json!([0, 0]));
    let transfers = ["submissions", "uploaded_bytes", "read_bytes", "same_tick_waits"];
    assert!(transfers.iter().all(|key| summary["gpu_transfers"][key] == 0));
    assert!(std::fs::read_to_string(workspace.path("march.csv")).unwrap().starts_with("frame,agent,x,y,facing\n0,0,"));

    workspace.write("room.agents", "1\n0\n").write("room.tasks", "2\n5\n0\n");
    let league = "--map room.map --starts room.agents --tasks room.tasks --rules 1 --ticks 5 --save old.snapshot";
    assert_eq!(workspace.summary(league)["arrivals"], 1);
    assert_eq!(workspace.summary("--load old.snapshot --rules 2 --ticks 0 --save new.snapshot")["ticks"], 5);
    assert_eq!(workspace.summary("--load new.snapshot --ticks 1")["rules"], 2);
}

#[test]
fn the_scenario_of_the_manual_runs() {
    let page = include_str!("../../../docs/scenarios.md");
    let workspace = Workspace::new();
    workspace.write("manual.toml", page.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0);
    assert_eq!(workspace.summary("manual.toml")["statuses"]["arrived"], 2);
}
