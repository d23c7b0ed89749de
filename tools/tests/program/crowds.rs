//! What the options and a scenario's keys make a crowd do.

use std::collections::BTreeSet;

use crate::workspace::{Workspace, last_row};

#[test]
fn without_a_command_it_walks_the_city() {
    let (text, _) = Workspace::new().output("--ticks 2 --backend cpu");
    assert!(text.starts_with("100,000 agents on 1024 x 1024 tiles with 16 shared goals, for 2 ticks\n"), "{text}");
    assert!(text.contains("100,000 moving") || text.contains(" arrived"), "{text}");
    assert!(!text.contains("unreachable"), "{text}");
}

#[test]
fn a_city_of_any_size_is_connected() {
    let workspace = Workspace::new();
    for side in [128, 131, 333] {
        let summary = workspace.summary(&format!("--city {side} --ticks 20"));
        assert_eq!((&summary["size"][1], &summary["statuses"]["unreachable"]), (&side.into(), &0.into()));
        assert!(summary["agents"].as_u64().unwrap() > side * side / 24, "a third or more is one region: {summary}");
    }
    assert_eq!(workspace.hash("--city 1024 --agents 9 --ticks 0"), workspace.hash("--agents 9 --ticks 0"));
    workspace.write("tiny.toml", "moves = 4\ncity = 127").assert_refused("tiny.toml", &["tiny.toml:2", "from 128"]);
    assert_eq!(workspace.summary("tiny.toml --map room.map --ticks 0")["size"][0], 6);
}

#[test]
fn listed_agents_walk_to_their_goals_and_rest() {
    let workspace = Workspace::new();
    let (summary, rows) = workspace.trace("--map room.map --scen room.scen");
    assert_eq!((&summary["agents"], &summary["ending"]), (&2.into(), &"rest".into()));
    for (agent, goal) in [(0, [5, 3, 0]), (1, [0, 3, 0])] {
        let (_, at, status) = last_row(&rows, agent);
        assert_eq!((at, status), (goal, "arrived"));
    }
    assert_eq!(workspace.hash("--scen room.scen"), summary["state_hash"], "the map beside the list is found");
    assert_eq!(workspace.summary("--scen room.scen --agents 1 --moves 4")["moves"], 8);
}

#[test]
fn random_agents_fill_an_eighth_of_the_largest_region() {
    let workspace = Workspace::new();
    workspace.write("split.txt", "...#........\n".repeat(10));
    let (summary, rows) = workspace.trace("--map split.txt --goals each");
    assert_eq!((&summary["agents"], &summary["ticks"]), (&10.into(), &1000.into()));
    assert!(rows.iter().all(|row| row.at[0] > 3 && row.status != "unreachable"));
    let (_, rows) = workspace.trace("--map split.txt --agents 80 --ticks 0");
    assert_eq!(rows.iter().map(|row| row.at).collect::<BTreeSet<_>>().len(), 80);
}

#[test]
fn the_seed_decides_the_result_and_threads_do_not() {
    let workspace = Workspace::new();
    workspace.write_open_map("open.txt", 90, 30);
    let hash = |options: &str| workspace.hash(&format!("--map open.txt --ticks 30 {options}"));
    let first = hash("--threads 1");
    assert_eq!([hash("--threads 3"), hash("--seed 0")], [first.clone(), first.clone()]);
    for options in ["--seed 1", "--moves 4", "--speed 0.5", "--goals 3", "--goals each", "--congestion off"] {
        assert_ne!(hash(options), first, "{options} changes nothing");
    }
    assert_ne!(hash("--pricing classic"), first);
    assert_eq!(hash("--pricing averaged"), first);
}

#[test]
fn an_option_overrides_its_key_and_paths_follow_the_file() {
    let workspace = Workspace::new();
    workspace.write("scenes/a.toml", "map_file = '..\\room.map'\nagents = 3\nticks = 7\nseed = 5\nmoves = 4");
    assert_eq!(
        workspace.hash("scenes/a.toml"),
        workspace.hash("--map room.map --agents 3 --ticks 7 --seed 5 --moves 4")
    );
    let summary = workspace.summary("scenes/a.toml --ticks 9 --agents 2");
    assert_eq!((&summary["ticks"], &summary["agents"]), (&9.into(), &2.into()));
}

