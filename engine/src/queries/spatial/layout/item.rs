//! One agent or entity, as a layout holds it.

use crate::Team;
use crate::base::geometry::axes;

/// A team and a category mask, in one word.
///
/// ```text
///  31    24 23          8 7     0
/// |   0    | categories  | team  |
/// ```
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(in crate::queries::spatial) struct Tag(pub u32);

impl Tag {
    #[inline]
    pub fn new(team: Team, categories: u16) -> Tag {
        Tag(u32::from(categories) << 8 | u32::from(team.0))
    }

    #[inline]
    pub fn team(self) -> Team {
        Team(self.0 as u8)
    }

    #[inline]
    pub fn categories(self) -> u16 {
        (self.0 >> 8) as u16
    }
}

/// One lane of a cluster. It is eight words, so that a transposition turns eight items into the columns of a cluster.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(in crate::queries::spatial) struct SpatialItem {
    pub id: u32,
    /// The centre, from the cluster's origin.
    pub at: [i32; 3],
    pub tag: Tag,
    /// The half extents.
    pub half: [i32; 3],
}

/// An item that lies within one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(in crate::queries::spatial) struct AlignedItem(pub SpatialItem);

/// An item that is in no cluster, and the cell that it is to be put in.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::queries::spatial) struct Incoming {
    pub cell: u32,
    pub item: SpatialItem,
}

impl SpatialItem {
    #[inline]
    pub(super) fn corners(&self) -> ([i32; 3], [i32; 3]) {
        (axes(|axis| self.at[axis] - self.half[axis]), axes(|axis| self.at[axis] + self.half[axis]))
    }
}
