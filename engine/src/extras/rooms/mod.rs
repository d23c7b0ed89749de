//! A next-hop router for worlds made of rooms and exits instead of tiles.
//!
//! ```
//! use throng::rooms::{Exit, Router, Scope};
//!
//! let mut router = Router::new();
//! let inn = router.add_zone();
//! let [porch, hall, cellar] = [router.add_room(inn)?, router.add_room(inn)?, router.add_room(inn)?];
//! let door = router.add_exit(Exit::new(porch, hall))?;
//! router.add_exit(Exit::new(hall, cellar).with_cost(3))?;
//! router.mark_navigable(Scope::Zone(inn))?;
//!
//! assert_eq!(router.routes().next_hop(porch, cellar)?.map(|hop| hop.exit), Some(door));
//! assert_eq!(router.routes().hop_count(porch, cellar)?, 2);
//! # Ok::<(), throng::rooms::RoomError>(())
//! ```
//!
//! The router stands apart from the tile simulation. Its answers are hints that depend on the calls made, and never
//! on the clock: every route is a cheapest one, but an earlier call can decide which of several. The two exceptions
//! are a zone that waits for a [`Rebuild`], and an actor whose keys have changed (see [`Router::routes_for`]).
//!
//! # Design
//!
//! Each zone has a table of first exits between its own rooms, which depends on nothing outside the zone, so an edit
//! costs one table at most. Everything else is left to one search, which jumps across a zone from portal to portal
//! where there is a table, and goes room by room where there is none: in rooms without a zone, in a zone that is being
//! rebuilt, and for an actor whose class found no place in the cache. A table answers alone once it is known that no
//! way out of its zone and back beats staying inside.
//!
//! None of this is part of a simulation's state, so no version of the rules covers it.
//!
//! # Edits
//!
//! An edit touches only the table of the zone that its exit leaves.
//!
//! | Edit | The zone's unconditional table |
//! |---|---|
//! | Add an exit | is updated in place |
//! | Change a lock, or an exit to another zone | stands |
//! | Remove an exit to another zone | stands, unless the room has a younger exit within the zone |
//! | Remove, reprice or redirect an exit within the zone | is rebuilt when next needed |
//! | Mark or unmark a room; move or remove a navigable one | is rebuilt when next needed |
//!
//! Actors who pass the same [`Lock::Static`] exits of a zone form a *class*, and share a table. Any edit to the zone drops those.
//!
//! A table stores runs of destinations that share an exit, so its size follows the zone's shape. For 1,000 rooms in halls and
//! corridors it is 20 to 33 KB, and without such structure a few bits for each pair of rooms. [`Router::rebuild`] compresses it
//! better than many updates in place do.

mod actor;
mod error;
mod exit;
mod graph;
mod ids;
mod limits;
mod patch;
mod rebuild;
mod route_cache;
mod router;
mod routes;
mod rows;
mod search;
mod settings;
mod stored;
mod table;
mod walker;
mod zone;
mod zone_graph;
mod zone_table;

pub use error::{BadArgument, BadTable, RoomError};
pub use exit::{Destination, Exit, Hop, Lock};
pub use graph::Scope;
pub use ids::{ActorId, ExitId, RoomId, ZoneId};
pub use rebuild::{Rebuild, Rebuilt};
pub use router::Router;
pub use routes::Routes;
pub use settings::Settings;
pub use walker::{Step, Walker};
pub use zone::{TableState, ZoneReport};
