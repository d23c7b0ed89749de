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
struct Stock {
    buffer: Buffer,
    mapping: OnceLock<Result<(), BufferAsyncError>>,
}

/// A range of a pooled buffer. The buffer is taken for as long as any clone or part of this lives.
#[derive(Clone, Debug)]
pub struct Block {
    stock: Arc<Stock>,
    pub(super) offset: u64,
    pub(super) size: u64,
}

impl Block {
    /// Some of the items that it holds.
    pub(crate) fn part<T>(&self, items: Range<usize>) -> Block {
        let [offset, size] = [items.start, items.len()].map(|count| (count * size_of::<T>()) as u64);
        assert!(offset + size <= self.size, "the part lies beyond the block");
        Block { stock: self.stock.clone(), offset: self.offset + offset, size }
    }

    pub(crate) fn is(&self, other: &Block) -> bool {
        Arc::ptr_eq(&self.stock, &other.stock)
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.stock.buffer
    }

    pub(super) fn binding(&self) -> wgpu::BufferBinding<'_> {
        wgpu::BufferBinding { buffer: self.buffer(), offset: self.offset, size: wgpu::BufferSize::new(self.size) }
    }

    /// Has the whole buffer mapped once the commands submitted so far are done with it.
    pub(super) fn map(&self, mode: MapMode) {
        // A strong reference would keep the buffer, and so the device, alive through its own callback.
        let stock = Arc::downgrade(&self.stock);
        self.buffer().map_async(mode, .., move |result| {
            stock.upgrade().map(|stock| stock.mapping.set(result));
        });
    }

    /// Whether that has ended, well or not.
    pub(super) fn is_mapped(&self) -> bool {
        self.stock.mapping.get().is_some()
    }

    /// The bytes that were read back into it.
    pub(super) fn view(&self) -> Result<wgpu::BufferView, Fault> {
        if let Some(Err(error)) = self.stock.mapping.get() {
            return Err(Fault::Driver(error.to_string()));
        }
        self.buffer().get_mapped_range(..self.size).map_err(|error| Fault::Driver(error.to_string()))
    }
}

/// What a pool's buffers are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Storage,
    /// Handed out mapped.
    Upload,
    Readback,
}

#[derive(Debug, Default)]
pub(super) struct Pool {
    entries: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    stock: Arc<Stock>,
    purpose: Purpose,
    idle_submissions: u64,
}

impl Pool {
    /// A block of `size` bytes, and whether a buffer had to be made for it.
    pub fn take(&mut self, device: &wgpu::Device, purpose: Purpose, size: u64, max_size: u64) -> (Block, bool) {
        let capacity = size.max(LEAST_BYTES).next_power_of_two().min(max_size & !3).max(size);
        for entry in self.entries.iter_mut().filter(|it| it.purpose == purpose && it.stock.buffer.size() == capacity) {
            let Some(stock) = Arc::get_mut(&mut entry.stock) else { continue };
            if stock.mapping.take() == Some(Ok(())) && purpose == Purpose::Readback {
                stock.buffer.unmap();
            }
            entry.idle_submissions = 0;
            return (Block { stock: entry.stock.clone(), offset: 0, size }, false);
        }
        let usage = match purpose {
            Purpose::Storage => {
                BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST
            }
            Purpose::Upload => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            Purpose::Readback => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        };
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("throng"),
            size: capacity,
            usage,
            mapped_at_creation: purpose == Purpose::Upload,
        });
        let stock = Arc::new(Stock { buffer, mapping: OnceLock::new() });
        self.entries.push(Entry { stock: stock.clone(), purpose, idle_submissions: 0 });
        (Block { stock, offset: 0, size }, true)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Counts a submission, and drops the buffers that have long been free.
    pub fn age(&mut self) {
        self.entries.retain_mut(|entry| {
            entry.idle_submissions += u64::from(Arc::get_mut(&mut entry.stock).is_some());
            entry.idle_submissions < IDLE_SUBMISSIONS
        });
    }
}
