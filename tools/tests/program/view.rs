//! The viewer in a real window, on an X server of the test's own, under xdotool's hands.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use serde_json::Value;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::losses::{ALL_OUTPUTS, CROWD, OUTPUTS, assert_whole};
use crate::process::{Process, build_fault, wait_for};
use crate::workspace::{Workspace, last_row};

/// The viewer's window fills it.
const SCREEN: (usize, usize) = (1280, 860);
const MIDDLE: (usize, usize) = (SCREEN.0 / 2, SCREEN.1 / 2);

struct Desktop {
    server: Process,
    display: String,
    workspace: Workspace,
}

impl Desktop {
    /// Without the programs or a driver the test is skipped, unless they are required.
    fn start() -> Option<Desktop> {
        let is_installed = |program: &&str| Command::new(program).arg("-help").output().is_ok();
        let workspace = Workspace::new();
        let has_driver = workspace.command("run --scen room.scen --backend gpu").output().unwrap().status.success();
        let missing = ["Xvfb", "xdotool"].into_iter().find(|program| !is_installed(program));
        if let Some(missing) = missing.or((!has_driver).then_some("graphics driver")) {
            assert!(
                env::var_os("THRONG_REQUIRE_XVFB").is_none(),
                "the viewer must be tested, but there is no {missing}"
            );
            // Written directly, because the harness hides what a passing test prints.
            let _ = writeln!(io::stderr(), "viewer tests skipped: no {missing}");
            return None;
        }
        let screen = format!("{}x{}x24", SCREEN.0, SCREEN.1);
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-nocursor",
            "-screen",
            "0",
            &screen,
            "-fbdir",
        ]);
        let mut server = server.arg(workspace.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Some(Desktop { server: Process(server), display: format!(":{number}"), workspace })
    }

    fn command(&self, options: &str) -> Command {
        let mut command = self.workspace.command(&format!("view {options}"));
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command.env("XDG_RUNTIME_DIR", self.workspace.path(""));
        command
    }

    /// Opens the viewer, and waits until it has paused at `tick`.
    fn view(&self, options: &str, tick: u64) -> Process {
        self.open(&mut self.command(options), tick)
    }

    fn open(&self, command: &mut Command, tick: u64) -> Process {
        let viewer = Process::start(command);
        self.wait_for_tick(tick);
        self.xdotool("search --name throng windowfocus --sync");
        viewer
    }

    /// What the viewer printed.
    fn quit(&self, viewer: Process) -> String {
        self.xdotool("key q");
        let (status, text, stderr) = viewer.end();
        assert!(status.success(), "{stderr}");
        text
    }

    fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool").env("DISPLAY", &self.display).args(line.split(' ')).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    fn wait_for_tick(&self, tick: u64) {
        let title = format!("throng: paused at tick {tick}\n");
        wait_for(&title, || self.xdotool("search --name throng getwindowname") == title);
    }

    /// The pixels within `reach` of a point. The server keeps the screen at the end of a file.
    fn pixels(&self, (x, y): (usize, usize), reach: usize) -> Vec<[u8; 3]> {
        let file = fs::read(self.workspace.path("Xvfb_screen0")).unwrap();
        let screen = file[file.len() - 4 * SCREEN.0 * SCREEN.1..].as_chunks::<4>().0;
        let rows = (y - reach..=y + reach).flat_map(|y| &screen[y * SCREEN.0..][x - reach..=x + reach]);
        rows.map(|&[blue, green, red, _]| [red, green, blue]).collect()
    }

    fn wait_for_middle(&self, what: &str, is_right: impl Fn([u8; 3]) -> bool) {
        wait_for(what, || is_right(self.pixels(MIDDLE, 0)[0]));
    }
}

fn is_agent([red, ..]: [u8; 3]) -> bool {
    red > 150
}

fn is_wall([red, ..]: [u8; 3]) -> bool {
    (30..50).contains(&red)
}

fn is_floor([red, ..]: [u8; 3]) -> bool {
    red < 20
}

