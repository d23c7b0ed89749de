//! Records what a kernel call does on the GPU: its uploads, its dispatches and what it reads back.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use wgpu::MapMode;

use super::pool::{BufferPool, BufferPurpose};
use super::receipt::{ChainRecord, ReceiptChain};
use super::residents::{Resident, Residents};
use super::shader::{BoundDispatch, DispatchSize};
use super::submitted_pass::ReadBack;
use super::timer::{PassTimer, Timestamps};
use super::{ArcIdentity, BufferRange, GpuReports, KernelDevice, Shader, SubmittedPass};
use crate::Fault;

/// What a context keeps between calls: the next submission, and the buffers that outlast one.
#[derive(Debug, Default)]
pub(super) struct ContextResources {
    /// The commands of the next submission.
    pub encoder: Option<wgpu::CommandEncoder>,
    /// The passes among them.
    pub passes: Vec<Arc<SubmittedPass>>,
    /// The staging buffers to map after them.
    pub staging: Vec<(BufferRange, MapMode)>,
    /// Some of those commands come after the last receipt.
    pub is_unsealed: bool,
    /// What kernels have put off recording until that submission.
    pub postponed: Vec<fn(&mut CommandRecorder<'_>)>,
    /// How many submissions there have been.
    pub submissions: u64,
    pub pool: BufferPool,
    pub residents: Residents,
    /// What kernels keep here, one value of each type.
    stores: Vec<Box<dyn Any + Send>>,
    timer: Option<PassTimer>,
    chain: Option<ReceiptChain>,
}

/// Adds to a context's next submission. Uploads and copies run as they are recorded, and dispatches when they are
/// [sealed](Self::seal).
///
/// Errors are not returned here: they stay in wgpu's error scopes until the whole call is checked.
#[derive(Debug)]
pub struct CommandRecorder<'a> {
    reports: &'a GpuReports,
    device: &'a KernelDevice,
    resources: &'a mut ContextResources,
    dispatches: Vec<BoundDispatch>,
    /// What the dispatches use, so that no upload is given one of their buffers before they have run.
    bound: Vec<BufferRange>,
    fault: Option<Fault>,
}

impl<'a> CommandRecorder<'a> {
    pub(super) fn run<T>(
        device: &'a KernelDevice,
        reports: &'a GpuReports,
        resources: &'a mut ContextResources,
        record: impl FnOnce(&mut Self) -> T,
    ) -> Result<T, Fault> {
        let mut recorder = Self { reports, device, resources, dispatches: Vec::new(), bound: Vec::new(), fault: None };
        let result = record(&mut recorder);
        recorder.fault.map_or(Ok(result), Err)
    }

    /// The context's one `T`, in which a kernel keeps what its calls share.
    pub(crate) fn store<T: Any + Default + Send>(&mut self) -> &mut T {
        let stores = &mut self.resources.stores;
        if !stores.iter().any(|store| store.is::<T>()) {
            stores.push(Box::new(T::default()));
        }
        stores.iter_mut().find_map(|store| store.downcast_mut()).expect("there is one by now")
    }

