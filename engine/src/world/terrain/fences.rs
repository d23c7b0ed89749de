//! Fences: what bars a step between two tiles that lie side by side.
//!
//! A fence bars one direction. Two on one edge make a *thin wall*, which no body can stand across, and which blocks sight
//! unless it is a window. A large body steps only if each of its tiles may, so it crosses a one-way edge as a small one
//! does.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{CHUNK_TILES, Grid, TileIndex};
use crate::base::hash;
use crate::{Rect, Tile};

/// What bars the step from a tile to its neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fence {
    /// The step back is open, as at the foot of a cliff.
    OneWay,
    /// The step back is barred too, and so is sight.
    ThinWall,
    /// The step back is barred too, and sight is not.
    Window,
}

/// What an edit does to the edge between two tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FenceChange {
    Add,
    Remove,
    ThinWall,
    Window,
    RemoveBoth,
}

/// One edge, as seen from one of its tiles. Only an edge that is barred both ways can be a window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Edge {
    pub bars_out: bool,
    pub bars_in: bool,
    is_window: bool,
}

impl Edge {
    /// The edge east or south of a tile, from that tile's byte of a [`FencePage`].
    #[inline]
    pub fn unpack(byte: u8, dir: Dir) -> Edge {
        let bits = byte >> (4 * dir.index());
        Edge { bars_out: bits & 1 != 0, bars_in: bits & 2 != 0, is_window: bits & 4 != 0 }
    }

    fn pack(self, dir: Dir) -> u8 {
        (u8::from(self.bars_out) | u8::from(self.bars_in) << 1 | u8::from(self.is_window) << 2) << (4 * dir.index())
    }

    fn reversed(self) -> Edge {
        Edge { bars_out: self.bars_in, bars_in: self.bars_out, ..self }
    }

    pub fn is_fenced(self) -> bool {
        self.bars_out || self.bars_in
    }

    pub fn is_thin_wall(self) -> bool {
        self.bars_out && self.bars_in
    }

    pub fn is_opaque(self) -> bool {
        self.is_thin_wall() && !self.is_window
    }

    /// What bars the step out.
    fn fence(self) -> Option<Fence> {
        self.bars_out.then_some(match (self.bars_in, self.is_window) {
            (false, _) => Fence::OneWay,
            (true, false) => Fence::ThinWall,
            (true, true) => Fence::Window,
        })
    }

    fn after(self, change: FenceChange) -> Edge {
        match change {
            FenceChange::Add => Edge { bars_out: true, ..self },
            FenceChange::Remove => Edge { bars_out: false, is_window: false, ..self },
            FenceChange::ThinWall => Edge { bars_out: true, bars_in: true, is_window: false },
            FenceChange::Window => Edge { bars_out: true, bars_in: true, is_window: true },
            FenceChange::RemoveBoth => Edge::default(),
        }
    }
}

/// For each tile of a chunk, the edges to its east and south. Files and hashes hold these bytes.
///
/// ```text
///     6          5          4             2          1          0
/// | window | bars north | bars south | | window | bars west | bars east |
/// ```
pub(crate) type FencePage = [u8; CHUNK_TILES];

/// The directions of the edges that a tile's byte holds.
pub(crate) const OWN_EDGES: [Dir; 2] = [Dir::EAST, Dir::SOUTH];

/// All fences of a world. Only chunks that have any have a page.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fences(pub(super) BTreeMap<usize, Arc<FencePage>>);

impl Fences {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn page(&self, chunk: usize) -> Option<&FencePage> {
        self.0.get(&chunk).map(Arc::as_ref)
    }

    /// The edge on one side of a tile. Outside the world nothing is fenced.
    #[inline]
    pub fn edge(&self, grid: &Grid, tile: Tile, side: Dir) -> Edge {
        let (owner, own_side) = owner(tile, side);
        let byte = grid.index_of(owner).and_then(|at| Some(self.page(at.chunk())?[at.local()]));
        let edge = Edge::unpack(byte.unwrap_or(0), own_side);
        if own_side == side { edge } else { edge.reversed() }
    }

