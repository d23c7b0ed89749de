//! How much attention each cell gets from a game's jobs. Tiers are state.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cells::CellGrid;
use crate::Error;
use crate::base::clone::clone_by_field;
use crate::base::geometry::{Aabb, Point};
use crate::base::hash;

/// A cell's level of detail. It means nothing but what the game's [jobs](super::Job) make of it, and never changes
/// movement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("LOD", "level of detail"))]
pub enum Tier {
    /// Every cell's at first.
    #[default]
    Full,
    /// The second.
    Reduced,
    /// The third.
    Coarse,
    /// The last.
    Dormant,
}

/// The tier of every cell.
#[derive(Debug, Default)]
pub(crate) struct Tiers {
    pub(super) usual: Tier,
    /// By key, the cells whose tier is not the usual one.
    pub(super) others: FxHashMap<u32, Tier>,
}

clone_by_field!(Tiers { usual, others });

impl Tiers {
    const MAX_CELLS: u64 = 1 << 22;

    /// The tier of the cell nearest to a point.
    #[inline]
    pub fn at(&self, grid: &CellGrid, point: Point) -> Tier {
        if self.others.is_empty() {
            return self.usual;
        }
        self.others.get(&grid.key(grid.nearest_cell(point.bits()))).copied().unwrap_or(self.usual)
    }

    pub fn set_all(&mut self, tier: Tier) {
        self.usual = tier;
        self.others.clear();
    }

    pub fn set(&mut self, grid: &CellGrid, area: &Aabb, tier: Tier) -> Result<(), Error> {
        const WHAT: &str = "cells whose tiers are set one by one";
        if !grid.inside.touches(area) {
            return Ok(());
        }
        let cells = grid.cells(area);
        if tier != self.usual {
            Error::unless_within(cells.count().try_into().unwrap_or(usize::MAX), Tiers::MAX_CELLS, WHAT)?;
            let mut count = self.others.len();
            cells.for_each_key(grid, |key| count += usize::from(!self.others.contains_key(&key)));
            Error::unless_within(count, Tiers::MAX_CELLS, WHAT)?;
            cells.for_each_key(grid, |key| _ = self.others.insert(key, tier));
        } else if cells.count() <= self.others.len() as u64 {
            cells.for_each_key(grid, |key| _ = self.others.remove(&key));
        } else {
            let bounds = cells.bounds(grid);
            self.others.retain(|&key, _| !bounds.touches(&Aabb::around(grid.corner_of_key(key), 0)));
        }
        Ok(())
    }

    pub fn hash(&self) -> u64 {
        let others = self.others.iter().map(|(&key, &tier)| hash::words([key.into(), tier as u64]));
        hash::words([self.usual as u64, hash::unordered(others)])
    }

    /// Whether what was loaded could have been made on this grid.
    pub fn fit(&self, grid: &CellGrid) -> bool {
        self.others.iter().all(|(&key, &tier)| u64::from(key) < grid.cell_count() && tier != self.usual)
    }
}
