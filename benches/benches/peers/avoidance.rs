//! A step of a crowd on open ground. This is NOT THE SAME WORK, and the ratio ranks neither method.
//!
//! `dodgy_2d` steers discs in continuous space by ORCA, straight for their goals, and they may overlap. It is handed
//! each one's neighbours for nothing, and computes the same step again and again. throng runs whole ticks on tiles,
//! with routing and pricing, from the same crowd.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use throng::scenario::{Runner, Scenario};
use throng::{AgentId, Executor, Tile};

use crate::race::Races;

const SIDE: usize = 512;
const AGENTS: u32 = 25_000;

/// By then the streams have formed.
const WARM_UP_TICKS: usize = 100;

/// Each disc avoids those that it could meet within two steps, up to the ten nearest, as is usual for ORCA.
const REACH: i32 = 5;
const NEIGHBOURS: usize = 10;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 2.0, obstacle_time_horizon: 1.0 };

pub fn run(races: &mut Races) {
    let (executors, mut runner) = (races.executors(), warm_crowd());
    let (discs, neighbours) = discs(&mut runner);
    let steer = |index: usize| {
        let near: Vec<_> = neighbours[index].iter().map(|&other| Cow::Borrowed(&discs[other])).collect();
        discs[index].compute_avoiding_velocity(&near, &[], discs[index].velocity, 1.0, 1.0, &OPTIONS)
    };

    let mut race = races.start(format!("a step of {AGENTS} agents, NOT THE SAME WORK"));
    race.peer("dodgy_2d, avoidance alone, 1 thread", || executors[0].1.map(discs.len(), steer));
    race.peer("dodgy_2d, avoidance alone, 2 threads", || executors[1].1.map(discs.len(), steer));
    for (name, executor) in executors {
        let mut runner = warm_crowd();
        runner.simulation_mut().set_executor(executor);
        race.ours(name, || runner.step().unwrap());
    }
}

fn warm_crowd() -> Runner {
    let map = format!("{}\n", ".".repeat(SIDE)).repeat(SIDE);
    let scenario = Scenario::parse(&format!("backend = 'cpu'\nagents = {AGENTS}\nmap = '''{map}'''")).unwrap();
    let mut runner = scenario.start_on(Executor::global()).unwrap();
    (0..WARM_UP_TICKS).for_each(|_| runner.step().unwrap());
    runner
}

/// A disc for each agent, with the heading of its next step, and its neighbours. They are listed row by row, so that
/// neighbours are near in memory.
fn discs(runner: &mut Runner) -> (Vec<Agent>, Vec<Vec<usize>>) {
    let position = |runner: &Runner, id| runner.simulation().position(AgentId::new(id)).unwrap();
    let mut agents: Vec<(Tile, u32)> = (0..AGENTS).map(|id| (position(runner, id), id)).collect();
    agents.sort_unstable_by_key(|&(tile, _)| (tile.y, tile.x));
    runner.step().unwrap();

    let point = |tile: Tile| Vec2::new(tile.x as f32, tile.y as f32);
    let disc = |&(tile, id): &(Tile, u32)| {
        let velocity = (point(position(runner, id)) - point(tile)).normalize_or_zero();
        Agent { position: point(tile), velocity, radius: 0.45, avoidance_responsibility: 1.0 }
    };
    let neighbours = |(index, &(tile, _)): (usize, &(Tile, u32))| {
        let [first, end] = [-REACH, REACH + 1].map(|dy| agents.partition_point(|(other, _)| other.y < tile.y + dy));
        let gap = |&other: &usize| (agents[other].0.x - tile.x).pow(2) + (agents[other].0.y - tile.y).pow(2);
        let mut near: Vec<_> = (first..end).filter(|other| *other != index && gap(other) <= REACH * REACH).collect();
        near.sort_by_key(gap);
        near.truncate(NEIGHBOURS);
        near
    };
    (agents.iter().map(disc).collect(), agents.iter().enumerate().map(neighbours).collect())
}
