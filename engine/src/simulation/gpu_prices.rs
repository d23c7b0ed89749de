//! The congestion prices where they lie on the game's own GPU.

use std::sync::Arc;

use throng_shaders::SharedBuffer;

use super::Simulation;
use crate::wgpu::BufferBinding;

/// One published version of the prices, in two storage buffers on the lent device. From [`Simulation::gpu_prices`].
///
/// ```wgsl
/// @group(0) @binding(0) var<storage, read> page_table: array<u32>;
/// @group(0) @binding(1) var<storage, read> pages: array<array<u32, 1024>>;
///
/// // East, south, west and north, as in `TilePrices`. `chunks` is `GpuPrices::chunks`.
/// fn prices_at(tile: vec3<u32>, chunks: vec2<u32>) -> vec4<u32> {
///     let page = page_table[(tile.z * chunks.y + tile.y / 32u) * chunks.x + tile.x / 32u];
///     if page == 0xffffffffu {
///         return vec4(0u);
///     }
///     return unpack4xU8(pages[page][tile.y % 32u * 32u + tile.x % 32u]);
/// }
/// ```
///
/// The buffers must only be read. They do not change while this lives, so keep it until the commands that read them
/// have been submitted.
#[derive(Clone, Debug)]
pub struct GpuPrices {
    page_table: SharedBuffer,
    pages: SharedBuffer,
    chunks: [u32; 2],
}

impl GpuPrices {
    /// The entry of a chunk whose prices are all zero.
    pub const NO_PAGE: u32 = u32::MAX;

    /// A `u32` for each chunk of 32×32 tiles, by layer, then row, then column: its page, or [`NO_PAGE`](Self::NO_PAGE).
    pub fn page_table(&self) -> BufferBinding<'_> {
        self.page_table.binding()
    }

    /// Pages of 1,024 tiles, row by row. A tile is four bytes: its prices heading east, south, west and north.
    pub fn pages(&self) -> BufferBinding<'_> {
        self.pages.binding()
    }

    /// How many chunks the world has in a row, and how many rows in a layer.
    pub fn chunks(&self) -> [u32; 2] {
        self.chunks
    }
}

impl Simulation {
    /// The published [prices](Self::prices), for the game's shaders to draw. Call it each frame.
    ///
    /// Prices that the GPU computed are not copied: this is the buffer that the kernel wrote. Others, such as those of
    /// a loaded game, are uploaded once. None unless the kernels can use a [lent](Self::set_gpu_device) device. Under
    /// [`Backend::Auto`](crate::Backend::Auto), the first call waits for the connection.
    pub fn gpu_prices(&self) -> Option<GpuPrices> {
        let (prices, grid) = (self.state.congestion.prices(), &self.state.world.grid);
        let pages = self.compute.share(&prices.pages)?;
        let entry = |chunk| prices.index(chunk).unwrap_or(GpuPrices::NO_PAGE);
        let page_table = prices.page_table.get_or_init(|| Arc::new((0..grid.chunk_count()).map(entry).collect()));
        let chunks = [grid.chunks_x, grid.chunks_y].map(|count| count as u32);
        Some(GpuPrices { page_table: self.compute.share(page_table)?, pages, chunks })
    }
}
