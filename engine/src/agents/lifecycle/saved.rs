//! The agents in a snapshot, in the order of their ids. Where they are stored is no part of the state.

use serde::{Deserialize, Serialize};

use super::itinerary::Itinerary;
use super::{Crowd, Lifecycle};
use crate::agents::description::Time;
use crate::agents::occupancy::OccupancyGrid;
use crate::agents::store::{AgentFlags, AgentRecord, Arena, Reachability};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::cow::Shared;
use crate::base::direction::Heading;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{AgentId, Speed, Status};

/// No step takes longer: the slowest pace, on a diagonal over the costliest ground.
const LONGEST_STEP_TICKS: u64 = 1 << 25;

/// Written for every id that was ever given out.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Presence {
    Gone,
    OnBoard,
    Parked,
}

impl Crowd {
    pub fn write(&self, out: &mut Writer) {
        out.put(&(&*self.teams, self.is_mixed, self.first_pace, self.has_approaches, self.has_marchers, &self.pending));
        self.arena.occupancy.write(out);
        out.put(&(self.next_id as usize));
        // `Presence::Gone` is a zero byte.
        let skip = |count: u32, out: &mut Writer| out.0.resize(out.0.len() + count as usize, 0);
        let mut next = 0;
        for id in self.ids() {
            skip(id.0 - std::mem::replace(&mut next, id.0 + 1), out);
            out.put(&if self.arena.slot(id).is_some() { Presence::OnBoard } else { Presence::Parked });
            self.get(id).expect("the agent was listed").write(out);
        }
        skip(self.next_id - next, out);
        out.list(self.itineraries.sorted(), |(id, it), out| out.put(&(id, it.is_loop, &it.stops)));
    }

    /// The agents' goals and routes are checked later, by [`Lifecycle::take_hold`].
    pub fn read(input: &mut Reader<'_>, world: &World, navs: &Navs, tick: u64) -> Decoded<Crowd> {
        let mut crowd = Crowd::new(&world.grid);
        crowd.teams = Shared::new(input.take()?);
        (crowd.is_mixed, crowd.first_pace, crowd.has_approaches, crowd.has_marchers, crowd.pending) = input.take()?;
        crowd.arena.occupancy = OccupancyGrid::read(input, &world.grid)?;
        input.each(|input| {
            let (id, presence) = (AgentId(crowd.next_id), input.take()?);
            crowd.next_id = id.0.checked_add(1).ok_or(Damage("the number of agents"))?;
            match presence {
                Presence::Gone => {}
                Presence::Parked => drop(crowd.parked.insert(id, AgentRecord::read(input, id, world, navs, tick)?)),
                Presence::OnBoard => crowd.seat(&AgentRecord::read(input, id, world, navs, tick)?, world, navs)?,
            }
            Ok(())
        })?;
        crowd.obstacles.take_changes();
        input.each(|input| {
            let (id, is_loop, stops) = input.take()?;
            let itinerary = Itinerary { stops, is_loop };
            let is_sound = crowd.get(id).is_ok() && !itinerary.stops.is_empty();
            require(is_sound && crowd.itineraries.insert(id, itinerary).is_none(), "an agent's waypoints")
        })?;
        Ok(crowd)
    }

    fn seat(&mut self, record: &AgentRecord, world: &World, navs: &Navs) -> Decoded<()> {
        let (abilities, occupancy) = (&navs[record.nav].abilities, &self.arena.occupancy);
        let mut body = world.grid.body(record.tile_index, record.size).filter(|_| abilities.collides);
        let is_vacant =
            body.all(|tile_index| occupancy.is_entered(tile_index.chunk()) && occupancy.get(tile_index).is_none());
        require(is_vacant && abilities.fits(world, record.tile_index), "an agent's tile")?;
        require((self.arena.len() as u64) < Arena::MAX_AGENTS, "the number of agents")?;
        self.arena.insert(record);
        if let Some((standing, tile_index, size)) = record.obstacle() {
            self.obstacles.toggle(&world.grid, standing, tile_index, size);
        }
        Ok(())
    }
}

