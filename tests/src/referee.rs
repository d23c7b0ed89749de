//! Judges movement tick by tick. It keeps a world of its own and shares no logic with the engine.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::SQRT_2;

use throng::{AgentId, Map, Moves, Rect, Simulation, Terrain, Tile};

/// Diagonals run up a debt that waiting pays off. This many ticks of it are forgiven.
const FORGIVEN_TICKS: f64 = 2.0;

/// A tile counts as behind a wall if the way to it leads this much further off than an eviction did.
const DETOUR_TILES: i32 = 16;

/// Where everyone stands at the end of a tick.
pub type Frame = BTreeMap<AgentId, Tile>;

/// What the rules need to know of an agent.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The side of its body.
    pub size: i32,
    /// The doors that it may enter.
    pub keys: Vec<u32>,
    /// Its side.
    pub team: u8,
    /// Tiles a tick.
    pub speed: f64,
    /// Whether it was told never to move.
    pub holds: bool,
    /// Whether it passes through agents and marks.
    pub flies: bool,
    /// How long a step onto a terrain takes it, or none if it is closed, where that is not 1 for floors only.
    pub footings: Vec<(Terrain, Option<u8>)>,
}

impl Default for Profile {
    fn default() -> Profile {
        Profile { size: 1, keys: Vec::new(), team: 0, speed: 1.0, holds: false, flies: false, footings: Vec::new() }
    }
}

impl Profile {
    /// The tiles that it covers from `at`.
    pub fn body(&self, at: Tile) -> impl Iterator<Item = Tile> + use<> {
        Rect::new(at, at.offset(self.size - 1, self.size - 1)).tiles()
    }

    /// How many times as long as usual a step onto a tile takes, if the terrain allows one.
    fn slowness(&self, map: &Map, tile: Tile) -> Option<u8> {
        let terrain = map.terrain(tile)?;
        let footing = self.footings.iter().find(|(other, _)| *other == terrain);
        let cost = footing.map_or((!terrain.is_wall()).then_some(1), |&(_, cost)| cost)?;
        Some(cost.saturating_mul(map.cost(tile)?))
    }
}

/// The first broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Foul {
    /// When.
    pub tick: u64,
    /// Who.
    pub agent: AgentId,
    /// Where it stood before the tick.
    pub from: Option<Tile>,
    /// Where it stands now.
    pub to: Tile,
    /// What it did wrong.
    pub offence: Offence,
}

/// A way to break the movement rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offence {
    /// The referee was never told of it, or it had left.
    Appears,
    /// It stands outside the map, in a wall, on a mark, in a door without the key, or across a thin wall.
    Trespasses,
    /// It shares a tile with that agent.
    Overlaps(AgentId),
    /// It was told to hold.
    BreaksHold,
    /// Its move is neither a step nor a link.
    Jumps,
    /// It exchanges tiles with another.
    Swaps,
    /// Its diagonal passes a tile that it may not enter.
    CutsCorner,
    /// A part of it passes a fence the wrong way, or its diagonal would by either way round.
    PassesFence,
    /// Its diagonal crosses another.
    Crosses,
    /// It moves more often than its speed allows.
    Speeds,
    /// It was evicted through a wall that stood before.
    EvictedThroughWall,
    /// It was evicted through enemies or holders.
    EvictedThroughAgents,
    /// It was evicted although this free tile is nearer.
    EvictedPast(Tile),
}

/// Follows a run and stops at the first [`Foul`]. Tell it of every edit and agent that the simulation is told of.
#[derive(Debug)]
pub struct Referee {
    map: Map,
    /// The map before this tick's edits, if there are any.
    old_map: Option<Map>,
    moves: Moves,
    doors: BTreeMap<Tile, u32>,
    /// With the time that each takes.
    links: BTreeMap<(Tile, Tile), u8>,
    marks: BTreeSet<Tile>,
    /// The steps that are barred.
    fences: BTreeSet<(Tile, Tile)>,
    /// Those that this tick's edits have barred.
    new_fences: BTreeSet<(Tile, Tile)>,
    allows_swaps: bool,
    /// Whether one team may push another, where that was said.
    pushing: BTreeMap<(u8, u8), bool>,
    profiles: BTreeMap<AgentId, Profile>,
    frame: Frame,
    /// When each agent has paid for the moves that it has made.
    due: BTreeMap<AgentId, f64>,
}

