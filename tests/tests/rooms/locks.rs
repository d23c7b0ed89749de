//! What is cached about actors, for how long, and what happens when it is wrong.

use throng::rooms::*;

use crate::scenes::{Corridor, add_rooms, join, report};

const ANN: ActorId = ActorId::new(1);

/// Rooms 0 to 5, with a locked exit from room 0 straight to each of rooms 2 to 5.
fn with_four_doors(settings: Settings, lock: Lock) -> (Corridor, Vec<ExitId>) {
    let mut scene = Corridor::with_settings(6, settings);
    let door = |&room| scene.router.add_exit(Exit::new(scene.rooms[0], room).with_lock(lock)).unwrap();
    let doors = scene.rooms[2..].iter().map(door).collect();
    (scene, doors)
}

/// The hops from one end to the other, for an actor who holds the keys whose bits are set.
fn cross(scene: &mut Corridor, doors: &[ExitId], actor: ActorId, keys: u64) -> Result<usize, RoomError> {
    let mut may_pass = |exit| doors.iter().position(|&door| door == exit).is_none_or(|bit| keys >> bit & 1 == 1);
    scene.router.routes_for(actor, &mut may_pass).hop_count(scene.rooms[0], scene.rooms[5])
}

#[test]
fn actors_with_equal_keys_share_a_table() {
    let (mut scene, doors) = with_four_doors(Settings::default(), Lock::Static);
    for actor in 0..20 {
        assert_eq!(cross(&mut scene, &doors, ActorId::new(actor), actor % 2), Ok(5 - actor as usize % 2));
    }
    let report = report(&scene.router, scene.zone);
    assert_eq!((report.class_tables, report.tables_built), (2, 2));
}

#[test]
fn a_ninth_class_is_searched_for_and_rate_limited_until_a_table_expires() {
    let settings = Settings::default().search_interval_ticks(10).class_lifetime_ticks(15);
    let (mut scene, doors) = with_four_doors(settings, Lock::Static);
    let ask = |scene: &mut Corridor, keys| cross(scene, &doors, ActorId::new(keys), keys);
    assert!((0..8).chain(0..8).all(|keys| ask(&mut scene, keys).is_ok()));

    assert_eq!(ask(&mut scene, 8), Ok(1));
    assert_eq!(ask(&mut scene, 9), Ok(1), "each actor has a limit of its own");
    assert_eq!(report(&scene.router, scene.zone).class_tables, 8);
    scene.router.advance(9);
    scene.router.forget_actor(ActorId::new(8));
    assert!(matches!(ask(&mut scene, 8), Err(RoomError::RateLimited { until_tick: 10, .. })));
    scene.router.advance(1);
    assert_eq!(ask(&mut scene, 8), Ok(1));
    assert!(matches!(ask(&mut scene, 8), Err(RoomError::RateLimited { until_tick: 20, .. })));

    scene.router.advance(5);
    assert_eq!(report(&scene.router, scene.zone).class_tables, 0);
    assert_eq!([ask(&mut scene, 8), ask(&mut scene, 8)], [Ok(1); 2]);
}

#[test]
fn one_search_through_two_crowded_zones_is_charged_once() {
    let (mut scene, _) = with_four_doors(Settings::default().classes_per_zone(0), Lock::Static);
    let next_zone = scene.router.add_zone();
    let annex = add_rooms(&mut scene.router, next_zone, 2);
    join(&mut scene.router, scene.rooms[5], annex[0]);
    scene.router.add_exit(Exit::new(annex[0], annex[1]).with_lock(Lock::Static)).unwrap();
    let mut ask = || scene.router.routes_for(ANN, &mut |_| true).hop_count(scene.rooms[0], annex[1]);
    assert!(matches!([ask(), ask()], [Ok(3), Err(RoomError::RateLimited { until_tick: 1, .. })]));
}

#[test]
fn a_lost_key_is_reported_once_and_not_retried() {
    let (mut scene, doors) = with_four_doors(Settings::default(), Lock::Static);
    assert_eq!(cross(&mut scene, &doors, ANN, 0b1000), Ok(1));
    let mut asked = Vec::new();
    let mut refuse = |exit| {
        asked.push(exit);
        false
    };
    let answer = scene.router.routes_for(ANN, &mut refuse).next_hop(scene.rooms[0], scene.rooms[5]);
    assert_eq!((answer, asked), (Err(RoomError::ExitImpassable(doors[3])), vec![doors[3]]));
    assert_eq!(cross(&mut scene, &doors, ANN, 0), Ok(5));
}

#[test]
fn the_first_exit_is_checked_even_without_a_lock() {
    let Corridor { mut router, rooms, onward, .. } = Corridor::new(3);
    let answer = router.routes_for(ANN, &mut |_| false).path(rooms[0], rooms[2]);
    assert_eq!(answer, Err(RoomError::ExitImpassable(onward[0])));
}

#[test]
fn a_new_key_counts_once_verdicts_expire_or_are_forgotten() {
    for zoned in [true, false] {
        let (mut scene, doors) = with_four_doors(Settings::default().class_lifetime_ticks(3), Lock::Static);
        scene.router.set_zone(scene.rooms[0], zoned.then_some(scene.zone)).unwrap();
        assert_eq!(cross(&mut scene, &doors, ANN, 0), Ok(5));
        scene.router.advance(2);
        assert_eq!(cross(&mut scene, &doors, ANN, 0b1), Ok(5));
        scene.router.advance(1);
        assert_eq!(cross(&mut scene, &doors, ANN, 0b1), Ok(4));
        scene.router.forget_actor(ANN);
        assert_eq!(cross(&mut scene, &doors, ANN, 0b10), Ok(3));
    }
}

#[test]
fn dynamic_locks_are_never_cached_and_make_no_classes() {
    let (mut scene, doors) = with_four_doors(Settings::default(), Lock::Dynamic);
    for (keys, hops) in [(0, 5), (0b1000, 1), (0b10, 3), (0, 5)] {
        assert_eq!(cross(&mut scene, &doors, ANN, keys), Ok(hops));
    }
    assert_eq!(report(&scene.router, scene.zone).class_tables, 1);
}
