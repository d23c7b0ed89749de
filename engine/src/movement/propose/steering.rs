//! Turns a flow cell into an intent, and chooses among equally good steps.
//!
//! All of it decides results, down to the constants that mix the bits. It is arithmetic in 16 bits without branches, so
//! that the scalar and the vector proposal can share it.

use crate::agents::store::AgentColumns;
use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::grid::{CHUNK_SIDE, TileIndex};
use crate::base::hash;
use crate::base::simd::{LANES, each_lane, select};
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::scene::MovementScene;
use crate::routing::FlowCell;
use crate::world::nav::TileFlags;

/// 2¹⁶ over the golden ratio, whose multiples are spread as evenly as can be.
const GOLDEN: u16 = 40_503;

/// What is alike for all agents in a tick. It is copied out of the scene, so that a vector loop keeps it in registers.
#[derive(Clone, Copy)]
pub(super) struct Steering {
    pub moves: Moves,
    /// A hash of the seed and the tick.
    salt: u16,
    patience_ticks: u16,
}

/// What one agent's choice among equally good steps goes by.
#[derive(Clone, Copy)]
pub(super) struct Bearing {
    /// The low bits of the agent's id.
    pub id: u16,
    /// Its tile's index in the chunk.
    pub local: u16,
    /// The offset from that tile to where its flow field leads: the goal or the exit portal.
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
    #[inline]
    pub fn new(scene: &MovementScene<'_>) -> Steering {
        let salt = hash::words([scene.seed, scene.tick]) as u16;
        Steering { moves: scene.grid.moves, salt, patience_ticks: scene.rules.patience_ticks }
    }

    /// The intent of an agent that follows `flow_cell`, as far as its steps are `open`. It has no preferred step yet.
    #[inline(always)]
    pub fn intent(
        self,
        agents: &AgentColumns,
        lane: usize,
        flow_cell: FlowCell,
        tile_flags: TileFlags,
        open: Dirs,
    ) -> Intent {
        let when = |holds: bool, flag: IntentFlags| select(holds, flag.bits(), 0);
        let flags = when(tile_flags.is_tight(), IntentFlags::TIGHT)
            | when(tile_flags.is_near_link(), IntentFlags::NEAR_LINK)
            | when(agents.size[lane] > 1, IntentFlags::LARGE)
            | when(agents.stalled[lane] >= self.patience_ticks, IntentFlags::IMPATIENT);
        Intent {
            best: flow_cell.best() & open,
            nearer: flow_cell.nearer() & open,
            spare: flow_cell.spare() & open,
            steps: tile_flags.steps(),
            preferred: Dir::EAST,
            team: agents.team[lane],
            flags: IntentFlags::from_bits_retain(flags),
        }
    }

    /// Picks one of the `best` steps: that along a straight line to the aim if it is among them, and else the next
    /// after a random direction. If there are none, it picks that random direction.
    #[inline(always)]
    pub fn prefer(self, best: Dirs, bearing: Bearing) -> Dir {
        let best = u16::from(best.0);
        let (on_line, random) = (best & Self::step_along_line(self.moves, bearing), self.random_step(bearing.id));
        let or = |first: u16, second: u16| select(first != 0, first, second);
        // Negating a single bit sets it and all above it.
        let pool = or(or(on_line, best & random.wrapping_neg()), or(best, random));
        // The index of the pool's lowest bit, a binary digit at a time: vectors cannot count trailing zeros.
        let chosen = pool & pool.wrapping_neg();
        let digit = |members: u16, value: u16| select(chosen & members != 0, value, 0);
        Dir::new((digit(0xAA, 1) | digit(0xCC, 2) | digit(0xF0, 4)) as u8)
    }

