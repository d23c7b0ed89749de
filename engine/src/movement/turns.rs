//! The order in which agents get their turns: by priority and time on the way, then by id.

use super::Scene;
use super::intent::{Intent, Mood};
use super::plan::Plans;
use crate::direction::{Dirs, set_bits};
use crate::grid::Spot;
use crate::prefetch::{prefetch, prefetch_all};
use crate::spatial::{Slot, Traits};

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
    pub intent: Intent,
}

#[derive(Debug, Default)]
pub(super) struct Turns {
    turns: Vec<Turn>,
    keys: Vec<u64>,
    index_bits: u32,
}

impl Turns {
    /// Lists these lanes of these clusters, and starts loading the tiles that they will look at.
    pub fn gather(&mut self, scene: &Scene<'_>, plans: Plans<'_>, movers: &[(usize, u64)]) {
        let (arena, mut count) = (scene.arena, 0);
        for &(cluster, lanes) in movers {
            let (agents, plan) = (&arena.clusters[cluster], &plans.0[cluster]);
            prefetch_all(&agents.id);
            prefetch_all(&agents.spot);
            prefetch_all(&agents.since);
            prefetch(&agents.priority);
            prefetch_all(&plan.intents);
            prefetch_all(&plan.decisions);
            count += lanes.count_ones();
        }
        self.index_bits = (u32::BITS - count.leading_zeros()).max(INDEX_BITS);
        self.turns.clear();
        self.keys.clear();
        for &(cluster, lanes) in movers {
            let (agents, plan) = (&arena.clusters[cluster], &plans.0[cluster]);
            for lane in set_bits(lanes) {
                let (spot, intent) = (agents.spot[lane], plan.intents[lane]);
                arena.board.prefetch(spot);
                arena.board.prefetch(arena.grid.step(spot, intent.first));
                let age = (scene.tick as u32).wrapping_sub(agents.since[lane]);
                let goes_first = intent.is(Mood::LARGE) && !agents.traits[lane].contains(Traits::REPORTED);
                let levels = u32::from(agents.priority[lane]) + u32::from(goes_first) * LARGE_LEVELS;
                let urgency = age.saturating_add(levels * TICKS_PER_PRIORITY);
                let is_in_door = intent.steps == Dirs::only(intent.first) | Dirs::only(intent.first.opposite());
                let is_passing = is_in_door && agents.stalled[lane] == 0 && agents.heading[lane] == Some(intent.first);
                let urgency = urgency.saturating_add(u32::from(is_passing) * PASSING_TICKS);
                let slack =
                    ((1_u32 << URGENCY_BITS) - 1).saturating_sub(urgency) >> (self.index_bits - INDEX_BITS).min(31);
                let rank = u64::from(slack) << u32::BITS | u64::from(agents.id[lane].0);
                self.keys.push(rank << self.index_bits | self.turns.len() as u64);
                self.turns.push(Turn { slot: Slot::new(cluster, lane), spot, intent });
            }
        }
        self.keys.sort_unstable();
    }

    pub fn in_order(&self) -> impl Iterator<Item = &Turn> {
        self.keys.iter().map(|key| &self.turns[(key & ((1 << self.index_bits) - 1)) as usize])
    }
}