#[test]
fn without_a_display_it_says_so_and_touches_nothing() {
    let workspace = Workspace::new();
    workspace.write("old.csv", "kept");
    let output = workspace.command("view --map room.map --trace old.csv").env_remove("DISPLAY").output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr.starts_with("error: there is no display") && stderr.contains("DISPLAY is not set"), "{stderr}");
    assert_eq!(fs::read_to_string(workspace.path("old.csv")).unwrap(), "kept");
}

#[test]
fn looking_and_switching_the_backend_change_the_screen_and_not_the_result() {
    let Some(desktop) = Desktop::start() else { return };
    desktop.workspace.write_open_map("open.txt", 70, 50);
    let crowd = "--map open.txt --agents 900 --ticks 30";
    let viewer = desktop.view(&format!("{crowd} --backend cpu --paused --json"), 0);
    desktop.xdotool("key period period period g plus plus space");
    desktop.wait_for_tick(30);

    let look = || desktop.pixels(MIDDLE, 400);
    let inputs = ["key c", "key r", "key d", "key k", "key s", "key h", "key Left", "mousemove 500 300 click 4"];
    for input in inputs {
        let before = look();
        desktop.xdotool(input);
        wait_for(input, || look().iter().zip(&before).filter(|(new, old)| new != old).count() > 10_000);
    }
    let summary: Value = serde_json::from_str(&desktop.quit(viewer)).unwrap();
    assert_eq!(summary["state_hash"], desktop.workspace.hash(crowd));
    assert!(summary["backend"] == "gpu" && summary["gpu_dispatches"]["congestion"].as_u64() > Some(0), "{summary}");
}

#[test]
fn the_mouse_builds_and_erases_walls_and_sends_agents() {
    let Some(desktop) = Desktop::start() else { return };
    let map = ".........\n".repeat(9);
    desktop.workspace.write("a.toml", format!("agent = [{{ at = [4, 4] }}]\nmap = '''\n{map}'''"));
    let viewer = desktop.view("a.toml --paused --ticks 3 --trace trace.csv", 0);
    desktop.wait_for_middle("the agent", is_agent);
    desktop.xdotool("key 3 mousemove 640 430 click 1 key period");
    desktop.wait_for_middle("a wall", is_wall);
    desktop.xdotool("key 4 click 1");
    desktop.wait_for_middle("floor", is_floor);
    desktop
        .xdotool("key 2 mousemove 400 200 mousedown 1 mousemove 900 700 mouseup 1 mousemove 640 430 click 3 key space");
    desktop.wait_for_tick(3);
    desktop.wait_for_middle("the agent to return", is_agent);

    assert!(desktop.quit(viewer).contains("1 arrived"));
    let rows = desktop.workspace.rows("trace.csv");
    assert!(rows[1].tick == 1 && rows[1].at != [4, 4, 0], "{rows:?}");
    assert!(matches!(last_row(&rows, 0), (_, [4, 4, 0], "arrived")), "{rows:?}");
}

#[test]
fn a_session_with_edits_is_recorded_and_can_be_scrubbed() {
    let Some(desktop) = Desktop::start() else { return };
    desktop.workspace.write_open_map("open.txt", 15, 15);
    let viewer = desktop.view("--map open.txt --agents 9 --paused --ticks 40 --record game", 0);
    desktop.xdotool("key period period 3 mousemove 640 430 click 1 key plus plus plus plus space");
    desktop.wait_for_tick(40);
    desktop.quit(viewer);
    assert!(desktop.workspace.output("replay verify game --backend cpu").0.contains("verified 40 ticks"));

    let viewer = desktop.view("game --paused", 0);
    desktop.xdotool("mousemove 200 845 mousedown 1 mousemove 640 845 mouseup 1");
    desktop.wait_for_tick(20);
    desktop.wait_for_middle("the wall", is_wall);
    desktop.xdotool("key End comma");
    desktop.wait_for_tick(39);
    desktop.xdotool("key Home");
    desktop.wait_for_middle("the wall to go", |pixel| !is_wall(pixel));
    assert_eq!(desktop.quit(viewer), "");
}

