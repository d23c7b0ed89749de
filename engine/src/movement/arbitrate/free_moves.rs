//! The free-move pass: before a block's contests, all who can simply walk on do so at once, as bits in rows.
//!
//! Much of a crowd has a vacant tile ahead, or follows somebody who has. Such agents need no order of turns and no
//! chain. The directions take turns instead, in a few rounds, and each round moves at least the next in every file of
//! followers.
//!
//! **This pass decides results**, and is no mere shortcut: an agent can take a tile here that PIBT would have given to
//! a more urgent one. To keep that harmless, it leaves two kinds of tile alone: those beside a mover that [needs a
//! turn](Bid::NEEDS_TURN), and the gaps in a jam, which its chains need. A step that leaves its chunk is also left to a
//! chain.

use multiversion::multiversion;

use super::blocks::ArbitrationBlock;
use super::order::{RankedSlot, TurnOrder};
use crate::agents::occupancy::{OccupancyGrid, OccupancyRow};
use crate::base::direction::{Dir, Moves, set_bits};
use crate::base::grid::{CHUNK_SIDE, SIDE, TileIndex};
use crate::base::slot::Slot;
use crate::movement::bid::Bid;
use crate::movement::proposals::{MoveDecision, Proposals};
use crate::movement::scene::MovementScene;

const ROWS: usize = 4 * CHUNK_SIDE;

/// A bit for each tile of a block: bit x of a row. The block's four chunks are stacked, one below another.
///
/// ```text
///   the block      rows
/// +-----+-----+    0..32     quarter 0
/// |  0  |  1  |    32..64    quarter 1
/// +-----+-----+    64..96    quarter 2
/// |  2  |  3  |    96..128   quarter 3
/// +-----+-----+
/// ```
type Bitboard = [u32; ROWS];

/// The same with an empty row at either end, so that row y lies at y + 1, and always has a row above and below.
type PaddedBitboard = [u32; ROWS + 2];

#[derive(Debug, Default)]
pub(super) struct FreeMoveScratch {
    /// The movers' tiles, by the kind of their bids.
    bids: Vec<Bitboard>,
    movers: Vec<(Slot, Bid)>,
    winners: Vec<(Slot, Bid)>,
}

