//! Rooms, districts and whatever else a game makes of the [`Regions`] of its world.
//!
//! The game gives each region a key, and the regions with one key make an [`Area`].
//!
//! ```
//! use throng::Simulation;
//! use throng::areas::{AreaIndex, Region};
//!
//! let mut sim = Simulation::from_ascii("#######\n#..#..#\n#######")?;
//! let mut rooms = AreaIndex::new();
//! rooms.rebuild(&sim.regions(), Region::enclosed_room);
//! assert_eq!(sim.areas(&rooms)?.all().len(), 2);
//!
//! sim.open((3, 1))?;
//! assert_eq!(sim.areas(&rooms).err(), Some(throng::Error::StaleAreas));
//! rooms.rebuild(&sim.regions(), Region::enclosed_room);
//! assert_eq!(sim.areas(&rooms)?.at((1, 1))?.map(|room| room.tile_count), Some(5));
//! # Ok::<(), throng::Error>(())
//! ```

mod cut_off;
mod extent;
mod index;
mod region;
mod region_graph;

pub use cut_off::CutOff;
pub(crate) use cut_off::cut_off;
pub use index::{Area, AreaId, AreaIndex, Areas, Border};
pub use region::Region;
pub(crate) use region_graph::RegionGraph;
pub use region_graph::Regions;
