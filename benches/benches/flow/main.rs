//! How well crowds flow. Every figure but a time is exact, and the same on any machine.
//!
//! The gates and the generated maps are the project's own. The rest needs `THRONG_DATA` to name a directory: its `crowds`
//! holds maps and tasks of the MAPF benchmarks (Stern et al., 2019), and its `lifelong` the maps of SILLM (Jiang et al.,
//! 2025). Arguments choose among `gates`, `own-goals`, `endless`, `lifelong` and `generated`, and `THRONG_SEED` other errands.

mod lifelong;
mod maps;

use std::path::{Path, PathBuf};

use throng::scenario::{Runner, Scenario};
use throng::{Event, EventKinds, Tile};

const GATES: [&str; 5] = ["open", "tip", "two-gates", "four-gates", "goal-wall"];

/// Each map, its agents, and the cost of LaCAM's first solution.
const OWN_GOALS: [(&str, u32, f64); 7] = [
    ("random-32-32-10", 400, 1.999),
    ("random-32-32-20", 400, 2.969),
    ("random-64-64-20", 1000, 2.357),
    ("room-64-64-8", 300, 1.859),
    ("maze-32-32-2", 100, 1.493),
    ("warehouse-20-40-10-2-2", 1000, 1.368),
    ("Paris_1_256", 1000, 1.239),
];

/// Each map, its agents and its ticks.
const WITHOUT_END: [(&str, u32, u32); 2] = [("room-64-64-8", 1000, 640), ("random-32-32-20", 400, 1000)];

/// Prints what `measure` makes of a scenario, with pricing and without, and returns the first.
fn compare(name: &str, map: &Path, settings: &str, measure: fn(Runner) -> f64) -> f64 {
    let [on, off] = ["on", "off"].map(|congestion| {
        let text = format!(
            "map_file = '{}'\nmoves = 4\nbackend = 'cpu'\ncongestion = '{congestion}'\n{settings}",
            map.display()
        );
        measure(Scenario::parse(&text).unwrap().start().unwrap())
    });
    println!("  {name:<24} {on:8.3} priced {off:8.3} unpriced");
    on
}

fn geometric_mean(values: &[f64]) -> f64 {
    values.iter().product::<f64>().powf(1.0 / values.len() as f64)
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

fn gates() {
    let gates = Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads/gates");
    println!("Gates: ticks until all have arrived");
    for name in GATES {
        let settings = format!("scen = '{}'", gates.join("crossing.scen").display());
        compare(name, &gates.join(format!("{name}.map")), &settings, ticks_to_rest);
    }
}

fn own_goals(crowds: &Path) {
    println!("Own goals: cost over the shortest distances");
    let shares = OWN_GOALS.map(|(name, agents, lacam)| {
        let settings =
            format!("agents = {agents}\nscen = '{}'", crowds.join(format!("{name}-random-1.scen")).display());
        compare(name, &crowds.join(format!("{name}.map")), &settings, cost_ratio) / lacam
    });
    println!("  {:<24} {:8.3}", "Against LaCAM", geometric_mean(&shares));
}

fn endless(crowds: &Path) {
    println!("Without end: arrivals a tick");
    for (name, agents, ticks) in WITHOUT_END {
        let settings = format!("agents = {agents}\nticks = {ticks}\ngoals = 'each'\non_arrival = 'retarget'");
        compare(name, &crowds.join(format!("{name}.map")), &settings, arrivals_a_tick);
    }
}

fn main() {
    let parts: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|it| it == part);
    if is_wanted("gates") {
        gates();
    }
    match std::env::var_os("THRONG_DATA").map(PathBuf::from) {
        None => println!("Without THRONG_DATA, the maps with published figures are left out"),
        Some(data) => {
            is_wanted("own-goals").then(|| own_goals(&data.join("crowds")));
            is_wanted("endless").then(|| endless(&data.join("crowds")));
            is_wanted("lifelong").then(|| lifelong::against_published(&data));
        }
    }
    if is_wanted("generated") {
        lifelong::on_generated_maps();
    }
}
