//! What pricing reads of the crowd.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::Executor;

use crate::Speed;
use crate::agents::occupancy::OccupancyGrid;
use crate::agents::store::Arena;
use crate::base::direction::set_bits;
use crate::base::simd::lanes_where;
use crate::rules::PricingRules;

/// Which ticks movement counts traffic in. A long average needs no more than samples. Both numbers are powers of two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampling {
    /// An agent's steps are counted in one tick out of so many, and that many times.
    pub stride: u32,
    /// A step takes so many ticks, so waits are counted that much less often.
    pub step_ticks: u32,
    /// Whether it is counted in every chunk, and not just in those that are [watched](super::watch).
    pub is_everywhere: bool,
}

/// Counts each agent that rests as having waited for this many steps, so that routes avoid a crowd at rest. Returns the
/// binary logarithm of the ticks that a step takes, averaged over the walkers.
pub(super) fn count_resting(arena: &mut Arena, steps: u32, rules: &PricingRules, executor: &Executor) -> u32 {
    // Version 1 counts a large body only on its anchor, so routes lead through the rest of it.
    let (waits, largest) = rules.passages.map_or((steps, 1), |rules| (steps * rules.waits_per_rest, u8::MAX));
    let (walker_count, logarithms) = (AtomicU64::new(0), AtomicU64::new(0));
    executor.for_each_index(arena.clusters.len(), |index| {
        let agents = &arena.clusters[index];
        let resting =
            lanes_where(|lane| (lane < agents.len) & !agents.flags(lane).walks() & !agents.flags(lane).flies());
        for lane in set_bits(resting) {
            let body = arena.grid.body(agents.tile_index[lane], agents.size[lane].min(largest));
            body.for_each(|tile| arena.occupancy.count(tile, OccupancyGrid::STALLS, waits, rules.watch.is_none()));
        }
        let slow = agents.walkers & lanes_where(|lane| agents.pace[lane] != Speed::FULL.0);
        let sum: u32 = set_bits(slow).map(|lane| (agents.pace[lane].0 / Speed::FULL.0.0).ilog2()).sum();
        walker_count.fetch_add(agents.walkers.count_ones().into(), Relaxed);
        logarithms.fetch_add(sum.into(), Relaxed);
    });
    (logarithms.into_inner() / walker_count.into_inner().max(1)) as u32
}