impl Referee {
    /// A referee of an empty world.
    pub fn new(map: Map, moves: Moves) -> Referee {
        Referee {
            map,
            old_map: None,
            moves,
            doors: Default::default(),
            links: Default::default(),
            marks: Default::default(),
            fences: Default::default(),
            new_fences: Default::default(),
            allows_swaps: false,
            pushing: BTreeMap::new(),
            profiles: BTreeMap::new(),
            frame: Default::default(),
            due: BTreeMap::new(),
        }
    }

    /// Adds a door.
    pub fn add_door(&mut self, at: Tile, key: u32) {
        self.doors.insert(at, key);
    }

    /// Adds a one-way link.
    pub fn add_link(&mut self, from: Tile, to: Tile) {
        self.set_link(from, to, Some(1));
    }

    /// Takes a door away.
    pub fn remove_door(&mut self, at: Tile) {
        self.doors.remove(&at);
    }

    /// Sets the time that a one-way link takes, or removes it.
    pub fn set_link(&mut self, from: Tile, to: Tile, cost: Option<u8>) {
        match cost {
            Some(cost) => self.links.insert((from, to), cost),
            None => self.links.remove(&(from, to)),
        };
    }

    /// The ends of every link.
    pub fn links(&self) -> impl Iterator<Item = (Tile, Tile)> {
        self.links.keys().copied()
    }

    /// Bars the step from a tile to its neighbour, or opens it.
    pub fn set_fence(&mut self, from: Tile, to: Tile, is_barred: bool) {
        if !is_barred {
            self.fences.remove(&(from, to));
        } else if self.fences.insert((from, to)) {
            self.new_fences.insert((from, to));
        }
    }

    /// Every step that is barred.
    pub fn fences(&self) -> impl Iterator<Item = (Tile, Tile)> {
        self.fences.iter().copied()
    }

    /// Marks a tile as occupied, or clears it.
    pub fn set_mark(&mut self, at: Tile, is_marked: bool) {
        if is_marked {
            self.marks.insert(at)
        } else {
            self.marks.remove(&at)
        };
    }

    /// Changes a tile's own cost.
    pub fn set_cost(&mut self, at: Tile, cost: u8) {
        self.map.set_cost(at, cost).expect("the tile is on the map");
    }

    /// Lets agents exchange tiles.
    pub fn allow_swaps(&mut self) {
        self.allows_swaps = true;
    }

    /// Says whether one team may push another. By default each pushes only itself.
    pub fn set_pushing(&mut self, pusher: u8, pushed: u8, may_push: bool) {
        self.pushing.insert((pusher, pushed), may_push);
    }

    /// What is known of an agent that was admitted once.
    pub fn profile(&mut self, agent: AgentId) -> &mut Profile {
        self.profiles.get_mut(&agent).expect("the agent was admitted")
    }

    /// The tiles that a body can walk to from `from`, by a plain flood. It keeps out of `barred`, and of marks unless
    /// that is none.
    pub fn reach(&self, agent: AgentId, from: Tile, barred: Option<&BTreeSet<Tile>>) -> BTreeSet<Tile> {
        let profile = &self.profiles[&agent];
        let is_open = |at: Tile| match barred.filter(|_| !profile.flies) {
            Some(barred) => self.fits(&self.map, profile, at) && !profile.body(at).any(|tile| barred.contains(&tile)),
            None => self.walks(&self.map, profile, at),
        };
        let links = |at: Tile| self.links.range((at, Tile::default())..).take_while(move |((from, _), _)| *from == at);
        let steps = |at: Tile| sides(at).filter(move |&to| !self.is_fenced(profile, at, to));
        flood_by(from, is_open, |at| steps(at).chain(links(at).map(|(&(_, to), _)| to)).collect())
    }

