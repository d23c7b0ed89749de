//! The plain version of a sort.

/// The indices of the keys, by key and then by index. With its index below it every key is unique, so an unstable sort
/// will do.
pub fn order(keys: &[u32]) -> Vec<u32> {
    let mut pairs: Vec<u64> = keys.iter().zip(0..).map(|(&key, index)| u64::from(key) << 32 | index).collect();
    pairs.sort_unstable();
    pairs.iter().map(|&pair| pair as u32).collect()
}
