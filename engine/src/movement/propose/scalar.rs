//! Works out one agent's intent, from its route and the terrain as it is now. This decides results.
//!
//! It is the plain form of the proposal, and covers every case. Arbitration also calls it for an agent that is pushed
//! and has no stored intent.

use super::steering::{Bearing, Steering};
use crate::agents::occupancy::OccupancyGrid;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::one_way::OneWaySteps;
use crate::movement::rest::watch::is_gentle;
use crate::movement::scene::MovementScene;
use crate::routing::{ExitPortal, FlowCell, Guidance};
use crate::rules::v1;
use crate::world::nav::NavChunk;

/// The intent of a walker whose step is due, and the exit portal that it heads for.
#[inline(never)]
pub(crate) fn proposer_intent(
    scene: &MovementScene<'_>,
    occupancy: &OccupancyGrid,
    slot: Slot,
) -> (Intent, ExitPortal) {
    let ((agents, lane), (mut intent, guidance)) = (scene.agent(slot), walker_intent(scene, slot));
    if scene.rest.is_none()
        && agents.stalled[lane] >= scene.rules.stuck_after_ticks
        && v1::stuck::is_stuck(scene, occupancy, slot, intent, &guidance)
    {
        intent.flags |= IntentFlags::STUCK;
    }
    (intent, guidance.exit_portal)
}

/// The intent of an agent that did not propose and is in somebody's way, if it can move at all.
pub(crate) fn intent_when_pushed(scene: &MovementScene<'_>, slot: Slot) -> Option<Intent> {
    let (agents, lane) = scene.agent(slot);
    if !scene.can_step(agents, lane) || agents.stands_firm(lane) {
        return None;
    }
    if scene.flags(slot).walks() {
        return Some(walker_intent(scene, slot).0);
    }
    let (tile_index, grid, steering) = (agents.tile_index[lane], scene.grid, Steering::new(scene));
    let tile_flags = scene.nav(slot).chunk(tile_index.chunk()).tile_flags[tile_index.local()];
    let mut intent = steering.intent(agents, lane, FlowCell::NONE, tile_flags, Dirs::NONE);
    intent.flags |= IntentFlags::RESTS;
    intent.preferred = steering.prefer(Dirs::NONE, Bearing::of(agents, lane, (0, 0)));
    // An agent that has settled would rather stay within its goal.
    if let Some(route) = agents.route(lane).filter(|_| scene.flags(slot).is_settled()) {
        let target = &scene.routing.goals[route].target;
        intent.spare =
            intent.steps.iter().filter(|&dir| target.contains(grid.tile(grid.step(tile_index, dir)))).collect();
    }
    let one_way = OneWaySteps::of(scene, slot, tile_index).yielding;
    if !one_way.is_empty() {
        (intent.spare, intent.steps) = (intent.spare.or(intent.steps), intent.steps | one_way);
    }
    Some(intent)
}

/// The intent of a walker, whether or not its step is due.
pub(crate) fn intent_of_walker(scene: &MovementScene<'_>, slot: Slot) -> Intent {
    walker_intent(scene, slot).0
}

/// Where the link comes out that an agent's route takes next, if it takes one.
pub(crate) fn wanted_link(scene: &MovementScene<'_>, slot: Slot) -> Option<TileIndex> {
    Some(look_up(scene, slot).0).filter(|guidance| guidance.flow_cell == FlowCell::LINK)?.link(scene.tile_index(slot))
}

/// The anchor from which an agent's body would cover the wall or mark that it stands before.
pub(crate) fn breached_anchor(scene: &MovementScene<'_>, slot: Slot) -> Option<TileIndex> {
    let beside = || wall_to_breach(scene, slot).map(|dir| scene.grid.step(scene.tile_index(slot), dir));
    wanted_link(scene, slot).or_else(beside)
}

/// A walker's intent, as far as it does not depend on who stands where.
#[inline(always)]
fn walker_intent<'a>(scene: &MovementScene<'a>, slot: Slot) -> (Intent, Guidance<'a>) {
    let ((agents, lane), (guidance, chunk), steering) = (scene.agent(slot), look_up(scene, slot), Steering::new(scene));
    let local = agents.tile_index[lane].local();
    let one_way =
        if chunk.has_fences() { OneWaySteps::of(scene, slot, agents.tile_index[lane]) } else { OneWaySteps::default() };
    let (ways, tile_flags) = (Dirs(chunk.ways[local]) & !one_way.traps, chunk.tile_flags[local]);
    let steps = tile_flags.steps() | (one_way.safe & guidance.flow_cell.nearer()) | one_way.yielding;
    let mut intent = Intent { steps, ..steering.intent(agents, lane, guidance.flow_cell, tile_flags, ways & steps) };
    if agents.steer[lane].is_on() {
        intent.preferred = intent.best.or(Dirs::STRAIGHT).next_from(Dir::EAST);
        return (intent, guidance);
    }
    apply_special_cases(scene, slot, &guidance, ways, &mut intent);
    intent.preferred = steering.prefer(intent.best, Bearing::of(agents, lane, guidance.aim));
    if intent.is(IntentFlags::BREACHES) || agents.is_barred(lane) || is_gentle(scene.rest, agents, lane) {
        intent.flags |= IntentFlags::GENTLE;
    }
    if scene.rest.is_some_and(|rules| agents.strikes[lane] >= rules.last_strikes) {
        (intent.best, intent.nearer) = (Dirs::NONE, Dirs::NONE);
        intent.flags -= IntentFlags::WANTS_LINK;
    }
    (intent, guidance)
}

