//! Rebuilds that the game asks for, at once or on a thread of its own.

use super::ids::ZoneId;
use super::table::NextHopTable;
use super::zone_graph::ZoneGraph;

/// The work of building one zone's table. It borrows nothing, so it can run on any thread.
///
/// ```
/// # let mut router = throng::rooms::Router::new();
/// # let zone = router.add_zone();
/// let rebuild = router.start_rebuild(zone)?;
/// let worker = std::thread::spawn(move || rebuild.run());
/// // The router goes on answering meanwhile.
/// router.finish_rebuild(worker.join().unwrap())?;
/// # Ok::<(), throng::rooms::RoomError>(())
/// ```
#[derive(Debug)]
#[must_use = "the zone waits until this has been run and handed back"]
pub struct Rebuild {
    pub(super) zone: ZoneId,
    pub(super) zone_graph: ZoneGraph,
}

impl Rebuild {
    /// Builds the table.
    pub fn run(self) -> Rebuilt {
        Rebuilt { table: NextHopTable::build(&self.zone_graph), request: self }
    }
}

/// A finished [`Rebuild`], for [`Router::finish_rebuild`](super::Router::finish_rebuild).
#[derive(Debug)]
#[must_use = "the zone waits until this has been handed back"]
pub struct Rebuilt {
    pub(super) request: Rebuild,
    pub(super) table: NextHopTable,
}

impl Rebuilt {
    /// The zone that the table is for.
    pub fn zone(&self) -> ZoneId {
        self.request.zone
    }
}
