//! The terrain that is resident on a GPU: one slot for each chunk that a flood has read, for as long as it lives.

use std::collections::HashMap;
use std::sync::Arc;

use throng_primitives::CHUNK_TILES;

use crate::distance::FloodChunk;
use crate::gpu::{ArcIdentity, BufferRange, CommandRecorder};

/// A chunk's ways, then its weights, as `Chunk` in `common.wgsl`.
pub(crate) type ChunkSlot = [u8; 3 * CHUNK_TILES];

#[derive(Debug, Default)]
pub(super) struct ChunkCache {
    range: Option<BufferRange>,
    /// By the address of a chunk's `Arc`.
    slots: HashMap<usize, (ArcIdentity, u32)>,
    /// The free slots, the highest first.
    vacant: Vec<u32>,
}

impl ChunkCache {
    pub fn range(&self) -> BufferRange {
        self.range.clone().expect("a flood has loaded its chunks")
    }

    /// The slot of each of `chunks`, after uploading those that had none. None if one binding cannot hold them.
    pub fn load<'a, G: FloodChunk>(
        recorder: &mut CommandRecorder<'_>,
        chunks: impl Iterator<Item = &'a Arc<G>> + Clone,
    ) -> Option<Vec<u32>> {
        let mut chunk_cache = std::mem::take(recorder.store::<Self>());
        let slots = chunk_cache.upload_missing(recorder, chunks.clone());
        let slots = slots.map(|()| chunks.map(|chunk| chunk_cache.slots[&ArcIdentity::address(chunk)].1).collect());
        *recorder.store::<Self>() = chunk_cache;
        slots
    }

    fn upload_missing<'a, G: FloodChunk>(
        &mut self,
        recorder: &mut CommandRecorder<'_>,
        chunks: impl Iterator<Item = &'a Arc<G>>,
    ) -> Option<()> {
        let mut missing: Vec<_> = chunks.filter(|it| !self.slots.contains_key(&ArcIdentity::address(it))).collect();
        missing.sort_unstable_by_key(|chunk| ArcIdentity::address(chunk));
        missing.dedup_by_key(|chunk| ArcIdentity::address(chunk));
        if missing.is_empty() {
            return Some(());
        }
        self.make_room(recorder, missing.len())?;
        let slots: Vec<usize> =
            self.vacant.drain(self.vacant.len() - missing.len()..).rev().map(|it| it as _).collect();
        let parts = missing.iter().flat_map(|chunk| [&chunk.ways()[..], bytemuck::cast_slice(chunk.weights())]);
        let (staged, range, mut first) = (recorder.stage_resident::<ChunkSlot>(missing.len(), parts), self.range(), 0);
        for run in slots.chunk_by(|slot, next| slot + 1 == *next) {
            let target = range.part::<ChunkSlot>(run[0]..run[0] + run.len());
            recorder.copy(&staged.part::<ChunkSlot>(first..first + run.len()), &target);
            first += run.len();
        }
        let entry = |(chunk, slot)| (ArcIdentity::address(chunk), (ArcIdentity::of(chunk), slot as u32));
        self.slots.extend(missing.into_iter().zip(slots).map(entry));
        Some(())
    }

    /// Vacates the slots of chunks that are gone, and grows if that is not enough.
    fn make_room(&mut self, recorder: &mut CommandRecorder<'_>, count: usize) -> Option<()> {
        if self.vacant.len() >= count {
            return Some(());
        }
        self.vacant.extend(self.slots.extract_if(|_, (identity, _)| identity.is_gone()).map(|(_, (_, slot))| slot));
        let (capacity, needed) = (self.slots.len() + self.vacant.len(), self.slots.len() + count);
        let most = recorder.max_bound::<ChunkSlot>();
        if needed > capacity && needed <= most {
            // The slack is for edits, whose old chunks live on in pending work and snapshots.
            let grown = (needed + needed / 4).next_power_of_two().min(most);
            let range = recorder.scratch::<ChunkSlot>(grown);
            if let Some(old) = self.range.replace(range.clone()) {
                recorder.copy(&old, &range.part::<ChunkSlot>(0..capacity));
            }
            self.vacant.extend(capacity as u32..grown as u32);
        }
        self.vacant.sort_unstable_by(|a, b| b.cmp(a));
        (self.vacant.len() >= count).then_some(())
    }
}
