//! A long game in a town: streams, errands, camps and a battle, while the map changes.

use throng::spatial::{Entity, Filter};
use throng::{
    Agent, AgentId, Builder, Class, ClassId, Command, Edit, Event, Goal, GoalId, GroupSpeed, Key, Occupied, Order,
    Placement, Pricing, Rect, Rules, Simulation, Speed, Team, Terrain, Tile,
};

use super::streets::{FENCE, MUD, WATER, streets};
use super::{Digest, Script, build};
use crate::dice::Dice;

pub(super) const LARGE: ClassId = ClassId::new(1);
pub(super) const SAPPER: ClassId = ClassId::new(2);
const HUGE: ClassId = ClassId::new(3);
const FLYER: ClassId = ClassId::new(4);
pub(super) const KEY: Key = Key::new(1);

/// Shared goals, in the order of their ids: where streams go, where settlers stay, and two that move.
const PLAZAS: i32 = 6;
const CAMPS: i32 = 6;
const BANNERS: i32 = 2;

/// Agents are spawned in the order of these counts, so an id tells an agent's part. Later ones run errands.
pub(super) struct Town {
    pub size: (i32, i32, i32),
    pub settings: fn(Builder<'_>) -> Builder<'_>,
    /// They go from one plaza to the next.
    pub streamers: i32,
    /// They stay at their camp, until it moves.
    pub settlers: i32,
    /// They follow a banner.
    pub followers: i32,
    /// Two teams, with every kind of body.
    pub soldiers: i32,
    /// Each goes from one tile of its own to the next.
    pub runners: i32,
    pub step_ticks: u32,
    /// How many in a hundred ticks have an edit.
    pub edit_percent: i32,
    /// The ticks after which the pricing changes.
    pub pricings: &'static [(u64, Pricing)],
}

impl Script for Town {
    fn start(&self, rules: Rules, dice: &mut Dice) -> Simulation {
        let map = streets(dice, self.size);
        let mut sim = build(rules, (self.settings)(Simulation::builder_for(&map).seed(dice.within(0..1000) as u64)));
        let sapper = Class::new().breach(FENCE, 3).cost(WATER, 2).cost(MUD, 9);
        for class in [Class::new().size(2), sapper, Class::new().size(3), Class::new().size(2).non_colliding()] {
            sim.add_class(class).expect("the class is valid");
        }
        let links = (0..40).map(|index| {
            let (from, cost) = (floor(&sim, dice), dice.within(1..9) as u8);
            let above = Tile { z: (from.z + 1) % self.size.2, ..from.offset(1, 0) };
            match index % 4 {
                0 => Edit::slow_link(from, floor(&sim, dice), 200),
                1 => Edit::door(from, KEY),
                _ => Edit::stairs(from, if self.size.2 > 1 { above } else { floor_near(&sim, dice, from, 60) }, cost),
            }
        });
        links.collect::<Vec<_>>().into_iter().for_each(|link| drop(sim.edit([link], Occupied::Evict)));
        let places: Vec<Tile> = (0..PLAZAS + CAMPS + BANNERS).map(|_| open_floor(&sim, dice)).collect();
        for (index, &place) in (0..).zip(&places) {
            let goal = if index < PLAZAS || index % 3 == 0 { Goal::tile(place).within(5) } else { Goal::tile(place) };
            sim.add_goal(goal).expect("the goal is on the map");
        }

        let front = open_floor(&sim, dice);
        let mut agents = Vec::new();
        agents.extend((0..self.streamers).map(|_| Agent::near(floor(&sim, dice)).order(goal(dice.within(0..PLAZAS)))));
        for _ in 0..self.settlers {
            // The first camp is the largest, and the last has a handful.
            let camp = PLAZAS + (0..CAMPS - 1).find(|_| dice.percent(60)).unwrap_or(CAMPS - 1);
            agents.push(Agent::near(floor_near(&sim, dice, places[camp as usize], 150)).order(goal(camp)));
        }
        for banner in (0..self.followers).map(|index| PLAZAS + CAMPS + index % BANNERS) {
            agents.push(Agent::near(floor_near(&sim, dice, places[banner as usize], 200)).order(goal(banner)));
        }
        for index in 0..self.soldiers {
            let soldier = Agent::near(floor_near(&sim, dice, front, 50)).team(Team::new(index as u8 % 2));
            agents.push(match index % 20 {
                0..4 => soldier.class(LARGE),
                4 => soldier.class(HUGE),
                5 => soldier.class(SAPPER).keys([KEY]),
                6 => soldier.class(FLYER),
                _ => soldier.priority(dice.pick(&[0, 0, 0, 1, 2])),
            });
        }
        agents.extend((0..self.runners).map(|_| Agent::near(floor(&sim, dice)).order(errand(&sim, dice, None))));
        for agent in agents {
            let speed = Speed::ratio(10, self.step_ticks * dice.pick(&[10, 10, 10, 10, 10, 10, 10, 13]));
            let agent = agent.speed(speed.expect("the speed is valid"));
            // A large body that has no room waits off the board, so that the ids stay in step.
            sim.spawn(agent).or_else(|_| sim.spawn(Agent::parked())).expect("there is room off the board");
        }
        let props: Vec<_> = (0..300).map(|_| floor_near(&sim, dice, front, 60)).collect();
        let prop = |(index, tile): (i32, Tile)| Entity::at(tile).half_extents((index % 3, index % 2));
        sim.spawn_entities((0..).zip(props).map(prop)).expect("they are on the map");
        sim
    }

