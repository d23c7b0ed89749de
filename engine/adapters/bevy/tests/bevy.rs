//! What is special to Bevy. The lifecycle that all adapters share is tested in `throng-adapter-tests`.

use std::time::Duration;

use bevy_app::{App, FixedPostUpdate, Update};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::TransformPlugin;
use bevy_transform::components::{GlobalTransform, Transform};
use throng::glam::Vec3;
use throng::{Agent, Backend, Class, ClassId, Goal, Placement, Simulation, Smoother, Speed, Status, Tile};
use throng_bevy::{
    AgentGoal, AgentLink, AgentStatus, Forward, Links, NewAgent, Throng, ThrongPlugin, ThrongSystems, TileLayout,
    TilePosition,
};

const FRAMES_A_TICK: u32 = 4;

fn field() -> Throng {
    Throng::new(Simulation::builder(16, 16).backend(Backend::Cpu).build().unwrap())
}

fn app(plugin: ThrongPlugin) -> App {
    let (mut app, frame) = (App::new(), Duration::from_millis(10));
    app.add_plugins((TimePlugin, TransformPlugin, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
        .insert_resource(Time::<Fixed>::from_duration(frame * FRAMES_A_TICK))
        .insert_resource(field());
    // No time passes in the first frame.
    app.update();
    app
}

fn run(app: &mut App, ticks: u32) {
    (0..ticks * FRAMES_A_TICK).for_each(|_| app.update());
}

fn walker(app: &mut App, agent: Agent, to: (i32, i32)) -> Entity {
    app.world_mut().spawn((NewAgent(agent), AgentGoal::new(Goal::tile(to)))).id()
}

fn translation(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation()
}

fn throng(app: &mut App) -> Mut<'_, Throng> {
    app.world_mut().resource_mut()
}

#[test]
fn a_transform_follows_the_smooth_pose_and_is_left_alone_at_rest() {
    let mut app = app(ThrongPlugin::default());
    app.insert_resource(TileLayout::flat(8.0));
    let scout = walker(&mut app, Agent::at((0, 1)).speed(Speed::ratio(1, 2).unwrap()), (3, 1));
    run(&mut app, 1);
    for frame in 0..40 {
        let pose = app.world().resource::<Links>().smooth_pose(scout).unwrap();
        assert_eq!(translation(&app, scout), pose.centre * Vec3::new(8.0, -8.0, 1.0));
        // It speeds up in its first step, and slows down in its last.
        assert!(translation(&app, scout).abs_diff_eq(Vec3::new(frame.min(24) as f32, -8.0, 0.0), 1.5), "{frame}");
        assert_eq!(pose.is_at_rest, frame >= 24);
        app.update();
    }
    assert_eq!(translation(&app, scout), Vec3::new(24.0, -8.0, 0.0));
    let last_changed = |app: &App| {
        let scout = app.world().entity(scout);
        (scout.get_ref::<Transform>().unwrap().last_changed(), scout.get_ref::<TilePosition>().unwrap().last_changed())
    };
    let before = last_changed(&app);
    run(&mut app, 3);
    assert_eq!(last_changed(&app), before);
}

#[test]
fn a_crowd_and_a_few_stragglers_are_drawn_where_they_stand() {
    let mut app = app(ThrongPlugin::in_schedule(Update));
    let agents = (0..64).map(|index| (index % 4, index / 4, if index < 2 { 12 } else { 3 }));
    let crowd: Vec<_> = agents.map(|(x, y, way)| walker(&mut app, Agent::at((x, y)), (x + way, y))).collect();
    let mut smoother = Smoother::new();
    for _ in 0..30 {
        app.update();
        smoother.update(&throng(&mut app), 1.0);
        for &entity in &crowd {
            let agent = app.world().get::<AgentLink>(entity).unwrap().0;
            assert_eq!(translation(&app, entity), smoother.pose(agent).unwrap().centre * Vec3::new(1.0, -1.0, 1.0));
        }
    }
}

#[test]
fn only_a_transform_with_a_forward_axis_turns() {
    let layouts = [(TileLayout::flat(8.0), Vec3::X, Vec3::NEG_Y), (TileLayout::ground(2.0, 3.0), Vec3::NEG_Z, Vec3::Z)];
    for (layout, forward, south) in layouts {
        let mut app = app(ThrongPlugin::default());
        app.insert_resource(layout);
        app.world_mut().resource_mut::<Links>().set_turn_rate(ClassId::default(), 0.1).unwrap();
        let [tank, sprite] = [0, 4].map(|x| app.world_mut().spawn(NewAgent(Agent::at((x, 0)))).id());
        run(&mut app, 1);
        app.world_mut().entity_mut(tank).insert((AgentGoal::new(Goal::tile((0, 3))), Forward(forward)));
        app.world_mut().entity_mut(sprite).insert(AgentGoal::new(Goal::tile((4, 3))));
        let faces = |app: &App, entity| app.world().get::<Transform>(entity).unwrap().rotation * forward;
        run(&mut app, 6);
        assert!((0.1..0.9).contains(&faces(&app, tank).dot(south)), "{}", faces(&app, tank));
        run(&mut app, 20);
        assert!(faces(&app, tank).abs_diff_eq(south, 1e-3) && faces(&app, sprite) == forward);
        app.world_mut().entity_mut(sprite).insert(Forward(forward));
        app.update();
        assert!(faces(&app, sprite).abs_diff_eq(south, 1e-3));
    }
}

#[test]
fn transforms_follow_a_teleport_and_a_new_layout_while_time_is_paused() {
    let mut app = app(ThrongPlugin::default());
    let large = throng(&mut app).add_class(Class::new().size(2)).unwrap();
    let ogre = app.world_mut().spawn(NewAgent(Agent::at((2, 4)).class(large))).id();
    run(&mut app, 5);
    assert_eq!(translation(&app, ogre), Vec3::new(2.5, -4.5, 0.0));

    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    let layout = TileLayout::ground(2.0, 3.0).at(Vec3::Y);
    app.insert_resource(layout).update();
    assert_eq!(translation(&app, ogre), Vec3::new(5.0, 1.0, 9.0));
    let agent = app.world().get::<AgentLink>(ogre).unwrap().0;
    throng(&mut app).teleport(agent, (7, 0), Placement::Exact).unwrap();
    app.update();
    assert_eq!(translation(&app, ogre), Vec3::new(15.0, 1.0, 1.0));
    assert_eq!(layout.tile(layout.point((3, 5, 2)) + Vec3::splat(0.9)), Tile::new(3, 5, 2));
}

#[test]
fn an_agent_does_not_jitter_while_the_tick_is_held_back() {
    let mut app = app(ThrongPlugin::default());
    app.configure_sets(FixedPostUpdate, ThrongSystems::Step.run_if(|throng: Res<Throng>| throng.tick() < 2));
    let scout = walker(&mut app, Agent::at((0, 0)), (9, 0));
    let mut trail = Vec::new();
    for _ in 0..30 {
        app.update();
        trail.push(translation(&app, scout).x);
    }
    assert!(trail.is_sorted() && trail[29] > 1.5, "{trail:?}");
}

#[test]
fn the_schedule_can_be_overridden_and_the_sets_are_in_order() {
    #[derive(Resource, Default)]
    struct Log(Vec<(u64, Option<i32>)>);

    let note = || {
        |throng: Res<Throng>, position: Query<&TilePosition>, mut log: ResMut<Log>| {
            log.0.push((throng.tick(), position.single().ok().map(|position| position.tile().x)));
        }
    };
    let mut app = app(ThrongPlugin::in_schedule(Update));
    app.init_resource::<Log>().add_systems(
        Update,
        (
            note().before(ThrongSystems::Submit),
            note().after(ThrongSystems::Submit).before(ThrongSystems::Step),
            note().after(ThrongSystems::Step).before(ThrongSystems::WriteBack),
            note().after(ThrongSystems::WriteBack),
        ),
    );
    let scout = walker(&mut app, Agent::at((0, 0)), (9, 0));
    app.update();
    assert_eq!(app.world().resource::<Log>().0, [(1, None), (1, Some(0)), (2, Some(0)), (2, Some(1))]);
    assert_eq!(translation(&app, scout), Vec3::X);
}

#[test]
fn an_observer_may_use_the_simulation_and_dress_new_entities() {
    #[derive(Component)]
    struct Born(Tile);

    let mut app = app(ThrongPlugin::default());
    app.add_observer(
        |added: On<Add<AgentLink>>, links: Query<&AgentLink>, sim: Res<Throng>, mut commands: Commands| {
            commands.entity(added.entity).insert(Born(sim.position(links.get(added.entity).unwrap().0).unwrap()));
        },
    );
    throng(&mut app).spawn(Agent::at((6, 7))).unwrap();
    app.update();
    let world = app.world_mut();
    assert_eq!(world.query::<&Born>().single(world).unwrap().0, Tile::new(6, 7, 0));
}

#[test]
fn a_disabled_entity_keeps_its_agent_until_its_parent_is_despawned() {
    let mut app = app(ThrongPlugin::default());
    let squad = app.world_mut().spawn(Transform::IDENTITY).id();
    let scout = walker(&mut app, Agent::at((0, 0)), (2, 0));
    app.world_mut().entity_mut(scout).insert((ChildOf(squad), Disabled));
    run(&mut app, 4);
    assert_eq!(app.world().get::<TilePosition>(scout).unwrap().tile().x, 2);
    app.world_mut().despawn(squad);
    run(&mut app, 1);
    assert_eq!(throng(&mut app).agent_count(), 0);
}

#[test]
fn entities_wait_for_the_plugin_and_the_simulation() {
    let mut app = App::new();
    let scout = walker(&mut app, Agent::at((0, 0)), (2, 0));
    app.add_plugins(ThrongPlugin::in_schedule(Update)).update();
    throng_bevy::write_back(app.world_mut());
    assert!(app.world().get::<AgentLink>(scout).is_none());
    app.insert_resource(field()).update();
    assert_eq!(app.world().get::<TilePosition>(scout).unwrap().tile().x, 1);
}

#[test]
fn an_entity_that_the_game_disables_in_its_own_way_keeps_its_agent_and_follows_it() {
    #[derive(Component)]
    struct Dormant;

    for is_registered_first in [true, false] {
        let mut app = App::new();
        let early = walker(&mut app, Agent::at((0, 0)), (9, 0));
        app.world_mut().entity_mut(early).insert(Dormant);
        if is_registered_first {
            app.world_mut().register_disabling_component::<Dormant>();
        }
        app.add_plugins(ThrongPlugin::in_schedule(Update)).insert_resource(field());
        app.world_mut().register_disabling_component::<Dormant>();
        let late = walker(&mut app, Agent::at((0, 1)), (9, 1));
        app.update();
        app.world_mut().entity_mut(late).insert((Dormant, AgentGoal::new(Goal::tile((4, 1)))));
        throng_bevy::write_back(app.world_mut());
        (0..12).for_each(|_| app.update());

        assert_eq!(throng(&mut app).agent_count(), 2);
        for (entity, x) in [(early, 9), (late, 4)] {
            let entity = app.world().entity(entity);
            assert_eq!(entity.get::<TilePosition>().unwrap().tile().x, x);
            assert_eq!(entity.get::<Transform>().unwrap().translation.x, x as f32);
            assert_eq!(entity.get::<AgentStatus>().unwrap().get(), Status::Arrived);
        }
        let world = app.world_mut();
        assert_eq!(world.query::<&AgentLink>().iter(world).count(), 0, "the game's own queries are still filtered");
    }
}

#[test]
fn a_sprite_keeps_its_own_z_above_that_of_its_layer() {
    let mut app = app(ThrongPlugin::in_schedule(Update));
    let tower = Simulation::builder(16, 16).layers(3).backend(Backend::Cpu).build().unwrap();
    app.insert_resource(Throng::new(tower)).insert_resource(TileLayout::flat(1.0));
    let (sprite, plain) = (walker(&mut app, Agent::at((0, 0)), (3, 0)), walker(&mut app, Agent::at((0, 1, 2)), (0, 1)));
    app.world_mut().entity_mut(sprite).insert(Transform::from_xyz(0.0, 0.0, 0.3));
    run(&mut app, 1);
    assert_eq!([sprite, plain].map(|it| translation(&app, it)), [Vec3::new(3.0, 0.0, 0.3), Vec3::new(0.0, -1.0, 2.0)]);

    let agent = app.world().get::<AgentLink>(sprite).unwrap().0;
    let climb = |app: &mut App, layer| {
        throng(app).teleport(agent, (5, 5, layer), Placement::Exact).unwrap();
        throng(app).order(agent, Goal::tile((15, 5, layer))).unwrap();
        run(app, 1);
        translation(app, sprite).z
    };
    assert_eq!([2, 0, 1].map(|layer| climb(&mut app, layer)), [2.3, 0.3, 1.3]);
    app.world_mut().get_mut::<Transform>(sprite).unwrap().translation.z = 1.5;
    assert_eq!([1, 2].map(|layer| climb(&mut app, layer)), [1.5, 2.5]);
    app.insert_resource(TileLayout::flat(1.0).at(Vec3::Z * 10.0));
    assert_eq!(climb(&mut app, 0), 10.5);
}

#[test]
fn a_layout_without_height_finds_the_tile_under_a_point() {
    let layout = TileLayout::ground(2.0, 0.0).at(Vec3::new(1.0, 4.0, -7.0));
    for offset in [Vec3::ZERO, Vec3::new(0.9, 30.0, -0.9)] {
        assert_eq!(layout.tile(layout.point((3, 5, 2)) + offset), Tile::new(3, 5, 0));
    }
}

#[test]
fn an_inspector_finds_an_agents_components_by_reflection() {
    let mut app = App::new();
    app.add_plugins(ThrongPlugin::in_schedule(bevy_app::Update));
    app.insert_resource(Throng::new(Simulation::from_ascii("....").unwrap()));
    let scout = app.world_mut().spawn((NewAgent(Agent::at((0, 0))), AgentGoal::new(Goal::tile((3, 0))))).id();
    app.update();
    let (registry, entity) = (app.world().resource::<AppTypeRegistry>().read(), app.world().entity(scout));
    let found = registry.iter_with_data::<ReflectComponent>().filter_map(|(_, component)| component.reflect(entity));
    let mut names: Vec<_> = found.map(|value| value.reflect_short_type_path()).collect();
    names.retain(|name| !name.contains("Transform"));
    names.sort_unstable();
    assert_eq!(names, ["AgentGoal", "AgentLink", "AgentStatus", "Depth", "TilePosition"]);
}
