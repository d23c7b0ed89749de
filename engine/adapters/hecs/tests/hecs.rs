//! What is special to hecs. The lifecycle that all adapters share is tested in `throng-trials`.

use hecs::World;
use throng::ecs::Position;
use throng::{Agent, Backend, Goal, Simulation, Status, Tile};
use throng_hecs::{AgentGoal, AgentLink, Bridge, NewAgent};

fn field() -> Simulation {
    Simulation::builder(16, 16).backend(Backend::Cpu).build().unwrap()
}

#[test]
fn a_goal_that_is_assigned_in_a_query_is_obeyed_each_time() {
    let (mut sim, mut world, mut bridge) = (field(), World::new(), Bridge::<Tile>::new());
    let scout = world.spawn((NewAgent(Agent::at((8, 8))), AgentGoal::new(Goal::tile((15, 8)))));
    for (goal, x) in [(15, 9), (0, 8), (1, 7), (14, 8)] {
        world.query_mut::<&mut AgentGoal>().into_iter().for_each(|it| *it = AgentGoal::new(Goal::tile((goal, 8))));
        bridge.step(&mut sim, &mut world);
        assert_eq!(world.get::<&Tile>(scout).unwrap().x, x);
    }
}

#[test]
fn clearing_the_world_despawns_every_agent() {
    let (mut sim, mut world, mut bridge) = (field(), World::new(), Bridge::<Tile>::new());
    world.spawn_batch((0..9).map(|x| (NewAgent(Agent::at((x, 0))),))).for_each(drop);
    bridge.step(&mut sim, &mut world);
    assert_eq!(sim.agent_count(), 9);
    // A cleared world hands out the same handles again.
    world.clear();
    let heir = world.spawn((NewAgent(Agent::at((3, 0))),));
    bridge.step(&mut sim, &mut world);
    assert_eq!((sim.agent_count(), bridge.entity_at(&sim, (3, 0))), (1, Ok(Some(heir))));
}

#[test]
fn a_games_own_position_keeps_what_else_it_holds() {
    struct Trail(Vec<i32>);

    impl Position for Trail {
        fn from_tile(tile: Tile) -> Trail {
            Trail(vec![tile.x])
        }

        fn set_tile(&mut self, tile: Tile) {
            self.0.push(tile.x);
            self.0.dedup();
        }
    }

    let (mut sim, mut world, mut bridge) = (field(), World::new(), Bridge::<Trail>::new());
    let scout = world.spawn((NewAgent(Agent::at((0, 0)).order(Goal::tile((3, 0)))),));
    (0..5).for_each(|_| drop(bridge.step(&mut sim, &mut world)));
    assert_eq!(world.get::<&Trail>(scout).unwrap().0, [0, 1, 2, 3]);
}

#[test]
fn entities_that_are_loaded_under_old_handles_get_their_own_agents() {
    let (mut sim, mut world, mut bridge) = (field(), World::new(), Bridge::<Tile>::new());
    let old = [0, 1, 2].map(|x| world.spawn((NewAgent(Agent::at((x, 0))),)));
    bridge.step(&mut sim, &mut world);

    world.clear();
    sim = field();
    let agents = sim.spawn_all([0, 1, 2, 3].map(|x| Agent::at((x, 9)))).unwrap();
    sim.despawn(agents[0]).unwrap();
    let agents = [agents[3], agents[1], agents[2]];
    let new = agents.map(|agent| world.spawn((AgentLink::new(agent),)));
    assert_eq!(new, old);
    assert_eq!(bridge.step(&mut sim, &mut world).refusals, []);
    assert_eq!((agents.map(|agent| bridge.entity(agent).unwrap()), world.len()), (new, 3));
    assert!(new.into_iter().all(|entity| world.satisfies::<(&Status, &Tile)>(entity)));
}
