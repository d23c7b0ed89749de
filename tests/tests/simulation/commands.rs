//! Bad input is refused whole, and the hash tells states apart.

use std::collections::BTreeSet;

use throng::{
    Agent, AgentId, Class, ClassId, Command, Edit, Error, Goal, GoalId, Key, Occupied, Order, Placement, Pricing, Rect,
    Simulation, Speed, Team, Terrain,
};

use crate::stage::{ascii, builder, floor};

const FIRST: AgentId = AgentId::new(0);
const SECOND: AgentId = AgentId::new(1);
const PARKED: AgentId = AgentId::new(2);
const NOBODY: AgentId = AgentId::new(3);

fn world() -> Simulation {
    let mut sim = builder(&ascii("....# .....")).build().unwrap();
    sim.spawn_all([Agent::at((0, 0)), Agent::at((1, 0)), Agent::parked()]).unwrap();
    sim.add_goal(Goal::tile((3, 1))).unwrap();
    sim
}

fn edits(edits: &[Edit]) -> Command {
    Command::Edit(edits.to_vec(), Occupied::Refuse)
}

#[test]
fn a_bad_command_is_refused_whole() {
    let outside = "tile (0, 0, 1) is outside the world, which ends at (4, 1)".to_owned();
    let occupied = |x, agent| format!("tile ({x}, 0) is occupied by {agent}");
    let spawn = |agent| Command::Spawn(vec![Agent::at((2, 0)), agent]);
    let order = |agent, order| Command::Order(vec![(FIRST, Order::Hold), (agent, order)]);
    let cases = [
        (spawn(Agent::at((0, 0, 1))), outside.clone()),
        (spawn(Agent::at((4, 0))), Error::Impassable((4, 0).into()).to_string()),
        (spawn(Agent::at((1, 0))), occupied(1, SECOND)),
        (spawn(Agent::at((2, 0))), occupied(2, NOBODY)),
        (spawn(Agent::parked().class(ClassId::new(1))), Error::UnknownClass(ClassId::new(1)).to_string()),
        (Command::Spawn(vec![Agent::near((0, 0)); 8]), Error::NoRoom((0, 0).into()).to_string()),
        (Command::Despawn(vec![FIRST, FIRST]), Error::RepeatedAgent(FIRST).to_string()),
        (Command::Despawn(vec![FIRST, NOBODY]), Error::UnknownAgent(NOBODY).to_string()),
        (order(NOBODY, Order::Stop), Error::UnknownAgent(NOBODY).to_string()),
        (order(SECOND, Goal::tile((0, 0, 1)).into()), outside.clone()),
        (order(SECOND, Goal::agent(NOBODY).into()), Error::UnknownAgent(NOBODY).to_string()),
        (order(SECOND, GoalId::new(1).into()), Error::UnknownGoal(GoalId::new(1)).to_string()),
        (Command::SetGoal(GoalId::new(0), Goal::rect(Rect::new((0, 0), (0, 0, 1)))), outside.clone()),
        (Command::Teleport(FIRST, (1, 0).into(), Placement::Exact), occupied(1, SECOND)),
        (Command::Teleport(PARKED, (2, 0).into(), Placement::Exact), Error::Parked(PARKED).to_string()),
        (Command::Place(PARKED, (0, 0).into(), Placement::Exact), occupied(0, FIRST)),
        (Command::Place(FIRST, (2, 0).into(), Placement::Exact), Error::NotParked(FIRST).to_string()),
        (Command::Park(PARKED), Error::Parked(PARKED).to_string()),
        (edits(&[Edit::block((2, 0)), Edit::block((1, 0))]), occupied(1, SECOND)),
        (edits(&[Edit::block((2, 0)), Edit::link((0, 0), (0, 0, 1))]), outside.clone()),
        (Command::AddCongestion(vec![((0, 0).into(), 9), ((0, 0, 1).into(), 9)]), outside),
    ];
    let invalid = [
        Command::AddClass(Class::new().size(0)),
        Command::AddClass(Class::new().size(5)),
        Command::AddClass(Class::new().cost(Terrain::FLOOR, 0)),
        Command::AddGoal(Goal::set([(0, 0); 0])),
        order(SECOND, Order::Patrol(Vec::new())),
        order(SECOND, Goal::agent(SECOND).into()),
        edits(&[Edit::cost((0, 0), 0)]),
        edits(&[Edit::link((0, 0), (0, 0))]),
        Command::SetSpeed(FIRST, serde_json::from_str::<Speed>("0").unwrap()),
    ];
    let (mut sim, hash) = (world(), world().state_hash());
    for (command, error) in cases {
        assert_eq!(sim.apply(command).unwrap_err().to_string(), error);
    }
    for command in invalid {
        assert!(matches!(sim.apply(command), Err(Error::Invalid { .. })));
    }
    assert_eq!((sim.state_hash(), sim.revision()), (hash, 0));
    assert_eq!(sim.spawn(Agent::at((2, 0))), Ok(NOBODY));
}

