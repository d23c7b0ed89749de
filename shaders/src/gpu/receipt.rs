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

use super::recorder::Step;
use super::{Block, Recorder, Shader};
use crate::Fault;

/// As `Chain` in `receipt.wgsl`.
pub(crate) type ChainRecord = [u64; 3];

/// The serial numbers of one context's passes.
#[derive(Debug)]
pub(super) struct Chain {
    block: Block,
    step: Step,
    previous: u64,
    serial: u64,
}

/// The staging buffer in which one serial number should come back.
#[derive(Clone, Debug)]
pub(super) struct Receipt {
    pub block: Block,
    serial: u64,
}

impl Chain {
    pub fn new(recorder: &mut Recorder<'_>) -> Self {
        let block = recorder.zeroed::<ChainRecord>(1);
        let step = recorder.bind(Shader::Receipt, &[&block], 1);
        // A random start, because recycled memory may hold old answers, or the serials of another chain.
        Self { block, step, previous: 0, serial: RandomState::new().hash_one(()) }
    }

    /// Ends the uploads, and returns the dispatch that must end the pass.
    pub fn upload(&self, recorder: &mut Recorder<'_>) -> Step {
        let serials = [self.previous, self.serial];
        let staged = recorder.stage_uncounted(size_of_val(&serials) as u64, [bytemuck::bytes_of(&serials)]);
        recorder.copy(&staged, &self.block.part::<u64>(0..2));
        self.step.clone()
    }

    /// Ends the copies.
    pub fn read_back(&mut self, recorder: &mut Recorder<'_>) -> Receipt {
        let receipt = Receipt { block: recorder.readback_uncounted(size_of::<u64>() as u64), serial: self.serial };
        recorder.copy(&self.block.part::<u64>(2..3), &receipt.block);
        (self.previous, self.serial) = (self.serial, self.serial.wrapping_add(1));
        receipt
    }
}

impl Receipt {
    /// As of the last poll.
    pub fn is_back(&self) -> bool {
        self.block.is_mapped()
    }

    /// Checks one that is back.
    pub fn check(&self) -> Result<(), Fault> {
        if *self.block.view()? == self.serial.to_le_bytes() { Ok(()) } else { Err(Fault::Aborted) }
    }
}
