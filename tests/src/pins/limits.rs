//! Scenes on both sides of the limits that an ordinary game seldom reaches.

use throng::{Agent, AgentId, Class, Goal, GoalId, Map, Order, Rect, Rules, Simulation, Terrain, Tile};

use super::streets::fill;
use super::{Digest, Script, build};
use crate::dice::Dice;

/// A room at the west end of each of several dead ends, whose lengths and width are given.
fn dead_ends(rules: Rules, lengths: &[i32], width: i32) -> (Simulation, Vec<Tile>) {
    let longest = lengths.iter().max().expect("there is a dead end");
    let mut map = Map::new(*longest as u32 + 10, lengths.len() as u32 * 8, 1).expect("the size is within the limits");
    let whole = Rect::new((0, 0), (longest + 9, lengths.len() as i32 * 8 - 1));
    fill(&mut map, whole, Terrain::WALL);
    let mouths: Vec<Tile> = (0..lengths.len() as i32).map(|row| Tile::new(8, row * 8 + 3, 0)).collect();
    for (&mouth, length) in mouths.iter().zip(lengths) {
        fill(&mut map, Rect::new(mouth.offset(-7, -3), mouth.offset(-1, 3)), Terrain::FLOOR);
        fill(&mut map, Rect::new(mouth, mouth.offset(length - 1, width - 1)), Terrain::FLOOR);
    }
    (build(rules, Simulation::builder_for(&map)), mouths)
}

/// Somebody wants the far end of a dead end from which another comes out. A pusher looks only so far ahead.
pub(super) struct LongCorridors;

impl Script for LongCorridors {
    fn start(&self, rules: Rules, _: &mut Dice) -> Simulation {
        let lengths = [4094, 4095, 4096, 4097, 4098, 4099];
        let (mut sim, mouths) = dead_ends(rules, &lengths, 1);
        for (mouth, length) in mouths.into_iter().zip(lengths) {
            let pusher = Agent::at(mouth.offset(-1, 0)).order(Goal::tile(mouth.offset(length - 1, 0)));
            sim.spawn_all([pusher, Agent::at(mouth).order(Goal::tile(mouth.offset(-6, 0)))]).expect("there is room");
        }
        sim
    }
}

/// A large body walks into a row of idle ones. It can push only so many.
pub(super) struct RowsOfBodies;

impl Script for RowsOfBodies {
    fn start(&self, rules: Rules, _: &mut Dice) -> Simulation {
        let (mut sim, mouths) = dead_ends(rules, &[80; 6], 2);
        let large = sim.add_class(Class::new().size(2)).expect("the class is valid");
        for (mouth, count) in mouths.into_iter().zip(14..) {
            let row = (1..=count).map(|place| Agent::at(mouth.offset(place * 2, 0)).class(large));
            let pusher = Agent::at(mouth).class(large).order(Goal::tile(mouth.offset(20, 0)));
            sim.spawn_all(row.chain([pusher])).expect("there is room");
        }
        sim
    }
}

/// Pairs wait behind shut doors for about as long as time on the way counts, and then each contests one tile.
pub(super) struct LongWaits;

impl LongWaits {
    const PAIRS: i32 = 10;
    const OPENING_TICK: u64 = 65_540;
}

impl Script for LongWaits {
    fn start(&self, rules: Rules, _: &mut Dice) -> Simulation {
        let map = Map::from_ascii(&[".#.\n#.#\n#.#\n###"; Self::PAIRS as usize].join("\n")).expect("the map is valid");
        let mut sim = build(rules, Simulation::builder_for(&map));
        let agents = (0..Self::PAIRS).flat_map(|pair| [0, 2].map(|x| Agent::at((x, pair * 4))));
        sim.spawn_all(agents).expect("there is room");
        sim
    }

    fn direct(&self, sim: &mut Simulation, _: &mut Dice, _: &mut Digest) {
        for pair in 0..Self::PAIRS {
            // The higher id sets out a tick sooner, so that time and id disagree.
            for (agent, tick) in [(pair * 2 + 1, pair + 1), (pair * 2, pair + 2)] {
                if sim.tick() == tick as u64 {
                    sim.order(AgentId::new(agent as u32), Goal::tile((1, pair * 4 + 2))).expect("the agent exists");
                }
            }
            if sim.tick() == Self::OPENING_TICK {
                sim.open((1, pair * 4)).expect("it is on the map");
            }
        }
    }
}

