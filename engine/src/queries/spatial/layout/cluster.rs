//! Up to 64 boxes of one cell, as a structure of arrays.

use std::mem::offset_of;

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::{AlignedItem, SpatialItem, Tag};
use crate::base::geometry::{Aabb, Bits, Point, axes};
use crate::base::prefetch::prefetch_part;
use crate::base::simd::LANES;
use crate::queries::spatial::Entity;
use crate::queries::spatial::vectors::{VECTOR_LANES, array_of_8, load, transpose, vectorised};

/// The end of a cell's chain of clusters.
pub(in crate::queries::spatial) const NONE: u32 = u32::MAX;

/// The first cache line holds all that a query needs in order to skip the rest.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(in crate::queries::spatial) struct SpatialCluster {
    /// The corner of its cell.
    pub origin: Bits,
    /// A box around its items, from the origin.
    pub low: [i32; 3],
    pub high: [i32; 3],
    pub cell: u32,
    /// The clusters before and after it in its cell.
    pub previous: u32,
    pub next: u32,
    len: u8,
    /// False only if all its items are points. The column `half` is then not read, and may hold anything.
    pub has_extents: bool,
    /// Whether it reaches so far out of its cell that every query looks at it.
    pub is_wide: bool,
    /// Whether its box may be larger than it need be.
    pub is_slack: bool,

    pub ids: [u32; LANES],
    /// The centres from the origin, by axis.
    pub at: [[i32; LANES]; 3],
    pub tags: [Tag; LANES],
    half: [[i32; LANES]; 3],
}

impl SpatialCluster {
    pub const EMPTY: SpatialCluster = SpatialCluster {
        origin: [0; 3],
        low: [0; 3],
        high: [0; 3],
        cell: 0,
        previous: NONE,
        next: NONE,
        len: 0,
        has_extents: false,
        is_wide: false,
        is_slack: false,
        ids: [0; _],
        at: [[0; _]; 3],
        tags: [Tag(0); _],
        half: [[0; _]; 3],
    };

    #[inline]
    pub fn len(&self) -> usize {
        self.len.into()
    }

    /// A bit for each lane in use.
    #[inline]
    pub fn live(&self) -> u64 {
        u64::MAX.unbounded_shr(u64::BITS - u32::from(self.len))
    }

