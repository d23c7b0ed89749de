//! A flood on the CPU, in slices: first the distances from its ends, then each page's hints.

use std::array;

use throng_jobs::{Executor, Work};

use super::ranks::Surroundings;
use super::sweep::{Distance, Sweep};
use super::{Basin, Field, Input, Link, Node, UNREACHED, hint};
use crate::load::Load;
use crate::twin::Twin;
use crate::{CHUNK_TILES, KernelKind};

/// Beyond this, the next chunk's distances might not fit 32 bits. Only a vast maze of costly ground gets so far.
pub(crate) const NARROW_LIMIT: u32 = u32::FAR / 2;

/// So many pages are worth ranking on all threads, and their hints fit the cache.
const RANKED_AT_ONCE: usize = 128;

/// A resumable flood.
#[derive(Debug)]
pub struct Flood<B> {
    pub(super) input: Input<B>,
    pub(super) stage: Stage,
    pub(super) hints: hint::Pages,
    pub(super) links: Vec<Link>,
    pub(super) distances: Vec<[u64; CHUNK_TILES]>,
}

#[derive(Debug)]
pub(super) enum Stage {
    New,
    Narrow(Sweep<u32>),
    Wide(Sweep<u64>),
    #[cfg(feature = "gpu")]
    Answered,
}

impl<B: Basin> Flood<B> {
    pub(crate) fn new(input: Input<B>) -> Self {
        let hints = hint::Pages::with_capacity(input.basin.has_diagonals(), input.page_count());
        Self { input, stage: Stage::New, hints, links: Vec::new(), distances: Vec::new() }
    }
}

impl<B: Basin> Twin for Flood<B> {
    fn load(&self) -> Load {
        Load { kind: KernelKind::Distance, size: self.input.page_count(), is_awaited: self.input.is_awaited }
    }
}

impl<B: Basin> Work for Flood<B> {
    type Output = Field<B>;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let Self { input: Input { basin, ends, .. }, stage, hints, .. } = self;
        if let Stage::New = stage {
            *stage = Stage::Narrow(started(basin, ends));
        }
        if let Stage::Narrow(sweep) = stage
            && !work(sweep, basin, hints, (executor, ticks_left), NARROW_LIMIT)
        {
            *stage = Stage::Wide(started(basin, ends));
        }
        if let Stage::Wide(sweep) = stage {
            work(sweep, basin, hints, (executor, ticks_left), u64::FAR);
        }
    }

    fn finish(mut self, executor: &Executor) -> Field<B> {
        self.advance(executor, 1);
        let Self { input, stage, mut hints, links, distances } = self;
        let (links, distances) = match &stage {
            Stage::Narrow(sweep) => findings(sweep, &input),
            Stage::Wide(sweep) => findings(sweep, &input),
            _ => (links, distances),
        };
        links.iter().for_each(|link| hints.set(link.start, hint::LINK));
        input.ends.iter().for_each(|&end| hints.set(end, hint::END));
        Field { basin: input.basin, hints, links, distances }
    }
}

/// Floods basins of one page, one after another in the same memory.
#[derive(Debug, Default)]
pub struct PageFlood(Sweep<u32>);

impl PageFlood {
    /// The hints towards `ends`. Neither links nor the ends themselves are marked.
    pub fn run(&mut self, basin: &impl Basin, ends: &[Node]) -> [u16; CHUNK_TILES] {
        self.0.start(basin, ends);
        while self.0.advance(basin).is_some() {}
        Surroundings::rank(basin, &self.0, 0)
    }

    /// The distance of a tile in the last run, or [`FAR`](super::FAR).
    #[inline]
    pub fn distance(&self, local: usize) -> u32 {
        self.0.distance(Node::new(0, local))
    }
}

fn started<D: Distance + Default>(basin: &impl Basin, ends: &[Node]) -> Sweep<D> {
    let mut sweep = Sweep::default();
    sweep.start(basin, ends);
    sweep
}

/// Does one slice, unless a distance passes `limit`.
fn work<D: Distance>(
    sweep: &mut Sweep<D>,
    basin: &impl Basin,
    hints: &mut hint::Pages,
    (executor, ticks_left): (&Executor, u32),
    limit: D,
) -> bool {
    // Reaching a page takes about as long as ranking it.
    let progress = |sweep: &Sweep<D>, hints: &hint::Pages| sweep.reached_pages() + hints.page_count();
    let (total, done) = (basin.page_count() * 2, progress(sweep, hints));
    let aim = done + (total - done).div_ceil(ticks_left as usize);
    while progress(sweep, hints) < aim {
        match sweep.advance(basin) {
            Some(distance) if distance > limit => return false,
            Some(_) => {}
            None => break,
        }
    }
    let last = aim.saturating_sub(sweep.reached_pages()).min(basin.page_count());
    for first in (hints.page_count()..last).step_by(RANKED_AT_ONCE) {
        let (count, rank) =
            (RANKED_AT_ONCE.min(last - first), |offset| Surroundings::rank(basin, sweep, first + offset));
        if count < RANKED_AT_ONCE {
            (0..count).for_each(|offset| hints.push(&rank(offset)));
        } else {
            executor.map(count, rank).iter().for_each(|page| hints.push(page));
        }
    }
    true
}

/// The links that a finished sweep takes, and its distances if they are wanted.
fn findings<D: Distance, B: Basin>(sweep: &Sweep<D>, input: &Input<B>) -> (Vec<Link>, Vec<[u64; CHUNK_TILES]>) {
    let pages = 0..input.page_count();
    let is_taken = |link: &Link| {
        let onward = sweep.distance(link.end);
        onward != D::FAR && sweep.distance(link.start) == onward + u32::from(link.cost).into()
    };
    let links = pages.clone().flat_map(|page| input.basin.links_into(page)).filter(is_taken);
    let distance = |node| Some(sweep.distance(node)).filter(|&it| it != D::FAR).map_or(UNREACHED, D::into);
    let kept = pages.filter(|_| input.keeps_distances);
    (links.collect(), kept.map(|page| array::from_fn(|local| distance(Node::new(page, local)))).collect())
}
