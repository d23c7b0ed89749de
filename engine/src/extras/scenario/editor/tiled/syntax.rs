//! Tells XML from JSON.

use super::element::Element;
use super::{from_json, from_xml};
use crate::extras::scenario::editor::json::Json;
use crate::extras::scenario::error::{Result, quoted};
use crate::extras::scenario::source::Source;

/// The tree of a file that must hold a `map`, a `tileset` or a `template`.
pub fn parse<'a>(source: &'a Source, kind: &'static str) -> Result<Element<'a>> {
    let root = if Json::root(source).is_object() { from_json::parse(source, kind)? } else { from_xml::parse(source)? };
    match root.tag {
        tag if tag == kind => Ok(root),
        tag => Err(root.error(format!("expected a {kind} of Tiled, not {}", quoted(tag)))),
    }
}
