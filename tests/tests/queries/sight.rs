//! Line of sight against plain geometry.

use proptest::prelude::*;
use throng::{Edit, Map, Moves, Occupied, Rect};

use crate::model::simulation;
use crate::strategies::config;

proptest! {
    #![proptest_config(config())]

    #[test]
    fn sight_is_symmetric_and_follows_the_segment(
        opaque in prop::collection::btree_set((28..38, 28..38), 0..30),
        from in (28..38i32, 28..38i32),
    ) {
        let mut sim = simulation(&Map::new(40, 40, 1).unwrap(), Moves::Eight);
        sim.edit(opaque.iter().map(|&tile| Edit::opaque(tile, true)), Occupied::Refuse).unwrap();
        for to in Rect::new((28, 28), (37, 37)).tiles().map(|tile| (tile.x, tile.y)) {
            // In half tiles, which side of the line a point is on, and whether it lies in the segment's box.
            let side = |x: i32, y: i32| ((x - 2 * from.0) * (to.1 - from.1) - (y - 2 * from.1) * (to.0 - from.0)).signum();
            let in_box = |tile: (i32, i32)| Rect::new(from, to).contains(tile) && tile != from && tile != to;
            let cuts = |&(x, y): &(i32, i32)| {
                let sides = [(-1, -1), (-1, 1), (1, -1), (1, 1)].map(|(dx, dy)| side(2 * x + dx, 2 * y + dy));
                let pinches = |dy: i32| {
                    opaque.contains(&(x + 1, y + dy)) && in_box((x + 1, y + dy)) && side(2 * x + 1, 2 * y + dy) == 0
                };
                in_box((x, y)) && (sides.contains(&1) && sides.contains(&-1) || pinches(1) || pinches(-1))
            };
            let expected = !opaque.iter().any(cuts);
            prop_assert_eq!((sim.line_of_sight(from, to), sim.line_of_sight(to, from)), (Ok(expected), Ok(expected)));
        }
    }
}

#[test]
fn sight_is_apart_from_walking_and_stays_on_its_layer() {
    let mut sim = simulation(&Map::from_layers([".#...", "....."]).unwrap(), Moves::Eight);
    assert_eq!([1, 2].map(|x| sim.line_of_sight((0, 0), (x, 0))), [Ok(true), Ok(false)]);
    sim.edit([Edit::opaque((1, 0), false), Edit::opaque((3, 0), true)], Occupied::Refuse).unwrap();
    assert_eq!((sim.line_of_sight((0, 0), (2, 0)), sim.paths().reachable((0, 0), (2, 0))), (Ok(true), Ok(false)));
    assert_eq!((sim.line_of_sight((2, 0), (4, 0)), sim.paths().reachable((2, 0), (4, 0))), (Ok(false), Ok(true)));
    assert_eq!(sim.line_of_sight((0, 0, 0), (0, 0, 1)), Ok(false));
}
