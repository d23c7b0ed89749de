//! Tries every shader of a new device against its CPU fallback, to reject a driver that computes wrongly.
//!
//! The inputs are small, and yet span several workgroups, end in a partial one, and saturate the arithmetic.

use std::sync::{Arc, LazyLock};
use std::{array, fmt};

use throng_jobs::Executor;
use throng_primitives::CHUNK_SIDE;
use throng_primitives::random::Rng;

use crate::Fault;
use crate::call_log::CallCost;
use crate::congestion::{
    COUNTER_BITS, CongestionInput, CongestionOutput, CongestionUpdate, Lanes, NO_SOURCE, Tariff, Weights,
};
use crate::distance::{Flood, FloodInput, FloodLink, RectDomain, WasteLimits};
use crate::gpu::{GpuContext, Kernel, KernelDevice, PendingCall};
use crate::labels::{Joins, Labelling};
use crate::sort::gpu::BLOCK_KEYS;
use crate::sort::{RadixSort, SortBuffers};

const SEED: u64 = 1;

/// Static, because a labelling borrows its input.
static CHUNKS: LazyLock<[Joins; 3]> = LazyLock::new(|| {
    let mut rng = Rng::new(SEED);
    [serpentine(), random_joins(&mut rng), random_joins(&mut rng)]
});

/// Looks for one call's answer, or waits for it if told to, and returns whether it is still to come.
type Comparison = Box<dyn FnMut(bool) -> bool + Send>;

/// A self-test in progress. It has a context of its own, so that its calls do not count and its buffers are freed.
/// Any fault ends it.
pub(crate) struct SelfTest {
    context: Arc<GpuContext>,
    comparisons: Vec<Comparison>,
}

/// Runs the whole test, or none of it if submissions to the device are paused.
pub(crate) fn run(device: &Arc<KernelDevice>) -> Result<(), Fault> {
    SelfTest::record(device).advance(true).map(drop)
}

impl SelfTest {
    /// Records every call and runs its CPU fallback. Submits nothing.
    pub fn record(device: &Arc<KernelDevice>) -> Self {
        let mut test = Self { context: GpuContext::new(device.clone(), Arc::default()), comparisons: Vec::new() };
        let mut rng = Rng::new(SEED);
        for input in [classic_input(&mut rng, 12), classic_input(&mut rng, 100), averaged_input(&mut rng)] {
            test.compare(|| {
                let mut update = CongestionUpdate::new(input.clone(), CongestionOutput::default());
                update.is_checkpoint = matches!(input, CongestionInput::Averaged { .. });
                update
            });
        }
        test.compare(|| Labelling::new(&*CHUNKS));
        // Two digits, and few enough values that an unstable sort shows.
        let keys: Vec<u32> = (0..BLOCK_KEYS + 333).map(|_| rng.next_u32() & 0x3ff).collect();
        test.compare(|| RadixSort::new(keys.clone(), SortBuffers::default()));
        for has_diagonals in [false, true] {
            let input = flood_input(&mut rng, has_diagonals);
            test.compare(|| Flood::new(input.clone()));
        }
        test
    }

    /// Submits the calls, and compares the answers that are back, or with `waits` all. Returns the device once it has
    /// passed.
    pub fn advance(&mut self, waits: bool) -> Result<Option<Arc<KernelDevice>>, Fault> {
        self.context.poll();
        self.context.submit();
        self.comparisons.retain_mut(|comparison| comparison(waits));
        let fault = self.context.reports.fault().take();
        fault.map_or_else(|| Ok(self.comparisons.is_empty().then(|| self.context.device.clone())), Err)
    }

