//! Brings the navigation views and the goals up to date at the start of a tick. No agent changes here.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::agents::crowd::Crowd;
use crate::base::grid::body_bounds;
use crate::base::processors::Processors;
use crate::routing::{GoalKey, Routing};
use crate::world::nav::{NavBuildContext, NavId, NavUpdate, Navs};
use crate::world::terrain::World;
use crate::{AgentId, Rect, Team};

/// What has changed that may outdate agents' routes.
#[derive(Debug, Default)]
pub(crate) struct RouteChanges {
    /// The goals in use that were edited or have followed their leaders, sorted.
    pub(super) moved_goals: Vec<GoalKey>,
    /// False only if every goal that stayed can be reached from the same tiles as before.
    pub(super) may_change_reachability: bool,
    /// Whether an edit may have joined or parted tiles far from it.
    pub(super) has_reconnected: bool,
    /// The chunks that have changed in any view, if anybody approaches a goal.
    pub(super) edited_areas: Vec<Rect>,
}

/// Applies the edits and obstacles since the last tick to the navigation views, and the goals' changes to their routes.
pub(crate) fn update_views_and_goals(
    world: &World,
    navs: &mut Navs,
    routing: &mut Routing,
    crowd: &Crowd,
    processors: Processors<'_>,
) -> RouteChanges {
    let updates = update_views(world, navs, crowd, processors);
    let mut may_change_reachability = false;
    for (id, update) in &updates {
        may_change_reachability |= routing.note_nav_update(*id, &navs[*id], update) | update.regrouped;
    }
    follow_leaders(navs, routing, crowd, AgentId(0)..=AgentId(u32::MAX));
    let edited = updates.iter().filter(|_| crowd.has_approaches).flat_map(|(_, update)| &update.chunks);
    let edited: BTreeSet<usize> = edited.copied().collect();
    RouteChanges {
        moved_goals: routing.apply_goal_changes(navs),
        may_change_reachability,
        has_reconnected: updates.iter().any(|(_, update)| update.reconnected),
        edited_areas: edited.into_iter().map(|chunk| world.grid.chunk_bounds(chunk)).collect(),
    }
}

/// Rebuilds the dirty chunks of each navigation view, and returns what changed.
pub(super) fn update_views(
    world: &World,
    navs: &mut Navs,
    crowd: &Crowd,
    processors: Processors<'_>,
) -> Vec<(NavId, NavUpdate)> {
    let Processors { executor, compute } = processors;
    let barring = |team: Option<Team>| move |chunk| crowd.barring(chunk, team?);
    navs.update(|nav, sibling| {
        let (barred, theirs) = (barring(nav.team), barring(sibling.and_then(|sibling| sibling.team)));
        let sibling = sibling.map(|sibling| (sibling, &theirs as _));
        nav.update(world, NavBuildContext { executor, compute, barred: &barred, sibling })
    })
}

/// Moves the goals that follow these agents to where they stand.
pub(super) fn follow_leaders(navs: &Navs, routing: &mut Routing, crowd: &Crowd, leaders: RangeInclusive<AgentId>) {
    routing.goals.follow_leaders(leaders, navs, |leader, goal| {
        // Through a handle a leader can come to follow itself, and must not run after its own goal for ever.
        let leader = crowd.on_board(leader).ok().filter(|leader| leader.goal() != Some(goal))?;
        Some(body_bounds(leader.tile, leader.size))
    });
}
