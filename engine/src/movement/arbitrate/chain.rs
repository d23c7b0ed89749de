//! A member of a chain of pushes, and the candidate steps that it has yet to try. Their order decides results.

use std::hint::select_unpredictable;

use crate::agents::occupancy::Neighbourhood;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, PackedIntent};
use crate::movement::proposals::StepDir;

/// An agent that is looking for a tile: one call of the recursive PIBT procedure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChainMember {
    pub slot: Slot,
    /// Where it stood when the tick began.
    pub tile_index: TileIndex,
    pub intent: PackedIntent,
    pub candidates: CandidateSteps,
}

impl ChainMember {
    #[inline(always)]
    pub fn new(slot: Slot, tile_index: TileIndex, intent: Intent, candidates: CandidateSteps) -> ChainMember {
        ChainMember { slot, tile_index, intent: intent.pack(), candidates }
    }
}

/// A step that an agent tries, and the tile that it leads to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt {
    pub step: StepDir,
    pub target: TileIndex,
}

/// The direction that undoes `step`, if one does.
#[inline(always)]
pub(crate) fn way_back(step: StepDir) -> Dirs {
    step.map_or(Dirs::NONE, |dir| Dirs::only(dir.opposite()))
}

/// Multiplying a set of steps by this copies it into every tier.
const EVERY_TIER: u64 = u64::from_le_bytes([1; 8]);

/// PIBT's sorted candidates, as up to eight *tiers* of equally good steps. Each tier is a byte that holds a [`Dirs`].
///
/// ```text
///  63    56           23    16 15     8 7      0
/// +--------+-- ... --+--------+--------+--------+
/// | tier 7 |         | tier 2 | tier 1 | tier 0 |    tried from tier 0 up
/// +--------+-- ... --+--------+--------+--------+
/// ```
///
/// A step may be in several tiers, and counts in the first. Nothing needs sorting: the lowest set bit finds the best
/// tier.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CandidateSteps(u64);

impl CandidateSteps {
    #[inline(always)]
    pub fn new<const TIERS: usize>(tiers: [Dirs; TIERS]) -> CandidateSteps {
        CandidateSteps(tiers.into_iter().rev().fold(0, |packed, tier| packed << 8 | u64::from(tier.0)))
    }

    /// Of an agent in its own turn: its best steps, and then the others that get nearer.
    #[inline(always)]
    pub fn advancing(intent: PackedIntent) -> CandidateSteps {
        CandidateSteps(u64::from(intent.step_sets() as u16))
    }

    /// Of an agent that is pushed: its own way, or else out of the pusher's way, which leads `onward`.
    ///
    /// ```text
    /// tier           0     1     2       3      4      5      6
    /// steps          best  best  nearer  spare  any    spare  any
    /// not `onward`   x                   x      x
    /// ```
    #[inline(always)]
    pub fn giving_way(intent: PackedIntent, onward: Dirs) -> CandidateSteps {
        const ASIDE_TIERS: u64 = u64::from_le_bytes([1, 0, 0, 1, 1, 0, 0, 0]);
        let sets = u64::from(intent.step_sets());
        CandidateSteps((sets & 0xFF | sets << 8 | sets >> 16 << 40) & !(u64::from(onward.0) * ASIDE_TIERS))
    }

    /// The best steps.
    #[inline(always)]
    pub fn first_tier(self) -> Dirs {
        Dirs(self.0.unbounded_shr(self.0.trailing_zeros() & !7) as u8)
    }

    #[inline(always)]
    pub fn without(self, dirs: Dirs) -> CandidateSteps {
        CandidateSteps(self.0 & !(u64::from(dirs.0) * EVERY_TIER))
    }

    /// The same, with `dirs` as the last resort. The last tier must be empty.
    #[inline(always)]
    pub fn putting_last(self, dirs: Dirs) -> CandidateSteps {
        CandidateSteps(self.without(dirs).0 | u64::from(dirs.0) << 56)
    }

    /// The step to try next, and whether its tile is vacant. Reserved tiles are passed over. Within a tier, vacant
    /// tiles go first, and among those left, `preferred` or the next direction after it.
    #[inline(always)]
    pub fn pick(self, neighbourhood: Neighbourhood, preferred: Dir) -> Option<(Dir, bool)> {
        let (vacant, unreserved) = (!neighbourhood.occupied, !neighbourhood.reserved);
        let left = std::num::NonZero::new(self.0 & (u64::from(unreserved.0) * EVERY_TIER))?;
        let tier = Dirs((left.get() >> (left.trailing_zeros() & !7)) as u8);
        let is_vacant = !(tier & vacant).is_empty();
        Some((select_unpredictable(is_vacant, tier & vacant, tier).next_from(preferred), is_vacant))
    }

    #[inline(always)]
    pub fn remove(&mut self, dir: Dir) {
        *self = self.without(Dirs::only(dir));
    }
}
