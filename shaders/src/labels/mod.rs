//! Labels the connected regions within each chunk. This decides results.
//!
//! A label is the lowest tile index in its region, so every correct algorithm gives the same bytes.
//!
//! ```
//! use throng_shaders::labels::{Joins, NONE, label_chunk};
//!
//! let mut joins = Joins { east: [u32::MAX; 32], ..Joins::default() };
//! joins.open[0] = 0b11011;
//! assert_eq!(label_chunk(&joins)[..5], [0, 0, NONE, 3, 3]);
//! ```

mod call;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
mod label;
pub mod reference;

pub use call::{Joins, Labels, NONE};
pub(crate) use cpu::Labelling;
pub use label::label_chunk;
