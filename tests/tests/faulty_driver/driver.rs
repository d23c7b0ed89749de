//! Runs a test in a process of its own, with `loader.c` in the place of the Vulkan loader.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::Command;
use std::{env, thread};

use throng_tests::gpu::has_gpu;

const CONTROL: &str = "THRONG_DRIVER_CONTROL";

/// As in `loader.c`.
#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    None,
    /// A submission is reported as done, and none of its commands has run.
    DropSubmission,
    /// A command buffer ends before one of its copies, fills or dispatches. Those after it run.
    CutCommandBuffer,
    /// Asking how far the GPU has come finds the device lost.
    LoseDevice,
    /// A submission runs out of memory, for which wgpu gives up the device.
    FailSubmit,
    /// Waiting for the queue, as closing it does, runs out of memory.
    FailIdleWait,
    /// The adapter passes for hardware, and building a pipeline takes seconds. An exit meanwhile aborts.
    CompileSlowly,
}

pub struct Driver(File);

impl Driver {
    /// In the test's own process, returns the driver. Otherwise starts that process, and asserts that it succeeds.
    pub fn in_own_process() -> Option<Driver> {
        if let Some(control) = env::var_os(CONTROL) {
            return Some(Driver(File::options().read(true).write(true).open(control).unwrap()));
        }
        if has_gpu() {
            let folder = tempfile::tempdir().unwrap();
            let control = folder.path().join("control");
            fs::write(&control, [0; 8]).unwrap();
            build_loader(folder.path());
            let mut test = Command::new(env::current_exe().unwrap());
            test.args(["--exact", "--nocapture", "--include-ignored", thread::current().name().unwrap()]);
            let output = run(test.env(CONTROL, control).env("LD_LIBRARY_PATH", folder.path()));
            assert!(output.contains("running 1 test"), "{output}");
            println!("{output}");
        }
        None
    }

    /// Has the mishap strike at its `occasion`th chance from now, counting from 1.
    pub fn arm(&self, mishap: Mishap, occasion: i32) {
        self.0.write_all_at([mishap as i32, occasion].map(i32::to_ne_bytes).as_flattened(), 0).unwrap();
    }

    pub fn has_struck(&self) -> bool {
        let mut countdown = [0; 4];
        self.0.read_exact_at(&mut countdown, 4).unwrap();
        i32::from_ne_bytes(countdown) <= 0
    }
}

fn build_loader(folder: &Path) {
    let real = run(Command::new("cc").arg("-print-file-name=libvulkan.so.1"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faulty_driver/loader.c");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-Wl,-z,nodelete", &format!("-DREAL_LOADER={:?}", real.trim()), source, "-ldl"]);
    run(compiler.arg("-o").arg(folder.join("libvulkan.so.1")));
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}\n{stderr}", output.status);
    stdout.into_owned()
}
