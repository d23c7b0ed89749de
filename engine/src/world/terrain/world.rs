//! The editable world. It knows nothing of agents.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::edit::EditKind;
use super::fences::side_towards;
use super::{Edit, Fences, Ground, GroundChunk, GroundFlags, LinkSet, Stamp};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, Grid, TileIndex};
use crate::base::hash;
use crate::rules::WorldRules;
use crate::{Error, Key, Map, Rect, Team, Terrain, Tile};

/// A team's extra routing cost for each tile of a chunk, in quarter steps.
pub(super) type Danger = [i8; CHUNK_TILES];

#[derive(Clone, Debug)]
pub(crate) struct World {
    pub grid: Grid,
    pub links: Arc<LinkSet>,
    pub fences: Fences,
    pub(super) chunks: Vec<GroundChunk>,
    pub(super) doors: BTreeMap<TileIndex, Key>,
    pub(super) dangers: BTreeMap<(Team, usize), Arc<Danger>>,
    pub(super) revision: u64,
    layout: Stamp,
}

/// Where some edits made a difference.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChangedAreas {
    by_chunk: BTreeMap<usize, Rect>,
    pub links: bool,
}

impl ChangedAreas {
    pub fn add(&mut self, grid: &Grid, tile_index: TileIndex) {
        let tile = grid.tile(tile_index);
        let area = self.by_chunk.entry(tile_index.chunk()).or_insert(Rect::new(tile, tile));
        *area = area.including(tile);
    }

    pub fn add_chunk(&mut self, grid: &Grid, chunk: usize) {
        self.by_chunk.insert(chunk, grid.chunk_bounds(chunk));
    }

    pub fn is_empty(&self) -> bool {
        self.by_chunk.is_empty()
    }

    /// A box around the changes in each chunk.
    pub fn areas(&self) -> impl Iterator<Item = Rect> {
        self.by_chunk.values().copied()
    }
}

impl World {
    pub fn filled(grid: Grid, terrain: Terrain) -> World {
        let chunks = vec![GroundChunk::Uniform(Ground::new(terrain, 1)); grid.chunk_count()];
        let (doors, dangers, fences) = (BTreeMap::new(), BTreeMap::new(), Fences::default());
        World { grid, links: Arc::default(), fences, chunks, doors, dangers, revision: 0, layout: Stamp::unique() }
    }

    /// `grid` must have the map's size.
    pub fn from_map(grid: Grid, map: &Map) -> World {
        let mut world = World::filled(grid, Terrain::FLOOR);
        for (index, chunk) in world.chunks.iter_mut().enumerate() {
            let bounds = world.grid.chunk_bounds(index);
            for (y, row) in (bounds.low().y..).zip(chunk.tiles_mut().chunks_exact_mut(CHUNK_SIDE)) {
                // Beyond the world's edge the last tile repeats, so that a ragged chunk can be uniform.
                let (terrains, costs) = map.row(y.min(bounds.high().y) as u32, bounds.low().z as u32);
                for (x, ground) in (bounds.low().x..).zip(row) {
                    let x = x.min(bounds.high().x) as usize;
                    *ground = Ground::new(terrains[x], costs[x]);
                }
            }
            chunk.compact();
        }
        world
    }

    /// Counts the calls of [`apply`](Self::apply) that changed something.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Worlds with the same stamp have the same terrain, doors, links, fences and paint, and so the same regions.
    pub fn layout(&self) -> Stamp {
        self.layout
    }

    #[inline]
    pub fn chunk(&self, chunk: usize) -> &GroundChunk {
        &self.chunks[chunk]
    }

    #[inline]
    pub fn ground(&self, tile_index: TileIndex) -> Ground {
        self.chunks[tile_index.chunk()].get(tile_index.local())
    }

    pub fn door(&self, tile_index: TileIndex) -> Option<Key> {
        self.doors.get(&tile_index).copied()
    }

    pub fn doors_in(&self, chunk: usize) -> impl Iterator<Item = (TileIndex, Key)> {
        let tiles = TileIndex::new(chunk, 0)..=TileIndex::new(chunk, CHUNK_TILES - 1);
        self.doors.range(tiles).map(|(&tile_index, &key)| (tile_index, key))
    }

    pub fn has_door_for(&self, key: Key) -> bool {
        self.doors.values().any(|&other| other == key)
    }

    pub fn danger(&self, team: Team, chunk: usize) -> Option<&Danger> {
        self.dangers.get(&(team, chunk)).map(Arc::as_ref)
    }

    /// Refuses an edit that [`apply`](Self::apply) could not make.
    pub fn check(&self, edit: &Edit, rules: &WorldRules) -> Result<(), Error> {
        self.grid.checked_index(edit.tile)?;
        match edit.change {
            EditKind::Cost(cost) => Error::unless(cost > 0, "a tile's cost", "from 1 to 255"),
            EditKind::Link { to, cost, .. } => {
                self.grid.checked_index(to)?;
                Error::unless(to != edit.tile, "a link's ends", "two different tiles")?;
                Error::unless(cost != Some(0), "a link's cost", "from 1 to 255")
            }
            EditKind::Fence { to, .. } => {
                self.grid.checked_index(to)?;
                let is_beside = side_towards(edit.tile, to).is_some();
                Error::unless(is_beside, "a fence's tiles", "side by side on one layer, and not diagonal")?;
                let is_allowed = rules.has_fences || !edit.builds_fence();
                Error::unless(is_allowed, "the rules of a world with fences", "version 2 or later")
            }
            _ => Ok(()),
        }
    }

