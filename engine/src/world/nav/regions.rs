//! The region graph: regions within chunks, the edges where they touch, and the components that they form.
//!
//! Most edits leave the graph as it was, and that is found out from the edited chunks alone. The rest regroup it
//! with one union-find over the edges, which touches no tile.
//!
//! A fence parts regions. Each tile of a conveyor is therefore a region, and those that form a ring are one component again.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::NavChunk;
use crate::base::direction::Dir;
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, Grid, TileIndex};
use crate::base::strong_components::strong_components;
use crate::base::union_find::UnionFind;
use crate::world::terrain::LinkSet;

/// Regions that all reach each other, named by the lowest of them. A ring of one-way links makes one only in a world with
/// one-way edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Component(u32);

/// A region touches one in its own chunk, or in the chunk to its east or south. Each is numbered within its chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct RegionEdge {
    other_chunk: u32,
    region: u16,
    other_region: u16,
    /// Whether a route may step from the region to the other, and back. At least one is true.
    crossings: [bool; 2],
}

/// Says in constant time whether one tile can be reached from another, unless one-way links or edges join components.
#[derive(Clone, Debug, Default)]
pub(crate) struct NavRegions {
    /// By chunk, sorted. Two regions have at most one for each way of crossing.
    edges: Vec<SmallVec<[RegionEdge; 2]>>,
    /// By chunk, the number of its first region among all.
    firsts: Vec<u32>,
    components: Vec<Component>,
    /// The one-way links and edges between components as (from, to), sorted, and the same as (to, from).
    forward: Vec<(Component, Component)>,
    backward: Vec<(Component, Component)>,
}

impl NavRegions {
    pub fn len(&self) -> usize {
        self.components.len()
    }

    #[inline]
    pub fn first_in(&self, chunk: usize) -> usize {
        self.firsts[chunk] as usize
    }

    #[inline]
    pub fn component(&self, region: usize) -> Component {
        self.components[region]
    }

    /// Each pair of regions with a step between them that can be taken back, by their numbers among all.
    pub fn portals(&self) -> impl Iterator<Item = (usize, usize)> {
        self.numbered_edges().filter(|&(.., crossings)| crossings == [true; 2]).map(|(a, b, _)| (a, b))
    }

    /// Each pair of regions with a one-way step from the first to the second.
    pub fn one_way_edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let one_way = self.numbered_edges().filter(|&(.., [out, back])| out != back);
        one_way.map(|(a, b, [out, _])| if out { (a, b) } else { (b, a) })
    }

    fn numbered_edges(&self) -> impl Iterator<Item = (usize, usize, [bool; 2])> {
        self.edges.iter().zip(&self.firsts).flat_map(move |(edges, &first)| {
            edges.iter().map(move |edge| {
                let other_first = self.first_in(edge.other_chunk as usize);
                (
                    first as usize + usize::from(edge.region),
                    other_first + usize::from(edge.other_region),
                    edge.crossings,
                )
            })
        })
    }

    pub fn leads(&self, from: Component, to: Component) -> bool {
        from == to || (!self.forward.is_empty() && self.reached_from(from).binary_search(&to).is_ok())
    }

    /// The components that can be reached from `start`, itself included, sorted.
    pub fn reached_from(&self, start: Component) -> SmallVec<[Component; 2]> {
        closure(&self.forward, [start])
    }

    /// The components from which one of `ends` can be reached, themselves included, sorted.
    pub fn reaching(&self, ends: impl IntoIterator<Item = Component>) -> SmallVec<[Component; 2]> {
        closure(&self.backward, ends)
    }

    /// Finds the edges of the `changed` chunks anew, or takes them from a sibling, and says whether any differ.
    pub(super) fn rejoin(
        &mut self,
        grid: &Grid,
        chunks: &[Arc<NavChunk>],
        changed: &[usize],
        sibling: Option<(&[Arc<NavChunk>], &NavRegions)>,
    ) -> bool {
        self.edges.resize(chunks.len(), SmallVec::new());
        let before =
            |&chunk: &usize| [Some(chunk), grid.chunk_beside(chunk, Dir::WEST), grid.chunk_beside(chunk, Dir::NORTH)];
        let mut owners: Vec<usize> = changed.iter().flat_map(before).flatten().collect();
        owners.sort_unstable();
        owners.dedup();
        let mut differ = false;
        for chunk in owners {
            let around = [Some(chunk), grid.chunk_beside(chunk, Dir::EAST), grid.chunk_beside(chunk, Dir::SOUTH)];
            let is_alike =
                |theirs: &[Arc<NavChunk>]| around.iter().flatten().all(|&it| Arc::ptr_eq(&theirs[it], &chunks[it]));
            let theirs = sibling.filter(|it| is_alike(it.0)).map(|(_, regions)| regions.edges[chunk].clone());
            let edges = theirs.unwrap_or_else(|| find_edges(grid, chunks, chunk));
            differ |= edges != self.edges[chunk];
            self.edges[chunk] = edges;
        }
        differ
    }

    /// Numbers the regions and finds the components. Says whether anything outside these sorted chunks may now reach other
    /// regions outside them than before.
    pub(super) fn regroup(&mut self, chunks: &[Arc<NavChunk>], links: &LinkSet, changed: &[usize]) -> bool {
        let (old_firsts, old_components) = (std::mem::take(&mut self.firsts), std::mem::take(&mut self.components));
        let had_one_way = !self.forward.is_empty();
        let mut count = 0;
        for chunk in chunks {
            self.firsts.push(count);
            count += u32::from(chunk.region_count);
        }
        let region = |tile_index: TileIndex| {
            Some(
                self.first_in(tile_index.chunk()) + usize::from(chunks[tile_index.chunk()].region(tile_index.local())?),
            )
        };
        let mut forest = UnionFind::new(count as usize);
        let mut one_way = Vec::new();
        for (a, b, crossings) in self.numbered_edges() {
            match crossings {
                [true, true] => forest.unite(a, b),
                [out, _] => one_way.push(if out { (a, b) } else { (b, a) }),
            }
        }
        let has_one_way_edges = !one_way.is_empty();
        for link in links.iter() {
            match region(link.from).zip(region(link.to)) {
                Some((a, b)) if links.cost(link.to, link.from).is_some() => forest.unite(a, b),
                ends => one_way.extend(ends),
            }
        }
        // One-way edges come by the thousand, and every search of `forward` would have to follow them all.
        if has_one_way_edges {
            let roots: Vec<_> = one_way.iter().map(|&(a, b)| (forest.root(a) as u32, forest.root(b) as u32)).collect();
            let lowest = strong_components(count as usize, &roots);
            lowest.into_iter().enumerate().for_each(|(region, lowest)| forest.unite(region, lowest as usize));
        }
        self.components = (0..count as usize).map(|region| Component(forest.root(region) as u32)).collect();
        let crossings = one_way.into_iter().map(|(a, b)| (self.components[a], self.components[b]));
        self.forward = crossings.filter(|(a, b)| a != b).collect();
        self.forward.sort_unstable();
        self.forward.dedup();
        self.backward = self.forward.iter().map(|&(a, b)| (b, a)).collect();
        self.backward.sort_unstable();

        // Nothing has been joined or parted if the old components and the new ones correspond one to one.
        let (mut new_of, mut old_of) = (vec![None; old_components.len()], vec![None; self.components.len()]);
        let mut stayed = (0..old_firsts.len()).filter(|chunk| changed.binary_search(chunk).is_err());
        let differs = |chunk: usize| {
            let olds = &old_components[old_firsts[chunk] as usize..][..chunks[chunk].region_count.into()];
            olds.iter().zip(&self.components[self.first_in(chunk)..]).any(|(&old, &new)| {
                *new_of[old.0 as usize].get_or_insert(new) != new || *old_of[new.0 as usize].get_or_insert(old) != old
            })
        };
        had_one_way || !self.forward.is_empty() || stayed.any(differs)
    }
}

