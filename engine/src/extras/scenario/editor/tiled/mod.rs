//! Tiled's maps, tilesets and templates, in XML or in JSON.
//!
//! Either syntax is parsed into one tree of [`Element`]s with TMX's names. `document` reads from that tree the little
//! that throng needs, `marks` says what its names and properties mean, and `paint` puts them on the canvas.
//!
//! [`Element`]: element::Element

mod classes;
mod data;
mod document;
mod element;
mod from_json;
mod from_xml;
mod grid;
mod marks;
mod object;
mod paint;
mod reader;
mod tileset;

use self::document::Document;
use self::element::Element;
use super::json::Json;
use crate::extras::scenario::error::{Result, quoted};
use crate::extras::scenario::level::Level;
use crate::extras::scenario::options::TiledRules;
use crate::extras::scenario::source::Source;

pub fn read(source: &Source, rules: &TiledRules) -> Result<Level> {
    let root = parse(source, "map")?;
    let document = Document::read(&root)?;
    marks::check_names(&document, rules).map_err(|cause| source.origin.error(cause))?;
    let level = paint::paint(&document, rules)?;
    Ok(Level { files: document.files, ..level })
}

/// The tree of a file that must hold a `map`, a `tileset` or a `template`.
fn parse<'a>(source: &'a Source, kind: &'static str) -> Result<Element<'a>> {
    let root = if Json::root(source).is_object() { from_json::parse(source, kind)? } else { from_xml::parse(source)? };
    match root.tag {
        tag if tag == kind => Ok(root),
        tag => Err(root.error(format!("expected a {kind} of Tiled, not {}", quoted(tag)))),
    }
}
