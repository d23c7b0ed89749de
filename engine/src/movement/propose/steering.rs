//! Turns a hint into an intent. All of it is arithmetic in 16 bits, so that a cluster's walkers can be steered at once.

use crate::agents::store::AgentColumns;
use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::grid::CHUNK_SIDE;
use crate::base::simd::select;
use crate::movement::intent::{Intent, Mood, PATIENCE_TICKS};
use crate::routing::FlowCell;
use crate::world::nav::TileFlags;

/// What is alike for all agents in a tick.
#[derive(Clone, Copy)]
pub(crate) struct Steering {
    pub moves: Moves,
    /// A hash of the seed and the tick.
    pub salt: u16,
}

/// What the choice among equally good steps goes by.
#[derive(Clone, Copy)]
pub(crate) struct Bearing {
    /// The low bits of the agent's id, and its tile's index in the chunk.
    pub id: u16,
    pub local: u16,
    /// The way to where its hint leads.
    pub aim: [i16; 2],
}

impl Bearing {
    #[inline(always)]
    pub fn of(agents: &AgentColumns, lane: usize, (dx, dy): (i32, i32)) -> Bearing {
        Bearing {
            id: agents.id[lane].0 as u16,
            local: agents.tile_index[lane].local() as u16,
            aim: [dx as i16, dy as i16],
        }
    }
}

impl Steering {
    /// The intent of an agent that stands as `tile_flags` says, and has `flow_cell` for the steps that are `open`.
    #[inline(always)]
    pub fn intent(
        agents: &AgentColumns,
        lane: usize,
        flow_cell: FlowCell,
        tile_flags: TileFlags,
        open: Dirs,
    ) -> Intent {
        let when = |holds: bool, mood: Mood| select(holds, mood.bits(), 0);
        let mood = when(tile_flags.is_tight(), Mood::TIGHT)
            | when(tile_flags.is_near_link(), Mood::NEAR_LINK)
            | when(agents.size[lane] > 1, Mood::LARGE)
            | when(agents.stalled[lane] >= PATIENCE_TICKS, Mood::IMPATIENT);
        Intent {
            best: flow_cell.best() & open,
            nearer: flow_cell.nearer() & open,
            spare: flow_cell.spare() & open,
            steps: tile_flags.steps(),
            first: Dir::EAST,
            team: agents.team[lane],
            mood: Mood::from_bits_retain(mood),
        }
    }

    /// Picks among equally good steps, in the proportion that makes the walk a straight line along the aim. If that step
    /// is not one of them, or there are none, chance decides.
    #[inline(always)]
    pub fn choose(self, best: Dirs, Bearing { id, local, aim: [dx, dy] }: Bearing) -> Dir {
        /// 2¹⁶ over the golden ratio, whose multiples are spread as evenly as can be.
        const GOLDEN: u16 = 40_503;
        let bit = |index: u32| 1_u16 << index;
        let (x, y, best) = (local % CHUNK_SIDE as u16, local / CHUNK_SIDE as u16, u16::from(best.0));
        let (across, down, is_four) = (dx.unsigned_abs(), dy.unsigned_abs(), self.moves == Moves::Four);
        let (sideways, upright) = (select(dx < 0, bit(2), bit(0)), select(dy < 0, bit(3), bit(1)));
        let diagonal = select(dy < 0, select(dx < 0, bit(6), bit(7)), select(dx < 0, bit(5), bit(4)));
        // With any moves, `part` out of every `whole` steps along the line are of the `one` kind.
        let walked = select(dx < 0, !x, x).wrapping_add(select(dy < 0, !y, y));
        let progress = select(is_four, walked, select(across > down, x, y));
        let (part, whole) =
            (select(is_four, across, across.min(down)), select(is_four, across.wrapping_add(down), across.max(down)));
        let (one, other) = (select(is_four, sideways, diagonal), select(!is_four & (across > down), sideways, upright));
        let phase = progress.wrapping_add(id.wrapping_mul(97)).wrapping_mul(GOLDEN);
        let on_line = best & select((((u32::from(phase) * u32::from(whole)) >> 16) as u16) < part, one, other);

        let dice = (id ^ self.salt).wrapping_mul(GOLDEN);
        let dice = (dice ^ dice >> 7).wrapping_mul(0xCA6B);
        let start = select(dice & bit(15) != 0, bit(1), bit(0));
        let start = select(dice & bit(14) != 0, start << 2, start);
        let start = select((dice & bit(13) != 0) & !is_four, start << 4, start);
        let or = |first: u16, second: u16| select(first != 0, first, second);
        let pool = or(or(on_line, best & start.wrapping_neg()), or(best, start));
        let chosen = pool & pool.wrapping_neg();
        let digit = |members: u16, value: u16| select(chosen & members != 0, value, 0);
        Dir::new((digit(0xAA, 1) | digit(0xCC, 2) | digit(0xF0, 4)) as u8)
    }
}