    /// Adds an agent, or puts it elsewhere.
    pub fn admit(&mut self, agent: AgentId, at: Tile, profile: Profile) {
        self.profiles.insert(agent, profile);
        self.frame.insert(agent, at);
        self.due.remove(&agent);
    }

    /// Takes an agent out, between ticks.
    pub fn dismiss(&mut self, agent: AgentId) {
        self.frame.remove(&agent);
    }

    /// Changes a tile before the next tick's moves.
    pub fn set_terrain(&mut self, at: Tile, terrain: Terrain) {
        self.old_map.get_or_insert_with(|| self.map.clone());
        self.map.set_terrain(at, terrain).expect("the tile is on the map");
    }

    /// Where everyone stood after the last tick that was judged.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// Judges the simulation's last tick. `leavers` ended it on those tiles and have been despawned since.
    pub fn watch(&mut self, sim: &Simulation, leavers: &[(AgentId, Tile)]) -> Result<(), Foul> {
        let mut frame: Frame = leavers.iter().copied().collect();
        for cluster in sim.clusters() {
            for (&agent, &tile) in cluster.ids().iter().zip(cluster.tiles()) {
                assert_eq!(sim.position(agent).ok(), Some(tile), "{agent}'s position differs from its cluster's");
                assert_eq!(frame.insert(agent, tile), None, "{agent} is listed twice");
            }
        }
        self.judge(sim.tick(), frame)?;
        leavers.iter().for_each(|&(agent, _)| self.dismiss(agent));
        Ok(())
    }

    /// Judges a tick that ended in `frame`, which must list everyone.
    pub fn judge(&mut self, tick: u64, frame: Frame) -> Result<(), Foul> {
        let missing = self.frame.keys().find(|agent| !frame.contains_key(agent));
        assert_eq!(missing, None, "an agent has vanished in tick {tick}");
        let foul =
            |agent, offence| Foul { tick, agent, from: self.frame.get(&agent).copied(), to: frame[&agent], offence };
        let mut holders = BTreeMap::new();
        for (&agent, &at) in &frame {
            self.check_place(agent, at, &mut holders).map_err(|offence| foul(agent, offence))?;
        }

        let moved =
            frame.iter().map(|(&agent, &to)| (agent, self.frame[&agent], to)).filter(|(_, from, to)| from != to);
        let (evictions, walks): (Vec<_>, Vec<_>) =
            moved.partition(|(agent, from, _)| !self.fits(&self.map, &self.profiles[agent], *from));
        for (agent, from, to) in evictions {
            self.check_eviction(agent, from, to, &holders).map_err(|offence| foul(agent, offence))?;
            self.due.remove(&agent);
        }
        let steps = walks
            .iter()
            .filter(|(agent, ..)| !self.profiles[agent].flies)
            .flat_map(|(agent, from, to)| self.profiles[agent].body(*from).zip(self.profiles[agent].body(*to)));
        let steps: BTreeSet<_> = steps.collect();
        for (agent, from, to) in walks {
            let profile = &self.profiles[&agent];
            let length = self.check_step(profile, from, to, &steps).map_err(|offence| foul(agent, offence))?;
            let due = self.due.entry(agent).or_default();
            if *due > tick as f64 + FORGIVEN_TICKS {
                return Err(foul(agent, Offence::Speeds));
            }
            *due = due.max(tick as f64) + length / profile.speed;
        }
        (self.frame, self.old_map) = (frame, None);
        self.new_fences.clear();
        Ok(())
    }

    fn fits(&self, map: &Map, profile: &Profile, at: Tile) -> bool {
        self.walks(map, profile, at) && (profile.flies || !profile.body(at).any(|tile| self.marks.contains(&tile)))
    }

