//! Computes a field in slices: first the distances from its ends, then each page's hints.

use super::basin::{Basin, link_cost};
use super::field::{Field, LinkChoices};
use super::hint::{Hint, HintPages};
use super::ranks::Surroundings;
use super::sweep::{Distance, Sweep};
use super::window::Window;
use crate::grid::{CHUNK_TILES, Spot};

/// Reaching a page takes about this many times as long as ranking it.
const REACH_WORK: usize = 3;

/// Beyond this, the next chunk's distances might not fit 32 bits. Only a vast maze of costly ground gets so far.
const NARROW_LIMIT: u32 = u32::FAR / 2;

/// A field in the making.
#[derive(Debug)]
pub(super) struct Flood {
    basin: Basin,
    ends: Vec<Spot>,
    stage: Stage,
    hints: HintPages,
}

#[derive(Debug)]
enum Stage {
    New,
    Narrow(Sweep<u32>),
    Wide(Sweep<u64>),
}

impl Flood {
    /// A flood from those of `ends` that are open and in the basin.
    pub fn new(basin: Basin, ends: impl IntoIterator<Item = Spot>) -> Flood {
        let ends = ends.into_iter().filter_map(|end| basin.node(end)).collect();
        Flood { hints: HintPages::with_capacity(basin.grid.moves, basin.page_count()), basin, ends, stage: Stage::New }
    }

    /// The size of the job in work units.
    pub fn units(&self) -> u32 {
        self.basin.page_count() as u32
    }

    /// Does about `1 / ticks_left` of what remains, and all of it in the last tick.
    pub fn advance(&mut self, ticks_left: u32) {
        let Flood { basin, ends, stage, hints } = self;
        if let Stage::New = stage {
            *stage = Stage::Narrow(started(basin, ends));
        }
        if let Stage::Narrow(sweep) = stage
            && !work(sweep, basin, hints, ticks_left, NARROW_LIMIT)
        {
            *stage = Stage::Wide(started(basin, ends));
        }
        if let Stage::Wide(sweep) = stage {
            work(sweep, basin, hints, ticks_left, u64::FAR);
        }
    }

    pub fn finish(mut self) -> Field {
        self.advance(1);
        let distance = |node| match &self.stage {
            Stage::New => unreachable!("the flood has advanced"),
            Stage::Narrow(sweep) => sweep.distance(node).into(),
            Stage::Wide(sweep) => sweep.distance(node),
        };
        let mut links = Vec::new();
        for (link, start, end) in (0..self.basin.page_count()).flat_map(|page| self.basin.links_into(page)) {
            if distance(start) == distance(end) + u64::from(link_cost(link)) {
                self.hints.set(start.chunk(), start.local(), Hint::LINK);
                links.push((link.from, link.to));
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
}

/// Floods a basin of one chunk from these nodes, and returns its hints. The distances are left in `sweep`.
pub(super) fn flood_chunk(sweep: &mut Sweep<u32>, basin: &Basin, ends: &[Spot]) -> [Hint; CHUNK_TILES] {
    sweep.start(basin, ends);
    while sweep.advance(basin).is_some() {}
    Surroundings::rank(basin, sweep, 0)
}

fn started<D: Distance + Default>(basin: &Basin, ends: &[Spot]) -> Sweep<D> {
    let mut sweep = Sweep::default();
    sweep.start(basin, ends);
    sweep
}

/// Does one slice, unless a distance passes `limit`.
fn work<D: Distance>(sweep: &mut Sweep<D>, basin: &Basin, hints: &mut HintPages, ticks_left: u32, limit: D) -> bool {
    let progress = |sweep: &Sweep<D>, hints: &HintPages| sweep.reached_pages() * REACH_WORK + hints.len();
    let (total, done) = (basin.page_count() * (REACH_WORK + 1), progress(sweep, hints));
    let aim = done + (total - done).div_ceil(ticks_left as usize);
    while hints.len() < basin.page_count() && progress(sweep, hints) < aim {
        match sweep.advance(basin) {
            Some(distance) if distance > limit => return false,
            Some(_) => {}
            None => hints.push(&Surroundings::rank(basin, sweep, hints.len())),
        }
    }
    true
}
