//! The ordinary stretches of a chain: walkers in the open who push each other, within a block and without swaps.
//!
//! Nearly all pushes are of this kind. This loop does for them just what [`Arbiter::try_next`] would, and is small enough
//! to live in registers.

use multiversion::multiversion;

use super::candidates::Options;
use super::pibt::{Arbiter, Frame, crosses};
use super::yielding::back;
use crate::Rect;
use crate::movement::Scene;
use crate::movement::intent::{Intent, Mood};
use crate::movement::proposals::{Decision, Plans};
use crate::movement::tiling::MARGIN;

impl Arbiter<'_> {
    /// Takes a chain on from its `last` member, until it ends or that member's next option needs care. If it ends, this
    /// says whether it has moved.
    #[inline(always)]
    pub fn run(&mut self, last: &mut Frame) -> Option<bool> {
        #[cfg(test)]
        tests::IS_ON.get().then_some(())?;
        run(&self.scene, &self.plans, self.bounds.as_ref()?, &mut self.workspace.stack, last)
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn run(scene: &Scene<'_>, plans: &Plans<'_>, bounds: &Rect, stack: &mut Vec<Frame>, last: &mut Frame) -> Option<bool> {
    let arena = scene.arena;
    let (occupancy, mut frame) = (&arena.occupancy, *last);
    let mut occupancy_chunk = occupancy.enter(frame.tile_index.chunk());
    // Only the head's tile can be a way back, since the others are taken.
    if let [head] = stack[..] {
        frame.options = frame.options.without(back(plans.decision(head.slot).heading().dir()));
    }
    loop {
        let Intent { nearer, steps, first, team, .. } = frame.intent.unpack();
        let neighbourhood = occupancy.neighbourhood(&arena.grid, occupancy_chunk, frame.tile_index, steps);
        let Some((dir, is_vacant)) = frame.options.pick(neighbourhood, first) else {
            occupancy_chunk.reserve(frame.tile_index, frame.slot);
            plans.decide(frame.slot, Decision::STAYS);
            let Some(pusher) = stack.pop() else { return Some(false) };
            (frame, occupancy_chunk) = (pusher, occupancy.enter(pusher.tile_index.chunk()));
            continue;
        };
        if dir.is_diagonal()
            && (neighbourhood.reserved.has(dir.parts()[0]) | neighbourhood.reserved.has(dir.parts()[1]))
            && crosses(arena, plans, frame.tile_index, dir)
        {
            frame.options.remove(dir);
            continue;
        }
        let target = arena.grid.step(frame.tile_index, dir);
        if target.chunk() != frame.tile_index.chunk() {
            occupancy_chunk = occupancy.enter(target.chunk());
        }
        if is_vacant {
            occupancy_chunk.reserve(target, frame.slot);
            plans.decide(frame.slot, Decision::moved(Some(dir)));
            return Some(true);
        }
        let slot = occupancy_chunk.occupant(target);
        let intent = plans.intent(slot);
        if !plans.decision(slot).has_intent() && plans.is_busy(slot) {
            frame.options.remove(dir);
            occupancy_chunk = occupancy.enter(frame.tile_index.chunk());
            continue;
        }
        if !plans.decision(slot).has_intent()
            || intent.is(!(Mood::IMPATIENT | Mood::HOPELESS))
            || (scene.is_mixed && !scene.teams.may_push(team, intent.unpack().team))
            // A chain starts in its block or beside it.
            || (stack.len() + 2 > MARGIN as usize && !bounds.contains(arena.grid.tile(target)))
        {
            *last = frame;
            return None;
        }
        occupancy_chunk.reserve(target, frame.slot);
        plans.decide(frame.slot, Decision::moved(Some(dir)));
        stack.push(frame);
        let mut options = Options::giving_way(intent, nearer);
        options.remove(dir.opposite());
        frame = Frame { slot, tile_index: target, intent, options };
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use crate::base::hash;
    use crate::{Agent, Backend, Executor, Goal, Moves, Simulation, Speed, Team};

    thread_local! {
        pub(super) static IS_ON: Cell<bool> = const { Cell::new(true) };
    }

    /// Two dense crowds change sides among pillars, past idlers and, if `is_mixed`, foes and slow walkers.
    fn hashes(moves: Moves, is_mixed: bool) -> Vec<u64> {
        let builder = Simulation::builder(150, 100).moves(moves).backend(Backend::Cpu);
        let mut sim = builder.executor(Executor::serial()).build().unwrap();
        for tile in sim.bounds().tiles().filter(|tile| (10..140).contains(&tile.x)) {
            let walker = Agent::at(tile).order(Goal::tile((if tile.x < 75 { 149 } else { 0 }, 50)));
            let agent = match hash::words([tile.x as u64, tile.y as u64]) % 100 {
                0..4 => {
                    sim.block(tile).unwrap();
                    continue;
                }
                4..7 => Agent::at(tile),
                7..10 if is_mixed => walker.team(Team(1)),
                10..14 if is_mixed => walker.speed(Speed::ratio(1, 3).unwrap()),
                7..60 => walker,
                _ => continue,
            };
            sim.spawn(agent).unwrap();
        }
        let step = |_| {
            sim.step();
            sim.state_hash()
        };
        (0..40).map(step).collect()
    }

    #[test]
    fn a_run_does_what_single_tries_would() {
        for (moves, is_mixed) in
            [(Moves::Four, false), (Moves::Four, true), (Moves::Eight, false), (Moves::Eight, true)]
        {
            let [with, without] = [true, false].map(|is_on| {
                IS_ON.set(is_on);
                hashes(moves, is_mixed)
            });
            assert_eq!(with, without, "{moves:?}, mixed: {is_mixed}");
        }
    }
}
