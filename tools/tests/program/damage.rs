//! Damaged files are read or refused, and never panic. These call the readers directly, to try thousands.

use std::path::Path;

use throng::scenario::{Scenario, ScenarioError, TaskList, TiledRules, read_map};
use throng::{Executor, Map};

use crate::workspace::{ROOM, TASKS, Workspace};

const SCENARIO: &str = r#"backend = "cpu"
layers = ["""
....
..#.
""", ["....", "...."]]
goals = [[0, 0, 1, 1]]
speed = 0.5
agent = [{ at = [0, 0], goal = [3, 1, 1], size = 2, keys = [1] }, { at = [3, 1] }]
door = [{ at = [2, 0], key = 1 }]
link = [{ from = [3, 0], to = [3, 0, 1] }]
event = [{ tick = 0, block = [[3, 1]], open = [[2, 1]] }]
"#;

/// Every truncation, and at every byte a deletion and some insertions.
fn damaged(text: &str) -> impl Iterator<Item = Vec<u8>> {
    let bytes = text.as_bytes();
    (0..bytes.len()).flat_map(move |at| {
        let (head, tail) = bytes.split_at(at);
        let insertions = ["-", "\n", "é", "2147483647"].map(|inserted| [head, inserted.as_bytes(), tail].concat());
        insertions.into_iter().chain([head.to_vec(), [head, &tail[1..]].concat()])
    })
}

#[track_caller]
fn assert_survives<T>(text: &str, read: impl Fn(&Path) -> Result<T, ScenarioError>) {
    let workspace = Workspace::new();
    let path = workspace.write("input", text).path("input");
    assert!(read(&path).is_ok(), "the undamaged file is refused");
    let mut refusals = 0;
    for bytes in damaged(text) {
        workspace.write("input", &bytes);
        if let Err(error) = read(&path) {
            let is_clear = error.file() == Some(&path) && !error.to_string().contains("panicked");
            assert!(is_clear, "{error}, for {}", String::from_utf8_lossy(&bytes));
            refusals += 1;
        }
    }
    assert!(refusals > text.len());
}

#[test]
fn maps() {
    assert_survives(ROOM, |path| read_map(path, &TiledRules::default()));
}

#[cfg(feature = "tiled")]
#[test]
fn tiled_maps() {
    use crate::tiled::{WALLS, encodings, layer, tmx};

    let text = tmx(&encodings(&WALLS)[..4].iter().map(|data| layer("walls", data)).collect::<String>());
    assert_survives(&text, |path| read_map(path, &TiledRules::default()));
}

#[test]
fn task_lists() {
    assert_survives(TASKS, |path| TaskList::read(path)?.check(&Map::new(6, 4, 1).unwrap()));
}

#[test]
fn scenarios() {
    assert_survives(SCENARIO, |path| {
        // Without its map, a scenario would build the whole city.
        let scenario = Scenario::read(path)?;
        let has_map = std::fs::read_to_string(path).unwrap().contains("layers");
        if has_map { scenario.start_on(Executor::serial()).map(drop) } else { Ok(()) }
    });
}
