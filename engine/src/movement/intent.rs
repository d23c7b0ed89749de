//! What one agent wants in this tick, from its route's hint and the terrain as it is now.

use std::hint::select_unpredictable as select;

use super::Scene;
use crate::agents::Time;
use crate::direction::{Dir, Dirs, Moves};
use crate::grid::Spot;
use crate::nav::NavChunk;
use crate::routing::{Glimpse, Hint, Lead, Leg};
use crate::spatial::{Columns, Slot, Traits, Way};
use crate::{Speed, Status, Team, hash};

/// After this many ticks of waiting, an agent does what it would rather not.
const PATIENCE_TICKS: u16 = 3;

/// After this many, it is blocked, unless it is only in a queue.
const HOPE_TICKS: u16 = 16;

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
        /// Its route leads through a wall or mark beside it.
        const BREACHES = 1 << 9;
        /// Whoever is in its way is not going to move.
        const HOPELESS = 1 << 10;
    }
}

/// The steps that an agent can take, ranked as in a [`Hint`].
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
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

impl Intent {
    #[inline]
    pub fn is(self, mood: Mood) -> bool {
        self.mood.intersects(mood)
    }

    pub fn wants_a_step(self) -> bool {
        !self.nearer.is_empty() || self.is(Mood::WANTS_LINK)
    }
}

