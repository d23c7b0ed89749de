//! Sorting on the CPU: a radix sort, lowest digit first, in blocks.
//!
//! Each pass counts the digits in every block, turns the counts into places, and scatters every block. Blocks are the
//! unit of both threading and slicing, and cost the same however the keys are skewed.
//!
//! Keys that are too many for a core's cache are *split*: their one pass in blocks is by the highest digit, and leaves
//! buckets that fit. Each bucket then goes through the other digits by itself.

use std::mem;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::{Executor, Scratch, Work};

use super::Sorted;
use super::digits::{self, Digit, DigitCounters, MAX_DIGIT_BITS, MAX_DIGIT_VALUES};
use super::pass::{RadixPass, index_bits};
use super::scan::counts_to_places;
use crate::KernelKind;
use crate::cpu::{CpuFallback, StepsLeft};
use crate::shape::CallShape;

/// Keeps a block's work well above the cost of its counters.
const MIN_BLOCK_KEYS: usize = 12_000;
/// Bounds the serial step between counting and scattering.
const MAX_BLOCKS: usize = 32;
/// More keys than this are split into buckets.
const MAX_UNSPLIT_KEYS: usize = 1 << 19;
/// The digit that splits has this many bits, or up to two more if that saves a pass.
const SPLIT_BITS: u32 = 8;

/// The working memory of the last sort, for the next. Fresh pages from the system take as long as the sort itself.
pub(crate) type SortBuffers = Arc<Scratch<(Vec<u32>, Vec<DigitCounters>)>>;

/// A resumable sort.
#[derive(Debug)]
pub struct RadixSort {
    pub(super) keys: Vec<u32>,
    /// The words that the latest whole pass wrote.
    pub(super) words: Vec<u32>,
    pub(super) steps_left: StepsLeft,
    scattered: Vec<AtomicU32>,
    counters: Vec<DigitCounters>,
    spare: SortBuffers,
    /// In the order of their passes.
    digits: Vec<Digit>,
    /// How many passes go over all keys: all of them, or the one that splits.
    whole_passes: usize,
    /// Where each bucket starts, and the last one ends.
    bucket_edges: Vec<usize>,
    block_count: usize,
}

impl RadixSort {
    pub(crate) fn new(keys: Vec<u32>, spare: SortBuffers) -> Self {
        assert!(keys.len() <= 1 << 31, "a sort takes at most 2^31 keys, not {}", keys.len());
        let (digits, whole_passes) = plan(&keys);
        // A power of two of equal blocks shares out evenly.
        let block_count = 1 << (keys.len() / MIN_BLOCK_KEYS).clamp(1, MAX_BLOCKS).ilog2();
        let steps_left = StepsLeft::new((2 * whole_passes + usize::from(whole_passes < digits.len())) * block_count);
        // The buffers come with the first step, which a sort on the GPU never takes.
        Self {
            keys,
            words: Vec::new(),
            steps_left,
            scattered: Vec::new(),
            counters: Vec::new(),
            spare,
            digits,
            whole_passes,
            bucket_edges: Vec::new(),
            block_count,
        }
    }

    /// Runs steps. Each counts a block, scatters one, or sorts the buckets that start in one.
    fn run(&mut self, executor: &Executor, mut steps: Range<usize>) {
        while !steps.is_empty() {
            if steps.start == 0 {
                self.take_spare();
            }
            let (phase, first) = (steps.start / self.block_count, steps.start % self.block_count);
            let blocks = first..self.block_count.min(first + steps.len());
            steps.start += blocks.len();
            match (phase / 2, phase % 2) {
                (pass, _) if pass == self.whole_passes => self.sort_buckets(executor, blocks),
                (pass, 0) => self.count(executor, pass, blocks),
                (pass, _) => self.scatter(executor, pass, blocks),
            }
        }
    }

    fn count(&mut self, executor: &Executor, number: usize, blocks: Range<usize>) {
        let pass = RadixPass::new(&self.keys, (number > 0).then_some(&self.words), &self.digits[number..]);
        let block = self.block_after(blocks.start);
        executor.for_each(&mut self.counters[blocks.clone()], |offset, counts| pass.count(block(offset), counts));
        if blocks.end == self.block_count {
            counts_to_places(&mut self.counters, pass.digit);
            if self.is_split() {
                let starts = self.counters[0][..pass.digit.value_count()].iter().map(|&start| start as usize);
                self.bucket_edges = starts.chain([self.keys.len()]).collect();
            }
        }
    }