#[test]
fn bad_files_and_options_are_refused_before_a_display_is_needed() {
    let workspace = Workspace::new();
    workspace.summary("--scen room.scen --record a.replay --save a.snap");
    workspace.write("b.replay", "text").write("empty", "").write("notes", "speed = 'high'");
    let cases = [
        ("a.replay --agents 5", "takes only"),
        ("b.replay", "b.replay: this is"),
        ("c.replay", "c.replay"),
        ("a.snap", "--load"),
        ("empty", "empty"),
        ("notes", "notes:1"),
    ];
    for (options, part) in cases {
        let output = workspace.command(&format!("view {options}")).env_remove("DISPLAY").output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && stderr.contains(part), "`{options}`: {stderr}");
    }
}

#[test]
fn without_a_driver_it_says_so_and_touches_nothing() {
    let Some(desktop) = Desktop::start() else { return };
    let mut command = desktop.command(&format!("{CROWD} {ALL_OUTPUTS}"));
    OUTPUTS.iter().for_each(|name| _ = desktop.workspace.write(name, "kept"));
    let (status, _, stderr) =
        Process::start(command.env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none")).end();
    assert!(status.code() == Some(2) && stderr.contains("no graphics driver"), "{stderr}");
    assert_eq!(OUTPUTS.map(|name| fs::read_to_string(desktop.workspace.path(name)).unwrap()), ["kept"; 5]);
}

#[test]
fn a_signal_closes_a_paused_viewer_with_every_output_whole() {
    let Some(desktop) = Desktop::start() else { return };
    let viewer = desktop.view(&format!("{CROWD} {ALL_OUTPUTS} --json --ticks 2"), 2);
    viewer.signal(SIGINT);
    let (status, summary, stderr) = viewer.end();
    assert_eq!(status.signal(), Some(SIGINT), "{stderr}");
    assert_whole(&desktop.workspace, &OUTPUTS, &summary);
}

#[test]
fn the_outputs_outlive_the_display() {
    for ticks in ["--ticks 2", ""] {
        let Some(desktop) = Desktop::start() else { return };
        let viewer = Process::start(&mut desktop.command(&format!("{CROWD} {ALL_OUTPUTS} --json {ticks}")));
        let has_tick_2 = |trace: String| trace.contains("\n2,");
        wait_for("two ticks", || fs::read_to_string(desktop.workspace.path("trace")).is_ok_and(has_tick_2));
        if !ticks.is_empty() {
            desktop.wait_for_tick(2);
        }
        desktop.server.signal(SIGTERM);
        let (status, summary, stderr) = viewer.end();
        assert!(status.code() == Some(2) && stderr.contains("error: the window"), "{status}: {stderr}");
        assert_whole(&desktop.workspace, &OUTPUTS, &summary);
    }
}

#[test]
fn the_outputs_outlive_the_device() {
    let Some(desktop) = Desktop::start() else { return };
    let loader = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().map(|output| output.stdout);
    let loader = format!("-DREAL_LOADER={:?}", String::from_utf8(loader.unwrap_or_default()).unwrap().trim());
    let Some(library) = build_fault(&desktop.workspace, "vulkan.c", "libvulkan.so.1", &[loader]) else { return };
    for (backend, ticks) in [("cpu", 0), ("gpu", 2)] {
        let mut command = desktop.command(&format!("{CROWD} {ALL_OUTPUTS} --json --backend {backend} --ticks {ticks}"));
        command.env("LD_LIBRARY_PATH", library.parent().unwrap()).env("LOSE_DEVICE", backend);
        let viewer = desktop.open(&mut command, ticks);
        desktop.workspace.write(backend, "");
        desktop.xdotool("key space");
        let (status, summary, stderr) = viewer.end();
        assert!(
            status.code() == Some(2) && stderr.contains("error: the window has lost its GPU"),
            "{status}: {stderr}"
        );
        assert_whole(&desktop.workspace, &OUTPUTS, &summary);
    }
}
