//! Regions, the areas that a game makes of them, and what an edit would cut off.

use bytemuck::{CheckedBitPattern, NoUninit};
use throng::Rect;
use throng::areas::{Area, AreaIndex, Areas, Border, CutOff, Region};

use super::paths::ThrongWalker;
use super::world::ThrongEdit;
use crate::failure::{Failure, Result, ThrongResult, guard};
use crate::handles::{self, find, query};
use crate::raw::{Choice, In, Out};
use crate::values::{ThrongSim, ThrongTile, convert_all};

/// Groups the regions of a floor plan into areas: rooms, districts or stockpiles. It changes no result.
pub type ThrongAreas = u64;

/// Which regions make one area.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, CheckedBitPattern, NoUninit)]
pub enum ThrongAreaKeys {
    /// Those of one room. A doorway is a room of its own.
    Rooms = 0,
    /// The same, without doorways and without rooms that reach the world's edge.
    EnclosedRooms = 1,
    /// Those of one paint, other than 0.
    Paint = 2,
    /// Those that the game gives one key, other than 0.
    Given = 3,
}

/// Some tiles: how many, the lowest by row and column, and the box around them with both corners included.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongExtent {
    pub tile_count: u64,
    pub first_tile: ThrongTile,
    pub low: ThrongTile,
    pub high: ThrongTile,
    pub reserved: u32,
}

/// Connected tiles in one chunk of 32 by 32. It ends at walls, doors, fences and changes of paint.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongRegion {
    pub extent: ThrongExtent,
    /// A key for its room, which stays while the room's first tile does.
    pub room: u64,
    pub paint: u8,
    pub is_door: u8,
    /// Its room is no doorway, and does not reach the world's edge.
    pub is_enclosed: u8,
    pub reserved: [u8; 5],
}

/// The regions with one key. Ids count from 1, in the order of keys.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongArea {
    pub extent: ThrongExtent,
    pub key: u64,
    pub id: u32,
    pub region_count: u32,
}

/// Two areas that touch or are linked.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongBorder {
    pub area: u32,
    pub other: u32,
    /// The pairs of their regions that touch.
    pub portal_count: u32,
    pub link_count: u32,
}

/// A part of the world that an edit would part from a larger one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongCutOff {
    pub extent: ThrongExtent,
    pub loses_way_in: u32,
    pub loses_way_out: u32,
}

/// Lists the regions of the floor plan: those of class 0, with every door passable.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_regions(
    sim: ThrongSim,
    regions: Out<ThrongRegion>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let regions = regions.list(capacity, count, "regions")?;
        regions.fill(query(sim, |sim| Ok(sim.regions()))?.all().iter().map(ThrongRegion::from))
    })
}

/// Makes an index, which is stale until it is rebuilt.
#[unsafe(no_mangle)]
pub extern "C" fn throng_areas_create(areas: Out<ThrongAreas>) -> ThrongResult {
    guard(|| areas.slot("areas").map(|areas| areas.set(handles::insert(AreaIndex::new()))))
}

/// Finds the areas anew. Only `THRONG_AREA_KEYS_GIVEN` reads `keys`: one for each region of `throng_list_regions`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_areas_rebuild(
    areas: ThrongAreas,
    sim: ThrongSim,
    by: Choice<ThrongAreaKeys>,
    keys: In<u64>,
    key_count: u32,
) -> ThrongResult {
    guard(|| {
        let (by, keys): (_, Vec<u64>) = (by.get()?, keys.items(key_count, "keys")?.collect());
        let regions = query(sim, |sim| Ok(sim.regions()))?;
        if by == ThrongAreaKeys::Given && keys.len() != regions.all().len() {
            return Err(Failure::invalid(format!("there are {key_count} keys for {} regions", regions.all().len())));
        }
        find(areas)?.write(|index: &mut AreaIndex| {
            index.rebuild(&regions, |region| match by {
                ThrongAreaKeys::Rooms => region.room(),
                ThrongAreaKeys::EnclosedRooms => region.enclosed_room(),
                ThrongAreaKeys::Paint => region.paint().into(),
                ThrongAreaKeys::Given => keys[region.index()],
            });
            Ok(())
        })
    })
}

