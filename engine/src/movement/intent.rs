//! What one agent wants in this tick.

use crate::Team;
use crate::base::direction::{Dir, Dirs};

/// After this many ticks of waiting, an agent does what it would rather not.
pub(crate) const PATIENCE_TICKS: u16 = 3;

/// After this many, it is blocked, unless it is only in a queue.
pub(crate) const HOPE_TICKS: u16 = 16;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Mood: u16 {
        /// It has nowhere to go, and only makes way.
        const RESTS = 1;
        /// It pushes nobody.
        const GENTLE = 1 << 1;
        const IMPATIENT = 1 << 2;
        /// It is in or beside a passage one tile wide.
        const TIGHT = 1 << 3;
        const LARGE = 1 << 4;
        const NEAR_LINK = 1 << 5;
        const WANTS_LINK = 1 << 6;
        /// Its route ends where it stands.
        const ENDS = 1 << 7;
        /// Its route has no hint for it, or a stale one.
        const LOST = 1 << 8;
        /// Its route leads through a wall or mark beside it, or at the end of its link.
        const BREACHES = 1 << 9;
        /// Whoever is in its way is not going to move.
        const HOPELESS = 1 << 10;
        /// In a frame: it has yet to try a link.
        const MAY_LINK = 1 << 11;
    }
}

/// The steps that an agent can take, ranked as in a [`FlowCell`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Intent {
    pub best: Dirs,
    pub nearer: Dirs,
    pub spare: Dirs,
    pub steps: Dirs,
    /// Among equally good steps, this one or the next after it.
    pub first: Dir,
    pub team: Team,
    pub mood: Mood,
}

/// An intent in one word, which a register holds and vector lanes can store.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PackedIntent(u64);

impl PackedIntent {
    #[inline(always)]
    pub fn from_quarters([a, b, c, d]: [u16; 4]) -> PackedIntent {
        PackedIntent(u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48)
    }

    /// From the lowest byte up: the best steps, the nearer ones, the spare ones, and all.
    #[inline(always)]
    pub fn ranks(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn is(self, mood: Mood) -> bool {
        self.0 & u64::from(mood.bits()) << 48 != 0
    }

    #[inline(always)]
    pub fn with(self, mood: Mood, holds: bool) -> PackedIntent {
        let bits = u64::from(mood.bits()) << 48;
        PackedIntent(if holds { self.0 | bits } else { self.0 & !bits })
    }

    #[inline(always)]
    pub fn unpack(self) -> Intent {
        let byte = |index: u32| (self.0 >> (8 * index)) as u8;
        let (best, nearer, spare, steps) = (Dirs(byte(0)), Dirs(byte(1)), Dirs(byte(2)), Dirs(byte(3)));
        let (first, team, mood) = (Dir::new(byte(4)), Team(byte(5)), Mood::from_bits_retain((self.0 >> 48) as u16));
        Intent { best, nearer, spare, steps, first, team, mood }
    }
}

impl Intent {
    #[inline(always)]
    pub fn pack(self) -> PackedIntent {
        PackedIntent::from_quarters(self.quarters())
    }

    /// The packed intent, from its low end.
    #[inline(always)]
    pub fn quarters(self) -> [u16; 4] {
        let Intent { best, nearer, spare, steps, first, team, mood } = self;
        let pair = |low: u8, high: u8| u16::from(low) | u16::from(high) << 8;
        [pair(best.0, nearer.0), pair(spare.0, steps.0), pair(first.index() as u8, team.0), mood.bits()]
    }

    #[inline]
    pub fn is(self, mood: Mood) -> bool {
        self.mood.intersects(mood)
    }

    pub fn wants_a_step(self) -> bool {
        !self.nearer.is_empty() || self.is(Mood::WANTS_LINK)
    }
}
