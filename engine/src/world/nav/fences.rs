//! What fences make of one chunk of a nav.
//!
//! A diagonal needs both of the ways round by two straight steps. So what is connected is the same with four moves as with
//! eight, and a diagonal that can be taken back passes no fence at all.

use std::array::from_fn;

use super::span::{HALO, Rows, SPAN, add_direction, clearance, inner, shifted, span};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, Grid};
use crate::world::terrain::{Edge, Fences, OWN_EDGES};

/// What a chunk has beyond its usual entries if a fence matters to it. All sets of directions are by tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ChunkFences {
    /// Where the neighbours lie from which a route may lead onto the tile.
    pub(super) ways_in: [u8; CHUNK_TILES],
    /// The steps that a fence bars the body from taking back.
    pub(super) one_way_steps: [u8; CHUNK_TILES],
    /// The directions in which routes would lead both ways, but for a fence.
    pub(super) fenced: [u8; CHUNK_TILES],
    /// By side, a bit for each place along the border at which an opening must end, since a fence parts it from the place
    /// before in either chunk, or the border is crossed otherwise there. The chunk beyond has the same.
    pub(super) border_cuts: [u32; 4],
}

/// The fences of a span, as one size of body finds them. All entries are by anchor.
pub(super) struct SpanFences {
    /// By straight direction, where no fence bars a step.
    allows: [Rows; 4],
    /// Where no thin wall runs through the body.
    pub is_whole: Rows,
}

impl SpanFences {
    /// None if no chunk of the span has a fence.
    pub fn new(fences: &Fences, grid: &Grid, chunk: usize, size: u8) -> Option<SpanFences> {
        let span = span(grid, chunk);
        let mut pages = grid.chunks_in(span).filter_map(|near| Some((near, fences.page(near)?))).peekable();
        pages.peek()?;
        // For the edges to the east and south of each tile: whether the step out is free, and the step in.
        let mut free = [[[u64::MAX; SPAN]; 2]; 2];
        for (near, page) in pages {
            for tile in span.clamped(grid.chunk_bounds(near)).tiles() {
                let byte = page[tile.y as usize % CHUNK_SIDE * CHUNK_SIDE + tile.x as usize % CHUNK_SIDE];
                let (x, y) = (tile.x - span.low().x, (tile.y - span.low().y) as usize);
                for (side, [free_out, free_in]) in OWN_EDGES.into_iter().zip(&mut free).filter(|_| byte != 0) {
                    let edge = Edge::unpack(byte, side);
                    free_out[y] &= !(u64::from(edge.bars_out) << x);
                    free_in[y] &= !(u64::from(edge.bars_in) << x);
                }
            }
        }
        let [[east, from_east], [south, from_south]] = free;
        let by_tile = [east, south, shifted(&from_east, (-1, 0)), shifted(&from_south, (0, -1))];
        let is_whole = if size == 1 {
            [u64::MAX; SPAN]
        } else {
            let across = clearance(from_fn(|y| east[y] | from_east[y]), size - 1, size);
            both(&across, &clearance(from_fn(|y| south[y] | from_south[y]), size, size - 1))
        };
        Some(SpanFences { allows: by_tile.map(|rows| clearance(rows, size, size)), is_whole })
    }

    /// Where no fence bars a step in `dir`.
    fn allows(&self, dir: Dir) -> Rows {
        let round = |first: Dir, then: Dir| {
            both(&self.allows[first.index()], &shifted(&self.allows[then.index()], first.offset()))
        };
        let [left, right] = dir.parts();
        if dir.is_diagonal() { both(&round(left, right), &round(right, left)) } else { self.allows[dir.index()] }
    }

    /// Where none bars the neighbour in `dir` from stepping here.
    fn allows_in(&self, dir: Dir) -> Rows {
        shifted(&self.allows(dir.opposite()), dir.offset())
    }

    /// Where none bars a step in `dir`, or the step back.
    pub fn allows_both(&self, dir: Dir) -> Rows {
        both(&self.allows(dir), &self.allows_in(dir))
    }

    /// Leaves in `ways` those that no fence bars, and in `steps` those that can also be taken back. Returns the rest of
    /// what there is to know, unless no fence matters to the chunk.
    pub fn apply(
        &self,
        open: &Rows,
        ways: &mut [u8; CHUNK_TILES],
        steps: &mut [u8; CHUNK_TILES],
    ) -> Option<ChunkFences> {
        let [mut free_out, mut free_in] = [[0; CHUNK_TILES]; 2];
        for dir in (0..8).map(Dir::new) {
            add_direction(&mut free_out, dir, &inner(&self.allows(dir)));
            add_direction(&mut free_in, dir, &inner(&self.allows_in(dir)));
        }
        let fences = ChunkFences {
            ways_in: from_fn(|local| ways[local] & free_in[local]),
            one_way_steps: from_fn(|local| steps[local] & free_out[local] & !free_in[local]),
            fenced: from_fn(|local| ways[local] & !(free_out[local] & free_in[local])),
            border_cuts: from_fn(|side| self.border_cuts(open, Dir::new(side as u8))),
        };
        *ways = from_fn(|local| ways[local] & free_out[local]);
        *steps = from_fn(|local| steps[local] & free_out[local] & free_in[local]);
        let matters = fences.border_cuts != [0; 4] || [fences.fenced, fences.one_way_steps] != [[0; CHUNK_TILES]; 2];
        matters.then_some(fences)
    }

    fn border_cuts(&self, open: &Rows, side: Dir) -> u32 {
        let back = (Dirs::across(side) & (Dirs::only(Dir::WEST) | Dirs::only(Dir::NORTH))).first().expect("one is");
        let pairs = both(open, &shifted(open, side.offset()));
        let [out, inward] = [self.allows(side), self.allows_in(side)].map(|allows| both(&pairs, &allows));
        let along = self.allows_both(back);
        let [out, inward, along, along_beyond] =
            [out, inward, along, shifted(&along, side.offset())].map(|rows| border(&rows, side));
        let crossed = out | inward;
        crossed & crossed << 1 & ((out ^ out << 1) | (inward ^ inward << 1) | !(along & along_beyond))
    }
}

fn both(a: &Rows, b: &Rows) -> Rows {
    from_fn(|y| a[y] & b[y])
}

/// The bits of the chunk's tiles along one side.
fn border(rows: &Rows, side: Dir) -> u32 {
    let across = if OWN_EDGES.contains(&side) { CHUNK_SIDE - 1 } else { 0 } + HALO as usize;
    if side.offset().0 == 0 {
        (rows[across] >> HALO) as u32
    } else {
        (0..CHUNK_SIDE).fold(0, |bits, y| bits | (rows[y + HALO as usize] >> across & 1) << y) as u32
    }
}
