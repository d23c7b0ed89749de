//! Answers any queries in parallel. They are sorted by place, so that neighbours find their clusters in the cache, and
//! radius queries share a join. It only speeds things up.

use throng_jobs::{Executor, Scratch, Work};
use throng_shaders::Compute;

use super::answers::HitBuffer;
use super::join::Join;
use super::probes::ProbeParameters;
use super::search::{Searcher, SpatialSearch};
use super::shape::QueryShape;
use super::{Answers, Filter, Query};
use crate::base::geometry::axes;
use crate::queries::spatial::Member;
use crate::queries::spatial::layout::SortKeys;

/// Queries that one thread takes at a time.
const PIECE_QUERIES: usize = 512;

/// A join takes at most so many different filters. Queries with yet others are answered singly.
const MAX_FILTERS: usize = 16;

/// The working memory of one thread.
#[derive(Default)]
struct BatchWorker {
    join: Join,
    filters: Vec<Filter>,
}

pub(super) fn find_all<Id: Member>(
    searcher: Searcher<'_>,
    executor: &Executor,
    queries: &[Query],
    answers: &mut Answers<u32, Id>,
) {
    let layout = searcher.layout;
    let (grid, sort_keys) = (&layout.grid, SortKeys::new(&layout.grid));
    let keys = executor.map(queries.len(), |index| {
        let (bounds, inside) = (queries[index].shape.bounds(layout), grid.inside);
        let middle =
            axes(|axis| bounds.low[axis].midpoint(bounds.high[axis]).clamp(inside.low[axis], inside.high[axis]));
        let (cell, at) = grid.locate(middle).expect("it was clamped to the grid");
        if sort_keys.has_cell { sort_keys.key(cell, at) } else { cell }
    });
    let order = Compute::cpu().sort(keys).finish(executor).order;
    let (pieces, processors): (Vec<_>, _) = (order.chunks(PIECE_QUERIES).collect(), Scratch::<BatchWorker>::new());
    answers.reset(pieces.len());
    executor.for_each(&mut answers.buffers, |piece, buffer| {
        processors.with(|worker| searcher.run(|search| worker.answer(search, queries, pieces[piece], buffer)));
    });
    answers.index();
}

impl BatchWorker {
    fn answer(&mut self, search: &mut SpatialSearch<'_>, queries: &[Query], piece: &[u32], buffer: &mut HitBuffer) {
        piece.iter().for_each(|&key| crate::base::prefetch::prefetch_all(&queries[key as usize]));
        let (grid, mut group_cell) = (&search.layout.grid, 0);
        self.filters.clear();
        for &key in piece {
            let query = &queries[key as usize];
            if let Some((cell, at, parameters)) = self.probe(search, query, key) {
                if cell != group_cell {
                    self.join.run(search, grid.corner_of_key(group_cell), &self.filters, buffer);
                }
                group_cell = cell;
                self.join.extend([(at, parameters)].into_iter());
            } else {
                self.join.alone(search, key, query, buffer);
            }
        }
        self.join.run(search, grid.corner_of_key(group_cell), &self.filters, buffer);
    }

    /// A query's cell, the offset of its centre there and its parameters, if a join can take it.
    fn probe(
        &mut self,
        search: &SpatialSearch<'_>,
        query: &Query,
        key: u32,
    ) -> Option<(u32, [i32; 3], ProbeParameters)> {
        let Query { shape: QueryShape::Ball { centre, radius }, is_ranked: false, limit: usize::MAX, filter } = query
        else {
            return None;
        };
        let (filter, (cell, at)) = (filter.as_ref().unwrap_or(search.filter), search.layout.grid.locate(*centre)?);
        let filter = self.filters.iter().position(|other| other == filter).or_else(|| {
            (self.filters.len() < MAX_FILTERS).then(|| {
                self.filters.push(*filter);
                self.filters.len() - 1
            })
        })?;
        Some((cell, at, ProbeParameters { key, radius: ProbeParameters::radius(*radius)?, filter: filter as u32 }))
    }
}
