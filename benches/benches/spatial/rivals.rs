//! Other ways to find everybody's neighbours.
//!
//! Each is built afresh in each tick, which for all of them is quicker than moving every point. Each then takes its
//! queries in its own storage order, so that they hit the cache, and allocates nothing for them.

use std::ops::ControlFlow;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rstar::primitives::GeomWithData;
use rstar::{AABB, PointDistance, RTree};
use rustc_hash::FxHashMap;
use throng::Executor;
use throng_jobs::Scratch;

use crate::movers::Movers;

#[derive(Clone, Copy, Default)]
struct Mover {
    at: [f32; 2],
    id: u32,
}

/// Calls `work` with runs of `items` in parallel, and with a list for hits.
fn in_runs<T: Sync>(executor: &Executor, items: &[T], work: impl Fn(&[T], &mut Vec<u32>) + Sync) {
    let (runs, lists): (Vec<_>, _) = (items.chunks(512).collect(), Scratch::new());
    executor.for_each_index(runs.len(), |index| lists.with(|hits| work(runs[index], hits)));
}

/// Tests candidates without a branch.
#[inline]
fn near<'a>(centre: &Mover, radius: f32, lists: &[&[Mover]], hits: &'a mut Vec<u32>) -> &'a [u32] {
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

pub fn rstar(movers: &Movers, executor: &Executor, visit: impl Fn(u32, &[u32]) + Sync) {
    let tree = RTree::bulk_load(movers.floats.iter().zip(0..).map(|(&at, id)| GeomWithData::new(at, id)).collect());
    in_runs(executor, &tree.iter().collect::<Vec<&GeomWithData<[f32; 2], u32>>>(), |run, hits| {
        for centre in run {
            let [low, high] = [-movers.radius, movers.radius].map(|by| centre.geom().map(|it| it + by));
            hits.clear();
            let _ = tree.locate_in_envelope_int(AABB::from_corners(low, high), |other| {
                hits.extend((other.distance_2(centre.geom()) <= movers.radius.powi(2)).then_some(other.data));
                ControlFlow::<()>::Continue(())
            });
            visit(centre.data, hits);
        }
    });
}

pub fn kiddo(movers: &Movers, executor: &Executor, visit: impl Fn(u32, &[u32]) + Sync) {
    let tree = match executor.thread_count() {
        1 => ImmutableKdTree::<f32, 2>::builder().with_serial_construction().build_from_slice(&movers.floats),
        _ => ImmutableKdTree::<f32, 2>::new_from_slice_parallel(&movers.floats),
    };
    let tree = tree.unwrap();
    in_runs(executor, &tree.iter().collect::<Vec<_>>(), |run, hits| {
        for (id, at) in run {
            hits.clear();
            let query = tree.query(at).within::<SquaredEuclidean<f32>>(movers.radius.powi(2));
            query.unsorted().without_distances().visit(|hit| hits.push(hit.item));
            visit(*id, hits);
        }
    });
}

/// A hash map from cells of one radius to lists. A cell's nine lists are looked up once for all that are in it.
#[derive(Default)]
pub struct HashGrid(FxHashMap<[i32; 2], Vec<Mover>>);

impl HashGrid {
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

/// An array of cells of one radius, filled by a counting sort, so that a query reads three runs of memory.
///
/// It needs bounds, memory for every cell, and the radius in advance. It shows what the least general method can do.
#[derive(Default)]
pub struct DenseGrid {
    starts: Vec<u32>,
    sorted: Vec<Mover>,
}

impl DenseGrid {
    pub fn tick(&mut self, movers: &Movers, executor: &Executor, visit: impl Fn(u32, &[u32]) + Sync) {
        let (width, scale) = ((movers.side / movers.radius) as usize + 3, movers.radius.recip());
        let cell = |[x, y]: [f32; 2]| ((y * scale) as u32 + 1) as usize * width + (x * scale) as u32 as usize + 1;
        self.starts.clear();
        self.starts.resize(width * width + 1, 0);
        self.sorted.resize(movers.floats.len(), Mover::default());
        movers.floats.iter().for_each(|&at| self.starts[cell(at)] += 1);
        (1..self.starts.len()).for_each(|index| self.starts[index] += self.starts[index - 1]);
        for (&at, id) in movers.floats.iter().zip(0..) {
            let start = &mut self.starts[cell(at)];
            *start -= 1;
            self.sorted[*start as usize] = Mover { at, id };
        }
        in_runs(executor, &self.sorted, |run, hits| {
            for centre in run {
                let middles = [cell(centre.at) - width, cell(centre.at), cell(centre.at) + width];
                let lists = middles.map(|it| &self.sorted[self.starts[it - 1] as usize..self.starts[it + 2] as usize]);
                visit(centre.id, near(centre, movers.radius, &lists, hits));
            }
        });
    }
}
