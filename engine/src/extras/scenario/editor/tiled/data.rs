//! The cells of a tile layer, in every encoding. They are decoded as they are painted, and never stored.

use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::element::{Element, number};
use crate::base::map::check_size;
use crate::extras::scenario::error::{Cause, Result, quoted};
use crate::{Rect, Tile};

const BATCH_BYTES: u64 = 1 << 16;

/// A rectangle of cells: a whole layer, or a piece of one in an infinite map.
pub struct LayerChunk<'a> {
    pub area: Rect,
    pub width: u32,
    pub height: u32,
    /// It has the text.
    holder: &'a Element<'a>,
    /// It has the attributes `encoding` and `compression`.
    format: &'a Element<'a>,
}

impl<'a> LayerChunk<'a> {
    pub fn all_of(layer: &'a Element<'a>, is_infinite: bool) -> Result<Vec<LayerChunk<'a>>> {
        let format = layer.child("data").unwrap_or(layer);
        let mut chunks = Vec::new();
        for chunk in format.children("chunk") {
            chunks.push(LayerChunk::new(chunk, ["x", "y"], chunk, format)?);
        }
        if chunks.is_empty() && !(is_infinite && format.text.trim().is_empty()) {
            chunks.push(LayerChunk::new(layer, ["startx", "starty"], format, format)?);
        }
        Ok(chunks)
    }

    /// `sized` has the width, the height, and the corner under the names `x` and `y`.
    fn new(sized: &Element<'_>, [x, y]: [&str; 2], holder: &'a Element<'a>, format: &'a Element<'a>) -> Result<Self> {
        let corner = Tile::new(sized.whole(x)?.unwrap_or(0), sized.whole(y)?.unwrap_or(0), 0);
        let (width, height) = size_in_cells(sized)?;
        let area = Rect::new(corner, corner.offset(width as i32 - 1, height as i32 - 1));
        Ok(LayerChunk { area, width, height, holder, format })
    }

    pub fn cell_count(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// Calls `visit` with each cell that is not empty and its gid, and checks that there are as many as the size says.
    pub fn for_each(&self, mut visit: impl FnMut(Tile, u32) -> Result<()>) -> Result<()> {
        let (low, high, expected) = (self.area.low(), self.area.high(), self.cell_count());
        let (mut at, mut count) = (low, 0);
        self.decode(|gid| {
            if count == expected {
                return Err(self.holder.error(format!("the data holds more than the {expected} tiles of its size")));
            }
            if gid != 0 {
                visit(at, gid)?;
            }
            at = if at.x == high.x { Tile::new(low.x, at.y + 1, 0) } else { Tile { x: at.x + 1, ..at } };
            count += 1;
            Ok(())
        })?;
        match count == expected {
            true => Ok(()),
            false => Err(self.holder.error(format!("the data holds {count} tiles, but its size says {expected}"))),
        }
    }

    fn decode(&self, mut take: impl FnMut(u32) -> Result<()>) -> Result<()> {
        // In JSON the kind of the value tells the encoding.
        match self.holder.get("data").or(self.format.get("encoding")) {
            None | Some("csv") => self.holder.text.trim().split_terminator(',').try_for_each(|text| {
                let refuse = || self.holder.error(format!("{} is not the number of a tile", quoted(text.trim())));
                take(gid(text.trim_ascii()).ok_or_else(refuse)?)
            }),
            Some("base64") => self.decode_binary(take),
            Some(other) => Err(self.format.error(format!("the encoding {} is not supported", quoted(other)))),
        }
    }

    fn decode_binary(&self, mut take: impl FnMut(u32) -> Result<()>) -> Result<()> {
        let damaged = |error: &dyn std::fmt::Display| self.holder.error(format!("damaged tile data: {error}"));
        let packed = BASE64_STANDARD.decode(self.holder.text.split_ascii_whitespace().collect::<String>());
        let packed = packed.map_err(|error| damaged(&error))?;
        let mut bytes = unpack(&packed, self.format.get("compression")).map_err(|error| damaged(&error))?;
        let mut batch = Vec::new();
        while bytes.by_ref().take(BATCH_BYTES).read_to_end(&mut batch).map_err(|error| damaged(&error))? > 0 {
            batch.as_chunks().0.iter().try_for_each(|&gid| take(u32::from_le_bytes(gid)))?;
            batch.clear();
        }
        Ok(())
    }
}

fn unpack<'a>(packed: &'a [u8], compression: Option<&str>) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match compression {
        None => Box::new(packed),
        Some("zlib") => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        Some("gzip") => Box::new(flate2::bufread::GzDecoder::new(packed)),
        Some("zstd") => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(io::Error::other)?),
        Some(other) => return Err(io::Error::other(format!("the compression {} is unknown", quoted(other)))),
    })
}

/// A tile's global id with its flip bits. Scripts also write one as `5.0`, or with the top bit as a sign.
pub fn gid(text: &str) -> Option<u32> {
    let range = f64::from(i32::MIN)..=f64::from(u32::MAX);
    let loose = || number(text).filter(|gid| gid.fract() == 0.0 && range.contains(gid)).map(|gid| gid as i64 as u32);
    text.parse().ok().or_else(loose)
}

/// The `width` and `height` of a map, a layer or a chunk.
pub fn size_in_cells(element: &Element<'_>) -> Result<(u32, u32)> {
    let side = |name| element.required(name, Element::whole).map(|side| side.max(0) as u32);
    let (width, height) = (side("width")?, side("height")?);
    check_size(width, height, 1).map_err(|error| element.error(Cause::Map(error)))?;
    Ok((width, height))
}
