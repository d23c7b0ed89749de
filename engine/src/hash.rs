//! The stateless hash behind all randomness and the state hash. It is the same on every platform.

/// The finaliser of SplitMix64 (Steele, Lea and Flood).
#[inline]
pub(crate) const fn mix(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// Hashes a sequence of words.
#[inline]
pub(crate) fn words(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |hash, word| mix(hash ^ word))
}

/// Hashes bytes, eight at a time.
pub(crate) fn bytes(bytes: &[u8]) -> u64 {
    let (whole, rest) = bytes.as_chunks();
    words(whole.iter().copied().map(u64::from_le_bytes).chain(rest.iter().copied().map(u64::from)))
}

/// Combines the hashes of a collection's members, in whatever order they come.
pub(crate) fn unordered(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, u64::wrapping_add)
}

/// Hashes a sequence of tiles.
pub(crate) fn tiles(tiles: impl IntoIterator<Item = crate::Tile>) -> u64 {
    words(
        tiles.into_iter().flat_map(|tile| [tile.x, tile.y, tile.z]).map(|coordinate| coordinate.cast_unsigned().into()),
    )
}
