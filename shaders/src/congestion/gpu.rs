//! A congestion update on the GPU: one workgroup a chunk. Its prices and averages stay there for later calls, and
//! only the prices [always](super::history) come back.

use std::sync::Arc;

use super::cpu::unshared;
use super::{Averages, CongestionInput, CongestionUpdate, NO_SOURCE, PricePage, RunningAverages, Tariff, Weights};
use crate::gpu::{AnswerStatus, BufferRange, CommandRecorder, Kernel, Shader, SubmittedPass, join_parts, words};

impl Weights {
    /// The words of `Weights` in `averaged.wgsl`, where each part is padded to eight.
    pub(crate) fn to_uniform(self) -> Vec<u32> {
        let Self { keep, gain, wide, medium, narrow, contraflow, floor, cap } = self;
        let tariff = |tariff: Tariff| tariff.terms().into_iter().chain([0; 3]);
        [wide, medium, narrow]
            .into_iter()
            .flat_map(tariff)
            .chain([keep, gain, contraflow, floor, cap.into(), 0, 0, 0])
            .map(u32::from)
            .collect()
    }
}

impl Kernel for CongestionUpdate {
    /// The prices, and any averages.
    type Held = (BufferRange, Option<BufferRange>);

    /// Reads back the prices, the averages of a checkpoint, and the sums of each batch in turn.
    fn record(&self, recorder: &mut CommandRecorder<'_>) -> Option<(Arc<SubmittedPass>, Self::Held)> {
        let chunk_count = self.input.chunk_count();
        if !(1..=recorder.max_held::<Averages>()).contains(&chunk_count) {
            return None;
        }
        let (terms, averages) = match &self.input {
            CongestionInput::Classic { unit, .. } => (recorder.upload(&[u32::from(*unit)]), None),
            CongestionInput::Averaged { previous, sources, weights, .. } => {
                let averages = gather(previous, sources, recorder)?;
                (recorder.upload(&weights.to_uniform()), Some(averages))
            }
        };
        let prices = recorder.scratch::<PricePage>(chunk_count);
        let mut all_sums = Vec::new();
        for batch in recorder.batches::<Averages>(chunk_count) {
            let (len, prices) = (batch.len(), prices.part::<PricePage>(batch.clone()));
            let sums = recorder.zeroed::<u32>(len);
            match (&self.input, &averages) {
                (CongestionInput::Averaged { traffic, lanes, .. }, Some(averages)) => {
                    let start =
                        |chunk: usize| traffic.chunks.get(chunk).map_or(traffic.counters.len(), |it| it.first as usize);
                    let counters = recorder.upload(&traffic.counters[start(batch.start)..start(batch.end)]);
                    let (used, lanes) =
                        (recorder.upload(&traffic.chunks[batch.clone()]), recorder.upload(&lanes[batch.clone()]));
                    let buffers = [&terms, &used, &counters, &lanes, &averages.part::<Averages>(batch), &prices, &sums];
                    recorder.dispatch(Shader::CongestionAveraged, &buffers, len);
                }
                (CongestionInput::Classic { occupied, .. }, _) => {
                    let occupied = recorder.upload(&occupied[batch]);
                    recorder.dispatch(Shader::CongestionClassic, &[&terms, &occupied, &prices, &sums], len);
                }
                (CongestionInput::Averaged { .. }, None) => unreachable!("its averages were gathered"),
            }
            all_sums.push(sums);
        }
        let answer: Vec<_> =
            [&prices].into_iter().chain(averages.iter().filter(|_| self.is_checkpoint)).chain(&all_sums).collect();
        Some((recorder.seal(chunk_count, &answer), (prices, averages)))
    }

    fn accept(&mut self, _: &Self::Held, answer: &[&[u8]]) -> AnswerStatus {
        let (lists, sums) = answer.split_at(1 + usize::from(self.is_checkpoint));
        join_parts(&lists[..1], unshared(&mut self.prices));
        if self.is_checkpoint {
            join_parts(&lists[1..], &mut self.averages);
            self.answered_averages = Some(std::mem::take(&mut self.averages).into());
        } else if let CongestionInput::Averaged { traffic, previous, sources, weights, .. } = &self.input {
            self.answered_averages = Some(previous.log(traffic.clone(), sources.clone(), *weights));
        }
        for (sum, word) in self.price_sums.iter_mut().zip(sums.iter().flat_map(|batch| words(batch))) {
            *sum.get_mut() = word;
        }
        self.steps_left.complete();
        AnswerStatus::Done
    }

    fn keep(&self, (prices, averages): Self::Held, recorder: &mut CommandRecorder<'_>) {
        recorder.keep(&self.prices, prices);
        if let Some((version, averages)) = self.answered_averages.as_ref().zip(averages) {
            recorder.keep(&version.identity, averages);
        }
    }
}

/// Each chunk's previous averages, for the shader to update in place. Most sources are consecutive, so a few copies do.
fn gather(previous: &RunningAverages, sources: &[u32], recorder: &mut CommandRecorder<'_>) -> Option<BufferRange> {
    let previous = recorder.resident_as(&previous.identity, || previous.all())?;
    let (averages, mut first) = (recorder.scratch::<Averages>(sources.len()), 0);
    for run in sources.chunk_by(|source, next| source.saturating_add(1) == *next) {
        let (target, source) = (averages.part::<Averages>(first..first + run.len()), run[0] as usize);
        if run[0] == NO_SOURCE {
            recorder.clear(&target);
        } else {
            recorder.copy(&previous.part::<Averages>(source..source + run.len()), &target);
        }
        first += run.len();
    }
    Some(averages)
}
