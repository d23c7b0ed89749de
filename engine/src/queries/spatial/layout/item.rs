//! One agent or entity, as a layout holds it.

use crate::Team;
use crate::base::geometry::axes;

/// A team and a category mask, in one word.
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

/// One lane of a cluster.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(in crate::queries::spatial) struct Item {
    pub id: u32,
    /// The centre, from the cluster's origin.
    pub at: [i32; 3],
    pub tag: Tag,
    pub half: [i32; 3],
}

/// An item that lies within one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(in crate::queries::spatial) struct Row(pub Item);

/// An item on its way to a cell.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::queries::spatial) struct Arrival {
    pub cell: u32,
    pub item: Item,
}

impl Item {
    #[inline]
    pub(super) fn corners(&self) -> ([i32; 3], [i32; 3]) {
        (axes(|axis| self.at[axis] - self.half[axis]), axes(|axis| self.at[axis] + self.half[axis]))
    }
}
