//! The bridge to hecs.

use throng::{Agent, Event, Goal, Simulation, Status, Tile};
use throng_hecs::{AgentGoal, AgentLink, Bridge, NewAgent, Parked, Rank};

#[test]
fn an_entity_walks_and_parks() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sim, mut world, mut bridge) = (Simulation::from_ascii("....")?, hecs::World::new(), Bridge::<Tile>::new());
    let scout = world.spawn((NewAgent(Agent::at((0, 0))), Rank(1), AgentGoal::new(Goal::tile((3, 0)))));
    for _ in 0..10 {
        for (entity, event) in bridge.step(&mut sim, &mut world).events {
            if let Event::Arrived { .. } = event {
                world.insert_one(entity, Parked)?;
            }
        }
    }
    assert_eq!((world.get::<&Tile>(scout)?.x, *world.get::<&Status>(scout)?), (3, Status::Parked));
    assert_eq!(bridge.entity(world.get::<&AgentLink>(scout)?.id()), Some(scout));
    Ok(())
}
