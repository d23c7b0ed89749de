//! Group orders and attack-moves, which a game gives to the simulation directly.

use throng::{Agent, AgentId, Attack, Event, EventKinds, Formation, Goal, GroupOrder, Order, Status, Team};
use throng_adapter_tests::Game;

use crate::field;

crate::on_every_adapter! {
    a_formation_fights_as_it_would_without_entities,
    an_attack_lasts_until_the_goal_is_changed,
}

fn orc() -> Agent {
    Agent::at((9, 5)).team(Team::new(1))
}

fn a_formation_fights_as_it_would_without_entities<G: Game>() {
    let (mut game, mut plain) = (G::new(field()), field());
    let agents = [Agent::at((0, 1)), Agent::at((0, 3)), orc()];
    let [left, right, enemy] = agents.clone().map(|agent| game.spawn(agent));
    let ids = plain.spawn_all(agents).unwrap();
    game.step();
    plain.step();

    let squad = |to| GroupOrder::new(ids[..2].to_vec(), to).formation(Formation::Line);
    for order in [squad((14, 2)).attack(Attack::within(6)), squad((14, 12)).queued()] {
        assert_eq!(game.sim(|sim| sim.order_group(order.clone())), plain.order_group(order));
    }
    let mut fights = Vec::new();
    for tick in 0..80 {
        if tick == 30 {
            let look = game.look(left).unwrap();
            assert_eq!((look.status, look.goal.is_some()), (Some(Status::Engaged), true));
            game.destroy(enemy);
            plain.despawn(ids[2]).unwrap();
        }
        let is_of_fight = |event: &Event| (EventKinds::ENGAGED | EventKinds::DISENGAGED).contains(event.kind());
        fights.extend(game.step().events.into_iter().filter(|(_, event)| is_of_fight(event)));
        plain.step();
        assert_eq!(game.sim(|sim| sim.state_hash()), plain.state_hash(), "tick {tick}");
    }
    for entity in [left, right] {
        let own: Vec<Event> = fights.iter().filter(|it| it.0 == entity).map(|it| it.1).collect();
        assert!(
            matches!(own[..], [Event::Engaged { with, .. }, Event::Disengaged { .. }] if with == ids[2]),
            "{own:?}"
        );
        let look = game.look(entity).unwrap();
        assert_eq!((look.status, look.goal, look.tile.unwrap().y), (Some(Status::Arrived), None, 12));
    }
}

fn an_attack_lasts_until_the_goal_is_changed<G: Game>() {
    let mut game = G::new(field());
    let hunt = Goal::nearest_enemy(Team::default());
    let knight =
        game.spawn(Agent::at((0, 0)).order(Order::AttackMove(hunt.clone().into(), Attack::within(4).range(3))));
    game.spawn(orc());
    for _ in 0..20 {
        // Saying again what the agent does is no order.
        game.set_goal(knight, Some(hunt.clone().into()));
        game.step();
    }
    assert_eq!(game.look(knight).unwrap().status, Some(Status::Engaged));
    assert_eq!(game.sim(|sim| sim.combat().opponent(AgentId::new(0))), Ok(Some(AgentId::new(1))));

    game.set_goal(knight, Some(Goal::tile((0, 0)).into()));
    assert!(matches!(game.step().events[..], [(entity, Event::Disengaged { .. })] if entity == knight));
    assert_eq!(game.look(knight).unwrap().status, Some(Status::Moving));
}
