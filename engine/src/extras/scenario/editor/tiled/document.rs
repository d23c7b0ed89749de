//! What throng needs of a Tiled map.

use std::path::PathBuf;
use std::rc::Rc;

use glam::{DAffine2, DVec2, IVec2};

use super::classes::Traits;
use super::data::{LayerChunk, size_in_cells};
use super::element::Element;
use super::grid::TiledGrid;
use super::reader::TiledReader;
use super::tileset::{Gids, PlacedObject};
use crate::extras::scenario::editor::cover::{Outline, bounds};
use crate::extras::scenario::editor::names::same;
use crate::extras::scenario::error::Result;
use crate::{Rect, Tile};

/// An infinite map that begins at most this many cells from zero is widened to zero, so that its origin is zero.
const MOST_PADDING: i32 = 1024;
/// Nothing in the file bears out the cells between far chunks, or those of a map with objects alone.
const MOST_UNSTORED_CELLS: u64 = 1 << 26;

pub struct Document<'a> {
    pub root: &'a Element<'a>,
    pub grid: TiledGrid,
    /// In cells, as the map states it.
    size: (u32, u32),
    pub is_infinite: bool,
    pub gids: Gids,
    /// Tile and object layers, from the bottom up.
    pub layers: Vec<Layer<'a>>,
    pub files: Vec<PathBuf>,
}

pub struct Layer<'a> {
    pub element: &'a Element<'a>,
    /// The layer itself, and then its groups from the inside out.
    pub lineage: Vec<Rc<LayerHeader>>,
    /// On the screen, with that of its groups.
    pub offset: DVec2,
    pub chunks: Vec<LayerChunk<'a>>,
    /// Each with its element.
    pub objects: Vec<(PlacedObject, &'a Element<'a>)>,
}

/// What a layer and a group have in common.
pub struct LayerHeader {
    pub name: String,
    pub traits: Traits,
}

impl Layer<'_> {
    pub fn name(&self) -> &str {
        &self.lineage[0].name
    }

    /// Whether it, or a group around it, has this name.
    pub fn is_in(&self, name: &str) -> bool {
        self.lineage.iter().any(|header| same(&header.name, name))
    }
}

