//! The passages one tile wide of a navigation view. What counts as a junction decides results. The index does not.
//!
//! A short corridor is simply walked. A long one is walked once, when somebody first asks, and is then found through
//! its *milestones* until an edit touches it.

use std::sync::{Arc, RwLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{Grid, TileIndex};

/// Every so many diagonals of the grid hold milestones.
const MILESTONE_SPACING: usize = 4;

/// So many tiles are walked before the index is asked.
const SHORT_TILES: usize = 4;

/// A tile of a corridor, and the step that leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CorridorTile {
    pub tile_index: TileIndex,
    pub dir: Dir,
}

/// What a corridor's last tile is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CorridorEnd {
    /// It has several ways on, or a link that leads both ways.
    Junction,
    DeadEnd,
    /// The corridor is a ring, and its tiles stop anywhere.
    Ring,
}

/// A whole corridor, in one direction.
#[derive(Debug)]
struct Run {
    tiles: Vec<CorridorTile>,
    end: CorridorEnd,
    /// Sorted.
    chunks: Vec<usize>,
}

/// A run, and the index of one of its tiles.
type RunFrom = (Arc<Run>, usize);

/// The rest of a corridor from some tile on, up to its end.
pub(crate) struct Corridor {
    walked: SmallVec<[CorridorTile; 2 * SHORT_TILES]>,
    /// The run that goes on after those, and from which of its tiles.
    rest: Option<RunFrom>,
    pub end: CorridorEnd,
}

impl Corridor {
    pub fn len(&self) -> usize {
        self.walked.len() + self.rest().len()
    }

    pub fn tile(&self, index: usize) -> CorridorTile {
        self.walked.get(index).copied().unwrap_or_else(|| self.rest()[index - self.walked.len()])
    }

    /// Whether it leads no further than onto a tile beside `chunk`, as far as that is quick to tell.
    pub fn is_short_and_within(&self, chunk: usize) -> bool {
        self.rest.is_none() && self.walked.iter().rev().skip(1).all(|at| at.tile_index.chunk() == chunk)
    }

    fn rest(&self) -> &[CorridorTile] {
        self.rest.as_ref().map_or(&[], |(run, first)| &run.tiles[*first..])
    }
}

/// The long corridors that have been asked for, by milestone and direction.
#[derive(Debug, Default)]
pub(super) struct CorridorIndex(RwLock<FxHashMap<(TileIndex, u8), RunFrom>>);

impl CorridorIndex {
    /// The corridor that begins with `first`. `exits` gives a tile's straight steps, or all four if it has a two-way link.
    pub fn follow(&self, grid: &Grid, first: CorridorTile, exits: impl Fn(TileIndex) -> Dirs) -> Corridor {
        let mut walked = SmallVec::new();
        let mut at = first;
        loop {
            if walked.len() >= SHORT_TILES && is_milestone(at) {
                let (run, index) = self.find(grid, at, &exits);
                return Corridor { walked, end: run.end, rest: Some((run, index)) };
            }
            walked.push(at);
            match onward(grid, at, first, &exits) {
                Ok(next) => at = next,
                Err(end) => return Corridor { walked, rest: None, end },
            }
        }
    }

    /// An index with only the corridors that lie in none of these chunks, which are sorted.
    pub fn without(&self, chunks: &[usize]) -> CorridorIndex {
        let mut runs = self.0.read().expect("a panic ends the tick").clone();
        let mut is_kept = FxHashMap::default();
        runs.retain(|_, (run, _)| {
            let is_untouched = || chunks.iter().all(|chunk| run.chunks.binary_search(chunk).is_err());
            *is_kept.entry(Arc::as_ptr(run)).or_insert_with(is_untouched)
        });
        CorridorIndex(RwLock::new(runs))
    }

    fn find(&self, grid: &Grid, milestone: CorridorTile, exits: impl Fn(TileIndex) -> Dirs) -> RunFrom {
        let key = |at: CorridorTile| (at.tile_index, at.dir.index() as u8);
        if let Some(found) = self.0.read().expect("a panic ends the tick").get(&key(milestone)) {
            return found.clone();
        }
        let run = Arc::new(whole_run(grid, milestone, exits));
        let mut runs = self.0.write().expect("a panic ends the tick");
        let milestones = run.tiles.iter().enumerate().filter(|(_, at)| is_milestone(**at));
        runs.extend(milestones.map(|(index, &at)| (key(at), (run.clone(), index))));
        runs[&key(milestone)].clone()
    }
}

fn is_milestone(at: CorridorTile) -> bool {
    (at.tile_index.x() + at.tile_index.y()).is_multiple_of(MILESTONE_SPACING)
}

/// The tile after `at` in a walk that began with `first`, or else how the corridor ends.
fn onward(
    grid: &Grid,
    at: CorridorTile,
    first: CorridorTile,
    exits: impl Fn(TileIndex) -> Dirs,
) -> Result<CorridorTile, CorridorEnd> {
    let ways = exits(at.tile_index).without(at.dir.opposite());
    let dir = ways.first().ok_or(CorridorEnd::DeadEnd)?;
    if ways.has_several() {
        return Err(CorridorEnd::Junction);
    }
    Some(CorridorTile { tile_index: grid.step(at.tile_index, dir), dir })
        .filter(|&next| next != first)
        .ok_or(CorridorEnd::Ring)
}

/// The corridor through `middle`, from end to end.
fn whole_run(grid: &Grid, middle: CorridorTile, exits: impl Fn(TileIndex) -> Dirs) -> Run {
    let walk = |first: CorridorTile| {
        let mut tiles = vec![first];
        loop {
            match onward(grid, tiles[tiles.len() - 1], first, &exits) {
                Ok(next) => tiles.push(next),
                Err(end) => return (tiles, end),
            }
        }
    };
    let reversed = |at: CorridorTile| {
        let dir = at.dir.opposite();
        CorridorTile { tile_index: grid.step(at.tile_index, dir), dir }
    };
    let (behind, _) = walk(reversed(middle));
    let (tiles, end) = walk(reversed(behind[behind.len() - 1]));
    let mut chunks: Vec<_> = tiles.iter().chain(behind.last()).map(|at| at.tile_index.chunk()).collect();
    chunks.dedup();
    chunks.sort_unstable();
    Run { tiles, end, chunks }
}
