//! Which way traffic should run in narrow passages. This decides results.
//!
//! Left to itself, traffic gives each stretch of an aisle a direction by chance, and the stretches do not join up. So
//! the walls choose:
//!
//! | Passage | Is | Its lanes |
//! |---|---|---|
//! | Aisle | One tile wide, with another beside it | One way, against that of the aisle before |
//! | Street | A few tiles wide | Each half keeps to the right |
//!
//! A passage is straight, and has walls on both sides for some of its length. It runs on through crossings. A lane is
//! only a price, which grows with the traffic from zero, so an agent that is alone takes the shortest way.
//!
//! A chunk's lanes follow from the walls within half a chunk of it. They are found anew for each update of the prices,
//! and so follow edits.

use smallvec::SmallVec;
use throng_shaders::congestion::Lanes;

use crate::Tile;
use crate::base::direction::Dir;
use crate::base::grid::{BitRows, CHUNK_SIDE, SIDE};
use crate::rules::PassageRules;
use crate::world::nav::{Nav, Navs};

/// How far the surroundings reach beyond a chunk.
const HALO: usize = CHUNK_SIDE / 2;

/// A chunk and its halo, with bit `x` of row `y` for `(x, y)`.
type Surroundings = [u64; 2 * CHUNK_SIDE];

/// The view by whose walls lanes run: that of most small agents who collide.
pub(super) fn busiest_view(navs: &Navs) -> Option<&Nav> {
    let views = navs.iter().filter(|(_, nav)| nav.is_built() && nav.abilities.collides && nav.abilities.size == 1);
    let users = |view| {
        let aliases = navs.aliases().filter(|&(_, it)| it == view).map(|(alias, _)| navs.reference_count(alias));
        navs.reference_count(view) + aliases.sum::<u32>()
    };
    views.max_by_key(|&(id, _)| users(id)).map(|(_, nav)| nav)
}

/// All that a chunk's lanes follow from.
#[derive(Debug)]
pub(super) struct WallsAround {
    open: Surroundings,
    corner: Tile,
    rules: &'static PassageRules,
}

impl WallsAround {
    pub fn new(nav: &Nav, chunk: usize, rules: &'static PassageRules) -> WallsAround {
        WallsAround { open: surroundings(nav, chunk), corner: nav.grid.origin(chunk), rules }
    }

    pub fn lanes(&self) -> Lanes {
        let WallsAround { open, corner, rules } = *self;
        let (rows, columns) =
            (RowLanes::find(&open, corner.y, rules), RowLanes::find(&transposed(open), corner.x, rules));
        let upright = |tiles: Surroundings| if tiles == [0; _] { tiles } else { transposed(tiles) };
        let (streets, [roomy, wide]) =
            (upright(columns.streets), rules.open_square_tiles.map(|side| open_ground(&open, side)));
        let narrow = std::array::from_fn(|y| open[y] & !(roomy[y] | rows.streets[y] | streets[y]));
        let medium = std::array::from_fn(|y| open[y] & !(narrow[y] | wide[y]));
        let mut lanes = Lanes { narrow: within_chunk(narrow), medium: within_chunk(medium), ..Lanes::default() };
        // Transposing swaps left and right, so the columns' lanes are turned round to keep to the right again.
        lanes.against[Dir::EAST.index()] = within_chunk(rows.backwards);
        lanes.against[Dir::WEST.index()] = within_chunk(rows.forwards);
        lanes.against[Dir::NORTH.index()] = within_chunk(upright(columns.backwards));
        lanes.against[Dir::SOUTH.index()] = within_chunk(upright(columns.forwards));
        lanes
    }
}

/// The lanes that run along rows, towards greater and towards lesser x.
struct RowLanes {
    forwards: Surroundings,
    backwards: Surroundings,
    streets: Surroundings,
}

#[derive(Clone, Copy)]
struct Aisle {
    row: usize,
    tiles: u64,
    /// The index of the nearest aisle beside it in an earlier row.
    before: Option<usize>,
}

