//! Times the tiles within a cost, distance maps and waypoints, and what fences add to the older queries.

use std::hint::black_box;
use std::time::{Duration, Instant};

use throng::{Edit, Occupied, Simulation, Tile};
use throng_benches::scenes::MapScene;

/// Each case is timed this often, and the least counts, since the machine may be busy.
const ROUNDS: usize = 7;

/// Prints the mean time of `query` over `inputs`, and the mean of the counts that it returns.
fn time<T>(name: &str, unit: &str, inputs: &[T], query: impl Fn(&T) -> usize) {
    let round = |_| {
        let start = Instant::now();
        let count: usize = black_box(inputs).iter().map(&query).sum();
        (start.elapsed() / inputs.len() as u32, count / inputs.len())
    };
    let (time, count): (Duration, usize) = (0..ROUNDS).map(round).min().expect("there is a round");
    println!("  {name:<36} {time:>10.1?} {count:>9} {unit}");
}

fn time_all(scene: &MapScene, sim: &Simulation) {
    let (paths, tasks) = (sim.paths(), scene.spread_tasks(sim, 64));
    let within = |steps| {
        let paths = &paths;
        move |&(from, _): &(Tile, Tile)| paths.within(from, steps).unwrap().len()
    };
    time("within 8 steps", "tiles", &tasks, within(8.0));
    time("within 100 steps", "tiles", &tasks, within(100.0));
    time("within any number", "tiles", &tasks[..2], within(f64::INFINITY));

    let goals: Vec<Tile> = tasks.iter().map(|&(_, to)| to).collect();
    for (name, goals, steps) in
        [("map of 16 steps to 1 goal", &goals[..1], 16.0), ("whole map to all goals", &goals[..], f64::INFINITY)]
    {
        let count = paths.distance_map(goals, steps).unwrap().iter().count();
        time(name, "tiles", &[goals], |&goals| {
            black_box(paths.distance_map(goals, steps).unwrap());
            count
        });
    }

    time("optimal", "tiles", &tasks, |&(from, to)| paths.optimal(from, to).unwrap().unwrap().tiles().len());
    time("fast", "tiles", &tasks, |&(from, to)| paths.fast(from, to).unwrap().unwrap().tiles().len());
    let long: Vec<_> = tasks.iter().map(|&(from, to)| paths.optimal(from, to).unwrap().unwrap()).collect();
    let begin = |path: &throng::Path| paths.optimal(path.tiles()[0], *path.tiles().get(20)?).unwrap();
    let short: Vec<_> = long.iter().filter_map(begin).collect();
    time("waypoints of 20 steps", "waypoints", &short, |path| paths.waypoints(path).unwrap().len());
    time("waypoints of whole paths", "waypoints", &long, |path| paths.waypoints(path).unwrap().len());
}

fn main() {
    for scene in MapScene::all() {
        let mut sim = scene.simulation();
        println!("{}, {}×{}", scene.name, sim.width(), sim.height());
        time_all(&scene, &sim);

        // Thin walls and cliffs by turns, each ten tiles long.
        let is_inside = |tile: Tile| scene.is_floor(tile) && sim.bounds().contains(tile.offset(9, 1));
        let rows = scene.sample(scene.tiles().count() / 1000, is_inside);
        let edits = rows.iter().zip([Edit::thin_wall, Edit::fence].into_iter().cycle());
        let edits = edits.flat_map(|(start, edit)| (0..10).map(move |x| edit(start.offset(x, 0), start.offset(x, 1))));
        sim.edit(edits, Occupied::Refuse).unwrap();
        println!("the same with {} fences of ten tiles", rows.len());
        time_all(&scene, &sim);
    }
}
