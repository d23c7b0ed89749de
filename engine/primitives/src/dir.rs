//! The eight directions.

/// The direction of a step. Saves and the shaders hold its number:
///
/// ```text
/// 6 3 7      --> x
/// 2 . 0     |
/// 5 1 4     v y
/// ```
///
/// So bit 2 marks a diagonal, and flipping bit 1 reverses any direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dir(u8);

impl Dir {
    /// Towards greater x.
    pub const EAST: Dir = Dir(0);
    /// Towards greater y.
    pub const SOUTH: Dir = Dir(1);
    /// Towards lesser x.
    pub const WEST: Dir = Dir(2);
    /// Towards lesser y.
    pub const NORTH: Dir = Dir(3);

    /// The direction with the lowest three bits of `index`.
    #[inline]
    pub const fn new(index: u8) -> Dir {
        Dir(index & 7)
    }

    /// Its number.
    #[inline]
    pub const fn index(self) -> usize {
        (self.0 & 7) as usize
    }

    /// What a step adds to x and y.
    #[inline]
    pub const fn offset(self) -> (i32, i32) {
        // A reference, or the table would be built on the stack at each call.
        let offsets = &[(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        offsets[self.index()]
    }

    /// The way back.
    #[inline]
    pub const fn opposite(self) -> Dir {
        Dir(self.0 ^ 2)
    }

    /// Whether it changes both x and y.
    #[inline]
    pub const fn is_diagonal(self) -> bool {
        self.0 >= 4
    }

    /// The two straight directions that add up to a diagonal, or a straight one twice.
    #[inline]
    pub const fn parts(self) -> [Dir; 2] {
        [Dir(self.0 & 3), Dir((self.0 + (self.0 >> 2)) & 3)]
    }

    /// The diagonal between two straight directions at right angles.
    #[inline]
    pub const fn between(a: Dir, b: Dir) -> Dir {
        Dir(4 + if a.turned().0 == b.0 { a.0 } else { b.0 })
    }

    /// The direction a quarter turn clockwise.
    #[inline]
    pub const fn turned(self) -> Dir {
        Dir(self.0 & 4 | (self.0 + 1) & 3)
    }
}
