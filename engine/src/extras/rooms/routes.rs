//! The questions that a router answers.

use std::fmt;

use super::actor::Actor;
use super::crossing::{Crossing, Leg};
use super::error::{Result, RoomError};
use super::exit::Hop;
use super::graph::Graph;
use super::ids::RoomId;
use super::memo::{Memo, Recall};
use super::table::Table;
use super::zone::{Guide, Zone};
use crate::base::search::Search;

/// A router as one traveller sees it. Get one from [`Router::routes`] or [`Router::routes_for`].
///
/// # Errors
///
/// Every question can fail with [`RoomError::InvalidArgument`], [`RoomError::NotNavigable`] or
/// [`RoomError::NoRoute`], and an actor's also with [`RoomError::ExitImpassable`] or [`RoomError::RateLimited`].
///
/// [`Router::routes`]: super::Router::routes
/// [`Router::routes_for`]: super::Router::routes_for
pub struct Routes<'a> {
    pub(super) graph: &'a Graph,
    pub(super) zones: &'a mut [Zone],
    pub(super) search: &'a mut Search<Leg>,
    pub(super) unconditional_memo: &'a mut Memo,
    pub(super) actor: Option<Actor<'a>>,
    pub(super) tick: u64,
}

/// Where a route can be read.
enum Source<'a> {
    Table(&'a Table),
    Memo(&'a Memo, Hop),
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
            Source::Table(table) => Some(table.next_hop(graph, from, to).ok_or(RoomError::NoRoute { from, to })?),
            Source::Memo(_, first) => Some(first),
            Source::Path(path) => path.first().copied(),
            Source::Nowhere => return Err(RoomError::NoRoute { from, to }),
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
            Source::Table(table) => table.path(graph, from, to),
            Source::Memo(memo, _) => Some(memo.path(graph, from, to)),
            Source::Path(path) => Some(path),
            Source::Nowhere => None,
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

    fn source(&mut self, from: RoomId, to: RoomId) -> Result<Source<'_>> {
        let graph = self.graph;
        let ends = [(from, graph.check_room(from)?), (to, graph.check_room(to)?)];
        if let Some(&(id, _)) = ends.iter().find(|(_, room)| !room.navigable) {
            return Err(RoomError::NotNavigable(id));
        }
        if from == to {
            return Ok(Source::Path(Vec::new()));
        }
        if let Some(zone) = graph.common_zone(from, to).map(|zone| zone.0 as usize) {
            let table_answers = match self.zones[zone].guide(graph, self.actor.as_mut()) {
                Guide::Chart(chart) => chart.is_self_contained(graph, self.search),
                Guide::Rebuilding(old_table) => {
                    // Checking all of the old way, not its first exit alone, keeps walkers out of dead ends.
                    let mut is_open = |hop: &Hop| self.actor.as_mut().is_none_or(|a| a.clears_lock(graph, hop.exit));
                    let old_path = old_table.and_then(|table| table.path(graph, from, to));
                    if let Some(path) = old_path.filter(|path| path.iter().all(&mut is_open)) {
                        return Ok(Source::Path(path));
                    }
                    false
                }
                Guide::Crowded => false,
            };
            if table_answers {
                // Asked twice, because a borrow returned from the first match would last through the search below.
                return match self.zones[zone].guide(graph, self.actor.as_mut()) {
                    Guide::Chart(chart) => Ok(Source::Table(&chart.table)),
                    Guide::Rebuilding(_) | Guide::Crowded => unreachable!("the zone has just offered a chart"),
                };
            }
        }
        self.recall_or_search(from, to)
    }

    fn recall_or_search(&mut self, from: RoomId, to: RoomId) -> Result<Source<'_>> {
        let graph = self.graph;
        match self.memo().recall(graph, from, to) {
            Recall::Hop(first) => Ok(Source::Memo(self.memo(), first)),
            Recall::NoRoute => Ok(Source::Nowhere),
            Recall::Nothing => {
                let found = Crossing::new(graph, self.zones, self.actor.as_mut(), to).run(self.search, from)?;
                if found.cacheable {
                    self.memo().remember(graph, from, to, found.path.as_deref());
                }
                Ok(found.path.map_or(Source::Nowhere, Source::Path))
            }
        }
    }

    fn memo(&mut self) -> &mut Memo {
        self.actor.as_mut().map_or(self.unconditional_memo, |actor| &mut actor.dossier.memo)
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
