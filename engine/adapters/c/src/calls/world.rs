//! The terrain, its prices, and the classes that walk it.

use bytemuck::AnyBitPattern;
use throng::{Class, Command, Edit, Fence, Key, Occupied, Outcome, Pricing, Rect, Team, Terrain, Tile};

use crate::failure::{Failure, Result, ThrongResult, guard};
use crate::handles::{command, query};
use crate::raw::{Choice, In, Out};
use crate::values::{ThrongSim, ThrongTarget, ThrongTile, check_reserved, convert_all};

/// Plain floor. Terrains 0 to 127 are floors.
pub const THRONG_FLOOR: u8 = 0;
/// A plain wall. Terrains 128 to 255 are walls.
pub const THRONG_WALL: u8 = 128;

/// What an edit does to its tile.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongEditKind {
    /// Makes it a plain wall.
    Block = 0,
    /// Makes it plain floor.
    Open = 1,
    /// Makes it the terrain `value`.
    Terrain = 2,
    /// Makes a step onto it take `value` times as long, from 1 to 255.
    Cost = 3,
    /// Lets only agents with `key` in.
    Door = 4,
    /// Takes its door away.
    RemoveDoor = 5,
    /// Adds a one-way link to `to`, which takes as long as `value` steps, from 1 to 255.
    Link = 6,
    /// Removes the link to `to`.
    RemoveLink = 7,
    /// Adds such a link both ways.
    Stairs = 8,
    /// Removes the links with `to`, both ways.
    RemoveStairs = 9,
    /// Makes it block sight, unless `value` is 0.
    Opaque = 10,
    /// Makes it occupied by something that is not an agent, unless `value` is 0.
    Mark = 11,
    /// Gives it the paint `value`, from 0 to 255.
    Paint = 12,
    /// Makes `team` route as if it cost `value` quarter steps more, from -128 to 127.
    Danger = 13,
    /// Bars the step to `to`, which must share a side with it. The step back stays open.
    Fence = 14,
    /// Opens the step to `to`.
    RemoveFence = 15,
    /// Bars the steps and the sight between it and `to`, as two fences do.
    ThinWall = 16,
    /// Bars the steps between it and `to`, and not the sight.
    Window = 17,
    /// Opens the steps between it and `to`, both ways.
    RemoveThinWall = 18,
}

/// What bars the step from a tile to its neighbour.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongFenceKind {
    /// The step back is open.
    OneWay = 0,
    /// The step back is barred too, and so is sight.
    ThinWall = 1,
    /// The step back is barred too, and sight is not.
    Window = 2,
}

/// A step that a fence bars.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongFence {
    pub kind: Choice<ThrongFenceKind>,
    pub from: ThrongTile,
    pub to: ThrongTile,
}

/// One change to the terrain.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongEdit {
    pub kind: Choice<ThrongEditKind>,
    pub tile: ThrongTile,
    pub to: ThrongTile,
    pub key: u32,
    pub value: i16,
    pub team: u8,
    pub reserved: u8,
}

/// What becomes of an agent who can no longer stand where it stands.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongOccupied {
    /// It is put on the nearest free tile.
    Evict = 0,
    /// The call is refused.
    Refuse = 1,
}

/// How routes react to crowds.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongPricing {
    /// Prices follow a running average of the traffic, and know its direction.
    Averaged = 0,
    /// Routes go by the terrain alone.
    Off = 1,
    /// A tile costs more for each agent next to it.
    Classic = 2,
}

/// A tile as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongGround {
    pub terrain: u8,
    pub cost: u8,
    pub has_door: u8,
    pub is_opaque: u8,
    pub is_marked: u8,
    pub paint: u8,
    pub reserved: u16,
    /// The key of its door.
    pub key: u32,
    /// The published prices, heading east, south, west and north.
    pub prices: [u8; 4],
}

