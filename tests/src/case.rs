//! A scenario as plain data that tests can change, and a refereed run of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use throng::scenario::{OnArrival, Options, Runner, Scenario};
use throng::{AgentId, Backend, Executor, Map, Moves, Simulation, Status, Terrain, Tile};

use crate::referee::{Foul, Profile, Referee};

/// `[x, y]` or `[x, y, z]`.
pub type Place = Vec<i32>;

/// The keys of a scenario file that the referee understands. They are read here by other code than the engine's.
///
/// It displays as such a file.
#[allow(missing_docs, reason = "docs/scenarios.md describes the keys")]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub moves: u8,
    pub ticks: u64,
    pub seed: Option<u64>,
    pub speed: Option<f64>,
    pub on_arrival: Option<String>,
    pub map: Option<String>,
    pub layers: Option<Vec<String>>,
    pub agent: Vec<CaseAgent>,
    pub door: Vec<CaseDoor>,
    pub link: Vec<CaseLink>,
    pub event: Vec<CaseEvent>,
}

#[allow(missing_docs, reason = "docs/scenarios.md describes the keys")]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaseAgent {
    pub at: Place,
    pub goal: Option<Place>,
    pub size: Option<i32>,
    pub keys: Vec<u32>,
    pub team: Option<u8>,
    pub speed: Option<f64>,
    pub hold: bool,
    pub approach: bool,
}

#[allow(missing_docs, reason = "docs/scenarios.md describes the keys")]
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CaseDoor {
    pub at: Place,
    pub key: u32,
}

#[allow(missing_docs, reason = "docs/scenarios.md describes the keys")]
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CaseLink {
    pub from: Place,
    pub to: Place,
}

#[allow(missing_docs, reason = "docs/scenarios.md describes the keys")]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaseEvent {
    pub tick: u64,
    pub block: Vec<Place>,
    pub open: Vec<Place>,
}

/// What happened in a run.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Where each agent ended, or left.
    pub ends: BTreeMap<AgentId, Tile>,
    /// Each agent's statuses as a trace names them, with the tick in which each began.
    pub statuses: BTreeMap<AgentId, Vec<(u64, &'static str)>>,
    /// Every tile that somebody stood on.
    pub visited: BTreeSet<Tile>,
    /// How often somebody changed tiles.
    pub moves: u64,
    /// The last tick in which each did, unless it never has.
    pub last_moves: BTreeMap<AgentId, u64>,
}

impl Outcome {
    /// The last tick in which anybody changed tiles.
    pub fn last_move(&self) -> u64 {
        self.last_moves.values().copied().max().unwrap_or(0)
    }

    fn note(&mut self, tick: u64, agent: AgentId, at: Tile, status: &'static str) {
        if self.ends.insert(agent, at).is_some_and(|before| before != at) {
            self.moves += 1;
            self.last_moves.insert(agent, tick);
        }
        self.visited.insert(at);
        let history = self.statuses.entry(agent).or_default();
        if history.last().is_none_or(|&(_, before)| before != status) {
            history.push((tick, status));
        }
    }
}

impl CaseAgent {
    /// The side of its body.
    pub fn side(&self) -> i32 {
        self.size.unwrap_or(1)
    }
}

impl Case {
    /// The map before any event.
    pub fn terrain(&self) -> Map {
        Map::from_layers(self.map.iter().chain(self.layers.iter().flatten())).expect("the case has a map")
    }

    /// The tiles a tick of one of its agents.
    pub fn speed_of(&self, agent: &CaseAgent) -> f64 {
        agent.speed.or(self.speed).unwrap_or(1.0)
    }

    /// Plays the case through the scenario runner, with a referee watching every tick.
    pub fn play(&self) -> Result<Outcome, Foul> {
        self.play_until(|_| false)
    }

    /// The same, unless `is_over` ends it sooner. That is asked after each tick from 0 on, and may give orders.
    pub fn play_until(&self, mut is_over: impl FnMut(&mut Simulation) -> bool) -> Result<Outcome, Foul> {
        let (mut runner, mut referee, mut outcome) = (self.start(), self.referee(), Outcome::default());
        loop {
            let (sim, tick) = (runner.simulation(), runner.simulation().tick());
            for event in self.event.iter().filter(|event| event.tick == tick) {
                event.block.iter().for_each(|at| referee.set_terrain(tile(at), Terrain::WALL));
                event.open.iter().for_each(|at| referee.set_terrain(tile(at), Terrain::FLOOR));
            }
            let leavers = runner.arrivals().iter().filter(|_| runner.on_arrival() == OnArrival::Leave);
            let leavers: Vec<_> = leavers.map(|arrival| (arrival.agent, arrival.at)).collect();
            referee.watch(sim, &leavers)?;
            for (&agent, &at) in referee.frame() {
                outcome.note(tick, agent, at, name(sim.status(agent).expect("the agent is in a cluster")));
            }
            leavers.into_iter().for_each(|(agent, at)| outcome.note(tick, agent, at, "gone"));
            if is_over(runner.simulation_mut()) || runner.ending().is_some() {
                return Ok(outcome);
            }
            runner.step().expect("the case's events are possible");
        }
    }

    fn start(&self) -> Runner {
        let mut options = Options::default();
        options.backend = Some(Backend::Cpu);
        let text = self.to_string();
        let scenario = Scenario::parse(&text).and_then(|scenario| scenario.with(options).start_on(Executor::serial()));
        scenario.unwrap_or_else(|error| panic!("{error} in\n{text}"))
    }

    fn referee(&self) -> Referee {
        let mut referee = Referee::new(self.terrain(), if self.moves == 4 { Moves::Four } else { Moves::Eight });
        self.door.iter().for_each(|door| referee.add_door(tile(&door.at), door.key));
        self.link.iter().for_each(|link| referee.add_link(tile(&link.from), tile(&link.to)));
        for (id, agent) in (0..).zip(&self.agent) {
            let (size, speed) = (agent.side(), self.speed_of(agent));
            let (keys, team) = (agent.keys.clone(), agent.team.unwrap_or(0));
            let profile = Profile { size, keys, team, speed, holds: agent.hold, ..Profile::default() };
            referee.admit(AgentId::new(id), tile(&agent.at), profile);
        }
        referee
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (key, value) in toml::Table::try_from(self).expect("a case can be written as TOML") {
            let Some(items) = value.as_array() else {
                writeln!(f, "{key} = {value}")?;
                continue;
            };
            writeln!(f, "{key} = [")?;
            items.iter().try_for_each(|item| writeln!(f, "  {item},"))?;
            writeln!(f, "]")?;
        }
        Ok(())
    }
}

/// The tile that a place names.
pub fn tile(place: &[i32]) -> Tile {
    Tile::new(place[0], place[1], place.get(2).copied().unwrap_or(0))
}

/// The place that names a tile.
pub fn place(tile: Tile) -> Place {
    vec![tile.x, tile.y, tile.z]
}

/// The Manhattan distance, in which a layer counts as a tile.
pub fn manhattan(a: Tile, b: Tile) -> i32 {
    (a.x - b.x).abs() + (a.y - b.y).abs() + (a.z - b.z).abs()
}

fn name(status: Status) -> &'static str {
    match status {
        Status::Moving => "moving",
        Status::Blocked => "blocked",
        Status::Arrived => "arrived",
        Status::Unreachable => "unreachable",
        _ => "idle",
    }
}
