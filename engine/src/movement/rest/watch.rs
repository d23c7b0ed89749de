//! Watches every walker, at almost no cost, for the signs of being held up, and lets those in a queue doze.
//!
//! A walker is held up in one of two ways. It *waits*, which its count of stalled ticks shows. Or it *mills*: its
//! *setback* rises with each step that gets no nearer, and falls more slowly with the others.
//!
//! One who dozes proposes nothing and takes no turn. It wakes when a tile that it waits for is vacant, and now and then
//! in case its route has changed.

use crate::Rect;
use crate::agents::crowd::Crowd;
use crate::agents::description::{Pace, Time};
use crate::agents::occupancy::OccupancyGrid;
use crate::agents::store::AgentColumns;
use crate::base::direction::{Dirs, Heading, set_bits};
use crate::base::hash;
use crate::base::simd::{LANES, each_bit, each_lane, lanes_where, select};
use crate::base::slot::Slot;
use crate::movement::intent::IntentFlags;
use crate::movement::proposals::{ClusterProposals, MoveDecision};
use crate::movement::report::{MovementReport, ReportOptions, Trouble};
use crate::movement::scene::MovementScene;
use crate::routing::GoalRegistry;
use crate::rules::RestRules;

/// Waits are counted in 16 bits, so a step counts as no longer than 2 to this power in ticks.
const LONGEST_STEP_LOG2: u32 = 8;

/// One who mills for long is audited once in so many ticks.
const MILLING_AUDIT_TICKS: u32 = 32;

/// About how many ticks a step takes, as a power of two.
#[inline(always)]
pub(crate) fn step_ticks(pace: Pace) -> u16 {
    1 << (Time(pace.0.into()).tick() | 1).ilog2().min(LONGEST_STEP_LOG2)
}

#[inline(always)]
pub(super) fn has_waited(stalled: u16, pace: Pace, steps: u16) -> bool {
    u32::from(stalled) >= u32::from(steps) * u32::from(step_ticks(pace))
}

/// Whether a walker has given up pushing.
#[inline(always)]
pub(crate) fn is_gentle(rules: Option<&RestRules>, agents: &AgentColumns, lane: usize) -> bool {
    rules.is_some_and(|rules| agents.flags(lane).is_stuck() | (agents.strikes[lane] >= rules.gentle_strikes))
}

/// Whether this is a tick in which a waiting agent wakes, and may be looked at. Ids spread those out.
#[inline(always)]
fn is_its_moment(rules: &RestRules, tick: u64, agents: &AgentColumns, lane: usize) -> bool {
    let (stalled, pace) = (agents.stalled[lane], agents.pace[lane]);
    let steps = rules.patience_steps * select(has_waited(stalled, pace, rules.long_wait_steps), 4, 1);
    (tick as u32).wrapping_add(agents.id[lane].0) & (u32::from(steps) * u32::from(step_ticks(pace)) - 1) == 0
}

/// Those of the lanes whose step is `due` that doze on.
#[inline(always)]
pub(in crate::movement) fn still_dozing(
    scene: &MovementScene<'_>,
    rules: &RestRules,
    occupancy: &OccupancyGrid,
    agents: &AgentColumns,
    due: u64,
) -> u64 {
    let mut dozing = due & lanes_where(|lane| !agents.awaited[lane].is_empty());
    if dozing == 0 || scene.crowd.knots.is_roll_call(scene.tick) {
        return 0;
    }
    for lane in set_bits(dozing) {
        let (tile_index, awaited) = (agents.tile_index[lane], agents.awaited[lane]);
        let around = occupancy.neighbourhood(scene.grid, occupancy.enter(tile_index.chunk()), tile_index, awaited);
        let wakes = !(awaited & !around.occupied).is_empty() | is_its_moment(rules, scene.tick, agents, lane);
        dozing &= !(u64::from(wakes) << lane);
    }
    dozing
}

/// By how many eighths of a circle an agent's step turns from its last one, clockwise.
#[inline(always)]
fn turn(agents: &AgentColumns, decisions: &[MoveDecision; LANES], lane: usize) -> u8 {
    let eighths = |heading: Heading| heading.0 % 4 * 2 + u8::from(heading.is_diagonal());
    eighths(decisions[lane].heading()).wrapping_sub(eighths(agents.heading[lane])) % 8
}

/// Whether a turn is by more than a right angle.
#[inline(always)]
fn is_back(turn: u8) -> bool {
    turn.wrapping_sub(3) < 3
}

/// The commit's part of the watch.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    rules: &'a RestRules,
    tick: u64,
    is_roll_call: bool,
    /// Whether the crowd is large, and all in it can push each other. PIBT alone then gets it through the open.
    pub is_fluid: bool,
    /// Whether those who are blocked must stay awake to [give up](crate::WhenBlocked::GiveUp) on time.
    gives_up: bool,
}

impl<'a> Watch<'a> {
    pub fn new(
        rules: &'a RestRules,
        crowd: &Crowd,
        is_large: bool,
        ReportOptions { tick, give_up_ticks, .. }: ReportOptions,
    ) -> Self {
        let is_fluid = is_large && !crowd.is_mixed && !crowd.arena.has_large_bodies();
        Watch { rules, tick, is_fluid, is_roll_call: crowd.knots.is_roll_call(tick), gives_up: give_up_ticks.is_some() }
    }

