//! Turns the chosen allocation into moves and remarks.

use std::cmp::Reverse;

use super::allocation::{Allocation, Pin};
use super::forecast::forecast;
use super::indexed::IndexedSituation;
use super::item::{Heat, PricedItem, heat_of};
use crate::balance::fixed::Load;
use crate::balance::{Cause, ContainerId, Cost, HotWorker, Move, Note, Ratio, Reason};

pub(super) fn groups_over_budget(indexed: &IndexedSituation<'_>) -> impl Iterator<Item = Note> {
    indexed.bundles.iter().enumerate().filter(|(_, bundle)| bundle.members.len() > 1).filter_map(|(index, bundle)| {
        let cost = Cost::from_load(bundle.cost);
        let is_over = indexed.members(index).map(|item| item.heat).sum::<Heat>() > heat_of(Ratio::ONE)
            || indexed.policy.worker_budget.is_some_and(|budget| cost > budget);
        is_over.then(|| Note::GroupOverBudget { members: indexed.member_ids(index), cost })
    })
}

/// Every change of owner. Those that nothing else explains get the reason `rebalance`.
pub(super) fn moves(allocation: &Allocation<'_>, rebalance: &Reason) -> impl Iterator<Item = Move> {
    let id = |worker: usize| allocation.indexed.workers[worker].id();
    allocation.indexed.items.iter().filter(|item| item.owner != Some(allocation.worker_of[item.bundle])).map(
        move |item| Move {
            container: item.container.id(),
            from: item.owner.map(id),
            to: id(allocation.worker_of[item.bundle]),
            reason: obligation(allocation, item).unwrap_or_else(|| rebalance.clone()),
        },
    )
}

/// The workers that are hot now and will still be, hottest first.
pub(super) fn hot_workers(allocation: &Allocation<'_>) -> Vec<HotWorker> {
    let workers = allocation.indexed.workers.iter().zip(forecast(allocation)).enumerate();
    let mut hot = Vec::from_iter(
        workers
            .filter(|(_, (worker, forecast))| {
                worker.utilisation().min(*forecast) > allocation.indexed.policy.hot_utilisation
            })
            .map(|(index, (worker, _))| HotWorker {
                worker: worker.id(),
                utilisation: worker.utilisation(),
                cause: cause(allocation, index),
            }),
    );
    hot.sort_by_key(|hot| Reverse(hot.utilisation));
    hot
}

/// Why an item must move, whatever the balance.
fn obligation(allocation: &Allocation<'_>, item: &PricedItem<'_>) -> Option<Reason> {
    let (home, worker) = (allocation.indexed.bundles[item.bundle].home, allocation.worker_of[item.bundle]);
    if item.owner.is_none() {
        Some(Reason::Unowned)
    } else if home == Some(worker) {
        Some(Reason::JoinsGroup)
    } else if allocation.reserved_for[worker] == Some(item.bundle) {
        Some(Reason::Dedicated)
    } else {
        dedicated_to(allocation, home?).map(Reason::MakesRoomFor)
    }
}

fn dedicated_to(allocation: &Allocation<'_>, worker: usize) -> Option<ContainerId> {
    allocation.indexed.bundles[allocation.reserved_for[worker]?].dedicated
}

/// The heaviest obstacle on the worker, if it is most of the worker's load or more than the mean.
fn cause(allocation: &Allocation<'_>, worker: usize) -> Cause {
    if let Some(container) = dedicated_to(allocation, worker) {
        return Cause::Dedicated(container);
    }
    let IndexedSituation { items, bundles, .. } = allocation.indexed;
    let here = || (0..bundles.len()).filter(|&bundle| allocation.worker_of[bundle] == worker);
    // Bundles that are stuck for one reason weigh together, and the costliest is named.
    let stuck = |culprit_of: &dyn Fn(usize) -> Option<usize>, cause: fn(ContainerId) -> Cause| {
        let culprits = || here().filter_map(|bundle| Some((bundles[bundle].cost, culprit_of(bundle)?)));
        let (_, culprit) = culprits().min_by_key(|&(cost, _)| Reverse(cost))?;
        Some((culprits().map(|(cost, _)| cost).sum::<Load>(), cause(items[culprit].container.id())))
    };
    let held = stuck(&|bundle| bundles[bundle].members.iter().copied().find(|&item| items[item].is_held), Cause::Held);
    let spared = stuck(&|bundle| allocation.pins[bundle].and_then(Pin::spared_item), Cause::Spared);
    let largest = here().min_by_key(|&bundle| Reverse(bundles[bundle].cost)).map(|bundle| {
        let members = allocation.indexed.member_ids(bundle);
        (bundles[bundle].cost, if let [only] = members[..] { Cause::TooLarge(only) } else { Cause::Group(members) })
    });

    let loads = allocation.loads(|_| true);
    let mean = allocation.pool().map(|worker| loads[worker]).sum::<Load>() / allocation.pool().count() as Load;
    // At equal weights the size is to blame, since it will outlast a hold.
    let heaviest = [spared, held, largest].into_iter().flatten().max_by_key(|&(weight, _)| weight);
    heaviest.filter(|&(weight, _)| weight > mean.min(loads[worker] / 2)).map_or(Cause::NoRoom, |(_, cause)| cause)
}