    #[inline(always)]
    pub fn half(&self) -> &[[i32; LANES]; 3] {
        if self.has_extents { &self.half } else { &[[0; LANES]; 3] }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> SpatialItem {
        let (at, half) = (axes(|axis| self.at[axis][lane]), axes(|axis| self.half()[axis][lane]));
        SpatialItem { id: self.ids[lane], at, tag: self.tags[lane], half }
    }

    #[inline]
    pub fn items(&self) -> impl Iterator<Item = SpatialItem> {
        (0..self.len()).map(|lane| self.get(lane))
    }

    #[inline]
    pub fn position(&self, lane: usize) -> Bits {
        self.absolute(axes(|axis| self.at[axis][lane]))
    }

    pub fn entity(&self, lane: usize) -> Entity {
        let SpatialItem { tag, half, .. } = self.get(lane);
        let [position, half_extents] = [self.position(lane), half.map(i64::from)].map(Point::from_bits);
        Entity { position, half_extents, team: tag.team(), categories: tag.categories() }
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb { low: self.absolute(self.low), high: self.absolute(self.high) }
    }

    #[inline]
    pub fn bounds_of(&self, lane: usize) -> Aabb {
        let (low, high) = self.get(lane).corners();
        Aabb { low: self.absolute(low), high: self.absolute(high) }
    }

    /// The sides of its box.
    #[inline]
    pub fn sides(&self) -> [u32; 3] {
        axes(|axis| self.high[axis].abs_diff(self.low[axis]))
    }

    /// The sides that its box would have with one more item.
    #[inline]
    pub fn sides_with(&self, item: &SpatialItem) -> [u32; 3] {
        let (low, high) = item.corners();
        axes(|axis| self.high[axis].max(high[axis]).abs_diff(self.low[axis].min(low[axis])))
    }

    /// Writes a lane, and leaves the cluster's box as it is.
    #[inline]
    fn set(&mut self, lane: usize, item: &SpatialItem) {
        (self.ids[lane], self.tags[lane]) = (item.id, item.tag);
        (0..3).for_each(|axis| self.at[axis][lane] = item.at[axis]);
        if !self.has_extents && item.half != [0; 3] {
            (self.has_extents, self.half) = (true, [[0; _]; 3]);
        }
        if self.has_extents {
            (0..3).for_each(|axis| self.half[axis][lane] = item.half[axis]);
        }
    }

    /// Replaces the items with the first `len` that `item` gives, and fits the box to them.
    #[inline]
    pub fn fill(&mut self, len: usize, item: impl Fn(usize) -> SpatialItem) {
        self.len = len as u8;
        self.has_extents = vectorised!(simd => {
            let mut extents = i32x8::splat(simd, 0);
            for start in (0..len.min(LANES)).step_by(VECTOR_LANES) {
                let columns = transpose(array_of_8(
                    #[inline(always)]
                    |lane| i32x8::load_array(simd, bytemuck::cast(item((start + lane).min(len - 1)))),
                ));
                extents |= columns[5] | columns[6] | columns[7];
                for (column, values) in self.columns_mut().into_iter().zip(columns) {
                    values.store_slice(&mut column[start..start + VECTOR_LANES]);
                }
            }
            extents.simd_gt(0).any_true()
        });
        self.fit();
    }

    /// Copies out the items. `items` must be as long as the cluster.
    #[inline(always)]
    pub fn copy_to<S: Simd>(&self, simd: S, items: &mut [AlignedItem]) {
        let (ids, tags) = (bytemuck::cast_ref(&self.ids), bytemuck::cast_ref(&self.tags));
        let ([x, y, z], [a, b, c]) = (&self.at, self.half());
        let columns: [&[i32; LANES]; VECTOR_LANES] = [ids, x, y, z, tags, a, b, c];
        for (start, items) in (0..LANES).step_by(VECTOR_LANES).zip(items.chunks_mut(VECTOR_LANES)) {
            let rows = transpose(array_of_8(
                #[inline(always)]
                |index| load(simd, columns[index], start / VECTOR_LANES),
            ));
            for (index, row) in rows.into_iter().enumerate() {
                if let Some(item) = items.get_mut(index) {
                    *item = AlignedItem(bytemuck::cast(row.to_array()));
                }
            }
        }
    }

    /// In the order of an item's fields.
    #[inline(always)]
    fn columns_mut(&mut self) -> [&mut [i32; LANES]; VECTOR_LANES] {
        let ([x, y, z], [a, b, c]) = (&mut self.at, &mut self.half);
        [bytemuck::cast_mut(&mut self.ids), x, y, z, bytemuck::cast_mut(&mut self.tags), a, b, c]
    }

    /// Starts loading the ids, and the `x` and `y` of the centres.
    #[inline]
    pub fn prefetch(&self) {
        prefetch_part(
            self,
            offset_of!(SpatialCluster, ids)..offset_of!(SpatialCluster, at) + size_of::<[[i32; LANES]; 2]>(),
        );
    }

    /// Adds an item, for which there must be room, and returns its lane.
    #[inline]
    pub fn push(&mut self, item: &SpatialItem) -> usize {
        if self.len == 0 {
            ((self.low, self.high), self.has_extents) = (item.corners(), false);
        }
        self.len += 1;
        self.set(self.len() - 1, item);
        self.stretch_to(self.len() - 1);
        self.len() - 1
    }

    /// Takes an item out, and fills its lane with the last one.
    #[inline]
    pub fn swap_remove(&mut self, lane: usize) -> SpatialItem {
        let item = self.get(lane);
        (self.len, self.is_slack) = (self.len - 1, true);
        self.set(lane, &self.get(self.len()));
        item
    }

    pub fn shift(&mut self, lane: usize, to: [i32; 3]) {
        (0..3).for_each(|axis| self.at[axis][lane] = to[axis]);
        self.stretch_to(lane);
        self.is_slack = true;
    }

    #[inline]
    fn stretch_to(&mut self, lane: usize) {
        let (low, high) = self.get(lane).corners();
        self.low = axes(|axis| self.low[axis].min(low[axis]));
        self.high = axes(|axis| self.high[axis].max(high[axis]));
    }

    /// Makes the box as small as it can be.
    pub fn fit(&mut self) {
        vectorised!(simd => {
            let lanes = i32x8::load_array(simd, array_of_8(|lane| lane as i32));
            for axis in 0..3 {
                let (mut low, mut high) = (i32x8::splat(simd, i32::MAX), i32x8::splat(simd, i32::MIN));
                for index in 0..LANES / VECTOR_LANES {
                    let (at, half) = (load(simd, &self.at[axis], index), load(simd, &self.half()[axis], index));
                    let is_used = lanes.simd_lt(i32::from(self.len) - (index * VECTOR_LANES) as i32);
                    (low, high) = (is_used.select(low.min(at - half), low), is_used.select(high.max(at + half), high));
                }
                (self.low[axis], self.high[axis]) = (low.reduce_min(), high.reduce_max());
            }
        });
        self.is_slack = false;
    }

    #[inline(always)]
    pub fn relative(&self, point: Bits) -> Bits {
        axes(|axis| point[axis] - self.origin[axis])
    }

    #[inline(always)]
    fn absolute(&self, offset: [i32; 3]) -> Bits {
        axes(|axis| self.origin[axis] + i64::from(offset[axis]))
    }
}
