//! The way to one goal on one nav, which all agents with both share.

use std::sync::Arc;

use smallvec::SmallVec;

use super::exit_portal::ExitPortal;
use super::flow_cell::FlowCell;
use super::flow_field::PublishedField;
use super::keys::{GoalKey, TableKey};
use super::target::RouteTarget;
use crate::base::direction::Moves;
use crate::base::grid::{Grid, SIDE, TileIndex};
use crate::rules::RoutingRules;
use crate::world::nav::{Component, Nav, NavId, Navs};
use crate::{Rect, Tile};

/// Which of a route's two fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldKind {
    Flow,
    Arrival,
}

/// What leads a route's walkers. Under version 1 it is always [`Lead::Fields`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lead {
    /// Its fields and tables.
    Fields,
    /// The same, but the target has moved a little and there is no arrival field. From the end of the flow field a walker
    /// goes straight on, and requests its route.
    Trailing,
    /// The target has moved further. Walkers follow the flow field, and request their route in each step.
    Adrift,
    /// It has neither, since the line to the target was clear. Walkers request their route now and then, and so have
    /// the line checked again.
    Straight,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub goal: GoalKey,
    pub nav: NavId,
    pub target: RouteTarget,
    pub(super) lead: Lead,
    pub(super) moves: Moves,
    /// Counts the ticks in which the target changed.
    pub target_version: u64,
    /// The components from which the target can be reached, sorted.
    pub(super) sources: SmallVec<[Component; 2]>,
    pub(super) reference_count: u32,
    /// The agents that steer by this route, and how many of them have settled.
    pub walkers: u32,
    pub(super) settled: u32,
    pub(super) arrival_field: Option<Arc<PublishedField>>,
    pub flow_field: Option<Arc<PublishedField>>,
    /// The one tile of the target that the hierarchy leads to.
    pub focus: Option<TileIndex>,
    /// The finest of the tables that lead to the focus.
    pub(super) table: Option<TableKey>,
}

impl Route {
    pub(super) fn new(goal: GoalKey, id: NavId, nav: &Nav, target: RouteTarget) -> Route {
        Route {
            goal,
            nav: id,
            sources: target.sources(nav),
            target,
            lead: Lead::Fields,
            moves: nav.grid.moves,
            target_version: 0,
            reference_count: 0,
            walkers: 0,
            settled: 0,
            arrival_field: None,
            flow_field: None,
            focus: None,
            table: None,
        }
    }

    /// Whether an agent on `tile_index` can get to the target.
    #[inline]
    pub fn is_reachable(&self, navs: &Navs, tile_index: TileIndex) -> bool {
        let nav = &navs[self.nav];
        nav.component(tile_index).is_some_and(|component| self.sources.binary_search(&component).is_ok())
            || self.target.contains(nav.grid.tile(tile_index))
    }

    /// Whether both targets can be reached from the same tiles. The routes must be on one nav.
    pub fn has_sources_of(&self, other: &Route) -> bool {
        self.sources == other.sources
    }

    /// False only if no look-up in `area` gives [`FlowCell::END`].
    #[inline]
    pub fn may_end_in(&self, area: Rect) -> bool {
        self.arrival_field.is_some() || self.target.may_lie_in(area)
    }

    /// Whether it has a flow field and no table, and the field leaves out the chunk of `tile_index`, which is `tile`.
    pub fn ends_short_of(&self, tile_index: TileIndex, tile: Tile) -> bool {
        self.table.is_none() && self.flow_field.as_ref().is_some_and(|it| it.field.page(tile_index, tile).is_none())
    }

    /// The way from a tile to the nearest vacancy of the arrival field. `tile_index` and `tile` are the same place.
    pub fn toward_vacancy(&self, tile_index: TileIndex, tile: Tile) -> FlowCell {
        self.arrival_field.as_ref().map_or(FlowCell::NONE, |arrival| arrival.field.flow_cell(tile_index, tile))
    }

