//! Priced distances over a whole map.

use std::sync::Arc;
use std::time::Duration;

use throng::scenario::Runner;
use throng::{Moves, Rect, Tile};
use throng_jobs::{Deferred, Executor};
use throng_primitives::{CHUNK_TILES, Dir, STEP_COST, step_cost};
use throng_shaders::Compute;
use throng_shaders::distance::{
    FloodInput, FloodNode, FloodOutput, RectDomain, UNREACHED, WasteLimits, flow_cell, reference,
};

use super::{Workload, hash, time};

/// How long the crowd walks whose prices the fields pay.
pub const PRICING_TICKS: usize = 200;

/// How the flow fields rank their steps. It has no effect on the time that they take.
pub const WASTE_LIMITS: WasteLimits = WasteLimits { tie: 8, fair: 96 };

/// Flow fields to single tiles. The kernel also ranks each tile's directions, which the plain version does not.
#[derive(Clone, Debug)]
pub struct DistanceWorkload {
    domain: RectDomain,
    width: usize,
    dir_count: u8,
    /// By tile, row by row: its prices, and a bit for each direction that leads to another.
    tiles: Vec<([u8; 4], u8)>,
    ends: Vec<usize>,
}

impl DistanceWorkload {
    /// The first layer of a run's world, with the prices that its crowd has caused so far and no other costs. There
    /// is a field to each of its first `field_count` shared goals.
    pub fn new(runner: &Runner, field_count: usize) -> DistanceWorkload {
        let sim = runner.simulation();
        let (width, height) = (sim.width() as usize, sim.height() as usize);
        let is_floor = |tile: Tile| sim.terrain(tile).is_ok_and(|terrain| !terrain.is_wall());
        let tile_at = |x: usize, y: usize| Tile::new(x as i32, y as i32, 0);
        let dir_count = if sim.moves() == Moves::Eight { 8 } else { 4 };
        let domain =
            RectDomain::new(width, height, dir_count == 8, |x, y| is_floor(tile_at(x, y)).then_some(STEP_COST));

        let mut pages = vec![[[0; 4]; CHUNK_TILES]; domain.node(width - 1, height - 1).page() + 1];
        let describe = |(x, y)| {
            let (tile, node) = (tile_at(x, y), domain.node(x, y));
            let prices = sim.prices(tile).map_or([0; 4], |it| [it.east, it.south, it.west, it.north]);
            pages[node.page()][node.local()] = prices;
            let leads = |(dx, dy)| Rect::new(tile, tile.offset(dx, dy)).tiles().all(is_floor);
            (prices, (0..dir_count).map(|dir| u8::from(leads(Dir::new(dir).offset())) << dir).sum())
        };
        let tiles = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(describe).collect();
        let ends = runner.shared_goals().filter_map(|area| area.tiles().find(|&tile| is_floor(tile)));
        let ends = ends.map(|tile| tile.y as usize * width + tile.x as usize).take(field_count).collect();
        DistanceWorkload { domain: domain.with_prices(Arc::new(pages)), width, dir_count, tiles, ends }
    }

    /// The tile that each field leads to. RectChunk are numbered row by row.
    pub fn ends(&self) -> &[usize] {
        &self.ends
    }

    /// The tiles from which a step leads onto `tile`, each with the cost of that step.
    #[inline]
    pub fn steps_onto(&self, tile: usize) -> impl Iterator<Item = (usize, u32)> + use<> {
        let ((prices, ways), width) = (self.tiles[tile], self.width as isize);
        (0..self.dir_count).filter(move |dir| ways >> dir & 1 != 0).map(Dir::new).map(move |dir| {
            let (dx, dy) = dir.offset();
            (tile.wrapping_add_signed(dy as isize * width + dx as isize), step_cost(STEP_COST, prices, dir.opposite()))
        })
    }

    /// The kernel's distances in each field, by tile.
    pub fn distances(&self, compute: &Compute, executor: &Executor) -> Vec<Vec<Option<u64>>> {
        let by_tile = |field: FloodOutput<RectDomain>| {
            let distances = (0..self.tiles.len()).map(|tile| self.node(tile));
            let distances = distances.map(|node| field.distances[node.page()][node.local()]);
            distances.map(|distance| (distance != UNREACHED).then_some(distance)).collect()
        };
        self.fields(compute, executor, FloodInput::with_distances).into_iter().map(by_tile).collect()
    }

    fn node(&self, tile: usize) -> FloodNode {
        self.domain.node(tile % self.width, tile / self.width)
    }

    /// All are requested at once, as in a tick, so that they share threads or dispatches.
    fn fields(
        &self,
        compute: &Compute,
        executor: &Executor,
        adjust: impl Fn(FloodInput<RectDomain>) -> FloodInput<RectDomain>,
    ) -> Vec<FloodOutput<RectDomain>> {
        let (mut floods, mut fields) = (Deferred::new(), Vec::new());
        for &end in &self.ends {
            floods.request(
                compute.distance(adjust(FloodInput::new(self.domain.clone(), vec![self.node(end)], WASTE_LIMITS))),
                0,
            );
        }
        compute.submit();
        floods.publish(executor, 0, |field| fields.push(field));
        fields
    }

    fn dijkstra(&self, end: usize) -> Vec<u32> {
        reference::distances(self.tiles.len(), &[end], u32::MAX, |tile| self.steps_onto(tile))
    }
}

impl Workload for DistanceWorkload {
    fn input(&self) -> String {
        let (count, width, height) = (self.ends.len(), self.width, self.tiles.len() / self.width);
        format!("{count} priced field{} of {width} x {height}", if count == 1 { "" } else { "s" })
    }

    fn plain_method(&self) -> &'static str {
        "Dijkstra with a binary heap"
    }

    fn bytes_moved(&self) -> usize {
        // A tile's ways, weight and prices are read once for all fields.
        let cell_bytes = flow_cell::PackedCells::page_bytes(self.dir_count == 8) / CHUNK_TILES;
        self.tiles.len() * (1 + 2 + 4 + self.ends.len() * cell_bytes)
    }

    fn time(&mut self, compute: &Compute, executor: &Executor) -> Duration {
        time(|| self.fields(compute, executor, |input| input))
    }

    fn time_plain(&mut self) -> Duration {
        self.ends.iter().map(|&end| time(|| self.dijkstra(end))).sum()
    }

    fn hash(&self, compute: &Compute, executor: &Executor) -> u64 {
        let fields = self.fields(compute, executor, FloodInput::with_distances);
        hash(fields.iter().map(|field| (&field.flow_cells, &field.distances)).collect::<Vec<_>>())
    }

    fn agrees_with_plain(&self, compute: &Compute, executor: &Executor) -> bool {
        let plain =
            |end| self.dijkstra(end).into_iter().map(|distance| (distance != u32::MAX).then_some(distance.into()));
        self.distances(compute, executor).into_iter().zip(&self.ends).all(|(ours, &end)| plain(end).eq(ours))
    }
}
