//! Short games, and what they must end in whatever the GPU does.

use throng::gpu::Fault;
use throng::scenario::Scenario;
use throng::{Agent, Backend, Executor, Goal, Map, Pricing, Rect, Simulation};

/// How a game went. The hashes leave out fields and averages, which the snapshot has.
#[derive(Clone, PartialEq)]
pub struct Outcome {
    hashes: Vec<u64>,
    snapshot: Vec<u8>,
}

pub type Game = fn(Backend) -> (Outcome, Vec<Fault>);

/// `throng run --city 128 --agents 1000 --goals 1 --ticks 60`
pub fn city(backend: Backend) -> (Outcome, Vec<Fault>) {
    let scenario = format!("city = 128\nagents = 1000\ngoals = 1\nticks = 60\nbackend = '{backend}'");
    let mut runner = Scenario::parse(&scenario).unwrap().start_on(Executor::serial()).unwrap();
    let mut hashes = Vec::new();
    while runner.ending().is_none() {
        runner.step().unwrap();
        hashes.push(runner.simulation().state_hash());
    }
    end(runner.simulation_mut(), hashes)
}

/// Every kernel, with both pricings, edits and a rollback.
pub fn maze(backend: Backend) -> (Outcome, Vec<Fault>) {
    let mut sim = maze_on(backend);
    let hashes = play_maze(&mut sim, |_| {});
    end(&mut sim, hashes)
}

/// Two crowds at the ends of a corridor that winds so often that its fields have to be resumed.
pub fn maze_on(backend: Backend) -> Simulation {
    let tile = |x: i32, y: i32| if y % 8 == 7 && (x - y / 8 % 2 * 127).abs() > 3 { '#' } else { '.' };
    let rows: Vec<String> = (0..63).map(|y| (0..128).map(|x| tile(x, y)).collect()).collect();
    let map = Map::from_ascii(&rows.join("\n")).unwrap();
    let mut sim = Simulation::builder_for(&map).executor(Executor::serial()).backend(backend).build().unwrap();
    for (start, end) in [(0, 58), (58, 0)] {
        let goal = sim.add_goal(Goal::rect(Rect::new((60, end), (69, end + 4)))).unwrap();
        let agents = Rect::new((40, start), (59, start + 4)).tiles().map(|tile| Agent::at(tile).order(goal));
        sim.spawn_all(agents).unwrap();
    }
    sim
}

pub fn play_maze(sim: &mut Simulation, mut before_tick: impl FnMut(i32)) -> Vec<u64> {
    let mut saved = None;
    let tick = |tick| {
        match tick {
            5 => sim.open((64, 31)).unwrap(),
            7 => saved = Some(sim.snapshot()),
            9 => sim.block((100, 20)).unwrap(),
            11 => sim.restore(&saved.take().unwrap()),
            14 => sim.set_pricing(Pricing::Classic),
            _ => {}
        }
        before_tick(tick);
        sim.step();
        sim.state_hash()
    };
    (0..24).map(tick).collect()
}

pub fn end(sim: &mut Simulation, hashes: Vec<u64>) -> (Outcome, Vec<Fault>) {
    let outcome = Outcome { hashes, snapshot: sim.snapshot().to_bytes() };
    (outcome, std::iter::from_fn(|| sim.take_gpu_fault()).collect())
}
