//! The order in which agents get their turns: PIBT's priorities. This decides results.
//!
//! The agent that has been on its way longest goes first. A level of the game's priority, and being halfway through a
//! door, each count as so many ticks more, and so does a long way to a goal of its own. Large bodies go before all small ones.

use super::intent::Intent;
use super::scene::MovementScene;
use crate::agents::store::AgentColumns;
use crate::base::direction::{Dir, Dirs};
use crate::base::simd::select;
use crate::rules::MovementRules;

const TICK_BITS: u32 = 17;
const ID_BITS: u32 = 14;

/// The lower it is, the sooner an agent has its turn. Of equal ranks, the lower id goes first.
///
/// ```text
///      31      30                          14 13                  0
/// +-----------+------------------------------+---------------------+
/// | not large | ticks on the way, inverted   | low bits of the id  |
/// +-----------+------------------------------+---------------------+
/// ```
///
/// The ticks include both bonuses. The limits that [`MovementRules`] states keep their sum within 17 bits.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TurnRank(pub u32);

/// What ranks depend on besides the agent. It is copied out of the scene, so that a vector loop keeps it in registers.
#[derive(Clone, Copy)]
pub(crate) struct Ranking {
    tick: u32,
    oldest_ticks: u32,
    ticks_per_priority: u32,
    door_bonus_ticks: u16,
}

impl Ranking {
    #[inline(always)]
    pub fn new(scene: &MovementScene<'_>) -> Ranking {
        let MovementRules { oldest_ticks, ticks_per_priority, door_bonus_ticks, .. } = *scene.rules;
        let most_ticks = oldest_ticks + u32::from(u8::MAX) * ticks_per_priority + u32::from(door_bonus_ticks);
        debug_assert!(most_ticks < 1 << TICK_BITS, "the rules' ticks overflow a rank");
        Ranking { tick: scene.tick as u32, oldest_ticks, ticks_per_priority, door_bonus_ticks }
    }

    /// The ticks that an agent gains if it is walking straight through a door or a corridor, and else 0.
    #[inline(always)]
    pub fn door_bonus(self, agents: &AgentColumns, lane: usize, Intent { preferred, steps, .. }: Intent) -> u16 {
        const EAST_AND_WEST: u8 = Dirs::only(Dir::EAST).0 | Dirs::only(Dir::WEST).0;
        const SOUTH_AND_NORTH: u8 = Dirs::only(Dir::SOUTH).0 | Dirs::only(Dir::NORTH).0;
        let (ahead, steps) = (preferred.index() as u8, steps.0);
        let is_in_door = (ahead < 4) & (steps == select(ahead % 2 == 0, EAST_AND_WEST, SOUTH_AND_NORTH));
        select(is_in_door & (agents.stalled[lane] == 0) & (agents.heading[lane].0 == ahead), self.door_bonus_ticks, 0)
    }

    #[inline(always)]
    pub fn rank(self, agents: &AgentColumns, lane: usize, door_bonus: u16) -> TurnRank {
        // Small bodies would step back into the way that a large one is clearing. One that only returns to its goal
        // after a push has no such right.
        let goes_first = (agents.size[lane] > 1) & !agents.flags(lane).has_settled_before();
        let age = self
            .tick
            .wrapping_sub(agents.since[lane])
            .saturating_add(agents.head_start[lane].into())
            .min(self.oldest_ticks);
        let ticks = age + u32::from(agents.priority[lane]) * self.ticks_per_priority + u32::from(door_bonus);
        TurnRank(!(u32::from(goes_first) << TICK_BITS | ticks) << ID_BITS | (agents.id[lane].0 % (1 << ID_BITS)))
    }
}