    /// Calls `record` once, just before the next submission, so that the calls until then can share dispatches.
    pub(crate) fn postpone(&mut self, record: fn(&mut CommandRecorder<'_>)) {
        self.resources.postponed.push(record);
    }

    /// How many `T` fit in one buffer.
    pub(crate) fn max_held<T>(&self) -> usize {
        usize::try_from(self.device.limits.max_buffer_size / size_of::<T>() as u64).unwrap_or(usize::MAX)
    }

    /// How many `T` fit in one binding.
    pub(crate) fn max_bound<T>(&self) -> usize {
        self.max_held::<T>().min((self.device.limits.max_storage_buffer_binding_size / size_of::<T>() as u64) as usize)
    }

    pub(crate) fn can_bind(&self, range: &BufferRange) -> bool {
        range.size <= self.max_bound::<u8>() as u64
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

    /// Room for `len` items, and for one at least. It still holds the bytes of its last use.
    pub(crate) fn scratch<T>(&mut self, len: usize) -> BufferRange {
        self.take(BufferPurpose::Storage, (len.max(1) * size_of::<T>()) as u64)
    }

    pub(crate) fn zeroed<T>(&mut self, len: usize) -> BufferRange {
        let range = self.scratch::<T>(len);
        self.clear(&range);
        range
    }

    /// A range that holds `items`. It can be bound as storage or as a uniform.
    pub(crate) fn upload<T: Pod>(&mut self, items: &[T]) -> BufferRange {
        let range = self.scratch::<T>(items.len());
        self.fill(range, items)
    }

    /// The same for a range whose first three words can be the size of an [indirect](Self::bind_indirect) dispatch.
    pub(crate) fn upload_indirect(&mut self, words: &[u32]) -> BufferRange {
        let range = self.take(BufferPurpose::Indirect, size_of_val(words) as u64);
        self.fill(range, words)
    }

    fn fill<T: Pod>(&mut self, range: BufferRange, items: &[T]) -> BufferRange {
        if !items.is_empty() {
            let staged = self.stage(range.size, [bytemuck::cast_slice(items)]);
            self.copy(&staged, &range);
        }
        range
    }

    /// The range that holds `items`, which are uploaded only if there is none. None if no buffer is large enough.
    pub(crate) fn resident<T: Pod + Send + Sync>(&mut self, items: &Arc<Vec<T>>) -> Option<BufferRange> {
        self.resident_as(items, || items[..].into())
    }

    /// The same for the items that `owner` stands for.
    pub(crate) fn resident_as<'b, T: Pod>(
        &mut self,
        owner: &Arc<impl Send + Sync + 'static>,
        items: impl FnOnce() -> Cow<'b, [T]>,
    ) -> Option<BufferRange> {
        if let Some(resident) = self.resources.residents.find(owner) {
            return Some(resident.range.clone());
        }
        let items = items();
        let range = (items.len() <= self.max_held::<T>()).then(|| self.upload(&items))?;
        self.reports.transfers().resident_bytes += size_of_val(&items[..]) as u64;
        let submissions = self.resources.submissions + 1;
        self.resources.residents.add(Resident { identity: ArcIdentity::of(owner), range: range.clone(), submissions });
        Some(range)
    }

    /// Notes that `range`, which a pass has filled, holds `items`.
    pub(crate) fn keep<T: Send + Sync + 'static>(&mut self, items: &Arc<T>, range: BufferRange) {
        self.resources.residents.add(Resident { identity: ArcIdentity::of(items), range, submissions: 0 });
    }

