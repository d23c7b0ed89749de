//! Answers many radius queries in one cell together.
//!
//! A query alone spends its time finding clusters, and on branches that cannot be predicted. Here the candidates for
//! all of them are gathered once. The queries are then halved again and again, each half keeping the candidates near
//! it, as in the dual-tree searches of Gray and Moore. At the end a [leaf](super::leaf) of a few queries tests one
//! short list, in loops of one length. Every step keeps the candidates' order, so one sort serves all the answers.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::answers::Sheet;
use super::leaf::Leaf;
use super::pool::{Pool, Window};
use super::probes::{Errand, Probe, Spread};
use super::region::Region;
use super::search::Search;
use super::{Filter, Query};
use crate::base::geometry::{Aabb, Bits, axes};
use crate::queries::spatial::eights::vectorised;
use crate::queries::spatial::layout::Cluster;

/// Fewer queries than this are quicker alone.
const MIN_PROBES: usize = 3;

/// The queries at hand, and working memory.
#[derive(Default)]
pub(super) struct Join {
    /// Each halving copies from one to the other.
    probes: [Vec<Probe>; 2],
    errands: Vec<Errand>,
    pool: Pool,
    leaf: Leaf,
    order: Vec<u64>,
    pending: Vec<Branch>,
    hits: Vec<u32>,
}

/// Probes that are still to be answered.
struct Branch {
    probes: Range<usize>,
    side: usize,
    /// A list that holds their candidates.
    candidates: Range<usize>,
}

/// What one run works on.
struct Task<'a> {
    clusters: &'a [&'a Cluster],
    origin: Bits,
    window: Window,
    /// The greatest.
    radius: i32,
    filters: &'a [Filter],
    is_ordered: bool,
}

impl Join {
    /// Adds queries, each at an offset from the corner of the cell.
    #[inline]
    pub fn extend(&mut self, queries: impl Iterator<Item = ([i32; 3], Errand)> + Clone) {
        let first = self.errands.len();
        self.errands.extend(queries.clone().map(|(_, errand)| errand));
        self.probes[0].extend(queries.enumerate().map(|(index, (at, _))| Probe { at, errand: (first + index) as u32 }));
    }

    /// Answers a query that a join cannot take.
    pub fn alone(&mut self, search: &mut Search<'_>, key: u32, query: &Query, sheet: &mut Sheet) {
        self.hits.clear();
        search.find(query, &mut self.hits);
        let mut writer = sheet.writer(self.hits.len());
        writer.room().copy_from_slice(&self.hits);
        writer.end_list(key, self.hits.len());
    }

    /// Answers the queries that were added, and forgets them. `origin` is the corner of their cell.
    pub fn run(&mut self, search: &mut Search<'_>, origin: Bits, filters: &[Filter], sheet: &mut Sheet) {
        let absolute = |offset: [i32; 3]| axes(|axis| origin[axis] + i64::from(offset[axis]));
        if self.errands.len() < MIN_PROBES {
            while let Some((probe, Errand { key, radius, filter })) = self.probes[0].pop().zip(self.errands.pop()) {
                let query = Query::new(Region::Ball { centre: absolute(probe.at), radius: radius.into() });
                self.alone(search, key, &query.filter(filters[filter as usize]), sheet);
            }
            return;
        }
        let radius = self.errands.iter().map(|errand| errand.radius).fold(0, i32::max);
        let spread = vectorised!(simd => Spread::of(simd, &self.probes[0]));
        let (window, height) = (spread.window(radius), absolute(spread.centres.low)[2]);
        let clusters = Region::Box(Aabb { low: absolute(window.low), high: absolute(window.high) }).walk(search.layout);
        let (mut is_deep, mut is_boxy) = (spread.centres.low[2] != spread.centres.high[2], false);
        for cluster in &clusters {
            is_deep |= (cluster.bounds().low[2] != height) | (cluster.bounds().high[2] != height);
            is_boxy |= cluster.has_extents;
            search.tally.tested += cluster.len() as u64;
        }
        let task = Task { clusters: &clusters, origin, window, radius, filters, is_ordered: search.is_ordered };
        let hits_before = sheet.len();
        self.probes[1].resize(self.errands.len().max(self.probes[1].len()), Probe::default());
        search.tally.tested += match (is_deep, is_boxy) {
            (false, false) => vectorised!(simd => self.answer::<_, false, false>(simd, &task, sheet)),
            (false, true) => vectorised!(simd => self.answer::<_, false, true>(simd, &task, sheet)),
            (true, false) => vectorised!(simd => self.answer::<_, true, false>(simd, &task, sheet)),
            (true, true) => vectorised!(simd => self.answer::<_, true, true>(simd, &task, sheet)),
        };
        search.tally.hits += (sheet.len() - hits_before) as u64;
        self.probes[0].clear();
        self.errands.clear();
    }

