//! One navigation view, and how it catches up with edits.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_jobs::Executor;
use throng_shaders::Compute;
use throng_shaders::labels::label_chunk;

use super::build::{Barred, ChunkSource, UnlabelledChunk};
use super::corridors::CorridorIndex;
use super::span::HALO;
use super::{Component, Corridor, CorridorTile, NavChunk, NavRegions};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{Grid, TileIndex};
use crate::world::terrain::{Abilities, ChangedAreas, Link, LinkSet, World};
use crate::{Rect, Team};

/// From this many chunks on, the labelling kernel is worth its set-up.
const BULK_CHUNKS: usize = 256;

/// Chunks under construction are large, so a big build goes in batches of this many chunks.
const BATCH_CHUNKS: usize = 1024;

/// Waking a pool takes longer than building this many chunks.
const SERIAL_CHUNKS: usize = 8;

/// What a build may use beside the world.
#[derive(Clone, Copy)]
pub(crate) struct NavBuildContext<'a> {
    pub executor: &'a Executor,
    pub compute: &'a Compute,
    pub barred: Barred<'a>,
    pub sibling: Option<Sibling<'a>>,
}

/// A built nav that [is akin](Nav::is_akin_to), and what bars it. Where it has the same chunk, that is shared.
pub(crate) type Sibling<'a> = (&'a Nav, Barred<'a>);

/// The world as one class, set of keys and team finds it.
#[derive(Clone, Debug)]
pub(crate) struct Nav {
    pub grid: Grid,
    pub abilities: Abilities,
    /// With a team, routes count its dangers and go round marks and agents that bar it. Without, only terrain counts.
    pub team: Option<Team>,
    pub links: Arc<LinkSet>,
    pub regions: NavRegions,
    /// Counts the updates that changed something.
    pub version: u64,
    /// By chunk, the version in which it last changed.
    pub(super) changed_at: Vec<u64>,
    /// False only if every step takes the usual time.
    pub has_slow_ground: bool,
    /// Empty until the first update.
    pub(super) chunks: Vec<Arc<NavChunk>>,
    /// The chunks that the next update must rebuild.
    pub(super) dirty: BTreeSet<usize>,
    pub(super) links_changed: bool,
    corridors: Arc<CorridorIndex>,
}

/// What an update did.
#[derive(Clone, Debug, Default)]
pub(crate) struct NavUpdate {
    /// The chunks that differ from before, in order.
    pub chunks: Vec<usize>,
    /// Whether the component of any tile that stayed open may have changed.
    pub regrouped: bool,
    /// Whether any two tiles outside `chunks` may have been joined or parted.
    pub reconnected: bool,
}

impl NavUpdate {
    /// A box around its chunks.
    pub fn bounds(&self, grid: &Grid) -> Rect {
        let areas = self.chunks.iter().map(|&chunk| grid.chunk_bounds(chunk));
        areas.reduce(|all, area| all.including(area.low()).including(area.high())).unwrap_or_default()
    }
}

impl Nav {
    /// A nav that answers nothing until it is updated.
    pub fn new(grid: &Grid, abilities: Abilities, team: Option<Team>) -> Nav {
        Nav {
            grid: grid.clone(),
            abilities,
            team,
            links: Arc::default(),
            regions: NavRegions::default(),
            version: 0,
            changed_at: Vec::new(),
            has_slow_ground: false,
            chunks: Vec::new(),
            dirty: BTreeSet::new(),
            links_changed: true,
            corridors: Arc::default(),
        }
    }

    #[inline]
    pub fn chunk(&self, chunk: usize) -> &Arc<NavChunk> {
        &self.chunks[chunk]
    }

    /// Whether routes may lead over `tile_index`.
    #[inline]
    pub fn is_open(&self, tile_index: TileIndex) -> bool {
        tile_index.is_in(&self.chunks[tile_index.chunk()].open)
    }

    /// Whether the body can be on `tile_index`, agents aside.
    #[inline]
    pub fn stands(&self, tile_index: TileIndex) -> bool {
        tile_index.is_in(&self.chunks[tile_index.chunk()].stands)
    }

    /// The directions in which routes may leave `tile_index`.
    #[inline]
    pub fn ways(&self, tile_index: TileIndex) -> Dirs {
        Dirs(self.chunks[tile_index.chunk()].ways[tile_index.local()])
    }

    /// Where the neighbours lie from which routes may lead onto `tile_index`.
    #[inline]
    pub fn ways_in(&self, tile_index: TileIndex) -> Dirs {
        Dirs(self.chunks[tile_index.chunk()].ways_in()[tile_index.local()])
    }

