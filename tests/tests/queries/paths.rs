//! Path queries against Dijkstra's algorithm.

use std::f64::consts::SQRT_2;

use proptest::prelude::*;
use throng::{Edit, Error, Map, Moves, Occupied, Path, Paths, Rect, Simulation, Terrain, Tile};

use crate::model::{Change, Model, Stroke, Walker, simulation};
use crate::strategies::{config, fenced_strokes, moves, strokes, tiles, walkers};

impl Model {
    /// Checks that the path can be walked at the cost that it claims, and returns that.
    fn walk(&self, path: &Path, from: Tile, to: Tile) -> f64 {
        let tiles = path.tiles();
        assert_eq!((tiles[0], tiles[tiles.len() - 1]), (from, to));
        // A link may run beside a step, and a fast path may take either.
        let (mut least, mut most) = (0.0, 0.0);
        for pair in tiles.windows(2) {
            let costs = || self.edges(pair[0]).filter(|edge| edge.0 == pair[1]).map(|edge| edge.1);
            least += costs().reduce(f64::min).unwrap_or_else(|| panic!("no step from {} to {}", pair[0], pair[1]));
            most += costs().fold(0.0, f64::max);
        }
        let claimed = path.distance().steps();
        assert!((least - 1e-4..most + 1e-4).contains(&claimed), "{claimed} claimed for {least} to {most}");
        claimed
    }

    fn check(&self, paths: &Paths<'_>, from: Tile, goals: &[Tile]) {
        let expected = self.dijkstra(from, |_, _| 0.0);
        let distances = paths.distances(from, goals).unwrap();
        for (&to, &distance) in goals.iter().zip(&distances) {
            let (optimal, fast) = (paths.optimal(from, to).unwrap(), paths.fast(from, to).unwrap());
            assert_eq!(paths.reachable(from, to), Ok(expected(to).is_some()), "{from} to {to}");
            assert_eq!(paths.distance(from, to), Ok(distance));
            assert_eq!(optimal.as_ref().map(Path::distance), distance);
            let second_tile = optimal.as_ref().map(|path| path.tiles().get(1).copied().unwrap_or(to));
            assert_eq!(paths.next_step(from, to), Ok(second_tile));
            let Some(cost) = expected(to) else {
                assert_eq!((optimal, fast), (None, None));
                continue;
            };
            let found = self.walk(&optimal.unwrap(), from, to);
            assert!((found - cost).abs() < 1e-4, "{from} to {to}: {found}, not {cost}");
            assert!(self.walk(&fast.unwrap(), from, to) >= found);
        }
        for count in [3, goals.len()] {
            let best = distances[..count].iter().enumerate().filter_map(|(index, &cost)| Some((cost?, index))).min();
            let nearest = paths.nearest(from, &goals[..count]).unwrap();
            assert_eq!(nearest.as_ref().map(|nearest| (nearest.path.distance(), nearest.index)), best);
            nearest.inspect(|nearest| _ = self.walk(&nearest.path, from, goals[nearest.index]));
        }
    }
}

