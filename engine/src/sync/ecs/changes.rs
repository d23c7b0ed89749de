//! Change detection for a host that has none, or whose own misses writes in place.

use rustc_hash::FxHashMap;

/// Finds the entities whose component `T` was added, changed or removed, by comparing each with a copy.
///
/// A scan is one call of [`compare`](Self::compare) for each table (or archetype) that has the component, and then one
/// of [`finish`](Self::finish). It reads all of them in storage order, and looks up no entity. Those that have only
/// moved in storage are listed too, which does a [`Host`](super::Host) no harm.
///
/// ```
/// let (mut tracker, mut changed) = (throng::ecs::ChangeTracker::default(), Vec::new());
/// for health in [[9, 9], [9, 4]] {
///     changed.clear();
///     tracker.compare(0, ["elf", "orc"].into_iter().zip(&health), &mut changed);
///     tracker.finish(&mut changed);
/// }
/// assert_eq!(changed, ["orc"]);
/// ```
#[derive(Debug)]
pub struct ChangeTracker<E, T> {
    /// The rows of the tables that this scan has not come to yet.
    waiting: FxHashMap<u64, Vec<(E, T)>>,
    compared: FxHashMap<u64, Vec<(E, T)>>,
}

impl<E: Copy + Eq, T: Clone + PartialEq> ChangeTracker<E, T> {
    /// Adds to `changed` the entities of the rows that differ from those that `table` had in the last scan.
    pub fn compare<'a>(&mut self, table: u64, rows: impl Iterator<Item = (E, &'a T)>, changed: &mut Vec<E>)
    where
        T: 'a,
    {
        let copies = self.compared.entry(table).or_insert_with(|| self.waiting.remove(&table).unwrap_or_default());
        let mut count = 0;
        for (entity, value) in rows {
            match copies.get_mut(count) {
                Some(copy) if copy.0 == entity && copy.1 == *value => {}
                Some(copy) => {
                    changed.extend((copy.0 != entity).then_some(copy.0));
                    changed.push(entity);
                    *copy = (entity, value.clone());
                }
                None => {
                    changed.push(entity);
                    copies.push((entity, value.clone()));
                }
            }
            count += 1;
        }
        changed.extend(copies.drain(count..).map(|(entity, _)| entity));
    }

    /// Ends a scan, and adds the entities of the tables that it left out.
    pub fn finish(&mut self, changed: &mut Vec<E>) {
        changed.extend(self.waiting.drain().flat_map(|(_, rows)| rows).map(|(entity, _)| entity));
        std::mem::swap(&mut self.waiting, &mut self.compared);
    }
}

impl<E, T> Default for ChangeTracker<E, T> {
    fn default() -> ChangeTracker<E, T> {
        ChangeTracker { waiting: FxHashMap::default(), compared: FxHashMap::default() }
    }
}
