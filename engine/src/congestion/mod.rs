//! Congestion pricing.

mod prices;

pub(crate) use prices::{FREE, Prices, step_cost};
