//! Plans who will stand where once a command is carried out. Nothing changes until all of it has been found possible.

use rustc_hash::FxHashMap;

use super::cache::VacancyCache;
use super::candidates::FreeAnchors;
use super::vicinity::{Vicinity, walkable_rows};
use crate::agents::store::{AgentRecord, Arena};
use crate::base::grid::{BitRows, TileIndex, TileSet, body_bounds};
use crate::rules::PlacementRules;
use crate::world::nav::{Navs, Profile};
use crate::world::terrain::{Abilities, World};
use crate::{AgentId, Error, Placement, Rect, Tile};

/// An agent that needs a tile, and all that decides where it can stand.
#[derive(Clone, Copy)]
pub(in crate::agents) struct AgentBody<'a> {
    pub id: AgentId,
    pub profile: &'a Profile,
    pub abilities: &'a Abilities,
}

impl<'a> AgentBody<'a> {
    pub fn of(record: &AgentRecord, navs: &'a Navs) -> AgentBody<'a> {
        AgentBody { id: record.id, profile: navs.profile(record.nav), abilities: navs.abilities_of(record.nav) }
    }
}

/// The tiles that one command has given out so far.
pub(in crate::agents) struct PlacementPlan<'a> {
    pub(super) occupancy: PlannedOccupancy<'a>,
    cache: VacancyCache,
}

/// The occupancy as it will be once the plan is carried out.
pub(super) struct PlannedOccupancy<'a> {
    pub world: &'a World,
    arena: &'a Arena,
    vacated: TileSet,
    claimed: FxHashMap<TileIndex, AgentId>,
}

impl<'a> PlacementPlan<'a> {
    /// `leavers` are on the board, and their tiles count as free.
    pub fn new(world: &'a World, arena: &'a Arena, leavers: &[AgentRecord]) -> PlacementPlan<'a> {
        let mut vacated = TileSet::default();
        for leaver in leavers.iter().filter(|leaver| !leaver.flags().flies()) {
            vacated.extend(world.grid.body(leaver.tile_index, leaver.size));
        }
        let occupancy = PlannedOccupancy { world, arena, vacated, claimed: FxHashMap::default() };
        PlacementPlan { occupancy, cache: VacancyCache::default() }
    }

    /// A plan that frees no tile, and so can go on from the cache of earlier ones, which it takes.
    pub fn for_newcomers(world: &'a World, arena: &'a Arena, cache: &mut VacancyCache) -> PlacementPlan<'a> {
        PlacementPlan { cache: std::mem::take(cache), ..PlacementPlan::new(world, arena, &[]) }
    }

    /// The cache for later plans. It counts this one's tiles as occupied, so this one must be carried out.
    pub fn into_cache(self) -> VacancyCache {
        self.cache
    }

    /// Claims this tile, or the nearest free one.
    pub fn claim(
        &mut self,
        body: AgentBody<'_>,
        tile: Tile,
        placement: Placement,
        rules: &PlacementRules,
    ) -> Result<TileIndex, Error> {
        let world = self.occupancy.world;
        let anchor = world.grid.checked_index(tile)?;
        if placement == Placement::Nearest {
            return self.claim_nearest(body, Vicinity::new(world, body.abilities, tile, rules));
        }
        self.occupancy.check(body.abilities, anchor).map(|()| self.occupancy.claim(body, anchor))
    }

    /// Claims the nearest free tile. The walls of the `vicinity` may be those from before a change.
    pub fn claim_nearest(&mut self, body: AgentBody<'_>, vicinity: Vicinity<'_>) -> Result<TileIndex, Error> {
        self.nearest(body, vicinity).map(|anchor| self.occupancy.claim(body, anchor))
    }

    pub(super) fn nearest(&mut self, body: AgentBody<'_>, vicinity: Vicinity<'_>) -> Result<TileIndex, Error> {
        self.cache.nearest(body.profile, vicinity, &(&self.occupancy, body.abilities))
    }
}

impl PlannedOccupancy<'_> {
    pub fn claim(&mut self, body: AgentBody<'_>, anchor: TileIndex) -> TileIndex {
        if body.abilities.collides {
            self.claim_tiles(body.id, body_bounds(self.world.grid.tile(anchor), body.abilities.size));
        }
        anchor
    }

    pub fn claim_tiles(&mut self, agent: AgentId, site: Rect) {
        self.claimed.extend(site.tiles().filter_map(|tile| Some((self.world.grid.index_of(tile)?, agent))));
    }

    /// Whether the terrain allows a body on a site, and the plan has given none of it out.
    pub fn is_unclaimed(&self, abilities: &Abilities, site: Rect) -> bool {
        let is_unclaimed = |tile| abilities.covers(self.world, tile) && !self.claimed.contains_key(&tile);
        site.tiles().all(|tile| self.world.grid.index_of(tile).is_some_and(is_unclaimed))
            && !abilities.is_split(self.world, site)
    }

    pub fn is_vacated(&self, tile: TileIndex) -> bool {
        self.vacated.contains(tile)
    }

    /// Who stands on each tile of a site before the command.
    pub fn occupants(&self, site: Rect) -> impl Iterator<Item = AgentRecord> {
        site.tiles().filter_map(|tile| self.arena.record_at(self.world.grid.index_of(tile)?))
    }

    /// Says why a body cannot be put on an anchor.
    fn check(&self, abilities: &Abilities, anchor: TileIndex) -> Result<(), Error> {
        let grid = &self.world.grid;
        if !abilities.fits(self.world, anchor) {
            return Err(Error::Impassable(grid.tile(anchor)));
        }
        grid.body(anchor, abilities.size).filter(|_| abilities.collides).try_for_each(|tile| {
            let staying = self.arena.occupant(tile).filter(|_| !self.vacated.contains(tile));
            let occupant = staying.or_else(|| self.claimed.get(&tile).copied());
            occupant.map_or(Ok(()), |agent| Err(Error::Occupied { tile: grid.tile(tile), agent }))
        })
    }
}

impl FreeAnchors for (&PlannedOccupancy<'_>, &Abilities) {
    fn is_free(&self, anchor: TileIndex) -> bool {
        self.0.check(self.1, anchor).is_ok()
    }

    fn candidates(&self, chunk: usize) -> BitRows {
        let (&PlannedOccupancy { world, arena, ref vacated, .. }, abilities) = *self;
        let occupied = if abilities.collides { arena.occupancy.occupied(chunk) } else { BitRows::default() };
        let (walkable, vacated) = (walkable_rows(world, abilities, chunk), vacated.rows(chunk));
        std::array::from_fn(|y| walkable[y] & (!occupied[y] | vacated[y]))
    }
}
