//! Which chunks are *watched*: have their traffic counted, and so get prices.
//!
//! A few agents who pass each other freely are no reason to go another way, and a chunk's averages take as much memory as
//! a hundred agents. So a watch begins only where a crowd stands or walks, or somebody is held up. It ends when neither
//! holds and the prices have faded.

use crate::agents::store::Arena;
use crate::base::direction::set_bits;
use crate::base::simd::lanes_where;
use crate::rules::WatchRules;
use crate::world::prices::Prices;

/// Call it when the counters have just been taken.
pub(super) fn choose_watched(arena: &mut Arena, prices: &Prices, step_ticks: u32, rules: &WatchRules) {
    let held_up_ticks = rules.held_up_steps * step_ticks as u16;
    // By chunk, the tiles that agents cover, or more than enough if one is held up.
    let mut counts = vec![0_u8; arena.grid.chunk_count()];
    for agents in &arena.clusters {
        let is_held_up =
            |lane: usize| (agents.stalled[lane] >= held_up_ticks) | (agents.setback[lane] >= rules.held_up_setback);
        let held_up = agents.walkers & lanes_where(is_held_up);
        for lane in set_bits(lanes_where(|lane| (lane < agents.len) & !agents.flags(lane).flies())) {
            let count = &mut counts[agents.tile_index[lane].chunk()];
            *count = count.saturating_add(if held_up >> lane & 1 == 0 { agents.size[lane].pow(2) } else { u8::MAX });
        }
    }
    let (occupancy, is_busy) = (&mut arena.occupancy, |&chunk: &usize| counts[chunk] >= rules.crowded_tiles);
    for chunk in (0..counts.len()).filter(is_busy) {
        occupancy.watch(chunk);
    }
    let has_faded = |&chunk: &usize| !is_busy(&chunk) && prices.sum(chunk) < rules.faded_price_sum;
    let faded: Vec<usize> = occupancy.watched().filter(has_faded).collect();
    faded.into_iter().for_each(|chunk| occupancy.stop_watching(chunk));
}
