//! Puts a tick's steps in the order of their agents. It only speeds things up.
//!
//! The ids are distinct, so an id's place in the order is the number of lower ones, which a bit set counts in constant
//! time.

use crate::AgentId;
use crate::agents::store::StepTaken;

#[derive(Debug, Default)]
pub(super) struct StepSorter {
    /// For each 64 ids: a bit for each that has stepped, and how many ids of earlier words have.
    words: Vec<(u64, u32)>,
    order: Vec<u32>,
}

impl StepSorter {
    /// With more words than this for each step, a comparison sort is quicker.
    const MOST_WORDS_PER_STEP: usize = 4;

    /// The indices of the steps, by agent.
    pub fn order(&mut self, steps_taken: &[StepTaken], id_count: u32) -> &[u32] {
        let (place, word_count) =
            (|id: AgentId| (id.0 as usize / 64, 1 << (id.0 % 64)), id_count.div_ceil(64) as usize);
        if word_count > steps_taken.len() * StepSorter::MOST_WORDS_PER_STEP {
            self.order.clear();
            self.order.extend(0..steps_taken.len() as u32);
            self.order.sort_unstable_by_key(|&index| steps_taken[index as usize].agent);
            return &self.order;
        }
        self.words.clear();
        self.words.resize(word_count, (0, 0));
        steps_taken.iter().map(|step| place(step.agent)).for_each(|(word, bit)| self.words[word].0 |= bit);
        let mut total = 0;
        for (bits, lower) in &mut self.words {
            *lower = total;
            total += bits.count_ones();
        }
        self.order.resize(steps_taken.len(), 0);
        for (index, (word, bit)) in (0..).zip(steps_taken.iter().map(|step| place(step.agent))) {
            let (bits, lower) = self.words[word];
            self.order[(lower + (bits & (bit - 1)).count_ones()) as usize] = index;
        }
        &self.order
    }
}
