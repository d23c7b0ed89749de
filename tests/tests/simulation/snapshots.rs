//! Snapshots in memory, as bytes and as files.

use throng::scenario::{Options, Scenario};
use throng::{Agent, AgentId, Event, EventKinds, Executor, Goal, Rect, Rules, SaveError, Simulation, Snapshot};
use throng_tests::allocations::measure;
use throng_tests::packing::{HEADER_BYTES, header, pack, sealed, unpack};

use crate::stage::{ascii, builder, floor};

fn walker() -> Simulation {
    let mut sim = builder(&ascii("...... .####. ......")).build().unwrap();
    sim.spawn(Agent::at((0, 0)).order(Goal::tile((5, 2)))).unwrap();
    (0..3).for_each(|_| sim.step());
    sim
}

fn refusal(bytes: &[u8]) -> SaveError {
    let (loaded, usage) = measure(|| Snapshot::from_bytes(bytes));
    assert!(usage.peak_bytes < 4 << 20, "{usage:?}");
    loaded.unwrap_err()
}

#[test]
fn every_truncation_and_every_changed_byte_is_an_error() {
    let bytes = walker().snapshot().to_bytes();
    assert!((0..bytes.len()).all(|len| matches!(refusal(&bytes[..len]), SaveError::Truncated)));
    assert!(matches!(refusal(&[&bytes[..], &[0]].concat()), SaveError::Damaged(_)));
    for (at, change) in (0..bytes.len()).flat_map(|at| (1..=255).map(move |change| (at, change))) {
        let mut changed = bytes.clone();
        changed[at] ^= change;
        let error = refusal(&changed);
        assert!(at < 12 || matches!(error, SaveError::Damaged(_)), "byte {at}: {error}");
    }
}

#[test]
fn the_wrapping_is_as_documented() {
    let bytes = walker().snapshot().to_bytes();
    assert_eq!(pack(throng::Rules::LATEST, &unpack(&bytes)), bytes);
    assert!(bytes.len() * 10 < unpack(&bytes).len());
}

#[test]
fn newer_versions_and_other_files_are_refused_by_name() {
    assert!(refusal(&header(2, 1, 0, 0)).to_string().contains("format version 2, from a newer release"));
    assert!(refusal(&header(1, 9, 0, 0)).to_string().contains("rules version 9, from a newer release"));
    assert_eq!(refusal(b"THRREPLY").to_string(), "this is a replay, not a snapshot");
    assert!(matches!(refusal(b"type octile"), SaveError::WrongKind { .. }));
    assert_eq!(walker().snapshot().rules(), Rules::LATEST);
}

#[test]
fn claims_beyond_the_file_take_no_memory() {
    let rest = &walker().snapshot().to_bytes()[HEADER_BYTES..];
    for (body, packed) in [(u64::MAX, u64::MAX), (1 << 40, 1 << 36), (1 << 40, rest.len() as u64 - 4)] {
        refusal(&[&header(1, 1, body, packed), rest].concat());
    }
    refusal(&[header(1, 1, 250 << 20, 1 << 20), sealed(&vec![0; 1 << 20])].concat());
    // No payload, the settings and counters, and then the largest world with none of its tiles.
    let largest = [0, 0, 0, 0, 0, 0, 0, 0x80, 0x80, 2, 0x80, 0x80, 2, 1, 1, 0];
    assert!(refusal(&pack(throng::Rules::LATEST, &largest)).to_string().contains("the world's size"));
}

#[test]
fn a_warm_snapshot_and_a_restore_allocate_nothing() {
    let map = floor(96, 96);
    let mut sim = builder(&map).route_memory(0).build().unwrap();
    let patrol = |at: throng::Tile| {
        throng::Order::Patrol([(95 - at.x, 95 - at.y), (at.x, at.y)].map(|to| Goal::tile(to).into()).into())
    };
    let starts = Rect::new((0, 0), (95, 95)).tiles().step_by(7);
    sim.spawn_all(starts.map(|at| Agent::at(at).order(patrol(at))).chain([Agent::parked()])).unwrap();
    let mut snapshot = sim.snapshot();
    for tick in 0..120 {
        sim.step();
        let ((), saving) = measure(|| sim.snapshot_into(&mut snapshot));
        sim.step();
        let ((), restoring) = measure(|| sim.restore(&snapshot));
        assert!(tick < 60 || (saving.calls, restoring.calls) == (0, 0), "tick {tick}: {saving:?}, {restoring:?}");
    }
}

