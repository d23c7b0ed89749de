//! Deals boxes of space out to workers, by cost.
//!
//! A [`Policy`] is a pure function from a [`Situation`] of containers, workers and owners to a [`Plan`] of
//! moves. [`CostBalanced`] cuts a Morton curve through the containers into one run for each worker, so a
//! worker's share is compact, and a change of load moves only the ends of runs. All arithmetic is in
//! integers and every tie ends in an id: each process of a server reaches the same plan.
//!
//! ```
//! use throng_jobs::balance::*;
//!
//! let zone = |id: u32, x| Container::new(ContainerId::new(id), Bounds::flat([x, 0], [x + 64, 64]));
//! let containers = [zone(0, 0).with_occupants(Occupant::Human, 3), zone(1, 64), zone(2, 128)];
//! let workers = [Worker::new(WorkerId::new(0)), Worker::new(WorkerId::new(1))];
//! let mut owners = Owners::new();
//!
//! let plan = CostBalanced::new().plan(&Situation::new(0, &containers, &workers, &owners)?);
//! plan.apply(&mut owners);
//! assert!(owners.values().eq(&[WorkerId::new(0), WorkerId::new(1), WorkerId::new(1)]));
//! assert_eq!(plan.moves[0].to_string(), "Container 0 goes to worker 0 because it had no live owner.");
//! # Ok::<(), SituationError>(())
//! ```

mod bounds;
mod container;
mod cost;
mod dealer;
mod fixed;
mod ids;
mod plan;
mod policy;
mod remarks;
mod situation;

pub use bounds::Bounds;
pub use container::{Container, Occupant};
pub use cost::CostModel;
pub use fixed::{Cost, Ratio};
pub use ids::{ContainerId, PartyId, TieId, WorkerId};
pub use plan::{Move, Plan, Reason};
pub use policy::{CostBalanced, Policy};
pub use remarks::{Cause, HotWorker, Note};
pub use situation::{Owners, Situation, SituationError, Worker};
