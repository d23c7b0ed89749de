//! Plays `script.txt`, which describes itself.

use std::collections::BTreeMap;

use throng::{Agent, AgentId, Edit, Event, Goal, Occupied, Order, Placement, Rect, Simulation, Team};
use throng_primitives::random::Lcg;

use crate::Game;

/// What must be the same however the script is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    /// After the last tick.
    pub state_hash: u64,
    /// How many were reported.
    pub arrivals: usize,
}

/// What is done up to and including one `step`.
#[derive(Default)]
struct Turn {
    edits: Vec<Vec<Edit>>,
    deeds: Vec<(u32, Deed)>,
    ticks: i32,
}

#[derive(Clone)]
enum Deed {
    Destroy,
    Park,
    Unpark,
    Spawn(Agent),
    Goal(Goal),
    Stop,
}

fn parse() -> (Simulation, Vec<Turn>) {
    let (mut sim, mut turns, mut turn, mut next_unit) = (None, Vec::new(), Turn::default(), 0..);
    for line in include_str!("../script.txt").lines().filter(|line| !line.starts_with('#')) {
        let (word, numbers) = line.split_once(' ').expect("a word and numbers");
        let numbers: Vec<i32> = numbers.split(' ').map(|number| number.parse().expect("a number")).collect();
        let tiles = || Rect::new((numbers[0], numbers[1]), (numbers[2], numbers[3])).tiles();
        let mut for_units = |deed: Deed| {
            let units = (numbers[0] as u32..numbers[1] as u32).step_by(numbers[2] as usize);
            turn.deeds.extend(units.map(|unit| (unit, deed.clone())));
        };
        match (word, &numbers[..]) {
            ("world", &[width, height, seed]) => {
                sim = Simulation::builder(width as u32, height as u32).seed(seed as u64).build().ok();
            }
            ("block", [_, _, _, _]) => turn.edits.push(tiles().map(Edit::block).collect()),
            ("open", [_, _, _, _]) => turn.edits.push(tiles().map(Edit::open).collect()),
            ("destroy", [_, _, _]) => for_units(Deed::Destroy),
            ("park", [_, _, _]) => for_units(Deed::Park),
            ("unpark", [_, _, _]) => for_units(Deed::Unpark),
            ("spawn", &[_, _, _, _, team]) => {
                turn.deeds.extend(tiles().map(|tile| {
                    (next_unit.next().unwrap(), Deed::Spawn(Agent::near(tile).team(Team::new(team as u8))))
                }))
            }
            ("goal", &[_, _, _, x, y, range]) => for_units(Deed::Goal(Goal::tile((x, y)).within(range as u8))),
            ("stop", [_, _, _]) => for_units(Deed::Stop),
            ("step", &[ticks]) => turns.push(Turn { ticks, ..std::mem::take(&mut turn) }),
            _ => panic!("cannot read `{line}`"),
        }
    }
    (sim.expect("the script has a world"), turns)
}

fn is_arrival(event: &Event) -> bool {
    matches!(event, Event::Arrived { .. })
}

/// Plays it through the plain API, with no seam and no deltas.
pub fn play_plain() -> Ending {
    let ((mut sim, turns), mut arrivals, mut left_from) = (parse(), 0, BTreeMap::new());
    for turn in turns {
        turn.edits.into_iter().for_each(|edits| sim.edit(edits, Occupied::Evict).unwrap());
        for (unit, deed) in turn.deeds {
            let id = AgentId::new(unit);
            match deed {
                Deed::Destroy => sim.despawn(id).unwrap(),
                Deed::Park => {
                    left_from.insert(id, sim.position(id).unwrap());
                    sim.park(id).unwrap();
                }
                Deed::Unpark => _ = sim.place(id, left_from[&id], Placement::Nearest).unwrap(),
                Deed::Spawn(agent) => assert_eq!(sim.spawn(agent), Ok(id)),
                Deed::Goal(goal) => sim.order(id, goal).unwrap(),
                Deed::Stop => sim.order(id, Order::Stop).unwrap(),
            }
        }
        for _ in 0..turn.ticks {
            sim.step();
            arrivals += sim.events().iter().filter(|event| is_arrival(event)).count();
        }
    }
    Ending { state_hash: sim.state_hash(), arrivals }
}

/// Plays it through an adapter. With `rng`, in a shuffled order and among entities that are no agents.
pub fn play<G: Game>(mut rng: Option<Lcg>) -> Ending {
    let (sim, turns) = parse();
    let (mut game, mut arrivals, mut entities, mut scenery) = (G::new(sim), 0, BTreeMap::new(), Vec::new());
    for mut turn in turns {
        turn.edits.into_iter().for_each(|edits| game.sim(|sim| sim.edit(edits, Occupied::Evict).unwrap()));
        if let Some(rng) = &mut rng {
            rng.shuffle(&mut turn.deeds);
            turn.deeds.sort_by_key(|(_, deed)| !matches!(deed, Deed::Spawn(_) | Deed::Destroy));
        }
        for (unit, deed) in turn.deeds {
            match rng.as_mut().map(|rng| rng.below(4)) {
                Some(0) => scenery.push(game.create()),
                Some(1) => scenery.pop().into_iter().for_each(|entity| game.destroy(entity)),
                _ => {}
            }
            match deed {
                Deed::Destroy => game.destroy(entities[&unit]),
                Deed::Park => game.set_parked(entities[&unit], true),
                Deed::Unpark => game.set_parked(entities[&unit], false),
                Deed::Spawn(agent) => _ = entities.insert(unit, game.spawn(agent)),
                Deed::Goal(goal) => game.set_goal(entities[&unit], Some(goal.into())),
                Deed::Stop => game.set_goal(entities[&unit], None),
            }
        }
        for _ in 0..turn.ticks {
            let news = game.step();
            assert_eq!(news.refusals, []);
            arrivals += news.events.iter().filter(|(_, event)| is_arrival(event)).count();
        }
    }
    Ending { state_hash: game.sim(|sim| sim.state_hash()), arrivals }
}
