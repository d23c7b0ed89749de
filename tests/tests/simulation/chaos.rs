//! A game that uses every feature at random, and gives some bad commands too.

use throng::spatial::{Aabb, Entity, Fixed, Kind, Point, Tier};
use throng::{
    Agent, AgentId, Attack, Builder, Class, ColumnId, Command, Destination, Edit, EntityId, Error, Formation, Goal,
    GoalId, GroupOrder, GroupSpeed, Key, Map, Moves, Occupied, Order, Outcome, Placement, Pricing, Rect, Simulation,
    Speed, Swaps, Team, Terrain, Tile, WhenBlocked,
};
use throng_tests::referee::Profile;

use crate::dice::Dice;
use crate::stage::{BLOCK, ONE_WAY, OPEN, SIDES, Stage, THIN_WALL, Work, builder};

const MUD: Terrain = Terrain::floor(1);
const WATER: Terrain = Terrain::wall(1);
const FENCE: Terrain = Terrain::wall(2);
const PRICINGS: [Pricing; 3] = [Pricing::Off, Pricing::Classic, Pricing::Averaged];
const SHARED_GOALS: i32 = 4;

/// What is fixed before the first command.
pub struct Setting {
    map: Map,
    moves: Moves,
    swaps: Swaps,
    seed: u64,
    when_blocked: WhenBlocked,
    route_budget: u32,
    pub route_memory: u64,
}

impl Setting {
    pub fn builder(&self) -> Builder<'_> {
        let builder = builder(&self.map).moves(self.moves).swaps(self.swaps).seed(self.seed);
        builder.when_blocked(self.when_blocked).route_budget(self.route_budget).route_memory(self.route_memory)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Give(Command),
    Step,
}

impl Act {
    /// Returns what a command made, or why it was refused.
    pub fn perform(&self, sim: &mut Simulation) -> Result<Outcome, Error> {
        match self {
            Act::Give(command) => sim.apply(command.clone()),
            Act::Step => {
                sim.step();
                Ok(Outcome::Done)
            }
        }
    }
}

/// Some commands are refused.
pub fn perform_all(acts: &[Act], sim: &mut Simulation) {
    acts.iter().for_each(|act| drop(act.perform(sim)));
}

pub struct Chaos<'a> {
    pub setting: Setting,
    pub stage: Stage,
    dice: &'a mut Dice,
    spawned: i32,
    /// How many in a hundred agents are anything but plain walkers to a shared goal.
    odd_percent: i32,
    has_fences: bool,
}