    fn compare<K: Kernel<Output: PartialEq + Send> + Send + 'static>(&mut self, start: impl Fn() -> K) {
        let (kernel, expected, context) = (start(), start().finish(&Executor::serial()), self.context.clone());
        let mut call = PendingCall::launch(&context, &kernel).map(|pending| (kernel, pending));
        self.comparisons.push(Box::new(move |waits| {
            let Some((mut kernel, pending)) = call.take() else { return false };
            let (kind, mut cost) = (kernel.shape().kind, CallCost::default());
            let look = if waits { PendingCall::wait } else { PendingCall::check };
            if let Some(pending) = look(pending, &mut kernel, &mut cost) {
                call = Some((kernel, pending));
            } else if !cost.is_answered || kernel.finish(&Executor::serial()) != expected {
                context.fail(Fault::WrongAnswer(kind.name()));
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

fn classic_input(rng: &mut Rng, unit: u8) -> CongestionInput {
    let mut row = |_| (u64::from(rng.next_u32()) << 2 ^ u64::from(rng.next_u32())) & !(u64::from(rng.next_u32()) << 1);
    CongestionInput::Classic { occupied: vec![array::from_fn(&mut row), array::from_fn(&mut row)], unit }
}

fn averaged_input(rng: &mut Rng) -> CongestionInput {
    let mut counters = |_| (rng.next_u32() >> (u32::BITS - 5 * COUNTER_BITS)) * rng.below(2);
    let traffic = Arc::new((0..2).map(|_| array::from_fn(&mut counters)).collect());
    let previous = vec![array::from_fn(|_| array::from_fn(|_| rng.next_u32() as u16))].into();
    let weights = Weights {
        keep: 60_000,
        gain: 300,
        wide: Tariff::new([200, 70, 10, 120, 90]),
        medium: Tariff::new([230, 40, 15, 70, 160]),
        narrow: Tariff::new([250, 30, 20, 50, 30]),
        contraflow: 110,
        floor: 9,
        cap: 200,
    };
    let mut rows = || array::from_fn(|_| rng.next_u32());
    let lanes =
        [(); 2].map(|()| Lanes { against: array::from_fn(|_| rows()), narrow: rows(), medium: rows() }).to_vec();
    CongestionInput::Averaged { traffic, lanes, previous, sources: vec![NO_SOURCE, 0], weights }
}

/// Four pages of scattered walls and mixed ground, two of them priced, a cliff, and a link across them.
fn flood_input(rng: &mut Rng, has_diagonals: bool) -> FloodInput<RectDomain> {
    const SIDE: usize = 40;
    let weights: [[_; SIDE]; SIDE] = array::from_fn(|y| {
        array::from_fn(|x| {
            [None, Some(24), Some(24), Some(24), Some(24), Some(150)]
                [if x == y { 1 } else { rng.next_u32() as usize % 6 }]
        })
    });
    let prices = [(); 2].map(|()| array::from_fn(|_| (rng.next_u32() & 0x0f1f_070f).to_le_bytes())).to_vec();
    let patch = RectDomain::new(SIDE, SIDE, has_diagonals, |x, y| weights[y][x]).with_prices(Arc::new(prices));
    let patch = patch.with_fences(|x, y, dir| x == 6 && y < 8 && dir.offset().0 < 0);
    let (ends, link) = (
        vec![patch.node(3, 3), patch.node(9, 9)],
        FloodLink { start: patch.node(38, 38), end: patch.node(3, 3), cost: 48 },
    );
    FloodInput::new(patch.with_links(vec![link]), ends, WasteLimits { tie: 8, fair: 96 }).with_distances()
}

/// One corridor that winds through every column: a region of as many runs as there can be.
fn serpentine() -> Joins {
    let mut east = [0; CHUNK_SIDE];
    (east[0], east[CHUNK_SIDE - 1]) = (0xaaaa_aaaa, 0x5555_5555);
    Joins { open: [u32::MAX; CHUNK_SIDE], east, south: [u32::MAX; CHUNK_SIDE] }
}

/// Three bits in four are set, which makes regions of all sizes.
fn random_joins(rng: &mut Rng) -> Joins {
    let [open, east, south] = [(); 3].map(|()| array::from_fn(|_| rng.next_u32() | rng.next_u32()));
    Joins { open, east, south }
}
