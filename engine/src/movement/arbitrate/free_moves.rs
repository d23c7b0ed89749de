//! Before a block's contests, all who can simply walk on do so at once, as bits in rows.
//!
//! Much of a crowd has a quiet, vacant tile ahead, or follows somebody who has. They need no order of turns and no chain.
//! The directions take turns instead, beginning with another in each tick.

use multiversion::multiversion;

use super::blocks::Block;
use super::order::{Turn, Turns};
use crate::agents::occupancy::Row;
use crate::base::direction::{Dir, Moves, set_bits};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, SIDE, TileIndex};
use crate::base::simd::select;
use crate::base::slot::Slot;
use crate::movement::Scene;
use crate::movement::intent::{Intent, Mood};
use crate::movement::proposals::{Decision, Plans};

/// Each round moves at least the next in every file of followers.
const ROUNDS: usize = 3;

/// The rows of a block's chunks, one chunk below another.
const ROWS: usize = 4 * CHUNK_SIDE;

/// A bit for each tile of a block.
type Plane = [u32; ROWS];

/// The same with an empty row at either end.
type Padded = [u32; ROWS + 2];

/// A mover's kind above its place in the block. The kind is the direction that it takes if the tile is vacant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bid(u16);

impl Bid {
    /// The kind of one that needs a turn. The tiles beside it are kept for that.
    const CONTESTS: usize = 8;
    /// As many as its bits can name, so that any bid has a plane.
    const KINDS: usize = 16;

    /// The mover stands on the tile `local` of this one of the [`Block::chunks`].
    #[inline(always)]
    pub fn new(quarter: u16, local: u16, intent: Intent, priority: u8) -> Bid {
        let contests = intent.is(!Mood::IMPATIENT) | (priority != 0);
        let kind = select(contests, Bid::CONTESTS as u16, intent.first.index() as u16);
        Bid((kind * 4 + quarter) * CHUNK_TILES as u16 + local)
    }

    /// As if the block were a world of four chunks.
    #[inline(always)]
    pub fn place(self) -> TileIndex {
        TileIndex(u32::from(self.0) % (4 * CHUNK_TILES as u32))
    }

    #[inline(always)]
    fn dir(self) -> Dir {
        Dir::new((usize::from(self.0) / (4 * CHUNK_TILES)) as u8)
    }

    #[inline(always)]
    fn bit_in(self, plane: &Plane) -> usize {
        (plane[usize::from(self.0) / CHUNK_SIDE % ROWS] >> self.place().x() & 1) as usize
    }
}

#[derive(Debug, Default)]
pub(crate) struct Surge {
    /// By kind.
    bids: Vec<Plane>,
    movers: Vec<(Slot, Bid)>,
    winners: Vec<(Slot, Bid)>,
}

/// Moves whom it can of a block's movers, and lists the others in `turns`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
pub(crate) fn surge(scene: &Scene<'_>, plans: Plans<'_>, block: Block<'_>, memory: &mut Surge, turns: &mut Turns) {
    let (occupancy, count) = (&scene.arena.occupancy, block.mover_count);
    for list in [&mut memory.movers, &mut memory.winners] {
        list.resize(list.len().max(count), (Slot(0), Bid::default()));
    }
    let (movers, winners) = (&mut memory.movers[..count], &mut memory.winners[..count]);
    let entered = block.chunks.map(|chunk| occupancy.chunk(chunk?));
    let any = entered.into_iter().flatten().next().expect("a mover stands in one");
    let plots = entered.map(|occupancy_chunk| occupancy_chunk.unwrap_or(any));

    memory.bids.resize(Bid::KINDS, [0; ROWS]);
    let bids: &mut [Plane; Bid::KINDS] = (&mut memory.bids[..]).try_into().expect("there is one for each kind");
    bids[..=Bid::CONTESTS].fill([0; ROWS]);
    let mut listed = movers.iter_mut();
    for &(cluster, lanes) in block.movers {
        for (lane, mover) in set_bits(lanes).zip(&mut listed) {
            let (slot, bid) = (Slot::new(cluster, lane), plans.bid(Slot::new(cluster, lane)));
            bids.as_flattened_mut()[usize::from(bid.0) / CHUNK_SIDE] |= 1 << bid.place().x();
            plots[bid.place().chunk()].prefetch_occupant(bid.place());
            *mover = (slot, bid);
        }
    }

    let (mut vacant, mut taken) = ([0; ROWS + 2], [0; ROWS + 2]);
    for (top, occupancy_chunk) in (1..).step_by(CHUNK_SIDE).zip(entered) {
        let Some(occupancy_chunk) = occupancy_chunk else { continue };
        for (y, row) in occupancy_chunk.rows().into_iter().enumerate() {
            (vacant[top + y], taken[top + y]) = (!row.occupied, row.reserved);
        }
    }
    let (moved, left) = advance(scene, bids, &mut vacant, &mut taken);
    for (top, occupancy_chunk) in (1..).step_by(CHUNK_SIDE).zip(entered) {
        let Some(occupancy_chunk) = occupancy_chunk else { continue };
        occupancy_chunk
            .set_rows(&std::array::from_fn(|y| Row { occupied: !vacant[top + y], reserved: taken[top + y] }));
    }

    let (losers, mut winner_count, mut loser_count) = (turns.room(count), 0, 0);
    for &(slot, bid) in &*movers {
        (winners[winner_count], losers[loser_count]) = ((slot, bid), Turn::new(plans.rank(slot), slot));
        (winner_count, loser_count) = (winner_count + bid.bit_in(&moved), loser_count + bid.bit_in(&left));
    }
    turns.keep(loser_count);
    for &(slot, bid) in &winners[..winner_count] {
        let (dx, dy) = bid.dir().offset();
        plots[bid.place().chunk()].set_occupant(TileIndex(bid.place().0.wrapping_add_signed(dy * SIDE + dx)), slot);
        plans.decide(slot, Decision::moved(Some(bid.dir())));
    }
}

