//! A scratch folder in which the program runs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const ROOM: &str = "type octile\nheight 4\nwidth 6\nmap\n......\n..@T..\n..@...\n......\n";
pub const TASKS: &str =
    "version 1\n0\troom.map\t6\t4\t0\t0\t5\t3\t7.41421356\n0\troom.map\t6\t4\t5\t0\t0\t3\t7.41421356\n";

/// A row of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub tick: u64,
    pub agent: usize,
    pub at: [i32; 3],
    pub status: String,
}

pub struct Workspace(TempDir);

impl Workspace {
    /// It starts with `room.map` and `room.scen`.
    pub fn new() -> Workspace {
        let workspace = Workspace(TempDir::new().unwrap());
        workspace.write("room.map", ROOM).write("room.scen", TASKS);
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Workspace {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn write_open_map(&self, name: &str, width: usize, height: usize) -> &Workspace {
        self.write(name, format!("{}\n", ".".repeat(width)).repeat(height))
    }

    /// `throng` with the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    /// Standard output and standard error of a run that must succeed.
    #[track_caller]
    pub fn output(&self, line: &str) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "`{line}` failed: {stderr}");
        (String::from_utf8(output.stdout).unwrap(), stderr)
    }

    #[track_caller]
    pub fn summary(&self, options: &str) -> Value {
        serde_json::from_str(&self.output(&format!("run --backend cpu --json {options}")).0).unwrap()
    }

    #[track_caller]
    pub fn hash(&self, options: &str) -> String {
        self.summary(options)["state_hash"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn trace(&self, options: &str) -> (Value, Vec<Row>) {
        (self.summary(&format!("{options} --trace trace.csv")), self.rows("trace.csv"))
    }

    #[track_caller]
    pub fn rows(&self, trace: &str) -> Vec<Row> {
        let text = fs::read_to_string(self.path(trace)).unwrap();
        assert_eq!(text.lines().next(), Some("tick,agent,x,y,z,status"));
        let row = |line: &str| {
            let [tick, agent, x, y, z, status] = line.split(',').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let at = [x, y, z].map(|field| field.parse().unwrap());
            Row { tick: tick.parse().unwrap(), agent: agent.parse().unwrap(), at, status: status.to_owned() }
        };
        text.lines().skip(1).map(row).collect()
    }

    /// Asserts exit status 2, no summary, and a message with all of `parts`.
    #[track_caller]
    pub fn assert_refused(&self, options: &str, parts: &[&str]) {
        let output = self.command(&format!("run --backend cpu {options}")).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "`{options}`: {stderr}");
        assert!(output.stdout.is_empty() && !stderr.contains("panicked"), "`{options}`: {stderr}");
        assert!(parts.iter().all(|part| stderr.contains(part)), "`{options}` should say {parts:?}, but says {stderr}");
    }
}

/// The last row of an agent.
pub fn last_row(rows: &[Row], agent: usize) -> (u64, [i32; 3], &str) {
    rows.iter().rfind(|row| row.agent == agent).map(|row| (row.tick, row.at, row.status.as_str())).unwrap()
}
