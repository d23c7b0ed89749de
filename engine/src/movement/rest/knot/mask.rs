//! Sets of a knot's tiles.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::base::direction::set_bits;

/// The number of one of a knot's tiles.
pub(super) type Node = u8;

pub(super) const MAX_TILES: usize = Node::MAX as usize + 1;

/// A bit for each [`Node`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mask(pub [u64; MAX_TILES / 64]);

impl Mask {
    pub const NONE: Mask = Mask([0; _]);

    #[inline]
    pub fn only(node: Node) -> Mask {
        Mask(std::array::from_fn(|word| u64::from(word == usize::from(node / 64)) << (node % 64)))
    }

    #[inline]
    pub fn has(self, node: Node) -> bool {
        self.0[usize::from(node / 64)] >> (node % 64) & 1 != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.into_iter().fold(0, u64::bitor) == 0
    }

    #[inline]
    pub fn overlaps(self, other: Mask) -> bool {
        !(self & other).is_empty()
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.0.into_iter().map(u64::count_ones).sum()
    }

    #[inline]
    pub fn first(self) -> Option<Node> {
        self.iter().next()
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Node> + Clone {
        (0..self.0.len()).flat_map(move |word| set_bits(self.0[word]).map(move |bit| (word * 64 + bit) as Node))
    }

    #[inline]
    fn zip(self, other: Mask, combine: impl Fn(u64, u64) -> u64) -> Mask {
        Mask(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

impl BitAnd for Mask {
    type Output = Mask;
    #[inline]
    fn bitand(self, other: Mask) -> Mask {
        self.zip(other, u64::bitand)
    }
}

impl BitOr for Mask {
    type Output = Mask;
    #[inline]
    fn bitor(self, other: Mask) -> Mask {
        self.zip(other, u64::bitor)
    }
}

impl BitOrAssign for Mask {
    #[inline]
    fn bitor_assign(&mut self, other: Mask) {
        *self = *self | other;
    }
}

impl Sub for Mask {
    type Output = Mask;
    #[inline]
    fn sub(self, other: Mask) -> Mask {
        self.zip(other, |own, theirs| own & !theirs)
    }
}

impl FromIterator<Node> for Mask {
    fn from_iter<I: IntoIterator<Item = Node>>(nodes: I) -> Mask {
        nodes.into_iter().map(Mask::only).collect()
    }
}

/// The union.
impl FromIterator<Mask> for Mask {
    fn from_iter<I: IntoIterator<Item = Mask>>(masks: I) -> Mask {
        masks.into_iter().fold(Mask::NONE, Mask::bitor)
    }
}
