//! The cut of space into cells. It decides which tier a point has, and otherwise only speeds things up.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::base::geometry::{Aabb, Bits, Fixed, Point, axes};

/// A uniform grid: half-open bounds, cut into cubic cells from the low corner on. A flat world is one cell deep.
///
/// Cells are numbered by layer, then row, then column, with no gaps. An empty one takes no memory. Queries are quickest
/// where a cell holds a hundred entities or so, and few entities are larger than a cell.
///
/// ```
/// # use throng::spatial::CellGrid;
/// let grid = CellGrid::flat((-100, -100), (100, 100), 16)?;
/// assert_eq!(grid.cell_counts(), [13, 13, 1]);
/// assert_eq!(grid.cell_key((-84, -84)), Some(14));
/// assert_eq!(grid.cell_key((100, 0)), None);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "(Point, Point, Fixed)", into = "(Point, Point, Fixed)")]
#[doc(alias("spatial hash", "uniform grid"))]
pub struct CellGrid {
    /// The points that are in it. Its high corner is the last such point, and so one bit below the bound.
    pub(super) inside: Aabb,
    pub(super) side: i64,
    counts: [u64; 3],
}

impl CellGrid {
    /// The most that a cell's side or an entity's half extent may be. It lets positions be stored in 32 bits, from the
    /// corners of their cells.
    pub const MAX_LENGTH: Fixed = Fixed(1 << 28);

    /// The grid from `low` up to, but not including, `high`.
    ///
    /// # Errors
    /// If the bounds are empty, the cell size is not above 0 and at most 4,096, or there are more than 2³² cells.
    pub fn new(low: impl Into<Point>, high: impl Into<Point>, cell_size: impl Into<Fixed>) -> Result<CellGrid, Error> {
        let (low, high, side) = (low.into().bits(), high.into().bits(), cell_size.into().0);
        Error::unless((1..=CellGrid::MAX_LENGTH.0).contains(&side), "the cell size", "above 0 and at most 4,096")?;
        Error::unless((0..3).all(|axis| low[axis] < high[axis]), "the high bound", "above the low one on every axis")?;
        let counts = axes(|axis| high[axis].abs_diff(low[axis]).div_ceil(side as u64));
        let total = counts.into_iter().fold(1, u64::saturating_mul);
        Error::unless(total <= 1 << 32, "the number of cells", "at most 2³²")?;
        Ok(CellGrid { inside: Aabb { low, high: high.map(|bound| bound - 1) }, side, counts })
    }

