//! The maps of level editors, read through the library.
#![cfg(feature = "tiled")]

mod files;
mod ldtk;
mod marks;
mod shapes;
mod size;

use std::path::Path;

use throng::scenario::{Level, ScenarioError, TiledRules, read_level};
use throng::{Map, Terrain};

/// Writes the files to a new folder, and reads the first.
fn try_read(files: &[(&str, &str)], choose: impl FnOnce(&mut TiledRules)) -> Result<Level, ScenarioError> {
    let (folder, mut rules) = (tempfile::tempdir().unwrap(), TiledRules::default());
    for (name, text) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    choose(&mut rules);
    read_level(folder.path().join(files[0].0), &rules)
}

#[track_caller]
fn read(text: &str) -> Level {
    try_read(&[("map", text)], |_| ()).unwrap()
}

#[track_caller]
fn drawn_with(text: &str, choose: impl FnOnce(&mut TiledRules)) -> String {
    picture(&try_read(&[("map", text)], choose).unwrap().map)
}

#[track_caller]
fn drawn(text: &str) -> String {
    picture(&read(text).map)
}

/// Rows between slashes, and floors between bars. A wall is `#`, and floor is `.` or else its cost.
fn picture(map: &Map) -> String {
    let letter = |tile: (i32, i32, i32)| match (map.terrain(tile).unwrap(), map.cost(tile).unwrap()) {
        (Terrain::WALL, _) => "#".to_owned(),
        (Terrain::FLOOR, 1) => ".".to_owned(),
        (Terrain::FLOOR, cost) => cost.to_string(),
        (other, _) => panic!("{other:?}"),
    };
    let row = |y, z| (0..map.width() as i32).map(|x| letter((x, y, z))).collect::<String>();
    let floor = |z| (0..map.height() as i32).map(|y| row(y, z)).collect::<Vec<_>>().join("/");
    (0..map.layers() as i32).map(floor).collect::<Vec<_>>().join(" | ")
}

fn file_names(level: &Level) -> Vec<&str> {
    level.files.iter().filter_map(|file| Path::file_name(file)?.to_str()).collect()
}

fn names(names: &[&str]) -> Option<Vec<String>> {
    Some(names.iter().map(|&name| name.to_owned()).collect())
}

/// An orthogonal map with cells of 16 pixels.
fn tmx(width: u32, height: u32, content: &str) -> String {
    let size = format!(r#"width="{width}" height="{height}" tilewidth="16" tileheight="16""#);
    format!(r#"<map orientation="orthogonal" {size}>{content}</map>"#)
}

/// The size and the CSV of rows of digits between slashes.
fn cells(rows: &str) -> (String, String) {
    let (width, height) = (rows.split('/').next().unwrap().len(), rows.split('/').count());
    let gids: Vec<_> = rows.chars().filter(|&letter| letter != '/').map(String::from).collect();
    (format!(r#"width="{width}" height="{height}""#), gids.join(","))
}

fn layer(name: &str, rows: &str) -> String {
    let (size, csv) = cells(rows);
    format!(r#"<layer name="{name}" {size}><data encoding="csv">{csv}</data></layer>"#)
}

fn properties(pairs: &[(&str, &str)]) -> String {
    let list: String =
        pairs.iter().map(|(name, value)| format!(r#"<property name="{name}" value="{value}"/>"#)).collect();
    format!("<properties>{list}</properties>")
}
