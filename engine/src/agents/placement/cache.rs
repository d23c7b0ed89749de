//! Finds the nearest free tile without flooding the crowd around it. This only speeds things up.
//!
//! A [`NearestFlood`] defines the answer, and visits every tile on the way there, so placing a crowd of n would take n²
//! steps. But take the nearest free tile of all, walls aside, which rows of bits give quickly. If some way to it stays
//! within its [horizon](Vicinity::horizon), a flood meets it before it can end, and nothing beats it. In nearly all cases
//! such a way is found by walking towards the origin. Only the rest need a flood.
//!
//! `tests/tests/simulation/placement.rs` holds the answers equal to those of a plain search.

use rustc_hash::FxHashMap;

use super::flood::{NearestFlood, Vicinity};
use crate::base::direction::Dirs;
use crate::base::grid::{BitRows, Grid, SIDE, TileIndex, TileSet, chunk_position};
use crate::world::nav::Profile;
use crate::{Error, Rect, Tile};

/// The rows of bits are searched no further than this many chunks, since the origin may lie in a cave in endless rock.
const REACH_CHUNKS: i32 = 32;

/// An origin that is asked for so often gets a flood, which then needs only a few steps for each further agent.
const SEARCHES_BEFORE_FLOOD: u32 = 64;

/// All is forgotten when it takes more memory than this, and so much more for each search made.
const BYTES_KEPT: usize = 8 << 20;
const BYTES_KEPT_PER_SEARCH: usize = 512;

/// Which tiles are free for one kind of body.
pub(super) trait FreeAnchors {
    /// Whether the body can be put on this anchor.
    fn is_free(&self, anchor: TileIndex) -> bool;

    /// All such anchors of a chunk, and maybe others.
    fn candidates(&self, chunk: usize) -> BitRows;
}

/// What searches have learnt. It holds until a tile becomes free or the terrain changes.
#[derive(Debug, Default)]
pub(in crate::agents) struct VacancyCache {
    by_profile: FxHashMap<Profile, ProfileCache>,
    bytes: usize,
    search_count: usize,
    /// Whether no origin is going to be asked for so often that a flood would pay.
    has_scattered_origins: bool,
}

#[derive(Debug, Default)]
struct ProfileCache {
    /// By chunk, the anchors that have not been found occupied, if any is left.
    candidates: FxHashMap<usize, Option<Box<BitRows>>>,
    origins: FxHashMap<Tile, OriginCache>,
}

#[derive(Debug, Default)]
struct OriginCache {
    search_count: u32,
    flood: Option<Box<NearestFlood>>,
}

impl VacancyCache {
    pub(super) fn for_scattered_origins() -> VacancyCache {
        VacancyCache { has_scattered_origins: true, ..VacancyCache::default() }
    }

    pub fn clear(&mut self) {
        *self = VacancyCache::default();
    }

    /// What a new [`NearestFlood`] would find. One profile must always come with the same walls and the same body.
    pub(super) fn nearest(
        &mut self,
        profile: &Profile,
        vicinity: Vicinity<'_>,
        free: &impl FreeAnchors,
    ) -> Result<TileIndex, Error> {
        let grid = &vicinity.world.grid;
        if let Some(origin) = grid.index_of(vicinity.origin).filter(|&origin| free.is_free(origin)) {
            return Ok(origin);
        }
        self.search_count += 1;
        if self.bytes > BYTES_KEPT + self.search_count * BYTES_KEPT_PER_SEARCH {
            (self.by_profile, self.bytes) = (FxHashMap::default(), 0);
        }
        let ProfileCache { candidates, origins } = self.by_profile.entry(profile.clone()).or_default();
        let origin = origins.entry(vicinity.origin).or_default();
        origin.search_count += u32::from(!self.has_scattered_origins);
        if origin.flood.is_none() && origin.search_count < SEARCHES_BEFORE_FLOOD {
            let chunk_count = candidates.len();
            let nearest = nearest_of_all(grid, candidates, vicinity.origin, free);
            self.bytes += (candidates.len() - chunk_count) * size_of::<BitRows>();
            if let Some(tile_index) =
                nearest.filter(|&tile_index| has_way_within_horizon(vicinity, grid.tile(tile_index)))
            {
                return Ok(tile_index);
            }
        }
        let bytes_before = origin.flood.as_ref().map_or(0, |flood| flood.bytes());
        let flood = origin.flood.get_or_insert_with(|| Box::new(NearestFlood::new(vicinity)));
        let found = flood.find(vicinity, |tile_index| free.is_free(tile_index));
        self.bytes += flood.bytes() - bytes_before;
        found
    }
}

