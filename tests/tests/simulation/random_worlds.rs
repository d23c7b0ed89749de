//! Seeded worlds: the rules hold whatever the game does, statuses tell the truth, and everybody gets there.

use std::collections::{BTreeMap, BTreeSet};

use throng::{Agent, AgentId, EventKinds, Goal, Moves, Order, Rect, Rules, Status, Swaps, Tile};
use throng_tests::referee::Profile;

use crate::chaos::Chaos;
use crate::dice::{Dice, for_seeds};
use crate::stage::{BLOCK, OPEN, Stage, Work, builder, sized};

#[test]
fn small_worlds_break_no_rule() {
    let mut reported = EventKinds::empty();
    for_seeds(20, |dice| reported.extend(Chaos::small(dice).stage.events.iter().map(throng::Event::kind)));
    for_seeds(12, |dice| reported.extend(Chaos::war(dice).stage.events.iter().map(throng::Event::kind)));
    assert_eq!(reported, EventKinds::all() - EventKinds::MOVED, "the games are too tame");
}

#[test]
fn worlds_of_many_blocks_break_no_rule() {
    for_seeds(2, |dice| drop(Chaos::large(dice)));
}

#[test]
fn small_worlds_with_fences_break_no_rule() {
    for_seeds(15, |dice| drop(Chaos::fenced(dice)));
}

#[test]
fn worlds_of_many_blocks_with_fences_break_no_rule() {
    for_seeds(1, |dice| drop(Chaos::large_and_fenced(dice)));
}

#[test]
fn unreachable_and_blocked_agree_with_a_plain_flood() {
    [Rules::V1, Rules::V2].into_iter().for_each(compare_statuses_with_a_flood);
}

fn compare_statuses_with_a_flood(rules: Rules) {
    let mut seen = Vec::new();
    for_seeds(25, |dice| {
        let (size, walls) = ((dice.within(6..40), dice.within(4..12), dice.within(1..3)), dice.within(15..45));
        let map = dice.map(size, walls, 4);
        let mut stage = Stage::with(&map, Swaps::Never, builder(&map).moves(dice.moves()).rules(rules));
        let (bounds, mut goals, mut holders) = (stage.sim.bounds(), BTreeMap::new(), Vec::new());
        for index in 0..16 {
            let profile = Profile { keys: vec![index % 2], flies: index == 7, ..sized(1 + i32::from(index == 9)) };
            let Ok(agent) = stage.try_spawn(&profile, Default::default(), Agent::near(dice.tile(bounds))) else {
                continue;
            };
            if index < 6 { holders.push(agent) } else { goals.extend([(agent, Tile::default())]) }
        }
        let mut barred_waits = BTreeMap::new();
        for _ in 0..60 {
            meddle(&mut stage, dice);
            for &holder in &holders {
                stage.sim.order(holder, if dice.percent(90) { Order::Hold } else { Order::Stop }).unwrap();
            }
            // A new goal every few ticks keeps anybody from waiting so long that it is blocked by a mere jam.
            let tick = stage.tick();
            for (&agent, goal) in goals.iter_mut().filter(|_| tick.is_multiple_of(12)) {
                *goal = dice.tile(bounds);
                stage.sim.order_all([(agent, Order::Stop), (agent, Goal::tile(*goal).into())]).unwrap();
            }
            let holding = holders.iter().filter(|&&holder| stage.status(holder) == Status::Holding);
            let held: BTreeSet<_> = stage.tiles(&holding.copied().collect::<Vec<_>>()).into_iter().collect();
            let expect = |(&agent, goal): (&AgentId, &Tile)| {
                let reaches = |barred| stage.referee.reach(agent, stage.at(agent), barred).contains(goal);
                let status = [(None, Status::Unreachable), (Some(&held), Status::Blocked)];
                (agent, status.into_iter().find(|&(barred, _)| !reaches(barred)).map(|(_, status)| status))
            };
            let expected: Vec<_> = goals.iter().map(expect).collect();
            let had_arrived: Vec<_> = goals.keys().copied().filter(|&it| stage.status(it) == Status::Arrived).collect();
            let before: BTreeMap<_, _> = goals.keys().map(|&agent| (agent, stage.at(agent))).collect();
            stage.step();
            for (agent, expected) in expected {
                // One who has settled by its goal stays so, and a diagonal step may pass between two who hold.
                let has_slipped = expected == Some(Status::Blocked) && stage.sim.moves() == Moves::Eight;
                if stage.status(agent) == Status::Arrived && (had_arrived.contains(&agent) || has_slipped) {
                    continue;
                }
                let status = Some(stage.status(agent)).filter(|it| !matches!(it, Status::Moving | Status::Arrived));
                // Version 2 says blocked only of one who stands, and then within a few ticks, whatever is in its way.
                let expected = match expected {
                    None | Some(Status::Blocked) if rules != Rules::V1 => {
                        let has_stopped = before[&agent] == stage.at(agent);
                        let is_barred =
                            expected.is_some() && stage.sim.moves() == Moves::Four && !tick.is_multiple_of(12);
                        let waits = barred_waits.entry(agent).or_insert(0);
                        *waits = if has_stopped && is_barred { *waits + 1 } else { 0 };
                        if *waits > 9 { expected } else { status.filter(|&it| it == Status::Blocked && has_stopped) }
                    }
                    _ => expected,
                };
                assert_eq!(status, expected, "{agent} to {} in tick {}\n{}", goals[&agent], tick + 1, stage.picture());
                seen.extend(Some(status).filter(|status| !seen.contains(status)));
            }
        }
    });
    assert_eq!(seen.len(), 3);
}

