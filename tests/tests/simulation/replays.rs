//! Recording, playing, seeking and comparing.

use throng::spatial::{Column, Job};
use throng::{Agent, AgentId, Goal, Replay, ReplayEnd, ReplayError, SaveError, Simulation, StatePart};
use throng_tests::packing::{frames, join};
use throng_tests::tape::{Tape, open};

use crate::stage::{builder, floor};

const TICKS: u64 = 12;

/// Five agents cross a room. `meddle` is called before each tick. Returns the hash after each.
fn record_to(tape: &Tape, mut meddle: impl FnMut(&mut Simulation)) -> (Simulation, Vec<u64>) {
    let mut sim = builder(&floor(16, 5)).build().unwrap();
    sim.record(tape.recorder().key_frame_ticks(5).payload(*b"match 7")).unwrap();
    let mut hashes = vec![sim.state_hash()];
    sim.spawn_all((0..5).map(|y| Agent::at((0, y)).order(Goal::tile((15, 4 - y))))).unwrap();
    for _ in 0..TICKS {
        meddle(&mut sim);
        sim.step();
        hashes.push(sim.state_hash());
    }
    (sim, hashes)
}

fn record(meddle: impl FnMut(&mut Simulation)) -> (Tape, Vec<u64>) {
    let tape = Tape::default();
    let (_, hashes) = record_to(&tape, meddle);
    (tape, hashes)
}

fn verified(bytes: &[u8]) -> Result<Replay, ReplayError> {
    let mut replay = open(bytes)?;
    replay.verify(|_| {}).map(|()| replay)
}

#[test]
fn a_replay_holds_every_accepted_command_to_the_last() {
    let tape = Tape::default();
    let (mut sim, _) = record_to(&tape, |sim| assert!(sim.block((99, 0)).is_err()));
    sim.despawn(AgentId::new(2)).unwrap();
    sim.stop_recording().unwrap();
    let replay = verified(&tape.bytes()).unwrap();
    assert_eq!((replay.end(), replay.last_tick(), replay.payload()), (ReplayEnd::Complete, TICKS, &b"match 7"[..]));
    assert_eq!(replay.simulation().state_hash(), sim.state_hash());
    assert_eq!(join(&frames(&tape.bytes())), tape.bytes());
}

#[test]
fn seeking_reaches_every_tick_from_every_other() {
    let (tape, hashes) = record(|_| {});
    let mut replay = tape.replay();
    for tick in (0..=TICKS).flat_map(|from| (0..=TICKS).flat_map(move |to| [from, to])) {
        replay.seek(tick).unwrap();
        assert_eq!(replay.simulation().state_hash(), hashes[tick as usize]);
    }
    assert!(matches!(replay.seek(TICKS + 1), Err(ReplayError::NoSuchTick { last: TICKS, .. })));
}

#[test]
fn a_recording_cut_anywhere_plays_up_to_its_last_whole_tick() {
    let (tape, hashes) = record(|_| {});
    let (bytes, all) = (tape.bytes(), frames(&tape.bytes()));
    let ends: Vec<_> = (1..=all.len()).map(|count| join(&all[..count]).len()).collect();
    for len in 0..bytes.len() {
        let whole = &all[..ends.partition_point(|&end| end <= len)];
        if whole.is_empty() {
            assert!(matches!(open(&bytes[..len]), Err(SaveError::Truncated)));
            continue;
        }
        let ticks = whole.iter().filter(|frame| frame.kind == 1).count();
        let replay = verified(&bytes[..len]).unwrap();
        assert_eq!((replay.end(), replay.simulation().state_hash()), (ReplayEnd::CutShort, hashes[ticks]));
    }
    let after_power_cut = [&bytes[..ends[3] + 30], &[0; 4096]].concat();
    assert_eq!(verified(&after_power_cut).map(|it| (it.end(), it.last_tick())).unwrap(), (ReplayEnd::CutShort, 3));
}

#[test]
fn every_changed_byte_is_noticed() {
    let bytes = record(|_| {}).0.bytes();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        let end = open(&changed).map(|replay| replay.end());
        assert!(matches!(end, Err(_) | Ok(ReplayEnd::Damaged { .. })), "byte {at}: {end:?}");
    }
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_game() {
    let (whole, hashes) = record(|_| {});
    let tape = Tape::with_room_for(whole.bytes().len() - 200);
    let (mut sim, same_hashes) = record_to(&tape, |_| {});
    assert_eq!(same_hashes, hashes);
    assert!(sim.recording_error().is_some() && sim.stop_recording().is_err());
    assert_eq!(verified(&tape.bytes()).unwrap().end(), ReplayEnd::CutShort);
}

