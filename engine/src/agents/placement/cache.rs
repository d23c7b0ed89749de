//! Finds the nearest free tile without flooding the crowd around it. This only speeds things up.
//!
//! A [`NearestFlood`] or a [window](super::window) defines the answer. But take the nearest free tile of all, walls
//! aside, which rows of bits give quickly. If some way to it stays within its [horizon](Vicinity::horizon), both
//! definitions meet it, and nothing beats it. In the open, such a way is found by walking towards the origin. Only the
//! rest need a flood.
//!
//! `tests/tests/simulation/placement.rs` holds the answers equal to those of a plain search.

use rustc_hash::FxHashMap;

use super::candidates::{Candidates, FreeAnchors};
use super::flood::NearestFlood;
use super::regions::Regions;
use super::vicinity::Vicinity;
use super::way::Way;
use crate::base::grid::TileIndex;
use crate::rules::WindowRules;
use crate::world::nav::Profile;
use crate::{Error, Tile};

/// An origin that is asked for so often is a *gate*. It keeps its search, which then takes a few steps for each agent.
const SEARCHES_OF_A_GATE: u32 = 64;

/// All is forgotten when it takes more memory than this, and so much more for each search made.
const BYTES_KEPT: usize = 8 << 20;
const BYTES_KEPT_PER_SEARCH: usize = 512;

/// What searches have learnt. It holds until a tile becomes free or the terrain changes.
#[derive(Debug, Default)]
pub(in crate::agents) struct VacancyCache {
    by_profile: FxHashMap<Profile, ProfileCache>,
    bytes: usize,
    search_count: usize,
}

#[derive(Debug, Default)]
struct ProfileCache {
    candidates: Candidates,
    /// The tiles on which a search may leave the wall that it starts in.
    exits: Candidates,
    /// By the side of the body that the search moves.
    regions: FxHashMap<u8, Regions>,
    origins: FxHashMap<Tile, OriginCache>,
    origin_bytes: usize,
}

#[derive(Debug, Default)]
struct OriginCache {
    search_count: u32,
    flood: Option<Box<NearestFlood>>,
    /// See [`Regions::runners_up`].
    runners_up: Vec<Tile>,
}

impl OriginCache {
    /// Whether it is a gate that has filled much of the area within `radius` itself. One of many gates in a crowd
    /// would find its runners-up taken.
    fn pays_for_list(&self, radius: u32) -> bool {
        self.search_count >= SEARCHES_OF_A_GATE.max(radius.saturating_pow(2) / 4)
    }
}

impl VacancyCache {
    pub fn clear(&mut self) {
        *self = VacancyCache::default();
    }

    /// What a new search would find. One profile must always come with the same walls and the same body.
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
        let cache = self.by_profile.entry(profile.clone()).or_default();
        let bytes_before = cache.bytes();
        let found = match &vicinity.rules.windows {
            None => cache.by_flood(vicinity, free),
            Some(rules) if vicinity.is_walkable(vicinity.origin) => {
                // On a conveyor, the only room may lie beyond a one-way edge.
                (cache.by_windows(vicinity, vicinity.origin, free, rules))
                    .or_else(|| vicinity.fences().and_then(|_| cache.by_flood(vicinity, free)))
            }
            // If the nearest way out of the wall leads to no room, a flood tries all others.
            Some(rules) => (cache.exits.nearest(grid, vicinity.origin, &vicinity))
                .and_then(|(_, exit)| cache.by_windows(vicinity, exit, free, rules))
                .or_else(|| cache.by_flood(vicinity, free)),
        };
        self.bytes += cache.bytes() - bytes_before;
        found.and_then(|tile| grid.index_of(tile)).ok_or(Error::NoRoom(vicinity.origin))
    }
}

impl ProfileCache {
    fn by_windows(
        &mut self,
        vicinity: Vicinity<'_>,
        start: Tile,
        free: &impl FreeAnchors,
        rules: &WindowRules,
    ) -> Option<Tile> {
        let grid = &vicinity.world.grid;
        let origin = self.origins.entry(vicinity.origin).or_default();
        origin.search_count += 1;
        while let Some(&tile) = origin.runners_up.last() {
            if grid.index_of(tile).is_some_and(|tile_index| free.is_free(tile_index)) {
                return Some(tile);
            }
            origin.runners_up.pop();
        }
        let least_distance = match self.candidates.nearest(grid, vicinity.origin, free) {
            Some((distance, tile))
                if !origin.pays_for_list(distance) && Way::to(tile, vicinity).is_direct_from(start) =>
            {
                return Some(tile);
            }
            Some((distance, _)) => distance,
            None => 0,
        };
        let regions = self.regions.entry(vicinity.size).or_default();
        let found = regions.nearest(vicinity, start, least_distance, &mut self.candidates, free, rules)?;
        if origin.pays_for_list(regions.last_radius) {
            origin.runners_up = regions.runners_up(vicinity, grid.index_of(start)?, rules);
            self.origin_bytes += size_of_val(&*origin.runners_up);
        }
        Some(found)
    }

    fn by_flood(&mut self, vicinity: Vicinity<'_>, free: &impl FreeAnchors) -> Option<Tile> {
        let origin = self.origins.entry(vicinity.origin).or_default();
        origin.search_count += 1;
        if origin.flood.is_none()
            && origin.search_count < SEARCHES_OF_A_GATE
            && vicinity.fences().is_none()
            && let Some((_, tile)) = self.candidates.nearest(&vicinity.world.grid, vicinity.origin, free)
            && Way::to(tile, vicinity).exists()
        {
            return Some(tile);
        }
        let bytes_before = origin.flood.as_ref().map_or(0, |flood| flood.bytes());
        let flood = origin.flood.get_or_insert_with(|| Box::new(NearestFlood::new(vicinity)));
        let found = flood.find(vicinity, |tile_index| free.is_free(tile_index));
        self.origin_bytes += flood.bytes() - bytes_before;
        found
    }

    /// About how much memory it has taken.
    fn bytes(&self) -> usize {
        let region_bytes: usize = self.regions.values().map(Regions::bytes).sum();
        self.candidates.bytes() + self.exits.bytes() + region_bytes + self.origin_bytes
    }
}
