//! Up to 64 boxes of one cell, by column, and the tests that run over all of them at once.

use multiversion::multiversion;

use crate::Team;
use crate::spatial::geometry::{Aabb, Bits, Plane, Point, axes};
use crate::spatial::lanes::{lanes_where, select};
use crate::spatial::{Entity, LANES};

/// The end of a cell's chain of clusters.
pub(in crate::spatial) const NONE: u32 = u32::MAX;

/// A team and a category mask, in one word.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(in crate::spatial) struct Tag(pub u32);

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
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::spatial) struct Item {
    pub id: u32,
    /// The centre, from the cluster's origin.
    pub at: [i32; 3],
    pub tag: Tag,
    pub half: [i32; 3],
}

/// An item on its way to a cell.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::spatial) struct Arrival {
    pub cell: u32,
    pub item: Item,
}

/// The first cache line holds all that a query needs in order to skip the rest.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(in crate::spatial) struct Cluster {
    /// The corner of its cell.
    pub origin: Bits,
    /// A box around its items, from the origin.
    pub low: [i32; 3],
    pub high: [i32; 3],
    pub cell: u32,
    pub previous: u32,
    pub next: u32,
    len: u8,
    /// False only if all its items are points. The column `half` is then not read, and may hold anything.
    pub has_extents: bool,
    /// Whether it reaches so far out of its cell that every query looks at it.
    pub is_wide: bool,
    /// Whether its box may be larger than it need be.
    pub is_slack: bool,

    pub ids: [u32; LANES],
    pub at: [[i32; LANES]; 3],
    pub tags: [Tag; LANES],
    half: [[i32; LANES]; 3],
}

impl Cluster {
    pub const EMPTY: Cluster = Cluster {
        origin: [0; 3],
        low: [0; 3],
        high: [0; 3],
        cell: 0,
        previous: NONE,
        next: NONE,
        len: 0,
        has_extents: false,
        is_wide: false,
        is_slack: false,
        ids: [0; _],
        at: [[0; _]; 3],
        tags: [Tag(0); _],
        half: [[0; _]; 3],
    };

    #[inline]
    pub fn len(&self) -> usize {
        self.len.into()
    }

    /// A bit for each lane in use.
    #[inline]
    pub fn live(&self) -> u64 {
        u64::MAX.unbounded_shr(u64::BITS - u32::from(self.len))
    }

