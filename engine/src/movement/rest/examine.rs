//! Tells the few agents that are held up in a knot from the many in a queue or a jam. It changes nothing.

use super::watch::{has_waited, step_ticks};
use crate::Moves;
use crate::agents::lifecycle::{Lifecycle, settling};
use crate::agents::state::Reachability;
use crate::agents::store::AgentRecord;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{TileIndex, TileSet, body_bounds};
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::propose::{intent_of_walker, wanted_link};
use crate::movement::report::Trouble;
use crate::movement::scene::MovementScene;
use crate::rules::RestRules;
use crate::world::nav::CorridorEnd;

/// A queue is followed this far in search of a ring, which only those who cannot push each other can form.
const RING_AGENTS: usize = 8;

/// An audit follows it this far.
const AUDITED_AGENTS: usize = 256;

/// How far around an agent the walkers of a jam are counted.
const JAM_TILES: i32 = 4;

/// The same for traffic.
const TRAFFIC_TILES: i32 = 12;

/// What is to be done about an agent, in the order in which it is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Settle,
    Block,
    Search,
}

/// What keeps a walker from a step, from the most hopeful on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Front {
    /// It has no step to take, or a plan is in its way.
    Excused,
    /// Those in its way are moving.
    Moves,
    /// It stands behind this walker, who goes its way.
    Queue(Slot),
    /// It stands behind one who is blocked on the same route.
    BlockedMate,
    Closed,
}

impl Front {
    fn gloom(self) -> u8 {
        match self {
            Front::Excused => 0,
            Front::Moves => 1,
            Front::Queue(_) => 2,
            Front::BlockedMate => 3,
            Front::Closed => 4,
        }
    }
}

/// Whether an agent stands in a corridor, and far from any junction.
pub(super) fn is_deep_in_corridor(life: &Lifecycle<'_>, record: &AgentRecord, rules: &RestRules) -> bool {
    let nav = &life.navs[record.nav];
    let corridors = || nav.exits(record.tile_index).iter().map(|dir| nav.corridor(record.tile_index, dir));
    nav.exits(record.tile_index).iter().count() <= 2
        && corridors().any(|it| it.len() > rules.long_corridor_tiles)
        && corridors().all(|it| it.len() > rules.long_corridor_tiles || it.end != CorridorEnd::Junction)
}

pub(super) struct Examiner<'a> {
    pub life: &'a Lifecycle<'a>,
    pub scene: MovementScene<'a>,
    pub rules: &'a RestRules,
    /// The tiles that plans have yet to enter.
    pub claimed: &'a TileSet,
}

