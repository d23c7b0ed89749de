//! The agents' bytes in a snapshot, and their hash. `docs/formats.md` lists the same fields.
//!
//! **Stored files depend on every number and on every order here.** They are spelled out in this folder, so that the
//! working types can change freely. Where an agent is stored in memory is no part of either.

mod crowd;
mod hash;
mod knots;
mod orders;
mod record;

pub(crate) use crowd::{read_crowd, restore_references, write_crowd};
pub(crate) use hash::{AgentSums, Contents, References, agent_hash, agent_sums};
pub(crate) use knots::{read_knots, refuse_later_states, write_knots};
pub(crate) use orders::{read_orders, write_orders};
pub(crate) use record::stored_teams;
