//! TMX, TSX and TX files as a tree of elements.

use std::borrow::Cow;
use std::fmt::Display;

use quick_xml::XmlVersion;
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesStart, Event};

use super::element::{Element, MAX_DEPTH};
use crate::extras::scenario::error::Result;
use crate::extras::scenario::source::Source;

pub fn parse(source: &Source) -> Result<Element<'_>> {
    let mut reader = quick_xml::Reader::from_str(&source.text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut open: Vec<Element<'_>> = Vec::new();
    loop {
        let offset = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| {
            source.origin_of(reader.error_position() as usize).error(format!("not valid XML: {error}"))
        })?;
        match (event, open.last_mut()) {
            (Event::Start(tag), _) => {
                let element = begin(source, offset, &tag)?;
                if open.len() > MAX_DEPTH {
                    return Err(element.error(format!("elements are nested more than {MAX_DEPTH} deep")));
                }
                open.push(element);
            }
            (Event::End(_), Some(_)) => {
                let element = open.pop().expect("an element is open");
                let Some(parent) = open.last_mut() else { return Ok(element) };
                adopt(parent, element);
            }
            (Event::Text(text), Some(element)) => append(element, text.into_inner()),
            (Event::CData(text), Some(element)) => append(element, text.into_inner()),
            // Some writers spell line ends this way.
            (Event::GeneralRef(entity), Some(element)) => {
                let letter = entity.resolve_char_ref().ok().flatten();
                append(element, letter.map_or_else(|| format!("&{};", &*entity), String::from).into());
            }
            (Event::Eof, Some(element)) => return Err(element.error("the file ends before this element does")),
            (Event::Eof, None) => return Err(source.origin.error("not valid XML: it has no element")),
            _ => {}
        }
    }
}

fn begin<'a>(source: &'a Source, offset: usize, tag: &BytesStart<'_>) -> Result<Element<'a>> {
    let invalid = |error: &dyn Display| source.origin_of(offset).error(format!("not valid XML: {error}"));
    // What the event lends lives only as long as the event, so the tag is taken from the text, after its `<`.
    let (written, name_len) = (&source.text[offset + 1..][..tag.len()], tag.name().0.len());
    let mut element = Element::new(source, offset, &written[..name_len]);
    for attribute in Attributes::new(written, name_len) {
        let attribute = attribute.map_err(|error| invalid(&error))?;
        // A bare `&` is taken as it stands.
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value);
        element.attributes.push((attribute.key.0.into(), value));
    }
    Ok(element)
}

fn append<'a>(element: &mut Element<'a>, text: Cow<'a, str>) {
    if text.trim().is_empty() {
        return;
    }
    if element.text.is_empty() { element.text = text } else { element.text.to_mut().push_str(&text) }
}

/// A layer's `<tile>` elements become CSV, since there may be millions.
fn adopt<'a>(parent: &mut Element<'a>, mut child: Element<'a>) {
    if child.tag == "tile" && ["data", "chunk"].contains(&parent.tag) {
        parent.text.to_mut().extend([child.get("gid").unwrap_or("0"), ","]);
    } else {
        child.attributes.shrink_to_fit();
        parent.children.push(child);
    }
}