impl Examiner<'_> {
    pub fn examine(&self, slot: Slot, trouble: Trouble) -> Option<Verdict> {
        let (agents, lane) = self.scene.agent(slot);
        let (flags, is_moving) = (agents.flags(lane), agents.stalled[lane] == 0);
        let is_led = agents.is_planned[lane] || agents.steer[lane].is_on();
        if !flags.walks() || is_led || (flags.flies() && trouble != Trouble::Overdue) {
            return None;
        }
        let intent = intent_of_walker(&self.scene, slot);
        let is_spent = agents.strikes[lane] >= self.rules.last_strikes;
        let front = if is_moving || is_spent { Front::Closed } else { self.front_of_queue(slot, intent, trouble) };
        let is_barred = agents.is_barred(lane);
        // Those in a large body's way may be moving only because it keeps pushing them.
        let may_push_in_vain = trouble == Trouble::Overdue && agents.size[lane] > 1;
        if intent.is(IntentFlags::ROUTE_ENDS) || front == Front::Excused || (front == Front::Moves && !may_push_in_vain)
        {
            return None;
        } else if let Front::Queue(_) = front {
            return (is_barred && !flags.is_stuck()).then_some(Verdict::Block);
        }
        let record = agents.get(lane);
        if flags.is_stuck() && !self.is_retry_due(&record) {
            None
        } else if settling::may_settle(self.life, &record, self.rules) {
            Some(Verdict::Settle)
        } else if is_moving
            && (self.is_on_long_retreat(&record) || (trouble == Trouble::Mills && self.has_yielded(&record)))
        {
            None
        } else if front == Front::BlockedMate
            || (is_barred && !is_moving && !is_spent && !self.may_slip_past(&record, intent))
        {
            (!flags.is_stuck()).then_some(Verdict::Block)
        } else {
            let must_search = trouble == Trouble::Overdue || flags.is_stuck() || is_spent;
            (must_search || self.may_be_in_knot(&record, intent)).then_some(Verdict::Search)
        }
    }

    /// Whether an agent that has just stepped is going steadily along a long corridor, if only backwards. It is looked at
    /// where it turns.
    fn is_on_long_retreat(&self, record: &AgentRecord) -> bool {
        let has_turned = record.handover.heading().map(Dir::opposite) == record.heading.dir();
        !has_turned && is_deep_in_corridor(self.life, record, self.rules) && !self.is_in_ring(record)
    }

    /// Whether an agent is beside a walker that has no setback. It has then only made way, and a plan would undo that.
    fn has_yielded(&self, record: &AgentRecord) -> bool {
        let arena = &self.life.crowd.arena;
        let around = body_bounds(record.tile, record.size).widened(1).tiles();
        around.filter_map(|tile| arena.occupancy.get(arena.grid.index_of(tile)?)).any(|other| {
            let (others, lane) = self.scene.agent(other);
            others.setback[lane] == 0 && self.is_under_way(other, 1)
        })
    }

    fn is_in_ring(&self, record: &AgentRecord) -> bool {
        let nav = &self.life.navs[record.nav];
        (nav.steps(record.tile_index) & Dirs::STRAIGHT)
            .iter()
            .any(|dir| nav.corridor(record.tile_index, dir).end == CorridorEnd::Ring)
    }

    /// Whether one who is blocked has not searched since the world last changed, nor lately.
    fn is_retry_due(&self, record: &AgentRecord) -> bool {
        let (knots, tick) = (self.scene.crowd.knots, self.scene.tick);
        let longest = u64::from(self.rules.longest_retry_steps) * u64::from(step_ticks(record.pace));
        knots.struggles.get(&record.id).is_none_or(|it| {
            let pause = u64::from(record.stalled / 2).min(longest);
            it.looked_at <= knots.stirred_at && (knots.is_roll_call(tick) || it.looked_at + pause <= tick)
        })
    }

    /// Routes take no diagonal between two who bar them, but an agent can.
    fn may_slip_past(&self, record: &AgentRecord, intent: Intent) -> bool {
        let ahead = intent.best.iter().map(|dir| self.scene.grid.step(record.tile_index, dir));
        let mut others = ahead.filter_map(|tile| self.life.crowd.arena.occupancy.get(tile));
        debug_assert_eq!(record.state().reachability(), Some(Reachability::Barred));
        self.scene.grid.moves == Moves::Eight
            && record.size == 1
            && others.any(|other| self.scene.is_foe(other, record.team))
    }

    /// False in a jam, which arbitration clears sooner than one plan after another would. But it may starve a large body,
    /// and moves none that rests.
    fn may_be_in_knot(&self, record: &AgentRecord, intent: Intent) -> bool {
        let (scene, rules) = (&self.scene, self.rules);
        let edges = intent.best.iter().flat_map(|dir| scene.grid.leading_edge(record.tile_index, record.size, dir));
        let mut ahead = edges.filter_map(|tile| self.life.crowd.arena.occupancy.get(tile));
        let is_desperate = has_waited(record.stalled, record.pace, rules.long_wait_steps)
            || record.setback / 3 >= rules.held_up_setback;
        if is_desperate && (record.size > 1 || ahead.any(|other| scene.size(other) > 1 && !scene.flags(other).walks()))
        {
            return true;
        }
        !self.are_under_way(self.others_around(record, JAM_TILES), rules.jam_walkers)
    }

    /// Whether an agent is among many who are on their way, and all of whom it can push.
    pub fn is_in_traffic(&self, record: &AgentRecord) -> bool {
        let others = || self.others_around(record, TRAFFIC_TILES);
        self.are_under_way(others(), self.rules.traffic_walkers)
            && record.size == 1
            && others().all(|other| self.scene.size(other) == 1 && !self.scene.is_foe(other, record.team))
    }

    /// The agents whose anchors are within so many tiles of a body.
    fn others_around(&self, record: &AgentRecord, tiles: i32) -> impl Iterator<Item = Slot> {
        let (scene, occupancy) = (&self.scene, &self.life.crowd.arena.occupancy);
        body_bounds(record.tile, record.size).widened(tiles).tiles().filter_map(move |tile| {
            let tile_index = scene.grid.index_of(tile).filter(|&it| it != record.tile_index)?;
            occupancy.get(tile_index).filter(|&other| scene.tile_index(other) == tile_index)
        })
    }

    /// Whether more than `count` of these agents have moved lately.
    fn are_under_way(&self, agents: impl Iterator<Item = Slot>, count: usize) -> bool {
        agents.filter(|&agent| self.is_under_way(agent, 2 * self.rules.patience_steps)).nth(count).is_some()
    }

    /// Whether an agent is a walker that is not stuck, and has moved within so many of its steps.
    fn is_under_way(&self, slot: Slot, steps: u16) -> bool {
        let (agents, lane) = self.scene.agent(slot);
        let flags = agents.flags(lane);
        flags.walks() && !flags.is_stuck() && !has_waited(agents.stalled[lane], agents.pace[lane], steps)
    }

    /// What is before an agent. A queue counts as closed if it is a ring.
    fn front_of_queue(&self, slot: Slot, intent: Intent, trouble: Trouble) -> Front {
        let (front, crowd) = (self.front(slot, intent), self.scene.crowd);
        let Front::Queue(first) = front else { return front };
        let leader = |&member: &Slot| match self.front(member, intent_of_walker(&self.scene, member)) {
            Front::Queue(next) => Some(next),
            _ => None,
        };
        let length = match trouble {
            Trouble::Overdue => AUDITED_AGENTS,
            _ if crowd.is_mixed || crowd.has_large_bodies => RING_AGENTS,
            _ => return front,
        };
        if std::iter::successors(Some(first), leader).take(length).any(|it| it == slot) { Front::Closed } else { front }
    }

    /// The most hopeful of what is before an agent's steps.
    fn front(&self, slot: Slot, intent: Intent) -> Front {
        let (scene, (agents, lane)) = (&self.scene, self.scene.agent(slot));
        let (anchor, size) = (agents.tile_index[lane], agents.size[lane]);
        let steps = intent.nearer.iter().map(|dir| scene.grid.step(anchor, dir));
        let landing = intent.is(IntentFlags::WANTS_LINK).then(|| wanted_link(scene, slot)).flatten();
        let before = |target: TileIndex| {
            let body = (0..i32::from(size).pow(2))
                .map(|it| scene.grid.offset(target, (it % i32::from(size), it / i32::from(size))));
            let on_tile = |tile: TileIndex| match self.life.crowd.arena.occupancy.get(tile) {
                Some(other) => (other != slot).then(|| self.front_behind(slot, other)),
                None => self.claimed.contains(tile).then_some(Front::Excused),
            };
            body.filter_map(on_tile).max_by_key(|front| front.gloom()).unwrap_or(Front::Closed)
        };
        let is_stopped_for_good = agents.is_barred(lane) && !intent.is(IntentFlags::LOST);
        let otherwise = if is_stopped_for_good { Front::Closed } else { Front::Excused };
        landing.into_iter().chain(steps).map(before).min_by_key(|front| front.gloom()).unwrap_or(otherwise)
    }

    fn front_behind(&self, slot: Slot, other: Slot) -> Front {
        let (scene, (agents, lane), (others, its_lane)) =
            (&self.scene, self.scene.agent(slot), self.scene.agent(other));
        let shares_route = agents.route(lane) == others.route(its_lane);
        let comes_back = || {
            let (its, its_anchor) = (intent_of_walker(scene, other), others.tile_index[its_lane]);
            let edges = its.best.iter().flat_map(|dir| scene.grid.leading_edge(its_anchor, others.size[its_lane], dir));
            its.is(IntentFlags::WANTS_LINK)
                || edges.into_iter().any(|tile| self.life.crowd.arena.occupancy.get(tile) == Some(slot))
        };
        // One whom a large body has pushed off its goal is back before that can step.
        let keeps_returning = agents.size[lane] > 1 && others.flags(its_lane).has_settled_before() && !shares_route;
        if others.is_planned[its_lane] || others.steer[its_lane].is_on() {
            Front::Excused
        } else if keeps_returning {
            Front::Closed
        } else if self.is_under_way(other, self.rules.patience_steps) {
            Front::Moves
        } else if !others.flags(its_lane).walks() {
            Front::Closed
        } else if others.flags(its_lane).is_stuck() {
            if shares_route && agents.size[lane] == 1 { Front::BlockedMate } else { Front::Closed }
        } else if (shares_route && agents.size[lane] == 1) || !comes_back() {
            Front::Queue(other)
        } else {
            Front::Closed
        }
    }
}
