//! The candidates of a join, by column: a stack of lists, each a subset of one below it.
//!
//! `DEEP` says that heights differ, and `BOXY` that some candidate is more than a point. Without them the columns for
//! `z` and for high corners are left alone.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8};

use super::Filter;
use crate::base::geometry::{Bits, axes};
use crate::queries::spatial::layout::{SpatialCluster, Tag};
use crate::queries::spatial::vectors::{VECTOR_LANES, compress, load};

/// The low `x` of a lane that only pads a list.
const PADDING: i32 = i32::MAX;

/// A box, from the join's origin.
#[derive(Clone, Copy)]
pub(super) struct OffsetBox {
    pub low: [i32; 3],
    pub high: [i32; 3],
}

/// All columns are equally long. Each list starts on a multiple of eight, and is padded to one with candidates that no
/// window touches.
#[derive(Default)]
pub(super) struct CandidateStack {
    ids: Vec<i32>,
    /// Only the list at the bottom of the stack has these.
    tags: Vec<i32>,
    low: [Vec<i32>; 3],
    high: [Vec<i32>; 3],
}

/// One list of the stack.
pub(super) struct CandidateList<'a> {
    pub len: usize,
    ids: &'a [[i32; VECTOR_LANES]],
    low: [&'a [[i32; VECTOR_LANES]]; 3],
    high: [&'a [[i32; VECTOR_LANES]]; 3],
}

/// Where a new list is written.
struct ListWriter<'a> {
    len: usize,
    ids: &'a mut [i32],
    low: [&'a mut [i32]; 3],
    high: [&'a mut [i32]; 3],
}

/// Eight candidates, in vector lanes.
pub(super) struct CandidateVector<S: Simd> {
    pub ids: i32x8<S>,
    pub low: [i32x8<S>; 3],
    pub high: [i32x8<S>; 3],
}

#[inline(always)]
pub(super) const fn axis_count(is_deep: bool) -> usize {
    if is_deep { 3 } else { 2 }
}

impl CandidateStack {
    /// Starts the stack with the clusters' items that touch `window`.
    #[inline(always)]
    pub fn gather<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        clusters: &[&SpatialCluster],
        origin: Bits,
        window: &OffsetBox,
        needs_tags: bool,
    ) -> Range<usize> {
        let (_, mut writer, tags) = self.split(0..0, clusters.iter().map(|cluster| cluster.len()).sum());
        for cluster in clusters {
            let shift = axes(|axis| (cluster.origin[axis] - origin[axis]) as i32);
            let (half, live) = (cluster.half(), cluster.live().to_le_bytes());
            for (index, live) in live.into_iter().enumerate().take(cluster.len().div_ceil(VECTOR_LANES)) {
                let at = axes(
                    #[inline(always)]
                    |axis| load(simd, &cluster.at[axis], index) + shift[axis],
                );
                let vector = CandidateVector {
                    ids: load(simd, bytemuck::cast_slice(&cluster.ids), index),
                    low: axes(
                        #[inline(always)]
                        |axis| if BOXY { at[axis] - load(simd, &half[axis], index) } else { at[axis] },
                    ),
                    high: axes(
                        #[inline(always)]
                        |axis| if BOXY { at[axis] + load(simd, &half[axis], index) } else { at[axis] },
                    ),
                };
                let lanes = vector.touching::<DEEP>(simd, window) & live;
                if needs_tags {
                    compress(simd, load(simd, bytemuck::cast_slice(&cluster.tags), index), lanes)
                        .store_slice(&mut tags[writer.len..][..VECTOR_LANES]);
                }
                writer.add::<S, DEEP, BOXY>(simd, &vector, lanes);
            }
        }
        writer.close(0)
    }

    /// Adds the list of those in `from` who touch `window`. It replaces all lists above `from`.
    #[inline(always)]
    pub fn narrow<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        from: Range<usize>,
        window: &OffsetBox,
    ) -> Range<usize> {
        let (list, mut writer, _) = self.split(from.clone(), from.len());
        for index in 0..list.vector_count() {
            let vector = list.vector::<S, BOXY>(simd, index);
            writer.add::<S, DEEP, BOXY>(simd, &vector, vector.touching::<DEEP>(simd, window));
        }
        writer.close(from.end)
    }

    /// Adds the list of those in the first whom `filter` admits. They come in the order of `order`, whose low
    /// halves are indices into that list.
    pub fn pick<const DEEP: bool, const BOXY: bool>(&mut self, order: &[u64], filter: &Filter) -> Range<usize> {
        let ((list, mut writer, tags), admits_all) = (self.split(0..order.len(), order.len()), *filter == Filter::ALL);
        for index in order.iter().map(|&entry| entry as u32 as usize) {
            writer.ids[writer.len] = list.id(index) as i32;
            for axis in 0..axis_count(DEEP) {
                writer.low[axis][writer.len] = list.low[axis].as_flattened()[index];
                if BOXY {
                    writer.high[axis][writer.len] = list.high[axis].as_flattened()[index];
                }
            }
            writer.len += usize::from(admits_all || filter.admits(Tag(tags[index] as u32)));
        }
        writer.close(order.len())
    }

    #[inline(always)]
    pub fn list(&mut self, range: Range<usize>) -> CandidateList<'_> {
        self.split(range, 0).0
    }

    /// A list, a writer with room for `count` above it, and the tags. Columns are cut to one length, so one bounds
    /// check serves all.
    #[inline(always)]
    fn split(&mut self, list: Range<usize>, count: usize) -> (CandidateList<'_>, ListWriter<'_>, &mut [i32]) {
        let (vector_count, room_len) = (list.len().div_ceil(VECTOR_LANES), count + VECTOR_LANES);
        let end = list.start + vector_count * VECTOR_LANES + room_len;
        if self.ids.len() < end {
            self.grow(2 * end);
        }
        let cut = |column| CandidateStack::cut(column, list.start, vector_count, room_len);
        let ([low_x, low_y, low_z], [high_x, high_y, high_z]) = (&mut self.low, &mut self.high);
        let (ids, [a, b, c]) = (cut(&mut self.ids), [cut(low_x), cut(low_y), cut(low_z)]);
        let [d, e, f] = [cut(high_x), cut(high_y), cut(high_z)];
        let list = CandidateList { len: list.len(), ids: ids.0, low: [a.0, b.0, c.0], high: [d.0, e.0, f.0] };
        (list, ListWriter { len: 0, ids: ids.1, low: [a.1, b.1, c.1], high: [d.1, e.1, f.1] }, &mut self.tags)
    }

    #[inline(always)]
    fn cut(
        column: &mut [i32],
        start: usize,
        vector_count: usize,
        room_len: usize,
    ) -> (&[[i32; VECTOR_LANES]], &mut [i32]) {
        let (list, writer) = column[start..].split_at_mut(vector_count * VECTOR_LANES);
        (&list.as_chunks().0[..vector_count], &mut writer[..room_len])
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let columns = [&mut self.ids, &mut self.tags].into_iter().chain(&mut self.low).chain(&mut self.high);
        columns.for_each(|column| column.resize(len, 0));
    }
}

