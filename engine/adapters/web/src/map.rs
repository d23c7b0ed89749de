//! Maps.

use throng::scenario::city_of;
use throng::{Map, Rect, Terrain, Tile};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::arguments::CountArg;

/// The terrain that a simulation starts from. Terrains 0 to 127 are floors, and 128 to 255 are walls.
#[wasm_bindgen]
pub struct TileMap(pub(crate) Map);

#[wasm_bindgen]
impl TileMap {
    /// Open floor, by default in one layer.
    #[wasm_bindgen(constructor)]
    pub fn new(width: &CountArg, height: &CountArg, layers: Option<CountArg>) -> Result<TileMap> {
        Ok(TileMap(Map::new(width.get()?, height.get()?, layers.map_or(Ok(1), |layers| layers.get())?)?))
    }

    /// One layer from lines of letters: `.` is floor and `#` a wall.
    #[wasm_bindgen(js_name = fromAscii)]
    pub fn from_ascii(text: &str) -> Result<TileMap> {
        Ok(TileMap(Map::from_ascii(text)?))
    }

    /// From a terrain for each tile, row by row and layer by layer. `costs` has one from 1 to 255 for each.
    #[wasm_bindgen(js_name = fromTerrain)]
    pub fn from_terrain(
        width: &CountArg,
        height: &CountArg,
        terrain: &[u8],
        costs: Option<Vec<u8>>,
    ) -> Result<TileMap> {
        let (width, height, count) = (width.get()?, height.get()?, terrain.len() as u64);
        let layer_tiles = u64::from(width) * u64::from(height);
        if !count.is_multiple_of(layer_tiles) || costs.as_ref().is_some_and(|costs| costs.len() != terrain.len()) {
            return Err(JsError::new(
                "there must be a terrain for each tile of whole layers, and as many costs or none",
            ));
        }
        let layers = count.checked_div(layer_tiles).unwrap_or_default() as u32;
        let mut map = Map::new(width, height, layers)?;
        let last = Tile::new(width as i32 - 1, height as i32 - 1, layers as i32 - 1);
        for (index, tile) in Rect::new(Tile::default(), last).tiles().enumerate() {
            map.set_terrain(tile, Terrain::new(terrain[index]))?;
            map.set_cost(tile, costs.as_ref().map_or(1, |costs| costs[index]))?;
        }
        Ok(TileMap(map))
    }

    /// A generated city, with a side from 128 to 16,384.
    pub fn city(side: &CountArg) -> Result<TileMap> {
        Ok(TileMap(city_of(side.get()?)?))
    }
}
