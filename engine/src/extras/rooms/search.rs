//! Dijkstra's algorithm across zones: from portal to portal where a zone has a table, and else room by room.

use std::ops::ControlFlow;

use super::actor::AskingActor;
use super::error::Result;
use super::exit::{Hop, Lock};
use super::graph::RoomGraph;
use super::ids::{ExitId, RoomId, ZoneId};
use super::zone::{TableFor, Zone};
use crate::base::search::{Search, Seed, Settled};

/// How the search got to a room: from `start` along its zone's table, then through `portal` unless it had arrived.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SearchLabel {
    start: RoomId,
    portal: Option<ExitId>,
}

pub(super) struct SearchResult {
    pub path: Option<Vec<Hop>>,
    /// False if the result rests on a dynamic lock, or on a class that found no place in the cache.
    pub cacheable: bool,
}

/// One search for a cheapest route.
pub(super) struct ZoneSearch<'a, 'actor> {
    graph: &'a RoomGraph,
    zones: &'a mut [Zone],
    actor: Option<&'a mut AskingActor<'actor>>,
    goal: RoomId,
    uncached_zones: Vec<ZoneId>,
    met_dynamic_lock: bool,
}

impl<'a, 'actor> ZoneSearch<'a, 'actor> {
    pub fn new(
        graph: &'a RoomGraph,
        zones: &'a mut [Zone],
        actor: Option<&'a mut AskingActor<'actor>>,
        goal: RoomId,
    ) -> Self {
        ZoneSearch { graph, zones, actor, goal, uncached_zones: Vec::new(), met_dynamic_lock: false }
    }

    pub fn run(mut self, search: &mut Search<SearchLabel>, from: RoomId) -> Result<SearchResult> {
        let mut outcome = Ok(());
        let seed = Seed { node: from.0, cost: 0, label: SearchLabel::default() };
        let stopped_at = search.run(self.graph.room_id_count(), [seed], |at| {
            if at.node == self.goal.0 {
                return ControlFlow::Break(());
            }
            outcome = self.expand(at);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        outcome?;
        let path = stopped_at.map(|_| self.trace(search, from));
        Ok(SearchResult { path, cacheable: !self.met_dynamic_lock && self.uncached_zones.is_empty() })
    }

    fn expand(&mut self, at: &mut Settled<'_, SearchLabel>) -> Result<()> {
        let ZoneSearch { graph, goal, .. } = *self;
        let start = RoomId(at.node);
        let mut zone_table = None;
        if let Some(zone) = graph.room(start).zone.filter(|zone| !self.uncached_zones.contains(zone)) {
            match self.zones[zone.0 as usize].table_for(graph, self.actor.as_deref_mut()) {
                TableFor::Ready(found) => zone_table = Some(found),
                TableFor::Rebuilding(_) => {}
                TableFor::CacheFull => {
                    if let Some(actor) = self.actor.as_mut().filter(|_| self.uncached_zones.is_empty()) {
                        actor.charge_uncached_search()?;
                    }
                    self.uncached_zones.push(zone);
                }
            }
        }
        if let Some(zone_table) = zone_table.as_ref().filter(|_| graph.common_zone(start, goal).is_some())
            && let Some(cost) = zone_table.table.cost(graph, start, goal)
        {
            at.edge(goal.0, cost, SearchLabel { start, portal: None });
        }
        let mut pass_through = |portal: ExitId, approach_cost: u64| {
            let Some(hop) = graph.hop(portal) else { return };
            self.met_dynamic_lock |= self.actor.is_some() && graph.exit(portal).lock == Lock::Dynamic;
            if self.actor.as_mut().is_none_or(|actor| actor.clears_lock(graph, portal)) {
                at.edge(hop.to.0, approach_cost + u64::from(hop.cost), SearchLabel { start, portal: Some(portal) });
            }
        };
        match zone_table {
            Some(zone_table) => zone_table.visit_portals(graph, start, pass_through),
            None => graph.room(start).exits.iter().for_each(|&exit| pass_through(exit, 0)),
        }
        Ok(())
    }

    fn trace(&mut self, search: &Search<SearchLabel>, from: RoomId) -> Vec<Hop> {
        let graph = self.graph;
        let (mut backwards, mut here) = (Vec::new(), self.goal);
        while here != from {
            let SearchLabel { start, portal } = search.label(here.0).expect("the search came this way");
            backwards.extend(portal.and_then(|portal| graph.hop(portal)));
            let table_end = portal.map_or(here, |portal| graph.exit(portal).from);
            if table_end != start {
                let inside = self.path_inside(start, table_end).expect("the search followed this table");
                backwards.extend(inside.into_iter().rev());
            }
            here = start;
        }
        backwards.reverse();
        backwards
    }

    fn path_inside(&mut self, from: RoomId, to: RoomId) -> Option<Vec<Hop>> {
        let zone = self.graph.common_zone(from, to)?;
        match self.zones[zone.0 as usize].table_for(self.graph, self.actor.as_deref_mut()) {
            TableFor::Ready(zone_table) => zone_table.table.path(self.graph, from, to),
            TableFor::Rebuilding(_) | TableFor::CacheFull => None,
        }
    }
}
