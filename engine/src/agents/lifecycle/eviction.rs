//! Changes after which an agent may be unable to stand where it stands: edits, and other keys.

use super::Lifecycle;
use super::seating::{Guest, Seating};
use super::seeker::Vicinity;
use crate::base::grid::TileIndex;
use crate::sync::delta::Presence;
use crate::world::nav::Profile;
use crate::world::terrain::World;
use crate::{AgentId, Edit, Error, Event, Key, Occupied, Team};

impl Lifecycle<'_> {
    /// Where each agent goes that `edits` would leave unable to stand.
    pub fn plan_evictions(&mut self, edits: &[Edit], occupied: Occupied) -> Result<Vec<(AgentId, TileIndex)>, Error> {
        let closed =
            edits.iter().filter(|edit| edit.may_close()).filter_map(|edit| self.world.grid.index_of(edit.tile));
        let mut suspects: Vec<_> =
            closed.clone().filter_map(|tile_index| self.crowd.arena.occupant(tile_index)).collect();
        suspects.extend(self.crowd.arena.flyers_over(closed));
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        suspects.sort_unstable();
        suspects.dedup();
        let mut edited: World = self.world.clone();
        edited.apply(edits);
        let records = suspects.into_iter().filter_map(|id| self.crowd.get(id).ok());
        let victims: Vec<_> =
            records.filter(|record| !self.navs[record.nav].abilities.fits(&edited, record.tile_index)).collect();
        if let Some(victim) = victims.first().filter(|_| occupied == Occupied::Refuse) {
            return Err(Error::Occupied { tile: victim.tile, agent: victim.id });
        }
        let mut seating = Seating::new(&edited, &self.crowd.arena, &victims);
        (victims.iter())
            .map(|victim| {
                let guest = self.guest(victim);
                Ok((victim.id, seating.seat_near(guest, Vicinity::new(self.world, guest.abilities, victim.tile))?))
            })
            .collect()
    }

    pub fn evict(&mut self, evictions: &[(AgentId, TileIndex)]) {
        let records: Vec<_> = evictions.iter().map(|&(id, _)| self.lift(id)).collect();
        let next_tick = (self.tick + 1) as u32;
        for (record, &(agent, tile_index)) in records.into_iter().zip(evictions) {
            self.put(record, tile_index);
            self.change(agent, |record| record.moved_at = next_tick);
            self.journal.shift(agent, Presence::At(record.tile), self.crowd.presence(agent));
            self.journal.add(Event::Evicted { agent, from: record.tile, to: self.world.grid.tile(tile_index) });
        }
    }

    /// Changes an agent's keys, its team, or both. One that loses the key of the door that it stands in is evicted,
    /// and this says whether it was.
    pub fn set_profile(&mut self, id: AgentId, keys: Option<Vec<Key>>, team: Option<Team>) -> Result<bool, Error> {
        let record = self.crowd.get(id)?;
        let (old, team) = (self.navs.profile(record.nav), team.unwrap_or(record.team));
        let profile = Profile::new(old.class, keys.unwrap_or_else(|| old.keys().to_vec()), Some(team));
        self.navs.check_room([&profile])?;
        let abilities = self.navs.abilities(profile.class, profile.keys())?;
        let is_evicted = self.crowd.arena.slot(id).is_some() && !abilities.fits(self.world, record.tile_index);
        if is_evicted {
            let guest = Guest { id, profile: &profile, abilities: &abilities };
            let vicinity = Vicinity::new(self.world, &self.navs[record.nav].abilities, record.tile);
            let tile_index = Seating::new(self.world, &self.crowd.arena, &[record]).seat_near(guest, vicinity)?;
            self.evict(&[(id, tile_index)]);
        }
        let nav = self.navs.acquire(self.world, &profile);
        self.change(id, |record| {
            if record.nav != nav && record.follows_goal() {
                record.lose_way();
            }
            (record.nav, record.team) = (nav, team);
        });
        self.navs.release(nav);
        Ok(is_evicted)
    }
}
