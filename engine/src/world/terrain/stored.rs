//! The world in a snapshot, and edits and classes in commands.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::edit::EditKind;
use super::fences::FenceChange;
use super::{Class, Edit, Fences, Footing, Ground, GroundChunk, GroundFlags, LinkSet, World};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require, stored_as};
use crate::base::grid::Grid;
use crate::base::map::check_size;
use crate::rules::WorldRules;
use crate::{Key, Team, Terrain, Tile};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Edit", rename = "Edit")]
struct StoredEdit {
    tile: Tile,
    change: EditKind,
}
stored_as!(Edit, StoredEdit);

#[derive(Serialize, Deserialize)]
#[serde(remote = "EditKind")]
enum StoredEditKind {
    Terrain(Terrain),
    Cost(u8),
    Door(Option<Key>),
    Link { to: Tile, cost: Option<u8>, two_way: bool },
    Opaque(bool),
    Marked(bool),
    Paint(u8),
    Danger(Team, i8),
    Fence { to: Tile, change: FenceChange },
}
stored_as!(EditKind, StoredEditKind);

#[derive(Serialize, Deserialize)]
#[serde(remote = "FenceChange")]
enum StoredFenceChange {
    Add,
    Remove,
    ThinWall,
    Window,
    RemoveBoth,
}
stored_as!(FenceChange, StoredFenceChange);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Class", rename = "Class")]
struct StoredClass {
    size: u8,
    collides: bool,
    footings: Vec<(Terrain, Footing)>,
}
stored_as!(Class, StoredClass);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Footing", rename = "Footing")]
enum StoredFooting {
    Closed,
    Walk(u8),
    Breach(u8),
}
stored_as!(Footing, StoredFooting);

impl World {
    pub fn write(&self, rules: &WorldRules, out: &mut Writer) {
        let Tile { x, y, z } = self.grid.bounds.high();
        out.put(&([x, y, z].map(|last| last as u32 + 1), self.grid.moves, self.revision));
        for chunk in &self.chunks {
            out.put(&matches!(chunk, GroundChunk::Mixed(_)));
            match chunk {
                GroundChunk::Uniform(ground) => out.raw(&[ground.bits()]),
                GroundChunk::Mixed(tiles) => out.raw(&tiles.ground.map(Ground::bits)),
            }
        }
        out.put(&self.doors);
        self.links.write(out);
        out.list(&self.dangers, |(key, tiles), out| {
            out.put(key);
            out.raw(&tiles[..]);
        });
        if rules.has_fences {
            out.list(&self.fences.0, |(chunk, page), out| {
                out.put(chunk);
                out.raw(&page[..]);
            });
        }
    }

    pub fn read(input: &mut Reader<'_>, rules: &WorldRules) -> Decoded<World> {
        let [width, height, layers]: [u32; 3] = input.take()?;
        check_size(width, height, layers).map_err(|_| Damage("the world's size"))?;
        require(Grid::count_chunks(width, height, layers) < input.0.len(), "the world's size")?;
        let grid = Grid::new(width, height, layers, input.take()?);
        let mut world = World::filled(grid.clone(), Terrain::FLOOR);
        world.revision = input.counter()?;
        for chunk in &mut world.chunks {
            if input.take()? {
                chunk.tiles_mut().iter_mut().try_for_each(|tile| read_ground(input).map(|ground| *tile = ground))?;
            } else {
                *chunk = GroundChunk::Uniform(read_ground(input)?);
            }
        }
        world.doors = input.list(|input| Ok((input.tile_index(&grid)?, input.take()?)))?.into_iter().collect();
        world.links = Arc::new(LinkSet::read(input, &grid)?);
        input.each(|input| {
            let key = input.take_if("a chunk of dangers", |&(_, chunk)| chunk < grid.chunk_count())?;
            world.dangers.insert(key, Arc::new(input.raw()?));
            Ok(())
        })?;
        if rules.has_fences {
            input.each(|input| {
                let chunk = input.take_if("a chunk of fences", |&chunk| chunk < grid.chunk_count())?;
                let page = input.raw()?;
                world.fences.0.insert(chunk, Arc::new(page));
                require(Fences::is_sound(&grid, chunk, &page), "a fence")
            })?;
        }
        Ok(world)
    }
}

impl LinkSet {
    pub fn write(&self, out: &mut Writer) {
        out.put(&self.iter().map(|link| (link.from, link.to, link.cost)).collect::<Vec<_>>());
    }

    pub fn read(input: &mut Reader<'_>, grid: &Grid) -> Decoded<LinkSet> {
        let mut links = LinkSet::default();
        input.each(|input| {
            let (from, to, cost) = (input.tile_index(grid)?, input.tile_index(grid)?, input.take()?);
            require(from != to && cost > 0 && links.set(from, to, Some(cost)), "a link")
        })?;
        Ok(links)
    }
}

fn read_ground(input: &mut Reader<'_>) -> Decoded<Ground> {
    let [terrain, cost, paint, flags]: [u8; 4] = input.raw()?;
    let flags = GroundFlags::from_bits(flags).filter(|_| cost > 0).ok_or(Damage("a tile"))?;
    Ok(Ground { terrain: Terrain(terrain), cost, paint, flags })
}
