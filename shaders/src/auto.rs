//! How [`Backend::Auto`](crate::Backend::Auto) chooses a side for each call.
//!
//! What counts is the time that a call takes from the caller: all of the CPU fallback's, or the GPU's uploads, waits
//! and copies. That depends on the machine, and on what else the GPU is drawing, so it is measured. The choice never
//! shows in a result, so it may use the clock and floats.
//!
//! The least sizes follow from these costs, which were measured on an NVIDIA H100 through Vulkan:
//!
//! | Operation | The calling thread | Until done |
//! |---|---|---|
//! | A submission of one dispatch | 0.015 ms | 0.06 ms |
//! | Each further dispatch, copy or bind group | 0.001 ms | Up to 0.004 ms |
//! | Uploading | 0.07 to 0.12 ms a MiB | 0.05 ms and 0.01 a MiB |
//! | Reading back | 0.09 to 0.16 ms a MiB | 0.05 ms and 0.04 a MiB |

use std::collections::HashMap;
use std::time::Duration;

use crate::shape::{CallShape, KernelKind};

/// The first calls on a GPU also make buffers and upload resident data, so the quickest of this many counts.
const FIRST_CALLS: u32 = 3;

/// The slower side is tried again so seldom that the trials add about one part in this many to the time.
const TRIAL_SHARE: f64 = 32.0;
const MAX_CALLS_PER_TRIAL: f64 = 4096.0;

/// After this many ticks in which the GPU has had nothing but trials, the CPU has taken over.
pub(crate) const IDLE_TICKS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Cpu,
    Gpu,
}

#[derive(Debug, Default)]
pub(crate) struct AutoPolicy {
    classes: HashMap<(KernelKind, u32), SizeClass>,
    idle_ticks: u32,
}

/// The calls of one kernel whose sizes are within a factor of four.
#[derive(Debug, Default)]
struct SizeClass {
    /// Indexed by [`Side`].
    estimates: [TimeEstimate; 2],
    calls_since_trial: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct TimeEstimate {
    calls: u32,
    seconds_per_unit: f64,
}

impl SizeClass {
    /// The side that is still being measured, or else the faster.
    fn favourite(&self) -> Side {
        let [cpu, gpu] = self.estimates;
        let is_gpu = cpu.calls > 0 && (gpu.calls < FIRST_CALLS || gpu.seconds_per_unit < cpu.seconds_per_unit);
        if is_gpu { Side::Gpu } else { Side::Cpu }
    }

    fn choose(&mut self, is_gpu_idle: bool) -> Side {
        let ([cpu, gpu], favourite) = (self.estimates, self.favourite());
        if gpu.calls < FIRST_CALLS {
            return favourite;
        }
        let [cpu, gpu] = [cpu, gpu].map(|estimate| estimate.seconds_per_unit);
        let (slower, ratio) = if favourite == Side::Gpu { (Side::Cpu, cpu / gpu) } else { (Side::Gpu, gpu / cpu) };
        // An idle GPU has to make its buffers again, so it is tried as seldom as can be, and measured afresh.
        let is_cold = is_gpu_idle && slower == Side::Gpu;
        let interval = if is_cold { MAX_CALLS_PER_TRIAL } else { (TRIAL_SHARE * ratio).min(MAX_CALLS_PER_TRIAL) };
        self.calls_since_trial += 1;
        if f64::from(self.calls_since_trial) < interval {
            return favourite;
        }
        self.calls_since_trial = 0;
        if is_cold {
            self.estimates[Side::Gpu as usize] = TimeEstimate::default();
        }
        slower
    }
}

impl AutoPolicy {
    pub fn choose(&mut self, shape: CallShape) -> Side {
        let is_idle = self.is_idle();
        let Some(class) = self.class(shape) else { return Side::Cpu };
        let side = class.choose(is_idle);
        if class.favourite() == Side::Gpu {
            self.note_gpu_use();
        }
        side
    }

    pub fn note_gpu_use(&mut self) {
        self.idle_ticks = 0;
    }

    /// Counts a tick, and returns whether the CPU has taken over, so that the GPU's buffers can be freed.
    pub fn count_tick(&mut self) -> bool {
        self.idle_ticks = self.idle_ticks.saturating_add(1);
        self.is_idle()
    }

    fn is_idle(&self) -> bool {
        self.idle_ticks >= IDLE_TICKS
    }

    pub fn learn(&mut self, shape: CallShape, side: Side, time: Duration) {
        let Some(class) = self.class(shape) else { return };
        let TimeEstimate { calls, seconds_per_unit: known } = class.estimates[side as usize];
        let seen = time.as_secs_f64() / shape.size as f64;
        let seconds_per_unit = match calls {
            0 => seen,
            // A shorter time is taken at once, since noise only ever adds time.
            _ if calls < FIRST_CALLS || seen < known => known.min(seen),
            _ => known + (seen - known) / 4.0,
        };
        class.estimates[side as usize] = TimeEstimate { calls: calls.saturating_add(1), seconds_per_unit };
    }