    fn direct(&self, sim: &mut Simulation, dice: &mut Dice, outcomes: &mut Digest) {
        let mut commands = vec![self.send_on(sim, dice)];
        commands.extend(self.move_goals(sim, dice));
        commands.extend((0..self.soldiers / 150).filter_map(|_| self.fight(sim, dice)));
        if dice.percent(self.edit_percent) {
            commands.extend(self.edit(sim, dice));
        }
        if dice.percent(10) {
            commands.extend(self.meddle(sim, dice));
        }
        commands.extend(self.pricings.iter().filter(|it| it.0 == sim.tick()).map(|it| Command::SetPricing(it.1)));
        commands.into_iter().for_each(|command| outcomes.add(&sim.apply(command)));
    }
}

impl Town {
    pub fn first_soldier(&self) -> i32 {
        self.streamers + self.settlers + self.followers
    }

    pub fn first_runner(&self) -> i32 {
        self.first_soldier() + self.soldiers
    }

    pub fn anybody(&self, dice: &mut Dice) -> AgentId {
        AgentId::new(dice.within(0..self.first_runner() + self.runners) as u32)
    }

    /// Gives streamers and runners their next goals.
    fn send_on(&self, sim: &Simulation, dice: &mut Dice) -> Command {
        let is_done = |event: &&Event| matches!(event, Event::Arrived { .. } | Event::GaveUp { .. });
        let next = |agent: AgentId| match agent.get() as i32 {
            id if id < self.streamers => Some((agent, goal(dice.within(0..PLAZAS)).into())),
            id if id >= self.first_runner() => Some((agent, errand(sim, dice, sim.position(agent).ok()).into())),
            _ => None,
        };
        Command::Order(sim.events().iter().filter(is_done).map(Event::agent).filter_map(next).collect())
    }

    /// One banner drifts east and west, the other jumps about, and now and then a camp is struck.
    fn move_goals(&self, sim: &Simulation, dice: &mut Dice) -> Option<Command> {
        let tile_of = |agent: i32| match sim.goal(AgentId::new(agent as u32)).ok()??.place() {
            throng::Place::Rect(area) => Some(area.low()),
            _ => None,
        };
        let first_follower = self.streamers + self.settlers;
        let (index, to) = match sim.tick() {
            tick if tick % 400 == 399 => (PLAZAS + dice.within(0..CAMPS), open_floor(sim, dice)),
            _ if self.followers == 0 => return None,
            tick if tick % 60 == 1 => (PLAZAS + CAMPS + 1, floor_near(sim, dice, tile_of(first_follower + 1)?, 70)),
            tick if tick % 2 == 0 => {
                (PLAZAS + CAMPS, tile_of(first_follower)?.offset(if tick % 400 < 200 { 1 } else { -1 }, 0))
            }
            _ => return None,
        };
        Some(Command::SetGoal(goal(index), Goal::tile(to)))
    }

    fn fight(&self, sim: &Simulation, dice: &mut Dice) -> Option<Command> {
        let soldier = AgentId::new(dice.within(self.first_soldier()..self.first_runner()) as u32);
        let (at, team) = (sim.position(soldier).ok()?, sim.team(soldier).ok()?);
        let is_soldier = |id: &AgentId| (self.first_soldier()..self.first_runner()).contains(&(id.get() as i32));
        let enemy = *sim.agents().filter(Filter::except_team(team)).nearest(at, 1).first()?;
        let mut post = || floor_near(sim, dice, at, 25);
        let (here, there) = (post(), post());
        let order = match dice.within(0..40) {
            0..10 => Goal::agent(enemy).within(dice.pick(&[1, 1, 4])).into(),
            10..12 => Goal::agent(enemy).flee(12).into(),
            12..15 => Order::Hold,
            15..17 => Order::Stop,
            17 => Order::Pause,
            18 => Order::Resume,
            19..22 => Order::Patrol(vec![Goal::tile(here).into(), Goal::tile(there).into()]),
            22..24 => Order::Queue(Goal::set([here, there]).into()),
            24..27 => Goal::tile(at.offset(dice.within(-20..20), dice.within(-20..20))).approach().into(),
            27 => {
                let mates = sim.agents().filter(Filter::team(team)).nearest(at, 30).into_iter().filter(is_soldier);
                let speed = dice.pick(&[GroupSpeed::Own, GroupSpeed::Matched]);
                return Some(Command::MoveGroup(mates.collect(), here, speed));
            }
            _ => Goal::tile(here).into(),
        };
        Some(Command::Order(vec![(soldier, order)]))
    }

