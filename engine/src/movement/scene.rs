//! What movement reads and never writes: all of it stands still from the proposal until the commit.
//!
//! The occupancy grid is no part of it. Arbitration changes that, and a block may read it only within its margin. So
//! a function that is given only the scene is safe to call about any agent, from any block.

use super::Swaps;
use super::intent::Intent;
use crate::agents::crowd::Crowd;
use crate::agents::description::{Teams, Time};
use crate::agents::knots::Knots;
use crate::agents::occupancy::OccupancyGrid;
use crate::agents::store::{AgentColumns, AgentFlags};
use crate::base::grid::{Grid, TileIndex};
use crate::base::simd::select;
use crate::base::slot::Slot;
use crate::routing::{ExitPortal, FlowCell, Routing};
use crate::rules::{MovementRules, RestRules};
use crate::world::nav::{Nav, Navs};
use crate::{AgentId, Rect, Speed, Team};

/// The crowd without its occupancy grid, which can then be borrowed apart.
#[derive(Clone, Copy)]
pub(crate) struct CrowdView<'a> {
    pub(crate) clusters: &'a [AgentColumns],
    pub(crate) teams: &'a Teams,
    pub(crate) knots: &'a Knots,
    /// False only if everybody may push everybody, and all keep one pace.
    pub(crate) is_mixed: bool,
    pub(crate) has_flyers: bool,
    pub(crate) has_large_bodies: bool,
}

impl<'a> CrowdView<'a> {
    pub fn of(Crowd { arena, teams, knots, is_mixed, .. }: &'a Crowd) -> CrowdView<'a> {
        let (has_flyers, has_large_bodies) = (arena.has_flyers(), arena.has_large_bodies());
        CrowdView { clusters: &arena.clusters, teams, knots, is_mixed: *is_mixed, has_flyers, has_large_bodies }
    }

    /// The view, and the occupancy grid to write.
    pub fn split(crowd: &'a mut Crowd) -> (CrowdView<'a>, &'a mut OccupancyGrid) {
        let CrowdView { is_mixed, has_flyers, has_large_bodies, .. } = CrowdView::of(crowd);
        let Crowd { arena, teams, knots, .. } = crowd;
        (
            CrowdView { clusters: &arena.clusters, teams, knots, is_mixed, has_flyers, has_large_bodies },
            &mut arena.occupancy,
        )
    }
}

#[derive(Clone, Copy)]
pub(crate) struct MovementScene<'a> {
    pub grid: &'a Grid,
    pub crowd: CrowdView<'a>,
    pub navs: &'a Navs,
    pub routing: &'a Routing,
    pub rules: &'a MovementRules,
    pub rest: Option<&'a RestRules>,
    pub has_links: bool,
    pub swaps: Swaps,
    pub seed: u64,
    pub tick: u64,
}

impl<'a> MovementScene<'a> {
    /// An agent's cluster and lane.
    #[inline]
    pub fn agent(&self, slot: Slot) -> (&'a AgentColumns, usize) {
        (&self.crowd.clusters[slot.cluster()], slot.lane())
    }

    #[inline]
    pub(crate) fn id(&self, slot: Slot) -> AgentId {
        let (agents, lane) = self.agent(slot);
        agents.id[lane]
    }

    /// Where an agent stood when the tick began.
    #[inline]
    pub(crate) fn tile_index(&self, slot: Slot) -> TileIndex {
        let (agents, lane) = self.agent(slot);
        agents.tile_index[lane]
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

    /// Whether an agent can take a step in this tick, if it is pushed.
    #[inline(always)]
    pub(crate) fn can_step(&self, agents: &AgentColumns, lane: usize) -> bool {
        // At full speed a diagonal leaves a fraction of a tick to wait, which must not make a wall of the agent.
        let limit =
            select(agents.pace[lane] == Speed::FULL.0, Time::of_tick(self.tick + 2), Time::of_tick(self.tick + 1));
        (agents.due[lane] < limit) & (agents.moved_at[lane] != self.tick as u32)
    }

    /// The flow cell that an agent would follow if it stood on `tile_index`.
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
            let (route, tile) = (&self.routing.goals[route], self.grid.tile(tile_index));
            self.routing.look_up(route, exit_portal, tile_index, tile, agents.heading[lane])
        };
        self.routing
            .follow_exit_portal(self.navs.view(agents.nav[lane]), exit_portal, tile_index)
            .unwrap_or_else(by_route)
            .flow_cell
    }

    /// False only if an agent's flow cell on `tile_index` is not [`FlowCell::END`]. It reads no flow field.
    pub(crate) fn may_end_on(&self, slot: Slot, tile_index: TileIndex) -> bool {
        self.may_end_near(slot, tile_index, 0)
    }

    /// The same for all tiles within so many steps of `tile_index`.
    pub(crate) fn may_end_near(&self, slot: Slot, tile_index: TileIndex, steps: usize) -> bool {
        let ((agents, lane), tile) = (self.agent(slot), self.grid.tile(tile_index));
        let area = Rect::new(tile, tile).widened(steps as i32);
        agents.route(lane).is_some_and(|route| self.routing.goals[route].may_end_in(area))
    }

    /// Whether two agents walk to the same goal, or have settled at it.
    pub(crate) fn share_a_goal(&self, a: Slot, b: Slot) -> bool {
        let goal =
            |(agents, lane): (&AgentColumns, usize)| agents.goal(lane).filter(|_| agents.flags(lane).follows_route());
        goal(self.agent(a)).is_some_and(|one| Some(one) == goal(self.agent(b)))
    }

    /// Whether an agent never makes way for `team`: it holds its tile, or `team` may not push its own.
    pub(crate) fn is_foe(&self, slot: Slot, team: Team) -> bool {
        let (agents, lane) = self.agent(slot);
        self.crowd.is_mixed && (agents.stands_firm(lane) || !self.crowd.teams.may_push(team, agents.team[lane]))
    }

    /// The large body on the tile that a small agent wants most.
    #[inline]
    pub(crate) fn large_blocker(&self, occupancy: &OccupancyGrid, slot: Slot, intent: Intent) -> Option<Slot> {
        if !self.crowd.has_large_bodies || intent.best.is_empty() {
            return None;
        }
        occupancy.get(self.grid.step(self.tile_index(slot), intent.preferred)).filter(|&other| self.size(other) > 1)
    }
}
