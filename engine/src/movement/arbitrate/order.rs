//! Hands out movers in the order of their [ranks](TurnRank), and of their ids where those are equal.
//!
//! In a jam the first few chains move nearly everybody. So only the most urgent quarter is sorted, and after their
//! turns those who have been decided are dropped. That only speeds things up: one full sort would give the same order.

use crate::base::slot::Slot;
use crate::movement::rank::TurnRank;
use crate::movement::scene::MovementScene;

/// Up to this many movers are sorted in one go.
const FEW_MOVERS: usize = 48;

/// A mover as a sort key.
///
/// ```text
///  63            32 31             0
/// +----------------+----------------+
/// |      rank      |      slot      |
/// +----------------+----------------+
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RankedSlot(u64);

impl RankedSlot {
    const LAST: RankedSlot = RankedSlot(u64::MAX);

    #[inline(always)]
    pub fn new(rank: TurnRank, slot: Slot) -> RankedSlot {
        RankedSlot(u64::from(rank.0) << u32::BITS | u64::from(slot.0))
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        Slot(self.0 as u32)
    }

    #[inline(always)]
    fn rank(self) -> u64 {
        self.0 >> u32::BITS
    }
}

/// The movers that wait for a turn. Its lists never shrink, so that loops can write to them without a branch.
#[derive(Debug, Default)]
pub(super) struct TurnOrder {
    /// The first `count` are still to come.
    waiting: Vec<RankedSlot>,
    count: usize,
    /// What `waiting` is partitioned into.
    next: Vec<RankedSlot>,
    later: Vec<RankedSlot>,
}

impl TurnOrder {
    pub fn fill(&mut self, movers: impl Iterator<Item = RankedSlot>) {
        self.waiting.clear();
        self.waiting.extend(movers);
        self.count = self.waiting.len();
        self.buffer(self.count);
    }

    /// Where to write up to `count` movers, before calling [`set_len`](Self::set_len).
    pub fn buffer(&mut self, count: usize) -> &mut [RankedSlot] {
        for list in [&mut self.waiting, &mut self.next, &mut self.later] {
            list.resize(list.len().max(count), RankedSlot::default());
        }
        &mut self.waiting[..count]
    }

    pub fn set_len(&mut self, count: usize) {
        self.count = count;
    }

    /// About the most urgent quarter of the movers that wait, in order. Those who no longer need a turn are dropped.
    #[inline(never)]
    pub fn next_few(&mut self, scene: &MovementScene<'_>, needs_turn: impl Fn(Slot) -> bool) -> Option<&[RankedSlot]> {
        let waiting = Some(&self.waiting[..self.count]).filter(|waiting| !waiting.is_empty())?;
        let pivot = if waiting.len() <= FEW_MOVERS { RankedSlot::LAST } else { quartile(waiting) };
        let (next, later) = (&mut self.next[..waiting.len()], &mut self.later[..waiting.len()]);
        let (mut next_count, mut later_count) = (0, 0);
        for &mover in waiting {
            let (is_kept, is_next) = (needs_turn(mover.slot()), mover <= pivot);
            (next[next_count], later[later_count]) = (mover, mover);
            next_count += usize::from(is_kept & is_next);
            later_count += usize::from(is_kept & !is_next);
        }
        std::mem::swap(&mut self.waiting, &mut self.later);
        self.count = later_count;
        let next = &mut next[..next_count];
        next.sort_unstable();
        // Slots follow storage order, which must not decide a tie.
        if next.windows(2).fold(false, |any, pair| any | (pair[0].rank() == pair[1].rank())) {
            let ties = next.chunk_by_mut(|a, b| a.rank() == b.rank()).filter(|tie| tie.len() > 1);
            ties.for_each(|tie| tie.sort_unstable_by_key(|mover| scene.id(mover.slot())));
        }
        Some(next)
    }
}

/// A pivot that about a quarter of `movers` do not exceed: the second lowest of seven or eight samples. It has the last
/// slot of its rank, so that it never parts a tie.
fn quartile(movers: &[RankedSlot]) -> RankedSlot {
    let lowest_two =
        |[lowest, second]: [RankedSlot; 2], &mover: &RankedSlot| [lowest.min(mover), second.min(lowest.max(mover))];
    let [_, second] = movers.iter().step_by(movers.len() / 7).fold([RankedSlot::LAST; 2], lowest_two);
    RankedSlot(second.0 | u64::from(u32::MAX))
}
