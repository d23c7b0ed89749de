//! The order in which things are served: higher priority first, then lower id.

use super::radix::RadixList;

/// One element of the caller's input.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ranked {
    pub id: u32,
    pub priority: u32,
    /// Its place in the input.
    pub index: usize,
}

/// The lowest id that appears more than once.
#[derive(Debug)]
pub(super) struct DuplicateId(pub u32);

/// The elements of an input, in order of precedence.
#[derive(Debug, Default)]
pub(super) struct Precedence(RadixList<Ranked>);

impl Precedence {
    pub fn sort<T>(
        &mut self,
        input: &[T],
        id: impl Fn(&T) -> u32,
        priority: impl Fn(&T) -> u32,
    ) -> Result<(), DuplicateId> {
        self.0.reset(input.len());
        for (index, element) in input.iter().enumerate() {
            self.0.push(Ranked { id: id(element), priority: priority(element), index });
        }
        self.0.sort_by_key(|entry| entry.id);
        if let Some(pair) = self.entries().windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(DuplicateId(pair[0].id));
        }
        self.0.sort_by_key(|entry| u32::MAX - entry.priority);
        Ok(())
    }

    pub fn entries(&self) -> &[Ranked] {
        self.0.items()
    }
}
