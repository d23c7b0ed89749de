//! A dense crowd on endless errands among aisles and streets, where lanes form and district fields replace tables.

use throng::{Agent, Event, Goal, Map, Moves, Rect, Rules, Simulation, Terrain};

use super::streets::fill;
use super::town::floor;
use super::{Digest, Script, build};
use crate::dice::Dice;

pub(super) struct Warehouse;

impl Script for Warehouse {
    fn start(&self, rules: Rules, dice: &mut Dice) -> Simulation {
        let mut map = Map::new(330, 150, 1).expect("the size is within the limits");
        // The aisles of each hall are a tile wider than those of the hall before, and shelves of several lengths line them.
        for (hall, aisle) in (0..5).zip(1..) {
            for (row, y) in (0..).zip((8..140).step_by(2 + aisle)) {
                for x in (hall * 62 + 10..hall * 62 + 60).step_by(12) {
                    fill(&mut map, Rect::new((x, y), (x + 10 - row / 6 % 7, y + 1)), Terrain::WALL);
                }
            }
        }
        let mut sim = build(rules, Simulation::builder_for(&map).moves(Moves::Four));
        let robots: Vec<_> =
            (0..6_000).map(|_| Agent::near(floor(&sim, dice)).order(Goal::tile(floor(&sim, dice)))).collect();
        sim.spawn_all(robots).expect("there is room");
        sim
    }

    fn direct(&self, sim: &mut Simulation, dice: &mut Dice, outcomes: &mut Digest) {
        let arrivals = sim.events().iter().filter(|event| matches!(event, Event::Arrived { .. }));
        let errands: Vec<_> = arrivals.map(|event| (event.agent(), Goal::tile(floor(sim, dice)))).collect();
        sim.order_all(errands).expect("the agents exist");
        if dice.percent(3) {
            outcomes.add(&sim.block(floor(sim, dice)).is_ok());
        }
        // So large a budget buys each robot a field of its own.
        if sim.tick() == 500 {
            sim.set_route_budget(10_000).expect("it is above zero");
        }
    }
}
