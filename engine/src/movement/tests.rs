//! Holds each fast path equal to the plain code beside it, on seeded crowds that are large enough to be cut into
//! blocks.

use super::fast_paths::FastPath;
use crate::base::hash;
use crate::{Agent, Backend, Event, Executor, Goal, Moves, Rect, Simulation, Speed, Team};

/// Two dense crowds change sides among pillars, past idlers and, if `is_mixed`, foes and slow walkers.
///
/// Most share two goals, and so walk by flow fields. Some have a goal of their own nearby, and arrive. Others have one
/// at the far end of a long world, and walk from portal to portal.
fn counterflow(seed: u64, moves: Moves, is_mixed: bool) -> Simulation {
    let builder = Simulation::builder(1500, 100).seed(seed).moves(moves).backend(Backend::Cpu);
    let mut sim = builder.executor(Executor::serial()).build().unwrap();
    for tile in Rect::new((10, 0), (139, 99)).tiles() {
        let percent = |purpose: u64| hash::words([seed, purpose, tile.x as u64, tile.y as u64]) % 100;
        let goal = match percent(0) {
            0 => (1499, tile.y),
            1 => (tile.x + 9, tile.y),
            _ => (if tile.x < 75 { 149 } else { 0 }, 50),
        };
        let walker = Agent::at(tile).order(Goal::tile(goal));
        let agent = match percent(1) {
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
    sim
}

/// The hash and the events of each tick.
fn play(mut sim: Simulation) -> Vec<(u64, Vec<Event>)> {
    let step = |_| {
        sim.step();
        (sim.state_hash(), sim.events().to_vec())
    };
    (0..40).map(step).collect()
}

fn assert_changes_nothing(fast_path: FastPath) {
    let cases = [(Moves::Four, false), (Moves::Four, true), (Moves::Eight, false), (Moves::Eight, true)];
    for (seed, (moves, is_mixed)) in (0..).zip(cases) {
        let history = || play(counterflow(seed, moves, is_mixed));
        let (fast, plain) = (history(), fast_path.without(history));
        let first_difference = fast.iter().zip(&plain).position(|(fast, plain)| fast != plain);
        assert_eq!(first_difference, None, "{moves:?}, mixed: {is_mixed}");
    }
}

#[test]
fn the_vector_proposal_does_what_the_scalar_one_would() {
    assert_changes_nothing(FastPath::VectorProposal);
}

#[test]
fn the_fast_chain_loop_does_what_single_attempts_would() {
    assert_changes_nothing(FastPath::FastChain);
}
