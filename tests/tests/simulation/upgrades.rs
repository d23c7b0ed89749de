//! A snapshot goes on under its own rules, unless the game upgrades it.

use throng::spatial::{Column, Entity};
use throng::{
    Agent, AgentId, EntityId, Executor, Goal, Order, ReplayEnd, Rules, Simulation, Snapshot, Status, Terrain, Tile,
};
use throng_tests::golden::SNAPSHOTS;
use throng_tests::pins;
use throng_tests::tape::Tape;

use crate::stage::{builder, floor};

fn load(bytes: &[u8]) -> Simulation {
    let mut sim = Simulation::from_snapshot(Snapshot::from_bytes(bytes).unwrap());
    sim.set_executor(Executor::serial());
    sim
}

/// All that an upgrade promises to keep, as the public API shows it.
fn kept(sim: &Simulation) -> impl PartialEq + std::fmt::Debug + use<> {
    let ground = |tile: Tile| -> (Terrain, _) {
        let links: Vec<_> = sim.links(tile).unwrap().collect();
        let marks = (sim.is_marked(tile), sim.is_opaque(tile), sim.paint(tile));
        (sim.terrain(tile).unwrap(), (sim.cost(tile), sim.door(tile), marks, links))
    };
    let agent = |id: AgentId| {
        let kind = (sim.class(id), sim.team(id), sim.keys(id).map(<[_]>::to_vec), sim.speed(id), sim.priority(id));
        let standing_order = sim.status(id).ok().filter(|it| matches!(it, Status::Holding | Status::Paused));
        let health = sim.read(Column::<AgentId, [u8; 2]>::named("health"), id);
        (id, sim.position(id), kind, sim.goal(id).unwrap().cloned(), standing_order, health)
    };
    let entity = |(id, entity): (EntityId, Entity)| (id, entity, sim.read(Column::<_, [u8; 2]>::named("health"), id));
    let mut entities: Vec<_> = sim.entities().clusters().flat_map(|cluster| cluster.iter()).map(entity).collect();
    entities.sort_by_key(|it| it.0);
    let agents: Vec<_> = sim.agent_ids().into_iter().map(agent).collect();
    (sim.tick(), sim.moves(), sim.bounds().tiles().map(ground).collect::<Vec<_>>(), agents, entities)
}

#[test]
fn a_released_snapshot_keeps_all_that_the_game_put_into_it() {
    for bytes in SNAPSHOTS.iter().map(|golden| golden.bytes).chain(pins::MOMENTS.iter().map(|it| it.snapshot)) {
        let (old, mut snapshot) = (load(bytes), Snapshot::from_bytes(bytes).unwrap());
        let payload = snapshot.payload().to_vec();
        snapshot.upgrade();
        assert_eq!((snapshot.rules(), snapshot.payload()), (Rules::LATEST, &payload[..]));
        let (mut saved, mut upgraded) = (load(&snapshot.to_bytes()), Simulation::from_snapshot(snapshot));
        assert!(kept(&upgraded) == kept(&old) && kept(&saved) == kept(&old));
        for _ in 0..30 {
            [&mut saved, &mut upgraded].into_iter().for_each(Simulation::step);
            assert_eq!(saved.state_hash(), upgraded.state_hash());
        }
        assert!(upgraded.counters().moves > old.counters().moves);
    }
}

#[test]
fn without_an_upgrade_a_snapshot_keeps_its_rules() {
    let sim = load(pins::MOMENTS[0].snapshot);
    assert_eq!([sim.rules(), load(&sim.snapshot().to_bytes()).rules()], [Rules::V1; 2]);
}

#[test]
fn waypoints_and_shared_goals_are_still_followed() {
    let mut sim = builder(&floor(40, 8)).rules(Rules::V1).build().unwrap();
    let camp = sim.add_goal(Goal::tile((30, 1))).unwrap();
    let follower = sim.spawn(Agent::at((0, 1)).order(camp)).unwrap();
    let courier = sim.spawn(Agent::at((0, 6)).order(Goal::tile((20, 6)))).unwrap();
    sim.order(courier, Order::Queue(Goal::tile((5, 4)).into())).unwrap();
    (0..5).for_each(|_| sim.step());
    let mut snapshot = sim.snapshot();
    snapshot.upgrade();
    sim.restore(&snapshot);
    sim.set_goal(camp, Goal::tile((35, 2))).unwrap();
    (0..80).for_each(|_| sim.step());
    assert_eq!([follower, courier].map(|it| sim.position(it).unwrap()), [(35, 2), (5, 4)].map(Tile::from));
    assert_eq!((sim.rules(), sim.counters().arrivals), (Rules::LATEST, 3));
}

#[test]
fn a_recording_goes_on_from_an_upgrade() {
    let (mut sim, tape) = (builder(&floor(40, 8)).rules(Rules::V1).build().unwrap(), Tape::default());
    sim.record(tape.recorder()).unwrap();
    sim.spawn(Agent::at((0, 0)).order(Goal::tile((30, 5)))).unwrap();
    (0..5).for_each(|_| sim.step());
    let mut snapshot = sim.snapshot();
    snapshot.upgrade();
    sim.restore(&snapshot);
    (0..5).for_each(|_| sim.step());
    sim.stop_recording().unwrap();

    let mut replay = tape.replay();
    replay.verify(|_| {}).unwrap();
    assert_eq!((replay.end(), replay.simulation().state_hash()), (ReplayEnd::Complete, sim.state_hash()));
}
