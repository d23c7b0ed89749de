//! The agents that stand still, by chunk. Routes treat those that they may not push as walls.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::Team;
use crate::agents::description::Teams;
use crate::base::cow::SharedMap;
use crate::base::grid::{BitRows, Grid, TileIndex};
use crate::world::terrain::Changes;

/// How an agent stands in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Holds,
    Rests(Team),
    /// It would walk. It never bars its own team, in whose nav its own way must start.
    IsStuck(Team),
}

impl Standing {
    pub fn bars(self, team: Team, teams: &Teams) -> bool {
        match self {
            Standing::Holds => true,
            Standing::Rests(own) => !teams.may_push(team, own),
            Standing::IsStuck(own) => team != own && !teams.may_push(team, own),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Obstacles {
    by_chunk: SharedMap<usize, SmallVec<[(Standing, BitRows); 1]>>,
    /// Since the navs last heard, which they do at the end of each tick and command.
    changes: BTreeMap<Standing, Changes>,
}

impl Obstacles {
    /// Adds or removes a body. Within a tick, adding a tile and removing it may come in either order.
    pub fn toggle(&mut self, grid: &Grid, standing: Standing, anchor: TileIndex, size: u8) {
        for tile_index in grid.body(anchor, size) {
            let layers = self.by_chunk.get_or_default(tile_index.chunk());
            let index = layers.iter().position(|&(other, _)| other == standing).unwrap_or_else(|| {
                layers.push((standing, BitRows::default()));
                layers.len() - 1
            });
            layers[index].1[tile_index.y()] ^= 1 << tile_index.x();
            self.changes.entry(standing).or_default().add(grid, tile_index);
        }
    }

    /// The tiles of a chunk on which agents bar `team`, if there are any.
    pub fn barring(&self, chunk: usize, team: Team, teams: &Teams) -> Option<BitRows> {
        let layers = self.by_chunk.get(&chunk)?.iter().filter(|(standing, _)| standing.bars(team, teams));
        let rows = layers.fold(BitRows::default(), |all, (_, rows)| std::array::from_fn(|y| all[y] | rows[y]));
        Some(rows).filter(|&rows| rows != BitRows::default())
    }

    pub fn take_changes(&mut self) -> BTreeMap<Standing, Changes> {
        std::mem::take(&mut self.changes)
    }

    /// Every chunk in which agents of a team rest or are stuck.
    pub fn all(&self, grid: &Grid, team: Team) -> Changes {
        let standings = [Standing::Rests(team), Standing::IsStuck(team)];
        let mut changes = Changes::default();
        for (&chunk, layers) in self.by_chunk.unordered() {
            if layers.iter().any(|(other, rows)| standings.contains(other) && *rows != BitRows::default()) {
                changes.add_chunk(grid, chunk);
            }
        }
        changes
    }
}
