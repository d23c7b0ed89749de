//! Traffic without the tiles that had none, which are most.

use throng_primitives::{CHUNK_SIDE, CHUNK_TILES, set_bits};

/// For each tile, five counters of [`COUNTER_BITS`] bits: the agents seen with each heading, and those that stalled.
///
/// ```text
///  31 30 29    24 23    18 17    12 11     6 5      0
/// |     | stalls | north  |  west  | south  |  east  |
/// ```
pub type Traffic = [u32; CHUNK_TILES];

/// The width of a counter in [`Traffic`].
pub const COUNTER_BITS: u32 = 6;

/// The [`Traffic`] of a list of chunks.
#[derive(Clone, Debug, Default)]
pub struct SparseTraffic {
    pub(super) chunks: Vec<UsedTiles>,
    /// Those of the used tiles, chunk after chunk and row after row.
    pub(super) counters: Vec<u32>,
}

/// As `UsedTiles` in `averaged.wgsl`.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct UsedTiles {
    /// Bit `x` of row `y` stands for `(x, y)`.
    pub rows: [u32; CHUNK_SIDE],
    /// Where the chunk's counters begin.
    pub first: u32,
}

impl SparseTraffic {
    /// How many chunks it has.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// Adds a chunk.
    pub fn push(&mut self, traffic: &Traffic) {
        let (by_row, first) = (traffic.as_chunks::<CHUNK_SIDE>().0, self.counters.len() as u32);
        let used = |y: usize| (0..CHUNK_SIDE).fold(0, |bits, x| bits | u32::from(by_row[y][x] != 0) << x);
        self.chunks.push(UsedTiles { rows: std::array::from_fn(used), first });
        // Each counter is written, and kept by moving on. A branch would be mispredicted at every other tile.
        let (mut kept, mut count) = ([0; CHUNK_TILES], 0);
        for &counters in traffic {
            kept[count % CHUNK_TILES] = counters;
            count += usize::from(counters != 0);
        }
        self.counters.extend_from_slice(&kept[..count]);
    }

    /// One chunk, with all its tiles.
    pub fn get(&self, chunk: usize) -> Traffic {
        let (UsedTiles { rows, first }, mut traffic) = (&self.chunks[chunk], [0; CHUNK_TILES]);
        let mut rest = &self.counters[*first as usize..];
        for (row, &used) in traffic.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().zip(rows) {
            let counters = rest.split_off(..used.count_ones() as usize).expect("each used tile has its counters");
            match counters.try_into() {
                Ok(all) => *row = all,
                Err(_) => set_bits(used.into()).zip(counters).for_each(|(x, &counters)| row[x] = counters),
            }
        }
        traffic
    }
}

impl FromIterator<Traffic> for SparseTraffic {
    fn from_iter<I: IntoIterator<Item = Traffic>>(chunks: I) -> Self {
        let mut all = SparseTraffic::default();
        chunks.into_iter().for_each(|traffic| all.push(&traffic));
        all
    }
}
