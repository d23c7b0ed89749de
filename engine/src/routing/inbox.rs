//! What has happened since the scheduler last ran. It is plain data, so that those who report need not know which
//! scheduler will read it.

use super::keys::RouteKey;
use crate::base::grid::TileIndex;
use crate::world::nav::{NavId, NavUpdate};

/// A route that had no usable flow cell for an agent, and the agent's tile.
pub(crate) type RouteRequest = (RouteKey, TileIndex);

/// A route that is named here may have been dropped since.
#[derive(Clone, Debug, Default)]
pub(crate) struct SchedulerInbox {
    /// In the agents' storage order, on which nothing may depend: read them through [`dedup_requests`].
    pub requests: Vec<RouteRequest>,
    /// Routes that may need an arrival field made, made again or dropped.
    pub dirty_arrival_fields: Vec<RouteKey>,

    // These two are filled and emptied within one tick, so no snapshot holds them.
    /// Routes whose target has changed.
    pub moved_targets: Vec<RouteKey>,
    pub nav_updates: Vec<(NavId, NavUpdate)>,
}

impl SchedulerInbox {
    /// Notes that somebody has come to the crowd at the end of these routes, or left it.
    pub fn note_crowd_change(&mut self, routes: &[RouteKey]) {
        for &route in routes {
            if self.dirty_arrival_fields.last() != Some(&route) {
                self.dirty_arrival_fields.push(route);
            }
        }
    }
}

/// Sorts requests, and keeps the first for each route in each chunk.
pub(crate) fn dedup_requests(requests: &mut Vec<RouteRequest>) {
    requests.sort_unstable();
    requests.dedup_by_key(|(route, tile_index)| (*route, tile_index.chunk()));
}
