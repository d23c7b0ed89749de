//! Any-angle waypoints against plain geometry.

use std::collections::BTreeSet;

use proptest::prelude::*;
use throng::{Edit, Error, Map, Moves, Occupied, Path, Rect, Simulation, Tile};

use crate::model::{Model, simulation};
use crate::strategies::{config, fenced_strokes, moves, tiles, walkers};

fn length(a: Tile, b: Tile) -> f64 {
    f64::from(a.x - b.x).hypot(f64::from(a.y - b.y))
}

/// Slides the body along a leg that replaces these tiles, and checks each anchor and each edge that it comes to.
fn check_leg(model: &Model, tiles: &[Tile]) {
    let (from, to) = (tiles[0], tiles[tiles.len() - 1]);
    let offset = |pair: &[Tile]| (pair[1].x - pair[0].x, pair[1].y - pair[0].y);
    if tiles.windows(2).all(|pair| offset(pair) == offset(tiles)) {
        return;
    }
    let cheapest = tiles[1..].iter().map(|&tile| model.footing(tile).unwrap().cost).fold(f64::INFINITY, f64::min);
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    // At these places the body meets every set of anchors that it ever does.
    let parts = 2 * dx.abs().max(1) * dy.abs().max(1);
    for part in 1..parts {
        let (x, y) = (from.x * parts + dx * part, from.y * parts + dy * part);
        let under =
            Rect::new((x / parts, y / parts, from.z), ((x + parts - 1) / parts, (y + parts - 1) / parts, from.z));
        for tile in under.tiles() {
            let footing = model.footing(tile).unwrap_or_else(|| panic!("{from} to {to} touches {tile}"));
            assert!(footing.allows_diagonals && (tile == from || footing.cost <= cheapest), "{from} to {to} at {tile}");
            for next in [tile.offset(dx.signum(), 0), tile.offset(0, dy.signum())] {
                assert!(
                    next == tile || !under.contains(next) || !model.is_fenced(tile, next),
                    "{from} to {to} at {tile}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_body_can_slide_along_each_leg(
        moves in moves(),
        walker in walkers(),
        strokes in prop::collection::vec(fenced_strokes(), 0..40),
        errands in prop::collection::vec((tiles(), tiles(), any::<bool>()), 12),
    ) {
        let mut model = Model::new(moves, walker);
        let edits = model.draw(&strokes);
        let (sim, class) = model.simulation(&edits);
        let paths = sim.paths_for(class, model.keys()).unwrap();
        let find = |(from, to, is_fast)| if is_fast { paths.fast(from, to) } else { paths.optimal(from, to) }.unwrap();
        // On a fast path that comes to a tile twice, there is no telling which visit a waypoint stands for.
        let is_simple = |path: &Path| BTreeSet::from_iter(path.tiles()).len() == path.tiles().len();
        for path in errands.into_iter().filter_map(find).filter(is_simple) {
            let (waypoints, mut rest) = (paths.waypoints(&path).unwrap(), path.tiles());
            prop_assert_eq!((waypoints[0].tile, waypoints[0].is_by_link), (rest[0], false));
            for waypoint in &waypoints[1..] {
                let steps = 1 + rest[1..].iter().position(|&tile| tile == waypoint.tile).expect("it lies on the path");
                if waypoint.is_by_link {
                    prop_assert!(steps == 1 && model.links.contains_key(&(rest[0], rest[1])));
                } else {
                    prop_assert!(rest[..=steps].windows(2).all(|it| it[0].z == it[1].z && length(it[0], it[1]) < 1.5));
                    check_leg(&model, &rest[..=steps]);
                }
                rest = &rest[steps..];
            }
            prop_assert_eq!(rest.len(), 1);
        }
    }
}

fn legs(sim: &Simulation, from: (i32, i32), to: (i32, i32)) -> Vec<Tile> {
    let path = sim.paths().optimal(from, to).unwrap().unwrap();
    sim.paths().waypoints(&path).unwrap().iter().map(|waypoint| waypoint.tile).collect()
}

#[test]
fn open_ground_takes_one_leg_and_a_wall_little_more_than_a_taut_string() {
    for moves in [Moves::Four, Moves::Eight] {
        let mut sim = simulation(&Map::new(100, 100, 1).unwrap(), moves);
        for to in Rect::new((0, 0), (99, 99)).tiles().filter(|it| (it.x * it.y) % 97 == 1) {
            assert_eq!(legs(&sim, (50, 40), (to.x, to.y)), [(50, 40).into(), to]);
        }
        assert_eq!(legs(&sim, (3, 3), (3, 3)), [(3, 3).into()]);

        sim.edit((0..60).map(|y| Edit::thin_wall((49, y), (50, y))), Occupied::Refuse).unwrap();
        let taut = [(0, 30), (49, 60), (50, 60), (99, 45)].map(Tile::from);
        let total = |tiles: &[Tile]| tiles.windows(2).map(|it| length(it[0], it[1])).sum::<f64>();
        let found = legs(&sim, (0, 30), (99, 45));
        assert!(found.len() <= 4 && total(&found) < 1.01 * total(&taut), "{found:?}");
    }
}

#[test]
fn a_path_that_an_edit_has_cut_is_refused() {
    let mut sim = simulation(&Map::new(9, 1, 1).unwrap(), Moves::Eight);
    let path = sim.paths().optimal((0, 0), (8, 0)).unwrap().unwrap();
    sim.edit([Edit::fence((4, 0), (5, 0))], Occupied::Refuse).unwrap();
    assert!(matches!(sim.paths().waypoints(&path), Err(Error::Invalid { .. })));
}
