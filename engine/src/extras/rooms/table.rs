//! The first exit between every two rooms of a zone, by ways that stay inside it.

use super::exit::Hop;
use super::graph::RoomGraph;
use super::ids::RoomId;
use super::rows::{Choices, CompressedRows, TableEntry, cover};
use super::zone_graph::{ZoneEdge, ZoneGraph};
use crate::base::search::Search;

/// [`TableEntry::ADJACENT`] stands only for one of a room's first so many exits, which keeps resolving it O(1).
const ADJACENT_SLOTS: u16 = 64;

/// A row for each room, by rank. There are no costs here, since they would not compress: they are summed along the way.
#[derive(Clone, Debug)]
pub(super) struct NextHopTable {
    /// The column of each rank.
    pub columns: Box<[u16]>,
    pub rows: CompressedRows,
}

impl NextHopTable {
    pub fn build(zone_graph: &ZoneGraph) -> NextHopTable {
        let columns = zone_graph.depth_first_places();
        let mut rows = CompressedRows::new(zone_graph.room_count());
        let mut builder = RowBuilder::default();
        for source in zone_graph.ranks() {
            rows.push(&cover(builder.first_exits(zone_graph, &columns, source).iter().copied()));
        }
        NextHopTable::new(columns, rows)
    }

    pub fn new(columns: Box<[u16]>, mut rows: CompressedRows) -> NextHopTable {
        rows.shrink_to_fit();
        NextHopTable { columns, rows }
    }

    #[inline]
    pub fn entry(&self, from: u16, to: u16) -> TableEntry {
        match (self.columns.get(usize::from(from)), self.columns.get(usize::from(to))) {
            (Some(_), Some(&column)) => self.rows.get(from, column),
            // The zone has grown since this table was built.
            _ => TableEntry::NO_WAY,
        }
    }

    /// The first hop between two different rooms of the zone. Even an old table gives only hops that exist today.
    #[inline]
    pub fn next_hop(&self, graph: &RoomGraph, from: RoomId, to: RoomId) -> Option<Hop> {
        let room = graph.room(from);
        let entry = self.entry(room.rank, graph.room(to).rank);
        let leads_there = |&&exit: &&_| graph.exit(exit).destination.room() == Some(to);
        let exit = match entry.slot() {
            Some(slot) => room.exits.get(usize::from(slot))?,
            None if entry == TableEntry::ADJACENT => room.exits.iter().find(leads_there)?,
            None => return None,
        };
        graph.hop(*exit).filter(|hop| graph.room(hop.to).zone == room.zone)
    }

    /// Visits the hops from one room of the zone to another, and returns their cost if they arrive.
    pub fn follow(&self, graph: &RoomGraph, from: RoomId, to: RoomId, mut visit: impl FnMut(Hop)) -> Option<u64> {
        let (mut here, mut cost) = (from, 0);
        // Bounded, because an old table can lead in circles.
        for _ in 0..=self.columns.len() {
            if here == to {
                return Some(cost);
            }
            let hop = self.next_hop(graph, here, to)?;
            visit(hop);
            here = hop.to;
            cost += u64::from(hop.cost);
        }
        None
    }

    pub fn cost(&self, graph: &RoomGraph, from: RoomId, to: RoomId) -> Option<u64> {
        self.follow(graph, from, to, drop)
    }

    pub fn path(&self, graph: &RoomGraph, from: RoomId, to: RoomId) -> Option<Vec<Hop>> {
        let mut path = Vec::new();
        self.follow(graph, from, to, |hop| path.push(hop)).map(|_| path)
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.columns) + self.rows.heap_bytes()
    }
}

#[derive(Default)]
struct RowBuilder {
    search: Search,
    cheapest_first: Vec<u16>,
    by_column: Vec<Option<Choices>>,
}

impl RowBuilder {
    /// For each column, the entries that start a cheapest way there from `source`.
    fn first_exits(&mut self, zone_graph: &ZoneGraph, columns: &[u16], source: u16) -> &[Option<Choices>] {
        let RowBuilder { search, cheapest_first, by_column } = self;
        let column = |rank: u16| usize::from(columns[usize::from(rank)]);
        cheapest_first.clear();
        zone_graph.explore(search, source, |room| cheapest_first.push(room));

        by_column.clear();
        by_column.resize(columns.len(), Some(Choices::only(TableEntry::NO_WAY)));
        cheapest_first.iter().for_each(|&room| by_column[column(room)] = None);
        let on_cheapest_way = |from: u16| {
            let (search, cost_here) = (&*search, search.cost(from.into()));
            let is_tight =
                move |edge: &&ZoneEdge| search.cost(edge.to.into()) == cost_here.map(|c| c + u64::from(edge.cost));
            zone_graph.edges(from).iter().filter(is_tight)
        };
        let add = |known: &mut Option<Choices>, more: Choices| *known = Some(known.unwrap_or_default().or(more));

        for &room in cheapest_first.iter() {
            // Only the source has nothing to pass on: its edges start the ways.
            let inherited = by_column[column(room)];
            for edge in on_cheapest_way(room) {
                let choices = inherited.unwrap_or_else(|| Choices::only(TableEntry::of_slot(edge.slot)));
                add(&mut by_column[column(edge.to)], choices);
            }
        }
        // Last, because the rooms beyond a neighbour must not inherit `ADJACENT`.
        for edge in on_cheapest_way(source).filter(|edge| edge.first_to_room && edge.slot < ADJACENT_SLOTS) {
            add(&mut by_column[column(edge.to)], Choices::only(TableEntry::ADJACENT));
        }
        by_column
    }
}
