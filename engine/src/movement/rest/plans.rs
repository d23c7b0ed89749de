//! Starts joint plans, and ends them. Arbitration takes their steps.

use rustc_hash::FxHashMap;

use crate::AgentId;
use crate::agents::knots::{Plan, PlannedStep};
use crate::agents::lifecycle::Lifecycle;
use crate::base::direction::Dirs;
use crate::base::grid::{TileIndex, TileSet};
use crate::movement::one_way;

/// Binds the agents of a plan to it, and adds the tiles that it enters to `claimed`.
pub(super) fn start(life: &mut Lifecycle<'_>, plan: Plan, claimed: &mut TileSet) {
    for step in &plan {
        life.change(step.agent, |record| record.is_planned = true);
        claimed.extend(life.world.grid.body(step.to, life.record(step.agent).size));
    }
    life.crowd.knots.plans.push(plan);
}

/// The tiles that plans have yet to enter.
pub(super) fn claimed_tiles(life: &Lifecycle<'_>) -> TileSet {
    let mut claimed = TileSet::default();
    let steps = life.crowd.knots.plans.iter().flatten();
    claimed.extend(steps.flat_map(|step| life.world.grid.body(step.to, life.record(step.agent).size)));
    claimed
}

/// Strikes off the steps that were taken, drops the plans that a command has spoilt, and frees those who are done.
pub(crate) fn review_plans(life: &mut Lifecycle<'_>) {
    if life.crowd.knots.plans.is_empty() {
        return;
    }
    for mut plan in std::mem::take(&mut *life.crowd.knots.plans) {
        let mut members: Vec<AgentId> = plan.iter().map(|step| step.agent).collect();
        members.sort_unstable();
        members.dedup();
        // Where each member will be. One that has left the board is in nobody's way any more.
        let mut anchors = FxHashMap::default();
        plan.retain(|step| {
            let Ok(record) = life.crowd.on_board(step.agent) else { return false };
            anchors.insert(step.agent, record.tile_index).is_some() || record.tile_index != step.to
        });
        if !plan.iter().all(|step| is_still_possible(life, step, &mut anchors)) || !can_begin(life, &plan) {
            plan.clear();
        }
        members.retain(|&id| life.crowd.contains(id) && plan.iter().all(|step| step.agent != id));
        members.into_iter().for_each(|id| life.change(id, |record| (record.is_planned, record.setback) = (false, 0)));
        life.crowd.knots.plans.extend(Some(plan).filter(|plan| !plan.is_empty()));
    }
}

/// Whether a step's agent is still bound to the plan, comes to its start, and finds no wall or stranger at its end.
fn is_still_possible(life: &Lifecycle<'_>, step: &PlannedStep, anchors: &mut FxHashMap<AgentId, TileIndex>) -> bool {
    let (record, PlannedStep { agent, from, to }) = (life.record(step.agent), *step);
    let nav = &life.navs[record.nav];
    let is_among = |steps: Dirs| steps.iter().any(|dir| nav.grid.step(from, dir) == to);
    let is_step = is_among(nav.steps(from))
        || (is_among(nav.one_way_steps(from)) && !one_way::strands(life.routing, life.navs, &record, (from, to)));
    let mut others = nav.grid.body(to, record.size).filter_map(|tile| life.crowd.arena.occupant(tile));
    record.is_planned
        && !record.flags().flies()
        && anchors.insert(agent, to) == Some(from)
        && (is_step || (nav.links.cost(from, to).is_some() && nav.stands(to)))
        && others.all(|other| anchors.contains_key(&other))
}

/// Whether nobody is in the way of the first step. Each plan then ends, whatever a snapshot held.
fn can_begin(life: &Lifecycle<'_>, plan: &Plan) -> bool {
    plan.first().is_none_or(|step| {
        let mut body = life.world.grid.body(step.to, life.record(step.agent).size);
        body.all(|tile| life.crowd.arena.occupant(tile).is_none_or(|other| other == step.agent))
    })
}
