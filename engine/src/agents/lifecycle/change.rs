//! Changes agents, and with them the counts, holds and obstacles that follow from their state.

use super::Crowd;
use crate::agents::occupancy::Standing;
use crate::agents::store::{AgentFlags, AgentRecord, Reachability};
use crate::base::grid::TileIndex;
use crate::routing::{ExitPortal, RouteKey, Routing};
use crate::sync::events::Journal;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{AgentId, Event, Status, Team};

pub(crate) struct Lifecycle<'a> {
    pub world: &'a World,
    pub navs: &'a mut Navs,
    pub routing: &'a mut Routing,
    pub crowd: &'a mut Crowd,
    pub journal: &'a mut Journal,
    /// The tick under way, or between ticks the last one.
    pub tick: u64,
}

impl Lifecycle<'_> {
    /// Changes anything about an existing agent but its place. One that is left without a way gets one in the next tick.
    pub(super) fn change(&mut self, id: AgentId, change: impl FnOnce(&mut AgentRecord)) {
        let slot = self.crowd.arena.slot(id);
        let before = self.crowd.get(id).expect("the agent was checked");
        let mut after = before;
        change(&mut after);
        if after == before {
            return;
        }
        match slot {
            Some(slot) => self.crowd.arena.set(slot, &after),
            None => drop(self.crowd.parked.insert(id, after)),
        }
        self.hold(&after);
        self.let_go(&before);
        if let Some(tracker) = &mut self.journal.tracker {
            let outline = |it: &AgentRecord| {
                (it.status, it.goal, it.team, it.flags & (AgentFlags::REPORTED | AgentFlags::GAVE_UP))
            };
            tracker.touched.extend((outline(&before) != outline(&after)).then_some(id));
        }
        if slot.is_some() {
            self.note_presence(Some(&before), Some(&after));
            self.report_status(&before, &after);
        }
    }

    /// Tells the navs where agents have come to stand in the way, or no longer do. Each tick and command ends with this.
    pub fn report_obstacles(&mut self) {
        for (standing, changes) in self.crowd.obstacles.take_changes() {
            self.navs.touch(&changes, |nav| {
                nav.abilities.collides && nav.team.is_some_and(|team| standing.bars(team, &self.crowd.teams))
            });
        }
    }

    pub(super) fn hold(&mut self, record: &AgentRecord) {
        self.navs.retain(record.nav);
        record.goal.inspect(|&goal| self.routing.goals.retain(goal));
        [record.wish, record.route].into_iter().flatten().for_each(|route| self.routing.goals.retain_route(route));
    }

    pub(super) fn let_go(&mut self, record: &AgentRecord) {
        self.navs.release(record.nav);
        record.goal.inspect(|&goal| self.routing.goals.release(goal));
        [record.wish, record.route].into_iter().flatten().for_each(|route| self.routing.goals.release_route(route));
    }

    /// Accounts for a change of what an agent is on the board. None stands for not being there.
    pub(super) fn note_presence(&mut self, before: Option<&AgentRecord>, after: Option<&AgentRecord>) {
        let obstacles = [before, after].map(|record| record.and_then(AgentRecord::obstacle));
        if obstacles[0] != obstacles[1] {
            for (standing, tile_index, size) in obstacles.into_iter().flatten() {
                self.crowd.obstacles.toggle(&self.world.grid, standing, tile_index, size);
            }
        }
        let followers = [before, after].map(|record| record.and_then(AgentRecord::follower));
        if followers[0] != followers[1] {
            for (follower, sign) in followers.into_iter().zip([-1, 1]) {
                follower.inspect(|&(route, is_settled)| {
                    self.routing.count_followers(route, sign, sign * i32::from(is_settled))
                });
            }
        }
        if let Some(record) = after {
            let is_out_of_step = record.pace != *self.crowd.first_pace.get_or_insert(record.pace);
            self.crowd.is_mixed |= record.status == Status::Holding || record.team != Team::default() || is_out_of_step;
            self.crowd.has_marchers |= self.marches(record);
            self.crowd.pending.extend((record.follows_goal() && record.way == Reachability::None).then_some(record.id));
        }
    }

    fn report_status(&mut self, before: &AgentRecord, after: &AgentRecord) {
        let (agent, was_halted) = (after.id, before.is_halted());
        match after.status {
            status if status == before.status => {}
            Status::Blocked => self.journal.add(Event::Blocked { agent }),
            Status::Unreachable => self.journal.add(Event::Unreachable { agent }),
            Status::Moving if was_halted && after.way == Reachability::Open => {
                self.journal.add(Event::Resumed { agent })
            }
            _ => {}
        }
    }
}

impl AgentRecord {
    /// Whether it has a goal, and nothing keeps it from going there.
    pub(super) fn follows_goal(&self) -> bool {
        self.goal.is_some() && self.status != Status::Paused && !self.flags.contains(AgentFlags::GAVE_UP)
    }

    pub(super) fn is_halted(&self) -> bool {
        matches!(self.status, Status::Blocked | Status::Unreachable)
    }

    /// Drops its way and its routes.
    pub(super) fn halt(&mut self, status: Status) {
        (self.wish, self.route) = (None, None);
        self.lose_way();
        self.status = status;
    }

    /// Has its way found anew. It keeps its routes until then, since they will often serve again.
    pub(super) fn lose_way(&mut self) {
        self.flags &= AgentFlags::FLIES | AgentFlags::HISTORY;
        (self.way, self.exit_portal, self.stalled) = (Reachability::None, ExitPortal::NONE, 0);
        if self.status == Status::Arrived {
            self.status = Status::Moving;
        }
    }

    pub(super) fn obstacle(&self) -> Option<(Standing, TileIndex, u8)> {
        Some((self.standing()?, self.tile_index, self.size))
    }

    /// The route that counts it as a walker, and whether it has settled.
    pub fn follower(&self) -> Option<(RouteKey, bool)> {
        let route = self.route.filter(|_| self.flags.intersects(AgentFlags::WALKS | AgentFlags::SETTLED))?;
        Some((route, self.flags.contains(AgentFlags::SETTLED)))
    }

    pub(super) fn standing(&self) -> Option<Standing> {
        let rests = !self.flags.contains(AgentFlags::WALKS) && self.status != Status::Moving;
        match self.status {
            _ if self.flags.contains(AgentFlags::FLIES) => None,
            Status::Holding => Some(Standing::Holds),
            _ if rests => Some(Standing::Rests(self.team)),
            _ => self.flags.contains(AgentFlags::STUCK).then_some(Standing::IsStuck(self.team)),
        }
    }
}