/// Moves whom it can of a block's movers, and lists the others in `order`. Under rules with queues, it says whether they may
/// stand in this block.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
pub(super) fn make_free_moves(
    scene: &MovementScene<'_>,
    occupancy: &OccupancyGrid,
    proposals: Proposals<'_>,
    block: ArbitrationBlock<'_>,
    scratch: &mut FreeMoveScratch,
    order: &mut TurnOrder,
) -> bool {
    let count = block.mover_count;
    for list in [&mut scratch.movers, &mut scratch.winners] {
        list.resize(list.len().max(count), (Slot(0), Bid::default()));
    }
    let (movers, winners) = (&mut scratch.movers[..count], &mut scratch.winners[..count]);
    let entered = block.chunks.map(|chunk| occupancy.chunk(chunk?));
    // No bid names a chunk that nobody has entered, so any other can stand in for it, which spares the loops a branch.
    let any = entered.into_iter().flatten().next().expect("a mover stands in one");
    let chunks = entered.map(|chunk| chunk.unwrap_or(any));

    // Scatter the bids into bitboards.
    scratch.bids.resize(Bid::KINDS, [0; ROWS]);
    let bids: &mut [Bitboard; Bid::KINDS] = (&mut scratch.bids[..]).try_into().expect("there is one for each kind");
    bids[..=Bid::NEEDS_TURN].fill([0; ROWS]);
    let mut listed = movers.iter_mut();
    for &(cluster, lanes) in block.movers {
        for (lane, mover) in set_bits(lanes).zip(&mut listed) {
            let (slot, bid) = (Slot::new(cluster, lane), proposals.bid(Slot::new(cluster, lane)));
            bids.as_flattened_mut()[bid.row()] |= 1 << bid.tile_in_block().x();
            chunks[bid.tile_in_block().chunk()].prefetch_occupant(bid.tile_in_block());
            *mover = (slot, bid);
        }
    }

    // Run the rounds on a copy of the occupancy bits, and write that back.
    let (mut vacant, mut reserved) = ([0; ROWS + 2], [0; ROWS + 2]);
    for (top, chunk) in (1..).step_by(CHUNK_SIDE).zip(entered) {
        let Some(chunk) = chunk else { continue };
        for (y, row) in chunk.rows().into_iter().enumerate() {
            (vacant[top + y], reserved[top + y]) = (!row.occupied, row.reserved);
        }
    }
    let (moved, unsettled) = run_rounds(scene, bids, &mut vacant, &mut reserved);
    for (top, chunk) in (1..).step_by(CHUNK_SIDE).zip(entered) {
        let Some(chunk) = chunk else { continue };
        chunk.set_rows(&std::array::from_fn(|y| OccupancyRow {
            occupied: !vacant[top + y],
            reserved: reserved[top + y],
        }));
    }

    // Partition the movers without a branch, and put the winners' slots on their new tiles.
    let (losers, mut winner_count, mut loser_count) = (order.buffer(count), 0, 0);
    for &(slot, bid) in &*movers {
        (winners[winner_count], losers[loser_count]) = ((slot, bid), RankedSlot::new(proposals.rank(slot), slot));
        (winner_count, loser_count) = (winner_count + bit_at(&moved, bid), loser_count + bit_at(&unsettled, bid));
    }
    order.set_len(loser_count);
    for &(slot, bid) in &winners[..winner_count] {
        let (from, (dx, dy)) = (bid.tile_in_block(), bid.dir().offset());
        chunks[from.chunk()].set_occupant(TileIndex(from.0.wrapping_add_signed(dy * SIDE + dx)), slot);
        proposals.decide(slot, MoveDecision::moved(Some(bid.dir())));
    }
    scene.rest.is_some_and(|rules| facing_pairs(scene, bids) * rules.movers_per_counterflow <= loser_count)
}

/// How many movers want the tile of one who wants theirs.
#[inline(always)]
fn facing_pairs(scene: &MovementScene<'_>, bids: &[Bitboard; Bid::KINDS]) -> usize {
    let southward = scene.grid.moves.dirs().iter().filter(|&dir| dir == Dir::EAST || dir.offset().1 > 0);
    let pairs = |dir: Dir| {
        let ((dx, dy), own, theirs) = (dir.offset(), &bids[dir.index()], &bids[dir.opposite().index()]);
        let (left, right) = (u32::from(dx < 0), u32::from(dx > 0));
        own.iter()
            .zip(&theirs[dy as usize..])
            .map(|(own, theirs)| (own & theirs << left >> right).count_ones())
            .sum::<u32>()
    };
    southward.map(pairs).sum::<u32>() as usize
}

/// The bit of a bidder's tile.
#[inline(always)]
fn bit_at(bitboard: &Bitboard, bid: Bid) -> usize {
    (bitboard[bid.row() % ROWS] >> bid.tile_in_block().x() & 1) as usize
}

