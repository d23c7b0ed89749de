//! A stable sort in linear time, which unlike the standard library's keeps its spare buffer.

use super::buffer::reset;

const DIGIT_BITS: usize = 11;
const BUCKETS: usize = 1 << DIGIT_BITS;

/// A list that is sorted by one key after another, the least significant first.
#[derive(Debug, Default)]
pub(super) struct RadixList<T> {
    items: Vec<T>,
    spare: Vec<T>,
}

impl<T: Copy + Default> RadixList<T> {
    /// Empties the list and makes room for `capacity` items, whether or not they will need sorting.
    pub fn reset(&mut self, capacity: usize) {
        reset(&mut self.items, capacity);
        reset(&mut self.spare, capacity);
    }

    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Takes one pass for each digit of the keys' spread: one for a coordinate on most maps, none if all are equal.
    pub fn sort_by_key(&mut self, key: impl Fn(&T) -> u32) {
        let keys = self.items.iter().map(&key);
        let (lowest, highest) = keys.fold((u32::MAX, 0), |(low, high), key| (low.min(key), high.max(key)));
        let spread_bits = u32::BITS - highest.saturating_sub(lowest).leading_zeros();
        for shift in (0..spread_bits).step_by(DIGIT_BITS) {
            self.sort_by_digit(|item| ((key(item) - lowest) >> shift) as usize % BUCKETS);
        }
    }

    fn sort_by_digit(&mut self, digit: impl Fn(&T) -> usize) {
        let mut cursors = [0; BUCKETS];
        for item in &self.items {
            cursors[digit(item)] += 1;
        }
        let mut start = 0;
        for cursor in &mut cursors {
            start += std::mem::replace(cursor, start);
        }
        self.spare.resize(self.items.len(), T::default());
        for item in &self.items {
            let cursor = &mut cursors[digit(item)];
            self.spare[*cursor] = *item;
            *cursor += 1;
        }
        std::mem::swap(&mut self.items, &mut self.spare);
    }
}