fn find_edges(grid: &Grid, chunks: &[Arc<NavChunk>], chunk: usize) -> SmallVec<[RegionEdge; 2]> {
    let own = &chunks[chunk];
    let mut edges = SmallVec::new();
    let mut join = |local: usize, other_chunk: usize, other_local: usize, side: Dir| {
        let Some((mut region, mut other_region)) = own.region(local).zip(chunks[other_chunk].region(other_local))
        else {
            return;
        };
        let mut crossings = own.crossings(local, side);
        if other_chunk == chunk && region > other_region {
            crossings.reverse();
            std::mem::swap(&mut region, &mut other_region);
        }
        let edge = RegionEdge { other_chunk: other_chunk as u32, region, other_region, crossings };
        if (other_chunk, other_region) != (chunk, region) && crossings != [false; 2] && edges.last() != Some(&edge) {
            edges.push(edge);
        }
    };
    let last = CHUNK_SIDE - 1;
    if let Some(east) = grid.chunk_beside(chunk, Dir::EAST).filter(|_| own.region_count > 0) {
        (0..CHUNK_TILES).step_by(CHUNK_SIDE).for_each(|row| join(row + last, east, row, Dir::EAST));
    }
    if let Some(south) = grid.chunk_beside(chunk, Dir::SOUTH).filter(|_| own.region_count > 0) {
        (0..CHUNK_SIDE).for_each(|x| join(last * CHUNK_SIDE + x, south, x, Dir::SOUTH));
    }
    own.cuts().for_each(|(local, beside, side)| join(local, chunk, beside, side));
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// `starts`, and all that the sorted `edges` lead to from them.
fn closure(edges: &[(Component, Component)], starts: impl IntoIterator<Item = Component>) -> SmallVec<[Component; 2]> {
    let mut found: SmallVec<[Component; 2]> = SmallVec::new();
    for start in starts {
        if found.last() != Some(&start) {
            found.push(start);
        }
    }
    if !edges.is_empty() {
        let mut seen: FxHashSet<Component> = found.iter().copied().collect();
        let mut next = 0;
        while let Some(&at) = found.get(next) {
            let onward = edges[edges.partition_point(|edge| edge.0 < at)..].iter().take_while(|edge| edge.0 == at);
            found.extend(onward.map(|edge| edge.1).filter(|&to| seen.insert(to)));
            next += 1;
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
