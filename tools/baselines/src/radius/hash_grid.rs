//! A hash grid. It takes its queries in the order of its cells, so that they hit the cache.

use rustc_hash::FxHashMap;
use throng_jobs::{Executor, Scratch};

use super::Movers;

/// A hash map from cells of one radius to lists. A cell's nine lists are looked up once for all that are in it.
#[derive(Debug, Default)]
pub struct HashGrid(FxHashMap<[i32; 2], Vec<Mover>>);

impl HashGrid {
    /// Is filled afresh, which is quicker than moving every point, and hands each one's neighbours to `visit`.
    pub fn tick(&mut self, movers: &Movers, executor: &Executor, visit: impl Fn(u32, &[u32]) + Sync) {
        self.0.values_mut().for_each(Vec::clear);
        for (&at, id) in movers.floats.iter().zip(0..) {
            self.0.entry(at.map(|it| (it / movers.radius) as i32)).or_default().push(Mover { at, id });
        }
        let mut cells: Vec<_> =
            self.0.iter().filter(|(_, list)| !list.is_empty()).map(|(&at, list)| (at, list)).collect();
        cells.sort_unstable_by_key(|&([x, y], _)| (y as u64) << 32 | x as u64);
        in_runs(executor, &cells, |run, hits| {
            for &([x, y], centres) in run {
                let list = |index: usize| self.0.get(&[x + index as i32 % 3 - 1, y + index as i32 / 3 - 1]);
                let lists: [&[Mover]; 9] = std::array::from_fn(|index| list(index).map_or(&[][..], Vec::as_slice));
                centres.iter().for_each(|centre| visit(centre.id, near(centre, movers.radius, &lists, hits)));
            }
        });
    }
}

/// A point as a grid keeps it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mover {
    /// Where it is.
    pub at: [f32; 2],
    /// Its index among the [`Movers`].
    pub id: u32,
}

/// Calls `work` with runs of `items` in parallel, and with a list for hits.
pub fn in_runs<T: Sync>(executor: &Executor, items: &[T], work: impl Fn(&[T], &mut Vec<u32>) + Sync) {
    let (runs, lists): (Vec<_>, _) = (items.chunks(512).collect(), Scratch::new());
    executor.for_each_index(runs.len(), |index| lists.with(|hits| work(runs[index], hits)));
}

/// Tests candidates without a branch.
#[inline]
pub fn near<'a>(centre: &Mover, radius: f32, lists: &[&[Mover]], hits: &'a mut Vec<u32>) -> &'a [u32] {
    hits.resize(hits.len().max(lists.iter().map(|list| list.len()).sum()), 0);
    let (mut count, room) = (0, hits.as_mut_slice());
    for &list in lists {
        for other in list {
            let [dx, dy] = [0, 1].map(|axis| other.at[axis] - centre.at[axis]);
            room[count] = other.id;
            count += usize::from(dx * dx + dy * dy <= radius * radius);
        }
    }
    &hits[..count]
}
