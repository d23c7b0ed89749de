//! What one agent wants in this tick, from its route's flow cell and the terrain as it is now.

use super::steering::{Bearing, Steering};
use crate::Speed;
use crate::agents::description::Time;
use crate::agents::store::AgentColumns;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::hash;
use crate::base::simd::select;
use crate::base::slot::Slot;
use crate::movement::Scene;
use crate::movement::intent::{HOPE_TICKS, Intent, Mood};
use crate::routing::{ExitPortal, FlowCell, Guidance};
use crate::world::nav::NavChunk;

impl Scene<'_> {
    #[inline]
    pub(crate) fn steering(&self) -> Steering {
        Steering { moves: self.arena.grid.moves, salt: hash::words([self.seed, self.tick]) as u16 }
    }

    /// The intent of any walker, and the leg that it is on.
    #[inline(never)]
    pub(crate) fn walker_intent(&self, slot: Slot) -> (Intent, ExitPortal) {
        let ((agents, lane), (mut intent, lead)) = (self.agent(slot), self.steered(slot));
        if agents.stalled[lane] >= HOPE_TICKS && self.is_hopeless(slot, intent, &lead) {
            intent.mood |= Mood::HOPELESS;
        }
        (intent, lead.exit_portal)
    }

    /// A walker's intent as far as it does not depend on the board, which a block may read only within its margin.
    #[inline(always)]
    fn steered(&self, slot: Slot) -> (Intent, Guidance<'_>) {
        let ((agents, lane), (lead, chunk)) = (self.agent(slot), self.lead(slot));
        let local = agents.tile_index[lane].local();
        let (ways, tile_flags) = (Dirs(chunk.ways[local]), chunk.tile_flags[local]);
        let mut intent = Steering::intent(agents, lane, lead.flow_cell, tile_flags, ways & tile_flags.steps());
        self.mind_the_unusual(slot, &lead, ways, &mut intent);
        intent.first = self.steering().choose(intent.best, Bearing::of(agents, lane, lead.aim));
        if intent.is(Mood::BREACHES) || agents.is_barred(lane) {
            intent.mood |= Mood::GENTLE;
        }
        (intent, lead)
    }

    /// Whether an agent can take a step in this tick, if it is pushed.
    #[inline(always)]
    pub(crate) fn can_step(&self, agents: &AgentColumns, lane: usize) -> bool {
        // At full speed a diagonal leaves a fraction of a tick to wait, which must not make a wall of the agent.
        let limit =
            select(agents.pace[lane] == Speed::FULL.0, Time::of_tick(self.tick + 2), Time::of_tick(self.tick + 1));
        (agents.due[lane] < limit) & (agents.moved_at[lane] != self.tick as u32)
    }

    /// The intent of an agent that did not propose and is in somebody's way, if it can move at all.
    pub(crate) fn roused_intent(&self, slot: Slot) -> Option<Intent> {
        let (agents, lane) = self.agent(slot);
        let is_busy = !self.can_step(agents, lane);
        if is_busy || agents.is_holding(lane) {
            return None;
        }
        let (tile_index, grid) = (agents.tile_index[lane], &self.arena.grid);
        let chunk = self.nav(slot).chunk(tile_index.chunk());
        if self.flags(slot).walks() {
            return Some(self.steered(slot).0);
        }
        let mut intent =
            Steering::intent(agents, lane, FlowCell::NONE, chunk.tile_flags[tile_index.local()], Dirs::NONE);
        intent.mood |= Mood::RESTS;
        intent.first = self.steering().choose(Dirs::NONE, Bearing::of(agents, lane, (0, 0)));
        if let Some(route) = agents.route(lane).filter(|_| self.flags(slot).is_settled()) {
            let target = &self.routing.goals[route].target;
            intent.spare =
                intent.steps.iter().filter(|&dir| target.contains(grid.tile(grid.step(tile_index, dir)))).collect();
        }
        Some(intent)
    }

    /// Where the link that an agent wants comes out.
    pub(crate) fn wanted_link(&self, slot: Slot) -> Option<TileIndex> {
        let (agents, lane) = self.agent(slot);
        Some(self.lead(slot).0).filter(|lead| lead.flow_cell == FlowCell::LINK)?.link(agents.tile_index[lane])
    }

    /// The wall or mark beside an agent that its route leads through.
    pub(crate) fn breach(&self, slot: Slot) -> Option<Dir> {
        let (agents, lane) = self.agent(slot);
        let (tile_index, (lead, chunk)) = (agents.tile_index[lane], self.lead(slot));
        let walls =
            Dirs(chunk.ways[tile_index.local()]) & !chunk.tile_flags[tile_index.local()].steps() & Dirs::STRAIGHT;
        let leads_through = |&dir: &Dir| {
            let beyond = self.flow_cell_on(slot, self.arena.grid.step(tile_index, dir));
            beyond == FlowCell::END || beyond.best().has(dir)
        };
        let ahead: Dirs = lead.flow_cell.best().iter().flat_map(Dir::parts).collect();
        (walls & ahead).first().or_else(|| walls.iter().find(leads_through))
    }

    /// An agent's lead, and its chunk in the nav of the route that it follows.
    #[inline]
    fn lead(&self, slot: Slot) -> (Guidance<'_>, &NavChunk) {
        let (agents, lane) = self.agent(slot);
        let (tile_index, nav) = (agents.tile_index[lane], agents.nav[lane]);
        if let Some(lead) = self.routing.follow_exit_portal(nav, agents.exit_portal[lane], tile_index) {
            return (lead, self.navs[nav].chunk(tile_index.chunk()));
        }
        let route = &self.routing.goals[agents.route(lane).expect("a walker has a route")];
        let mut lead =
            self.routing.look_up(route, agents.exit_portal[lane], tile_index, agents.tile[lane], agents.heading[lane]);
        // Only an open way's route is sure to be on the agent's own nav.
        if !agents.has_open_way(lane) {
            lead.exit_portal = lead.exit_portal.with_route_check();
        }
        (lead, self.navs[route.nav].chunk(tile_index.chunk()))
    }

    /// Deals with the end of a route, links, walls to breach, and hints that the terrain has outdated.
    fn mind_the_unusual(&self, slot: Slot, lead: &Guidance<'_>, ways: Dirs, intent: &mut Intent) {
        let (agents, lane) = self.agent(slot);
        let tile_index = agents.tile_index[lane];
        intent.mood.set(Mood::LOST, lead.is_stale);
        if lead.flow_cell == FlowCell::END {
            intent.mood |= Mood::ENDS;
        } else if lead.flow_cell == FlowCell::LINK {
            let nav = self.nav(slot);
            match lead.link(tile_index).filter(|&to| nav.links.cost(tile_index, to).is_some()) {
                Some(to) if to.is_in(&nav.chunk(to.chunk()).stands) => intent.mood |= Mood::WANTS_LINK,
                Some(to) if nav.is_open(to) => intent.mood |= Mood::BREACHES,
                _ => intent.mood |= Mood::LOST,
            }
        } else if (lead.flow_cell.best() & ways).is_empty() {
            intent.mood |= Mood::LOST;
            // A small new obstacle is walked round before the route knows of it.
            let leads_on = |&dir: &Dir| {
                let beside = self.arena.grid.step(tile_index, dir);
                let onward = self.flow_cell_on(slot, beside).best() & self.nav(slot).ways(beside);
                !onward.is_empty() && !onward.has(dir.opposite())
            };
            intent.nearer = intent.nearer.or(intent.spare.iter().filter(leads_on).collect());
            (intent.best, intent.spare) = (intent.nearer, intent.spare & !intent.nearer);
        } else if !(ways & !intent.steps).is_empty()
            && let Some(wall) = self.breach(slot)
        {
            intent.mood |= Mood::BREACHES;
            if lead.flow_cell.best().has(wall) || intent.best.is_empty() {
                (intent.best, intent.nearer) = (Dirs::NONE, Dirs::NONE);
            }
            // The front rank shifts along the wall for those behind, and never leaves it.
            let is_at_wall = |&dir: &Dir| self.nav(slot).steps(self.arena.grid.step(tile_index, dir)).has(wall);
            intent.spare = (intent.steps & Dirs::across(wall)).iter().filter(|dir| !is_at_wall(dir)).collect();
        } else if intent.best.is_empty() {
            intent.best = intent.nearer;
        }
    }

    /// Whether a long wait is for a wall, or for an agent that rests, is blocked, or wants the opposite.
    fn is_hopeless(&self, slot: Slot, intent: Intent, lead: &Guidance<'_>) -> bool {
        let (agents, lane) = self.agent(slot);
        let (tile_index, grid) = (agents.tile_index[lane], &self.arena.grid);
        let ahead = if intent.is(Mood::WANTS_LINK) {
            lead.link(tile_index)
        } else {
            intent.best.first().map(|dir| grid.step(tile_index, dir))
        };
        let Some(ahead) = ahead else { return agents.is_barred(lane) };
        let mut blockers =
            grid.body(ahead, agents.size[lane]).filter_map(|tile_index| self.arena.occupancy.get(tile_index));
        blockers.any(|other| {
            let (others, lane) = self.agent(other);
            let opposes = || {
                let flow_cell = self.flow_cell_on(other, others.tile_index[lane]);
                flow_cell == FlowCell::LINK || intent.best.iter().any(|dir| flow_cell.best().has(dir.opposite()))
            };
            let is_still = others.due[lane].tick() + u64::from(HOPE_TICKS) <= self.tick;
            other != slot && is_still && (!self.flags(other).walks() || self.flags(other).is_stuck() || opposes())
        })
    }
}
