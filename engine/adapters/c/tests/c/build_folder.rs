//! Compiles and runs programs against the libraries that cargo built for this test.

use std::env::{current_exe, var, var_os};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::here;

const WARNINGS: [&str; 5] = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Wno-missing-field-initializers"];

/// What Rust's standard library needs on Linux.
const SYSTEM_LIBRARIES: [&str; 3] = ["-lpthread", "-ldl", "-lm"];

pub struct BuildFolder(TempDir);

impl BuildFolder {
    /// None if `compiler` cannot make sense of `probe`, a source file's name and text.
    pub fn with(compiler: &str, (name, probe): (&str, &str)) -> Option<BuildFolder> {
        let build_folder = BuildFolder(tempfile::tempdir().unwrap());
        std::fs::write(build_folder.path(name), probe).unwrap();
        let works = build_folder.command(compiler).arg(name).output().is_ok_and(|output| output.status.success());
        if works && cfg!(target_os = "linux") {
            return Some(build_folder);
        }
        assert!(var_os("THRONG_REQUIRE_COMPILERS").is_none(), "{compiler} cannot compile: {probe}");
        eprintln!("skipped: this needs Linux, and {compiler} to compile: {probe}");
        None
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.0).env("LD_LIBRARY_PATH", libraries());
        command
    }

    /// Runs a C or C++ program against the static and the shared library, and returns what both printed.
    pub fn run(&self, source: &str, arguments: &[&Path]) -> String {
        let (compiler, standard) = if source.ends_with(".c") { ("cc", "-std=c99") } else { ("c++", "-std=c++17") };
        let mut compile = self.command(compiler);
        compile.args([standard, "-g", "-c", "-o", "main.o", "-I.", "-I"]).arg(here("include")).args(WARNINGS);
        output(compile.arg(here(source)));
        let [first, second] = ["libthrong_c.a", "libthrong_c.so"].map(|library| {
            let mut link = self.command(compiler);
            output(link.args(["-o", "main", "main.o"]).arg(libraries().join(library)).args(SYSTEM_LIBRARIES));
            // A memory checker, say.
            let runner = var("THRONG_C_RUNNER").unwrap_or_default();
            output(self.command("env").args(runner.split_whitespace()).arg("./main").args(arguments))
        });
        assert_eq!(first, second);
        first
    }
}

fn libraries() -> PathBuf {
    current_exe().unwrap().parent().unwrap().into()
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
