//! The tiles on which a body of one size has reached a goal: the goal's *target* for that size.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::tile_runs::TileRuns;
use crate::base::direction::Dirs;
use crate::base::grid::{CHUNK_TILES, Grid, TileIndex};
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

    /// The components from which the target can be reached, sorted.
    pub(super) fn sources(&self, nav: &Nav) -> SmallVec<[Component; 2]> {
        nav.regions.reaching(self.open_tiles(nav, nav.grid.bounds).filter_map(|tile_index| nav.component(tile_index)))
    }

    /// Of the tiles that a body on `from` can get to and stand on, those nearest to the goal in a straight line.
    pub fn nearest_reachable(&self, nav: &Nav, from: TileIndex) -> Vec<Tile> {
        let Some(start) = nav.component(from) else { return Vec::new() };
        let (grid, reached) = (&nav.grid, nav.regions.reached_from(start));
        let is_reached = |&tile_index: &TileIndex| {
            nav.stands(tile_index) && nav.component(tile_index).is_some_and(|it| reached.contains(&it))
        };
        // Branch and bound: the chunks are tried nearest first, until none can hold a nearer tile.
        let by_bound = |chunk| Reverse((self.least_remoteness(grid.chunk_bounds(chunk)), chunk));
        let mut chunks: BinaryHeap<_> = (0..grid.chunk_count()).map(by_bound).collect();
        let (mut least, mut nearest) = (u64::MAX, Vec::new());
        while let Some(Reverse((_, chunk))) = chunks.pop().filter(|&Reverse((bound, _))| bound <= least) {
            let tiles = (0..CHUNK_TILES).map(|local| TileIndex::new(chunk, local));
            for tile in tiles.filter(is_reached).map(|tile_index| grid.tile(tile_index)) {
                let remoteness = self.remoteness(tile);
                if remoteness < least {
                    (least, nearest) = (remoteness, vec![tile]);
                } else if remoteness == least {
                    nearest.push(tile);
                }
            }
        }
        nearest
    }

    /// On every layer, the tiles that may be nearer to the goal than `substitute` is, and `margin` more around them.
    pub fn nearer_than(&self, substitute: &RouteTarget, margin: i32, grid: &Grid) -> Rect {
        let remoteness = substitute.tiles_in(substitute.bounds).next().map_or(u64::MAX, |tile| self.remoteness(tile));
        let area = self.bounds.widened(remoteness.isqrt().min(MAX_SIDE.into()) as i32 + margin);
        Rect::new(Tile { z: 0, ..area.low() }, Tile { z: grid.bounds.high().z, ..area.high() })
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
    (low.y - i32::from(range)..=high.y + i32::from(range)).map(move |y| {
        let above_or_below = u64::from(y.abs_diff(y.clamp(low.y, high.y)));
        let beside = (squared_reach(range) - above_or_below.pow(2)).isqrt() as i32;
        Rect::new((low.x - beside, y, low.z), (high.x + beside, y, low.z))
    })
}
