//! Finds the steps of the fluid pieces, of which the search knows only how many are in each pool.

use super::mask::{Mask, Node};
use super::pools::{self, Pools};
use super::puzzle::Shape;

/// A piece goes this many steps further for a tile that it will not have to leave again.
const STEPS_FOR_PEACE: usize = 6;

/// The fluid pieces, as they really stand.
pub(super) struct Fluid<'a> {
    pub shape: &'a Shape,
    pub tiles: Mask,
}

impl Fluid<'_> {
    /// Makes room for a body that steps from `old` to `new`, which turns the pools `before` into those `after`. Pieces
    /// keep off `wanted` if they can. Returns their steps.
    pub fn make_room(
        &mut self,
        (old, new): (Mask, Mask),
        (before, after): (&Pools, &Pools),
        wanted: Mask,
    ) -> Vec<(Node, Node)> {
        let (entered, floor) = (new - old, before.iter().map(|pool| pool.tiles).collect());
        let ways = pools::drained(self.shape, before, entered).into_iter();
        let fitting = ways.filter(|way| pools::flooded(self.shape, way.clone(), old - new) == *after);
        let quotas = fitting.min_by_key(|way| pools::upheaval(way, self.tiles)).expect("the search took one of these");
        let mut steps = Vec::new();
        loop {
            let tiles_where = |order: std::cmp::Ordering| -> Mask {
                quotas
                    .iter()
                    .filter(|it| (it.tiles & self.tiles).len().cmp(&it.count) == order)
                    .map(|it| it.tiles)
                    .collect()
            };
            let in_the_way = self.tiles & entered;
            let sources =
                if in_the_way.is_empty() { self.tiles & tiles_where(std::cmp::Ordering::Greater) } else { in_the_way };
            if sources.is_empty() {
                return steps;
            }
            let path = self.shortest_path(sources, tiles_where(std::cmp::Ordering::Less) - self.tiles, floor, wanted);
            self.shift_along(&path, &mut steps);
        }
    }

    /// A path over `floor` from one of `sinks` back to one of `sources`.
    fn shortest_path(&self, sources: Mask, sinks: Mask, floor: Mask, wanted: Mask) -> Vec<Node> {
        let (mut rings, mut seen) = (vec![sources], sources);
        let nearest = |rings: &[Mask], tiles: Mask| rings.iter().position(|ring| ring.overlaps(tiles));
        while !rings[rings.len() - 1].is_empty()
            && !rings[rings.len() - 1].overlaps(sinks - wanted)
            && nearest(&rings, sinks).is_none_or(|distance| rings.len() <= distance + STEPS_FOR_PEACE)
        {
            rings.push((self.shape.around(rings[rings.len() - 1]) & floor) - seen);
            seen |= rings[rings.len() - 1];
        }
        let ends = if seen.overlaps(sinks - wanted) { sinks - wanted } else { sinks };
        let mut onward = ends;
        let step_back = |ring: &Mask| {
            // A vacant tile disturbs nobody else.
            let node = ((*ring & onward) - self.tiles).first().or((*ring & onward).first()).expect("rings touch");
            onward = self.shape.around(Mask::only(node));
            node
        };
        rings[..=nearest(&rings, ends).expect("a pool has room for its count")].iter().rev().map(step_back).collect()
    }

    /// Fills the first tile of a path and empties its last. Each piece on it moves up to where the one before stood.
    fn shift_along(&mut self, path: &[Node], steps: &mut Vec<(Node, Node)>) {
        let mut vacant = 0;
        for (index, _) in path.iter().enumerate().filter(|&(_, &node)| self.tiles.has(node)) {
            steps.extend((vacant..index).rev().map(|to| (path[to + 1], path[to])));
            vacant = index;
        }
        self.tiles = (self.tiles | Mask::only(path[0])) - Mask::only(path[path.len() - 1]);
    }
}
