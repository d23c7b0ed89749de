//! Identifies one state of one thing. A counter could not: it repeats in another world, and after a rollback.

use std::sync::atomic::{AtomicU64, Ordering};

/// Equal only to its own copies. It is no part of the state, and only its equality may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub fn unique() -> Stamp {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Stamp(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
