//! Snapshots, commands and replays.

use throng::{
    Agent, AgentId, Command, Goal, Outcome, Recorder, Replay, ReplayEnd, Rules, SaveError, Simulation, Snapshot,
    StatePart,
};

use crate::Result;

fn walk() -> Result<Simulation> {
    let mut sim = Simulation::builder(16, 16).build()?;
    sim.spawn(Agent::at((0, 0)).order(Goal::tile((15, 9))))?;
    Ok(sim)
}

#[test]
fn a_game_is_saved_and_rolled_back() -> Result {
    let (mut sim, folder) = (walk()?, tempfile::tempdir()?);
    let (mut snapshot, hash) = (sim.snapshot(), sim.state_hash());
    snapshot.payload_mut().extend(b"gold");
    snapshot.save(folder.path().join("save"))?;
    sim.step();
    sim.restore(&Snapshot::from_bytes(&snapshot.to_bytes())?);
    assert_eq!(sim.state_hash(), hash);

    let loaded = Snapshot::load(folder.path().join("save"))?;
    assert_eq!((loaded.payload(), loaded.tick(), loaded.rules()), (&b"gold"[..], 0, Rules::LATEST));
    let again = Simulation::from_snapshot(loaded);
    assert!(StatePart::ALL.iter().all(|&part| again.part_hash(part) == sim.part_hash(part)));
    sim.step();
    sim.snapshot_into(&mut snapshot);
    assert_eq!(snapshot.tick(), 1);
    assert!(matches!(Snapshot::from_bytes(&snapshot.to_bytes()[..20]), Err(SaveError::Truncated)));
    Ok(())
}

#[test]
fn a_command_goes_to_a_peer() -> Result {
    let mut packet = Vec::new();
    Command::Spawn(vec![Agent::at((3, 3))]).encode(&mut packet);
    assert_eq!(walk()?.apply(Command::decode(&mut &packet[..])?)?, Outcome::Agents(vec![AgentId::new(1)]));
    Ok(())
}

#[test]
fn replays_play_and_part() -> Result {
    let folder = tempfile::tempdir()?;
    let record = |name: &str, wall: (i32, i32)| -> Result<Replay> {
        let (mut sim, path) = (walk()?, folder.path().join(name));
        sim.record(Recorder::to_file(&path).key_frame_ticks(2).payload("map 1"))?;
        sim.step();
        sim.block(wall)?;
        (0..4).for_each(|_| sim.step());
        assert!(sim.recording_error().is_none());
        sim.stop_recording()?;
        Ok(Replay::open(path)?)
    };
    let (mut one, mut other) = (record("one", (0, 15))?, record("other", (1, 15))?);
    assert_eq!(
        (one.first_tick(), one.last_tick(), one.end(), one.payload()),
        (0, 5, ReplayEnd::Complete, &b"map 1"[..])
    );
    one.verify(|_| {})?;
    one.seek(3)?;
    assert!(one.step()? && one.simulation().tick() == 4);
    let desync = one.diff(&mut other)?.ok_or("the walls differ")?;
    assert_eq!((desync.tick, desync.parts[0]), (2, StatePart::World));
    Ok(())
}

#[test]
fn an_old_save_moves_to_the_latest_rules() -> Result {
    let mut old = Simulation::builder(8, 8).rules(throng::Rules::V1).build()?;
    let walker = old.spawn(Agent::at((0, 0)).order(Goal::tile((7, 7))))?;
    let mut save = Snapshot::from_bytes(&old.snapshot().to_bytes())?;
    save.upgrade();
    let mut sim = Simulation::from_snapshot(save);
    sim.set_route_budget(64)?;
    sim.step_with_progress(|share| assert!((0.0..=1.0).contains(&share)));
    crate::settle(&mut sim);
    assert_eq!((sim.rules(), sim.route_budget(), sim.position(walker)?.x), (throng::Rules::LATEST, 64, 7));
    Ok(())
}
