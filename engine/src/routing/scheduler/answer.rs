//! The requests of one route, with all that answering them needs.

use super::pass::SchedulerPass;
use super::queues::WorkItem;
use crate::base::grid::TileIndex;
use crate::routing::cover::FieldCover;
use crate::routing::inbox::RouteRequest;
use crate::routing::keys::RouteKey;
use crate::routing::route::{FieldKind, Route};
use crate::rules::DemandRules;
use crate::world::nav::Nav;

/// What this tick's answers have taken so far.
pub(super) struct TickLoad {
    /// An estimate, in which each item that was already waiting counts as one unit.
    pub backlog_units: usize,
    pub searched_nodes: usize,
}

/// The answer to the requests of one route, in the making.
pub(super) struct Answer<'a, 'pass> {
    pub pass: &'a mut SchedulerPass<'pass>,
    pub rules: &'a DemandRules,
    pub key: RouteKey,
    pub requests: &'a [RouteRequest],
    pub load: &'a mut TickLoad,
}

impl<'a, 'pass> Answer<'a, 'pass> {
    pub fn route(&self) -> &Route {
        &self.pass.goals[self.key]
    }

    pub fn nav(&self) -> &'pass Nav {
        &self.pass.navs[self.route().nav]
    }

    pub fn starts(&self) -> impl Iterator<Item = TileIndex> + use<'a> {
        self.requests.iter().map(|&(_, from)| from)
    }

    pub fn field(&self) -> WorkItem {
        WorkItem::Field(self.key, FieldKind::Flow)
    }

    /// Whether walkers may be relying on a field or a table of this route.
    pub fn has_begun(&self) -> bool {
        let route = &self.pass.goals[self.key];
        route.flow_field.is_some()
            || route.table.is_some()
            || self.pass.scheduler.queues.state(self.field()).is_expected()
    }

    pub fn covers(&self, cover: &FieldCover, from: TileIndex) -> bool {
        cover.has(&self.nav().grid, from.chunk())
    }
}