impl<'a> Document<'a> {
    pub fn read(root: &'a Element<'a>) -> Result<Document<'a>> {
        let (grid, mut reader) = (TiledGrid::read(root)?, TiledReader::new(root.source));
        let is_infinite = root.get("infinite").is_some_and(|flag| flag == "1" || same(flag, "true"));
        let stated_size = size_in_cells(root);
        // An infinite map's is only that of the editor's first view.
        let size = if is_infinite { stated_size.unwrap_or((1, 1)) } else { stated_size? };
        let gids = reader.gids(root)?;
        let mut document = Document { root, grid, size, is_infinite, gids, layers: Vec::new(), files: Vec::new() };
        document.add_layers(root, &[], DVec2::ZERO, &mut reader)?;
        Ok(Document { files: reader.files, ..document })
    }

    fn add_layers(
        &mut self,
        group: &'a Element<'a>,
        groups: &[Rc<LayerHeader>],
        group_offset: DVec2,
        reader: &mut TiledReader,
    ) -> Result<()> {
        for element in &group.children {
            match element.tag {
                "layer" | "objectgroup" | "group" => {}
                "unknownlayer" => return Err(element.error("this layer's `type` is missing or unknown")),
                _ => continue,
            }
            let name = element.get("name").unwrap_or_default().to_owned();
            let header = Rc::new(LayerHeader { name, traits: reader.traits(element, Traits::default())? });
            let (lineage, offset) = ([&[header], groups].concat(), group_offset + element.point("offsetx", "offsety")?);
            let mut layer = Layer { element, lineage, offset, chunks: Vec::new(), objects: Vec::new() };
            match element.tag {
                "group" => {
                    self.add_layers(element, &layer.lineage, offset, reader)?;
                    continue;
                }
                "layer" => {
                    // The first versions of Tiled moved layers by whole cells.
                    layer.offset += self.grid.cell_to_screen(element.point("x", "y")?);
                    layer.chunks = LayerChunk::all_of(element, self.is_infinite)?;
                }
                _ => {
                    let objects = element.children("object").map(|it| Ok((reader.object(it, &self.gids)?, it)));
                    layer.objects = objects.collect::<Result<_>>()?;
                }
            }
            self.layers.push(layer);
        }
        Ok(())
    }

    pub fn chunks(&self) -> impl Iterator<Item = &LayerChunk<'a>> {
        self.layers.iter().flat_map(|layer| &layer.chunks)
    }

    /// The cells of the world. Only data that is there can make it large.
    pub fn area(&self) -> Result<Rect> {
        let stated = Rect::new((0, 0), (self.size.0 as i32 - 1, self.size.1 as i32 - 1));
        let (area, stored) = if self.is_infinite {
            self.chunks().try_for_each(|chunk| chunk.for_each(|_, _| Ok(())))?;
            let area = self.stored_area().unwrap_or_else(|| self.object_cells().fold(stated, Rect::including));
            (area, self.chunks().map(LayerChunk::cell_count).sum())
        } else {
            (stated, self.checked_cell_count()?)
        };
        let (width, height) = sides(area);
        if u64::from(width) * u64::from(height) > stored + MOST_UNSTORED_CELLS {
            let (span, low, high) = (format!("{width} x {height} tiles"), area.low(), area.high());
            let limit = format!("at most {MOST_UNSTORED_CELLS} may be outside its tile layers");
            return Err(self.root.error(format!("the map spans {span}, from {low} to {high}, but {limit}")));
        }
        Ok(area)
    }

    /// How many cells the largest layer of a finite map holds. Tiled gives each layer the map's size.
    fn checked_cell_count(&self) -> Result<u64> {
        let Some(largest) = self.chunks().max_by_key(|chunk| chunk.cell_count()) else { return Ok(0) };
        largest.for_each(|_, _| Ok(()))?;
        let (width, height) = self.size;
        if largest.cell_count() < u64::from(width) * u64::from(height) {
            let layer = format!("its largest layer has {} x {}", largest.width, largest.height);
            return Err(self.root.error(format!("the map's size is {width} x {height} tiles, but {layer}")));
        }
        Ok(largest.cell_count())
    }

    /// The corners of a box of cells around each object.
    fn object_cells(&self) -> impl Iterator<Item = Tile> {
        let (grid, to_screen) = (&self.grid, self.grid.pixels_to_screen());
        let objects = self.layers.iter().flat_map(|layer| layer.objects.iter().map(|(it, _)| (it, layer.offset)));
        let outlines = objects.filter(|(it, _)| it.object.geometry_error.is_none()).filter_map(
            move |(PlacedObject { object, tile }, offset)| {
                let outline = match tile {
                    // However it is aligned and turned, its image lies in this square.
                    Some(tile) => {
                        let reach = DVec2::splat(object.size.abs().max(tile.image_size(grid)).length());
                        let corner = to_screen.transform_point2(object.position) - reach;
                        Outline::rectangle(2.0 * reach).transformed(DAffine2::from_translation(corner))
                    }
                    None => object.outline(to_screen)?,
                };
                Some(outline.transformed(grid.screen_to_cells() * DAffine2::from_translation(offset)))
            },
        );
        let corners = outlines.map(|outline| bounds(&[outline])).flat_map(|(low, high)| [low, high - 0.5]);
        corners.map(cell_at).map(|cell| Tile::new(cell.x, cell.y, 0))
    }

    /// The box around all chunks, where their layers' offsets put them.
    fn stored_area(&self) -> Option<Rect> {
        let corners = self.layers.iter().flat_map(|layer| {
            let by = self.offset_in_cells(layer);
            layer.chunks.iter().flat_map(move |it| [it.area.low(), it.area.high()].map(|it| it.offset(by.x, by.y)))
        });
        let area =
            corners.fold(None, |area: Option<Rect>, it| Some(area.unwrap_or(Rect::new(it, it)).including(it)))?;
        let padded = |low: i32| if (0..=MOST_PADDING).contains(&low) { 0 } else { low };
        Some(Rect::new((padded(area.low().x), padded(area.low().y)), area.high()))
    }

    /// To the nearest cell.
    pub fn offset_in_cells(&self, layer: &Layer<'_>) -> IVec2 {
        cell_at(self.grid.screen_to_cells().transform_vector2(layer.offset) + 0.5)
    }
}

/// One that is far off the map is held where sums cannot overflow.
fn cell_at(point: DVec2) -> IVec2 {
    point.floor().clamp(DVec2::splat(-1e8), DVec2::splat(1e8)).as_ivec2()
}

/// The width and the height.
pub fn sides(area: Rect) -> (u32, u32) {
    (area.high().x.abs_diff(area.low().x) + 1, area.high().y.abs_diff(area.low().y) + 1)
}
