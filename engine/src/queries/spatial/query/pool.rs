//! The candidates of a join, by column: a stack of lists, each picked from one below it.
//!
//! `DEEP` says that heights differ, and `BOXY` that some candidate is more than a point. Without them the columns for
//! `z` and for high corners are left alone.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8};

use super::Filter;
use crate::base::geometry::{Bits, axes};
use crate::queries::spatial::eights::{EIGHT, compress, load};
use crate::queries::spatial::layout::{Cluster, Tag};

/// The lowest `x` of a candidate that is none.
const PADDING: i32 = i32::MAX;

/// A box, from the join's origin.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub low: [i32; 3],
    pub high: [i32; 3],
}

/// All columns are equally long. Each list starts on a multiple of eight, and is padded to one with candidates that no
/// window touches.
#[derive(Default)]
pub(super) struct Pool {
    ids: Vec<i32>,
    /// Of the first list only.
    tags: Vec<i32>,
    low: [Vec<i32>; 3],
    high: [Vec<i32>; 3],
}

/// One list of a pool.
pub(super) struct List<'a> {
    pub len: usize,
    ids: &'a [[i32; EIGHT]],
    low: [&'a [[i32; EIGHT]]; 3],
    high: [&'a [[i32; EIGHT]]; 3],
}

/// Where a new list is written.
struct Room<'a> {
    len: usize,
    ids: &'a mut [i32],
    low: [&'a mut [i32]; 3],
    high: [&'a mut [i32]; 3],
}

pub(super) struct Eight<S: Simd> {
    pub ids: i32x8<S>,
    pub low: [i32x8<S>; 3],
    pub high: [i32x8<S>; 3],
}

#[inline(always)]
pub(super) const fn axis_count(is_deep: bool) -> usize {
    if is_deep { 3 } else { 2 }
}

impl Pool {
    /// Starts the stack with the clusters' items that touch `window`.
    #[inline(always)]
    pub fn gather<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        clusters: &[&Cluster],
        origin: Bits,
        window: &Window,
        needs_tags: bool,
    ) -> Range<usize> {
        let (_, mut room, tags) = self.split(0..0, clusters.iter().map(|cluster| cluster.len()).sum());
        for cluster in clusters {
            let shift = axes(|axis| (cluster.origin[axis] - origin[axis]) as i32);
            let (half, live) = (cluster.half(), cluster.live().to_le_bytes());
            for (index, live) in live.into_iter().enumerate().take(cluster.len().div_ceil(EIGHT)) {
                let at = axes(
                    #[inline(always)]
                    |axis| load(simd, &cluster.at[axis], index) + shift[axis],
                );
                let eight = Eight {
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
                let lanes = eight.touching::<DEEP>(simd, window) & live;
                if needs_tags {
                    compress(simd, load(simd, bytemuck::cast_slice(&cluster.tags), index), lanes)
                        .store_slice(&mut tags[room.len..][..EIGHT]);
                }
                room.add::<S, DEEP, BOXY>(simd, &eight, lanes);
            }
        }
        room.close(0)
    }

    /// Adds the list of those in `from` who touch `window`. It replaces all lists above `from`.
    #[inline(always)]
    pub fn narrow<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        from: Range<usize>,
        window: &Window,
    ) -> Range<usize> {
        let (list, mut room, _) = self.split(from.clone(), from.len());
        for index in 0..list.eight_count() {
            let eight = list.eight::<S, BOXY>(simd, index);
            room.add::<S, DEEP, BOXY>(simd, &eight, eight.touching::<DEEP>(simd, window));
        }
        room.close(from.end)
    }

    /// Adds the list of those in the first whom `filter` admits. The low halves of `order` are its indices.
    pub fn pick<const DEEP: bool, const BOXY: bool>(&mut self, order: &[u64], filter: &Filter) -> Range<usize> {
        let ((list, mut room, tags), admits_all) = (self.split(0..order.len(), order.len()), *filter == Filter::ALL);
        for index in order.iter().map(|&entry| entry as u32 as usize) {
            room.ids[room.len] = list.id(index) as i32;
            for axis in 0..axis_count(DEEP) {
                room.low[axis][room.len] = list.low[axis].as_flattened()[index];
                if BOXY {
                    room.high[axis][room.len] = list.high[axis].as_flattened()[index];
                }
            }
            room.len += usize::from(admits_all || filter.admits(Tag(tags[index] as u32)));
        }
        room.close(order.len())
    }

    #[inline(always)]
    pub fn list(&mut self, range: Range<usize>) -> List<'_> {
        self.split(range, 0).0
    }

    /// A list, room for `count` above it, and the tags. Columns are cut to one length, so one bounds check serves all.
    #[inline(always)]
    fn split(&mut self, list: Range<usize>, count: usize) -> (List<'_>, Room<'_>, &mut [i32]) {
        let (eight_count, room_len) = (list.len().div_ceil(EIGHT), count + EIGHT);
        let end = list.start + eight_count * EIGHT + room_len;
        if self.ids.len() < end {
            self.grow(2 * end);
        }
        let cut = |column| Pool::cut(column, list.start, eight_count, room_len);
        let ([low_x, low_y, low_z], [high_x, high_y, high_z]) = (&mut self.low, &mut self.high);
        let (ids, [a, b, c]) = (cut(&mut self.ids), [cut(low_x), cut(low_y), cut(low_z)]);
        let [d, e, f] = [cut(high_x), cut(high_y), cut(high_z)];
        let list = List { len: list.len(), ids: ids.0, low: [a.0, b.0, c.0], high: [d.0, e.0, f.0] };
        (list, Room { len: 0, ids: ids.1, low: [a.1, b.1, c.1], high: [d.1, e.1, f.1] }, &mut self.tags)
    }

    #[inline(always)]
    fn cut(column: &mut [i32], start: usize, eight_count: usize, room_len: usize) -> (&[[i32; EIGHT]], &mut [i32]) {
        let (list, room) = column[start..].split_at_mut(eight_count * EIGHT);
        (&list.as_chunks().0[..eight_count], &mut room[..room_len])
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let columns = [&mut self.ids, &mut self.tags].into_iter().chain(&mut self.low).chain(&mut self.high);
        columns.for_each(|column| column.resize(len, 0));
    }
}

