//! What movement reads. All of it but the board stands still during a tick.

use super::Swaps;
use crate::Team;
use crate::agents::description::Teams;
use crate::agents::store::{AgentColumns, AgentFlags, Arena};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::routing::{ExitPortal, FlowCell, Routing};
use crate::world::nav::{Nav, Navs};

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
    pub(crate) fn agent(&self, slot: Slot) -> (&'a AgentColumns, usize) {
        (&self.arena.clusters[slot.cluster()], slot.lane())
    }

    pub(crate) fn nav(&self, slot: Slot) -> &'a Nav {
        let (agents, lane) = self.agent(slot);
        &self.navs[agents.nav[lane]]
    }

    pub(crate) fn size(&self, slot: Slot) -> u8 {
        let (agents, lane) = self.agent(slot);
        agents.size[lane]
    }

    pub(crate) fn flags(&self, slot: Slot) -> AgentFlags {
        let (agents, lane) = self.agent(slot);
        agents.flags(lane)
    }

    /// What an agent's route would say to it on `tile_index`.
    pub(crate) fn flow_cell_on(&self, slot: Slot, tile_index: TileIndex) -> FlowCell {
        let (agents, lane) = self.agent(slot);
        let Some(route) = agents.route(lane).filter(|_| self.flags(slot).follows_route()) else {
            return FlowCell::NONE;
        };
        let exit_portal = if tile_index.chunk() == agents.tile_index[lane].chunk() {
            agents.exit_portal[lane]
        } else {
            ExitPortal::NONE
        };
        let by_route = || {
            let (route, tile) = (&self.routing.goals[route], self.arena.grid.tile(tile_index));
            self.routing.look_up(route, exit_portal, tile_index, tile, agents.heading[lane])
        };
        self.routing.follow_exit_portal(agents.nav[lane], exit_portal, tile_index).unwrap_or_else(by_route).flow_cell
    }

    /// False only if an agent's hint on `tile_index` is not [`FlowCell::END`].
    pub(crate) fn may_end_on(&self, slot: Slot, tile_index: TileIndex) -> bool {
        let (agents, lane) = self.agent(slot);
        agents.route(lane).is_some_and(|route| self.routing.goals[route].may_end_on(self.arena.grid.tile(tile_index)))
    }

    pub(crate) fn share_a_goal(&self, a: Slot, b: Slot) -> bool {
        let goal =
            |(agents, lane): (&AgentColumns, usize)| agents.goal(lane).filter(|_| agents.flags(lane).follows_route());
        goal(self.agent(a)).is_some_and(|one| Some(one) == goal(self.agent(b)))
    }

    /// Whether an agent never makes way for `team`.
    pub(crate) fn is_foe(&self, slot: Slot, team: Team) -> bool {
        let (agents, lane) = self.agent(slot);
        self.is_mixed && (agents.is_holding(lane) || !self.teams.may_push(team, agents.team[lane]))
    }
}
