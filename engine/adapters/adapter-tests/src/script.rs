//! Plays `script.txt`, which describes itself.

use std::collections::BTreeMap;

use throng::{Agent, AgentId, Edit, Event, Goal, Occupied, Order, Placement, Rect, Simulation, Team};
use throng_primitives::random::Lcg;

use crate::Game;

/// What must be the same however the script is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScriptOutcome {
    /// After the last tick.
    pub state_hash: u64,
    /// How many were reported.
    pub arrivals: usize,
}

/// What is done up to and including one `step`.
#[derive(Default)]
struct ScriptStep {
    edits: Vec<Vec<Edit>>,
    actions: Vec<(u32, UnitAction)>,
    ticks: i32,
}

#[derive(Clone)]
enum UnitAction {
    Destroy,
    Park,
    Unpark,
    Spawn(Agent),
    Goal(Goal),
    Stop,
}

fn parse() -> (Simulation, Vec<ScriptStep>) {
    let (mut sim, mut steps, mut step, mut next_unit) = (None, Vec::new(), ScriptStep::default(), 0..);
    for line in include_str!("../script.txt").lines().filter(|line| !line.starts_with('#')) {
        let (word, numbers) = line.split_once(' ').expect("a word and numbers");
        let numbers: Vec<i32> = numbers.split(' ').map(|number| number.parse().expect("a number")).collect();
        let tiles = || Rect::new((numbers[0], numbers[1]), (numbers[2], numbers[3])).tiles();
        let mut for_units = |action: UnitAction| {
            let units = (numbers[0] as u32..numbers[1] as u32).step_by(numbers[2] as usize);
            step.actions.extend(units.map(|unit| (unit, action.clone())));
        };
        match (word, &numbers[..]) {
            ("world", &[width, height, seed]) => {
                sim = Simulation::builder(width as u32, height as u32).seed(seed as u64).build().ok();
            }
            ("block", [_, _, _, _]) => step.edits.push(tiles().map(Edit::block).collect()),
            ("open", [_, _, _, _]) => step.edits.push(tiles().map(Edit::open).collect()),
            ("destroy", [_, _, _]) => for_units(UnitAction::Destroy),
            ("park", [_, _, _]) => for_units(UnitAction::Park),
            ("unpark", [_, _, _]) => for_units(UnitAction::Unpark),
            ("spawn", &[_, _, _, _, team]) => step.actions.extend(tiles().map(|tile| {
                (next_unit.next().unwrap(), UnitAction::Spawn(Agent::near(tile).team(Team::new(team as u8))))
            })),
            ("goal", &[_, _, _, x, y, range]) => for_units(UnitAction::Goal(Goal::tile((x, y)).within(range as u8))),
            ("stop", [_, _, _]) => for_units(UnitAction::Stop),
            ("step", &[ticks]) => steps.push(ScriptStep { ticks, ..std::mem::take(&mut step) }),
            _ => panic!("cannot read `{line}`"),
        }
    }
    (sim.expect("the script has a world"), steps)
}

fn is_arrival(event: &Event) -> bool {
    matches!(event, Event::Arrived { .. })
}

/// Plays it through the plain API, with no seam and no deltas.
pub fn play_plain() -> ScriptOutcome {
    let ((mut sim, steps), mut arrivals, mut left_from) = (parse(), 0, BTreeMap::new());
    for step in steps {
        step.edits.into_iter().for_each(|edits| sim.edit(edits, Occupied::Evict).unwrap());
        for (unit, action) in step.actions {
            let id = AgentId::new(unit);
            match action {
                UnitAction::Destroy => sim.despawn(id).unwrap(),
                UnitAction::Park => {
                    left_from.insert(id, sim.position(id).unwrap());
                    sim.park(id).unwrap();
                }
                UnitAction::Unpark => _ = sim.place(id, left_from[&id], Placement::Nearest).unwrap(),
                UnitAction::Spawn(agent) => assert_eq!(sim.spawn(agent), Ok(id)),
                UnitAction::Goal(goal) => sim.order(id, goal).unwrap(),
                UnitAction::Stop => sim.order(id, Order::Stop).unwrap(),
            }
        }
        for _ in 0..step.ticks {
            sim.step();
            arrivals += sim.events().iter().filter(|event| is_arrival(event)).count();
        }
    }
    ScriptOutcome { state_hash: sim.state_hash(), arrivals }
}

/// Plays it through an adapter. With `rng`, in a shuffled order and among entities that are no agents.
pub fn play<G: Game>(mut rng: Option<Lcg>) -> ScriptOutcome {
    let (sim, steps) = parse();
    let (mut game, mut arrivals, mut entities, mut scenery) = (G::new(sim), 0, BTreeMap::new(), Vec::new());
    for mut step in steps {
        step.edits.into_iter().for_each(|edits| game.sim(|sim| sim.edit(edits, Occupied::Evict).unwrap()));
        if let Some(rng) = &mut rng {
            rng.shuffle(&mut step.actions);
            step.actions.sort_by_key(|(_, action)| !matches!(action, UnitAction::Spawn(_) | UnitAction::Destroy));
        }
        for (unit, action) in step.actions {
            match rng.as_mut().map(|rng| rng.below(4)) {
                Some(0) => scenery.push(game.create()),
                Some(1) => scenery.pop().into_iter().for_each(|entity| game.destroy(entity)),
                _ => {}
            }
            match action {
                UnitAction::Destroy => game.destroy(entities[&unit]),
                UnitAction::Park => game.set_parked(entities[&unit], true),
                UnitAction::Unpark => game.set_parked(entities[&unit], false),
                UnitAction::Spawn(agent) => _ = entities.insert(unit, game.spawn(agent)),
                UnitAction::Goal(goal) => game.set_goal(entities[&unit], Some(goal.into())),
                UnitAction::Stop => game.set_goal(entities[&unit], None),
            }
        }
        for _ in 0..step.ticks {
            let news = game.step();
            assert_eq!(news.refusals, []);
            arrivals += news.events.iter().filter(|(_, event)| is_arrival(event)).count();
        }
    }
    ScriptOutcome { state_hash: game.sim(|sim| sim.state_hash()), arrivals }
}