    /// The step that keeps an agent on a straight line to its aim, as a bit of a [`Dirs`].
    ///
    /// A line mixes two kinds of step: `part` out of every `whole` are of `one` kind, and the rest of the `other`. The
    /// agent keeps no error term, as Bresenham's algorithm would. Its progress along the line indexes an evenly spread
    /// sequence instead, and its id offsets that, so that neighbours do not all turn on the same tile.
    #[inline(always)]
    fn step_along_line(moves: Moves, Bearing { id, local, aim: [dx, dy] }: Bearing) -> u16 {
        let (x, y) = (local % CHUNK_SIDE as u16, local / CHUNK_SIDE as u16);
        let (across, down, is_four) = (dx.unsigned_abs(), dy.unsigned_abs(), moves == Moves::Four);
        let (horizontal, vertical) = (select(dx < 0, bit(2), bit(0)), select(dy < 0, bit(3), bit(1)));
        let diagonal = select(dy < 0, select(dx < 0, bit(6), bit(7)), select(dx < 0, bit(5), bit(4)));
        let walked = select(dx < 0, !x, x).wrapping_add(select(dy < 0, !y, y));
        let progress = select(is_four, walked, select(across > down, x, y));
        let part = select(is_four, across, across.min(down));
        let whole = select(is_four, across.wrapping_add(down), across.max(down));
        let one = select(is_four, horizontal, diagonal);
        let other = select(!is_four & (across > down), horizontal, vertical);
        let phase = progress.wrapping_add(id.wrapping_mul(97)).wrapping_mul(GOLDEN);
        select((((u32::from(phase) * u32::from(whole)) >> 16) as u16) < part, one, other)
    }

    /// A direction that depends on the seed, the tick and `id` alone, as a bit of a [`Dirs`].
    #[inline(always)]
    fn random_step(self, id: u16) -> u16 {
        let random = (id ^ self.salt).wrapping_mul(GOLDEN);
        let random = (random ^ random >> 7).wrapping_mul(0xCA6B);
        // Its top three bits are the digits of the direction's index.
        let step = select(random & bit(15) != 0, bit(1), bit(0));
        let step = select(random & bit(14) != 0, step << 2, step);
        select((random & bit(13) != 0) & (self.moves != Moves::Four), step << 4, step)
    }
}

/// For each lane, the sum of the offsets to the next `steps` tiles on which it would step from `tiles` if its line to the
/// aim were clear. It serves drawing, and decides nothing.
#[inline(always)]
pub(crate) fn stairs_ahead(
    moves: Moves,
    agents: &AgentColumns,
    tiles: &[TileIndex; LANES],
    aims: &[[i16; LANES]; 2],
    steps: u8,
) -> [[i16; LANES]; 2] {
    const SIDE: u16 = CHUNK_SIDE as u16;
    let ids = each_lane(|lane| agents.id[lane].0 as u16);
    let locals = each_lane(|lane| tiles[lane].local() as u16);
    let ([mut across, mut down], [mut sum_across, mut sum_down]) = ([[0_i16; LANES]; 2], [[0_i16; LANES]; 2]);
    for _ in 0..steps {
        for lane in 0..LANES {
            let [dx, dy] = [aims[0][lane].wrapping_sub(across[lane]), aims[1][lane].wrapping_sub(down[lane])];
            let x = locals[lane].wrapping_add_signed(across[lane]) % SIDE;
            let y = (locals[lane] / SIDE).wrapping_add_signed(down[lane]) % SIDE;
            let step = Steering::step_along_line(moves, Bearing { id: ids[lane], local: y * SIDE + x, aim: [dx, dy] });
            across[lane] = across[lane].wrapping_add(select(step & (bit(1) | bit(3)) == 0, dx.signum(), 0));
            down[lane] = down[lane].wrapping_add(select(step & (bit(0) | bit(2)) == 0, dy.signum(), 0));
            sum_across[lane] = sum_across[lane].wrapping_add(across[lane]);
            sum_down[lane] = sum_down[lane].wrapping_add(down[lane]);
        }
    }
    [sum_across, sum_down]
}

#[inline(always)]
const fn bit(index: u32) -> u16 {
    1 << index
}
