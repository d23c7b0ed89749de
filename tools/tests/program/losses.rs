//! No file is lost: not to an output, a signal, a failure of another output, or a crash.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use serde_json::Value;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use throng::Snapshot;

use crate::process::{Process, build_fault, wait_for};
use crate::workspace::Workspace;

pub const OUTPUTS: [&str; 5] = ["save", "record", "trace", "gif", "png"];
/// Each output has its option's name.
pub const ALL_OUTPUTS: &str = "--save save --record record --trace trace --gif gif --gif-every 500 --png png";
pub const CROWD: &str = "--map room.map --agents 5 --goals each";
const ENDLESS: &str = "--ticks 1000000000000";

/// The name and content of all that is in the folder.
fn listing(workspace: &Workspace) -> BTreeMap<String, Option<Vec<u8>>> {
    let entries = fs::read_dir(workspace.path("")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).ok())).collect()
}

fn size(workspace: &Workspace, name: &str) -> u64 {
    fs::metadata(workspace.path(name)).map_or(0, |metadata| metadata.len())
}

/// Asserts that these of [`ALL_OUTPUTS`] are, byte for byte, what an undisturbed run of so many ticks writes.
#[track_caller]
pub fn assert_whole(workspace: &Workspace, outputs: &[&str], summary: &str) {
    let (summary, undisturbed) = (serde_json::from_str::<Value>(summary).unwrap(), Workspace::new());
    let hash = undisturbed.hash(&format!("{CROWD} {ALL_OUTPUTS} --ticks {}", summary["ticks"]));
    assert_eq!(summary["state_hash"], hash);
    for name in outputs {
        assert!(fs::read(workspace.path(name)).unwrap() == fs::read(undisturbed.path(name)).unwrap(), "{name}");
    }
}