impl CandidateList<'_> {
    #[inline(always)]
    pub fn vector_count(&self) -> usize {
        self.ids.len()
    }

    #[inline(always)]
    pub fn vector<S: Simd, const BOXY: bool>(&self, simd: S, index: usize) -> CandidateVector<S> {
        let low = axes(
            #[inline(always)]
            |axis| i32x8::load_array_ref(simd, &self.low[axis][index]),
        );
        CandidateVector {
            ids: i32x8::load_array_ref(simd, &self.ids[index]),
            low,
            high: if BOXY {
                axes(
                    #[inline(always)]
                    |axis| i32x8::load_array_ref(simd, &self.high[axis][index]),
                )
            } else {
                low
            },
        }
    }

    #[inline(always)]
    pub fn id(&self, index: usize) -> u32 {
        self.ids.as_flattened()[index] as u32
    }
}

impl ListWriter<'_> {
    #[inline(always)]
    fn add<S: Simd, const DEEP: bool, const BOXY: bool>(&mut self, simd: S, vector: &CandidateVector<S>, lanes: u8) {
        // The cast shows the compiler that the sums below cannot overflow, which spares a check.
        let start = self.len as u32 as usize;
        compress(simd, vector.ids, lanes).store_slice(&mut self.ids[start..start + VECTOR_LANES]);
        for axis in 0..axis_count(DEEP) {
            compress(simd, vector.low[axis], lanes).store_slice(&mut self.low[axis][start..start + VECTOR_LANES]);
            if BOXY {
                compress(simd, vector.high[axis], lanes).store_slice(&mut self.high[axis][start..start + VECTOR_LANES]);
            }
        }
        self.len = start + lanes.count_ones() as usize;
    }

    /// Pads the list, and returns where it is, given the end of the one below.
    #[inline(always)]
    fn close(self, below: usize) -> Range<usize> {
        self.low[0][self.len..self.len + VECTOR_LANES].fill(PADDING);
        let start = below.next_multiple_of(VECTOR_LANES);
        start..start + self.len
    }
}

impl<S: Simd> CandidateVector<S> {
    #[inline(always)]
    pub fn is_used(&self) -> mask32x8<S> {
        self.low[0].simd_lt(PADDING)
    }

    #[inline(always)]
    fn touching<const DEEP: bool>(&self, simd: S, window: &OffsetBox) -> u8 {
        let mut misses = mask32x8::splat(simd, false);
        for axis in 0..axis_count(DEEP) {
            misses = misses | self.low[axis].simd_gt(window.high[axis]) | self.high[axis].simd_lt(window.low[axis]);
        }
        !misses.to_bitmask() as u8
    }
}
