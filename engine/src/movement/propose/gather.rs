//! The gather buffer: it finds the addresses of a cluster's flow cells and tile flags, and prefetches them. They come
//! from memory while the cluster before is steered. This only speeds things up.
//!
//! A lane whose flow cell takes more than a direct look-up gets [`FlowCell::NONE`], which leaves it to the scalar
//! proposal.

use multiversion::multiversion;

use crate::agents::store::AgentColumns;
use crate::base::direction::set_bits;
use crate::base::grid::CHUNK_TILES;
use crate::base::prefetch::prefetch;
use crate::base::simd::{LANES, each_lane, lanes_where};
use crate::movement::proposals::LaneMasks;
use crate::movement::scene::MovementScene;
use crate::movement::tiling::Tiling;
use crate::routing::{ExitPortal, FlowCell, FlowCellRef, LocatedCell, RouteKey, WholeFieldView, pack_xy};
use crate::world::nav::TileFlags;

const CACHED_ROUTES: usize = 64;

/// A direct-mapped cache of where routes keep their flow fields, by the routes' numbers.
pub(super) struct FieldViewCache<'a>([(u32, WholeFieldView<'a>); CACHED_ROUTES]);

impl<'a> FieldViewCache<'a> {
    pub fn new() -> Self {
        FieldViewCache([Default::default(); _])
    }

    #[inline(always)]
    fn get(&self, route: Option<RouteKey>) -> Option<&WholeFieldView<'a>> {
        let (known, view) = &self.0[RouteKey::number(route) as usize % CACHED_ROUTES];
        (*known == RouteKey::number(route)).then_some(view)
    }

    #[inline(always)]
    fn insert(&mut self, route: Option<RouteKey>, view: WholeFieldView<'a>) {
        self.0[RouteKey::number(route) as usize % CACHED_ROUTES] = (RouteKey::number(route), view);
    }
}

/// By lane. A lane that gets no intent holds what an earlier cluster left there.
///
/// A tile here is one word, with y in the high half and x in the low.
pub(super) struct GatherBuffer<'a> {
    flow_cells: [FlowCellRef<'a>; LANES],
    tile_flags: [&'a TileFlags; LANES],
    /// The first tile of the agent's chunk.
    pub origins: [u32; LANES],
    /// The lowest and the highest tile of what the agent aims at: its goal or its exit portal.
    pub aim_lows: [u32; LANES],
    pub aim_highs: [u32; LANES],
}

/// Lanes of one cluster that share a chunk and a navigation view.
#[derive(Clone, Copy)]
struct LaneGroup<'a> {
    lanes: u64,
    chunk: usize,
    origin: u32,
    tile_flags: &'a [TileFlags; CHUNK_TILES],
}

