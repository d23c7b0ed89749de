//! The core of the life cycle: changes one agent, and keeps all that follows from it in step.
//!
//! | What follows from an agent | Counts it |
//! |---|---|
//! | The reference counts of its navigation view, goal and routes | On the board and parked |
//! | The delta's list of changed agents | On the board and parked |
//! | Its route's counts of walkers and of settled agents | On the board |
//! | The obstacles, and the crowd's summary flags | On the board |
//! | The queue for assignment, and the events of a change of status | On the board |

use crate::agents::crowd::{Crowd, obstacle_of};
use crate::agents::description::{Handover, Time};
use crate::agents::state::{AgentState, Reachability, Transition};
use crate::agents::store::{AgentFlags, AgentRecord, Steer};
use crate::base::grid::TileIndex;
use crate::routing::{ExitPortal, FlowCell, RouteKey, Routing};
use crate::rules::RestRules;
use crate::sync::delta::Presence;
use crate::sync::events::Journal;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{AgentId, Error, Event, Status, Team, Tile};

/// All that a change to an agent touches.
pub(crate) struct Lifecycle<'a> {
    pub world: &'a World,
    pub navs: &'a mut Navs,
    pub routing: &'a mut Routing,
    pub crowd: &'a mut Crowd,
    pub journal: &'a mut Journal,
    pub rest: Option<&'a RestRules>,
    /// The tick under way, or between ticks the last one.
    pub tick: u64,
}

