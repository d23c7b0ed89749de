//! Finds the agents that do not collide, by where they are. The occupancy grid does not have them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::AgentId;
use crate::base::grid::TileIndex;

#[derive(Debug, Default)]
pub(crate) struct Flyers {
    ids: FxHashSet<AgentId>,
    /// By the chunk of their anchors. It is made when first asked for after a tick, so that moving costs nothing.
    by_chunk: Option<FxHashMap<usize, FxHashSet<AgentId>>>,
}

impl Flyers {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn copy_from(&mut self, other: &Flyers) {
        self.ids.clone_from(&other.ids);
        self.clear_position_caches();
    }

    /// Drops the index by chunk. This must precede a tick.
    pub fn clear_position_caches(&mut self) {
        self.by_chunk = None;
    }

    pub(super) fn insert(&mut self, id: AgentId, anchor: TileIndex) {
        self.ids.insert(id);
        if let Some(by_chunk) = &mut self.by_chunk {
            by_chunk.entry(anchor.chunk()).or_default().insert(id);
        }
    }

    pub(super) fn remove(&mut self, id: AgentId, anchor: TileIndex) {
        self.ids.remove(&id);
        if let Some(ids) = self.by_chunk.as_mut().and_then(|by_chunk| by_chunk.get_mut(&anchor.chunk())) {
            ids.remove(&id);
        }
    }

    /// Requires exactly these flyers, with these anchors.
    pub(super) fn validate(&self, expected: &[(AgentId, TileIndex)]) -> Result<(), String> {
        let has_ids = self.ids.len() == expected.len() && expected.iter().all(|(id, _)| self.ids.contains(id));
        let has_chunks = self.by_chunk.as_ref().is_none_or(|by_chunk| {
            by_chunk.values().map(FxHashSet::len).sum::<usize>() == expected.len()
                && expected.iter().all(|(id, anchor)| by_chunk.get(&anchor.chunk()).is_some_and(|ids| ids.contains(id)))
        });
        if has_ids && has_chunks { Ok(()) } else { Err("the index of flyers differs from the columns".to_owned()) }
    }

    /// Those whose anchors lie in these chunks, in no particular order.
    pub(super) fn in_chunks(&mut self, chunks: &[usize], anchor_of: impl Fn(AgentId) -> TileIndex) -> Vec<AgentId> {
        let by_chunk = self.by_chunk.get_or_insert_with(|| {
            let mut by_chunk = FxHashMap::<_, FxHashSet<_>>::default();
            self.ids.iter().for_each(|&id| _ = by_chunk.entry(anchor_of(id).chunk()).or_default().insert(id));
            by_chunk
        });
        chunks.iter().filter_map(|chunk| by_chunk.get(chunk)).flatten().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn between_two_ticks_each_flyer_is_looked_up_once() {
        let (mut flyers, look_ups) = (Flyers::default(), Cell::new(0));
        let anchor_of = |id: AgentId| {
            look_ups.set(look_ups.get() + 1);
            TileIndex::new(id.0 as usize, 0)
        };
        (0..100).for_each(|id| flyers.insert(AgentId(id), TileIndex::new(id as usize, 0)));
        for chunk in 0..100 {
            assert_eq!(flyers.in_chunks(&[chunk], anchor_of), [AgentId(chunk as u32)]);
            flyers.remove(AgentId(chunk as u32), TileIndex::new(chunk, 0));
            flyers.insert(AgentId(chunk as u32), TileIndex::new(100, 0));
        }
        assert_eq!((flyers.in_chunks(&[0, 100], anchor_of).len(), look_ups.get()), (100, 100));
    }
}
