//! The working of [`CostBalanced`].
//!
//! Containers that must stay together are merged into *bundles*, so no later step can split a group. The
//! moves that are owed come first, and give the *baseline*. A new *deal* is then worked out in full, with
//! whatever may not move pinned, and replaces the baseline only if it proves better. So a gain is never
//! promised on the strength of a move that will not happen.

mod adopt;
mod bundles;
mod cut;
mod deal;
mod dedicate;
mod forecast;
mod layout;
mod neighbours;
mod pins;
mod report;
mod world;

use super::fixed::Load;
use super::{Cost, CostBalanced, Note, Plan, Ratio, Reason, Situation};
use layout::Layout;
use world::World;

pub(super) fn plan(policy: &CostBalanced, situation: &Situation<'_>) -> Plan {
    if situation.containers().is_empty() {
        return Plan::default();
    }
    let world = World::new(policy, situation);
    let mut layout = Layout::new(&world);
    let mut notes = Vec::from_iter(layout.dedicate_workers().err());
    layout.place_homeless();
    while layout.pin_immovable() {}

    let peak_before = layout.peak();
    if is_uneven(&layout) {
        let deal = layout.dealt_anew();
        if is_worthwhile(&layout, &deal) {
            layout = deal;
        } else {
            notes.push(Note::TooLittleGain { busiest: world.workers[layout.busiest()].id() });
            // What held the deal back explains why there is none.
            layout.pins = deal.pins;
        }
    }
    notes.extend(layout.pin_notes());
    notes.extend(report::groups_over_budget(&world));

    let rebalance =
        Reason::Rebalance { peak_before: Cost::from_load(peak_before), peak_after: Cost::from_load(layout.peak()) };
    Plan { notes, hot_workers: layout.hot_workers(), ..Plan::new(layout.moves(&rebalance)) }
}

/// Unowned containers may cure an imbalance but not cause one, or placing them would disturb others.
fn is_uneven(layout: &Layout<'_>) -> bool {
    let threshold = layout.world.policy.threshold;
    let exceeds_threshold = |loads: Vec<Load>| {
        let pool = Vec::from_iter(layout.pool().map(|worker| loads[worker]));
        let total = pool.iter().sum();
        pool.iter().any(|load| load * pool.len() as Load > total + threshold.of(total))
    };
    exceeds_threshold(layout.loads(|_| true))
        && (threshold == Ratio::ZERO || exceeds_threshold(layout.loads(|item| item.owner.is_some())))
}

fn is_worthwhile(baseline: &Layout<'_>, deal: &Layout<'_>) -> bool {
    let (policy, busiest) = (baseline.world.policy, baseline.busiest());
    let (before, after) = (baseline.forecast(), deal.forecast());
    // To shift the heat to another worker is no gain.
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
