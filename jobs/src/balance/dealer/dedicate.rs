//! Sets workers aside for the containers that ask.

use std::cmp::Reverse;

use super::layout::Layout;
use super::pins::Pin;
use crate::balance::Note;
use crate::balance::fixed::Load;

impl Layout<'_> {
    /// Gives each bundle that asks the worker that is cheapest to clear for it; or, failing that, none any.
    pub fn dedicate_workers(&mut self) -> Result<(), Note> {
        let (bundles, live) = (&self.world.bundles, self.world.workers.len());
        let mut askers = Vec::from_iter((0..bundles.len()).filter(|&bundle| bundles[bundle].dedicated.is_some()));
        let needed = askers.len() + usize::from(askers.len() < bundles.len());
        if needed > live {
            return Err(Note::TooFewWorkers { needed, live });
        }

        let is_held = |bundle| self.world.members(bundle).any(|item| item.is_held);
        let mut tenancies = vec![Tenancy::default(); live];
        for (index, bundle) in bundles.iter().enumerate() {
            if let Some(home) = bundle.home {
                tenancies[home] = tenancies[home].plus(Tenancy::of(is_held(index), bundle.cost));
            }
        }
        // Those that cannot move choose first, then those that need not.
        let is_alone = |bundle: usize| bundles[bundle].home.is_some_and(|home| tenancies[home].bundles == 1);
        askers.sort_by_key(|&bundle| Reverse((is_held(bundle), is_alone(bundle), bundles[bundle].cost)));

        for bundle in askers {
            let own = Tenancy::of(is_held(bundle), bundles[bundle].cost);
            let upheaval = |&worker: &usize| {
                let is_home = bundles[bundle].home == Some(worker);
                let moved = if is_home { tenancies[worker].minus(own) } else { tenancies[worker].plus(own) };
                (own.held > 0 && !is_home, moved, !is_home)
            };
            let worker = self.pool().min_by_key(upheaval).expect("there are workers for all that ask");
            self.reserved_for[worker] = Some(bundle);
            (self.worker_of[bundle], self.pins[bundle]) = (worker, Some(Pin::Dedicated));
        }
        Ok(())
    }
}

/// Some bundles, ordered by how much trouble it is to move them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Tenancy {
    held: usize,
    cost: Load,
    bundles: usize,
}

impl Tenancy {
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
