//! A step that is chosen for a walker in place of its route's.

use crate::base::direction::{Dir, Dirs};

/// Who chooses a walker's next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Steerer {
    /// It goes after an enemy.
    Chase = 1,
    /// It keeps to its slot.
    Formation = 2,
    /// It is `Engaged` behind a front, and these are the steps that it waits for.
    Queue = 3,
}

/// It is zero while the route leads. Snapshots and hashes hold these bits:
///
/// ```text
///  13     12     10      8 7                        0
/// | Steerer |   | best Dir | the steps that get nearer |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Steer(pub u16);

impl Steer {
    pub const BY_ROUTE: Steer = Steer(0);

    /// The walker waits if no step gets `nearer`. If `best` is none of them, the next one after it is.
    pub fn new(steerer: Steerer, best: Dir, nearer: Dirs) -> Steer {
        let best = if nearer.is_empty() { 0 } else { nearer.next_from(best).index() as u16 };
        Steer((steerer as u16) << 12 | best << 8 | u16::from(nearer.0))
    }

    pub fn waiting(steerer: Steerer) -> Steer {
        Steer::new(steerer, Dir::EAST, Dirs::NONE)
    }

    #[inline(always)]
    pub fn is_on(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub fn is_by(self, steerer: Steerer) -> bool {
        self.0 >> 12 == steerer as u16
    }

    /// The best step and all that get nearer, unless there are none.
    pub fn steps(self) -> Option<(Dir, Dirs)> {
        (self.0 as u8 != 0).then(|| (Dir::new((self.0 >> 8) as u8 % 8), Dirs(self.0 as u8)))
    }
}
