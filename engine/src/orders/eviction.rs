//! Changes after which an agent may be unable to stand where it stands: edits, and other keys.

use super::Roster;
use super::presence::Seating;
use super::seeker::Seeker;
use crate::delta::Presence;
use crate::grid::Spot;
use crate::nav::Profile;
use crate::spatial::Traits;
use crate::terrain::World;
use crate::{AgentId, Edit, Error, Event, Key, Occupied, Team};

impl Roster<'_> {
    /// Where each agent goes that `edits` would leave unable to stand.
    pub fn plan_evictions(&self, edits: &[Edit], occupied: Occupied) -> Result<Vec<(AgentId, Spot)>, Error> {
        let (arena, grid) = (&self.crowd.arena, &self.world.grid);
        let closing = edits.iter().filter(|edit| edit.may_close());
        let mut suspects: Vec<_> = closing.clone().filter_map(|edit| arena.occupant(grid.spot(edit.tile)?)).collect();
        if arena.has_flyers() {
            let closed: rustc_hash::FxHashSet<_> = closing.filter_map(|edit| grid.spot(edit.tile)).collect();
            let flyers = arena.records().filter(|record| record.traits.contains(Traits::FLIES));
            suspects.extend(
                flyers.filter(|it| grid.body(it.spot, it.size).any(|spot| closed.contains(&spot))).map(|it| it.id),
            );
        }
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        suspects.sort_unstable();
        suspects.dedup();
        let mut edited: World = self.world.clone();
        edited.apply(edits);
        let records = suspects.into_iter().filter_map(|id| self.crowd.get(id).ok());
        let victims: Vec<_> =
            records.filter(|record| !self.navs[record.nav].abilities.fits(&edited, record.spot)).collect();
        if let Some(victim) = victims.first().filter(|_| occupied == Occupied::Refuse) {
            return Err(Error::Occupied { tile: victim.tile, agent: victim.id });
        }
        let mut seating = Seating::new(&edited, arena, victims.iter().map(|victim| victim.id));
        (victims.iter())
            .map(|victim| {
                let abilities = &self.navs[victim.nav].abilities;
                let mut seeker = Seeker::new(self.world, abilities, victim.tile);
                Ok((victim.id, seating.seat(victim.id, abilities, victim.tile, Some(&mut seeker))?))
            })
            .collect()
    }

    pub fn evict(&mut self, evictions: &[(AgentId, Spot)]) {
        let records: Vec<_> = evictions.iter().map(|&(id, _)| self.lift(id)).collect();
        let next_tick = (self.tick + 1) as u32;
        for (record, &(agent, spot)) in records.into_iter().zip(evictions) {
            self.put(record, spot);
            self.change(agent, |record| record.moved_at = next_tick);
            self.journal.shift(agent, Presence::At(record.tile), self.crowd.presence(agent));
            self.journal.add(Event::Evicted { agent, from: record.tile, to: self.world.grid.tile(spot) });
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
        let is_evicted = self.crowd.arena.slot(id).is_some() && !abilities.fits(self.world, record.spot);
        if is_evicted {
            let mut seeker = Seeker::new(self.world, &self.navs[record.nav].abilities, record.tile);
            let spot = Seating::new(self.world, &self.crowd.arena, [id]).seat(
                id,
                &abilities,
                record.tile,
                Some(&mut seeker),
            )?;
            self.evict(&[(id, spot)]);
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