    /// Whether a fence bars the step of one tile of a body.
    fn bars(&self, profile: &Profile, from: Tile, to: Tile) -> bool {
        self.fences.contains(&(from, to)) && !profile.footings.iter().any(|it| it.0 == Terrain::WALL && it.1.is_some())
    }

    /// Whether a fence bars a body's straight step.
    fn is_fenced(&self, profile: &Profile, from: Tile, to: Tile) -> bool {
        profile.body(from).zip(profile.body(to)).any(|(from, to)| self.bars(profile, from, to))
    }

    /// Whether the terrain, the doors and thin walls allow a body.
    fn walks(&self, map: &Map, profile: &Profile, at: Tile) -> bool {
        let has_key = |tile: Tile| self.doors.get(&tile).is_none_or(|key| profile.keys.contains(key));
        let is_split = |a: Tile| {
            let is_wall =
                |b: Tile| self.bars(profile, a, b) && self.bars(profile, b, a) && profile.body(at).any(|it| it == b);
            profile.size > 1 && sides(a).any(is_wall)
        };
        profile.body(at).all(|tile| profile.slowness(map, tile).is_some() && has_key(tile) && !is_split(tile))
    }

    fn check_place(&self, agent: AgentId, at: Tile, holders: &mut BTreeMap<Tile, AgentId>) -> Result<(), Offence> {
        let profile = self.frame.get(&agent).map(|_| &self.profiles[&agent]).ok_or(Offence::Appears)?;
        if !self.fits(&self.map, profile, at) {
            return Err(Offence::Trespasses);
        }
        profile
            .body(at)
            .filter(|_| !profile.flies)
            .find_map(|tile| holders.insert(tile, agent))
            .map_or(Ok(()), |other| Err(Offence::Overlaps(other)))
    }

    /// The ticks that a legal move takes at full speed. `steps` holds every tile's move in this tick.
    fn check_step(
        &self,
        profile: &Profile,
        from: Tile,
        to: Tile,
        steps: &BTreeSet<(Tile, Tile)>,
    ) -> Result<f64, Offence> {
        if profile.holds {
            return Err(Offence::BreaksHold);
        }
        let meets = |step: (Tile, Tile)| !profile.flies && steps.contains(&step);
        if !self.allows_swaps && profile.body(to).zip(profile.body(from)).any(meets) {
            return Err(Offence::Swaps);
        }
        let slowness =
            f64::from(profile.body(to).filter_map(|tile| profile.slowness(&self.map, tile)).max().unwrap_or(1));
        match ((to.x - from.x).abs(), (to.y - from.y).abs(), to.z - from.z) {
            // Between neighbours it could have been a link or a step.
            (0..2, 0..2, 0) if self.links.contains_key(&(from, to)) => return Ok(1.0),
            _ if self.links.contains_key(&(from, to)) => return Ok(self.links[&(from, to)].into()),
            (1, 0, 0) | (0, 1, 0) if self.is_fenced(profile, from, to) => return Err(Offence::PassesFence),
            (1, 0, 0) | (0, 1, 0) => return Ok(slowness),
            (1, 1, 0) if self.moves == Moves::Eight => {}
            _ => return Err(Offence::Jumps),
        }
        let (left, right) = (Tile { y: to.y, ..from }, Tile { x: to.x, ..from });
        if !self.walks(&self.map, profile, left) || !self.walks(&self.map, profile, right) {
            return Err(Offence::CutsCorner);
        }
        if [left, right]
            .into_iter()
            .any(|side| self.is_fenced(profile, from, side) || self.is_fenced(profile, side, to))
        {
            return Err(Offence::PassesFence);
        }
        let crosses = |step: (Tile, Tile)| meets(step) && !self.links.contains_key(&step);
        if profile.body(left).zip(profile.body(right)).any(|(a, b)| crosses((a, b)) || crosses((b, a))) {
            return Err(Offence::Crosses);
        }
        Ok(SQRT_2 * slowness)
    }

