//! Places the bundles that have no owner, or whose owner is set aside, with their neighbours.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use super::allocation::Allocation;
use super::deal::dealt_anew;

/// Places the bundles without a home from the edges of a gap inwards, so that its neighbours share it.
pub(super) fn place_homeless(allocation: &mut Allocation<'_>) {
    let bundles = &allocation.indexed.bundles;
    let has_home = |&bundle: &usize| bundles[bundle].home.is_some_and(|home| allocation.reserved_for[home].is_none());
    let (settled, homeless): (Vec<_>, Vec<_>) = allocation.unpinned().partition(has_home);
    if settled.is_empty() {
        // There are no neighbours to join, and none to disturb.
        *allocation = dealt_anew(allocation);
        return;
    }

    let mut is_settled = vec![false; bundles.len()];
    settled.iter().for_each(|&bundle| is_settled[bundle] = true);
    let mut loads = allocation.loads(|item| is_settled[item.bundle]);
    let on_edge = |&bundle: &usize| adjoining(allocation, bundle).any(|other| is_settled[other]);
    let mut queue: VecDeque<_> = homeless.iter().copied().filter(on_edge).collect();
    let mut islands = homeless.into_iter();

    while let Some(bundle) = queue.pop_front().or_else(|| islands.next()) {
        if is_settled[bundle] {
            continue;
        }
        let mut votes = BTreeMap::<usize, usize>::new();
        for other in adjoining(allocation, bundle) {
            if is_settled[other] {
                *votes.entry(allocation.worker_of[other]).or_default() += 1;
            } else {
                queue.push_back(other);
            }
        }
        if votes.is_empty() {
            let next = settled.partition_point(|&other| other < bundle);
            let on_curve = &settled[next.saturating_sub(1)..settled.len().min(next + 1)];
            votes.extend(on_curve.iter().map(|&other| (allocation.worker_of[other], 1)));
        }
        let winner = votes.into_iter().min_by_key(|&(worker, count)| (Reverse(count), loads[worker]));
        let (worker, _) = winner.expect("some bundle is settled");
        (allocation.worker_of[bundle], is_settled[bundle]) = (worker, true);
        loads[worker] += bundles[bundle].cost;
    }
}

/// The other unpinned bundles that share a face with this one, once for each pair of containers.
fn adjoining(allocation: &Allocation<'_>, bundle: usize) -> impl Iterator<Item = usize> {
    let touching = allocation.indexed.members(bundle).flat_map(|item| {
        let bounds = item.container.bounds();
        let nearby = allocation.indexed.neighbours.near(bounds, 0).map(|other| &allocation.indexed.items[other]);
        nearby.filter(move |other| other.container.bounds().adjoins(&bounds))
    });
    touching.map(|other| other.bundle).filter(move |&other| other != bundle && allocation.pins[other].is_none())
}
