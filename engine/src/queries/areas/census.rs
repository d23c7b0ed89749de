//! Everything that games can learn about the regions of one kind of walker, at one moment.
//!
//! It is kept apart from the nav, so that ticks and games without areas pay nothing for it. A new census looks at the
//! tiles of changed chunks only, and takes the rest from the one before.

use std::sync::Arc;

use super::Region;
use super::extent::{Extent, open_tile_indices};
use crate::base::grid::Grid;
use crate::world::nav::{Forest, Nav, NavChunk};
use crate::world::terrain::{Abilities, Stamp, World};
use crate::{Error, Tile};

/// Censuses with the same origin are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Origin {
    pub layout: Stamp,
    abilities_hash: u64,
}

#[derive(Debug)]
pub(crate) struct Census {
    pub(super) origin: Origin,
    pub(super) regions: Vec<Region>,
    /// The regions on the two sides of each portal, and at the two ends of each usable link.
    pub(super) portals: Vec<(usize, usize)>,
    pub(super) links: Vec<(usize, usize)>,
    abilities: Abilities,
    grid: Grid,
    /// By chunk, what was counted, and the number of its first region.
    pages: Vec<(Arc<NavChunk>, usize)>,
}

impl Census {
    /// `nav` must be current, and `last` must be of the same abilities.
    pub fn new(world: &World, nav: &Nav, last: Option<&Census>) -> Census {
        let last = last.filter(|last| last.grid.bounds == nav.grid.bounds);
        let origin = Origin { layout: world.layout(), abilities_hash: nav.abilities.hash() };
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
            Region { origin, index, extent, paint, is_door, room: 0, is_enclosed: false }
        };
        let mut census = Census {
            origin,
            regions: extents.into_iter().enumerate().map(region).collect(),
            portals: nav.regions.portals().collect(),
            links: nav.links.iter().filter_map(|link| nav.region(link.from).zip(nav.region(link.to))).collect(),
            abilities: nav.abilities.clone(),
            grid: nav.grid.clone(),
            pages: (0..nav.grid.chunk_count()).map(|at| (nav.chunk(at).clone(), nav.regions.first_in(at))).collect(),
        };
        census.find_rooms();
        census
    }

    pub fn serves(&self, abilities: &Abilities) -> bool {
        self.abilities == *abilities
    }

    pub fn is_current(&self, world: &World) -> bool {
        self.origin.layout == world.layout()
    }

    pub(super) fn region_at(&self, tile: impl Into<Tile>) -> Result<Option<&Region>, Error> {
        let tile_index = self.grid.checked_index(tile)?;
        let (source, first) = &self.pages[tile_index.chunk()];
        Ok(source.region(tile_index.local()).map(|region| &self.regions[first + usize::from(region)]))
    }

    pub(super) fn regions_in(&self, chunk: usize) -> &[Region] {
        let (source, first) = &self.pages[chunk];
        &self.regions[*first..][..source.region_count.into()]
    }

    fn regions_if_unchanged(&self, nav: &Nav, chunk: usize) -> Option<&[Region]> {
        Arc::ptr_eq(&self.pages[chunk].0, nav.chunk(chunk)).then(|| self.regions_in(chunk))
    }

    /// Joins the regions that only a chunk's border parts.
    fn find_rooms(&mut self) {
        let mut forest = Forest::new(self.regions.len());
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