    fn scatter(&mut self, executor: &Executor, number: usize, blocks: Range<usize>) {
        self.scattered.resize_with(self.keys.len(), AtomicU32::default);
        let pass = RadixPass::new(&self.keys, (number > 0).then_some(&self.words), &self.digits[number..]);
        let (block, target) = (self.block_after(blocks.start), self.scattered.as_slice());
        executor
            .for_each(&mut self.counters[blocks.clone()], |offset, places| pass.scatter(block(offset), places, target));
        if blocks.end == self.block_count && !self.is_split() {
            self.swap_buffers();
        }
    }

    fn sort_buckets(&mut self, executor: &Executor, blocks: Range<usize>) {
        let block = self.block_after(blocks.start);
        executor.for_each(&mut self.counters[blocks.clone()], |offset, counters| {
            let (block, mut words) = (block(offset), Vec::new());
            let is_ours = |[start, end]: &&[usize; 2]| start < end && block.contains(start);
            for &[start, end] in self.bucket_edges.array_windows().filter(is_ours) {
                let bucket = &self.scattered[start..end];
                for number in 1..self.digits.len() {
                    words.clear();
                    words.extend(bucket.iter().map(|word| word.load(Relaxed)));
                    let pass = RadixPass::new(&self.keys, Some(&words), &self.digits[number..]);
                    pass.count(0..words.len(), counters);
                    counts_to_places(std::slice::from_mut(counters), pass.digit);
                    pass.scatter(0..words.len(), counters, bucket);
                }
            }
        });
        if blocks.end == self.block_count {
            self.swap_buffers();
        }
    }

    fn is_split(&self) -> bool {
        self.whole_passes < self.digits.len()
    }

    /// A function from an offset to the range of keys in block `first + offset`.
    fn block_after(&self, first: usize) -> impl Fn(usize) -> Range<usize> + use<> {
        let (key_count, block_keys) = (self.keys.len(), self.keys.len().div_ceil(self.block_count));
        move |offset| (first + offset) * block_keys..key_count.min((first + offset + 1) * block_keys)
    }

    fn take_spare(&mut self) {
        (self.words, self.counters) = self.spare.with(mem::take);
        self.counters.resize(self.block_count, [0; MAX_DIGIT_VALUES]);
        // Each pass swaps the buffers. The one that ends as the result must be the new one, which has the right size.
        if self.whole_passes.is_multiple_of(2) {
            self.swap_buffers();
        }
    }

    /// Swaps `words` and `scattered`. The conversions to and from atomics compile to nothing.
    fn swap_buffers(&mut self) {
        let scattered = mem::take(&mut self.scattered).into_iter().map(AtomicU32::into_inner).collect();
        self.scattered = mem::replace(&mut self.words, scattered).into_iter().map(AtomicU32::new).collect();
    }
}

/// The digits, and how many of their passes go over all keys.
fn plan(keys: &[u32]) -> (Vec<Digit>, usize) {
    let (varying, index_bits) = (digits::varying_bits(keys), index_bits(keys));
    // A digit must fit beside an index, and should have no more values than there are keys.
    let digit_bits = MAX_DIGIT_BITS.min(u32::BITS - index_bits).min(index_bits.max(6));
    let unsplit = digits::plan(varying, digit_bits);
    let split_by = |bits: u32| {
        let shift = (u32::BITS - varying.leading_zeros()).checked_sub(bits)?;
        let highest = Digit { shift, mask: (1 << bits) - 1 };
        Some([vec![highest], digits::plan(varying % (1 << shift), digit_bits)].concat())
    };
    let pass_count = unsplit.len();
    let is_large = keys.len() > MAX_UNSPLIT_KEYS && pass_count > 1;
    let split = (SPLIT_BITS..=SPLIT_BITS + 2).filter(|_| is_large).filter_map(split_by).min_by_key(Vec::len);
    split.map_or((unsplit, pass_count), |digits| (digits, 1))
}

impl CpuFallback for RadixSort {
    fn shape(&self) -> CallShape {
        CallShape { kind: KernelKind::Sort, size: self.keys.len(), is_awaited: false }
    }
}

impl Work for RadixSort {
    type Output = Sorted;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let share = self.steps_left.take_share(ticks_left);
        if self.block_count > 1 && share.len() > 1 {
            // The pool is woken once for all phases.
            executor.install(|| self.run(executor, share));
        } else {
            self.run(executor, share);
        }
    }

    fn finish(mut self, executor: &Executor) -> Sorted {
        self.advance(executor, 1);
        let order = mem::take(&mut self.words);
        if !self.counters.is_empty() {
            self.swap_buffers();
            self.spare.with(|spare| *spare = (self.words, self.counters));
        }
        Sorted { order, keys: self.keys }
    }
}
