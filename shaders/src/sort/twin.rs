//! Sorting on the CPU: a radix sort, lowest digit first, in blocks.
//!
//! Each pass counts the digits in every block, turns the counts into places, and scatters every block. Blocks are the
//! unit of both threading and slicing, and cost the same however the keys are skewed.
//!
//! What moves is one word a key: its index, with the *next* pass's digit in the bits above. That is half the traffic
//! of key and index pairs, and a sort of two passes, the usual kind, reads the keys only in order. The last pass has
//! no next digit, so it leaves the bare indices.
//!
//! Blocks scatter to interleaved places that never coincide. Relaxed atomic stores say so in safe code, and compile
//! to plain ones.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::{iter, mem};

use throng_jobs::{Executor, Work};

use super::Sorted;
use super::digits::{self, Digit};
use crate::KernelKind;
use crate::task::{Load, Progress, Twin};

/// Keeps a block's counters, and the cache lines that it scatters to, close to the core.
const MAX_DIGIT_BITS: u32 = 11;
const MAX_DIGIT_VALUES: usize = 1 << MAX_DIGIT_BITS;
/// Keeps a block's work well above the cost of its counters.
const MIN_BLOCK_KEYS: usize = 16_384;
/// Bounds the serial step between counting and scattering.
const MAX_BLOCKS: usize = 64;

/// For each value of a digit: first how many of a block's keys have it, then where the next of them goes.
type Counters = [u32; MAX_DIGIT_VALUES];

/// A resumable sort.
#[derive(Debug)]
pub struct Radix {
    pub(super) keys: Vec<u32>,
    /// The words that the latest whole pass wrote.
    pub(super) words: Vec<AtomicU32>,
    pub(super) progress: Progress,
    scattered: Vec<AtomicU32>,
    counters: Vec<Counters>,
    digits: Vec<Digit>,
    index_bits: u32,
    block_keys: usize,
}

impl Radix {
    pub(crate) fn new(keys: Vec<u32>) -> Self {
        assert!(keys.len() <= 1 << 31, "a sort takes at most 2^31 keys, not {}", keys.len());
        let index_bits = keys.len().next_power_of_two().ilog2();
        let digits = digits::plan(&keys, MAX_DIGIT_BITS.min(u32::BITS - index_bits));
        let block_keys = keys.len().div_ceil(MAX_BLOCKS).max(MIN_BLOCK_KEYS);
        let progress = Progress::new(digits.len() * 2 * keys.len().div_ceil(block_keys));
        // The buffers come with the first step, which a sort on the GPU never takes.
        let (words, scattered, counters) = Default::default();
        Self { keys, words, progress, scattered, counters, digits, index_bits, block_keys }
    }

    /// Runs steps, each of which counts or scatters one block.
    fn run(&mut self, executor: &Executor, mut steps: Range<usize>) {
        let block_count = self.keys.len().div_ceil(self.block_keys);
        let mut counters = mem::take(&mut self.counters);
        while !steps.is_empty() {
            let (phase, first) = (steps.start / block_count, steps.start % block_count);
            let (pass, end) = (phase / 2, block_count.min(first + steps.len()));
            steps.start += end - first;
            if phase % 2 == 0 {
                counters.resize(block_count, [0; MAX_DIGIT_VALUES]);
                executor.for_each(&mut counters[first..end], |offset, counts| self.count(pass, first + offset, counts));
                if end == block_count {
                    counts_to_places(&mut counters, self.digits[pass]);
                }
            } else {
                self.scattered.resize_with(self.keys.len(), AtomicU32::default);
                executor
                    .for_each(&mut counters[first..end], |offset, places| self.scatter(pass, first + offset, places));
                if end == block_count {
                    mem::swap(&mut self.words, &mut self.scattered);
                }
            }
        }
        self.counters = counters;
    }

    fn count(&self, pass: usize, block: usize, counts: &mut Counters) {
        counts.fill(0);
        self.visit(pass, block, |value, _| counts[value] += 1);
    }

    fn scatter(&self, pass: usize, block: usize, places: &mut Counters) {
        let (keys, scattered, index_bits) = (self.keys.as_slice(), self.scattered.as_slice(), self.index_bits);
        let mut put = |value: usize, word: u32| {
            let place = places[value];
            places[value] = place + 1;
            scattered[place as usize].store(word, Relaxed);
        };
        match self.digits.get(pass + 1) {
            Some(&next) => {
                self.visit(pass, block, |value, index| put(value, next.of(keys[index as usize]) << index_bits | index));
            }
            None => self.visit(pass, block, put),
        }
    }

    /// Visits the digit's value and the index of each key of a block, in the order that the pass before left.
    #[inline(always)]
    fn visit(&self, pass: usize, block: usize, mut visit: impl FnMut(usize, u32)) {
        let range = block * self.block_keys..self.keys.len().min((block + 1) * self.block_keys);
        let (digit, index_bits) = (self.digits[pass], self.index_bits);
        // The remainder changes nothing, and spares a bounds check.
        let mut visit = |value: u32, index| visit(value as usize % MAX_DIGIT_VALUES, index);
        if pass == 0 {
            for (index, &key) in iter::zip(range.clone(), &self.keys[range]) {
                visit(digit.of(key), index as u32);
            }
        } else {
            for word in self.words[range].iter().map(|word| word.load(Relaxed)) {
                visit(word >> index_bits, word & ((1 << index_bits) - 1));
            }
        }
    }
}

impl Twin for Radix {
    fn load(&self) -> Load {
        Load { kind: KernelKind::Sort, size: self.keys.len(), is_awaited: false }
    }
}

impl Work for Radix {
    type Output = Sorted;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let share = self.progress.take_share(ticks_left);
        self.run(executor, share);
    }

    fn finish(mut self, executor: &Executor) -> Sorted {
        self.advance(executor, 1);
        Sorted { order: self.words.into_iter().map(AtomicU32::into_inner).collect(), keys: self.keys }
    }
}

/// Gives out places by digit value and then by block, which keeps the sort stable.
fn counts_to_places(blocks: &mut [Counters], digit: Digit) {
    let next_places = &mut [0; MAX_DIGIT_VALUES][..digit.value_count()];
    for counts in blocks.iter() {
        iter::zip(&mut *next_places, counts).for_each(|(total, count)| *total += count);
    }
    let mut lower_keys = 0;
    for total in next_places.iter_mut() {
        lower_keys += mem::replace(total, lower_keys);
    }
    for counts in blocks {
        iter::zip(&mut *next_places, counts).for_each(|(place, count)| *place += mem::replace(count, *place));
    }
}
