//! What rollback, recording and saving cost with 100,000 agents in the built-in city, in ticks of the same run.

use std::time::{Duration, Instant};

use throng::scenario::{Runner, Scenario};
use throng::{AgentId, Event, EventKinds, Goal, GoalId, Order, Recorder, Snapshot};

const WARM_UP_TICKS: usize = 300;
const ROUNDS: u32 = 16;
/// A round spans one update of the prices.
const ROUND_TICKS: u32 = 16;
const ROLLBACK_TICKS: u32 = 8;
const KEY_FRAME_TICKS: f64 = 1_000.0;

fn time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let began = Instant::now();
    (work(), began.elapsed())
}

/// Calls `tick` for one round.
fn round(runner: &mut Runner, mut tick: impl FnMut(&mut Runner)) -> Duration {
    time(|| (0..ROUND_TICKS).for_each(|_| tick(runner))).1
}

fn step(runner: &mut Runner) {
    runner.step().unwrap();
}

/// The orders that the runner gave after the last tick.
fn orders(runner: &Runner) -> Vec<(AgentId, Order)> {
    let order = |agent| {
        let goal = runner.simulation().goal(agent).unwrap().unwrap();
        let handle = runner.shared_goals().position(|area| Goal::rect(area) == *goal);
        (agent, handle.map_or_else(|| goal.clone().into(), |handle| GoalId::new(handle as u32).into()))
    };
    runner
        .simulation()
        .events()
        .iter()
        .filter(|it| it.kind() == EventKinds::ARRIVED)
        .map(Event::agent)
        .map(order)
        .collect()
}

/// Runs a round. After its first ticks, which hold a request for prices, it goes back, builds a wall that came late,
/// and runs those again with their orders.
fn rollback(runner: &mut Runner, [earlier, now]: &mut [Snapshot; 2]) -> Duration {
    runner.simulation().snapshot_into(earlier);
    let wall = runner.simulation().clusters().next().unwrap().tiles()[0];
    let inputs = [(); ROLLBACK_TICKS as usize].map(|()| (step(runner), orders(runner)).1);
    let sim = runner.simulation_mut();
    sim.snapshot_into(now);
    let again = time(|| {
        sim.restore(earlier);
        sim.block(wall).unwrap();
        for orders in inputs {
            sim.step();
            sim.order_all(orders).unwrap();
        }
    });
    // The copies must stay alike.
    sim.restore(now);
    (ROLLBACK_TICKS..ROUND_TICKS).for_each(|_| step(runner));
    again.1
}

fn measure(name: &str, settings: &str) {
    let scenario = Scenario::parse(&format!("backend = 'cpu'\nmoves = 4\n{settings}")).unwrap();
    // Four copies do the same ticks, and take turns so that the machine's drift touches all alike.
    let [runner, copier, recorder, traveller] = &mut [(); 4].map(|()| {
        let mut runner = scenario.start().unwrap();
        (0..WARM_UP_TICKS).for_each(|_| step(&mut runner));
        runner
    });
    let [mut snapshot, mut moments @ ..] = [(); 3].map(|()| runner.simulation().snapshot());
    let file = std::env::temp_dir().join(format!("throng-bench-{}.replay", std::process::id()));
    recorder.simulation_mut().record(Recorder::to_file(&file).key_frame_ticks(0)).unwrap();
    let [mut plain, mut copying, mut calls, mut recording, mut going_back] = [Duration::ZERO; 5];
    for _ in 0..ROUNDS {
        plain += round(runner, step);
        copying += round(copier, |copier| {
            let sim = copier.simulation_mut();
            calls += time(|| (sim.snapshot_into(&mut snapshot), sim.restore(&snapshot))).1;
            step(copier);
        });
        recording += round(recorder, step);
        going_back += rollback(traveller, &mut moments) * ROUND_TICKS;
    }
    recorder.simulation_mut().stop_recording().unwrap();
    std::fs::remove_file(file).unwrap();
    let (bytes, saving) = time(|| runner.simulation().snapshot().to_bytes());
    let (_, loading) = time(|| Snapshot::from_bytes(&bytes).unwrap());
    let (tick, in_ticks) = (plain / (ROUNDS * ROUND_TICKS), |total: Duration| total.div_duration_f64(plain));
    let (hashes, key_frames) = (in_ticks(recording) - 1.0, saving.div_duration_f64(tick) / KEY_FRAME_TICKS);
    println!("{name}: a tick takes {tick:.2?}");
    println!("  snapshot and restore       {:.2} ticks", in_ticks(calls));
    println!("    with the copies after    {:.2} ticks", in_ticks(copying) - 1.0);
    println!("  8 ticks back, wall, again  {:.2} ticks", in_ticks(going_back));
    println!("  recording adds             {:.1}%, and key frames {:.1}%", 100.0 * hashes, 100.0 * key_frames);
    println!("  a save of {} MB takes {saving:.0?} to make and {loading:.0?} to load", bytes.len() / 1_000_000);
}

fn main() {
    measure("shared goals", "");
    measure("own goals", "goals = 'each'");
}
