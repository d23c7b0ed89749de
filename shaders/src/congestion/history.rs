//! Running averages that a GPU need not send back. This only speeds things up.
//!
//! Averages are two and a half times the size of prices, and only the next update reads them. So a GPU keeps them, and the
//! CPU keeps a *checkpoint* and the traffic of each update since. From those it works out a chunk's averages if a save, a
//! rollback or a fault needs them.

use std::borrow::Cow;
use std::sync::Arc;

use throng_primitives::CHUNK_TILES;

use super::{Averages, NO_SOURCE, SparseTraffic, Weights, averaged};

/// The averages of a list of chunks after one update. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct RunningAverages {
    version: Arc<AveragesVersion>,
    /// What a GPU knows its copy by. The log does not share it, and so keeps no copy alive.
    #[cfg(feature = "gpu")]
    pub(super) identity: Arc<()>,
}

#[derive(Debug)]
enum AveragesVersion {
    Checkpoint(Vec<Averages>),
    /// The inputs of the update that made them.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only a GPU keeps averages to itself"))]
    Logged {
        previous: Arc<AveragesVersion>,
        traffic: Arc<SparseTraffic>,
        sources: Vec<u32>,
        weights: Weights,
    },
}

impl Default for AveragesVersion {
    fn default() -> Self {
        AveragesVersion::Checkpoint(Vec::new())
    }
}

impl AveragesVersion {
    fn logged_updates(&self) -> usize {
        match self {
            AveragesVersion::Checkpoint(_) => 0,
            AveragesVersion::Logged { previous, .. } => 1 + previous.logged_updates(),
        }
    }
}

impl RunningAverages {
    fn new(version: AveragesVersion) -> Self {
        RunningAverages {
            version: Arc::new(version),
            #[cfg(feature = "gpu")]
            identity: Arc::default(),
        }
    }

    /// The averages after an update of these, which are not worked out until somebody asks.
    #[cfg(feature = "gpu")]
    pub(super) fn log(&self, traffic: Arc<SparseTraffic>, sources: Vec<u32>, weights: Weights) -> Self {
        Self::new(AveragesVersion::Logged { previous: self.version.clone(), traffic, sources, weights })
    }

    /// How many chunks there are.
    pub fn chunk_count(&self) -> usize {
        match &*self.version {
            AveragesVersion::Checkpoint(all) => all.len(),
            AveragesVersion::Logged { sources, .. } => sources.len(),
        }
    }

    /// Those of all chunks.
    pub fn all(&self) -> Cow<'_, [Averages]> {
        match &*self.version {
            AveragesVersion::Checkpoint(all) => all.into(),
            AveragesVersion::Logged { .. } => (0..self.chunk_count() as u32).map(|it| *self.of_source(it)).collect(),
        }
    }

    /// Those of the chunk with this index, or zeros for [`NO_SOURCE`].
    pub(super) fn of_source(&self, mut source: u32) -> Cow<'_, Averages> {
        static ZEROS: Averages = [[0; CHUNK_TILES]; 5];
        // Not by recursion, since each level would hold a chunk's averages on the stack.
        let (mut updates, mut version) = (Vec::new(), &*self.version);
        let mut averages = Cow::Borrowed(loop {
            match version {
                _ if source == NO_SOURCE => break &ZEROS,
                AveragesVersion::Checkpoint(all) => break &all[source as usize],
                AveragesVersion::Logged { previous, traffic, sources, weights } => {
                    updates.push((traffic, source as usize, *weights));
                    (version, source) = (previous, sources[source as usize]);
                }
            }
        });
        for (traffic, chunk, weights) in updates.into_iter().rev() {
            averaged::average_chunk(&traffic.get(chunk), &{ *averages }, weights, averages.to_mut());
        }
        averages
    }

    /// How many updates lie between these and their checkpoint.
    pub(super) fn logged_updates(&self) -> usize {
        self.version.logged_updates()
    }

    /// The memory of a checkpoint that nothing else refers to, or else an empty list.
    pub fn into_spare(self) -> Vec<Averages> {
        match Arc::into_inner(self.version) {
            Some(AveragesVersion::Checkpoint(all)) => all,
            _ => Vec::new(),
        }
    }
}

impl From<Vec<Averages>> for RunningAverages {
    fn from(all: Vec<Averages>) -> Self {
        Self::new(AveragesVersion::Checkpoint(all))
    }
}

impl PartialEq for RunningAverages {
    fn eq(&self, other: &Self) -> bool {
        self.all() == other.all()
    }
}

impl Eq for RunningAverages {}
