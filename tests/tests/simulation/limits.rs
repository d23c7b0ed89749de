//! Memory, budgets, and worlds large enough to need the hierarchy.

use throng::{
    Agent, AgentId, Backend, Builder, Edit, EventKinds, Executor, Goal, Map, Moves, Occupied, Order, Rect, Simulation,
    Status, Swaps, Terrain, Tile,
};
use throng_tests::allocations::measure;

use crate::dice::{Dice, for_seeds};
use crate::stage::{BLOCK, OPEN, Stage, builder, floor, sized};

#[test]
fn a_warm_tick_allocates_nothing_per_agent() {
    let calls_a_tick = |rows: i32| {
        let mut sim = builder(&floor(256, 128)).build().unwrap();
        let order = Order::from(Goal::rect(Rect::new((255, 0), (255, 127))));
        let starts = Rect::new((0, 0), (63, 127)).tiles().filter(|at| at.y % 8 < rows);
        sim.spawn_all(starts.map(|at| Agent::at(at).order(order.clone()))).unwrap();
        (0..64).for_each(|_| sim.step());
        measure(|| (0..48).for_each(|_| sim.step())).1.calls / 48
    };
    let (few, many) = (calls_a_tick(3), calls_a_tick(7));
    assert!(many < few + 20 && many < 150, "{few} calls a tick for 3,072 agents, and {many} for 7,168");
}

#[test]
fn solid_rock_takes_next_to_no_memory() {
    let (mut sim, usage) = measure(|| {
        let rock = Simulation::builder(1024, 1024).layers(32).fill(Terrain::WALL);
        let mut sim = rock.backend(Backend::Cpu).executor(Executor::serial()).build().unwrap();
        let mine = Rect::new((500, 500, 9), (560, 500, 9)).tiles().map(Edit::open);
        sim.edit(mine, Occupied::Refuse).unwrap();
        sim.spawn(Agent::at((500, 500, 9)).order(Goal::tile((560, 500, 9)))).unwrap();
        (0..40).for_each(|_| sim.step());
        sim
    });
    assert!(usage.retained_bytes < (1 << 25) / 4, "{} bytes for 2²⁵ tiles", usage.retained_bytes);
    (0..40).for_each(|_| sim.step());
    assert_eq!(sim.status(AgentId::new(0)), Ok(Status::Arrived));
}

/// The whole way takes 33 million ticks, so agents start all along it, and each must set off the right way.
#[test]
fn a_serpentine_at_the_highest_cost_does_not_overflow() {
    let mut map = Map::new(512, 512, 1).unwrap();
    for tile in Rect::new((0, 0), (511, 511)).tiles() {
        map.set_cost(tile, 255).unwrap();
        if tile.y % 2 == 1 && tile.x != if tile.y % 4 == 1 { 511 } else { 0 } {
            map.set_terrain(tile, Terrain::WALL).unwrap();
        }
    }
    for memory in [0, 1 << 27] {
        let mut sim = builder(&map).route_memory(memory).build().unwrap();
        let dangers = Rect::new((0, 0), (511, 511)).tiles().map(|at| Edit::danger(at, Default::default(), i8::MAX));
        sim.edit(dangers, Occupied::Refuse).unwrap();
        let rows = (0..510).step_by(6);
        let agents = sim.spawn_all(rows.clone().map(|y| Agent::at((200, y)).order(Goal::tile((0, 510))))).unwrap();
        (0..2 * 255 + 100).for_each(|_| sim.step());
        for (agent, y) in agents.into_iter().zip(rows) {
            assert_eq!(sim.position(agent), Ok(Tile::new(if y % 4 == 0 { 203 } else { 197 }, y, 0)));
        }
    }
}

/// Agents with a goal each, on a map of so many tiles a side.
fn errands(dice: &mut Dice, side: i32, count: usize, limit: impl Fn(Builder<'_>) -> Builder<'_>) -> (Stage, Vec<Tile>) {
    let map = dice.map((side, side, 1), 10, 30);
    let mut stage = Stage::with(&map, Swaps::Never, limit(builder(&map).moves(dice.moves())));
    let land = stage.mainland(&sized(1));
    let goals = dice.sample(&land, count);
    for (start, goal) in dice.sample(&land, count).into_iter().zip(&goals) {
        stage.spawn(Agent::at(start).order(Goal::tile(goal)));
    }
    (stage, goals)
}

fn walkers(stage: &Stage) -> Vec<AgentId> {
    stage.referee.frame().keys().copied().collect()
}

#[test]
fn the_least_budget_and_no_memory_starve_nobody() {
    for_seeds(3, |dice| {
        let memory = dice.pick(&[0, 100_000]);
        let (mut stage, goals) = errands(dice, 130, 80, |builder| builder.route_budget(1).route_memory(memory));
        stage.finish(&walkers(&stage), 1500);
        assert_eq!(stage.tiles(&walkers(&stage)), goals);
    });
}

#[test]
fn a_late_order_is_served_while_others_take_the_whole_budget() {
    let map = floor(100, 100);
    let mut stage = Stage::with(&map, Swaps::Never, builder(&map).moves(Moves::Four).route_budget(1));
    let fickle = stage.fill(Rect::new((0, 0), (29, 0)), |agent| agent);
    let patient = stage.spawn(Agent::at((0, 99)));
    for tick in 0..200 {
        let whim = |(&agent, x)| (agent, Goal::tile((x, 30 + tick % 40)));
        stage.sim.order_all(fickle.iter().zip(0..).map(whim)).unwrap();
        if tick == 20 {
            stage.sim.order(patient, Goal::tile((99, 99))).unwrap();
        }
        stage.step();
    }
    assert_eq!(stage.count(patient, EventKinds::ARRIVED), 1);
}

#[test]
fn own_goals_are_reached_by_the_hierarchy_while_the_world_changes() {
    for_seeds(2, |dice| {
        let (mut stage, goals) = errands(dice, 300, 100, |builder| builder.route_memory(0));
        let (bounds, mut walls) = (stage.sim.bounds(), Vec::new());
        for tick in 0..120 {
            let [at, other] = [(); 2].map(|()| dice.tile(bounds));
            let wall = Rect::new(at, if tick % 2 == 0 { at.offset(12, 0) } else { at.offset(0, 12) });
            let is_floor = |&tile: &Tile| stage.sim.terrain(tile).is_ok_and(|terrain| !terrain.is_wall());
            let wall: Vec<_> = wall.tiles().filter(is_floor).collect();
            if stage.try_edit(&wall, BLOCK, Occupied::Refuse).is_ok() {
                walls.push(wall);
            }
            if tick % 10 == 0 && at != other {
                stage.stairs(at, other, 3);
            }
            stage.step();
        }
        stage.try_edit(&walls.concat(), OPEN, Occupied::Refuse).unwrap();
        stage.finish(&walkers(&stage), 1200);
        assert_eq!(stage.tiles(&walkers(&stage)), goals);
    });
}
