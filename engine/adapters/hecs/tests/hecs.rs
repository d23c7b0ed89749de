//! What is special to hecs. The lifecycle that all adapters share is tested in `throng-adapter-tests`.

use hecs::{Entity, World};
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

struct Game {
    sim: Simulation,
    world: World,
    bridge: Bridge,
}

impl Game {
    /// Two agents that have set out from the middle, for the left and the right edge.
    fn of_two() -> (Game, [Entity; 2]) {
        let mut game = Game { sim: field(), world: World::new(), bridge: Bridge::new() };
        let walker = |(x, y)| (NewAgent(Agent::at((8, y))), AgentGoal::new(Goal::tile((x, y))));
        let entities = [(0, 0), (15, 2)].map(|goal| game.world.spawn(walker(goal)));
        assert_eq!(game.run(2), 0);
        (game, entities)
    }

    /// Returns the number of refusals.
    fn run(&mut self, ticks: usize) -> usize {
        (0..ticks).map(|_| self.bridge.step(&mut self.sim, &mut self.world).refusals.len()).sum()
    }

    fn swap<T: hecs::Component>(&mut self, entities: [Entity; 2]) {
        let [one, other] = self.world.query_disjoint_mut::<&mut T, 2>(entities).map(Result::unwrap);
        std::mem::swap(one, other);
    }

    fn x(&self, entity: Entity) -> i32 {
        self.world.get::<&Tile>(entity).unwrap().x
    }
}

#[test]
fn swapped_goals_are_obeyed() {
    let (mut game, entities) = Game::of_two();
    game.swap::<AgentGoal>(entities);
    game.run(20);
    assert_eq!(entities.map(|entity| game.x(entity)), [15, 0]);
}

#[test]
fn a_goal_that_is_put_aside_and_back_is_obeyed_each_time() {
    let (mut game, [scout, _]) = Game::of_two();
    let mut aside = AgentGoal::new(Goal::tile((15, 0)));
    for x in [7, 6, 7, 6] {
        std::mem::swap(&mut *game.world.get::<&mut AgentGoal>(scout).unwrap(), &mut aside);
        game.run(1);
        assert_eq!(game.x(scout), x);
    }
}

#[test]
fn a_goal_that_is_given_again_just_as_it_is_reached_is_a_new_order() {
    let (mut game, [scout, _]) = Game::of_two();
    let goal = (*game.world.get::<&AgentGoal>(scout).unwrap()).clone();
    game.run(20);
    for _ in 0..3 {
        game.world.insert_one(scout, goal.clone()).unwrap();
        game.run(1);
        assert!(!game.world.satisfies::<&AgentGoal>(scout));
    }
}

#[test]
fn swapped_links_are_refused_and_put_back() {
    let (mut game, entities) = Game::of_two();
    game.swap::<AgentLink>(entities);
    assert_eq!(game.run(2), 2);
    assert_eq!(
        entities.map(|it| game.bridge.entity(game.world.get::<&AgentLink>(it).unwrap().id()).unwrap()),
        entities
    );
}

#[test]
fn an_entity_that_moves_to_another_world_leaves_no_agent_and_takes_none_over() {
    let ((mut here, [leaver, _]), (mut there, [_, comer])) = (Game::of_two(), Game::of_two());
    // Each world keeps its number of links.
    let leaver = there.world.spawn(here.world.take(leaver).unwrap());
    let comer = here.world.spawn(there.world.take(comer).unwrap());
    for (game, stranger) in [(&mut here, comer), (&mut there, leaver)] {
        assert_eq!((game.run(1), game.sim.agent_count()), (1, 1));
        assert!(!game.world.satisfies::<&AgentLink>(stranger));
    }
    there.world.insert_one(leaver, NewAgent(Agent::at((9, 9)))).unwrap();
    assert_eq!((there.run(20), there.x(leaver)), (0, 0));
}

#[test]
fn an_entity_that_is_back_under_a_new_handle_keeps_its_agent() {
    let ((mut game, [_, old]), mut limbo) = (Game::of_two(), World::new());
    let away = limbo.spawn(game.world.take(old).unwrap());
    let new = game.world.spawn(limbo.take(away).unwrap());
    assert_eq!((game.run(20), game.sim.agent_count(), game.x(new)), (0, 2, 15));
}
