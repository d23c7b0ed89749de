//! What edits invalidate, and what they refuse.

use throng::rooms::*;

use crate::scenes::{Corridor, add_rooms, join, report};

#[test]
fn tables_are_built_when_first_needed_and_an_edit_spares_other_zones() {
    let Corridor { mut router, zone: west, rooms, onward } = Corridor::new(4);
    let east = router.add_zone();
    let annex = add_rooms(&mut router, east, 2);
    join(&mut router, annex[0], annex[1]);
    let bridge = join(&mut router, rooms[3], annex[0]);

    assert_eq!(router.routes().hop_count(rooms[0], rooms[3]), Ok(3));
    assert_eq!([west, east].map(|zone| report(&router, zone).table), [TableState::Current, TableState::Stale]);
    assert_eq!(router.routes().hop_count(rooms[0], annex[1]), Ok(5));

    let (west_before, east_before) = (report(&router, west), report(&router, east));
    router.set_cost(bridge, 7).unwrap();
    router.set_lock(onward[0], Lock::Static).unwrap();
    assert_eq!(report(&router, west).table, TableState::Current);
    router.set_cost(onward[0], 7).unwrap();
    assert_eq!(report(&router, west).table, TableState::Stale);
    assert_eq!(router.routes().hop_count(rooms[0], annex[1]), Ok(5));
    assert_eq!(report(&router, west).generation, west_before.generation + 3);
    assert_eq!(report(&router, west).tables_built, 2);
    assert_eq!(report(&router, east), east_before);

    router.rebuild(east).unwrap();
    assert_eq!(report(&router, east).tables_built, 2);
}

#[test]
fn the_best_way_within_a_zone_may_leave_it() {
    let Corridor { mut router, rooms, .. } = Corridor::new(6);
    assert_eq!(router.routes().hop_count(rooms[0], rooms[5]), Ok(5));
    let street = add_rooms(&mut router, None, 2);
    join(&mut router, rooms[0], street[0]);
    join(&mut router, street[1], rooms[5]);
    assert_eq!(router.routes().hop_count(rooms[0], rooms[5]), Ok(5));
    join(&mut router, street[0], street[1]);
    assert_eq!(router.routes().hop_count(rooms[0], rooms[5]), Ok(3));
}

#[test]
fn bad_arguments_are_named_and_change_nothing() {
    let Corridor { mut router, zone, rooms, onward } = Corridor::new(3);
    let (room, exit, nowhere) = (rooms[2], onward[1], ZoneId::new(9));
    router.remove_room(room).unwrap();
    let before = format!("{router:?}");
    let refusals = [
        (router.add_room(nowhere).err(), BadArgument::UnknownZone(nowhere)),
        (router.set_zone(rooms[0], nowhere).err(), BadArgument::UnknownZone(nowhere)),
        (router.mark_navigable(Scope::Zone(nowhere)).err(), BadArgument::UnknownZone(nowhere)),
        (router.rebuild(nowhere).err(), BadArgument::UnknownZone(nowhere)),
        (router.start_rebuild(nowhere).err(), BadArgument::UnknownZone(nowhere)),
        (router.save_table(nowhere).err(), BadArgument::UnknownZone(nowhere)),
        (router.load_table(nowhere, &[]).err(), BadArgument::UnknownZone(nowhere)),
        (router.zone_report(nowhere).err(), BadArgument::UnknownZone(nowhere)),
        (router.remove_room(room).err(), BadArgument::UnknownRoom(room)),
        (router.set_zone(room, zone).err(), BadArgument::UnknownRoom(room)),
        (router.unmark_navigable(Scope::ReachableFrom(room)).err(), BadArgument::UnknownRoom(room)),
        (router.add_exit(Exit::new(room, rooms[0])).err(), BadArgument::UnknownRoom(room)),
        (router.set_destination(onward[0], Destination::Usually(room)).err(), BadArgument::UnknownRoom(room)),
        (router.routes().next_hop(rooms[0], room).err(), BadArgument::UnknownRoom(room)),
        (router.remove_exit(exit).err(), BadArgument::UnknownExit(exit)),
        (router.set_lock(exit, Lock::Static).err(), BadArgument::UnknownExit(exit)),
        (router.set_cost(onward[0], 0).err(), BadArgument::ZeroCost),
        (router.add_exit(Exit::new(rooms[0], rooms[1]).with_cost(0)).err(), BadArgument::ZeroCost),
        (Walker::patrol([]).err(), BadArgument::EmptyPatrol),
    ];
    for (error, expected) in refusals {
        assert_eq!(error, Some(RoomError::InvalidArgument(expected)));
    }
    assert_eq!(format!("{router:?}"), before);
    assert_ne!(router.add_room(zone), Ok(room));
}

#[test]
fn limits_are_errors() {
    let mut router = Router::new();
    let zone = router.add_zone();
    let room = add_rooms(&mut router, zone, 32_768)[0];
    let outsider = router.add_room(None).unwrap();
    assert_eq!(router.add_room(zone), Err(BadArgument::ZoneFull(zone).into()));
    assert_eq!(router.set_zone(outsider, zone), Err(BadArgument::ZoneFull(zone).into()));
    assert_eq!(router.set_zone(room, zone), Ok(()));

    let exit = Exit::new(room, outsider);
    assert!((0..65_000).all(|_| router.add_exit(exit).is_ok()));
    assert_eq!(router.add_exit(exit), Err(BadArgument::TooManyExits(room).into()));
}
