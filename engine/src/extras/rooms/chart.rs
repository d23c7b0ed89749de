//! A table, and what has been worked out about the ways out of it.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::exit::Lock;
use super::graph::Graph;
use super::ids::{ExitId, RoomId, ZoneId};
use super::table::Table;
use crate::base::search::{Search, Seed};

/// Whose ways a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Audience {
    /// Locks are ignored.
    Unconditional,
    /// Dynamic locks are left out of the table and count as gates, so that the search asks about them afresh.
    Class,
}

#[derive(Clone, Debug)]
pub(super) struct Chart {
    pub table: Table,
    zone: ZoneId,
    audience: Audience,
    /// The exits that lead on where the table does not. They depend on this zone alone, as do the approaches.
    gates: Option<Box<[ExitId]>>,
    /// For rooms at which searches have entered the zone, the cost to each gate.
    approaches: FxHashMap<RoomId, Box<[Option<u64>]>>,
    verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug)]
struct Verdict {
    revision: u64,
    self_contained: bool,
}

impl Chart {
    pub fn new(table: Table, zone: ZoneId, audience: Audience) -> Chart {
        Chart { table, zone, audience, gates: None, approaches: FxHashMap::default(), verdict: None }
    }

    pub fn forget_gates(&mut self) {
        self.gates = None;
        self.approaches = FxHashMap::default();
    }

    /// Visits the gates that the table reaches from `room`, with the cost of getting to each.
    pub fn visit_gates(&mut self, graph: &Graph, room: RoomId, mut visit: impl FnMut(ExitId, u64)) {
        // Only entries are worth caching: there are few of them, and every search through the zone starts at one.
        let is_entry = self.is_entry(graph, room);
        self.find_gates(graph);
        let gates = self.gates.as_deref().unwrap_or_default();
        let costs = gates.iter().map(|&gate| self.table.cost(graph, room, graph.exit(gate).from));
        let visit = |(&gate, cost): (&ExitId, Option<u64>)| cost.into_iter().for_each(|cost| visit(gate, cost));
        if is_entry {
            let cached = self.approaches.entry(room).or_insert_with(|| costs.collect());
            gates.iter().zip(cached.iter().copied()).for_each(visit);
        } else {
            gates.iter().zip(costs).for_each(visit);
        }
    }

    /// Whether the table's ways are the cheapest in the whole world. O(1) until the next edit.
    #[inline]
    pub fn is_self_contained<L: Copy + Default>(&mut self, graph: &Graph, search: &mut Search<L>) -> bool {
        if let Some(verdict) = self.verdict.filter(|verdict| verdict.revision == graph.revision()) {
            return verdict.self_contained;
        }
        self.find_gates(graph);
        let entries: Vec<_> = graph.ranked(self.zone).iter().copied().filter(|&r| self.is_entry(graph, r)).collect();
        let self_contained = !self.gates.iter().flatten().any(|&gate| self.is_shortcut(graph, search, gate, &entries));
        self.verdict = Some(Verdict { revision: graph.revision(), self_contained });
        self_contained
    }

    /// Whether a way through `gate` comes back to the zone more cheaply than the table gets there.
    ///
    /// It ignores locks outside the table, so that a "no" holds for every actor, and builds no other zone's table.
    fn is_shortcut<L: Copy + Default>(
        &self,
        graph: &Graph,
        search: &mut Search<L>,
        gate: ExitId,
        entries: &[RoomId],
    ) -> bool {
        let Some(first) = graph.hop(gate) else { return false };
        let inside_cost = |room| self.table.cost(graph, graph.exit(gate).from, room).unwrap_or(u64::MAX);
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

    fn find_gates(&mut self, graph: &Graph) {
        if self.gates.is_none() {
            self.gates = Some(graph.exits_of(self.zone).filter(|&exit| self.is_off_table(graph, exit)).collect());
        }
    }

    fn is_entry(&self, graph: &Graph, room: RoomId) -> bool {
        graph.room(room).entrances.iter().any(|&exit| self.is_off_table(graph, exit))
    }

    /// Whether an exit that starts or ends in the zone is the search's business. Whether its other end is navigable
    /// is no part of this, so that marking a room leaves the neighbouring zones alone.
    fn is_off_table(&self, graph: &Graph, exit: ExitId) -> bool {
        let exit = graph.exit(exit);
        let crosses = exit.destination.room().is_some_and(|to| graph.room(to).zone != graph.room(exit.from).zone);
        crosses || (self.audience == Audience::Class && exit.lock == Lock::Dynamic)
    }
}
