//! What a game hears of each tick: its events, and the delta that keeps a copy of the world in step.

use super::Simulation;
use crate::agents::store::AgentRecord;
use crate::sync::delta::Tracker;
use crate::{AgentId, Delta, Destination, Error, Event, EventKinds, Tile};

/// # Events
impl Simulation {
    /// The events of the last tick, and of the commands just before it, in the order of their agents' ids.
    ///
    /// They borrow the simulation, so gather what to do before doing it:
    ///
    /// ```
    /// # use throng::{Agent, Event, Goal, Simulation};
    /// # let mut sim = Simulation::from_ascii("..")?;
    /// sim.spawn(Agent::at((0, 0)).order(Goal::tile((1, 0))))?;
    /// sim.step();
    /// let arrivals = sim.events().iter().filter(|event| matches!(event, Event::Arrived { .. }));
    /// sim.despawn_all(arrivals.map(Event::agent).collect::<Vec<_>>())?;
    /// assert_eq!(sim.agent_count(), 0);
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn events(&self) -> &[Event] {
        self.state.journal.published()
    }

    /// Chooses which events are reported from now on.
    pub fn set_events(&mut self, kinds: EventKinds) {
        self.state.journal.kinds = kinds;
    }
}

/// # Mirroring
impl Simulation {
    /// Chooses whether each tick yields a [`Delta`]. At first none does. The choice affects no result.
    ///
    /// A [`Seam`](crate::ecs::Seam) turns them on and needs them to stay so: it takes a gap for a restore.
    pub fn set_deltas(&mut self, are_wanted: bool) {
        let tracker = &mut self.state.journal.tracker;
        *tracker = are_wanted.then(|| tracker.take().unwrap_or_else(Tracker::new));
    }

    /// What the last tick changed, if deltas are on.
    pub fn delta(&self) -> Option<&Delta> {
        self.tracker().map(|tracker| &tracker.delta)
    }

    /// The ids of all agents, parked ones included, in order.
    pub fn agent_ids(&self) -> Vec<AgentId> {
        self.state.crowd.ids()
    }

    pub(crate) fn tracker(&self) -> Option<&Tracker> {
        self.state.journal.tracker.as_ref()
    }

    /// The goal that an agent has neither reached nor given up.
    pub(crate) fn open_goal(&self, agent: AgentId) -> Result<Option<Destination>, Error> {
        let record = self.state.crowd.get(agent)?;
        let goal = record.goal().filter(|_| !record.flags().is_done());
        let goals = &self.state.routing.goals;
        Ok(goal.map(|key| goals.handle_of(key).map_or_else(|| goals.goal(key).clone().into(), Destination::Shared)))
    }

    /// The [last tile](Self::last_tile) of an agent, unless it is parked just as it was spawned.
    pub(crate) fn shown_tile(&self, agent: AgentId) -> Option<Tile> {
        let (record, blank) = (self.state.crowd.get(agent).ok()?, AgentRecord::blank());
        let was_placed = (record.tile, record.due) != (blank.tile, blank.due);
        (was_placed || self.state.crowd.arena.slot(agent).is_some()).then_some(record.tile)
    }

    /// An agent's tile, or the one from which it was parked.
    pub(crate) fn last_tile(&self, agent: AgentId) -> Result<Tile, Error> {
        self.state.crowd.get(agent).map(|record| record.tile)
    }
}
