//! The terrain that is resident on a GPU: one slot for each chunk that a flood has read, for as long as it lives.
//!
//! A chunk with one-way steps takes a second slot, with its ways in for its ways. So other chunks pay nothing for those.

use std::collections::HashMap;
use std::sync::Arc;

use throng_primitives::CHUNK_TILES;

use crate::distance::FloodChunk;
use crate::gpu::{ArcIdentity, BufferRange, CommandRecorder};

/// A chunk's ways, then its weights, as `Chunk` in `common.wgsl`.
pub(crate) type ChunkSlot = [u8; 3 * CHUNK_TILES];

/// The slot that has a chunk's ways, and the one that has its ways in.
pub(super) type PageSlots = [u32; 2];

/// The address of a chunk's `Arc`, and whether the slot is its second.
type SlotKey = (usize, bool);

#[derive(Debug, Default)]
pub(super) struct ChunkCache {
    range: Option<BufferRange>,
    slots: HashMap<SlotKey, (ArcIdentity, u32)>,
    /// The free slots, the highest first.
    vacant: Vec<u32>,
}

impl ChunkCache {
    pub fn range(&self) -> BufferRange {
        self.range.clone().expect("a flood has loaded its chunks")
    }

    /// The slots of each of `chunks`, after uploading those that had none. None if one binding cannot hold them.
    pub fn load<'a, G: FloodChunk>(
        recorder: &mut CommandRecorder<'_>,
        chunks: impl Iterator<Item = &'a Arc<G>> + Clone,
    ) -> Option<Vec<PageSlots>> {
        let mut chunk_cache = std::mem::take(recorder.store::<Self>());
        let slots = chunk_cache.upload_missing(recorder, chunks.clone());
        let slots_of = |chunk: &Arc<G>| {
            let slot = |is_second| chunk_cache.slots[&(ArcIdentity::address(chunk), is_second)].1;
            let first = slot(false);
            [first, chunk.ways_in().map_or(first, |_| slot(true))]
        };
        let slots = slots.map(|()| chunks.map(slots_of).collect());
        *recorder.store::<Self>() = chunk_cache;
        slots
    }

    fn upload_missing<'a, G: FloodChunk>(
        &mut self,
        recorder: &mut CommandRecorder<'_>,
        chunks: impl Iterator<Item = &'a Arc<G>>,
    ) -> Option<()> {
        let wanted = chunks.flat_map(|chunk| {
            let with_key = move |ways, is_second| ((ArcIdentity::address(chunk), is_second), chunk, ways);
            std::iter::once(with_key(chunk.ways(), false)).chain(chunk.ways_in().map(|ways| with_key(ways, true)))
        });
        let mut missing: Vec<_> = wanted.filter(|(key, ..)| !self.slots.contains_key(key)).collect();
        missing.sort_unstable_by_key(|&(key, ..)| key);
        missing.dedup_by_key(|&mut (key, ..)| key);
        if missing.is_empty() {
            return Some(());
        }
        self.make_room(recorder, missing.len())?;
        let slots: Vec<usize> =
            self.vacant.drain(self.vacant.len() - missing.len()..).rev().map(|it| it as _).collect();
        let parts = missing.iter().flat_map(|(_, chunk, ways)| [&ways[..], bytemuck::cast_slice(chunk.weights())]);
        let (staged, range, mut first) = (recorder.stage_resident::<ChunkSlot>(missing.len(), parts), self.range(), 0);
        for run in slots.chunk_by(|slot, next| slot + 1 == *next) {
            let target = range.part::<ChunkSlot>(run[0]..run[0] + run.len());
            recorder.copy(&staged.part::<ChunkSlot>(first..first + run.len()), &target);
            first += run.len();
        }
        let entry = |((key, chunk, _), slot)| (key, (ArcIdentity::of(chunk), slot as u32));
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
