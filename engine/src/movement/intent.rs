//! What one agent wants in this tick, from its route's hint and the terrain as it is now.

use super::Scene;
use super::steering::{Bearing, Steering};
use crate::agents::description::Time;
use crate::agents::store::{AgentColumns, AgentFlags, Reachability};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::hash;
use crate::base::simd::select;
use crate::base::slot::Slot;
use crate::routing::{ExitPortal, FlowCell, Lead};
use crate::world::nav::NavChunk;
use crate::{Speed, Status, Team};

/// After this many ticks of waiting, an agent does what it would rather not.
pub(super) const PATIENCE_TICKS: u16 = 3;

/// After this many, it is blocked, unless it is only in a queue.
pub(super) const HOPE_TICKS: u16 = 16;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Mood: u16 {
        /// It has nowhere to go, and only makes way.
        const RESTS = 1;
        /// It pushes nobody.
        const GENTLE = 1 << 1;
        const IMPATIENT = 1 << 2;
        /// It is in or beside a passage one tile wide.
        const TIGHT = 1 << 3;
        const LARGE = 1 << 4;
        const NEAR_LINK = 1 << 5;
        const WANTS_LINK = 1 << 6;
        /// Its route ends where it stands.
        const ENDS = 1 << 7;
        /// Its route has no hint for it, or a stale one.
        const LOST = 1 << 8;
        /// Its route leads through a wall or mark beside it, or at the end of its link.
        const BREACHES = 1 << 9;
        /// Whoever is in its way is not going to move.
        const HOPELESS = 1 << 10;
        /// In a frame: it has yet to try a link.
        const MAY_LINK = 1 << 11;
    }
}

/// The steps that an agent can take, ranked as in a [`FlowCell`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Intent {
    pub best: Dirs,
    pub nearer: Dirs,
    pub spare: Dirs,
    pub steps: Dirs,
    /// Among equally good steps, this one or the next after it.
    pub first: Dir,
    pub team: Team,
    pub mood: Mood,
}

/// An intent in one word, which a register holds and vector lanes can store.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PackedIntent(u64);

impl PackedIntent {
    #[inline(always)]
    pub fn from_quarters([a, b, c, d]: [u16; 4]) -> PackedIntent {
        PackedIntent(u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48)
    }

    /// From the lowest byte up: the best steps, the nearer ones, the spare ones, and all.
    #[inline(always)]
    pub fn ranks(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn is(self, mood: Mood) -> bool {
        self.0 & u64::from(mood.bits()) << 48 != 0
    }

    #[inline(always)]
    pub fn with(self, mood: Mood, holds: bool) -> PackedIntent {
        let bits = u64::from(mood.bits()) << 48;
        PackedIntent(if holds { self.0 | bits } else { self.0 & !bits })
    }

    #[inline(always)]
    pub fn unpack(self) -> Intent {
        let byte = |index: u32| (self.0 >> (8 * index)) as u8;
        let (best, nearer, spare, steps) = (Dirs(byte(0)), Dirs(byte(1)), Dirs(byte(2)), Dirs(byte(3)));
        let (first, team, mood) = (Dir::new(byte(4)), Team(byte(5)), Mood::from_bits_retain((self.0 >> 48) as u16));
        Intent { best, nearer, spare, steps, first, team, mood }
    }
}

impl Intent {
    #[inline(always)]
    pub fn pack(self) -> PackedIntent {
        PackedIntent::from_quarters(self.quarters())
    }

    /// The packed intent, from its low end.
    #[inline(always)]
    pub fn quarters(self) -> [u16; 4] {
        let Intent { best, nearer, spare, steps, first, team, mood } = self;
        let pair = |low: u8, high: u8| u16::from(low) | u16::from(high) << 8;
        [pair(best.0, nearer.0), pair(spare.0, steps.0), pair(first.index() as u8, team.0), mood.bits()]
    }

    #[inline]
    pub fn is(self, mood: Mood) -> bool {
        self.mood.intersects(mood)
    }

    pub fn wants_a_step(self) -> bool {
        !self.nearer.is_empty() || self.is(Mood::WANTS_LINK)
    }
}

impl Scene<'_> {
    #[inline]
    pub(super) fn steering(&self) -> Steering {
        Steering { moves: self.arena.grid.moves, salt: hash::words([self.seed, self.tick]) as u16 }
    }

    /// The intent of any walker, and the leg that it is on.
    #[inline(never)]
    pub(super) fn walker_intent(&self, slot: Slot) -> (Intent, ExitPortal) {
        let ((agents, lane), (mut intent, lead)) = (self.agent(slot), self.steered(slot));
        if agents.stalled[lane] >= HOPE_TICKS && self.is_hopeless(slot, intent, &lead) {
            intent.mood |= Mood::HOPELESS;
        }
        (intent, lead.exit_portal)
    }

