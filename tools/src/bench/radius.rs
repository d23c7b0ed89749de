//! The rows of radius queries: the store against a hash grid.

use std::hint::black_box;

use indicatif::HumanCount;
use throng::Executor;
use throng_baselines::radius::{Distribution, HashGrid, Movers, PairSum};
use throng_jobs::timed;

use super::harness::Bench;
use super::report::{Baseline, BenchRow};
use super::scale::InputScale;

/// In each tick, all points move and each is handed its neighbours.
pub(super) fn run(bench: &mut Bench) {
    bench.progress.set_message("radius");
    let count = if bench.scale == InputScale::Full { 100_000 } else { 10_000 };
    let input = format!("{} moving points with 16 neighbours each", HumanCount(count as u64));
    let (mut movers, mut grid, serial) =
        (Movers::new(count, Distribution::Uniform), HashGrid::default(), Executor::serial());
    let visit = |id: u32, hits: &[u32]| _ = black_box((id, hits));

    let ms = bench.median_ms(|| {
        movers.step();
        timed(|| grid.tick(&movers, &serial, visit)).1
    });
    let baseline = Baseline { method: "a hash grid".to_owned(), ms };
    let mut store = movers.warm_store();
    for executor in bench.executors.clone() {
        store.set_executor(executor.clone());
        let ms = bench.median_ms(|| {
            movers.step();
            timed(|| movers.tick(&mut store, visit)).1
        });
        let (place, ours, theirs) = (bench.cpu_place(&executor), PairSum::default(), PairSum::default());
        movers.tick(&mut store, |id, hits| ours.add(id, hits));
        grid.tick(&movers, &serial, |id, hits| theirs.add(id, hits));
        let mismatch = format!("MISMATCH in `{}`: the hash grid finds other neighbours", place.name("radius"));
        bench.report.check(ours.agrees_with(&theirs), mismatch);
        bench.report.add(BenchRow::new("radius", place, &input, ms, &baseline));
    }
}
