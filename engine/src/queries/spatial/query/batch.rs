//! Answers any queries in parallel. They are taken by place, so that neighbours find their clusters in the cache, and
//! radius queries share a join.

use throng_jobs::{Scratch, Work};
use throng_shaders::Compute;

use super::answers::Sheet;
use super::join::Join;
use super::probes::Errand;
use super::region::Region;
use super::search::Search;
use super::{Answers, Filter, Query, Space};
use crate::base::geometry::axes;
use crate::queries::spatial::Member;
use crate::queries::spatial::layout::Keying;

/// Queries that one thread takes at a time.
const PIECE_QUERIES: usize = 512;

/// Queries with further filters are answered singly.
const MAX_FILTERS: usize = 16;

#[derive(Default)]
struct Desk {
    join: Join,
    filters: Vec<Filter>,
}

pub(super) fn find_all<Id: Member>(space: &Space<'_, Id>, queries: &[Query], answers: &mut Answers<u32, Id>) {
    let layout = space.source.for_batch();
    let (grid, keying) = (&layout.grid, Keying::new(&layout.grid));
    let keys = space.executor.map(queries.len(), |index| {
        let (bounds, inside) = (queries[index].region.bounds(layout), grid.inside);
        let middle =
            axes(|axis| bounds.low[axis].midpoint(bounds.high[axis]).clamp(inside.low[axis], inside.high[axis]));
        let (cell, at) = grid.locate(middle).expect("it was pressed into the grid");
        if keying.has_cell { keying.key(cell, at) } else { cell }
    });
    let order = Compute::cpu().sort(keys).finish(space.executor).order;
    let (pieces, desks): (Vec<_>, _) = (order.chunks(PIECE_QUERIES).collect(), Scratch::<Desk>::new());
    answers.reset(pieces.len());
    space.executor.for_each(&mut answers.sheets, |piece, sheet| {
        desks.with(|desk| space.search(layout, |search| desk.answer(search, queries, pieces[piece], sheet)));
    });
    answers.index();
}

impl Desk {
    fn answer(&mut self, search: &mut Search<'_>, queries: &[Query], piece: &[u32], sheet: &mut Sheet) {
        piece.iter().for_each(|&key| crate::base::prefetch::prefetch_all(&queries[key as usize]));
        let (grid, mut group_cell) = (&search.layout.grid, 0);
        self.filters.clear();
        for &key in piece {
            let query = &queries[key as usize];
            if let Some((cell, at, errand)) = self.probe(search, query, key) {
                if cell != group_cell {
                    self.join.run(search, grid.corner_of_key(group_cell), &self.filters, sheet);
                }
                group_cell = cell;
                self.join.extend([(at, errand)].into_iter());
            } else {
                self.join.alone(search, key, query, sheet);
            }
        }
        self.join.run(search, grid.corner_of_key(group_cell), &self.filters, sheet);
    }

    /// A query's cell, its offset there and the rest, if a join can take it.
    fn probe(&mut self, search: &Search<'_>, query: &Query, key: u32) -> Option<(u32, [i32; 3], Errand)> {
        let Query { region: Region::Ball { centre, radius }, is_ranked: false, limit: usize::MAX, filter } = query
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
        Some((cell, at, Errand { key, radius: Errand::radius(*radius)?, filter: filter as u32 }))
    }
}
