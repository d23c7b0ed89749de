//! Puts agents on the board, and takes them off.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Roster;
use super::seeker::Seeker;
use crate::agents::{Handover, Time};
use crate::delta::Presence;
use crate::grid::Spot;
use crate::nav::Profile;
use crate::spatial::{Arena, Record, Traits};
use crate::terrain::{Abilities, World};
use crate::{Agent, AgentId, Error, Placement, Tile};

/// Who will stand where once a command is carried out. Nothing changes until all of it has been found possible.
pub(super) struct Seating<'a> {
    world: &'a World,
    arena: &'a Arena,
    /// Those who will leave their tiles, and the tiles that others will take.
    leavers: FxHashSet<AgentId>,
    taken: FxHashMap<Spot, AgentId>,
}

impl<'a> Seating<'a> {
    pub fn new(world: &'a World, arena: &'a Arena, leavers: impl IntoIterator<Item = AgentId>) -> Seating<'a> {
        Seating { world, arena, leavers: leavers.into_iter().collect(), taken: FxHashMap::default() }
    }

    /// Takes a tile for an agent, or with a `seeker` the first free one that it finds.
    pub fn seat(
        &mut self,
        id: AgentId,
        abilities: &Abilities,
        tile: Tile,
        seeker: Option<&mut Seeker<'_>>,
    ) -> Result<Spot, Error> {
        let spot = match seeker {
            Some(seeker) => seeker.find(|spot| self.check(abilities, spot).is_ok())?,
            None => self.world.grid.checked_spot(tile).and_then(|spot| self.check(abilities, spot).map(|()| spot))?,
        };
        if abilities.collides {
            self.taken.extend(self.world.grid.body(spot, abilities.size).map(|spot| (spot, id)));
        }
        Ok(spot)
    }

    fn check(&self, abilities: &Abilities, anchor: Spot) -> Result<(), Error> {
        let grid = &self.world.grid;
        if !abilities.fits(self.world, anchor) {
            return Err(Error::Impassable(grid.tile(anchor)));
        }
        grid.body(anchor, abilities.size).filter(|_| abilities.collides).try_for_each(|spot| {
            let stayer = self.arena.occupant(spot).filter(|agent| !self.leavers.contains(agent));
            let occupant = stayer.or_else(|| self.taken.get(&spot).copied());
            occupant.map_or(Ok(()), |agent| Err(Error::Occupied { tile: grid.tile(spot), agent }))
        })
    }
}

impl Roster<'_> {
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

        let mut seating = Seating::new(self.world, &self.crowd.arena, []);
        let mut seekers = FxHashMap::default();
        let seat = |(id, agent): (u32, &Agent)| {
            let Some((tile, placement)) = agent.at else { return Ok(None) };
            let (profile, abilities) = kinds.get_key_value(&profile(agent)).expect("it was just added");
            self.world.grid.checked_spot(tile)?;
            // Those who pass through each other can all have the first tile found.
            let key = (tile, profile, if abilities.collides { 0 } else { id });
            let seeker = (placement == Placement::Nearest)
                .then(|| seekers.entry(key).or_insert_with(|| Seeker::new(self.world, abilities, tile)));
            seating.seat(AgentId(id), abilities, tile, seeker).map(Some)
        };
        let spots: Vec<Option<Spot>> = (first..).zip(agents).map(seat).collect::<Result<_, Error>>()?;

        for (agent, spot) in agents.iter().zip(spots) {
            let (id, nav) = (AgentId(self.crowd.next_id), self.navs.acquire(self.world, &profile(agent)));
            let Agent { team, priority, speed, .. } = *agent;
            let Abilities { size, collides, .. } = self.navs[nav].abilities;
            let traits = if collides { Traits::empty() } else { Traits::FLIES };
            let record = Record { id, nav, size, traits, team, priority, speed, pace: speed.0, ..Record::blank() };
            self.crowd.next_id += 1;
            match spot {
                Some(spot) => self.put(record, spot),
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
            self.follow_leaders(id..=id);
            self.journal.shift(id, self.crowd.presence(id), Presence::Absent);
            let record = self.crowd.parked.remove(&id).unwrap_or_else(|| self.lift(id));
            self.let_go(&record);
            self.forget_stops(id);
        }
        Ok(())
    }

    pub fn park(&mut self, id: AgentId) -> Result<(), Error> {
        self.crowd.on_board(id)?;
        self.follow_leaders(id..=id);
        let record = self.lift(id);
        self.crowd.parked.insert(id, record);
        self.journal.shift(id, Presence::At(record.tile), Presence::Parked);
        Ok(())
    }

    pub fn place(&mut self, id: AgentId, tile: Tile, placement: Placement) -> Result<Tile, Error> {
        let record = self.crowd.get(id)?;
        self.crowd.parked.contains_key(&id).then_some(()).ok_or(Error::NotParked(id))?;
        let spot = self.find_seat(&record, tile, placement)?;
        self.crowd.parked.remove(&id);
        self.put(record, spot);
        self.journal.shift(id, Presence::Parked, self.crowd.presence(id));
        Ok(self.world.grid.tile(spot))
    }

    pub fn teleport(&mut self, id: AgentId, tile: Tile, placement: Placement) -> Result<Tile, Error> {
        let spot = self.find_seat(&self.crowd.on_board(id)?, tile, placement)?;
        let record = self.lift(id);
        self.put(record, spot);
        self.journal.shift(id, Presence::At(record.tile), self.crowd.presence(id));
        Ok(self.world.grid.tile(spot))
    }

    fn find_seat(&self, record: &Record, tile: Tile, placement: Placement) -> Result<Spot, Error> {
        self.world.grid.checked_spot(tile)?;
        let abilities = &self.navs[record.nav].abilities;
        let mut seeker = (placement == Placement::Nearest).then(|| Seeker::new(self.world, abilities, tile));
        Seating::new(self.world, &self.crowd.arena, [record.id]).seat(record.id, abilities, tile, seeker.as_mut())
    }

    /// Takes an agent off the board. It keeps what it holds.
    pub(super) fn lift(&mut self, id: AgentId) -> Record {
        let record = self.crowd.arena.remove(self.crowd.arena.slot(id).expect("the agent is on the board"));
        self.note_presence(Some(&record), None);
        record
    }

    /// Puts an agent on a free tile, ready for a step.
    pub(super) fn put(&mut self, mut record: Record, spot: Spot) {
        if record.follows_goal() {
            record.lose_way();
        }
        (record.spot, record.previous, record.tile) = (spot, spot, self.world.grid.tile(spot));
        (record.due, record.moved_at) = (Time::of_tick(self.tick), self.tick as u32);
        record.handover = Handover::NONE;
        self.crowd.arena.insert(&record);
        self.note_presence(None, Some(&record));
    }
}
