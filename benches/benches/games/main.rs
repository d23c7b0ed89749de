//! What ordinary games cost, on one thread and with default settings.
//!
//! Arguments choose the loads whose names contain one, and `THRONG_SEED` another world. Each load runs in a process of
//! its own, so that the peak memory is its own too.

mod crowds;
mod game;
mod maps;
mod skirmishes;

use std::process::Command;

use game::Game;

/// Set in the process that runs one load, to its name.
const LOAD_VARIABLE: &str = "THRONG_LOAD";

/// Plays a game with this seed.
type Load = fn(u64) -> Game;

const LOADS: [(&str, Load); 27] = [
    ("battle", |seed| skirmishes::battle(seed, 300)),
    ("battle-x10", |seed| skirmishes::battle(seed, 3000)),
    ("battle-rollback", skirmishes::battle_with_rollbacks),
    ("attack-move", |seed| skirmishes::attack_move(seed, 300, 5)),
    ("attack-move-50k", |seed| skirmishes::attack_move(seed, 50_000, 5)),
    ("attack-move-fast", |seed| skirmishes::attack_move(seed, 50_000, 1)),
    ("march", |seed| skirmishes::march(seed, 100)),
    ("march-10k", |seed| skirmishes::march(seed, 10_000)),
    ("colony", |seed| skirmishes::colony(seed, 200, 1)),
    ("colony-keys", |seed| skirmishes::colony(seed, 200, 50)),
    ("colony-x10", |seed| skirmishes::colony(seed, 2000, 1)),
    ("clicks", skirmishes::clicks),
    ("small-maze", |seed| Game::new(&maps::maze(64, seed), seed, 0).wander(200, 1000)),
    ("small-errands", |seed| Game::in_city(256, seed, 0).wander(600, 1000)),
    ("thousand", |seed| Game::in_city(256, seed, 16).wander(1000, 1000)),
    ("ten-thousand", |seed| Game::in_city(1024, seed, 16).wander(10_000, 1000)),
    ("wide-world", |seed| Game::in_city(8192, seed, 0).wander(100, 400)),
    ("layers", crowds::tower),
    ("maze", |seed| Game::new(&maps::maze(1024, seed), seed, 0).wander(10_000, 400)),
    ("classes", crowds::classes),
    ("teams", crowds::teams),
    ("new-key", crowds::new_keys),
    ("approach", crowds::approach),
    ("follow", crowds::follow),
    ("edits", crowds::edits),
    ("reorder", crowds::reorder),
    ("goal-range", crowds::goal_range),
];

fn main() {
    if let Ok(wanted) = std::env::var(LOAD_VARIABLE) {
        let (name, load) = LOADS.iter().find(|(name, _)| *name == wanted).expect("it names a load");
        let seed = std::env::var("THRONG_SEED").map_or(0, |seed| seed.parse().expect("THRONG_SEED is a number"));
        return println!("{name:<16}{}", load(seed));
    }
    let filters: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("{:<16}{}", "", game::HEADINGS);
    for (name, _) in LOADS.iter().filter(|it| filters.is_empty() || filters.iter().any(|part| it.0.contains(part))) {
        let status = Command::new(std::env::current_exe().unwrap()).env(LOAD_VARIABLE, name).status().unwrap();
        assert!(status.success(), "{name} failed");
    }
}
