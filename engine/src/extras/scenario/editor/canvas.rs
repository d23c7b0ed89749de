//! A map that is being painted from the bottom layer up, in the editor's coordinates.

use std::collections::VecDeque;
use std::ops::Range;

use glam::IVec2;

use super::cover::Cover;
use crate::extras::scenario::level::Level;
use crate::{Map, MapError, Rect, Terrain, Tile};

/// A cell on which nothing has been drawn. Like the next, it is not left in a finished map.
const VOID: Terrain = Terrain::wall(1);
/// Floor that no walls enclose.
const OUTDOORS: Terrain = Terrain::floor(1);

/// Tiles and shapes may cover each cell this many times on average, and [`SPARE_PAINT`] cells more. That bounds the
/// time that their stated sizes can take.
const MOST_OVERDRAW: u64 = 256;
const SPARE_PAINT: u64 = 1 << 24;

/// What painting does to a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    /// Makes void into floor, and leaves a wall.
    Ground,
    Floor,
    Wall,
    Cost(u8),
}

/// What becomes of the cells of a floor on which nothing was drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Empty {
    Floor,
    Wall,
    /// Walls, unless the floor has only walls drawn on it.
    WallBesideGround,
    /// Walls, unless walls enclose them and no ground is drawn in any enclosure.
    WallUnlessEnclosed,
}

pub struct MapCanvas {
    level: Level,
    area: Rect,
    /// The cuts of the layer that is being painted: the nearer cell, the other, and whether it is on their border.
    cuts: Vec<(Tile, Tile, bool)>,
    /// Steps that cross a line on a border.
    open_borders: Vec<(Tile, Tile)>,
    /// How many cells may still be painted.
    paint_left: u64,
}

impl MapCanvas {
    /// All void. `origin` is the editor's name for the top left cell.
    pub fn new(origin: Tile, width: u32, height: u32, floors: usize) -> Result<MapCanvas, MapError> {
        let mut map = Map::new(width, height, floors.try_into().unwrap_or(u32::MAX))?;
        map.terrain_mut().fill(VOID);
        let last = Tile::new(width as i32 - 1, height as i32 - 1, floors as i32 - 1);
        let paint_left = MOST_OVERDRAW * map.terrain_mut().len() as u64 + SPARE_PAINT;
        let level = Level { origin, ..Level::new(map) };
        let area = Rect::new(origin, level.to_editor(last));
        Ok(MapCanvas { area, level, cuts: Vec::new(), open_borders: Vec::new(), paint_left })
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// Paints columns of row `y`, as far as they are on the canvas.
    pub fn fill(&mut self, ink: Paint, columns: Range<i32>, y: i32, z: i32) {
        let (start, end) = (columns.start.max(self.area.low().x), columns.end.min(self.area.high().x + 1));
        let Some(first) = self.level.map.index(self.level.to_world((start, y, z))).filter(|_| start < end) else {
            return;
        };
        let (map, cells) = (&mut self.level.map, first..first + (end - start) as usize);
        match ink {
            Paint::Ground => replace(&mut map.terrain_mut()[cells], VOID, Terrain::FLOOR),
            Paint::Floor => map.terrain_mut()[cells].fill(Terrain::FLOOR),
            Paint::Wall => map.terrain_mut()[cells].fill(Terrain::WALL),
            Paint::Cost(cost) => map.costs_mut()[cells].fill(cost),
        }
    }

    /// Paints `cover`, moved by `at`.
    pub fn paint(&mut self, ink: Paint, cover: &Cover, at: Tile) -> Result<(), String> {
        let cells = cover.spans.iter().map(|(_, columns)| columns.len()).sum::<usize>() + cover.cuts.len();
        self.paint_left = self.paint_left.checked_sub(cells as u64).ok_or_else(|| {
            format!("the tiles and shapes are so large that they cover the map more than {MOST_OVERDRAW} times over")
        })?;
        for (row, columns) in &cover.spans {
            self.fill(ink, at.x + columns.start..at.x + columns.end, at.y + row, at.z);
        }
        if ink == Paint::Wall {
            let moved = |cell: IVec2| at.offset(cell.x, cell.y);
            self.cuts.extend(cover.cuts.iter().map(|cut| (moved(cut.near), moved(cut.far), cut.is_on_border)));
        }
        Ok(())
    }

    /// Where a thin shape of this layer cuts a step that is still open, builds a wall on the nearer cell.
    pub fn end_layer(&mut self) {
        let mut cuts = std::mem::take(&mut self.cuts);
        // All are judged before any is built, so that their order cannot matter.
        let is_open = |tile| self.level.terrain(tile).is_some_and(|terrain| terrain != Terrain::WALL);
        cuts.retain(|&(near, far, _)| is_open(near) && is_open(far));
        for (near, far, is_on_border) in cuts {
            match is_on_border {
                true => self.open_borders.push((near, far)),
                false => self.fill(Paint::Wall, near.x..near.x + 1, near.y, near.z),
            }
        }
    }

    /// Settles the void of floor `z`.
    pub fn end_floor(&mut self, z: i32, empty: Empty) {
        let (width, height) = (self.level.map.width() as usize, self.level.map.height() as usize);
        let cells = &mut self.level.map.terrain_mut()[z as usize * width * height..][..width * height];
        if empty == Empty::WallUnlessEnclosed {
            flood_outdoors(cells, width);
        }
        let is_wall = match empty {
            Empty::Floor => false,
            Empty::Wall => true,
            Empty::WallBesideGround | Empty::WallUnlessEnclosed => cells.contains(&Terrain::FLOOR),
        };
        replace(cells, VOID, if is_wall { Terrain::WALL } else { Terrain::FLOOR });
        replace(cells, OUTDOORS, Terrain::FLOOR);
    }

    /// `advice` says how to choose walls, for a map in which none was found.
    pub fn finish(self, advice: &str) -> Level {
        let MapCanvas { mut level, open_borders, .. } = self;
        let is_floor = |tile| level.terrain(tile) == Some(Terrain::FLOOR);
        if let Some((a, b)) = open_borders.into_iter().find(|&(a, b)| is_floor(a) && is_floor(b)) {
            level.warnings.push(format!("lines on the border of two tiles stop nobody, such as that of {a} and {b}"));
        }
        // That is more often a map whose walls were not recognised.
        if !level.map.terrain_mut().contains(&Terrain::WALL) {
            level.warnings.push(format!("the map has no walls: {advice}"));
        }
        level
    }
}

fn replace(cells: &mut [Terrain], old: Terrain, new: Terrain) {
    cells.iter_mut().for_each(|cell| *cell = if *cell == old { new } else { *cell });
}

/// In all that can be reached from the edge without crossing a wall, makes void into wall and floor into [`OUTDOORS`].
fn flood_outdoors(cells: &mut [Terrain], width: usize) {
    let count = cells.len();
    let sides = (0..count).step_by(width).flat_map(|start| [start, start + width - 1]);
    let mut queue: VecDeque<_> = (0..width).chain(count - width..count).chain(sides).collect();
    while let Some(index) = queue.pop_front() {
        match cells.get_mut(index) {
            Some(cell @ &mut VOID) => *cell = Terrain::WALL,
            Some(cell @ &mut Terrain::FLOOR) => *cell = OUTDOORS,
            _ => continue,
        }
        // A step off a side lands on the other side, where the flood has begun anyway.
        queue.extend([index.wrapping_sub(1), index + 1, index.wrapping_sub(width), index + width]);
    }
}
