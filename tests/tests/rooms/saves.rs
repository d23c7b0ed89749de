//! Saved tables.

use throng::rooms::*;
use throng_tests::allocations::measure;

use crate::scenes::{Corridor, add_rooms, join, report};

/// A corridor of three rooms in version 1, which every later release must load.
#[rustfmt::skip]
const GOLDEN: [u8; 60] = [
    0x54, 0x48, 0x52, 0x52, 0x4f, 0x4f, 0x4d, 0x53, // magic
    0x01, 0x00, 0x00, 0x00, 0x03, 0x00, 0x00, 0x00, // version, rooms
    0x54, 0x83, 0x5d, 0xed, 0x67, 0x8f, 0x16, 0x09, // fingerprint
    0x3c, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, // length
    0x00, 0x00, 0x01, 0x00, 0x02, 0x00, // columns
    0x01, 0x00, 0x00, 0x00, 0x02, 0x00, // row 0: always slot 0
    0x01, 0x00, 0x00, 0x00, 0x01, 0x00, // row 1: everything is adjacent
    0x01, 0x00, 0x00, 0x00, 0x02, 0x00, // row 2: always slot 0
    0x1c, 0x82, 0x14, 0x89, // checksum
];

fn load(bytes: &[u8]) -> Result<(), RoomError> {
    let Corridor { mut router, zone, .. } = Corridor::new(3);
    let outcome = router.load_table(zone, bytes);
    assert_eq!(report(&router, zone).table == TableState::Current, outcome.is_ok());
    outcome
}

fn with_byte(offset: usize, value: u8) -> Vec<u8> {
    let mut bytes = GOLDEN.to_vec();
    bytes[offset] = value;
    bytes
}

#[test]
fn the_format_is_frozen() {
    let Corridor { mut router, zone, .. } = Corridor::new(3);
    assert_eq!(router.save_table(zone).unwrap(), GOLDEN);
}

#[test]
fn a_warm_start_builds_nothing_even_if_ids_differ() {
    let mut router = Router::new();
    add_rooms(&mut router, None, 5);
    let zone = router.add_zone();
    let rooms = add_rooms(&mut router, zone, 3);
    let exits = [join(&mut router, rooms[0], rooms[1]), join(&mut router, rooms[1], rooms[2])];
    router.load_table(zone, &GOLDEN).unwrap();
    assert!(router.routes().path(rooms[0], rooms[2]).unwrap().iter().map(|hop| hop.exit).eq(exits));
    assert_eq!(report(&router, zone).tables_built, 0);
}

#[test]
fn damaged_and_foreign_bytes_are_refused_by_name() {
    for length in 0..GOLDEN.len() {
        assert_eq!(load(&GOLDEN[..length]), Err(BadTable::Truncated.into()));
    }
    for bit in 0..GOLDEN.len() * 8 {
        assert!(load(&with_byte(bit / 8, GOLDEN[bit / 8] ^ 1 << (bit % 8))).is_err());
    }
    assert_eq!(load(b"type octile"), Err(BadTable::NotATable.into()));
    assert!(matches!(load(&with_byte(8, 2)), Err(RoomError::TableRefused(BadTable::NewerFormat { version: 2, .. }))));
    assert_eq!(load(&with_byte(16, 0)), Err(BadTable::Damaged.into()));
    assert_eq!(load(&[&GOLDEN[..], &[0]].concat()), Err(BadTable::Damaged.into()));
}

#[test]
fn a_table_for_another_graph_is_refused() {
    type Edit = fn(&mut Corridor) -> Result<(), RoomError>;
    let edits: [Edit; 4] = [
        |scene| scene.router.set_cost(scene.onward[0], 2),
        |scene| scene.router.set_destination(scene.onward[0], scene.rooms[2]),
        |scene| scene.router.remove_exit(scene.onward[1]),
        |scene| scene.router.unmark_navigable(Scope::Room(scene.rooms[2])).map(drop),
    ];
    for edit in edits {
        let mut scene = Corridor::new(3);
        edit(&mut scene).unwrap();
        assert_eq!(scene.router.load_table(scene.zone, &GOLDEN), Err(BadTable::OtherGraph.into()));
    }
}

#[test]
fn wrong_bytes_under_a_right_checksum_cannot_panic_hang_or_hog_memory() {
    let checked = GOLDEN.len() - 4;
    for (offset, value) in (0..checked).flat_map(|offset| [0, 1, 2, 3, 4, 0x80, 0xff].map(|value| (offset, value))) {
        let mut bytes = with_byte(offset, value);
        let checksum = crc32fast::hash(&bytes[..checked]);
        bytes[checked..].copy_from_slice(&checksum.to_le_bytes());

        let Corridor { mut router, zone, rooms, .. } = Corridor::new(3);
        assert!(measure(|| router.load_table(zone, &bytes)).1.retained_bytes < 100);
        for _ in 0..2 {
            for (&from, &to) in rooms.iter().flat_map(|from| rooms.iter().map(move |to| (from, to))) {
                let arrives = |path: Vec<Hop>| path.last().map_or(from, |hop| hop.to) == to;
                assert!(router.routes().path(from, to).ok().is_none_or(arrives));
            }
            router.add_exit(Exit::new(rooms[2], rooms[0])).unwrap();
        }
    }
}
