//! What throng's crates share, and must agree on to the bit. It depends on nothing.
//!
//! Games depend on `throng`. Anything here may change in any release.

mod bits;
mod cost;
mod dir;
pub mod morton;
pub mod prefetch;
pub mod random;
mod vectorised;

pub use bits::set_bits;
pub use cost::{STEP_COST, diagonal_cost, packed_step_cost, step_cost};
pub use dir::Dir;

/// Tiles along each side of a chunk. A row of a chunk fits one `u32`, a bit for each tile.
pub const CHUNK_SIDE: usize = 32;

/// Tiles in a chunk. The tile at `(x, y)` has the index `y * CHUNK_SIDE + x`.
pub const CHUNK_TILES: usize = CHUNK_SIDE * CHUNK_SIDE;
