//! Answers one query.

use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::region::Region;
use super::{Filter, Query, Tally};
use crate::base::direction::set_bits;
use crate::base::geometry::{Aabb, Bits};
use crate::queries::spatial::layout::{Cluster, Layout};

pub(super) struct Search<'a> {
    pub layout: &'a Layout,
    /// For queries that have none of their own.
    pub filter: &'a Filter,
    pub is_ordered: bool,
    pub tally: Tally,
}

impl Search<'_> {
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
        self.tally.hits += (hits.len() - start) as u64;
    }

    pub fn count(&mut self, query: &Query) -> usize {
        let count = self.ranked(query).map(|ranked| ranked.len()).unwrap_or_else(|| {
            let mut count = 0;
            self.scan(query, |_, lanes| count += lanes.count_ones() as usize);
            count.min(query.limit)
        });
        self.tally.hits += count as u64;
        count
    }

    fn scan(&mut self, query: &Query, mut visit: impl FnMut(&Cluster, u64)) {
        for &cluster in &query.region.walk(self.layout) {
            visit(cluster, self.test(query, &query.region, cluster));
        }
    }

    #[inline]
    fn test(&mut self, query: &Query, region: &Region, cluster: &Cluster) -> u64 {
        self.tally.tested += cluster.len() as u64;
        query.filter.as_ref().unwrap_or(self.filter).sift(cluster, region.lanes(cluster, self.layout.skin))
    }

    /// The hits of a query whose order is not that of the ids.
    fn ranked(&mut self, query: &Query) -> Option<Vec<u32>> {
        let skin = self.layout.skin;
        match query.region {
            Region::Ray(ray) => Some(self.best(query, &query.region, |aabb| Some(ray.clip(&aabb.widened(skin))?.0))),
            Region::Ball { centre, radius } if query.is_ranked => Some(self.nearest(query, centre, radius)),
            _ => None,
        }
    }

    /// Looks in ever larger balls, until one holds enough.
    fn nearest(&mut self, query: &Query, centre: Bits, max_radius: i64) -> Vec<u32> {
        let (layout, Aabb { low, high }) = (self.layout, self.layout.grid.inside);
        let farthest = (0..3).map(|axis| (centre[axis] - low[axis]).max(high[axis] - centre[axis])).sum();
        let max_radius = max_radius.min(farthest);
        let cell = layout.grid.key(layout.grid.nearest_cell(centre));
        let population: usize = layout.in_cell(cell).map(|(_, cluster)| cluster.len()).sum();
        // Only the speed depends on this guess.
        let share = (query.limit as f64 + 2.0) / (population + 1) as f64;
        let mut reach = (layout.grid.side as f64 * share.sqrt().min(2.0) * 0.7) as i64 + 1;
        let to_grid = layout.grid.inside.distance_squared(centre).isqrt() as i64;
        loop {
            let radius = (to_grid + reach).min(max_radius);
            let found = self.best(query, &Region::Ball { centre, radius }, |aabb| Some(aabb.distance_squared(centre)));
            if found.len() == query.limit || radius == max_radius {
                return found;
            }
            reach *= 3;
        }
    }

    /// The lowest in rank and then in id. No box may rank below one that holds it.
    fn best<Rank: Ord>(&mut self, query: &Query, region: &Region, rank: impl Fn(Aabb) -> Option<Rank>) -> Vec<u32> {
        let touched = region.walk(self.layout);
        let mut clusters: SmallVec<[_; 16]> = touched.iter().filter_map(|&it| Some((rank(it.bounds())?, it))).collect();
        clusters.sort_unstable_by(|a: &(Rank, _), b| a.0.cmp(&b.0));
        let mut best = BinaryHeap::with_capacity(query.limit.min(32));
        for (least, cluster) in clusters {
            if best.len() == query.limit && best.peek().is_none_or(|(worst, _)| *worst < least) {
                break;
            }
            let lanes = set_bits(self.test(query, region, cluster));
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
