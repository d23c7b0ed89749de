//! Paints a Tiled map's layers on the canvas, from the bottom up, so that the topmost thing decides.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use glam::{DAffine2, DVec2};
use rustc_hash::FxHashMap;

use super::document::{Document, Layer, sides};
use super::grid::{TiledGrid, rotation};
use super::marks;
use super::marks::{Marking, Thing};
use super::object::TiledObject;
use super::tileset::{PlacedObject, PlacedTile};
use crate::extras::scenario::editor::canvas::{Empty, MapCanvas, Paint};
use crate::extras::scenario::editor::cover::{Cover, Outline, bounds};
use crate::extras::scenario::editor::files::in_other_file;
use crate::extras::scenario::error::{Result, quoted};
use crate::extras::scenario::level::Level;
use crate::extras::scenario::options::TiledRules;
use crate::{Rect, Tile};

/// How many cells from its own a tile in a tile layer may reach.
const MOST_REACH: i32 = 1024;
/// Moves a tile's image by this part of a cell. One that lies half on each of two cells then covers only the second.
const TIE_BREAK: f64 = 1e-4;

/// What a thing does to the cells under it, in order.
type TileStamp = Vec<(Paint, Cover)>;

pub fn paint(document: &Document<'_>, rules: &TiledRules) -> Result<Level> {
    let area = document.area()?;
    let (origin, (width, height)) = (area.low(), sides(area));
    let floors = rules.floors.as_ref().map_or(vec![None], |names| names.iter().map(Some).collect());
    let mut canvas = MapCanvas::new(origin, width, height, floors.len()).map_err(|error| document.root.error(error))?;
    let mut warnings = BTreeSet::new();
    for (z, floor) in (0..).zip(floors) {
        let empty = match z {
            _ if document.is_infinite && document.chunks().next().is_some() => Empty::WallUnlessEnclosed,
            0 => Empty::Floor,
            _ => Empty::WallBesideGround,
        };
        let painter = Painter { document, grid: &document.grid, rules, z, needs_ground: empty != Empty::Floor };
        for layer in document.layers.iter().filter(|layer| floor.is_none_or(|name| layer.is_in(name))) {
            painter.paint_tiles(layer, &mut canvas)?;
            painter.paint_objects(layer, &mut canvas, &mut warnings)?;
            canvas.end_layer();
        }
        canvas.end_floor(z, empty);
    }
    let mut level = canvas.finish("choose them with --wall-layer or --wall-property");
    level.warnings.extend(warnings);
    Ok(Level { is_infinite: document.is_infinite, ..level })
}

/// Paints the layers of one floor.
struct Painter<'a> {
    document: &'a Document<'a>,
    grid: &'a TiledGrid,
    rules: &'a TiledRules,
    z: i32,
    /// Whether it matters where tiles are drawn that say nothing.
    needs_ground: bool,
}

/// Where a tile is drawn.
struct TilePlacement {
    image_to_cells: DAffine2,
    /// The middle of the cell that it stands on, for a map that is not seen from above.
    foot: DVec2,
    /// The cells that are of interest.
    window: Rect,
}

