//! Reuse of buffers. Each is sized by the input's length, not by what this call happens to put in it, so that a later
//! call with other contents finds room.

/// Empties `buffer` and makes room for `capacity` items.
pub(super) fn reset<T>(buffer: &mut Vec<T>, capacity: usize) {
    buffer.clear();
    buffer.reserve(capacity);
}

/// Makes `buffer` hold `len` copies of `value`.
pub(super) fn refill<T: Clone>(buffer: &mut Vec<T>, len: usize, value: T) {
    buffer.clear();
    buffer.resize(len, value);
}
