//! Tilesets, and where a tile's image and collision shapes land when Tiled draws it.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2};

use super::classes::Traits;
use super::element::Element;
use super::grid::TiledGrid;
use super::object::TiledObject;
use crate::extras::scenario::error::Result;

const FLIPPED_HORIZONTALLY: u32 = 1 << 31;
const FLIPPED_VERTICALLY: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
/// The fourth turns hexagons. It stays set in a map whose orientation was changed.
const FLIP_BITS: u32 = 0xF << 28;

#[derive(Debug, Default)]
pub struct Tileset {
    pub name: String,
    pub traits: Traits,
    /// Only those that the file says something about.
    pub tiles: BTreeMap<u32, TileData>,
    /// Why the file could not be read. That matters only if the map uses a tile of it.
    pub error: Option<String>,
    tile_size: Option<DVec2>,
    offset: DVec2,
    /// The point of a tile object's image that is at its position, in shares of its size.
    pub alignment: Option<DVec2>,
    /// Whether tile layers draw its tiles at the size of a cell.
    pub fits_grid: bool,
    keeps_aspect: bool,
    /// The cell on which collision shapes were drawn, if that is a diamond.
    isometric_cell: Option<DVec2>,
}

/// An object of a layer or a template. Unlike a collision shape, it can show a tile.
#[derive(Clone, Debug, Default)]
pub struct PlacedObject {
    pub object: TiledObject,
    pub tile: Option<PlacedTile>,
}

#[derive(Debug, Default)]
pub struct TileData {
    pub traits: Traits,
    /// In a collection of images, each tile has its own.
    pub size: Option<DVec2>,
    pub shapes: Vec<TiledObject>,
}

impl Tileset {
    /// All but its traits and tiles.
    pub fn with_geometry_of(element: &Element<'_>) -> Result<Tileset> {
        let tile_size = element.size("tilewidth", "tileheight");
        let grid = element.child("grid").filter(|grid| grid.get("orientation") == Some("isometric"));
        Ok(Tileset {
            name: element.get("name").unwrap_or_default().to_owned(),
            tile_size,
            offset: element.child("tileoffset").map_or(Ok(DVec2::ZERO), |offset| offset.point("x", "y"))?,
            alignment: element.get("objectalignment").filter(|&name| name != "unspecified").map(alignment),
            fits_grid: element.get("tilerendersize") == Some("grid"),
            keeps_aspect: element.get("fillmode") == Some("preserve-aspect-fit"),
            isometric_cell: grid.and_then(|grid| grid.size("width", "height").or(tile_size)),
            ..Tileset::default()
        })
    }

    pub fn unreadable(error: String) -> Tileset {
        Tileset { error: Some(error), ..Tileset::default() }
    }
}

fn alignment(name: &str) -> DVec2 {
    let share = |start, end| 0.5 * (1.0 - f64::from(name.contains(start)) + f64::from(name.contains(end)));
    DVec2::new(share("left", "right"), share("top", "bottom"))
}

/// The size that a `tile` element gives: of its part of an image, or else of the image.
pub fn tile_size(tile: &Element<'_>) -> Option<DVec2> {
    let image = || tile.child("image")?.size("width", "height");
    tile.size("width", "height").or_else(image).or_else(|| tile.size("imagewidth", "imageheight"))
}

/// The tilesets of a map or a template, by their first gids.
#[derive(Debug, Default)]
pub struct Gids(pub BTreeMap<u32, Rc<Tileset>>);

impl Gids {
    /// A gid below all tilesets is a tile about which nothing is known.
    pub fn tile(&self, gid: u32) -> Option<PlacedTile> {
        let number = Some(gid & !FLIP_BITS).filter(|&number| number != 0)?;
        let found = self.0.range(..=number).next_back();
        let (first, tileset) = found.map_or_else(|| (1, Rc::default()), |(&first, tileset)| (first, tileset.clone()));
        Some(PlacedTile { tileset, id: number - first, flips: gid & FLIP_BITS })
    }
}

/// A tile in a cell or an object.
#[derive(Clone, Debug)]
pub struct PlacedTile {
    pub tileset: Rc<Tileset>,
    pub id: u32,
    flips: u32,
}

impl PlacedTile {
    pub fn data(&self) -> Option<&TileData> {
        self.tileset.tiles.get(&self.id)
    }

    pub fn image_size(&self, grid: &TiledGrid) -> DVec2 {
        self.data().and_then(|tile| tile.size).or(self.tileset.tile_size).unwrap_or(grid.cell)
    }

    /// From the image's pixels to the screen, when it is drawn at `size` from the corner `top_left`.
    pub fn image_to_screen(&self, grid: &TiledGrid, top_left: DVec2, size: DVec2) -> DAffine2 {
        let image = self.image_size(grid);
        let scale = if self.tileset.keeps_aspect { DVec2::splat((size / image).min_element()) } else { size / image };
        let mut centre = top_left + size / 2.0 + self.tileset.offset * scale;
        let mut matrix = DMat2::from_diagonal(scale);
        if self.flips & FLIPPED_DIAGONALLY != 0 {
            matrix = DMat2::from_cols(DVec2::Y, DVec2::X) * matrix;
            // The sides change places, and the bottom left corner stays.
            centre += (size.y - size.x) / 2.0;
        }
        let sign = |flip| if self.flips & flip == 0 { 1.0 } else { -1.0 };
        matrix = DMat2::from_diagonal(DVec2::new(sign(FLIPPED_HORIZONTALLY), sign(FLIPPED_VERTICALLY))) * matrix;
        DAffine2::from_mat2_translation(matrix, centre - matrix * image / 2.0)
    }

    /// From the pixels of its collision shapes to those of its image.
    pub fn shapes_to_image(&self, grid: &TiledGrid) -> DAffine2 {
        let Some(cell) = self.tileset.isometric_cell else { return DAffine2::IDENTITY };
        let top_of_diamond = DVec2::new(cell.x / 2.0, self.image_size(grid).y - cell.y);
        DAffine2::from_translation(top_of_diamond) * TiledGrid::isometric(cell).pixels_to_screen()
    }
}
