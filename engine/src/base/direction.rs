//! The moves, headings, and sets of directions.

use std::ops::{BitAnd, BitOr, Not};

use serde::{Deserialize, Serialize};
pub(crate) use throng_primitives::{Dir, set_bits};

/// Which steps agents may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Moves {
    /// East, south, west and north.
    Four,
    /// The diagonals too. One takes √2 times as long, and needs both tiles beside it passable.
    #[default]
    Eight,
}

impl Moves {
    pub(crate) const fn dirs(self) -> Dirs {
        match self {
            Moves::Four => Dirs::STRAIGHT,
            Moves::Eight => Dirs(u8::MAX),
        }
    }
}

/// How a step was taken: the index of its [`Dir`], or 8 for a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Heading(pub u8);

impl Heading {
    pub const LINK: Heading = Heading(8);

    #[inline]
    pub fn new(dir: Option<Dir>) -> Heading {
        dir.map_or(Heading::LINK, |dir| Heading(dir.index() as u8))
    }

    #[inline]
    pub fn dir(self) -> Option<Dir> {
        (self != Heading::LINK).then_some(Dir::new(self.0))
    }

    #[inline(always)]
    pub const fn is_diagonal(self) -> bool {
        self.0 & 4 != 0
    }

    /// [`Dir::offset`] without a table in memory. A link's is zero.
    #[inline(always)]
    pub const fn offset(self) -> (i32, i32) {
        /// Two bits for each heading, holding one more than its offset.
        const PACKED: (i32, i32) = {
            let (mut packed, mut index) = ((1 << 16, 1 << 16), 0);
            while index < 8 {
                let (dx, dy) = Dir::new(index).offset();
                packed = (packed.0 | (dx + 1) << (2 * index), packed.1 | (dy + 1) << (2 * index));
                index += 1;
            }
            packed
        };
        let shift = 2 * (self.0 as u32 % 16);
        ((PACKED.0 >> shift & 3) - 1, (PACKED.1 >> shift & 3) - 1)
    }
}

/// A set of directions, with a bit for each.
///
/// ```text
///   7    6    5    4    3   2   1   0
/// | NE | NW | SW | SE | N | W | S | E |
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dirs(pub u8);

impl Dirs {
    pub const NONE: Dirs = Dirs(0);
    pub const STRAIGHT: Dirs = Dirs(0x0F);

    #[inline]
    pub const fn only(dir: Dir) -> Dirs {
        Dirs(1 << dir.index())
    }

    /// The two directions at right angles to `dir`.
    #[inline]
    pub fn across(dir: Dir) -> Dirs {
        Dirs::only(dir.turned()) | Dirs::only(dir.turned().opposite())
    }

    #[inline]
    pub const fn has(self, dir: Dir) -> bool {
        self.0 >> dir.index() & 1 != 0
    }

    #[inline]
    pub const fn without(self, dir: Dir) -> Dirs {
        Dirs(self.0 & !Dirs::only(dir).0)
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn has_several(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    #[inline]
    pub const fn first(self) -> Option<Dir> {
        if self.is_empty() { None } else { Some(Dir::new(self.0.trailing_zeros() as u8)) }
    }

    /// The first member from `start` on, going round. Of an empty set, `start`.
    #[inline]
    pub const fn next_from(self, start: Dir) -> Dir {
        Dir::new(start.index() as u8 + self.0.rotate_right(start.index() as u32).trailing_zeros() as u8)
    }

    /// This set, or `other` if it is empty.
    #[inline]
    pub const fn or(self, other: Dirs) -> Dirs {
        if self.is_empty() { other } else { self }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Dir> + Clone {
        set_bits(self.0.into()).map(|index| Dir::new(index as u8))
    }
}

impl FromIterator<Dir> for Dirs {
    fn from_iter<I: IntoIterator<Item = Dir>>(dirs: I) -> Dirs {
        dirs.into_iter().map(Dirs::only).fold(Dirs::NONE, Dirs::bitor)
    }
}

impl BitAnd for Dirs {
    type Output = Dirs;
    #[inline]
    fn bitand(self, other: Dirs) -> Dirs {
        Dirs(self.0 & other.0)
    }
}

impl BitOr for Dirs {
    type Output = Dirs;
    #[inline]
    fn bitor(self, other: Dirs) -> Dirs {
        Dirs(self.0 | other.0)
    }
}

impl Not for Dirs {
    type Output = Dirs;
    #[inline]
    fn not(self) -> Dirs {
        Dirs(!self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbering_agrees_with_the_geometry() {
        for dir in Moves::Eight.dirs().iter() {
            let (dx, dy) = dir.offset();
            assert_eq!(dir.opposite().offset(), (-dx, -dy));
            assert_eq!(dir.turned().offset(), (-dy, dx));
            let [(ax, ay), (bx, by)] = dir.parts().map(Dir::offset);
            assert_eq!(((ax + bx).signum(), (ay + by).signum()), (dx, dy));
            assert_eq!(Heading::new(Some(dir)).offset(), (dx, dy));
            assert_eq!(dir.is_diagonal(), dx != 0 && dy != 0);
        }
    }
}
