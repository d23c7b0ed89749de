//! Tries every shader of a new device against its twin, to reject a driver that computes wrongly.
//!
//! The inputs are small, and yet span several workgroups, end in a partial one, and saturate the arithmetic.

use std::sync::{Arc, LazyLock};
use std::{array, fmt};

use throng_jobs::Executor;

use crate::congestion::{COUNTER_BITS, Input, NO_SOURCE, Output, Update, Weights};
use crate::distance::{self, Flood, Link, Patch};
use crate::gpu::{Context, Device, Flight, Kernel};
use crate::labels::{Joins, Labelling};
use crate::ledger::Cost;
use crate::sort::dispatch::BLOCK_KEYS;
use crate::sort::{Radix, Spare};
use crate::{CHUNK_SIDE, Fault};

const SEED: u32 = 0x9e37_79b9;

/// A labelling borrows its input.
static CHUNKS: LazyLock<[Joins; 3]> = LazyLock::new(|| {
    let mut noise = Noise(SEED);
    [serpentine(), noise.joins(), noise.joins()]
});

/// Looks for one call's answer, or waits for it if told to, and returns whether it is still to come.
type Comparison = Box<dyn FnMut(bool) -> bool + Send>;

/// It has a context of its own, so that its calls do not count and its buffers are freed. Any fault ends it.
pub(crate) struct SelfTest {
    context: Arc<Context>,
    comparisons: Vec<Comparison>,
}

/// The whole test, or none of it if submissions to the device are paused.
pub(crate) fn run(device: &Arc<Device>) -> Result<(), Fault> {
    SelfTest::record(device).advance(true).map(drop)
}

impl SelfTest {
    /// Records every call and runs its twin. Submits nothing.
    pub fn record(device: &Arc<Device>) -> Self {
        let mut test = Self { context: Context::new(device.clone(), Arc::default()), comparisons: Vec::new() };
        let mut noise = Noise(SEED);
        for input in [classic_input(&mut noise, 12), classic_input(&mut noise, 100), averaged_input(&mut noise)] {
            test.compare(|| Update::new(input.clone(), Output::default()));
        }
        test.compare(|| Labelling::new(&*CHUNKS));
        // Two digits, and few enough values that an unstable sort shows.
        let keys: Vec<u32> = (0..BLOCK_KEYS + 333).map(|_| noise.word() & 0x3ff).collect();
        test.compare(|| Radix::new(keys.clone(), Spare::default()));
        for has_diagonals in [false, true] {
            let input = flood_input(&mut noise, has_diagonals);
            test.compare(|| Flood::new(input.clone()));
        }
        test
    }

    /// Submits the calls, and compares the answers that are back, or with `waits` all. Returns the device once it has
    /// passed.
    pub fn advance(&mut self, waits: bool) -> Result<Option<Arc<Device>>, Fault> {
        self.context.poll();
        self.context.submit();
        self.comparisons.retain_mut(|comparison| comparison(waits));
        let fault = self.context.reports.fault().take();
        fault.map_or_else(|| Ok(self.comparisons.is_empty().then(|| self.context.device.clone())), Err)
    }

    fn compare<K: Kernel<Output: PartialEq + Send> + Send + 'static>(&mut self, start: impl Fn() -> K) {
        let (kernel, expected, context) = (start(), start().finish(&Executor::serial()), self.context.clone());
        let mut call = Flight::launch(&context, &kernel).map(|flight| (kernel, flight));
        self.comparisons.push(Box::new(move |waits| {
            let Some((mut kernel, flight)) = call.take() else { return false };
            let (kind, mut cost) = (kernel.load().kind, Cost::default());
            let look = if waits { Flight::land } else { Flight::check };
            if let Some(flight) = look(flight, &mut kernel, &mut cost) {
                call = Some((kernel, flight));
            } else if !cost.is_answered || kernel.finish(&Executor::serial()) != expected {
                context.retire(Fault::WrongAnswer(kind.name()));
            }
            call.is_some()
        }));
    }
}

impl fmt::Debug for SelfTest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SelfTest").field("pending", &self.comparisons.len()).finish_non_exhaustive()
    }
}

fn classic_input(noise: &mut Noise, unit: u8) -> Input {
    let mut row = |_| (u64::from(noise.word()) << 2 ^ u64::from(noise.word())) & !(u64::from(noise.word()) << 1);
    Input::Classic { occupied: vec![array::from_fn(&mut row), array::from_fn(&mut row)], unit }
}

fn averaged_input(noise: &mut Noise) -> Input {
    let traffic = [(); 2].map(|()| array::from_fn(|_| noise.word() >> (u32::BITS - 5 * COUNTER_BITS))).to_vec();
    let previous = Arc::new(vec![array::from_fn(|_| array::from_fn(|_| noise.word() as u16))]);
    let weights = Weights {
        keep: 60_000,
        gain: 300,
        opposing: 200,
        crossing: 70,
        following: 10,
        stalled: 120,
        floor: 9,
        cap: 200,
    };
    Input::Averaged { traffic, previous, sources: vec![NO_SOURCE, 0], weights }
}

/// Four pages of scattered walls and mixed ground, two of them priced, and a link across them.
fn flood_input(noise: &mut Noise, has_diagonals: bool) -> distance::Input<Patch> {
    const SIDE: usize = 40;
    let weights: [[_; SIDE]; SIDE] = array::from_fn(|y| {
        array::from_fn(|x| {
            [None, Some(24), Some(24), Some(24), Some(24), Some(150)]
                [if x == y { 1 } else { noise.word() as usize % 6 }]
        })
    });
    let prices = [(); 2].map(|()| array::from_fn(|_| (noise.word() & 0x0f1f_070f).to_le_bytes())).to_vec();
    let patch = Patch::new(SIDE, SIDE, has_diagonals, |x, y| weights[y][x]).with_prices(Arc::new(prices));
    let (ends, link) =
        (vec![patch.node(3, 3), patch.node(9, 9)], Link { start: patch.node(38, 38), end: patch.node(3, 3), cost: 48 });
    distance::Input::new(patch.with_links(vec![link]), ends).with_distances()
}

/// One corridor that winds through every column: a region of as many runs as there can be.
fn serpentine() -> Joins {
    let mut east = [0; CHUNK_SIDE];
    (east[0], east[CHUNK_SIDE - 1]) = (0xaaaa_aaaa, 0x5555_5555);
    Joins { open: [u32::MAX; CHUNK_SIDE], east, south: [u32::MAX; CHUNK_SIDE] }
}

/// Marsaglia's xorshift.
struct Noise(u32);

impl Noise {
    fn word(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    /// Three bits in four are set, which makes regions of all sizes.
    fn joins(&mut self) -> Joins {
        let [open, east, south] = [(); 3].map(|()| array::from_fn(|_| self.word() | self.word()));
        Joins { open, east, south }
    }
}
