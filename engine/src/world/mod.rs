//! The world without its agents: the terrain as the game built it, the navigation views of it, and the published prices.

pub(crate) mod nav;
pub(crate) mod prices;
pub(crate) mod terrain;
