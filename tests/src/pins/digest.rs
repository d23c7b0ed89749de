//! A hash of answers, field by field.
//!
//! `std::hash::Hash` and serde would tie the pins to the platform, and to fields that later releases add.

use std::fmt;

use throng::spatial::Point;
use throng::{AgentId, Distance, EntityId, Event, Obstacle, Outcome, Path, Rect, Tile};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Digest(u64);

impl Digest {
    pub fn add(&mut self, value: &(impl Digestible + ?Sized)) {
        value.feed(self);
    }

    pub fn value(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

pub(super) trait Digestible {
    fn feed(&self, digest: &mut Digest);
}

impl Digestible for u64 {
    /// Each part of this is a bijection, so one changed number always changes the digest.
    fn feed(&self, digest: &mut Digest) {
        digest.0 = ((digest.0 ^ self).wrapping_add(1)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
    }
}

/// Says what stands for each of these types.
macro_rules! digest_as {
    ($($type:ty: $it:ident => $parts:expr,)*) => {
        $(impl Digestible for $type {
            fn feed(&self, digest: &mut Digest) {
                let $it = self;
                digest.add(&$parts);
            }
        })*
    };
}

digest_as! {
    bool: it => u64::from(*it),
    u32: it => u64::from(*it),
    i32: it => it.cast_unsigned(),
    i64: it => it.cast_unsigned(),
    usize: it => *it as u64,
    AgentId: it => it.get(),
    EntityId: it => it.get(),
    Tile: it => (it.x, it.y, it.z),
    Rect: it => (it.low(), it.high()),
    Point: it => (it.x.to_bits(), it.y.to_bits(), it.z.to_bits()),
    Distance: it => it.steps().to_bits(),
    Path: it => (it.tiles(), it.distance()),
}

impl Digestible for Event {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.agent());
        match *self {
            Event::Moved { from, to, .. } => digest.add(&(0, from, to)),
            Event::Evicted { from, to, .. } => digest.add(&(1, from, to)),
            Event::Arrived { at, .. } => digest.add(&(2, at)),
            Event::Blocked { .. } => digest.add(&3),
            Event::GaveUp { .. } => digest.add(&4),
            Event::Unreachable { .. } => digest.add(&5),
            Event::Resumed { .. } => digest.add(&6),
            Event::Contact { with: Obstacle::Agent(other), .. } => digest.add(&(7, other)),
            Event::Contact { with: Obstacle::Tile(tile), .. } => digest.add(&(8, tile)),
            Event::Engaged { with, .. } => digest.add(&(9, with)),
            Event::Disengaged { .. } => digest.add(&10),
            _ => panic!("no pinned version of the rules has such an event: {self}"),
        }
    }
}

impl Digestible for Outcome {
    fn feed(&self, digest: &mut Digest) {
        match self {
            Outcome::Agents(agents) => digest.add(agents),
            Outcome::Entities(entities) => digest.add(entities),
            Outcome::Tile(tile) => digest.add(tile),
            Outcome::Places(places) => digest.add(places),
            Outcome::Members(members) => digest.add(members),
            _ => {}
        }
    }
}

impl<T: Digestible> Digestible for [T] {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.len());
        self.iter().for_each(|item| digest.add(item));
    }
}

impl<T: Digestible> Digestible for Vec<T> {
    fn feed(&self, digest: &mut Digest) {
        digest.add(self.as_slice());
    }
}

impl<T: Digestible> Digestible for Option<T> {
    fn feed(&self, digest: &mut Digest) {
        digest.add(self.as_slice());
    }
}

/// Only that there was a refusal counts, since its text may change.
impl<T: Digestible, E> Digestible for Result<T, E> {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.as_ref().ok());
    }
}

impl<T: Digestible + ?Sized> Digestible for &T {
    fn feed(&self, digest: &mut Digest) {
        digest.add(*self);
    }
}

impl<A: Digestible, B: Digestible> Digestible for (A, B) {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.0);
        digest.add(&self.1);
    }
}

impl<A: Digestible, B: Digestible, C: Digestible> Digestible for (A, B, C) {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&((&self.0, &self.1), &self.2));
    }
}
