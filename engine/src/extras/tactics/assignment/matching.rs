//! Least-cost matching of rows to columns with capacities, where a row may stay out at a penalty.
//!
//! The method is shortest augmenting paths (Jonker and Volgenant, 1987). Rows join one at a time. Each column has a
//! price, zero while it has room, and every matched row holds a column that is cheapest for it, price included. That
//! makes the matching optimal for the rows so far. A new row runs Dijkstra's algorithm over the columns, looking for
//! the cheapest chain of displacements that ends in a column with room, or in a row that pays its penalty and leaves.
//! Prices then rise by just enough to restore the rule.
//!
//! - A column is one node whatever its capacity. Reaching a full one reaches all the rows that it holds.
//! - Nearly all the time goes into scanning rows, so a scan is one loop without branches over whole arrays. Infeasible
//!   pairs and settled columns are barred by a huge term, not skipped, and no predecessors are stored: the few that lie
//!   on the final chain are found again afterwards.
//! - Distances on a grid tie often, and a search that prefers a column with room ends much sooner. Costs are even, so
//!   a surcharge of one on full columns breaks those ties and changes no other comparison.

use super::cost::{SolverCost, position, relax};
use crate::extras::tactics::buffer::{refill, reset};

/// Which rows each column holds.
#[derive(Debug, Default)]
pub(super) struct Matching {
    seats: Vec<Option<MatchedRow>>,
    /// For each column, the head of the list of its rows.
    first_holders: Vec<Option<usize>>,
    room: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct MatchedRow {
    column: usize,
    next_holder: Option<usize>,
}

impl Matching {
    /// Readies the buffers for a problem of at most this size.
    pub fn reserve(&mut self, rows: usize, columns: usize) {
        reset(&mut self.seats, rows);
        reset(&mut self.first_holders, columns);
        reset(&mut self.room, columns);
    }

    /// Begins with no row matched. Every capacity is at least one.
    pub fn start(&mut self, rows: usize, capacities: impl Iterator<Item = u32>) {
        self.room.extend(capacities);
        refill(&mut self.seats, rows, None);
        refill(&mut self.first_holders, self.room.len(), None);
    }

    pub fn column_of(&self, row: usize) -> Option<usize> {
        self.seats[row].map(|seat| seat.column)
    }

    fn has_room(&self, column: usize) -> bool {
        self.room[column] > 0
    }

    fn holders(&self, column: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.first_holders[column], |&row| self.seats[row]?.next_holder)
    }

    fn seat(&mut self, row: usize, column: usize) {
        self.seats[row] = Some(MatchedRow { column, next_holder: self.first_holders[column].replace(row) });
        self.room[column] -= 1;
    }

    /// Returns the column that `row` held, if any.
    fn unseat(&mut self, row: usize) -> Option<usize> {
        let MatchedRow { column, next_holder } = self.seats[row]?;
        let previous = self.holders(column).take_while(|&holder| holder != row).last();
        match previous {
            Some(previous) => self.seats[previous] = Some(MatchedRow { column, next_holder }),
            None => self.first_holders[column] = next_holder,
        }
        self.seats[row] = None;
        self.room[column] += 1;
        Some(column)
    }
}

/// The costs and prices of one problem, and the state of the current search.
#[derive(Debug, Default)]
pub(super) struct Matcher<C> {
    /// Row by row.
    costs: Vec<C>,
    penalties: Vec<C>,
    prices: Vec<C>,
    /// What entering each column adds: its price, plus one if it is full. `BARRED` once the search has settled it.
    tolls: Vec<C>,
    /// The shortest way yet to each unsettled column, toll included.
    distances: Vec<C>,
    /// The rows that the search has scanned, in order. The first is the new row.
    scanned: Vec<ScannedRow<C>>,
    /// The full columns that the search has passed through.
    settled: Vec<SettledColumn<C>>,
}

#[derive(Clone, Copy, Debug)]
struct ScannedRow<C> {
    row: usize,
    /// The distance to the row, less what it pays now. Add what it would pay elsewhere for the distance to there.
    offset: C,
}

#[derive(Clone, Copy, Debug)]
struct SettledColumn<C> {
    column: usize,
    distance: C,
}

