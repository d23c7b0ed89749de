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

    #[test]
    fn thin_walls_hide_what_lies_behind_them(
        edges in prop::collection::btree_map((28..37, 28..37, any::<bool>()), 0..4, 0..50),
        from in (28..38i32, 28..38i32),
    ) {
        let mut sim = simulation(&Map::new(40, 40, 1).unwrap(), Moves::Eight);
        let edits = edges.iter().flat_map(|(&(x, y, is_east), kind)| {
            let (a, b) = ((x, y), if is_east { (x + 1, y) } else { (x, y + 1) });
            [vec![Edit::thin_wall(b, a)], vec![Edit::fence(a, b), Edit::fence(b, a)], vec![Edit::window(a, b)], vec![Edit::fence(a, b)]]
                [*kind as usize].clone()
        });
        sim.edit(edits, Occupied::Refuse).unwrap();
        // In thousandths of a tile, the two ends of each wall that hides.
        let walls = edges.iter().filter(|&(_, &kind)| kind < 2).map(|(&(x, y, is_east), _)| {
            let end = (1000 * i64::from(x) + 500, 1000 * i64::from(y) + 500);
            (if is_east { (end.0, end.1 - 1000) } else { (end.0 - 1000, end.1) }, end)
        });
        type Point = (i64, i64);
        let side = |a: Point, b: Point, c: Point| ((b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0)).signum();
        for to in Rect::new((28, 28), (37, 37)).tiles().map(|tile| (tile.x, tile.y)) {
            let [a, b] = [from, to].map(|(x, y)| (1000 * i64::from(x), 1000 * i64::from(y)));
            // A corner on the segment is passed on one side, and then on the other.
            let is_cut = |c: Point, d: Point, bias: i64| {
                let [c_side, d_side] = [c, d].map(|end| Some(side(a, b, end)).filter(|&it| it != 0).unwrap_or(bias));
                c_side != d_side && side(c, d, a) != side(c, d, b)
            };
            let corners = walls.clone().flat_map(|(c, d)| [c, d]).filter(|&end| side(a, b, end) == 0);
            let is_pinched = |corner: Point| {
                [-1, 1].into_iter().all(|bias| walls.clone().any(|(c, d)| [c, d].contains(&corner) && is_cut(c, d, bias)))
            };
            let is_hidden = walls.clone().any(|(c, d)| is_cut(c, d, -1) && is_cut(c, d, 1)) || corners.clone().any(is_pinched);
            prop_assert_eq!((sim.line_of_sight(from, to), sim.line_of_sight(to, from)), (Ok(!is_hidden), Ok(!is_hidden)));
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