/// How a class treats a terrain.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongFootingKind {
    /// It walks there, and a step takes `cost` times as long.
    Cost = 0,
    /// It keeps off.
    Impassable = 1,
    /// It routes through as if a tile were `cost` steps, and reports contact until the game opens it.
    Breach = 2,
}

/// An exception to "floors cost 1, and walls are closed".
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongFooting {
    pub kind: Choice<ThrongFootingKind>,
    pub terrain: u8,
    pub cost: u8,
    pub reserved: u16,
}

/// A movement class.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongClass {
    /// `sizeof(ThrongClass)`.
    pub struct_size: u32,
    /// The side of the body, up to 4. By default 1.
    pub size: u8,
    /// It passes through agents and marks, and they through it.
    pub is_non_colliding: u8,
    pub reserved: u16,
}

/// Makes all of these edits, in turn, or none. Queries see them at once.
#[unsafe(no_mangle)]
pub extern "C" fn throng_edit(
    target: ThrongTarget,
    edits: In<ThrongEdit>,
    count: u32,
    occupied: Choice<ThrongOccupied>,
) -> ThrongResult {
    guard(|| {
        let occupied = match occupied.get()? {
            ThrongOccupied::Evict => Occupied::Evict,
            ThrongOccupied::Refuse => Occupied::Refuse,
        };
        command(target, Command::Edit(convert_all(edits.items(count, "edits")?, ThrongEdit::edit)?, occupied)).map(drop)
    })
}

/// Reads each of these tiles.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_ground(
    sim: ThrongSim,
    tiles: In<ThrongTile>,
    count: u32,
    grounds: Out<ThrongGround>,
) -> ThrongResult {
    guard(|| {
        let (tiles, grounds) = (tiles.items(count, "tiles")?, grounds.room(count, "grounds")?);
        let read = query(sim, |sim| {
            convert_all(tiles, |tile| {
                let (door, prices) = (sim.door(tile)?, sim.prices(tile)?);
                Ok(ThrongGround {
                    terrain: sim.terrain(tile)?.get(),
                    cost: sim.cost(tile)?,
                    has_door: door.is_some().into(),
                    is_opaque: sim.is_opaque(tile)?.into(),
                    is_marked: sim.is_marked(tile)?.into(),
                    paint: sim.paint(tile)?,
                    reserved: 0,
                    key: door.map_or(0, Key::get),
                    prices: [prices.east, prices.south, prices.west, prices.north],
                })
            })
        });
        read.map(|read| grounds.fill(read))
    })
}

/// Lists the steps that fences bar from the tiles of the box with these two corners.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_fences(
    sim: ThrongSim,
    corner: ThrongTile,
    opposite: ThrongTile,
    fences: Out<ThrongFence>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let fences = fences.list(capacity, count, "fences")?;
        let convert = |(from, to, fence): (Tile, Tile, Fence)| {
            let kind = match fence {
                Fence::ThinWall => ThrongFenceKind::ThinWall,
                Fence::Window => ThrongFenceKind::Window,
                _ => ThrongFenceKind::OneWay,
            };
            ThrongFence { kind: Choice::new(kind), from: from.into(), to: to.into() }
        };
        fences.fill(query(sim, |sim| Ok(sim.fences(Rect::new(corner, opposite)).map(convert).collect::<Vec<_>>()))?)
    })
}

/// Changes how routes react to crowds. Under another policy than before, all prices start again from zero.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_pricing(target: ThrongTarget, pricing: Choice<ThrongPricing>) -> ThrongResult {
    guard(|| command(target, Command::SetPricing(pricing.get()?.into())).map(drop))
}

/// Changes the cap on a tick's routing work, which `ThrongOptions` has as `route_budget`. It must be at least 1.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_route_budget(target: ThrongTarget, chunks_per_tick: u32) -> ThrongResult {
    guard(|| command(target, Command::SetRouteBudget(chunks_per_tick)).map(drop))
}

