//! Immutable data that has a copy on the GPU.
//!
//! A copy is known by the `Arc` that holds the original, never by a version: a rollback rewinds counters, and gives the
//! same number to other contents. While a `Weak` lives, its address is given to nothing else and `Arc::get_mut` is
//! refused, so the same address means the same bytes.

use std::sync::{Arc, Weak};

use super::BufferRange;

/// Snapshots may keep any number of old versions alive. Only those last used keep their copies.
const MAX_RESIDENTS: usize = 12;

/// Stands for one `Arc`'s contents, without keeping them alive.
#[derive(Debug)]
pub(crate) struct ArcIdentity(Weak<dyn Send + Sync>);

impl ArcIdentity {
    pub fn of<T: Send + Sync + 'static>(data: &Arc<T>) -> Self {
        Self(Arc::<T>::downgrade(data))
    }

    /// A key for `data`, which no other `Arc` gets while an identity of `data` lives.
    pub fn address<T>(data: &Arc<T>) -> usize {
        Arc::as_ptr(data).addr()
    }

    pub fn is_gone(&self) -> bool {
        self.0.strong_count() == 0
    }
}

/// The lists that have a copy on the GPU, the least recently used first.
#[derive(Debug, Default)]
pub(super) struct Residents(Vec<Resident>);

#[derive(Debug)]
pub(super) struct Resident {
    pub identity: ArcIdentity,
    pub range: BufferRange,
    /// The upload has been submitted once the context has made this many submissions.
    pub submissions: u64,
}

impl Residents {
    pub fn find<T>(&mut self, data: &Arc<T>) -> Option<&Resident> {
        let index = self.0.iter().position(|it| it.identity.0.as_ptr().addr() == ArcIdentity::address(data))?;
        self.0[index..].rotate_left(1);
        self.0.last()
    }

    pub fn add(&mut self, resident: Resident) {
        if self.0.len() == MAX_RESIDENTS {
            self.0.remove(0);
        }
        self.0.push(resident);
    }

    /// Frees the copies of what is gone.
    pub fn sweep(&mut self) {
        self.0.retain(|resident| !resident.identity.is_gone());
    }
}

/// A GPU's copy of a list, from [`Compute::share`](crate::Compute::share). Nothing writes to it while this lives.
#[derive(Clone, Debug)]
pub struct SharedBuffer(pub(super) BufferRange);

impl SharedBuffer {
    /// The range that holds the list, or one item of anything if it is empty. The buffer's uses include `STORAGE` and
    /// `COPY_SRC`. It must only be read.
    pub fn binding(&self) -> wgpu::BufferBinding<'_> {
        self.0.binding()
    }
}
