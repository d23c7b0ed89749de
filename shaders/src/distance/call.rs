//! The input and the output of a flood.

use throng_primitives::CHUNK_TILES;

use super::{FloodDomain, FloodLink, FloodNode, flow_cell};

/// The distance of a tile from which no end can be reached.
pub const UNREACHED: u64 = u64::MAX;

/// [`UNREACHED`] in 32 bits, as a [`PageFlood`](super::PageFlood) gives it.
pub const FAR: u32 = u32::MAX / 2;

/// How a flood ranks each tile's steps. A step's *waste* is its cost less the distance that it gains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct WasteLimits {
    /// A step that gets nearer and wastes no more than this is as good as the best.
    pub tie: i32,
    /// A step that wastes more than this does not count as getting nearer.
    pub fair: i32,
}

/// What to flood, and from where.
#[derive(Clone, Debug)]
pub struct FloodInput<B> {
    pub(super) domain: B,
    pub(super) ends: Vec<FloodNode>,
    pub(super) limits: WasteLimits,
    pub(super) keeps_distances: bool,
    pub(super) is_awaited: bool,
}

impl<B: FloodDomain> FloodInput<B> {
    /// A flow field towards the nearest of `ends`.
    ///
    /// # Panics
    ///
    /// If an end is not in the domain.
    pub fn new(domain: B, ends: Vec<FloodNode>, limits: WasteLimits) -> Self {
        assert!(ends.iter().all(|end| end.page() < domain.page_count()), "an end lies outside the domain");
        Self { domain, ends, limits, keeps_distances: false, is_awaited: false }
    }

    /// Asks for the distances too, and not only the flow cells.
    #[must_use]
    pub fn with_distances(self) -> Self {
        Self { keeps_distances: true, ..self }
    }

    /// Says whether the field is due in this very tick, so that [`Backend::Auto`](crate::Backend::Auto) leaves it to
    /// the CPU.
    #[must_use]
    pub fn awaited(self, is_awaited: bool) -> Self {
        Self { is_awaited, ..self }
    }

    /// The size of the flood.
    pub fn page_count(&self) -> usize {
        self.domain.page_count()
    }
}

/// The result of a flood: a flow field over its domain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FloodOutput<B> {
    /// The input's domain, handed back.
    pub domain: B,
    /// For each tile, which way to go.
    pub flow_cells: flow_cell::PackedCells,
    /// The links that lie on a cheapest way, in the order of [`FloodDomain::links_into`].
    pub links: Vec<FloodLink>,
    /// For each tile, its distance or [`UNREACHED`]. Empty unless [asked for](FloodInput::with_distances).
    pub distances: Vec<[u64; CHUNK_TILES]>,
}
