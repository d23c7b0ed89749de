//! Entities, columns and tiers are state.

use std::collections::BTreeMap;

use throng::spatial::{Aabb, CellGrid, Column, Entity, Point, Tier};
use throng::{
    Agent, AgentId, Backend, Command, EntityId, Error, Executor, Goal, Placement, Simulation, Snapshot, StatePart,
};

use crate::entities::any_upkeep;
use throng_tests::dice::for_seeds;

pub fn field() -> Simulation {
    Simulation::builder(128, 128).backend(Backend::Cpu).executor(Executor::serial()).build().unwrap()
}

#[test]
fn values_follow_their_owners_through_everything() {
    for_seeds(8, |dice| {
        let (mut sim, bounds) = (field(), field().bounds());
        sim.set_upkeep(any_upkeep(dice)).unwrap();
        let health = sim.add_column::<AgentId, [u8; 3]>("health", [1, 2, 3]).unwrap();
        let fuse = sim.add_column::<EntityId, u64>("fuse", 9).unwrap();
        let (mut agents, mut entities) = (BTreeMap::new(), BTreeMap::new());
        let mut earlier = (sim.snapshot(), agents.clone(), entities.clone());
        for _ in 0..150 {
            let agent = AgentId::new(dice.within(0..agents.len() as i32 + 20) as u32);
            let (entity, value) =
                (EntityId::new(dice.within(0..entities.len() as i32 + 20) as u32), dice.within(0..12));
            match dice.within(0..20) {
                0 => {
                    let new = (0..30).map(|_| Agent::near(dice.tile(bounds)).order(Goal::tile((9, 9))));
                    agents.extend(sim.spawn_all(new).unwrap().into_iter().map(|id| (id, [1, 2, 3])));
                    let new = (0..30).map(|_| Entity::at(dice.tile(bounds)));
                    entities.extend(sim.spawn_entities(new).unwrap().into_iter().map(|id| (id, 9)));
                }
                1..3 => assert_eq!(sim.despawn(agent).is_ok(), agents.remove(&agent).is_some()),
                3..5 => assert_eq!(sim.despawn_entity(entity).is_ok(), entities.remove(&entity).is_some()),
                5..7 => _ = sim.park(agent).or_else(|_| sim.place(agent, (5, 5), Placement::Nearest).map(drop)),
                7 => sim.move_entities(entities.keys().map(|&id| (id, dice.tile(bounds).into()))).unwrap(),
                8 => earlier = (sim.snapshot(), agents.clone(), entities.clone()),
                9 if dice.percent(40) => {
                    sim.restore(&Snapshot::from_bytes(&earlier.0.to_bytes()).unwrap());
                    (agents, entities) = (earlier.1.clone(), earlier.2.clone());
                }
                10..13 => sim.step(),
                _ => {
                    agents.iter_mut().filter(|_| dice.percent(20)).for_each(|(_, old)| *old = [value as u8, 2, 3]);
                    sim.write_all(health, agents.clone().into_iter().filter(|_| value > 0)).unwrap();
                    agents.iter().filter(|_| value == 0).for_each(|(&id, &new)| sim.write(health, id, new).unwrap());
                    let old = entities.get_mut(&entity).map(|old| *old = value as u64);
                    assert_eq!(sim.write(fuse, entity, value as u64).is_ok(), old.is_some());
                }
            }
            assert!(agents.iter().all(|(&id, &value)| sim.read(health, id) == Ok(value)));
            assert!(entities.iter().all(|(&id, &value)| sim.read(fuse, id) == Ok(value)));
        }
    });
}

#[test]
fn hashes_and_saves_ignore_storage_order_and_upkeep() {
    for_seeds(6, |dice| {
        let places: Vec<Point> = (0..3000).map(|_| dice.tile(field().bounds()).into()).collect();
        let [a, b] = [false, true].map(|is_reversed| {
            let mut sim = field();
            sim.set_upkeep(any_upkeep(dice)).unwrap();
            let fuse = sim.add_column::<EntityId, u32>("fuse", 7).unwrap();
            let mut ids = sim.spawn_entities(places[..1500].iter().map(|&place| Entity::at(place))).unwrap();
            if is_reversed {
                ids.reverse();
                sim.write_all(fuse, ids.iter().map(|&id| (id, 7))).unwrap();
            }
            sim.move_entities(ids.iter().map(|&id| (id, places[1500 + id.get() as usize]))).unwrap();
            sim.write_all(fuse, ids.iter().filter(|id| id.get() % 3 == 0).map(|&id| (id, id.get()))).unwrap();
            sim.step();
            (sim.state_hash(), sim.snapshot().to_bytes())
        });
        assert!(a == b);
    });
}

