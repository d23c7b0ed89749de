//! A new deal: one run of the curve for each worker of the pool.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::allocation::Allocation;
use super::cut::cut;
use super::pins::pin_immovable;
use crate::balance::fixed::Load;

/// Cuts the curve, and again after each round of pins until nothing moves that may not. A worker that has
/// pinned load keeps its place along the curve, with that load as a head start.
pub(super) fn dealt_anew<'a>(allocation: &Allocation<'a>) -> Allocation<'a> {
    let mut deal = allocation.clone();
    let run_count = allocation.pool().count();
    let (curve, runs) = cut_curve(&deal, &vec![0; run_count]);
    let mut takers = assign_runs(&deal, &curve, &runs, vec![None; run_count]);
    loop {
        let pinned_loads = deal.loads(|item| deal.pins[item.bundle].is_some());
        let (curve, runs) = cut_curve(&deal, &Vec::from_iter(takers.iter().map(|&worker| pinned_loads[worker])));
        let anchored = takers.iter().map(|&worker| (pinned_loads[worker] > 0).then_some(worker));
        takers = assign_runs(&deal, &curve, &runs, anchored.collect());
        for (run, &worker) in runs.into_iter().zip(&takers) {
            curve[run].iter().for_each(|&bundle| deal.worker_of[bundle] = worker);
        }
        if !pin_immovable(&mut deal) {
            return deal;
        }
    }
}

/// The unpinned bundles, and one range of them for each head start.
fn cut_curve(allocation: &Allocation<'_>, head_starts: &[Load]) -> (Vec<usize>, Vec<Range<usize>>) {
    let curve = Vec::from_iter(allocation.unpinned());
    let runs = cut(&Vec::from_iter(curve.iter().map(|&bundle| allocation.indexed.bundles[bundle].cost)), head_starts);
    (curve, runs)
}

/// Gives each run that has no worker in `takers` the worker that holds most of it, unless that one holds more of
/// another.
fn assign_runs(
    allocation: &Allocation<'_>,
    curve: &[usize],
    runs: &[Range<usize>],
    mut takers: Vec<Option<usize>>,
) -> Vec<usize> {
    let mut shares = BTreeMap::<(usize, usize), (Load, usize)>::new();
    for (run, range) in runs.iter().enumerate() {
        for item in curve[range.clone()].iter().flat_map(|&bundle| allocation.indexed.members(bundle)) {
            if let Some(owner) = item.owner {
                let (cost, count) = shares.entry((run, owner)).or_default();
                (*cost, *count) = (*cost + item.cost, *count + 1);
            }
        }
    }
    let mut shares = Vec::from_iter(shares);
    shares.sort_by_key(|&(_, share)| Reverse(share));

    let mut idle = BTreeSet::from_iter(allocation.pool().filter(|&worker| !takers.contains(&Some(worker))));
    for ((run, worker), _) in shares {
        if takers[run].is_none() {
            takers[run] = idle.take(&worker);
        }
    }
    takers.into_iter().filter_map(|taker| taker.or_else(|| idle.pop_first())).collect()
}
