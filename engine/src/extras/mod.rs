//! What no tick needs. Each part is behind the default feature of its name.

#[cfg(feature = "rooms")]
pub mod rooms;
#[cfg(feature = "scenario")]
pub mod scenario;
#[cfg(feature = "tactics")]
pub mod tactics;
