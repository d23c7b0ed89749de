//! The priority queue of a flood: Dial's ring of buckets.
//!
//! A bucket is no wider than the cheapest step, so nothing in it can improve anything else in it, and it needs no
//! order. Only the low bits of a distance choose its bucket, so distances may wrap.

const BUCKET_BITS: u32 = 3;

/// Enough to span the costliest step.
const BUCKETS: usize = 2048;

const END: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(super) struct Buckets {
    /// Each bucket is a list of entries, and so are the free ones.
    heads: Box<[u32; BUCKETS]>,
    free: u32,
    entries: Vec<Entry>,
    len: usize,
    current: usize,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    node: u32,
    distance: u32,
    next: u32,
}

impl Buckets {
    pub fn new() -> Buckets {
        Buckets { heads: Box::new([END; BUCKETS]), free: END, entries: Vec::new(), len: 0, current: 0 }
    }

    /// Readies an empty queue for distances from zero.
    pub fn rewind(&mut self) {
        self.current = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, node: u32, distance: u32) {
        let head = &mut self.heads[(distance >> BUCKET_BITS) as usize % BUCKETS];
        let entry = Entry { node, distance, next: *head };
        if let Some(free) = self.entries.get_mut(self.free as usize) {
            *head = std::mem::replace(&mut self.free, free.next);
            *free = entry;
        } else {
            *head = self.entries.len() as u32;
            self.entries.push(entry);
        }
        self.len += 1;
    }

    /// A node of the lowest bucket, and the distance that it was pushed with.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(u32, u32)> {
        self.len = self.len.checked_sub(1)?;
        while self.heads[self.current % BUCKETS] == END {
            self.current += 1;
        }
        let head = &mut self.heads[self.current % BUCKETS];
        let entry = &mut self.entries[*head as usize];
        let index = std::mem::replace(head, entry.next);
        entry.next = std::mem::replace(&mut self.free, index);
        Some((entry.node, entry.distance))
    }
}