    /// None for a call that would take the host a third of the CPU fallback's time or more, by the module's table of
    /// one card. That is always so for a call that is waited for, as labelling is.
    fn class(&mut self, shape: CallShape) -> Option<&mut SizeClass> {
        let least_size = match shape.kind {
            KernelKind::Labels => return None,
            _ if shape.is_awaited => return None,
            KernelKind::Congestion => 64,
            KernelKind::Sort => 65_536,
            KernelKind::Distance => 32,
        };
        (shape.size >= least_size).then(|| self.classes.entry((shape.kind, shape.size.ilog(4))).or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIELD: CallShape = CallShape { kind: KernelKind::Distance, size: 1024, is_awaited: false };

    /// Makes calls that take so many microseconds on the CPU and on the GPU, and returns how many went to the GPU.
    fn run(policy: &mut AutoPolicy, shape: CallShape, calls: usize, micros: [u64; 2]) -> usize {
        let call = |_: &usize| {
            let side = policy.choose(shape);
            policy.learn(shape, side, Duration::from_micros(micros[side as usize]));
            side == Side::Gpu
        };
        (0..calls).filter(call).count()
    }

    #[test]
    fn small_and_awaited_calls_stay_on_the_cpu() {
        assert_eq!(run(&mut AutoPolicy::default(), CallShape { is_awaited: true, ..FIELD }, 100, [1000, 1]), 0);
        for &kind in KernelKind::ALL {
            for size in [0, 15] {
                assert_eq!(run(&mut AutoPolicy::default(), CallShape { kind, size, ..FIELD }, 100, [1000, 1]), 0);
            }
        }
    }

    #[test]
    fn the_faster_side_wins_and_trials_cost_little() {
        for slower in [110, 400, 10_000] {
            let on_slow_gpu = run(&mut AutoPolicy::default(), FIELD, 20_000, [100, slower]);
            let on_slow_cpu = 20_000 - run(&mut AutoPolicy::default(), FIELD, 20_000, [slower, 100]);
            for trials in [on_slow_gpu, on_slow_cpu] {
                assert!(trials > FIRST_CALLS as usize && trials as u64 * slower < 20_000 * 100 / 20, "{trials}");
            }
        }
    }

    #[test]
    fn a_cold_start_is_not_held_against_the_gpu() {
        let mut policy = AutoPolicy::default();
        assert_eq!(run(&mut policy, FIELD, 3, [100, 50_000]), 2);
        assert_eq!(run(&mut policy, FIELD, 50, [100, 20]), 50);
    }

    #[test]
    fn it_leaves_a_gpu_that_gets_busy_and_comes_back() {
        let mut policy = AutoPolicy::default();
        assert!(run(&mut policy, FIELD, 100, [100, 20]) > 95);
        assert!(run(&mut policy, FIELD, 100, [100, 500]) < 5);
        assert!(run(&mut policy, FIELD, 1000, [100, 20]) > 850);
    }

    #[test]
    fn trials_do_not_keep_a_slower_gpu_awake_and_an_idle_one_can_come_back() {
        let mut policy = AutoPolicy::default();
        let mut tick = |micros| (run(&mut policy, FIELD, 1, micros), policy.count_tick());
        let ticks: Vec<_> = (0..2000).map(|_| tick([100, 110])).collect();
        let (awake, idle) = ticks.split_at(IDLE_TICKS as usize + FIRST_CALLS as usize);
        assert!(awake.iter().filter(|tick| tick.0 == 1).count() > FIRST_CALLS as usize + 5);
        assert!(idle.iter().all(|&tick| tick == (0, true)));
        // The first call of the next trial is slow, since it makes the buffers.
        assert!((0..4096).any(|_| tick([100, 5000]).0 == 1));
        assert!((0..100).all(|_| tick([100, 20]) == (1, false)));
    }

    #[test]
    fn kernels_and_sizes_are_judged_apart() {
        let mut policy = AutoPolicy::default();
        assert!(run(&mut policy, FIELD, 100, [100, 20]) > 95);
        let others = [CallShape { size: 64, ..FIELD }, CallShape { kind: KernelKind::Congestion, ..FIELD }];
        for other in others {
            assert_eq!(run(&mut policy, other, 100, [100, 900]), FIRST_CALLS as usize);
        }
        assert!(run(&mut policy, CallShape { size: 2000, ..FIELD }, 50, [200, 40]) >= 49);
    }
}
