//! Answers many radius queries in one cell together.
//!
//! A query alone spends its time finding clusters, and on branches that cannot be predicted. Here the candidates for
//! all of them are gathered once. The queries are then halved again and again, each half keeping the candidates near
//! it, as in the dual-tree searches of Gray and Moore. At the end a [leaf](super::leaf) of a few queries tests one
//! short list, in loops of one length. Every step keeps the candidates' order, so one sort serves all the answers.
//!
//! It only speeds things up.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::answers::HitBuffer;
use super::candidates::{CandidateStack, OffsetBox};
use super::leaf::Leaf;
use super::probes::{Probe, ProbeBounds, ProbeParameters};
use super::search::SpatialSearch;
use super::shape::QueryShape;
use super::{Filter, Query};
use crate::base::geometry::{Aabb, Bits, axes};
use crate::queries::spatial::layout::SpatialCluster;
use crate::queries::spatial::vectors::vectorised;

/// Fewer queries than this are quicker alone.
const MIN_PROBES: usize = 3;

/// The queries at hand, and working memory.
#[derive(Default)]
pub(super) struct Join {
    /// Two buffers. Each halving copies from one to the other.
    probes: [Vec<Probe>; 2],
    parameters: Vec<ProbeParameters>,
    stack: CandidateStack,
    leaf: Leaf,
    /// A key for each gathered candidate: its id in the high half, and its index in the low half.
    order: Vec<u64>,
    pending: Vec<JoinBranch>,
    hits: Vec<u32>,
}

/// Probes that are still to be answered.
struct JoinBranch {
    probes: Range<usize>,
    /// Which of the two buffers they are in.
    side: usize,
    /// A list that holds their candidates.
    candidates: Range<usize>,
}

/// What one run works on.
struct JoinInput<'a> {
    clusters: &'a [&'a SpatialCluster],
    origin: Bits,
    window: OffsetBox,
    /// The greatest radius of any query.
    radius: i32,
    filters: &'a [Filter],
    is_ordered: bool,
}

impl Join {
    /// Adds queries, each at an offset from the corner of the cell.
    #[inline]
    pub fn extend(&mut self, queries: impl Iterator<Item = ([i32; 3], ProbeParameters)> + Clone) {
        let first = self.parameters.len();
        self.parameters.extend(queries.clone().map(|(_, parameters)| parameters));
        self.probes[0]
            .extend(queries.enumerate().map(|(index, (at, _))| Probe { at, parameters: (first + index) as u32 }));
    }

    /// Answers a query that a join cannot take.
    pub fn alone(&mut self, search: &mut SpatialSearch<'_>, key: u32, query: &Query, buffer: &mut HitBuffer) {
        self.hits.clear();
        search.find(query, &mut self.hits);
        let mut writer = buffer.writer(self.hits.len());
        writer.room().copy_from_slice(&self.hits);
        writer.end_list(key, self.hits.len());
    }

    /// Answers the queries that were added, and forgets them. `origin` is the corner of their cell.
    pub fn run(&mut self, search: &mut SpatialSearch<'_>, origin: Bits, filters: &[Filter], buffer: &mut HitBuffer) {
        let absolute = |offset: [i32; 3]| axes(|axis| origin[axis] + i64::from(offset[axis]));
        if self.parameters.len() < MIN_PROBES {
            while let Some((probe, ProbeParameters { key, radius, filter })) =
                self.probes[0].pop().zip(self.parameters.pop())
            {
                let query = Query::new(QueryShape::Ball { centre: absolute(probe.at), radius: radius.into() });
                self.alone(search, key, &query.filter(filters[filter as usize]), buffer);
            }
            return;
        }
        let radius = self.parameters.iter().map(|parameters| parameters.radius).fold(0, i32::max);
        let bounds = vectorised!(simd => ProbeBounds::of(simd, &self.probes[0]));
        let (window, height) = (bounds.window(radius), absolute(bounds.centres.low)[2]);
        let clusters =
            QueryShape::Box(Aabb { low: absolute(window.low), high: absolute(window.high) }).walk(search.layout);
        let (mut is_deep, mut is_boxy) = (bounds.centres.low[2] != bounds.centres.high[2], false);
        for cluster in &clusters {
            is_deep |= (cluster.bounds().low[2] != height) | (cluster.bounds().high[2] != height);
            is_boxy |= cluster.has_extents;
            search.counts.tested += cluster.len() as u64;
        }
        let input = JoinInput { clusters: &clusters, origin, window, radius, filters, is_ordered: search.is_ordered };
        let hits_before = buffer.len();
        self.probes[1].resize(self.parameters.len().max(self.probes[1].len()), Probe::default());
        search.counts.tested += match (is_deep, is_boxy) {
            (false, false) => vectorised!(simd => self.answer::<_, false, false>(simd, &input, buffer)),
            (false, true) => vectorised!(simd => self.answer::<_, false, true>(simd, &input, buffer)),
            (true, false) => vectorised!(simd => self.answer::<_, true, false>(simd, &input, buffer)),
            (true, true) => vectorised!(simd => self.answer::<_, true, true>(simd, &input, buffer)),
        };
        search.counts.hits += (buffer.len() - hits_before) as u64;
        self.probes[0].clear();
        self.parameters.clear();
    }

