//! Walkers.

use throng::rooms::*;

use crate::scenes::Corridor;

/// The rooms that a walker stands in after each tick, until it arrives or `ticks` have passed.
fn trail(router: &mut Router, walker: &mut Walker, mut here: RoomId, ticks: usize) -> Vec<u32> {
    let tick = || {
        router.advance(1);
        let Step::Take(hop) = walker.step(&mut router.routes(), here).unwrap() else { return None };
        here = hop.to;
        Some(here.get())
    };
    std::iter::from_fn(tick).take(ticks).collect()
}

#[test]
fn a_walker_takes_one_hop_a_tick_and_follows_edits() {
    let Corridor { mut router, rooms, .. } = Corridor::new(6);
    let mut walker = Walker::to(rooms[5]);
    assert_eq!(trail(&mut router, &mut walker, rooms[0], 2), [1, 2]);
    assert_eq!(walker.step(&mut router.routes(), rooms[2]), Ok(Step::Wait));
    router.add_exit(Exit::new(rooms[1], Destination::Usually(rooms[5]))).unwrap();
    assert_eq!(trail(&mut router, &mut walker, rooms[2], 9), [1, 5]);
    assert_eq!(walker.step(&mut router.routes(), rooms[5]), Ok(Step::Arrived));
}

#[test]
fn a_patrol_loops_without_pausing() {
    let Corridor { mut router, rooms, .. } = Corridor::new(4);
    let mut guard = Walker::patrol([rooms[0], rooms[3], rooms[3], rooms[1]]).unwrap();
    assert_eq!(trail(&mut router, &mut guard, rooms[0], 9), [1, 2, 3, 2, 1, 0, 1, 2, 3]);
}

#[test]
fn a_patrol_reports_an_unreachable_stop_and_can_skip_it() {
    let Corridor { mut router, rooms, onward, .. } = Corridor::new(3);
    router.remove_exit(onward[1]).unwrap();
    let mut guard = Walker::patrol([rooms[2], rooms[1]]).unwrap();
    let step = guard.step(&mut router.routes(), rooms[0]);
    assert!(matches!(step, Err(RoomError::NoRoute { from, to, .. }) if (from, to) == (rooms[0], rooms[2])));
    guard.skip_stop();
    assert_eq!(guard.destination(), rooms[1]);
    assert!(matches!(guard.step(&mut router.routes(), rooms[0]), Ok(Step::Take(hop)) if hop.exit == onward[0]));
}