/// The free anchor of the origin's layer that is nearest, and of those the lowest, unless it is out of reach.
fn nearest_of_all(
    grid: &Grid,
    candidates: &mut FxHashMap<usize, Option<Box<BitRows>>>,
    origin: Tile,
    free: &impl FreeAnchors,
) -> Option<TileIndex> {
    let (centre, mut best) = (chunk_position(origin), None::<(u32, Tile)>);
    for ring in 0..=REACH_CHUNKS {
        let least_distance = ((ring - 1) * SIDE + 1).max(0) as u32;
        if let Some((_, tile)) = best.filter(|&(distance, _)| distance < least_distance) {
            return grid.index_of(tile);
        }
        for (dx, dy) in square_ring(ring) {
            let corner = Tile::new((centre.x + dx) * SIDE, (centre.y + dy) * SIDE, origin.z);
            let gap = Rect::new(corner, corner.offset(SIDE - 1, SIDE - 1)).nearest_to(origin).manhattan(origin);
            let Some(chunk) = grid.index_of(corner).filter(|_| best.is_none_or(|it| gap <= it.0)).map(TileIndex::chunk)
            else {
                continue;
            };
            let entry = candidates.entry(chunk).or_insert_with(|| Some(Box::new(free.candidates(chunk))));
            while let Some(rows) = entry {
                let Some(nearest @ (_, tile)) = nearest_in_chunk(rows, corner, origin) else {
                    *entry = None;
                    break;
                };
                if best.is_some_and(|best| best < nearest) {
                    break;
                } else if grid.index_of(tile).is_some_and(|tile_index| free.is_free(tile_index)) {
                    best = Some(nearest);
                    break;
                }
                rows[(tile.y - corner.y) as usize] &= !(1 << (tile.x - corner.x));
            }
        }
    }
    None
}

/// The offsets at Chebyshev distance `radius`.
fn square_ring(radius: i32) -> impl Iterator<Item = (i32, i32)> {
    (-radius..=radius).flat_map(move |dy| {
        let step = if dy.abs() == radius { 1 } else { 2 * radius as usize };
        (-radius..=radius).step_by(step).map(move |dx| (dx, dy))
    })
}

/// The distance and the tile of the set bit that is nearest to `origin`, and of those the lowest.
fn nearest_in_chunk(rows: &BitRows, corner: Tile, origin: Tile) -> Option<(u32, Tile)> {
    // The least key is the answer:
    //
    //   31        10 9    5 4      0
    //   | distance  | row  | column |
    const NO_KEY: u32 = u32::MAX;
    let (x, y) = (origin.x - corner.x, origin.y - corner.y);
    let up_to_origin = u32::MAX.unbounded_shr((SIDE - 1 - x).clamp(0, SIDE) as u32);
    let least = (0..SIDE).zip(rows).filter(|&(_, &bits)| bits != 0).fold(NO_KEY, |least, (row, &bits)| {
        let key = |column: u32| (x.abs_diff(column as i32) + y.abs_diff(row)) << 10 | (row as u32) << 5 | column;
        let west = (bits & up_to_origin).checked_ilog2().map_or(NO_KEY, key);
        let east = Some(bits & !up_to_origin).filter(|&bits| bits != 0).map_or(NO_KEY, |it| key(it.trailing_zeros()));
        least.min(west).min(east)
    });
    (least != NO_KEY).then(|| (least >> 10, corner.offset((least & 31) as i32, (least >> 5 & 31) as i32)))
}

/// True only if a flood can get from the origin to `target` without going beyond the target's horizon.
fn has_way_within_horizon(vicinity: Vicinity<'_>, target: Tile) -> bool {
    let limit = vicinity.horizon(target.manhattan(vicinity.origin));
    let is_open = |tile: &Tile| tile.manhattan(vicinity.origin) <= limit && vicinity.is_walkable(*tile);
    // A flood passes through the wall that it starts in.
    let mut line = std::iter::successors(Some(vicinity.origin), |&at| steps_towards(at, target).next());
    let Some(start) = line.find(is_open).filter(|_| is_open(&target)) else { return false };

    // Going backwards finds out soonest that the target lies in a pocket.
    let mut at = target;
    while let Some(next) = steps_towards(at, start).find(is_open) {
        at = next;
    }
    let (mut stack, mut seen) = (vec![at], TileSet::default());
    while let Some(at) = stack.pop() {
        if at == start {
            return true;
        }
        let around = Dirs::STRAIGHT.iter().map(|dir| dir.offset()).map(|(dx, dy)| at.offset(dx, dy));
        let is_new =
            |tile: &Tile| vicinity.world.grid.index_of(*tile).is_some_and(|tile_index| seen.insert(tile_index));
        let first = stack.len();
        stack.extend(around.filter(is_open).filter(is_new));
        stack[first..].sort_unstable_by_key(|tile| std::cmp::Reverse(tile.distance_squared(start)));
    }
    false
}

/// The straight steps that bring `from` nearer to `to`, along the longer side first.
#[inline]
fn steps_towards(from: Tile, to: Tile) -> impl Iterator<Item = Tile> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let (across, down) = (Tile { x: from.x + dx.signum(), ..from }, Tile { y: from.y + dy.signum(), ..from });
    if dx.abs() >= dy.abs() { [across, down] } else { [down, across] }.into_iter().filter(move |&step| step != from)
}
