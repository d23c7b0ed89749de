//! Remembers what searches found, until the next edit.

use rustc_hash::FxHashMap;

use super::exit::Hop;
use super::graph::Graph;
use super::ids::{ExitId, RoomId};

/// A memo that has grown to this many hops starts again, which costs less than keeping an order of eviction.
const MAX_HOPS: usize = 1 << 16;

/// What is known about the way between two rooms.
pub(super) enum Recall {
    Nothing,
    NoRoute,
    Hop(Hop),
}

/// The rest of a cheapest route is a cheapest route, so one search answers a walker's every step.
#[derive(Clone, Debug, Default)]
pub(super) struct Memo {
    revision: u64,
    /// By source and goal.
    first_exits: FxHashMap<[RoomId; 2], Option<ExitId>>,
}

impl Memo {
    pub fn recall(&self, graph: &Graph, from: RoomId, to: RoomId) -> Recall {
        match self.first_exits.get(&[from, to]).filter(|_| self.revision == graph.revision()) {
            Some(exit) => exit.and_then(|exit| graph.hop(exit)).map_or(Recall::NoRoute, Recall::Hop),
            None => Recall::Nothing,
        }
    }

    /// The whole of a remembered route.
    pub fn path(&self, graph: &Graph, from: RoomId, to: RoomId) -> Vec<Hop> {
        let hop_from = |room| if let Recall::Hop(hop) = self.recall(graph, room, to) { Some(hop) } else { None };
        let mut path: Vec<Hop> = Vec::new();
        while let Some(hop) = hop_from(path.last().map_or(from, |hop| hop.to)) {
            path.push(hop);
        }
        path
    }

    /// A newer route overwrites older ones all the way to its goal, so remembered hops never form a circle.
    pub fn remember(&mut self, graph: &Graph, from: RoomId, to: RoomId, path: Option<&[Hop]>) {
        if self.revision != graph.revision() || self.first_exits.len() >= MAX_HOPS {
            self.first_exits.clear();
            self.revision = graph.revision();
        }
        self.first_exits.insert([from, to], None);
        for hop in path.unwrap_or_default() {
            self.first_exits.insert([graph.exit(hop.exit).from, to], Some(hop.exit));
        }
    }
}
