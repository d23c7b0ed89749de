//! The plazas workload while 100 tiles are built on or cleared in every tick, against the same run without.
//!
//! The two take turns tick by tick, so that a noisy machine slows both alike.

use std::path::Path;
use std::time::{Duration, Instant};

use throng::scenario::{Options, Runner, Scenario};
use throng::{Edit, Occupied};
use throng_benches::scenes::MapScene;

const TICKS: usize = 600;
const WALLS_PER_TICK: usize = 50;

/// Each wall stands for this many ticks, and is then cleared.
const WALL_TICKS: usize = 100;

fn main() {
    let scene = MapScene::all().into_iter().max_by_key(|scene| scene.map.width() * scene.map.height()).unwrap();
    let mut options = Options::default();
    (options.map_file, options.backend) = (scene.file.clone(), Some(throng::Backend::Cpu));
    let scenario =
        Scenario::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads/plazas.toml")).unwrap().with(options);
    let mut runs: [(Runner, Duration); 2] = [(); 2].map(|()| (scenario.start().unwrap(), Duration::ZERO));
    let sites = scene.sample((TICKS + WALL_TICKS) * WALLS_PER_TICK, |tile| scene.is_floor(tile));
    let batches: Vec<_> = sites.chunks(WALLS_PER_TICK).collect();
    for tick in 0..TICKS {
        for (index, (runner, time)) in runs.iter_mut().enumerate() {
            let began = Instant::now();
            if index == 1 {
                let edits =
                    batches[tick].iter().map(Edit::open).chain(batches[tick + WALL_TICKS].iter().map(Edit::block));
                runner.simulation_mut().edit(edits, Occupied::Evict).unwrap();
            }
            runner.step().unwrap();
            *time += began.elapsed();
        }
    }
    for (name, (runner, time)) in ["no edits", "100 edits a tick"].into_iter().zip(&runs) {
        println!(
            "{}, {name:<16} {:6.2?} a tick, {} arrivals",
            scene.name,
            *time / TICKS as u32,
            runner.arrival_count()
        );
    }
    println!("{:.2} times as slow", runs[1].1.as_secs_f64() / runs[0].1.as_secs_f64());
}
