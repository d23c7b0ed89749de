//! Every kernel against a plain version: on the CPU fallback, whole and in slices, on any threads, and on the GPU.

mod backends;
mod congestion;
#[cfg(feature = "gpu")]
mod connecting;
mod distance;
#[cfg(feature = "gpu")]
mod faults;
#[cfg(feature = "gpu")]
mod hosts;
mod labels;
#[cfg(feature = "gpu")]
mod layouts;
#[cfg(feature = "gpu")]
mod residency;
mod sort;

use std::io::Write;
use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use throng_jobs::{Executor, Work};
use throng_primitives::random::Rng;
use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

use crate::{Backend, BackendError, Compute, Dispatches};

const SMALL_WORLDS: [World; 4] = [World::new(0, 0), World::new(1, 1), World::new(1, 777), World::new(333, 129)];
const LARGE_WORLD: World = World::new(4096, 4096);

static CPU: LazyLock<Compute> = LazyLock::new(|| Compute::new(Backend::Cpu).unwrap());
static GPU: LazyLock<Option<Compute>> = LazyLock::new(open_gpu);
static EXECUTORS: LazyLock<[Executor; 3]> =
    LazyLock::new(|| [Executor::serial(), Executor::shuffled(1), Executor::threads(3).unwrap()]);

/// A `Compute` on a device of the caller's own. Without a GPU the test is skipped, unless one is required.
fn open_gpu() -> Option<Compute> {
    let mut compute = Compute::cpu();
    #[cfg(feature = "gpu")]
    {
        compute.connector =
            crate::connector::GpuConnector::within(Box::leak(Box::new(crate::connector::process::ProcessGpu::new())));
    }
    match compute.set_backend(Backend::Gpu) {
        Ok(()) => Some(compute),
        Err(BackendError::NotBuilt) => None,
        Err(BackendError::NoAdapter) if std::env::var_os("THRONG_REQUIRE_GPU").is_none() => {
            // Written directly, because the harness hides what a passing test prints.
            writeln!(std::io::stderr(), "GPU tests skipped: no adapter").unwrap();
            None
        }
        Err(error) => panic!("a GPU is required, but {error}"),
    }
}

/// Runs `check` on the shared GPU, if there is one, and makes sure that no CPU fallback stood in for it.
fn on_gpu(has_work: bool, count: fn(Dispatches) -> u64, check: impl FnOnce(&Compute)) {
    let Some(gpu) = &*GPU else { return };
    let before = count(gpu.dispatches());
    check(gpu);
    assert_eq!(gpu.take_fault(), None);
    assert!(!has_work || count(gpu.dispatches()) > before, "the GPU did not do the work");
}

/// Advances `work` for `advanced_ticks` of the `due_ticks` that it has, then finishes it.
fn sliced<W: Work>(mut work: W, executor: &Executor, due_ticks: u32, advanced_ticks: u32) -> W::Output {
    for tick in 0..advanced_ticks {
        work.advance(executor, due_ticks - tick);
    }
    work.finish(executor)
}

/// Checks the CPU fallback on each executor, unsliced, in every slice, and finished early.
fn check_cpu<W: Work<Output: PartialEq>>(start: impl Fn(&Compute) -> W, expected: &W::Output) {
    for executor in &*EXECUTORS {
        for (due_ticks, advanced_ticks) in [(0, 0), (3, 3), (23, 17)] {
            let output = sliced(start(&CPU), executor, due_ticks, advanced_ticks);
            assert!(output == *expected, "the CPU is wrong after {advanced_ticks} slices on {executor:?}");
        }
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 32, ..Config::default() }
}

/// A stateless random word for each pair of numbers.
fn noise(seed: u64, index: usize) -> u32 {
    Rng::new(seed).keyed(index as u64).next_u32()
}

/// A rectangle of tiles, cut into chunks that may stick out of it.
#[derive(Clone, Copy, Debug)]
struct World {
    width: usize,
    height: usize,
}

impl World {
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    /// The index in the world of a tile, if it is inside.
    fn index(self, x: usize, y: usize) -> Option<usize> {
        (x < self.width && y < self.height).then(|| y * self.width + x)
    }

    /// The first tile of each chunk.
    fn corners(self) -> impl Iterator<Item = (usize, usize)> {
        let steps = |length| (0..length).step_by(CHUNK_SIDE);
        steps(self.height).flat_map(move |y| steps(self.width).map(move |x| (x, y)))
    }

    /// For each chunk, a value for each of its tiles, given its place in the world.
    fn chunks<T>(self, tile: impl Fn(usize, usize) -> T) -> Vec<[T; CHUNK_TILES]> {
        self.corners().map(|(x, y)| std::array::from_fn(|i| tile(x + i % CHUNK_SIDE, y + i / CHUNK_SIDE))).collect()
    }
}
