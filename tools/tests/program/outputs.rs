//! The summary, the trace and the picture, and what happens when they cannot be written.

use std::collections::BTreeMap;
use std::{fs, io};

use crate::workspace::{ROOM, Workspace};

/// Far too long to finish, so a test that uses it passes only if the program stops first.
const ENDLESS: &str = "--map room.map --ticks 1000000000000";

#[test]
fn the_summary_agrees_with_the_trace() {
    let workspace = Workspace::new();
    let (summary, rows) = workspace.write_open_map("open.txt", 40, 40).trace("--map open.txt --ticks 50 --timings");
    assert!(rows.is_sorted_by(|a, b| (a.tick, a.agent) < (b.tick, b.agent)));
    assert_eq!(summary["agents"], rows.iter().filter(|row| row.tick == 0).count());
    let (mut latest, mut moves) = (BTreeMap::new(), 0);
    for row in &rows {
        let before = latest.insert(row.agent, (row.at, &row.status));
        assert_ne!(before, Some((row.at, &row.status)), "{row:?} repeats itself");
        moves += usize::from(before.is_some_and(|(at, _)| at != row.at));
    }
    assert_eq!(summary["moves"], moves);
    assert_eq!(summary["statuses"]["moving"], latest.values().filter(|(_, status)| *status == "moving").count());

    assert_eq!((&summary["ticks"], &summary["backend"]), (&50.into(), &"cpu".into()));
    assert_eq!(
        summary["gpu_dispatches"],
        serde_json::json!({ "congestion": 0, "labels": 0, "sort": 0, "distance": 0 })
    );
    assert_eq!(
        summary["gpu_transfers"],
        serde_json::json!({ "submissions": 0, "uploaded_bytes": 0, "read_bytes": 0, "same_tick_waits": 0 })
    );
    assert!(summary["adapter"].is_null() && summary["setup_ms"].is_f64());
    assert!(u64::from_str_radix(summary["state_hash"].as_str().unwrap(), 16).is_ok());
    assert!(["p50", "p99", "max"].map(|key| summary["tick_ms"][key].as_f64().unwrap()).is_sorted());
    assert!(!summary["job_ms"].as_object().unwrap().is_empty());
}

#[test]
fn the_poses_have_two_frames_a_tick_and_change_no_result() {
    let workspace = Workspace::new();
    let agents = "agent = [{ at = [2, 3], goal = [32, 13] }, { at = [5, 30], size = 2 }]";
    workspace.write_open_map("open.txt", 40, 40);
    workspace.write("walk.toml", format!("map_file = 'open.txt'\nticks = 50\nposes = 'key.csv'\n{agents}"));
    assert_eq!(workspace.hash("walk.toml"), workspace.hash("walk.toml --poses option.csv"));
    let [text, by_option] = ["key.csv", "option.csv"].map(|name| fs::read_to_string(workspace.path(name)).unwrap());
    assert!(text == by_option && text.starts_with("frame,agent,x,y,facing\n0,0,2.0000,3.0000,0.0000\n"), "{text}");

    let numbers = |line: &str| line.split(',').map(|it| it.parse().unwrap()).collect::<Vec<f64>>();
    let rows: Vec<_> = text.lines().skip(1).map(numbers).collect();
    assert!(rows.iter().map(|row| (row[0] as u32, row[1] as u32)).eq((0..=100).flat_map(|it| [(it, 0), (it, 1)])));
    assert_eq!([&rows[200][2..4], &rows[201][2..4]], [[32.0, 13.0], [5.5, 30.5]]);
    assert!((rows[60][4] - 10_f64.atan2(30.0)).abs() < 0.02, "{:?}", rows[60]);
    workspace.assert_refused("walk.toml --trace key.csv", &["key.csv"]);
}

#[test]
fn there_is_no_progress_bar_without_a_terminal() {
    let (text, stderr) = Workspace::new().output("run --scen room.scen --backend cpu");
    assert!(text.starts_with("2 agents on 6 x 4 tiles, at rest after") && text.contains("2 arrived"), "{text}");
    assert_eq!(stderr, "");
}

