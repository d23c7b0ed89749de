//! Buffers that are made once and used again and again.
//!
//! A buffer is free when nothing but its pool refers to it. Every write is a command in the one queue, so whoever takes
//! a storage buffer next is served after whoever had it. A staging buffer is also referred to by its mapping's
//! callback, and so comes round again only when the GPU is done with it. If none is free another is made: nobody waits.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use wgpu::{Buffer, BufferAsyncError, BufferUsages, MapMode};

use crate::Fault;

/// Sizes are powers of two from here up, so that a buffer suits later calls of about its size.
const LEAST_BYTES: u64 = 4096;

/// A buffer that has been free for this many submissions is given back to the driver.
const IDLE_SUBMISSIONS: u64 = 512;

#[derive(Debug)]
struct PooledBuffer {
    buffer: Buffer,
    mapping: OnceLock<Result<(), BufferAsyncError>>,
}

/// A range of a pooled buffer. The buffer is taken for as long as any clone or part of this lives.
#[derive(Clone, Debug)]
pub struct BufferRange {
    pooled: Arc<PooledBuffer>,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl BufferRange {
    /// The part that holds these items, if it is a list of `T`.
    pub(crate) fn part<T>(&self, items: Range<usize>) -> BufferRange {
        let [offset, size] = [items.start, items.len()].map(|count| (count * size_of::<T>()) as u64);
        assert!(offset + size <= self.size, "the part lies beyond the range");
        BufferRange { pooled: self.pooled.clone(), offset: self.offset + offset, size }
    }

    /// Whether both lie in one buffer.
    pub(crate) fn shares_buffer(&self, other: &BufferRange) -> bool {
        Arc::ptr_eq(&self.pooled, &other.pooled)
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.pooled.buffer
    }

    pub(super) fn binding(&self) -> wgpu::BufferBinding<'_> {
        wgpu::BufferBinding { buffer: self.buffer(), offset: self.offset, size: wgpu::BufferSize::new(self.size) }
    }

    /// Has the whole buffer mapped once the commands submitted so far are done with it.
    pub(super) fn map(&self, mode: MapMode) {
        // A strong reference would keep the buffer, and so the device, alive through its own callback.
        let pooled = Arc::downgrade(&self.pooled);
        self.buffer().map_async(mode, .., move |result| {
            pooled.upgrade().map(|pooled| pooled.mapping.set(result));
        });
    }

    /// Whether [`map`](Self::map) has ended, in success or failure.
    pub(super) fn is_mapped(&self) -> bool {
        self.pooled.mapping.get().is_some()
    }

    /// The bytes that were read back into it.
    pub(super) fn view(&self) -> Result<wgpu::BufferView, Fault> {
        if let Some(Err(error)) = self.pooled.mapping.get() {
            return Err(Fault::Driver(error.to_string()));
        }
        self.buffer().get_mapped_range(..self.size).map_err(|error| Fault::Driver(error.to_string()))
    }
}

/// What a pool's buffers are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BufferPurpose {
    Storage,
    /// Storage that can also hold the size of a dispatch.
    Indirect,
    /// Handed out mapped.
    Upload,
    ReadBack,
}

#[derive(Debug, Default)]
pub(super) struct BufferPool {
    entries: Vec<PoolEntry>,
}

#[derive(Debug)]
struct PoolEntry {
    pooled: Arc<PooledBuffer>,
    purpose: BufferPurpose,
    idle_submissions: u64,
}

impl BufferPool {
    /// A range of `size` bytes, and whether a buffer had to be made for it.
    pub fn take(
        &mut self,
        device: &wgpu::Device,
        purpose: BufferPurpose,
        size: u64,
        max_size: u64,
    ) -> (BufferRange, bool) {
        let capacity = size.max(LEAST_BYTES).next_power_of_two().min(max_size & !3).max(size);
        for entry in self.entries.iter_mut().filter(|it| it.purpose == purpose && it.pooled.buffer.size() == capacity) {
            let Some(pooled) = Arc::get_mut(&mut entry.pooled) else { continue };
            if pooled.mapping.take() == Some(Ok(())) && purpose == BufferPurpose::ReadBack {
                pooled.buffer.unmap();
            }
            entry.idle_submissions = 0;
            return (BufferRange { pooled: entry.pooled.clone(), offset: 0, size }, false);
        }
        let usage = match purpose {
            BufferPurpose::Storage => {
                BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST
            }
            BufferPurpose::Indirect => BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_DST,
            BufferPurpose::Upload => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            BufferPurpose::ReadBack => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        };
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("throng"),
            size: capacity,
            usage,
            mapped_at_creation: purpose == BufferPurpose::Upload,
        });
        let pooled = Arc::new(PooledBuffer { buffer, mapping: OnceLock::new() });
        self.entries.push(PoolEntry { pooled: pooled.clone(), purpose, idle_submissions: 0 });
        (BufferRange { pooled, offset: 0, size }, true)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Counts a submission, and drops the buffers that have long been free.
    pub fn age(&mut self) {
        self.entries.retain_mut(|entry| {
            entry.idle_submissions += u64::from(Arc::get_mut(&mut entry.pooled).is_some());
            entry.idle_submissions < IDLE_SUBMISSIONS
        });
    }
}
