//! Predicts utilisation: a container takes with it a share of its owner's, in proportion to its cost.

use super::allocation::Allocation;
use super::item::{HEAT_PER_THOUSANDTH, heat_of};
use crate::balance::Ratio;

/// Each worker's utilisation once this allocation is in force.
pub(super) fn forecast(allocation: &Allocation<'_>) -> Vec<Ratio> {
    let mut heats = Vec::from_iter(allocation.indexed.workers.iter().map(|worker| heat_of(worker.utilisation())));
    for item in &allocation.indexed.items {
        heats[allocation.worker_of[item.bundle]] += item.heat;
        if let Some(owner) = item.owner {
            heats[owner] -= item.heat;
        }
    }
    let round = |heat| u32::try_from((heat + HEAT_PER_THOUSANDTH / 2) / HEAT_PER_THOUSANDTH).unwrap_or(u32::MAX);
    heats.into_iter().map(round).map(Ratio::from_thousandths).collect()
}
