//! Small programs that use each area of the public API, as a game would.
//!
//! **What a release has shipped here is never edited, only added to.** A change that breaks one of these breaks games.
//! They assert only what the documentation promises, so they hold under every version of the rules.

mod agents;
mod areas;
mod balance;
mod colony;
mod drawing;
mod ecs;
mod fences;
mod jobs;
mod machine;
mod paths;
mod rooms;
mod rts;
mod saves;
mod scenario;
mod spatial;
mod tactics;
mod tower_defence;
mod traits;
mod world;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Runs until nobody moves, and returns all events.
fn settle(sim: &mut throng::Simulation) -> Vec<throng::Event> {
    let mut events = Vec::new();
    for _ in 0..1000 {
        sim.step();
        events.extend_from_slice(sim.events());
        if sim.is_at_rest() {
            return events;
        }
    }
    panic!("the crowd does not come to rest");
}