/// Makes each round's strokes, and then asks for the ways from its tile.
fn check_rounds(mut model: Model, first_strokes: &[Stroke], rounds: Vec<(Vec<Stroke>, Tile)>, goals: &[Tile]) {
    let keys = model.keys();
    let mut history = model.draw(first_strokes);
    let (mut sim, class) = model.simulation(&history);
    for (strokes, from) in rounds {
        sim.paths_for(class, keys).unwrap().prepare();
        let edits = model.draw(&strokes);
        history.extend(&edits);
        sim.edit(edits, Occupied::Refuse).unwrap();
        let warm = sim.paths_for(class, keys).unwrap();
        model.check(&warm, from, goals);

        let (fresh, class) = model.simulation(&history);
        let cold = fresh.paths_for(class, keys).unwrap();
        for to in goals.iter().rev() {
            assert_eq!(cold.fast(from, to), warm.fast(from, to));
            assert_eq!(cold.optimal(from, to), warm.optimal(from, to));
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn after_any_edits_answers_equal_dijkstras_and_a_fresh_builds(
        moves in moves(),
        walker in walkers(),
        first_strokes in prop::collection::vec(strokes(), 0..30),
        rounds in prop::collection::vec((prop::collection::vec(strokes(), 1..4), tiles()), 1..6),
        goals in prop::collection::vec(tiles(), 12),
    ) {
        check_rounds(Model::new(moves, walker), &first_strokes, rounds, &goals);
    }

    #[test]
    fn so_they_do_among_fences(
        moves in moves(),
        walker in walkers(),
        first_strokes in prop::collection::vec(fenced_strokes(), 0..40),
        rounds in prop::collection::vec((prop::collection::vec(fenced_strokes(), 1..4), tiles()), 1..4),
        goals in prop::collection::vec(tiles(), 12),
    ) {
        check_rounds(Model::new(moves, walker), &first_strokes, rounds, &goals);
    }
}

#[test]
fn priced_ways_pay_the_published_prices() {
    let mut model = Model::new(Moves::Eight, Walker { size: 1, floor_cost: 1, breaches: false, has_key: false });
    let walls = Stroke::Scatter(Rect::new((21, 0), (60, 69)), Change::Terrain(Terrain::WALL), 5);
    let edits = model.draw(&[walls]);
    let (mut sim, _) = model.simulation(&edits);
    for _ in 0..32 {
        sim.add_congestion(Rect::new((28, 15), (40, 50)).tiles().map(|tile| (tile, 4))).unwrap();
        sim.step();
    }
    let toll = |from: Tile, to: Tile| {
        let prices = sim.prices(to).unwrap();
        let across = f64::from(if to.x > from.x { prices.east } else { prices.west });
        let down = f64::from(if to.y > from.y { prices.south } else { prices.north });
        match (to.x == from.x, to.y == from.y) {
            (true, _) => down / 12.0,
            (_, true) => across / 12.0,
            _ => (across + down) / 24.0 * SQRT_2,
        }
    };
    let (from, priced) = (Tile::new(20, 32, 0), sim.paths().priced());
    let expected = model.dijkstra(from, toll);
    for to in Rect::new((61, 0), (61, 69)).tiles() {
        let found = priced.fast(from, to).unwrap().unwrap().distance();
        assert!((found.steps() - expected(to).unwrap()).abs() < 1e-4, "{to}: {found}, not {:?}", expected(to));
    }
    assert!(priced.distance(from, (61, 32)).unwrap() > sim.paths().distance(from, (61, 32)).unwrap());
}

#[test]
fn a_serpentine_at_the_highest_cost_does_not_overflow() {
    let mut map = Map::new(512, 512, 1).unwrap();
    for tile in Rect::new((0, 0), (511, 511)).tiles() {
        let gap = if tile.y % 4 == 1 { 511 } else { 0 };
        map.set_terrain(tile, if tile.y % 2 == 0 || tile.x == gap { Terrain::FLOOR } else { Terrain::WALL }).unwrap();
        map.set_cost(tile, 255).unwrap();
    }
    let sim = simulation(&map, Moves::Eight);
    let steps = 256 * 511 + 510;
    for path in [sim.paths().optimal((0, 0), (0, 510)), sim.paths().fast((0, 0), (0, 510))] {
        let path = path.unwrap().unwrap();
        assert_eq!((path.tiles().len(), path.distance().steps()), (steps + 1, steps as f64 * 255.0));
    }
}

#[test]
fn a_tile_outside_the_world_is_refused() {
    let sim = Simulation::from_ascii("...").unwrap();
    let (paths, inside, outside) = (sim.paths(), Tile::new(0, 0, 0), Tile::new(0, 0, 1));
    for (a, b) in [(inside, outside), (outside, inside)] {
        let errors = [
            paths.reachable(a, b).err(),
            paths.optimal(a, b).err(),
            paths.fast(a, b).err(),
            paths.distance(a, b).err(),
            paths.distances(a, [b]).err(),
            paths.next_step(a, b).err(),
            paths.nearest(a, [inside, b]).err(),
            sim.line_of_sight(a, b).err(),
        ];
        assert!(errors.iter().all(|error| matches!(error, Some(Error::OutOfBounds { tile, .. }) if *tile == outside)));
    }
}

#[test]
fn of_equally_near_goals_the_first_wins() {
    let sim = Simulation::from_ascii(".....#.").unwrap();
    let nearest = |columns: &[i32]| {
        sim.paths().nearest((2, 0), columns.iter().map(|&x| (x, 0))).unwrap().map(|nearest| nearest.index)
    };
    assert_eq!([&[6, 0, 4, 0][..], &[6, 4, 0], &[6, 5], &[]].map(nearest), [Some(1), Some(1), None, None]);
}

/// Blocks of 11 by 7 tiles with streets between, some of them built over.
fn town() -> Simulation {
    let mut map = Map::new(256, 256, 1).unwrap();
    for tile in Rect::new((0, 0), (255, 255)).tiles() {
        let is_closed_street = (tile.x / 15 * 7 + tile.y / 12 * 3) % 5 == 0;
        if tile.y % 12 >= 5 && (tile.x % 15 >= 4 || is_closed_street) {
            map.set_terrain(tile, Terrain::WALL).unwrap();
        }
    }
    simulation(&map, Moves::Eight)
}

fn errands() -> impl Iterator<Item = ((i32, i32), (i32, i32))> {
    (0..200).map(|n| ((n * 37 % 256, n * 5 % 21 * 12), (n * 101 % 256, n * 13 % 20 * 12 + 2)))
}

#[test]
fn fast_paths_are_on_average_within_four_percent_of_optimal() {
    let sim = town();
    let paths = sim.paths();
    let length = |path: Result<Option<Path>, Error>| path.unwrap().unwrap().distance().steps();
    let sum: f64 = errands().map(|(from, to)| length(paths.fast(from, to)) / length(paths.optimal(from, to))).sum();
    let mean = sum / errands().count() as f64;
    assert!(mean < 1.04, "{mean}");
}

#[test]
fn threads_that_share_cold_tables_get_the_answers_of_one() {
    let ask = |sim: &Simulation| -> Vec<_> {
        errands().map(|(from, to)| (sim.paths().fast(from, to), sim.paths().optimal(from, to))).collect()
    };
    let (expected, shared) = (ask(&town()), town());
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| assert!(ask(&shared) == expected))));
}