#[test]
fn a_rollback_leaves_only_what_was_finally_played() {
    let (plain, hashes) = record(|_| {});
    let (rolled_back, same_hashes) = record(|sim| {
        let snapshot = sim.snapshot();
        sim.despawn(AgentId::new(0)).unwrap();
        (0..3).for_each(|_| sim.step());
        sim.restore(&snapshot);
    });
    assert_eq!(same_hashes, hashes);
    assert_eq!(verified(&rolled_back.bytes()).unwrap().last_tick(), TICKS);
    assert_eq!(plain.replay().diff(&mut rolled_back.replay()).unwrap(), None);
}

#[test]
fn a_diff_names_the_tick_the_parts_and_the_lowest_agent() {
    let diff = |meddle: &dyn Fn(&mut Simulation)| {
        let (other, _) = record(|sim| {
            if sim.tick() == 7 {
                meddle(sim)
            }
        });
        let desync = record(|_| {}).0.replay().diff(&mut other.replay()).unwrap().unwrap();
        (desync.tick, desync.parts, desync.agent.map(AgentId::get))
    };
    let promote =
        |sim: &mut Simulation| [4, 3].into_iter().for_each(|id| sim.set_priority(AgentId::new(id), 1).unwrap());
    let (tick, parts, agent) = diff(&promote);
    assert!((tick, parts) == (8, vec![StatePart::Agents]) && agent <= Some(3) && agent.is_some());
    assert_eq!(
        diff(&|sim| sim.edit([throng::Edit::opaque((0, 0), true)], Default::default()).unwrap()),
        (8, vec![StatePart::World], None)
    );
}

/// As if one machine had computed an agent wrongly: its commands are the same, and its hashes are not.
#[test]
fn a_desync_in_one_agent_is_traced_to_it_by_hashes_alone() {
    let promote = |sim: &mut Simulation| sim.set_priority(AgentId::new(3), u8::from(sim.tick() == TICKS - 1)).unwrap();
    let (ours, theirs) = (record(|_| {}).0, record(promote).0);
    let (mut forged, wrong) = (frames(&ours.bytes()), frames(&theirs.bytes()));
    let last_tick = forged.len() - 2;
    let hashes = wrong[last_tick].content.len() - forged[last_tick].content.len();
    forged[last_tick].content = wrong[last_tick].content[hashes..].to_vec();

    let Err(ReplayError::Desync(desync)) = verified(&join(&forged)) else { panic!("the desync was missed") };
    assert_eq!(
        (desync.tick, &desync.parts[..], desync.agent),
        (TICKS, &[StatePart::Agents][..], Some(AgentId::new(3)))
    );
    assert_eq!(ours.replay().diff(&mut open(&join(&forged)).unwrap()).unwrap(), Some(desync));
}

#[test]
fn columns_are_checked_with_the_games_jobs_and_all_else_without() {
    let ageing = |step: u32| {
        let age = Column::<AgentId, u32>::named("age");
        Job::new("ageing", age, move |_, _, ages| ages.iter_mut().for_each(|age| *age += step))
    };
    let (tape, hashes) = record(|sim| {
        if sim.tick() == 3 {
            sim.add_column::<AgentId, u32>("age", 0).and(sim.add_job(ageing(1))).unwrap();
        }
    });
    let play = |job: Option<Job>| {
        let mut replay = tape.replay();
        assert!(replay.verify(|_| {}).is_ok() && replay.lacks_jobs());
        job.into_iter().for_each(|job| replay.add_job(job).unwrap());
        replay.verify(|_| {}).map(|()| (replay.lacks_jobs(), hashes.contains(&replay.simulation().state_hash())))
    };
    assert_eq!((play(Some(ageing(1))).unwrap(), play(None).unwrap()), ((false, true), (true, false)));
    assert!(matches!(play(Some(ageing(2))), Err(ReplayError::Desync(desync)) if desync.parts == [StatePart::Columns]));
}

#[test]
fn a_recording_outlasts_one_that_cannot_begin() {
    let nowhere = std::env::temp_dir().join("throng-has-no-such-folder").join("game.replay");
    let (tape, hashes) = record(|sim| assert!(sim.record(throng::Recorder::to_file(&nowhere)).is_err()));
    let mut replay = tape.replay();
    replay.verify(|_| {}).unwrap();
    assert_eq!(Some(&replay.simulation().state_hash()), hashes.last());
}
