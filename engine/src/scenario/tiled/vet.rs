//! A pass over Tiled's XML before the `tiled` crate reads it.
//!
//! The crate trusts a layer's stated size, inflates without a bound, reports no lines, and does not read tiles that are
//! written as `<tile>` elements. This pass checks the sizes, names the line, and rewrites such tiles as CSV.

use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::events::{BytesStart, Event};

use crate::map::check_size;
use crate::scenario::error::{Cause, Result, quoted};
use crate::scenario::source::Source;

/// The crate recurses into groups.
const MAX_DEPTH: usize = 64;
/// Keeps sums of coordinates and of pixel sizes from overflowing.
const MAX_NUMBER: u32 = 1 << 24;

/// The text of a map or a tileset, safe for the crate to read.
pub(super) fn vetted(source: &Source) -> Result<String> {
    let mut reader = quick_xml::Reader::from_str(&source.text);
    reader.expand_empty_elements(true);
    let mut pass = Pass::default();
    loop {
        let start = reader.buffer_position();
        let event = reader
            .read_event()
            .map_err(|error| source.origin_of(reader.buffer_position()).error(format!("not valid XML: {error}")))?;
        let written = source.text.get(start..reader.buffer_position()).unwrap_or_default();
        let outcome = match event {
            // Objects count for nothing here, and their templates can be missing or name each other in a circle.
            Event::Start(tag) if tag.name().as_ref() == b"objectgroup" => {
                reader.read_to_end(tag.name()).map(drop).map_err(|error| format!("not valid XML: {error}").into())
            }
            Event::Start(tag) => pass.open(&tag, start),
            Event::End(tag) => pass.close(&String::from_utf8_lossy(tag.name().as_ref())),
            Event::Text(_) => pass.text(written),
            Event::CData(text) => pass.text(&quick_xml::escape::escape(&String::from_utf8_lossy(&text))),
            Event::Eof if pass.open_tags.is_empty() => return Ok(pass.out),
            Event::Eof => Err("the file ends before this element does".into()),
            _ => Ok(()),
        };
        outcome.map_err(|cause| source.origin_of(pass.open_tags.last().copied().unwrap_or(start)).error(cause))?;
    }
}

#[derive(Default)]
struct Pass {
    out: String,
    /// Where each element around the current place began.
    open_tags: Vec<usize>,
    /// Where in `out` the last start tag ends.
    last_start_end: usize,
    is_infinite: bool,
    /// How many tiles the current layer or chunk says it has.
    expected_tiles: u64,
    /// The tile margin of the current tileset, in pixels.
    margin: Option<u32>,
    data: Option<Data>,
}

/// A `<data>` element, with the content of the current layer or chunk.
struct Data {
    encoding: Option<String>,
    compression: Option<String>,
    content: String,
}

