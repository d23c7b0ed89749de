//! The tiles on which a body of one size has reached a goal: the goal's *target* for that size.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::tile_runs::TileRuns;
use super::window::ChunkWindow;
use crate::base::direction::{Dirs, set_bits};
use crate::base::grid::{BitRows, CHUNK_SIDE, Grid, SIDE, TileIndex};
use crate::base::map::MAX_SIDE;
use crate::world::nav::{Component, Nav};
use crate::{Goal, Place, Rect, Tile};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RouteTarget {
    /// Holds every tile of [`RouteTarget::open_tiles`].
    pub bounds: Rect,
    zone: TargetZone,
    /// The target is everything outside the zone.
    pub flees: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum TargetZone {
    /// The tiles within `range` of `core`. A hollow zone leaves out the core, which is the body of the agent followed.
    Round {
        core: Rect,
        range: u8,
        is_hollow: bool,
    },
    Set(TileRuns),
}

impl RouteTarget {
    /// `leader` is the body of the agent that the goal follows, if it follows one.
    pub fn new(grid: &Grid, goal: &Goal, leader: Rect, body_size: u8) -> RouteTarget {
        let Goal { range, flees, .. } = *goal;
        // A range is measured from the body's nearest tile, and a body extends east and south.
        let overhang = if range > 0 || flees { i32::from(body_size) - 1 } else { 0 };
        let anchors = |core: Rect| Rect::new(core.low().offset(-overhang, -overhang), core.high());
        let round = |core: Rect, is_hollow| {
            let core = anchors(core);
            (TargetZone::Round { core, range, is_hollow }, core.widened(range.into()).clamped(grid.bounds))
        };
        let (zone, bounds) = match &goal.place {
            Place::Rect(rect) => round(*rect, false),
            Place::Agent(_) => round(leader, !flees),
            // This is empty. While there are enemies, their set stands in for the goal.
            Place::EnemyOf(_) => (TargetZone::Round { core: leader, range: 0, is_hollow: true }, leader),
            Place::Set(cores) => {
                let rows = cores.iter().flat_map(|&core| rows_around(anchors(Rect::new(core, core)), range));
                let rows = rows.filter(|row| row.overlaps(grid.bounds)).map(|row| row.clamped(grid.bounds));
                let runs = TileRuns::new(rows.collect());
                let bounds = runs.bounds();
                (TargetZone::Set(runs), bounds)
            }
        };
        RouteTarget { bounds: bounds.widened(flees.into()).clamped(grid.bounds), zone, flees }
    }

    #[inline]
    pub fn contains(&self, tile: Tile) -> bool {
        (self.bounds.contains(tile) && self.zone.contains(tile)) != self.flees
    }

    /// Whether the target keeps its shape when it moves, so that its bounds tell how far it has moved.
    pub fn is_round(&self) -> bool {
        matches!(self.zone, TargetZone::Round { .. })
    }

    /// The offset from `tile` to the middle of a round target on its layer, which is where a straight way leads.
    pub fn offset_from(&self, tile: Tile) -> Option<(i32, i32)> {
        let TargetZone::Round { core, .. } = self.zone else { return None };
        let nearest = core.nearest_to(tile);
        (nearest.z == tile.z && !self.flees).then_some((nearest.x - tile.x, nearest.y - tile.y))
    }

    /// The box that walkers head for: that which a range is measured from, or else the bounds.
    #[inline(always)]
    pub fn core(&self) -> &Rect {
        if let TargetZone::Round { core, .. } = &self.zone { core } else { &self.bounds }
    }

    /// The target has no more tiles than this.
    pub fn most_tiles(&self) -> u64 {
        let (low, high) = (self.bounds.low(), self.bounds.high());
        match &self.zone {
            _ if self.flees => u64::MAX,
            TargetZone::Set(runs) => runs.tile_count(),
            TargetZone::Round { .. } => {
                [high.x - low.x, high.y - low.y, high.z - low.z].iter().map(|&it| it as u64 + 1).product()
            }
        }
    }

    /// False only if no tile of `area` is in the target.
    #[inline]
    pub fn may_lie_in(&self, area: Rect) -> bool {
        self.flees || self.bounds.overlaps(area)
    }

    /// The tiles within `area` that routes lead to. For those who flee, these are the rim around the zone.
    fn tiles_in(&self, area: Rect) -> impl Iterator<Item = Tile> {
        let (listed, scanned) = match &self.zone {
            TargetZone::Set(runs) if !self.flees => (Some(runs), None),
            _ => (None, Some(self.bounds.clamped(area))),
        };
        let is_beside_zone = |tile: Tile| {
            Dirs::STRAIGHT.iter().map(|dir| dir.offset()).any(|(dx, dy)| self.zone.contains(tile.offset(dx, dy)))
        };
        let is_end = move |&tile: &Tile| self.contains(tile) && (!self.flees || is_beside_zone(tile));
        let listed = listed.into_iter().flat_map(move |runs| runs.within(area)).flat_map(Rect::tiles);
        listed.chain(scanned.into_iter().flat_map(Rect::tiles).filter(is_end))
    }

    /// Those of [`RouteTarget::tiles_in`] that routes may end on.
    pub fn open_tiles(&self, nav: &Nav, area: Rect) -> impl Iterator<Item = TileIndex> {
        self.tiles_in(area).filter_map(|tile| nav.grid.index_of(tile)).filter(|&tile_index| nav.is_open(tile_index))
    }

    /// The same tiles as [`RouteTarget::tiles_in`] for one chunk, by rows.
    pub fn rows(&self, chunk: Rect) -> BitRows {
        let (mut rows, origin) = ([0; CHUNK_SIDE], chunk.low());
        let mut add = |run: Rect| {
            let (first, last) = (run.low().x - origin.x, run.high().x - origin.x);
            rows[(run.low().y - origin.y) as usize] |= u32::MAX << first & u32::MAX >> (SIDE - 1 - last);
        };
        let area = self.bounds.clamped(chunk);
        match &self.zone {
            _ if !self.bounds.overlaps(chunk) => {}
            TargetZone::Set(runs) if !self.flees => runs.within(area).for_each(add),
            &TargetZone::Round { core, range, is_hollow: false } if !self.flees => {
                let runs = (area.low().y..=area.high().y).map(|y| row_around(core, range, y));
                let runs =
                    runs.map(|run| Rect::new(Tile { z: origin.z, ..run.low() }, Tile { z: origin.z, ..run.high() }));
                runs.filter(|run| run.overlaps(area)).for_each(|run| add(run.clamped(area)));
            }
            _ => self.tiles_in(area).for_each(|tile| add(Rect::new(tile, tile))),
        }
        rows
    }

    /// Those of them that routes may end on.
    pub fn open_rows(&self, nav: &Nav, chunk: usize) -> BitRows {
        let (rows, open) = (self.rows(nav.grid.chunk_bounds(chunk)), &nav.chunk(chunk).open);
        std::array::from_fn(|y| rows[y] & open[y])
    }

    /// The components from which the target can be reached, sorted.
    pub(super) fn sources(&self, nav: &Nav) -> SmallVec<[Component; 2]> {
        if self.most_tiles() == 1 {
            let end = nav.grid.index_of(self.bounds.low()).filter(|_| self.contains(self.bounds.low()));
            return nav.regions.reaching(end.and_then(|end| nav.component(end)));
        }
        let components = nav.grid.chunks_in(self.bounds).flat_map(|chunk| {
            // The tiles of a run touch, so its first stands for all, unless fences part them.
            let has_fences = nav.chunk(chunk).has_fences();
            let firsts = self.open_rows(nav, chunk).map(|row| if has_fences { row } else { row & !(row << 1) });
            let row =
                move |y: usize| set_bits(firsts[y].into()).map(move |x| TileIndex::new(chunk, y * CHUNK_SIDE + x));
            (0..CHUNK_SIDE).flat_map(row).filter_map(|first| nav.component(first))
        });
        nav.regions.reaching(components)
    }

    /// Of the tiles that a body on `from` can get to and stand on, those nearest to the goal in a straight line.
    pub fn nearest_reachable(&self, nav: &Nav, from: TileIndex) -> Vec<Tile> {
        let Some(start) = nav.component(from) else { return Vec::new() };
        let (grid, reached) = (&nav.grid, nav.regions.reached_from(start));
        let is_reached = |tile_index| nav.component(tile_index).is_some_and(|it| reached.binary_search(&it).is_ok());
        let (mut least, mut nearest) = (u64::MAX, Vec::new());
        // Branch and bound: chunks and then their rows are passed over if they cannot hold a nearer tile. The search
        // widens until it holds all tiles that are as near as the nearest found.
        let (mut searched, mut reach) = (None::<ChunkWindow>, if self.flees { MAX_SIDE as i32 } else { SIDE / 2 });
        loop {
            let window = ChunkWindow::around(grid, on_all_layers(self.bounds.widened(reach), grid), 0);
            let is_new = |&chunk: &usize| searched.is_none_or(|it| it.index(grid.origin(chunk)).is_none());
            let by_bound = |chunk| Reverse((self.least_remoteness(grid.chunk_bounds(chunk)), chunk));
            let mut chunks: BinaryHeap<_> = window.chunks(grid).filter(is_new).map(by_bound).collect();
            while let Some(Reverse((_, chunk))) = chunks.pop().filter(|&Reverse((bound, _))| bound <= least) {
                let origin = grid.origin(chunk);
                for (y, row) in (0..).zip(nav.chunk(chunk).stands) {
                    if self.least_remoteness(Rect::new(origin.offset(0, y), origin.offset(SIDE - 1, y))) > least {
                        continue;
                    }
                    for x in set_bits(row.into()) {
                        let tile = origin.offset(x as i32, y);
                        let remoteness = self.remoteness(tile);
                        if remoteness <= least && is_reached(TileIndex::new(chunk, y as usize * CHUNK_SIDE + x)) {
                            if std::mem::replace(&mut least, remoteness) != remoteness {
                                nearest.clear();
                            }
                            nearest.push(tile);
                        }
                    }
                }
            }
            if least <= (reach as u64).pow(2) || window == ChunkWindow::whole(grid) {
                nearest.sort_unstable_by_key(|&tile| {
                    let at = grid.index_of(tile).expect("it was found in the world");
                    (self.least_remoteness(grid.chunk_bounds(at.chunk())), at)
                });
                return nearest;
            }
            (searched, reach) = (Some(window), 4 * reach);
        }
    }

    /// On every layer, the tiles that may be nearer to the goal than `substitute` is, and `margin` more around them.
    pub fn nearer_than(&self, substitute: &RouteTarget, margin: i32, grid: &Grid) -> Rect {
        let first = match &substitute.zone {
            TargetZone::Round { core, .. } => core.low(),
            TargetZone::Set(runs) => runs.first(),
        };
        let reach = self.remoteness(first).isqrt().min(MAX_SIDE.into());
        on_all_layers(self.bounds.widened(reach as i32 + margin), grid)
    }

    /// The squared distance from `tile` to the goal in a straight line. For those who flee it is reversed, so that
    /// the least is always the best.
    pub fn remoteness(&self, tile: Tile) -> u64 {
        let squared = match &self.zone {
            TargetZone::Round { core, .. } => core.nearest_to(tile).distance_squared(tile),
            TargetZone::Set(runs) => runs.distance_squared(tile),
        };
        if self.flees { u64::MAX - squared } else { squared }
    }

    /// No tile of `area` has less [`RouteTarget::remoteness`] than this.
    fn least_remoteness(&self, area: Rect) -> u64 {
        let nearest = area.nearest_to(self.bounds.nearest_to(area.low()));
        if self.flees { 0 } else { self.bounds.nearest_to(nearest).distance_squared(nearest) }
    }
}

impl TargetZone {
    #[inline]
    fn contains(&self, tile: Tile) -> bool {
        match *self {
            TargetZone::Round { core, range, is_hollow } => {
                let nearest = core.nearest_to(tile);
                nearest.z == tile.z
                    && nearest.distance_squared(tile) <= squared_reach(range)
                    && !(is_hollow && nearest == tile)
            }
            TargetZone::Set(ref runs) => runs.contains(tile),
        }
    }
}

/// The greatest squared distance that is within `range`. Distances are rounded to whole tiles, and (range + ½)² is
/// range² + range + ¼.
#[inline]
fn squared_reach(range: u8) -> u64 {
    u64::from(range) * (u64::from(range) + 1)
}

/// The tiles within `range` of a box on one layer, row by row.
fn rows_around(core: Rect, range: u8) -> impl Iterator<Item = Rect> {
    let (low, high) = (core.low(), core.high());
    (low.y - i32::from(range)..=high.y + i32::from(range)).map(move |y| row_around(core, range, y))
}

/// One of those rows.
fn row_around(core: Rect, range: u8, y: i32) -> Rect {
    let (low, high) = (core.low(), core.high());
    let above_or_below = u64::from(y.abs_diff(y.clamp(low.y, high.y)));
    let beside = (squared_reach(range) - above_or_below.pow(2)).isqrt() as i32;
    Rect::new((low.x - beside, y, low.z), (high.x + beside, y, low.z))
}

fn on_all_layers(area: Rect, grid: &Grid) -> Rect {
    Rect::new(Tile { z: 0, ..area.low() }, Tile { z: grid.bounds.high().z, ..area.high() })
}
