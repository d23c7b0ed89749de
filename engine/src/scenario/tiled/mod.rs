//! Tiled's TMX maps, read through the `tiled` crate.

mod vet;

use std::io::{self, Cursor};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use ::tiled::{ChunkData, Layer, LayerTile, LayerType, Loader, Properties, PropertyValue, TileLayer};

use super::error::{Cause, Result, ScenarioError, quoted};
use super::options::TiledRules;
use super::source::Source;
use crate::{Map, Rect, Terrain, Tile};

const WALL_LAYERS: [&str; 6] = ["wall", "walls", "collision", "collisions", "obstacle", "obstacles"];
const WALL_PROPERTIES: [&str; 4] = ["wall", "solid", "collides", "blocked"];

pub(super) fn parse(source: &Source, path: &Path, rules: &TiledRules) -> Result<Map> {
    let tmx = load(source, path)?;
    let mut sheets = Vec::new();
    collect_sheets(tmx.layers(), &[], &mut sheets);
    convert(&tmx, &sheets, rules).map_err(|cause| source.origin.error(cause))
}

fn load(source: &Source, path: &Path) -> Result<::tiled::Map> {
    let text = vet::vetted(source)?;
    let read = |wanted: &Path| {
        let text = if wanted == path { Ok(text.clone()) } else { Source::read(wanted).and_then(|it| vet::vetted(&it)) };
        text.map(Cursor::new).map_err(io::Error::other)
    };
    // Vetting forestalls the crate's known panics. This keeps any other from taking a game down.
    match panic::catch_unwind(AssertUnwindSafe(|| Loader::with_reader(read).load_tmx_map(path))) {
        Ok(Ok(tmx)) => Ok(tmx),
        Ok(Err(error)) => Err(explain(source, error)),
        Err(_) => Err(source.origin.error("the Tiled reader panicked")),
    }
}

fn explain(source: &Source, error: ::tiled::Error) -> ScenarioError {
    source.origin.error(match error {
        ::tiled::Error::ResourceLoadingError { err, .. } => format!("in a file that it uses: {err}"),
        error => format!("not a valid Tiled map: {error}"),
    })
}

/// A tile layer, taken out of its groups.
struct Sheet<'map> {
    tiles: TileLayer<'map>,
    /// The layer itself, then its groups from the inside out.
    lineage: Vec<Layer<'map>>,
}

impl<'map> Sheet<'map> {
    fn is_named(&self, name: &str) -> bool {
        self.lineage.iter().any(|layer| layer.name.trim().eq_ignore_ascii_case(name.trim()))
    }

    /// The rectangles in which it stores tiles.
    fn extents(&self) -> Vec<Rect> {
        let extent =
            |x: i32, y: i32, width: u32, height: u32| Rect::new((x, y), (x + width as i32 - 1, y + height as i32 - 1));
        let (width, height) = (ChunkData::WIDTH, ChunkData::HEIGHT);
        match &self.tiles {
            TileLayer::Finite(layer) => vec![extent(0, 0, layer.width(), layer.height())],
            TileLayer::Infinite(layer) => {
                layer.chunks().map(|((x, y), _)| extent(x * width as i32, y * height as i32, width, height)).collect()
            }
        }
    }

    /// The property of a tile, or else of the layer or a group around it.
    fn property(&self, tile: &LayerTile<'map>, name: &str) -> Option<PropertyValue> {
        let own = tile.get_tile().and_then(|tile| find(&tile.properties, name).cloned());
        own.or_else(|| self.lineage.iter().find_map(|layer| find(&layer.properties, name)).cloned())
    }
}

fn find<'a>(properties: &'a Properties, name: &str) -> Option<&'a PropertyValue> {
    // The least key, so that the hash map's order cannot decide between `Cost` and `cost`.
    let matches = properties.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
    matches.min_by_key(|&(key, _)| key).map(|(_, value)| value)
}

fn collect_sheets<'map>(layers: impl Iterator<Item = Layer<'map>>, groups: &[Layer<'map>], out: &mut Vec<Sheet<'map>>) {
    for layer in layers {
        let lineage = [&[layer], groups].concat();
        match layer.layer_type() {
            LayerType::Tiles(tiles) => out.push(Sheet { tiles, lineage }),
            LayerType::Group(group) => collect_sheets(group.layers(), &lineage, out),
            _ => {}
        }
    }
}

