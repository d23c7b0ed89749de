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
//!
//! Coordinates are whole `i32` units, and boxes are half open. [`Cost`] and [`Ratio`] are exact to a thousandth.
//!
//! # The deal
//!
//! The curve is cut into one run for each worker, so that the costliest run is as cheap as possible and the rest are near
//! even. A run goes to the worker that holds most of its cost, so a small change of load moves only the ends of runs.
//! Containers that may not move count towards their worker's share, and the rest are dealt around them.
//!
//! A deal is made only if all of these hold:
//!
//! 1. The busiest worker's cost is over the mean by more than the threshold. Dedicated workers are left out of both.
//! 2. The deal lowers the highest cost, and leaves the dedicated workers as they are.
//! 3. If the busiest worker's *utilisation* (the measured share of its tick budget) is 0.35 or more, the deal lowers it by
//!    0.1, and lifts no other worker above that mark. The forecast lets each container that really moves take its share,
//!    by cost, of its owner's utilisation.
//!
//! With the threshold at zero, no worker carries more than the mean plus the largest container or group, unless condition
//! 3 refuses the deal or containers are held, spared or dedicated.
//!
//! # The rules
//!
//! Where two rules conflict, the earlier wins.
//!
//! | Rule | Ask with | Effect |
//! |---|---|---|
//! | Hold | `with_hold_until` | The container stays before that tick, while its owner lives. |
//! | Group | `with_tie`, `with_party` | Containers that share a tie or a party, directly or through others, move as one. A split group gathers at once: with its held members, or else where most of its cost is. |
//! | Sparing | `with_player_at` | A container stays this time if a player, on either side, is within 10 units of a border that would move. Outer walls do not count, nor do borders between containers that make the same move. |
//! | Dedication | `with_own_worker` | The container, with its group, gets the worker that is cheapest to clear. That takes a worker for each that asks and one for the rest of the world; with fewer, none gets one. |
//! | No live owner | | The container is always placed, with the worker that has most of its face neighbours, then the lighter one. An island joins a neighbour on the curve. A world with no owners is dealt. |
//!
//! Placing unowned containers disturbs no other: an imbalance that they alone cause waits for the next plan. At a threshold
//! of zero it does not wait.
//!
//! Sparing spreads, since a container that stays makes new borders. Where most borders have a player near them, little can
//! move: lower the grace, or turn it off for one plan.
//!
//! A [`HotWorker`]'s [`Cause`] is its dedicated container, or else its heaviest obstacle. If no obstacle is over half its cost or
//! over the mean, the cause is [`Cause::NoRoom`].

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
