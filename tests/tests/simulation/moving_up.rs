//! A goal that serves a queue, as a till or an exit does.

use throng::{Agent, AgentId, Command, Event, Goal, Order, Rect, Tile};
use throng_tests::referee::Profile;

use crate::dice::for_seeds;
use crate::stage::{BOTH_MOVES, Stage, ascii, floor};

fn despawn(stage: &mut Stage, agent: AgentId) {
    stage.apply(Command::Despawn(vec![agent])).unwrap();
}

#[test]
fn a_winding_queue_closes_up_and_each_is_told_of_its_turn() {
    let map = ascii("....... ######. ....... .###### .......");
    let till = Tile::new(0, 0, 0);
    for (moves, holds) in BOTH_MOVES.into_iter().flat_map(|moves| [(moves, false), (moves, true)]) {
        let mut stage = Stage::new(&map, moves);
        let queue = stage.fill(Rect::new((0, 4), (6, 4)), |agent| agent.order(Goal::tile(till)));
        for left in (1..=queue.len() as i32).rev() {
            stage.settle(100);
            let line = (0..left).map(|x| stage.sim.agent_at((x, 0)).unwrap());
            let line: Option<Vec<_>> = line.collect();
            let first = line.unwrap_or_else(|| panic!("the queue has a gap\n{}", stage.picture()))[0];
            let is_told =
                |event: &Event| matches!(*event, Event::Arrived { agent, in_range: true, .. } if agent == first);
            assert!(stage.events.iter().any(is_told));
            if holds {
                stage.apply(Command::Order(vec![(first, Order::Hold)])).unwrap();
                stage.run(10);
            }
            despawn(&mut stage, first);
        }
    }
}

#[test]
fn only_one_file_of_a_crowd_moves_up() {
    for (moves, side) in BOTH_MOVES.into_iter().flat_map(|moves| [(moves, 10), (moves, 20), (moves, 50)]) {
        let (mut stage, well) = (Stage::new(&floor(120, 90), moves), Tile::new(70, 45, 0));
        let mut crowd = stage.fill(Rect::new((0, 20), (side - 1, side + 19)), |agent| agent.order(Goal::tile(well)));
        stage.settle(1000);
        let first = stage.sim.agent_at(well).unwrap().unwrap();
        despawn(&mut stage, first);
        crowd.retain(|&agent| agent != first);
        let before = stage.tiles(&crowd);
        stage.settle(100);
        let moved = stage.tiles(&crowd).iter().zip(&before).filter(|(now, then)| now != then).count();
        assert!(stage.sim.agent_at(well).unwrap().is_some() && moved <= side as usize, "{moved} of {side}² moved");
    }
}

#[test]
fn tills_serve_everybody_however_they_send_them_off() {
    for_seeds(24, |dice| {
        let mut stage = Stage::new(&dice.map((24, 20, 1), 10, 6), dice.moves());
        let land = stage.mainland(&Profile::default());
        let (till_count, count, period) = (dice.pick(&[1, 1, 2, 8]), dice.within(2..60), dice.pick(&[1, 3, 12]));
        let (tills, way_out) = (dice.sample(&land, till_count), dice.within(0..3));
        for at in dice.sample(&land, count as usize) {
            let profile = Profile { speed: dice.pick(&[1.0, 1.0, 0.5]), ..Profile::default() };
            stage.spawn_as(&profile, Agent::at(at).order(Goal::set(tills.clone())));
        }
        let mut served = Vec::new();
        while served.len() < count as usize {
            assert!(stage.tick() < 4_000, "only {} are served\n{}", served.len(), stage.picture());
            stage.run(period);
            for &till in &tills {
                let Some(agent) = stage.sim.agent_at(till).unwrap().filter(|agent| !served.contains(agent)) else {
                    continue;
                };
                let command = match way_out {
                    0 => Command::Despawn(vec![agent]),
                    1 => Command::Park(agent),
                    _ => Command::Order(vec![(agent, Goal::set(tills.clone()).flee(2).into())]),
                };
                stage.apply(command).unwrap();
                served.push(agent);
            }
            if way_out == 2 {
                let is_off = |&agent: &AgentId| stage.sim.position(agent).is_ok_and(|at| !tills.contains(&at));
                let gone = served.iter().copied().filter(is_off).collect();
                stage.apply(Command::Despawn(gone)).unwrap();
            }
        }
    });
}
