//! A container with its cost, its owner, and its share of the owner's utilisation.

use crate::balance::fixed::Load;
use crate::balance::{Container, Ratio, Worker};

/// A container, with what is worked out about it.
pub(super) struct PricedItem<'a> {
    pub container: &'a Container,
    pub cost: Load,
    pub heat: Heat,
    pub owner: Option<usize>,
    /// A hold binds only while the owner lives.
    pub is_held: bool,
    /// Whether its hold parts it from its group, of which another member is held elsewhere.
    pub is_stray: bool,
    pub bundle: usize,
}

/// Utilisation in steps so fine that many small shares still add up to the right thousandth.
pub(super) type Heat = u128;

pub(super) const HEAT_PER_THOUSANDTH: Heat = 1 << 24;

pub(super) fn heat_of(utilisation: Ratio) -> Heat {
    Heat::from(utilisation.thousandths()) * HEAT_PER_THOUSANDTH
}

/// Sets each item's heat. Nobody has measured an unowned one, so it gets the average for its cost.
pub(super) fn apportion_heat(items: &mut [PricedItem<'_>], workers: &[Worker]) {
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
