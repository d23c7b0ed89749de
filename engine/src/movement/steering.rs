//! Turns a hint into an intent. All of it is arithmetic, so that a cluster's walkers can be steered at once.

use super::intent::{Intent, Mood, PATIENCE_TICKS};
use crate::direction::{Dir, Dirs, Moves};
use crate::nav::Stance;
use crate::routing::Hint;
use crate::spatial::Columns;
use crate::spatial::lanes::select;

/// What is alike for all agents in a tick.
#[derive(Clone, Copy)]
pub(super) struct Steering {
    pub moves: Moves,
    /// A hash of the seed and the tick.
    pub salt: u32,
}

impl Steering {
    /// The intent of an agent that stands as `stance` says, and has `hint` for the steps that are `open`.
    #[inline(always)]
    pub fn intent(agents: &Columns, lane: usize, hint: Hint, stance: Stance, open: Dirs) -> Intent {
        let when = |holds: bool, mood: Mood| select(holds, mood.bits(), 0);
        let mood = when(stance.is_tight(), Mood::TIGHT)
            | when(stance.is_near_link(), Mood::NEAR_LINK)
            | when(agents.size[lane] > 1, Mood::LARGE)
            | when(agents.stalled[lane] >= PATIENCE_TICKS, Mood::IMPATIENT);
        Intent {
            best: hint.best() & open,
            nearer: hint.nearer() & open,
            spare: hint.spare() & open,
            steps: stance.steps(),
            first: Dir::EAST,
            team: agents.team[lane],
            mood: Mood::from_bits_retain(mood),
        }
    }

    /// Picks among equally good steps, in the proportion that makes the walk a straight line along `(dx, dy)`. If that
    /// step is not one of them, or there are none, chance decides.
    #[inline(always)]
    pub fn choose(self, agents: &Columns, lane: usize, best: Dirs, (dx, dy): (i32, i32)) -> Dir {
        /// 2¹⁶ over the golden ratio, whose multiples are spread as evenly as can be.
        const GOLDEN: u32 = 40_503;
        let bit = |index: u32| 1_u32 << index;
        let (id, spot, best) = (agents.id[lane].0, agents.spot[lane], u32::from(best.0));
        let (x, y, across, down) = (spot.x() as u32, spot.y() as u32, dx.unsigned_abs(), dy.unsigned_abs());
        let (sideways, upright) = (select(dx < 0, bit(2), bit(0)), select(dy < 0, bit(3), bit(1)));
        let diagonal = select(dy < 0, select(dx < 0, bit(6), bit(7)), select(dx < 0, bit(5), bit(4)));
        // In either case, `part` out of every `whole` steps along the line are of the `one` kind.
        let (progress, part, whole, one, other, last_dir) = select(
            self.moves == Moves::Four,
            (select(dx < 0, !x, x).wrapping_add(select(dy < 0, !y, y)), across, across + down, sideways, upright, 3),
            (
                select(across > down, x, y),
                across.min(down),
                across.max(down),
                diagonal,
                select(across > down, sideways, upright),
                7,
            ),
        );
        let phase = progress.wrapping_add(id.wrapping_mul(97)).wrapping_mul(GOLDEN) % (1 << 16);
        let on_line = best & select(phase.wrapping_mul(whole) >> 16 < part, one, other);

        let dice = (id ^ self.salt).wrapping_mul(0x9E37_79B1);
        let start = bit((dice ^ dice >> 15).wrapping_mul(0x85EB_CA6B) >> 29 & last_dir);
        let or = |first: u32, second: u32| select(first != 0, first, second);
        let pool = or(or(on_line, best & start.wrapping_neg()), or(best, start));
        let chosen = pool & pool.wrapping_neg();
        Dir::new(u8::from(chosen & 0xAA != 0) | u8::from(chosen & 0xCC != 0) << 1 | u8::from(chosen & 0xF0 != 0) << 2)
    }
}
