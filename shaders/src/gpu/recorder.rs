//! The few words in which kernels describe their work to the GPU.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use wgpu::MapMode;

use super::pool::Purpose;
use super::receipt::Chain;
use super::residents::Resident;
use super::stopwatch::{Stamps, Stopwatch};
use super::trip::Cargo;
use super::workshop::Workshop;
use super::{Block, Context, Device, Identity, Reports, Shader, Trip};
use crate::Fault;

/// Adds to a context's next submission. Uploads and copies run as they are recorded, and dispatches when they are
/// [sealed](Self::seal).
///
/// Errors are not returned here: they stay in wgpu's error scopes until the whole call is checked.
#[derive(Debug)]
pub struct Recorder<'a> {
    reports: &'a Reports,
    device: &'a Device,
    workshop: &'a mut Workshop,
    steps: Vec<Step>,
    /// What the steps use, so that no upload is given one of their buffers before they have run.
    bound: Vec<Block>,
    fault: Option<Fault>,
}

/// One dispatch.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    shader: Shader,
    bindings: wgpu::BindGroup,
    workgroup_count: u32,
}

impl<'a> Recorder<'a> {
    pub(super) fn run<T>(
        context: &'a Context,
        workshop: &'a mut Workshop,
        record: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Fault> {
        let (reports, device) = (&*context.reports, &*context.device);
        let mut recorder = Self { reports, device, workshop, steps: Vec::new(), bound: Vec::new(), fault: None };
        let result = record(&mut recorder);
        recorder.fault.map_or(Ok(result), Err)
    }

    /// The context's one `T`, in which a kernel keeps what its calls share.
    pub(crate) fn store<T: Any + Default + Send>(&mut self) -> &mut T {
        let stores = &mut self.workshop.stores;
        if !stores.iter().any(|store| store.is::<T>()) {
            stores.push(Box::new(T::default()));
        }
        stores.iter_mut().find_map(|store| store.downcast_mut()).expect("there is one by now")
    }

    /// Calls `record` once, just before the next submission, so that the calls until then can share dispatches.
    pub(crate) fn postpone(&mut self, record: fn(&mut Recorder<'_>)) {
        self.workshop.postponed.push(record);
    }

    /// The most items of one buffer.
    pub(crate) fn max_held<T>(&self) -> usize {
        usize::try_from(self.device.limits.max_buffer_size / size_of::<T>() as u64).unwrap_or(usize::MAX)
    }

    /// The most items of one binding.
    pub(crate) fn max_bound<T>(&self) -> usize {
        self.max_held::<T>().min((self.device.limits.max_storage_buffer_binding_size / size_of::<T>() as u64) as usize)
    }

    pub(crate) fn can_bind(&self, block: &Block) -> bool {
        block.size <= self.max_bound::<u8>() as u64
    }

    /// The most workgroups of one dispatch, if each has its own `T` in the largest binding.
    pub(crate) fn max_workgroups<T>(&self) -> usize {
        self.max_bound::<T>().min(self.device.limits.max_compute_workgroups_per_dimension as usize)
    }

    /// Cuts `0..workgroup_count` into dispatches of at most [`max_workgroups`](Self::max_workgroups).
    pub(crate) fn batches<T>(&self, workgroup_count: usize) -> impl Iterator<Item = Range<usize>> + use<T> {
        let batch_len = self.max_workgroups::<T>().max(1);
        (0..workgroup_count).step_by(batch_len).map(move |start| start..workgroup_count.min(start + batch_len))
    }

    /// Room for `len` items, or for one if that is none, holding whatever it last held.
    pub(crate) fn scratch<T>(&mut self, len: usize) -> Block {
        self.take(Purpose::Storage, (len.max(1) * size_of::<T>()) as u64)
    }

    pub(crate) fn zeroed<T>(&mut self, len: usize) -> Block {
        let block = self.scratch::<T>(len);
        self.clear(&block);
        block
    }

    /// A block that holds `items`. It can be bound as storage or as a uniform.
    pub(crate) fn upload<T: Pod>(&mut self, items: &[T]) -> Block {
        let block = self.scratch::<T>(items.len());
        if !items.is_empty() {
            let staged = self.stage(block.size, [bytemuck::cast_slice(items)]);
            self.copy(&staged, &block);
        }
        block
    }

    /// The block that holds `items`, which are uploaded only if there is none. None if no buffer is large enough.
    pub(crate) fn resident<T: Pod + Send + Sync>(&mut self, items: &Arc<Vec<T>>) -> Option<Block> {
        if let Some(resident) = self.workshop.residents.find(items) {
            return Some(resident.block.clone());
        }
        let block = (items.len() <= self.max_held::<T>()).then(|| self.upload(items))?;
        self.reports.transfers().resident_bytes += size_of_val(&items[..]) as u64;
        let submissions = self.workshop.submissions + 1;
        self.workshop.residents.add(Resident { identity: Identity::of(items), block: block.clone(), submissions });
        Some(block)
    }

    /// Notes that `block`, which a trip has filled, holds `items`.
    pub(crate) fn keep<T: Send + Sync + 'static>(&mut self, items: &Arc<Vec<T>>, block: Block) {
        self.workshop.residents.add(Resident { identity: Identity::of(items), block, submissions: 0 });
    }

    /// `len` items that will stay on the GPU, made of `parts` end to end. They can only be copied from.
    pub(crate) fn stage_resident<'b, T>(&mut self, len: usize, parts: impl IntoIterator<Item = &'b [u8]>) -> Block {
        let size = (len * size_of::<T>()) as u64;
        self.reports.transfers().resident_bytes += size;
        self.stage(size, parts)
    }

