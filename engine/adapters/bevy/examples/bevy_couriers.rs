//! Couriers fetch parcels through a door, and go home after three each.
//!
//! It needs no window. With `DefaultPlugins`, give each courier a sprite or a mesh, and it is drawn where it walks.

use std::time::Duration;

use bevy_app::{App, AppExit, FixedUpdate, ScheduleRunnerPlugin, Startup, Update};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin};
use bevy_transform::components::Transform;
use throng::{Agent, Event, Goal, Simulation};
use throng_bevy::{AgentEvent, AgentGoal, NewAgent, Throng, ThrongPlugin, TileLayout};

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
    App::new()
        .add_plugins((ScheduleRunnerPlugin::run_loop(Duration::from_millis(5)), TimePlugin, ThrongPlugin::default()))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TileLayout::flat(32.0))
        .insert_resource(Throng::new(Simulation::from_ascii(MAP)?))
        .add_systems(Startup, hire)
        .add_systems(FixedUpdate, dispatch)
        .add_systems(Update, close_when_all_are_home)
        .run();
    Ok(())
}

fn errand(trips: usize) -> AgentGoal {
    AgentGoal::new(Goal::tile(DEPOTS[trips % 2]).within(1))
}

fn hire(mut commands: Commands) {
    commands.spawn_batch((0..5).map(|y| (Courier { trips: 0 }, NewAgent(Agent::at((0, y))), errand(0))));
}

fn dispatch(
    mut events: MessageReader<AgentEvent>,
    mut couriers: Query<(&mut Courier, &Transform)>,
    mut commands: Commands,
) -> Result {
    for arrival in events.read().filter(|message| matches!(message.event, Event::Arrived { .. })) {
        let (mut courier, transform) = couriers.get_mut(arrival.entity)?;
        courier.trips += 1;
        if courier.trips == 6 {
            println!("{} goes home from {:.0}", arrival.entity, transform.translation);
            commands.entity(arrival.entity).despawn();
        } else {
            commands.entity(arrival.entity).insert(errand(courier.trips));
        }
    }
    Ok(())
}

fn close_when_all_are_home(couriers: Query<&Courier>, mut exit: MessageWriter<AppExit>) {
    if couriers.is_empty() {
        exit.write(AppExit::Success);
    }
}
