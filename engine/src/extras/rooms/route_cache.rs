//! Caches the routes that searches found, until the next edit.

use rustc_hash::FxHashMap;

use super::exit::Hop;
use super::graph::RoomGraph;
use super::ids::{ExitId, RoomId};

/// A cache that has grown to this many hops starts again, which costs less than keeping an order of eviction.
const MAX_HOPS: usize = 1 << 16;

/// What is known about the way between two rooms.
pub(super) enum CachedRoute {
    Nothing,
    NoRoute,
    Hop(Hop),
}

/// The rest of a cheapest route is a cheapest route, so one search answers a walker's every step.
#[derive(Clone, Debug, Default)]
pub(super) struct RouteCache {
    revision: u64,
    /// By source and goal.
    first_exits: FxHashMap<[RoomId; 2], Option<ExitId>>,
}

impl RouteCache {
    pub fn get(&self, graph: &RoomGraph, from: RoomId, to: RoomId) -> CachedRoute {
        match self.first_exits.get(&[from, to]).filter(|_| self.revision == graph.revision()) {
            Some(exit) => exit.and_then(|exit| graph.hop(exit)).map_or(CachedRoute::NoRoute, CachedRoute::Hop),
            None => CachedRoute::Nothing,
        }
    }

    /// The whole of a remembered route.
    pub fn path(&self, graph: &RoomGraph, from: RoomId, to: RoomId) -> Vec<Hop> {
        let hop_from = |room| if let CachedRoute::Hop(hop) = self.get(graph, room, to) { Some(hop) } else { None };
        let mut path: Vec<Hop> = Vec::new();
        while let Some(hop) = hop_from(path.last().map_or(from, |hop| hop.to)) {
            path.push(hop);
        }
        path
    }

    /// A newer route overwrites older ones all the way to its goal, so remembered hops never form a circle.
    pub fn remember(&mut self, graph: &RoomGraph, from: RoomId, to: RoomId, path: Option<&[Hop]>) {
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
