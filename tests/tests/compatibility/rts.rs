//! Formations, fighting, and checking a peer's packet.

use throng::{
    Agent, Attack, Command, CommandKinds, Event, Formation, Goal, GroupOrder, GroupSpeed, Order, Simulation, Status,
    Team,
};

use crate::{Result, settle};

#[test]
fn a_squad_takes_up_each_formation() -> Result {
    let column = Formation::Slots((0..6).map(|slot| (slot, 0)).collect());
    for shape in [Formation::Keep, Formation::Line, Formation::Box, Formation::Wedge, column] {
        let mut sim = Simulation::builder(48, 48).build()?;
        let squad = sim.spawn_all(vec![Agent::near((8, 8)); 6])?;
        sim.despawn(squad[0])?;
        sim.order_group(GroupOrder::new(squad.clone(), (30, 8)).speed(GroupSpeed::Matched))?;
        let order = GroupOrder::new(squad.clone(), (30, 30)).formation(shape).spacing(2).facing((0, 1));
        let places = sim.order_group(order.queued())?;
        settle(&mut sim);
        assert!(places.iter().map(|&(unit, _)| unit).eq(squad[1..].iter().copied()));
        assert!(places.iter().all(|&(_, place)| sim.agent_at(place).is_ok_and(|unit| unit.is_some())));
    }
    Ok(())
}

#[test]
fn an_archer_fights_and_walks_on() -> Result {
    let mut sim = Simulation::builder(40, 9).build()?;
    let bow = Attack::within(8).range(4).in_sight();
    let archer = sim.spawn(Agent::at((0, 1)).order(Order::AttackMove(Goal::tile((39, 1)).into(), bow)))?;
    let orc = sim.spawn(Agent::at((20, 7)).team(Team::new(1)).order(Order::Hold))?;
    assert!(settle(&mut sim).iter().any(|event| matches!(*event, Event::Engaged { with, .. } if with == orc)));
    assert_eq!((sim.status(archer)?, sim.combat().opponent(archer)?), (Status::Engaged, Some(orc)));
    assert!(sim.combat().engagements().eq([(archer, orc)]));

    sim.set_hostility(Team::new(0), Team::new(1), false)?;
    assert!(sim.combat().is_hostile(Team::new(1), Team::new(0)));
    let events = settle(&mut sim);
    assert!(events.iter().any(|event| matches!(event, Event::Disengaged { .. })));
    assert!(events.iter().any(|event| matches!(event, Event::Arrived { in_range: true, .. })));

    sim.order(orc, Goal::nearest_enemy(Team::new(1)))?;
    sim.order(orc, Order::Engage(Attack::within(0)))?;
    settle(&mut sim);
    assert_eq!(sim.combat().opponent(orc)?, Some(archer));
    Ok(())
}

#[test]
fn a_packet_tells_what_it_touches() -> Result {
    let mut sim = Simulation::builder(8, 8).build()?;
    let units = sim.spawn_all(vec![Agent::near((1, 1)); 2])?;
    let mut command = Command::OrderGroup(GroupOrder::new(units.clone(), (6, 6)).attack(Attack::within(5)));
    command.retain_agents(|unit| unit != units[0]);
    assert!(command.kind() == CommandKinds::ORDERS && command.agents().eq([units[1]]));
    assert_eq!(Command::SetRouteBudget(64).kind(), CommandKinds::SETTINGS);
    Ok(())
}
