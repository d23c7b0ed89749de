//! Map files: Moving AI's format, and plain rows of letters.

use std::path::{Path, PathBuf};

use super::error::{Origin, Result, ScenarioError, quoted};
use super::level::Level;
use super::options::TiledRules;
use super::source::Source;
use super::storage::Storage;
use crate::base::map::check_size;
use crate::{Map, MapError, Tile};

pub(super) const RULES_NEED_AN_EDITOR: &str = "layers, values and levels can only be chosen in a map of Tiled or LDtk";

/// Reads a Moving AI, plain ASCII, Tiled or LDtk map. The content tells which it is, not the file's name.
///
/// `rules` apply to the editors' maps, which need the feature `tiled`. Other maps refuse any but the default rules.
///
/// # Errors
/// If a file cannot be read or is no map, or if `rules` name something that it lacks.
pub fn read_level(path: impl AsRef<Path>, rules: &TiledRules) -> Result<Level, ScenarioError> {
    read_stored(&Storage::Disk, path.as_ref(), rules)
}

/// [`read_level`] without a disk. `files` has the path and the bytes of the map, and of each file that it uses.
///
/// A file that is given without a folder is found by its name alone.
///
/// ```
/// use throng::scenario::{TiledRules, read_level_from};
/// let level = read_level_from("yard.txt", [("yard.txt", "..#\n...")], &TiledRules::default())?;
/// assert_eq!(level.map.width(), 3);
/// # Ok::<(), throng::scenario::ScenarioError>(())
/// ```
///
/// # Errors
/// As for [`read_level`].
pub fn read_level_from(
    path: impl AsRef<Path>,
    files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<Vec<u8>>)>,
    rules: &TiledRules,
) -> Result<Level, ScenarioError> {
    let storage = Storage::in_memory(files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())));
    read_stored(&storage, path.as_ref(), rules)
}

fn read_stored(storage: &Storage, path: &Path, rules: &TiledRules) -> Result<Level> {
    let source = Source::read_from(storage, path)?;
    let Some((number, first_line)) = source.lines().next() else { return Err(source.origin.error(MapError::Empty)) };
    let refuse = |cause: &str| Err(source.origin.at_line(number).error(cause));
    if first_line.starts_with(['<', '{']) {
        #[cfg(feature = "tiled")]
        return super::editor::read(&source, rules);
        #[cfg(not(feature = "tiled"))]
        return refuse("this build cannot read the maps of Tiled and LDtk: enable the feature `tiled`");
    }
    let map = match first_word(first_line).as_str() {
        "version" => return refuse("this is a task list (.scen), not a map"),
        _ if *rules != TiledRules::default() => return Err(source.origin.error(RULES_NEED_AN_EDITOR)),
        "type" | "height" | "width" | "map" => parse_moving_ai(&source)?,
        _ => parse_rows(&source, &source.lines().collect::<Vec<_>>())?,
    };
    Ok(Level { files: vec![path.to_owned()], ..Level::new(map) })
}

/// The map of [`read_level`], without its warnings or its [origin](Level::origin), which an infinite map needs.
///
/// # Errors
/// As for [`read_level`].
pub fn read_map(path: impl AsRef<Path>, rules: &TiledRules) -> Result<Map, ScenarioError> {
    read_level(path, rules).map(|level| level.map)
}

fn first_word(line: &str) -> String {
    words(line).next().unwrap_or_default().to_ascii_lowercase()
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ':', '=']).filter(|word| !word.is_empty())
}

fn parse_moving_ai(source: &Source) -> Result<Map> {
    let mut lines = source.lines();
    let (mut width, mut height) = (None, None);
    let header_end = loop {
        let (number, line) = lines.next().ok_or_else(|| source.origin.error("the line `map` is missing"))?;
        let origin = source.origin.at_line(number);
        match first_word(line).as_str() {
            "type" => {}
            "width" => width = Some(parse_side(line, &origin)?),
            "height" => height = Some((parse_side(line, &origin)?, origin)),
            "map" => break origin,
            _ => return Err(origin.error(format!("expected `type`, `height`, `width` or `map`, not {}", quoted(line)))),
        }
    };
    let width = width.ok_or_else(|| header_end.error("the header gives no `width`"))?;
    let (height, height_origin) = height.ok_or_else(|| header_end.error("the header gives no `height`"))?;
    check_size(width, height, 1).map_err(|error| height_origin.error(error))?;

    let rows: Vec<_> = lines.collect();
    if let Some(&(number, row)) = rows.iter().find(|(_, row)| row.chars().count() != width as usize) {
        let cause = format!("this row has {} tiles, but the header's width is {width}", row.chars().count());
        return Err(source.origin.at_line(number).error(cause));
    }
    if rows.len() != height as usize {
        return Err(height_origin.error(format!("the height is {height}, but the file holds {} rows", rows.len())));
    }
    parse_rows(source, &rows)
}

fn parse_side(line: &str, origin: &Origin) -> Result<u32> {
    let value = words(line).skip(1).collect::<Vec<_>>().join(" ");
    let side = value.parse().ok().filter(|side| (1..=crate::base::map::MAX_SIDE).contains(side));
    side.ok_or_else(|| {
        let (name, limit) = (first_word(line), crate::base::map::MAX_SIDE);
        origin.error(format!("the {name} must be a whole number from 1 to {limit}, not {}", quoted(&value)))
    })
}

fn parse_rows(source: &Source, rows: &[(usize, &str)]) -> Result<Map> {
    let text = rows.iter().map(|&(_, row)| row).collect::<Vec<_>>().join("\n");
    Map::from_ascii(&text).map_err(|error| match tile_at_fault(&error) {
        Some(tile) => source.origin.at_line(rows[tile.y as usize].0).error(error),
        None => source.origin.error(error),
    })
}

/// A tile in the row that a map's error is about.
pub(super) fn tile_at_fault(error: &MapError) -> Option<Tile> {
    match *error {
        MapError::RaggedRow { start: tile, .. } | MapError::UnknownLetter { at: tile, .. } => Some(tile),
        MapError::RaggedLayer { layer, .. } => Some(Tile::new(0, 0, layer as i32)),
        _ => None,
    }
}
