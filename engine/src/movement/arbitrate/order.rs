//! The order in which agents get their turns: by priority and time on the way, then by id.
//!
//! In a jam the first few chains move nearly everybody. So only the most urgent are sorted, and after their turns those
//! who have been decided are dropped.

use crate::agents::store::{AgentColumns, Arena};
use crate::base::simd::select;
use crate::base::slot::Slot;
use crate::movement::intent::Intent;

/// A level of priority is worth this many ticks on the way.
const TICKS_PER_PRIORITY: u32 = 256;

/// Being on the way through a door or a corridor is worth this many. It then serves one direction for a while, and does
/// not lose its time on pushing agents back out.
const PASSING_TICKS: u16 = 192;

/// A rank holds so many bits of the ticks on the way, of the id, and one for a large body.
const TICK_BITS: u32 = 17;
const ID_BITS: u32 = 14;

/// Up to so many turns are sorted in one go.
const FEW_TURNS: usize = 48;

/// The lower it is, the sooner an agent has its turn. It ends in the low bits of the id, and the rest of that breaks a tie.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rank(u32);

impl Rank {
    /// What an agent gains by passing through a door.
    #[inline(always)]
    pub fn passing_ticks(agents: &AgentColumns, lane: usize, Intent { first, steps, .. }: Intent) -> u16 {
        let (first, steps) = (first.index() as u8, steps.0);
        let is_in_door = (first < 4) & (steps == select(first % 2 == 0, 0b0101, 0b1010));
        select(is_in_door & (agents.stalled[lane] == 0) & (agents.heading[lane].0 == first), PASSING_TICKS, 0)
    }

    #[inline(always)]
    pub fn new(agents: &AgentColumns, lane: usize, bonus_ticks: u16, tick: u32) -> Rank {
        const MOST: u32 = (1 << TICK_BITS) - 1;
        // Small bodies would step back into the way that a large one is clearing.
        let goes_first = (agents.size[lane] > 1) & !agents.flags(lane).has_settled_before();
        let age = tick.wrapping_sub(agents.since[lane]).min(MOST / 2);
        let ticks = age + u32::from(agents.priority[lane]) * TICKS_PER_PRIORITY + u32::from(bonus_ticks);
        Rank(!(u32::from(goes_first) << TICK_BITS | ticks) << ID_BITS | (agents.id[lane].0 % (1 << ID_BITS)))
    }
}

/// A rank above a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Turn(u64);

impl Turn {
    #[inline(always)]
    pub fn new(rank: Rank, slot: Slot) -> Turn {
        Turn(u64::from(rank.0) << u32::BITS | u64::from(slot.0))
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

#[derive(Debug, Default)]
pub(crate) struct Turns {
    /// The first `count` are still to come.
    waiting: Vec<Turn>,
    count: usize,
    next: Vec<Turn>,
    later: Vec<Turn>,
}

impl Turns {
    pub fn list(&mut self, turns: impl Iterator<Item = Turn>) {
        self.waiting.clear();
        self.waiting.extend(turns);
        self.count = self.waiting.len();
        self.room(self.count);
    }

    /// Where to list so many turns, before calling [`keep`](Self::keep).
    pub fn room(&mut self, count: usize) -> &mut [Turn] {
        for list in [&mut self.waiting, &mut self.next, &mut self.later] {
            list.resize(list.len().max(count), Turn::default());
        }
        &mut self.waiting[..count]
    }

    pub fn keep(&mut self, count: usize) {
        self.count = count;
    }

    /// About the most urgent quarter of the turns to come, in order. Those for which `is_left` fails are dropped.
    #[inline(never)]
    pub fn next_few(&mut self, arena: &Arena, is_left: impl Fn(Slot) -> bool) -> Option<&[Turn]> {
        let waiting = Some(&self.waiting[..self.count]).filter(|waiting| !waiting.is_empty())?;
        let last = if waiting.len() <= FEW_TURNS { Turn(u64::MAX) } else { quartile(waiting) };
        let (next, later) = (&mut self.next[..waiting.len()], &mut self.later[..waiting.len()]);
        let (mut next_count, mut later_count) = (0, 0);
        for &turn in waiting {
            let (is_left, is_next) = (is_left(turn.slot()), turn <= last);
            (next[next_count], later[later_count]) = (turn, turn);
            next_count += usize::from(is_left & is_next);
            later_count += usize::from(is_left & !is_next);
        }
        std::mem::swap(&mut self.waiting, &mut self.later);
        self.count = later_count;
        let next = &mut next[..next_count];
        next.sort_unstable();
        if next.windows(2).fold(false, |any, pair| any | (pair[0].rank() == pair[1].rank())) {
            let ties = next.chunk_by_mut(|a, b| a.rank() == b.rank()).filter(|tie| tie.len() > 1);
            ties.for_each(|tie| tie.sort_unstable_by_key(|turn| arena.id(turn.slot())));
        }
        Some(next)
    }
}

/// The last turn with a rank that about a quarter of `turns` have or beat.
fn quartile(turns: &[Turn]) -> Turn {
    let lowest_two = |[lowest, second]: [Turn; 2], &turn: &Turn| [lowest.min(turn), second.min(lowest.max(turn))];
    let [_, second] = turns.iter().step_by(turns.len() / 7).fold([Turn(u64::MAX); 2], lowest_two);
    Turn(second.0 | u64::from(u32::MAX))
}
