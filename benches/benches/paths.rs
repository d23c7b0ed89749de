//! Optimal and fast paths against the A* of the `pathfinding` crate, on the same tasks.
//!
//! Times are those of the processor, so that the ratios hold on a busy machine. A query uses only its own thread.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use throng::{Edit, Error, Occupied, Path, Simulation, Tile};
use throng_benches::scenes::MapScene;
use throng_benches::searches::TileGraph;

/// About this many tasks of a map are timed, spread evenly over its list.
const TIMED_TASKS: usize = 64;

fn length(path: Result<Option<Path>, Error>) -> Option<f64> {
    path.unwrap().map(|path| path.distance().steps())
}

fn processor_time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = ThreadTime::now();
    black_box(work());
    start.elapsed()
}

/// Prints what criterion does not measure, over all of a scene's tasks.
fn describe(scene: &MapScene, sim: &Simulation) {
    let paths = sim.paths();
    let excess = |&(from, to): &(Tile, Tile)| {
        let optimal = length(paths.optimal(from, to)).filter(|&steps| steps > 0.0)?;
        Some(100.0 * (length(paths.fast(from, to))? / optimal - 1.0))
    };
    let excesses: Vec<f64> = scene.tasks.iter().filter_map(excess).collect();
    let mean = excesses.iter().sum::<f64>() / excesses.len() as f64;
    let worst = excesses.iter().copied().fold(0.0, f64::max);
    let (name, megabytes) = (&scene.name, paths.table_bytes() as f64 / 1e6);
    println!("{name}: fast paths are {mean:.2}% longer on average and {worst:.1}% at worst; tables {megabytes:.2} MB");
}

fn paths(criterion: &mut Criterion) {
    for scene in MapScene::all() {
        let (mut sim, baseline) = (scene.simulation(), TileGraph::new(&scene));
        sim.paths().prepare();
        describe(&scene, &sim);
        let tasks = scene.spread_tasks(&sim, TIMED_TASKS);

        for &(from, to) in &tasks {
            let (ours, theirs) = (length(sim.paths().optimal(from, to)).unwrap(), baseline.astar(from, to).unwrap());
            assert!((ours - theirs).abs() < 0.01, "{from} to {to}: {ours}, but the baseline finds {theirs}");
        }

        let mut group = criterion.benchmark_group(format!("paths {}", scene.name));
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
        group.bench_function("prepare", |bencher| {
            let prepare = |sim: Simulation| processor_time(|| sim.paths().prepare());
            bencher.iter_custom(|count| (0..count).map(|_| prepare(scene.simulation())).sum());
        });

        group.throughput(Throughput::Elements(tasks.len() as u64));
        let mut time = |name: &str, query: &mut dyn FnMut(Tile, Tile) -> Option<f64>| {
            group.bench_function(name, |bencher| {
                let mut all = || black_box(&tasks).iter().map(|&(from, to)| query(from, to).unwrap()).sum::<f64>();
                bencher.iter_custom(|count| (0..count).map(|_| processor_time(&mut all)).sum());
            });
        };
        time("pathfinding A*", &mut |from, to| baseline.astar(from, to));
        time("optimal", &mut |from, to| length(sim.paths().optimal(from, to)));
        time("fast", &mut |from, to| length(sim.paths().fast(from, to)));
        // The start's chunk is one that the query needs, so its tables are built anew each time.
        time("fast after an edit", &mut |from, to| {
            sim.edit([Edit::cost(from, 2)], Occupied::Refuse).unwrap();
            let steps = length(sim.paths().fast(from, to));
            sim.edit([Edit::cost(from, 1)], Occupied::Refuse).unwrap();
            steps
        });
    }
}

criterion_group!(benches, paths);
criterion_main!(benches);