/// Lists the areas in the order of ids. This and the next two calls return `THRONG_ERROR_STALE` once terrain, a door, a
/// link, a fence or paint has changed.
#[unsafe(no_mangle)]
pub extern "C" fn throng_areas_list(
    areas: ThrongAreas,
    sim: ThrongSim,
    items: Out<ThrongArea>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let items = items.list(capacity, count, "items")?;
        read(areas, sim, |areas| items.fill(areas.all().iter().map(ThrongArea::from)))
    })
}

/// Lists each pair of areas that touch or are linked.
#[unsafe(no_mangle)]
pub extern "C" fn throng_areas_list_borders(
    areas: ThrongAreas,
    sim: ThrongSim,
    borders: Out<ThrongBorder>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let borders = borders.list(capacity, count, "borders")?;
        let convert = |&Border { areas: [area, other], portal_count, link_count, .. }: &Border| ThrongBorder {
            area: area.get(),
            other: other.get(),
            portal_count,
            link_count,
        };
        read(areas, sim, |areas| borders.fill(areas.borders().iter().map(convert)))
    })
}

/// Tells the id of each of these tiles' area, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn throng_areas_get_ids(
    areas: ThrongAreas,
    sim: ThrongSim,
    tiles: In<ThrongTile>,
    count: u32,
    ids: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (tiles, ids) = (tiles.items(count, "tiles")?, ids.room(count, "ids")?);
        let find = |areas: Areas<'_>| convert_all(tiles, |tile| Ok(areas.at(tile)?.map_or(0, |area| area.id.get())));
        read(areas, sim, find).map(|found| ids.fill(found))
    })
}

/// Tries edits on a copy, and lists the parts of the world that they would cut off for a walker, largest first.
#[unsafe(no_mangle)]
pub extern "C" fn throng_find_cut_offs(
    sim: ThrongSim,
    walker: In<ThrongWalker>,
    edits: In<ThrongEdit>,
    edit_count: u32,
    parts: Out<ThrongCutOff>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (parts, (class, keys)) =
            (parts.list(capacity, count, "parts")?, walker.growable("walker")?.class_and_keys()?);
        let edits = convert_all(edits.items(edit_count, "edits")?, ThrongEdit::edit)?;
        let convert = |part: CutOff| ThrongCutOff {
            extent: ThrongExtent::new(part.tile_count, part.first_tile.into(), part.bounds),
            loses_way_in: part.loses_way_in.into(),
            loses_way_out: part.loses_way_out.into(),
        };
        parts.fill(query(sim, |sim| Ok(sim.would_cut_off_for(class, keys, edits)?))?.into_iter().map(convert))
    })
}

fn read<R>(areas: ThrongAreas, sim: ThrongSim, call: impl FnOnce(Areas<'_>) -> Result<R>) -> Result<R> {
    query(sim, |sim| find(areas)?.read(|index: &AreaIndex| call(sim.areas(index)?)))
}

impl ThrongExtent {
    fn new(tile_count: u64, first_tile: ThrongTile, bounds: Rect) -> ThrongExtent {
        ThrongExtent { tile_count, first_tile, low: bounds.low().into(), high: bounds.high().into(), reserved: 0 }
    }
}

impl From<&Region> for ThrongRegion {
    fn from(region: &Region) -> ThrongRegion {
        ThrongRegion {
            extent: ThrongExtent::new(region.tile_count(), region.first_tile().into(), region.bounds()),
            room: region.room(),
            paint: region.paint(),
            is_door: region.is_door().into(),
            is_enclosed: (region.enclosed_room() != 0).into(),
            reserved: [0; 5],
        }
    }
}

impl From<&Area> for ThrongArea {
    fn from(area: &Area) -> ThrongArea {
        let extent = ThrongExtent::new(area.tile_count, area.first_tile.into(), area.bounds);
        ThrongArea { extent, key: area.key, id: area.id.get(), region_count: area.region_count }
    }
}
