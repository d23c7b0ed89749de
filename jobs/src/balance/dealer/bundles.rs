//! Merges the containers that must stay together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::item::PricedItem;
use crate::balance::fixed::Load;
use crate::balance::{ContainerId, PartyId, TieId};

/// What moves as one: a group, or a lone container.
pub(super) struct Bundle {
    pub members: Vec<usize>,
    pub cost: Load,
    /// Where it is if it does not move: with its held members, or else with most of its cost.
    pub home: Option<usize>,
    /// The member that asks for a worker of its own.
    pub dedicated: Option<ContainerId>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Bond {
    Tie(TieId),
    Party(PartyId),
}

/// Tells each item its bundle. A member that is held away from its group's home is a bundle by itself.
pub(super) fn bundle(items: &mut [PricedItem<'_>]) -> Vec<Bundle> {
    let mut bundles = Vec::new();
    for group in groups(items) {
        let home = home(items, &group);
        let (strays, members): (Vec<_>, _) =
            group.into_iter().partition(|&item| items[item].is_held && items[item].owner != home);
        bundles.push(Bundle::new(items, members, home));
        for stray in strays {
            items[stray].is_stray = true;
            bundles.push(Bundle::new(items, vec![stray], items[stray].owner));
        }
    }
    bundles.sort_unstable_by_key(|bundle| bundle.members[0]);
    for (index, bundle) in bundles.iter().enumerate() {
        bundle.members.iter().for_each(|&item| items[item].bundle = index);
    }
    bundles
}

impl Bundle {
    fn new(items: &[PricedItem<'_>], members: Vec<usize>, home: Option<usize>) -> Self {
        let cost = members.iter().map(|&item| items[item].cost).sum();
        let containers = members.iter().map(|&item| items[item].container);
        let dedicated = containers.filter(|container| container.is_dedicated()).map(|container| container.id()).min();
        Self { members, cost, home, dedicated }
    }
}

/// The sets of items that bonds join, by union-find with path halving (Tarjan and van Leeuwen).
fn groups(items: &[PricedItem<'_>]) -> impl Iterator<Item = Vec<usize>> + use<> {
    fn root(parents: &mut [usize], mut item: usize) -> usize {
        while parents[item] != item {
            parents[item] = parents[parents[item]];
            item = parents[item];
        }
        item
    }

    let mut parents = Vec::from_iter(0..items.len());
    let mut first_with = BTreeMap::new();
    for (index, PricedItem { container, .. }) in items.iter().enumerate() {
        let ties = container.ties().iter().copied().map(Bond::Tie);
        for bond in ties.chain(container.parties().iter().copied().map(Bond::Party)) {
            let theirs = root(&mut parents, *first_with.entry(bond).or_insert(index));
            let mine = root(&mut parents, index);
            parents[mine] = theirs;
        }
    }
    let mut groups = vec![Vec::new(); items.len()];
    (0..items.len()).for_each(|item| groups[root(&mut parents, item)].push(item));
    groups.into_iter().filter(|group| !group.is_empty())
}

fn home(items: &[PricedItem<'_>], group: &[usize]) -> Option<usize> {
    let mut shares = BTreeMap::<usize, (bool, Load)>::new();
    for item in group.iter().map(|&item| &items[item]) {
        if let Some(owner) = item.owner {
            let (has_held, cost) = shares.entry(owner).or_default();
            *has_held |= item.is_held;
            *cost += item.cost;
        }
    }
    shares.into_iter().max_by_key(|&(worker, share)| (share, Reverse(worker))).map(|(worker, _)| worker)
}
