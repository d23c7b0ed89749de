//! Has those who have settled beside a full goal move up when the game makes room on it. This decides results.
//!
//! That is how a till, a ride or an exit serves its queue. Whoever moves up sets out afresh, and so arrives again.
//!
//! - One *file* moves up for each tile that was left: a neighbour whose way leads there, the one behind it, and so on.
//!   The rest of a crowd stands still.
//! - A gap ends a file, and an outdated arrival field can have an agent settle too soon. So if all have settled again and
//!   none is on the goal, all set out.
//!
//! Only commands make [departures](Departures), and each sends an agent off at most twice, so the world still comes to rest.

use super::Lifecycle;
use crate::AgentId;
use crate::agents::knots::Departures;
use crate::agents::state::Transition;
use crate::agents::store::AgentRecord;
use crate::base::direction::Dirs;
use crate::base::grid::TileIndex;
use crate::routing::{ExitPortal, GoalKey, RouteEnd};

/// An outdated field may lead in a circle.
const LONGEST_FILE_AGENTS: usize = 4096;

/// Notes that a command takes an agent off its tile, or sends it on its way. Call it before the agent changes.
pub(super) fn note_departure(life: &mut Lifecycle<'_>, record: &AgentRecord) {
    if life.rest.is_none() || record.flags().walks() || life.crowd.arena.slot(record.id).is_none() {
        return;
    }
    let (goals, departures) = (&life.routing.goals, &mut life.crowd.knots.departures);
    let is_settled = record.has_settled_at_goal();
    if goals.settled_count > usize::from(is_settled) {
        departures.tiles.push(record.tile_index);
    }
    let is_shared = is_settled && record.followed_route().is_some_and(|route| goals.is_shared(route));
    departures.goals.extend(record.goal().filter(|_| is_shared));
}

/// Moves up the queues behind those who have left since the last tick.
pub(super) fn move_up(life: &mut Lifecycle<'_>) {
    let Departures { tiles, mut goals } = std::mem::take(&mut life.crowd.knots.departures);
    let has_settlers = life.routing.goals.settled_count > 0;
    let mut reopened: Vec<_> =
        tiles.into_iter().filter(|_| has_settlers).filter_map(|left| move_file_up(life, left)).collect();
    reopened.sort_unstable();
    goals.extend(&reopened);
    goals.sort_unstable();
    goals.dedup();
    goals.retain(|&goal| life.routing.goals.has(goal));
    let (busy, mut calm): (_, Vec<_>) = goals.into_iter().partition(|goal| {
        let (walkers, settled) = life.routing.goals.followers(*goal);
        // Those who have just set out count as walkers only when they have their routes.
        walkers > settled || reopened.binary_search(goal).is_ok()
    });
    calm.retain(|&goal| life.routing.goals.followers(goal).1 > 0);
    life.crowd.knots.departures.goals = busy;
    for id in stranded_agents(life, calm) {
        set_out_afresh(life, id);
    }
}

/// Returns the file's goal, if anybody has set out.
fn move_file_up(life: &mut Lifecycle<'_>, left: TileIndex) -> Option<GoalKey> {
    if life.crowd.arena.record_at(left).is_some_and(|successor| successor.has_settled_at_goal()) {
        return None;
    }
    let is_next = |it: &AgentRecord| is_waiting(life, it) && life.is_on_target(it, life.world.grid.tile(left));
    let mut file = vec![next_in_line(life, left, is_next)?];
    let goal = file[0].goal()?;
    // Those who are moving up already are a part of the file.
    let is_in_line = |it: &AgentRecord| it.goal() == Some(goal) && (it.flags().walks() || is_waiting(life, it));
    while file.len() < LONGEST_FILE_AGENTS
        && let Some(next) = next_in_line(life, file[file.len() - 1].tile_index, is_in_line)
    {
        file.push(next);
    }
    file.iter().filter(|it| !it.flags().walks()).for_each(|it| set_out_afresh(life, it.id));
    // It counts their own tiles as taken, and would lead them to the back.
    life.routing.drop_arrival_fields(goal);
    Some(goal)
}

/// Some agent beside a tile, or a link away, whose way leads over that tile.
fn next_in_line(
    life: &Lifecycle<'_>,
    ahead: TileIndex,
    is_wanted: impl Fn(&AgentRecord) -> bool,
) -> Option<AgentRecord> {
    let grid = &life.world.grid;
    let beside = Dirs::STRAIGHT.iter().filter_map(|dir| grid.index_of(grid.tile(ahead).beside(dir)));
    let around = beside.chain(life.world.links.entering(ahead).map(|link| link.from));
    around.filter_map(|tile_index| life.crowd.arena.record_at(tile_index)).filter(is_wanted).find(|it| {
        let way = |route| life.routing.walk(route, &life.navs[it.nav], it.tile_index, RouteEnd::Target).next();
        it.followed_route().and_then(way) == Some(ahead)
    })
}

/// Whether an agent has settled short of its goal. A member of a group has a place of its own instead.
fn is_waiting(life: &Lifecycle<'_>, record: &AgentRecord) -> bool {
    record.has_settled_at_goal() && !life.is_on_target(record, record.tile) && life.group_of(record).is_none()
}

/// Those who have settled at any of these sorted goals, and of whom none is on it. They are in the order of ids.
fn stranded_agents(life: &Lifecycle<'_>, goals: Vec<GoalKey>) -> Vec<AgentId> {
    if goals.is_empty() {
        return Vec::new();
    }
    let (mut waiting, mut is_taken) = (Vec::new(), vec![false; goals.len()]);
    for agents in &life.crowd.arena.clusters {
        for lane in 0..agents.len {
            let index = agents.goal(lane).and_then(|goal| goals.binary_search(&goal).ok());
            if let Some(index) = index.filter(|&index| !is_taken[index] && agents.flags(lane).is_settled()) {
                let record = agents.get(lane);
                if is_waiting(life, &record) { waiting.push((record.id, index)) } else { is_taken[index] = true }
            }
        }
    }
    let mut ids: Vec<_> = waiting.into_iter().filter(|&(_, index)| !is_taken[index]).map(|(id, _)| id).collect();
    ids.sort_unstable();
    ids
}

fn set_out_afresh(life: &mut Lifecycle<'_>, id: AgentId) {
    let tick = life.tick;
    life.change(id, |record| {
        record.since = tick as u32;
        record.apply(Transition::GoalMoved(ExitPortal::NONE));
    });
}
