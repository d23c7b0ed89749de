//! The situation, priced, ordered and indexed. Workers, items and bundles go by index from here on.

use super::bundles::{Bundle, bundle};
use super::forecast::{Heat, apportion_heat};
use super::neighbours::Neighbours;
use crate::balance::fixed::Load;
use crate::balance::{Container, ContainerId, CostBalanced, Situation, Worker};

/// A container, with what is worked out about it.
pub(super) struct Item<'a> {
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

pub(super) struct World<'a> {
    pub policy: &'a CostBalanced,
    pub workers: &'a [Worker],
    /// In the order of the curve.
    pub items: Vec<Item<'a>>,
    /// In the order of their first members.
    pub bundles: Vec<Bundle>,
    /// Pairs of items, of which the first has a player within the grace distance of the second.
    pub borders_near_players: Vec<[usize; 2]>,
    pub neighbours: Neighbours,
}

impl<'a> World<'a> {
    pub fn new(policy: &'a CostBalanced, situation: &'a Situation<'a>) -> Self {
        let mut containers = situation.containers().to_vec();
        // The sort is stable, so equal keys stay in order of id.
        containers.sort_by_cached_key(|container| policy.costs.order_key(container));
        let neighbours = Neighbours::new(containers.iter().map(|container| container.bounds()));
        let mut items = Vec::from_iter(containers.into_iter().map(|container| {
            let owner = situation.owner_index(container.id());
            let is_held = owner.is_some() && situation.tick() < container.held_until();
            Item {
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

    pub fn members(&self, bundle: usize) -> impl Iterator<Item = &Item<'a>> {
        self.bundles[bundle].members.iter().map(|&item| &self.items[item])
    }

    pub fn member_ids(&self, bundle: usize) -> Vec<ContainerId> {
        let mut ids = Vec::from_iter(self.members(bundle).map(|item| item.container.id()));
        ids.sort_unstable();
        ids
    }
}

/// An outer wall has no container behind it, and so is no border: else a flat world's floor would pin everything.
fn borders_near_players(items: &[Item<'_>], neighbours: &Neighbours, grace: u32) -> Vec<[usize; 2]> {
    let mut borders = Vec::new();
    for (index, Item { container, .. }) in items.iter().enumerate() {
        let players = container.player_positions();
        if grace > 0 && !players.is_empty() {
            let is_near = |other: usize| players.iter().any(|&at| items[other].container.bounds().is_within(grace, at));
            let others = neighbours.near(container.bounds(), grace).filter(|&other| other != index && is_near(other));
            borders.extend(others.map(|other| [index, other]));
        }
    }
    borders
}
