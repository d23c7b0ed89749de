//! Which chunks a route's flow field covers.

use super::pass::SchedulerPass;
use crate::Rect;
use crate::base::grid::SIDE;
use crate::base::map::MAX_SIDE;
use crate::routing::cover::FieldCover;
use crate::routing::flow_cell::FlowPages;
use crate::routing::keys::RouteKey;
use crate::routing::route::Route;
use crate::routing::window::ChunkWindow;
use crate::rules::DemandRules;

impl SchedulerPass<'_> {
    /// What a route's flow field should cover.
    pub fn cover(&self, key: RouteKey) -> FieldCover {
        let route = &self.goals[key];
        let grid = &self.navs[route.nav].grid;
        if self.scheduler.needs_whole_world.get(key) {
            return ChunkWindow::whole(grid).into();
        }
        let Some(rules) = &self.inputs.rules.demand else {
            return self.widest_window(route, self.inputs.rules.chunks_per_walker * route.walkers as usize).into();
        };
        let is_of_use = |cover: &FieldCover| {
            let target = ChunkWindow::around(grid, route.target.bounds, 0);
            // A swath leads to the nearest part of a large target, and need not have the rest.
            let has_target = match cover.swath {
                None => cover.window.holds(target),
                Some(_) => target.chunks(grid).any(|chunk| cover.has(grid, chunk)),
            };
            has_target && cover.len() <= self.memory_share(route)
        };
        let wanted = self.scheduler.needs.get(key).cover.filter(is_of_use);
        wanted.unwrap_or_else(|| self.local_window(rules, route).into())
    }

    /// A window that holds `area`, with room for detours on a way of so many tiles. It is the world if that is little more,
    /// or has links, which may be short cuts from anywhere. None if the walkers do not pay for it.
    pub(super) fn box_around(
        &self,
        rules: &DemandRules,
        route: &Route,
        area: Rect,
        way_tiles: i32,
    ) -> Option<ChunkWindow> {
        let (nav, most) = (&self.navs[route.nav], self.chunks_paid_for(rules, route).min(self.memory_share(route)));
        let window = ChunkWindow::around(&nav.grid, area.widened(rules.margin(way_tiles)), 0);
        let is_world_better = 2 * window.len() >= nav.grid.chunk_count() || !nav.links.is_empty();
        let world = is_world_better.then(|| ChunkWindow::whole(&nav.grid));
        world.into_iter().chain([window]).find(|window| window.len() <= most)
    }

    /// The window for walkers who are very near, or who come by the hierarchy.
    pub(super) fn local_window(&self, rules: &DemandRules, route: &Route) -> ChunkWindow {
        let chunks =
            self.chunks_per_walker(rules, route).max(rules.local_chunks).min(self.chunks_paid_for(rules, route));
        let widest = self.widest_window(route, chunks);
        // The hierarchy leads to any side of the target's chunk, so the field should take over well before that.
        let around = ChunkWindow::around(
            &self.navs[route.nav].grid,
            route.target.bounds.widened(self.local_margin_tiles(rules)),
            0,
        );
        let is_better = around.holds(widest) && around.len() <= chunks.min(self.memory_share(route));
        if is_better && !self.is_chase(route) { around } else { widest }
    }

    /// The most chunks that are worth flooding for a route's walkers.
    pub(super) fn chunks_paid_for(&self, rules: &DemandRules, route: &Route) -> usize {
        self.chunks_per_walker(rules, route).saturating_mul(route.walkers as usize)
    }

    /// The chunks that a route has memory for. Routes share it in proportion to their walkers.
    pub(super) fn memory_share(&self, route: &Route) -> usize {
        let page_bytes = FlowPages::page_bytes(self.navs[route.nav].grid.moves) as u64;
        let all_bytes = self.scheduler.limits.memory_bytes;
        let others = self.inputs.rules.demand.map_or(0, |rules| {
            let share = all_bytes / rules.memory_divisor;
            share + self.hierarchy.tables.bytes.min(share)
        });
        let all_pages = (all_bytes - others) / page_bytes;
        let share = all_pages.saturating_mul(route.walkers.into()) / self.goals.walker_count.max(1) as u64;
        usize::try_from(share).unwrap_or(usize::MAX)
    }

    /// A small crowd can afford wide fields, but not for a target that moves and so outdates them at once.
    fn chunks_per_walker(&self, rules: &DemandRules, route: &Route) -> usize {
        if self.is_chase(route) {
            return rules.least_chunks_per_walker;
        }
        let spare = rules.spare_chunks / self.goals.walker_count.max(1);
        spare.clamp(rules.least_chunks_per_walker, self.inputs.rules.chunks_per_walker).max(self.fresh_chunks(rules))
    }

    /// The chunks that each walker's part of the budget can keep fresh. A large budget thus buys everybody the whole world.
    fn fresh_chunks(&self, rules: &DemandRules) -> usize {
        let units = u64::from(self.scheduler.limits.budget_units) * rules.fresh_ticks;
        (units / rules.earning_walkers[1] as u64) as usize
    }

    /// How far from its target a walker leaves the hierarchy for its route's own field.
    pub(super) fn local_margin_tiles(&self, rules: &DemandRules) -> i32 {
        ((self.fresh_chunks(rules).isqrt() as i32 - 1) * SIDE / 2).clamp(rules.local_margin_tiles, MAX_SIDE as i32)
    }

    /// The largest window around the target that has at most so many chunks, and fits the memory.
    fn widest_window(&self, route: &Route, chunks: usize) -> ChunkWindow {
        let (grid, share) = (&self.navs[route.nav].grid, self.memory_share(route));
        let paid_for = share.min(chunks);
        if grid.chunk_count() <= paid_for {
            return ChunkWindow::whole(grid);
        }
        // Of a target that is itself too large, the field covers the part that the hierarchy leads to.
        let most = share.max(self.inputs.rules.least_goal_chunks);
        let focus = route.focus.filter(|_| ChunkWindow::around(grid, route.target.bounds, 0).len() > most);
        let core = focus.map_or(route.target.bounds, |focus| grid.chunk_bounds(focus.chunk()));
        // The whole world is not paid for, so this ends.
        let radius = (1..).take_while(|&radius| ChunkWindow::around(grid, core, radius).len() <= paid_for).count();
        ChunkWindow::around(grid, core, radius as u32)
    }
}