    /// A walker's intent as far as it does not depend on the board, which a block may read only within its margin.
    #[inline(always)]
    fn steered(&self, slot: Slot) -> (Intent, Lead<'_>) {
        let ((agents, lane), (lead, chunk)) = (self.agent(slot), self.lead(slot));
        let local = agents.tile_index[lane].local();
        let (ways, tile_flags) = (Dirs(chunk.ways[local]), chunk.tile_flags[local]);
        let mut intent = Steering::intent(agents, lane, lead.flow_cell, tile_flags, ways & tile_flags.steps());
        self.mind_the_unusual(slot, &lead, ways, &mut intent);
        intent.first = self.steering().choose(intent.best, Bearing::of(agents, lane, lead.aim));
        if intent.is(Mood::BREACHES) || agents.way[lane] == Reachability::Barred {
            intent.mood |= Mood::GENTLE;
        }
        (intent, lead)
    }

    /// Whether an agent can take a step in this tick, if it is pushed.
    #[inline(always)]
    pub(super) fn can_step(&self, agents: &AgentColumns, lane: usize) -> bool {
        // At full speed a diagonal leaves a fraction of a tick to wait, which must not make a wall of the agent.
        let limit =
            select(agents.pace[lane] == Speed::FULL.0, Time::of_tick(self.tick + 2), Time::of_tick(self.tick + 1));
        (agents.due[lane] < limit) & (agents.moved_at[lane] != self.tick as u32)
    }

    /// The intent of an agent that did not propose and is in somebody's way, if it can move at all.
    pub(super) fn roused_intent(&self, slot: Slot) -> Option<Intent> {
        let (agents, lane) = self.agent(slot);
        let is_busy = !self.can_step(agents, lane);
        if is_busy || agents.status[lane] == Status::Holding {
            return None;
        }
        let (tile_index, grid) = (agents.tile_index[lane], &self.arena.grid);
        let chunk = self.nav(slot).chunk(tile_index.chunk());
        if self.has(slot, AgentFlags::WALKS) {
            return Some(self.steered(slot).0);
        }
        let mut intent =
            Steering::intent(agents, lane, FlowCell::NONE, chunk.tile_flags[tile_index.local()], Dirs::NONE);
        intent.mood |= Mood::RESTS;
        intent.first = self.steering().choose(Dirs::NONE, Bearing::of(agents, lane, (0, 0)));
        if let Some(route) = agents.route[lane].filter(|_| self.has(slot, AgentFlags::SETTLED)) {
            let target = &self.routing.goals[route].target;
            intent.spare =
                intent.steps.iter().filter(|&dir| target.contains(grid.tile(grid.step(tile_index, dir)))).collect();
        }
        Some(intent)
    }

    /// Where the link that an agent wants comes out.
    pub(super) fn wanted_link(&self, slot: Slot) -> Option<TileIndex> {
        let (agents, lane) = self.agent(slot);
        Some(self.lead(slot).0).filter(|lead| lead.flow_cell == FlowCell::LINK)?.link(agents.tile_index[lane])
    }

    /// The wall or mark beside an agent that its route leads through.
    pub(super) fn breach(&self, slot: Slot) -> Option<Dir> {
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
    fn lead(&self, slot: Slot) -> (Lead<'_>, &NavChunk) {
        let (agents, lane) = self.agent(slot);
        let (tile_index, nav) = (agents.tile_index[lane], agents.nav[lane]);
        if let Some(lead) = self.routing.follow(nav, agents.exit_portal[lane], tile_index) {
            return (lead, self.navs[nav].chunk(tile_index.chunk()));
        }
        let route = &self.routing.goals[agents.route[lane].expect("a walker has a route")];
        let mut lead =
            self.routing.lead_on(agents.exit_portal[lane], route, tile_index, agents.tile[lane], agents.heading[lane]);
        // Only an open way's route is sure to be on the agent's own nav.
        if agents.way[lane] != Reachability::Open {
            lead.exit_portal = lead.exit_portal.wary();
        }
        (lead, self.navs[route.nav].chunk(tile_index.chunk()))
    }

    /// Deals with the end of a route, links, walls to breach, and hints that the terrain has outdated.
    fn mind_the_unusual(&self, slot: Slot, lead: &Lead<'_>, ways: Dirs, intent: &mut Intent) {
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
    fn is_hopeless(&self, slot: Slot, intent: Intent, lead: &Lead<'_>) -> bool {
        let (agents, lane) = self.agent(slot);
        let (tile_index, grid) = (agents.tile_index[lane], &self.arena.grid);
        let ahead = if intent.is(Mood::WANTS_LINK) {
            lead.link(tile_index)
        } else {
            intent.best.first().map(|dir| grid.step(tile_index, dir))
        };
        let Some(ahead) = ahead else { return agents.way[lane] == Reachability::Barred };
        let mut blockers =
            grid.body(ahead, agents.size[lane]).filter_map(|tile_index| self.arena.occupancy.get(tile_index));
        blockers.any(|other| {
            let (others, lane) = self.agent(other);
            let opposes = || {
                let flow_cell = self.flow_cell_on(other, others.tile_index[lane]);
                flow_cell == FlowCell::LINK || intent.best.iter().any(|dir| flow_cell.best().has(dir.opposite()))
            };
            let is_still = others.due[lane].tick() + u64::from(HOPE_TICKS) <= self.tick;
            other != slot
                && is_still
                && (!self.has(other, AgentFlags::WALKS) || self.has(other, AgentFlags::STUCK) || opposes())
        })
    }
}
