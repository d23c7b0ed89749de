//! Random small situations, by family: every one comes to rest, and in those that can be solved everybody arrives.
//!
//! Each seed has its own moves, speed, orientation and place across a block's border. `THRONG_SEEDS=0..500` chooses
//! other seeds. A failure prints a scenario file for `throng run`.

mod crowds;
mod dead_ends;
mod gates;
mod judge;
mod layout;
mod links;
mod oracle;
mod teams;

use throng_tests::dice::{Dice, for_seeds};

use crate::layout::Layout;

fn check(family: &str, seeds: u64, draw: fn(&mut Dice) -> Layout) {
    for_seeds(seeds, |dice| {
        let layout = draw(dice).varied(dice);
        if let Err(complaint) = judge::judge(&layout) {
            panic!("{family}: {complaint}\n{layout}");
        }
    });
}

/// Makes a test of each family, on so many seeds.
macro_rules! families {
    ($($module:ident { $($family:ident: $seeds:literal),* })*) => {$($(
        #[test]
        fn $family() {
            check(stringify!($family), $seeds, $module::$family);
        }
    )*)*};
}

families! {
    crowds { rally: 24, camps: 8, clutter: 24, edits: 24, followers: 24, group_move: 24 }
    dead_ends { dead_end: 40, long_dead_end: 8, dead_end_camps: 40, corridor_camp: 40, closet: 40, bay: 40 }
    gates { gate: 24, locked_doors: 24, mixed_speeds: 24 }
    links { cellar: 40, ladders: 24, attic: 40, drops: 24 }
    teams { enemies_in_the_open: 24, enemies_in_a_corridor: 24, enemies_at_doors: 24, holders: 24, guarded_doors: 24 }
    oracle { whatever_brute_force_solves: 200 }
}
