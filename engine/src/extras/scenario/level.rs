//! A map as it was read from a file, with its place in the editor's coordinates.

use std::path::PathBuf;

use crate::{Map, Terrain, Tile};

/// What [`read_level`](super::read_level) found in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// The terrain and costs.
    pub map: Map,
    /// The editor's coordinates of the map's tile `(0, 0)`. An infinite map may begin anywhere, and a world cannot.
    pub origin: Tile,
    /// Whether the editor gives the map no size, so that it is only as large as what is drawn.
    pub is_infinite: bool,
    /// Every file that was read: the map's own, and then its tilesets, templates, project and external levels.
    pub files: Vec<PathBuf>,
    /// What may not have been read as its author meant, in words for people.
    pub warnings: Vec<String>,
}

impl Level {
    pub(super) fn new(map: Map) -> Level {
        Level { map, origin: Tile::default(), is_infinite: false, files: Vec::new(), warnings: Vec::new() }
    }

    /// The tile of the map, and of a simulation built from it, that the editor calls `tile`.
    pub fn to_world(&self, tile: impl Into<Tile>) -> Tile {
        tile.into().offset(self.origin.x.saturating_neg(), self.origin.y.saturating_neg())
    }

    /// What the editor calls a tile of the map.
    pub fn to_editor(&self, tile: impl Into<Tile>) -> Tile {
        tile.into().offset(self.origin.x, self.origin.y)
    }

    /// The terrain at the editor's coordinates.
    pub(super) fn terrain(&self, tile: Tile) -> Option<Terrain> {
        self.map.terrain(self.to_world(tile))
    }
}
