//! Thousands of agents in the city, each load with one thing that might multiply the cost of routing.

use throng::scenario::city_of;
use throng::{Agent, Class, Edit, Goal, Key, Occupied, Order, Team, Terrain, Tile};

use crate::game::Game;
use crate::maps;

const AGENTS: u32 = 10_000;
const VIEWS: u32 = 30;

pub fn classes(seed: u64) -> Game {
    let mut game = Game::in_city(1024, seed, 16);
    let classes = [(); VIEWS as usize].map(|()| game.sim.add_class(Class::new()).unwrap());
    game.scatter(AGENTS, |number, agent| agent.class(classes[(number % VIEWS) as usize]));
    game.play(300, |_| {})
}

pub fn teams(seed: u64) -> Game {
    let mut game = Game::in_city(1024, seed, 16);
    game.scatter(AGENTS, |number, agent| agent.team(Team::new((number % VIEWS) as u8)));
    game.play(300, |_| {})
}

/// The first tick that is timed hands out ten keys that nobody had.
pub fn new_keys(seed: u64) -> Game {
    let mut game = Game::in_city(1024, seed, 16);
    let mut holders = game.scatter(AGENTS, |_, agent| agent).into_iter().take(10);
    (0..40).for_each(|_| game.sim.step());
    game.play(6, |game| holders.by_ref().for_each(|it| game.sim.set_keys(it, [Key::new(it.get())]).unwrap()))
}

/// The first tick that is timed sends 1,000 agents to within 255 tiles of any of 100.
pub fn goal_range(seed: u64) -> Game {
    let mut game = Game::in_city(1024, seed, 0);
    let agents = game.scatter(1000, |_, agent| agent.order(Order::Stop));
    let mut goal = Some(Goal::set([(); 100].map(|()| game.tile(true))).within(255));
    game.sim.step();
    game.wanderers = 0;
    game.play(6, |game| {
        if let Some(goal) = goal.take().map(|goal| game.sim.add_goal(goal).unwrap()) {
            game.sim.order_all(agents.iter().map(|&agent| (agent, goal))).unwrap();
        }
    })
}

/// 160 floors, each with sixteen stairs to the next.
pub fn tower(seed: u64) -> Game {
    let city = city_of(256).unwrap();
    let map = maps::drawn(256, 160, |tile| city.terrain((tile.x, tile.y)).is_some_and(Terrain::is_wall));
    let mut game = Game::new(&map, seed, 0);
    for flight in 0..159 * 16 {
        let (Tile { x, y, .. }, z) = (game.tile(true), flight / 16);
        game.sim.edit([Edit::stairs((x, y, z), (x, y, z + 1), 3)], Occupied::Refuse).unwrap();
    }
    game.wander(AGENTS, 300)
}

/// Builds so many walls at random in one tick, and takes them down in the next.
fn building(count: usize) -> impl FnMut(&mut Game) {
    let mut walls: Vec<Tile> = Vec::new();
    move |game| {
        let edits: Vec<Edit> = if walls.is_empty() {
            walls.extend((0..count).map(|_| game.tile(true)));
            walls.iter().map(Edit::block).collect()
        } else {
            walls.drain(..).map(Edit::open).collect()
        };
        game.sim.edit(edits, Occupied::Evict).unwrap();
    }
}

pub fn edits(seed: u64) -> Game {
    let mut game = Game::in_city(1024, seed, 16);
    game.scatter(AGENTS, |_, agent| agent);
    game.play(200, building(100))
}

/// Each agent approaches a wall of its own, while one tile changes in each tick.
pub fn approach(seed: u64) -> Game {
    let mut game = Game::in_city(1024, seed, 0);
    let walls: Vec<Tile> = (0..AGENTS).map(|_| game.tile(false)).collect();
    game.scatter(AGENTS, |number, agent| agent.order(Goal::tile(walls[number as usize]).approach()));
    game.wanderers = 0;
    game.play(100, building(1))
}

/// Each of 1,000 wanderers has a follower.
pub fn follow(seed: u64) -> Game {
    let mut game = Game::in_city(1024, seed, 16);
    for leader in game.scatter(1000, |_, agent| agent) {
        game.sim.spawn(Agent::near(game.sim.position(leader).unwrap()).order(Goal::agent(leader))).unwrap();
    }
    game.play(300, |_| {})
}

/// Everybody gets a new goal of its own in every tick.
pub fn reorder(seed: u64) -> Game {
    let mut game = Game::in_city(1024, seed, 0);
    let agents = game.scatter(AGENTS, |_, agent| agent);
    game.play(200, |game| {
        let orders: Vec<_> = agents.iter().map(|&agent| (agent, game.goal())).collect();
        game.sim.order_all(orders).unwrap();
    })
}