    /// Returns how many pairs it tested.
    #[inline(always)]
    fn answer<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        task: &Task<'_>,
        sheet: &mut Sheet,
    ) -> u64 {
        let is_filtered = task.filters != [Filter::ALL];
        let all = self.pool.gather::<S, DEEP, BOXY>(simd, task.clusters, task.origin, &task.window, is_filtered);
        if is_filtered || task.is_ordered {
            self.arrange(all.clone(), task);
        }
        let (mut start, mut tested) = (0, 0);
        while start < self.errands.len() {
            let (rest, filter_of) =
                (&self.probes[0][start..], |probe: &Probe| self.errands[probe.errand as usize].filter);
            let filter = filter_of(&rest[0]);
            let count =
                if task.filters.len() == 1 { rest.len() } else { rest.partition_point(|it| filter_of(it) == filter) };
            let candidates = match is_filtered || task.is_ordered {
                true => self.pool.pick::<DEEP, BOXY>(&self.order, &task.filters[filter as usize]),
                false => all.clone(),
            };
            self.pending.push(Branch { probes: start..start + count, side: 0, candidates });
            while let Some(branch) = self.pending.pop() {
                tested += self.descend::<S, DEEP, BOXY>(simd, branch, task.radius, sheet);
            }
            start += count;
        }
        tested
    }

    /// Halves a branch or answers it, and returns how many pairs it tested.
    #[inline(always)]
    fn descend<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        Branch { probes: range, side, mut candidates }: Branch,
        radius: i32,
        sheet: &mut Sheet,
    ) -> u64 {
        let [probes, halves] = self.probes.get_disjoint_mut([side, 1 - side]).expect("the sides differ");
        let (probes, halves) = (&probes[range.clone()], &mut halves[range.clone()]);
        let spread = Spread::of(simd, probes);
        let window = spread.window(radius);
        if probes.len() < self.errands.len() {
            candidates = self.pool.narrow::<S, DEEP, BOXY>(simd, candidates, &window);
        }
        if let Some(middle) = spread.halve(probes, radius, halves).map(|count| range.start + count) {
            let half = |probes| Branch { probes, side: 1 - side, candidates: candidates.clone() };
            self.pending.extend([half(middle..range.end), half(range.start..middle)]);
            return 0;
        }
        let (list, bits) =
            (self.pool.list(candidates), spread.bits[0] | spread.bits[1] | if DEEP { spread.bits[2] } else { 0 });
        self.leaf.answer::<S, DEEP, BOXY>(simd, (&list, &window), (probes, &self.errands), bits, sheet);
        (probes.len() * list.len) as u64
    }

    /// Orders the probes by filter, and the candidates by id if that is asked for.
    fn arrange(&mut self, all: Range<usize>, task: &Task<'_>) {
        self.probes[0].sort_unstable_by_key(|probe| self.errands[probe.errand as usize].filter);
        let list = self.pool.list(all);
        self.order.clear();
        self.order.extend((0..list.len).map(|index| u64::from(list.id(index)) << 32 | index as u64));
        if task.is_ordered {
            self.order.sort_unstable();
        }
    }
}
