//! Sets workers aside for the containers that ask.

use std::cmp::Reverse;

use super::allocation::{Allocation, Pin};
use crate::balance::Note;
use crate::balance::fixed::Load;

/// Gives each bundle that asks for a worker the one that is cheapest to clear. If there are too few, no bundle gets
/// one.
pub(super) fn dedicate_workers(allocation: &mut Allocation<'_>) -> Result<(), Note> {
    let (bundles, live) = (&allocation.indexed.bundles, allocation.indexed.workers.len());
    let mut askers = Vec::from_iter((0..bundles.len()).filter(|&bundle| bundles[bundle].dedicated.is_some()));
    let needed = askers.len() + usize::from(askers.len() < bundles.len());
    if needed > live {
        return Err(Note::TooFewWorkers { needed, live });
    }

    let is_held = |bundle| allocation.indexed.members(bundle).any(|item| item.is_held);
    let mut efforts = vec![MoveEffort::default(); live];
    for (index, bundle) in bundles.iter().enumerate() {
        if let Some(home) = bundle.home {
            efforts[home] = efforts[home].plus(MoveEffort::of(is_held(index), bundle.cost));
        }
    }
    // Those that cannot move choose first, then those that need not.
    let is_alone = |bundle: usize| bundles[bundle].home.is_some_and(|home| efforts[home].bundles == 1);
    askers.sort_by_key(|&bundle| Reverse((is_held(bundle), is_alone(bundle), bundles[bundle].cost)));

    for bundle in askers {
        let own = MoveEffort::of(is_held(bundle), bundles[bundle].cost);
        let effort_to_clear = |&worker: &usize| {
            let is_home = bundles[bundle].home == Some(worker);
            let moved = if is_home { efforts[worker].minus(own) } else { efforts[worker].plus(own) };
            (own.held > 0 && !is_home, moved, !is_home)
        };
        let worker = allocation.pool().min_by_key(effort_to_clear).expect("there are workers for all that ask");
        allocation.reserved_for[worker] = Some(bundle);
        (allocation.worker_of[bundle], allocation.pins[bundle]) = (worker, Some(Pin::Dedicated));
    }
    Ok(())
}

/// Some bundles, ordered by how much trouble it is to move them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct MoveEffort {
    held: usize,
    cost: Load,
    bundles: usize,
}

impl MoveEffort {
    fn of(is_held: bool, cost: Load) -> Self {
        Self { held: is_held.into(), cost, bundles: 1 }
    }

    fn plus(self, other: Self) -> Self {
        Self { held: self.held + other.held, cost: self.cost + other.cost, bundles: self.bundles + other.bundles }
    }

    fn minus(self, other: Self) -> Self {
        Self { held: self.held - other.held, cost: self.cost - other.cost, bundles: self.bundles - other.bundles }
    }
}
