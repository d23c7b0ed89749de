//! Labelling on the GPU: one workgroup a chunk.

use std::sync::Arc;

use super::{Labelling, Labels};
use crate::gpu::{AnswerStatus, CommandRecorder, Kernel, Shader, SubmittedPass, join_parts};

impl Kernel for Labelling<'_> {
    type Held = ();

    fn record(&self, recorder: &mut CommandRecorder<'_>) -> Option<(Arc<SubmittedPass>, ())> {
        let mut answer = Vec::new();
        for batch in recorder.batches::<Labels>(self.chunks.len()) {
            let joins = recorder.upload(&self.chunks[batch.clone()]);
            let labels = recorder.scratch::<Labels>(batch.len());
            recorder.dispatch(Shader::Labels, &[&joins, &labels], batch.len());
            answer.push(labels);
        }
        (!answer.is_empty()).then(|| (recorder.seal(self.chunks.len(), &Vec::from_iter(&answer)), ()))
    }

    fn accept(&mut self, (): &(), answer: &[&[u8]]) -> AnswerStatus {
        join_parts(answer, &mut self.labels);
        self.steps_left.complete();
        AnswerStatus::Done
    }
}
