//! Finds the boxes near a box, by sweeping the axis along which they are best spread.

use crate::balance::Bounds;

pub(super) struct BoxSweep {
    axis: usize,
    /// By their lowest coordinate on the axis.
    entries: Vec<SweptBox>,
}

struct SweptBox {
    item: usize,
    bounds: Bounds,
    /// The highest coordinate on the axis of this box or any before it.
    furthest: i32,
}

impl BoxSweep {
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let mut boxes = Vec::from_iter(boxes.enumerate());
        let distinct_starts = |&axis: &usize| {
            let mut starts = Vec::from_iter(boxes.iter().map(|(_, bounds)| bounds.low[axis]));
            starts.sort_unstable();
            starts.dedup();
            starts.len()
        };
        let axis = (0..3).max_by_key(distinct_starts).unwrap_or_default();
        boxes.sort_by_key(|(_, bounds)| bounds.low[axis]);
        let entries = boxes.into_iter().scan(i32::MIN, |furthest, (item, bounds)| {
            *furthest = bounds.high[axis].max(*furthest);
            Some(SweptBox { item, bounds, furthest: *furthest })
        });
        Self { axis, entries: entries.collect() }
    }

    /// The items that come within `reach` of `bounds` on every axis, touching included.
    pub fn near(&self, bounds: Bounds, reach: u32) -> impl Iterator<Item = usize> {
        let low = bounds.low.map(|min| min.saturating_sub_unsigned(reach));
        let high = bounds.high.map(|max| max.saturating_add_unsigned(reach));
        let first = self.entries.partition_point(|entry| entry.furthest < low[self.axis]);
        self.entries[first..]
            .iter()
            .take_while(move |entry| entry.bounds.low[self.axis] <= high[self.axis])
            .filter(move |entry| {
                (0..3).all(|axis| entry.bounds.low[axis] <= high[axis] && entry.bounds.high[axis] >= low[axis])
            })
            .map(|entry| entry.item)
    }
}