    #[inline(always)]
    pub fn half(&self) -> &[[i32; LANES]; 3] {
        if self.has_extents { &self.half } else { &[[0; LANES]; 3] }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Item {
        let (at, half) = (axes(|axis| self.at[axis][lane]), axes(|axis| self.half()[axis][lane]));
        Item { id: self.ids[lane], at, tag: self.tags[lane], half }
    }

    #[inline]
    pub fn items(&self) -> impl Iterator<Item = Item> {
        (0..self.len()).map(|lane| self.get(lane))
    }

    #[inline]
    pub fn position(&self, lane: usize) -> Bits {
        self.absolute(axes(|axis| self.at[axis][lane]))
    }

    pub fn entity(&self, lane: usize) -> Entity {
        let Item { tag, half, .. } = self.get(lane);
        let [position, half_extents] = [self.position(lane), half.map(i64::from)].map(Point::from_bits);
        Entity { position, half_extents, team: tag.team(), categories: tag.categories() }
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb { low: self.absolute(self.low), high: self.absolute(self.high) }
    }

    #[inline]
    pub fn bounds_of(&self, lane: usize) -> Aabb {
        let (low, high) = self.get(lane).corners();
        Aabb { low: self.absolute(low), high: self.absolute(high) }
    }

    /// The sides of its box.
    #[inline]
    pub fn sides(&self) -> [u32; 3] {
        axes(|axis| self.high[axis].abs_diff(self.low[axis]))
    }

    /// The sides that its box would have with one more item.
    #[inline]
    pub fn sides_with(&self, item: &Item) -> [u32; 3] {
        let (low, high) = item.corners();
        axes(|axis| self.high[axis].max(high[axis]).abs_diff(self.low[axis].min(low[axis])))
    }

    /// Leaves the box as it is.
    #[inline]
    fn set(&mut self, lane: usize, item: &Item) {
        (self.ids[lane], self.tags[lane]) = (item.id, item.tag);
        (0..3).for_each(|axis| self.at[axis][lane] = item.at[axis]);
        if !self.has_extents && item.half != [0; 3] {
            (self.has_extents, self.half) = (true, [[0; _]; 3]);
        }
        if self.has_extents {
            (0..3).for_each(|axis| self.half[axis][lane] = item.half[axis]);
        }
    }

    /// Replaces the items, and fits the box to them.
    #[inline]
    pub fn fill(&mut self, items: impl ExactSizeIterator<Item = Item>) {
        (self.len, self.has_extents) = (items.len() as u8, false);
        (0..LANES).zip(items).for_each(|(lane, item)| self.set(lane, &item));
        self.fit();
    }

    /// Adds an item, for which there must be room, and returns its lane.
    #[inline]
    pub fn push(&mut self, item: &Item) -> usize {
        if self.len == 0 {
            ((self.low, self.high), self.has_extents) = (item.corners(), false);
        }
        self.len += 1;
        self.set(self.len() - 1, item);
        self.stretch_to(self.len() - 1);
        self.len() - 1
    }

    /// Fills the lane with the last item.
    #[inline]
    pub fn swap_remove(&mut self, lane: usize) -> Item {
        let item = self.get(lane);
        (self.len, self.is_slack) = (self.len - 1, true);
        self.set(lane, &self.get(self.len()));
        item
    }

    pub fn shift(&mut self, lane: usize, to: [i32; 3]) {
        (0..3).for_each(|axis| self.at[axis][lane] = to[axis]);
        self.stretch_to(lane);
        self.is_slack = true;
    }

    #[inline]
    fn stretch_to(&mut self, lane: usize) {
        let (low, high) = self.get(lane).corners();
        self.low = axes(|axis| self.low[axis].min(low[axis]));
        self.high = axes(|axis| self.high[axis].max(high[axis]));
    }

    /// Makes the box as small as it can be.
    pub fn fit(&mut self) {
        ((self.low, self.high), self.is_slack) = (fit(self), false);
    }

    /// The lanes whose boxes touch `area`.
    pub fn touching(&self, area: &Aabb) -> u64 {
        let narrow = |bits: Bits| self.relative(bits).map(|it| it.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
        touching(self, narrow(area.low), narrow(area.high)) & self.live()
    }

    /// The lanes whose boxes come within `radius` of `centre`.
    pub fn within(&self, centre: Bits, radius: i64) -> u64 {
        let relative = self.relative(centre);
        self.live()
            & match (relative.map(i32::try_from), i32::try_from(radius)) {
                ([Ok(x), Ok(y), Ok(z)], Ok(radius)) => within(self, [x, y, z], radius as u32),
                _ => lanes_where(|lane| {
                    lane < self.len() && self.bounds_of(lane).distance_squared(centre) <= (radius as u128).pow(2)
                }),
            }
    }

    /// The lanes whose boxes, widened by `skin`, are not wholly outside `plane`.
    pub fn facing(&self, plane: &Plane, skin: i64) -> u64 {
        let skin = plane.normal.iter().map(|&it| i128::from(it).abs() * i128::from(skin)).sum::<i128>();
        let least = (-plane.height(self.origin) - skin).clamp(i64::MIN.into(), i64::MAX.into());
        facing(self, plane.normal, least as i64) & self.live()
    }

    /// The lanes whose centres are not in the box between these offsets.
    pub fn outside(&self, low: [i32; 3], high: [i32; 3]) -> u64 {
        outside(self, low, high) & self.live()
    }

    /// The lanes whose centres differ from these.
    pub fn moved_since(&self, before: &[[i32; LANES]; 3]) -> u64 {
        differing(&self.at, before) & self.live()
    }

    #[inline(always)]
    pub fn relative(&self, point: Bits) -> Bits {
        axes(|axis| point[axis] - self.origin[axis])
    }

    #[inline(always)]
    fn absolute(&self, offset: [i32; 3]) -> Bits {
        axes(|axis| self.origin[axis] + i64::from(offset[axis]))
    }

    /// A lane that is not in use may wrap.
    #[inline(always)]
    fn span(&self, half: &[[i32; LANES]; 3], axis: usize, lane: usize) -> (i32, i32) {
        (self.at[axis][lane].wrapping_sub(half[axis][lane]), self.at[axis][lane].wrapping_add(half[axis][lane]))
    }
}

impl Item {
    #[inline]
    fn corners(&self) -> ([i32; 3], [i32; 3]) {
        (axes(|axis| self.at[axis] - self.half[axis]), axes(|axis| self.at[axis] + self.half[axis]))
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn fit(cluster: &Cluster) -> ([i32; 3], [i32; 3]) {
    let (half, len, mut low, mut high) = (cluster.half(), i32::from(cluster.len), [i32::MAX; 3], [i32::MIN; 3]);
    for lane in 0..LANES {
        for axis in 0..3 {
            let (from, to) = cluster.span(half, axis, lane);
            low[axis] = low[axis].min(select((lane as i32) < len, from, i32::MAX));
            high[axis] = high[axis].max(select((lane as i32) < len, to, i32::MIN));
        }
    }
    (low, high)
}

#[multiversion(targets("x86_64+avx2"))]
fn touching(cluster: &Cluster, low: [i32; 3], high: [i32; 3]) -> u64 {
    let half = cluster.half();
    lanes_where(|lane| {
        let [x, y, z] = axes(|axis| {
            let (from, to) = cluster.span(half, axis, lane);
            (from <= high[axis]) & (to >= low[axis])
        });
        x & y & z
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn within(cluster: &Cluster, centre: [i32; 3], radius: u32) -> u64 {
    let half = cluster.half();
    lanes_where(|lane| {
        let [x, y, z] = axes(|axis| {
            let gap = cluster.at[axis][lane].abs_diff(centre[axis]).saturating_sub(half[axis][lane] as u32);
            // This is beyond any radius, and three squares of it fit.
            u64::from(gap.min(1 << 31))
        });
        x * x + y * y + z * z <= u64::from(radius) * u64::from(radius)
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn facing(cluster: &Cluster, normal: [i32; 3], least: i64) -> u64 {
    let half = cluster.half();
    lanes_where(|lane| {
        let [x, y, z] = axes(|axis| {
            let (from, to) = cluster.span(half, axis, lane);
            i64::from(normal[axis]) * i64::from(select(normal[axis] < 0, from, to))
        });
        x.wrapping_add(y).wrapping_add(z) >= least
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn outside(cluster: &Cluster, low: [i32; 3], high: [i32; 3]) -> u64 {
    lanes_where(|lane| {
        let [x, y, z] = axes(|axis| (cluster.at[axis][lane] < low[axis]) | (cluster.at[axis][lane] > high[axis]));
        x | y | z
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn differing(at: &[[i32; LANES]; 3], other: &[[i32; LANES]; 3]) -> u64 {
    let [x, y, z] = at;
    lanes_where(|lane| (x[lane] != other[0][lane]) | (y[lane] != other[1][lane]) | (z[lane] != other[2][lane]))
}
