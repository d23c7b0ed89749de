//! Answers many radius queries in one cell together.
//!
//! A query alone spends its time finding clusters, and on branches that cannot be predicted. Here the candidates for
//! all of them are gathered once. The queries are then halved again and again, each half keeping the candidates near
//! it, as in the dual-tree searches of Gray and Moore. At the end a [leaf](super::leaf) of a few queries tests one
//! short list, in loops of one length. Every step keeps the candidates' order, so one sort serves all the answers.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x4};
use smallvec::SmallVec;

use super::answers::Sheet;
use super::leaf::Leaf;
use super::pool::{Pool, Window};
use super::region::Region;
use super::search::Search;
use super::{Filter, Query};
use crate::spatial::geometry::{Aabb, Bits, CellGrid, axes};
use crate::spatial::layout::Cluster;

/// Fewer queries than this are quicker alone.
const MIN_PROBES: usize = 3;

/// Halving so few queries saves less than it costs.
const LEAF_PROBES: usize = 24;

/// One query.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Probe {
    /// From the corner of its cell, and at most a cell outside that.
    pub at: [i32; 3],
    pub radius: i32,
    pub key: u32,
    /// An index.
    pub filter: u32,
}

impl Probe {
    /// None unless a join can take it. Up to this, the offsets of all in the clusters that it touches fit 32 bits.
    #[inline]
    pub fn radius(radius: i64) -> Option<i32> {
        (0..=CellGrid::MAX_LENGTH.0 / 2).contains(&radius).then_some(radius as i32)
    }
}

/// The queries at hand, and working memory.
#[derive(Default)]
pub(super) struct Join {
    pub probes: Vec<Probe>,
    pool: Pool,
    leaf: Leaf,
    order: Vec<u64>,
    /// Probes still to be answered, with a list that holds their candidates.
    pending: Vec<(Range<usize>, Range<usize>)>,
    hits: Vec<u32>,
}

/// Where some probes are.
struct Spread {
    centres: Window,
    radius: i32,
}

/// What one run works on.
struct Task<'a> {
    clusters: &'a [&'a Cluster],
    origin: Bits,
    window: Window,
    filters: &'a [Filter],
    is_ordered: bool,
}

impl Join {
    /// Answers a query that is no probe.
    pub fn alone(&mut self, search: &mut Search<'_>, key: u32, query: &Query, sheet: &mut Sheet) {
        self.hits.clear();
        search.find(query, &mut self.hits);
        sheet.add_slice(key, &self.hits);
    }

