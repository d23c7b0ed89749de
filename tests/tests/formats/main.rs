//! Reads saved files with nothing but `docs/formats.md`, to prove that the page is enough to write a reader from.

mod games;
mod grammar;
mod meanings;
mod reader;
mod value;

use throng::rooms::{Exit, Router, Scope};
use throng::scenario::Scenario;
use throng::{Agent, Command, Simulation, Snapshot, StatePart};
use throng_tests::golden::{REPLAYS, SNAPSHOTS};
use throng_tests::pins;
use throng_tests::tape::Tape;

use crate::grammar::Grammar;
use crate::reader::Reader;
use crate::value::Value;

const PAGE: &str = include_str!("../../../docs/formats.md");

/// What no file here can hold.
const OUT_OF_REACH: &[&str] = &[
    // Only a tick raises these, and it reports them before a snapshot can be taken.
    "Event.arrived",
    "Event.blocked",
    "Event.gave_up",
    "Event.unreachable",
    "Event.resumed",
    "Event.contact",
    "Event.engaged",
    // Only an editor's map has an origin.
    #[cfg(not(feature = "tiled"))]
    "Run.layout.shifted",
];

/// It is one test, since only all files together reach the whole grammar.
#[test]
fn the_page_reads_every_file_and_has_nothing_to_spare() {
    let reader = &mut Reader::new(Grammar::parse(PAGE));
    for bytes in SNAPSHOTS.iter().map(|golden| golden.bytes).chain(pins::MOMENTS.iter().map(|moment| moment.snapshot)) {
        read_saved_snapshot(reader, bytes);
    }
    for golden in REPLAYS {
        read_replay(reader, golden.bytes);
    }
    for game in games::ALL {
        game(&mut |sim| meanings::compare(&read_snapshot(reader, &sim.snapshot().to_bytes()), sim));
    }
    for command in games::rare_commands() {
        let mut bytes = Vec::new();
        command.encode(&mut bytes);
        meanings::assert_names(&reader.read("Command", &bytes, &[]), command);
    }
    read_hashes(reader);
    read_runs(reader);
    read_room_table(reader);

    let mut unreached = reader.unreached();
    unreached.retain(|place| !OUT_OF_REACH.iter().any(|prefix| place.starts_with(prefix)));
    assert!(unreached.is_empty(), "no file holds {unreached:#?}");
}

#[track_caller]
fn assert_checksum(checksum: &Value, bytes: &[u8]) {
    assert_eq!(checksum.number::<u32>(), crc32fast::hash(bytes));
}

/// Returns the body.
fn read_snapshot(reader: &mut Reader, bytes: &[u8]) -> Value {
    let file = reader.read("Snapshot", bytes, &[]);
    assert_eq!(file["format"], Value::Number(1));
    assert_checksum(&file["header_checksum"], &bytes[..32]);
    assert_checksum(&file["checksum"], file["blocks"].bytes());
    let (mut blocks, mut body) = (file["blocks"].bytes(), Vec::new());
    while !blocks.is_empty() {
        body.extend(lz4_flex::decompress(reader.take("Block", &mut blocks, &[])["lz4"].bytes(), 1 << 20).unwrap());
    }
    assert_eq!(file["body_length"].number::<usize>(), body.len());
    reader.read("Body", &body, &[("rules", file["rules"].clone())])
}

/// The engine reads it too, for a second opinion.
fn read_saved_snapshot(reader: &mut Reader, bytes: &[u8]) {
    let (body, snapshot) = (read_snapshot(reader, bytes), Snapshot::from_bytes(bytes).unwrap());
    assert_eq!(body["payload"].bytes(), snapshot.payload());
    meanings::compare(&body, &Simulation::from_snapshot(snapshot));
}

/// Returns the last hashes.
fn read_replay(reader: &mut Reader, replay: &[u8]) -> Value {
    let (mut rest, mut offsets, mut hashes) = (replay, vec![0], Value::Absent);
    assert_eq!(reader.take("ReplayHeader", &mut rest, &[])["format"], Value::Number(1));
    while !rest.is_empty() {
        let (offset, frame) = (replay.len() - rest.len(), reader.take("Frame", &mut rest, &[]));
        let content = frame["content"].bytes();
        assert_checksum(&frame["header_checksum"], &replay[offset..][..17]);
        assert_checksum(&frame["checksum"], content);
        assert!(offsets.contains(&frame["parent"].number()));
        offsets.push(offset);
        if frame["kind"].variant() == "key" {
            read_saved_snapshot(reader, content);
            continue;
        }
        let (mut commands, last_bytes) = content.split_at(content.len() - 80);
        while !commands.is_empty() {
            let mut theirs = commands;
            meanings::assert_names(&reader.take("Command", &mut commands, &[]), Command::decode(&mut theirs).unwrap());
            assert_eq!(commands.len(), theirs.len());
        }
        hashes = reader.read("Hashes", last_bytes, &[]);
    }
    hashes
}

