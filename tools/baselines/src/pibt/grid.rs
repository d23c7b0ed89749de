//! The textbook's map.

use std::collections::VecDeque;

use throng::{Rect, Tile};

use super::NONE;

/// One layer of floors and walls. Its tiles are numbered row by row.
#[derive(Debug)]
pub struct PaddedGrid {
    /// Rows are padded with a wall on every side.
    stride: usize,
    pub(super) open: Vec<bool>,
}

impl PaddedGrid {
    /// A map of this size.
    pub fn new(width: u32, height: u32, is_open: impl Fn(Tile) -> bool) -> PaddedGrid {
        let stride = width as usize + 2;
        let mut grid = PaddedGrid { stride, open: vec![false; stride * (height as usize + 2)] };
        for tile in Rect::new((0, 0), (width as i32 - 1, height as i32 - 1)).tiles() {
            let number = grid.number(tile);
            grid.open[number] = is_open(tile);
        }
        grid
    }

    /// The number of a tile in the map.
    pub fn number(&self, tile: Tile) -> usize {
        (tile.y as usize + 1) * self.stride + tile.x as usize + 1
    }

    /// The tile with a number.
    pub fn tile(&self, number: usize) -> Tile {
        Tile::new((number % self.stride) as i32 - 1, (number / self.stride) as i32 - 1, 0)
    }

    /// The floors in a part of the map.
    pub fn floors(&self, area: Rect) -> Vec<usize> {
        area.tiles().map(|tile| self.number(tile)).filter(|&t| self.open[t]).collect()
    }

    /// The tiles of the largest connected region, in order.
    pub fn largest_region(&self) -> Vec<usize> {
        let (mut seen, mut best) = (vec![false; self.open.len()], Vec::new());
        for t in 0..seen.len() {
            if self.open[t] && !seen[t] {
                let distance = self.distances(&[t]);
                let region: Vec<usize> = (0..seen.len()).filter(|&u| distance[u] != NONE).collect();
                region.iter().for_each(|&u| seen[u] = true);
                if region.len() > best.len() {
                    best = region;
                }
            }
        }
        best
    }

    #[inline]
    pub(super) fn around(&self, t: usize) -> [usize; 4] {
        [t - 1, t + 1, t - self.stride, t + self.stride]
    }

    pub(super) fn distances(&self, sources: &[usize]) -> Vec<u32> {
        let mut distance = vec![NONE; self.open.len()];
        let mut queue: VecDeque<usize> = sources.iter().copied().collect();
        sources.iter().for_each(|&s| distance[s] = 0);
        while let Some(t) = queue.pop_front() {
            for n in self.around(t) {
                if self.open[n] && distance[n] == NONE {
                    distance[n] = distance[t] + 1;
                    queue.push_back(n);
                }
            }
        }
        distance
    }
}
