//! A chunk and the ring of tiles around it: all that the chunk's tables may depend on.

use crate::base::direction::Dir;
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, SIDE, TileIndex};
use crate::world::nav::{Nav, NavChunk};

const SPAN: usize = CHUNK_SIDE + 2;

/// What a tile is to a route. Routes treat tiles with equal surfaces alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Surface {
    /// 0 if the tile is closed.
    pub slowness: u8,
    /// A wall to breach or a mark, which no diagonal passes.
    pub is_obstacle: bool,
    /// A fence bars a step from it or onto it.
    pub is_fenced: bool,
}

impl Surface {
    #[inline]
    pub fn of(chunk: &NavChunk, local: usize) -> Surface {
        let tile_index = TileIndex::new(0, local);
        let is_open = tile_index.is_in(&chunk.open);
        Surface {
            slowness: chunk.slowness(local) * u8::from(is_open),
            is_obstacle: is_open & !tile_index.is_in(&chunk.stands),
            is_fenced: !chunk.fenced(local).is_empty(),
        }
    }

    #[inline]
    pub fn is_open(self) -> bool {
        self.slowness != 0
    }
}

pub(super) struct PaddedChunk([Surface; SPAN * SPAN]);

impl PaddedChunk {
    pub fn new(nav: &Nav, chunk: usize) -> PaddedChunk {
        let mut surfaces = [Surface::default(); SPAN * SPAN];
        let (own, origin) = (nav.chunk(chunk), nav.grid.origin(chunk));
        for local in 0..CHUNK_TILES {
            surfaces[index(local, (0, 0))] = Surface::of(own, local);
        }
        for (x, y) in (-1..=SIDE).flat_map(|along| [(along, -1), (along, SIDE), (-1, along), (SIDE, along)]) {
            if let Some(tile_index) = nav.grid.index_of(origin.offset(x, y)) {
                surfaces[index(0, (x, y))] = Surface::of(nav.chunk(tile_index.chunk()), tile_index.local());
            }
        }
        PaddedChunk(surfaces)
    }

    #[inline]
    pub fn at(&self, local: usize) -> Surface {
        self.0[index(local, (0, 0))]
    }

    #[inline]
    pub fn beside(&self, local: usize, dir: Dir) -> Surface {
        self.0[index(local, dir.offset())]
    }
}

#[inline]
fn index(local: usize, (dx, dy): (i32, i32)) -> usize {
    let own = (local / CHUNK_SIDE + 1) * SPAN + local % CHUNK_SIDE + 1;
    own.wrapping_add_signed(dy as isize * SPAN as isize + dx as isize)
}

/// Whether two versions of a chunk look the same from the chunks around it.
pub(super) fn have_equal_borders(a: &NavChunk, b: &NavChunk) -> bool {
    let last = CHUNK_SIDE - 1;
    let border = |along: usize| [along, last * CHUNK_SIDE + along, along * CHUNK_SIDE, along * CHUNK_SIDE + last];
    (0..CHUNK_SIDE).flat_map(border).all(|local| Surface::of(a, local) == Surface::of(b, local))
}
