//! Computes a field: Dijkstra's algorithm outwards from its ends, in slices, on a frozen version of the world.
//!
//! Distances are 32 bits and wrap. Only those of neighbouring tiles are ever compared, and these differ by one step at
//! most, so no maze is too long.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_shaders::congestion::Prices as PricePage;

use super::buckets::Buckets;
use super::field::{Field, LinkChoices, NO_PAGE};
use super::hint::{Hint, HintPages};
use super::ranks::Surroundings;
use super::window::Window;
use crate::congestion::{FREE, Prices, step_cost};
use crate::direction::{Dir, Dirs, Moves};
use crate::grid::{CHUNK_TILES, Grid, SIDE, Spot, crossing};
use crate::nav::{Nav, NavChunk, STEP_COST};
use crate::terrain::{Link, Links};

/// Every cost is even, so no distance is this.
pub(super) const UNREACHED: u32 = u32::MAX;

/// Ranking a tile takes about a quarter as long as settling it.
const RANK_WORK: usize = CHUNK_TILES / 4;

/// What a flood pays beyond the terrain.
#[derive(Clone, Debug)]
pub(super) enum Tolls {
    Published(Arc<Prices>),
    /// By chunk.
    Own(FxHashMap<usize, Box<PricePage>>),
}

impl Tolls {
    fn page(&self, chunk: usize) -> &PricePage {
        match self {
            Tolls::Published(prices) => prices.page(chunk),
            Tolls::Own(pages) => pages.get(&chunk).map(Box::as_ref),
        }
        .unwrap_or(&FREE)
    }
}

/// The part of the world that a flood covers. Its *pages* are the window's chunks that have an open tile, and a *node*
/// is a [`Spot`] with a page in place of its chunk.
#[derive(Clone, Debug)]
pub(super) struct Basin {
    grid: Grid,
    window: Window,
    page_of: Vec<u32>,
    pages: Vec<(usize, Arc<NavChunk>)>,
    tolls: Tolls,
    links: Option<Arc<Links>>,
}

/// A page, as the inner loops read it.
pub(super) struct Page<'a> {
    pub nav: &'a NavChunk,
    pub prices: &'a PricePage,
    /// The pages of the 3×3 chunks around, by row.
    pub around: [u32; 9],
}

impl Basin {
    pub fn new(nav: &Nav, window: Window, tolls: Tolls) -> Basin {
        let mut pages = Vec::new();
        let page_of = (window.chunks(&nav.grid))
            .map(|chunk| {
                if nav.chunk(chunk).region_count == 0 {
                    return NO_PAGE;
                }
                pages.push((chunk, nav.chunk(chunk).clone()));
                pages.len() as u32 - 1
            })
            .collect();
        Basin { grid: nav.grid.clone(), window, page_of, pages, tolls, links: Some(nav.links.clone()) }
    }

    /// The chunk with this index, without its links.
    pub fn of_chunk(grid: &Grid, index: usize, chunk: Arc<NavChunk>, tolls: Tolls) -> Basin {
        let window = Window::around(grid, grid.chunk_bounds(index), 0);
        Basin { grid: grid.clone(), window, page_of: vec![0], pages: vec![(index, chunk)], tolls, links: None }
    }

    fn node(&self, spot: Spot) -> Option<Spot> {
        let page = self.page_of[self.window.index(self.grid.origin(spot.chunk()))?] as usize;
        spot.is_in(&self.pages.get(page)?.1.open).then_some(Spot::new(page, spot.local()))
    }

    fn spot(&self, node: Spot) -> Spot {
        Spot::new(self.pages[node.chunk()].0, node.local())
    }

    fn read(&self) -> Vec<Page<'_>> {
        let around = |chunk: usize| {
            std::array::from_fn(|place| {
                let (dx, dy) = (place as i32 % 3 - 1, place as i32 / 3 - 1);
                let index = self.window.index(self.grid.origin(chunk).offset(dx * SIDE, dy * SIDE));
                index.map_or(NO_PAGE, |index| self.page_of[index])
            })
        };
        self.pages
            .iter()
            .map(|(chunk, nav)| Page { nav, prices: self.tolls.page(*chunk), around: around(*chunk) })
            .collect()
    }

    /// The links that end on `node` and start in the basin, each with the node of its start.
    fn links_into(&self, node: Spot) -> impl Iterator<Item = (Link, Spot)> {
        let links = self.links.iter().flat_map(move |links| links.entering(self.spot(node)));
        links.filter_map(|link| Some((link, self.node(link.from)?)))
    }
}

/// A field in the making.
#[derive(Clone, Debug)]
pub(super) struct Flood {
    basin: Basin,
    ends: Vec<Spot>,
    /// By node. Empty until the first slice.
    distances: Vec<u32>,
    queue: Buckets,
    /// Settled nodes on which a link ends.
    landings: Vec<Spot>,
    hints: HintPages,
    work_done: usize,
}

impl Flood {
    /// A flood from those of `ends` that are open and in the basin.
    pub fn new(basin: Basin, ends: impl IntoIterator<Item = Spot>) -> Flood {
        let ends = ends.into_iter().filter_map(|end| basin.node(end)).collect();
        let hints = HintPages::with_capacity(basin.grid.moves, basin.pages.len());
        Flood { basin, ends, distances: Vec::new(), queue: Buckets::new(), landings: Vec::new(), hints, work_done: 0 }
    }

    /// The size of the job in work units.
    pub fn units(&self) -> u32 {
        self.basin.pages.len() as u32
    }

