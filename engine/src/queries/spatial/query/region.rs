//! The shapes that queries look in, and the walk to the clusters that may hold a hit.

use smallvec::SmallVec;

use crate::base::geometry::{Aabb, Bits, Frustum, Segment};
use crate::queries::spatial::cells::Cells;
use crate::queries::spatial::layout::{Cluster, Layout};

/// Up to so many cells are looked up without asking whether the shape touches them.
const FEW_CELLS: u64 = 9;

/// So many clusters are listed without an allocation, and fetched ahead of their test.
const NEAR_CLUSTERS: usize = 64;

#[derive(Clone, Debug)]
pub(super) enum Region {
    Box(Aabb),
    Ball { centre: Bits, radius: i64 },
    Ray(Segment),
    Frustum(Frustum),
}

impl Region {
    /// The clusters whose boxes it touches.
    pub fn walk<'a>(&self, layout: &'a Layout) -> SmallVec<[&'a Cluster; NEAR_CLUSTERS]> {
        let mut found = SmallVec::new();
        let mut offer = |cluster: &'a Cluster| {
            if self.touches(&cluster.bounds(), layout.skin) {
                if found.len() < NEAR_CLUSTERS {
                    cluster.prefetch();
                }
                found.push(cluster);
            }
        };
        let cells = layout.grid.cells(&self.bounds(layout).widened(layout.reach + layout.skin));
        let lookup_count = match self {
            Region::Ray(_) => cells.count().min(cells.counts().iter().sum::<u64>() * FEW_CELLS),
            _ => cells.count(),
        };
        if lookup_count > 2 * layout.clusters.len() as u64 {
            layout.clusters.iter().filter(|cluster| cluster.len() > 0).for_each(offer);
        } else {
            layout.wide.iter().for_each(|&index| offer(&layout.clusters[index as usize]));
            self.descend(layout, cells, &mut |key| {
                layout.in_cell(key).filter(|(_, cluster)| !cluster.is_wide).for_each(|(_, cluster)| offer(cluster));
            });
        }
        found
    }

    /// The lanes that it touches. For a ray they are those that it may touch.
    #[inline]
    pub fn lanes(&self, cluster: &Cluster, skin: i64) -> u64 {
        match self {
            Region::Box(area) => cluster.touching(&area.widened(skin)),
            Region::Ball { centre, radius } => cluster.within(*centre, *radius),
            Region::Ray(ray) => ray.clip(&cluster.bounds().widened(skin)).map_or(0, |(entry, exit)| {
                cluster.touching(&Aabb::between(ray.at(entry), ray.at(exit)).widened(skin + 1))
            }),
            Region::Frustum(frustum) => {
                frustum.planes.iter().fold(cluster.live(), |lanes, plane| lanes & cluster.facing(plane, skin))
            }
        }
    }

    fn descend(&self, layout: &Layout, cells: Cells, visit: &mut impl FnMut(u32)) {
        if cells.count() <= FEW_CELLS || matches!(self, Region::Box(_)) {
            return cells.for_each_key(&layout.grid, visit);
        }
        for half in cells.halves() {
            if self.touches(&half.bounds(&layout.grid).widened(layout.reach), layout.skin) {
                self.descend(layout, half, visit);
            }
        }
    }

    #[inline]
    fn touches(&self, aabb: &Aabb, skin: i64) -> bool {
        match self {
            Region::Box(area) => area.touches(&aabb.widened(skin)),
            Region::Ball { centre, radius } => {
                *radius >= 0 && aabb.distance_squared(*centre) <= u128::from(*radius as u64).pow(2)
            }
            Region::Ray(ray) => ray.clip(&aabb.widened(skin)).is_some(),
            Region::Frustum(frustum) => frustum.touches(&aabb.widened(skin)),
        }
    }

    pub fn bounds(&self, layout: &Layout) -> Aabb {
        match self {
            Region::Box(area) => *area,
            Region::Ball { centre, radius } => Aabb::around(*centre, (*radius).max(0)),
            Region::Ray(ray) => Aabb::between(ray.from, ray.to),
            Region::Frustum(_) => layout.grid.inside,
        }
    }
}
