//! The searches of the `pathfinding` crate at their best: integer nodes and costs, and steps worked out before.

use pathfinding::prelude::{astar, dijkstra};
use throng::{Rect, Tile};

use crate::scenes::MapScene;

const OFFSETS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
const STRAIGHT: u32 = 2378;
const DIAGONAL: u32 = 3363;

/// A scene's tiles, with eight moves that cut no corner.
#[derive(Debug)]
pub struct TileGraph {
    width: i32,
    steps: Vec<u8>,
}

impl TileGraph {
    /// Works out the steps.
    pub fn new(scene: &MapScene) -> TileGraph {
        let steps = |tile: Tile| {
            let is_clear = |(dx, dy)| Rect::new(tile, tile.offset(dx, dy)).tiles().all(|tile| scene.is_floor(tile));
            (0..8).fold(0, |steps, dir| steps | u8::from(is_clear(OFFSETS[dir])) << dir)
        };
        TileGraph { width: scene.map.width() as i32, steps: scene.tiles().map(steps).collect() }
    }

    /// The length of the path that A* finds with the octile heuristic.
    pub fn astar(&self, from: Tile, to: Tile) -> Option<f64> {
        let octile = |&node: &i32| {
            let (dx, dy) = (to.x.abs_diff(node % self.width), to.y.abs_diff(node / self.width));
            dx.max(dy) * STRAIGHT + dx.min(dy) * (DIAGONAL - STRAIGHT)
        };
        let goal = self.node(to);
        astar(&self.node(from), |&node| self.successors(node), octile, |&node| node == goal).map(length)
    }

    /// The length of the path that Dijkstra's search finds.
    pub fn dijkstra(&self, from: Tile, to: Tile) -> Option<f64> {
        let goal = self.node(to);
        dijkstra(&self.node(from), |&node| self.successors(node), |&node| node == goal).map(length)
    }

    fn node(&self, tile: Tile) -> i32 {
        tile.y * self.width + tile.x
    }

    #[inline]
    fn successors(&self, node: i32) -> impl Iterator<Item = (i32, u32)> {
        let steps = self.steps[node as usize];
        (0..8).filter(move |dir| steps >> dir & 1 != 0).map(move |dir| {
            let (dx, dy) = OFFSETS[dir];
            (node + dy * self.width + dx, if dir < 4 { STRAIGHT } else { DIAGONAL })
        })
    }
}

fn length((_, cost): (Vec<i32>, u32)) -> f64 {
    f64::from(cost) / f64::from(STRAIGHT)
}
