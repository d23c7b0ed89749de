//! Agents, goals, orders, events and drawing.

use throng::glam::{Vec2, Vec3};
use throng::{
    Agent, Class, Error, Event, Goal, GroupSpeed, Key, Obstacle, Order, Place, Placement, Rect, Simulation, Speed,
    Status, Team, Terrain, Tile,
};

use crate::{Result, settle};

#[test]
fn the_first_ten_lines() -> Result {
    let mut sim = Simulation::from_ascii("......\n.####.\n......")?;
    let scout = sim.spawn(Agent::at((0, 0)))?;
    sim.order(scout, Goal::tile((5, 2)))?;
    sim.block((3, 0))?;
    while sim.status(scout)? != Status::Arrived {
        sim.step();
        assert!(sim.tick() < 100);
    }
    assert_eq!((sim.counters().arrivals, sim.agent_at((5, 2))?), (1, Some(scout)));
    Ok(())
}

#[test]
fn properties_can_be_set_and_read() -> Result {
    let mut sim = Simulation::builder(16, 16).build()?;
    let class = sim.add_class(Class::new().size(2).cost(Terrain::floor(1), 3).impassable(Terrain::floor(2)))?;
    let ogre = sim.spawn(Agent::at((1, 1)).class(class).priority(2))?;
    assert_eq!((sim.class(ogre)?, sim.priority(ogre)?, sim.body(ogre)?), (class, 2, Rect::new((1, 1), (2, 2))));
    sim.set_team(ogre, Team::new(3))?;
    sim.set_speed(ogre, Speed::from_tiles_per_tick(0.25)?)?;
    sim.set_priority(ogre, 5)?;
    sim.set_keys(ogre, [Key::new(8)])?;
    sim.set_pushing(Team::new(3), Team::new(0), true);
    assert_eq!((sim.team(ogre)?.get(), sim.speed(ogre)?.tiles_per_tick(), sim.priority(ogre)?), (3, 0.25, 5));
    assert_eq!(sim.keys(ogre)?, [Key::new(8)]);

    let flyer = sim.add_class(Class::new().non_colliding())?;
    let bird = sim.spawn(Agent::parked().class(flyer))?;
    assert_eq!(sim.position(bird), Err(Error::Parked(bird)));
    assert_eq!(sim.place(bird, (1, 1), Placement::Exact)?, sim.position(ogre)?);
    assert_eq!(sim.teleport(ogre, (9, 9), Placement::Nearest)?, Tile::new(9, 9, 0));
    sim.park(ogre)?;
    sim.despawn(bird)?;
    assert_eq!((sim.contains(ogre), sim.contains(bird), sim.agent_ids()), (true, false, vec![ogre]));
    Ok(())
}

#[test]
fn orders_are_obeyed() -> Result {
    let mut sim = Simulation::builder(16, 16).build()?;
    let camp = sim.add_goal(Goal::set([(9, 0), (15, 15)]))?;
    let scout = sim.spawn(Agent::at((0, 0)).order(Goal::tile((4, 4))))?;
    sim.order(scout, Order::Queue(camp.into()))?;
    settle(&mut sim);
    assert_eq!(sim.position(scout)?, Tile::new(9, 0, 0));
    let wolf = sim.spawn(Agent::at((15, 0)))?;
    sim.set_goal(camp, Goal::agent(wolf).flee(3).approach())?;
    let goal = sim.goal(scout)?.ok_or("it follows the camp")?;
    assert_eq!((goal.place(), goal.range(), goal.flees(), goal.approaches()), (&Place::Agent(wolf), 3, true, true));
    sim.remove_goal(camp)?;

    let patrol = Order::Patrol(vec![Goal::tile((0, 0)).into(), Goal::tile((15, 15)).within(2).into()]);
    for (order, status) in [
        (patrol, Status::Moving),
        (Order::Pause, Status::Paused),
        (Order::Resume, Status::Moving),
        (Order::Hold, Status::Holding),
        (Order::Stop, Status::Idle),
    ] {
        sim.order(scout, order)?;
        sim.step();
        assert_eq!(sim.status(scout)?, status);
    }

    let squad = sim.spawn_all(vec![Agent::near((2, 2)); 4])?;
    assert_eq!(sim.move_group(squad.clone(), (12, 12), GroupSpeed::Matched)?.len(), 4);
    settle(&mut sim);
    assert!(squad.iter().all(|&member| sim.status(member) == Ok(Status::Arrived)));
    Ok(())
}

#[test]
fn a_breacher_reports_its_wall() -> Result {
    let mut sim = Simulation::from_ascii(".#.")?;
    let class = sim.add_class(Class::new().breach(Terrain::WALL, 5))?;
    sim.spawn(Agent::at((0, 0)).class(class).order(Goal::tile((2, 0))))?;
    (0..3).for_each(|_| sim.step());
    assert!(matches!(sim.events(), [Event::Contact { with: Obstacle::Tile(Tile { x: 1, .. }), .. }]));
    Ok(())
}

#[test]
fn an_agent_is_drawn_between_tiles() -> Result {
    let mut sim = Simulation::from_ascii("....")?;
    let scout = sim.spawn(Agent::at((0, 0)).order(Goal::tile((3, 0))))?;
    sim.step();
    let pose = sim.pose(scout, 0.5)?;
    assert_eq!((pose.position, pose.heading), (Vec3::new(0.5, 0.0, 0.0), Vec2::X));
    let cluster = sim.clusters().next().ok_or("there is an agent")?;
    assert_eq!((cluster.ids()[0], cluster.tiles()[0].x, cluster.sizes()[0]), (scout, 1, 1));
    assert_eq!((cluster.statuses()[0], cluster.teams()[0]), (Status::Moving, Team::default()));
    assert!(cluster.poses(0.5).eq([pose]));
    assert!(sim.route_steps(scout, (1, 0))?.eq([Tile::new(2, 0, 0)]));
    Ok(())
}
