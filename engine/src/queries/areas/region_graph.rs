//! The region graph of one kind of walker at one moment, with all that games can learn about each region.
//!
//! It is kept apart from the navigation view, so that ticks and games without areas pay nothing for it. A new graph
//! looks at the tiles of changed chunks only, and takes the rest from the one before, which only speeds things up.

use std::fmt;
use std::sync::Arc;

use super::extent::{Extent, open_tile_indices};
use super::region::{Region, RegionsVersion};
use crate::base::grid::Grid;
use crate::base::union_find::UnionFind;
use crate::world::nav::{Nav, NavChunk};
use crate::world::terrain::{Abilities, World};
use crate::{Error, Tile};

#[derive(Debug)]
pub(crate) struct RegionGraph {
    pub(super) version: RegionsVersion,
    pub(super) regions: Vec<Region>,
    /// The regions on the two sides of each portal, and at the two ends of each usable link and one-way edge.
    pub(super) portals: Vec<(usize, usize)>,
    pub(super) links: Vec<(usize, usize)>,
    abilities: Abilities,
    grid: Grid,
    /// By chunk, the version that was measured, and the index of its first region.
    chunks: Vec<(Arc<NavChunk>, usize)>,
}

impl RegionGraph {
    /// `nav` must be current, and `last` must be of the same abilities.
    pub fn new(world: &World, nav: &Nav, last: Option<&RegionGraph>) -> RegionGraph {
        let last = last.filter(|last| last.grid.bounds == nav.grid.bounds);
        let version = RegionsVersion { layout: world.layout(), abilities_hash: nav.abilities.hash() };
        let mut extents = Vec::with_capacity(nav.regions.len());
        for chunk in 0..nav.grid.chunk_count() {
            match last.and_then(|last| last.regions_if_unchanged(nav, chunk)) {
                Some(regions) => extents.extend(regions.iter().map(|region| region.extent)),
                None => measure(nav, chunk, &mut extents),
            }
        }
        let region = |(index, extent): (usize, Extent)| {
            let tile_index = nav.grid.index_of(extent.first_tile).expect("regions are in the world");
            let (paint, is_door) = world.ground(tile_index).region_kind();
            Region { version, index, extent, paint, is_door, room: 0, is_enclosed: false }
        };
        let links = nav.links.iter().filter_map(|link| nav.region(link.from).zip(nav.region(link.to)));
        let mut graph = RegionGraph {
            version,
            regions: extents.into_iter().enumerate().map(region).collect(),
            portals: nav.regions.portals().collect(),
            links: links.chain(nav.regions.one_way_edges()).collect(),
            abilities: nav.abilities.clone(),
            grid: nav.grid.clone(),
            chunks: (0..nav.grid.chunk_count()).map(|at| (nav.chunk(at).clone(), nav.regions.first_in(at))).collect(),
        };
        graph.find_rooms();
        graph
    }

    pub fn serves(&self, abilities: &Abilities) -> bool {
        self.abilities == *abilities
    }

    pub fn is_current(&self, world: &World) -> bool {
        self.version.layout == world.layout()
    }

    pub(super) fn region_at(&self, tile: impl Into<Tile>) -> Result<Option<&Region>, Error> {
        let tile_index = self.grid.checked_index(tile)?;
        let (source, first) = &self.chunks[tile_index.chunk()];
        Ok(source.region(tile_index.local()).map(|region| &self.regions[first + usize::from(region)]))
    }

    pub(super) fn regions_in(&self, chunk: usize) -> &[Region] {
        let (source, first) = &self.chunks[chunk];
        &self.regions[*first..][..source.region_count.into()]
    }

    fn regions_if_unchanged(&self, nav: &Nav, chunk: usize) -> Option<&[Region]> {
        Arc::ptr_eq(&self.chunks[chunk].0, nav.chunk(chunk)).then(|| self.regions_in(chunk))
    }

    /// Joins the regions that only a chunk's border parts.
    fn find_rooms(&mut self) {
        let mut forest = UnionFind::new(self.regions.len());
        let kind = |index: usize| (self.regions[index].paint, self.regions[index].is_door);
        self.portals.iter().filter(|&&(a, b)| kind(a) == kind(b)).for_each(|&(a, b)| forest.unite(a, b));

        let mut rooms: Vec<Extent> = self.regions.iter().map(|region| region.extent).collect();
        for region in &self.regions {
            let root = forest.root(region.index);
            if root != region.index {
                rooms[root].add(region.extent);
            }
        }
        let (end, size) = (self.grid.bounds.high().offset(1, 1), i32::from(self.abilities.size));
        for region in &mut self.regions {
            let Extent { first_tile: first, bounds, .. } = rooms[forest.root(region.index)];
            region.room = 1 + (first.z as u64 * end.y as u64 + first.y as u64) * end.x as u64 + first.x as u64;
            let (low, past) = (bounds.low(), bounds.high().offset(size, size));
            region.is_enclosed = low.x > 0 && low.y > 0 && past.x < end.x && past.y < end.y;
        }
    }
}

/// Appends the extents of a chunk's regions, which are numbered in the order of their first tiles.
fn measure(nav: &Nav, chunk: usize, extents: &mut Vec<Extent>) {
    open_tile_indices(nav, chunk).for_each(|tile_index| {
        let tile = Extent::of(nav.grid.tile(tile_index));
        match extents.get_mut(nav.region(tile_index).expect("an open tile has a region")) {
            Some(extent) => extent.add(tile),
            None => extents.push(tile),
        }
    });
}

/// The regions of one kind of walker, as they were when [`Simulation::regions`](crate::Simulation::regions) was called.
#[derive(Clone)]
#[doc(alias = "region graph")]
pub struct Regions(pub(crate) Arc<RegionGraph>);

impl Regions {
    /// Every region, by chunk and then by first tile.
    pub fn all(&self) -> &[Region] {
        &self.0.regions
    }

    /// The region of a tile, unless the walker cannot be there.
    ///
    /// # Errors
    /// If the tile is outside the world.
    pub fn at(&self, tile: impl Into<Tile>) -> Result<Option<&Region>, Error> {
        self.0.region_at(tile)
    }

    /// Each pair of regions that have tiles side by side with no fence between, once.
    pub fn portals(&self) -> impl ExactSizeIterator<Item = [&Region; 2]> {
        self.0.portals.iter().map(|&(a, b)| [&self.0.regions[a], &self.0.regions[b]])
    }
}

impl fmt::Debug for Regions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Regions").field("count", &self.all().len()).finish_non_exhaustive()
    }
}
