//! The Bevy plugin.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use throng::{Agent, Event, Goal, Simulation, Status};
use throng_bevy::{
    AgentEvent, AgentGoal, AgentLink, AgentStatus, Links, NewAgent, Parked, Rank, Refusal, Throng, ThrongPlugin,
    ThrongSystems, TickFraction, TileLayout, TilePosition,
};

fn park_arrivals(mut events: MessageReader<AgentEvent>, refusals: MessageReader<Refusal>, mut commands: Commands) {
    assert!(refusals.is_empty());
    for arrival in events.read().filter(|message| matches!(message.event, Event::Arrived { .. })) {
        commands.entity(arrival.entity).insert(Parked);
    }
}

#[test]
fn an_entity_walks_and_parks() -> Result<(), throng::Error> {
    let mut app = App::new();
    app.add_plugins(ThrongPlugin::in_schedule(Update))
        .insert_resource(Throng::new(Simulation::from_ascii("....")?))
        .insert_resource(TileLayout::flat(16.0))
        .insert_resource(TickFraction(1.0))
        .add_systems(Update, park_arrivals.after(ThrongSystems::WriteBack));
    let scout = app.world_mut().spawn((NewAgent(Agent::at((0, 0))), Rank(1), AgentGoal::new(Goal::tile((3, 0))))).id();
    (0..10).for_each(|_| app.update());

    let world = app.world();
    let AgentLink(agent) = *world.get(scout).unwrap();
    assert_eq!(world.get::<TilePosition>(scout).map(|position| position.tile().x), Some(3));
    assert_eq!(world.get::<AgentStatus>(scout).map(AgentStatus::get), Some(Status::Parked));
    assert_eq!((world.resource::<Links>().entity(agent), world.resource::<Throng>().tick()), (Some(scout), 10));
    Ok(())
}
