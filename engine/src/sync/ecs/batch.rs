//! Values on their way to many entities.

const NOWHERE: u32 = u32::MAX;

/// A look-up costs about as much as walking past so many entities.
const LOOKUP_COST: usize = 8;

/// Holds a value `T` for each of many entities `E`, so that a host can write them in the order of its own storage.
///
/// Looking an entity up misses the cache several times in a row. So when many have a new value, the host
/// [walks](Self::walk) its storage, and a small table leads it to the values. It looks up those that are
/// [left](Self::drain).
///
/// ```
/// let (mut batch, mut storage) = (throng::ecs::WriteBatch::default(), [(2, 'a'), (0, 'b')]);
/// batch.extend([(0, 'x'), (1, 'y')]);
/// if let Some(mut walk) = batch.walk(storage.len(), |entity| entity) {
///     storage.iter_mut().for_each(|(entity, value)| *value = walk.take(*entity).unwrap_or(*value));
/// }
/// assert_eq!(storage, [(2, 'a'), (0, 'x')]);
/// assert!(batch.drain().eq([(1, 'y')]));
/// ```
#[derive(Debug)]
pub struct WriteBatch<E, T> {
    values: Vec<(E, T)>,
    /// By an entity's index, the place of its value if that is yet to be taken.
    places: Vec<u32>,
}

/// Hands out the values of a [`WriteBatch`] by entity. Those that are not taken stay in the batch.
#[derive(Debug)]
pub struct BatchWalk<'a, E: Copy, T, I: Fn(E) -> u32> {
    batch: &'a mut WriteBatch<E, T>,
    index: I,
    taken: usize,
}

impl<E: Copy, T> WriteBatch<E, T> {
    /// Adds the value of an entity that has none in the batch.
    #[inline]
    pub fn push(&mut self, entity: E, value: T) {
        self.values.push((entity, value));
    }

    /// Begins a walk past `row_count` entities, unless look-ups are cheaper. `index` numbers entities densely.
    pub fn walk<I: Fn(E) -> u32>(&mut self, row_count: usize, index: I) -> Option<BatchWalk<'_, E, T, I>> {
        if self.values.len() < 2 || row_count >= self.values.len() * LOOKUP_COST {
            return None;
        }
        for (place, &(entity, _)) in (0..).zip(&self.values) {
            let index = index(entity) as usize;
            if index >= self.places.len() {
                self.places.resize(index + 1, NOWHERE);
            }
            self.places[index] = place;
        }
        Some(BatchWalk { batch: self, index, taken: 0 })
    }

    /// Takes out all values.
    pub fn drain(&mut self) -> impl Iterator<Item = (E, T)> {
        self.values.drain(..)
    }
}

impl<E: Copy + Eq, T: Copy, I: Fn(E) -> u32> BatchWalk<'_, E, T, I> {
    /// Takes out an entity's value, if it has one.
    #[inline]
    pub fn take(&mut self, entity: E) -> Option<T> {
        let place = self.batch.places.get_mut((self.index)(entity) as usize)?;
        let &(_, value) = self.batch.values.get(*place as usize).filter(|(owner, _)| *owner == entity)?;
        (*place, self.taken) = (NOWHERE, self.taken + 1);
        Some(value)
    }
}

impl<E: Copy, T, I: Fn(E) -> u32> Drop for BatchWalk<'_, E, T, I> {
    fn drop(&mut self) {
        let WriteBatch { values, places } = self.batch;
        if self.taken == values.len() {
            values.clear();
        }
        values.retain(|&(entity, _)| std::mem::replace(&mut places[(self.index)(entity) as usize], NOWHERE) != NOWHERE);
    }
}

impl<E, T> Extend<(E, T)> for WriteBatch<E, T> {
    fn extend<I: IntoIterator<Item = (E, T)>>(&mut self, values: I) {
        self.values.extend(values);
    }
}

impl<E, T> Default for WriteBatch<E, T> {
    fn default() -> WriteBatch<E, T> {
        WriteBatch { values: Vec::new(), places: Vec::new() }
    }
}