fn meddle(stage: &mut Stage, dice: &mut Dice) {
    let [tile, other] = [(); 2].map(|()| dice.tile(stage.sim.bounds()));
    let door = Work::Door(dice.pick(&[None, Some(0), Some(1)]));
    let work = dice.pick(&[BLOCK, OPEN, OPEN, door, Work::Mark(true), Work::Mark(false), Work::Link(other, Some(1))]);
    let _ = stage.try_edit(&[tile], work, Default::default());
}

/// A world of one to three layers that stairs join, with slow patches.
fn solvable_world(dice: &mut Dice, wall_percent: i32) -> Stage {
    let (size, longest) = ((dice.within(16..45), dice.within(16..40), dice.pick(&[1, 1, 2, 3])), dice.within(1..8));
    let map = dice.map(size, wall_percent, longest);
    let swaps = dice.pick(&[Swaps::Never, Swaps::Never, Swaps::Never, Swaps::InDeadlock, Swaps::Always]);
    let mut stage = Stage::with(&map, swaps, builder(&map).moves(dice.moves()));
    for _ in 0..10 {
        stage.edit(dice.tile(stage.sim.bounds()), Work::Cost(dice.within(1..4) as u8));
    }
    for z in (1..size.2).flat_map(|z| [z; 3]) {
        let top = dice.tile(Rect::new((1, 1, z), (size.0 - 2, size.1 - 2, z)));
        let foot = Tile { z: z - 1, ..top };
        let landings: Vec<_> = Rect::new(foot.offset(-1, -1), top.offset(1, 1)).tiles().collect();
        stage.try_edit(&landings, OPEN, Default::default()).unwrap();
        stage.stairs(foot, top, dice.within(1..3) as u8);
    }
    stage
}

#[test]
fn everybody_ends_on_a_goal_of_its_own() {
    for_seeds(25, |dice| {
        let walls = dice.within(0..22);
        let mut stage = solvable_world(dice, walls);
        let land = stage.mainland(&sized(1));
        let count = (land.len() * dice.within(2..15) as usize / 100).min(120);
        let (starts, goals) = (dice.sample(&land, count + count / 4), dice.sample(&land, count));
        let mut spawn = |at| stage.spawn_as(&Profile { speed: dice.pick(&[1.0, 1.0, 0.5]), ..sized(1) }, Agent::at(at));
        let agents: Vec<_> = starts.into_iter().map(&mut spawn).collect();
        stage.sim.order_all(agents.iter().copied().zip(goals.iter().map(Goal::tile))).unwrap();
        stage.finish(&agents[..count], 3000);
        assert_eq!(stage.tiles(&agents[..count]), goals);
    });
}

#[test]
fn everybody_settles_at_shared_goals() {
    for_seeds(20, |dice| {
        let walls = dice.within(0..18);
        let mut stage = solvable_world(dice, walls);
        let land = stage.mainland(&sized(1));
        let goals: Vec<_> = dice.sample(&land, 3).into_iter().map(Goal::tile).collect();
        let starts = dice.sample(&land, (land.len() / 10).min(120));
        let agents: Vec<_> = starts.into_iter().map(|at| stage.spawn(Agent::at(at).order(dice.pick(&goals)))).collect();
        stage.finish(&agents, 3000);
    });
}

#[test]
fn bodies_of_all_sizes_end_on_goals_of_their_own() {
    for_seeds(25, |dice| {
        let size = (dice.within(24..45), dice.within(24..40), 1);
        let mut stage = Stage::new(&dice.map(size, 2, 5), dice.moves());
        let (mut agents, mut goals, mut claimed) = (Vec::new(), Vec::new(), BTreeSet::new());
        let land = stage.mainland(&sized(4));
        for size in [4, 3, 3, 2, 2, 2, 2].into_iter().chain([1; 25]) {
            let [start, goal] = [(); 2].map(|()| dice.sample(&land, 1)[0]);
            let agent = Agent::at(start).order(Goal::tile(goal));
            if sized(size).body(goal).all(|tile| !claimed.contains(&tile))
                && let Ok(agent) = stage.try_spawn(&sized(size), Default::default(), agent)
            {
                claimed.extend(sized(size).body(goal));
                agents.push(agent);
                goals.push(goal);
            }
        }
        stage.finish(&agents, 2000);
        assert_eq!(stage.tiles(&agents), goals);
    });
}
