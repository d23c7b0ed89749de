//! A few hundred units at walking speed, as in an RTS or a colony.

use throng::spatial::{Filter, Query};
use throng::{
    Agent, AgentId, Attack, Class, Edit, Formation, Goal, GroupOrder, GroupSpeed, Key, Occupied, Order, Rect,
    Simulation, Speed, Team, Tile,
};

use crate::game::{Game, time_ms};
use crate::maps;

const BATTLE_TICKS: u32 = 700;

/// A unit looks for enemies once in so many ticks, and a rollback goes as far back.
const LOOK_TICKS: usize = 8;

/// Spawns so many like `unit`. One in every `per_large` is 2×2.
fn troop(sim: &mut Simulation, unit: Agent, count: u32, per_large: u32) -> Vec<AgentId> {
    let (small, class) = (unit.speed(Speed::ratio(1, 5).unwrap()), sim.add_class(Class::new().size(2)).unwrap());
    let large = small.clone().class(class);
    sim.spawn_all((1..=count).map(|number| if number % per_large == 0 { &large } else { &small }.clone())).unwrap()
}

/// The game's own side of a battle, in which each unit chases the nearest enemy and holds when it can fire.
#[derive(Clone)]
struct Armies {
    camps: [Tile; 2],
    /// By id, a unit's health and its last order.
    units: Vec<(i32, Option<Order>)>,
}

impl Armies {
    fn meet(seed: u64, count: u32) -> (Game, Armies) {
        let (mut game, reach) = (Game::new(&maps::rocks(512, 1500, seed), seed, 0), 20 + count.isqrt() as i32);
        let camps = [Tile::new(256 - reach, 245, 0), Tile::new(256 + reach, 265, 0)];
        for side in 0..2 {
            let unit = Agent::near(camps[side]).team(Team::new(side as u8));
            troop(&mut game.sim, unit.order(Goal::tile(camps[1 - side]).within(10)), count, 8);
        }
        (game, Armies { camps, units: vec![(100, None); 2 * count as usize] })
    }

    fn command(&mut self, sim: &mut Simulation) {
        let (mut orders, mut fallen) = (Vec::new(), Vec::new());
        for number in (sim.tick() as usize % LOOK_TICKS..self.units.len()).step_by(LOOK_TICKS) {
            let (unit, range) = (AgentId::new(number as u32), [2, 5][number % 2]);
            let Ok((at, team)) = sim.position(unit).and_then(|at| Ok((at, sim.team(unit)?))) else { continue };
            let nearest = sim.agents().filter(Filter::except_team(team)).find(&Query::nearest_within(at, 1, 24));
            let is_in_range = |it: Tile| it.x.abs_diff(at.x) + it.y.abs_diff(at.y) <= 2 * u32::from(range) + 2;
            let order = match nearest.first() {
                Some(&enemy) if is_in_range(sim.position(enemy).unwrap()) => {
                    self.units[enemy.get() as usize].0 -= 4;
                    fallen.extend((self.units[enemy.get() as usize].0 == 0).then_some(enemy));
                    Order::Hold
                }
                Some(&enemy) => Goal::agent(enemy).within(range).into(),
                None => Goal::tile(self.camps[1 - usize::from(team.get())]).within(10).into(),
            };
            if self.units[number].1.replace(order.clone()).is_none_or(|last| last != order) {
                orders.push((unit, order));
            }
        }
        sim.order_all(orders).unwrap();
        sim.despawn_all(fallen).unwrap();
    }
}

pub fn battle(seed: u64, count: u32) -> Game {
    let (game, mut armies) = Armies::meet(seed, count);
    let game = game.play(BATTLE_TICKS, |game| armies.command(&mut game.sim));
    Game { remark: format!("{} alive", game.sim.agent_count()), ..game }
}

/// Plays every eight ticks twice, and sets the second time, with its restore, against the first.
pub fn battle_with_rollbacks(seed: u64) -> Game {
    let (mut game, mut armies) = Armies::meet(seed, 300);
    game = game.play(1, |_| {});
    let (mut snapshot, mut again_ms) = (game.sim.snapshot(), 0.0);
    for _ in 0..BATTLE_TICKS as usize / LOOK_TICKS {
        let mut earlier = armies.clone();
        game.sim.snapshot_into(&mut snapshot);
        game = game.play(LOOK_TICKS as u32, |game| armies.command(&mut game.sim));
        again_ms += time_ms(|| {
            game.sim.restore(&snapshot);
            for _ in 0..LOOK_TICKS {
                earlier.command(&mut game.sim);
                game.sim.step();
            }
        });
    }
    let ticks = LOOK_TICKS as f64 * again_ms / game.ticks_ms[1..].iter().sum::<f64>();
    Game { remark: format!("going back {LOOK_TICKS} ticks and stepping again takes {ticks:.1}"), ..game }
}

