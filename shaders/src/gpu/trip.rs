//! One compute pass on its way through the GPU, and the staging buffers in which its answer comes back.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::receipt::Receipt;
use super::stopwatch::Stopwatch;
use super::{Block, Calls, Context};
use crate::Fault;

/// About the time of a submission that does nothing.
const POLL_INTERVAL: Duration = Duration::from_micros(50);

/// Several calls may share one.
#[derive(Debug, Default)]
pub struct Trip {
    pub(super) cargo: OnceLock<Cargo>,
    /// Its submission, and its share of the time that submitting took.
    departure: OnceLock<(wgpu::SubmissionIndex, Duration)>,
    /// How long it was waited for, if it was.
    stall: OnceLock<Duration>,
}

#[derive(Debug)]
pub(super) struct Cargo {
    /// The sizes of its calls, summed.
    pub size: usize,
    pub answer: Vec<Block>,
    pub stamps: Option<Block>,
    pub receipt: Receipt,
}

/// What came back, and what it cost for all its calls together.
pub(crate) struct Arrival {
    pub answer: Vec<wgpu::BufferView>,
    pub size: usize,
    /// Submitting and waiting.
    pub host_time: Duration,
    pub device_time: Option<Duration>,
}

impl Trip {
    pub(super) fn depart(&self, submission: wgpu::SubmissionIndex, submit_time: Duration) {
        self.departure.get_or_init(|| (submission, submit_time));
    }

    pub(super) fn has_departed(&self) -> bool {
        self.departure.get().is_some()
    }

    /// As of the last poll.
    pub(super) fn has_arrived(&self) -> bool {
        let is_back = |it: &Cargo| it.receipt.is_back() && it.answer.iter().chain(&it.stamps).all(Block::is_mapped);
        self.has_departed() && self.cargo.get().is_some_and(is_back)
    }

    /// Submits it if nobody has, and waits for its answer. None on a fault, or if it cannot be submitted now.
    pub(crate) fn meet(&self, context: &Arc<Context>) -> Option<Arrival> {
        if !self.has_departed() {
            context.submit();
        }
        let (cargo, (submission, submit_time)) = self.cargo.get().zip(self.departure.get())?;
        context.guard(Calls::RunCallbacks, || {
            self.wait(context, submission)?;
            cargo.receipt.check()?;
            let stamps = cargo.stamps.as_ref().map(Block::view).transpose()?;
            Ok(Arrival {
                answer: cargo.answer.iter().map(Block::view).collect::<Result<_, _>>()?,
                size: cargo.size,
                host_time: *submit_time + self.stall.get().copied().unwrap_or_default(),
                device_time: stamps.and_then(|stamps| Stopwatch::read(&stamps, context.device.handles.queue())),
            })
        })
    }

    fn wait(&self, context: &Context, submission: &wgpu::SubmissionIndex) -> Result<(), Fault> {
        if self.has_arrived() {
            return Ok(());
        }
        context.reports.transfers().stalls += 1;
        let (handles, began) = (&context.device.handles, Instant::now());
        // A thread that waits inside wgpu holds a lock that the game needs to present a frame.
        handles.poll(match handles.is_lent {
            true => wgpu::PollType::Poll,
            false => {
                wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: Some(context.patience) }
            }
        })?;
        // Even after a wait, another thread's poll may have taken the callbacks and not yet run them.
        while !self.has_arrived() {
            if began.elapsed() > context.patience {
                return Err(Fault::Timeout);
            }
            std::thread::sleep(POLL_INTERVAL);
            handles.poll(wgpu::PollType::Poll)?;
        }
        self.stall.get_or_init(|| began.elapsed());
        Ok(())
    }
}
