//! The agents that stand still, by chunk. Routes treat those that they may not push as walls. This decides results.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::Team;
use crate::agents::description::Teams;
use crate::base::cow::SharedMap;
use crate::base::grid::{BitRows, Grid, TileIndex};
use crate::world::terrain::ChangedAreas;

/// How an agent stands in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ObstacleKind {
    /// It bars everybody.
    Holding,
    /// It bars the teams that may not push its own.
    Resting(Team),
    /// The same for a walker that is stuck, except that it never bars its own team. Its own route starts on its tile, in
    /// that team's navigation view.
    Stuck(Team),
}

impl ObstacleKind {
    pub fn bars(self, team: Team, teams: &Teams) -> bool {
        match self {
            ObstacleKind::Holding => true,
            ObstacleKind::Resting(own) => !teams.may_push(team, own),
            ObstacleKind::Stuck(own) => team != own && !teams.may_push(team, own),
        }
    }
}

/// The body of an agent that stands still.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AgentObstacle {
    pub kind: ObstacleKind,
    pub anchor: TileIndex,
    pub size: u8,
}

/// The tiles of all such agents.
#[derive(Clone, Debug, Default)]
pub(crate) struct Obstacles {
    /// A chunk's tiles for each kind that it has ever had.
    by_chunk: SharedMap<usize, SmallVec<[(ObstacleKind, BitRows); 1]>>,
    /// What the navigation views have yet to be told. That is done at the end of each tick and command.
    changes: BTreeMap<ObstacleKind, ChangedAreas>,
}

impl Obstacles {
    /// Adds or removes a body. Within a tick, adding a tile and removing it may come in either order.
    pub fn toggle(&mut self, grid: &Grid, AgentObstacle { kind, anchor, size }: AgentObstacle) {
        for tile in grid.body(anchor, size) {
            let layers = self.by_chunk.get_or_default(tile.chunk());
            let index = layers.iter().position(|&(other, _)| other == kind).unwrap_or_else(|| {
                layers.push((kind, BitRows::default()));
                layers.len() - 1
            });
            layers[index].1[tile.y()] ^= 1 << tile.x();
            self.changes.entry(kind).or_default().add(grid, tile);
        }
    }

    /// The tiles of a chunk on which agents bar `team`, if there are any.
    pub fn barring(&self, chunk: usize, team: Team, teams: &Teams) -> Option<BitRows> {
        let layers = self.by_chunk.get(&chunk)?.iter().filter(|(kind, _)| kind.bars(team, teams));
        let rows = layers.fold(BitRows::default(), |all, (_, rows)| std::array::from_fn(|y| all[y] | rows[y]));
        Some(rows).filter(|&rows| rows != BitRows::default())
    }

    pub fn take_changes(&mut self) -> BTreeMap<ObstacleKind, ChangedAreas> {
        std::mem::take(&mut self.changes)
    }

    /// Every chunk in which agents of a team rest or are stuck.
    pub fn chunks_of(&self, grid: &Grid, team: Team) -> ChangedAreas {
        let kinds = [ObstacleKind::Resting(team), ObstacleKind::Stuck(team)];
        let mut changes = ChangedAreas::default();
        for (&chunk, layers) in self.by_chunk.unordered() {
            if layers.iter().any(|(other, rows)| kinds.contains(other) && *rows != BitRows::default()) {
                changes.add_chunk(grid, chunk);
            }
        }
        changes
    }

    /// Requires the same tiles as `expected` has, and no change that the navigation views were not told.
    pub fn validate(&self, expected: &Obstacles) -> Result<(), String> {
        let tiles = |obstacles: &Obstacles| -> BTreeMap<(usize, ObstacleKind), BitRows> {
            let chunks = obstacles.by_chunk.unordered();
            let layers =
                chunks.flat_map(|(&chunk, layers)| layers.iter().map(move |&(kind, rows)| ((chunk, kind), rows)));
            layers.filter(|&(_, rows)| rows != BitRows::default()).collect()
        };
        let (kept, actual) = (tiles(self), tiles(expected));
        match kept.keys().chain(actual.keys()).find(|key| kept.get(key) != actual.get(key)) {
            Some((chunk, kind)) => Err(format!("the obstacles {kind:?} of chunk {chunk} differ from the agents there")),
            None if !self.changes.is_empty() => Err("a change of obstacles was not reported".to_owned()),
            None => Ok(()),
        }
    }
}
