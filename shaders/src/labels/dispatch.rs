//! Labelling on the GPU: one workgroup a chunk.

use super::{Labelling, Labels};
use crate::Dispatches;
use crate::gpu::{Kernel, Recorder, Shader, join_parts};

impl Kernel for Labelling<'_> {
    fn record(&self, recorder: &mut Recorder<'_>) {
        for batch in recorder.batches::<Labels>(self.chunks.len()) {
            let joins = recorder.upload(&self.chunks[batch.clone()]);
            let labels = recorder.zeroed::<Labels>(batch.len());
            recorder.dispatch(Shader::Labels, &[&joins, &labels], batch.len());
            recorder.read_back(&labels);
        }
    }

    fn accept(&mut self, answer: &[&[u8]]) {
        join_parts(answer, &mut self.labels);
        self.progress.complete();
    }

    fn count_in(dispatches: &mut Dispatches) -> &mut u64 {
        &mut dispatches.labels
    }
}