#[test]
fn the_picture_shows_walls_floor_and_whole_bodies() {
    let workspace = Workspace::new();
    workspace
        .write("a.toml", "map = ['...#', '...#']\nagent = [{ at = [0, 0], size = 2 }]")
        .write("a.png", [7; 99_999]);
    workspace.summary("a.toml --png a.png");
    let bytes = fs::read(workspace.path("a.png")).unwrap();
    assert!(bytes.ends_with(b"IEND\xae\x42\x60\x82"), "the old content is gone");
    let mut reader = png::Decoder::new(io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut pixels).unwrap();
    assert_eq!((info.width, info.height), (128, 64));
    let [top, bottom] = [0, 1].map(|y| [0, 1, 2, 3].map(|x| pixels[(y * 32 + 16) * 128 + x * 32 + 16]));
    assert_eq!(top, bottom);
    assert!(top[0] == top[1] && top[1] != top[2] && top[2] != top[3] && top[3] != top[0], "{top:?}");
}

#[test]
fn the_frames_of_a_gif_add_up_to_the_pictures_of_their_ticks() {
    let workspace = Workspace::new();
    let crowd = "--map room.map --agents 5 --goals each";
    workspace.summary(&format!("{crowd} --ticks 7 --gif a.gif --gif-every 3"));
    let mut film = gif::Decoder::new(fs::File::open(workspace.path("a.gif")).unwrap()).unwrap();
    let mut screen = vec![u8::MAX; usize::from(film.width()) * usize::from(film.height())];
    for ticks in [0, 3, 6, 7] {
        let frame = film.read_next_frame().unwrap().unwrap();
        let drawn = screen.iter_mut().zip(frame.buffer.iter()).filter(|(_, new)| Some(**new) != frame.transparent);
        assert!(drawn.map(|(old, new)| *old = *new).count() > 0);

        workspace.summary(&format!("{crowd} --ticks {ticks} --png a.png"));
        let bytes = fs::read(workspace.path("a.png")).unwrap();
        let mut reader = png::Decoder::new(io::Cursor::new(bytes)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        assert!(screen == pixels, "tick {ticks}");
        assert!(film.global_palette().unwrap().starts_with(reader.info().palette.as_ref().unwrap()));
    }
    assert!(film.read_next_frame().unwrap().is_none());
}

#[test]
fn a_gif_that_cannot_be_made_is_refused_before_the_run() {
    let workspace = Workspace::new();
    workspace.assert_refused(&format!("{ENDLESS} --gif nowhere/a.gif"), &["nowhere/a.gif: cannot write"]);
    workspace.assert_refused(&format!("{ENDLESS} --gif a.gif --gif-every 0"), &["--gif-every"]);
    workspace.assert_refused(&format!("{ENDLESS} --png same --gif same"), &["same", "will not write over"]);
    let layer = format!("'''\n{}''',", ".\n".repeat(30_000));
    workspace.write("tall.toml", format!("agent = [{{ at = [0, 0] }}]\nlayers = [{}]", layer.repeat(3)));
    workspace.assert_refused("tall.toml --gif a.gif", &["65,535 pixels", "1 x 90002"]);
}

#[test]
fn unwritable_outputs_are_refused_before_the_run() {
    let workspace = Workspace::new();
    workspace.assert_refused(&format!("{ENDLESS} --png nowhere/a.png"), &["nowhere/a.png: cannot write"]);
    workspace.assert_refused(&format!("{ENDLESS} --trace ."), &[".: cannot write"]);
    workspace.assert_refused(&format!("{ENDLESS} --trace same --png ./same"), &["same", "will not write over"]);
    workspace.assert_refused(&format!("{ENDLESS} --trace ./room.map"), &["room.map", "will not write over"]);
    workspace.assert_refused("--scen room.scen --png room.map", &["room.map", "will not write over"]);
    assert_eq!(fs::read_to_string(workspace.path("room.map")).unwrap(), ROOM);
}

#[test]
fn a_refused_run_keeps_the_outputs_of_the_last() {
    let workspace = Workspace::new();
    workspace.write("old.csv", "kept");
    workspace.assert_refused("--map room.map --agents 99 --trace old.csv", &["more agents than tiles"]);
    workspace.assert_refused("--map room.map --trace old.csv --png nowhere/a.png", &["cannot write"]);
    assert_eq!(fs::read_to_string(workspace.path("old.csv")).unwrap(), "kept");
}

#[test]
fn closed_pipes_end_the_program_without_a_panic() {
    let workspace = Workspace::new();
    let closed = || io::pipe().unwrap().1;
    let output = workspace.command("run --scen room.scen --backend cpu").stdout(closed()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("error: cannot write to standard output"));
    assert_eq!(workspace.command("run --map missing.map").stderr(closed()).status().unwrap().code(), Some(2));
}
