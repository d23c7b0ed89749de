//! Assigns routes. For each agent in the queue, it takes the first of these that leads anywhere:
//!
//! | Route | Reachability |
//! |---|---|
//! | To the goal, or to the places of its group, on the agent's own navigation view | Open |
//! | To the goal, on the view of the terrain alone, which has no agents or marks | Barred |
//! | To the nearest tiles that the terrain lets it reach, if the goal is to be approached | Approach |
//! | None | Sealed |

use rustc_hash::FxHashMap;

use super::group::shared_route;
use super::views::update_views;
use super::{Lifecycle, gaps};
use crate::agents::state::{Reachability, RoutePair, Transition};
use crate::agents::store::AgentRecord;
use crate::base::hash;
use crate::base::processors::Processors;
use crate::routing::{FlowCell, GoalKey, RouteKey};
use crate::rules::RoutingRules;
use crate::world::nav::{Component, Profile};
use crate::{AgentId, Goal, Rect};

/// The goal that stands in for an unreachable route's. It is the same for all agents of one component.
type Substitutes = FxHashMap<(RouteKey, Option<Component>), Option<GoalKey>>;

/// Gives the queued agents their routes, in the order of ids. Of a great many who have just set out, some wait for a later
/// tick. The first tick sets a world up, and serves all.
pub(crate) fn assign_routes(life: &mut Lifecycle<'_>, rules: &RoutingRules, processors: Processors<'_>) {
    let mut queue = std::mem::take(&mut life.crowd.assignment_queue);
    queue.sort_unstable();
    queue.dedup();
    let turns = rules.demand.filter(|_| life.tick > 1).map_or(1, |rules| {
        queue.len().div_ceil(rules.assigned_agents.max(life.crowd.arena.len() / rules.most_assignment_ticks)) as u64
    });
    let mut substitutes = Substitutes::default();
    queue.retain(|&id| {
        // By a hash, so that orders that come every few ticks starve nobody.
        let is_later = turns > 1 && !hash::words([id.0.into(), life.tick]).is_multiple_of(turns);
        let waits = is_later && life.crowd.awaits_route(id);
        if !waits {
            assign_route(life, id, &mut substitutes, processors);
        }
        waits
    });
    life.crowd.assignment_queue = queue;
}

fn assign_route(life: &mut Lifecycle<'_>, id: AgentId, substitutes: &mut Substitutes, processors: Processors<'_>) {
    let Ok(record) = life.crowd.on_board(id) else { return };
    let state = record.state();
    let Some(goal) = state.goal().filter(|_| state.pursues_goal()) else { return };
    let (mut reachability, mut routes) = find_routes(life, &record, goal, processors);
    if reachability == Reachability::Sealed
        && life.routing.goals.goal(goal).approaches
        && let Some(substitute) = find_substitute(life, &record, routes.followed, substitutes)
    {
        reachability = Reachability::Approach;
        routes.followed = find_routes(life, &record, substitute, processors).1.followed;
        life.crowd.has_approaches = true;
    }
    if reachability == Reachability::Open && !life.crowd.marches.0.is_empty() {
        // The way to a group's nearest place could lead down a cliff on top of which a member has its own.
        let (shared, goals) = (shared_route(life, &record), &life.routing.goals);
        let is_safe =
            |&route: &RouteKey| life.world.fences.is_empty() || goals[route].has_sources_of(&goals[routes.own]);
        routes.followed = shared.filter(is_safe).unwrap_or(routes.own);
    }
    // With the same answer as before, one that has settled stays settled, and one that is stuck stays stuck.
    if (state.reachability(), state.routes()) == (Some(reachability), Some(routes)) {
        return;
    }
    // One whose way is barred reads blocked only once it has stopped, unless it has stopped already.
    let is_barred = reachability == Reachability::Barred && life.rest.is_some();
    let head_start = life.rest.filter(|_| state.routes().is_none() && !state.history().has_arrived()).map(|rules| {
        let goals = &life.routing.goals;
        let tiles = if goals.is_shared(routes.followed) {
            0
        } else {
            goals[routes.own].target.bounds.nearest_to(record.tile).manhattan(record.tile)
        };
        tiles.min(rules.longest_head_start_ticks.into()) as u8
    });
    life.change(id, |record| {
        record.head_start = head_start.unwrap_or(record.head_start);
        record.apply(Transition::Assign(reachability, routes));
        if is_barred {
            record.apply(if state.is_stuck() { Transition::GetStuck } else { Transition::Advance });
        }
    });
    // Asking now saves the tick in which the agent would find out that its tile has no flow cell.
    let is_unguided = || {
        let route = &life.routing.goals[routes.followed];
        // A field of the whole world nearly always has one, and looking would miss the cache.
        let is_sure = life.rest.is_some() && route.flow_field.as_ref().is_some_and(|it| it.field.is_whole);
        route.is_straight() || (!is_sure && life.flow_cell(&record, routes.followed) == FlowCell::NONE)
    };
    if reachability != Reachability::Sealed && is_unguided() {
        life.routing.request_route(routes.followed, record.tile_index);
    }
}

/// Whether `goal` is open, barred or sealed to an agent, and the routes that say so.
fn find_routes(
    life: &mut Lifecycle<'_>,
    record: &AgentRecord,
    goal: GoalKey,
    processors: Processors<'_>,
) -> (Reachability, RoutePair) {
    let view = life.navs.view(record.nav);
    let own = life.routing.goals.intern_route(goal, view, life.navs);
    if life.routing.goals[own].is_reachable(life.navs, record.tile_index) {
        return (Reachability::Open, RoutePair { own, followed: own });
    }
    let profile = life.navs.profile(view);
    let terrain = life.navs.acquire(life.world, &Profile::new(profile.class, profile.keys().to_vec(), None));
    if !life.navs[terrain].is_current() {
        update_views(life.world, life.navs, life.crowd, processors);
    }
    let followed = life.routing.goals.intern_route(goal, terrain, life.navs);
    life.navs.release(terrain);
    let is_reachable = life.routing.goals[followed].is_reachable(life.navs, record.tile_index);
    (if is_reachable { Reachability::Barred } else { Reachability::Sealed }, RoutePair { own, followed })
}

/// The tiles nearest to the target of an unreachable route that an agent can reach, as a goal.
fn find_substitute(
    life: &mut Lifecycle<'_>,
    record: &AgentRecord,
    route: RouteKey,
    substitutes: &mut Substitutes,
) -> Option<GoalKey> {
    let nav = &life.navs[life.routing.goals[route].nav];
    *substitutes.entry((route, nav.component(record.tile_index))).or_insert_with(|| {
        let target = &life.routing.goals[route].target;
        let mut nearest = target.nearest_reachable(nav, record.tile_index);
        if let Some(rules) = life.rest.filter(|_| record.size > 1 && nav.abilities.collides) {
            nearest = gaps::clear_of_gaps(life.world, nav, target, nearest, rules.gap_clearance_tiles);
        }
        (!nearest.is_empty()).then(|| life.routing.goals.intern(&Goal::set(nearest), Rect::default()))
    })
}
