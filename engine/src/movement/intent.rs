//! What one agent wants in this tick: the steps that it can take, ranked, and all else that arbitration asks about it.
//!
//! This is only data. How it is packed decides no result.

use crate::Team;
use crate::base::direction::{Dir, Dirs};

bitflags::bitflags! {
    /// What sets an agent apart from an ordinary walker in the open, who has none of these.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct IntentFlags: u16 {
        /// It has nowhere to go, and only makes way.
        const RESTS = 1;
        /// Its way is barred, it stands before a wall to breach, or pushing has long gained it nothing. It pushes only
        /// other gentle agents, along their own way.
        const GENTLE = 1 << 1;
        /// It has waited for the rules' `patience_ticks`, and takes steps that it would rather not.
        const IMPATIENT = 1 << 2;
        /// It is in or beside a passage one tile wide.
        const TIGHT = 1 << 3;
        /// Its body covers several tiles.
        const LARGE = 1 << 4;
        /// It is on or beside the end of a link.
        const NEAR_LINK = 1 << 5;
        /// Its next step is through a link.
        const WANTS_LINK = 1 << 6;
        /// Its route ends where it stands.
        const ROUTE_ENDS = 1 << 7;
        /// Its route has no flow cell for its tile, or a stale one.
        const LOST = 1 << 8;
        /// Its route leads through a wall or mark beside it, or at the end of its link.
        const BREACHES = 1 << 9;
        /// It has waited for the rules' `stuck_after_ticks`, and whoever is in its way is not going to move. Only
        /// version 1 sets this.
        const STUCK = 1 << 10;
        /// It is in a chain that may use links, and has not tried its link yet. Only arbitration sets this.
        const LINK_UNTRIED = 1 << 11;
        /// It is in a chain, and waits if it cannot go its own way. Only arbitration sets this.
        const QUEUES = 1 << 12;
        /// Its route leads on, but would do better with something that has yet to be made.
        const WANTS_BETTER_ROUTE = 1 << 13;
    }
}

/// The steps that an agent can take, ranked as in a [`FlowCell`](crate::routing::FlowCell).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Intent {
    /// The steps along a cheapest way.
    pub best: Dirs,
    /// The steps that get nearer to the goal, the best included.
    pub nearer: Dirs,
    /// Of the other steps, those that lose least.
    pub spare: Dirs,
    /// All steps that the terrain allows.
    pub steps: Dirs,
    /// Among equally good steps, it takes this one or the next after it.
    pub preferred: Dir,
    pub team: Team,
    pub flags: IntentFlags,
}

impl Intent {
    #[inline(always)]
    pub fn pack(self) -> PackedIntent {
        PackedIntent::from_words(self.words())
    }

    /// The packed intent as 16-bit words, from its low end. A vector loop of that width can write them.
    #[inline(always)]
    pub fn words(self) -> [u16; 4] {
        let Intent { best, nearer, spare, steps, preferred, team, flags } = self;
        let pair = |low: u8, high: u8| u16::from(low) | u16::from(high) << 8;
        [pair(best.0, nearer.0), pair(spare.0, steps.0), pair(preferred.index() as u8, team.0), flags.bits()]
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub fn is(self, flags: IntentFlags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn wants_a_step(self) -> bool {
        !self.nearer.is_empty() || self.is(IntentFlags::WANTS_LINK)
    }
}

/// An [`Intent`] that fits one register.
///
/// ```text
///  63           48 47    40 39       32 31    24 23    16 15     8 7      0
/// +---------------+--------+-----------+--------+--------+--------+--------+
/// |     flags     |  team  | preferred | steps  | spare  | nearer |  best  |
/// +---------------+--------+-----------+--------+--------+--------+--------+
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PackedIntent(u64);

impl PackedIntent {
    const FLAGS_SHIFT: u32 = 48;

    /// The inverse of [`Intent::words`].
    #[inline(always)]
    pub fn from_words([a, b, c, d]: [u16; 4]) -> PackedIntent {
        PackedIntent(u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48)
    }

    /// The four sets of steps, as they lie in the low half.
    #[inline(always)]
    pub fn step_sets(self) -> u32 {
        self.0 as u32
    }

    /// Whether it has any of `flags`.
    #[inline(always)]
    pub fn is(self, flags: IntentFlags) -> bool {
        self.0 & u64::from(flags.bits()) << Self::FLAGS_SHIFT != 0
    }

    /// The same, with `flags` set or cleared.
    #[inline(always)]
    pub fn with(self, flags: IntentFlags, are_set: bool) -> PackedIntent {
        let bits = u64::from(flags.bits()) << Self::FLAGS_SHIFT;
        PackedIntent(if are_set { self.0 | bits } else { self.0 & !bits })
    }

    #[inline(always)]
    pub fn unpack(self) -> Intent {
        let byte = |index: u32| (self.0 >> (8 * index)) as u8;
        Intent {
            best: Dirs(byte(0)),
            nearer: Dirs(byte(1)),
            spare: Dirs(byte(2)),
            steps: Dirs(byte(3)),
            preferred: Dir::new(byte(4)),
            team: Team(byte(5)),
            flags: IntentFlags::from_bits_retain((self.0 >> Self::FLAGS_SHIFT) as u16),
        }
    }
}
