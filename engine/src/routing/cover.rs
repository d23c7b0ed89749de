//! The chunks that a flow field covers: a whole window, or a swath through one.

use std::sync::Arc;

use super::window::ChunkWindow;
use crate::base::grid::Grid;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FieldCover {
    pub window: ChunkWindow,
    /// The chunks of the window that are covered, sorted, unless all are.
    pub swath: Option<Arc<[usize]>>,
}

impl From<ChunkWindow> for FieldCover {
    fn from(window: ChunkWindow) -> FieldCover {
        FieldCover { window, swath: None }
    }
}

impl FieldCover {
    /// These chunks, in any order and with any repeats, unless there are none.
    pub fn of_chunks(grid: &Grid, mut chunks: Vec<usize>) -> Option<FieldCover> {
        chunks.sort_unstable();
        chunks.dedup();
        let windows = chunks.iter().map(|&chunk| ChunkWindow::around(grid, grid.chunk_bounds(chunk), 0));
        let window = windows.reduce(ChunkWindow::joined)?;
        Some(FieldCover { window, swath: (chunks.len() < grid.chunk_count()).then(|| chunks.into()) })
    }

    pub fn len(&self) -> usize {
        self.swath.as_ref().map_or(self.window.len(), |swath| swath.len())
    }

    pub fn has(&self, grid: &Grid, chunk: usize) -> bool {
        self.window.index(grid.origin(chunk)).is_some()
            && self.swath.as_ref().is_none_or(|swath| swath.binary_search(&chunk).is_ok())
    }

    /// In order.
    pub fn chunks(&self, grid: &Grid) -> impl Iterator<Item = usize> + Clone {
        let all = self.swath.is_none().then(|| self.window.chunks(grid));
        all.into_iter().flatten().chain(self.swath.iter().flat_map(|swath| swath.iter().copied()))
    }

    pub fn holds(&self, grid: &Grid, other: &FieldCover) -> bool {
        match self.swath {
            None => self.window.holds(other.window),
            Some(_) => other.chunks(grid).all(|chunk| self.has(grid, chunk)),
        }
    }

    /// Whether it has one of these sorted chunks.
    pub fn has_any(&self, grid: &Grid, chunks: &[usize]) -> bool {
        if self.len() < chunks.len() {
            self.chunks(grid).any(|chunk| chunks.binary_search(&chunk).is_ok())
        } else {
            chunks.iter().any(|&chunk| self.has(grid, chunk))
        }
    }
}
