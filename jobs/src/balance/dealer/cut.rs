//! Cuts a sequence of costs into runs: chains-on-chains partitioning, by bisection on the bottleneck.
//!
//! The lowest possible peak leaves most cuts some freedom. Filling each run to the brim would starve the
//! last and let a small change shift every cut, so each goes as near to an even share as the peak allows.

use std::ops::Range;

use crate::balance::fixed::Load;

/// One run of `costs`, perhaps empty, for each head start, which is a load that its worker has already. They are cut
/// such that the highest total is as low as can be.
pub(super) fn cut(costs: &[Load], head_starts: &[Load]) -> Vec<Range<usize>> {
    let sums = running_sums(costs.iter().copied());
    let highest_start = head_starts.iter().copied().max().unwrap_or(0);
    let ceiling = highest_start + sums[costs.len()];
    let peak = least(highest_start, ceiling, |peak| earliest_starts(&sums, head_starts, peak)[0] == 0);
    let earliest = earliest_starts(&sums, head_starts, peak);

    // A cost above the even level fills one run however large it is, so it counts as just that level.
    let levelled = |level: Load| costs.iter().map(move |&cost| cost.min(level));
    let shares = |level: Load| head_starts.iter().map(move |&head_start| level.saturating_sub(head_start));
    let level = least(1, ceiling, |level| shares(level).sum::<Load>() >= levelled(level).sum());
    let (levelled_sums, aims) = (running_sums(levelled(level)), running_sums(shares(level)));

    let mut start = 0;
    Vec::from_iter(head_starts.iter().enumerate().map(|(run, head_start)| {
        let latest = sums.partition_point(|&sum| sum <= sums[start] + peak - head_start) - 1;
        let end = nearest(&levelled_sums, aims[run + 1]).clamp(start.max(earliest[run + 1]), latest);
        std::mem::replace(&mut start, end)..end
    }))
}

/// Zero, then the sum after each term.
fn running_sums(terms: impl Iterator<Item = Load>) -> Vec<Load> {
    let mut sums = vec![0];
    terms.for_each(|term| sums.push(sums[sums.len() - 1] + term));
    sums
}

/// For each run, the earliest start from which it and those after it can take the rest; then the end.
fn earliest_starts(sums: &[Load], head_starts: &[Load], peak: Load) -> Vec<usize> {
    let mut starts = vec![sums.len() - 1; head_starts.len() + 1];
    for (run, head_start) in head_starts.iter().enumerate().rev() {
        starts[run] = sums.partition_point(|&sum| sum + peak - head_start < sums[starts[run + 1]]);
    }
    starts
}

/// The least value from `low` that suffices, given that all above it do; at most `high`.
fn least(mut low: Load, mut high: Load, suffices: impl Fn(Load) -> bool) -> Load {
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if suffices(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}

fn nearest(sums: &[Load], aim: Load) -> usize {
    let below = sums.partition_point(|&sum| sum <= aim) - 1;
    below + usize::from(sums.get(below + 1).is_some_and(|above| above - aim < aim - sums[below]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn lowest_peak_of_all_cuts(costs: &[Load], head_starts: &[Load]) -> Load {
        let Some((head_start, rest)) = head_starts.split_first() else {
            return if costs.is_empty() { 0 } else { Load::MAX };
        };
        let peak =
            |end| lowest_peak_of_all_cuts(&costs[end..], rest).max(head_start + costs[..end].iter().sum::<Load>());
        (0..=costs.len()).map(peak).min().unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn the_runs_cover_the_costs_with_the_lowest_peak(
            costs in prop::collection::vec(prop_oneof![0..4_u128, 0..100_u128], 0..10),
            head_starts in prop::collection::vec(prop_oneof![Just(0), 0..100_u128], 1..5),
        ) {
            let runs = cut(&costs, &head_starts);
            prop_assert!(runs.iter().cloned().flatten().eq(0..costs.len()));
            let totals = runs.into_iter().zip(&head_starts).map(|(run, start)| start + costs[run].iter().sum::<Load>());
            prop_assert_eq!(totals.max(), Some(lowest_peak_of_all_cuts(&costs, &head_starts)));
        }
    }

    #[test]
    fn the_runs_beside_a_giant_are_even() {
        assert_eq!(cut(&[1, 1, 1, 1, 1, 1, 100], &[0; 3]), [0..3, 3..6, 6..7]);
        assert_eq!(cut(&[100, 1, 1, 1, 1, 1, 1], &[0; 3]), [0..1, 1..4, 4..7]);
    }
}
