//! The questions that a router answers.

use std::fmt;

use super::actor::AskingActor;
use super::error::{Result, RoomError};
use super::exit::Hop;
use super::graph::RoomGraph;
use super::ids::RoomId;
use super::route_cache::{CachedRoute, RouteCache};
use super::search::{SearchLabel, ZoneSearch};
use super::table::NextHopTable;
use super::zone::{TableFor, Zone};
use crate::base::search::Search;

/// A router as one actor sees it, or without regard to locks. Get one from [`Router::routes`] or
/// [`Router::routes_for`].
///
/// # Errors
///
/// Every question can fail with [`RoomError::InvalidArgument`], [`RoomError::NotNavigable`] or
/// [`RoomError::NoRoute`], and an actor's also with [`RoomError::ExitImpassable`] or [`RoomError::RateLimited`].
///
/// [`Router::routes`]: super::Router::routes
/// [`Router::routes_for`]: super::Router::routes_for
pub struct Routes<'a> {
    pub(super) graph: &'a RoomGraph,
    pub(super) zones: &'a mut [Zone],
    pub(super) search: &'a mut Search<SearchLabel>,
    pub(super) unconditional_cache: &'a mut RouteCache,
    pub(super) actor: Option<AskingActor<'a>>,
    pub(super) tick: u64,
}

/// Where a route can be read.
enum RouteSource<'a> {
    Table(&'a NextHopTable),
    Cache(&'a RouteCache, Hop),
    Path(Vec<Hop>),
    Nowhere,
}

impl Routes<'_> {
    /// The first hop of a cheapest route, or `None` if `from` is `to`.
    ///
    /// Within a zone this takes O(1) and does not allocate, once the zone's table is built and unless some way out
    /// of the zone and back is a shortcut. Other routes take a search, and O(1) for each hop after that.
    ///
    /// # Errors
    /// See [`Routes`].
    pub fn next_hop(&mut self, from: RoomId, to: RoomId) -> Result<Option<Hop>> {
        let graph = self.graph;
        let hop = match self.source(from, to)? {
            RouteSource::Table(table) => Some(table.next_hop(graph, from, to).ok_or(RoomError::NoRoute { from, to })?),
            RouteSource::Cache(_, first) => Some(first),
            RouteSource::Path(path) => path.first().copied(),
            RouteSource::Nowhere => return Err(RoomError::NoRoute { from, to }),
        };
        self.recheck(hop)?;
        Ok(hop)
    }

    /// All the hops of a cheapest route. There are none if `from` is `to`.
    ///
    /// # Errors
    /// See [`Routes`].
    pub fn path(&mut self, from: RoomId, to: RoomId) -> Result<Vec<Hop>> {
        let graph = self.graph;
        let path = match self.source(from, to)? {
            RouteSource::Table(table) => table.path(graph, from, to),
            RouteSource::Cache(route_cache, _) => Some(route_cache.path(graph, from, to)),
            RouteSource::Path(path) => Some(path),
            RouteSource::Nowhere => None,
        };
        let path = path.ok_or(RoomError::NoRoute { from, to })?;
        self.recheck(path.first().copied())?;
        Ok(path)
    }

    /// The number of hops in a cheapest route, which is not always the fewest possible.
    ///
    /// # Errors
    /// See [`Routes`].
    pub fn hop_count(&mut self, from: RoomId, to: RoomId) -> Result<usize> {
        self.path(from, to).map(|path| path.len())
    }

    fn source(&mut self, from: RoomId, to: RoomId) -> Result<RouteSource<'_>> {
        let graph = self.graph;
        let ends = [(from, graph.check_room(from)?), (to, graph.check_room(to)?)];
        if let Some(&(id, _)) = ends.iter().find(|(_, room)| !room.navigable) {
            return Err(RoomError::NotNavigable(id));
        }
        if from == to {
            return Ok(RouteSource::Path(Vec::new()));
        }
        if let Some(zone) = graph.common_zone(from, to).map(|zone| zone.0 as usize) {
            let table_answers = match self.zones[zone].table_for(graph, self.actor.as_mut()) {
                TableFor::Ready(zone_table) => zone_table.is_self_contained(graph, self.search),
                TableFor::Rebuilding(old_table) => {
                    // Checking all of the old way, not its first exit alone, keeps walkers out of dead ends.
                    let mut is_open = |hop: &Hop| self.actor.as_mut().is_none_or(|a| a.clears_lock(graph, hop.exit));
                    let old_path = old_table.and_then(|table| table.path(graph, from, to));
                    if let Some(path) = old_path.filter(|path| path.iter().all(&mut is_open)) {
                        return Ok(RouteSource::Path(path));
                    }
                    false
                }
                TableFor::CacheFull => false,
            };
            if table_answers {
                // Asked twice, because a borrow returned from the first match would last through the search below.
                return match self.zones[zone].table_for(graph, self.actor.as_mut()) {
                    TableFor::Ready(zone_table) => Ok(RouteSource::Table(&zone_table.table)),
                    TableFor::Rebuilding(_) | TableFor::CacheFull => unreachable!("the zone has just offered a table"),
                };
            }
        }
        self.cached_or_searched(from, to)
    }

    fn cached_or_searched(&mut self, from: RoomId, to: RoomId) -> Result<RouteSource<'_>> {
        let graph = self.graph;
        match self.route_cache().get(graph, from, to) {
            CachedRoute::Hop(first) => Ok(RouteSource::Cache(self.route_cache(), first)),
            CachedRoute::NoRoute => Ok(RouteSource::Nowhere),
            CachedRoute::Nothing => {
                let found = ZoneSearch::new(graph, self.zones, self.actor.as_mut(), to).run(self.search, from)?;
                if found.cacheable {
                    self.route_cache().remember(graph, from, to, found.path.as_deref());
                }
                Ok(found.path.map_or(RouteSource::Nowhere, RouteSource::Path))
            }
        }
    }

    fn route_cache(&mut self) -> &mut RouteCache {
        self.actor.as_mut().map_or(self.unconditional_cache, |actor| &mut actor.cache.route_cache)
    }

    fn recheck(&mut self, first: Option<Hop>) -> Result<()> {
        self.actor.as_mut().zip(first).map_or(Ok(()), |(actor, hop)| actor.recheck(hop.exit))
    }
}

impl fmt::Debug for Routes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Routes").field("unconditional", &self.actor.is_none()).finish_non_exhaustive()
    }
}