/// Counts so many more agents as having waited a tick on each tile, for units that the game moves by itself.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_congestion(
    target: ThrongTarget,
    tiles: In<ThrongTile>,
    waits: In<u32>,
    count: u32,
) -> ThrongResult {
    guard(|| {
        let waits = tiles.items(count, "tiles")?.map(Into::into).zip(waits.items(count, "waits")?);
        command(target, Command::AddCongestion(waits.collect())).map(drop)
    })
}

/// Adds a movement class. Class 0 is always there: one tile large, and without exceptions.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_class(
    target: ThrongTarget,
    body: In<ThrongClass>,
    footings: In<ThrongFooting>,
    footing_count: u32,
    id: Out<u16>,
) -> ThrongResult {
    guard(|| {
        let (body, id) = (body.growable("body")?, id.slot("id")?);
        check_reserved(body.reserved)?;
        let class = Class::new().size(body.size.max(1));
        let mut class = if body.is_non_colliding != 0 { class.non_colliding() } else { class };
        for footing in footings.items(footing_count, "footings")? {
            check_reserved(footing.reserved)?;
            class = match footing.kind.get()? {
                ThrongFootingKind::Cost => class.cost(Terrain::new(footing.terrain), footing.cost),
                ThrongFootingKind::Impassable => class.impassable(Terrain::new(footing.terrain)),
                ThrongFootingKind::Breach => class.breach(Terrain::new(footing.terrain), footing.cost),
            };
        }
        if let Outcome::Class(made) = command(target, Command::AddClass(class))? {
            id.set(made.get());
        }
        Ok(())
    })
}

impl ThrongEdit {
    pub(super) fn edit(self) -> Result<Edit> {
        let ThrongEdit { kind, tile, to, key, value, team, reserved } = self;
        check_reserved(reserved)?;
        let out_of_range = |_| Failure::invalid(format_args!("the value {value} is out of range"));
        let byte = || u8::try_from(value).map_err(out_of_range);
        Ok(match kind.get()? {
            ThrongEditKind::Block => Edit::block(tile),
            ThrongEditKind::Open => Edit::open(tile),
            ThrongEditKind::Terrain => Edit::terrain(tile, Terrain::new(byte()?)),
            ThrongEditKind::Cost => Edit::cost(tile, byte()?),
            ThrongEditKind::Door => Edit::door(tile, Key::new(key)),
            ThrongEditKind::RemoveDoor => Edit::remove_door(tile),
            ThrongEditKind::Link => Edit::slow_link(tile, to, byte()?),
            ThrongEditKind::RemoveLink => Edit::remove_link(tile, to),
            ThrongEditKind::Stairs => Edit::stairs(tile, to, byte()?),
            ThrongEditKind::RemoveStairs => Edit::remove_stairs(tile, to),
            ThrongEditKind::Opaque => Edit::opaque(tile, value != 0),
            ThrongEditKind::Mark => Edit::mark(tile, value != 0),
            ThrongEditKind::Paint => Edit::paint(tile, byte()?),
            ThrongEditKind::Danger => Edit::danger(tile, Team::new(team), value.try_into().map_err(out_of_range)?),
            ThrongEditKind::Fence => Edit::fence(tile, to),
            ThrongEditKind::RemoveFence => Edit::remove_fence(tile, to),
            ThrongEditKind::ThinWall => Edit::thin_wall(tile, to),
            ThrongEditKind::Window => Edit::window(tile, to),
            ThrongEditKind::RemoveThinWall => Edit::remove_thin_wall(tile, to),
        })
    }
}

impl From<ThrongPricing> for Pricing {
    fn from(pricing: ThrongPricing) -> Pricing {
        match pricing {
            ThrongPricing::Averaged => Pricing::Averaged,
            ThrongPricing::Off => Pricing::Off,
            ThrongPricing::Classic => Pricing::Classic,
        }
    }
}
