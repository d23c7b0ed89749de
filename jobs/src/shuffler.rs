//! The seeded randomness of the shuffling executor.

use std::sync::Mutex;

use throng_primitives::random::Rng;

use crate::lock;

/// One random stream, which all clones of an executor draw from.
#[derive(Debug)]
pub(crate) struct Shuffler(Mutex<Rng>);

impl Shuffler {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Mutex::new(Rng::new(seed)))
    }

    pub(crate) fn draw(&self) -> u64 {
        lock(&self.0).next_u64()
    }

    /// The items in a random order.
    pub(crate) fn shuffle<T>(&self, items: impl Iterator<Item = T>) -> std::vec::IntoIter<T> {
        let mut items: Vec<T> = items.collect();
        lock(&self.0).shuffle(&mut items);
        items.into_iter()
    }
}
