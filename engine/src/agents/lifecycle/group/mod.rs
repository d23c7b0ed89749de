//! Group orders. Each member gets a *place*, which is a goal of one tile, and may trade it with a mate on the way.

mod holding;
mod line;
mod march;
mod matching;
mod order;
mod places;
mod shape;
mod slots;
mod trades;

pub(crate) use holding::hold_formations;
pub(super) use march::shared_route;
pub(crate) use order::{move_group, order_group};
pub(super) use trades::trade_places;
