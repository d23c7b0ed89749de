//! Shortest distances over a domain, a row of 32 tiles at a time.
//!
//! Dijkstra's algorithm spends its time on a queue and on branches that no processor can predict. Here only chunks are
//! queued, nearest first. Within one, each row that has improved spreads along itself and offers its distances to the
//! rows beside it, in vector lanes, until nothing improves. Some rows are done more than once, and it is still several
//! times faster. The result is the unique fixed point, whatever the order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;
use std::ops::Add;

use multiversion::multiversion;
use throng_primitives::{CHUNK_SIDE, CHUNK_TILES, Dir, packed_step_cost};

use super::{FAR, FloodChunk, FloodDomain, FloodNode};
use crate::congestion::PricePage;

/// A chunk's side, with a halo of tiles around it.
pub(super) const SPAN: usize = CHUNK_SIDE + 2;

/// A page's distances, and in the halo those that it offers to the tiles of the pages around.
pub(super) type DistanceSheet<D> = [[D; SPAN]; SPAN];

pub(super) trait DistanceWord: Copy + Ord + Add<Output = Self> + From<u32> + Into<u64> + Sync {
    /// Both "not reached" and the cost of a step that cannot be taken, so it can be added to itself.
    const FAR: Self;
}

impl DistanceWord for u32 {
    const FAR: u32 = FAR;
}

impl DistanceWord for u64 {
    const FAR: u64 = u64::MAX / 2;
}

#[derive(Clone, Debug, Default)]
pub(super) struct RowSweep<D> {
    /// One for each page that has been reached, in that order. Making them on demand spreads the clearing over the
    /// slices.
    sheets: Vec<DistanceSheet<D>>,
    pages: Vec<PageState<D>>,
    queue: BinaryHeap<Reverse<(D, usize)>>,
}

#[derive(Clone, Copy, Debug)]
struct PageState<D> {
    /// An index into `sheets`, once the page has been reached.
    sheet: Option<u32>,
    /// A bit for each row that has improved since the page was last settled.
    rows: u32,
    /// The lowest distance in those rows, which is the page's key in the queue, and the row that has it.
    lowest: D,
    lowest_row: u32,
}

impl<D: DistanceWord> RowSweep<D> {
    /// Starts again, from these nodes.
    pub fn start(&mut self, domain: &impl FloodDomain, ends: &[FloodNode]) {
        self.sheets.clear();
        self.sheets.reserve(domain.page_count());
        self.pages.clear();
        self.pages.resize(domain.page_count(), PageState { sheet: None, rows: 0, lowest: D::FAR, lowest_row: 0 });
        self.queue.clear();
        ends.iter().for_each(|&end| self.offer_one(end, 0.into()));
    }

    pub fn reached_pages(&self) -> usize {
        self.sheets.len()
    }

    pub fn sheet(&self, page: usize) -> Option<&DistanceSheet<D>> {
        self.pages[page].sheet.map(|sheet| &self.sheets[sheet as usize])
    }

    pub fn distance(&self, node: FloodNode) -> D {
        self.sheet(node.page()).map_or(D::FAR, |sheet| sheet[node.y() + 1][node.x() + 1])
    }

    /// Settles the nearest page that has improved, and returns a distance in it. None means that all is done.
    pub fn advance(&mut self, domain: &impl FloodDomain) -> Option<D> {
        let Reverse((lowest, page)) = std::iter::from_fn(|| self.queue.pop())
            .find(|&Reverse((lowest, page))| self.pages[page].lowest == lowest)?;
        let PageState { sheet, rows, lowest_row, .. } = self.pages[page];
        (self.pages[page].rows, self.pages[page].lowest) = (0, D::FAR);
        let (sheet, ground) = (sheet.expect("a queued page was reached") as usize, domain.chunk(page));
        let settle = if domain.has_diagonals() { settle::<D, 8> } else { settle::<D, 4> };
        // Distances spread against the walk.
        let ways_in = ground.ways_in().unwrap_or(ground.ways());
        settle(&mut self.sheets[sheet], ways_in, ground.weights(), domain.prices(page), rows, lowest_row);
        if domain.page_count() > 1 {
            self.offer_to_neighbours(domain, page, sheet);
        }
        for link in domain.links_into(page) {
            self.offer_one(link.start, self.distance(link.end) + u32::from(link.cost).into());
        }
        Some(lowest)
    }

    /// Passes the offers in a sheet's halo to the pages around.
    fn offer_to_neighbours(&mut self, domain: &impl FloodDomain, page: usize, sheet: usize) {
        const LAST: usize = CHUNK_SIDE - 1;
        for dir in (0..if domain.has_diagonals() { 8 } else { 4 }).map(Dir::new) {
            let (dx, dy) = dir.offset();
            // Along one axis: where this side of the halo starts, and the same tile's coordinate in the neighbouring
            // page.
            let start = |delta: i32| [(0, LAST), (1, 0), (SPAN - 1, 0)][(delta + 1) as usize];
            let ((x, its_x), (y, its_y), halo) = (start(dx), start(dy), &self.sheets[sheet]);
            let mut offers = [D::FAR; CHUNK_SIDE];
            match (dx, dy) {
                (0, _) => offers.copy_from_slice(&halo[y][1..=CHUNK_SIDE]),
                (_, 0) => offers.iter_mut().zip(&halo[1..]).for_each(|(offer, row)| *offer = row[x]),
                _ => offers[0] = halo[y][x],
            }
            let is_reached = offers.iter().fold(false, |any, &offer| any | (offer != D::FAR));
            let Some(other) = is_reached.then(|| domain.neighbour(page, (dx, dy))).flatten() else { continue };
            match (dx, dy) {
                (0, _) => self.offer(other, &offers, |along| (along, its_y)),
                (_, 0) => self.offer(other, &offers, |along| (its_x, along)),
                _ => self.offer(other, &[offers[0]], |_| (its_x, its_y)),
            }
        }
    }

