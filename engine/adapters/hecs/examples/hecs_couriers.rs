//! Couriers fetch parcels through a door, and go home after three each.

use hecs::{CommandBuffer, Entity, Without, World};
use throng::{Agent, Goal, Simulation, Tile};
use throng_hecs::{AgentGoal, Bridge, NewAgent};

const MAP: &str = "\
.......#.......
.......#.......
...............
.......#.......
.......#.......";
const DEPOTS: [(i32, i32); 2] = [(13, 2), (1, 2)];

struct Courier {
    trips: usize,
}

fn main() -> Result<(), throng::Error> {
    let mut sim = Simulation::from_ascii(MAP)?;
    let (mut world, mut bridge) = (World::new(), Bridge::<Tile>::new());
    world.spawn_batch((0..5).map(|y| (Courier { trips: 0 }, NewAgent(Agent::at((0, y)))))).for_each(drop);

    let mut commands = CommandBuffer::new();
    while !world.is_empty() {
        bridge.step(&mut sim, &mut world);
        // An arrival clears the goal, so those without one need their next errand.
        for (entity, courier, tile) in world.query_mut::<Without<(Entity, &mut Courier, &Tile), &AgentGoal>>() {
            if courier.trips == 6 {
                println!("tick {}: {entity:?} goes home from {tile}", sim.tick());
                commands.despawn(entity);
            } else {
                commands.insert_one(entity, AgentGoal::new(Goal::tile(DEPOTS[courier.trips % 2]).within(1)));
                courier.trips += 1;
            }
        }
        commands.run_on(&mut world);
    }
    Ok(())
}