    /// Returns how many pairs it tested.
    #[inline(always)]
    fn answer<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        input: &JoinInput<'_>,
        buffer: &mut HitBuffer,
    ) -> u64 {
        let is_filtered = input.filters != [Filter::ALL];
        let all = self.stack.gather::<S, DEEP, BOXY>(simd, input.clusters, input.origin, &input.window, is_filtered);
        if is_filtered || input.is_ordered {
            self.arrange(all.clone(), input);
        }
        let (mut start, mut tested) = (0, 0);
        while start < self.parameters.len() {
            let (rest, filter_of) =
                (&self.probes[0][start..], |probe: &Probe| self.parameters[probe.parameters as usize].filter);
            let filter = filter_of(&rest[0]);
            let count =
                if input.filters.len() == 1 { rest.len() } else { rest.partition_point(|it| filter_of(it) == filter) };
            let candidates = match is_filtered || input.is_ordered {
                true => self.stack.pick::<DEEP, BOXY>(&self.order, &input.filters[filter as usize]),
                false => all.clone(),
            };
            self.pending.push(JoinBranch { probes: start..start + count, side: 0, candidates });
            while let Some(branch) = self.pending.pop() {
                tested += self.descend::<S, DEEP, BOXY>(simd, branch, input.radius, buffer);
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
        JoinBranch { probes: range, side, mut candidates }: JoinBranch,
        radius: i32,
        buffer: &mut HitBuffer,
    ) -> u64 {
        let [probes, halves] = self.probes.get_disjoint_mut([side, 1 - side]).expect("the sides differ");
        let (probes, halves) = (&probes[range.clone()], &mut halves[range.clone()]);
        let bounds = ProbeBounds::of(simd, probes);
        let window = bounds.window(radius);
        if probes.len() < self.parameters.len() {
            candidates = self.stack.narrow::<S, DEEP, BOXY>(simd, candidates, &window);
        }
        if let Some(middle) = bounds.halve(probes, radius, halves).map(|count| range.start + count) {
            let half = |probes| JoinBranch { probes, side: 1 - side, candidates: candidates.clone() };
            self.pending.extend([half(middle..range.end), half(range.start..middle)]);
            return 0;
        }
        let (list, bits) =
            (self.stack.list(candidates), bounds.bits[0] | bounds.bits[1] | if DEEP { bounds.bits[2] } else { 0 });
        self.leaf.answer::<S, DEEP, BOXY>(simd, (&list, &window), (probes, &self.parameters), bits, buffer);
        (probes.len() * list.len) as u64
    }

    /// Orders the probes by filter, and the candidates by id if that is asked for.
    fn arrange(&mut self, all: Range<usize>, input: &JoinInput<'_>) {
        self.probes[0].sort_unstable_by_key(|probe| self.parameters[probe.parameters as usize].filter);
        let list = self.stack.list(all);
        self.order.clear();
        self.order.extend((0..list.len).map(|index| u64::from(list.id(index)) << 32 | index as u64));
        if input.is_ordered {
            self.order.sort_unstable();
        }
    }
}
