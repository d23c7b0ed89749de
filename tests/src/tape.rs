//! A recording in memory.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};

use throng::{Executor, Recorder, Replay, SaveError};

/// Clones share one stream.
#[derive(Clone, Debug, Default)]
pub struct Tape {
    bytes: Arc<Mutex<Vec<u8>>>,
    capacity: Option<usize>,
}

impl Tape {
    /// A tape that fails like a full disk after so many bytes.
    pub fn with_room_for(bytes: usize) -> Tape {
        Tape { capacity: Some(bytes), ..Tape::default() }
    }

    /// A recorder that writes here.
    pub fn recorder(&self) -> Recorder {
        Recorder::to_writer(self.clone())
    }

    /// What has been written.
    pub fn bytes(&self) -> Vec<u8> {
        self.bytes.lock().unwrap().clone()
    }

    /// The replay of what has been written.
    pub fn replay(&self) -> Replay {
        open(&self.bytes()).unwrap()
    }
}

impl Write for Tape {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes.lock().unwrap();
        let len = more.len().min(self.capacity.unwrap_or(usize::MAX) - bytes.len());
        bytes.extend(&more[..len]);
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A replay that plays on this thread.
pub fn open(bytes: &[u8]) -> Result<Replay, SaveError> {
    let mut replay = Replay::from_reader(Cursor::new(bytes.to_vec()))?;
    replay.simulation_mut().set_executor(Executor::serial());
    Ok(replay)
}
