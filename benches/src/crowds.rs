//! The crowd that whole ticks are timed on.

use throng::scenario::{Runner, Scenario};
use throng::{AgentId, Order};

/// How many agents it has.
pub const AGENTS: u32 = 100_000;

/// By then the routes are made and the streams have formed.
const WARM_UP_TICKS: usize = 300;

/// The crowd in the built-in city on the CPU, under way. `settings` are further lines of a scenario.
pub fn warm(settings: &str) -> Runner {
    let mut runner =
        Scenario::parse(&format!("backend = 'cpu'\nagents = {AGENTS}\n{settings}")).unwrap().start().unwrap();
    (0..WARM_UP_TICKS).for_each(|_| runner.step().unwrap());
    runner
}

/// The same after all were told to stop.
pub fn idle(settings: &str) -> Runner {
    let mut runner = warm(settings);
    runner.simulation_mut().order_all((0..AGENTS).map(|id| (AgentId::new(id), Order::Stop))).unwrap();
    runner
}
