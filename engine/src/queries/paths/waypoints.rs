//! Pulls a path straight, into legs at any angle. Which tiles it keeps decides the answers of queries.
//!
//! A leg is *clear* if the whole body can slide along it. Between tiles a body covers the four anchors around it, as it
//! does in a diagonal step. So the leg must cross only squares of four anchors in which that diagonal would be legal. None
//! of them may cost more than the cheapest tile of the path that the leg replaces, or a road would be left for the mud
//! beside it.
//!
//! From each waypoint the search doubles its reach until a leg is not clear, and then bisects. A path of n tiles takes
//! about n log n looks at a tile.

use std::cmp::Ordering;

use super::context::QueryContext;
use super::distance::link_cost;
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;
use crate::{Error, Tile};

/// A tile on which a path begins, turns or ends. See [`Paths::waypoints`](crate::Paths::waypoints).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Waypoint {
    /// The tile.
    pub tile: Tile,
    /// Whether a link leads here from the waypoint before, and not a straight line.
    pub is_by_link: bool,
}

/// The waypoints of a path with these tiles.
pub(super) fn waypoints(context: QueryContext<'_>, path: &[TileIndex]) -> Result<Vec<Waypoint>, Error> {
    let (nav, mut waypoints) = (context.nav, Vec::new());
    let is_link = |from, to| nav.links.cost(from, to).is_some() && nav.is_open(to);
    let (mut last, mut is_possible) = (None, nav.is_open(path[0]));
    for walk in path.chunk_by(|&from, &to| step_between(context, from, to).is_some()) {
        is_possible &= last.is_none_or(|from| is_link(from, walk[0]));
        waypoints.push(Waypoint { tile: nav.grid.tile(walk[0]), is_by_link: last.is_some() });
        let mut rest = walk;
        while rest.len() > 1 {
            rest = &rest[longest_leg(context, rest)..];
            waypoints.push(Waypoint { tile: nav.grid.tile(rest[0]), is_by_link: false });
        }
        last = Some(rest[0]);
    }
    // A fast path may come back to a tile, and a leg without length would have no direction.
    waypoints.dedup_by(|next, kept| next.tile == kept.tile);
    Error::unless(is_possible, "a path", "one that this walker can take now").map(|()| waypoints)
}

/// The step from one tile to another, unless there is none or a link is cheaper.
fn step_between(context: QueryContext<'_>, from: TileIndex, to: TileIndex) -> Option<Dir> {
    let dir = context.nav.ways(from).iter().find(|&dir| context.nav.grid.step(from, dir) == to)?;
    context.nav.links.cost(from, to).is_none_or(|steps| link_cost(steps) >= context.step_cost(to, dir)).then_some(dir)
}

/// How many steps of a walk one leg replaces.
fn longest_leg(context: QueryContext<'_>, walk: &[TileIndex]) -> usize {
    // Steps in one direction are a leg, whatever they cost.
    let first = step_between(context, walk[0], walk[1]);
    let mut clear = walk.windows(2).take_while(|pair| step_between(context, pair[0], pair[1]) == first).count();
    let mut barred = None;
    loop {
        let steps = barred.map_or((2 * clear).min(walk.len() - 1), |barred| clear.midpoint(barred));
        if steps == clear {
            return clear;
        } else if is_clear(context, &walk[..=steps]) {
            clear = steps;
        } else {
            barred = Some(steps);
        }
    }
}

/// Whether the leg from the first tile of a walk to its last is clear.
fn is_clear(context: QueryContext<'_>, walk: &[TileIndex]) -> bool {
    let (nav, grid, start) = (context.nav, &context.nav.grid, walk[0]);
    let (from, to) = (grid.tile(start), grid.tile(walk[walk.len() - 1]));
    let (width, height) = (i64::from(from.x.abs_diff(to.x)), i64::from(from.y.abs_diff(to.y)));
    let across = if to.x < from.x { Dir::WEST } else { Dir::EAST };
    let down = if to.y < from.y { Dir::NORTH } else { Dir::SOUTH };
    let toll = |at: TileIndex| context.step_cost(at, Dir::between(across, down));
    let dearest = walk[1..].iter().map(|&at| toll(at)).min().expect("a leg has a step");
    let step = |at: TileIndex, dir: Dir| {
        let onto = nav.ways(at).has(dir).then(|| grid.step(at, dir))?;
        (nav.stands(at) && nav.stands(onto) && toll(onto) <= dearest).then_some(onto)
    };
    if width == 0 || height == 0 {
        let dir = if width == 0 { down } else { across };
        return (0..width + height).try_fold(start, |at, _| step(at, dir)).is_some();
    }
    // The square that the leg is in has its first corner on `at`, which lies `x` columns and `y` rows from the start.
    let (mut at, mut x, mut y) = (start, 0, 0);
    while (x, y) != (width, height) {
        let round = |first: Dir, then: Dir| step(at, first).and_then(|side| Some((side, step(side, then)?)));
        let Some(((beside, opposite), (below, _))) = round(across, down).zip(round(down, across)) else { return false };
        (at, x, y) = match ((x + 1) * height).cmp(&((y + 1) * width)) {
            Ordering::Less => (beside, x + 1, y),
            Ordering::Greater => (below, x, y + 1),
            Ordering::Equal => (opposite, x + 1, y + 1),
        };
    }
    true
}