    fn offer_one(&mut self, node: FloodNode, distance: D) {
        if distance < self.distance(node) {
            self.offer(node.page(), &[distance], |_| (node.x(), node.y()));
        }
    }

    /// Lowers the distances of a page's tiles, whose x and y `place` gives.
    #[inline(always)]
    fn offer<const COUNT: usize>(
        &mut self,
        index: usize,
        offers: &[D; COUNT],
        place: impl Fn(usize) -> (usize, usize),
    ) {
        let page = &mut self.pages[index];
        let sheet = *page.sheet.get_or_insert_with(|| {
            self.sheets.push([[D::FAR; SPAN]; SPAN]);
            self.sheets.len() as u32 - 1
        });
        let (sheet, mut lowest, mut rows) = (&mut self.sheets[sheet as usize], D::FAR, 0);
        for (along, &offer) in offers.iter().enumerate() {
            let (x, y) = place(along);
            let distance = &mut sheet[y % CHUNK_SIDE + 1][x % CHUNK_SIDE + 1];
            let improves = offer < *distance;
            (*distance, lowest) = (offer.min(*distance), lowest.min(select_unpredictable(improves, offer, D::FAR)));
            rows |= u32::from(improves) << y;
        }
        page.rows |= rows;
        if lowest < page.lowest {
            let along = offers.iter().position(|&offer| offer == lowest).expect("it is one of them");
            (page.lowest, page.lowest_row) = (lowest, place(along).1 as u32);
            self.queue.push(Reverse((lowest, index)));
        }
    }
}

/// Spreads from `rows`, a bit for each, until nothing in the chunk improves. It starts at row `first` and moves like a
/// lift, turning round only when no row ahead has improved.
#[multiversion(targets("x86_64+avx2"))]
fn settle<D: DistanceWord, const DIRS: u8>(
    sheet: &mut DistanceSheet<D>,
    ways: &[u8; CHUNK_TILES],
    weights: &[u16; CHUNK_TILES],
    prices: &PricePage,
    mut rows: u32,
    first: u32,
) {
    let (mut y, mut is_going_down) = (first, first < CHUNK_SIDE as u32 / 2);
    while rows != 0 {
        let (below, above) = (rows >> y << y, rows << (31 - y) >> (31 - y));
        is_going_down = if is_going_down { below != 0 } else { above == 0 };
        y = if is_going_down { below.trailing_zeros() } else { 31 - above.leading_zeros() };
        let improved = spread_row::<D, DIRS>(sheet, ways, weights, prices, y as usize % CHUNK_SIDE);
        rows = rows & !(1 << y) | (improved << y >> 1) as u32;
    }
}

/// Spreads distances along row `y`, and from it to the rows beside it. Returns bit 0 if the row above has improved, and
/// bit 2 if the one below has.
#[inline(always)]
fn spread_row<D: DistanceWord, const DIRS: u8>(
    sheet: &mut DistanceSheet<D>,
    ways: &[u8; CHUNK_TILES],
    weights: &[u16; CHUNK_TILES],
    prices: &PricePage,
    y: usize,
) -> u64 {
    let (ways, weights) = (&ways.as_chunks::<CHUNK_SIDE>().0[y], &weights.as_chunks::<CHUNK_SIDE>().0[y]);
    let prices = &prices.as_chunks::<CHUNK_SIDE>().0[y];
    // What the neighbour in a direction pays to step onto each tile of the row.
    macro_rules! costs {
        ($dir:expr) => {{
            let mut costs = [D::FAR; CHUNK_SIDE];
            for x in 0..CHUNK_SIDE {
                let cost = packed_step_cost(weights[x], u32::from_le_bytes(prices[x]), $dir.opposite());
                costs[x] = if u32::from(ways[x]) & 1 << $dir.index() != 0 { cost.into() } else { D::FAR };
            }
            costs
        }};
    }
    let (east_costs, west_costs, row) = (costs!(Dir::EAST), costs!(Dir::WEST), &mut sheet[y + 1]);
    let [mut eastwards, mut westwards] = [[D::FAR; CHUNK_SIDE]; 2];
    let (mut east, mut west) = (D::FAR, D::FAR);
    for x in 0..CHUNK_SIDE {
        let mirrored = CHUNK_SIDE - 1 - x;
        (eastwards[x], westwards[mirrored]) = (east.min(row[x + 1]), west.min(row[mirrored + 1]));
        (east, west) = (eastwards[x] + east_costs[x], westwards[mirrored] + west_costs[mirrored]);
    }
    let mut here = eastwards;
    for x in 0..CHUNK_SIDE {
        here[x] = here[x].min(westwards[x]);
    }
    row[1..=CHUNK_SIDE].copy_from_slice(&here);
    (row[0], row[SPAN - 1]) = (row[0].min(west), row[SPAN - 1].min(east));

    let mut improved = 0;
    macro_rules! offer {
        ($($index:literal)*) => {$(if $index < DIRS {
            const DIR: Dir = Dir::new($index);
            let (costs, (left, row)) = (costs!(DIR), ((1 + DIR.offset().0) as usize, (1 + DIR.offset().1) as usize));
            let (there, mut any) = (&mut sheet[y + row][left..][..CHUNK_SIDE], false);
            for x in 0..CHUNK_SIDE {
                let offer = here[x] + costs[x];
                any |= offer < there[x];
                there[x] = there[x].min(offer);
            }
            improved |= u64::from(any) << row;
        })*};
    }
    offer!(1 3 4 5 6 7);
    improved
}