impl Painter<'_> {
    /// Each gid's stamp is worked out once, as if for cell (0, 0).
    fn paint_tiles(&self, layer: &Layer<'_>, canvas: &mut MapCanvas) -> Result<()> {
        let (mut stamps, shift) = (FxHashMap::<u32, TileStamp>::default(), self.document.offset_in_cells(layer));
        let offset = layer.offset - self.grid.cell_to_screen(shift.as_dvec2());
        let mut paint = |at: Tile, gid| {
            let stamp = match stamps.entry(gid) {
                Entry::Occupied(stamp) => stamp.into_mut(),
                Entry::Vacant(slot) => {
                    slot.insert(self.cell_stamp(layer, gid, offset).map_err(|cause| layer.element.error(cause))?)
                }
            };
            let at = Tile::new(at.x + shift.x, at.y + shift.y, self.z);
            let painted = stamp.iter().try_for_each(|(ink, cover)| canvas.paint(*ink, cover, at));
            painted.map_err(|cause| layer.element.error(cause))
        };
        layer.chunks.iter().try_for_each(|chunk| chunk.for_each(&mut paint))
    }

    fn cell_stamp(&self, layer: &Layer<'_>, gid: u32, offset: DVec2) -> Result<TileStamp, String> {
        let Some(tile) = self.document.gids.tile(gid) else { return Ok(TileStamp::new()) };
        let size = if tile.tileset.fits_grid { self.grid.cell } else { tile.image_size(self.grid) };
        let top_left = self.grid.tile_anchor() + offset - size.with_x(0.0);
        let placement = TilePlacement {
            image_to_cells: self.grid.screen_to_cells() * tile.image_to_screen(self.grid, top_left, size),
            foot: DVec2::splat(0.5),
            window: Rect::default().widened(MOST_REACH + 1),
        };
        let thing = Thing { layer, object: None, tile: Some(&tile) };
        let stamp = self.tile_stamp(thing, &tile, &placement)?;
        let mut spans = stamp.iter().flat_map(|(_, cover)| &cover.spans);
        match spans.any(|(y, xs)| [*y, xs.start, xs.end - 1].iter().any(|cell| cell.abs() > MOST_REACH)) {
            true => Err(format!("{} reaches more than {MOST_REACH} cells from its own", thing.describe())),
            false => Ok(stamp),
        }
    }

    fn paint_objects(&self, layer: &Layer<'_>, canvas: &mut MapCanvas, warnings: &mut BTreeSet<String>) -> Result<()> {
        let to_cells = self.grid.screen_to_cells() * DAffine2::from_translation(layer.offset);
        for (PlacedObject { object, tile }, element) in &layer.objects {
            let thing = Thing { layer, object: Some(object), tile: tile.as_ref() };
            let stamp = match (&object.template_error, tile) {
                (Some(error), _) if thing.marking(self.rules) == Some(Marking::Wall) => Err(in_other_file(error)),
                (Some(error), _) => {
                    warnings.insert(format!("objects are left out, since their template is at fault: {error}"));
                    continue;
                }
                (None, Some(tile)) => match &object.geometry_error {
                    Some(error) => Err(error.clone()),
                    None => self.tile_stamp(thing, tile, &self.place(object, tile, to_cells, canvas.area())),
                },
                (None, None) => self.shape_stamp(thing, object, to_cells, canvas.area()),
            };
            for (ink, cover) in stamp.map_err(|cause| element.error(cause))? {
                canvas.paint(ink, &cover, Tile::new(0, 0, self.z)).map_err(|cause| element.error(cause))?;
            }
        }
        Ok(())
    }

    fn place(&self, object: &TiledObject, tile: &PlacedTile, to_cells: DAffine2, window: Rect) -> TilePlacement {
        let size = DVec2::select(object.size.cmpeq(DVec2::ZERO), tile.image_size(self.grid), object.size);
        let usual = DVec2::new(if self.grid.is_isometric { 0.5 } else { 0.0 }, 1.0);
        let pivot = self.grid.pixels_to_screen().transform_point2(object.position);
        let top_left = pivot - size * tile.tileset.alignment.unwrap_or(usual);
        let to_cells = to_cells * rotation(object.rotation, pivot);
        TilePlacement {
            image_to_cells: to_cells * tile.image_to_screen(self.grid, top_left, size),
            foot: to_cells.transform_point2(top_left + DVec2::new(size.x / 2.0, size.y - self.grid.cell.y / 2.0)),
            window,
        }
    }

    fn shape_stamp(
        &self,
        thing: Thing<'_>,
        object: &TiledObject,
        to_cells: DAffine2,
        window: Rect,
    ) -> Result<TileStamp, String> {
        let terrain = match thing.marking(self.rules) {
            Some(Marking::Wall) => Some(Paint::Wall),
            Some(Marking::Walkable) => Some(Paint::Floor),
            // A trigger that lies over a wall makes no hole in it.
            Some(Marking::NotSolid | Marking::Scenery) | None => None,
        };
        if let Some(error) = &object.geometry_error {
            let is_needed = terrain.is_some() || thing.cost(self.rules)?.is_some();
            return if is_needed { Err(error.clone()) } else { Ok(TileStamp::new()) };
        }
        let Some(outline) = object.outline(self.grid.pixels_to_screen()) else { return Ok(TileStamp::new()) };
        let (inks, outlines) = ([terrain, thing.cost(self.rules)?.map(Paint::Cost)], [outline.transformed(to_cells)]);
        Ok(inks.into_iter().flatten().map(|ink| (ink, Cover::of(&outlines, window))).collect())
    }

    fn tile_stamp(&self, thing: Thing<'_>, tile: &PlacedTile, placement: &TilePlacement) -> Result<TileStamp, String> {
        if let Some(error) = &tile.tileset.error {
            return Err(in_other_file(error));
        }
        let body = |ink| (ink, self.body(tile, placement));
        let mut stamp = TileStamp::new();
        stamp.extend((self.needs_ground && thing.object.is_none()).then(|| body(Paint::Ground)));
        stamp.extend(thing.cost(self.rules)?.map(|cost| body(Paint::Cost(cost))));
        let shapes = self.collision_shapes(tile, placement)?;
        stamp.extend(match thing.marking(self.rules) {
            Some(Marking::Walkable | Marking::NotSolid) => Some(body(Paint::Floor)),
            Some(Marking::Scenery) => None,
            Some(Marking::Wall) if shapes.is_empty() => Some(body(Paint::Wall)),
            Some(Marking::Wall) => Some((Paint::Wall, at_least_one_cell(&shapes, placement.window))),
            None => (!shapes.is_empty()).then(|| (Paint::Wall, Cover::of(&shapes, placement.window))),
        });
        Ok(stamp)
    }

    /// The cells that a tile stands on. Seen from the side, its image shows its height, so then it stands on one.
    fn body(&self, tile: &PlacedTile, placement: &TilePlacement) -> Cover {
        if !self.grid.is_top_down() {
            return Cover::cell_at(placement.foot, placement.window);
        }
        let to_cells = DAffine2::from_translation(DVec2::splat(TIE_BREAK)) * placement.image_to_cells;
        at_least_one_cell(&[Outline::rectangle(tile.image_size(self.grid)).transformed(to_cells)], placement.window)
    }

    /// In cells, and without those that say that they are no wall.
    fn collision_shapes(&self, tile: &PlacedTile, placement: &TilePlacement) -> Result<Vec<Outline>, String> {
        let mut outlines = Vec::new();
        for shape in tile.data().filter(|_| self.rules.tile_shapes != Some(false)).into_iter().flat_map(|it| &it.shapes)
        {
            if let Some(error) = &shape.template_error {
                return Err(in_other_file(error));
            }
            if let Some(error) = &shape.geometry_error {
                return Err(format!("in a shape of tile {} of {}: {error}", tile.id, quoted(&tile.tileset.name)));
            }
            if marks::marking(&shape.traits, self.rules).is_none_or(|marking| marking == Marking::Wall) {
                let outline = shape.outline(tile.shapes_to_image(self.grid));
                outlines.extend(outline.map(|outline| outline.transformed(placement.image_to_cells)));
            }
        }
        Ok(outlines)
    }
}

/// What `outlines` cover, or else the cell under their middle.
fn at_least_one_cell(outlines: &[Outline], window: Rect) -> Cover {
    let (cover, (low, high)) = (Cover::of(outlines, window), bounds(outlines));
    if cover.spans.is_empty() {
        Cover { cuts: cover.cuts, ..Cover::cell_at(low.midpoint(high), window) }
    } else {
        cover
    }
}
