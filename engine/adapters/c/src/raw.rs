//! The caller's pointers and enumerations, behind a safe face. All unsafe code is here.
//!
//! An [`In`] or an [`Out`] only ever comes from C, with the header's promise: it is null, or for the length of the call
//! it points to as many items as its count says. Nothing more is assumed. Items are copied, and no reference outlasts
//! the reading, so arguments may be misaligned or overlap. What is read is valid whatever its bits.

use std::any::type_name;
use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;

use bytemuck::{AnyBitPattern, CheckedBitPattern, NoUninit, Zeroable};

use crate::failure::{Failure, Result, ThrongResult};

/// `const T *`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

/// `T *`.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// An enumeration as C gives it, which may be any number.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Choice<E>(u32, PhantomData<E>);

// SAFETY: any bits make a raw pointer.
unsafe impl<T> Zeroable for In<T> {}
// SAFETY: as above.
unsafe impl<T: Copy + 'static> AnyBitPattern for In<T> {}
// SAFETY: it is a `u32`.
unsafe impl<E> Zeroable for Choice<E> {}
// SAFETY: as above.
unsafe impl<E: Copy + 'static> AnyBitPattern for Choice<E> {}

fn refuse_null(is_null: bool, name: &str) -> Result<()> {
    if is_null { Err(Failure::new(ThrongResult::Null, format!("`{name}` is null"))) } else { Ok(()) }
}

impl<T: AnyBitPattern> In<T> {
    pub fn get(self, name: &str) -> Result<T> {
        Ok(self.items(1, name)?.next().expect("there is one"))
    }

    /// An empty array may be null.
    pub fn items(self, count: u32, name: &str) -> Result<impl ExactSizeIterator<Item = T> + use<T>> {
        refuse_null(self.0.is_null() && count > 0, name)?;
        // SAFETY: the pointer is not null, so it has `count` items.
        Ok((0..count as usize).map(move |index| unsafe { self.0.add(index).read_unaligned() }))
    }

    /// Reads a struct that begins with its size. What an older caller's lacks is zero, as a newer one's rest must be.
    pub fn growable(self, name: &str) -> Result<T> {
        let size = checked_size(In(self.0.cast()), name)?;
        let mut bytes: Vec<u8> = In(self.0.cast()).items(size, name)?.collect();
        if bytes.iter().skip(size_of::<T>()).any(|&byte| byte != 0) {
            return Err(Failure::new(ThrongResult::Newer, format!("`{name}` sets a field of a newer release")));
        }
        bytes.resize(size_of::<T>(), 0);
        Ok(bytemuck::pod_read_unaligned(&bytes))
    }
}

fn checked_size(size: In<u32>, name: &str) -> Result<u32> {
    match size.get(name)? {
        size @ 8..=4096 if size % 4 == 0 => Ok(size),
        size => Err(Failure::invalid(format!("`{name}->struct_size` must be the size of the struct, not {size}"))),
    }
}

impl In<u8> {
    /// Reads bytes where they are. `read` must write to no argument.
    pub fn scan<R>(self, size: u32, name: &str, read: impl FnOnce(&[u8]) -> Result<R>) -> Result<R> {
        refuse_null(self.0.is_null() && size > 0, name)?;
        // SAFETY: the pointer is not null, so it has `size` bytes. They need no alignment, and nobody writes them.
        read(if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, size as usize) } })
    }
}

impl In<c_char> {
    pub fn text(self, name: &str) -> Result<String> {
        refuse_null(self.0.is_null(), name)?;
        // SAFETY: the pointer is not null, so it leads to a terminator. The text is copied before anything is written.
        let text = unsafe { CStr::from_ptr(self.0) }.to_str();
        text.map(String::from).map_err(|_| Failure::invalid(format!("`{name}` must be UTF-8")))
    }
}

impl In<c_void> {
    pub fn bytes(self, size: u32, name: &str) -> Result<Vec<u8>> {
        In(self.0.cast()).scan(size, name, |bytes| Ok(bytes.to_vec()))
    }
}

impl<T: Copy> Out<T> {
    /// Checks the place of one result, which a call must do before it changes anything.
    pub fn slot(self, name: &str) -> Result<ResultMemory<T>> {
        self.room(1, name)
    }

    /// The same for so many. Room for none may be null.
    pub fn room(self, capacity: u32, name: &str) -> Result<ResultMemory<T>> {
        refuse_null(self.0.is_null() && capacity > 0, name)?;
        Ok(ResultMemory { start: self.0, capacity: capacity as usize })
    }

    /// The same for a number of results that is not yet known.
    pub fn list(self, capacity: u32, count: Out<u32>, name: &str) -> Result<ResultList<T>> {
        Ok(ResultList { room: self.room(capacity, name)?, count: count.slot("count")? })
    }

    /// Writes as much of a struct as the caller's `struct_size` has room for. Fields of a newer release become zero.
    pub fn set_growable(self, value: T, name: &str) -> Result<()>
    where
        T: NoUninit,
    {
        let size = checked_size(In(self.0.cast_const().cast()), name)?;
        let fields = bytemuck::bytes_of(&value)[size_of::<u32>()..].iter().copied().chain(std::iter::repeat(0));
        Out(self.0.cast()).room(size, name)?.fill(size.to_ne_bytes().into_iter().chain(fields));
        Ok(())
    }
}

impl Out<c_void> {
    pub fn bytes(self) -> Out<u8> {
        Out(self.0.cast())
    }
}

/// The caller's memory for results.
pub struct ResultMemory<T> {
    start: *mut T,
    capacity: usize,
}

impl<T: Copy> ResultMemory<T> {
    pub fn set(self, value: T) {
        self.fill([value]);
    }

    /// Writes as many as fit.
    pub fn fill(self, values: impl IntoIterator<Item = T>) {
        values.into_iter().take(self.capacity).enumerate().for_each(|(index, value)| {
            // SAFETY: the index is below the capacity, and a room with any capacity is not null.
            unsafe { self.start.add(index).write_unaligned(value) }
        });
    }
}

/// The caller's buffer, and where to say how many items there are.
pub struct ResultList<T> {
    room: ResultMemory<T>,
    count: ResultMemory<u32>,
}

impl<T: Copy> ResultList<T> {
    /// Writes all or none, and their number either way.
    pub fn fill(self, values: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Result<()> {
        let values = values.into_iter();
        self.reserve(values.len()).map(|room| room.fill(values))
    }

    /// Writes the number, and gives the room if it is enough.
    pub fn reserve(self, count: usize) -> Result<ResultMemory<T>> {
        let too_many = |_| Failure::new(ThrongResult::TooMany, format!("{count} items are too many for one call"));
        self.count.set(count.try_into().map_err(too_many)?);
        if count > self.room.capacity {
            let message = format!("the buffer has room for {} items, and there are {count}", self.room.capacity);
            return Err(Failure::new(ThrongResult::TooSmall, message));
        }
        Ok(self.room)
    }
}

impl<E: CheckedBitPattern + NoUninit> Choice<E> {
    pub fn new(value: E) -> Choice<E> {
        Choice(bytemuck::cast(value), PhantomData)
    }

    pub fn get(self) -> Result<E> {
        let name = || type_name::<E>().rsplit(':').next().unwrap_or_default();
        bytemuck::checked::try_cast(self.0).map_err(|_| Failure::invalid(format!("{} is no {}", self.0, name())))
    }
}
