//! Times compute passes by the GPU's own clock, where the device has timestamp queries.

use std::time::Duration;

use super::BufferRange;

/// Passes take pairs of queries in turn. Each pair is read by the command after its pass, so few are needed.
const PAIRS: u32 = 32;

/// The beginning and the end of a pass.
pub(super) type Timestamps = [u64; 2];

#[derive(Debug)]
pub(super) struct PassTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    pair: u32,
}

impl PassTimer {
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        let label = Some("throng timer");
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label,
                ty: wgpu::QueryType::Timestamp,
                count: 2 * PAIRS,
            }),
            resolved: device.create_buffer(&wgpu::BufferDescriptor {
                label,
                size: size_of::<Timestamps>() as u64,
                usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            pair: 0,
        })
    }

    /// The queries that the next pass must write.
    pub fn writes(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * self.pair),
            end_of_pass_write_index: Some(2 * self.pair + 1),
        }
    }

    /// Copies the timestamps of that pass to `target`.
    pub fn stop(&mut self, encoder: &mut wgpu::CommandEncoder, target: &BufferRange) {
        encoder.resolve_query_set(&self.queries, 2 * self.pair..2 * self.pair + 2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, target.buffer(), 0, target.size);
        self.pair = (self.pair + 1) % PAIRS;
    }

    /// The time between two timestamps. Some drivers reset their clocks, or leave a stamp out.
    pub fn read(timestamps: &[u8], queue: &wgpu::Queue) -> Option<Duration> {
        let [began, ended]: Timestamps = bytemuck::pod_read_unaligned(timestamps);
        let ticks = ended.checked_sub(began).filter(|_| began != 0)?;
        Duration::try_from_secs_f64(ticks as f64 * f64::from(queue.get_timestamp_period()) / 1e9).ok()
    }
}