/// Returns the tiles whose movers have stepped, and those whose movers may need a turn.
#[inline(always)]
fn run_rounds(
    scene: &MovementScene<'_>,
    bids: &[Bitboard; Bid::KINDS],
    vacant: &mut PaddedBitboard,
    reserved: &mut PaddedBitboard,
) -> (Bitboard, Bitboard) {
    /// For a step north, sideways or south, the rows from which it stays in its chunk.
    static STAYS_INSIDE: [Bitboard; 3] = {
        let (mut bitboards, mut top) = ([[u32::MAX; ROWS]; 3], 0);
        while top < ROWS {
            (bitboards[0][top], bitboards[2][top + CHUNK_SIDE - 1]) = (0, 0);
            top += CHUNK_SIDE;
        }
        bitboards
    };
    let (kept_for_turns, mut allowed, mut undecided) = (dilated(&bids[Bid::NEEDS_TURN]), [0; ROWS + 2], [0; ROWS]);
    for y in 0..ROWS {
        let (above, below) = (STAYS_INSIDE[0][y], STAYS_INSIDE[2][y]);
        // A gap in a jam is a tile with three or four occupied neighbours.
        let [north, south, east, west] =
            [!vacant[y] & above, !vacant[y + 2] & below, !vacant[y + 1] >> 1, !vacant[y + 1] << 1];
        let is_in_jam = north & south & (east | west) | east & west & (north | south);
        allowed[y + 1] = !(kept_for_turns[y] | is_in_jam);
        // A mover that an earlier pass or block has decided has left its tile, or reserved it.
        undecided[y] = !(vacant[y + 1] | reserved[y + 1]);
    }
    let (dir_count, mut waiting) = (if scene.grid.moves == Moves::Eight { 8 } else { 4 }, undecided);
    // The direction that goes first changes in every other tick, so that each meets both cuts of the tiling.
    let first_dir = (scene.tick / 2 % 8) as usize;
    for index in 0..scene.rules.free_move_rounds * dir_count {
        let dir = Dir::new(((index + first_dir) & (dir_count - 1)) as u8);
        let ((dx, dy), bids) = (dir.offset(), &bids[dir.index()]);
        // `row << left >> right` brings each target's bit to its mover's column, and `y + ahead` is the target's padded
        // row.
        let (left, right, ahead) = (u32::from(dx < 0), u32::from(dx > 0), ((1 + dy) as usize).min(2));
        let mut steps = [0; ROWS];
        for y in 0..ROWS {
            steps[y] = bids[y]
                & waiting[y]
                & STAYS_INSIDE[ahead][y]
                & (vacant[y + ahead] & allowed[y + ahead]) << left >> right;
        }
        if dir.is_diagonal() {
            // Whoever has crossed this diagonal has reserved a tile beside it.
            for y in 0..ROWS {
                steps[y] &= !(reserved[y + ahead] | reserved[y + 1] << left >> right);
            }
        }
        for y in 0..ROWS {
            waiting[y] &= !steps[y];
            vacant[y + 1] |= steps[y];
        }
        for y in 0..ROWS {
            vacant[y + ahead] &= !(steps[y] << right >> left);
            reserved[y + ahead] |= steps[y] << right >> left;
        }
    }
    let moved: Bitboard = std::array::from_fn(|y| undecided[y] & !waiting[y]);
    // In a mixed crowd, a mover that an earlier block has stopped still needs a turn, to meet its blockers.
    (moved, if scene.crowd.is_mixed { moved.map(|row| !row) } else { waiting })
}

/// The tiles of a bitboard and the eight around each, even across the borders between the block's chunks.
#[inline(always)]
fn dilated(bitboard: &Bitboard) -> Bitboard {
    // Where the left half of the block's row y is. The right half is a chunk further on.
    let left = |y: usize| y + y / CHUNK_SIDE * CHUNK_SIDE;
    let (mut rows, mut wide) = ([0; 2 * CHUNK_SIDE + 2], [0; ROWS]);
    for y in 0..2 * CHUNK_SIDE {
        rows[y + 1] = u64::from(bitboard[left(y)]) | u64::from(bitboard[left(y) + CHUNK_SIDE]) << CHUNK_SIDE;
    }
    for y in 0..2 * CHUNK_SIDE {
        let column = rows[y] | rows[y + 1] | rows[y + 2];
        let row = column | column << 1 | column >> 1;
        (wide[left(y)], wide[left(y) + CHUNK_SIDE]) = (row as u32, (row >> CHUNK_SIDE) as u32);
    }
    wide
}