    /// The directions in which routes may both leave `tile_index` and come back.
    #[inline]
    pub fn two_way_ways(&self, tile_index: TileIndex) -> Dirs {
        self.ways(tile_index) & self.ways_in(tile_index)
    }

    /// The steps from `tile_index` that a fence bars a body from taking back.
    #[inline]
    pub fn one_way_steps(&self, tile_index: TileIndex) -> Dirs {
        self.chunks[tile_index.chunk()].one_way_steps(tile_index.local())
    }

    /// Both those and the [other steps](Self::steps).
    #[inline]
    pub fn all_steps(&self, tile_index: TileIndex) -> Dirs {
        self.steps(tile_index) | self.one_way_steps(tile_index)
    }

    /// The directions in which a body can step from `tile_index`, agents aside, but for the
    /// [one-way steps](Self::one_way_steps). So whatever moves agents aside by these can also move them back.
    #[inline]
    pub fn steps(&self, tile_index: TileIndex) -> Dirs {
        self.chunks[tile_index.chunk()].tile_flags[tile_index.local()].steps()
    }

    /// The far ends of the links from `tile_index` by which a body could come back.
    pub fn two_way_landings(&self, tile_index: TileIndex) -> impl Iterator<Item = TileIndex> {
        self.links.leaving(tile_index).map(|link| link.to).filter(move |&to| self.links.cost(to, tile_index).is_some())
    }

    /// The straight steps from a tile, or all four if it has a link that leads both ways, since that is room to pass.
    #[inline]
    pub fn exits(&self, at: TileIndex) -> Dirs {
        let flags = self.chunks[at.chunk()].tile_flags[at.local()];
        let has_link = flags.is_near_link() && self.two_way_landings(at).next().is_some();
        if has_link { Dirs::STRAIGHT } else { flags.steps() & Dirs::STRAIGHT }
    }

    /// The tiles after `start` in the straight direction `dir`, up to the first junction or dead end.
    pub fn corridor(&self, start: TileIndex, dir: Dir) -> Corridor {
        let exits = |at: TileIndex| self.exits(at);
        self.corridors.follow(&self.grid, CorridorTile { tile_index: self.grid.step(start, dir), dir }, exits)
    }

    /// Whether routes may use `link`.
    pub fn is_usable(&self, link: Link) -> bool {
        self.is_open(link.from) && self.is_open(link.to)
    }

    /// The number of the region that holds `tile_index`, among all regions.
    #[inline]
    pub fn region(&self, tile_index: TileIndex) -> Option<usize> {
        let within_chunk = self.chunks[tile_index.chunk()].region(tile_index.local())?;
        Some(self.regions.first_in(tile_index.chunk()) + usize::from(within_chunk))
    }

    #[inline]
    pub fn component(&self, tile_index: TileIndex) -> Option<Component> {
        self.region(tile_index).map(|region| self.regions.component(region))
    }

    /// Whether a route leads from one tile to the other.
    pub fn connects(&self, from: TileIndex, to: TileIndex) -> bool {
        self.component(from).zip(self.component(to)).is_some_and(|(from, to)| self.regions.leads(from, to))
    }

    pub fn is_built(&self) -> bool {
        !self.chunks.is_empty()
    }

    pub fn is_current(&self) -> bool {
        self.dirty.is_empty() && self.is_built()
    }

    /// Whether a nav with these abilities has the same chunks, but for those near doors, dangers, marks and agents.
    pub fn is_akin_to(&self, other: &Abilities) -> bool {
        self.abilities.differs_only_in_keys(other)
    }

    /// Whether a chunk is as it was in this version.
    #[inline]
    pub fn is_unchanged_since(&self, version: u64, chunk: usize) -> bool {
        self.changed_at[chunk] <= version
    }

    /// Marks each chunk as changed just now, as a load of version 1 does.
    pub fn forget_changes(&mut self) {
        self.changed_at.fill(self.version);
    }

    /// Notes changes for the next update.
    pub fn touch(&mut self, changes: &ChangedAreas) {
        self.links_changed |= changes.links;
        for area in changes.areas() {
            let (before, after) = (HALO + i32::from(self.abilities.size) - 1, HALO);
            let affected = Rect::new(area.low().offset(-before, -before), area.high().offset(after, after));
            self.dirty.extend(self.grid.chunks_in(affected));
        }
    }

