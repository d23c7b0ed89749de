//! The stateless hash behind all randomness and the state hash. It is the same on every platform.

pub(crate) use throng_primitives::random::mix;

/// Hashes a sequence of words.
#[inline]
pub(crate) fn words(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |hash, word| mix(hash ^ word))
}

/// Hashes bytes, eight at a time.
#[inline]
pub(crate) fn bytes(bytes: &[u8]) -> u64 {
    let (whole, rest) = bytes.as_chunks();
    words(whole.iter().copied().map(u64::from_le_bytes).chain(rest.iter().copied().map(u64::from)))
}

/// Hashes a chunk's worth of bytes as fast as memory gives them. Its CRC tells any two apart that differ in a few bits.
pub(crate) fn page(chunk: usize, bytes: &[u8]) -> u64 {
    words([chunk as u64, crc32fast::hash(bytes).into()])
}

/// Hashes a value as it is saved.
pub(crate) fn encoded(value: &impl serde::Serialize) -> u64 {
    struct Hasher(u64);

    impl postcard::ser_flavors::Flavor for Hasher {
        type Output = u64;

        fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
            self.0 = mix(self.0 ^ u64::from(byte));
            Ok(())
        }

        fn finalize(self) -> postcard::Result<u64> {
            Ok(self.0)
        }
    }
    postcard::serialize_with_flavor(value, Hasher(0)).expect("every saved type has a known length")
}

/// Combines the hashes of a collection's members, in whatever order they come.
pub(crate) fn unordered(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, u64::wrapping_add)
}
