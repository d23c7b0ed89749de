//! What movement reads. All of it but the board stands still during a tick.

use super::Swaps;
use crate::agents::description::Teams;
use crate::agents::store::{Arena, Columns, Traits};
use crate::base::grid::Spot;
use crate::base::slot::Slot;
use crate::routing::{Hint, Leg, Routing};
use crate::world::nav::{Nav, Navs};
use crate::{Status, Team};

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub arena: &'a Arena,
    pub navs: &'a Navs,
    pub routing: &'a Routing,
    pub teams: &'a Teams,
    /// False only if everybody may push everybody, and all keep one pace.
    pub is_mixed: bool,
    pub has_links: bool,
    pub swaps: Swaps,
    pub seed: u64,
    pub tick: u64,
}

impl<'a> Scene<'a> {
    /// An agent's cluster and lane.
    #[inline]
    pub(super) fn agent(&self, slot: Slot) -> (&'a Columns, usize) {
        (&self.arena.clusters[slot.cluster()], slot.lane())
    }

    pub(super) fn nav(&self, slot: Slot) -> &'a Nav {
        let (agents, lane) = self.agent(slot);
        &self.navs[agents.nav[lane]]
    }

    pub(super) fn size(&self, slot: Slot) -> u8 {
        let (agents, lane) = self.agent(slot);
        agents.size[lane]
    }

    pub(super) fn has(&self, slot: Slot, traits: Traits) -> bool {
        let (agents, lane) = self.agent(slot);
        agents.traits[lane].intersects(traits)
    }

    /// What an agent's route would say to it on `spot`.
    pub(super) fn hint_on(&self, slot: Slot, spot: Spot) -> Hint {
        let (agents, lane) = self.agent(slot);
        let Some(route) = agents.route[lane].filter(|_| self.has(slot, Traits::WALKS | Traits::SETTLED)) else {
            return Hint::NONE;
        };
        let leg = if spot.chunk() == agents.spot[lane].chunk() { agents.leg[lane] } else { Leg::NONE };
        let by_route = || {
            let (route, tile) = (&self.routing.goals[route], self.arena.grid.tile(spot));
            self.routing.lead_on(leg, route, spot, tile, agents.heading[lane])
        };
        self.routing.follow(agents.nav[lane], leg, spot).unwrap_or_else(by_route).hint
    }

    /// False only if an agent's hint on `spot` is not [`Hint::END`].
    pub(super) fn may_end_on(&self, slot: Slot, spot: Spot) -> bool {
        let (agents, lane) = self.agent(slot);
        agents.route[lane].is_some_and(|route| self.routing.goals[route].may_end_on(self.arena.grid.tile(spot)))
    }

    pub(super) fn share_a_goal(&self, a: Slot, b: Slot) -> bool {
        let goal = |(agents, lane): (&Columns, usize)| {
            agents.goal[lane].filter(|_| agents.traits[lane].intersects(Traits::WALKS | Traits::SETTLED))
        };
        goal(self.agent(a)).is_some_and(|one| Some(one) == goal(self.agent(b)))
    }

    /// Whether an agent never makes way for `team`.
    pub(super) fn is_foe(&self, slot: Slot, team: Team) -> bool {
        let (agents, lane) = self.agent(slot);
        self.is_mixed && (agents.status[lane] == Status::Holding || !self.teams.may_push(team, agents.team[lane]))
    }
}