/// The golden replays do not tell which hash is which.
fn read_hashes(reader: &mut Reader) {
    let (mut sim, tape) = (Simulation::from_ascii("...").unwrap(), Tape::default());
    sim.record(tape.recorder()).unwrap();
    sim.spawn(Agent::at((0, 0))).unwrap();
    sim.stop_recording().unwrap();
    let hashes = read_replay(reader, &tape.bytes());
    for &part in StatePart::ALL {
        assert_eq!(hashes[&part.to_string()].number::<u64>(), sim.part_hash(part));
    }
}

/// Each layout of a runner's payload, and each kind of pool.
fn read_runs(reader: &mut Reader) {
    let folder = tempfile::tempdir().unwrap();
    let shifted_map = r#"<map infinite="1" orientation="orthogonal" tilewidth="1" tileheight="1">
        <objectgroup name="Walls"><object x="-2" y="-1" width="1" height="1"/><object x="5" y="5" width="1" height="1"/>
        </objectgroup></map>"#;
    std::fs::write(folder.path().join("shifted.tmx"), shifted_map).unwrap();
    std::fs::write(folder.path().join("two.tasks"), "2\n3\n5\n").unwrap();
    let runs = [
        ("plain", "city = 128\non_arrival = 'leave'\nevent = [{ tick = 9, block = [[1, 1]], open = [[2, 2]] }]"),
        ("plain", "map = '......'\non_arrival = 'stay'\ntasks = 'two.tasks'"),
        ("grouped", "map = '......'\ngoals = 'each'\nevent = [{ tick = 9, group = [{ agents = [0], to = [2, 0] }] }]"),
        #[cfg(feature = "tiled")]
        ("shifted", "map_file = 'shifted.tmx'\ngoals = 'each'"),
    ];
    for (layout, keys) in runs {
        let path = folder.path().join("run.toml");
        std::fs::write(&path, format!("backend = 'cpu'\nthreads = 1\nagents = 2\nseed = 300\n{keys}")).unwrap();
        let runner = Scenario::read(path).unwrap().start().unwrap();
        let body = read_snapshot(reader, &runner.snapshot().to_bytes());
        let run = reader.read("Run", body["payload"].bytes(), &[]);
        assert_eq!((run["layout"].variant(), run["seed"].number()), (layout, 300));
        assert_eq!(run["layout"].get("origin").map(meanings::tile).unwrap_or_default(), runner.origin());
        meanings::assert_names(&run["on_arrival"], runner.on_arrival());
    }
}

/// A one-way ring of four rooms, each of which leads on by its slot 0.
fn read_room_table(reader: &mut Reader) {
    let mut router = Router::new();
    let zone = router.add_zone();
    let rooms = [(); 4].map(|()| router.add_room(zone).unwrap());
    let mut fingerprinted = Vec::new();
    for (from, to) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        router.add_exit(Exit::new(rooms[from], rooms[to]).with_cost(7)).unwrap();
        fingerprinted.extend([1, 0, to as u16].map(u16::to_le_bytes).as_flattened());
        fingerprinted.extend(7_u32.to_le_bytes());
    }
    router.mark_navigable(Scope::Zone(zone)).unwrap();
    let bytes = router.save_table(zone).unwrap();

    let table = reader.read("RoomTable", &bytes, &[]);
    let fnv = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    assert_eq!(["format", "rooms", "file_length"].map(|name| table[name].number::<usize>()), [1, 4, bytes.len()]);
    assert_eq!(table["fingerprint"].number::<u64>(), fingerprinted.iter().fold(0xcbf2_9ce4_8422_2325, fnv));
    assert_checksum(&table["checksum"], &bytes[..bytes.len() - 4]);
    for row in table["rows"].items() {
        assert_eq!(["first_column", "entry"].map(|name| row["runs"].items()[0][name].number::<u16>()), [0, 2]);
    }
}
