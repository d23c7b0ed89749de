//! How well crowds flow, with pricing on and off. Every figure is exact, and the same on any machine.
//!
//! The gates are the project's own. The rest needs `THRONG_DATA` to name a directory whose `crowds` holds maps and
//! tasks of the MAPF benchmarks (Stern et al., 2019).

use std::path::{Path, PathBuf};

use throng::scenario::{Runner, Scenario};
use throng::{Event, EventKinds, Tile};

const GATES: [&str; 5] = ["open", "tip", "two-gates", "four-gates", "goal-wall"];

/// Each map, and its agents.
const OWN_GOALS: [(&str, u32); 7] = [
    ("random-32-32-10", 400),
    ("random-32-32-20", 400),
    ("random-64-64-20", 1000),
    ("room-64-64-8", 300),
    ("maze-32-32-2", 100),
    ("warehouse-20-40-10-2-2", 1000),
    ("Paris_1_256", 1000),
];

/// Each map, its agents and its ticks.
const WITHOUT_END: [(&str, u32, u32); 2] = [("room-64-64-8", 1000, 640), ("random-32-32-20", 400, 1000)];

/// Prints what `measure` makes of a scenario, with pricing and without.
fn compare(name: &str, map: &Path, settings: &str, measure: fn(Runner) -> f64) {
    let [on, off] = ["on", "off"].map(|congestion| {
        let text = format!(
            "map_file = '{}'\nmoves = 4\nbackend = 'cpu'\ncongestion = '{congestion}'\n{settings}",
            map.display()
        );
        measure(Scenario::parse(&text).unwrap().start().unwrap())
    });
    println!("  {name:<24} {on:8.3} priced {off:8.3} unpriced");
}

fn finish(mut runner: Runner, mut after_tick: impl FnMut(&Runner)) -> Runner {
    while runner.ending().is_none() {
        runner.step().unwrap();
        after_tick(&runner);
    }
    runner
}

fn ticks_to_rest(runner: Runner) -> f64 {
    let mut last_arrival = 0;
    finish(runner, |runner| {
        last_arrival = if runner.arrivals().is_empty() { last_arrival } else { runner.simulation().tick() }
    });
    last_arrival as f64
}

fn arrivals_a_tick(runner: Runner) -> f64 {
    let runner = finish(runner, |_| {});
    runner.arrival_count() as f64 / runner.simulation().tick() as f64
}

/// The sum of the ticks of each agent's last move, over the sum of their shortest distances.
fn cost_ratio(mut runner: Runner) -> f64 {
    runner.simulation_mut().set_events(EventKinds::MOVED | EventKinds::ARRIVED);
    let tiles = |runner: &Runner| -> Vec<Tile> {
        let sim = runner.simulation();
        (0..sim.agent_count() as u32).map(|id| sim.position(throng::AgentId::new(id)).unwrap()).collect()
    };
    let starts = tiles(&runner);
    let mut last_moves = vec![0; starts.len()];
    let runner = finish(runner, |runner| {
        let moves = runner.simulation().events().iter().filter(|event| matches!(event, Event::Moved { .. }));
        moves.for_each(|event| last_moves[event.agent().get() as usize] = runner.simulation().tick());
    });
    let sim = runner.simulation();
    assert!(sim.is_at_rest() && runner.arrival_count() == starts.len() as u64, "somebody has not arrived");
    let distance = |(start, goal): (&Tile, Tile)| sim.paths().distance(start, goal).unwrap().unwrap().steps();
    last_moves.iter().sum::<u64>() as f64 / starts.iter().zip(tiles(&runner)).map(distance).sum::<f64>()
}

fn main() {
    let gates = Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads/gates");
    println!("Gates: ticks until all have arrived");
    for name in GATES {
        let settings = format!("scen = '{}'", gates.join("crossing.scen").display());
        compare(name, &gates.join(format!("{name}.map")), &settings, ticks_to_rest);
    }
    let Some(crowds) = std::env::var_os("THRONG_DATA").map(|data| PathBuf::from(data).join("crowds")) else { return };
    println!("Own goals: cost over the shortest distances");
    for (name, agents) in OWN_GOALS {
        let settings =
            format!("agents = {agents}\nscen = '{}'", crowds.join(format!("{name}-random-1.scen")).display());
        compare(name, &crowds.join(format!("{name}.map")), &settings, cost_ratio);
    }
    println!("Without end: arrivals a tick");
    for (name, agents, ticks) in WITHOUT_END {
        let settings = format!("agents = {agents}\nticks = {ticks}\ngoals = 'each'\non_arrival = 'retarget'");
        compare(name, &crowds.join(format!("{name}.map")), &settings, arrivals_a_tick);
    }
}
