//! A simulation with a referee beside it, which keeps all events and commands.

use std::collections::BTreeSet;

use throng::{
    Agent, AgentId, Backend, Builder, Class, ClassId, Command, Edit, Error, Event, EventKinds, Executor, Key, Map,
    Moves, Occupied, Outcome, Rect, Simulation, Speed, Status, Swaps, Terrain, Tile,
};
pub use throng_tests::gpu::has_gpu;
use throng_tests::referee::{Frame, Profile, Referee};

pub const BOTH_MOVES: [Moves; 2] = [Moves::Four, Moves::Eight];

/// An edit, in a form that the referee can be told too.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    Terrain(Terrain),
    Cost(u8),
    Door(Option<u32>),
    Link(Tile, Option<u8>),
    Mark(bool),
    /// Whether the step to the neighbour at this offset is barred, and the step back. None leaves one as it is.
    Fence((i32, i32), [Option<bool>; 2]),
}

pub const BLOCK: Work = Work::Terrain(Terrain::WALL);
pub const SIDES: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
pub const ONE_WAY: [Option<bool>; 2] = [Some(true), None];
pub const THIN_WALL: [Option<bool>; 2] = [Some(true); 2];
pub const OPEN: Work = Work::Terrain(Terrain::FLOOR);

/// A command, the tick after which it was given, and whether it was accepted.
pub type Line = (u64, Command, bool);

pub struct Stage {
    /// Agents must be spawned, and the terrain edited, through the stage.
    pub sim: Simulation,
    pub referee: Referee,
    /// All but moves.
    pub events: Vec<Event>,
    /// The most moves in one tick.
    pub peak_moves: usize,
    pub script: Vec<Line>,
    classes: Vec<(Class, ClassId)>,
    /// Those whom evictions have moved since the last tick, and from where to where.
    displaced: BTreeSet<(AgentId, Tile, Tile)>,
}

pub fn floor(width: u32, height: u32) -> Map {
    Map::new(width, height, 1).unwrap()
}

/// A map from rows that white space separates.
pub fn ascii(rows: &str) -> Map {
    Map::from_ascii(&rows.split_whitespace().collect::<Vec<_>>().join("\n")).unwrap()
}

/// A builder that loads no driver and starts no thread.
pub fn builder(map: &Map) -> Builder<'_> {
    Simulation::builder_for(map).backend(Backend::Cpu).executor(Executor::serial())
}

pub fn sized(size: i32) -> Profile {
    Profile { size, ..Profile::default() }
}

/// Who has changed tiles, and from where to where. Both frames must have the same agents.
pub fn moves_between(before: &Frame, after: &Frame) -> impl Iterator<Item = (AgentId, Tile, Tile)> {
    let all = before.iter().zip(after.values()).map(|((&agent, &from), &to)| (agent, from, to));
    all.filter(|(_, from, to)| from != to)
}

impl Stage {
    pub fn new(map: &Map, moves: Moves) -> Stage {
        Stage::with(map, Swaps::Never, builder(map).moves(moves))
    }

    /// `builder` must be on `map`.
    pub fn with(map: &Map, swaps: Swaps, builder: Builder<'_>) -> Stage {
        let sim = builder.swaps(swaps).build().unwrap();
        let mut referee = Referee::new(map.clone(), sim.moves());
        if swaps != Swaps::Never {
            referee.allow_swaps();
        }
        let (events, script, classes) = (Vec::new(), Vec::new(), Vec::new());
        Stage { sim, referee, events, peak_moves: 0, script, classes, displaced: BTreeSet::new() }
    }

