//! What is special to Flecs. The lifecycle that all adapters share is tested in `throng-adapter-tests`.

use std::sync::mpsc::{Sender, channel};

use flecs_ecs::prelude::*;
use throng::{Agent, Backend, Goal, Simulation, Tile};
use throng_flecs::{AgentGoal, AgentLink, Bridge, NewAgent, Throng, TilePosition};

fn bridge(world: &World) -> Bridge<'_> {
    Bridge::new(world, Simulation::builder(16, 16).backend(Backend::Cpu).build().unwrap())
}

fn agent_count(world: &World) -> usize {
    world.get::<&Throng>(|throng| throng.agent_count())
}

#[test]
fn changes_made_while_iterating_are_obeyed_in_the_same_frame() {
    let world = World::new();
    world.system::<&TilePosition>().each_entity(|entity, tile| match (tile.0.x, tile.0.y) {
        (0, y) if y % 2 == 0 => entity.destruct(),
        (0, y) => drop(entity.set(AgentGoal::new(Goal::tile((9, y))))),
        _ => {}
    });
    bridge(&world).system();
    let entities: Vec<_> = (0..8).map(|y| world.entity().set(NewAgent(Agent::at((0, y))))).collect();
    world.progress();
    assert_eq!(agent_count(&world), 8);
    world.progress();
    assert_eq!(agent_count(&world), 4);
    assert!(entities.iter().skip(1).step_by(2).all(|entity| entity.cloned::<&TilePosition>().0.x == 1));
}

#[test]
fn a_step_within_an_iteration_is_refused() {
    let world = World::new();
    let bridge = bridge(&world);
    assert!(world.defer(|| bridge.step()).is_err());
    assert_eq!(world.get::<&Throng>(|throng| throng.tick()), 0);
}

#[test]
fn an_observer_may_use_the_simulation_and_give_the_next_goal() {
    let world = World::new();
    let bridge = bridge(&world);
    world.observer::<flecs::OnSet, &AgentLink>().each_entity(|entity, link| {
        let tile = entity.world().get::<&Throng>(|throng| throng.position(link.0).unwrap());
        entity.set(AgentGoal::new(Goal::tile(tile.offset(3, 0))));
    });
    let scout = world.entity().set(NewAgent(Agent::at((2, 2))));
    (0..6).for_each(|_| bridge.step().unwrap());
    assert_eq!(scout.cloned::<&TilePosition>().0.x, 5);
}

#[test]
fn instances_of_a_prefab_are_agents_and_the_prefab_is_not() {
    let world = World::new();
    let guard = world.prefab().set(NewAgent(Agent::near((4, 4))));
    let early = world.entity().is_a(guard);
    let bridge = bridge(&world);
    let late = world.entity().is_a(guard);
    (0..2).for_each(|_| bridge.step().unwrap());
    assert_eq!(agent_count(&world), 2);
    assert!(early.has(AgentLink::id()) && late.has(AgentLink::id()));
    assert!(world.get::<&Throng>(|throng| throng.report().refusals.is_empty()));
}

#[test]
fn deleting_a_parent_or_a_disabled_entity_frees_its_tile() {
    let world = World::new();
    let bridge = bridge(&world);
    let squad = world.entity();
    world.entity().child_of(squad).set(NewAgent(Agent::at((0, 0))));
    let sleeper = world.entity().set(NewAgent(Agent::at((1, 0))));
    bridge.step().unwrap();
    sleeper.disable_self();
    bridge.step().unwrap();
    assert_eq!(agent_count(&world), 2);
    squad.destruct();
    sleeper.destruct();
    bridge.step().unwrap();
    assert_eq!(agent_count(&world), 0);
}

#[test]
fn goals_that_are_swapped_in_place_are_obeyed_even_while_disabled() {
    let world = World::new();
    let bridge = bridge(&world);
    let [left, right] = [(0, 0), (15, 2)]
        .map(|(x, y)| world.entity().set(NewAgent(Agent::at((8, y)))).set(AgentGoal::new(Goal::tile((x, y)))));
    right.disable_self();
    (0..2).for_each(|_| bridge.step().unwrap());
    let mut goal = left.cloned::<&AgentGoal>();
    for entity in [right, left] {
        entity.get::<&mut AgentGoal>(|own| std::mem::swap(own, &mut goal));
    }
    (0..20).for_each(|_| bridge.step().unwrap());
    assert_eq!([left, right].map(|entity| entity.cloned::<&TilePosition>().0.x), [15, 0]);
}

/// Has half of 16 agents take three steps, and checks that `listen` hears of just those.
fn check_hearing(listen: impl FnOnce(&World, Sender<Tile>)) {
    let (world, (sender, heard)) = (World::new(), channel());
    listen(&world, sender);
    let bridge = bridge(&world);
    let entities: Vec<_> = (0..16).map(|y| world.entity().set(NewAgent(Agent::at((0, y))))).collect();
    let walkers = [0, 1, 2, 4, 7, 8, 14, 15];
    for y in walkers {
        entities[y as usize].set(AgentGoal::new(Goal::tile((15, y))));
    }
    bridge.step().unwrap();
    heard.try_iter().for_each(drop);
    (0..3).for_each(|_| bridge.step().unwrap());
    let mut heard: Vec<_> = heard.try_iter().map(|tile| (tile.x, tile.y)).collect();
    heard.sort_unstable();
    assert_eq!(heard, (2..5).flat_map(|x| walkers.map(|y| (x, y))).collect::<Vec<_>>());
}

#[test]
fn observers_and_hooks_hear_of_each_step_of_a_crowd_however_positions_are_stored() {
    let observe = |world: &World, heard: Sender<Tile>| {
        world.observer::<flecs::OnSet, &TilePosition>().each_entity(move |entity, tile| {
            assert!(entity.world().get::<&Throng>(|throng| throng.agent_count()) > 0);
            heard.send(tile.0).unwrap();
        });
    };
    check_hearing(observe);
    // Of a `DontFragment` component, Flecs itself tells observers no change that is made while it is deferred.
    check_hearing(|world, heard| {
        world.component::<TilePosition>().add(flecs::Sparse::ID);
        observe(world, heard);
    });
    check_hearing(|world, heard| {
        _ = world.component::<TilePosition>().on_set(move |_, tile| heard.send(tile.0).unwrap())
    });
}
