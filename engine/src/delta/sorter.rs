//! Puts a tick's steps in the order of their agents. The ids are distinct, so a bit set gives each its place.

use crate::AgentId;
use crate::grid::Spot;

/// Who moved, from where, and to where. It is kept small, since sorting scatters it.
pub(super) type Step = (AgentId, Spot, Spot);

#[derive(Debug, Default)]
pub(super) struct Sorter {
    /// For each 64 ids: which of them are there, and how many lower ones.
    words: Vec<(u64, u32)>,
    sorted: Vec<Step>,
}

impl Sorter {
    /// With more words than this to a step, comparing is quicker.
    const SPARSEST: usize = 4;

    pub fn sort(&mut self, steps: &mut Vec<Step>) {
        let place = |id: AgentId| (id.0 as usize / 64, 1 << (id.0 % 64));
        let Some(&highest) = steps.iter().max_by_key(|step| step.0) else { return };
        let word_count = place(highest.0).0 + 1;
        if word_count > steps.len() * Sorter::SPARSEST {
            return steps.sort_unstable_by_key(|step| step.0);
        }
        self.words.clear();
        self.words.resize(word_count, (0, 0));
        steps.iter().map(|step| place(step.0)).for_each(|(word, bit)| self.words[word].0 |= bit);
        let mut total = 0;
        for (bits, lower) in &mut self.words {
            *lower = total;
            total += bits.count_ones();
        }
        self.sorted.resize(steps.len(), highest);
        for &step in &*steps {
            let (word, bit) = place(step.0);
            let (bits, lower) = self.words[word];
            self.sorted[(lower + (bits & (bit - 1)).count_ones()) as usize] = step;
        }
        std::mem::swap(steps, &mut self.sorted);
    }
}