    pub fn apply(&mut self, command: Command) -> Result<Outcome, Error> {
        let outcome = self.sim.apply(command.clone());
        self.script.push((self.sim.tick(), command.clone(), outcome.is_ok()));
        match (command, &outcome) {
            (Command::Teleport(agent, ..) | Command::Place(agent, ..), Ok(Outcome::Tile(at))) => self.admit(agent, *at),
            (Command::SetKeys(agent, keys), Ok(_)) => {
                self.referee.profile(agent).keys = keys.iter().map(|key| key.get()).collect();
                let at = self.sim.position(agent).ok().filter(|at| self.referee.frame().get(&agent) != Some(at));
                at.inspect(|&at| self.admit(agent, at));
                self.judge_evictions();
            }
            (Command::SetPushing(pusher, pushed, may_push), Ok(_)) => {
                self.referee.set_pushing(pusher.get(), pushed.get(), may_push);
            }
            (Command::SetSpeed(agent, speed), Ok(_)) => self.referee.profile(agent).speed = speed.tiles_per_tick(),
            (Command::Park(agent), Ok(_)) => self.referee.dismiss(agent),
            (Command::Despawn(agents), Ok(_)) => agents.iter().for_each(|&agent| self.referee.dismiss(agent)),
            _ => {}
        }
        outcome
    }

    fn admit(&mut self, agent: AgentId, at: Tile) {
        let profile = self.referee.profile(agent).clone();
        self.referee.admit(agent, at, profile);
    }

    pub fn spawn(&mut self, agent: Agent) -> AgentId {
        self.spawn_as(&Profile::default(), agent)
    }

    pub fn spawn_as(&mut self, profile: &Profile, agent: Agent) -> AgentId {
        self.try_spawn(profile, Class::new(), agent).unwrap()
    }

    /// One agent on each tile of `area`.
    pub fn fill(&mut self, area: Rect, dress: impl Fn(Agent) -> Agent) -> Vec<AgentId> {
        area.tiles().map(|tile| self.spawn(dress(Agent::at(tile)))).collect()
    }

    /// Spawns an agent whose class is `base` with what the profile adds.
    pub fn try_spawn(&mut self, profile: &Profile, base: Class, agent: Agent) -> Result<AgentId, Error> {
        let base = if profile.flies { base.non_colliding() } else { base }.size(profile.size as u8);
        let class = profile.footings.iter().fold(base, |class, &(terrain, cost)| match cost {
            Some(cost) => class.cost(terrain, cost),
            None => class.impassable(terrain),
        });
        let agent = agent.class(self.class(class)).keys(profile.keys.iter().copied().map(Key::new));
        let agent = agent.speed(Speed::from_tiles_per_tick(profile.speed)?);
        let Outcome::Agents(ids) = self.apply(Command::Spawn(vec![agent]))? else { panic!("a spawn makes agents") };
        let at = self.sim.position(ids[0]).ok();
        self.referee.admit(ids[0], at.unwrap_or_default(), profile.clone());
        if at.is_none() {
            self.referee.dismiss(ids[0]);
        }
        Ok(ids[0])
    }

    fn class(&mut self, class: Class) -> ClassId {
        if let Some(&(_, id)) = self.classes.iter().find(|(other, _)| *other == class) {
            return id;
        }
        let Ok(Outcome::Class(id)) = self.apply(Command::AddClass(class.clone())) else { panic!("the class is valid") };
        self.classes.push((class, id));
        id
    }

    pub fn edit(&mut self, tile: impl Into<Tile>, work: Work) {
        self.try_edit(&[tile.into()], work, Occupied::Evict).unwrap();
    }

    pub fn stairs(&mut self, a: impl Into<Tile>, b: impl Into<Tile>, cost: u8) {
        let (a, b) = (a.into(), b.into());
        self.edit(a, Work::Link(b, Some(cost)));
        self.edit(b, Work::Link(a, Some(cost)));
    }

