//! The way to one goal on one nav.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::directory::TableKey;
use super::field::Field;
use super::goals::GoalKey;
use super::queues::Turn;
use super::target::RouteTarget;
use super::window::Window;
use crate::Rect;
use crate::base::cow::key;
use crate::base::grid::TileIndex;
use crate::world::nav::{Component, Nav, NavId, Navs};

key!(pub(crate) RouteKey, RouteTag);

/// The most chunks of field that one walker pays for, however idle the planner is.
const CHUNKS_PER_WALKER: usize = 81;

/// The versions of what a field was made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Vintage {
    pub nav: u64,
    pub target: u64,
    pub prices: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Published {
    pub field: Field,
    pub vintage: Vintage,
    /// The target's bounds at the time.
    pub ends: Rect,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub goal: GoalKey,
    pub nav: NavId,
    pub target: RouteTarget,
    pub(super) target_version: u64,
    /// The components from which the target can be reached, sorted.
    pub(super) sources: SmallVec<[Component; 2]>,
    pub(super) holds: u32,
    /// The agents that steer by this route, and how many of them have come to rest.
    pub(super) walkers: u32,
    pub(super) settled: u32,
    pub(super) near: Option<Arc<Published>>,
    pub(super) field: Option<Arc<Published>>,
    pub(super) near_turn: Turn,
    pub(super) field_turn: Turn,
    /// The tile of the target that the hierarchy leads to.
    pub(super) focus: Option<TileIndex>,
    pub(super) table: Option<TableKey>,
    /// The hierarchy has failed a walker, whose part of the target lies apart from the focus.
    pub(super) needs_whole_world: bool,
}

impl Route {
    pub(super) fn new(goal: GoalKey, id: NavId, nav: &Nav, target: RouteTarget) -> Route {
        Route {
            goal,
            nav: id,
            sources: sources(&target, nav),
            target,
            target_version: 0,
            holds: 0,
            walkers: 0,
            settled: 0,
            near: None,
            field: None,
            near_turn: Turn::default(),
            field_turn: Turn::default(),
            focus: None,
            table: None,
            needs_whole_world: false,
        }
    }

    /// Whether an agent on `tile_index` can get to the target.
    #[inline]
    pub fn is_reachable(&self, navs: &Navs, tile_index: TileIndex) -> bool {
        let nav = &navs[self.nav];
        nav.component(tile_index).is_some_and(|component| self.sources.binary_search(&component).is_ok())
            || self.target.contains(nav.grid.tile(tile_index))
    }

    /// Finds out anew from where the target can be reached.
    pub(super) fn survey(&self, nav: &Nav) -> SmallVec<[Component; 2]> {
        sources(&self.target, nav)
    }

    pub(super) fn has_movers(&self) -> bool {
        self.walkers > self.settled
    }

    /// Whether the field was made for the terrain and the target as they are.
    pub(super) fn is_field_current(&self, nav: &Nav) -> bool {
        self.field
            .as_ref()
            .is_some_and(|made| (made.vintage.nav, made.vintage.target) == (nav.version, self.target_version))
    }

    /// Keeps the focus if it still serves, or moves it to the target's tile nearest to `from`, reachable if any is.
    pub(super) fn refocus(&mut self, nav: &Nav, from: TileIndex) {
        if self.focus.is_some_and(|focus| nav.is_open(focus) && self.target.contains(nav.grid.tile(focus))) {
            return;
        }
        let (tile, reached) = (nav.grid.tile(from), nav.component(from).map(|at| nav.regions.reached_from(at)));
        let is_reached =
            |tile_index| reached.as_ref().zip(nav.component(tile_index)).is_some_and(|(all, one)| all.contains(&one));
        let tile_indices = self.target.tile_indices(nav, nav.grid.bounds);
        self.focus = tile_indices
            .min_by_key(|&tile_index| (!is_reached(tile_index), nav.grid.tile(tile_index).distance_squared(tile)));
    }

    /// The window that the field should have, if the route's share of the memory is `share` chunks.
    pub(super) fn window(&self, nav: &Nav, share: usize) -> Window {
        let grid = &nav.grid;
        let paid_for = share.min(CHUNKS_PER_WALKER * self.walkers as usize);
        if self.needs_whole_world || grid.chunk_count() <= paid_for {
            return Window::whole(grid);
        }
        let mut core = self.target.bounds;
        if let Some(focus) = self.focus.filter(|_| Window::around(grid, core, 0).len() > share.max(4)) {
            core = grid.chunk_bounds(focus.chunk());
        }
        // The whole world is not paid for, so this ends.
        let radius = (1..).take_while(|&radius| Window::around(grid, core, radius).len() <= paid_for).count();
        Window::around(grid, core, radius as u32)
    }
}

fn sources(target: &RouteTarget, nav: &Nav) -> SmallVec<[Component; 2]> {
    nav.regions.reaching(target.tile_indices(nav, nav.grid.bounds).filter_map(|tile_index| nav.component(tile_index)))
}