impl Chaos<'_> {
    /// A world of a few chunks at most, whose crowd is arbitrated in one pass.
    pub fn small(dice: &mut Dice) -> Chaos<'_> {
        Chaos::small_with(dice, false)
    }

    /// The same, with thin walls and one-way edges that come and go.
    pub fn fenced(dice: &mut Dice) -> Chaos<'_> {
        Chaos::small_with(dice, true)
    }

    fn small_with(dice: &mut Dice, has_fences: bool) -> Chaos<'_> {
        let size = (dice.within(5..45), dice.within(5..40), dice.within(1..4));
        let agents = (size.0 * size.1 * size.2 * dice.within(2..30) / 100).clamp(2, 250);
        Chaos::new(dice, size, agents, 70, has_fences).play(150)
    }

    /// A world of many blocks, with enough walkers for those to be arbitrated in parallel.
    pub fn large(dice: &mut Dice) -> Chaos<'_> {
        Chaos::large_with(dice, false)
    }

    /// The same, with fences.
    pub fn large_and_fenced(dice: &mut Dice) -> Chaos<'_> {
        Chaos::large_with(dice, true)
    }

    fn large_with(dice: &mut Dice, has_fences: bool) -> Chaos<'_> {
        let size = (dice.within(130..170), dice.within(130..150), dice.within(1..3));
        let game = Chaos::new(dice, size, 5000, 10, has_fences).play(70);
        assert!(game.stage.peak_moves > 2048, "so few walkers are arbitrated in one pass");
        game
    }

    /// A world so wide that routes search for swaths, or with more agents share tables, and sectors outgrow their memory.
    pub fn wide(dice: &mut Dice) -> Chaos<'_> {
        let (size, agents) = ((dice.within(512..640), dice.within(512..560), 1), dice.pick(&[60, 900]));
        Chaos::new(dice, size, agents, 45, false).play(80)
    }

    /// A small or middling world in which groups also march in formation and fight.
    pub fn war(dice: &mut Dice) -> Chaos<'_> {
        let size = (dice.within(20..100), dice.within(20..70), dice.within(1..3));
        let agents = size.0 * size.1 * dice.within(2..10) / 100;
        let has_fences = dice.percent(30);
        let mut game = Chaos::new(dice, size, agents, 70, has_fences);
        for _ in 0..50 {
            game.war_command();
            game = game.play(3);
        }
        game
    }

    fn war_command(&mut self) {
        let (first, spawned, tile, dice) = (self.agent().get(), self.spawned as u32, self.tile(), &mut *self.dice);
        let members =
            (first..).take(dice.within(1..60) as usize).map(AgentId::new).filter(move |it| it.get() < spawned);
        let attack = Attack::within(dice.within(0..34) as u8).range(dice.pick(&[1, 1, 2, 6, 32]));
        let attack = if dice.percent(40) { attack.in_sight() } else { attack };
        let command = match dice.within(0..10) {
            0 => Command::SetHostility(Team::new(dice.within(0..3) as u8), Team::new(1), dice.percent(50)),
            1 => Command::Order(members.map(|it| (it, Order::Engage(attack))).collect()),
            2 => {
                let goal = Goal::nearest_enemy(Team::new(dice.within(0..3) as u8));
                let goal = dice.pick(&[goal.clone(), goal.clone().flee(5), goal.approach()]);
                Command::Order(members.map(|it| (it, goal.clone().into())).collect())
            }
            3 => {
                let to = self.destination();
                Command::Order(members.map(|it| (it, Order::AttackMove(to.clone(), attack))).collect())
            }
            _ => {
                let slots = Formation::Slots((0..40).map(|at| (at % 3, at / 4)).collect());
                let shape = dice.pick(&[Formation::Pack, Formation::Keep, Formation::Line, Formation::Wedge, slots]);
                let mut order = GroupOrder::new(members, tile).formation(shape).spacing(dice.within(1..3) as u8);
                order = if dice.percent(40) { order.facing((dice.within(-3..4), dice.within(-3..4))) } else { order };
                order = if dice.percent(50) { order.attack(attack) } else { order };
                Command::OrderGroup(if dice.percent(30) { order.queued().speed(GroupSpeed::Matched) } else { order })
            }
        };
        let _ = self.stage.apply(command);
    }

    fn new(dice: &mut Dice, size: (i32, i32, i32), agents: i32, odd_percent: i32, has_fences: bool) -> Chaos<'_> {
        let is_small = odd_percent > 50;
        let (wall_percent, longest) = (dice.within(0..if is_small { 25 } else { 10 }), dice.within(1..12));
        let setting = Setting {
            map: dice.map(size, wall_percent, longest),
            moves: dice.moves(),
            swaps: dice.pick(&[Swaps::Never, Swaps::Never, Swaps::InDeadlock, Swaps::Always]),
            seed: dice.within(0..1000) as u64,
            when_blocked: dice.pick(&[WhenBlocked::Wait, WhenBlocked::GiveUp { after_ticks: 20 }]),
            route_budget: dice.pick(&[if is_small { 1 } else { 16 }, 128]),
            route_memory: dice.pick(&[0, 1 << 27]),
        };
        let stage = Stage::with(&setting.map, setting.swaps, setting.builder());
        let mut chaos = Chaos { setting, stage, dice, spawned: 0, odd_percent, has_fences };
        (0..40).for_each(|_| chaos.edit());
        for _ in 0..SHARED_GOALS {
            let corner = chaos.dice.tile(chaos.stage.sim.bounds());
            let other = chaos.dice.tile(chaos.stage.sim.bounds());
            let other = Tile::new(other.x.clamp(corner.x - 3, corner.x + 3), other.y.min(corner.y + 3), corner.z);
            let area = Rect::new(corner, Tile { y: other.y.max(corner.y - 3), ..other });
            chaos.stage.apply(Command::AddGoal(Goal::rect(area))).unwrap();
        }
        (0..agents).for_each(|_| chaos.spawn());
        chaos
    }

    fn play(mut self, ticks: u64) -> Self {
        for _ in 0..ticks {
            for _ in 0..self.dice.within(-1..4) {
                match self.dice.within(0..10) {
                    0..3 => self.edit(),
                    3 => self.spawn(),
                    _ => self.command(),
                }
            }
            for _ in 0..self.dice.within(0..3) {
                self.addition();
            }
            self.stage.step();
        }
        self
    }

    /// The game as a list of things to do.
    pub fn acts(&self) -> Vec<Act> {
        let mut lines = self.stage.script.iter().peekable();
        let mut acts = Vec::new();
        for tick in 0..self.stage.tick() {
            while let Some((_, command, _)) = lines.next_if(|line| line.0 == tick) {
                acts.push(Act::Give(command.clone()));
            }
            acts.push(Act::Step);
        }
        acts
    }

    fn tile(&mut self) -> Tile {
        let tile = self.dice.tile(self.stage.sim.bounds());
        if self.dice.percent(1) { Tile { z: 7, ..tile } } else { tile }
    }

    fn agent(&mut self) -> AgentId {
        AgentId::new(self.dice.within(0..self.spawned + 1) as u32)
    }

    fn team(&mut self) -> Team {
        Team::new(self.dice.pick(&[0, 0, 0, 1, 2]))
    }

    fn goal(&mut self) -> Goal {
        let (tile, range) = (self.tile(), self.dice.within(0..6));
        let goal = match self.dice.within(0..8) {
            0 => Goal::rect(Rect::new(tile, tile.offset(range, 1))),
            1 => Goal::set([tile, self.tile(), self.tile()]),
            2 => Goal::agent(self.agent()),
            _ => Goal::tile(tile),
        };
        match self.dice.within(0..8) {
            0 => goal.within(range as u8),
            1 => goal.flee(range as u8),
            2 => goal.approach(),
            _ => goal,
        }
    }

    fn shared_goal(&mut self) -> GoalId {
        GoalId::new(self.dice.within(0..SHARED_GOALS) as u32)
    }

    fn destination(&mut self) -> Destination {
        if self.dice.percent(50) { self.shared_goal().into() } else { self.goal().into() }
    }

    fn order(&mut self) -> Order {
        match self.dice.within(0..14) {
            0 => Order::Stop,
            1 => Order::Hold,
            2 => Order::Pause,
            3 => Order::Resume,
            4 => Order::Queue(self.destination()),
            5..9 => Order::Patrol((0..self.dice.within(0..4)).map(|_| self.destination()).collect()),
            _ => Order::Go(self.destination()),
        }
    }

    fn spawn(&mut self) {
        let (mut profile, mut class, tile) = (Profile::default(), Class::new(), self.tile());
        let mut agent = Agent::near(tile).order(self.shared_goal());
        if self.dice.percent(self.odd_percent) {
            match self.dice.within(0..12) {
                0..2 => profile.size = 2,
                2 => profile.size = self.dice.within(3..5),
                3 => (profile.flies, profile.size) = (true, self.dice.within(1..3)),
                4 => profile.footings = vec![(WATER, Some(2)), (MUD, None)],
                5 => class = class.breach(FENCE, 3),
                6 => (profile.keys, profile.footings) = (vec![1], vec![(MUD, Some(3))]),
                _ => {}
            }
            profile.speed = self.dice.pick(&[1.0, 1.0, 1.0, 0.7, 0.25]);
            agent = self.dice.pick(&[Agent::near(tile), Agent::near(tile), Agent::at(tile), Agent::near(tile)]);
            agent = if self.dice.percent(3) { Agent::parked() } else { agent };
            agent = agent.team(self.team()).priority(self.dice.pick(&[0, 0, 1, 255])).order(self.order());
        }
        self.spawned += i32::from(self.stage.try_spawn(&profile, class, agent).is_ok());
    }

    fn edit(&mut self) {
        if self.has_fences && self.dice.percent(50) {
            return self.fence();
        }
        let (agent, other, cost) = (self.agent(), self.tile(), self.dice.within(0..5) as u8);
        let under_agent = self.stage.sim.position(agent).ok().filter(|_| self.dice.percent(40));
        let tile = under_agent.unwrap_or_else(|| self.tile());
        let other = if self.dice.percent(20) { tile.offset(self.dice.within(-2..3), 1) } else { other };
        let occupied = self.dice.pick(&[Occupied::Evict, Occupied::Evict, Occupied::Refuse]);
        let patch = Rect::new(tile, tile.offset(self.dice.within(0..3), self.dice.within(0..2)));
        let (patch, one): (Vec<_>, _) = (patch.tiles().collect(), [tile]);
        let (tiles, work) = match self.dice.within(0..14) {
            0..2 => (&patch[..], BLOCK),
            2..4 => (&patch[..], OPEN),
            4..6 => (&patch[..], Work::Terrain(self.dice.pick(&[MUD, WATER, FENCE]))),
            6 => (&patch[..], Work::Cost(cost)),
            7 => (&one[..], Work::Door(self.dice.pick(&[None, Some(1), Some(2)]))),
            8 => (&patch[..], Work::Mark(self.dice.percent(50))),
            9 => (&one[..], Work::Link(other, Some(cost))),
            10 => return self.cut_link(),
            _ => {
                let _ = self.stage.try_edit(&[other], Work::Link(tile, Some(cost)), occupied);
                (&one[..], Work::Link(other, Some(cost)))
            }
        };
        let _ = self.stage.try_edit(tiles, work, occupied);
    }

    /// Builds or removes a row of fences, side by side as a cliff or one after another as a conveyor.
    fn fence(&mut self) {
        let agent = self.agent();
        let under_agent = self.stage.sim.position(agent).ok().filter(|_| self.dice.percent(40));
        let (mut tile, mut side) = (under_agent.unwrap_or_else(|| self.tile()), self.dice.pick(&SIDES));
        let bars = self.dice.pick(&[ONE_WAY, ONE_WAY, THIN_WALL, THIN_WALL, [Some(false), None], [Some(false); 2]]);
        let standing: Vec<_> = self.stage.referee.fences().collect();
        if bars[0] == Some(false) && !standing.is_empty() {
            let (from, to) = self.dice.pick(&standing);
            (tile, side) = (from, (to.x - from.x, to.y - from.y));
        }
        let ((dx, dy), length) = (self.dice.pick(&SIDES), self.dice.within(0..9));
        let tiles: Vec<_> = Rect::new(tile, tile.offset(dx * length, dy * length)).tiles().collect();
        let occupied = self.dice.pick(&[Occupied::Evict, Occupied::Evict, Occupied::Refuse]);
        let _ = self.stage.try_edit(&tiles, Work::Fence(side, bars), occupied);
    }

    fn cut_link(&mut self) {
        let links: Vec<_> = self.stage.referee.links().collect();
        if !links.is_empty() {
            let (from, to) = self.dice.pick(&links);
            self.stage.edit(from, Work::Link(to, None));
        }
    }

    fn point(&mut self) -> Point {
        let [x, y] = [0; 2].map(|_| Fixed::from_bits(self.dice.within(-40_000..40_000).into()));
        Point::from(self.tile()) + (x, y).into()
    }

    /// Changes the entities, the columns or the tiers.
    fn addition(&mut self) {
        let entity = Entity::at(self.point()).team(self.team()).half_extents((self.dice.pick(&[0, 0, 1, 50]), 0));
        let ids = [0; 2].map(|_| self.dice.within(0..self.stage.sim.entities().len() as i32 + 3) as u32);
        let [a, b] = ids.map(EntityId::new);
        let (kind, value) = (self.dice.pick(&[Kind::Agents, Kind::Entities]), self.dice.within(0..4) as u8);
        let tier = self.dice.pick(&[Tier::Full, Tier::Reduced, Tier::Coarse, Tier::Dormant]);
        let command = match self.dice.within(0..16) {
            0..3 => Command::SpawnEntities(vec![entity, Entity::at(self.point()).categories(value.into())]),
            3 => Command::DespawnEntities(vec![a]),
            4..7 => Command::MoveEntities(vec![(a, self.point()), (b, self.point())]),
            7 => Command::ReplaceEntity(a, entity),
            8 => Command::AddColumn(kind, "health".into(), vec![1, 0]),
            9 => Command::SetTier(Aabb::new(self.point(), self.point()), tier),
            10 if self.dice.percent(20) => Command::SetAllTiers(tier),
            _ => Command::WriteColumn(ColumnId::of(kind, "health", 2), ids.into(), vec![value, 0, 1, value]),
        };
        let _ = self.stage.apply(command);
    }

    fn command(&mut self) {
        let (agent, tile) = (self.agent(), self.tile());
        let placement = self.dice.pick(&[Placement::Exact, Placement::Nearest]);
        let command = match self.dice.within(0..26) {
            0 => Command::Despawn(vec![agent, self.agent()]),
            1 => Command::Teleport(agent, tile, placement),
            2 => Command::Park(agent),
            3..5 => {
                let is_parked = |&id: &AgentId| self.stage.sim.status(id) == Ok(throng::Status::Parked);
                Command::Place(
                    (0..self.spawned as u32).map(AgentId::new).find(is_parked).unwrap_or(agent),
                    tile,
                    placement,
                )
            }
            5 => Command::SetKeys(agent, self.dice.pick(&[vec![], vec![Key::new(1)], vec![Key::new(2), Key::new(1)]])),
            6 => Command::SetTeam(agent, self.team()),
            7 => Command::SetSpeed(agent, Speed::ratio(1, self.dice.within(1..4) as u32).unwrap()),
            8 => Command::SetPriority(agent, self.dice.within(0..3) as u8),
            9 => Command::SetPushing(self.team(), self.team(), self.dice.percent(70)),
            10 => Command::SetPricing(self.dice.pick(&PRICINGS)),
            11 => Command::AddCongestion(vec![(tile, 50), (self.tile(), u32::MAX)]),
            12 => Command::Edit(vec![Edit::danger(tile, self.team(), self.dice.within(-9..99) as i8)], Occupied::Evict),
            13 => Command::Edit(vec![Edit::paint(tile, 1), Edit::opaque(self.tile(), true)], Occupied::Refuse),
            14 if self.odd_percent > 50 => Command::SetGoal(self.shared_goal(), self.goal()),
            15 if self.dice.percent(10) => Command::RemoveGoal(self.shared_goal()),
            15 if self.dice.percent(20) => Command::SetRouteBudget(self.dice.pick(&[0, 2, 16, 128, 2048])),
            16..18 => {
                let members = (agent.get()..).take(self.dice.within(0..12) as usize).map(AgentId::new);
                Command::MoveGroup(members.collect(), tile, self.dice.pick(&[GroupSpeed::Own, GroupSpeed::Matched]))
            }
            _ => Command::Order(vec![(agent, self.order()), (self.agent(), self.order())]),
        };
        let _ = self.stage.apply(command);
    }
}
