//! Tries every shader of a new device against its twin, to reject a driver that computes wrongly.
//!
//! The inputs are small, and yet span several workgroups, end in a partial one, and saturate the arithmetic.

use std::array;
use std::sync::Arc;

use throng_jobs::Executor;

use crate::congestion::{COUNTER_BITS, Input, NO_SOURCE, Output, Update, Weights};
use crate::distance::{self, Flood, Link, Patch};
use crate::gpu::{Device, Flight, Kernel};
use crate::labels::{Joins, Labelling};
use crate::ledger::Cost;
use crate::sort::dispatch::BLOCK_KEYS;
use crate::sort::{Radix, Spare};
use crate::{CHUNK_SIDE, Fault};

/// Any fault retires the device, and so ends the test.
pub(crate) fn run(device: &Arc<Device>) {
    let mut noise = Noise(0x9e37_79b9);
    for input in [classic_input(&mut noise, 12), classic_input(&mut noise, 100), averaged_input(&mut noise)] {
        compare(device, || Update::new(input.clone(), Output::default()));
    }
    let chunks = [serpentine(), noise.joins(), noise.joins()];
    compare(device, || Labelling::new(&chunks));
    // Two digits, and few enough values that an unstable sort shows.
    let keys: Vec<u32> = (0..BLOCK_KEYS + 333).map(|_| noise.word() & 0x3ff).collect();
    compare(device, || Radix::new(keys.clone(), Spare::default()));
    for has_diagonals in [false, true] {
        let input = flood_input(&mut noise, has_diagonals);
        compare(device, || Flood::new(input.clone()));
    }
}

fn compare<K: Kernel<Output: PartialEq>>(device: &Arc<Device>, start: impl Fn() -> K) {
    let (mut kernel, executor) = (start(), Executor::serial());
    let Some(flight) = Flight::launch(device, &kernel) else { return };
    let (kind, mut cost) = (kernel.load().kind, Cost::default());
    flight.land(&mut kernel, &mut cost);
    if !cost.is_answered || kernel.finish(&executor) != start().finish(&executor) {
        device.retire(Fault::WrongAnswer(kind.name()));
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
