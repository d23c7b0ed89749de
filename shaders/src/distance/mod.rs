//! Priced distances to a set of ends, and from them each tile's directions, ranked.
//!
//! Distances are the least fixed point of the steps, so every correct algorithm gives the same bytes.
//!
//! ```
//! use throng_jobs::{Executor, Work};
//! use throng_shaders::distance::{Dir, Input, Patch, STEP_COST, hint};
//! use throng_shaders::{Backend, Compute};
//!
//! let corridor = Patch::new(64, 1, false, |_, _| Some(STEP_COST));
//! let (start, end) = (corridor.node(0, 0), corridor.node(40, 0));
//! let task = Compute::new(Backend::Cpu)?.distance(Input::new(corridor, vec![end]).with_distances());
//! let field = task.finish(&Executor::serial());
//! let east = 1 << Dir::EAST.index();
//! assert_eq!((field.hints.get(start), field.distances[0][0]), (hint::pack(east, east), 40 * 24));
//! # Ok::<(), throng_shaders::BackendError>(())
//! ```

mod basin;
mod cost;
mod dir;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub mod hint;
mod patch;
pub(crate) mod ranks;
mod sweep;
pub(crate) mod twin;

pub use basin::{Basin, Ground, Link, Node};
pub use cost::{FREE, STEP_COST, diagonal_cost, step_cost};
pub use dir::{Dir, set_bits};
pub use patch::{Patch, Tiles};
pub(crate) use twin::Flood;
pub use twin::PageFlood;

use crate::CHUNK_TILES;

/// A flood in progress, from [`Compute::distance`](crate::Compute::distance) or [`Input::on_cpu`].
pub type Task<B> = crate::Task<Flood<B>>;

/// The distance of a tile from which no end can be reached.
pub const UNREACHED: u64 = u64::MAX;

/// The same in a [`PageFlood`].
pub const FAR: u32 = u32::MAX / 2;

/// What to flood, and from where.
#[derive(Clone, Debug)]
pub struct Input<B> {
    basin: B,
    ends: Vec<Node>,
    keeps_distances: bool,
    is_awaited: bool,
}

impl<B: Basin> Input<B> {
    /// The ways to the nearest of `ends`.
    ///
    /// # Panics
    ///
    /// If an end is not in the basin.
    pub fn new(basin: B, ends: Vec<Node>) -> Self {
        assert!(ends.iter().all(|end| end.page() < basin.page_count()), "an end lies outside the basin");
        Self { basin, ends, keeps_distances: false, is_awaited: false }
    }

    /// Has the field hold its distances too, and not only its hints.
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
        self.basin.page_count()
    }

    /// Starts the twin, with no [`Compute`](crate::Compute) and no clock. That suits a few pages.
    pub fn on_cpu(self) -> Task<B> {
        Task::unmetered(Flood::new(self))
    }
}

/// The result of a flood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field<B> {
    /// The input's, handed back.
    pub basin: B,
    /// For each tile, which way to go.
    pub hints: hint::Pages,
    /// The links that lie on a cheapest way, in the order of [`Basin::links_into`].
    pub links: Vec<Link>,
    /// For each tile, its distance or [`UNREACHED`]. Empty unless [asked for](Input::with_distances).
    pub distances: Vec<[u64; CHUNK_TILES]>,
}