#[test]
fn retargeting_visits_another_goal_each_time() {
    let workspace = Workspace::new();
    let goals = [[0, 0, 2, 2], [17, 0, 19, 2], [0, 17, 2, 19], [17, 17, 19, 19]];
    workspace.write_open_map("open.txt", 20, 20).write("a.toml", format!("map_file = 'open.txt'\ngoals = {goals:?}"));
    let (summary, rows) = workspace.trace("a.toml --agents 30 --ticks 600");
    let goal_at =
        |[x, y, _]: [i32; 3]| goals.iter().position(|g| (g[0]..=g[2]).contains(&x) && (g[1]..=g[3]).contains(&y));
    let (mut last_goals, mut trips, mut arrivals) = ([None; 30], BTreeSet::new(), 0);
    for row in rows.iter().filter(|row| row.status == "arrived") {
        let goal = goal_at(row.at).expect("only a tile of a goal is an arrival");
        trips.extend(last_goals[row.agent].replace(goal).map(|before| (before, goal)));
        arrivals += 1;
    }
    assert_eq!(summary["arrivals"], arrivals);
    assert!(trips.len() == 12 && trips.iter().all(|(from, to)| from != to), "{trips:?}");
}

#[test]
fn leavers_are_gone_on_a_tile_of_their_goal() {
    let workspace = Workspace::new();
    workspace.write_open_map("open.txt", 12, 12).write("a.toml", "map_file = 'open.txt'\ngoals = [[5, 5, 5, 5]]");
    let (summary, rows) = workspace.trace("a.toml --agents 144 --on-arrival leave");
    assert_eq!((&summary["arrivals"], &summary["statuses"]["gone"]), (&144.into(), &144.into()));
    let ends: BTreeSet<_> = (0..144).map(|agent| last_row(&rows, agent)).collect();
    assert!(ends.iter().all(|&(_, at, status)| at == [5, 5, 0] && status == "gone"));
    assert_eq!(ends.len(), 144, "each holds the tile through a tick of its own");
}

#[test]
fn a_run_to_rest_waits_for_events() {
    let workspace = Workspace::new();
    workspace.write(
        "a.toml",
        "map = '..#..'\nagent = [{ at = [0, 0], goal = [4, 0] }]\nevent = [{ tick = 50, open = [[2, 0]] }]",
    );
    let (summary, rows) = workspace.trace("a.toml");
    assert_eq!(last_row(&rows, 0), (53, [4, 0, 0], "arrived"));
    assert_eq!(summary["ending"], "rest");
}

#[test]
fn a_long_walk_is_not_taken_for_a_stall() {
    let workspace = Workspace::new();
    let scenario = format!("map = '{}'\nagent = [{{ at = [0, 0], goal = [2999, 0] }}]", ".".repeat(3000));
    let summary = workspace.write("a.toml", scenario).summary("a.toml");
    assert_eq!((&summary["ending"], &summary["moves"]), (&"rest".into(), &2999.into()));
}

#[test]
fn a_crowd_that_can_never_pass_ends_all_the_same() {
    let workspace = Workspace::new();
    workspace
        .write("a.toml", "map = '.....'\nagent = [{ at = [0, 0], goal = [4, 0] }, { at = [4, 0], goal = [0, 0] }]");
    let (text, notes) = workspace.output("run a.toml --backend cpu");
    assert_eq!(text.contains("stalled after"), notes.contains("nobody gets any further"), "{text}{notes}");
    assert!(text.contains("stalled after") || text.contains("at rest after"), "{text}");
}

#[test]
fn a_large_body_is_sent_on_only_to_where_it_fits() {
    let workspace = Workspace::new();
    let agent = "agent = [{ at = [0, 0], goal = [3, 1], size = 2 }]";
    workspace.write_open_map("open.map", 6, 4).write("a.toml", format!("map_file = 'open.map'\n{agent}"));
    let summary = workspace.summary("a.toml --on-arrival retarget --ticks 200");
    assert!(summary["arrivals"].as_u64().unwrap() > 40, "{summary}");
}

#[test]
fn links_join_layers_and_doors_need_keys() {
    let workspace = Workspace::new();
    workspace.write(
        "a.toml",
        r#"
        layers = ["....\n....", ["....", "...."]]
        agent = [{ at = [0, 0], goal = [0, 0, 1], keys = [2] }, { at = [0, 1], goal = [0, 1, 1] }, { at = [1, 1], hold = true }]
        door = [{ at = [3, 0], key = 2 }]
        link = [{ from = [3, 0], to = [3, 0, 1] }]
        "#,
    );
    let (_, rows) = workspace.trace("a.toml --moves 4");
    let ends = [0, 1, 2].map(|agent| last_row(&rows, agent)).map(|(_, at, status)| (at, status));
    assert_eq!(ends, [([0, 0, 1], "arrived"), ([0, 1, 0], "unreachable"), ([1, 1, 0], "idle")]);
}