    /// Changes the ground under somebody, or near them.
    fn edit(&self, sim: &Simulation, dice: &mut Dice) -> Option<Command> {
        let at = sim.position(self.anybody(dice)).ok()?;
        let (near, far) = (floor_near(sim, dice, at, 12), floor_near(sim, dice, at, 90));
        let patch = Rect::new(near, near.offset(dice.within(0..9), dice.within(0..3))).tiles();
        let edits = match dice.within(0..20) {
            0..6 => patch.map(Edit::block).collect(),
            6..10 => patch.map(Edit::open).collect(),
            // In a crowd this evicts dozens.
            10..12 => Rect::new(at.offset(-4, -3), at.offset(4, 3)).tiles().map(Edit::block).collect(),
            12 => patch.map(|tile| Edit::cost(tile, 5)).collect(),
            13 => patch.map(|tile| Edit::terrain(tile, MUD)).collect(),
            14 => patch.map(|tile| Edit::mark(tile, true)).collect(),
            15 => patch.map(|tile| Edit::door(tile, KEY)).collect(),
            16..18 => {
                let (team, danger) = (Team::new(dice.within(0..2) as u8), dice.pick(&[-9, -1, 3, 40]));
                patch.map(|tile| Edit::danger(tile, team, danger)).collect()
            }
            18 => vec![Edit::link(near, far)],
            _ => vec![Edit::stairs(near, far, 30)],
        };
        Some(Command::Edit(edits, dice.pick(&[Occupied::Evict, Occupied::Evict, Occupied::Evict, Occupied::Refuse])))
    }

    /// Adds agents, removes one, or moves one by hand.
    fn meddle(&self, sim: &Simulation, dice: &mut Dice) -> Option<Command> {
        let (agent, crowded) = (self.anybody(dice), sim.position(self.anybody(dice)).ok()?);
        let runner = AgentId::new((self.first_runner() + dice.within(0..self.runners)) as u32);
        Some(match dice.within(0..6) {
            0 => {
                let recruit = |_| {
                    let gate = crowded.offset(dice.within(0..2), 0);
                    Agent::near(gate).order(errand(sim, dice, Some(gate)))
                };
                Command::Spawn((0..12).map(recruit).collect())
            }
            1 => Command::Despawn(vec![runner]),
            2 => Command::Teleport(agent, crowded, Placement::Nearest),
            3 => Command::Park(runner),
            4 => Command::AddCongestion(vec![(crowded, 40)]),
            _ => Command::SetPriority(agent, dice.within(0..3) as u8),
        })
    }
}

fn goal(index: i32) -> GoalId {
    GoalId::new(index as u32)
}

/// A goal of one's own: often near `from`, and otherwise anywhere.
fn errand(sim: &Simulation, dice: &mut Dice, from: Option<Tile>) -> Goal {
    let near = from.filter(|_| dice.percent(60));
    Goal::tile(if let Some(from) = near { floor_near(sim, dice, from, 40) } else { floor(sim, dice) })
}

pub(super) fn floor(sim: &Simulation, dice: &mut Dice) -> Tile {
    first_floor(sim, dice, sim.bounds())
}

pub(super) fn floor_near(sim: &Simulation, dice: &mut Dice, centre: Tile, reach: i32) -> Tile {
    first_floor(sim, dice, Rect::new(centre.offset(-reach, -reach), centre.offset(reach, reach)))
}

/// A tile with floor all round it, too much of it for a sealed yard.
fn open_floor(sim: &Simulation, dice: &mut Dice) -> Tile {
    loop {
        let tile = floor(sim, dice);
        if Rect::new(tile.offset(-9, -1), tile.offset(9, 1)).tiles().all(|it| sim.terrain(it) == Ok(Terrain::FLOOR)) {
            return tile;
        }
    }
}

/// The first tile drawn from `area` that is plain floor, or after many draws the area's middle.
fn first_floor(sim: &Simulation, dice: &mut Dice, area: Rect) -> Tile {
    let (low, high) = (area.low(), area.high());
    let middle = Tile::new((low.x + high.x) / 2, (low.y + high.y) / 2, low.z);
    (0..100).map(|_| dice.tile(area)).find(|&tile| sim.terrain(tile) == Ok(Terrain::FLOOR)).unwrap_or(middle)
}
