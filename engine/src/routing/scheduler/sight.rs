//! Whether a walker can go straight at its target, and needs no field.
//!
//! Walkers keep to a line only to within a tile, so the tiles beside it must be open as well. That also leaves every
//! doorway, corridor and fence to a field. A chaser's field would be outdated within a few steps, so it takes its chances along
//! walls.

use throng_shaders::distance::FloodChunk;

use super::pass::SchedulerPass;
use crate::base::STEP_COST;
use crate::base::grid::TileIndex;
use crate::routing::look_up::straight;
use crate::routing::route::Route;
use crate::rules::DemandRules;
use crate::world::nav::Nav;
use crate::{Rect, Tile};

/// Whether the line from a tile to the target is short enough to check, clear, and as cheap as any other way.
pub(super) fn is_in_sight(pass: &SchedulerPass<'_>, rules: &DemandRules, route: &Route, from: TileIndex) -> bool {
    let nav = &pass.navs[route.nav];
    let (start, prices) = (nav.grid.tile(from), pass.inputs.prices_for(nav));
    let Some((dx, dy)) = route.target.offset_from(start) else { return false };
    let steps = dx.abs().max(dy.abs());
    if steps == 0 || steps as usize > rules.sight_tiles / pass.goals.walker_count.max(1) {
        return false;
    }
    let along = |offset: i32, step: i32| (2 * offset * step + steps * offset.signum()) / (2 * steps);
    let line = (0..steps).map(|step| start.offset(along(dx, step), along(dy, step)));
    let (mut toll, mut last_chunk, is_chase) = (0, None, pass.is_chase(route));
    let is_clear = |tile: Tile| {
        let at = nav.grid.index_of(tile).expect("both ends are in the world");
        let chunk = nav.chunk(at.chunk());
        toll += u32::from(prices.at(at).into_iter().max().unwrap_or(0));
        let has_lure = last_chunk.replace(at.chunk()) != Some(at.chunk())
            && !chunk.has_usual_costs()
            && chunk.weights().iter().fold(false, |any, weight| any | (1..STEP_COST).contains(weight));
        let leads_on =
            |aim| !(straight::flow_cell(nav.grid.moves, aim).best() & nav.ways(at) & nav.steps(at)).is_empty();
        let has_room = nav.two_way_ways(at) == nav.grid.moves.dirs()
            || (is_chase && route.target.offset_from(tile).is_some_and(leads_on));
        has_room && chunk.weight(at.local()) == STEP_COST && !has_lure
    };
    line.take_while(|&tile| !route.target.contains(tile)).all(is_clear)
        && toll <= rules.sight_toll + steps as u32
        && !has_link_in(nav, Rect::new(start, start).widened(steps))
}

fn has_link_in(nav: &Nav, area: Rect) -> bool {
    let has_end = |chunk| nav.links.ends_in(chunk).any(|end| area.contains(nav.grid.tile(end)));
    !nav.links.is_empty() && nav.grid.chunks_in(area).any(has_end)
}