impl<'a> GatherBuffer<'a> {
    pub fn new() -> GatherBuffer<'a> {
        let (flow_cells, tile_flags) = ([FlowCellRef::NONE; LANES], [&TileFlags::NONE; LANES]);
        GatherBuffer { flow_cells, tile_flags, origins: [0; LANES], aim_lows: [0; LANES], aim_highs: [0; LANES] }
    }

    /// Locates what the lanes that get an intent will read. Since it groups them by chunk for that, it also lists their
    /// blocks in `masks`.
    #[inline(always)]
    pub fn locate(
        &mut self,
        scene: &MovementScene<'a>,
        views: &mut FieldViewCache<'a>,
        agents: &AgentColumns,
        tiling: Tiling,
        masks: &mut LaneMasks,
    ) {
        let mut remaining = masks.with_intent();
        let with_portal = lanes_where(|lane| agents.exit_portal[lane] != ExitPortal::NONE);
        let navs_differ = remaining & lanes_where(|lane| agents.nav[lane] != agents.nav[0]) != 0;
        let chunks = each_lane(|lane| agents.tile_index[lane].chunk() as u32);
        if remaining & with_portal != 0 {
            let routes = set_bits(remaining & !with_portal)
                .map(|lane| agents.route(lane))
                .filter(|&route| views.get(route).is_none())
                .flatten();
            routes.for_each(|route| scene.routing.goals.prefetch(route));
        }
        // A cluster spans few chunks and navigation views, so what its lanes share is looked up once.
        while let Some(first) = set_bits(remaining).next() {
            let (chunk, nav) = (chunks[first] as usize, agents.nav[first]);
            let mut lanes = remaining & lanes_where(|lane| chunks[lane] == chunks[first]);
            if navs_differ {
                lanes &= lanes_where(|lane| agents.nav[lane] == nav);
            }
            let (tile_flags, origin) = (&scene.navs[nav].chunk(chunk).tile_flags, scene.grid.origin(chunk));
            let group = LaneGroup { lanes, chunk, origin: pack_xy(origin), tile_flags };
            if lanes & with_portal != 0 {
                let (sector, moves) = (scene.routing.sector_view(scene.navs.view(nav), chunk), scene.grid.moves);
                for lane in set_bits(lanes & with_portal) {
                    let local = agents.tile_index[lane].local();
                    // No closure, which would not be inlined.
                    let located = match &sector {
                        Some(sector) => sector.locate(agents.exit_portal[lane], local, moves),
                        None => None,
                    };
                    self.set(lane, local, group, located);
                }
            }
            if lanes & !with_portal != 0 {
                locate_in_flow_fields(self, scene, views, agents, LaneGroup { lanes: lanes & !with_portal, ..group });
            }
            let block = tiling.block(origin);
            match masks.blocks.iter_mut().find(|(other, _)| *other == block) {
                Some((_, others)) => *others |= lanes,
                None => masks.blocks.push((block, lanes)),
            }
            remaining &= !lanes;
        }
    }

    /// Loads what was located.
    #[inline(always)]
    pub fn read(&self) -> ([FlowCell; LANES], [TileFlags; LANES]) {
        (each_lane(|lane| self.flow_cells[lane].read()), each_lane(|lane| *self.tile_flags[lane]))
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, local: usize, group: LaneGroup<'a>, located: Option<LocatedCell<'a>>) {
        (self.tile_flags[lane], self.origins[lane]) = (&group.tile_flags[local], group.origin);
        prefetch(&group.tile_flags[local]);
        match located {
            Some(LocatedCell { cell, ends }) => {
                (self.flow_cells[lane], [self.aim_lows[lane], self.aim_highs[lane]]) = (cell, ends);
            }
            None => self.flow_cells[lane] = FlowCellRef::NONE,
        }
    }
}

/// Locates the lanes that have no exit portal, and so follow their routes' own flow fields.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
#[inline(never)]
fn locate_in_flow_fields<'a>(
    buffer: &mut GatherBuffer<'a>,
    scene: &MovementScene<'a>,
    views: &mut FieldViewCache<'a>,
    agents: &AgentColumns,
    group: LaneGroup<'a>,
) {
    let (moves, mut missed) = (scene.grid.moves, 0);
    for lane in set_bits(group.lanes) {
        let local = agents.tile_index[lane].local();
        match views.get(agents.route(lane)).and_then(|view| view.locate(group.chunk, local, moves)) {
            None => missed |= 1 << lane,
            located => buffer.set(lane, local, group, located),
        }
    }
    set_bits(missed).filter_map(|lane| agents.route(lane)).for_each(|key| scene.routing.goals[key].prefetch_field());
    for lane in set_bits(missed) {
        let (key, tile_index) = (agents.route(lane), agents.tile_index[lane]);
        let route = &scene.routing.goals[key.expect("a walker has a route")];
        if views.get(key).is_none() {
            views.insert(key, route.whole_field_view());
        }
        buffer.set(lane, tile_index.local(), group, route.locate(tile_index, scene.grid.origin(group.chunk), moves));
    }
}
