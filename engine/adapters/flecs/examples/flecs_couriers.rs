//! Couriers fetch parcels through a door, and go home after three each.

use flecs_ecs::prelude::*;
use throng::{Agent, Goal, Simulation};
use throng_flecs::{AgentGoal, Bridge, NewAgent, TilePosition};

const MAP: &str = "\
.......#.......
.......#.......
...............
.......#.......
.......#.......";
const DEPOTS: [(i32, i32); 2] = [(13, 2), (1, 2)];

#[derive(Component)]
struct Courier {
    trips: usize,
}

fn main() -> Result<(), throng::Error> {
    let world = World::new();
    // An arrival clears the goal, so those without one need their next errand.
    world.system::<(&mut Courier, &TilePosition)>().without(AgentGoal::id()).each_entity(|entity, (courier, tile)| {
        if courier.trips == 6 {
            println!("{} goes home from {}", entity.name(), tile.0);
            entity.destruct();
        } else {
            entity.set(AgentGoal::new(Goal::tile(DEPOTS[courier.trips % 2]).within(1)));
            courier.trips += 1;
        }
    });
    Bridge::<TilePosition>::new(&world, Simulation::from_ascii(MAP)?).system();

    for y in 0..5 {
        world.entity_named(&format!("courier {y}")).set(Courier { trips: 0 }).set(NewAgent(Agent::at((0, y))));
    }
    while world.count(Courier::id()) > 0 {
        world.progress();
    }
    Ok(())
}