fn convert(tmx: &::tiled::Map, sheets: &[Sheet<'_>], rules: &TiledRules) -> Result<Map, Cause> {
    check_names(tmx, sheets, rules)?;
    let stored = sheets.iter().flat_map(Sheet::extents).reduce(|all, it| all.including(it.low()).including(it.high()));
    let (corner, width, height) = match stored.filter(|_| tmx.infinite()) {
        Some(all) => (all.low(), all.high().x.abs_diff(all.low().x) + 1, all.high().y.abs_diff(all.low().y) + 1),
        None => (Tile::default(), tmx.width, tmx.height),
    };
    let mut map = Map::new(width, height, 1)?;
    for sheet in sheets {
        for at in sheet.extents().into_iter().flat_map(Rect::tiles) {
            let on_map = at.offset(-corner.x, -corner.y);
            let Some(tile) = map.terrain(on_map).and_then(|_| sheet.tiles.get_tile(at.x, at.y)) else { continue };
            if is_wall(sheet, &tile, rules) {
                map.set_terrain(on_map, Terrain::WALL)?;
            }
            if let Some(cost) = cost(sheet, &tile, rules)? {
                map.set_cost(on_map, cost)?;
            }
        }
    }
    Ok(map)
}

/// A misspelt name would otherwise give a map without walls.
fn check_names(tmx: &::tiled::Map, sheets: &[Sheet<'_>], rules: &TiledRules) -> Result<(), String> {
    for name in [&rules.wall_layer, &rules.cost_layer].into_iter().flatten() {
        if !sheets.iter().any(|sheet| sheet.is_named(name)) {
            let names: Vec<_> = sheets.iter().map(|sheet| quoted(&sheet.lineage[0].name)).collect();
            let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            return Err(format!("no tile layer is named {}: the map has {names}", quoted(name)));
        }
    }
    for name in [&rules.wall_property, &rules.cost_property].into_iter().flatten() {
        let mut tiles = tmx.tilesets().iter().flat_map(|tileset| tileset.tiles());
        let mut layers = sheets.iter().flat_map(|sheet| &sheet.lineage);
        if !tiles.any(|(_, tile)| find(&tile.properties, name).is_some())
            && !layers.any(|layer| find(&layer.properties, name).is_some())
        {
            return Err(format!("no tile or layer has the property {}", quoted(name)));
        }
    }
    Ok(())
}

fn is_wall<'map>(sheet: &Sheet<'map>, tile: &LayerTile<'map>, rules: &TiledRules) -> bool {
    let flag = |name: &str| sheet.property(tile, name).map(|value| is_true(&value));
    let by_layer = match &rules.wall_layer {
        Some(name) => sheet.is_named(name),
        None => WALL_LAYERS.iter().any(|name| sheet.is_named(name)),
    };
    by_layer
        || match &rules.wall_property {
            Some(name) => flag(name) == Some(true),
            None => WALL_PROPERTIES.iter().any(|name| flag(name) == Some(true)) || flag("walkable") == Some(false),
        }
}

fn is_true(value: &PropertyValue) -> bool {
    match value {
        PropertyValue::BoolValue(flag) => *flag,
        PropertyValue::StringValue(text) => !["", "0", "false", "no"].contains(&text.trim().to_lowercase().as_str()),
        other => number(other) != Some(0.0),
    }
}

fn number(value: &PropertyValue) -> Option<f64> {
    match value {
        PropertyValue::IntValue(number) => Some(f64::from(*number)),
        PropertyValue::FloatValue(number) => Some(f64::from(*number)),
        PropertyValue::StringValue(text) => text.trim().parse().ok(),
        _ => None,
    }
}

fn cost<'map>(sheet: &Sheet<'map>, tile: &LayerTile<'map>, rules: &TiledRules) -> Result<Option<u8>, String> {
    let name = rules.cost_property.as_deref().unwrap_or("cost");
    let cost = match (&rules.cost_layer, sheet.property(tile, name)) {
        (Some(layer), _) if !sheet.is_named(layer) => return Ok(None),
        (_, Some(value)) => number(&value),
        (Some(_), None) => Some(f64::from(tile.id()) + 1.0),
        (None, None) => return Ok(None),
    };
    match cost {
        Some(cost @ 1.0..=255.0) if cost.fract() == 0.0 => Ok(Some(cost as u8)),
        _ => {
            let (id, tileset, layer) = (tile.id(), quoted(&tile.get_tileset().name), quoted(&sheet.lineage[0].name));
            Err(format!("the cost of tile {id} of {tileset}, in layer {layer}, must be a whole number from 1 to 255"))
        }
    }
}