/// Two armies of swords and bows, each on one attack-move at the other's camp. A unit takes so many ticks for a step, and
/// strikes once in eight ticks.
pub fn attack_move(seed: u64, count: u32, step_ticks: u32) -> Game {
    let (side, reach) = (if count < 10_000 { 512 } else { 1024 }, 20 + count.isqrt() as i32 * 3 / 4);
    let mut game = Game::new(&maps::rocks(side, side * side / 175, seed), seed, 0);
    let camps = [-reach, reach].map(|dx| Tile::new(side as i32 / 2 + dx, side as i32 / 2 + dx / 4, 0));
    for side in 0..2 {
        for unit in troop(&mut game.sim, Agent::near(camps[side]).team(Team::new(side as u8)), count, 8) {
            let attack = Attack::within(12).range([2, 5][unit.get() as usize % 2]);
            game.sim.order(unit, Order::AttackMove(Goal::tile(camps[1 - side]).within(10).into(), attack)).unwrap();
            game.sim.set_speed(unit, Speed::ratio(1, step_ticks).unwrap()).unwrap();
        }
    }
    let mut health = vec![25; 2 * count as usize];
    let game = game.play(BATTLE_TICKS, |Game { sim, .. }| {
        if sim.tick().is_multiple_of(LOOK_TICKS as u64) {
            let falls = |victim: &AgentId| {
                health[victim.get() as usize] -= 1;
                health[victim.get() as usize] == 0
            };
            let fallen: Vec<_> = sim.combat().engagements().map(|(_, victim)| victim).filter(falls).collect();
            sim.despawn_all(fallen).unwrap();
        }
    });
    Game { remark: format!("{} alive", game.sim.agent_count()), ..game }
}

/// A box marches across the city. The first tick has the order.
pub fn march(seed: u64, count: u32) -> Game {
    let mut game = Game::in_city(1024, seed, 0);
    let units = troop(&mut game.sim, Agent::near((200, 200)), count, 10);
    let mut order = Some(GroupOrder::new(units, (800, 700)).formation(Formation::Box));
    game.play(1000, |game| order.take().into_iter().for_each(|order| drop(game.sim.order_group(order).unwrap())))
}

/// A player sends 300 units across the city, and clicks near the same spot every five ticks.
pub fn clicks(seed: u64) -> Game {
    let mut game = Game::in_city(512, seed, 2);
    let (units, spot) = (troop(&mut game.sim, Agent::near(game.squares[0].low()), 300, 10), game.squares[1].low());
    game.play(300, |game| {
        if game.sim.tick() % 5 == 4 {
            let click = spot.offset(game.rng.between(0, 4), game.rng.between(0, 4));
            game.sim.move_group(units.iter().copied(), click, GroupSpeed::Own).unwrap();
        }
    })
}

/// Colonists run errands on four floors of rooms, while a tile of the rock beside those is dug in each tick. Each key
/// opens a closet in that rock.
pub fn colony(seed: u64, count: u32, key_count: u32) -> Game {
    const ROCK_X: i32 = 192;
    let is_partition = |across: i32, along: i32| across % 16 == 15 && along % 16 != 7;
    let map = maps::drawn(250, 4, |Tile { x, y, .. }| x >= ROCK_X || is_partition(x, y) || is_partition(y, x));
    let mut game = Game::new(&map, seed, 0);
    game.bounds = Rect::new((0, 0, 0), (ROCK_X - 2, 249, 3));
    for flight in 0..15 {
        let (Tile { x, y, .. }, z) = (game.tile(true), flight / 5);
        game.sim.edit([Edit::stairs((x, y, z), (x, y, z + 1), 3)], Occupied::Refuse).unwrap();
    }
    for key in 0..key_count as i32 {
        let door = Tile::new(ROCK_X, key / 4 * 16 + 3, key % 4);
        let closet = (-1..=1).map(|dx| Edit::open(door.offset(dx, 0)));
        game.sim.edit(closet.chain([Edit::door(door, Key::new(key as u32))]), Occupied::Refuse).unwrap();
    }
    game.scatter(count, |number, agent| agent.speed(Speed::ratio(1, 6).unwrap()).keys([Key::new(number % key_count)]));
    game.play(1500, |game| {
        let dug = game.sim.tick() as i32;
        game.sim.open((200 + dug % 50, dug / 50 * 2)).unwrap();
    })
}
