//! The hits of many queries.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

/// The hits of a batch, by each query's key: its index, or the id at its centre.
///
/// Hand it to the next batch, and its memory is used again.
#[derive(Clone)]
#[doc(alias = "results")]
pub struct Answers<Key, Id> {
    /// One for each piece of the parallel work.
    pub(super) buffers: Vec<HitBuffer>,
    /// By key.
    entries: Vec<AnswerEntry>,
    types: PhantomData<(Key, Id)>,
}

#[derive(Clone, Copy)]
struct AnswerEntry {
    key: u32,
    buffer: u32,
    row: u32,
}

/// The lists of hits that one thread has written, one after another.
#[derive(Clone, Default)]
pub(super) struct HitBuffer {
    /// Longer than what is written, so that eight can be stored at a time.
    hits: Vec<u32>,
    /// Each list's key and end.
    rows: Vec<(u32, usize)>,
}

/// Adds lists to a buffer.
pub(super) struct HitWriter<'a> {
    hits: &'a mut [u32],
    rows: &'a mut Vec<(u32, usize)>,
    end: usize,
}

impl<Key: Pod, Id: Pod> Answers<Key, Id> {
    /// No answers yet.
    pub const fn new() -> Self {
        const { assert!(size_of::<Key>() == 4 && size_of::<Id>() == 4, "keys and hits are ids or `u32` indices") };
        Answers { buffers: Vec::new(), entries: Vec::new(), types: PhantomData }
    }

    /// How many queries there were.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there were none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The hits of one query, and none if there was no such query.
    pub fn get(&self, key: Key) -> &[Id] {
        let key: u32 = bytemuck::cast(key);
        let entry = self.entries.get(key as usize).filter(|entry| entry.key == key).or_else(|| {
            self.entries.binary_search_by_key(&key, |entry| entry.key).ok().map(|index| &self.entries[index])
        });
        entry.map_or(&[], |entry| self.hits(entry))
    }

    /// Every query's key and hits, in the order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Key, &[Id])> {
        self.entries.iter().map(|entry| (bytemuck::cast(entry.key), self.hits(entry)))
    }

    fn hits(&self, entry: &AnswerEntry) -> &[Id] {
        bytemuck::cast_slice(self.buffers[entry.buffer as usize].row(entry.row as usize))
    }

    pub(super) fn reset(&mut self, buffer_count: usize) {
        self.buffers.resize_with(buffer_count, HitBuffer::default);
        self.buffers.iter_mut().for_each(HitBuffer::clear);
    }

    /// Builds `entries` from what has been written to the buffers.
    pub(super) fn index(&mut self) {
        let entries = (0..).zip(&self.buffers).flat_map(|(buffer, HitBuffer { rows, .. })| {
            (0..).zip(rows).map(move |(row, &(key, _))| AnswerEntry { key, buffer, row })
        });
        let (low, high, count) = entries
            .clone()
            .fold((u32::MAX, 0, 0), |(low, high, count), it| (low.min(it.key), high.max(it.key), count + 1));
        self.entries.clear();
        // Keys are distinct and mostly close together, so each can go straight to a place of its own.
        if count > 0 && ((high - low) as usize) < 4 * count {
            self.entries.resize((high - low) as usize + 1, AnswerEntry { key: 0, buffer: u32::MAX, row: 0 });
            entries.for_each(|entry| self.entries[(entry.key - low) as usize] = entry);
            self.entries.retain(|entry| entry.buffer != u32::MAX);
        } else {
            self.entries.extend(entries);
            self.entries.sort_unstable_by_key(|entry| entry.key);
        }
    }
}

impl HitBuffer {
    pub fn clear(&mut self) {
        self.rows.clear();
    }

    /// How many hits are written.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.last().map_or(0, |&(_, end)| end)
    }

    /// Makes room for `count` more hits.
    #[inline(always)]
    pub fn writer(&mut self, count: usize) -> HitWriter<'_> {
        let end = self.len();
        if self.hits.len() < end + count {
            self.hits.resize(end + count, 0);
        }
        HitWriter { hits: &mut self.hits[..end + count], rows: &mut self.rows, end }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.rows.iter().scan(0, |start, &(key, end)| Some((key, &self.hits[std::mem::replace(start, end)..end])))
    }

    #[inline]
    fn row(&self, row: usize) -> &[u32] {
        &self.hits[row.checked_sub(1).map_or(0, |before| self.rows[before].1)..self.rows[row].1]
    }
}

impl HitWriter<'_> {
    /// Where the next list goes.
    #[inline(always)]
    pub fn room(&mut self) -> &mut [u32] {
        &mut self.hits[self.end..]
    }

    #[inline(always)]
    pub fn end_list(&mut self, key: u32, count: usize) {
        self.end += count;
        self.rows.push((key, self.end));
    }
}

impl<Key: Pod, Id: Pod> Default for Answers<Key, Id> {
    fn default() -> Self {
        Answers::new()
    }
}

impl<Key: Pod + fmt::Debug, Id: Pod + fmt::Debug> fmt::Debug for Answers<Key, Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
