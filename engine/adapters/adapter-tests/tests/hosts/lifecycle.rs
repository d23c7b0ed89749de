//! The life of an entity, one rule at a time.

use throng::{Agent, AgentId, Destination, Error, Event, EventKinds, Goal, Order, Simulation, Snapshot, Status, Tile};
use throng_adapter_tests::{Game, Look};

use crate::field;

crate::on_every_adapter! {
    an_arrival_is_delivered_once_and_clears_its_goal,
    the_goal_is_cleared_whatever_the_event_filter,
    a_goal_set_between_the_tick_and_the_write_back_stays,
    destroying_an_entity_frees_its_tile_for_the_same_tick,
    an_entity_destroyed_before_it_got_an_agent_gets_none,
    removing_the_link_despawns_the_agent_and_keeps_the_entity,
    a_refusal_holds_up_nobody_and_is_undone,
    ranks_decide_between_equal_newcomers,
    direct_calls_show_and_do_not_echo,
    an_agent_is_adopted_by_one_entity,
    a_stranger_with_a_link_is_refused_once,
    entities_follow_another_simulation,
    a_rollback_plays_again_to_the_same_state,
    a_game_that_loads_its_own_entities_keeps_them,
    a_refused_entity_keeps_its_goal_for_the_next_try,
    a_parked_entity_goes_back_to_where_it_left,
}

fn to(x: i32, y: i32) -> Option<Destination> {
    Some(Goal::tile((x, y)).into())
}

fn tile(x: i32, y: i32) -> Tile {
    Tile::new(x, y, 0)
}

fn an_arrival_is_delivered_once_and_clears_its_goal<G: Game>() {
    let mut game = G::new(field());
    let scout = game.spawn(Agent::at((0, 0)));
    game.set_goal(scout, to(3, 0));
    let mut events = Vec::new();
    for tick in 1..=6 {
        events.extend(game.step().events);
        let (look, hash) = (game.look(scout).unwrap(), game.sim(|sim| sim.state_hash()));
        assert_eq!((look.tile, look.goal.is_some()), (Some(tile(tick.min(3), 0)), tick < 3));
        assert_eq!(game.write_back().events, []);
        assert_eq!((game.look(scout), game.sim(|sim| sim.state_hash())), (Some(look), hash));
    }
    assert!(matches!(events[..], [(entity, Event::Arrived { in_range: true, .. })] if entity == scout), "{events:?}");
    assert_eq!(game.look(scout).unwrap().status, Some(Status::Arrived));
    assert_eq!((game.entity_at(tile(3, 0)), game.entity_at(tile(0, 0))), (Some(scout), None));

    game.set_goal(scout, to(3, 0));
    assert_eq!((game.step().events.len(), game.look(scout).unwrap().goal), (1, None));
}

fn the_goal_is_cleared_whatever_the_event_filter<G: Game>() {
    let mut game = G::new(field());
    game.sim(|sim| sim.set_events(EventKinds::empty()));
    let scout = game.spawn(Agent::at((0, 0)));
    game.set_goal(scout, to(1, 0));
    assert_eq!((game.step().events, game.look(scout).unwrap().goal), (vec![], None));
}

fn a_goal_set_between_the_tick_and_the_write_back_stays<G: Game>() {
    let mut game = G::new(field());
    let scout = game.spawn(Agent::at((0, 0)));
    game.set_goal(scout, to(2, 0));
    game.step();
    game.sim(|sim| sim.step());
    game.set_goal(scout, to(9, 0));
    assert_eq!((game.write_back().events.len(), game.look(scout).unwrap().goal), (1, to(9, 0)));
    game.step();
    assert_eq!(game.look(scout).unwrap().tile, Some(tile(3, 0)));
}

fn destroying_an_entity_frees_its_tile_for_the_same_tick<G: Game>() {
    let mut game = G::new(field());
    let old = game.spawn(Agent::at((4, 4)));
    game.step();
    let heir = game.spawn(Agent::at((4, 4)));
    game.destroy(old);
    game.write_back();
    assert_eq!(game.step().refusals, []);
    assert_eq!((game.entity_at(tile(4, 4)), game.linked()), (Some(heir), vec![heir]));
}

fn an_entity_destroyed_before_it_got_an_agent_gets_none<G: Game>() {
    let mut game = G::new(field());
    let fleeting = game.spawn(Agent::at((4, 4)));
    game.write_back();
    game.destroy(fleeting);
    game.step();
    assert_eq!(game.sim(|sim| sim.spawn(Agent::at((4, 4)))), Ok(AgentId::new(0)));
}