/// Crowds are spawned against walls of several lengths. The tiles behind a wall count as near once the way round does.
pub(super) struct Detours;

impl Script for Detours {
    fn start(&self, rules: Rules, _: &mut Dice) -> Simulation {
        let mut map = Map::new(200, 64, 1).expect("the size is within the limits");
        let gates = [20, 60, 100, 140, 180].map(|x| Tile::new(x, 32, 0));
        for (gate, reach) in gates.into_iter().zip([2, 17, 18, 19, 22]) {
            fill(&mut map, Rect::new(gate.offset(1, -reach), gate.offset(1, reach)), Terrain::WALL);
        }
        let mut sim = build(rules, Simulation::builder_for(&map));
        sim.spawn_all(gates.into_iter().flat_map(|gate| vec![Agent::near(gate); 100])).expect("there is room");
        sim
    }
}

/// A file passes over a tile on which the game reports a crowd, until its price can rise no further.
pub(super) struct DearestTile;

impl Script for DearestTile {
    fn start(&self, rules: Rules, _: &mut Dice) -> Simulation {
        let mut sim = build(rules, Simulation::builder(120, 1));
        let file = (0..60).map(|x| Agent::at((x, 0)).order(Goal::tile((x + 60, 0))));
        sim.spawn_all(file).expect("there is room");
        sim
    }

    fn direct(&self, sim: &mut Simulation, _: &mut Dice, _: &mut Digest) {
        sim.add_congestion([(Tile::new(60, 0, 0), 63)]).expect("it is on the map");
    }
}

/// A packed hall with doors in it, where chains of pushes are as long as they may be. Agents of all priorities set out
/// in every tick, so contests are as close as they can be.
pub(super) struct Crush {
    /// Prices change from those of a small world to those of a large one between 256 and 512.
    pub length: i32,
}

impl Crush {
    const AGENTS: i32 = 4_400;
}

impl Script for Crush {
    fn start(&self, rules: Rules, dice: &mut Dice) -> Simulation {
        let mut map = Map::new(self.length as u32, 21, 1).expect("the size is within the limits");
        for tile in Rect::new((0, 0), (self.length - 1, 20)).tiles().filter(|tile| tile.x % 16 == 9 && tile.y % 2 == 0)
        {
            fill(&mut map, Rect::new(tile, tile), Terrain::WALL);
        }
        let mut sim = build(rules, Simulation::builder_for(&map));
        for x in [0, self.length - 1] {
            sim.add_goal(Goal::rect(Rect::new((x, 0), (x, 20)))).expect("the goal is on the map");
        }
        for _ in 0..Self::AGENTS {
            let agent = Agent::near(dice.tile(sim.bounds())).priority(dice.pick(&[0, 0, 1]));
            sim.spawn(agent.order(GoalId::new(dice.within(0..2) as u32))).expect("there is room");
        }
        sim
    }

    fn direct(&self, sim: &mut Simulation, dice: &mut Dice, _: &mut Digest) {
        for _ in 0..20 {
            let agent = AgentId::new(dice.within(0..Self::AGENTS) as u32);
            let further_end = u32::from(sim.position(agent).expect("it is on the board").x < self.length / 2);
            sim.order_all([(agent, Order::Stop), (agent, GoalId::new(further_end).into())]).expect("both exist");
        }
    }
}

/// More agents get an order at once than one tick gives routes to, and then more than a few such ticks do.
pub(super) struct Muster;

impl Script for Muster {
    fn start(&self, rules: Rules, _: &mut Dice) -> Simulation {
        let mut sim = build(rules, Simulation::builder(700, 320));
        let agents = sim.bounds().tiles().filter(|tile| (tile.x + tile.y) % 2 == 0).map(Agent::at);
        sim.spawn_all(agents.collect::<Vec<_>>()).expect("there is room");
        sim
    }

    fn direct(&self, sim: &mut Simulation, dice: &mut Dice, _: &mut Digest) {
        let count = match sim.tick() {
            2 => 40_000,
            15 => sim.agent_count() as u32,
            _ => return,
        };
        let goal = Goal::tile(dice.tile(sim.bounds())).within(20);
        sim.order_all((0..count).map(|id| (AgentId::new(id), goal.clone()))).expect("the agents exist");
    }
}
