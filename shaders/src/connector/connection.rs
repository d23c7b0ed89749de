//! The steps from having no device to having a tested one.

use std::sync::Arc;

use super::background::BackgroundWork;
use super::process::ProcessGpu;
use super::self_test::SelfTest;
use crate::gpu::{DeviceHandles, KernelDevice};
use crate::{Backend, Fault};

/// Where a device comes from.
#[derive(Clone, Debug)]
pub(crate) struct DeviceSource {
    pub process: &'static ProcessGpu,
    /// The game's device. While there is one, no other is opened.
    pub lent: Option<Arc<DeviceHandles>>,
}

#[derive(Debug, Default)]
pub(crate) enum Connection {
    /// No device is wanted, or one is already in use.
    #[default]
    Off,
    /// Nothing is loaded until a call is worth it.
    Deferred,
    /// A thread loads the drivers and builds the pipelines.
    Opening(BackgroundWork<Result<Connection, Fault>>),
    /// A lent device's self-test is on its way. It goes with the simulation's own calls, since on another thread it
    /// would submit, and run the game's callbacks, at moments that the game cannot know.
    Testing(SelfTest),
    Ready(Arc<KernelDevice>),
}

impl DeviceSource {
    /// Does the slow part: loading the drivers and building the pipelines.
    pub fn open(&self, backend: Backend) -> Result<Connection, Fault> {
        Ok(match &self.lent {
            Some(lent) => Connection::Testing(SelfTest::record(&KernelDevice::new(lent.clone())?)),
            None => Connection::Ready(self.process.device(backend)?),
        })
    }
}

impl Connection {
    /// Takes the steps that need no waiting, or with `waits` all of them. Even then a
    /// [`SubmissionPause`](crate::SubmissionPause) may hold the self-test back.
    pub fn advance(self, source: &DeviceSource, waits: bool) -> Result<Self, Fault> {
        match self {
            Self::Deferred if waits => source.open(Backend::Auto)?.advance(source, waits),
            Self::Deferred => {
                let source = source.clone();
                let thread = BackgroundWork::start(move || source.open(Backend::Auto));
                thread.map(Self::Opening).map_err(|error| Fault::Driver(format!("no thread could open it: {error}")))
            }
            Self::Opening(thread) if waits || thread.is_done() => thread.finish()?.advance(source, waits),
            Self::Testing(mut test) => Ok(test.advance(waits)?.map_or(Self::Testing(test), Self::Ready)),
            unchanged => Ok(unchanged),
        }
    }
}