    /// As [`new`](Self::new), but one cell deep from the `z` of `low`.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn flat(low: impl Into<Point>, high: impl Into<Point>, cell_size: impl Into<Fixed>) -> Result<CellGrid, Error> {
        let (low, cell_size) = (low.into(), cell_size.into());
        CellGrid::new(low, Point { z: low.z + cell_size, ..high.into() }, cell_size)
    }

    /// Cells of 32 tiles over a world, the first with tiles 0 to 31.
    pub(crate) fn of_world(last: crate::Tile) -> CellGrid {
        let (side, low) = (crate::base::grid::SIDE, Point::from((-Fixed::HALF, -Fixed::HALF, -Fixed::HALF)));
        let size = Point::from((last.x + 1, last.y + 1, side.max(last.z + 1)));
        CellGrid::new(low, low + size, side).expect("a world is far smaller than a grid may be")
    }

    /// The lowest point in the grid.
    pub fn low(&self) -> Point {
        self.inside.low()
    }

    /// The bound that every point in the grid is below.
    pub fn high(&self) -> Point {
        Point::from_bits(self.inside.high.map(|last| last + 1))
    }

    /// The side of a cell.
    pub fn cell_size(&self) -> Fixed {
        Fixed(self.side)
    }

    /// How many cells there are along each axis.
    pub fn cell_counts(&self) -> [u64; 3] {
        self.counts
    }

    /// The number of the cell that holds a point, if it is in the grid.
    pub fn cell_key(&self, point: impl Into<Point>) -> Option<u32> {
        self.locate(point.into().bits()).map(|(key, _)| key)
    }

    /// A point's cell, and its offset from that cell's corner.
    #[inline]
    pub(super) fn locate(&self, point: Bits) -> Option<(u32, [i32; 3])> {
        self.inside.touches(&Aabb::around(point, 0)).then(|| {
            let cell = self.nearest_cell(point);
            let corner = self.corner(cell);
            (self.key(cell), axes(|axis| (point[axis] - corner[axis]) as i32))
        })
    }

    #[inline]
    pub(super) fn nearest_cell(&self, point: Bits) -> [u32; 3] {
        let Aabb { low, high } = self.inside;
        axes(|axis| match self.counts[axis] {
            1 => 0,
            _ => ((point[axis].min(high[axis]) - low[axis]).max(0) as u64 / self.side as u64) as u32,
        })
    }

    /// The cells that `area` touches, once it is clamped to the grid.
    #[inline]
    pub(super) fn cells(&self, area: &Aabb) -> CellRange {
        CellRange { first: self.nearest_cell(area.low), last: self.nearest_cell(area.high) }
    }

    #[inline]
    pub(super) fn key(&self, cell: [u32; 3]) -> u32 {
        let [x, y, z] = cell.map(u64::from);
        ((z * self.counts[1] + y) * self.counts[0] + x) as u32
    }

    #[inline]
    pub(super) fn corner(&self, cell: [u32; 3]) -> Bits {
        axes(|axis| self.inside.low[axis] + i64::from(cell[axis]) * self.side)
    }

    #[inline]
    pub(super) fn corner_of_key(&self, key: u32) -> Bits {
        let (key, [across, down, _]) = (u64::from(key), self.counts);
        self.corner([key % across, key / across % down, key / across / down].map(|index| index as u32))
    }

    pub(super) fn cell_count(&self) -> u64 {
        self.counts.iter().product()
    }

    pub(super) fn dimensions(&self) -> usize {
        if self.counts[2] == 1 { 2 } else { 3 }
    }

    pub(super) fn hash(&self) -> u64 {
        crate::base::hash::words(
            self.inside.low.into_iter().chain(self.inside.high).chain([self.side]).map(|it| it as u64),
        )
    }
}

/// A box of cells, with both corners included.
#[derive(Clone, Copy, Debug)]
pub(super) struct CellRange {
    pub first: [u32; 3],
    pub last: [u32; 3],
}

impl CellRange {
    #[inline]
    pub fn counts(self) -> [u64; 3] {
        axes(|axis| u64::from(self.last[axis] - self.first[axis]) + 1)
    }

    #[inline]
    pub fn count(self) -> u64 {
        self.counts().iter().product()
    }

    #[inline]
    pub fn for_each_key(self, grid: &CellGrid, mut visit: impl FnMut(u32)) {
        for z in self.first[2]..=self.last[2] {
            for y in self.first[1]..=self.last[1] {
                (grid.key([self.first[0], y, z])..=grid.key([self.last[0], y, z])).for_each(&mut visit);
            }
        }
    }

    pub fn bounds(self, grid: &CellGrid) -> Aabb {
        Aabb { low: grid.corner(self.first), high: grid.corner(self.last).map(|corner| corner + grid.side - 1) }
    }

    /// Cut across the longest side. There must be more than one cell.
    pub fn halves(self) -> [CellRange; 2] {
        let axis = (0..3).max_by_key(|&axis| self.counts()[axis]).unwrap_or_default();
        let (mut halves, middle) = ([self; 2], self.first[axis].midpoint(self.last[axis]));
        (halves[0].last[axis], halves[1].first[axis]) = (middle, middle + 1);
        halves
    }
}

impl TryFrom<(Point, Point, Fixed)> for CellGrid {
    type Error = Error;

    fn try_from((low, high, cell_size): (Point, Point, Fixed)) -> Result<CellGrid, Error> {
        CellGrid::new(low, high, cell_size)
    }
}

impl From<CellGrid> for (Point, Point, Fixed) {
    fn from(grid: CellGrid) -> (Point, Point, Fixed) {
        (grid.low(), grid.high(), grid.cell_size())
    }
}
