//! Updates a table for one new exit, without a rebuild.
//!
//! A way can only improve by using the new exit, once. So it starts in a room that now gets to the exit's far end
//! more cheaply, ends in a room that the exit's near end now gets to more cheaply, and begins like the old way to the
//! near end. Only those pairs are compared, and their old costs are read off the table itself.

use super::rows::{Choices, CompressedRows, TableEntry, cover};
use super::table::NextHopTable;
use super::zone_graph::ZoneGraph;
use crate::base::search::Search;

/// An exit about to join two rooms of a zone, which are named by rank.
#[derive(Clone, Copy, Debug)]
pub(super) struct NewEdge {
    pub from: u16,
    pub slot: u16,
    pub to: u16,
    pub cost: u32,
}

/// A room from which the new exit gives a cheaper way to that exit's far end.
struct ImprovedRoom {
    rank: u16,
    /// The cost from here to the far end of the new exit.
    cost_through: u64,
    first_entry: TableEntry,
    improved_columns: Vec<u16>,
}

/// Makes a table that is right for `zone_graph` right for `zone_graph` and `new` together.
pub(super) fn add_edge(table: &mut NextHopTable, zone_graph: &ZoneGraph, new: NewEdge) {
    let mut old_costs = TableCosts::new(table, zone_graph);
    let mut improved_rooms = improved_rooms(&mut old_costs, new);
    if improved_rooms.is_empty() {
        return;
    }
    let [mut from_near_end, mut from_far_end] = [Search::default(), Search::default()];
    zone_graph.explore(&mut from_near_end, new.from, drop);
    zone_graph.explore(&mut from_far_end, new.to, drop);
    for goal in zone_graph.ranks() {
        let Some(onward) = from_far_end.cost(goal.into()) else { continue };
        if beats(u64::from(new.cost) + onward, from_near_end.cost(goal.into())) {
            for improved in &mut improved_rooms {
                if beats(improved.cost_through + onward, old_costs.between(improved.rank, goal)) {
                    improved.improved_columns.push(table.columns[usize::from(goal)]);
                }
            }
        }
    }
    table.rows = rewritten_rows(table, zone_graph, &improved_rooms);
}

fn beats(cost: u64, old_cost: Option<u64>) -> bool {
    old_cost.is_none_or(|old_cost| cost < old_cost)
}

/// In order of rank.
fn improved_rooms(old_costs: &mut TableCosts<'_>, new: NewEdge) -> Vec<ImprovedRoom> {
    let (table, zone_graph) = (old_costs.table, old_costs.zone_graph);
    let improve = |rank| {
        let cost_through = old_costs.between(rank, new.from)? + u64::from(new.cost);
        let slot = if rank == new.from {
            new.slot
        } else {
            zone_graph.edge(rank, new.from, table.entry(rank, new.from))?.slot
        };
        Some(ImprovedRoom { rank, cost_through, first_entry: TableEntry::of_slot(slot), improved_columns: Vec::new() })
    };
    let mut improved_rooms: Vec<ImprovedRoom> = zone_graph.ranks().filter_map(improve).collect();
    improved_rooms.retain(|improved| beats(improved.cost_through, old_costs.between(improved.rank, new.to)));
    improved_rooms
}

fn rewritten_rows(table: &NextHopTable, zone_graph: &ZoneGraph, improved_rooms: &[ImprovedRoom]) -> CompressedRows {
    let mut rows = CompressedRows::new(zone_graph.room_count());
    let mut improved_rooms = improved_rooms.iter().peekable();
    for rank in zone_graph.ranks() {
        let Some(improved) = improved_rooms.next_if(|improved| improved.rank == rank) else {
            rows.push_copy(&table.rows, rank);
            continue;
        };
        let mut row: Vec<_> = table.rows.entries(rank).map(|entry| Some(Choices::only(entry))).collect();
        row[usize::from(table.columns[usize::from(rank)])] = None;
        for &column in &improved.improved_columns {
            row[usize::from(column)] = Some(Choices::only(improved.first_entry));
        }
        rows.push(&cover(row));
    }
    rows.shrink_to_fit();
    rows
}

/// Sums costs along a table's ways. A series of questions about one goal visits each room once.
struct TableCosts<'a> {
    table: &'a NextHopTable,
    zone_graph: &'a ZoneGraph,
    known: Vec<Option<KnownCost>>,
    /// The rooms passed on the current way, with the cost of leaving each.
    trail: Vec<(u16, u32)>,
}

#[derive(Clone, Copy)]
struct KnownCost {
    goal: u16,
    cost: Option<u64>,
}

impl<'a> TableCosts<'a> {
    fn new(table: &'a NextHopTable, zone_graph: &'a ZoneGraph) -> TableCosts<'a> {
        TableCosts { table, zone_graph, known: vec![None; zone_graph.room_count()], trail: Vec::new() }
    }

    fn between(&mut self, from: u16, goal: u16) -> Option<u64> {
        self.known[usize::from(goal)] = Some(KnownCost { goal, cost: Some(0) });
        let mut here = from;
        let mut cost = loop {
            let known = &mut self.known[usize::from(here)];
            if let Some(known) = known.filter(|known| known.goal == goal) {
                break known.cost;
            }
            // The room counts as having no way until the walk arrives. That also ends a circle in a table that was
            // loaded from wrong bytes.
            *known = Some(KnownCost { goal, cost: None });
            let Some(edge) = self.zone_graph.edge(here, goal, self.table.entry(here, goal)) else { break None };
            self.trail.push((here, edge.cost));
            here = edge.to;
        };
        while let Some((room, step_cost)) = self.trail.pop() {
            cost = cost.map(|onward| onward + u64::from(step_cost));
            self.known[usize::from(room)] = Some(KnownCost { goal, cost });
        }
        cost
    }
}
