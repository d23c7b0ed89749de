//! Other ways to find everybody's neighbours.
//!
//! Each is built afresh in each tick, which for all of them is quicker than moving every point. Each then takes its
//! queries in its own storage order, so that they hit the cache, and allocates nothing for them.

use std::ops::ControlFlow;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rstar::primitives::GeomWithData;
use rstar::{AABB, PointDistance, RTree};
use throng::Executor;
use throng_baselines::radius::{Mover, Movers, in_runs, near};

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
