//! Moving AI `.scen` files: a start, a goal and the length between them in each row.

use std::path::{Path, PathBuf};

use super::error::{Origin, Result, ScenarioError, quoted};
use super::level::Level;
use super::source::Source;
use crate::{Map, Tile};

const FIELDS: usize = 9;

/// One row of a [`TaskList`]. Either end may lie on a wall.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Task {
    /// Where the walk begins.
    pub start: Tile,
    /// Where it ends.
    pub goal: Tile,
    /// The shortest walk's length as the file gives it. 0 means that the start is the goal, or that there is no way.
    pub optimal_length: f64,
    /// The width and height of the map that the row was written for.
    pub map_size: (u32, u32),
    /// The row's line in the file, counted from 1.
    pub line: usize,
}

/// The rows of a Moving AI `.scen` file.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskList {
    tasks: Vec<Task>,
    map_name: Option<String>,
    pub(super) origin: Origin,
}

impl TaskList {
    /// Reads a file.
    ///
    /// # Errors
    /// If the file cannot be read, or as for [`parse`](Self::parse).
    pub fn read(path: impl AsRef<Path>) -> Result<TaskList, ScenarioError> {
        TaskList::from_source(&Source::read(path.as_ref())?)
    }

    /// Reads text that came from no file.
    ///
    /// # Errors
    /// At the first row that is no task.
    pub fn parse(text: &str) -> Result<TaskList, ScenarioError> {
        TaskList::from_source(&Source::new(text, Origin::default()))
    }

    /// The rows, in the file's order.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The map that the first row names, if a file of that name lies beside the list.
    pub fn map_file(&self) -> Option<PathBuf> {
        let name = self.map_name.as_ref()?.rsplit(['/', '\\']).next()?;
        Some(self.origin.file.as_ref()?.with_file_name(name)).filter(|path| path.is_file())
    }

    /// Checks that every row was written for a map of this size, and has both ends on it.
    ///
    /// # Errors
    /// At the first row that does not fit the map.
    pub fn check(&self, map: &Map) -> Result<(), ScenarioError> {
        self.check_rows(map, true, |tile| tile)
    }

    /// Like [`check`](Self::check), for rows in the editor's coordinates. Any size fits an infinite map.
    ///
    /// # Errors
    /// At the first row that does not fit the level.
    pub fn check_level(&self, level: &Level) -> Result<(), ScenarioError> {
        self.check_rows(&level.map, !level.is_infinite, |tile| level.to_world(tile))
    }

    fn check_rows(&self, map: &Map, has_size: bool, to_world: impl Fn(Tile) -> Tile) -> Result<()> {
        let (width, height) = (map.width(), map.height());
        for task in &self.tasks {
            let refuse = |cause: String| Err(self.origin.at_line(task.line).error(cause));
            // Some generators write the height first.
            if has_size && task.map_size != (width, height) && task.map_size != (height, width) {
                let (w, h) = task.map_size;
                return refuse(format!("this row is for a map of {w} x {h} tiles, but the map has {width} x {height}"));
            }
            for (end, tile) in [("start", task.start), ("goal", task.goal)] {
                if map.terrain(to_world(tile)).is_none() {
                    return refuse(format!("the {end} {tile} is outside the map of {width} x {height} tiles"));
                }
            }
        }
        Ok(())
    }

    fn from_source(source: &Source) -> Result<TaskList> {
        let mut list = TaskList { tasks: Vec::new(), map_name: None, origin: source.origin.clone() };
        for (number, line) in source.lines().filter(|(_, line)| !line.starts_with('#')) {
            list.push_line(number, line).map_err(|cause| source.origin.at_line(number).error(cause))?;
        }
        Ok(list)
    }

    fn push_line(&mut self, line: usize, text: &str) -> Result<(), String> {
        match fields(text)[..] {
            [word, version] if word.eq_ignore_ascii_case("version") => {
                if decimal(version) != Some(1.0) {
                    return Err(format!("version {} is not supported, only version 1", quoted(version)));
                }
            }
            // Counted from both ends, since a map's name may hold spaces.
            [bucket, ref name @ .., width, height, start_x, start_y, goal_x, goal_y, length] if !name.is_empty() => {
                whole::<u32>("bucket", bucket)?;
                self.tasks.push(Task {
                    map_size: (whole("map's width", width)?, whole("map's height", height)?),
                    start: Tile::new(whole("start's x", start_x)?, whole("start's y", start_y)?, 0),
                    goal: Tile::new(whole("goal's x", goal_x)?, whole("goal's y", goal_y)?, 0),
                    optimal_length: decimal(length)
                        .ok_or_else(|| format!("the length must be a number, not {}", quoted(length)))?,
                    line,
                });
                self.map_name.get_or_insert_with(|| name.join(" "));
            }
            ref fields => {
                let names = "bucket, map, width, height, start x, start y, goal x, goal y, length";
                return Err(format!("expected {FIELDS} fields ({names}), found {}", fields.len()));
            }
        }
        Ok(())
    }
}

/// Tabs or spaces part the fields. So do a spreadsheet's commas or semicolons, but only if there is exactly one between
/// each two columns, since a comma may also be a decimal one.
fn fields(row: &str) -> Vec<&str> {
    let separator = [';', ','].into_iter().find(|&separator| row.split(separator).count() == FIELDS);
    let fields = row.split(|letter: char| letter.is_whitespace() || Some(letter) == separator);
    fields.map(|field| field.trim_matches('"')).filter(|field| !field.is_empty()).collect()
}

pub(super) fn whole<T: std::str::FromStr>(name: &str, field: &str) -> Result<T, String> {
    let digits = field.strip_suffix(".0").unwrap_or(field);
    digits.parse().map_err(|_| format!("the {name} must be a whole number, not {}", quoted(field)))
}

fn decimal(field: &str) -> Option<f64> {
    field.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}