#[test]
fn each_change_shows_in_its_own_part_and_is_saved_and_rolled_back() {
    let mut sim = field();
    let (agent, shot) = (sim.spawn(Agent::parked()).unwrap(), sim.spawn_entity(Entity::at((3, 3))).unwrap());
    let health = sim.add_column::<AgentId, u8>("health", 0).unwrap();
    let (start, hashes) =
        (sim.snapshot(), |sim: &Simulation| StatePart::ALL.iter().map(|&it| sim.part_hash(it)).collect::<Vec<_>>());
    let (before, same) = (hashes(&sim), Entity::at((3, 3)));
    for (command, part) in [
        (Command::SpawnEntities(vec![same]), StatePart::Entities),
        (Command::DespawnEntities(vec![shot]), StatePart::Entities),
        (Command::MoveEntities(vec![(shot, (3, 3, 1).into())]), StatePart::Entities),
        (Command::ReplaceEntity(shot, same.half_extents((0, 0, 1))), StatePart::Entities),
        (Command::ReplaceEntity(shot, same.team(throng::Team::new(1))), StatePart::Entities),
        (Command::ReplaceEntity(shot, same.categories(2)), StatePart::Entities),
        (Command::SetTier(Aabb::new((0, 0), (1, 1)), Tier::Coarse), StatePart::Entities),
        (Command::SetAllTiers(Tier::Dormant), StatePart::Entities),
        (Command::AddColumn(throng::spatial::Kind::Entities, "health".into(), vec![0]), StatePart::Columns),
        (Command::WriteColumn(health.id(), vec![agent.get()], vec![1]), StatePart::Columns),
    ] {
        sim.apply(command.clone()).unwrap();
        let changed = StatePart::ALL.iter().zip(hashes(&sim)).zip(&before).filter(|((_, now), before)| now != *before);
        assert_eq!(changed.map(|((&part, _), _)| part).collect::<Vec<_>>(), [part], "{command:?}");
        let loaded = Simulation::from_snapshot(Snapshot::from_bytes(&sim.snapshot().to_bytes()).unwrap());
        assert_eq!(hashes(&loaded), hashes(&sim), "{command:?}");
        sim.restore(&start);
        assert_eq!(hashes(&sim), before, "{command:?}");
    }
}

#[test]
fn a_warm_rollback_allocates_no_more_for_entities_and_columns() {
    let allocations = |count: i32| {
        let mut sim = field();
        let ids = sim.spawn_entities((0..count).map(|index| Entity::at((index % 128, index / 128)))).unwrap();
        let fuse = sim.add_column::<EntityId, u32>("fuse", 0).unwrap();
        sim.write_all(fuse, ids.iter().map(|&id| (id, 1))).unwrap();
        let mut snapshot = sim.snapshot();
        let ((), usage) = throng_tests::allocations::measure(|| {
            sim.snapshot_into(&mut snapshot);
            sim.restore(&snapshot);
        });
        usage.calls
    };
    assert_eq!(allocations(5000), allocations(0));
}

#[test]
fn bad_columns_and_writes_are_refused() {
    let mut sim = field();
    let (agent, nobody) = (sim.spawn(Agent::at((1, 1))).unwrap(), AgentId::new(1));
    let (health, hash) = (sim.add_column::<AgentId, u32>("health", 5).unwrap(), sim.state_hash());
    assert!(matches!(sim.add_column::<AgentId, u8>("health", 0), Err(Error::Invalid { .. })));
    assert!(matches!(sim.add_column::<AgentId, u8>("", 0), Err(Error::Invalid { .. })));
    assert!(matches!(sim.add_column::<AgentId, ()>("nothing", ()), Err(Error::Invalid { .. })));
    assert!(matches!(sim.add_column::<AgentId, _>("much", [0_u8; 257]), Err(Error::Invalid { .. })));
    assert_eq!(sim.write_all(health, [(agent, 1), (nobody, 1)]), Err(Error::UnknownAgent(nobody)));
    assert_eq!(sim.read(health, nobody), Err(Error::UnknownAgent(nobody)));
    assert!(matches!(sim.read(Column::<AgentId, u64>::named("health"), agent), Err(Error::UnknownColumn(_))));
    assert!(matches!(sim.apply(Command::WriteColumn(health.id(), vec![0], vec![1])), Err(Error::Invalid { .. })));
    assert_eq!((sim.state_hash(), sim.read(Column::named("health"), agent)), (hash, Ok(5_u32)));
}

#[test]
fn tiers_go_by_cell() {
    let mut sim = field();
    sim.set_tier(Aabb::new((31, 0), (32, 0)), Tier::Coarse).unwrap();
    sim.set_tier(Aabb::new((200, 0), (300, 300)), Tier::Dormant).unwrap();
    let tiers = [(0, 31), (63, 0), (-9, 0), (64, 0), (0, 32), (127, 0)].map(|at| sim.tier(at));
    assert_eq!(tiers, [Tier::Coarse, Tier::Coarse, Tier::Coarse, Tier::Full, Tier::Full, Tier::Full]);
    sim.set_tier(sim.bounds(), Tier::Full).unwrap();
    assert_eq!(sim.state_hash(), field().state_hash());

    let vast = CellGrid::flat((0, 0), (65_536, 65_536), 1).unwrap();
    let mut sim = Simulation::builder(8, 8).backend(Backend::Cpu).cell_grid(vast).build().unwrap();
    assert!(matches!(sim.set_tier(Aabb::new(vast.low(), vast.high()), Tier::Coarse), Err(Error::TooMany { .. })));
    sim.set_tier(Aabb::new((4, 7), (5, 7)), Tier::Dormant).unwrap();
    sim.set_tier(Aabb::new((5, 0), vast.high()), Tier::Full).unwrap();
    assert_eq!([sim.tier((4, 7)), sim.tier((5, 7))], [Tier::Dormant, Tier::Full]);
    sim.set_all_tiers(Tier::Coarse);
    assert_eq!(sim.tier((60_000, 5)), Tier::Coarse);
}
