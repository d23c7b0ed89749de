//! A world's terrain as plain data, before a simulation is built from it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Tile;

pub(crate) const MAX_SIDE: u32 = 32_768;
const MAX_LAYERS: u32 = 1_024;
const MAX_TILES: u64 = 1 << 30;
/// A simulation stores whole chunks of this side, so the tile limit counts them whole.
const CHUNK_SIDE: u32 = throng_primitives::CHUNK_SIDE as u32;

/// A kind of terrain: one of 128 floors or 128 walls. A game gives the numbers their meaning.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Terrain(pub(crate) u8);

impl Terrain {
    /// Plain ground, which is `floor(0)`.
    pub const FLOOR: Terrain = Terrain::floor(0);
    /// A plain wall, which is `wall(0)`.
    pub const WALL: Terrain = Terrain::wall(0);

    const WALL_BIT: u8 = 0x80;

    /// The floor with this number. Numbers are below 128: the top bit is ignored.
    pub const fn floor(number: u8) -> Terrain {
        Terrain(number & !Self::WALL_BIT)
    }

    /// The wall with this number. Numbers are below 128: the top bit is ignored.
    pub const fn wall(number: u8) -> Terrain {
        Terrain(number | Self::WALL_BIT)
    }

    /// The kind whose [byte](Self::get) this is.
    pub const fn new(byte: u8) -> Terrain {
        Terrain(byte)
    }

    /// Whether this is one of the walls.
    pub const fn is_wall(self) -> bool {
        self.0 & Self::WALL_BIT != 0
    }

    /// The kind as a byte: its number, plus 128 for a wall.
    pub const fn get(self) -> u8 {
        self.0
    }

    fn from_letter(letter: char) -> Option<Terrain> {
        match letter {
            '.' | 'G' | 'S' | 'E' => Some(Terrain::FLOOR),
            '#' | '@' | 'O' | 'T' | 'W' => Some(Terrain::WALL),
            _ => None,
        }
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Terrain::{}({})", if self.is_wall() { "wall" } else { "floor" }, self.0 & !Self::WALL_BIT)
    }
}

/// Why a [`Map`] could not be made or changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// A side or the number of layers is zero.
    #[error("the map is empty")]
    Empty,
    /// The size is beyond the limits of [`Map::new`].
    #[error(
        "a map of {width} x {height} x {layers} tiles is too large: \
         the limits are {MAX_SIDE} tiles a side, {MAX_LAYERS} layers and {MAX_TILES} tiles"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The columns asked for.
        width: u32,
        /// The rows asked for.
        height: u32,
        /// The layers asked for.
        layers: u32,
    },
    /// A row is longer or shorter than the first.
    #[error("the row that starts at {start} has {found} tiles, but the first row has {expected}")]
    #[non_exhaustive]
    RaggedRow {
        /// The row's first tile.
        start: Tile,
        /// The row's length.
        found: usize,
        /// The first row's length.
        expected: usize,
    },
    /// A layer has more or fewer rows than the first.
    #[error("layer {layer} has {found} rows, but layer 0 has {expected}")]
    #[non_exhaustive]
    RaggedLayer {
        /// The layer.
        layer: usize,
        /// Its number of rows.
        found: usize,
        /// The first layer's number of rows.
        expected: usize,
    },
    /// A character stands for no terrain.
    #[error("unknown tile letter {letter:?} at {at}: floor is one of . G S E, and a wall one of # @ O T W")]
    #[non_exhaustive]
    UnknownLetter {
        /// Where it is.
        at: Tile,
        /// The character.
        letter: char,
    },
    /// The tile is not on the map.
    #[error("{0} is outside the map")]
    Outside(Tile),
    /// A cost of zero was given for this tile.
    #[error("the cost of {0} must be from 1 to 255")]
    ZeroCost(Tile),
}

/// A dense grid of terrain and walking costs, in one or more layers.
///
/// ```
/// use throng::{Map, Terrain};
///
/// let mut map = Map::from_ascii("..#\n...")?;
/// map.set_cost((1, 1), 4)?;
/// assert_eq!(map.terrain((2, 0)), Some(Terrain::WALL));
/// # Ok::<(), throng::MapError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Map {
    width: u32,
    height: u32,
    layers: u32,
    terrain: Vec<Terrain>,
    costs: Vec<u8>,
}

