//! What queries keep between calls, for the kinds of walker last asked about.

use std::sync::{Arc, Mutex, PoisonError};

const CAPACITY: usize = 16;

/// The most recently used item is last.
#[derive(Debug)]
pub(crate) struct LruCache<T>(Mutex<Vec<Arc<T>>>);

impl<T> LruCache<T> {
    /// Hands the item that `serves`, if there is one, to `refresh`, and keeps what that returns. Other threads wait.
    pub fn get(&self, serves: impl Fn(&T) -> bool, refresh: impl FnOnce(Option<Arc<T>>) -> Arc<T>) -> Arc<T> {
        let mut items = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let item = refresh(items.iter().rposition(|item| serves(item)).map(|index| items.remove(index)));
        if items.len() == CAPACITY {
            items.remove(0);
        }
        items.push(item.clone());
        item
    }

    pub fn items_mut(&mut self) -> &mut [Arc<T>] {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Default for LruCache<T> {
    fn default() -> LruCache<T> {
        LruCache(Mutex::default())
    }
}
