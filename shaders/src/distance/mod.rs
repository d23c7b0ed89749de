//! Makes flow fields. This decides results.
//!
//! A *flood* finds each tile's priced distance to the nearest of some goal tiles, its *ends*, within a [`FloodDomain`].
//! It has three steps:
//!
//! | Step | Does | CPU | GPU |
//! |---|---|---|---|
//! | seed | Puts the ends at distance zero | `RowSweep::start` | `seed.wgsl` |
//! | relax | Lowers distances until no step can | `relax.rs` | `relax.wgsl` |
//! | rank | Turns them into a [`flow_cell`] for each tile | `rank.rs` | `rank.wgsl` |
//!
//! The shortest distances are unique, so every correct algorithm gives the same bytes.
//!
//! ```
//! use throng_jobs::{Executor, Work};
//! use throng_primitives::{Dir, STEP_COST};
//! use throng_shaders::distance::{FloodInput, RectDomain, WasteLimits, flow_cell};
//! use throng_shaders::{Backend, Compute};
//!
//! let corridor = RectDomain::new(64, 1, false, |_, _| Some(STEP_COST));
//! let (start, end) = (corridor.node(0, 0), corridor.node(40, 0));
//! let input = FloodInput::new(corridor, vec![end], WasteLimits { tie: 8, fair: 96 });
//! let task = Compute::new(Backend::Cpu)?.distance(input.with_distances());
//! let field = task.finish(&Executor::serial());
//! let east = 1 << Dir::EAST.index();
//! assert_eq!((field.flow_cells.get(start), field.distances[0][0]), (flow_cell::pack(east, east), 40 * 24));
//! # Ok::<(), throng_shaders::BackendError>(())
//! ```

mod call;
pub(crate) mod cpu;
mod domain;
pub mod flow_cell;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod rank;
mod rect_domain;
pub mod reference;
mod relax;
mod sheet;
mod short_rows;

pub use call::{FAR, FloodInput, FloodOutput, UNREACHED, WasteLimits};
pub(crate) use cpu::Flood;
pub use cpu::PageFlood;
pub use domain::{FREE, FloodChunk, FloodDomain, FloodLink, FloodNode};
pub use rect_domain::{RectChunk, RectDomain};

/// A flood in progress, from [`Compute::distance`](crate::Compute::distance) or [`FloodInput::on_cpu`].
pub type FloodTask<B> = crate::KernelTask<Flood<B>>;
