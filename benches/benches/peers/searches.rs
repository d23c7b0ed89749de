//! Optimal paths with eight moves, one query after another on one thread. All tables are built beforehand.
//!
//! `grid_pathfinding` lets a diagonal cut corners, and some of its paths are longer than the optimal ones that cut none.
//! So its lengths are reported, and not checked.

use grid_pathfinding::PathingGrid;
use grid_util::grid::ValueGrid;
use grid_util::point::Point;
use throng::Tile;
use throng_benches::scenes::MapScene;
use throng_benches::searches::TileGraph;

use crate::race::Races;

/// Dijkstra's search takes a tenth of a second on a large map.
const TASKS: usize = 8;

pub fn run(races: &mut Races, scene: &MapScene) {
    let (sim, graph, jump_grid) = (scene.simulation(), TileGraph::new(scene), jump_grid(scene));
    let paths = sim.paths();
    paths.prepare();
    let tasks = scene.spread_tasks(&sim, TASKS);
    let ours = |from, to| paths.optimal(from, to).unwrap().map(|path| path.distance().steps());
    let jump = |from: Tile, to: Tile| {
        let path = jump_grid.get_path_single_goal(Point::new(from.x, from.y), Point::new(to.x, to.y), false)?;
        Some(path.array_windows().map(|[a, b]| f64::from(a.x - b.x).hypot((a.y - b.y).into())).sum::<f64>())
    };
    for &(from, to) in &tasks {
        let length = ours(from, to).unwrap();
        assert!([graph.astar(from, to), graph.dijkstra(from, to)].iter().all(|it| (it.unwrap() - length).abs() < 0.01));
    }

    let all = |query: &dyn Fn(Tile, Tile) -> Option<f64>| {
        tasks.iter().map(|&(from, to)| query(from, to)).sum::<Option<f64>>()
    };
    let length_ratio = all(&jump).unwrap() / all(&ours).unwrap();
    println!("{}: the paths of grid_pathfinding are {length_ratio:.4} times as long as throng's", scene.name);
    let mut race = races.start(format!("{} optimal paths, {}", tasks.len(), scene.name));
    race.peer("pathfinding, Dijkstra", || all(&|from, to| graph.dijkstra(from, to)));
    race.peer("pathfinding, A*", || all(&|from, to| graph.astar(from, to)));
    race.peer("grid_pathfinding, jump points, cutting corners", || all(&jump));
    race.ours("throng, 1 thread", || all(&ours));
}

fn jump_grid(scene: &MapScene) -> PathingGrid {
    let mut grid = PathingGrid::new(scene.map.width() as usize, scene.map.height() as usize, false);
    scene.tiles().for_each(|tile| grid.grid.set(tile.x, tile.y, !scene.is_floor(tile)));
    grid.initialize();
    grid.generate_components();
    grid
}
