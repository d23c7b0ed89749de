//! Turns the chosen layout into moves and remarks.

use std::cmp::Reverse;

use super::forecast::{Heat, heat_of};
use super::layout::Layout;
use super::pins::Pin;
use super::world::{Item, World};
use crate::balance::fixed::Load;
use crate::balance::{Cause, ContainerId, Cost, HotWorker, Move, Note, Ratio, Reason};

pub(super) fn groups_over_budget(world: &World<'_>) -> impl Iterator<Item = Note> {
    world.bundles.iter().enumerate().filter(|(_, bundle)| bundle.members.len() > 1).filter_map(|(index, bundle)| {
        let cost = Cost::from_load(bundle.cost);
        let is_over = world.members(index).map(|item| item.heat).sum::<Heat>() > heat_of(Ratio::ONE)
            || world.policy.worker_budget.is_some_and(|budget| cost > budget);
        is_over.then(|| Note::GroupOverBudget { members: world.member_ids(index), cost })
    })
}

impl Layout<'_> {
    /// Every change of owner. Those that nothing else explains get the reason `rebalance`.
    pub fn moves(&self, rebalance: &Reason) -> impl Iterator<Item = Move> {
        let id = |worker: usize| self.world.workers[worker].id();
        self.world.items.iter().filter(|item| item.owner != Some(self.worker_of[item.bundle])).map(move |item| Move {
            container: item.container.id(),
            from: item.owner.map(id),
            to: id(self.worker_of[item.bundle]),
            reason: self.obligation(item).unwrap_or_else(|| rebalance.clone()),
        })
    }

    /// The workers that are hot now and will still be, hottest first.
    pub fn hot_workers(&self) -> Vec<HotWorker> {
        let workers = self.world.workers.iter().zip(self.forecast()).enumerate();
        let mut hot = Vec::from_iter(
            workers
                .filter(|(_, (worker, forecast))| {
                    worker.utilisation().min(*forecast) > self.world.policy.hot_utilisation
                })
                .map(|(index, (worker, _))| HotWorker {
                    worker: worker.id(),
                    utilisation: worker.utilisation(),
                    cause: self.cause(index),
                }),
        );
        hot.sort_by_key(|hot| Reverse(hot.utilisation));
        hot
    }

    fn obligation(&self, item: &Item<'_>) -> Option<Reason> {
        let (home, worker) = (self.world.bundles[item.bundle].home, self.worker_of[item.bundle]);
        if item.owner.is_none() {
            Some(Reason::Unowned)
        } else if home == Some(worker) {
            Some(Reason::JoinsGroup)
        } else if self.reserved_for[worker] == Some(item.bundle) {
            Some(Reason::Dedicated)
        } else {
            self.dedicated_to(home?).map(Reason::MakesRoomFor)
        }
    }

    fn dedicated_to(&self, worker: usize) -> Option<ContainerId> {
        self.world.bundles[self.reserved_for[worker]?].dedicated
    }

    /// The heaviest obstacle on the worker, if it is most of the worker's load or more than the mean.
    fn cause(&self, worker: usize) -> Cause {
        if let Some(container) = self.dedicated_to(worker) {
            return Cause::Dedicated(container);
        }
        let World { items, bundles, .. } = self.world;
        let here = || (0..bundles.len()).filter(|&bundle| self.worker_of[bundle] == worker);
        // Bundles that are stuck for one reason weigh together, and the costliest speaks for them.
        let stuck = |culprit_of: &dyn Fn(usize) -> Option<usize>, cause: fn(ContainerId) -> Cause| {
            let culprits = || here().filter_map(|bundle| Some((bundles[bundle].cost, culprit_of(bundle)?)));
            let (_, culprit) = culprits().min_by_key(|&(cost, _)| Reverse(cost))?;
            Some((culprits().map(|(cost, _)| cost).sum::<Load>(), cause(items[culprit].container.id())))
        };
        let held =
            stuck(&|bundle| bundles[bundle].members.iter().copied().find(|&item| items[item].is_held), Cause::Held);
        let spared = stuck(&|bundle| self.pins[bundle].and_then(Pin::spared_item), Cause::Spared);
        let largest = here().min_by_key(|&bundle| Reverse(bundles[bundle].cost)).map(|bundle| {
            let members = self.world.member_ids(bundle);
            (bundles[bundle].cost, if let [only] = members[..] { Cause::TooLarge(only) } else { Cause::Group(members) })
        });

        let loads = self.loads(|_| true);
        let mean = self.pool().map(|worker| loads[worker]).sum::<Load>() / self.pool().count() as Load;
        // At equal weights the size is to blame, since it will outlast a hold.
        let heaviest = [spared, held, largest].into_iter().flatten().max_by_key(|&(weight, _)| weight);
        heaviest.filter(|&(weight, _)| weight > mean.min(loads[worker] / 2)).map_or(Cause::NoRoom, |(_, cause)| cause)
    }
}
