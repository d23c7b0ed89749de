//! Goals and routes in a snapshot.

use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::cow::Slab;
use crate::base::grid::Grid;
use crate::routing::directory::Directory;
use crate::routing::goals::Entry;
use crate::routing::route::{Published, Route};
use crate::routing::{GoalKey, GoalRegistry};
use crate::world::nav::Navs;
use crate::{Goal, GoalId, Rect};

impl GoalRegistry {
    pub(super) fn write(&self, out: &mut Writer) {
        self.entries.write(out, |it, out| out.put(&(&it.goal, it.handle, it.leader, it.is_contested)));
        out.put(&(self.next_handle, self.handles.sorted()));
        self.routes.write(out, |route, out| {
            out.put(&(route.goal, route.nav, route.target_version, route.near_turn, route.field_turn));
            out.put(&(route.needs_whole_world, route.table, route.focus));
            out.option(route.near.as_deref(), Published::write);
            out.option(route.field.as_deref(), Published::write);
        });
        out.put(&(&self.stirred, &self.loose_goals, &self.loose_routes, &self.changed));
    }

    pub(super) fn read(
        input: &mut Reader<'_>,
        grid: &Grid,
        navs: &mut Navs,
        directory: &mut Directory,
    ) -> Decoded<GoalRegistry> {
        let mut goals = GoalRegistry::default();
        goals.entries = Slab::read(input, |input| {
            let (goal, handle, leader, is_contested): (Goal, _, Rect, _) = input.take()?;
            require(goal.check(grid).is_ok() && grid.holds(leader), "a goal")?;
            let mut entry = Entry::new(goal, handle, leader);
            entry.is_contested = is_contested;
            Ok(entry)
        })?;
        for key in goals.entries.iter().map(|(key, _)| key).collect::<Vec<_>>() {
            goals.list(key);
            let Entry { goal, handle, .. } = &goals.entries[key];
            require(handle.is_some() || goals.by_shape.insert(goal.clone(), key).is_none(), "a goal")?;
        }
        goals.next_handle = input.take()?;
        input.each(|input| {
            let (id, key): (GoalId, GoalKey) = input.take()?;
            let is_its_own = goals.entries.get(key).is_some_and(|entry| entry.handle == Some(id));
            require(is_its_own && id.0 < goals.next_handle && goals.handles.insert(id, key).is_none(), "a handle")?;
            goals.retain(key);
            Ok(())
        })?;
        goals.routes = Slab::read(input, |input| goals.read_route(input, navs, directory))?;
        for key in goals.routes.iter().map(|(key, _)| key).collect::<Vec<_>>() {
            goals.list_route(key, navs);
        }
        (goals.stirred, goals.loose_goals, goals.loose_routes, goals.changed) = input.take()?;
        Ok(goals)
    }

    fn read_route(&self, input: &mut Reader<'_>, navs: &Navs, directory: &mut Directory) -> Decoded<Route> {
        let (goal, id) = input.take()?;
        let (entry, nav) =
            self.entries.get(goal).zip(navs.get(id).filter(|nav| nav.is_built())).ok_or(Damage("a route"))?;
        let mut route = Route::new(goal, id, nav, entry.target(nav));
        route.target_version = input.counter()?;
        (route.near_turn, route.field_turn, route.needs_whole_world, route.table) = input.take()?;
        if let Some(table) = route.table {
            directory.listings.get_mut(table).filter(|it| it.nav == id).ok_or(Damage("a route's table"))?.holds += 1;
        }
        route.focus = input.option(|input| input.tile_index(&nav.grid))?;
        route.near = input.option(|input| Published::read(input, &nav.grid))?;
        route.field = input.option(|input| Published::read(input, &nav.grid))?;
        Ok(route)
    }
}