impl Map {
    /// A map of plain floor at cost 1.
    ///
    /// A side may be up to 32,768 tiles and there may be 1,024 layers, within 2³⁰ tiles in all when the sides are
    /// rounded up to a multiple of 32.
    ///
    /// # Errors
    /// [`MapError::Empty`] or [`MapError::TooLarge`].
    pub fn new(width: u32, height: u32, layers: u32) -> Result<Map, MapError> {
        check_size(width, height, layers)?;
        let count = width as usize * height as usize * layers as usize;
        Ok(Map { width, height, layers, terrain: vec![Terrain::FLOOR; count], costs: vec![1; count] })
    }

    /// A map of one layer, from a line of letters for each row.
    ///
    /// `.`, `G`, `S` and `E` are floor; `#`, `@`, `O`, `T` and `W` are walls. Blank lines and the spaces around a row
    /// are ignored.
    ///
    /// # Errors
    /// If a letter is unknown, the rows differ in length, or as for [`new`](Self::new).
    pub fn from_ascii(text: &str) -> Result<Map, MapError> {
        Map::from_layers([text])
    }

    /// A map from one text like that of [`Map::from_ascii`] for each layer, from z = 0 up.
    ///
    /// # Errors
    /// If the layers differ in size, or as for [`from_ascii`](Self::from_ascii).
    pub fn from_layers(layers: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Map, MapError> {
        let texts: Vec<_> = layers.into_iter().collect();
        let layers: Vec<Vec<&str>> = texts.iter().map(|text| ascii_rows(text.as_ref()).collect()).collect();
        let height = layers.first().map_or(0, Vec::len);
        let width = layers.first().and_then(|rows| rows.first()).map_or(0, |row| row.chars().count());
        let size = [width, height, layers.len()].map(|count| u32::try_from(count).unwrap_or(u32::MAX));
        check_size(size[0], size[1], size[2])?;

        // Grown row by row, so that a long first row cannot claim memory that the text does not fill.
        let mut terrain = Vec::new();
        for (z, rows) in layers.iter().enumerate() {
            if rows.len() != height {
                return Err(MapError::RaggedLayer { layer: z, found: rows.len(), expected: height });
            }
            for (y, row) in rows.iter().enumerate() {
                push_row(&mut terrain, row, Tile::new(0, y as i32, z as i32), width)?;
            }
        }
        let costs = vec![1; terrain.len()];
        Ok(Map { width: size[0], height: size[1], layers: size[2], terrain, costs })
    }

    /// The number of columns.
    pub const fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub const fn height(&self) -> u32 {
        self.height
    }

    /// The number of layers.
    pub const fn layers(&self) -> u32 {
        self.layers
    }

    /// The terrain of a tile, or `None` outside the map.
    pub fn terrain(&self, tile: impl Into<Tile>) -> Option<Terrain> {
        self.index(tile.into()).map(|index| self.terrain[index])
    }

    /// What routing charges for entering a tile, or `None` outside the map.
    pub fn cost(&self, tile: impl Into<Tile>) -> Option<u8> {
        self.index(tile.into()).map(|index| self.costs[index])
    }

    /// Changes the terrain of a tile.
    ///
    /// # Errors
    /// [`MapError::Outside`] if the tile is not on the map.
    pub fn set_terrain(&mut self, tile: impl Into<Tile>, terrain: Terrain) -> Result<(), MapError> {
        let tile = tile.into();
        let index = self.index(tile).ok_or(MapError::Outside(tile))?;
        self.terrain[index] = terrain;
        Ok(())
    }

    /// Changes the cost of a tile to a value from 1 to 255.
    ///
    /// # Errors
    /// [`MapError::Outside`] or [`MapError::ZeroCost`].
    pub fn set_cost(&mut self, tile: impl Into<Tile>, cost: u8) -> Result<(), MapError> {
        let tile = tile.into();
        let index = self.index(tile).ok_or(MapError::Outside(tile))?;
        if cost == 0 {
            return Err(MapError::ZeroCost(tile));
        }
        self.costs[index] = cost;
        Ok(())
    }

    /// The terrain and costs of row `y` in layer `z`, both of which must exist.
    pub(crate) fn row(&self, y: u32, z: u32) -> (&[Terrain], &[u8]) {
        assert!(y < self.height && z < self.layers, "row {y} of layer {z} is outside the map");
        let start = self.row_start(y, z);
        let span = start..start + self.width as usize;
        (&self.terrain[span.clone()], &self.costs[span])
    }

    /// The terrain of all tiles, by [`index`](Self::index).
    #[cfg(feature = "tiled")]
    pub(crate) fn terrain_mut(&mut self) -> &mut [Terrain] {
        &mut self.terrain
    }

    /// The costs of all tiles, none of which may be made 0.
    #[cfg(feature = "tiled")]
    pub(crate) fn costs_mut(&mut self) -> &mut [u8] {
        &mut self.costs
    }

    fn row_start(&self, y: u32, z: u32) -> usize {
        (z as usize * self.height as usize + y as usize) * self.width as usize
    }

    /// The place of a tile when they are counted by layer, row and column.
    pub(crate) fn index(&self, tile: Tile) -> Option<usize> {
        // Negative coordinates wrap to values beyond every limit.
        let (x, y, z) = (tile.x as u32, tile.y as u32, tile.z as u32);
        (x < self.width && y < self.height && z < self.layers).then(|| self.row_start(y, z) + x as usize)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Map { width, height, layers, .. } = self;
        f.debug_struct("Map").field("width", width).field("height", height).field("layers", layers).finish()
    }
}

/// Holds a world's size to the limits that [`Map::new`] states.
pub(crate) fn check_size(width: u32, height: u32, layers: u32) -> Result<(), MapError> {
    if width == 0 || height == 0 || layers == 0 {
        return Err(MapError::Empty);
    }
    let stored = |side: u32| u64::from(side.next_multiple_of(CHUNK_SIDE));
    let fits = width.max(height) <= MAX_SIDE
        && layers <= MAX_LAYERS
        && stored(width) * stored(height) * u64::from(layers) <= MAX_TILES;
    if fits { Ok(()) } else { Err(MapError::TooLarge { width, height, layers }) }
}

fn ascii_rows(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim).filter(|row| !row.is_empty())
}

