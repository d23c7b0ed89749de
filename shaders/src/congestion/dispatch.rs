//! A congestion update on the GPU: one workgroup a chunk.

use super::{Averages, Input, Prices, Update, Weights, previous_averages};
use crate::Dispatches;
use crate::gpu::{Kernel, Recorder, Shader, join_parts, words};

impl Weights {
    /// The fields of `Weights` in `averaged.wgsl`, in order.
    pub(crate) fn to_uniform(self) -> [u32; 8] {
        let Self { keep, gain, opposing, crossing, following, stalled, floor, cap } = self;
        [keep, gain, opposing, crossing, following, stalled, floor, cap.into()].map(u32::from)
    }
}

impl Kernel for Update {
    /// Reads back the prices, the live flags and any averages of each batch in turn.
    fn record(&self, recorder: &mut Recorder<'_>) {
        for batch in recorder.batches::<Averages>(self.input.chunk_count()) {
            let chunk_count = batch.len();
            let (prices, live) = (recorder.zeroed::<Prices>(chunk_count), recorder.zeroed::<u32>(chunk_count));
            let averages = match &self.input {
                Input::Classic { occupied, unit } => {
                    let (unit, occupied) = (recorder.uniform(&u32::from(*unit)), recorder.upload(&occupied[batch]));
                    recorder.dispatch(Shader::CongestionClassic, &[&unit, &occupied, &prices, &live], chunk_count);
                    None
                }
                Input::Averaged { traffic, previous, sources, weights } => {
                    let weights = recorder.uniform(&weights.to_uniform());
                    let traffic = recorder.upload(&traffic[batch.clone()]);
                    let averages = recorder.gather(sources[batch].iter().map(|&at| previous_averages(previous, at)));
                    let buffers = [&weights, &traffic, &averages, &prices, &live];
                    recorder.dispatch(Shader::CongestionAveraged, &buffers, chunk_count);
                    Some(averages)
                }
            };
            for buffer in [prices, live].into_iter().chain(averages) {
                recorder.read_back(&buffer);
            }
        }
    }

    fn accept(&mut self, answer: &[&[u8]]) {
        let batches = answer.chunks(if self.averages.is_empty() { 2 } else { 3 });
        join_parts(batches.clone().map(|batch| &batch[0]), &mut self.prices);
        for (live, word) in self.live.iter_mut().zip(batches.clone().flat_map(|batch| words(batch[1]))) {
            *live.get_mut() = word != 0;
        }
        join_parts(batches.filter_map(|batch| batch.get(2)), &mut self.averages);
        self.progress.complete();
    }

    fn count_in(dispatches: &mut Dispatches) -> &mut u64 {
        &mut dispatches.congestion
    }
}
