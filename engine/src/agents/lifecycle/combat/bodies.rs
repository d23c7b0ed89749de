//! The tiles that each team covers, in rows of bits. It is made anew in each tick of a fight.

use smallvec::SmallVec;

use crate::agents::crowd::Crowd;
use crate::base::grid::{BitRows, TileIndex};
use crate::{AgentId, Team};

/// One team's bodies in one chunk.
#[derive(Debug)]
pub(super) struct TeamRows {
    pub team: Team,
    pub all: BitRows,
    /// Those who make way for nobody.
    pub firm: BitRows,
}

#[derive(Debug, Default)]
pub(crate) struct TeamBodies {
    pages: Vec<TeamRows>,
    /// By chunk, indices of its pages.
    by_chunk: Vec<SmallVec<[u32; 2]>>,
    /// The chunks that have any.
    chunks: Vec<usize>,
    /// The tiles of those who are not in the occupancy grid, sorted.
    flyers: Vec<(TileIndex, AgentId)>,
}

impl TeamBodies {
    pub(super) fn fill(&mut self, crowd: &Crowd) {
        let grid = &crowd.arena.grid;
        self.chunks.drain(..).for_each(|chunk| self.by_chunk[chunk].clear());
        self.by_chunk.resize(grid.chunk_count(), SmallVec::new());
        self.pages.clear();
        self.flyers.clear();
        let mut last = (usize::MAX, Team::default(), 0);
        for agents in &crowd.arena.clusters {
            for lane in 0..agents.len {
                let (team, flies) = (agents.team[lane], agents.flags(lane).flies());
                let mut add = |tile: TileIndex| {
                    if (last.0, last.1) != (tile.chunk(), team) {
                        last = (tile.chunk(), team, self.page(tile.chunk(), team));
                    }
                    let page = &mut self.pages[last.2];
                    page.all[tile.y()] |= 1 << tile.x();
                    page.firm[tile.y()] |= u32::from(agents.stands_firm(lane) & !flies) << tile.x();
                    self.flyers.extend(flies.then_some((tile, agents.id[lane])));
                };
                match agents.size[lane] {
                    1 => add(agents.tile_index[lane]),
                    size => grid.body(agents.tile_index[lane], size).for_each(add),
                }
            }
        }
        self.flyers.sort_unstable();
    }

    /// Finds or adds a page.
    fn page(&mut self, chunk: usize, team: Team) -> usize {
        let indices = &mut self.by_chunk[chunk];
        indices.iter().map(|&index| index as usize).find(|&index| self.pages[index].team == team).unwrap_or_else(|| {
            self.chunks.extend(indices.is_empty().then_some(chunk));
            indices.push(self.pages.len() as u32);
            self.pages.push(TeamRows { team, all: BitRows::default(), firm: BitRows::default() });
            self.pages.len() - 1
        })
    }

    pub(super) fn in_chunk(&self, chunk: usize) -> impl Iterator<Item = &TeamRows> {
        self.by_chunk[chunk].iter().map(|&index| &self.pages[index as usize])
    }

    /// In the order of ids.
    pub(super) fn flyers_on(&self, tile: TileIndex) -> impl Iterator<Item = AgentId> {
        let from = self.flyers.partition_point(|flyer| flyer.0 < tile);
        self.flyers[from..].iter().take_while(move |flyer| flyer.0 == tile).map(|flyer| flyer.1)
    }
}
