//! Puts agents on the board, and takes them off.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Lifecycle;
use super::assignment::follow_leaders;
use super::seating::{Guest, Seating};
use crate::agents::description::{Handover, Time};
use crate::agents::store::{AgentFlags, AgentRecord, Arena};
use crate::base::grid::TileIndex;
use crate::sync::delta::Presence;
use crate::world::nav::Profile;
use crate::world::terrain::Abilities;
use crate::{Agent, AgentId, Error, Placement, Tile};

impl Lifecycle<'_> {
    /// Returns the new ids' numbers.
    pub fn spawn(&mut self, agents: &[Agent]) -> Result<std::ops::Range<u32>, Error> {
        let first = self.crowd.next_id;
        Error::unless_within(first as usize + agents.len(), u32::MAX.into(), "agents, counting despawned ones")?;
        Error::unless_within(self.crowd.arena.len() + agents.len(), Arena::MAX_AGENTS, "agents at a time")?;
        let profile = |agent: &Agent| Profile::new(agent.class, agent.keys.clone(), Some(agent.team));
        let mut kinds: FxHashMap<Profile, Abilities> = FxHashMap::default();
        for (id, agent) in (first..).map(AgentId).zip(agents) {
            if let Entry::Vacant(kind) = kinds.entry(profile(agent)) {
                kind.insert(self.navs.abilities(agent.class, &agent.keys)?);
            }
            agent.speed.checked()?;
            agent.order.iter().try_for_each(|order| self.check_order(id, order))?;
        }
        self.navs.check_room(kinds.keys())?;

        let mut seating = Seating::of_newcomers(self.world, &self.crowd.arena, &mut self.crowd.vacancies);
        let seat = |(id, agent): (u32, &Agent)| {
            let Some((tile, placement)) = agent.at else { return Ok(None) };
            let (profile, abilities) = kinds.get_key_value(&profile(agent)).expect("it was just added");
            seating.seat(Guest { id: AgentId(id), profile, abilities }, tile, placement).map(Some)
        };
        let tile_indices: Vec<Option<TileIndex>> = (first..).zip(agents).map(seat).collect::<Result<_, Error>>()?;
        self.crowd.vacancies = seating.vacancies;

        for (agent, tile_index) in agents.iter().zip(tile_indices) {
            let (id, nav) = (AgentId(self.crowd.next_id), self.navs.acquire(self.world, &profile(agent)));
            let Agent { team, priority, speed, .. } = *agent;
            let Abilities { size, collides, .. } = self.navs[nav].abilities;
            let flags = if collides { AgentFlags::empty() } else { AgentFlags::FLIES };
            let record =
                AgentRecord { id, nav, size, flags, team, priority, speed, pace: speed.0, ..AgentRecord::blank() };
            self.crowd.next_id += 1;
            match tile_index {
                Some(tile_index) => self.put(record, tile_index),
                None => drop(self.crowd.parked.insert(id, record)),
            }
            self.journal.shift(id, Presence::Absent, self.crowd.presence(id));
            agent.order.iter().for_each(|order| self.obey(id, order));
        }
        Ok(first..self.crowd.next_id)
    }

    pub fn despawn(&mut self, ids: &[AgentId]) -> Result<(), Error> {
        self.crowd.check_distinct(ids)?;
        for &id in ids {
            follow_leaders(self.navs, self.routing, self.crowd, id..=id);
            self.journal.shift(id, self.crowd.presence(id), Presence::Absent);
            let record = self.crowd.parked.remove(&id).unwrap_or_else(|| self.lift(id));
            self.let_go(&record);
            self.forget_stops(id);
        }
        Ok(())
    }

    pub fn park(&mut self, id: AgentId) -> Result<(), Error> {
        self.crowd.on_board(id)?;
        follow_leaders(self.navs, self.routing, self.crowd, id..=id);
        let record = self.lift(id);
        self.crowd.parked.insert(id, record);
        self.journal.shift(id, Presence::At(record.tile), Presence::Parked);
        Ok(())
    }

    pub fn place(&mut self, id: AgentId, tile: Tile, placement: Placement) -> Result<Tile, Error> {
        let record = self.crowd.get(id)?;
        self.crowd.parked.contains_key(&id).then_some(()).ok_or(Error::NotParked(id))?;
        let mut seating = Seating::of_newcomers(self.world, &self.crowd.arena, &mut self.crowd.vacancies);
        let tile_index = seating.seat(self.guest(&record), tile, placement)?;
        self.crowd.vacancies = seating.vacancies;
        self.crowd.parked.remove(&id);
        self.put(record, tile_index);
        self.journal.shift(id, Presence::Parked, self.crowd.presence(id));
        Ok(self.world.grid.tile(tile_index))
    }

    pub fn teleport(&mut self, id: AgentId, tile: Tile, placement: Placement) -> Result<Tile, Error> {
        let record = self.crowd.on_board(id)?;
        let tile_index =
            Seating::new(self.world, &self.crowd.arena, &[record]).seat(self.guest(&record), tile, placement)?;
        let record = self.lift(id);
        self.put(record, tile_index);
        self.journal.shift(id, Presence::At(record.tile), self.crowd.presence(id));
        Ok(self.world.grid.tile(tile_index))
    }

    pub(super) fn guest(&self, record: &AgentRecord) -> Guest<'_> {
        Guest { id: record.id, profile: self.navs.profile(record.nav), abilities: &self.navs[record.nav].abilities }
    }

    /// Takes an agent off the board. It keeps what it holds.
    pub(super) fn lift(&mut self, id: AgentId) -> AgentRecord {
        let record = self.crowd.arena.remove(self.crowd.arena.slot(id).expect("the agent is on the board"));
        self.note_presence(Some(&record), None);
        self.crowd.vacancies.forget();
        record
    }

    /// Puts an agent on a free tile, ready for a step.
    pub(super) fn put(&mut self, mut record: AgentRecord, tile_index: TileIndex) {
        if record.follows_goal() {
            record.lose_way();
        }
        (record.tile_index, record.previous, record.tile) = (tile_index, tile_index, self.world.grid.tile(tile_index));
        (record.due, record.moved_at) = (Time::of_tick(self.tick), self.tick as u32);
        record.handover = Handover::NONE;
        self.crowd.arena.insert(&record);
        self.note_presence(None, Some(&record));
    }
}
