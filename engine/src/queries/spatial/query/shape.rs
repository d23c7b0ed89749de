//! The shapes that queries look in, and the walk to the clusters that may hold a hit.

use smallvec::SmallVec;

use crate::base::geometry::{Aabb, Bits, Frustum, Segment};
use crate::queries::spatial::cells::CellRange;
use crate::queries::spatial::layout::{LooseGrid, SpatialCluster};

/// Up to so many cells are looked up without asking whether the shape touches them.
const FEW_CELLS: u64 = 9;

/// So many clusters are listed without an allocation, and fetched ahead of their test.
const NEAR_CLUSTERS: usize = 64;

#[derive(Clone, Debug)]
pub(super) enum QueryShape {
    Box(Aabb),
    Ball { centre: Bits, radius: i64 },
    Ray(Segment),
    Frustum(Frustum),
}

impl QueryShape {
    /// The clusters whose boxes it touches.
    pub fn walk<'a>(&self, layout: &'a LooseGrid) -> SmallVec<[&'a SpatialCluster; NEAR_CLUSTERS]> {
        let mut found = SmallVec::new();
        let mut offer = |cluster: &'a SpatialCluster| {
            if self.touches(&cluster.bounds(), layout.skin) {
                if found.len() < NEAR_CLUSTERS {
                    cluster.prefetch();
                }
                found.push(cluster);
            }
        };
        let cells = layout.grid.cells(&self.bounds(layout).widened(layout.reach + layout.skin));
        let lookup_count = match self {
            QueryShape::Ray(_) => cells.count().min(cells.counts().iter().sum::<u64>() * FEW_CELLS),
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
    pub fn lanes(&self, cluster: &SpatialCluster, skin: i64) -> u64 {
        match self {
            QueryShape::Box(area) => cluster.touching(&area.widened(skin)),
            QueryShape::Ball { centre, radius } => cluster.within(*centre, *radius),
            QueryShape::Ray(ray) => ray.clip(&cluster.bounds().widened(skin)).map_or(0, |(entry, exit)| {
                cluster.touching(&Aabb::between(ray.at(entry), ray.at(exit)).widened(skin + 1))
            }),
            QueryShape::Frustum(frustum) => {
                frustum.planes.iter().fold(cluster.live(), |lanes, plane| lanes & cluster.facing(plane, skin))
            }
        }
    }

    fn descend(&self, layout: &LooseGrid, cells: CellRange, visit: &mut impl FnMut(u32)) {
        if cells.count() <= FEW_CELLS || matches!(self, QueryShape::Box(_)) {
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
            QueryShape::Box(area) => area.touches(&aabb.widened(skin)),
            QueryShape::Ball { centre, radius } => {
                *radius >= 0 && aabb.distance_squared(*centre) <= u128::from(*radius as u64).pow(2)
            }
            QueryShape::Ray(ray) => ray.clip(&aabb.widened(skin)).is_some(),
            QueryShape::Frustum(frustum) => frustum.touches(&aabb.widened(skin)),
        }
    }

    pub fn bounds(&self, layout: &LooseGrid) -> Aabb {
        match self {
            QueryShape::Box(area) => *area,
            QueryShape::Ball { centre, radius } => Aabb::around(*centre, (*radius).max(0)),
            QueryShape::Ray(ray) => Aabb::between(ray.from, ray.to),
            QueryShape::Frustum(_) => layout.grid.inside,
        }
    }
}