    /// Does about `1 / ticks_left` of what remains, and all of it in the last tick.
    pub fn advance(&mut self, ticks_left: u32) {
        let total = self.basin.pages.len() * (CHUNK_TILES + RANK_WORK);
        let share = total.saturating_sub(self.work_done).div_ceil(ticks_left as usize);
        self.work(if ticks_left == 1 { usize::MAX } else { share });
    }

    pub fn finish(mut self) -> Field {
        self.work(usize::MAX);
        let mut links = Vec::new();
        for &landing in &self.landings {
            for (link, start) in self.basin.links_into(landing) {
                if self.distances[start.0 as usize] == self.distances[landing.0 as usize].wrapping_add(link_cost(link))
                {
                    self.hints.set(start.chunk(), start.local(), Hint::LINK);
                    links.push((link.from, link.to));
                }
            }
        }
        self.ends.iter().for_each(|end| self.hints.set(end.chunk(), end.local(), Hint::END));
        let Basin { window, page_of, grid, .. } = self.basin;
        Field {
            window,
            is_whole: window == Window::whole(&grid),
            page_of,
            hints: self.hints,
            links: LinkChoices::new(links),
        }
    }

    /// Floods a basin of one chunk from other ends. Returns each tile's distance and hint.
    pub fn again(&mut self, ends: impl Iterator<Item = usize>) -> (&[u32], [Hint; CHUNK_TILES]) {
        self.ends.clear();
        self.ends.extend(ends.map(|local| Spot::new(0, local)));
        self.start();
        let (basin, mut front) = self.split();
        let pages = basin.read();
        front.spread(basin, &pages, usize::MAX);
        let hints = Surroundings::new(&pages, 0, front.distances).rank(basin.grid.moves);
        (&self.distances, hints)
    }

    fn start(&mut self) {
        self.distances.clear();
        self.distances.resize(self.basin.pages.len() * CHUNK_TILES, UNREACHED);
        self.queue.rewind();
        for end in &self.ends {
            self.distances[end.0 as usize] = 0;
            self.queue.push(end.0, 0);
        }
    }

    fn split(&mut self) -> (&Basin, Front<'_>) {
        (&self.basin, Front { distances: &mut self.distances, queue: &mut self.queue, landings: &mut self.landings })
    }

    fn work(&mut self, allowance: usize) {
        if self.hints.len() == self.basin.pages.len() {
            return;
        }
        if self.distances.is_empty() {
            self.start();
        }
        let Flood { basin, distances, queue, landings, hints, .. } = self;
        let pages = basin.read();
        let mut left = allowance - Front { distances, queue, landings }.spread(basin, &pages, allowance);
        // Allowance is left only once the queue is empty.
        while left > 0 && hints.len() < pages.len() {
            hints.push(&Surroundings::new(&pages, hints.len(), distances).rank(basin.grid.moves));
            left = left.saturating_sub(RANK_WORK);
        }
        self.work_done = self.work_done.saturating_add(allowance);
    }
}

pub(super) fn link_cost(link: Link) -> u32 {
    u32::from(link.cost) * u32::from(STEP_COST)
}

struct Front<'a> {
    distances: &'a mut [u32],
    queue: &'a mut Buckets,
    landings: &'a mut Vec<Spot>,
}

impl Front<'_> {
    /// Settles up to `limit` nodes, and returns how many.
    fn spread(&mut self, basin: &Basin, pages: &[Page<'_>], limit: usize) -> usize {
        match basin.grid.moves {
            Moves::Four => self.spread_by::<4>(basin, pages, limit),
            Moves::Eight => self.spread_by::<8>(basin, pages, limit),
        }
    }

    fn spread_by<const DIRS: u8>(&mut self, basin: &Basin, pages: &[Page<'_>], limit: usize) -> usize {
        let mut settled = 0;
        while settled < limit
            && let Some((node, distance)) = self.queue.pop()
        {
            if self.distances[node as usize] != distance {
                continue;
            }
            settled += 1;
            let node = Spot(node);
            let (page, local) = (&pages[node.chunk()], node.local());
            let (ways, weight, prices) = (Dirs(page.nav.ways[local]), page.nav.weights[local], page.prices[local]);
            let through = |dir: Dir| distance.wrapping_add(step_cost(weight, prices, dir.opposite()));
            if node.edges() == 0 {
                for dir in (0..DIRS).map(Dir::new).filter(|&dir| ways.has(dir)) {
                    let (dx, dy) = dir.offset();
                    self.offer(node.0.wrapping_add_signed(dy * SIDE + dx), through(dir));
                }
            } else {
                for dir in (0..DIRS).map(Dir::new).filter(|&dir| ways.has(dir)) {
                    let ((chunk_dx, chunk_dy), delta) = crossing(node.edges(), dir);
                    let next_page = page.around[(4 + chunk_dy * 3 + chunk_dx) as usize];
                    if next_page != NO_PAGE {
                        self.offer(
                            Spot::new(next_page as usize, local.wrapping_add_signed(delta as isize)).0,
                            through(dir),
                        );
                    }
                }
            }
            if node.is_in(&page.nav.link_ends) {
                self.landings.push(node);
                basin
                    .links_into(node)
                    .for_each(|(link, start)| self.offer(start.0, distance.wrapping_add(link_cost(link))));
            }
        }
        settled
    }

    #[inline(always)]
    fn offer(&mut self, node: u32, distance: u32) {
        let known = &mut self.distances[node as usize];
        if (*known == UNREACHED) | (distance.wrapping_sub(*known).cast_signed() < 0) {
            *known = distance;
            self.queue.push(node, distance);
        }
    }
}
