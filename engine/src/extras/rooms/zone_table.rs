//! A zone's next-hop table, with its portals: the exits at which the search takes over from it.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::exit::Lock;
use super::graph::RoomGraph;
use super::ids::{ExitId, RoomId, ZoneId};
use super::table::NextHopTable;
use crate::base::search::{Search, Seed};

/// Whose routes a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TableKind {
    /// Locks are ignored.
    Unconditional,
    /// Dynamic locks are left out of the table and count as portals, so that the search asks about them afresh.
    Class,
}

#[derive(Clone, Debug)]
pub(super) struct ZoneTable {
    pub table: NextHopTable,
    zone: ZoneId,
    kind: TableKind,
    /// The exits that the table does not cover. They depend on this zone alone, as do the costs below.
    portals: Option<Box<[ExitId]>>,
    /// For rooms at which searches have entered the zone, the cost to each portal.
    portal_costs: FxHashMap<RoomId, Box<[Option<u64>]>>,
    containment: Option<Containment>,
}

/// A cached answer of `is_self_contained`, and the revision of the graph that it holds for.
#[derive(Clone, Copy, Debug)]
struct Containment {
    revision: u64,
    self_contained: bool,
}

impl ZoneTable {
    pub fn new(table: NextHopTable, zone: ZoneId, kind: TableKind) -> ZoneTable {
        ZoneTable { table, zone, kind, portals: None, portal_costs: FxHashMap::default(), containment: None }
    }

    pub fn forget_portals(&mut self) {
        self.portals = None;
        self.portal_costs = FxHashMap::default();
    }

    /// Visits the portals that the table reaches from `room`, with the cost of getting to each.
    pub fn visit_portals(&mut self, graph: &RoomGraph, room: RoomId, mut visit: impl FnMut(ExitId, u64)) {
        // Only the rooms at which the zone is entered are worth caching: there are few of them, and every search
        // through the zone starts at one.
        let is_entry = self.is_entry(graph, room);
        self.find_portals(graph);
        let portals = self.portals.as_deref().unwrap_or_default();
        let costs = portals.iter().map(|&portal| self.table.cost(graph, room, graph.exit(portal).from));
        let visit = |(&portal, cost): (&ExitId, Option<u64>)| cost.into_iter().for_each(|cost| visit(portal, cost));
        if is_entry {
            let cached = self.portal_costs.entry(room).or_insert_with(|| costs.collect());
            portals.iter().zip(cached.iter().copied()).for_each(visit);
        } else {
            portals.iter().zip(costs).for_each(visit);
        }
    }

    /// Whether the table's ways are the cheapest in the whole world. O(1) until the next edit.
    #[inline]
    pub fn is_self_contained<L: Copy + Default>(&mut self, graph: &RoomGraph, search: &mut Search<L>) -> bool {
        if let Some(containment) = self.containment.filter(|containment| containment.revision == graph.revision()) {
            return containment.self_contained;
        }
        self.find_portals(graph);
        let entries: Vec<_> = graph.ranked(self.zone).iter().copied().filter(|&r| self.is_entry(graph, r)).collect();
        let self_contained =
            !self.portals.iter().flatten().any(|&portal| self.is_shortcut(graph, search, portal, &entries));
        self.containment = Some(Containment { revision: graph.revision(), self_contained });
        self_contained
    }

    /// Whether a way through `portal` comes back to the zone more cheaply than the table gets there.
    ///
    /// It ignores locks outside the table, so that a "no" holds for every actor, and builds no other zone's table.
    fn is_shortcut<L: Copy + Default>(
        &self,
        graph: &RoomGraph,
        search: &mut Search<L>,
        portal: ExitId,
        entries: &[RoomId],
    ) -> bool {
        let Some(first) = graph.hop(portal) else { return false };
        let inside_cost = |room| self.table.cost(graph, graph.exit(portal).from, room).unwrap_or(u64::MAX);
        let cost_to_beat = entries.iter().map(|&entry| inside_cost(entry)).max().unwrap_or(0);
        let mut found = false;
        let seed = Seed { node: first.to.0, cost: first.cost.into(), label: L::default() };
        search.run(graph.room_id_count(), [seed], |at| {
            let room = graph.room(RoomId(at.node));
            if room.zone == Some(self.zone) {
                found = at.cost < inside_cost(RoomId(at.node));
            } else {
                let hops = room.exits.iter().filter_map(|&exit| graph.hop(exit));
                hops.for_each(|hop| at.edge(hop.to.0, hop.cost.into(), L::default()));
            }
            if found || at.cost >= cost_to_beat { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    fn find_portals(&mut self, graph: &RoomGraph) {
        if self.portals.is_none() {
            self.portals = Some(graph.exits_of(self.zone).filter(|&exit| self.is_off_table(graph, exit)).collect());
        }
    }

    fn is_entry(&self, graph: &RoomGraph, room: RoomId) -> bool {
        graph.room(room).entrances.iter().any(|&exit| self.is_off_table(graph, exit))
    }

    /// Whether an exit that starts or ends in the zone is left to the search. Whether its other end is navigable
    /// is no part of this, so that marking a room leaves the neighbouring zones alone.
    fn is_off_table(&self, graph: &RoomGraph, exit: ExitId) -> bool {
        let exit = graph.exit(exit);
        let crosses = exit.destination.room().is_some_and(|to| graph.room(to).zone != graph.room(exit.from).zone);
        crosses || (self.kind == TableKind::Class && exit.lock == Lock::Dynamic)
    }
}