impl RowLanes {
    /// `chunk_row` is the world's row that the chunk begins in.
    fn find(open: &Surroundings, chunk_row: i32, rules: &PassageRules) -> RowLanes {
        let mut lanes = RowLanes { forwards: [0; _], backwards: [0; _], streets: [0; _] };
        let mut aisles = SmallVec::<[Aisle; 32]>::new();
        for row in 1..open.len() {
            let (mut across, wall_above) = (u64::MAX, !open[row - 1]);
            for width in 1..=rules.widest_street_tiles.min(open.len() - 1 - row) {
                across &= open[row + width - 1];
                if ((across & wall_above).count_ones()) < rules.least_walled_tiles {
                    break;
                }
                for tiles in passages(across, across & wall_above & !open[row + width], rules) {
                    if width == 1 {
                        aisles.push(Aisle { row, tiles, before: aisles.iter().rposition(|it| it.tiles & tiles != 0) });
                    }
                    for lane in 0..width / 2 {
                        lanes.backwards[row + lane] |= tiles;
                        lanes.forwards[row + width - 1 - lane] |= tiles;
                    }
                }
            }
        }
        lanes.streets = std::array::from_fn(|y| lanes.forwards[y] | lanes.backwards[y]);
        lanes.alternate(&aisles, chunk_row);
        lanes
    }

    /// Counts aisles by their *pitch*, the least distance between two, and from the world's edge. Neighbouring chunks
    /// then agree, and a missing aisle does not turn round all those after it.
    fn alternate(&mut self, aisles: &[Aisle], chunk_row: i32) {
        let gap = |aisle: &Aisle| aisle.before.map(|before| aisle.row - aisles[before].row);
        let Some(pitch) = aisles.iter().filter_map(gap).min() else { return };
        let mut numbers = SmallVec::<[usize; 32]>::new();
        for aisle in aisles {
            let number = match aisle.before.zip(gap(aisle)) {
                Some((before, gap)) => numbers[before] + if gap % pitch == 0 { gap / pitch } else { 1 },
                None => (chunk_row as usize + aisle.row) / pitch,
            };
            numbers.push(number);
            if aisle.before.is_some() || aisles.iter().any(|it| it.row > aisle.row && it.tiles & aisle.tiles != 0) {
                (if number % 2 == 0 { &mut self.forwards } else { &mut self.backwards })[aisle.row] |= aisle.tiles;
            }
        }
    }
}

/// Each run of `open` tiles that has enough `walled` ones, from the first of those to the last.
fn passages(open: u64, mut walled: u64, rules: &PassageRules) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        while walled.count_ones() >= rules.least_walled_tiles {
            // The carry runs from the first walled tile to the end of its run.
            let run = open & !open.wrapping_add(walled & walled.wrapping_neg());
            let own = walled & run;
            walled &= !run;
            if own.count_ones() >= rules.least_walled_tiles {
                return Some(run & u64::MAX >> own.leading_zeros());
            }
        }
        None
    })
}

/// The tiles that lie in an open square with this side.
fn open_ground(open: &Surroundings, side: usize) -> Surroundings {
    let mut tiles = [0; _];
    for (top, rows) in open.windows(side).enumerate() {
        let columns = rows.iter().fold(u64::MAX, |all, row| all & row);
        let corners = (0..side).fold(u64::MAX, |all, x| all & columns >> x);
        let covered = (0..side).fold(0, |any, x| any | corners << x);
        tiles[top..top + side].iter_mut().for_each(|row| *row |= covered);
    }
    tiles
}

/// The open tiles. Beyond the world's edge there are none.
fn surroundings(nav: &Nav, chunk: usize) -> Surroundings {
    let mut rows = [0; _];
    for (dy, own_rows, first) in [(-1, HALO..CHUNK_SIDE, 0), (0, 0..CHUNK_SIDE, HALO), (1, 0..HALO, HALO + CHUNK_SIDE)]
    {
        for dx in -1..=1 {
            let Some(corner) = nav.grid.index_of(nav.grid.origin(chunk).offset(dx * SIDE, dy * SIDE)) else { continue };
            for (row, &open) in rows[first..].iter_mut().zip(&nav.chunk(corner.chunk()).open[own_rows.clone()]) {
                *row |= (u128::from(open) << ((dx + 1) * SIDE) >> HALO) as u64;
            }
        }
    }
    rows
}

fn within_chunk(tiles: Surroundings) -> BitRows {
    std::array::from_fn(|y| (tiles[y + HALO] >> HALO) as u32)
}

/// Swaps the two off-diagonal quarters of ever smaller squares (Warren, "Hacker's Delight", 7-3).
fn transposed(mut rows: Surroundings) -> Surroundings {
    for side in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << side) + 1);
        for square in rows.chunks_exact_mut(2 * side) {
            let (upper, lower) = square.split_at_mut(side);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> side ^ *lower) & low_halves;
                (*upper, *lower) = (*upper ^ differing << side, *lower ^ differing);
            }
        }
    }
    rows
}
