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
mod syntax;
mod tileset;

use self::document::Document;
use crate::extras::scenario::error::Result;
use crate::extras::scenario::level::Level;
use crate::extras::scenario::options::TiledRules;
use crate::extras::scenario::source::Source;

pub fn read(source: &Source, rules: &TiledRules) -> Result<Level> {
    let root = syntax::parse(source, "map")?;
    let document = Document::read(&root)?;
    marks::check_names(&document, rules).map_err(|cause| source.origin.error(cause))?;
    let level = paint::paint(&document, rules)?;
    Ok(Level { files: document.files, ..level })
}
