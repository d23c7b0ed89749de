//! The tiles within a cost, and distance maps, against Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f64::consts::SQRT_2;

use proptest::prelude::*;
use throng::{Distance, Error, Map, Moves, Rect, Tile};

use crate::model::{Model, simulation, world};
use crate::strategies::{config, fenced_strokes, moves, tiles, walkers};

/// No sum of steps and diagonals that a test makes is nearer to one of these than floats can tell.
fn limits() -> impl Strategy<Value = f64> {
    prop::sample::select(&[0.0, 1.0, 7.0, 40.0, 300.0, f64::INFINITY])
}

/// Dijkstra's algorithm from the goals, with all edges turned round.
fn distances_to(model: &Model, goals: &[Tile]) -> BTreeMap<Tile, f64> {
    let mut sources: BTreeMap<Tile, Vec<(Tile, f64)>> = BTreeMap::new();
    for from in world().tiles().filter(|&tile| model.footing(tile).is_some()) {
        model.edges(from).for_each(|(to, cost)| sources.entry(to).or_default().push((from, cost)));
    }
    let open = goals.iter().filter(|&&goal| model.footing(goal).is_some());
    let (mut costs, mut queue) = (BTreeMap::new(), BinaryHeap::from_iter(open.map(|&goal| Reverse((0, goal)))));
    while let Some(Reverse((bits, tile))) = queue.pop() {
        let cost = *costs.entry(tile).or_insert(f64::from_bits(bits));
        queue.extend(
            sources.remove(&tile).into_iter().flatten().map(|(from, step)| Reverse(((cost + step).to_bits(), from))),
        );
    }
    costs
}

fn assert_near(tile: Tile, found: Option<Distance>, expected: Option<f64>) {
    let is_near = found.zip(expected).is_some_and(|(found, expected)| (found.steps() - expected).abs() < 1e-4);
    assert!(is_near || (found, expected) == (None, None), "{tile}: {found:?}, not {expected:?}");
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn both_equal_dijkstras(
        moves in moves(),
        walker in walkers(),
        strokes in prop::collection::vec(fenced_strokes(), 0..40),
        (from, goals) in (tiles(), prop::collection::vec(tiles(), 0..6)),
        limit in limits(),
    ) {
        let mut model = Model::new(moves, walker);
        let edits = model.draw(&strokes);
        let (sim, class) = model.simulation(&edits);
        let paths = sim.paths_for(class, model.keys()).unwrap();

        let (within, expected) = (paths.within(from, limit).unwrap(), model.dijkstra(from, |_, _| 0.0));
        prop_assert!(within.is_sorted_by(|a, b| (a.1, a.0) < (b.1, b.0)));
        let by_tile = BTreeMap::from_iter(within.iter().copied());
        prop_assert_eq!(by_tile.len(), within.len());
        for tile in world().tiles() {
            assert_near(tile, by_tile.get(&tile).copied(), expected(tile).filter(|&cost| cost <= limit));
        }

        let (map, expected) = (paths.distance_map(&goals, limit).unwrap(), distances_to(&model, &goals));
        for tile in world().tiles() {
            assert_near(tile, map.get(tile), expected.get(&tile).copied().filter(|&cost| cost <= limit));
        }
        let mut listed: Vec<_> = map.iter().collect();
        listed.sort();
        prop_assert!(listed.into_iter().eq(world().tiles().filter_map(|tile| Some((tile, map.get(tile)?)))));
    }
}

#[test]
fn priced_ones_agree_with_priced_paths() {
    let mut sim = simulation(&Map::new(40, 20, 1).unwrap(), Moves::Eight);
    for _ in 0..32 {
        sim.add_congestion(Rect::new((15, 3), (25, 19)).tiles().map(|tile| (tile, 4))).unwrap();
        sim.step();
    }
    let (priced, end) = (sim.paths().priced(), Tile::new(35, 15, 0));
    assert!(priced.distance((5, 15), end).unwrap() > sim.paths().distance((5, 15), end).unwrap());
    let map = priced.distance_map([end], f64::INFINITY).unwrap();
    for (tile, distance) in priced.within(end, f64::INFINITY).unwrap() {
        assert_eq!((Ok(Some(distance)), Ok(map.get(tile))), (priced.distance(end, tile), priced.distance(tile, end)));
    }
}

#[test]
fn a_limit_is_inclusive_and_bad_input_is_refused() {
    let sim = simulation(&Map::new(9, 9, 1).unwrap(), Moves::Eight);
    let paths = sim.paths();
    assert_eq!([0.9, 1.0, 1.4, SQRT_2].map(|steps| paths.within((4, 4), steps).unwrap().len()), [1, 5, 5, 9]);
    for steps in [-1.0, f64::NAN] {
        assert!(matches!(paths.within((4, 4), steps), Err(Error::Invalid { .. })));
        assert!(matches!(paths.distance_map([(4, 4)], steps), Err(Error::Invalid { .. })));
    }
    assert!(matches!(paths.within((9, 4), 1.0), Err(Error::OutOfBounds { .. })));
    assert!(matches!(paths.distance_map([(0, 0), (0, -1)], 1.0), Err(Error::OutOfBounds { .. })));
    assert_eq!(paths.distance_map([(0, 0)], 99.0).unwrap().get((-1, 0)), None);
}
