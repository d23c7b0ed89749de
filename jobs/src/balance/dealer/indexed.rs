//! The situation, priced, ordered and indexed. Workers, items and bundles go by index from here on.

use super::bundles::{Bundle, bundle};
use super::item::{PricedItem, apportion_heat};
use super::neighbours::BoxSweep;
use crate::balance::{ContainerId, CostBalanced, Situation, Worker};

pub(super) struct IndexedSituation<'a> {
    pub policy: &'a CostBalanced,
    pub workers: &'a [Worker],
    /// In the order of the curve.
    pub items: Vec<PricedItem<'a>>,
    /// In the order of their first members.
    pub bundles: Vec<Bundle>,
    /// Pairs of items, of which the first has a player within the grace distance of the second.
    pub borders_near_players: Vec<[usize; 2]>,
    pub neighbours: BoxSweep,
}

impl<'a> IndexedSituation<'a> {
    pub fn new(policy: &'a CostBalanced, situation: &'a Situation<'a>) -> Self {
        let mut containers = situation.containers().to_vec();
        // The sort is stable, so equal keys stay in order of id.
        containers.sort_by_cached_key(|container| policy.costs.order_key(container));
        let neighbours = BoxSweep::new(containers.iter().map(|container| container.bounds()));
        let mut items = Vec::from_iter(containers.into_iter().map(|container| {
            let owner = situation.owner_index(container.id());
            let is_held = owner.is_some() && situation.tick() < container.held_until();
            PricedItem {
                container,
                cost: policy.costs.cost(container).load(),
                heat: 0,
                owner,
                is_held,
                is_stray: false,
                bundle: 0,
            }
        }));
        apportion_heat(&mut items, situation.workers());
        let bundles = bundle(&mut items);
        let borders_near_players = borders_near_players(&items, &neighbours, policy.border_grace);
        Self { policy, workers: situation.workers(), items, bundles, borders_near_players, neighbours }
    }

    pub fn members(&self, bundle: usize) -> impl Iterator<Item = &PricedItem<'a>> {
        self.bundles[bundle].members.iter().map(|&item| &self.items[item])
    }

    pub fn member_ids(&self, bundle: usize) -> Vec<ContainerId> {
        let mut ids = Vec::from_iter(self.members(bundle).map(|item| item.container.id()));
        ids.sort_unstable();
        ids
    }
}

/// Only a face with another container behind it is a border. Otherwise every player in a flat world would be near one:
/// its floor.
fn borders_near_players(items: &[PricedItem<'_>], neighbours: &BoxSweep, grace: u32) -> Vec<[usize; 2]> {
    let mut borders = Vec::new();
    for (index, PricedItem { container, .. }) in items.iter().enumerate() {
        let players = container.player_positions();
        if grace > 0 && !players.is_empty() {
            let is_near = |other: usize| players.iter().any(|&at| items[other].container.bounds().is_within(grace, at));
            let others = neighbours.near(container.bounds(), grace).filter(|&other| other != index && is_near(other));
            borders.extend(others.map(|other| [index, other]));
        }
    }
    borders
}