    fn check_eviction(
        &self,
        agent: AgentId,
        from: Tile,
        to: Tile,
        holders: &BTreeMap<Tile, AgentId>,
    ) -> Result<(), Offence> {
        let (profile, old_map) = (&self.profiles[&agent], self.old_map.as_ref().unwrap_or(&self.map));
        let is_floor = |map: &Map, tile: Tile| profile.slowness(map, tile).is_some();
        let is_open = |tile: Tile| is_floor(old_map, tile) || is_floor(&self.map, tile);
        let barred = self.barred_to(profile);
        let is_free_step = |a: Tile, b: Tile| !self.bars(profile, a, b) || self.new_fences.contains(&(a, b));
        let steps = |at: Tile| sides(at).filter(|&next| is_free_step(at, next)).collect();
        if !flood_by(from, |tile| is_open(tile) && !barred.contains(&tile), steps).contains(&to) {
            let has_way = flood_by(from, is_open, steps).contains(&to);
            return Err(if has_way { Offence::EvictedThroughAgents } else { Offence::EvictedThroughWall });
        }
        // Only a tile that was free both before and after the tick was certainly on offer.
        let others = self.frame.iter().filter(|&(&other, _)| other != agent);
        let taken: BTreeSet<_> = others.flat_map(|(other, &at)| self.profiles[other].body(at)).collect();
        let is_free = |tile: Tile| !taken.contains(&tile) && holders.get(&tile).is_none_or(|&holder| holder == agent);
        let away = |tile: Tile| (tile.x - from.x).abs() + (tile.y - from.y).abs();
        let passes = |at: Tile| self.fits(old_map, profile, at) && !profile.body(at).any(|tile| barred.contains(&tile));
        // It need not be put over a one-way edge, however near the other side is.
        let is_level = |a: Tile, b: Tile| !self.is_fenced(profile, a, b) && !self.is_fenced(profile, b, a);
        let steps = |at: Tile| sides(at).filter(|&next| is_level(at, next)).collect();
        // Nor need it go round a fence to the tile just behind.
        let is_behind_fence = |tile: Tile| away(tile) == 1 && !is_level(from, tile);
        let nearer = flood_by(from, |tile| away(tile) <= away(to) + DETOUR_TILES && passes(tile), steps)
            .into_iter()
            .find(|&tile| {
                away(tile) < away(to)
                    && !is_behind_fence(tile)
                    && self.fits(&self.map, profile, tile)
                    && profile.body(tile).all(is_free)
            });
        nearer.map_or(Ok(()), |tile| Err(Offence::EvictedPast(tile)))
    }

    /// The tiles on which an evicted agent's enemies and the holders stood, unless they were evicted too.
    fn barred_to(&self, evicted: &Profile) -> BTreeSet<Tile> {
        let may_push = |team| self.pushing.get(&(evicted.team, team)).copied().unwrap_or(team == evicted.team);
        let bars = |other: &Profile| !evicted.flies && !other.flies && (other.holds || !may_push(other.team));
        let others = self.frame.iter().map(|(agent, &at)| (&self.profiles[agent], at));
        let stayers = others.filter(|&(other, at)| bars(other) && self.fits(&self.map, other, at));
        stayers.flat_map(|(other, at)| other.body(at)).collect()
    }
}

fn sides(tile: Tile) -> impl Iterator<Item = Tile> {
    [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(dx, dy)| tile.offset(dx, dy)).into_iter()
}

fn flood_by(from: Tile, is_open: impl Fn(Tile) -> bool, onward: impl Fn(Tile) -> Vec<Tile>) -> BTreeSet<Tile> {
    let (mut reached, mut frontier) = (BTreeSet::new(), vec![from]);
    while let Some(tile) = frontier.pop() {
        if is_open(tile) && reached.insert(tile) {
            frontier.extend(onward(tile));
        }
    }
    reached
}
