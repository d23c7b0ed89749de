//! Plays the pinned games, and makes their files.

use std::path::Path;

use throng::{Executor, Rules, Simulation, Snapshot};
use throng_tests::pins::{GAMES, Game, MOMENTS};

macro_rules! play {
    ($version:ident, $rules:expr => $($test:ident)*) => {
        mod $version {
            use super::*;

            $(#[test]
            fn $test() {
                let game = Game::named($rules, &stringify!($test).replace('_', "-"));
                let mut sim = game.start();
                sim.set_executor(Executor::threads(2).unwrap());
                game.verify(&mut sim, u64::MAX).unwrap();
            })*

            #[test]
            fn every_game_is_played() {
                assert_eq!([$(stringify!($test)),*].len(), GAMES.iter().filter(|game| game.rules == $rules).count());
            }
        }
    };
}

play! { v1, Rules::V1 =>
    long_corridors rows_of_bodies detours dearest_tile crawl strip long_waits crush long_crush scouts village city errands
    slow war vast
}

play! { v2, Rules::V2 =>
    long_corridors rows_of_bodies detours dearest_tile crawl strip long_waits crush long_crush scouts village city errands
    slow war vast skirmish tills muster warehouse campaign
}

#[test]
fn a_released_snapshot_goes_on_as_its_game_did() {
    for moment in MOMENTS {
        let mut sim = Simulation::from_snapshot(Snapshot::from_bytes(moment.snapshot).unwrap());
        assert_eq!(sim.tick(), moment.tick);
        Game::named(moment.rules, moment.name).verify(&mut sim, u64::MAX).unwrap();
    }
}

#[test]
fn a_game_goes_on_through_a_save_at_each_checkpoint() {
    for game in GAMES.iter().filter(|game| game.name == "village") {
        let mut sim = game.start();
        for _ in game.pins.lines() {
            let next_tick = sim.tick() + 1;
            game.verify(&mut sim, next_tick).unwrap();
            sim = Simulation::from_snapshot(Snapshot::from_bytes(&sim.snapshot().to_bytes()).unwrap());
        }
    }
}

/// `cargo test -p throng-tests --test pins -- --ignored` fills the files that are empty, and no others.
#[test]
#[ignore = "it writes golden files"]
fn write_them() {
    for game in GAMES.iter().filter(|game| game.pins.is_empty()) {
        let (mut sim, mut lines) = (game.start(), String::new());
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("golden/v{}/pins/{}", game.rules.number(), game.name));
        while let Some(line) = game.play_to_checkpoint(&mut sim) {
            lines += &(line + "\n");
            let now = (game.rules, game.name, sim.tick());
            if MOMENTS.iter().any(|it| (it.rules, it.name, it.tick) == now && it.snapshot.is_empty()) {
                sim.snapshot().save(path.with_extension("snapshot")).unwrap();
            }
        }
        std::fs::write(path.with_extension("txt"), lines).unwrap();
    }
}
