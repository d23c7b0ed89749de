//! Scenes and oracles that the tests share.

pub mod allocations;
pub mod case;
pub mod dice;
pub mod golden;
pub mod gpu;
pub mod packing;
pub mod pins;
pub mod placement;
pub mod referee;
pub mod tape;

/// Returns the formatted complaint as an error, unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($complaint:tt)*) => {
        if !$condition {
            return Err(format!($($complaint)*));
        }
    };
}

/// The examples of the README and the manual run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/guide.md")]
#[doc = include_str!("../../docs/drawing.md")]
#[doc = include_str!("../../docs/saves.md")]
#[doc = include_str!("../../docs/compatibility.md")]
#[doc = include_str!("../../docs/rts.md")]
#[doc = include_str!("../../docs/queries.md")]
#[doc = include_str!("../../docs/maps.md")]
struct Manual;
