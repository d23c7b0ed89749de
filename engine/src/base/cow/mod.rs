//! Copy-on-write containers, which a snapshot shares with the live state. A clone takes constant time and no memory, and
//! whoever then changes a part copies that part alone.

mod map;
mod slab;

use std::ops::{Deref, DerefMut};

// It has no weak count, so a change tests for sharing by a plain load, where the standard one takes two atomic writes.
use triomphe::Arc;

pub(crate) use map::SharedMap;
pub(crate) use slab::{Slab, SlabKey, key};

/// A value that is copied when it is first changed after a clone.
#[derive(Debug, Default)]
pub(crate) struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Shared<T> {
        Shared(Arc::new(value))
    }

    /// Whether neither has changed since one was cloned from the other.
    pub fn is_shared_with(&self, other: &Shared<T>) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Shared<T> {
        Shared(self.0.clone())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}
