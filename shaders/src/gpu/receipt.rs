//! Proof that the GPU ran what it was given.
//!
//! Metal reports an aborted command buffer as completed (gfx-rs/wgpu#9545), and a pooled buffer then still holds an
//! older answer. wgpu makes separate command buffers of a pass, of the uploads before it and of the copies after it,
//! and any of them may stop at any command. So the last command of each hands a serial number on:
//!
//! ```text
//! uploads, then  (previous, serial) -> chain
//! pass, then     if chain.proven == previous { chain.proven = serial }
//! copies, then   chain.proven -> receipt
//! ```
//!
//! A receipt that holds its serial proves all three. It also proves every earlier upload and pass, since `proven` never
//! moves again once it has missed a serial. That covers whatever a pass reads from earlier submissions: resident data,
//! and the state of a resumed flood. Uploads that no pass follows get an empty one.

use std::hash::{BuildHasher, RandomState};

use super::BufferRange;
use super::shader::BoundDispatch;
use crate::Fault;

/// As `Chain` in `receipt.wgsl`.
pub(crate) type ChainRecord = [u64; 3];

/// The serial numbers of one context's passes.
#[derive(Debug)]
pub(super) struct ReceiptChain {
    range: BufferRange,
    dispatch: BoundDispatch,
    previous: u64,
    serial: u64,
}

/// The staging buffer in which one serial number should come back.
#[derive(Clone, Debug)]
pub(super) struct Receipt {
    range: BufferRange,
    serial: u64,
}

impl ReceiptChain {
    /// `range` holds a zeroed [`ChainRecord`], and `dispatch` runs `receipt.wgsl` on it.
    pub fn new(range: BufferRange, dispatch: BoundDispatch) -> Self {
        // A random start, because recycled memory may hold old answers, or the serials of another chain.
        Self { range, dispatch, previous: 0, serial: RandomState::new().hash_one(()) }
    }

    /// What the last upload before a pass must write, and where.
    pub fn last_upload(&self) -> ([u64; 2], BufferRange) {
        ([self.previous, self.serial], self.range.part::<u64>(0..2))
    }

    /// The dispatch that must end the pass.
    pub fn last_dispatch(&self) -> &BoundDispatch {
        &self.dispatch
    }

    /// What the last copy after the pass must read.
    pub fn proven(&self) -> BufferRange {
        self.range.part::<u64>(2..3)
    }

    /// The receipt for the pass, given the target of that copy. The next pass gets the next serial.
    pub fn issue(&mut self, range: BufferRange) -> Receipt {
        (self.previous, self.serial) = (self.serial, self.serial.wrapping_add(1));
        Receipt { range, serial: self.previous }
    }
}

impl Receipt {
    /// Whether it had been read back at the last poll.
    pub fn is_back(&self) -> bool {
        self.range.is_mapped()
    }

    /// Checks a receipt that is back.
    pub fn check(&self) -> Result<(), Fault> {
        if *self.range.view()? == self.serial.to_le_bytes() { Ok(()) } else { Err(Fault::Aborted) }
    }
}