    /// What becomes of the exit portal of an agent on `tile_index` when the target has moved. The agent keeps it only
    /// while the target is still in the chunk that the hierarchy leads to.
    pub fn revise_exit_portal(&self, exit_portal: ExitPortal, grid: &Grid, tile_index: TileIndex) -> ExitPortal {
        let has_stayed = self.focus.is_some_and(|focus| self.target.bounds.overlaps(grid.chunk_bounds(focus.chunk())));
        // The arrival field of a target that moves reaches about a chunk.
        if has_stayed { self.check_if_near(exit_portal, grid, tile_index, SIDE) } else { ExitPortal::NONE }
    }

    /// Makes an agent check its route in each step if the target may lie within `tiles` of its chunk. Otherwise it
    /// could walk over the target on its way to the portal.
    #[inline]
    pub(super) fn check_if_near(
        &self,
        exit_portal: ExitPortal,
        grid: &Grid,
        tile_index: TileIndex,
        tiles: i32,
    ) -> ExitPortal {
        let is_near = self.target.may_lie_in(grid.chunk_bounds(tile_index.chunk()).widened(tiles));
        if is_near { exit_portal.with_route_check() } else { exit_portal }
    }

    /// Whether a walker may get into the field at the end of the hierarchy with its next chunk or two.
    #[inline]
    pub(super) fn is_approached_from(&self, grid: &Grid, tile_index: TileIndex) -> bool {
        self.target.may_lie_in(grid.chunk_bounds(tile_index.chunk()).widened(SIDE + SIDE / 4))
    }

    /// Whether its walkers go straight. The line of a new one has yet to be checked.
    pub fn is_straight(&self) -> bool {
        self.lead == Lead::Straight
    }

    /// Says whether its walkers went straight until now.
    pub(super) fn stop_going_straight(&mut self) -> bool {
        let was_straight = self.is_straight();
        if was_straight {
            self.lead = Lead::Fields;
        }
        was_straight
    }

    /// How many tiles the target has moved since a field was made. One that has left the field, or may have changed its
    /// shape, has moved without measure.
    pub(super) fn drift(&self, published: &PublishedField) -> u32 {
        let (then, now) = (published.target_bounds, self.target.bounds);
        if self.target.is_round() && published.field.window.area().overlaps(now) {
            then.low().manhattan(now.low()).max(then.high().manhattan(now.high()))
        } else {
            u32::MAX
        }
    }

    /// Lets chasers know how far their flow field lags behind the target.
    pub(super) fn note_drift(&mut self, rules: &RoutingRules) {
        let Some((published, rules)) = self.flow_field.as_deref().zip(rules.demand) else { return };
        self.lead = if published.versions.target == self.target_version {
            Lead::Fields
        } else if self.drift(published) > rules.chase_drift_tiles * published.field.window.side() {
            Lead::Adrift
        } else {
            Lead::Trailing
        };
    }

    /// Whether any walker has yet to settle.
    pub fn has_movers(&self) -> bool {
        self.walkers > self.settled
    }

    /// Whether the flow field was made for the terrain and the target as they are. Its prices may be old.
    pub fn is_flow_field_current(&self, nav: &Nav) -> bool {
        let versions = self.flow_field.as_ref().map(|published| published.versions);
        versions.is_some_and(|versions| (versions.nav, versions.target) == (nav.version, self.target_version))
    }

    /// Keeps the focus if it is still an open tile of the target. Otherwise moves it to the one nearest to `from`, and
    /// prefers those that can be reached from there.
    pub fn refocus(&mut self, nav: &Nav, from: TileIndex) {
        if self.focus.is_some_and(|focus| nav.is_open(focus) && self.target.contains(nav.grid.tile(focus))) {
            return;
        }
        let (start, reached) = (nav.grid.tile(from), nav.component(from).map(|at| nav.regions.reached_from(at)));
        let is_reached =
            |end| reached.as_ref().zip(nav.component(end)).is_some_and(|(all, one)| all.binary_search(&one).is_ok());
        let ends = self.target.open_tiles(nav, nav.grid.bounds);
        self.focus = ends.min_by_key(|&end| (!is_reached(end), nav.grid.tile(end).distance_squared(start)));
    }
}
