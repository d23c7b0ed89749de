//! The two worlds.

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use throng::{Agent, Backend, Edit, Goal, GoalId, Occupied, Order, Rect, Simulation, Speed};
use throng_bevy::{AgentLink, NewAgent, Throng};

use crate::camera::frame;
use crate::ground::Ground;
use crate::units::{ATTACK, BLUE, RED, UnitImage, unit};

const HORDE_AGENTS: usize = 100_000;

#[derive(Resource, Clone, Copy)]
pub enum Scene {
    Battle,
    /// All follow this goal.
    Horde(GoalId),
}

type IsUnit = Or<(With<AgentLink>, With<NewAgent>)>;

pub fn plugin(app: &mut App) {
    app.add_systems(PostStartup, (switch, frame).chain())
        .add_systems(Last, (switch, frame).chain().run_if(input_just_pressed(KeyCode::KeyH)));
}

fn switch(
    (scene, image): (Option<Res<Scene>>, Res<UnitImage>),
    units: Query<Entity, IsUnit>,
    mut ground: Single<&mut Ground>,
    mut commands: Commands,
) -> Result {
    let (sim, scene, agents) = if matches!(scene.as_deref(), Some(Scene::Battle)) { horde()? } else { battle()? };
    units.iter().for_each(|entity| commands.entity(entity).despawn());
    commands.spawn_batch(agents.into_iter().map(|(agent, team)| unit(agent, team, &image)).collect::<Vec<_>>());
    commands.insert_resource(Throng::new(sim));
    commands.insert_resource(scene);
    ground.revision = None;
    Ok(())
}

type Setup = (Simulation, Scene, Vec<(Agent, throng::Team)>);

fn battle() -> Result<Setup> {
    let mut sim = Simulation::builder(128, 72).backend(Backend::Cpu).build()?;
    let walls = [((62, 0), (64, 26)), ((62, 44), (64, 71)), ((84, 16), (90, 22)), ((40, 52), (47, 57))];
    sim.edit(walls.into_iter().flat_map(|(a, b)| Rect::new(a, b).tiles()).map(Edit::block), Occupied::Refuse)?;
    let speed = Speed::ratio(1, 4)?;
    let blue = Rect::new((10, 30), (19, 39)).tiles().map(|tile| (Agent::at(tile).speed(speed), BLUE));
    let red = Rect::new((100, 31), (107, 38)).tiles();
    let red = red.map(|tile| (Agent::at(tile).speed(speed).order(Order::Engage(ATTACK)), RED));
    Ok((sim, Scene::Battle, blue.chain(red).collect()))
}

fn horde() -> Result<Setup> {
    let map = throng::scenario::city();
    let mut sim = Simulation::builder_for(&map).backend(Backend::Cpu).build()?;
    let (lure, speed) = (sim.add_goal(Goal::tile((512, 512)).within(8).approach())?, Speed::ratio(1, 4)?);
    let floor: Vec<_> =
        sim.bounds().tiles().filter(|&tile| map.terrain(tile).is_some_and(|it| !it.is_wall())).collect();
    let starts = (0..HORDE_AGENTS).map(|index| floor[index * floor.len() / HORDE_AGENTS]);
    Ok((sim, Scene::Horde(lure), starts.map(|tile| (Agent::at(tile).speed(speed).order(lure), RED)).collect()))
}
