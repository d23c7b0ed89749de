//! Plays the pinned games, and makes their files.

use std::path::Path;

use throng::{Executor, Simulation, Snapshot};
use throng_tests::pins::{GAMES, Game, SNAPSHOT, SNAPSHOT_GAME, SNAPSHOT_TICK};

macro_rules! play {
    ($($test:ident),*) => {
        $(#[test]
        fn $test() {
            let game = Game::named(&stringify!($test).replace('_', "-"));
            let mut sim = game.start();
            sim.set_executor(Executor::threads(2).unwrap());
            game.verify(&mut sim, u64::MAX).unwrap();
        })*

        #[test]
        fn every_game_is_played() {
            assert_eq!([$(stringify!($test)),*].len(), GAMES.len());
        }
    };
}

play!(
    long_corridors,
    rows_of_bodies,
    detours,
    dearest_tile,
    crawl,
    strip,
    long_waits,
    crush,
    long_crush,
    scouts,
    village,
    city,
    errands,
    slow,
    war,
    vast
);

#[test]
fn a_released_snapshot_with_tables_goes_on_as_its_game_did() {
    let mut sim = Simulation::from_snapshot(Snapshot::from_bytes(SNAPSHOT).unwrap());
    assert_eq!(sim.tick(), SNAPSHOT_TICK);
    Game::named(SNAPSHOT_GAME).verify(&mut sim, u64::MAX).unwrap();
}

#[test]
fn a_game_goes_on_through_a_save_at_each_checkpoint() {
    let game = Game::named("village");
    let mut sim = game.start();
    for _ in game.pins.lines() {
        let next_tick = sim.tick() + 1;
        game.verify(&mut sim, next_tick).unwrap();
        sim = Simulation::from_snapshot(Snapshot::from_bytes(&sim.snapshot().to_bytes()).unwrap());
    }
}

/// `cargo test -p throng-tests --test pins -- --ignored` fills the files that are empty, and no others.
#[test]
#[ignore = "it writes golden files"]
fn write_them() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/v1/pins");
    for game in GAMES.iter().filter(|game| game.pins.is_empty()) {
        let (mut sim, mut lines) = (game.start(), String::new());
        let path = folder.join(game.name);
        while let Some(line) = game.play_to_checkpoint(&mut sim) {
            lines += &(line + "\n");
            if (game.name, sim.tick()) == (SNAPSHOT_GAME, SNAPSHOT_TICK) && SNAPSHOT.is_empty() {
                sim.snapshot().save(path.with_extension("snapshot")).unwrap();
            }
        }
        std::fs::write(path.with_extension("txt"), lines).unwrap();
    }
}