fn push_row(terrain: &mut Vec<Terrain>, row: &str, start: Tile, width: usize) -> Result<(), MapError> {
    let before = terrain.len();
    for (x, letter) in (0..=i32::MAX).zip(row.chars()) {
        terrain.push(Terrain::from_letter(letter).ok_or(MapError::UnknownLetter { at: start.offset(x, 0), letter })?);
    }
    match terrain.len() - before {
        found if found == width => Ok(()),
        found => Err(MapError::RaggedRow { start, found, expected: width }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_become_terrain_whatever_the_spacing() {
        let map = Map::from_ascii("\u{feff}\r\n   .GSE. \r\n\r\n\t#@OTW\r").unwrap();
        assert_eq!((map.width(), map.height(), map.layers()), (5, 2, 1));
        assert_eq!(map.row(0, 0), (&[Terrain::FLOOR; 5][..], &[1; 5][..]));
        assert_eq!(map.row(1, 0).0, [Terrain::WALL; 5]);
    }

    #[test]
    fn malformed_text_names_the_place() {
        let ragged = MapError::RaggedRow { start: Tile::new(0, 1, 1), found: 1, expected: 2 };
        assert_eq!(Map::from_layers(["..\n..", "..\n."]), Err(ragged));
        assert_eq!(Map::from_layers([".\n.", "."]), Err(MapError::RaggedLayer { layer: 1, found: 1, expected: 2 }));
        assert_eq!(Map::from_ascii("..\n.é"), Err(MapError::UnknownLetter { at: Tile::new(1, 1, 0), letter: 'é' }));
        assert_eq!(Map::from_ascii(" \n"), Err(MapError::Empty));
    }

    #[test]
    fn sizes_are_held_to_the_limits() {
        assert_eq!(check_size(32_768, 32_768, 1), Ok(()));
        assert_eq!(check_size(1_024, 1_024, 1_024), Ok(()));
        for (width, height, layers) in [(32_769, 1, 1), (1, u32::MAX, 1), (1, 1, 1_025), (1_025, 1_000, 1_024)] {
            assert_eq!(Map::new(width, height, layers), Err(MapError::TooLarge { width, height, layers }));
        }
    }

    #[test]
    fn a_refused_change_leaves_the_map_alone() {
        let mut map = Map::new(3, 2, 2).unwrap();
        map.set_terrain((2, 1, 1), Terrain::wall(5)).unwrap();
        map.set_cost((2, 1, 1), 9).unwrap();
        let before = map.clone();
        assert_eq!(map.set_cost((2, 1, 1), 0), Err(MapError::ZeroCost(Tile::new(2, 1, 1))));
        assert_eq!(map.set_terrain((-1, 1), Terrain::WALL), Err(MapError::Outside(Tile::new(-1, 1, 0))));
        assert_eq!(map, before);
        assert_eq!((map.terrain((2, 1, 1)).map(Terrain::get), map.cost((2, 1, 1))), (Some(133), Some(9)));
        assert_eq!(map.terrain((3, 0)), None);
    }
}
