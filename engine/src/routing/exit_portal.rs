//! What an agent remembers of its last look-up in the hierarchy.

use super::keys::TableKey;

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
/// An agent on a district field has no portal. It remembers the field in the same way, to skip its route: the index is
/// then `DISTRICT`, and the stamp is the number of the field's table.
///
/// Snapshots and hashes hold these bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExitPortal(u32);

impl ExitPortal {
    pub const NONE: ExitPortal = ExitPortal::new(u16::MAX, 0);

    const CHECK: u32 = 1 << 15;

    const DISTRICT: u16 = 0x7FFE;

    /// Stands for the district field of a table, unless there are too many tables to tell which.
    pub(super) fn of_district(table: TableKey) -> ExitPortal {
        u16::try_from(TableKey::number(Some(table)))
            .map_or(ExitPortal::NONE, |it| ExitPortal::new(ExitPortal::DISTRICT, it))
    }

    /// The number of that table, if this stands for one and skips the route.
    #[inline(always)]
    pub(super) fn district(self) -> Option<u32> {
        (self.0 as u16 == ExitPortal::DISTRICT).then_some(self.stamp().into())
    }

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