impl Scene<'_> {
    /// Begins to look up the lead of an agent that walks.
    #[inline(always)]
    pub(super) fn glimpse(&self, agents: &Columns, lane: usize) -> Option<Glimpse<'_>> {
        let spot = agents.spot[lane];
        if agents.way[lane] != Way::Open {
            return None;
        }
        match agents.leg[lane] {
            Leg::NONE => self.routing.goals[agents.route[lane]?].glimpse(spot, agents.tile[lane]),
            leg => self.routing.follow(agents.nav[lane], leg, spot),
        }
    }

    /// The intent of a walker that has an ordinary step ahead, and keeps its leg. `chunk` is its own nav's.
    #[inline(always)]
    pub(super) fn usual_intent(&self, slot: Slot, glimpse: Glimpse<'_>, chunk: &NavChunk) -> Option<Intent> {
        let (agents, lane) = self.agent(slot);
        let (lead, local) = (glimpse.lead()?, agents.spot[lane].local());
        let intent = self.led_intent(slot, &lead, chunk);
        let is_usual =
            !intent.best.is_empty() & (chunk.ways[local] == chunk.steps[local]) & (agents.stalled[lane] < HOPE_TICKS);
        is_usual.then_some(Intent { first: self.choose(slot, intent.best, lead.aim), ..intent })
    }

    /// The intent of any walker, and the leg that it is on.
    #[inline(never)]
    pub(super) fn walker_intent(&self, slot: Slot) -> (Intent, Leg) {
        let ((agents, lane), (lead, chunk)) = (self.agent(slot), self.lead(slot));
        let mut intent = self.led_intent(slot, &lead, chunk);
        self.mind_the_unusual(slot, &lead, Dirs(chunk.ways[agents.spot[lane].local()]), &mut intent);
        intent.first = self.choose(slot, intent.best, lead.aim);
        if intent.is(Mood::BREACHES) || agents.way[lane] == Way::Barred {
            intent.mood |= Mood::GENTLE;
        }
        if agents.stalled[lane] >= HOPE_TICKS && self.is_hopeless(slot, intent, &lead) {
            intent.mood |= Mood::HOPELESS;
        }
        (intent, lead.leg)
    }

    /// The intent of an agent that did not propose and is in somebody's way, if it can move at all.
    pub(super) fn roused_intent(&self, slot: Slot) -> Option<Intent> {
        let (agents, lane) = self.agent(slot);
        // At full speed a diagonal leaves a fraction of a tick to wait, which must not make a wall of the agent.
        let grace_ticks = if agents.pace[lane] == Speed::FULL.0 { 2 } else { 1 };
        let is_busy =
            agents.due[lane] >= Time::of_tick(self.tick + grace_ticks) || agents.moved_at[lane] == self.tick as u32;
        if is_busy || agents.status[lane] == Status::Holding {
            return None;
        }
        let (spot, grid) = (agents.spot[lane], &self.arena.grid);
        let chunk = self.nav(slot).chunk(spot.chunk());
        if self.has(slot, Traits::WALKS) {
            return Some(self.walker_intent(slot).0);
        }
        let mut intent = self.bare_intent(slot, chunk);
        intent.mood |= Mood::RESTS;
        intent.first = Dir::new(self.dice(slot) as u8);
        if let Some(route) = agents.route[lane].filter(|_| self.has(slot, Traits::SETTLED)) {
            let target = &self.routing.goals[route].target;
            intent.spare =
                intent.steps.iter().filter(|&dir| target.contains(grid.tile(grid.step(spot, dir)))).collect();
        }
        Some(intent)
    }

    /// Where the link that an agent wants comes out.
    pub(super) fn wanted_link(&self, slot: Slot) -> Option<Spot> {
        let (agents, lane) = self.agent(slot);
        self.lead(slot).0.link(agents.spot[lane])
    }

    /// The wall or mark beside an agent that its route leads through.
    pub(super) fn breach(&self, slot: Slot) -> Option<Dir> {
        let (agents, lane) = self.agent(slot);
        let (spot, (lead, chunk)) = (agents.spot[lane], self.lead(slot));
        let walls = Dirs(chunk.ways[spot.local()] & !chunk.steps[spot.local()]) & Dirs::STRAIGHT;
        let leads_through = |&dir: &Dir| {
            let beyond = self.hint_on(slot, self.arena.grid.step(spot, dir));
            beyond == Hint::END || beyond.best().has(dir)
        };
        let ahead: Dirs = lead.hint.best().iter().flat_map(Dir::parts).collect();
        (walls & ahead).first().or_else(|| walls.iter().find(leads_through))
    }

    /// An agent's lead, and its chunk in the nav of the route that it follows.
    #[inline]
    fn lead(&self, slot: Slot) -> (Lead<'_>, &NavChunk) {
        let (agents, lane) = self.agent(slot);
        let (spot, nav) = (agents.spot[lane], agents.nav[lane]);
        if let Some(lead) = self.routing.follow(nav, agents.leg[lane], spot).and_then(Glimpse::lead) {
            return (lead, self.navs[nav].chunk(spot.chunk()));
        }
        let route = &self.routing.goals[agents.route[lane].expect("a walker has a route")];
        let mut lead = self.routing.lead(route, spot, agents.tile[lane], agents.heading[lane]);
        if agents.way[lane] != Way::Open {
            lead.leg = Leg::NONE;
        }
        (lead, self.navs[route.nav].chunk(spot.chunk()))
    }

    #[inline(always)]
    fn bare_intent(&self, slot: Slot, chunk: &NavChunk) -> Intent {
        let (agents, lane) = self.agent(slot);
        let (spot, when) = (agents.spot[lane], |holds: bool, mood: Mood| select(holds, mood, Mood::empty()));
        let mood = when(spot.is_in(&chunk.tight), Mood::TIGHT)
            | when(spot.is_in(&chunk.near_links), Mood::NEAR_LINK)
            | when(agents.size[lane] > 1, Mood::LARGE)
            | when(agents.stalled[lane] >= PATIENCE_TICKS, Mood::IMPATIENT);
        Intent { steps: Dirs(chunk.steps[spot.local()]), team: agents.team[lane], mood, ..Intent::default() }
    }

    #[inline(always)]
    fn led_intent(&self, slot: Slot, Lead { hint, .. }: &Lead<'_>, chunk: &NavChunk) -> Intent {
        let ((agents, lane), intent) = (self.agent(slot), self.bare_intent(slot, chunk));
        let open = Dirs(chunk.ways[agents.spot[lane].local()]) & intent.steps;
        Intent { best: hint.best() & open, nearer: hint.nearer() & open, spare: hint.spare() & open, ..intent }
    }

    /// Deals with the end of a route, links, walls to breach, and hints that the terrain has outdated.
    fn mind_the_unusual(&self, slot: Slot, lead: &Lead<'_>, ways: Dirs, intent: &mut Intent) {
        let (agents, lane) = self.agent(slot);
        let spot = agents.spot[lane];
        intent.mood.set(Mood::LOST, lead.is_stale);
        if lead.hint == Hint::END {
            intent.mood |= Mood::ENDS;
        } else if lead.hint == Hint::LINK {
            let nav = self.nav(slot);
            match lead.link(spot).filter(|&to| nav.links.cost(spot, to).is_some()) {
                Some(to) if to.is_in(&nav.chunk(to.chunk()).stands) => intent.mood |= Mood::WANTS_LINK,
                _ => intent.mood |= Mood::LOST,
            }
        } else if (lead.hint.best() & ways).is_empty() {
            intent.mood |= Mood::LOST;
            // A small new obstacle is walked round before the route knows of it.
            let leads_on = |&dir: &Dir| {
                let beside = self.arena.grid.step(spot, dir);
                let onward = self.hint_on(slot, beside).best() & self.nav(slot).ways(beside);
                !onward.is_empty() && !onward.has(dir.opposite())
            };
            intent.nearer = intent.nearer.or(intent.spare.iter().filter(leads_on).collect());
            (intent.best, intent.spare) = (intent.nearer, intent.spare & !intent.nearer);
        } else if !(ways & !intent.steps).is_empty()
            && let Some(wall) = self.breach(slot)
        {
            intent.mood |= Mood::BREACHES;
            if lead.hint.best().has(wall) || intent.best.is_empty() {
                (intent.best, intent.nearer) = (Dirs::NONE, Dirs::NONE);
            }
            // The front rank shifts along the wall for those behind, and never leaves it.
            let is_at_wall = |&dir: &Dir| self.nav(slot).steps(self.arena.grid.step(spot, dir)).has(wall);
            intent.spare = (intent.steps & Dirs::across(wall)).iter().filter(|dir| !is_at_wall(dir)).collect();
        } else if intent.best.is_empty() {
            intent.best = intent.nearer;
        }
    }

    /// Picks among equally good steps, in the proportion that makes the walk a straight line along `aim`.
    #[inline(always)]
    fn choose(&self, slot: Slot, best: Dirs, (dx, dy): (i32, i32)) -> Dir {
        /// 2¹⁶ over the golden ratio, whose multiples are spread as evenly as can be.
        const GOLDEN: u32 = 40_503;
        let (agents, lane) = self.agent(slot);
        let (tile, across, down, dice) = (agents.tile[lane], dx.unsigned_abs(), dy.unsigned_abs(), self.dice(slot));
        // No processor could predict any of these choices.
        let (sideways, upright) = (select(dx < 0, Dir::WEST, Dir::EAST), select(dy < 0, Dir::NORTH, Dir::SOUTH));
        let draw = |progress: i32, whole: u32| {
            let phase = progress.cast_unsigned().wrapping_add(agents.id[lane].0.wrapping_mul(97));
            (phase.wrapping_mul(GOLDEN) % (1 << 16) * whole) >> 16
        };
        let dir = match self.arena.grid.moves {
            Moves::Four => {
                select(draw(tile.x * dx.signum() + tile.y * dy.signum(), across + down) < across, sideways, upright)
            }
            Moves::Eight => {
                let (progress, straight) = select(across > down, (tile.x, sideways), (tile.y, upright));
                select(draw(progress, across.max(down)) < across.min(down), Dir::between(sideways, upright), straight)
            }
        };
        best.next_from(select(best.has(dir), dir, Dir::new(dice as u8)))
    }

    #[inline]
    pub(super) fn dice(&self, slot: Slot) -> u64 {
        let (agents, lane) = self.agent(slot);
        hash::mix(self.seed ^ (self.tick << 32 | u64::from(agents.id[lane].0)))
    }

    /// Whether a long wait is for a wall, or for an agent that rests, is blocked, or wants the opposite.
    fn is_hopeless(&self, slot: Slot, intent: Intent, lead: &Lead<'_>) -> bool {
        let (agents, lane) = self.agent(slot);
        let (spot, grid) = (agents.spot[lane], &self.arena.grid);
        let ahead = if intent.is(Mood::WANTS_LINK) {
            lead.link(spot)
        } else {
            intent.best.first().map(|dir| grid.step(spot, dir))
        };
        let Some(ahead) = ahead else { return agents.way[lane] == Way::Barred };
        let mut blockers = grid.body(ahead, agents.size[lane]).filter_map(|spot| self.arena.board.get(spot));
        blockers.any(|other| {
            let (others, lane) = self.agent(other);
            let opposes = || {
                let hint = self.hint_on(other, others.spot[lane]);
                hint == Hint::LINK || intent.best.iter().any(|dir| hint.best().has(dir.opposite()))
            };
            let is_still = others.due[lane].tick() + u64::from(HOPE_TICKS) <= self.tick;
            other != slot
                && is_still
                && (!self.has(other, Traits::WALKS) || self.has(other, Traits::STUCK) || opposes())
        })
    }
}
