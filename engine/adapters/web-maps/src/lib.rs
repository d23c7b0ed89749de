//! `throng/maps` for JavaScript. It is a module of its own, so that a game that reads no map files downloads no parser.

#![allow(missing_debug_implementations, reason = "no Rust program sees these types")]

use std::collections::BTreeMap;

use js_sys::{Array, Object, Uint8Array};
use serde::{Deserialize, Serialize};
use throng::scenario::{TiledRules, read_level_from};
use throng::{Map, Rect, Terrain, Tile};
use tsify::Tsify;
use wasm_bindgen::prelude::*;

/// What gives walls, costs and floors in a map of Tiled or LDtk. The manual's page on maps has the defaults.
#[derive(Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct MapRules {
    wall_layer: Option<String>,
    wall_property: Option<String>,
    wall_values: Option<Vec<String>>,
    tile_shapes: Option<bool>,
    cost_layer: Option<String>,
    cost_property: Option<String>,
    #[tsify(type = "Record<string, number>")]
    cost_values: Option<BTreeMap<String, u8>>,
    costs: Option<bool>,
    level: Option<String>,
    floors: Option<Vec<String>>,
}

impl From<MapRules> for TiledRules {
    fn from(given: MapRules) -> TiledRules {
        let mut rules = TiledRules::default();
        (rules.wall_layer, rules.wall_property) = (given.wall_layer, given.wall_property);
        (rules.wall_values, rules.tile_shapes) = (given.wall_values, given.tile_shapes);
        (rules.cost_layer, rules.cost_property) = (given.cost_layer, given.cost_property);
        (rules.cost_values, rules.costs) = (given.cost_values.map(Vec::from_iter), given.costs);
        (rules.level, rules.floors) = (given.level, given.floors);
        rules
    }
}

/// What was found in a file. `TileMap.fromTerrain` takes its first four.
#[derive(Serialize, Tsify)]
struct Level {
    width: u32,
    height: u32,
    /// Row by row, and layer by layer.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array")]
    terrain: Uint8Array,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array")]
    costs: Uint8Array,
    /// The editor's coordinates of the first tile. Only an infinite map has others than 0, 0.
    origin: (i32, i32),
    /// What may not have been read as its author meant.
    warnings: Vec<String>,
}

/// Reads a map of Tiled, LDtk, Moving AI or plain letters. `files` has the bytes of the map, under `name`, and of the
/// tilesets, templates, projects and levels that it uses.
#[wasm_bindgen(js_name = readLevel, unchecked_return_type = "Level")]
pub fn read_level(
    name: &str,
    #[wasm_bindgen(unchecked_param_type = "Record<string, Uint8Array>")] files: &Object,
    #[wasm_bindgen(unchecked_optional_param_type = "MapRules")] rules: JsValue,
) -> Result<JsValue, JsError> {
    let file = |entry: Array| Some((entry.get(0).as_string()?, entry.get(1).dyn_ref::<Uint8Array>()?.to_vec()));
    let entries = files.is_object().then(|| Object::entries(files));
    let files: Option<Vec<_>> = entries.and_then(|all| all.iter().map(|it| file(it.unchecked_into())).collect());
    let files = files.ok_or_else(|| JsError::new("`files` must have a Uint8Array for each name"))?;
    // By way of a generic value, which notices a misspelt key.
    let rules: Option<MapRules> = serde_wasm_bindgen::from_value::<serde_value::Value>(rules)?.deserialize_into()?;

    let level = read_level_from(name, files, &rules.unwrap_or_default().into())?;
    let map = &level.map;
    let tiles =
        Rect::new((0, 0, 0), (map.width() as i32 - 1, map.height() as i32 - 1, map.layers() as i32 - 1)).tiles();
    let bytes =
        |read: fn(&Map, Tile) -> Option<u8>| tiles.clone().filter_map(|tile| read(map, tile)).collect::<Vec<_>>();
    Ok(serde_wasm_bindgen::to_value(&Level {
        width: map.width(),
        height: map.height(),
        terrain: bytes(|map, tile| map.terrain(tile).map(Terrain::get))[..].into(),
        costs: bytes(|map, tile| map.cost(tile))[..].into(),
        origin: (level.origin.x, level.origin.y),
        warnings: level.warnings,
    })?)
}