#[test]
fn no_output_is_written_over_an_input_by_any_name() {
    let workspace = Workspace::new();
    workspace.write("a.toml", "scen = 'room.scen'").summary("a.toml --save game");
    let mut cases =
        vec![("a.toml", "a.toml"), ("a.toml", "room.scen"), ("a.toml", "room.map"), ("--load game", "game")];
    if cfg!(feature = "tiled") {
        let size = r#"tilewidth="8" tileheight="8""#;
        let layer = r#"<layer name="walls" width="3" height="1"><data encoding="csv">0,0,1</data></layer>"#;
        let tileset = r#"<tileset firstgid="1" source="a.tsx"/>"#;
        let map = format!(r#"<map version="1.10" orientation="orthogonal" width="3" height="1" {size}>"#);
        workspace.write("a.tmx", format!("{map}{tileset}{layer}</map>"));
        workspace.write("a.tsx", format!(r#"<tileset name="a" {size} tilecount="1" columns="1"></tileset>"#));
        cases.push(("--map a.tmx --agents 1 --ticks 1", "a.tsx"));
    }
    for (options, input) in cases {
        fs::hard_link(workspace.path(input), workspace.path(&format!("hard-{input}"))).unwrap();
        symlink(format!("hard-{input}"), workspace.path(&format!("soft-{input}"))).unwrap();
        let before = listing(&workspace);
        for output in OUTPUTS.into_iter().filter(|&output| (output, input) != ("save", "game")) {
            for prefix in ["./", "hard-", "soft-"] {
                workspace.assert_refused(&format!("{options} --{output} {prefix}{input}"), &["will not write over"]);
            }
        }
        assert!(listing(&workspace) == before, "{input}");
    }
}

#[test]
fn no_two_outputs_share_a_file_whether_or_not_it_exists() {
    let workspace = Workspace::new();
    fs::hard_link(workspace.write("old", "kept").path("old"), workspace.path("hard")).unwrap();
    symlink("new", workspace.path("dangling")).unwrap();
    let before = listing(&workspace);
    for first in OUTPUTS {
        for second in OUTPUTS.into_iter().filter(|&second| second != first) {
            for (one, other) in [("old", "hard"), ("new", "dangling")] {
                workspace.assert_refused(&format!("{CROWD} --{first} {one} --{second} {other}"), &["will not write"]);
            }
        }
    }
    assert!(listing(&workspace) == before);
    workspace.summary(&format!("{CROWD} --ticks 3 {}", OUTPUTS.map(|it| format!("--{it} /dev/null")).join(" ")));
}

#[test]
fn the_summary_is_not_written_over_an_output() {
    let workspace = Workspace::new();
    let redirected = |options: &str| {
        let mut command = workspace.command(&format!("run {CROWD} --backend cpu --ticks 3 {options}"));
        let output = command.stdout(File::create(workspace.path("out")).unwrap()).output().unwrap();
        (output.status.code(), fs::read_to_string(workspace.path("out")).unwrap())
    };
    redirected("--trace trace");
    let (trace, (status, both)) =
        (fs::read_to_string(workspace.path("trace")).unwrap(), redirected("--trace /dev/stdout"));
    assert!(status == Some(0) && both.strip_prefix(&trace).unwrap().starts_with("5 agents"), "{both}");
    assert_eq!(redirected("--save out"), (Some(2), String::new()));
}

#[test]
fn an_output_that_cannot_be_written_is_refused_and_nothing_is_touched() {
    let workspace = Workspace::new();
    workspace.summary(&format!("{CROWD} --ticks 3 {ALL_OUTPUTS}"));
    symlink("nowhere/file", workspace.path("astray")).unwrap();
    symlink("loop", workspace.path("loop")).unwrap();
    let before = listing(&workspace);
    for output in OUTPUTS {
        for path in ["/dev/full", "astray", "loop", "folder/", &"n".repeat(300)] {
            // The last of two options counts.
            let options = format!("{CROWD} {ENDLESS} {ALL_OUTPUTS} --trace fresh --{output} {path}");
            workspace.assert_refused(&options, &[&format!("{path}: cannot write")]);
        }
    }
    assert!(listing(&workspace) == before);
}

#[test]
fn a_signal_ends_the_run_between_ticks_with_every_output_whole() {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        let workspace = Workspace::new();
        let run = Process::start(
            &mut workspace.command(&format!("run {CROWD} {ENDLESS} {ALL_OUTPUTS} --json --backend cpu")),
        );
        wait_for("some ticks", || size(&workspace, "trace") > 1000);
        run.signal(signal);
        run.signal(signal);
        let (status, summary, stderr) = run.end();
        assert_eq!(status.signal(), Some(signal), "{stderr}");
        assert!(
            summary.contains(r#""ending": "interrupted""#) && stderr.contains("interrupted after tick"),
            "{stderr}"
        );
        assert_whole(&workspace, &OUTPUTS, &summary);
    }
}

#[test]
fn a_run_under_nohup_outlasts_a_hangup() {
    let workspace = Workspace::new();
    let line = format!("run {CROWD} {ENDLESS} --trace trace --backend cpu");
    let mut nohup = Command::new("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_throng")).args(line.split_whitespace()).current_dir(workspace.path(""));
    let run = Process::start(&mut nohup);
    wait_for("some ticks", || size(&workspace, "trace") > 1000);
    run.signal(SIGHUP);
    let before = size(&workspace, "trace");
    wait_for("many more", || size(&workspace, "trace") > before + 200_000);
    run.signal(SIGTERM);
    assert_eq!(run.end().0.signal(), Some(SIGTERM));
}

/// The program, with files of at most 16 KiB.
fn with_small_files(workspace: &Workspace, options: &str) -> Process {
    let line = format!("ulimit -f 32; exec \"$0\" run {CROWD} --backend cpu {options}");
    Process::start(Command::new("sh").args(["-c", &line, env!("CARGO_BIN_EXE_throng")]).current_dir(workspace.path("")))
}

#[test]
fn outputs_that_fail_cost_the_others_nothing() {
    let workspace = Workspace::new();
    let options = format!("{ALL_OUTPUTS} --gif-every 5 --ticks 900 --json");
    let (status, summary, stderr) = with_small_files(&workspace, &options).end();
    assert_eq!((status.code(), stderr.lines().count()), (Some(2), 3), "{stderr}");
    assert!(
        ["record", "trace", "gif"].iter().all(|name| stderr.contains(&format!("{name}: cannot write"))),
        "{stderr}"
    );
    assert!(summary.contains(r#""ticks": 900"#));
    assert_whole(&workspace, &["save", "png"], &summary);
    assert!(workspace.output("replay verify record --backend cpu").0.contains("cut short"));
}

#[test]
fn a_failure_is_told_at_once_and_ends_a_run_that_has_nothing_else_to_write() {
    for output in ["record", "trace", "gif"] {
        let workspace = Workspace::new();
        let mut run = with_small_files(&workspace, &format!("{ENDLESS} --{output} large --save save --json"));
        run.wait_until_it_says("error: large: cannot write the file from tick");
        run.signal(SIGINT);
        let (status, summary, _) = run.end();
        assert_eq!(status.code(), Some(2));
        assert_whole(&workspace, &["save"], &summary);
        assert_eq!(with_small_files(&workspace, &format!("{ENDLESS} --{output} large")).end().0.code(), Some(2));
    }
}

#[test]
fn a_scenario_that_fails_keeps_the_ticks_before() {
    let workspace = Workspace::new();
    workspace.write("a.toml", "map = '.'\nagent = [{ at = [0, 0] }]\nevent = [{ tick = 5, block = [[0, 0]] }]");
    workspace.assert_refused(&format!("a.toml {ALL_OUTPUTS}"), &["no free tile"]);
    assert_eq!(Snapshot::load(workspace.path("save")).unwrap().tick(), 4);
    assert!(size(&workspace, "png") > 0);
}

#[test]
fn a_save_and_a_recording_are_synced_whole() {
    let workspace = Workspace::new();
    let Some(disk) = build_fault(&workspace, "disk.c", "disk.so", &[]) else { return };
    for output in ["save", "record"] {
        let mut command = workspace.command(&format!("run {CROWD} --backend cpu --ticks 9 --{output} file"));
        let (status, _, stderr) = Process::start(command.env("LD_PRELOAD", &disk)).end();
        let size = size(&workspace, "file");
        assert!(status.success() && stderr.contains(&format!("synced {size} bytes")), "{output}: {stderr}");
        let (status, _, stderr) = Process::start(command.env("FAIL_SYNC", size.to_string())).end();
        assert!(status.code() == Some(2) && stderr.contains("file: cannot write"), "{output}: {stderr}");
    }
}

#[test]
fn a_save_removes_the_drafts_of_crashed_saves_and_no_other_file() {
    let workspace = Workspace::new();
    let Some(disk) = build_fault(&workspace, "disk.c", "disk.so", &[]) else { return };
    let options = format!("{CROWD} --backend cpu --ticks");
    workspace.summary(&format!("{options} 1 --save game"));
    for name in ["game.0.tmp", "game.tmp", "throng-draft-1.tmp", "throng-draft-0123456789abcdef.tmp.txt"] {
        workspace.write(name, "the user's own");
    }
    let before = listing(&workspace);
    let hold = |rest: &str| {
        let mut command = workspace.command(&format!("run {options} {rest}"));
        let mut run = Process::start(command.env("LD_PRELOAD", &disk).env("HOLD_RENAME", "1"));
        run.wait_until_it_says("renaming");
        run
    };
    let (slow, crashing) = (hold("7 --save game"), ["2 --save game", "2 --save other", "2 --record match"].map(hold));
    for run in crashing {
        run.signal(SIGKILL);
        run.end();
    }
    assert_eq!(listing(&workspace).len(), before.len() + 4);

    workspace.summary(&format!("{options} 1 --save game"));
    assert_eq!(listing(&workspace).len(), before.len() + 1);
    assert!(slow.end().0.success());
    assert_eq!(Snapshot::load(workspace.path("game")).unwrap().tick(), 7);
    assert!(listing(&workspace).keys().eq(before.keys()));
}
