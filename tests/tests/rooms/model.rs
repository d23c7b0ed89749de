//! A naive twin of the router's graph, with a textbook Dijkstra.

use std::collections::{BTreeMap, BTreeSet};

use throng::rooms::{Destination, Exit, ExitId, Hop, RoomId};

#[derive(Default)]
pub struct Model {
    pub navigable: BTreeSet<RoomId>,
    pub exits: BTreeMap<ExitId, Exit>,
}

pub fn target(exit: &Exit) -> Option<RoomId> {
    match exit.destination() {
        Destination::Room(room) | Destination::Usually(room) => Some(room),
        _ => None,
    }
}

impl Model {
    pub fn costs_from(&self, from: RoomId, usable: impl Fn(ExitId) -> bool) -> BTreeMap<RoomId, u64> {
        let mut settled = BTreeMap::new();
        let mut open = BTreeSet::from([(0, from)]);
        while let Some((cost, room)) = open.pop_first() {
            if self.navigable.contains(&room) && !settled.contains_key(&room) {
                settled.insert(room, cost);
                let exits = self.exits.iter().filter(|&(&id, exit)| exit.source() == room && usable(id));
                open.extend(exits.filter_map(|(_, exit)| Some((cost + u64::from(exit.cost()), target(exit)?))));
            }
        }
        settled
    }

    /// The cost of `path`, which must be a real way between the two rooms.
    pub fn walk(&self, from: RoomId, to: RoomId, path: &[Hop], usable: impl Fn(ExitId) -> bool) -> u64 {
        let mut here = from;
        for hop in path {
            let exit = self.exits[&hop.exit];
            assert_eq!((exit.source(), target(&exit), exit.cost()), (here, Some(hop.to), hop.cost));
            assert!(usable(hop.exit) && self.navigable.contains(&hop.to));
            here = hop.to;
        }
        assert_eq!(here, to);
        path.iter().map(|hop| u64::from(hop.cost)).sum()
    }

    pub fn reachable_from(&self, root: RoomId) -> BTreeSet<RoomId> {
        let mut found = BTreeSet::from([root]);
        loop {
            let before = found.clone();
            found.extend(self.exits.values().filter(|exit| before.contains(&exit.source())).filter_map(target));
            if found == before {
                return found;
            }
        }
    }
}
