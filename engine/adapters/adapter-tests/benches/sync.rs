//! What it costs to keep 100,000 entities in step, against the tick itself.
//!
//! A twin without entities or deltas gets the same orders, and each of its ticks is timed just before the adapter's.
//! The difference is the cost. Entities' values and storage order are both shuffled, as after hours of play.
//!
//! With `--serial`, ticks run on one thread and its processor time is measured, which suits a busy machine.

use std::sync::LazyLock;
use std::time::Instant;

use cpu_time::ThreadTime;
use throng::scenario::Scenario;
use throng::{AgentId, Event, EventKinds, Executor, Goal, Order, Simulation, Snapshot};
use throng_adapter_tests::{Bevy, Flecs, Game, Hecs};
use throng_primitives::random::Lcg;

const AGENTS: u32 = 100_000;
/// By then the routes are made and the streams have formed.
const WARM_UP_TICKS: usize = 200;
const TICKS: usize = 200;

static IS_SERIAL: LazyLock<bool> = LazyLock::new(|| std::env::args().any(|argument| argument == "--serial"));

/// The built-in city with four moves, and its 16 shared goals.
fn city() -> (Snapshot, Vec<Goal>) {
    let mut runner =
        Scenario::parse(&format!("backend = 'cpu'\nagents = {AGENTS}\nmoves = 4")).unwrap().start().unwrap();
    (0..WARM_UP_TICKS).for_each(|_| runner.step().unwrap());
    (runner.simulation().snapshot(), runner.shared_goals().map(Goal::rect).collect())
}

fn resume(snapshot: &Snapshot) -> Simulation {
    let mut sim = Simulation::from_snapshot(Snapshot::from_bytes(&snapshot.to_bytes()).unwrap());
    sim.set_events(EventKinds::all() - EventKinds::MOVED);
    if *IS_SERIAL {
        sim.set_executor(Executor::serial());
    }
    sim
}

fn time_ms<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let (wall, processor) = (Instant::now(), ThreadTime::now());
    let result = work();
    (if *IS_SERIAL { processor.elapsed() } else { wall.elapsed() }.as_secs_f64() * 1e3, result)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn measure<G: Game>(name: &str, (snapshot, goals): &(Snapshot, Vec<Goal>), draw: Option<fn(&mut G)>) {
    let (mut twin, mut game, mut rng) = (resume(snapshot), G::new(resume(snapshot)), Lcg::scrambled(0));
    let mut entities: Vec<_> = (0..AGENTS).map(|_| game.create()).collect();
    rng.shuffle(&mut entities);
    (0..).zip(&entities).for_each(|(id, &entity)| game.set_link(entity, Some(AgentId::new(id))));
    game.write_back();
    for is_parked in [true, false] {
        rng.shuffle(&mut entities);
        entities.iter().for_each(|&entity| game.set_parked(entity, is_parked));
    }

    for load in ["moving", "idle"] {
        let (mut ticks, mut costs, mut frames, moves_before) = (vec![], vec![], vec![], twin.counters().moves);
        for _ in 0..TICKS {
            let (tick_ms, ()) = time_ms(|| twin.step());
            let (step_ms, news) = time_ms(|| game.step());
            frames.extend(draw.map(|draw| time_ms(|| draw(&mut game)).0));
            ticks.push(tick_ms);
            costs.push(step_ms - tick_ms);
            for (entity, event) in news.events.into_iter().filter(|(_, event)| matches!(event, Event::Arrived { .. })) {
                let goal = &goals[rng.below(goals.len())];
                twin.order(event.agent(), goal.clone()).unwrap();
                game.set_goal(entity, Some(goal.clone().into()));
            }
        }
        twin.step();
        game.step();
        assert_eq!(twin.state_hash(), game.sim(|sim| sim.state_hash()));
        let (tick, cost, steps) = (median(ticks), median(costs), (twin.counters().moves - moves_before) / TICKS as u64);
        print!(
            "{name:5} {load:6} {steps:6} steps a tick   tick {tick:6.3} ms   sync {cost:6.3} ms ({:.2})",
            cost / tick
        );
        println!("{}", draw.map_or(String::new(), |_| format!("   transforms {:.3} ms a frame", median(frames))));

        twin.order_all((0..AGENTS).map(|id| (AgentId::new(id), Order::Stop))).unwrap();
        game.sim(|sim| sim.order_all((0..AGENTS).map(|id| (AgentId::new(id), Order::Stop))).unwrap());
    }
}

fn main() {
    let city = city();
    measure::<Bevy>("Bevy", &city, Some(Bevy::draw));
    measure::<Hecs>("hecs", &city, None);
    measure::<Flecs>("Flecs", &city, None);
}
