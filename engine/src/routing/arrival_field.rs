//! The arrival field of a goal: a small flow field that leads to the vacant tiles in and around the goal, and round the
//! agents that have settled there.
//!
//! The vacancies are found in rings: first the goal's own tiles, then their neighbours, and so on until there are
//! enough. The rings therefore fill from the inside, so a crowd settles compactly, and a late-comer walks to its rim
//! without pushing anyone. Where nobody has settled, the field simply leads to where a moving goal is now.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use throng_shaders::distance::{FREE, FloodInput};

use super::flood_domain::{FloodPrices, NavFloodDomain};
use super::route::Route;
use super::window::ChunkWindow;
use crate::Rect;
use crate::base::direction::Dirs;
use crate::base::grid::{SIDE, TileIndex};
use crate::rules::RoutingRules;
use crate::world::nav::Nav;

/// The flood that makes an arrival field for the part of a route's target within `area`. `is_settled` says on which
/// tiles an agent has settled.
pub(super) fn flood(
    route: &Route,
    nav: &Nav,
    area: Rect,
    is_settled: impl Fn(TileIndex) -> bool,
    rules: &RoutingRules,
) -> FloodInput<NavFloodDomain> {
    let grid = &nav.grid;
    let mut bounds = route.target.bounds.clamped(area);
    let mut ring: Vec<TileIndex> = route.target.open_tiles(nav, area).collect();
    let mut seen: FxHashSet<TileIndex> = FxHashSet::default();
    let (mut vacancies, mut taken) = (Vec::new(), Vec::new());
    // The free tiles from which one step leads onto a vacant tile of the goal.
    let mut thresholds: FxHashSet<TileIndex> = FxHashSet::default();
    loop {
        for &tile_index in ring.iter().filter(|tile_index| !thresholds.contains(tile_index)) {
            let is_vacant = !grid.body(tile_index, nav.abilities.size).any(&is_settled);
            if is_vacant { &mut vacancies } else { &mut taken }.push(tile_index);
            bounds = bounds.including(grid.tile(tile_index));
        }
        let target_holds_all = seen.is_empty() && vacancies.len() >= (route.walkers - route.settled) as usize;
        if ring.is_empty() || target_holds_all || vacancies.len() > taken.len() / rules.settled_per_vacancy {
            break;
        }
        if seen.is_empty() && rules.fills_goals_first {
            let before = |&vacancy: &TileIndex| {
                (nav.ways_in(vacancy) & Dirs::STRAIGHT).iter().map(move |dir| grid.step(vacancy, dir))
            };
            thresholds.extend(vacancies.iter().flat_map(before).filter(|&tile_index| !is_settled(tile_index)));
        }
        seen.extend(&ring);
        let mut around = |ways: fn(&Nav, TileIndex) -> Dirs| -> Vec<TileIndex> {
            let around = ring.iter().flat_map(|&tile_index| {
                let links = rules.settles_beyond_links.then(|| nav.links.entering(tile_index)).into_iter().flatten();
                let beside = (ways(nav, tile_index) & Dirs::STRAIGHT).iter().map(move |dir| grid.step(tile_index, dir));
                beside.chain(links.map(|link| link.from))
            });
            around.filter(|&tile_index| nav.stands(tile_index) && seen.insert(tile_index)).collect()
        };
        // A crowd spreads up a cliff or a conveyor only when all below is full, and never down one.
        let level = around(Nav::two_way_ways);
        ring = if level.is_empty() { around(Nav::ways_in) } else { level };
    }

    let stays = route.flow_field.as_ref().is_some_and(|it| it.versions.target == route.target_version);
    let wide = if stays { rules.settled_margin_tiles } else { SIDE };
    let margin = if route.walkers < rules.arrival_crowd { rules.arrival_margin_tiles } else { wide };
    let window = ChunkWindow::around(grid, bounds.widened(margin), 0);
    NavFloodDomain::new(nav, window.into(), prices_on(&taken, rules.settled_toll)).flood(vacancies, rules)
}

/// Charges `price` for entering any of `tiles`, from any side.
fn prices_on(tiles: &[TileIndex], price: u8) -> FloodPrices {
    let (mut page_of, mut pages) = (FxHashMap::default(), Vec::new());
    for tile_index in tiles {
        let page = *page_of.entry(tile_index.chunk()).or_insert_with(|| {
            pages.push(FREE);
            pages.len() as u32 - 1
        });
        pages[page as usize][tile_index.local()] = [price; 4];
    }
    FloodPrices::Custom { page_of, pages: Arc::new(pages) }
}
