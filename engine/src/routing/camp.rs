//! The near field of a goal: it leads to the vacant places in and around it, and round those who already rest there.
//!
//! The camp is the goal's tiles, and as many rings around them as leave some vacancies. The rings fill from the inside,
//! so a crowd settles compactly, and a late-comer walks to the rim without pushing anyone.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use throng_shaders::distance::{FREE, FloodInput};

use super::basin::{Basin, Tolls};
use super::route::Route;
use super::window::Window;
use crate::Rect;
use crate::base::direction::Dirs;
use crate::base::grid::{SIDE, TileIndex};
use crate::world::nav::Nav;

/// Walking through a resting agent counts as this many twelfths of a step more.
const RESTING_TOLL: u8 = 72;

/// There is a vacancy for every so many who rest. With fewer a crowd settles more slowly, and with more less tightly.
const RESTING_PER_VACANCY: usize = 4;

/// How far the field reaches beyond the camp, in tiles.
const MARGIN: i32 = 8;

/// From this many walkers on, the field reaches a whole chunk beyond.
const CROWD: u32 = 16;

/// Floods from the vacancies of a route's camp, within `area`. `is_settled` says where an agent has settled.
pub(super) fn flood(route: &Route, nav: &Nav, area: Rect, is_settled: impl Fn(TileIndex) -> bool) -> FloodInput<Basin> {
    let grid = &nav.grid;
    let mut bounds = route.target.bounds.clamped(area);
    let mut ring: Vec<TileIndex> = route.target.tile_indices(nav, area).collect();
    let mut seen: FxHashSet<TileIndex> = FxHashSet::default();
    let (mut vacancies, mut taken) = (Vec::new(), Vec::new());
    loop {
        for &tile_index in &ring {
            let is_vacant = !grid.body(tile_index, nav.abilities.size).any(&is_settled);
            if is_vacant { &mut vacancies } else { &mut taken }.push(tile_index);
            bounds = bounds.including(grid.tile(tile_index));
        }
        let has_room_for_all = seen.is_empty() && vacancies.len() >= (route.walkers - route.settled) as usize;
        if ring.is_empty() || has_room_for_all || vacancies.len() > taken.len() / RESTING_PER_VACANCY {
            break;
        }
        seen.extend(&ring);
        let around = ring.iter().flat_map(|&tile_index| {
            (nav.ways(tile_index) & Dirs::STRAIGHT).iter().map(move |dir| grid.step(tile_index, dir))
        });
        let stands = |tile_index: &TileIndex| tile_index.is_in(&nav.chunk(tile_index.chunk()).stands);
        ring = around.filter(stands).filter(|&tile_index| seen.insert(tile_index)).collect();
    }

    let (mut page_of, mut pages) = (FxHashMap::default(), Vec::new());
    for tile_index in taken {
        let page = *page_of.entry(tile_index.chunk()).or_insert_with(|| {
            pages.push(FREE);
            pages.len() as u32 - 1
        });
        pages[page as usize][tile_index.local()] = [RESTING_TOLL; 4];
    }
    let window = Window::around(grid, bounds.widened(if route.walkers < CROWD { MARGIN } else { SIDE }), 0);
    Basin::new(nav, window, Tolls::Own { page_of, pages: Arc::new(pages) }).flood(vacancies)
}
