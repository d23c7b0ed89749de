//! Finds the agents whose routes an edit or a moved goal has outdated, and queues them for assignment.

use throng_jobs::Executor;

use super::Lifecycle;
use super::group::trade_places;
use super::moving_up::move_up;
use super::views::RouteChanges;
use crate::agents::state::{AgentState, Reachability, RoutePair, Transition};
use crate::agents::store::AgentRecord;
use crate::routing::{ExitPortal, GoalKey};
use crate::rules::RoutingRules;

/// Queues each agent that the changes concern, and then lets groups trade places and queues move up.
pub(crate) fn review_agents(
    life: &mut Lifecycle<'_>,
    changes: &RouteChanges,
    rules: &RoutingRules,
    executor: &Executor,
) {
    if changes.may_change_reachability || !changes.moved_goals.is_empty() || !changes.edited_areas.is_empty() {
        queue_outdated(life, changes, rules, executor);
    }
    trade_places(life, executor);
    move_up(life);
}

fn queue_outdated(life: &mut Lifecycle<'_>, changes: &RouteChanges, rules: &RoutingRules, executor: &Executor) {
    let moved_goals = &changes.moved_goals;
    // Regions that are joined anywhere may open a way to anywhere.
    let margin = rules.demand.filter(|_| !changes.has_reconnected).map(|rules| rules.approach_margin_tiles);
    let may_get_nearer = |routes: RoutePair| {
        let (own, followed) = (&life.routing.goals[routes.own], &life.routing.goals[routes.followed]);
        margin.filter(|_| own.nav == followed.nav).is_none_or(|margin| {
            let area = own.target.nearer_than(&followed.target, margin, &life.world.grid);
            changes.edited_areas.iter().any(|edited| edited.overlaps(area))
        })
    };
    let has_moved = |goal: Option<GoalKey>| goal.is_some_and(|goal| moved_goals.binary_search(&goal).is_ok());
    let clusters = &life.crowd.arena.clusters;
    let by_cluster = executor.map(clusters.len(), |index| {
        let agents = &clusters[index];
        let is_concerned = |&lane: &usize| {
            let has_moved = has_moved(agents.goal(lane));
            // Most agents can be passed over without a look at their routes.
            let is_safe = margin.is_some() && !changes.may_change_reachability && !has_moved;
            match agents.approach(lane) {
                Some(routes) if is_safe => may_get_nearer(routes),
                _ => !is_safe && needs_route(life, &agents.get(lane), || has_moved, may_get_nearer),
            }
        };
        (0..agents.len).filter(is_concerned).map(|lane| agents.id[lane]).collect::<Vec<_>>()
    });
    let mut ids = by_cluster.concat();
    if !moved_goals.is_empty() {
        // A parked agent gets its route when it is placed, but must forget now that it was done.
        let parked = life.crowd.parked.unordered().filter(|(_, it)| it.flags().is_done() && has_moved(it.goal()));
        ids.extend(parked.map(|(&id, _)| id));
    }
    ids.sort_unstable();
    // Without a margin all who approach are among these, and their assignments will set it again.
    life.crowd.has_approaches &= margin.is_some();
    let tick = life.tick;
    for id in ids {
        life.crowd.assignment_queue.push(id);
        let record = life.record(id);
        if has_moved(record.goal()) {
            let exit_portal = revised_exit_portal(life, &record);
            life.change(id, |record| {
                record.since = if record.flags().is_done() { tick as u32 } else { record.since };
                record.apply(Transition::GoalMoved(exit_portal));
            });
        }
    }
}

/// Whether an agent on the board may no longer stand to its goal as its state says.
#[inline(always)]
fn needs_route(
    life: &Lifecycle<'_>,
    record: &AgentRecord,
    has_goal_moved: impl Fn() -> bool,
    may_get_nearer: impl Fn(RoutePair) -> bool,
) -> bool {
    let state = record.state();
    let restarts = || state.is_done() && has_goal_moved();
    let Some((reachability, routes)) = state.reachability().zip(state.routes()) else { return restarts() };
    let reaches = |route| life.routing.goals[route].is_reachable(life.navs, record.tile_index);
    let is_portal_outdated = || {
        record.exit_portal != ExitPortal::NONE
            && has_goal_moved()
            && revised_exit_portal(life, record) != record.exit_portal
    };
    match (state, reachability) {
        (_, Reachability::Approach) => has_goal_moved() || may_get_nearer(routes) || !reaches(routes.followed),
        (AgentState::Arrived { .. }, _) => {
            has_goal_moved() && !life.routing.goals[routes.own].target.contains(record.tile)
        }
        (AgentState::GaveUp(..), _) => restarts(),
        _ if restarts() || is_portal_outdated() => true,
        (_, Reachability::Open) => !reaches(routes.own) || (routes.followed != routes.own && !reaches(routes.followed)),
        (_, Reachability::Barred) => reaches(routes.own) || !reaches(routes.followed),
        (_, Reachability::Sealed) => reaches(routes.followed) || has_goal_moved(),
    }
}

/// What is left of an agent's exit portal now that its goal has moved.
#[inline]
fn revised_exit_portal(life: &Lifecycle<'_>, record: &AgentRecord) -> ExitPortal {
    record.state().course().map_or(ExitPortal::NONE, |course| {
        life.routing.goals[course.routes.followed].revise_exit_portal(
            course.exit_portal,
            &life.world.grid,
            record.tile_index,
        )
    })
}