impl Lifecycle<'_> {
    /// An agent that is known to exist.
    pub fn record(&self, id: AgentId) -> AgentRecord {
        self.crowd.get(id).expect("the agent was checked")
    }

    /// Refuses what the rules of version 1 lack.
    pub(super) fn check_rules(&self, what: &'static str) -> Result<(), Error> {
        Error::unless(self.rest.is_some(), what, "given under `Rules::V2` or later")
    }

    /// Changes an existing agent's state.
    pub fn apply(&mut self, id: AgentId, transition: Transition) {
        self.change(id, |record| record.apply(transition));
    }

    /// Changes anything about an existing agent but its tile.
    pub fn change(&mut self, id: AgentId, change: impl FnOnce(&mut AgentRecord)) {
        let before = self.record(id);
        let mut after = before;
        change(&mut after);
        if after != before {
            self.replace(&before, &after);
        }
    }

    fn replace(&mut self, before: &AgentRecord, after: &AgentRecord) {
        let (id, slot) = (before.id, self.crowd.arena.slot(before.id));
        self.crowd.overwrite(after);
        self.retain_references(after);
        self.release_references(before);
        if before.strikes != 0 && after.strikes == 0 {
            self.forget_knots(id);
        }
        if let Some(tracker) = &mut self.journal.tracker {
            let mirrored = |it: &AgentRecord| {
                (it.status(), it.goal(), it.team, it.flags() & (AgentFlags::ARRIVAL_REPORTED | AgentFlags::GAVE_UP))
            };
            tracker.touched.extend((mirrored(before) != mirrored(after)).then_some(id));
        }
        if slot.is_some() {
            self.recount(Some(before), Some(after));
            self.report_status(before, after);
        }
    }

    /// Puts an agent on a free tile, ready for a step. It must hold its references already.
    pub(super) fn put_on_board(&mut self, mut record: AgentRecord, anchor: TileIndex) {
        record.apply(Transition::Reroute);
        record.steer = Steer::BY_ROUTE;
        (record.tile_index, record.previous, record.tile) = (anchor, anchor, self.world.grid.tile(anchor));
        (record.due, record.moved_at) = (Time::of_tick(self.tick), self.tick as u32);
        (record.handover, record.is_planned, record.strikes) = (Handover::NONE, false, 0);
        self.crowd.arena.insert(&record);
        self.recount(None, Some(&record));
    }

    /// Takes an agent off the board. It keeps its references.
    pub(super) fn take_off_board(&mut self, id: AgentId) -> AgentRecord {
        let record = self.crowd.arena.remove(self.crowd.arena.slot(id).expect("the agent is on the board"));
        self.recount(Some(&record), None);
        if record.strikes != 0 {
            self.forget_knots(id);
        }
        self.crowd.vacancies.clear();
        record
    }

    fn forget_knots(&mut self, id: AgentId) {
        self.crowd.knots.struggles.remove(&id);
        self.crowd.knots.homes.remove(&id);
    }

    /// Moves the obstacle of an agent that movement has just moved.
    pub(super) fn move_obstacle(&mut self, record: &AgentRecord) {
        let mut before = *record;
        before.tile_index = record.previous;
        self.recount(Some(&before), Some(record));
    }

    /// Tells the navigation views which obstacles have come and gone. Each tick and command ends with this.
    pub fn report_obstacles(&mut self) {
        for (kind, changes) in self.crowd.obstacles.take_changes() {
            self.navs.touch(&changes, |nav| {
                nav.abilities.collides && nav.team.is_some_and(|team| kind.bars(team, &self.crowd.teams))
            });
        }
    }

    /// Where an agent is, as a delta tells it.
    pub(super) fn presence(&self, id: AgentId) -> Presence {
        match self.crowd.arena.slot(id) {
            Some(slot) => Presence::At(self.crowd.arena.clusters[slot.cluster()].tile[slot.lane()]),
            None if self.crowd.parked.contains_key(&id) => Presence::Parked,
            None => Presence::Absent,
        }
    }

    pub(in crate::agents) fn retain_references(&mut self, record: &AgentRecord) {
        self.navs.retain(record.nav);
        record.goal().inspect(|&goal| self.routing.goals.retain(goal));
        record.held_routes().for_each(|route| self.routing.goals.retain_route(route));
    }

    pub(super) fn release_references(&mut self, record: &AgentRecord) {
        self.navs.release(record.nav);
        record.goal().inspect(|&goal| self.routing.goals.release(goal));
        record.held_routes().for_each(|route| self.routing.goals.release_route(route));
    }

    /// What a route says on an agent's tile, whichever exit portal the agent has chosen.
    pub(super) fn flow_cell(&self, record: &AgentRecord, route: RouteKey) -> FlowCell {
        let AgentRecord { tile_index, tile, heading, .. } = *record;
        self.routing.look_up(&self.routing.goals[route], ExitPortal::NONE, tile_index, tile, heading).flow_cell
    }

    /// Whether the route that an agent steers by, or last did, ends on `anchor`.
    pub fn is_on_target(&self, record: &AgentRecord, anchor: Tile) -> bool {
        record.state().routes().is_some_and(|routes| self.routing.goals[routes.followed].target.contains(anchor))
    }

    /// The destination of the group in which an agent has a place.
    pub fn group_of(&self, record: &AgentRecord) -> Option<Tile> {
        self.routing.goals.goal(record.goal()?).rally
    }

    /// Whether an agent is on its way to a place in a group.
    pub(super) fn travels_in_group(&self, record: &AgentRecord) -> bool {
        !record.has_settled_at_goal() && record.state().pursues_goal() && self.group_of(record).is_some()
    }

    /// Updates what counts only the agents on the board. None stands for not being there.
    fn recount(&mut self, before: Option<&AgentRecord>, after: Option<&AgentRecord>) {
        let obstacles = [before, after].map(|record| record.and_then(obstacle_of));
        if obstacles[0] != obstacles[1] {
            obstacles.into_iter().flatten().for_each(|it| self.crowd.obstacles.toggle(&self.world.grid, it));
        }
        let followers = [before, after].map(|record| Some((record?.followed_route()?, record?.flags().is_settled())));
        if followers[0] != followers[1] {
            for (follower, sign) in followers.into_iter().zip([-1, 1]) {
                if let Some((route, is_settled)) = follower {
                    self.routing.count_followers(route, sign, sign * i32::from(is_settled));
                }
            }
        }
        if let Some(record) = after {
            let has_other_pace = record.pace != *self.crowd.first_pace.get_or_insert(record.pace);
            self.crowd.is_mixed |=
                record.status() == Status::Holding || record.team != Team::default() || has_other_pace;
            self.crowd.has_fighters |= record.attack.is_some();
            self.crowd.has_travelling_groups |= self.travels_in_group(record);
            if let AgentState::AwaitsRoute(..) = record.state() {
                self.crowd.assignment_queue.push(record.id);
            }
        }
    }

    fn report_status(&mut self, before: &AgentRecord, after: &AgentRecord) {
        let agent = after.id;
        if before.opponent() != after.opponent() {
            self.journal
                .add(after.opponent().map_or(Event::Disengaged { agent }, |with| Event::Engaged { agent, with }));
        }
        match (before.status(), after.status()) {
            (old, new) if old == new => {}
            (_, Status::Blocked) => self.journal.add(Event::Blocked { agent }),
            (_, Status::Unreachable) => self.journal.add(Event::Unreachable { agent }),
            // A new order, which first awaits its route, resumes nothing.
            (Status::Blocked | Status::Unreachable, Status::Moving | Status::Arrived)
                if after.flags().walks() && after.state().reachability() != Some(Reachability::Approach) =>
            {
                self.journal.add(Event::Resumed { agent })
            }
            _ => {}
        }
    }
}
