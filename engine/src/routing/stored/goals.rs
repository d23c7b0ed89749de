//! Goals and routes in a snapshot.

use std::sync::Arc;

use super::fields::{FieldRemaker, read_field, write_field};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::cow::Slab;
use crate::base::grid::Grid;
use crate::routing::hierarchy::TableCache;
use crate::routing::keys::{GoalKey, RouteKey};
use crate::routing::registry::{GoalEntry, GoalRegistry};
use crate::routing::route::Route;
use crate::rules::RoutingRules;
use crate::world::nav::Navs;
use crate::{Goal, GoalId, Rect, Tile};

pub(super) fn write_goals(goals: &GoalRegistry, out: &mut Writer) {
    goals.entries.write(out, |entry, out| {
        out.put(&(&entry.goal, entry.handle, entry.leader, entry.is_contested));
        entry.goal.hunter().inspect(|_| out.put(&entry.enemies.as_deref()));
    });
    out.put(&(goals.next_handle, goals.handles.sorted()));
}

/// The registry has no routes yet.
pub(super) fn read_goals(input: &mut Reader<'_>, grid: &Grid, rules: &RoutingRules) -> Decoded<GoalRegistry> {
    let mut goals = GoalRegistry::new(rules);
    goals.entries = Slab::read(input, |input| {
        let (goal, handle, leader, is_contested): (Goal, _, Rect, _) = input.take()?;
        require(goal.check(grid).is_ok() && grid.holds(leader), "a goal")?;
        let mut entry = GoalEntry::new(goal, handle, leader);
        entry.is_contested = is_contested;
        if entry.goal.hunter().is_some() {
            let is_sound = |tiles: &Option<Box<[Tile]>>| {
                rules.demand.is_some() && tiles.iter().flatten().all(|&tile| grid.bounds.contains(tile))
            };
            entry.enemies = input.take_if("a goal", is_sound)?.map(Arc::new);
        }
        Ok(entry)
    })?;
    for key in goals.entries.iter().map(|(key, _)| key).collect::<Vec<_>>() {
        goals.add_to_indexes(key);
        let GoalEntry { goal, handle, .. } = &goals.entries[key];
        require(handle.is_some() || goals.interned.insert(goal.clone(), key).is_none(), "a goal")?;
    }
    goals.next_handle = input.take()?;
    input.each(|input| {
        let (id, key): (GoalId, GoalKey) = input.take()?;
        let is_its_own = goals.entries.get(key).is_some_and(|entry| entry.handle == Some(id));
        require(is_its_own && id.0 < goals.next_handle && goals.handles.insert(id, key).is_none(), "a handle")?;
        goals.retain(key);
        Ok(())
    })?;
    Ok(goals)
}

/// `write_share` writes the scheduler's share of a route.
pub(super) fn write_routes(
    goals: &GoalRegistry,
    navs: &Navs,
    rules: &RoutingRules,
    out: &mut Writer,
    write_share: impl Fn(RouteKey, &mut Writer),
) {
    let mut remaker = FieldRemaker::new(rules);
    goals.routes.write_with_keys(out, |key, route, out| {
        out.put(&(route.goal, route.nav, route.target_version));
        write_share(key, out);
        out.put(&(route.table, route.focus));
        out.option(route.arrival_field.as_deref(), |field, out| write_field(field, rules, out));
        out.option(route.flow_field.as_deref(), |field, out| {
            remaker.write(field, route, &navs[route.nav], goals.has_changed(route.goal), out);
        });
    });
}

/// Counts the routes' references to goals, navs and tables too.
pub(super) fn read_routes(
    input: &mut Reader<'_>,
    goals: &mut GoalRegistry,
    navs: &mut Navs,
    tables: &mut TableCache,
    rules: &RoutingRules,
    mut read_share: impl FnMut(&mut Reader<'_>) -> Decoded<()>,
) -> Decoded<()> {
    let mut remaker = FieldRemaker::new(rules);
    goals.routes = Slab::read(input, |input| {
        let (goal, id) = input.take()?;
        let built_nav = navs.get(id).filter(|nav| nav.is_built());
        let (entry, nav) = goals.entries.get(goal).zip(built_nav).ok_or(Damage("a route"))?;
        let mut route = Route::new(goal, id, nav, entry.target(nav));
        route.target_version = input.counter()?;
        read_share(input)?;
        route.table = input.take()?;
        if let Some(table) = route.table {
            let entry = tables.entries.get_mut(table).filter(|entry| entry.nav == id);
            entry.ok_or(Damage("a route's table"))?.reference_count += 1;
        }
        route.focus = input.option(|input| input.tile_index(&nav.grid))?;
        route.arrival_field = input.option(|input| read_field(input, &nav.grid, rules))?;
        route.flow_field = input.option(|input| remaker.read(input, &route, nav))?;
        Ok(route)
    })?;
    for key in goals.routes.iter().map(|(key, _)| key).collect::<Vec<_>>() {
        goals.attach_route(key, navs);
    }
    Ok(())
}
