//! The output of a sort. Its input is a list of keys.

/// The result of a sort.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sorted {
    /// The indices of the keys, by ascending key and then by ascending index.
    pub order: Vec<u32>,
    /// The input, unchanged, handed back so that its memory can be used again.
    pub keys: Vec<u32>,
}
