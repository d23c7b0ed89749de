//! The agents. Each module uses only those above it.
//!
//! | Module | Holds |
//! |---|---|
//! | [`description`] | Agents, orders and speeds, as a game describes them |
//! | [`state`] | An agent's states, and the table of transitions between them |
//! | [`occupancy`] | Who stands on each tile, and where those who stand still bar routes |
//! | [`store`] | The agents on the board, by column, and their re-sort |
//! | [`placement`] | The search for the nearest free tile |
//! | [`knots`] | Joint plans, and what is known of the agents that were held up |
//! | [`marches`], [`legs`] | The routes that groups share, and the group orders that hold a formation or are queued |
//! | [`crowd`] | All agents, on the board or parked, with what follows from their states |
//! | [`lifecycle`] | Every change to an agent other than a step |
//! | [`stored`] | The agents' bytes in a snapshot, and their hash |
//! | [`validate`] | The check that all of these agree |

pub(crate) mod crowd;
pub(crate) mod description;
pub(crate) mod knots;
mod legs;
pub(crate) mod lifecycle;
mod marches;
pub(crate) mod occupancy;
mod placement;
pub(crate) mod state;
pub(crate) mod store;
pub(crate) mod stored;
pub(crate) mod validate;
