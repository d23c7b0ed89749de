//! Locates the hints and stances of a cluster's walkers, so that they come from memory while another cluster is steered.

use multiversion::multiversion;

use crate::agents::store::AgentColumns;
use crate::base::direction::set_bits;
use crate::base::grid::CHUNK_TILES;
use crate::base::prefetch::prefetch;
use crate::base::simd::{LANES, each_lane, lanes_where};
use crate::movement::Scene;
use crate::movement::proposals::Roll;
use crate::movement::tiling::Tiling;
use crate::routing::{ExitPortal, FlowCell, FlowCellRef, LocatedCell, RouteKey, WholeFieldView, pack_xy};
use crate::world::nav::TileFlags;

const BEACONS: usize = 64;

/// The beacons that were looked up last, by the low bits of their routes' numbers.
pub(crate) struct Beacons<'a>([(u32, WholeFieldView<'a>); BEACONS]);

impl<'a> Beacons<'a> {
    pub fn new() -> Self {
        Beacons([Default::default(); _])
    }

    #[inline(always)]
    fn get(&self, route: Option<RouteKey>) -> Option<&WholeFieldView<'a>> {
        let (known, beacon) = &self.0[RouteKey::number(route) as usize % BEACONS];
        (*known == RouteKey::number(route)).then_some(beacon)
    }

    #[inline(always)]
    fn insert(&mut self, route: Option<RouteKey>, beacon: WholeFieldView<'a>) {
        self.0[RouteKey::number(route) as usize % BEACONS] = (RouteKey::number(route), beacon);
    }
}

/// By lane. What the other lanes hold is left over, and means nothing.
pub(crate) struct Sights<'a> {
    cells: [FlowCellRef<'a>; LANES],
    tile_flags: [&'a TileFlags; LANES],
    /// The first tile of the agent's chunk, and the ends of its [`LocatedCell`].
    pub origins: [u32; LANES],
    pub lows: [u32; LANES],
    pub highs: [u32; LANES],
}

/// Lanes of one cluster that share a chunk and a nav.
#[derive(Clone, Copy)]
struct Group<'a> {
    lanes: u64,
    chunk: usize,
    origin: u32,
    tile_flags: &'a [TileFlags; CHUNK_TILES],
}

impl<'a> Sights<'a> {
    pub fn new() -> Sights<'a> {
        let (cells, tile_flags) = ([FlowCellRef::NONE; LANES], [&TileFlags::NONE; LANES]);
        Sights { cells, tile_flags, origins: [0; LANES], lows: [0; LANES], highs: [0; LANES] }
    }

    /// Looks for the lanes that get an intent, and lists the blocks that they are in.
    #[inline(always)]
    pub fn look(
        &mut self,
        scene: &Scene<'a>,
        beacons: &mut Beacons<'a>,
        agents: &AgentColumns,
        tiling: Tiling,
        roll: &mut Roll,
    ) {
        let (mut left, on_legs) =
            (roll.proposers | roll.drowsy, lanes_where(|lane| agents.exit_portal[lane] != ExitPortal::NONE));
        let navs_differ = left & lanes_where(|lane| agents.nav[lane] != agents.nav[0]) != 0;
        let chunks = each_lane(|lane| agents.tile_index[lane].chunk() as u32);
        if left & on_legs != 0 {
            let routes = set_bits(left & !on_legs)
                .map(|lane| agents.route(lane))
                .filter(|&route| beacons.get(route).is_none())
                .flatten();
            routes.for_each(|route| scene.routing.goals.prefetch(route));
        }
        // Few chunks and navs are in one cluster, so what they share is looked up once.
        while let Some(first) = set_bits(left).next() {
            let (chunk, nav) = (chunks[first] as usize, agents.nav[first]);
            let mut lanes = left & lanes_where(|lane| chunks[lane] == chunks[first]);
            if navs_differ {
                lanes &= lanes_where(|lane| agents.nav[lane] == nav);
            }
            let (tile_flags, origin) = (&scene.navs[nav].chunk(chunk).tile_flags, scene.arena.grid.origin(chunk));
            let group = Group { lanes, chunk, origin: pack_xy(origin), tile_flags };
            if lanes & on_legs != 0 {
                let (yard, moves) = (scene.routing.sector_view(nav, chunk), scene.arena.grid.moves);
                for lane in set_bits(lanes & on_legs) {
                    let local = agents.tile_index[lane].local();
                    let glimpse =
                        yard.and_then(|yard| yard.locate(agents.exit_portal[lane], local, group.origin, moves));
                    self.see(lane, local, group, glimpse);
                }
            }
            if lanes & !on_legs != 0 {
                follow_fields(self, scene, beacons, agents, Group { lanes: lanes & !on_legs, ..group });
            }
            let block = tiling.block(origin);
            match roll.blocks.iter_mut().find(|(other, _)| *other == block) {
                Some((_, others)) => *others |= lanes,
                None => roll.blocks.push((block, lanes)),
            }
            left &= !lanes;
        }
    }

    #[inline(always)]
    pub fn read(&self) -> ([FlowCell; LANES], [TileFlags; LANES]) {
        (each_lane(|lane| self.cells[lane].read()), each_lane(|lane| *self.tile_flags[lane]))
    }

    #[inline(always)]
    fn see(&mut self, lane: usize, local: usize, group: Group<'a>, glimpse: Option<LocatedCell<'a>>) {
        (self.tile_flags[lane], self.origins[lane]) = (&group.tile_flags[local], group.origin);
        prefetch(&group.tile_flags[local]);
        match glimpse {
            Some(LocatedCell { cell, ends }) => (self.cells[lane], [self.lows[lane], self.highs[lane]]) = (cell, ends),
            None => self.cells[lane] = FlowCellRef::NONE,
        }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
#[inline(never)]
fn follow_fields<'a>(
    sights: &mut Sights<'a>,
    scene: &Scene<'a>,
    beacons: &mut Beacons<'a>,
    agents: &AgentColumns,
    group: Group<'a>,
) {
    let (moves, mut missed) = (scene.arena.grid.moves, 0);
    for lane in set_bits(group.lanes) {
        let local = agents.tile_index[lane].local();
        match beacons.get(agents.route(lane)).and_then(|beacon| beacon.locate(group.chunk, local, moves)) {
            None => missed |= 1 << lane,
            glimpse => sights.see(lane, local, group, glimpse),
        }
    }
    set_bits(missed).filter_map(|lane| agents.route(lane)).for_each(|key| scene.routing.goals[key].prefetch_field());
    for lane in set_bits(missed) {
        let (key, tile_index) = (agents.route(lane), agents.tile_index[lane]);
        let route = &scene.routing.goals[key.expect("a walker has a route")];
        if beacons.get(key).is_none() {
            beacons.insert(key, route.whole_field_view());
        }
        sights.see(
            lane,
            tile_index.local(),
            group,
            route.locate(tile_index, scene.arena.grid.origin(group.chunk), moves),
        );
    }
}