    /// Does the same to all of these tiles, and judges the evictions.
    pub fn try_edit(&mut self, tiles: &[Tile], work: Work, occupied: Occupied) -> Result<(), Error> {
        let edit = |&at: &Tile| match work {
            Work::Terrain(terrain) => Edit::terrain(at, terrain),
            Work::Cost(cost) => Edit::cost(at, cost),
            Work::Door(key) => key.map_or(Edit::remove_door(at), |key| Edit::door(at, Key::new(key))),
            Work::Link(to, cost) => cost.map_or(Edit::remove_link(at, to), |cost| Edit::slow_link(at, to, cost)),
            Work::Mark(is_marked) => Edit::mark(at, is_marked),
            Work::Fence((dx, dy), bars) => match bars {
                ONE_WAY => Edit::fence(at, at.offset(dx, dy)),
                THIN_WALL if at.x % 3 == 0 => Edit::window(at, at.offset(dx, dy)),
                THIN_WALL => Edit::thin_wall(at, at.offset(dx, dy)),
                [Some(false), None] => Edit::remove_fence(at, at.offset(dx, dy)),
                [Some(false), Some(false)] => Edit::remove_thin_wall(at, at.offset(dx, dy)),
                _ => panic!("no edit does {bars:?}"),
            },
        };
        self.apply(Command::Edit(tiles.iter().map(edit).collect(), occupied))?;
        for &at in tiles {
            match work {
                Work::Terrain(terrain) => self.referee.set_terrain(at, terrain),
                Work::Cost(cost) => self.referee.set_cost(at, cost),
                Work::Door(Some(key)) => self.referee.add_door(at, key),
                Work::Door(None) => self.referee.remove_door(at),
                Work::Link(to, cost) => self.referee.set_link(at, to, cost),
                Work::Mark(is_marked) => self.referee.set_mark(at, is_marked),
                Work::Fence((dx, dy), [out, back]) => {
                    out.inspect(|&bars| self.referee.set_fence(at, at.offset(dx, dy), bars));
                    back.inspect(|&bars| self.referee.set_fence(at.offset(dx, dy), at, bars));
                }
            }
        }
        self.judge_evictions();
        Ok(())
    }

    /// Runs a tick, validates the state, judges the moves, and checks that the events tell the same story.
    pub fn step(&mut self) {
        let (before, displaced) = (self.brief_referee(), std::mem::take(&mut self.displaced));
        self.sim.step();
        assert_eq!(self.sim.validate(), Ok(()), "after tick {}", self.tick());
        self.judge();
        let events = self.sim.events();
        assert!(events.is_sorted_by_key(Event::agent));
        let told = events.iter().filter_map(|event| match *event {
            Event::Moved { agent, from, to, .. } => Some((agent, from, to)).filter(|it| !displaced.contains(it)),
            _ => None,
        });
        self.peak_moves = self.peak_moves.max(told.clone().count());
        assert!(
            told.eq(moves_between(&before, self.referee.frame())),
            "the moves of tick {} are misreported",
            self.tick()
        );
        self.events.extend(events.iter().filter(|event| event.kind() != EventKinds::MOVED));
    }

    /// Tells the referee who holds and is in which team, which tests change directly. Returns where all stand.
    fn brief_referee(&mut self) -> Frame {
        let frame = self.referee.frame().clone();
        for &agent in frame.keys() {
            let (holds, team) = (self.status(agent) == Status::Holding, self.sim.team(agent).unwrap().get());
            let profile = self.referee.profile(agent);
            (profile.holds, profile.team) = (holds, team);
        }
        frame
    }

    fn judge_evictions(&mut self) {
        let before = self.brief_referee();
        self.judge();
        self.displaced.extend(moves_between(&before, self.referee.frame()));
    }

    fn judge(&mut self) {
        if let Err(foul) = self.referee.watch(&self.sim, &[]) {
            panic!("{foul:?} by {:?}", self.referee.profile(foul.agent));
        }
    }

