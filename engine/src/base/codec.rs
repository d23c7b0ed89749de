//! Values as bytes, for snapshots, commands and replays. `docs/formats.md` lists what is written.
//!
//! Small values take postcard's wire format, and large arrays are copied as they are. Each part of the state has a module
//! named `stored`, which alone fixes the order of its bytes, so that working types can change freely. It checks what it
//! reads back, since a checksum does not stop a forgery. Nothing is allocated for a count that the input claims: only
//! for what it turns out to hold.

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use super::grid::{Grid, TileIndex};

#[cfg(target_endian = "big")]
compile_error!("saves and hashes are little-endian, and so must the target be");

/// No counter gets this far, so one that is read can always be increased.
const COUNTER_LIMIT: u64 = 1 << 46;

/// Bytes that cannot be right. It names what they should have held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Damage(pub &'static str);

pub(crate) type Decoded<T> = Result<T, Damage>;

const ENDS_EARLY: Damage = Damage("a length");

/// Serialises a working type in the order of a stored one, which is declared with `#[serde(remote = "...")]`.
macro_rules! stored_as {
    ($working:ty, $stored:ty) => {
        impl serde::Serialize for $working {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$stored>::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $working {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$stored>::deserialize(deserializer)
            }
        }
    };
}
pub(crate) use stored_as;

pub(crate) fn require(is_sound: bool, what: &'static str) -> Decoded<()> {
    if is_sound { Ok(()) } else { Err(Damage(what)) }
}

#[derive(Debug, Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn put<T: Serialize + ?Sized>(&mut self, value: &T) {
        postcard::serialize_with_flavor(value, &mut *self).expect("every saved type has a known length");
    }

    /// Without a length.
    pub fn raw<T: Pod>(&mut self, values: &[T]) {
        self.0.extend_from_slice(bytemuck::cast_slice(values));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.put(&bytes.len());
        self.raw(bytes);
    }

    pub fn option<T>(&mut self, value: Option<T>, write: impl FnOnce(T, &mut Writer)) {
        self.put(&value.is_some());
        if let Some(value) = value {
            write(value, self);
        }
    }

    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(T, &mut Writer),
    ) {
        let items = items.into_iter();
        self.put(&items.len());
        items.for_each(|item| write(item, self));
    }
}

impl postcard::ser_flavors::Flavor for &mut Writer {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// What is left to read.
#[derive(Debug)]
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take<T: Deserialize<'a>>(&mut self) -> Decoded<T> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|error| match error {
            postcard::Error::DeserializeUnexpectedEnd => ENDS_EARLY,
            _ => Damage("a value"),
        })?;
        self.0 = rest;
        Ok(value)
    }

    pub fn take_if<T: Deserialize<'a>>(&mut self, what: &'static str, is_sound: impl FnOnce(&T) -> bool) -> Decoded<T> {
        self.take().and_then(|value| require(is_sound(&value), what).map(|()| value))
    }

    /// A tick, a version or a total.
    pub fn counter(&mut self) -> Decoded<u64> {
        self.take_if("a counter", |&count| count < COUNTER_LIMIT)
    }

    pub fn tile_index(&mut self, grid: &Grid) -> Decoded<TileIndex> {
        self.take_if("a tile's number", |&tile_index| grid.has(tile_index))
    }

    /// Chunk numbers in ascending order.
    pub fn chunks(&mut self, grid: &Grid) -> Decoded<Vec<usize>> {
        self.take_if("a list of chunks", |chunks: &Vec<usize>| {
            chunks.is_sorted_by(|a, b| a < b) && chunks.last().is_none_or(|&last| last < grid.chunk_count())
        })
    }

    pub fn raw<T: Pod>(&mut self) -> Decoded<T> {
        self.slice(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn raw_vec<T: Pod>(&mut self, count: usize) -> Decoded<Vec<T>> {
        self.slice(count.saturating_mul(size_of::<T>())).map(bytemuck::pod_collect_to_vec)
    }

    pub fn slice(&mut self, len: usize) -> Decoded<&'a [u8]> {
        self.0.split_off(..len).ok_or(ENDS_EARLY)
    }

    pub fn option<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<Option<T>> {
        self.take::<bool>()?.then(|| read(self)).transpose()
    }

    /// `read` must take at least a byte.
    pub fn each(&mut self, mut read: impl FnMut(&mut Self) -> Decoded<()>) -> Decoded<()> {
        (0..self.take::<usize>()?).try_for_each(|_| read(self))
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Decoded<T>) -> Decoded<Vec<T>> {
        (0..self.take::<usize>()?).map(|_| read(self)).collect()
    }

    pub fn finish(self) -> Decoded<()> {
        require(self.0.is_empty(), "a length")
    }
}
