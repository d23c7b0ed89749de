//! TMJ, TSJ, TJ and project files as the tree of elements that the same thing would be in XML.

use std::borrow::Cow;

use super::element::Element;
use crate::extras::scenario::editor::json::Json;
use crate::extras::scenario::error::Result;
use crate::extras::scenario::source::Source;

/// The root's tag is its `type`, or `usual` in a file from before Tiled 1.0.
pub fn parse<'a>(source: &'a Source, usual: &'static str) -> Result<Element<'a>> {
    let mut root = element(Json::root(source), usual)?;
    let kind = ["map", "tileset", "template", "world"].into_iter().find(|&kind| root.get("type") == Some(kind));
    root.tag = kind.unwrap_or(usual);
    // The kind of a file is not a class.
    root.attributes.retain(|(key, _)| key != "type");
    Ok(root)
}

fn empty<'a>(json: Json<'a>, tag: &'static str) -> Element<'a> {
    Element::new(json.source, json.offset(), tag)
}

fn element<'a>(json: Json<'a>, tag: &'static str) -> Result<Element<'a>> {
    let mut element = empty(json, tag);
    for (key, value) in json.object()?.members {
        add_member(&mut element, key, value)?;
    }
    if tag == "layer" {
        rename_layer(&mut element);
    }
    Ok(element)
}

fn add_member<'a>(parent: &mut Element<'a>, key: Cow<'a, str>, value: Json<'a>) -> Result<()> {
    const LISTS: [(&str, &str); 6] = [
        ("layers", "layer"),
        ("tilesets", "tileset"),
        ("tiles", "tile"),
        ("objects", "object"),
        ("chunks", "chunk"),
        ("propertyTypes", "propertytype"),
    ];
    const CHILDREN: [&str; 6] = ["tileoffset", "grid", "objectgroup", "object", "tileset", "text"];
    const FLAGS: [&str; 3] = ["ellipse", "capsule", "point"];

    let tag_among = |tags: &[&'static str]| tags.iter().copied().find(|&tag| tag == key);
    if ["tiles", "tileproperties"].contains(&&*key) && value.is_object() {
        add_tiles_by_id(parent, value, key == "tileproperties")?;
    } else if let Some((_, tag)) = LISTS.into_iter().find(|&(list, _)| list == key && value.is_list()) {
        for item in value.items()? {
            parent.children.push(element(item, tag)?);
        }
    } else if let Some(tag) = tag_among(&CHILDREN).filter(|_| value.is_object()) {
        parent.children.push(element(value, tag)?);
    } else if let Some(tag) = tag_among(&FLAGS) {
        parent.children.extend((value.text == "true").then(|| empty(value, tag)));
    } else if let Some(tag) = tag_among(&["polygon", "polyline"]) {
        parent.children.push(points(value, tag)?);
    } else if key == "properties" || key == "members" || (key == "value" && value.is_object()) {
        parent.children.push(properties(value)?);
    } else if key == "data" {
        parent.text = if value.is_list() { value.csv()?.into() } else { value.spelling()? };
        parent.attributes.push((key, if value.is_list() { "csv" } else { "base64" }.into()));
    } else {
        parent.attributes.push((key, value.spelling()?));
    }
    Ok(())
}

/// Before Tiled 1.2, tiles and their properties were two objects with ids as keys.
fn add_tiles_by_id<'a>(tileset: &mut Element<'a>, tiles: Json<'a>, are_properties: bool) -> Result<()> {
    for (id, value) in tiles.object()?.members {
        let mut tile = if are_properties { empty(value, "tile") } else { element(value, "tile")? };
        if are_properties {
            tile.children.push(properties(value)?);
        }
        tile.attributes.push(("id".into(), id));
        tileset.children.push(tile);
    }
    Ok(())
}

/// A list of properties, or an object of their values, as in a class and in files from before Tiled 1.2.
fn properties(json: Json<'_>) -> Result<Element<'_>> {
    let mut properties = empty(json, "properties");
    if json.is_list() {
        properties.children = json.items()?.into_iter().map(|item| element(item, "property")).collect::<Result<_>>()?;
    } else if json.is_object() {
        for (name, value) in json.object()?.members {
            let mut property = empty(value, "property");
            property.attributes.push(("name".into(), name));
            add_member(&mut property, "value".into(), value)?;
            properties.children.push(property);
        }
    }
    Ok(properties)
}

fn points<'a>(json: Json<'a>, tag: &'static str) -> Result<Element<'a>> {
    let (mut element, mut points) = (empty(json, tag), String::new());
    for point in json.items()? {
        let point = point.object()?;
        points.extend([&*point.required("x")?.spelling()?, ",", &point.required("y")?.spelling()?, " "]);
    }
    element.attributes.push(("points".into(), points.into()));
    Ok(element)
}

/// JSON has a layer's kind in `type`, and no element around its tiles.
fn rename_layer(layer: &mut Element<'_>) {
    layer.tag = match layer.get("type") {
        Some("tilelayer") => "layer",
        Some("objectgroup") => "objectgroup",
        Some("group") => "group",
        Some("imagelayer") => "imagelayer",
        _ => "unknownlayer",
    };
    layer.attributes.retain(|(key, _)| key != "type");
}
