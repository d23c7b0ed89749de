//! Which chunks are *watched*: have their traffic counted, and so get prices.
//!
//! A few agents who pass each other freely are no reason to go another way, and a chunk's averages take as much memory as
//! a hundred agents. So a watch begins only where a crowd stands or walks, or somebody is held up. It ends when neither
//! holds and the prices have faded.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::Executor;

use crate::agents::store::Arena;
use crate::base::direction::set_bits;
use crate::base::simd::lanes_where;
use crate::rules::WatchRules;
use crate::world::prices::Prices;

/// Call it when the counters have just been taken.
pub(super) fn choose_watched(
    arena: &mut Arena,
    prices: &Prices,
    step_ticks: u32,
    rules: &WatchRules,
    executor: &Executor,
) {
    let (held_up_ticks, enough) = (rules.held_up_steps * step_ticks as u16, u32::from(rules.crowded_tiles));
    // By chunk, the tiles that agents cover, or enough if one is held up.
    let counts: Vec<_> = (0..arena.grid.chunk_count()).map(|_| AtomicU32::new(0)).collect();
    executor.for_each_index(arena.clusters.len(), |index| {
        let agents = &arena.clusters[index];
        let is_held_up =
            |lane: usize| (agents.stalled[lane] >= held_up_ticks) | (agents.setback[lane] >= rules.held_up_setback);
        let held_up = agents.walkers & lanes_where(is_held_up);
        let mut remaining = lanes_where(|lane| (lane < agents.len) & !agents.flags(lane).flies());
        // A cluster spans few chunks.
        while let Some(first) = set_bits(remaining).next() {
            let chunk = agents.tile_index[first].chunk();
            let lanes = remaining & lanes_where(|lane| agents.tile_index[lane].chunk() == chunk);
            let tiles = || set_bits(lanes).take(enough as usize).map(|lane| u32::from(agents.size[lane]).pow(2)).sum();
            counts[chunk].fetch_add(if lanes & held_up == 0 { tiles() } else { enough }, Relaxed);
            remaining &= !lanes;
        }
    });
    let (occupancy, is_busy) = (&mut arena.occupancy, |&chunk: &usize| counts[chunk].load(Relaxed) >= enough);
    for chunk in (0..counts.len()).filter(is_busy) {
        occupancy.watch(chunk);
    }
    let has_faded = |&chunk: &usize| !is_busy(&chunk) && prices.sum(chunk) < rules.faded_price_sum;
    let faded: Vec<usize> = occupancy.watched().filter(has_faded).collect();
    faded.into_iter().for_each(|chunk| occupancy.stop_watching(chunk));
}
