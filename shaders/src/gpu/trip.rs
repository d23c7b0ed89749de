//! One compute pass on its way through the GPU, and the staging buffers in which its answer comes back.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::Block;
use super::device::Device;
use super::stopwatch::Stopwatch;
use crate::Fault;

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
}

/// What came back, and what it cost for all its calls together.
pub(super) struct Arrival {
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
        let is_mapped = |cargo: &Cargo| cargo.answer.iter().chain(&cargo.stamps).all(|it| it.mapping().is_some());
        self.has_departed() && self.cargo.get().is_some_and(is_mapped)
    }

    /// Waits for a trip that has departed, unless it is back already.
    pub(super) fn meet(&self, device: &Device) -> Result<Arrival, Fault> {
        let (cargo, (submission, submit_time)) = self.cargo.get().zip(self.departure.get()).expect("it has departed");
        if !self.has_arrived() {
            device.reports.transfers().stalls += 1;
            let began = Instant::now();
            let submission_index = Some(submission.clone());
            device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(device.patience) })?;
            // Another thread's poll may have taken the callbacks and not yet run them.
            while !self.has_arrived() {
                if began.elapsed() > device.patience {
                    return Err(Fault::Timeout);
                }
                std::thread::yield_now();
                device.poll(wgpu::PollType::Poll)?;
            }
            self.stall.get_or_init(|| began.elapsed());
        }
        let stamps = cargo.stamps.as_ref().map(view).transpose()?;
        Ok(Arrival {
            answer: cargo.answer.iter().map(view).collect::<Result<_, _>>()?,
            size: cargo.size,
            host_time: *submit_time + self.stall.get().copied().unwrap_or_default(),
            device_time: stamps.and_then(|stamps| Stopwatch::read(&stamps, &device.handles.queue)),
        })
    }
}

fn view(block: &Block) -> Result<wgpu::BufferView, Fault> {
    if let Some(Err(error)) = block.mapping() {
        return Err(Fault::Driver(error.to_string()));
    }
    block.buffer().get_mapped_range(..block.size).map_err(|error| Fault::Driver(error.to_string()))
}
