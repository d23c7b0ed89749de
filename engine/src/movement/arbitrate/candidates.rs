//! The steps that an agent has yet to try, best first.

use std::hint::select_unpredictable;

use crate::agents::occupancy::Neighbourhood;
use crate::base::direction::{Dir, Dirs};
use crate::movement::intent::PackedIntent;

/// Times a set of steps, that set in every tier.
const EVERY_TIER: u64 = u64::from_le_bytes([1; 8]);

/// Sets of steps, to be tried from the lowest byte up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Options(u64);

impl Options {
    /// A step counts in the first tier that has it.
    #[inline(always)]
    pub fn new<const TIERS: usize>(tiers: [Dirs; TIERS]) -> Options {
        Options(tiers.into_iter().rev().fold(0, |options, tier| options << 8 | u64::from(tier.0)))
    }

    /// Of one who takes its own turn: its best steps, and then the others that get nearer.
    #[inline(always)]
    pub fn advancing(intent: PackedIntent) -> Options {
        Options(u64::from(intent.ranks() as u16))
    }

    /// Of one who is pushed: its own way, or else out of the pusher's, which leads `onward`. The tiers are best and aside,
    /// best, nearer, spare and aside, aside, spare, and any.
    #[inline(always)]
    pub fn giving_way(intent: PackedIntent, onward: Dirs) -> Options {
        const ASIDE_TIERS: u64 = u64::from_le_bytes([1, 0, 0, 1, 1, 0, 0, 0]);
        let ranks = u64::from(intent.ranks());
        Options((ranks & 0xFF | ranks << 8 | ranks >> 16 << 40) & !(u64::from(onward.0) * ASIDE_TIERS))
    }

    #[inline(always)]
    pub fn without(self, dirs: Dirs) -> Options {
        Options(self.0 & !(u64::from(dirs.0) * EVERY_TIER))
    }

    /// The same, with `dirs` as the last resort. The last tier must be empty.
    #[inline(always)]
    pub fn putting_last(self, dirs: Dirs) -> Options {
        Options(self.without(dirs).0 | u64::from(dirs.0) << 56)
    }

    /// The step to try next, and whether its tile is vacant. Of equally good steps a vacant one goes first, and then
    /// `first` or the next after it.
    #[inline(always)]
    pub fn pick(self, neighbourhood: Neighbourhood, first: Dir) -> Option<(Dir, bool)> {
        let (vacant, open) = (!neighbourhood.occupied, !neighbourhood.reserved);
        let left = std::num::NonZero::new(self.0 & (u64::from(open.0) * EVERY_TIER))?;
        let tier = Dirs((left.get() >> (left.trailing_zeros() & !7)) as u8);
        let is_vacant = !(tier & vacant).is_empty();
        Some((select_unpredictable(is_vacant, tier & vacant, tier).next_from(first), is_vacant))
    }

    #[inline(always)]
    pub fn remove(&mut self, dir: Dir) {
        *self = self.without(Dirs::only(dir));
    }
}
