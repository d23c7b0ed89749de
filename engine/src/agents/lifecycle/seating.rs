//! Plans who will stand where once a command is carried out. Nothing changes until all of it has been found possible.

use rustc_hash::FxHashMap;

use super::seeker::Vicinity;
use super::vacancies::{Room, Vacancies};
use crate::agents::store::{AgentFlags, AgentRecord, Arena};
use crate::base::grid::{BitRows, CHUNK_SIDE, TileIndex, TileSet};
use crate::world::nav::Profile;
use crate::world::terrain::{Abilities, Footing, World};
use crate::{AgentId, Error, Placement, Tile};

pub(super) struct Seating<'a> {
    plan: Plan<'a>,
    pub vacancies: Vacancies,
}

struct Plan<'a> {
    world: &'a World,
    arena: &'a Arena,
    /// The tiles that agents will leave, and those that others will take.
    left: TileSet,
    taken: FxHashMap<TileIndex, AgentId>,
}

/// Somebody who needs a tile.
#[derive(Clone, Copy)]
pub(super) struct Guest<'a> {
    pub id: AgentId,
    pub profile: &'a Profile,
    pub abilities: &'a Abilities,
}

impl<'a> Seating<'a> {
    /// `leavers` are on the board, and their tiles count as free.
    pub fn new(world: &'a World, arena: &'a Arena, leavers: &[AgentRecord]) -> Seating<'a> {
        let mut left = TileSet::default();
        for leaver in leavers.iter().filter(|leaver| !leaver.flags.contains(AgentFlags::FLIES)) {
            left.extend(world.grid.body(leaver.tile_index, leaver.size));
        }
        Seating { plan: Plan { world, arena, left, taken: FxHashMap::default() }, vacancies: Vacancies::default() }
    }

    /// Goes on from what earlier searches learnt. Hand that back only once the plan is sure to be carried out, since
    /// the searches will count its tiles as taken.
    pub fn of_newcomers(world: &'a World, arena: &'a Arena, vacancies: &mut Vacancies) -> Seating<'a> {
        Seating { vacancies: std::mem::take(vacancies), ..Seating::new(world, arena, &[]) }
    }

    /// Takes this tile, or the nearest free one.
    pub fn seat(&mut self, guest: Guest<'_>, tile: Tile, placement: Placement) -> Result<TileIndex, Error> {
        let tile_index = self.plan.world.grid.checked_index(tile)?;
        if placement == Placement::Nearest {
            return self.seat_near(guest, Vicinity::new(self.plan.world, guest.abilities, tile));
        }
        self.plan.check(guest.abilities, tile_index).map(|()| self.plan.take(guest, tile_index))
    }

    /// Takes the nearest free tile. The walls of the `vicinity` may be those from before a change.
    pub fn seat_near(&mut self, guest: Guest<'_>, vicinity: Vicinity<'_>) -> Result<TileIndex, Error> {
        let tile_index = self.vacancies.nearest(guest.profile, vicinity, &(&self.plan, guest.abilities))?;
        Ok(self.plan.take(guest, tile_index))
    }
}

impl Plan<'_> {
    fn take(&mut self, guest: Guest<'_>, anchor: TileIndex) -> TileIndex {
        if guest.abilities.collides {
            self.taken
                .extend(self.world.grid.body(anchor, guest.abilities.size).map(|tile_index| (tile_index, guest.id)));
        }
        anchor
    }

    fn check(&self, abilities: &Abilities, anchor: TileIndex) -> Result<(), Error> {
        let grid = &self.world.grid;
        if !abilities.fits(self.world, anchor) {
            return Err(Error::Impassable(grid.tile(anchor)));
        }
        grid.body(anchor, abilities.size).filter(|_| abilities.collides).try_for_each(|tile_index| {
            let stayer = self.arena.occupant(tile_index).filter(|_| !self.left.contains(tile_index));
            let occupant = stayer.or_else(|| self.taken.get(&tile_index).copied());
            occupant.map_or(Ok(()), |agent| Err(Error::Occupied { tile: grid.tile(tile_index), agent }))
        })
    }
}

impl Room for (&Plan<'_>, &Abilities) {
    fn is_free(&self, anchor: TileIndex) -> bool {
        self.0.check(self.1, anchor).is_ok()
    }

    fn candidates(&self, chunk: usize) -> BitRows {
        let (&Plan { world, arena, ref left, .. }, abilities) = *self;
        let occupied = if abilities.collides { arena.occupancy.occupied(chunk) } else { BitRows::default() };
        let left = left.rows(chunk);
        std::array::from_fn(|y| {
            let walkable = world.chunk(chunk).runs(y, 0..CHUNK_SIDE).filter(|(run, ground)| {
                let first = || TileIndex::new(chunk, y * CHUNK_SIDE + run.start);
                matches!(abilities.footing(world, *ground, first), Footing::Walk(_))
            });
            let bits = walkable.fold(0, |bits, (run, _)| bits | u32::MAX >> (CHUNK_SIDE - run.len()) << run.start);
            bits & (!occupied[y] | left[y])
        })
    }
}