/// What a walker's route says on its tile, unless it is steered, and that tile's chunk in the route's navigation view.
#[inline]
fn look_up<'a>(scene: &MovementScene<'a>, slot: Slot) -> (Guidance<'a>, &'a NavChunk) {
    let (agents, lane) = scene.agent(slot);
    let (tile_index, nav) = (agents.tile_index[lane], scene.navs.view(agents.nav[lane]));
    if agents.steer[lane].is_on() {
        let flow_cell =
            agents.steer[lane].steps().map_or(FlowCell::NONE, |(best, nearer)| FlowCell::toward(best, nearer));
        return (Guidance::without_route(flow_cell), scene.navs[nav].chunk(tile_index.chunk()));
    }
    if let Some(guidance) = scene.routing.follow_exit_portal(nav, agents.exit_portal[lane], tile_index) {
        return (guidance, scene.navs[nav].chunk(tile_index.chunk()));
    }
    let route = &scene.routing.goals[agents.route(lane).expect("a walker has a route")];
    let mut guidance =
        scene.routing.look_up(route, agents.exit_portal[lane], tile_index, agents.tile[lane], agents.heading[lane]);
    // Following a portal without a look at the route assumes that both are on the agent's own navigation view. That
    // is sure while its goal is reachable. Version 1 looks no further.
    if !agents.has_open_way(lane) && (route.nav != nav || scene.rest.is_none()) {
        guidance.exit_portal = guidance.exit_portal.with_route_check();
    }
    (guidance, scene.navs[route.nav].chunk(tile_index.chunk()))
}

/// Deals with the end of a route, links, flow cells that an edit has outdated, and walls to breach. `ways` are the
/// directions in which the route may lead, which include such walls.
fn apply_special_cases(
    scene: &MovementScene<'_>,
    slot: Slot,
    guidance: &Guidance<'_>,
    ways: Dirs,
    intent: &mut Intent,
) {
    let tile_index = scene.tile_index(slot);
    intent.flags.set(IntentFlags::LOST, guidance.is_stale);
    intent.flags.set(IntentFlags::WANTS_BETTER_ROUTE, guidance.is_rough);
    if guidance.flow_cell == FlowCell::END {
        intent.flags |= IntentFlags::ROUTE_ENDS;
    } else if guidance.flow_cell == FlowCell::LINK {
        let nav = scene.nav(slot);
        intent.flags |= match guidance.link(tile_index).filter(|&to| nav.links.cost(tile_index, to).is_some()) {
            Some(to) if to.is_in(&nav.chunk(to.chunk()).stands) => IntentFlags::WANTS_LINK,
            Some(to) if nav.is_open(to) => IntentFlags::BREACHES,
            _ => IntentFlags::LOST,
        };
    } else if (guidance.flow_cell.best() & ways).is_empty() {
        intent.flags |= IntentFlags::LOST;
        // The agent walks round a small new obstacle before its route knows of it.
        let leads_on = |&dir: &Dir| {
            let beside = scene.grid.step(tile_index, dir);
            let onward = scene.flow_cell_on(slot, beside).best() & scene.nav(slot).ways(beside);
            !onward.is_empty() && !onward.has(dir.opposite())
        };
        intent.nearer = intent.nearer.or(intent.spare.iter().filter(leads_on).collect());
        (intent.best, intent.spare) = (intent.nearer, intent.spare & !intent.nearer);
    } else if !(ways & !intent.steps).is_empty()
        && let Some(wall) = wall_to_breach(scene, slot)
    {
        intent.flags |= IntentFlags::BREACHES;
        if guidance.flow_cell.best().has(wall) || intent.best.is_empty() {
            (intent.best, intent.nearer) = (Dirs::NONE, Dirs::NONE);
        }
        // The front rank shifts along the wall for those behind, and never leaves it.
        let stays_at_wall = |&dir: &Dir| !scene.nav(slot).all_steps(scene.grid.step(tile_index, dir)).has(wall);
        intent.spare = (intent.steps & Dirs::across(wall)).iter().filter(stays_at_wall).collect();
    } else if intent.best.is_empty() {
        intent.best = intent.nearer;
    }
}

/// The direction of the wall or mark beside an agent that its route leads through.
fn wall_to_breach(scene: &MovementScene<'_>, slot: Slot) -> Option<Dir> {
    let (tile_index, (guidance, chunk)) = (scene.tile_index(slot), look_up(scene, slot));
    let steps = chunk.tile_flags[tile_index.local()].steps() | chunk.one_way_steps(tile_index.local());
    let walls = Dirs(chunk.ways[tile_index.local()]) & !steps & Dirs::STRAIGHT;
    let leads_through = |&dir: &Dir| {
        let beyond = scene.flow_cell_on(slot, scene.grid.step(tile_index, dir));
        beyond == FlowCell::END || beyond.best().has(dir)
    };
    let ahead: Dirs = guidance.flow_cell.best().iter().flat_map(Dir::parts).collect();
    (walls & ahead).first().or_else(|| walls.iter().find(leads_through))
}