#[test]
fn a_restore_takes_back_ids_and_events_and_keeps_the_machine() {
    let mut sim = walker();
    let at = sim.position(AgentId::new(0)).unwrap();
    sim.block(at).unwrap();
    assert_eq!(sim.counters().moves, 3 + 1, "an eviction is a move");
    let snapshot = sim.snapshot();
    let newcomer = sim.spawn(Agent::at((0, 0))).unwrap();
    sim.step();
    let evicted = |sim: &Simulation| sim.events().iter().filter(|it| matches!(it, Event::Evicted { .. })).count();
    assert_eq!(evicted(&sim), 1);

    sim.set_executor(Executor::threads(2).unwrap());
    sim.restore(&snapshot);
    assert_eq!((sim.tick(), sim.events(), sim.executor().thread_count()), (3, &[][..], 2));
    assert!(sim.status(newcomer).is_err());
    assert_eq!(sim.spawn(Agent::at((0, 2))), Ok(newcomer));
    sim.step();
    assert_eq!(evicted(&sim), 1, "what had yet to be reported still is");

    sim.set_events(EventKinds::ARRIVED);
    sim.restore(&snapshot);
    sim.step();
    assert_eq!(evicted(&sim), 0);
}

#[test]
fn queries_and_indexes_see_a_rollback_that_ends_at_the_same_revision() {
    let mut sim = builder(&ascii(".......")).build().unwrap();
    let before = sim.snapshot();
    sim.block((1, 0)).unwrap();
    assert_eq!((sim.paths().reachable((0, 0), (3, 0)), sim.regions().all()[0].tile_count()), (Ok(false), 1));
    sim.restore(&before);
    sim.block((5, 0)).unwrap();
    assert_eq!((sim.paths().reachable((0, 0), (3, 0)), sim.regions().all()[0].tile_count()), (Ok(true), 5));
}

#[test]
fn a_snapshot_of_another_world_replaces_this_one() {
    let (mut small, map) = (walker(), floor(200, 70));
    let mut large = builder(&map).build().unwrap();
    large.spawn_all(vec![Agent::near((20, 20)).order(Goal::tile((190, 60))); 3000]).unwrap();
    (0..3).for_each(|_| large.step());
    let snapshots = [small.snapshot(), large.snapshot()];
    let go_on = |sim: &mut Simulation| {
        (0..9).for_each(|_| sim.step());
        (sim.state_hash(), sim.paths().distance((0, 0), sim.bounds().high()))
    };
    let expected = [go_on(&mut small), go_on(&mut large)];
    small.restore(&snapshots[1]);
    large.restore(&snapshots[0]);
    assert_eq!([go_on(&mut large), go_on(&mut small)], expected);
}

#[test]
fn a_save_replaces_the_file_whole_and_a_failed_one_leaves_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut snapshot) = (folder.path().join("game.save"), walker().snapshot());
    snapshot.save(&path).unwrap();
    // A file that only looks like a draft is kept.
    std::fs::write(folder.path().join("game.save.0.tmp"), "torn").unwrap();
    let mut old_file = std::fs::File::open(&path).unwrap();
    let old_bytes = snapshot.to_bytes();
    snapshot.payload_mut().extend(b"gold: 7");
    snapshot.save(&path).unwrap();
    assert_eq!(Snapshot::load(&path).unwrap().payload(), b"gold: 7");
    let mut kept = Vec::new();
    std::io::Read::read_to_end(&mut old_file, &mut kept).unwrap();
    assert_eq!(kept, old_bytes, "the old file was written over, not replaced");

    assert!(snapshot.save(folder.path().join("missing/game.save")).is_err() && snapshot.save(folder.path()).is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn saves_into_one_folder_at_once_all_succeed_and_leave_nothing_else() {
    let (folder, snapshot) = (tempfile::tempdir().unwrap(), walker().snapshot());
    // A name as long as can be leaves no room for a suffix.
    let paths = ["game".to_owned(), "n".repeat(255)].map(|name| folder.path().join(name));
    std::thread::scope(|scope| {
        for path in paths.iter().chain(&paths) {
            scope.spawn(|| (0..25).for_each(|_| snapshot.save(&*path).unwrap()));
        }
    });
    assert!(paths.iter().all(|path| std::fs::read(path).unwrap() == snapshot.to_bytes()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_link_leads_to_the_save_from_the_first_one_on() {
    let (folder, snapshot) = (tempfile::tempdir().unwrap(), walker().snapshot());
    let [link, target] = ["latest", "game"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink("game", &link).unwrap();
    for _ in 0..2 {
        snapshot.save(&link).unwrap();
        assert!(link.is_symlink() && std::fs::read(&target).unwrap() == snapshot.to_bytes());
    }
}

#[test]
fn a_run_saved_with_goals_outside_its_world_is_refused() {
    let start = |side: usize| {
        let (row, last) = (".".repeat(side), side - 1);
        let text = format!("backend = 'cpu'\nmap = '{row}'\nagents = 1\ngoals = [[{last}, 0, {last}, 0]]");
        Scenario::parse(&text).unwrap().start_on(Executor::serial()).unwrap().snapshot()
    };
    let (folder, mut small, mut options) = (tempfile::tempdir().unwrap(), start(4), Options::default());
    *small.payload_mut() = start(9).payload().to_vec();
    small.save(options.load.insert(folder.path().join("mixed.snap"))).unwrap();
    let refusal = Scenario::default().with(options).start_on(Executor::serial()).unwrap_err();
    assert!(refusal.to_string().contains("the goals' region"), "{refusal}");
}