impl Lifecycle<'_> {
    /// Counts the agents of a crowd that was read as holders of their navs, goals and routes.
    pub fn take_hold(&mut self) -> Decoded<()> {
        for id in self.crowd.ids() {
            let record = self.crowd.get(id).expect("the agent was listed");
            require(self.has_sound_orders(&record), "an agent's orders")?;
            self.hold(&record);
            if let Some((route, is_settled)) = record.follower().filter(|_| self.crowd.arena.slot(id).is_some()) {
                self.routing.goals.restore_follower(route, is_settled);
            }
        }
        for &stop in self.crowd.itineraries.unordered().flat_map(|(_, itinerary)| &itinerary.stops) {
            require(self.routing.goals.has(stop), "an agent's waypoints")?;
            self.routing.goals.retain(stop);
        }
        Ok(())
    }

    fn has_sound_orders(&self, record: &AgentRecord) -> bool {
        let (goals, own) = (&self.routing.goals, &self.navs[record.nav].abilities);
        let exist = record.goal.is_none_or(|goal| goals.has(goal))
            && [record.wish, record.route].into_iter().flatten().all(|route| goals.get(route).is_some());
        let (walks, has_settled) =
            (record.flags.contains(AgentFlags::WALKS), record.flags.contains(AgentFlags::SETTLED));
        let steers = || {
            let suits = |route| !walks || self.navs[goals[route].nav].abilities == *own;
            record.follows_goal()
                && record.way != Reachability::None
                && record.wish.is_some()
                && record.route.is_some_and(suits)
        };
        exist && !(walks && has_settled) && (!(walks || has_settled) || steers())
    }
}

impl AgentRecord {
    fn write(&self, out: &mut Writer) {
        // What is left out follows from the rest.
        let AgentRecord {
            id: _,
            tile: _,
            size: _,
            team: _,
            nav,
            tile_index,
            previous,
            status,
            flags,
            way,
            priority,
            ..
        } = *self;
        out.put(&(nav, tile_index, previous, status, flags.bits(), way, priority, self.speed, self.pace));
        out.put(&(self.due, self.moved_at, self.since, self.stalled, self.heading, self.handover));
        out.put(&(self.exit_portal, self.goal, self.wish, self.route));
    }

    fn read(input: &mut Reader<'_>, id: AgentId, world: &World, navs: &Navs, tick: u64) -> Decoded<AgentRecord> {
        let (nav, tile_index, previous) =
            (input.take()?, input.tile_index(&world.grid)?, input.tile_index(&world.grid)?);
        let (abilities, team) =
            navs.get(nav).and_then(|nav| Some((&nav.abilities, nav.team?))).ok_or(Damage("an agent's profile"))?;
        let record = AgentRecord {
            id,
            nav,
            tile_index,
            previous,
            tile: world.grid.tile(tile_index),
            size: abilities.size,
            team,
            status: input.take()?,
            flags: AgentFlags::from_bits(input.take()?).ok_or(Damage("an agent's traits"))?,
            way: input.take()?,
            priority: input.take()?,
            speed: input.take()?,
            pace: input.take()?,
            due: input.take()?,
            moved_at: input.take()?,
            since: input.take()?,
            stalled: input.take()?,
            heading: input.take()?,
            handover: input.take()?,
            exit_portal: input.take()?,
            goal: input.take()?,
            wish: input.take()?,
            route: input.take()?,
        };
        let is_sound = record.status != Status::Parked
            && record.flags.contains(AgentFlags::FLIES) != abilities.collides
            && record.speed.checked().and(Speed(record.pace).checked()).is_ok()
            && record.due <= Time::of_tick(tick + LONGEST_STEP_TICKS)
            && record.heading.0 <= Heading::LINK.0;
        require(is_sound, "an agent").map(|()| record)
    }
}
