//! The `.agents` and `.tasks` files of the League of Robot Runners: a count, and then `row × width + column` on each line.

use std::path::Path;

use super::error::{Origin, Result, quoted};
use super::level::Level;
use super::source::Source;
use super::tasks::whole;
use crate::Tile;

/// The tiles of a file in the editor's coordinates, each with its line. None is a wall, and there is at least one.
pub(super) fn read_tiles(path: &Path, level: &Level) -> Result<Vec<(Tile, Origin)>> {
    let source = Source::read(path)?;
    let mut numbers = source.lines().filter(|(_, line)| !line.starts_with('#')).map(|(line, text)| {
        let origin = source.origin.at_line(line);
        // A spreadsheet may quote a cell, and end a row with a separator.
        let text = text.trim_end_matches([',', ';']).trim_matches('"');
        match text.contains([',', ';', ' ', '\t']) {
            true => Err(origin.error(format!("expected one number on the line, not {}", quoted(text)))),
            false => Ok((whole::<u32>("line", text).map_err(|cause| origin.error(cause))?, origin)),
        }
    });
    let (count, count_origin) = numbers.next().ok_or_else(|| source.origin.error("the file is empty"))??;
    let numbers = numbers.collect::<Result<Vec<_>>>()?;
    if count as usize != numbers.len() {
        return Err(count_origin.error(format!("the first line counts {count} tiles, but {} follow", numbers.len())));
    }
    if numbers.is_empty() {
        return Err(count_origin.error("the file lists no tiles"));
    }
    let (width, height) = (level.map.width(), level.map.height());
    let tile = |(number, origin): (u32, Origin)| {
        if number / width >= height {
            return Err(origin.error(format!("tile {number} is outside the map of {width} x {height} tiles")));
        }
        let tile = level.to_editor(((number % width) as i32, (number / width) as i32));
        match level.terrain(tile).is_some_and(|terrain| terrain.is_wall()) {
            true => Err(origin.error(format!("tile {number} is the wall at {tile}"))),
            false => Ok((tile, origin)),
        }
    };
    numbers.into_iter().map(tile).collect()
}