    /// Answers the probes, and forgets them.
    pub fn run(&mut self, search: &mut Search<'_>, origin: Bits, filters: &[Filter], sheet: &mut Sheet) {
        let absolute = |offset: [i32; 3]| axes(|axis| origin[axis] + i64::from(offset[axis]));
        if self.probes.len() < MIN_PROBES {
            while let Some(Probe { at, radius, key, filter }) = self.probes.pop() {
                let query = Query::new(Region::Ball { centre: absolute(at), radius: radius.into() });
                self.alone(search, key, &query.filter(filters[filter as usize]), sheet);
            }
            return;
        }
        let level = Level::new();
        let spread = dispatch!(level, simd => Spread::of(simd, &self.probes));
        let (window, height) = (spread.window(), absolute(spread.centres.low)[2]);
        let (mut is_deep, mut is_boxy) = (spread.centres.low[2] != spread.centres.high[2], false);
        let mut clusters = SmallVec::<[_; 64]>::new();
        Region::Box(Aabb { low: absolute(window.low), high: absolute(window.high) }).walk(
            search.layout,
            &mut |cluster| {
                let bounds = cluster.bounds();
                is_deep |= bounds.low[2] != height || bounds.high[2] != height;
                is_boxy |= cluster.has_extents;
                search.tally.tested += cluster.len() as u64;
                clusters.push(cluster);
            },
        );
        let task = Task { clusters: &clusters, origin, window, filters, is_ordered: search.is_ordered };
        let hits_before = sheet.len();
        search.tally.tested += match (is_deep, is_boxy) {
            (false, false) => dispatch!(level, simd => self.answer::<_, false, false>(simd, &task, sheet)),
            (false, true) => dispatch!(level, simd => self.answer::<_, false, true>(simd, &task, sheet)),
            (true, false) => dispatch!(level, simd => self.answer::<_, true, false>(simd, &task, sheet)),
            (true, true) => dispatch!(level, simd => self.answer::<_, true, true>(simd, &task, sheet)),
        };
        search.tally.hits += (sheet.len() - hits_before) as u64;
        self.probes.clear();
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
        let count = self.pool.gather::<S, DEEP, BOXY>(simd, task.clusters, task.origin, &task.window, is_filtered);
        if is_filtered || task.is_ordered {
            self.arrange(count, task);
        }
        let (mut start, mut tested) = (0, 0);
        while let Some(&Probe { filter, .. }) = self.probes.get(start) {
            let end = start + self.probes[start..].partition_point(|probe| probe.filter == filter);
            let candidates = match is_filtered || task.is_ordered {
                true => self.pool.pick::<DEEP, BOXY>(&self.order, &task.filters[filter as usize]),
                false => 0..count,
            };
            self.pending.push((start..end, candidates));
            start = end;
            while let Some((range, mut candidates)) = self.pending.pop() {
                let is_whole = range.len() == self.probes.len();
                let probes = &mut self.probes[range.clone()];
                let spread = Spread::of(simd, probes);
                if !is_whole {
                    candidates = self.pool.narrow::<S, DEEP, BOXY>(simd, candidates, &spread.window());
                }
                if let Some(middle) = spread.halve(probes).map(|count| range.start + count) {
                    self.pending.extend([(middle..range.end, candidates.clone()), (range.start..middle, candidates)]);
                } else {
                    tested += (probes.len() * candidates.len()) as u64;
                    self.leaf.answer::<S, DEEP, BOXY>(simd, &self.pool, candidates, &spread.window(), probes, sheet);
                }
            }
        }
        tested
    }

    /// Orders the probes by filter, and the candidates by id if that is asked for.
    fn arrange(&mut self, count: usize, task: &Task<'_>) {
        self.probes.sort_unstable_by_key(|probe| probe.filter);
        self.order.clear();
        self.order
            .extend(self.pool.ids[..count].iter().zip(0..).map(|(&id, index)| u64::from(id as u32) << 32 | index));
        if task.is_ordered {
            self.order.sort_unstable();
        }
    }
}

impl Spread {
    #[inline(always)]
    fn of<S: Simd>(simd: S, probes: &[Probe]) -> Spread {
        let (mut low, mut high) = (i32x4::splat(simd, i32::MAX), i32x4::splat(simd, i32::MIN));
        for &Probe { at: [x, y, z], radius, .. } in probes {
            let probe = i32x4::load_array(simd, [x, y, z, radius]);
            (low, high) = (low.min(probe), high.max(probe));
        }
        let (low, high) = (low.to_array(), high.to_array());
        Spread { centres: Window { low: axes(|axis| low[axis]), high: axes(|axis| high[axis]) }, radius: high[3] }
    }

    #[inline(always)]
    fn window(&self) -> Window {
        let Window { low, high } = self.centres;
        Window { low: axes(|axis| low[axis] - self.radius), high: axes(|axis| high[axis] + self.radius) }
    }

    /// Puts those below the middle of the longest side first, and returns how many they are, if that is worth doing.
    #[inline(always)]
    fn halve(&self, probes: &mut [Probe]) -> Option<usize> {
        let Window { low, high } = self.centres;
        let sides = axes(|axis| high[axis] - low[axis]);
        let axis = if sides[0] >= sides[1].max(sides[2]) { 0 } else { 1 + usize::from(sides[2] > sides[1]) };
        if probes.len() <= LEAF_PROBES || sides[axis] <= self.radius / 2 {
            return None;
        }
        let (middle, mut count) = (low[axis] + sides[axis] / 2, 0);
        for index in 0..probes.len() {
            let is_low = probes[index].at[axis] <= middle;
            probes.swap(index, count);
            count += usize::from(is_low);
        }
        Some(count)
    }
}
