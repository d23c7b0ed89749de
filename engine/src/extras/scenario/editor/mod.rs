//! The maps of level editors. A reader decides what each thing in its file means, and paints that on a [`Canvas`].
//!
//! [`Canvas`]: canvas::Canvas

mod canvas;
mod cover;
mod json;
mod ldtk;
mod names;
mod tiled;

use std::fmt::Display;
use std::path::{Path, PathBuf};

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

/// Reads a file that a map refers to, and adds it to `files`.
fn open(path: &Path, files: &mut Vec<PathBuf>) -> Result<Source> {
    let source = Source::read(path)?;
    if !files.iter().any(|file| file == path) {
        files.push(path.to_owned());
    }
    Ok(source)
}

fn in_other_file(error: impl Display) -> String {
    format!("in a file that it uses: {error}")
}
