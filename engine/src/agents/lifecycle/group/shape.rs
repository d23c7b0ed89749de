//! The shape in which a group stands, drawn together until it is as tight as its bodies allow.

use crate::Tile;
use crate::agents::store::AgentRecord;

/// The fixed-point one of [`GroupShape::scale`].
const ONE: i64 = 256;

/// Positions here are those of the bodies' middles, in half tiles.
pub(super) struct GroupShape {
    centroid: [i64; 2],
    scale: i64,
}

fn middle(tile: Tile, size: u8) -> [i64; 2] {
    [tile.x, tile.y].map(|low| 2 * i64::from(low) + i64::from(size) - 1)
}

impl GroupShape {
    /// None if all members have one size.
    pub fn of_mixed(members: &[AgentRecord]) -> Option<GroupShape> {
        members.iter().find(|member| member.size != members[0].size)?;
        let weighted = |value: &dyn Fn([i64; 2]) -> i64| -> i128 {
            members.iter().map(|it| i128::from(it.size).pow(2) * i128::from(value(middle(it.tile, it.size)))).sum()
        };
        let area = weighted(&|_| 1);
        let centroid = [0, 1].map(|axis| ((weighted(&|at| at[axis]) + area / 2) / area) as i64);
        let spread = weighted(&|at| (at[0] - centroid[0]).pow(2) + (at[1] - centroid[1]).pow(2)) / area;
        // The mean squared distance within a disc is its area over 2π, and a little is left for the gaps between sizes.
        let tight_spread = 4 * area * 2 / 11;
        let scale = (tight_spread * i128::from(ONE * ONE) / spread.max(1)).isqrt().min(ONE.into()) as i64;
        Some(GroupShape { centroid, scale })
    }

    /// Where the anchor of a body that stands on `tile` belongs, from the group's centre.
    pub fn offset_of(&self, tile: Tile, size: u8) -> (i32, i32) {
        let along = |axis: usize| {
            let from_centre = (middle(tile, size)[axis] - self.centroid[axis]) * self.scale / ONE;
            (from_centre - i64::from(size) + 1).div_euclid(2) as i32
        };
        (along(0), along(1))
    }
}
