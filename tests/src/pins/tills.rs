//! Tills that serve their queues, while escorts of several sizes follow patrols past them.

use throng::{Agent, Command, Edit, Goal, Occupied, Order, Rules, Simulation, Speed, Tile};

use super::streets::streets;
use super::town::floor;
use super::{Digest, Script, build};
use crate::dice::Dice;

/// Each lies where lots meet, and so in the open.
const TILLS: [Tile; 3] = [Tile::new(27, 54, 0), Tile::new(108, 81, 0), Tile::new(111, 81, 0)];

pub(super) struct Tills;

impl Script for Tills {
    fn start(&self, rules: Rules, dice: &mut Dice) -> Simulation {
        let mut sim = build(rules, Simulation::builder_for(&streets(dice, (140, 110, 1))));
        let links: Vec<_> = (0..6).map(|_| Edit::stairs(floor(&sim, dice), floor(&sim, dice), 3)).collect();
        sim.edit(links, Occupied::Evict).expect("they are on the map");
        let goals = [Goal::tile(TILLS[0]), Goal::set([TILLS[1], TILLS[2]]), Goal::tile(TILLS[0]).within(2)];
        let guests: Vec<_> = (0..400).map(|_| Agent::near(floor(&sim, dice)).order(dice.pick(&goals))).collect();
        sim.spawn_all(guests).expect("there is room");
        for escorts in (1..10).cycle().take(36) {
            let (at, speed) = (floor(&sim, dice), Speed::ratio(1, 2).expect("the speed is valid"));
            let round = Order::Patrol([floor(&sim, dice), at].map(|tile| Goal::tile(tile).into()).into());
            let leader = sim.spawn(Agent::near(at).speed(speed).order(round)).expect("there is room");
            let escort = Agent::near(at).order(Goal::agent(leader).within(dice.pick(&[1, 2])));
            sim.spawn_all(vec![escort; escorts]).expect("there is room");
        }
        sim
    }

    fn direct(&self, sim: &mut Simulation, dice: &mut Dice, outcomes: &mut Digest) {
        let Some(agent) = sim.agent_at(dice.pick(&TILLS)).expect("it is on the map").filter(|_| dice.percent(50))
        else {
            return;
        };
        let command = match dice.within(0..4) {
            0 => Command::Despawn(vec![agent]),
            1 => Command::Park(agent),
            2 => Command::Order(vec![(agent, Order::Hold)]),
            _ => Command::Order(vec![(agent, Goal::tile(floor(sim, dice)).into())]),
        };
        outcomes.add(&sim.apply(command));
    }
}