    /// Counts the setbacks of a cluster's steps, sends those who wait to sleep, and reports who is held up. The columns
    /// must not have taken the steps yet.
    #[inline(always)]
    pub(in crate::movement) fn note_steps(
        self,
        agents: &mut AgentColumns,
        proposals: &ClusterProposals<'_>,
        decisions: &[MoveDecision; LANES],
        (moved, goals): (u64, &GoalRegistry),
        report: &mut MovementReport,
    ) {
        let masks = &*proposals.masks;
        self.count_setbacks(agents, proposals, decisions);
        let mut hold_up = |lane: usize, trouble| report.held_up.push((Slot::new(proposals.cluster, lane), trouble));

        let RestRules { held_up_setback, audit_setback, audit_age_ticks, .. } = *self.rules;
        let (tick, setbacks) = (self.tick as u32, &agents.setback);
        // Whether a period, which is a power of two, has ended since the agent's last step.
        let is_new_period = |lane: usize, ticks: u32| {
            let id = agents.id[lane].0;
            (tick.wrapping_add(id) ^ agents.moved_at[lane].wrapping_add(id)) >= ticks
        };
        let may_be_in_knot = |agents: &AgentColumns, lane: usize| {
            let is_cramped = || proposals.intents[lane].is(IntentFlags::TIGHT | IntentFlags::NEAR_LINK);
            let may_settle = || {
                goals.settled_count > 0
                    && !agents.exit_portal[lane].skips_route()
                    && agents
                        .route(lane)
                        .is_some_and(|it| goals[it].may_end_in(Rect::new(agents.tile[lane], agents.tile[lane])))
            };
            !self.is_fluid || (masks.proposers >> lane & 1 != 0 && (is_cramped() || may_settle()))
        };
        // A steady retreat before somebody else is no milling, so a walker is looked at when it turns.
        let mills = lanes_where(|lane| {
            let turn = turn(agents, decisions, lane);
            (turn != 0) & (setbacks[lane] >= select(is_back(turn), held_up_setback, 2 * held_up_setback))
        });
        let has_its_look = |lane: usize| {
            !self.is_fluid
                || hash::words([agents.id[lane].0.into(), self.tick]) & (self.rules.fluid_turns_per_look - 1) == 0
        };
        let mills_on = lanes_where(|lane| setbacks[lane] >= audit_setback);
        let has_aged = lanes_where(|lane| is_new_period(lane, audit_age_ticks));
        let milling_audits = if self.is_fluid { 0 } else { mills_on };
        for lane in set_bits(moved & masks.walkers & (mills | milling_audits | has_aged)) {
            let is_old = || tick.wrapping_sub(agents.since[lane]) >= audit_age_ticks;
            if (has_aged >> lane & 1 != 0 && (mills_on >> lane & 1 != 0 || is_old()))
                || (milling_audits >> lane & 1 != 0 && is_new_period(lane, MILLING_AUDIT_TICKS))
            {
                hold_up(lane, Trouble::Overdue);
            } else if mills >> lane & 1 != 0 && has_its_look(lane) && may_be_in_knot(agents, lane) {
                hold_up(lane, Trouble::Mills);
            }
        }

        let wakes = each_bit(moved | masks.proposers);
        agents.awaited = each_lane(|lane| select(wakes[lane] != 0, Dirs::NONE, agents.awaited[lane]));
        let has_lingered =
            lanes_where(|lane| (agents.stalled[lane] >= self.rules.doze_ticks) | agents.flags(lane).is_stuck());
        for lane in set_bits(masks.proposers & !moved & has_lingered) {
            let (intent, is_stuck) = (proposals.intents[lane].unpack(), agents.flags(lane).is_stuck());
            let (stalled, pace) = (agents.stalled[lane], agents.pace[lane]);
            let is_plain =
                !intent.is(IntentFlags::LARGE | IntentFlags::WANTS_LINK | IntentFlags::LOST | IntentFlags::BREACHES);
            if decisions[lane] == MoveDecision::WAITS && is_plain && !(is_stuck && self.gives_up) {
                agents.awaited[lane] = intent.nearer;
            }
            if has_waited(stalled, pace, self.rules.patience_steps)
                && is_its_moment(self.rules, self.tick, agents, lane)
                || (is_stuck && self.is_roll_call)
            {
                let is_overdue = has_waited(stalled, pace, self.rules.audit_wait_steps);
                if is_overdue || may_be_in_knot(agents, lane) || has_waited(stalled, pace, self.rules.long_wait_steps) {
                    hold_up(lane, if is_overdue { Trouble::Overdue } else { Trouble::Waits });
                }
            }
        }
        report.had_activity |= masks.dozing & lanes_where(|lane| !agents.flags(lane).is_stuck()) != 0;
    }

    /// A walker that is pushed before its step is due has not said where it wants to go, so only a reversal counts.
    #[inline(always)]
    fn count_setbacks(
        self,
        agents: &mut AgentColumns,
        proposals: &ClusterProposals<'_>,
        decisions: &[MoveDecision; LANES],
    ) {
        let (masks, step_setback) = (&*proposals.masks, self.rules.step_setback);
        let (has_intent, walks) = (each_bit(masks.proposers), each_bit(masks.walkers));
        agents.setback = each_lane(|lane| {
            let (heading, setback) = (decisions[lane].heading().0, agents.setback[lane]);
            let nearer = select(has_intent[lane] != 0, proposals.nearer[lane], agents.awaited[lane]).0;
            // A vector of bytes cannot shift each by its own amount, so the heading's bit is found a digit at a time.
            let half = select(heading & 4 != 0, nearer >> 4, nearer);
            let pair = select(heading & 2 != 0, half >> 2, half);
            let gets_nearer = select(heading & 1 != 0, pair & 2, pair & 1) != 0;
            let after = select(gets_nearer, setback.saturating_sub(1), setback.saturating_add(step_setback));
            let after = select(nearer == 0, setback, after).saturating_add(select(
                is_back(turn(agents, decisions, lane)),
                step_setback,
                0,
            ));
            select(decisions[lane].has_moved() & (walks[lane] != 0), after, setback)
        });
    }
}
