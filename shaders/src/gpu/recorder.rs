//! The few words in which kernels describe their work to the GPU.

use std::ops::Range;

use bytemuck::Pod;
use wgpu::{Buffer, BufferSize, BufferUsages};

use super::Shader;
use super::device::Device;

/// Collects the commands of one submission. No buffer may be empty.
///
/// Errors are not returned here: they stay in wgpu's error scopes until the whole call is checked.
#[derive(Debug)]
pub struct Recorder<'a> {
    device: &'a Device,
    encoder: wgpu::CommandEncoder,
    readbacks: Vec<Buffer>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(device: &'a Device) -> Self {
        let encoder =
            device.handles.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("throng") });
        Self { device, encoder, readbacks: Vec::new() }
    }

    /// The commands, and the buffers that will hold the answer.
    pub(super) fn finish(self) -> (wgpu::CommandBuffer, Vec<Buffer>) {
        (self.encoder.finish(), self.readbacks)
    }

    /// The most workgroups of one dispatch, if each has its own `T` in the largest buffer.
    pub(crate) fn max_workgroups<T>(&self) -> usize {
        let limits = self.device.handles.device.limits();
        let fitting = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / size_of::<T>() as u64;
        fitting.min(limits.max_compute_workgroups_per_dimension.into()) as usize
    }

    /// Cuts `0..workgroup_count` into dispatches of at most [`max_workgroups`](Self::max_workgroups).
    pub(crate) fn batches<T>(&self, workgroup_count: usize) -> impl Iterator<Item = Range<usize>> + use<T> {
        let batch_len = self.max_workgroups::<T>().max(1);
        (0..workgroup_count).step_by(batch_len).map(move |start| start..workgroup_count.min(start + batch_len))
    }

    /// A storage buffer of `len` zeroed items.
    pub(crate) fn zeroed<T>(&self, len: usize) -> Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.buffer(len as u64 * size_of::<T>() as u64, usage)
    }

    /// A storage buffer that holds `items`.
    pub(crate) fn upload<T: Pod>(&self, items: &[T]) -> Buffer {
        let buffer = self.zeroed::<T>(items.len());
        self.device.handles.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    /// A storage buffer that holds `items`, which are copied straight from wherever they lie.
    pub(crate) fn gather<'item, T: Pod>(&self, items: impl ExactSizeIterator<Item = &'item T>) -> Buffer {
        let buffer = self.zeroed::<T>(items.len());
        let staging = BufferSize::new(buffer.size())
            .and_then(|size| self.device.handles.queue.write_buffer_with(&buffer, 0, size));
        if let Some(mut staging) = staging {
            for (item, start) in items.zip((0..).step_by(size_of::<T>())) {
                staging.slice(start..start + size_of::<T>()).copy_from_slice(bytemuck::bytes_of(item));
            }
        }
        buffer
    }

    /// A uniform buffer that holds `value`.
    pub(crate) fn uniform<T: Pod>(&self, value: &T) -> Buffer {
        let buffer = self.buffer(size_of::<T>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        self.device.handles.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(value));
        buffer
    }

    /// Runs `shader` with `buffers` in the order of its bindings, after all that was recorded before.
    pub(crate) fn dispatch(&mut self, shader: Shader, buffers: &[&Buffer], workgroup_count: usize) {
        let pipeline = self.device.pipeline(shader);
        let entry =
            |(binding, buffer): (u32, _)| wgpu::BindGroupEntry { binding, resource: Buffer::as_entire_binding(buffer) };
        let bindings = self.device.handles.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &(0..).zip(buffers.iter().copied()).map(entry).collect::<Vec<_>>(),
        });
        let mut pass = self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(workgroup_count as u32, 1, 1);
    }

    /// Adds what `buffer` holds at this point to the answer.
    pub(crate) fn read_back(&mut self, buffer: &Buffer) {
        let readback = self.buffer(buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.encoder.copy_buffer_to_buffer(buffer, 0, &readback, 0, buffer.size());
        self.readbacks.push(readback);
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        self.device.handles.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}
