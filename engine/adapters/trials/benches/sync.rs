//! What it costs to keep 100,000 entities in step, against the tick itself.
//!
//! A twin without entities or deltas gets the same orders, and each of its ticks is timed just before the adapter's.
//! The difference is the cost. Entities are created in a shuffled order, so their storage order is not that of the ids.

use std::time::Instant;

use throng::scenario::Scenario;
use throng::{AgentId, Backend, Event, Goal, Order, Simulation};
use throng_trials::{Bevy, Dice, Flecs, Game, Hecs};

const AGENTS: u32 = 100_000;
/// By then the routes are made and the streams have formed.
const WARM_UP_TICKS: usize = 200;
const TICKS: usize = 200;

/// The built-in city with four moves, and its 16 shared goals.
fn city() -> (Simulation, Vec<Goal>) {
    let mut runner =
        Scenario::parse(&format!("backend = 'cpu'\nagents = {AGENTS}\nmoves = 4")).unwrap().start().unwrap();
    (0..WARM_UP_TICKS).for_each(|_| runner.step().unwrap());
    let stand_in = Simulation::builder(1, 1).backend(Backend::Cpu).build().unwrap();
    (std::mem::replace(runner.simulation_mut(), stand_in), runner.shared_goals().map(Goal::rect).collect())
}

fn time_ms<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn measure<G: Game>(name: &str, draw: Option<fn(&mut G)>) {
    let ((mut twin, goals), mut game, mut dice) = (city(), G::new(city().0), Dice::new(0));
    let mut entities: Vec<_> = (0..AGENTS).map(|_| game.create()).collect();
    dice.shuffle(&mut entities);
    (0..).zip(&entities).for_each(|(id, &entity)| game.set_link(entity, Some(AgentId::new(id))));
    game.write_back();

    for load in ["moving", "idle"] {
        let (mut ticks, mut costs, mut frames, moves_before) = (vec![], vec![], vec![], twin.counters().moves);
        for _ in 0..TICKS {
            let (tick_ms, ()) = time_ms(|| twin.step());
            let (step_ms, news) = time_ms(|| game.step());
            frames.extend(draw.map(|draw| time_ms(|| draw(&mut game)).0));
            ticks.push(tick_ms);
            costs.push(step_ms - tick_ms);
            for (entity, event) in news.events.into_iter().filter(|(_, event)| matches!(event, Event::Arrived { .. })) {
                let goal = &goals[dice.below(goals.len())];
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
    measure::<Bevy>("Bevy", Some(Bevy::draw));
    measure::<Hecs>("hecs", None);
    measure::<Flecs>("Flecs", None);
}
