//! Plays the golden files on one thread, and fails if any differs. `tests/cross.sh` runs it on other platforms.

use throng::{Backend, Executor};

fn main() -> Result<(), String> {
    throng_tests::golden::verify_all(Backend::Cpu, &Executor::serial())
}
