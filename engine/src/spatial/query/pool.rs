//! The candidates of a join, by column: a stack of lists, each picked from one below it.
//!
//! `DEEP` says that heights differ, and `BOXY` that some candidate is more than a point. Without them the columns for
//! `z` and for high corners are left alone.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8};

use super::Filter;
use super::eights::{EIGHT, compress, first_lanes, load};
use crate::spatial::geometry::{Bits, axes};
use crate::spatial::layout::{Cluster, Tag};

/// A box, from the join's origin.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub low: [i32; 3],
    pub high: [i32; 3],
}

/// All columns are equally long, and longer than what is written.
#[derive(Default)]
pub(super) struct Pool {
    pub ids: Vec<i32>,
    /// Of the first list only.
    tags: Vec<i32>,
    pub low: [Vec<i32>; 3],
    high: [Vec<i32>; 3],
}

#[inline(always)]
pub(super) const fn axis_count(is_deep: bool) -> usize {
    if is_deep { 3 } else { 2 }
}

impl Pool {
    #[inline(always)]
    pub fn high<const BOXY: bool>(&self) -> &[Vec<i32>; 3] {
        if BOXY { &self.high } else { &self.low }
    }

    /// Starts the stack with the clusters' items that touch `window`, and returns how many those are.
    #[inline(always)]
    pub fn gather<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        clusters: &[&Cluster],
        origin: Bits,
        window: &Window,
        needs_tags: bool,
    ) -> usize {
        self.reserve(clusters.iter().map(|cluster| cluster.len()).sum());
        let (mut end, mut tags) = (0, std::mem::take(&mut self.tags));
        let mut columns = self.columns();
        for cluster in clusters {
            let (shift, half) = (axes(|axis| (cluster.origin[axis] - origin[axis]) as i32), cluster.half());
            for start in (0..cluster.len()).step_by(EIGHT) {
                let at = axes(
                    #[inline(always)]
                    |axis| load(simd, &cluster.at[axis], start) + shift[axis],
                );
                let eight = Eight {
                    ids: load(simd, bytemuck::cast_slice(&cluster.ids), start),
                    low: axes(
                        #[inline(always)]
                        |axis| if BOXY { at[axis] - load(simd, &half[axis], start) } else { at[axis] },
                    ),
                    high: axes(
                        #[inline(always)]
                        |axis| if BOXY { at[axis] + load(simd, &half[axis], start) } else { at[axis] },
                    ),
                };
                let lanes = eight.touching::<DEEP>(simd, window) & first_lanes(cluster.len() - start);
                if needs_tags {
                    let own = load(simd, bytemuck::cast_slice(&cluster.tags), start);
                    compress(simd, own, lanes).store_slice(&mut tags[end..end + EIGHT]);
                }
                end = columns.store::<S, DEEP, BOXY>(simd, &eight, lanes, end);
            }
        }
        self.tags = tags;
        end
    }

    /// Adds the list of those in the topmost, `from`, who touch `window`.
    #[inline(always)]
    pub fn narrow<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        from: Range<usize>,
        window: &Window,
    ) -> Range<usize> {
        // The gap keeps loads of the old list's last eight clear of stores to the new one.
        let first = from.end + EIGHT;
        self.reserve(first + from.len());
        let (mut end, mut columns) = (first, self.columns());
        for start in from.clone().step_by(EIGHT) {
            let eight = columns.load::<S, BOXY>(simd, start);
            let lanes = eight.touching::<DEEP>(simd, window) & first_lanes(from.end - start);
            end = columns.store::<S, DEEP, BOXY>(simd, &eight, lanes, end);
        }
        first..end
    }

    /// Adds the list of those in the first whom `filter` admits. The low halves of `order` are its indices.
    pub fn pick<const DEEP: bool, const BOXY: bool>(&mut self, order: &[u64], filter: &Filter) -> Range<usize> {
        self.reserve(2 * order.len());
        let (mut end, tags) = (order.len(), std::mem::take(&mut self.tags));
        let Columns { ids, low, high } = self.columns();
        for index in order.iter().map(|&entry| entry as u32 as usize) {
            ids[end] = ids[index];
            for axis in 0..axis_count(DEEP) {
                low[axis][end] = low[axis][index];
                if BOXY {
                    high[axis][end] = high[axis][index];
                }
            }
            end += usize::from(*filter == Filter::ALL || filter.admits(Tag(tags[index] as u32)));
        }
        self.tags = tags;
        order.len()..end
    }

    #[inline(always)]
    fn reserve(&mut self, count: usize) {
        if self.ids.len() < count + EIGHT {
            self.grow(2 * count + EIGHT);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let columns = [&mut self.ids, &mut self.tags].into_iter().chain(&mut self.low).chain(&mut self.high);
        columns.for_each(|column| column.resize(len, 0));
    }

    /// Cut to one length, so that one bounds check serves all.
    #[inline(always)]
    fn columns(&mut self) -> Columns<'_> {
        let (len, [low_x, low_y, low_z], [high_x, high_y, high_z]) = (self.ids.len(), &mut self.low, &mut self.high);
        Columns {
            ids: &mut self.ids[..len],
            low: [&mut low_x[..len], &mut low_y[..len], &mut low_z[..len]],
            high: [&mut high_x[..len], &mut high_y[..len], &mut high_z[..len]],
        }
    }
}

struct Columns<'a> {
    ids: &'a mut [i32],
    low: [&'a mut [i32]; 3],
    high: [&'a mut [i32]; 3],
}

struct Eight<S: Simd> {
    ids: i32x8<S>,
    low: [i32x8<S>; 3],
    high: [i32x8<S>; 3],
}

impl Columns<'_> {
    #[inline(always)]
    fn load<S: Simd, const BOXY: bool>(&self, simd: S, start: usize) -> Eight<S> {
        let low = axes(
            #[inline(always)]
            |axis| load(simd, self.low[axis], start),
        );
        let high = if BOXY {
            axes(
                #[inline(always)]
                |axis| load(simd, self.high[axis], start),
            )
        } else {
            low
        };
        Eight { ids: load(simd, self.ids, start), low, high }
    }

    /// Returns the new end.
    #[inline(always)]
    fn store<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        eight: &Eight<S>,
        lanes: u8,
        end: usize,
    ) -> usize {
        compress(simd, eight.ids, lanes).store_slice(&mut self.ids[end..end + EIGHT]);
        for axis in 0..axis_count(DEEP) {
            compress(simd, eight.low[axis], lanes).store_slice(&mut self.low[axis][end..end + EIGHT]);
            if BOXY {
                compress(simd, eight.high[axis], lanes).store_slice(&mut self.high[axis][end..end + EIGHT]);
            }
        }
        end + lanes.count_ones() as usize
    }
}

impl<S: Simd> Eight<S> {
    #[inline(always)]
    fn touching<const DEEP: bool>(&self, simd: S, window: &Window) -> u8 {
        let mut misses = mask32x8::splat(simd, false);
        for axis in 0..axis_count(DEEP) {
            misses = misses | self.low[axis].simd_gt(window.high[axis]) | self.high[axis].simd_lt(window.low[axis]);
        }
        !misses.to_bitmask() as u8
    }
}