#[test]
fn an_edit_keeps_the_tables_of_other_chunks() {
    let mut sim = town();
    sim.paths().prepare();
    let all = sim.paths().table_bytes();
    sim.block((110, 110)).unwrap();
    let kept = sim.paths().table_bytes();
    assert!(kept < all && all - kept < all / 32, "{kept} of {all} bytes");
}

#[test]
fn costs_on_one_side_of_a_border_move_the_crossing_on_both() {
    let mut sim = simulation(&Map::new(96, 32, 1).unwrap(), Moves::Eight);
    sim.paths().prepare();
    sim.edit((0..32).filter(|&y| y != 3).map(|y| Edit::cost((32, y), 200)), Occupied::Refuse).unwrap();
    let path = sim.paths().fast((0, 20), (95, 20)).unwrap().unwrap();
    assert!(path.tiles().contains(&Tile::new(32, 3, 0)) && path.distance().steps() < 120.0, "{path:?}");
}

#[test]
fn an_unreachable_goal_takes_no_search() {
    let sim = Simulation::from_ascii("..#..").unwrap();
    let paths = sim.paths();
    let unbuilt = paths.table_bytes();
    assert_eq!((paths.optimal((0, 0), (4, 0)), paths.fast((0, 0), (4, 0))), (Ok(None), Ok(None)));
    assert_eq!(paths.distances((0, 0), [(4, 0), (2, 0)]), Ok(vec![None, None]));
    assert_eq!(paths.table_bytes(), unbuilt);
}
