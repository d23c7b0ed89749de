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
