//! What pricing reads of the board.

use throng_jobs::Executor;

use crate::spatial::{Arena, Board, Traits};

/// Counts each agent that rests as having waited for this many ticks, so that routes avoid a crowd at rest.
pub(super) fn count_resting(arena: &Arena, ticks: u32, executor: &Executor) {
    executor.for_each_index(arena.clusters.len(), |index| {
        let agents = &arena.clusters[index];
        let resting = (0..agents.len).filter(|&lane| !agents.traits[lane].intersects(Traits::WALKS | Traits::FLIES));
        resting.for_each(|lane| arena.board.count(agents.spot[lane], Board::STALLS, ticks));
    });
}
