//! Chooses what a flow field must cover to reach the walkers who have asked for it. It takes the first of these:
//!
//! | Cover | If |
//! |---|---|
//! | The box around the target and the walkers, or the world | They pay for it, and are scattered or the box is small |
//! | A box of a few chunks | They are near, and chase the target or are too many to search for |
//! | The [swath](SwathSearch) along each one's way | Few routes are in use, or this one has many walkers |
//!
//! A box may lack the way round, and then misses a walker. A short search is therefore made for anybody whom one has missed.

use super::answer::Answer;
use super::budget::QueueClass;
use crate::Rect;
use crate::base::grid::TileIndex;
use crate::routing::cover::FieldCover;
use crate::routing::hierarchy::SwathSearch;
use crate::routing::window::ChunkWindow;

pub(super) enum Widening {
    To(FieldCover),
    /// This tick has searched enough. The walkers will ask again.
    Later,
    /// No field that the walkers can afford would reach them.
    Refused,
}

impl Answer<'_, '_> {
    /// `has_missed` says that a field over `old` has left out a walker within it.
    pub fn widen(&mut self, old: &FieldCover, has_missed: bool) -> Widening {
        let (pass, rules, route, grid) = (&*self.pass, self.rules, self.route(), &self.nav().grid);
        let target = route.target.bounds;
        let way_tiles = self.starts().map(|from| target.steps_from(grid.tile(from))).max().unwrap_or(0);
        let mut area = self.starts().fold(target, |area, from| area.including(grid.tile(from)));
        // Others may be relying on what the field covers now.
        let kept = (route.walkers > 1 && self.has_begun() && !pass.has_few_chasers(route)).then_some(old);
        if let Some(old) = kept {
            area = area.including(old.window.area().low()).including(old.window.area().high());
        }

        let near = ChunkWindow::around(grid, area.widened(rules.margin(way_tiles)), 0);
        // The stairs to another layer are seldom within a small box.
        let is_near = near.len() <= rules.near_chunks.min(pass.memory_share(route)) && near.size[2] == 1;
        let paid =
            (route.walkers > rules.few_walkers).then(|| pass.box_around(rules, route, area, way_tiles)).flatten();
        let is_scattered = self.requests.len() > rules.most_searches || kept.is_some_and(|old| old.swath.is_none());
        let is_world = paid == Some(ChunkWindow::whole(grid));
        let may_search = self.may_search();
        let is_small = |window: &ChunkWindow| {
            window.len() <= if self.is_march() { rules.near_chunks } else { rules.small_box_chunks }
        };
        if let Some(window) = paid.filter(|it| is_scattered || !may_search || is_small(it))
            && (is_world || !has_missed)
        {
            return Widening::To(window.into());
        }
        // Many who set out at once are better off sharing the hierarchy, unless their targets move.
        let is_busy = pass.budgets.is_mostly_on_district_fields()
            || self.load.backlog_units > pass.budgets.units(QueueClass::Arrival) as usize / rules.busy_divisor;
        if is_near && !has_missed && (pass.is_chase(route) || !(may_search || is_busy)) {
            return Widening::To(near.into());
        }
        match (may_search, is_near && has_missed) {
            (true, _) => self.search(kept, rules.search_nodes[1], rules.swath_margin_tiles(pass.goals.walker_count)),
            (_, true) => self.search(kept, rules.search_nodes[0], rules.margin_tiles),
            _ => Widening::Refused,
        }
    }

    /// A search and a swath take time for each route, and the hierarchy for each chunk of the world.
    fn may_search(&self) -> bool {
        let (goals, route) = (&*self.pass.goals, self.route());
        let most_routes =
            self.rules.searched_routes.max(self.nav().grid.chunk_count() / self.rules.chunks_per_searched_route);
        route.table.is_none()
            && (goals.routes.len() <= most_routes
                || route.walkers as usize * most_routes >= goals.walker_count
                || self.is_march())
    }

    fn is_march(&self) -> bool {
        self.pass.goals.goal(self.route().goal).is_march()
    }

    /// Adds the swaths of the walkers to `kept`, each with the chunks within `margin` tiles of its portals.
    fn search(&mut self, kept: Option<&FieldCover>, most_nodes: usize, margin: i32) -> Widening {
        let (pass, rules, nav) = (&*self.pass, self.rules, self.nav());
        let (route, grid) = (&pass.goals[self.key], &nav.grid);
        if self.load.searched_nodes >= pass.budgets.units(QueueClass::Urgent) as usize * rules.nodes_per_unit {
            return Widening::Later;
        }
        let mut chunks: Vec<usize> = kept.iter().flat_map(|old| old.chunks(grid)).collect();
        let (mut ways, mut search_count) = (Vec::new(), 0);
        let is_on_a_way = |ways: &[TileIndex], from| ways.iter().any(|&at| nav.region(at) == nav.region(from));
        for from in self.starts() {
            // A group keeps to the way of its first member. One whom that does not reach after all asks again.
            let is_with_group = self.is_march() && search_count > 0 && chunks.contains(&from.chunk());
            if is_with_group || is_on_a_way(&ways, from) || !route.is_reachable(pass.navs, from) {
                continue;
            }
            search_count += 1;
            let greed = rules.greed(route.target.bounds.steps_from(grid.tile(from)));
            let mut search = SwathSearch::new(nav, &route.target, greed, &pass.hierarchy.sectors, pass.inputs.rules);
            let way = (search_count <= rules.most_searches).then(|| search.run(from, most_nodes)).flatten();
            self.load.searched_nodes += search.work + 1;
            let Some(way) = way else { return Widening::Refused };
            chunks.extend(way.iter().flat_map(|&tile| grid.chunks_in(Rect::new(tile, tile).widened(margin))));
            ways.extend(way.into_iter().filter_map(|tile| grid.index_of(tile)));
        }
        let cover = FieldCover::of_chunks(grid, chunks).filter(|cover| cover.len() <= pass.memory_share(route));
        cover.map_or(Widening::Refused, Widening::To)
    }
}
