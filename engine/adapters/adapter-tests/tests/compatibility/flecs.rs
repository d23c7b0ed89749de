//! The bridge to Flecs.

use flecs_ecs::prelude::*;
use throng::{Agent, Goal, Simulation, Status};
use throng_flecs::{AgentGoal, AgentLink, AgentStatus, Bridge, NewAgent, Rank, Throng, TilePosition};

#[test]
fn an_entity_walks() -> Result<(), Box<dyn std::error::Error>> {
    let world = World::new();
    let bridge = Bridge::<TilePosition>::new(&world, Simulation::from_ascii("....")?);
    let scout = world.entity().set(NewAgent(Agent::at((0, 0)))).set(Rank(1)).set(AgentGoal::new(Goal::tile((3, 0))));
    (0..10).try_for_each(|_| bridge.step())?;
    assert_eq!((scout.cloned::<&TilePosition>().0.x, scout.cloned::<&AgentStatus>().0), (3, Status::Arrived));
    let AgentLink(agent) = scout.cloned::<&AgentLink>();
    world.get::<&Throng>(|throng| assert_eq!((throng.entity(agent), throng.tick()), (Some(scout.id()), 10)));
    Ok(())
}