/// Runs the rounds. Returns the tiles whose movers have stepped, and those whose movers may need a turn.
#[inline(always)]
fn advance(scene: &Scene<'_>, bids: &[Plane; Bid::KINDS], vacant: &mut Padded, taken: &mut Padded) -> (Plane, Plane) {
    /// By the change in y, the rows from which a step stays in its chunk. One that leaves it is left to a chain.
    static STAYS_INSIDE: [Plane; 3] = {
        let (mut planes, mut top) = ([[u32::MAX; ROWS]; 3], 0);
        while top < ROWS {
            (planes[0][top], planes[2][top + CHUNK_SIDE - 1]) = (0, 0);
            top += CHUNK_SIDE;
        }
        planes
    };
    let (kept, mut unkept, mut undecided) = (widened(&bids[Bid::CONTESTS]), [0; ROWS + 2], [0; ROWS]);
    for y in 0..ROWS {
        let (above, below) = (STAYS_INSIDE[0][y], STAYS_INSIDE[2][y]);
        // The chains of a jam need the gaps in it: those with three neighbours or more.
        let [north, south, east, west] =
            [!vacant[y] & above, !vacant[y + 2] & below, !vacant[y + 1] >> 1, !vacant[y + 1] << 1];
        let is_crowded = north & south & (east | west) | east & west & (north | south);
        unkept[y + 1] = !(kept[y] | is_crowded);
        undecided[y] = !(vacant[y + 1] | taken[y + 1]);
    }
    let (kinds, mut waiting) = (if scene.arena.grid.moves == Moves::Eight { 8 } else { 4 }, undecided);
    for turn in 0..ROUNDS * kinds {
        // The cut of the blocks alternates, so the order changes at half that rate.
        let dir = Dir::new(((turn + (scene.tick / 2 % 8) as usize) & (kinds - 1)) as u8);
        let ((dx, dy), bids) = (dir.offset(), &bids[dir.index()]);
        let (left, right, ahead) = (u32::from(dx < 0), u32::from(dx > 0), ((1 + dy) as usize).min(2));
        let mut steps = [0; ROWS];
        for y in 0..ROWS {
            steps[y] = bids[y]
                & waiting[y]
                & STAYS_INSIDE[ahead][y]
                & (vacant[y + ahead] & unkept[y + ahead]) << left >> right;
        }
        if dir.is_diagonal() {
            // Whoever has crossed this diagonal stands beside it.
            for y in 0..ROWS {
                steps[y] &= !(taken[y + ahead] | taken[y + 1] << left >> right);
            }
        }
        for y in 0..ROWS {
            waiting[y] &= !steps[y];
            vacant[y + 1] |= steps[y];
        }
        for y in 0..ROWS {
            vacant[y + ahead] &= !(steps[y] << right >> left);
            taken[y + ahead] |= steps[y] << right >> left;
        }
    }
    // One that an earlier block has stopped has yet to meet its foes.
    let moved: Plane = std::array::from_fn(|y| undecided[y] & !waiting[y]);
    (moved, if scene.is_mixed { moved.map(|row| !row) } else { waiting })
}

/// The tiles of a plane, and those around them.
#[inline(always)]
fn widened(plane: &Plane) -> Plane {
    // Where the left half of each of the block's rows is. The right half is a chunk further on.
    let left = |y: usize| y + y / CHUNK_SIDE * CHUNK_SIDE;
    let (mut rows, mut wide) = ([0; 2 * CHUNK_SIDE + 2], [0; ROWS]);
    for y in 0..2 * CHUNK_SIDE {
        rows[y + 1] = u64::from(plane[left(y)]) | u64::from(plane[left(y) + CHUNK_SIDE]) << CHUNK_SIDE;
    }
    for y in 0..2 * CHUNK_SIDE {
        let column = rows[y] | rows[y + 1] | rows[y + 2];
        let row = column | column << 1 | column >> 1;
        (wide[left(y)], wide[left(y) + CHUNK_SIDE]) = (row as u32, (row >> CHUNK_SIDE) as u32);
    }
    wide
}
