//! Gathers changes as they are made, and turns them into a delta at the end of each tick. No result depends on it.

use throng_jobs::Executor;

use super::sorter::StepSorter;
use super::{Delta, Relocation};
use crate::agents::store::StepTaken;
use crate::base::grid::Grid;
use crate::world::terrain::Stamp;
use crate::{AgentId, Status, Tile};

/// So many steps are written out by one thread at a time.
const PART_STEPS: usize = 4096;

/// Where an agent is, if it exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Absent,
    Parked,
    At(Tile),
}

#[derive(Debug)]
pub(crate) struct Tracker {
    /// Names one unbroken series of deltas.
    pub series: Stamp,
    /// How many the series has so far.
    pub count: u64,
    pub delta: Delta,
    /// Agents that changed by more than a step since the last delta, with repeats. Some may be despawned.
    pub touched: Vec<AgentId>,
    /// The same for the last delta, sorted.
    pub were_touched: Vec<AgentId>,
    /// Each change of place other than a step since the last delta: whose, from where and to where.
    relocations: Vec<(AgentId, Presence, Presence)>,
    /// The tiles edited since then, with repeats.
    tiles: Vec<Tile>,
    sorter: StepSorter,
}

impl Tracker {
    pub fn new() -> Tracker {
        Tracker {
            series: Stamp::unique(),
            count: 0,
            delta: Delta { is_reset: true, ..Delta::default() },
            touched: Vec::new(),
            were_touched: Vec::new(),
            relocations: Vec::new(),
            tiles: Vec::new(),
            sorter: StepSorter::default(),
        }
    }

    /// Begins a new series, and keeps the memory.
    pub fn restart(&mut self) {
        self.touched.clear();
        self.relocations.clear();
        self.tiles.clear();
        self.delta.moved.clear();
        self.count = 0;
        self.publish(|_| None);
        (self.series, self.count) = (Stamp::unique(), 0);
    }

    /// Notes a change of place other than a step.
    pub fn shift(&mut self, agent: AgentId, from: Presence, to: Presence) {
        self.relocations.push((agent, from, to));
        self.touched.push(agent);
    }

    pub fn edit(&mut self, tile: Tile) {
        self.tiles.push(tile);
    }

    /// Notes all the steps of a tick, by agents whose ids are below `id_count`.
    pub fn step(&mut self, steps_taken: &[StepTaken], id_count: u32, grid: &Grid, executor: &Executor) {
        let (order, nowhere) = (self.sorter.order(steps_taken, id_count), Tile::new(0, 0, 0));
        self.delta.moved.resize(steps_taken.len(), Relocation { agent: AgentId(0), from: nowhere, to: nowhere });
        executor.for_each_chunk(&mut self.delta.moved, PART_STEPS, |part, moved| {
            for (relocation, &index) in moved.iter_mut().zip(&order[part * PART_STEPS..]) {
                let StepTaken { agent, from, to } = steps_taken[index as usize];
                *relocation = Relocation { agent, from: grid.tile(from), to: grid.tile(to) };
            }
        });
    }

    /// Ends a tick. `status` has none for an agent that does not exist.
    pub fn publish(&mut self, status: impl Fn(AgentId) -> Option<Status>) {
        self.delta.is_reset = self.count == 0;
        self.count += 1;
        self.publish_relocations();
        publish_sorted(&mut self.tiles, &mut self.delta.tiles);
        publish_sorted(&mut self.touched, &mut self.were_touched);
        self.delta.statuses.clear();
        self.delta.statuses.extend(self.were_touched.iter().filter_map(|&agent| Some((agent, status(agent)?))));
    }

    fn publish_relocations(&mut self) {
        let Delta { spawned, despawned, parked, placed, teleported, .. } = &mut self.delta;
        spawned.clear();
        despawned.clear();
        parked.clear();
        placed.clear();
        teleported.clear();
        self.relocations.sort_by_key(|&(agent, ..)| agent);
        for relocations in self.relocations.chunk_by(|a, b| a.0 == b.0) {
            let ((agent, first, _), (.., last)) = (relocations[0], relocations[relocations.len() - 1]);
            match (first, last) {
                (Presence::Absent, Presence::At(tile)) => spawned.push((agent, Some(tile))),
                (Presence::Absent, Presence::Parked) => spawned.push((agent, None)),
                (Presence::At(_) | Presence::Parked, Presence::Absent) => despawned.push(agent),
                (Presence::At(_), Presence::Parked) => parked.push(agent),
                (Presence::Parked, Presence::At(tile)) => placed.push((agent, tile)),
                (Presence::At(from), Presence::At(to)) if from != to => teleported.push(Relocation { agent, from, to }),
                _ => {}
            }
        }
        self.relocations.clear();
    }
}

/// Leaves `gathered` empty, with the memory of the list that was published before.
fn publish_sorted<T: Ord>(gathered: &mut Vec<T>, published: &mut Vec<T>) {
    gathered.sort_unstable();
    gathered.dedup();
    std::mem::swap(gathered, published);
    gathered.clear();
}
