//! A game's own entities and columns.

use std::ffi::{c_char, c_void};

use bytemuck::AnyBitPattern;
use throng::spatial::{Entity, Fixed, Kind, Point};
use throng::{ColumnId, Command, EntityId, Error, Outcome, Team};

use crate::failure::{Result, ThrongResult, guard};
use crate::handles::{command, query};
use crate::raw::{Choice, In, Out};
use crate::values::{ThrongSim, ThrongTarget, check_reserved, convert_all};

/// The length of a tile in fixed point.
pub const THRONG_ONE: i64 = 65536;

/// A place in fixed point. Multiples of `THRONG_ONE` are the middles of tiles.
#[repr(C)]
#[derive(Clone, Copy, Default, AnyBitPattern)]
pub struct ThrongPoint {
    pub x: i64,
    pub y: i64,
    pub z: i64,
}

/// A point or a box that queries can find, such as a projectile. The game moves it, and it is in nobody's way.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongEntity {
    /// Its centre, which must be in the grid.
    pub position: ThrongPoint,
    pub half_extents: ThrongPoint,
    /// A bit for each of the game's categories that it is in.
    pub categories: u16,
    pub team: u8,
    pub reserved: u8,
    pub also_reserved: u32,
}

/// Whom a column or a query is about.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongAmong {
    Agents = 0,
    Entities = 1,
}

/// Adds all of these entities or none. Ids count from 0, and are never reused.
#[unsafe(no_mangle)]
pub extern "C" fn throng_spawn_entities(
    target: ThrongTarget,
    entities: In<ThrongEntity>,
    count: u32,
    ids: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (entities, ids) = (entities.items(count, "entities")?, ids.room(count, "ids")?);
        let entities = convert_all(entities, ThrongEntity::entity)?;
        if let Outcome::Entities(made) = command(target, Command::SpawnEntities(entities))? {
            ids.fill(made.into_iter().map(EntityId::get));
        }
        Ok(())
    })
}

/// Removes all of these entities or none.
#[unsafe(no_mangle)]
pub extern "C" fn throng_despawn_entities(target: ThrongTarget, ids: In<u32>, count: u32) -> ThrongResult {
    guard(|| command(target, Command::DespawnEntities(ids.items(count, "ids")?.map(EntityId::new).collect())).map(drop))
}

/// Moves all of these entities or none.
#[unsafe(no_mangle)]
pub extern "C" fn throng_move_entities(
    target: ThrongTarget,
    ids: In<u32>,
    positions: In<ThrongPoint>,
    count: u32,
) -> ThrongResult {
    guard(|| {
        let moves =
            ids.items(count, "ids")?.map(EntityId::new).zip(positions.items(count, "positions")?.map(Into::into));
        command(target, Command::MoveEntities(moves.collect())).map(drop)
    })
}

/// Changes anything about an entity but its id and its columns.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replace_entity(target: ThrongTarget, id: u32, entity: In<ThrongEntity>) -> ThrongResult {
    guard(|| command(target, Command::ReplaceEntity(EntityId::new(id), entity.get("entity")?.entity()?)).map(drop))
}

/// Reads each of these entities.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_entities(
    sim: ThrongSim,
    ids: In<u32>,
    count: u32,
    entities: Out<ThrongEntity>,
) -> ThrongResult {
    guard(|| {
        let (ids, entities) = (ids.items(count, "ids")?.map(EntityId::new), entities.room(count, "entities")?);
        let read = query(sim, |sim| {
            let space = sim.entities();
            convert_all(ids, |id| Ok(space.get(id).ok_or(Error::UnknownEntity(id))?.into()))
        });
        read.map(|read| entities.fill(read))
    })
}

/// Gives every agent or every entity a value of 1 to 256 bytes, which is hashed, saved and rolled back. Zero the
/// padding of a struct, or peers will differ.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_column(
    target: ThrongTarget,
    among: Choice<ThrongAmong>,
    name: In<c_char>,
    initial: In<c_void>,
    size: u32,
    column: Out<u64>,
) -> ThrongResult {
    guard(|| {
        let (name, initial, column) = (name.text("name")?, initial.bytes(size, "initial")?, column.slot("column")?);
        if let Outcome::Column(made) = command(target, Command::AddColumn(among.get()?.into(), name, initial))? {
            column.set(made.get());
        }
        Ok(())
    })
}

/// The id that such a column has in any simulation, as one that was loaded.
#[unsafe(no_mangle)]
pub extern "C" fn throng_column_id(
    among: Choice<ThrongAmong>,
    name: In<c_char>,
    size: u32,
    column: Out<u64>,
) -> ThrongResult {
    guard(|| {
        let id = ColumnId::of(among.get()?.into(), &name.text("name")?, size as usize);
        column.slot("column").map(|column| column.set(id.get()))
    })
}

/// Sets the values of all of these ids or none. `size` is the bytes of all the values together.
#[unsafe(no_mangle)]
pub extern "C" fn throng_write_column(
    target: ThrongTarget,
    column: u64,
    ids: In<u32>,
    id_count: u32,
    values: In<c_void>,
    size: u32,
) -> ThrongResult {
    guard(|| {
        let (ids, values) = (ids.items(id_count, "ids")?.collect(), values.bytes(size, "values")?);
        command(target, Command::WriteColumn(ColumnId::new(column), ids, values)).map(drop)
    })
}

/// Lists the bytes of the values of these ids.
#[unsafe(no_mangle)]
pub extern "C" fn throng_read_column(
    sim: ThrongSim,
    column: u64,
    ids: In<u32>,
    id_count: u32,
    values: Out<c_void>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (ids, values) = (ids.items(id_count, "ids")?, values.bytes().list(capacity, count, "values")?);
        query(sim, |sim| values.fill(convert_all(ids, |id| Ok(sim.read_bytes(ColumnId::new(column), id)?))?.concat()))
    })
}

const _: () = assert!(THRONG_ONE == Fixed::ONE.to_bits());

impl ThrongEntity {
    fn entity(self) -> Result<Entity> {
        check_reserved(u32::from(self.reserved) | self.also_reserved)?;
        let entity = Entity::at(self.position).half_extents(self.half_extents);
        Ok(entity.team(Team::new(self.team)).categories(self.categories))
    }
}

impl From<Entity> for ThrongEntity {
    fn from(Entity { position, half_extents, team, categories, .. }: Entity) -> ThrongEntity {
        let (position, half_extents, team) = (position.into(), half_extents.into(), team.get());
        ThrongEntity { position, half_extents, categories, team, reserved: 0, also_reserved: 0 }
    }
}

impl From<ThrongPoint> for Point {
    fn from(ThrongPoint { x, y, z }: ThrongPoint) -> Point {
        Point::new(Fixed::from_bits(x), Fixed::from_bits(y), Fixed::from_bits(z))
    }
}

impl From<Point> for ThrongPoint {
    fn from(Point { x, y, z }: Point) -> ThrongPoint {
        ThrongPoint { x: x.to_bits(), y: y.to_bits(), z: z.to_bits() }
    }
}

impl From<ThrongAmong> for Kind {
    fn from(among: ThrongAmong) -> Kind {
        match among {
            ThrongAmong::Agents => Kind::Agents,
            ThrongAmong::Entities => Kind::Entities,
        }
    }
}