    /// The steps from tiles of `area` that are barred, chunk by chunk.
    pub fn barred_steps(&self, grid: &Grid, area: Rect) -> impl Iterator<Item = (Tile, Tile, Fence)> {
        let owners = area.widened(1);
        let chunks = grid.chunks_in(owners).filter(|chunk| self.0.contains_key(chunk));
        let tiles = chunks.flat_map(move |chunk| owners.clamped(grid.chunk_bounds(chunk)).tiles());
        let steps = tiles.flat_map(|tile| OWN_EDGES.map(|side| (tile, side))).flat_map(move |(tile, side)| {
            let (edge, beside) = (self.edge(grid, tile, side), tile.beside(side));
            [(tile, beside, edge), (beside, tile, edge.reversed())]
        });
        steps
            .filter(move |&(from, ..)| area.contains(from))
            .filter_map(|(from, to, edge)| Some((from, to, edge.fence()?)))
    }

    /// Whether a fence bars a body's straight step.
    pub fn bars(&self, grid: &Grid, body: Rect, dir: Dir) -> bool {
        body.tiles().any(|tile| self.edge(grid, tile, dir).bars_out)
    }

    /// Whether a fence bars a body's straight step, or the step back.
    pub fn hinders(&self, grid: &Grid, body: Rect, dir: Dir) -> bool {
        body.tiles().any(|tile| self.edge(grid, tile, dir).is_fenced())
    }

    /// Whether a thin wall runs through a body.
    pub fn splits(&self, grid: &Grid, body: Rect) -> bool {
        let is_split =
            |tile: Tile, side| body.contains(tile.beside(side)) && self.edge(grid, tile, side).is_thin_wall();
        body.tiles().any(|tile| OWN_EDGES.into_iter().any(|side| is_split(tile, side)))
    }

    /// Changes the edge between two neighbours in the world, and says whether that made a difference.
    pub(super) fn change(&mut self, grid: &Grid, from: Tile, to: Tile, change: FenceChange) -> bool {
        let side = side_towards(from, to).expect("the edit was checked");
        let (before, (owner, own_side)) = (self.edge(grid, from, side), owner(from, side));
        let after = before.after(change);
        if after == before {
            return false;
        }
        let at: TileIndex = grid.index_of(owner).expect("the edit was checked");
        let page = Arc::make_mut(self.0.entry(at.chunk()).or_insert_with(|| Arc::new([0; CHUNK_TILES])));
        let pack = |edge: Edge| if own_side == side { edge } else { edge.reversed() }.pack(own_side);
        page[at.local()] ^= pack(before) ^ pack(after);
        if *page == [0; CHUNK_TILES] {
            self.0.remove(&at.chunk());
        }
        true
    }

    /// Whether edits could have made a page.
    pub(super) fn is_sound(grid: &Grid, chunk: usize, page: &FencePage) -> bool {
        let is_sound = |(local, &byte): (usize, &u8)| {
            let tile = grid.tile(TileIndex::new(chunk, local));
            let repacked = OWN_EDGES.map(|side| {
                let edge = Edge::unpack(byte, side);
                let is_possible = grid.bounds.contains(tile.beside(side)) && (edge.is_thin_wall() || !edge.is_window);
                if is_possible { edge.pack(side) } else { 0 }
            });
            repacked[0] | repacked[1] == byte
        };
        *page != [0; CHUNK_TILES] && page.iter().enumerate().all(is_sound)
    }

    pub(super) fn hash(&self) -> u64 {
        hash::words(self.0.iter().map(|(&chunk, page)| hash::page(chunk, &page[..])))
    }
}

/// The side of `from` on which `to` lies, if they share an edge.
pub(super) fn side_towards(from: Tile, to: Tile) -> Option<Dir> {
    Dirs::STRAIGHT.iter().find(|&side| from.beside(side) == to)
}

/// The tile whose byte holds the edge on one side of `tile`, and the side on which that has it.
#[inline]
fn owner(tile: Tile, side: Dir) -> (Tile, Dir) {
    if OWN_EDGES.contains(&side) { (tile, side) } else { (tile.beside(side), side.opposite()) }
}
