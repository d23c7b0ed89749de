//! The program while it runs: signals for it, and libraries that make its surroundings fail.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::workspace::Workspace;

/// A process that does not outlive a failed test.
pub struct Process(pub Child);

impl Process {
    /// All three of its streams are pipes.
    pub fn start(command: &mut Command) -> Process {
        // The tests may have been started with signals ignored. A child inherits that, but not a handler.
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, Arc::new(true.into())).unwrap();
        }
        Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    pub fn signal(&self, number: i32) {
        let kill = format!("kill -{number} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for a line on standard error that has `part`.
    pub fn wait_until_it_says(&mut self, part: &str) {
        let stderr = BufReader::with_capacity(1, self.0.stderr.as_mut().unwrap());
        assert!(stderr.lines().any(|line| line.unwrap().contains(part)), "it never said {part}");
    }

    /// How it ended, its standard output, and what is left of its standard error.
    pub fn end(mut self) -> (ExitStatus, String, String) {
        self.0.stdin.take();
        wait_for("the program to end", || self.0.try_wait().unwrap().is_some());
        (self.0.wait().unwrap(), text(self.0.stdout.take()), text(self.0.stderr.take()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn text(stream: Option<impl Read>) -> String {
    io::read_to_string(stream.unwrap()).unwrap()
}

pub fn wait_for(what: &str, mut has_come: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_come() {
        assert!(began.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

/// Builds a file of `faults` as a shared library. Without a C compiler the test is skipped, unless one is required.
pub fn build_fault(workspace: &Workspace, source: &str, library: &str, flags: &[String]) -> Option<PathBuf> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/program/faults").join(source);
    let library = workspace.path(library);
    let mut compile = Command::new("cc");
    let Ok(status) =
        compile.args(["-shared", "-fPIC", "-o"]).args([&library, &source]).arg("-ldl").args(flags).status()
    else {
        assert!(env::var_os("THRONG_REQUIRE_COMPILERS").is_none(), "there is no C compiler");
        let _ = writeln!(io::stderr(), "skipped: no C compiler");
        return None;
    };
    assert!(status.success());
    Some(library)
}
