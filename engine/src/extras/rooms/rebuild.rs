//! Rebuilds that the game asks for, at once or on a thread of its own.

use super::error::{BadTable, Result};
use super::ids::ZoneId;
use super::layout::Layout;
use super::router::Router;
use super::table::Table;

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
    zone: ZoneId,
    layout: Layout,
}

impl Rebuild {
    /// Builds the table.
    pub fn run(self) -> Rebuilt {
        Rebuilt { table: Table::build(&self.layout), request: self }
    }
}

/// A finished [`Rebuild`], for [`Router::finish_rebuild`].
#[derive(Debug)]
#[must_use = "the zone waits until this has been handed back"]
pub struct Rebuilt {
    request: Rebuild,
    table: Table,
}

impl Rebuilt {
    /// The zone that the table is for.
    pub fn zone(&self) -> ZoneId {
        self.request.zone
    }
}

/// Rebuilds. None is ever required: queries build what they need.
impl Router {
    /// Builds a zone's table now, whatever its state, and drops its class tables. This ends any wait for a [`Rebuild`].
    ///
    /// # Errors
    /// If the zone does not exist.
    pub fn rebuild(&mut self, zone: ZoneId) -> Result<()> {
        self.graph.check_zone(zone)?;
        self.zones[zone.0 as usize].rebuild(&self.graph);
        Ok(())
    }

    /// Copies out what is needed to build a zone's table elsewhere.
    ///
    /// If the table is stale, queries build none for this zone until [`Router::finish_rebuild`] succeeds. Between two
    /// of its rooms they give the old table's route if all of it can still be walked, though a cheaper one may have
    /// opened. Otherwise they search the zone room by room.
    ///
    /// # Errors
    /// If the zone does not exist.
    pub fn start_rebuild(&mut self, zone: ZoneId) -> Result<Rebuild> {
        self.graph.check_zone(zone)?;
        self.zones[zone.0 as usize].await_rebuild();
        Ok(Rebuild { zone, layout: Layout::whole(&self.graph, zone) })
    }

    /// Puts a rebuilt table to use.
    ///
    /// # Errors
    /// [`BadTable::OtherGraph`] if an edit has made it wrong since it was started. The zone goes on
    /// waiting: start another, or call [`Router::rebuild`].
    pub fn finish_rebuild(&mut self, rebuilt: Rebuilt) -> Result<()> {
        let Rebuilt { request: Rebuild { zone, layout }, table } = rebuilt;
        self.graph.check_zone(zone)?;
        // A generation would not do: it cannot tell this router from a clone that was edited differently.
        if layout != Layout::whole(&self.graph, zone) {
            return Err(BadTable::OtherGraph.into());
        }
        self.zones[zone.0 as usize].install(table);
        Ok(())
    }
}