fn removing_the_link_despawns_the_agent_and_keeps_the_entity<G: Game>() {
    let mut game = G::new(field());
    let [corpse, phoenix] = [0, 1].map(|y| game.spawn(Agent::at((0, y)).order(Goal::tile((9, y)))));
    game.step();
    game.set_link(corpse, None);
    game.set_link(phoenix, None);
    game.set_new_agent(phoenix, Agent::at((15, 1)), 0);
    game.step();
    assert_eq!((game.look(corpse), game.sim(|sim| sim.agent_count())), (Some(Look::default()), 1));
    let look = game.look(phoenix).unwrap();
    assert_eq!((look.link, look.tile, look.goal), (Some(AgentId::new(2)), Some(tile(14, 1)), to(9, 1)));
}

fn a_refusal_holds_up_nobody_and_is_undone<G: Game>() {
    let mut game = G::new(field());
    let entities = [(0, 0), (1, 0), (1, 0), (2, 0), (99, 0)].map(|at| game.spawn(Agent::at(at)));
    game.set_goal(entities[0], to(0, 9));
    let refusals = game.step().refusals;
    assert!(matches!(refusals[..], [(_, Error::Occupied { .. }), (_, Error::OutOfBounds { .. })]), "{refusals:?}");
    assert!(refusals.iter().all(|&(entity, _)| game.look(entity) == Some(Look::default())));
    assert_eq!(game.linked().len(), 3);

    game.set_goal(entities[0], to(-1, 0));
    game.set_new_agent(entities[3], Agent::at((5, 5)), 0);
    let refusals = game.step().refusals;
    assert_eq!(refusals.iter().map(|refusal| refusal.0).collect::<Vec<_>>(), [entities[3], entities[0]]);
    assert_eq!(game.look(entities[0]).unwrap().goal, to(0, 9));
    assert!(!game.look(entities[3]).unwrap().is_new);
    assert_eq!((game.step().refusals, game.sim(|sim| sim.agent_count())), (vec![], 3));
}

fn ranks_decide_between_equal_newcomers<G: Game>() {
    let mut game = G::new(field());
    let entities = [2, 0, 3, 1].map(|rank| (rank, game.create()));
    entities.iter().for_each(|&(rank, entity)| game.set_new_agent(entity, Agent::near((8, 8)), rank.into()));
    game.step();
    assert!(entities.iter().all(|&(rank, entity)| game.look(entity).unwrap().link == Some(AgentId::new(rank))));
}

fn direct_calls_show_and_do_not_echo<G: Game>() {
    let mut game = G::new(field());
    let patrol = Order::Patrol([to(2, 0), to(0, 0)].into_iter().flatten().collect());
    let guard = game.sim(|sim| sim.spawn(Agent::at((0, 0)).order(patrol)).unwrap());
    game.write_back();
    let entity = game.linked()[0];
    for (x, goal) in [(1, 2), (2, 0), (1, 0), (0, 2), (1, 2), (2, 0)] {
        game.step();
        let look = game.look(entity).unwrap();
        assert_eq!((look.tile, look.goal), (Some(tile(x, 0)), to(goal, 0)));
    }
    game.sim(|sim| sim.order(guard, Order::Hold).unwrap());
    (0..2).for_each(|_| _ = game.step());
    let look = game.look(entity).unwrap();
    assert_eq!((look.status, look.goal), (Some(Status::Holding), None));
    game.sim(|sim| sim.despawn(guard).unwrap());
    game.write_back();
    assert_eq!(game.look(entity), None);
}

fn an_agent_is_adopted_by_one_entity<G: Game>() {
    let mut game = G::new(field());
    let agent = game.sim(|sim| sim.spawn(Agent::at((0, 0))).unwrap());
    let [owner, rival, dreamer] = [(); 3].map(|()| game.create());
    game.set_link(owner, Some(agent));
    game.set_goal(owner, to(9, 0));
    game.step();
    game.set_link(rival, Some(agent));
    game.set_link(dreamer, Some(AgentId::new(9)));
    assert_eq!(game.step().refusals.iter().map(|refusal| refusal.0).collect::<Vec<_>>(), [rival, dreamer]);
    assert_eq!((game.linked(), game.look(owner).unwrap().tile), (vec![owner], Some(tile(2, 0))));
}

