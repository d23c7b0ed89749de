//! A submission on its way through the GPU.

use std::sync::Arc;

use throng_jobs::{Pending, PendingError, promise};

use super::device::Device;
use super::{Kernel, Recorder};
use crate::Fault;

/// One kernel call that the GPU has been given.
#[derive(Debug)]
pub(crate) struct Flight {
    submission: wgpu::SubmissionIndex,
    readbacks: Vec<Readback>,
    device: Arc<Device>,
}

impl Flight {
    /// Submits what `record` describes, without waiting. There is no flight if it reads nothing back, or on a fault.
    pub(super) fn launch(device: &Arc<Device>, record: impl FnOnce(&mut Recorder<'_>)) -> Option<Self> {
        // Submitting and mapping each get a guard of their own, since they may panic on what failed before them.
        let (commands, buffers) = device.guard(|| {
            let mut recorder = Recorder::new(device);
            record(&mut recorder);
            Ok(recorder.finish())
        })?;
        if buffers.is_empty() {
            return None;
        }
        let submission = device.guard(|| Ok(device.handles.queue.submit([commands])))?;
        let readbacks = device.guard(|| Ok(buffers.into_iter().map(Readback::request).collect()))?;
        Some(Self { submission, readbacks, device: device.clone() })
    }

    /// Whether it is already known that no answer will come. Does not wait.
    pub fn has_failed(&self) -> bool {
        self.device.guard(|| self.poll(wgpu::PollType::Poll)).is_none()
    }

    /// Waits for the answer and gives it to `kernel`, which after a fault is left as it was.
    pub fn land<K: Kernel>(self, kernel: &mut K) {
        let device = &self.device;
        let wait =
            wgpu::PollType::Wait { submission_index: Some(self.submission.clone()), timeout: Some(device.patience) };
        let views = device.guard(|| {
            self.poll(wait)?;
            self.readbacks.iter().map(|readback| readback.view(device)).collect::<Result<Vec<_>, _>>()
        });
        if let Some(views) = views {
            kernel.accept(&views.iter().map(|view| &**view).collect::<Vec<_>>());
            *K::count_in(&mut device.reports.dispatches()) += 1;
        }
    }

    fn poll(&self, poll_type: wgpu::PollType) -> Result<wgpu::PollStatus, Fault> {
        self.device.handles.device.poll(poll_type).map_err(|error| match error {
            wgpu::PollError::Timeout => Fault::Timeout,
            wgpu::PollError::WrongSubmissionIndex(..) => Fault::Driver(error.to_string()),
        })
    }
}

/// A buffer that the CPU may read once the GPU has filled it.
#[derive(Debug)]
struct Readback {
    buffer: wgpu::Buffer,
    mapped: Pending<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    fn request(buffer: wgpu::Buffer) -> Self {
        let (promise, mapped) = promise();
        buffer.map_async(wgpu::MapMode::Read, .., |result| promise.fulfil(result));
        Self { buffer, mapped }
    }

    fn view(&self, device: &Device) -> Result<wgpu::BufferView, Fault> {
        // Another thread's poll may have taken the callback and not yet run it, so this can still wait a moment.
        match self.mapped.wait(device.patience) {
            Ok(Ok(())) => self.buffer.get_mapped_range(..).map_err(|error| Fault::Driver(error.to_string())),
            Ok(Err(error)) => Err(Fault::Driver(error.to_string())),
            Err(PendingError::TimedOut) => Err(Fault::Timeout),
            Err(error) => Err(Fault::Driver(error.to_string())),
        }
    }
}
