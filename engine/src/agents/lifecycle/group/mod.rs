//! The group move. Each member gets a *place*, which is a goal of one tile, and may trade it with a mate on the way.

mod formation;
mod march;
mod places;
mod shape;
mod trades;

pub(crate) use formation::move_group;
pub(super) use march::shared_route;
pub(super) use trades::trade_places;
