//! Predicts utilisation: a container takes with it a share of its owner's, in proportion to its cost.

use super::layout::Layout;
use super::world::Item;
use crate::balance::fixed::Load;
use crate::balance::{Ratio, Worker};

/// Utilisation in steps so fine that many small shares still add up to the right thousandth.
pub(super) type Heat = u128;

const HEAT_PER_THOUSANDTH: Heat = 1 << 24;

pub(super) fn heat_of(utilisation: Ratio) -> Heat {
    Heat::from(utilisation.thousandths()) * HEAT_PER_THOUSANDTH
}

/// Sets each item's heat. Nobody has measured an unowned one, so it gets the average for its cost.
pub(super) fn apportion_heat(items: &mut [Item<'_>], workers: &[Worker]) {
    let mut totals = Vec::from_iter(workers.iter().map(|worker| (heat_of(worker.utilisation()), 0)));
    for item in &*items {
        if let Some(owner) = item.owner {
            totals[owner].1 += item.cost;
        }
    }
    let loaded = totals.iter().filter(|&&(_, load)| load > 0);
    let overall: (Heat, Load) = loaded.fold((0, 0), |sum, total| (sum.0 + total.0, sum.1 + total.1));
    for item in items {
        let (heat, load) = item.owner.map_or(overall, |owner| totals[owner]);
        let share = heat.saturating_mul(item.cost).checked_div(load).unwrap_or(0);
        item.heat = share.min(heat_of(Ratio::from_thousandths(u32::MAX)));
    }
}

impl Layout<'_> {
    /// Each worker's utilisation once this layout is in force.
    pub fn forecast(&self) -> Vec<Ratio> {
        let mut heats = Vec::from_iter(self.world.workers.iter().map(|worker| heat_of(worker.utilisation())));
        for item in &self.world.items {
            heats[self.worker_of[item.bundle]] += item.heat;
            if let Some(owner) = item.owner {
                heats[owner] -= item.heat;
            }
        }
        let round = |heat| u32::try_from((heat + HEAT_PER_THOUSANDTH / 2) / HEAT_PER_THOUSANDTH).unwrap_or(u32::MAX);
        heats.into_iter().map(round).map(Ratio::from_thousandths).collect()
    }
}