    /// Makes edits that have passed [`check`](Self::check), in order.
    pub fn apply(&mut self, edits: &[Edit]) -> ChangedAreas {
        self.apply_noting(edits, |_| {})
    }

    /// The same, and calls `note` with each tile that an edit changes.
    pub fn apply_noting(&mut self, edits: &[Edit], mut note: impl FnMut(Tile)) -> ChangedAreas {
        let mut changes = ChangedAreas::default();
        let mut is_new_layout = false;
        for edit in edits {
            if self.apply_one(edit, &mut changes) {
                is_new_layout |= edit.may_change_regions();
                note(edit.tile);
                if let EditKind::Link { to, .. } | EditKind::Fence { to, .. } = edit.change {
                    note(to);
                }
            }
        }
        if is_new_layout {
            self.layout = Stamp::unique();
        }
        for &chunk in changes.by_chunk.keys() {
            self.chunks[chunk].compact();
        }
        self.revision += u64::from(!changes.is_empty());
        changes
    }

    /// Says whether the edit changed anything.
    fn apply_one(&mut self, edit: &Edit, changes: &mut ChangedAreas) -> bool {
        let tile_index = self.grid.index_of(edit.tile).expect("the edit was checked");
        let mut ground = self.ground(tile_index);
        let mut changed = false;
        match edit.change {
            EditKind::Terrain(terrain) => {
                ground.terrain = terrain;
                ground.flags.set(GroundFlags::OPAQUE, terrain.is_wall());
            }
            EditKind::Cost(cost) => ground.cost = cost,
            EditKind::Opaque(is_opaque) => ground.flags.set(GroundFlags::OPAQUE, is_opaque),
            EditKind::Marked(is_marked) => ground.flags.set(GroundFlags::MARKED, is_marked),
            EditKind::Paint(paint) => ground.paint = paint,
            EditKind::Door(key) => {
                ground.flags.set(GroundFlags::DOOR, key.is_some());
                let before = match key {
                    Some(key) => self.doors.insert(tile_index, key),
                    None => self.doors.remove(&tile_index),
                };
                changed = before != key;
            }
            EditKind::Link { to, cost, two_way } => {
                let to = self.grid.index_of(to).expect("the edit was checked");
                let links = Arc::make_mut(&mut self.links);
                changed = links.set(tile_index, to, cost) | (two_way && links.set(to, tile_index, cost));
                if changed {
                    changes.links = true;
                    changes.add(&self.grid, to);
                }
            }
            EditKind::Fence { to, change } => {
                changed = self.fences.change(&self.grid, edit.tile, to, change);
                if changed {
                    changes.add(&self.grid, self.grid.index_of(to).expect("the edit was checked"));
                }
            }
            EditKind::Danger(team, danger) => {
                changed = self.danger(team, tile_index.chunk()).map_or(0, |tiles| tiles[tile_index.local()]) != danger;
                if changed {
                    let tiles =
                        self.dangers.entry((team, tile_index.chunk())).or_insert_with(|| Arc::new([0; CHUNK_TILES]));
                    Arc::make_mut(tiles)[tile_index.local()] = danger;
                }
            }
        }
        if ground != self.ground(tile_index) {
            self.chunks[tile_index.chunk()].tiles_mut()[tile_index.local()] = ground;
            changed = true;
        }
        if changed {
            changes.add(&self.grid, tile_index);
        }
        changed
    }

    /// Where the ground, the doors, the links or the fences may differ from those of another world on the same grid.
    pub fn differences(&self, other: &World) -> ChangedAreas {
        let mut changes = ChangedAreas::default();
        for (chunk, (ours, theirs)) in self.chunks.iter().zip(&other.chunks).enumerate() {
            if !ours.is_shared_with(theirs) {
                changes.add_chunk(&self.grid, chunk);
            }
        }
        for (one, other) in [(self, other), (other, self)] {
            let doors = one.doors.iter().filter(|&(&tile_index, &key)| other.door(tile_index) != Some(key));
            doors.for_each(|(&tile_index, _)| changes.add(&self.grid, tile_index));
            let fenced = one.fences.0.iter().filter(|&(chunk, page)| other.fences.0.get(chunk) != Some(page));
            fenced.for_each(|(&chunk, _)| changes.add_chunk(&self.grid, chunk));
            for link in one.links.iter().filter(|link| other.links.cost(link.from, link.to) != Some(link.cost)) {
                changes.links = true;
                [link.from, link.to].into_iter().for_each(|end| changes.add(&self.grid, end));
            }
        }
        changes
    }

    pub fn hash(&self) -> u64 {
        let chunks = hash::words(self.chunks.iter().map(GroundChunk::hash));
        let doors = hash::words(self.doors.iter().flat_map(|(tile_index, key)| [tile_index.0, key.0].map(u64::from)));
        let links = self.links.iter().flat_map(|link| [link.from.0, link.to.0, link.cost.into()].map(u64::from));
        let dangers = self.dangers.iter().flat_map(|(&(team, chunk), tiles)| {
            [team.0.into(), hash::page(chunk, bytemuck::cast_slice(tiles.as_slice()))]
        });
        let fences = (!self.fences.is_empty()).then(|| self.fences.hash());
        hash::words([chunks, doors, hash::words(links), hash::words(dangers)].into_iter().chain(fences))
    }
}