    /// Uploads `len` items, made of `parts` end to end, and counts them as resident. The range can only be copied from.
    pub(crate) fn stage_resident<'b, T>(
        &mut self,
        len: usize,
        parts: impl IntoIterator<Item = &'b [u8]>,
    ) -> BufferRange {
        let size = (len * size_of::<T>()) as u64;
        self.reports.transfers().resident_bytes += size;
        self.stage(size, parts)
    }

    pub(crate) fn copy(&mut self, from: &BufferRange, to: &BufferRange) {
        self.encoder().copy_buffer_to_buffer(from.buffer(), from.offset, to.buffer(), to.offset, from.size);
    }

    pub(crate) fn clear(&mut self, range: &BufferRange) {
        self.encoder().clear_buffer(range.buffer(), range.offset, Some(range.size));
    }

    /// Runs `shader` with `ranges` in the order of its bindings, after the dispatches before.
    pub(crate) fn dispatch(&mut self, shader: Shader, ranges: &[&BufferRange], workgroup_count: usize) {
        let dispatch = self.bind(shader, ranges, workgroup_count);
        self.dispatches.push(dispatch);
    }

    /// A dispatch to [`repeat`](Self::repeat), whose size the GPU reads from the start of `size` each time.
    pub(crate) fn bind_indirect(
        &mut self,
        shader: Shader,
        ranges: &[&BufferRange],
        size: &BufferRange,
    ) -> BoundDispatch {
        BoundDispatch { size: DispatchSize::Indirect(size.buffer().clone()), ..self.bind(shader, ranges, 0) }
    }

    fn bind(&mut self, shader: Shader, ranges: &[&BufferRange], workgroup_count: usize) -> BoundDispatch {
        let entries = (0..).zip(ranges).map(|(binding, range)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(range.binding()),
        });
        let bindings = self.device.handles.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.device.pipeline(shader).get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        self.bound.extend(ranges.iter().copied().cloned());
        BoundDispatch { shader, bindings, size: DispatchSize::Workgroups(workgroup_count as u32) }
    }

    pub(crate) fn repeat(&mut self, dispatches: &[BoundDispatch], times: usize) {
        (0..times).for_each(|_| self.dispatches.extend_from_slice(dispatches));
    }

    /// Ends a call whose [`CallShape`](crate::shape::CallShape) has this size. Its dispatches become one timed pass,
    /// after which `answer` is read back with a receipt.
    pub(crate) fn seal(&mut self, size: usize, answer: &[&BufferRange]) -> Arc<SubmittedPass> {
        let pass = Arc::default();
        self.seal_as(&pass, size, answer);
        pass
    }

    /// [`seal`](Self::seal) for a pass that was handed to its calls before it was recorded.
    pub(crate) fn seal_as(&mut self, pass: &Arc<SubmittedPass>, size: usize, answer: &[&BufferRange]) {
        let device = self.device;
        let mut chain = self.resources.chain.take().unwrap_or_else(|| self.start_chain());
        let (serials, target) = chain.last_upload();
        let staged = self.stage_uncounted(target.size, [bytemuck::bytes_of(&serials)]);
        self.copy(&staged, &target);
        let mut timer = self.resources.timer.take().or_else(|| PassTimer::new(&device.handles.device));
        let (dispatches, timestamp_writes) =
            (std::mem::take(&mut self.dispatches), timer.as_ref().map(PassTimer::writes));
        let mut compute =
            self.encoder().begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        for dispatch in dispatches.iter().chain([chain.last_dispatch()]) {
            compute.set_pipeline(device.pipeline(dispatch.shader));
            compute.set_bind_group(0, &dispatch.bindings, &[]);
            match &dispatch.size {
                DispatchSize::Workgroups(count) => compute.dispatch_workgroups(*count, 1, 1),
                DispatchSize::Indirect(buffer) => compute.dispatch_workgroups_indirect(buffer, 0),
            }
        }
        drop(compute);
        let timestamps = timer.as_mut().map(|timer| {
            let timestamps = self.readback(size_of::<Timestamps>() as u64);
            timer.stop(self.encoder(), &timestamps);
            timestamps
        });
        let copy_back = |range: &&BufferRange| {
            let staging = self.readback(range.size);
            self.copy(range, &staging);
            staging
        };
        let answer = answer.iter().map(copy_back).collect();
        let (proven, target) = (chain.proven(), self.readback_uncounted(size_of::<u64>() as u64));
        self.copy(&proven, &target);
        let receipt = chain.issue(target);
        pass.read_back.get_or_init(|| ReadBack { size, answer, timestamps, receipt });
        self.bound.clear();
        self.resources.is_unsealed = false;
        self.resources.chain = Some(chain);
        self.resources.timer = timer;
        self.resources.passes.push(pass.clone());
    }

    fn start_chain(&mut self) -> ReceiptChain {
        let range = self.zeroed::<ChainRecord>(1);
        let dispatch = self.bind(Shader::Receipt, &[&range], 1);
        ReceiptChain::new(range, dispatch)
    }

    fn stage<'b>(&mut self, size: u64, parts: impl IntoIterator<Item = &'b [u8]>) -> BufferRange {
        self.reports.transfers().uploaded_bytes += size;
        self.stage_uncounted(size, parts)
    }

    fn stage_uncounted<'b>(&mut self, size: u64, parts: impl IntoIterator<Item = &'b [u8]>) -> BufferRange {
        let range = self.take(BufferPurpose::Upload, size);
        match range.buffer().get_mapped_range_mut(..size) {
            Ok(mut view) => {
                let mut start = 0;
                for part in parts {
                    view.slice(start..start + part.len()).copy_from_slice(part);
                    start += part.len();
                }
            }
            Err(error) => self.fault = Some(Fault::Driver(error.to_string())),
        }
        range.buffer().unmap();
        self.resources.staging.push((range.clone(), MapMode::Write));
        range
    }

    fn readback(&mut self, size: u64) -> BufferRange {
        self.reports.transfers().read_bytes += size;
        self.readback_uncounted(size)
    }

    fn readback_uncounted(&mut self, size: u64) -> BufferRange {
        let range = self.take(BufferPurpose::ReadBack, size);
        self.resources.staging.push((range.clone(), MapMode::Read));
        range
    }

    fn take(&mut self, purpose: BufferPurpose, size: u64) -> BufferRange {
        let KernelDevice { handles, limits, .. } = self.device;
        let (range, is_new) = self.resources.pool.take(&handles.device, purpose, size, limits.max_buffer_size);
        self.reports.transfers().buffers_created += u64::from(is_new);
        range
    }

    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.resources.is_unsealed = true;
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("throng") };
        self.resources.encoder.get_or_insert_with(|| self.device.handles.device.create_command_encoder(&descriptor))
    }
}