fn a_stranger_with_a_link_is_refused_once<G: Game>() {
    let mut game = G::new(field());
    let strangers = [game.create(), game.create()];
    strangers.iter().for_each(|&stranger| game.set_link(stranger, Some(AgentId::new(7))));
    strangers.iter().for_each(|&stranger| game.set_goal(stranger, to(3, 0)));
    assert_eq!(game.step().refusals.len(), 2);
}

fn entities_follow_another_simulation<G: Game>() {
    let mut game = G::new(field());
    let [kept, lost, dropped] = [0, 1, 2].map(|x| game.spawn(Agent::at((x, 0))));
    game.step();
    game.set_goal(kept, to(9, 9));
    game.destroy(dropped);

    let mut other = field();
    let ids = other.spawn_all([Agent::at((7, 7)), Agent::parked(), Agent::at((8, 8)), Agent::parked()]).unwrap();
    other.despawn(ids[1]).unwrap();
    game.sim(|sim| *sim = other);
    game.step();
    let look = game.look(kept).unwrap();
    assert_eq!((look.tile, look.goal, game.look(lost)), (Some(tile(7, 7)), None, None));
    assert_eq!((game.linked().len(), game.sim(|sim| sim.agent_count())), (3, 3));
}

fn a_rollback_plays_again_to_the_same_state<G: Game>() {
    let mut game = G::new(field());
    let [walker, _] = [0, 1].map(|y| game.spawn(Agent::at((0, y)).order(Goal::tile((3, y)))));
    game.step();
    let (snapshot, look) = (game.sim(|sim| sim.snapshot()), game.look(walker));
    let play = |game: &mut G| {
        let victim = game.entity_at(tile(1, 1)).unwrap();
        assert_eq!(game.look(victim).unwrap().goal, to(3, 1));
        game.destroy(victim);
        game.set_goal(walker, to(9, 9));
        let recruit = game.spawn(Agent::at((5, 5)));
        (0..4).for_each(|_| _ = game.step());
        (recruit, game.sim(|sim| sim.state_hash()))
    };
    let (recruit, hash) = play(&mut game);

    game.sim(|sim| sim.restore(&snapshot));
    assert_eq!(game.write_back().events, []);
    assert_eq!((game.look(walker), game.look(recruit), game.linked().len()), (look, None, 2));
    assert_eq!(play(&mut game).1, hash);
}

fn a_game_that_loads_its_own_entities_keeps_them<G: Game>() {
    let mut game = G::new(field());
    let old = game.spawn(Agent::at((0, 0)).order(Goal::tile((9, 0))));
    game.step();
    let bytes = game.sim(|sim| sim.snapshot().to_bytes());
    game.step();

    game.destroy(old);
    game.sim(|sim| *sim = Simulation::from_snapshot(Snapshot::from_bytes(&bytes).unwrap()));
    let new = game.create();
    game.set_link(new, Some(AgentId::new(0)));
    assert_eq!(game.step().refusals, []);
    let look = game.look(new).unwrap();
    assert_eq!((game.linked(), look.tile, look.goal), (vec![new], Some(tile(2, 0)), to(9, 0)));
}

fn a_refused_entity_keeps_its_goal_for_the_next_try<G: Game>() {
    let mut game = G::new(field());
    let entity = game.spawn(Agent::at((99, 0)));
    game.set_goal(entity, to(9, 0));
    assert_eq!(game.step().refusals.len(), 1);
    assert_eq!(game.look(entity), Some(Look { goal: to(9, 0), ..Look::default() }));
    game.set_new_agent(entity, Agent::at((0, 0)), 0);
    game.step();
    assert_eq!(game.look(entity).unwrap().tile, Some(tile(1, 0)));

    // One that gave its agent up for the refused one shows nothing of it.
    game.set_link(entity, None);
    game.set_new_agent(entity, Agent::at((99, 0)), 0);
    assert_eq!((game.step().refusals.len(), game.look(entity)), (1, Some(Look::default())));
}

fn a_parked_entity_goes_back_to_where_it_left<G: Game>() {
    let mut game = G::new(field());
    let entity = game.spawn(Agent::at((0, 0)).order(Goal::tile((9, 0))));
    game.step();
    game.set_parked(entity, true);
    game.step();
    let snapshot = game.sim(|sim| sim.snapshot());
    game.set_parked(entity, false);
    (0..3).for_each(|_| drop(game.step()));
    game.sim(|sim| sim.restore(&snapshot));
    game.write_back();
    let look = game.look(entity).unwrap();
    assert_eq!((look.is_parked, look.tile), (true, Some(tile(1, 0))));
}
