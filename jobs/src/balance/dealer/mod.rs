//! The working of [`CostBalanced`].
//!
//! Containers that must stay together are merged into *bundles*, so no later step can split a group. The moves that
//! must be made come first: for dedicated workers, and for bundles without an owner. They give the *baseline*. A new
//! *deal*, which is a fresh partition of the Morton curve, is then worked out in full, with whatever may not move
//! pinned. It replaces the baseline only if it proves better. So no gain is counted for a move that will not happen.

mod adopt;
mod allocation;
mod bundles;
mod cut;
mod deal;
mod dedicate;
mod forecast;
mod indexed;
mod item;
mod neighbours;
mod pins;
mod report;

use self::adopt::place_homeless;
use self::allocation::Allocation;
use self::deal::dealt_anew;
use self::dedicate::dedicate_workers;
use self::forecast::forecast;
use self::indexed::IndexedSituation;
use self::pins::{pin_immovable, pin_notes};
use self::report::{groups_over_budget, hot_workers, moves};
use super::fixed::Load;
use super::{Cost, CostBalanced, Note, Plan, Policy, Ratio, Reason, Situation};

impl Policy for CostBalanced {
    fn plan(&self, situation: &Situation<'_>) -> Plan {
        plan(self, situation)
    }
}

fn plan(policy: &CostBalanced, situation: &Situation<'_>) -> Plan {
    if situation.containers().is_empty() {
        return Plan::default();
    }
    let indexed = IndexedSituation::new(policy, situation);
    let mut allocation = Allocation::new(&indexed);
    let mut notes = Vec::from_iter(dedicate_workers(&mut allocation).err());
    place_homeless(&mut allocation);
    while pin_immovable(&mut allocation) {}

    let peak_before = allocation.peak();
    if is_uneven(&allocation) {
        let deal = dealt_anew(&allocation);
        if is_worthwhile(&allocation, &deal) {
            allocation = deal;
        } else {
            notes.push(Note::TooLittleGain { busiest: indexed.workers[allocation.busiest()].id() });
            // The rejected deal's pins are reported, since they are why it gained so little.
            allocation.pins = deal.pins;
        }
    }
    notes.extend(pin_notes(&allocation));
    notes.extend(groups_over_budget(&indexed));

    let rebalance =
        Reason::Rebalance { peak_before: Cost::from_load(peak_before), peak_after: Cost::from_load(allocation.peak()) };
    Plan { notes, hot_workers: hot_workers(&allocation), ..Plan::new(moves(&allocation, &rebalance)) }
}

/// Unowned containers may cure an imbalance but not cause one, or placing them would disturb others.
fn is_uneven(allocation: &Allocation<'_>) -> bool {
    let threshold = allocation.indexed.policy.threshold;
    let exceeds_threshold = |loads: Vec<Load>| {
        let pool = Vec::from_iter(allocation.pool().map(|worker| loads[worker]));
        let total = pool.iter().sum();
        pool.iter().any(|load| load * pool.len() as Load > total + threshold.of(total))
    };
    exceeds_threshold(allocation.loads(|_| true))
        && (threshold == Ratio::ZERO || exceeds_threshold(allocation.loads(|item| item.owner.is_some())))
}

fn is_worthwhile(baseline: &Allocation<'_>, deal: &Allocation<'_>) -> bool {
    let (policy, busiest) = (baseline.indexed.policy, baseline.busiest());
    let (before, after) = (forecast(baseline), forecast(deal));
    // A deal that only makes another worker as hot is no gain.
    let warmed = baseline.pool().filter(|&worker| after[worker] > before[worker]);
    let hottest_after = warmed.map(|worker| after[worker]).fold(after[busiest], Ratio::max);
    let gain = before[busiest].thousandths().checked_sub(hottest_after.thousandths());
    // Pins can send a bundle back to a dedicated worker, or off one. That would pass for a gain, time after time.
    let mut changes = baseline.worker_of.iter().zip(&deal.worker_of).filter(|(from, to)| from != to);
    let is_within_pool =
        changes.all(|(&from, &to)| baseline.reserved_for[from].or(baseline.reserved_for[to]).is_none());
    is_within_pool
        && deal.peak() < baseline.peak()
        && (before[busiest] < policy.busy_utilisation || gain >= Some(policy.min_gain.thousandths()))
}
