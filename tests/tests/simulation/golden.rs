//! Plays the golden files, and makes them.

use std::path::Path;

use throng::{Backend, Command, Executor, Recorder, SaveError, Simulation};
use throng_tests::golden::{REPLAYS, SNAPSHOTS, TICKS_AFTER_SNAPSHOT, verify_all};
use throng_tests::packing::frames;

use crate::chaos::{Chaos, perform_all};
use crate::dice::Dice;

#[test]
fn they_play_on_the_cpu() {
    verify_all(Backend::Cpu, &Executor::threads(3).unwrap()).unwrap();
}

#[cfg(feature = "gpu")]
#[test]
fn they_play_on_the_gpu() {
    if crate::stage::has_gpu() {
        verify_all(Backend::Gpu, &Executor::serial()).unwrap();
    }
}

#[test]
fn they_hold_every_command() {
    let is_variant = |tag: u8| !matches!(Command::decode(&mut &[tag][..]), Err(SaveError::UnknownCommand(_)));
    let mut missing: Vec<u8> = (0..128).take_while(|&tag| is_variant(tag)).collect();
    assert!((30..128).contains(&missing.len()));
    for frame in REPLAYS.iter().flat_map(|golden| frames(golden.bytes)) {
        let mut commands = frame.commands();
        while let Some(&tag) = commands.first() {
            missing.retain(|&other| other != tag);
            Command::decode(&mut commands).unwrap();
        }
    }
    assert!(missing.is_empty(), "commands {missing:?} are in no golden replay");
}

/// `cargo test -p throng-tests --test simulation -- --ignored golden` fills the files that are empty, and no others.
#[test]
#[ignore = "it writes golden files"]
fn write_them() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("golden");
    for (seed, golden) in (0..).zip(REPLAYS).filter(|(_, golden)| golden.bytes.is_empty()) {
        let (dice, path) = (&mut Dice::new(seed), folder.join(golden.name));
        let game = match golden.name.trim_end_matches(".replay").split('-').nth(1) {
            Some("fenced") => Chaos::fenced(dice),
            Some("war") => Chaos::war(dice),
            Some("wide") => Chaos::wide(dice),
            Some("large") => Chaos::large_and_fenced(dice),
            _ => Chaos::small(dice),
        };
        let (acts, mut sim) = (game.acts(), game.setting.builder().build().unwrap());
        // One replay in a few has key frames, since those are large.
        sim.record(Recorder::to_file(&path).key_frame_ticks(if seed % 3 == 1 { 100 } else { 0 })).unwrap();
        let (before, after) = acts.split_at(acts.len() - 100);
        perform_all(before, &mut sim);
        let mut snapshot = sim.snapshot();
        // A rollback leaves a dead branch in the replay.
        perform_all(&after[50..60], &mut sim);
        sim.restore(&snapshot);
        perform_all(after, &mut sim);
        sim.stop_recording().unwrap();
        assert_eq!(sim.state_hash(), game.stage.sim.state_hash());

        let mut onward = Simulation::from_snapshot(snapshot.clone());
        (0..TICKS_AFTER_SNAPSHOT).for_each(|_| onward.step());
        snapshot.payload_mut().extend(onward.state_hash().to_le_bytes());
        let path = path.with_extension("snapshot");
        if SNAPSHOTS.iter().any(|golden| folder.join(golden.name) == path && golden.bytes.is_empty()) {
            snapshot.save(path).unwrap();
        }
    }
}