impl List<'_> {
    #[inline(always)]
    pub fn eight_count(&self) -> usize {
        self.ids.len()
    }

    #[inline(always)]
    pub fn eight<S: Simd, const BOXY: bool>(&self, simd: S, index: usize) -> Eight<S> {
        let low = axes(
            #[inline(always)]
            |axis| i32x8::load_array_ref(simd, &self.low[axis][index]),
        );
        Eight {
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

impl Room<'_> {
    #[inline(always)]
    fn add<S: Simd, const DEEP: bool, const BOXY: bool>(&mut self, simd: S, eight: &Eight<S>, lanes: u8) {
        // Bounded so, the sum cannot overflow, which spares a check.
        let start = self.len as u32 as usize;
        compress(simd, eight.ids, lanes).store_slice(&mut self.ids[start..start + EIGHT]);
        for axis in 0..axis_count(DEEP) {
            compress(simd, eight.low[axis], lanes).store_slice(&mut self.low[axis][start..start + EIGHT]);
            if BOXY {
                compress(simd, eight.high[axis], lanes).store_slice(&mut self.high[axis][start..start + EIGHT]);
            }
        }
        self.len = start + lanes.count_ones() as usize;
    }

    /// Pads the list, and returns where it is, given the end of the one below.
    #[inline(always)]
    fn close(self, below: usize) -> Range<usize> {
        self.low[0][self.len..self.len + EIGHT].fill(PADDING);
        let start = below.next_multiple_of(EIGHT);
        start..start + self.len
    }
}

impl<S: Simd> Eight<S> {
    #[inline(always)]
    pub fn is_used(&self) -> mask32x8<S> {
        self.low[0].simd_lt(PADDING)
    }

    #[inline(always)]
    fn touching<const DEEP: bool>(&self, simd: S, window: &Window) -> u8 {
        let mut misses = mask32x8::splat(simd, false);
        for axis in 0..axis_count(DEEP) {
            misses = misses | self.low[axis].simd_gt(window.high[axis]) | self.high[axis].simd_lt(window.low[axis]);
        }
        !misses.to_bitmask() as u8
    }
}
