//! Rebuilds on another thread.

use throng::rooms::*;

use crate::scenes::{Corridor, add_rooms, report};

#[test]
fn old_answers_serve_while_they_can_be_walked() {
    let Corridor { mut router, zone, rooms, onward } = Corridor::new(5);
    let bypass = router.add_exit(Exit::new(rooms[0], rooms[4]).with_cost(9)).unwrap();
    let slide = router.add_exit(Exit::new(rooms[0], rooms[2]).with_cost(9)).unwrap();
    router.rebuild(zone).unwrap();
    router.set_cost(slide, 1).unwrap();
    router.remove_exit(onward[3]).unwrap();
    let rebuild = router.start_rebuild(zone).unwrap();
    let worker = std::thread::spawn(move || rebuild.run());

    let first_exit = |router: &mut Router, to| router.routes().path(rooms[0], to).unwrap()[0].exit;
    assert_eq!(first_exit(&mut router, rooms[2]), onward[0], "no longer the best, but still a way");
    assert_eq!(first_exit(&mut router, rooms[4]), bypass, "the old way is broken at its last exit");
    assert_eq!(report(&router, zone).table, TableState::Rebuilding);

    let rebuilt = worker.join().unwrap();
    assert_eq!(rebuilt.zone(), zone);
    router.finish_rebuild(rebuilt).unwrap();
    assert_eq!(first_exit(&mut router, rooms[2]), slide);
    assert_eq!(report(&router, zone).tables_built, 1);
}

#[test]
fn a_rebuild_overtaken_by_an_edit_is_refused() {
    let Corridor { mut router, zone, rooms, .. } = Corridor::new(5);
    let rebuild = router.start_rebuild(zone).unwrap();
    router.add_exit(Exit::new(rooms[0], rooms[4])).unwrap();
    assert_eq!(router.finish_rebuild(rebuild.run()), Err(BadTable::OtherGraph.into()));
    assert_eq!(router.routes().hop_count(rooms[0], rooms[4]), Ok(1));
    assert_eq!(report(&router, zone).table, TableState::Rebuilding);
    router.rebuild(zone).unwrap();
    assert_eq!(report(&router, zone).table, TableState::Current);
}

#[test]
fn an_old_answer_never_leaves_the_zone() {
    let Corridor { mut router, zone, rooms, onward } = Corridor::new(3);
    let direct = router.add_exit(Exit::new(rooms[0], rooms[2]).with_cost(5)).unwrap();
    router.rebuild(zone).unwrap();
    // The best way on from the street leads back, so a walker sent there would go to and fro.
    let street = add_rooms(&mut router, None, 1)[0];
    router.add_exit(Exit::new(street, rooms[2]).with_cost(100)).unwrap();
    router.add_exit(Exit::new(street, rooms[0])).unwrap();
    router.set_destination(onward[0], street).unwrap();
    let _pending = router.start_rebuild(zone).unwrap();
    assert_eq!(router.routes().path(rooms[0], rooms[2]).unwrap()[0].exit, direct);
}