    pub fn run(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.step());
    }

    /// Runs until `is_done`, which must be within so many ticks, and returns how many it took.
    #[track_caller]
    pub fn until(&mut self, ticks: u64, mut is_done: impl FnMut(&Stage) -> bool) -> u64 {
        for taken in 1..=ticks {
            self.step();
            if is_done(self) {
                return taken;
            }
        }
        for _ in 0..8 {
            self.step();
            let moves = self.sim.events().iter().filter_map(|event| match event {
                Event::Moved { agent, to, .. } => Some(format!("{agent} to {to}")),
                _ => None,
            });
            eprintln!("then: {}", moves.take(8).collect::<Vec<_>>().join(", "));
        }
        panic!("not done after {ticks} ticks with {:?} moves\n{}", self.sim.moves(), self.picture());
    }

    /// Runs until the crowd is at rest, and checks that it then does stand still. Returns the ticks until the rest.
    #[track_caller]
    pub fn settle(&mut self, ticks: u64) -> u64 {
        let taken = self.until(ticks, |stage| stage.sim.is_at_rest());
        let moves = self.sim.counters().moves;
        self.run(20);
        assert_eq!(self.sim.counters().moves, moves, "somebody moved after the rest\n{}", self.picture());
        taken
    }

    /// Runs until the crowd is at rest, by when each of `agents` must have reported one arrival.
    #[track_caller]
    pub fn finish(&mut self, agents: &[AgentId], ticks: u64) -> u64 {
        let taken = self.settle(ticks);
        for &agent in agents {
            let outcome = (self.status(agent), self.count(agent, EventKinds::ARRIVED));
            assert_eq!(outcome, (Status::Arrived, 1), "{agent} with {:?} moves\n{}", self.sim.moves(), self.picture());
        }
        taken
    }

    /// The tiles that an agent steps on until it has arrived.
    #[track_caller]
    pub fn walk(&mut self, agent: AgentId, ticks: u64) -> Vec<Tile> {
        let mut tiles = vec![self.at(agent)];
        self.until(ticks, |stage| {
            tiles.push(stage.at(agent));
            stage.status(agent) == Status::Arrived
        });
        tiles.dedup();
        tiles.split_off(1)
    }

    pub fn tick(&self) -> u64 {
        self.sim.tick()
    }

    pub fn at(&self, agent: AgentId) -> Tile {
        self.sim.position(agent).unwrap()
    }

    pub fn tiles(&self, agents: &[AgentId]) -> Vec<Tile> {
        agents.iter().map(|&agent| self.at(agent)).collect()
    }

    pub fn status(&self, agent: AgentId) -> Status {
        self.sim.status(agent).unwrap()
    }

    pub fn count(&self, agent: AgentId, kind: EventKinds) -> usize {
        self.events.iter().filter(|event| event.agent() == agent && event.kind() == kind).count()
    }

    /// The tiles from which a body of this profile can walk to each other, the most of them that can be found quickly.
    pub fn mainland(&mut self, profile: &Profile) -> BTreeSet<Tile> {
        let surveyor = self.spawn_as(profile, Agent::parked());
        let bounds = self.sim.bounds();
        let starts = (1..8).map(|eighths| Tile::new(bounds.high().x * eighths / 8, bounds.high().y * eighths / 8, 0));
        starts.map(|start| self.referee.reach(surveyor, start, None)).max_by_key(BTreeSet::len).unwrap()
    }

    /// The corner of the world, with each agent as the initial of its status, and who has yet to arrive.
    pub fn picture(&self) -> String {
        let (sim, last) = (&self.sim, self.sim.bounds().high());
        let letter = |tile: Tile| match sim.agent_at(tile).unwrap() {
            Some(agent) => format!("{:?}", self.status(agent)).remove(0),
            None if sim.terrain(tile).unwrap().is_wall() => '#',
            None => '.',
        };
        let row = |at: Tile| Rect::new(at, Tile { x: last.x.min(99), ..at }).tiles().map(letter).collect::<String>();
        let rows = Rect::new((0, 0, 0), (0, last.y, last.z)).tiles().take(70).map(row);
        let late = self.referee.frame().iter().filter(|&(&agent, _)| self.status(agent) != Status::Arrived);
        let late = late.filter_map(|(&agent, at)| Some(format!("{agent} at {at}: {:?}", sim.goal(agent).unwrap()?)));
        rows.chain(late.take(6)).collect::<Vec<_>>().join("\n")
    }
}
