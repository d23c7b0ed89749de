//! The steps from having no device to having a tested one.

use std::sync::Arc;

use super::background::Background;
use super::process::Process;
use super::self_test::SelfTest;
use crate::gpu::{Device, Handles};
use crate::{Backend, Fault};

/// Where a device comes from.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub process: &'static Process,
    /// While there is one, no other is opened.
    pub lent: Option<Arc<Handles>>,
}

#[derive(Debug, Default)]
pub(crate) enum Connection {
    /// None is sought.
    #[default]
    Off,
    /// Nothing is loaded until a call is worth it.
    Deferred,
    /// A thread loads the drivers and builds the pipelines.
    Opening(Background<Result<Connection, Fault>>),
    /// A lent device's self-test is on its way. It goes with the simulation's own calls, since on another thread it
    /// would submit, and run the game's callbacks, at moments that the game cannot know.
    Testing(SelfTest),
    Ready(Arc<Device>),
}

impl Source {
    /// Does all that takes long.
    pub fn open(&self, backend: Backend) -> Result<Connection, Fault> {
        Ok(match &self.lent {
            Some(lent) => Connection::Testing(SelfTest::record(&Device::new(lent.clone())?)),
            None => Connection::Ready(self.process.device(backend)?),
        })
    }
}

impl Connection {
    /// Goes on as far as it can at once, or with `waits` as far as it can at all: a pause may hold the self-test back.
    pub fn advance(self, source: &Source, waits: bool) -> Result<Self, Fault> {
        match self {
            Self::Deferred if waits => source.open(Backend::Auto)?.advance(source, waits),
            Self::Deferred => {
                let source = source.clone();
                let thread = Background::start(move || source.open(Backend::Auto));
                thread.map(Self::Opening).map_err(|error| Fault::Driver(format!("no thread could open it: {error}")))
            }
            Self::Opening(thread) if waits || thread.is_done() => thread.finish()?.advance(source, waits),
            Self::Testing(mut test) => Ok(test.advance(waits)?.map_or(Self::Testing(test), Self::Ready)),
            unchanged => Ok(unchanged),
        }
    }
}