    /// Catches up with the world.
    pub fn update(&mut self, world: &World, builders: NavBuildContext<'_>) -> NavUpdate {
        if self.is_current() {
            return NavUpdate::default();
        }
        let is_new = !self.is_built();
        let mut dirty: Vec<usize> = std::mem::take(&mut self.dirty).into_iter().collect();
        if is_new {
            dirty = (0..self.grid.chunk_count()).collect();
            (self.chunks, self.changed_at) = (vec![NavChunk::closed(); dirty.len()], vec![0; dirty.len()]);
        }
        self.links = world.links.clone();
        let links_changed = std::mem::take(&mut self.links_changed);
        let mut update = NavUpdate { chunks: Vec::new(), regrouped: links_changed, reconnected: false };
        let mut reshaped = Vec::new();
        let (abilities, mut first_on_ground) = (self.abilities.clone(), FxHashMap::default());
        let source = ChunkSource { world, abilities: &abilities, team: self.team, barred: builders.barred };
        for batch in dirty.chunks(BATCH_CHUNKS) {
            // All chunks in the midst of one uniform ground are alike, so only the first is built.
            let models: Vec<usize> = (batch.iter())
                .map(|&chunk| match source.plain_ground(chunk) {
                    Some(ground) => *first_on_ground.entry(ground).or_insert(chunk),
                    None => chunk,
                })
                .collect();
            let originals: Vec<usize> = batch.iter().zip(&models).filter(|(a, b)| a == b).map(|(&a, _)| a).collect();
            let mut built = share_or_build_chunks(source, &originals, builders, is_new);
            for (&chunk, &model) in batch.iter().zip(&models) {
                let new = if chunk == model { built.next().expect("one each") } else { self.chunks[model].clone() };
                let differs = new != self.chunks[chunk];
                if differs || links_changed {
                    update.regrouped |= !new.keeps_regions_of(&self.chunks[chunk]);
                    update.chunks.push(chunk);
                    self.changed_at[chunk] = self.version + 1;
                    let is_reshaped = links_changed || new.tile_flags != self.chunks[chunk].tile_flags;
                    reshaped.extend(is_reshaped.then_some(chunk));
                }
                if differs || is_new {
                    self.has_slow_ground |= new.is_slow;
                    self.chunks[chunk] = new;
                }
            }
        }
        if !reshaped.is_empty() {
            self.corridors = Arc::new(self.corridors.without(&reshaped));
        }
        let sibling = builders.sibling.map(|it| (&it.0.chunks[..], &it.0.regions));
        update.regrouped |= self.regions.rejoin(&self.grid, &self.chunks, &update.chunks, sibling);
        if update.regrouped {
            update.reconnected = self.regions.regroup(&self.chunks, &self.links, &update.chunks);
        }
        self.version += u64::from(!update.chunks.is_empty());
        update
    }
}

fn share_or_build_chunks(
    source: ChunkSource<'_>,
    chunks: &[usize],
    builders: NavBuildContext<'_>,
    is_new: bool,
) -> impl Iterator<Item = Arc<NavChunk>> + use<> {
    let share = |&chunk: &usize| {
        let (sibling, barred) = builders.sibling?;
        let theirs = ChunkSource { abilities: &sibling.abilities, team: sibling.team, barred, ..source };
        (!sibling.dirty.contains(&chunk) && source.agrees_with(theirs, chunk)).then(|| sibling.chunks[chunk].clone())
    };
    let shared: Vec<_> = chunks.iter().map(share).collect();
    let own: Vec<usize> = chunks.iter().zip(&shared).filter(|(_, it)| it.is_none()).map(|(&chunk, _)| chunk).collect();
    let mut built = build_chunks(source, &own, builders, is_new && !own.is_empty()).into_iter();
    shared.into_iter().filter_map(move |chunk| chunk.or_else(|| built.next()))
}

fn build_chunks(
    source: ChunkSource<'_>,
    chunks: &[usize],
    builders: NavBuildContext<'_>,
    is_new: bool,
) -> Vec<Arc<NavChunk>> {
    let executor = if chunks.len() > SERIAL_CHUNKS { builders.executor } else { &Executor::serial() };
    let mut built = executor.map(chunks.len(), |index| UnlabelledChunk::new(source, chunks[index]));
    if is_new || chunks.len() >= BULK_CHUNKS {
        let joins: Vec<_> = built.iter().map(|chunk| chunk.joins).collect();
        let labels = builders.compute.label(executor, &joins);
        executor.for_each(&mut built, |index, chunk| chunk.label(&labels[index]));
    } else {
        executor.for_each(&mut built, |_, chunk| chunk.label(&label_chunk(&chunk.joins)));
    }
    built.into_iter().map(UnlabelledChunk::finish).collect()
}