impl Pass {
    fn open(&mut self, tag: &BytesStart<'_>, offset: usize) -> Result<(), Cause> {
        self.open_tags.push(offset);
        if self.open_tags.len() > MAX_DEPTH {
            return Err(format!("elements are nested more than {MAX_DEPTH} deep").into());
        }
        let mut extra = "";
        match (tag.name().as_ref(), &mut self.data) {
            (b"map", _) => self.open_map(tag)?,
            (b"layer", _) if !self.is_infinite => self.expected_tiles = area(tag)?,
            (b"chunk", _) => {
                self.expected_tiles = area(tag)?;
                number(tag, "x").and(number(tag, "y"))?;
            }
            (b"tileset", _) => {
                number(tag, "tilewidth").and(number(tag, "spacing"))?;
                self.margin = number(tag, "margin")?;
            }
            (b"image", _) if number(tag, "width")?.is_some_and(|width| Some(width) < self.margin) => {
                return Err("the image is narrower than the tileset's margin".into());
            }
            (b"data", _) if self.expected_tiles > 0 || self.is_infinite => {
                let (encoding, compression) = (attribute(tag, "encoding")?, attribute(tag, "compression")?);
                extra = if encoding.is_none() { r#" encoding="csv""# } else { "" };
                self.data = Some(Data { encoding, compression, content: String::new() });
            }
            (b"tile", Some(data)) => {
                data.content += if data.content.is_empty() { "" } else { "," };
                data.content += attribute(tag, "gid")?.as_deref().unwrap_or("0");
                return Ok(());
            }
            _ => {}
        }
        self.out += &format!("<{}{extra}>", String::from_utf8_lossy(tag));
        self.last_start_end = self.out.len();
        Ok(())
    }

    fn open_map(&mut self, tag: &BytesStart<'_>) -> Result<(), Cause> {
        let orientation = attribute(tag, "orientation")?.ok_or("the map has no `orientation`")?;
        if !["orthogonal", "isometric", "oblique"].contains(&orientation.as_str()) {
            let (name, advice) = (quoted(&orientation), "tiles must form a grid: orthogonal, isometric or oblique");
            return Err(format!("the orientation {name} is not supported; {advice}").into());
        }
        self.is_infinite = attribute(tag, "infinite")?.is_some_and(|flag| flag == "1");
        if self.is_infinite { Ok(()) } else { area(tag).map(drop) }
    }

    fn text(&mut self, text: &str) -> Result<(), Cause> {
        match &mut self.data {
            Some(data) if data.encoding.as_deref() == Some("base64") => data.content.extend(text.split_whitespace()),
            Some(data) => data.content += text.trim(),
            None => self.out += text.trim(),
        }
        Ok(())
    }

    fn close(&mut self, name: &str) -> Result<(), Cause> {
        let holds_tiles = name == if self.is_infinite { "chunk" } else { "data" };
        if let Some(data) = self.data.as_mut().filter(|_| holds_tiles) {
            data.check_count(self.expected_tiles)?;
            self.out += &std::mem::take(&mut data.content);
        }
        if name != "tile" || self.data.is_none() {
            self.write_end(name);
        }
        match name {
            "data" => self.data = None,
            "layer" => self.expected_tiles = 0,
            _ => {}
        }
        self.open_tags.pop();
        Ok(())
    }

    /// An empty element closes itself. The crate takes the end tag of an external tileset for the end of the map.
    fn write_end(&mut self, name: &str) {
        match std::mem::take(&mut self.last_start_end) {
            end if end > 0 && end == self.out.len() => self.out.insert(end - 1, '/'),
            _ => self.out += &format!("</{name}>"),
        }
    }
}

impl Data {
    fn check_count(&self, expected: u64) -> Result<(), String> {
        let found = match self.encoding.as_deref() {
            None | Some("csv") => self.count_csv()?,
            Some("base64") => self.count_binary(expected).map_err(|error| format!("damaged tile data: {error}"))?,
            Some(other) => return Err(format!("the encoding {} is not supported", quoted(other))),
        };
        match found.cmp(&expected) {
            std::cmp::Ordering::Less => Err(format!("the data holds {found} tiles, but its size says {expected}")),
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Greater => Err(format!("the data holds more than the {expected} tiles of its size")),
        }
    }

    fn count_csv(&self) -> Result<u64, String> {
        self.content.split_terminator(',').map(str::trim).try_fold(0, |count, gid| match gid.parse::<u32>() {
            Ok(_) => Ok(count + 1),
            Err(_) => Err(format!("{} is not the number of a tile", quoted(gid))),
        })
    }

    /// Stops counting one tile after `limit`.
    fn count_binary(&self, limit: u64) -> io::Result<u64> {
        let bytes = BASE64_STANDARD.decode(&self.content).map_err(io::Error::other)?;
        let tiles: Box<dyn Read> = match self.compression.as_deref() {
            None => Box::new(&bytes[..]),
            Some("zlib") => Box::new(flate2::bufread::ZlibDecoder::new(&bytes[..])),
            Some("gzip") => Box::new(flate2::bufread::GzDecoder::new(&bytes[..])),
            Some("zstd") => Box::new(zstd::Decoder::with_buffer(&bytes[..])?),
            Some(other) => return Err(io::Error::other(format!("unknown compression {}", quoted(other)))),
        };
        Ok(io::copy(&mut tiles.take(4 * (limit + 1)), &mut io::sink())? / 4)
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Option<String>, String> {
    let found = tag.try_get_attribute(name).map_err(|error| format!("not valid XML: {error}"))?;
    Ok(found.map(|attribute| String::from_utf8_lossy(&attribute.value).into_owned()))
}

/// The magnitude of a whole attribute.
fn number(tag: &BytesStart<'_>, name: &str) -> Result<Option<u32>, String> {
    let parse = |text: String| {
        let magnitude = text.parse().map(i32::unsigned_abs).ok().filter(|&magnitude| magnitude <= MAX_NUMBER);
        magnitude.ok_or_else(|| format!("`{name}` must be a whole number up to {MAX_NUMBER}, not {}", quoted(&text)))
    };
    attribute(tag, name)?.map(parse).transpose()
}

fn area(tag: &BytesStart<'_>) -> Result<u64, Cause> {
    let side = |name: &str| number(tag, name)?.ok_or_else(|| format!("`{name}` is missing"));
    let (width, height) = (side("width")?, side("height")?);
    check_size(width, height, 1)?;
    Ok(u64::from(width) * u64::from(height))
}