#[test]
fn every_kind_of_change_shows_in_the_hash() {
    let order = |order: Order| Command::Order(vec![(FIRST, order)]);
    let commands = [
        Command::AddClass(Class::new()),
        Command::Spawn(vec![Agent::parked()]),
        Command::Despawn(vec![FIRST]),
        order(Order::Hold),
        order(Goal::tile((3, 1)).into()),
        order(Goal::tile((3, 1)).within(1).into()),
        order(GoalId::new(0).into()),
        order(Order::Patrol(vec![GoalId::new(0).into(); 2])),
        Command::MoveGroup(vec![FIRST], (3, 1).into(), Default::default()),
        Command::SetGoal(GoalId::new(0), Goal::tile((2, 1))),
        Command::RemoveGoal(GoalId::new(0)),
        Command::Teleport(FIRST, (0, 1).into(), Placement::Exact),
        Command::Park(FIRST),
        Command::Place(PARKED, (0, 1).into(), Placement::Exact),
        Command::SetKeys(FIRST, vec![Key::new(1)]),
        Command::SetTeam(FIRST, Team::new(1)),
        Command::SetSpeed(FIRST, Speed::ratio(1, 2).unwrap()),
        Command::SetPriority(FIRST, 1),
        Command::SetPushing(Team::new(0), Team::new(1), true),
        Command::SetPricing(Pricing::Off),
        Command::SetRouteBudget(5),
        edits(&[]),
        edits(&[Edit::block((2, 0))]),
        edits(&[Edit::cost((2, 0), 2)]),
        edits(&[Edit::door((2, 0), Key::new(1))]),
        edits(&[Edit::link((2, 0), (3, 1))]),
        edits(&[Edit::mark((2, 0), true)]),
        edits(&[Edit::danger((2, 0), Team::new(0), 4)]),
    ];
    let mut hashes = BTreeSet::new();
    for command in commands {
        let mut sim = world();
        sim.apply(command.clone()).unwrap();
        assert!(hashes.insert(sim.state_hash()), "{command:?} does not show");
    }
}

#[test]
fn ids_outlast_re_sorts_and_are_never_used_again() {
    let mut sim = builder(&floor(150, 20)).build().unwrap();
    let starts = Rect::new((0, 0), (14, 19)).tiles();
    let ids = sim.spawn_all(starts.clone().map(|at| Agent::at(at).order(Goal::tile(at.offset(130, 0))))).unwrap();
    let mut gone = BTreeSet::new();
    for &id in ids.iter().step_by(2) {
        sim.despawn(id).unwrap();
        gone.insert(id);
        sim.step();
    }
    (0..100).for_each(|_| sim.step());
    for (id, start) in ids.into_iter().zip(starts) {
        let expected = if gone.contains(&id) { Err(Error::UnknownAgent(id)) } else { Ok(start.offset(130, 0)) };
        assert_eq!(sim.position(id), expected);
    }
    assert_eq!(sim.clusters().map(|cluster| cluster.ids().len()).sum::<usize>(), 150);
    assert!(sim.clusters().all(|cluster| cluster.ids().len() <= 64));
    assert_eq!((sim.spawn(Agent::at((0, 0))), sim.agent_count()), (Ok(AgentId::new(300)), 151));
}