    pub(crate) fn copy(&mut self, from: &Block, to: &Block) {
        self.encoder().copy_buffer_to_buffer(from.buffer(), from.offset, to.buffer(), to.offset, from.size);
    }

    pub(crate) fn clear(&mut self, block: &Block) {
        self.encoder().clear_buffer(block.buffer(), block.offset, Some(block.size));
    }

    /// Runs `shader` with `blocks` in the order of its bindings, after the dispatches before.
    pub(crate) fn dispatch(&mut self, shader: Shader, blocks: &[&Block], workgroup_count: usize) {
        let step = self.bind(shader, blocks, workgroup_count);
        self.steps.push(step);
    }

    /// A dispatch to [`repeat`](Self::repeat).
    pub(crate) fn bind(&mut self, shader: Shader, blocks: &[&Block], workgroup_count: usize) -> Step {
        let entries = (0..).zip(blocks).map(|(binding, block)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(block.binding()),
        });
        let bindings = self.device.handles.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.device.pipeline(shader).get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        self.bound.extend(blocks.iter().copied().cloned());
        Step { shader, bindings, workgroup_count: workgroup_count as u32 }
    }

    pub(crate) fn repeat(&mut self, steps: &[Step], times: usize) {
        (0..times).for_each(|_| self.steps.extend_from_slice(steps));
    }

    /// Ends a call of this size. Its dispatches become one timed pass, after which `answer` is read back with a
    /// receipt.
    pub(crate) fn seal(&mut self, size: usize, answer: &[&Block]) -> Arc<Trip> {
        let trip = Arc::default();
        self.seal_as(&trip, size, answer);
        trip
    }

    /// The same for a trip that calls already wait for.
    pub(crate) fn seal_as(&mut self, trip: &Arc<Trip>, size: usize, answer: &[&Block]) {
        let device = self.device;
        let mut chain = self.workshop.chain.take().unwrap_or_else(|| Chain::new(self));
        let last_step = chain.upload(self);
        let mut stopwatch = self.workshop.stopwatch.take().or_else(|| Stopwatch::new(&device.handles.device));
        let (steps, timestamp_writes) = (std::mem::take(&mut self.steps), stopwatch.as_ref().map(Stopwatch::writes));
        let mut pass =
            self.encoder().begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        for step in steps.iter().chain([&last_step]) {
            pass.set_pipeline(device.pipeline(step.shader));
            pass.set_bind_group(0, &step.bindings, &[]);
            pass.dispatch_workgroups(step.workgroup_count, 1, 1);
        }
        drop(pass);
        let stamps = stopwatch.as_mut().map(|stopwatch| {
            let stamps = self.readback(size_of::<Stamps>() as u64);
            stopwatch.stop(self.encoder(), &stamps);
            stamps
        });
        let read_back = |block: &&Block| {
            let staging = self.readback(block.size);
            self.copy(block, &staging);
            staging
        };
        let answer = answer.iter().map(read_back).collect();
        let receipt = chain.read_back(self);
        trip.cargo.get_or_init(|| Cargo { size, answer, stamps, receipt });
        self.bound.clear();
        self.workshop.is_unsealed = false;
        self.workshop.chain = Some(chain);
        self.workshop.stopwatch = stopwatch;
        self.workshop.trips.push(trip.clone());
    }

    fn stage<'b>(&mut self, size: u64, parts: impl IntoIterator<Item = &'b [u8]>) -> Block {
        self.reports.transfers().uploaded_bytes += size;
        self.stage_uncounted(size, parts)
    }

    pub(super) fn stage_uncounted<'b>(&mut self, size: u64, parts: impl IntoIterator<Item = &'b [u8]>) -> Block {
        let block = self.take(Purpose::Upload, size);
        match block.buffer().get_mapped_range_mut(..size) {
            Ok(mut view) => {
                let mut start = 0;
                for part in parts {
                    view.slice(start..start + part.len()).copy_from_slice(part);
                    start += part.len();
                }
            }
            Err(error) => self.fault = Some(Fault::Driver(error.to_string())),
        }
        block.buffer().unmap();
        self.workshop.staging.push((block.clone(), MapMode::Write));
        block
    }

    fn readback(&mut self, size: u64) -> Block {
        self.reports.transfers().read_bytes += size;
        self.readback_uncounted(size)
    }

    pub(super) fn readback_uncounted(&mut self, size: u64) -> Block {
        let block = self.take(Purpose::Readback, size);
        self.workshop.staging.push((block.clone(), MapMode::Read));
        block
    }

    fn take(&mut self, purpose: Purpose, size: u64) -> Block {
        let Device { handles, limits, .. } = self.device;
        let (block, is_new) = self.workshop.pool.take(&handles.device, purpose, size, limits.max_buffer_size);
        self.reports.transfers().buffers_created += u64::from(is_new);
        block
    }

    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.workshop.is_unsealed = true;
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("throng") };
        self.workshop.encoder.get_or_insert_with(|| self.device.handles.device.create_command_encoder(&descriptor))
    }
}
