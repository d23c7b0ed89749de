//! Work that is published at a later tick.

use std::ops::Range;

use proptest::prelude::*;
use throng_jobs::{Deferred, Executor, Work};

use crate::{executors, seeded};

/// Sums its terms, and records how it was sliced.
#[derive(Clone, Debug)]
struct Sum {
    terms: Range<u32>,
    total: u32,
    /// Slices are this many times what was asked for, so 0 leaves everything to the end.
    zeal: usize,
    ticks_left_seen: Vec<u32>,
}

impl Sum {
    fn below(end: u32, zeal: usize) -> Self {
        Self { terms: 0..end, total: 0, zeal, ticks_left_seen: Vec::new() }
    }
}

impl Work for Sum {
    type Output = Self;

    fn advance(&mut self, _: &Executor, ticks_left: u32) {
        let slice_len = self.terms.len().div_ceil(ticks_left as usize) * self.zeal;
        self.total += self.terms.by_ref().take(slice_len).sum::<u32>();
        self.ticks_left_seen.push(ticks_left);
    }

    fn finish(mut self, _: &Executor) -> Self {
        self.total += self.terms.by_ref().sum::<u32>();
        self
    }
}

fn totals_due(deferred: &mut Deferred<Sum>, tick: u64) -> Vec<u32> {
    let mut totals = Vec::new();
    deferred.publish(&Executor::serial(), tick, |sum| totals.push(sum.total));
    totals
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn work_is_published_at_exactly_its_tick_however_it_is_sliced(
        mut requests in prop::collection::vec((0..10_u64, 0..10_u64, 0..200_u32, 0..4_usize), 0..20),
        slices_by_tick in prop::collection::vec(0..3, 20),
        seed: u64,
    ) {
        requests.sort_by_key(|&(tick, ..)| tick);
        let mut expected = Vec::from_iter(requests.iter().map(|&(tick, delay, end, _)| (tick + delay, (0..end).sum())));
        expected.sort_by_key(|&(due_tick, _)| due_tick);

        for executor in executors(seed) {
            let (mut deferred, mut published) = (Deferred::new(), Vec::new());
            for (now, &slices) in (0..).zip(&slices_by_tick) {
                for &(_, delay, end, zeal) in requests.iter().filter(|&&(tick, ..)| tick == now) {
                    deferred.request(Sum::below(end, zeal), now + delay);
                }
                deferred.publish(&executor, now, |sum| published.push((now, sum.total)));
                (0..slices).for_each(|_| deferred.advance(&executor, now));
            }
            prop_assert_eq!(&published, &expected);
            prop_assert!(deferred.is_empty());
        }
    }
}

#[test]
fn the_pace_leaves_nothing_for_the_due_tick() {
    let mut deferred = Deferred::new();
    deferred.request(Sum::below(100, 1), 14);
    (10..14).for_each(|tick| deferred.advance(&Executor::serial(), tick));
    let (due_tick, sum) = deferred.iter().next().unwrap();
    assert_eq!((due_tick, &sum.ticks_left_seen[..], sum.terms.len()), (14, &[4, 3, 2, 1][..], 0));
}

#[test]
fn overdue_and_distant_work_get_a_usable_pace() {
    let mut deferred = Deferred::new();
    deferred.request(Sum::below(4, 1), u64::MAX);
    deferred.request(Sum::below(5, 1), 2);
    deferred.advance(&Executor::serial(), 7);
    assert_eq!(Vec::from_iter(deferred.iter().map(|(_, sum)| sum.ticks_left_seen[0])), [1, u32::MAX]);
    assert_eq!(totals_due(&mut deferred, 7), [10]);
}

#[test]
fn cancelled_work_is_not_published_but_an_earlier_clone_keeps_it() {
    let mut deferred = Deferred::new();
    (3..6).for_each(|end| deferred.request(Sum::below(end, 1), u64::from(end)));
    deferred.advance(&Executor::serial(), 0);
    let mut checkpoint = deferred.clone();

    deferred.retain(|due_tick, _| due_tick != 4);
    assert_eq!(totals_due(&mut deferred, 4), [3]);
    assert_eq!(deferred.len(), 1);
    deferred.clear();
    assert_eq!(totals_due(&mut deferred, 5), []);
    assert_eq!(totals_due(&mut checkpoint, 5), [3, 6, 10]);
}
