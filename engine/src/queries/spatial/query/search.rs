//! Answers one query.

use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::shape::QueryShape;
use super::{Filter, Query, QueryCounters, QueryCounts};
use crate::base::direction::set_bits;
use crate::base::geometry::{Aabb, Bits};
use crate::queries::spatial::layout::{LooseGrid, SpatialCluster, population};

/// What all queries of one call share, on whichever threads they run.
#[derive(Clone, Copy)]
pub(super) struct Searcher<'a> {
    pub layout: &'a LooseGrid,
    pub filter: &'a Filter,
    pub is_ordered: bool,
    pub query_counters: &'a QueryCounters,
}

impl Searcher<'_> {
    /// Lets `work` make queries, and adds what they tested and found to the counters once.
    pub fn run<R>(self, work: impl FnOnce(&mut SpatialSearch<'_>) -> R) -> R {
        let Searcher { layout, filter, is_ordered, query_counters } = self;
        let mut search = SpatialSearch { layout, filter, is_ordered, counts: QueryCounts::default() };
        let result = work(&mut search);
        query_counters.add(search.counts);
        result
    }
}

/// Answers queries one at a time, on one thread.
pub(super) struct SpatialSearch<'a> {
    pub layout: &'a LooseGrid,
    /// For queries that have none of their own.
    pub filter: &'a Filter,
    pub is_ordered: bool,
    pub counts: QueryCounts,
}

impl SpatialSearch<'_> {
    /// Appends the hits.
    pub fn find<Id: bytemuck::Pod + Ord>(&mut self, query: &Query, hits: &mut Vec<Id>) {
        let start = hits.len();
        if let Some(ranked) = self.ranked(query) {
            hits.extend(ranked.into_iter().map(bytemuck::cast::<u32, Id>));
        } else {
            self.scan(query, |cluster, lanes| {
                hits.reserve(lanes.count_ones() as usize);
                hits.extend(set_bits(lanes).map(|lane| bytemuck::cast::<u32, Id>(cluster.ids[lane])));
            });
            if self.is_ordered || hits.len() - start > query.limit {
                hits[start..].sort_unstable();
                hits.truncate(start.saturating_add(query.limit));
            }
        }
        self.counts.hits += (hits.len() - start) as u64;
    }

    pub fn count(&mut self, query: &Query) -> usize {
        let count = self.ranked(query).map(|ranked| ranked.len()).unwrap_or_else(|| {
            let mut count = 0;
            self.scan(query, |_, lanes| count += lanes.count_ones() as usize);
            count.min(query.limit)
        });
        self.counts.hits += count as u64;
        count
    }

    fn scan(&mut self, query: &Query, mut visit: impl FnMut(&SpatialCluster, u64)) {
        for &cluster in &query.shape.walk(self.layout) {
            visit(cluster, self.test(query, &query.shape, cluster));
        }
    }

    #[inline]
    fn test(&mut self, query: &Query, shape: &QueryShape, cluster: &SpatialCluster) -> u64 {
        self.counts.tested += cluster.len() as u64;
        query.filter.as_ref().unwrap_or(self.filter).admitted(cluster, shape.lanes(cluster, self.layout.skin))
    }

    /// The hits of a query whose order is not that of the ids.
    fn ranked(&mut self, query: &Query) -> Option<Vec<u32>> {
        let skin = self.layout.skin;
        match query.shape {
            QueryShape::Ray(ray) => Some(self.best(query, &query.shape, |aabb| Some(ray.clip(&aabb.widened(skin))?.0))),
            QueryShape::Ball { centre, radius } if query.is_ranked => Some(self.nearest(query, centre, radius)),
            _ => None,
        }
    }

    /// Looks in ever larger balls, until one holds enough.
    fn nearest(&mut self, query: &Query, centre: Bits, max_radius: i64) -> Vec<u32> {
        let (layout, Aabb { low, high }) = (self.layout, self.layout.grid.inside);
        let farthest = (0..3).map(|axis| (centre[axis] - low[axis]).max(high[axis] - centre[axis])).sum();
        let max_radius = max_radius.min(farthest);
        let cell = layout.grid.key(layout.grid.nearest_cell(centre));
        // The first radius is a guess from the density of the cell. Only the speed depends on it.
        let share = (query.limit as f64 + 2.0) / (population(layout.in_cell(cell)) + 1) as f64;
        let mut reach = (layout.grid.side as f64 * share.sqrt().min(2.0) * 0.7) as i64 + 1;
        let to_grid = layout.grid.inside.distance_squared(centre).isqrt() as i64;
        loop {
            let radius = (to_grid + reach).min(max_radius);
            let found =
                self.best(query, &QueryShape::Ball { centre, radius }, |aabb| Some(aabb.distance_squared(centre)));
            if found.len() == query.limit || radius == max_radius {
                return found;
            }
            // With no hit at all, the guess was wrong by far, as when the filter refuses a crowd.
            reach = reach.saturating_mul(if found.is_empty() { 12 } else { 3 });
        }
    }

    /// The first hits by rank and then by id. A box must not rank below a box that contains it, so that a cluster's
    /// rank is a lower bound for its items.
    fn best<Rank: Ord>(&mut self, query: &Query, shape: &QueryShape, rank: impl Fn(Aabb) -> Option<Rank>) -> Vec<u32> {
        let (touched, filter) = (shape.walk(self.layout), query.filter.as_ref().unwrap_or(self.filter));
        let admitted = touched.iter().filter(|cluster| filter.may_admit(cluster));
        let mut clusters: SmallVec<[_; 16]> = admitted.filter_map(|&it| Some((rank(it.bounds())?, it))).collect();
        clusters.sort_unstable_by(|a: &(Rank, _), b| a.0.cmp(&b.0));
        let mut best = BinaryHeap::with_capacity(query.limit.min(32));
        for (least, cluster) in clusters {
            if best.len() == query.limit && best.peek().is_none_or(|(worst, _)| *worst < least) {
                break;
            }
            let lanes = set_bits(self.test(query, shape, cluster));
            for hit in lanes.filter_map(|lane| Some((rank(cluster.bounds_of(lane))?, cluster.ids[lane]))) {
                if best.len() < query.limit {
                    best.push(hit);
                } else if let Some(mut worst) = best.peek_mut().filter(|worst| hit < **worst) {
                    *worst = hit;
                }
            }
        }
        best.into_sorted_vec().into_iter().map(|(_, id)| id).collect()
    }
}
