//! Walks an agent without a goal back to where it stood, if it was pushed far, as down a corridor. It pushes nobody.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::plans;
use super::watch::step_ticks;
use crate::agents::knots::{Plan, PlannedStep};
use crate::agents::lifecycle::Lifecycle;
use crate::agents::store::AgentRecord;
use crate::base::direction::Dirs;
use crate::base::grid::{TileIndex, TileSet};
use crate::rules::RestRules;

/// Those who were pushed are looked at once in so many ticks.
const PERIOD_TICKS: u64 = 4;

/// A search for the way home visits no more tiles than this.
const SEARCHED_TILES: usize = 1024;

/// Starts the walks of those who have been left alone for a while. Says whether anybody may yet set out.
pub(super) fn send_home(life: &mut Lifecycle<'_>, rules: &RestRules, claimed: &mut TileSet) -> bool {
    if !life.tick.is_multiple_of(PERIOD_TICKS) {
        return life.crowd.knots.homes.len() > 0 && life.crowd.knots.stirred_at + 1 >= life.tick;
    }
    let homes: Vec<_> = life.crowd.knots.homes.sorted().into_iter().map(|(&id, &home)| (id, home)).collect();
    let mut has_strays = false;
    for (id, home) in homes {
        let record = life.record(id);
        let steps_alone = life.tick.saturating_sub(record.due.tick()) / u64::from(step_ticks(record.pace));
        let has_strayed = record.tile.manhattan(life.world.grid.tile(home)) >= rules.stray_tiles;
        if steps_alone >= rules.long_wait_steps.into()
            || record.state().pursues_goal() && record.flags().follows_route()
        {
            life.crowd.knots.homes.remove(&id);
        } else if has_strayed {
            has_strays = true;
            let is_ready = steps_alone >= rules.patience_steps.into() && !record.is_planned;
            if is_ready && life.crowd.knots.debt < rules.units_per_tick {
                let (plan, units) = way_home(life, &record, home, claimed);
                life.crowd.knots.debt += units;
                plan.into_iter().for_each(|plan| plans::start(life, plan, claimed));
            }
        }
    }
    has_strays
}

/// A walk over vacant tiles to `home` or beside it, and the work units that the search took.
fn way_home(life: &Lifecycle<'_>, record: &AgentRecord, home: TileIndex, claimed: &TileSet) -> (Option<Plan>, u32) {
    let (nav, arena) = (&life.navs[record.nav], &life.crowd.arena);
    let is_vacant = |anchor: TileIndex| {
        let mut body = nav.grid.body(anchor, record.size);
        nav.stands(anchor)
            && body.all(|tile| !claimed.contains(tile) && arena.occupant(tile).is_none_or(|it| it == record.id))
    };
    let near_enough = u32::from(!is_vacant(home));
    let remaining = |anchor: TileIndex| nav.grid.tile(anchor).manhattan(nav.grid.tile(home));
    let mut open = BinaryHeap::from([Reverse((0, 0, record.tile_index, 0))]);
    let mut came_from = FxHashMap::from_iter([(record.tile_index, record.tile_index)]);
    while let Some(Reverse((_, _, at, steps))) = open.pop().filter(|_| came_from.len() < SEARCHED_TILES) {
        if remaining(at) <= near_enough {
            let step_onto = |to: TileIndex| {
                Some(PlannedStep { agent: record.id, from: came_from[&to], to }).filter(|it| it.from != to)
            };
            let mut plan: Plan = std::iter::successors(step_onto(at), |step| step_onto(step.from)).collect();
            plan.reverse();
            return (Some(plan), 4 * came_from.len() as u32);
        }
        let beside = (nav.steps(at) & Dirs::STRAIGHT).iter().map(|dir| nav.grid.step(at, dir));
        for next in beside.chain(nav.two_way_landings(at)) {
            if !came_from.contains_key(&next) && is_vacant(next) {
                came_from.insert(next, at);
                open.push(Reverse((steps + 1 + remaining(next), remaining(next), next, steps + 1)));
            }
        }
    }
    (None, 4 * came_from.len() as u32)
}
