//! One-tile edits, with the update of regions and connectivity, of rooms, and the preview of what they cut off.
//!
//! Each call is timed by itself, since the median and the tail matter here and criterion gives only means. The scene
//! is the largest of [`MapScene::all`].

use std::hint::black_box;
use std::time::{Duration, Instant};

use throng::areas::{AreaIndex, Region};
use throng::{Edit, Occupied, Rect, Simulation, Tile};
use throng_benches::scenes::MapScene;

const SAMPLES: usize = 2000;

const CHUNK_SIDE: i32 = 32;

/// The edit that makes a wall of a floor or a floor of a wall.
fn flip(sim: &Simulation, tile: Tile) -> Edit {
    if sim.terrain(tile).unwrap().is_wall() { Edit::open(tile) } else { Edit::block(tile) }
}

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let micros = |percent: usize| times.get(times.len() * percent / 100).map_or(f64::NAN, |t| t.as_secs_f64() * 1e6);
    println!("{name:<44} p50 {:7.1} µs   p90 {:7.1} µs   p99 {:7.1} µs", micros(50), micros(90), micros(99));
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

/// Flips each tile and flips it back, and times each edit together with the `query` after it.
fn time_edits(scene: &MapScene, tiles: &[Tile], mut query: impl FnMut(&Simulation)) -> Vec<Duration> {
    let mut sim = scene.simulation();
    query(&sim);
    let edit_and_ask = |&tile: &Tile| {
        time(|| {
            sim.edit([flip(&sim, tile)], Occupied::Refuse).unwrap();
            query(&sim);
        })
    };
    tiles.iter().flat_map(|tile| [tile, tile]).map(edit_and_ask).collect()
}

fn main() {
    let scene = MapScene::all().into_iter().max_by_key(|scene| scene.map.width() * scene.map.height()).unwrap();
    println!("{}, {}×{}", scene.name, scene.map.width(), scene.map.height());
    let floors = scene.sample(SAMPLES, |tile| scene.is_floor(tile));
    let is_corner = |tile: Tile| tile.x % CHUNK_SIDE == 0 && tile.y % CHUNK_SIDE == 0;
    let corners = scene.sample(SAMPLES, |tile| is_corner(tile) && scene.is_floor(tile));
    let around = |tile: Tile| Rect::new(tile.offset(-1, -1), tile.offset(1, 1)).tiles();
    let solid = scene.sample(SAMPLES, |tile| !around(tile).any(|near| scene.is_floor(near)));

    let (from, to) = scene.tasks[0];
    let reach = |sim: &Simulation| _ = black_box(sim.paths().reachable(from, to));
    report("edit of any floor, then reachability", time_edits(&scene, &floors, reach));
    report("edit at a corner of four chunks", time_edits(&scene, &corners, reach));
    report("edit that adds or removes a region", time_edits(&scene, &solid, reach));

    let mut rooms = AreaIndex::new();
    let rebuild = |sim: &Simulation| rooms.rebuild(&sim.regions(), Region::room);
    report("edit of any floor, then a rebuild of rooms", time_edits(&scene, &floors, rebuild));

    let sim = scene.simulation();
    let preview = |&tile: &Tile| time(|| sim.would_cut_off([Edit::block(tile)]));
    report("preview of a wall on any floor", floors.iter().map(preview).collect());
    let ring = |tile: Tile| around(tile).filter(move |&near| near != tile).filter(|&near| scene.is_floor(near));
    let preview = |&tile: &Tile| time(|| sim.would_cut_off(ring(tile).map(Edit::block)));
    report("preview of walls that cut a tile off", floors.iter().map(preview).collect());
}
