//! What some edits would cut off, found by comparing the region graph with that of an edited copy.
//!
//! The tiles that are open in both fall into parts, each of tiles that reach one another both before and after. Any
//! way that is lost runs between two parts, and is reported of the smaller one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::RegionGraph;
use super::extent::{Extent, open_tile_indices};
use crate::world::nav::{Component, Nav, NavRegions};
use crate::{Rect, Tile};

/// Tiles that would lose their way to or from a larger part of the world.
///
/// They all reach one another, before the edits and after. Tiles that the edits open or close are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CutOff {
    /// The first of the tiles, by layer, row and column.
    pub first_tile: Tile,
    /// How many there are.
    pub tile_count: u64,
    /// The smallest box around them.
    pub bounds: Rect,
    /// Whether a larger part would no longer reach them.
    pub loses_way_in: bool,
    /// Whether they would no longer reach a larger part. Only one-way links and edges make this differ from the way in.
    pub loses_way_out: bool,
}

/// A component before the edits, and one after.
type ComponentPair = (Component, Component);

/// The parts that `after` cuts off, largest first. `graph` must be that of `before`.
pub(crate) fn cut_off(graph: &RegionGraph, before: &Nav, after: &Nav) -> Vec<CutOff> {
    let (old, new) = (&before.regions, &after.regions);
    let mut parts = FxHashMap::default();
    for ((was, is), extent) in shared_tiles(graph, before, after) {
        add(&mut parts, (strong_component(old, was), strong_component(new, is)), extent);
    }
    let mut parts: Vec<(ComponentPair, Extent)> = parts.into_iter().collect();
    parts.sort_unstable_by_key(|(_, extent)| (Reverse(extent.tile_count), extent.first_tile));

    // The parts seen so far, which are the larger ones: for each strongly connected component of before, those that it
    // has become.
    let mut larger: BTreeMap<Component, Vec<Component>> = BTreeMap::new();
    let mut cuts = Vec::new();
    for ((was, is), Extent { first_tile, tile_count, bounds }) in parts {
        let loses = |had: &[Component], has: &[Component]| {
            had.iter().filter_map(|was| larger.get(was)).flatten().any(|is| has.binary_search(is).is_err())
        };
        let loses_way_in = loses(&old.reaching([was]), &new.reaching([is]));
        let loses_way_out = loses(&old.reached_from(was), &new.reached_from(is));
        if loses_way_in || loses_way_out {
            cuts.push(CutOff { first_tile, tile_count, bounds, loses_way_in, loses_way_out });
        }
        larger.entry(was).or_default().push(is);
    }
    cuts
}

/// The tiles that are open in both navs, by their components.
fn shared_tiles(graph: &RegionGraph, before: &Nav, after: &Nav) -> FxHashMap<ComponentPair, Extent> {
    let mut pieces = FxHashMap::default();
    let mut count = |was: usize, is: usize, extent: Extent| {
        add(&mut pieces, (before.regions.component(was), after.regions.component(is)), extent);
    };
    for chunk in 0..before.grid.chunk_count() {
        if Arc::ptr_eq(before.chunk(chunk), after.chunk(chunk)) {
            let regions = graph.regions_in(chunk).iter().zip(after.regions.first_in(chunk)..);
            regions.for_each(|(region, is)| count(region.index, is, region.extent));
        } else {
            for tile_index in open_tile_indices(before, chunk) {
                if let Some((was, is)) = before.region(tile_index).zip(after.region(tile_index)) {
                    count(was, is, Extent::of(before.grid.tile(tile_index)));
                }
            }
        }
    }
    pieces
}

/// The strongly connected component of `start`, named by the lowest component that it both reaches and is reached from.
fn strong_component(regions: &NavRegions, start: Component) -> Component {
    let reaching = regions.reaching([start]);
    regions.reached_from(start).into_iter().find(|other| reaching.binary_search(other).is_ok()).unwrap_or(start)
}

fn add(extents: &mut FxHashMap<ComponentPair, Extent>, pair: ComponentPair, extent: Extent) {
    extents.entry(pair).and_modify(|sum| sum.add(extent)).or_insert(extent);
}
