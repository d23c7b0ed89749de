//! Takes the steps of joint plans, before anybody else has a turn. This decides results.
//!
//! A plan is legal one step at a time. It stays so if each tile sees its visitors in that order, so every step is taken
//! as soon as its agent is ready and no earlier one needs its tiles. This is the action dependency graph of Hönig,
//! Kiesel, Tinka, Durham and Ayanian (2019). The tiles that a plan has yet to enter are claimed, so it runs to its end.

use super::chain::Attempt;
use super::pibt::{Arbiter, Policy};
use crate::agents::description::Time;
use crate::agents::knots::PlannedStep;
use crate::base::direction::Dir;
use crate::base::grid::TileSet;
use crate::base::slot::Slot;
use crate::movement::proposals::MoveDecision;

/// `slots` has the agent of each step of each plan.
pub(super) fn take_steps<P: Policy>(arbiter: &mut Arbiter<'_, P>, slots: &[Slot]) {
    let table = arbiter.table;
    let (scene, proposals) = (&table.scene, table.proposals);
    let (mut needed, mut later) = (TileSet::default(), Vec::new());
    for (&PlannedStep { from, to, .. }, &slot) in scene.crowd.knots.plans.iter().flatten().zip(slots) {
        let ((agents, lane), decision) = (scene.agent(slot), proposals.decision(slot));
        let body = scene.grid.body(to, agents.size[lane]);
        if decision != MoveDecision::PLANNED && !decision.has_moved() {
            proposals.disturb(slot);
            let step = scene.nav(slot).all_steps(from).iter().find(|&dir| scene.grid.step(from, dir) == to);
            let is_ready = agents.due[lane] < Time::of_tick(scene.tick + 1) && scene.can_step(agents, lane);
            let is_taken = |tile| needed.contains(tile) || table.occupancy.get(tile).is_some_and(|other| other != slot);
            let is_crossing = |dir: Dir| dir.is_diagonal() && table.crosses_a_diagonal(from, dir);
            if is_ready && !body.clone().any(is_taken) && !step.is_some_and(is_crossing) {
                arbiter.put_body(slot, Attempt { step, target: to });
                continue;
            }
            scene.grid.body(from, agents.size[lane]).for_each(|tile| table.reserve(slot, tile, MoveDecision::PLANNED));
        }
        later.extend(body.filter(|&tile| needed.insert(tile)).map(|tile| (slot, tile)));
    }
    later.into_iter().for_each(|(slot, tile)| arbiter.claim(slot, tile));
}
