//! One compute pass on its way through the GPU, and the staging buffers in which its answer comes back.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::receipt::Receipt;
use super::timer::PassTimer;
use super::{BufferRange, DeviceHandles, GpuReports};
use crate::Fault;

/// About as long as a submission takes that does nothing.
const POLL_INTERVAL: Duration = Duration::from_micros(50);

/// A compute pass, from its recording until its answer has been read. Several calls may share one, and a tick's passes
/// go to the queue in one submission.
#[derive(Debug, Default)]
pub struct SubmittedPass {
    /// Set when the pass is sealed.
    pub(super) read_back: OnceLock<ReadBack>,
    /// Its submission, and its share of the time that submitting took.
    submission: OnceLock<(wgpu::SubmissionIndex, Duration)>,
    /// How long it was waited for, if it was.
    stall: OnceLock<Duration>,
}

/// The staging buffers that a pass's results are copied to.
#[derive(Debug)]
pub(super) struct ReadBack {
    /// The sizes of its calls, summed.
    pub size: usize,
    pub answer: Vec<BufferRange>,
    pub timestamps: Option<BufferRange>,
    pub receipt: Receipt,
}

/// What came back, and what it cost for all its calls together.
pub(crate) struct PassAnswer {
    pub buffers: Vec<wgpu::BufferView>,
    pub size: usize,
    /// The time spent in submitting and waiting.
    pub host_time: Duration,
    pub device_time: Option<Duration>,
}

impl SubmittedPass {
    pub(super) fn mark_submitted(&self, submission: wgpu::SubmissionIndex, submit_time: Duration) {
        self.submission.get_or_init(|| (submission, submit_time));
    }

    pub(super) fn is_submitted(&self) -> bool {
        self.submission.get().is_some()
    }

    /// Whether all of its answer had been read back at the last poll.
    pub(super) fn is_back(&self) -> bool {
        let is_back =
            |it: &ReadBack| it.receipt.is_back() && it.answer.iter().chain(&it.timestamps).all(BufferRange::is_mapped);
        self.is_submitted() && self.read_back.get().is_some_and(is_back)
    }

    pub(super) fn receipt(&self) -> Option<Receipt> {
        self.read_back.get().map(|read_back| read_back.receipt.clone())
    }

    /// Waits for the answer of a pass that has been submitted, and checks its receipt. Call it within a guard.
    pub(super) fn wait(
        &self,
        handles: &DeviceHandles,
        timeout: Duration,
        reports: &GpuReports,
    ) -> Result<PassAnswer, Fault> {
        let (read_back, (submission, submit_time)) =
            self.read_back.get().zip(self.submission.get()).expect("it was submitted");
        self.wait_until_back(submission, handles, timeout, reports)?;
        read_back.receipt.check()?;
        let timestamps = read_back.timestamps.as_ref().map(BufferRange::view).transpose()?;
        Ok(PassAnswer {
            buffers: read_back.answer.iter().map(BufferRange::view).collect::<Result<_, _>>()?,
            size: read_back.size,
            host_time: *submit_time + self.stall.get().copied().unwrap_or_default(),
            device_time: timestamps.and_then(|timestamps| PassTimer::read(&timestamps, handles.queue())),
        })
    }

    fn wait_until_back(
        &self,
        submission: &wgpu::SubmissionIndex,
        handles: &DeviceHandles,
        timeout: Duration,
        reports: &GpuReports,
    ) -> Result<(), Fault> {
        if self.is_back() {
            return Ok(());
        }
        reports.transfers().stalls += 1;
        let began = Instant::now();
        // A thread that waits inside wgpu holds a lock that the game needs to present a frame.
        handles.poll(match handles.is_lent {
            true => wgpu::PollType::Poll,
            false => wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: Some(timeout) },
        })?;
        // Even after a wait, another thread's poll may have taken the callbacks and not yet run them.
        while !self.is_back() {
            if began.elapsed() > timeout {
                return Err(Fault::Timeout);
            }
            std::thread::sleep(POLL_INTERVAL);
            handles.poll(wgpu::PollType::Poll)?;
        }
        self.stall.get_or_init(|| began.elapsed());
        Ok(())
    }
}
