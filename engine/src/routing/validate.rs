//! Counts every reference again, and compares that with the counts that are kept. It decides no result.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use super::hierarchy::TableCache;
use super::keys::{GoalKey, RouteKey};
use super::registry::GoalRegistry;

pub(super) fn goals(registry: &GoalRegistry, held: impl IntoIterator<Item = GoalKey>) -> Result<(), String> {
    let by_handles = registry.handles.unordered().map(|(_, &key)| key);
    let by_routes = registry.routes.iter().map(|(_, route)| route.goal);
    let counts = || registry.entries.iter().map(|(key, entry)| (key, entry.reference_count));
    compare("references to the goal", counts(), held.into_iter().chain(by_handles).chain(by_routes))?;
    check_for_leaks("goal", counts(), &registry.unreferenced_goals)
}

pub(super) fn routes(registry: &GoalRegistry, held: impl IntoIterator<Item = RouteKey>) -> Result<(), String> {
    let counts = || registry.routes.iter().map(|(key, route)| (key, route.reference_count));
    compare("references to the route", counts(), held)?;
    check_for_leaks("route", counts(), &registry.unreferenced_routes)
}

pub(super) fn followers(
    registry: &GoalRegistry,
    followers: impl IntoIterator<Item = (RouteKey, bool)>,
) -> Result<(), String> {
    let followers: Vec<_> = followers.into_iter().collect();
    let walkers = registry.routes.iter().map(|(key, route)| (key, route.walkers));
    compare("walkers of the route", walkers, followers.iter().map(|&(route, _)| route))?;
    let settled = registry.routes.iter().map(|(key, route)| (key, route.settled));
    let have_settled = followers.iter().filter_map(|&(route, is_settled)| is_settled.then_some(route));
    compare("settled walkers of the route", settled, have_settled)?;
    if registry.walker_count != followers.len() {
        return Err(format!("{} walkers are counted in all, but there are {}", registry.walker_count, followers.len()));
    }
    Ok(())
}

pub(super) fn tables(registry: &GoalRegistry, tables: &TableCache) -> Result<(), String> {
    let by_routes = registry.routes.iter().filter_map(|(_, route)| route.table);
    let by_children = tables.entries.iter().filter_map(|(_, entry)| entry.parent);
    let counts = tables.entries.iter().map(|(key, entry)| (key, entry.reference_count));
    compare("references to the table", counts, by_routes.chain(by_children))
}

/// Requires each key to occur in `found` as often as `counts` says, and no other key to occur.
fn compare<K: Copy + Debug + Ord>(
    what: &str,
    counts: impl Iterator<Item = (K, u32)>,
    found: impl IntoIterator<Item = K>,
) -> Result<(), String> {
    let mut actual = BTreeMap::new();
    for key in found {
        *actual.entry(key).or_insert(0) += 1;
    }
    for (key, count) in counts {
        let actual = actual.remove(&key).unwrap_or(0);
        if count != actual {
            return Err(format!("{count} {what} {key:?} are counted, but there are {actual}"));
        }
    }
    actual
        .first_key_value()
        .map_or(Ok(()), |(key, count)| Err(format!("there are {count} {what} {key:?}, which is gone")))
}

/// Requires whatever has no references to be listed for dropping.
fn check_for_leaks<K: Copy + Debug + Ord>(
    what: &str,
    mut counts: impl Iterator<Item = (K, u32)>,
    unreferenced: &[K],
) -> Result<(), String> {
    let listed: BTreeSet<K> = unreferenced.iter().copied().collect();
    let leak = counts.find(|(key, count)| *count == 0 && !listed.contains(key));
    leak.map_or(Ok(()), |(key, _)| Err(format!("the {what} {key:?} has no references, and will never be dropped")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Goal, Rect};

    #[test]
    fn wrong_counts_and_leaks_are_found() {
        let mut registry = GoalRegistry::default();
        let key = registry.intern(&Goal::tile((1, 2)), Rect::default());
        assert_eq!(goals(&registry, []), Ok(()));
        registry.retain(key);
        assert_eq!(goals(&registry, [key]), Ok(()));
        assert!(goals(&registry, []).is_err() && goals(&registry, [key, key]).is_err());

        registry.release(key);
        let mut leaky = registry.clone();
        leaky.unreferenced_goals.clear();
        assert!(goals(&leaky, []).unwrap_err().contains("never be dropped"));

        registry.drop_unreferenced(drop);
        assert!(goals(&registry, [key]).unwrap_err().contains("is gone"));
    }
}
