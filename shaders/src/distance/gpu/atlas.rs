//! The terrain that is resident on a GPU: one slot for each chunk that a flood has read, for as long as it lives.

use std::collections::HashMap;
use std::sync::Arc;

use throng_primitives::CHUNK_TILES;

use super::Floods;
use crate::distance::FloodChunk;
use crate::gpu::{Block, Identity, Recorder};

/// A chunk's ways, then its weights.
pub(crate) type GroundSlot = [u8; 3 * CHUNK_TILES];

#[derive(Debug, Default)]
pub(super) struct Atlas {
    block: Option<Block>,
    slots: HashMap<usize, (Identity, u32)>,
    /// The highest first.
    vacant: Vec<u32>,
}

impl Atlas {
    pub fn block(&self) -> Block {
        self.block.clone().expect("a flood has been admitted")
    }

    /// The slot of each of `grounds`, after uploading those that had none. None if one binding cannot hold them.
    pub fn admit<'a, G: FloodChunk>(
        recorder: &mut Recorder<'_>,
        grounds: impl Iterator<Item = &'a Arc<G>> + Clone,
    ) -> Option<Vec<u32>> {
        let mut atlas = std::mem::take(&mut recorder.store::<Floods>().atlas);
        let slots = atlas.upload_missing(recorder, grounds.clone());
        let slots = slots.map(|()| grounds.map(|ground| atlas.slots[&Identity::address(ground)].1).collect());
        recorder.store::<Floods>().atlas = atlas;
        slots
    }

    fn upload_missing<'a, G: FloodChunk>(
        &mut self,
        recorder: &mut Recorder<'_>,
        grounds: impl Iterator<Item = &'a Arc<G>>,
    ) -> Option<()> {
        let mut missing: Vec<_> = grounds.filter(|it| !self.slots.contains_key(&Identity::address(it))).collect();
        missing.sort_unstable_by_key(|ground| Identity::address(ground));
        missing.dedup_by_key(|ground| Identity::address(ground));
        if missing.is_empty() {
            return Some(());
        }
        self.make_room(recorder, missing.len())?;
        let slots: Vec<usize> =
            self.vacant.drain(self.vacant.len() - missing.len()..).rev().map(|it| it as _).collect();
        let parts = missing.iter().flat_map(|ground| [&ground.ways()[..], bytemuck::cast_slice(ground.weights())]);
        let (staged, block, mut first) = (recorder.stage_resident::<GroundSlot>(missing.len(), parts), self.block(), 0);
        for run in slots.chunk_by(|slot, next| slot + 1 == *next) {
            let target = block.part::<GroundSlot>(run[0]..run[0] + run.len());
            recorder.copy(&staged.part::<GroundSlot>(first..first + run.len()), &target);
            first += run.len();
        }
        let entry = |(ground, slot)| (Identity::address(ground), (Identity::of(ground), slot as u32));
        self.slots.extend(missing.into_iter().zip(slots).map(entry));
        Some(())
    }

    /// Vacates the slots of chunks that are gone, and grows if that is not enough.
    fn make_room(&mut self, recorder: &mut Recorder<'_>, count: usize) -> Option<()> {
        if self.vacant.len() >= count {
            return Some(());
        }
        self.vacant.extend(self.slots.extract_if(|_, (identity, _)| identity.is_gone()).map(|(_, (_, slot))| slot));
        let (capacity, needed) = (self.slots.len() + self.vacant.len(), self.slots.len() + count);
        let most = recorder.max_bound::<GroundSlot>();
        if needed > capacity && needed <= most {
            // The slack is for edits, whose old chunks live on in pending work and snapshots.
            let grown = (needed + needed / 4).next_power_of_two().min(most);
            let block = recorder.scratch::<GroundSlot>(grown);
            if let Some(old) = self.block.replace(block.clone()) {
                recorder.copy(&old, &block.part::<GroundSlot>(0..capacity));
            }
            self.vacant.extend(capacity as u32..grown as u32);
        }
        self.vacant.sort_unstable_by(|a, b| b.cmp(a));
        (self.vacant.len() >= count).then_some(())
    }
}
