//! A copy of one zone's inner exits: all that its table depends on.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use super::graph::RoomGraph;
use super::ids::{ExitId, ZoneId};
use super::rows::TableEntry;
use crate::base::search::{Search, Seed};

/// An exit between two navigable rooms of one zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ZoneEdge {
    /// The exit's place among all the exits of its room.
    pub slot: u16,
    /// The rank of the room that it leads to.
    pub to: u16,
    pub cost: u32,
    /// Whether no earlier exit leads to the same room, so that [`TableEntry::ADJACENT`] means this one.
    pub first_to_room: bool,
}

/// Rooms are named by rank. It borrows nothing, so it can go to another thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ZoneGraph {
    /// Where each room's edges start, and where the last room's end.
    bounds: Vec<usize>,
    edges: Vec<ZoneEdge>,
}

impl ZoneGraph {
    /// The zone with its locks ignored.
    pub fn whole(graph: &RoomGraph, zone: ZoneId) -> ZoneGraph {
        ZoneGraph::filtered(graph, zone, |_| true)
    }

    pub fn filtered(graph: &RoomGraph, zone: ZoneId, admits: impl Fn(ExitId) -> bool) -> ZoneGraph {
        let rooms = graph.ranked(zone);
        let mut zone_graph = ZoneGraph { bounds: vec![0], edges: Vec::new() };
        let mut last_entered_from = vec![None; rooms.len()];
        for &room in rooms {
            for (slot, &exit) in graph.room(room).exits.iter().enumerate() {
                let Some(hop) = graph.hop(exit).filter(|_| graph.is_inner(graph.exit(exit))) else { continue };
                let to = graph.room(hop.to).rank;
                let first_to_room = last_entered_from[usize::from(to)].replace(room) != Some(room);
                if admits(exit) {
                    zone_graph.edges.push(ZoneEdge { slot: slot as u16, to, cost: hop.cost, first_to_room });
                }
            }
            zone_graph.bounds.push(zone_graph.edges.len());
        }
        zone_graph
    }

    pub fn room_count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn ranks(&self) -> std::ops::Range<u16> {
        0..self.room_count() as u16
    }

    pub fn edges(&self, from: u16) -> &[ZoneEdge] {
        &self.edges[self.bounds[usize::from(from)]..self.bounds[usize::from(from) + 1]]
    }

    /// The edge that `entry` names on the way from one room to another.
    pub fn edge(&self, from: u16, to: u16, entry: TableEntry) -> Option<ZoneEdge> {
        let edges = self.edges(from);
        match entry.slot() {
            Some(slot) => edges.binary_search_by_key(&slot, |edge| edge.slot).ok().map(|index| edges[index]),
            None if entry == TableEntry::ADJACENT => edges.iter().copied().find(|edge| edge.to == to),
            None => None,
        }
    }

    /// Leaves the costs from `source` in `search`, and calls `settled` on each room, cheapest first.
    pub fn explore(&self, search: &mut Search, source: u16, mut settled: impl FnMut(u16)) {
        search.run(self.room_count(), [Seed { node: source.into(), cost: 0, label: () }], |at| {
            let room = at.node as u16;
            settled(room);
            self.edges(room).iter().for_each(|edge| at.edge(edge.to.into(), edge.cost.into(), ()));
            ControlFlow::Continue(())
        });
    }

    /// Each room's place in a depth-first walk, which keeps the rooms behind one exit together.
    pub fn depth_first_places(&self) -> Box<[u16]> {
        const UNSEEN: u16 = u16::MAX;
        let mut places = vec![UNSEEN; self.room_count()];
        let mut stack: Vec<u16> = self.ranks().rev().collect();
        let mut next_place = 0;
        while let Some(room) = stack.pop() {
            if places[usize::from(room)] == UNSEEN {
                places[usize::from(room)] = next_place;
                next_place += 1;
                let pushed_from = stack.len();
                stack.extend(self.edges(room).iter().map(|edge| edge.to));
                // Side rooms go first, or they would land far from their corridor when the walk comes back.
                stack[pushed_from..].sort_by_key(|&next| Reverse(self.edges(next).len()));
            }
        }
        places.into()
    }
}
