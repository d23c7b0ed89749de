//! Regions gathered into areas by the game's keys.

use std::fmt;

use super::extent::Extent;
use super::{Region, Regions};
use crate::base::ids::id;
use crate::world::terrain::World;
use crate::{Error, Rect, Tile};

id! {
    /// Names an area until the next rebuild. Ids count from 1 in the order of the keys.
    AreaId(u32), "area"
}

/// Stands for a region that is left out.
const NO_AREA: AreaId = AreaId(0);

/// All regions with one key, whether they are connected or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Area {
    /// Its id.
    pub id: AreaId,
    /// The key that the game gave its regions.
    pub key: u64,
    /// How many regions it has.
    pub region_count: u32,
    /// How many tiles it has.
    pub tile_count: u64,
    /// The first of its tiles, by layer, row and column.
    pub first_tile: Tile,
    /// The smallest box around its tiles.
    pub bounds: Rect,
}

/// Where two areas meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Border {
    /// The lower id is first.
    pub areas: [AreaId; 2],
    /// How many pairs of their regions have tiles side by side with no fence between.
    pub portal_count: u32,
    /// How many links lead from either to the other. Stairs are two, and the one-way edges from one region to another
    /// are one.
    pub link_count: u32,
}

/// Holds the areas of one mapping. Read it through [`Simulation::areas`](crate::Simulation::areas).
#[derive(Clone, Debug, Default)]
#[doc(alias("rooms", "zones"))]
pub struct AreaIndex {
    /// `None` unless a rebuild has finished.
    regions: Option<Regions>,
    /// By region.
    ids: Vec<AreaId>,
    areas: Vec<Area>,
    /// Sorted by their areas.
    borders: Vec<Border>,
    /// Each key that is not 0 with its region, sorted.
    keyed: Vec<(u64, usize)>,
}

impl AreaIndex {
    /// An index that is stale until its first rebuild.
    pub fn new() -> AreaIndex {
        AreaIndex::default()
    }

    /// Asks `key` once about each region, in order, and makes an area for each answer but 0.
    ///
    /// After the first call this allocates only if the regions, or their portals and links, have grown by over half.
    pub fn rebuild(&mut self, regions: &Regions, mut key: impl FnMut(&Region) -> u64) {
        self.regions = None;
        let (graph, count) = (&regions.0, regions.all().len());
        reset(&mut self.keyed, count);
        self.keyed.extend(regions.all().iter().map(|region| (key(region), region.index)).filter(|&(key, _)| key != 0));
        self.keyed.sort_unstable();

        reset(&mut self.ids, count);
        reset(&mut self.areas, count);
        self.ids.resize(count, NO_AREA);
        for (id, members) in (1..).map(AreaId).zip(self.keyed.chunk_by(|a, b| a.0 == b.0)) {
            let mut extent = graph.regions[members[0].1].extent;
            members[1..].iter().for_each(|&(_, region)| extent.add(graph.regions[region].extent));
            members.iter().for_each(|&(_, region)| self.ids[region] = id);
            let (Extent { first_tile, tile_count, bounds }, key) = (extent, members[0].0);
            self.areas.push(Area { id, key, region_count: members.len() as u32, tile_count, first_tile, bounds });
        }
        self.find_borders(&graph.portals, &graph.links);
        self.regions = Some(regions.clone());
    }

    fn find_borders(&mut self, portals: &[(usize, usize)], links: &[(usize, usize)]) {
        reset(&mut self.borders, portals.len() + links.len());
        for (pairs, portal_count, link_count) in [(portals, 1, 0), (links, 0, 1)] {
            let ends = pairs.iter().map(|&(a, b)| (self.ids[a], self.ids[b])).map(|(a, b)| [a.min(b), a.max(b)]);
            let crossings = ends.filter(|&[low, high]| low != NO_AREA && low != high);
            self.borders.extend(crossings.map(|areas| Border { areas, portal_count, link_count }));
        }
        self.borders.sort_unstable_by_key(|border| border.areas);
        self.borders.dedup_by(|next, kept| {
            let is_same = next.areas == kept.areas;
            if is_same {
                kept.portal_count += next.portal_count;
                kept.link_count += next.link_count;
            }
            is_same
        });
    }

    pub(crate) fn read(&self, world: &World) -> Result<Areas<'_>, Error> {
        let regions = self.regions.as_ref().filter(|regions| regions.0.is_current(world));
        Ok(Areas { index: self, regions: regions.ok_or(Error::StaleAreas)? })
    }
}

/// Empties `buffer` and makes room for `len` items. A new buffer has room to spare, as most edits add a region or none.
fn reset<T>(buffer: &mut Vec<T>, len: usize) {
    buffer.clear();
    if buffer.capacity() < len.max(1) {
        buffer.reserve_exact(len + len / 2 + 16);
    }
}

/// An [`AreaIndex`] that is known to fit the world. The world cannot change while this is held.
#[derive(Clone, Copy, Debug)]
pub struct Areas<'a> {
    index: &'a AreaIndex,
    regions: &'a Regions,
}

impl<'a> Areas<'a> {
    /// Every area, in the order of ids and keys.
    pub fn all(&self) -> &'a [Area] {
        &self.index.areas
    }

    /// The area with this id, if there is one.
    pub fn get(&self, id: AreaId) -> Option<&'a Area> {
        self.all().get(id.0.checked_sub(1)? as usize)
    }

    /// The area with this key, if any region has it.
    pub fn with_key(&self, key: u64) -> Option<&'a Area> {
        self.all().binary_search_by_key(&key, |area| area.key).ok().map(|index| &self.all()[index])
    }

    /// The area of a tile, unless it has no region or its region was left out.
    ///
    /// # Errors
    /// If the tile is outside the world.
    pub fn at(&self, tile: impl Into<Tile>) -> Result<Option<&'a Area>, Error> {
        self.regions.at(tile)?.map_or(Ok(None), |region| self.of(region))
    }

    /// The area of a region, unless it was left out.
    ///
    /// # Errors
    /// [`Error::StaleAreas`] if the region is from before an edit, or of another world or kind of walker.
    pub fn of(&self, region: &Region) -> Result<Option<&'a Area>, Error> {
        if region.version != self.regions.0.version {
            return Err(Error::StaleAreas);
        }
        Ok(self.get(self.index.ids[region.index]))
    }

    /// Each pair of areas that touch or are linked, in the order of their ids.
    pub fn borders(&self) -> &'a [Border] {
        &self.index.borders
    }

    /// The border between two areas, given in any order, if they have one.
    pub fn border(&self, a: AreaId, b: AreaId) -> Option<&'a Border> {
        let found = self.borders().binary_search_by_key(&[a.min(b), a.max(b)], |border| border.areas);
        found.ok().map(|index| &self.borders()[index])
    }
}
