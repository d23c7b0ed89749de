//! Priced distances to a set of ends, and from them each tile's directions, ranked.
//!
//! Distances are the least fixed point of the steps, so every correct algorithm gives the same bytes.
//!
//! ```
//! use throng_jobs::{Executor, Work};
//! use throng_shaders::distance::{FloodInput, RectDomain, WasteLimits, flow_cell};
//! use throng_primitives::{Dir, STEP_COST};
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

mod domain;
pub mod flow_cell;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub(crate) mod ranks;
mod rect_domain;
mod sweep;
pub(crate) mod twin;

pub use domain::{FREE, FloodChunk, FloodDomain, FloodLink, FloodNode};
pub use ranks::WasteLimits;
pub use rect_domain::{RectChunk, RectDomain};
pub(crate) use twin::Flood;
pub use twin::PageFlood;

use throng_primitives::CHUNK_TILES;

/// A flood in progress, from [`Compute::distance`](crate::Compute::distance) or [`FloodInput::on_cpu`].
pub type FloodTask<B> = crate::KernelTask<Flood<B>>;

/// The distance of a tile from which no end can be reached.
pub const UNREACHED: u64 = u64::MAX;

/// The same in a [`PageFlood`].
pub const FAR: u32 = u32::MAX / 2;

/// What to flood, and from where.
#[derive(Clone, Debug)]
pub struct FloodInput<B> {
    domain: B,
    ends: Vec<FloodNode>,
    limits: WasteLimits,
    keeps_distances: bool,
    is_awaited: bool,
}

impl<B: FloodDomain> FloodInput<B> {
    /// The ways to the nearest of `ends`.
    ///
    /// # Panics
    ///
    /// If an end is not in the domain.
    pub fn new(domain: B, ends: Vec<FloodNode>, limits: WasteLimits) -> Self {
        assert!(ends.iter().all(|end| end.page() < domain.page_count()), "an end lies outside the domain");
        Self { domain, ends, limits, keeps_distances: false, is_awaited: false }
    }

    /// Has the field hold its distances too, and not only its flow_cells.
    #[must_use]
    pub fn with_distances(self) -> Self {
        Self { keeps_distances: true, ..self }
    }

    /// Says whether the field is due in this very tick, so that [`Backend::Auto`](crate::Backend::Auto) counts the wait.
    #[must_use]
    pub fn awaited(self, is_awaited: bool) -> Self {
        Self { is_awaited, ..self }
    }

    /// The size of the flood.
    pub fn page_count(&self) -> usize {
        self.domain.page_count()
    }

    /// Starts the twin, with no [`Compute`](crate::Compute) and no clock. That suits a few pages.
    pub fn on_cpu(self) -> FloodTask<B> {
        FloodTask::unmetered(Flood::new(self))
    }
}

/// The result of a flood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FloodOutput<B> {
    /// The input's, handed back.
    pub domain: B,
    /// For each tile, which way to go.
    pub flow_cells: flow_cell::PackedCells,
    /// The links that lie on a cheapest way, in the order of [`FloodDomain::links_into`].
    pub links: Vec<FloodLink>,
    /// For each tile, its distance or [`UNREACHED`]. Empty unless [asked for](FloodInput::with_distances).
    pub distances: Vec<[u64; CHUNK_TILES]>,
}
