//! The order in which agents get their turns: by priority and time on the way, then by id.

use super::Scene;
use super::intent::{Intent, Mood};
use super::plan::Plans;
use crate::direction::set_bits;
use crate::grid::Spot;
use crate::prefetch::prefetch_all;
use crate::spatial::{Columns, Slot, Traits};

/// A level of priority is worth this many ticks on the way.
const TICKS_PER_PRIORITY: u32 = 256;

/// Large bodies that have yet to arrive go before small ones, which would otherwise step back into the way that is being cleared.
const LARGE_LEVELS: u32 = 1024;

/// Being on the way through a door or a corridor is worth this many. It then serves one direction for a while, and does
/// not lose its time on pushing agents back out.
const PASSING_TICKS: u32 = 192;

/// A key holds an urgency, an id and an index. Where the index needs more than its bits, urgency gets coarser.
const URGENCY_BITS: u32 = 20;
const INDEX_BITS: u32 = 12;

#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    pub slot: Slot,
    pub spot: Spot,
    /// Packed.
    pub intent: u64,
}

/// The lower this is, the sooner an agent has its turn.
#[inline(always)]
pub(super) fn slack(agents: &Columns, lane: usize, intent: Intent, tick: u32) -> u32 {
    const MOST: u32 = (1 << URGENCY_BITS) - 1;
    let goes_first = intent.is(Mood::LARGE) & !agents.traits[lane].contains(Traits::RETURNS);
    let levels = u32::from(agents.priority[lane]) + u32::from(goes_first) * LARGE_LEVELS;
    let (first, steps) = (intent.first.index() as u32, u32::from(intent.steps.0));
    let is_in_door = steps == 1 << first | 1 << (first ^ 2);
    let is_passing = is_in_door & (agents.stalled[lane] == 0) & (u32::from(agents.heading[lane].0) == first);
    let age = tick.wrapping_sub(agents.since[lane]).min(MOST);
    MOST - (age + levels * TICKS_PER_PRIORITY + u32::from(is_passing) * PASSING_TICKS).min(MOST)
}

#[derive(Debug, Default)]
pub(super) struct Turns {
    turns: Vec<Turn>,
    keys: Vec<u64>,
    index_bits: u32,
}

impl Turns {
    /// Lists these lanes of these clusters.
    #[inline(always)]
    pub fn gather(&mut self, scene: &Scene<'_>, plans: Plans<'_>, movers: &[(usize, u64)]) {
        let (arena, mut count) = (scene.arena, 0);
        for &(cluster, lanes) in movers {
            let (agents, plan) = (&arena.clusters[cluster], &plans.0[cluster]);
            prefetch_all(&agents.id);
            prefetch_all(&agents.spot);
            prefetch_all(&plan.slacks);
            prefetch_all(&plan.intents);
            prefetch_all(&plan.decisions);
            count += lanes.count_ones();
        }
        let index_bits = (u32::BITS - count.leading_zeros()).max(INDEX_BITS);
        self.index_bits = index_bits;
        self.turns.resize(self.turns.len().max(count as usize), Turn { slot: Slot(0), spot: Spot::FIRST, intent: 0 });
        self.keys.resize(count as usize, 0);
        let mut entries = (0..).zip(self.keys.iter_mut().zip(&mut self.turns));
        for &(cluster, lanes) in movers {
            let (agents, plan) = (&arena.clusters[cluster], &plans.0[cluster]);
            for (lane, (index, (key, turn))) in set_bits(lanes).zip(&mut entries) {
                let slack = plan.slacks[lane] >> (index_bits - INDEX_BITS);
                *key = (u64::from(slack) << u32::BITS | u64::from(agents.id[lane].0)) << index_bits | index;
                *turn = Turn { slot: Slot::new(cluster, lane), spot: agents.spot[lane], intent: plan.intents[lane] };
                arena.board.prefetch(turn.spot);
            }
        }
        self.keys.sort_unstable();
    }

    pub fn in_order(&self) -> impl Iterator<Item = &Turn> {
        self.keys.iter().map(|key| &self.turns[(key & ((1 << self.index_bits) - 1)) as usize])
    }
}