/// How a chain of displacements ends.
#[derive(Clone, Copy)]
enum ChainEnd {
    RoomIn { column: usize },
    PenaltyFor { row: usize },
}

impl<C: SolverCost> Matcher<C> {
    /// Readies the buffers for a problem of at most this size.
    pub fn reserve(&mut self, rows: usize, columns: usize) {
        reset(&mut self.costs, rows * columns);
        reset(&mut self.penalties, rows);
        reset(&mut self.scanned, rows);
        reset(&mut self.settled, columns);
        for buffer in [&mut self.prices, &mut self.tolls, &mut self.distances] {
            reset(buffer, columns);
        }
    }

    /// Fills `matching`. Costs and penalties are even and within `0..=C::LIMIT`, but for costs that are `C::BARRED`.
    pub fn solve(
        &mut self,
        costs: impl Iterator<Item = C>,
        penalties: impl Iterator<Item = C>,
        matching: &mut Matching,
    ) {
        self.costs.extend(costs);
        self.penalties.extend(penalties);
        for buffer in [&mut self.prices, &mut self.tolls, &mut self.distances] {
            refill(buffer, matching.room.len(), C::ZERO);
        }
        for row in 0..self.penalties.len() {
            let (ending, length) = self.search(row, matching);
            self.shift_chain(ending, matching);
            for &SettledColumn { column, distance } in &self.settled {
                self.prices[column] = self.prices[column] + (length - distance);
                self.tolls[column] = self.prices[column] + C::ONE;
            }
            if let ChainEnd::RoomIn { column } = ending
                && !matching.has_room(column)
            {
                self.tolls[column] = C::ONE;
            }
        }
    }

    /// Finds the end and the length of the cheapest chain that starts at `new_row`.
    fn search(&mut self, new_row: usize, matching: &Matching) -> (ChainEnd, C) {
        self.distances.fill(C::BARRED);
        self.scanned.clear();
        self.settled.clear();
        let (mut leaver, mut leaving_length) = (new_row, self.penalties[new_row]);
        let mut nearest = self.scan(new_row, C::ZERO);
        while nearest < leaving_length {
            let column = position(&self.distances, nearest).expect("a scan returns one of the distances");
            if matching.has_room(column) {
                return (ChainEnd::RoomIn { column }, nearest);
            }
            let distance = nearest - C::ONE;
            self.settled.push(SettledColumn { column, distance });
            self.distances[column] = C::BARRED;
            self.tolls[column] = C::BARRED;
            // A full column holds at least one row, so `nearest` is always renewed.
            for row in matching.holders(column) {
                let offset = distance - self.payment(row, column);
                if offset + self.penalties[row] < leaving_length {
                    (leaver, leaving_length) = (row, offset + self.penalties[row]);
                }
                nearest = self.scan(row, offset);
            }
        }
        (ChainEnd::PenaltyFor { row: leaver }, leaving_length)
    }

    /// Offers every column a way through `row`, and returns the distance to the nearest unsettled one.
    fn scan(&mut self, row: usize, offset: C) -> C {
        let columns = self.prices.len();
        self.scanned.push(ScannedRow { row, offset });
        relax(&mut self.distances, offset, &self.costs[row * columns..][..columns], &self.tolls)
    }

    /// Moves each row of the chain into the next one's seat, from the end back to the new row.
    fn shift_chain(&self, ending: ChainEnd, matching: &mut Matching) {
        let mut vacant = match ending {
            ChainEnd::RoomIn { column } => Some(column),
            ChainEnd::PenaltyFor { row } => matching.unseat(row),
        };
        while let Some(column) = vacant {
            // Rows scanned after the column was settled offer no shorter way, so the first of the shortest came
            // before it, and the walk cannot loop.
            let way = self.scanned.iter().min_by_key(|way| way.offset + self.payment(way.row, column));
            let row = way.expect("a search scans the new row").row;
            vacant = matching.unseat(row);
            matching.seat(row, column);
        }
    }

    fn payment(&self, row: usize, column: usize) -> C {
        self.costs[row * self.prices.len() + column] + self.prices[column]
    }
}
