//! What an agent remembers of its last look-up in the hierarchy.

/// The portal by which an agent means to leave its chunk. The agent keeps to it, since the best portal can differ from
/// tile to tile, and choosing anew in each step could lead in circles.
///
/// ```text
///  31             16   15    14             0
/// +-----------------+-------+----------------+
/// |  sector's stamp | check | portal's index |
/// +-----------------+-------+----------------+
/// ```
///
/// The stamp shows whether the sector still has the portals that the index refers to.
///
/// While `check` is clear, the agent steps without reading its route, which would miss the cache. It is set where the
/// target may be near, and the route's target and fields must then be asked first. The low 16 bits are then the index
/// of no portal, so a fast look-up fails by its bounds check and needs no test of its own.
///
/// Snapshots and hashes hold these bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExitPortal(u32);

impl ExitPortal {
    pub const NONE: ExitPortal = ExitPortal::new(u16::MAX, 0);

    const CHECK: u32 = 1 << 15;

    pub(super) const fn new(portal: u16, stamp: u16) -> ExitPortal {
        ExitPortal((stamp as u32) << 16 | portal as u32)
    }

    /// Any bits will do, since the index and the stamp are checked at each use.
    pub fn from_bits(bits: u32) -> ExitPortal {
        ExitPortal(bits)
    }

    pub fn bits(self) -> u32 {
        self.0
    }

    /// The portal's index in its sector. It is beyond all portals unless this [skips the route](Self::skips_route).
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        usize::from(self.0 as u16)
    }

    #[inline(always)]
    pub(super) fn stamp(self) -> u16 {
        (self.0 >> 16) as u16
    }

    /// Whether the agent may step without reading its route.
    #[inline(always)]
    pub fn skips_route(self) -> bool {
        self.0 & ExitPortal::CHECK == 0
    }

    pub fn with_route_check(self) -> ExitPortal {
        ExitPortal(self.0 | ExitPortal::CHECK)
    }

    pub(super) fn without_route_check(self) -> ExitPortal {
        ExitPortal(self.0 & !ExitPortal::CHECK)
    }
}
