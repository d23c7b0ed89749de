//! The life of an agent, from its spawn and its orders to its arrival. All of this decides results.
//!
//! Movement changes where agents are, in parallel. Everything else about them changes here, one agent at a time, and
//! through [`Lifecycle`], which keeps all that follows from an agent in step with it. What a parallel search finds is
//! sorted by id first. The other modules are functions on that core, one for each job.
//!
//! Commands come between ticks, and each checks everything before it changes anything:
//!
//! | Module | Commands |
//! |---|---|
//! | [`presence`] | Spawn, despawn, park, place and teleport |
//! | [`orders`] | Orders, waypoints and shared goals |
//! | [`group`] | Group orders |
//! | [`properties`] | Speed, priority, keys, team, who may push whom, and hostility |
//! | [`eviction`] | The part of an edit that moves agents out of its way |
//!
//! A tick calls these in turn:
//!
//! | Function | Does |
//! |---|---|
//! | [`combat::find_enemies`] | Moves the goals that are the nearest enemy |
//! | [`update_views_and_goals`] | Applies edits and obstacles to the navigation views, and goals' changes to their routes |
//! | [`review_agents`] | Queues each agent that this concerns, lets groups trade places, and has queues [move up](moving_up) |
//! | [`group::hold_formations`], [`combat::fight`] | Steer the members of formations, and those who have an enemy near |
//! | [`assign_routes`] | Gives each queued agent its route |
//! | [`apply_outcomes`] | After movement, handles arrivals, pushes and long waits. [`settling`] says who may stay where it is. |

mod assignment;
mod change;
pub(crate) mod combat;
pub(crate) mod eviction;
mod gaps;
pub(crate) mod group;
mod moving_up;
pub(crate) mod orders;
mod outcomes;
pub(crate) mod presence;
pub(crate) mod properties;
mod review;
pub(crate) mod settling;
mod views;

pub(crate) use assignment::assign_routes;
pub(crate) use change::Lifecycle;
pub(crate) use outcomes::{Notice, apply_outcomes, arrive_or_go_on};
pub(crate) use review::review_agents;
pub(crate) use views::{RouteChanges, update_views_and_goals};
