//! The maps of level editors. A reader decides what each thing in its file means, and paints that on a [`MapCanvas`].
//!
//! [`MapCanvas`]: canvas::MapCanvas

mod canvas;
mod cover;
mod files;
mod json;
mod ldtk;
mod names;
mod tiled;

use self::json::Json;
use super::error::{Result, quoted};
use super::level::Level;
use super::options::TiledRules;
use super::source::Source;

/// Reads a file that begins as XML or JSON does.
pub(super) fn read(source: &Source, rules: &TiledRules) -> Result<Level> {
    if rules.floors.as_ref().is_some_and(Vec::is_empty) {
        return Err(source.origin.error("`floors` names no floor"));
    }
    if let Some((name, _)) = rules.cost_values.iter().flatten().find(|&&(_, cost)| cost == 0) {
        return Err(source.origin.error(names::bad_cost("0", &quoted(name))));
    }
    match Some(Json::root(source)).filter(|root| root.is_object()).map(Json::object).transpose()? {
        Some(root) if ldtk::is_ldtk(&root) => ldtk::read(root, rules),
        _ => tiled::read(source, rules),
    }
}
