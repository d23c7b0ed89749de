//! Graphs that several tests build.

use throng::rooms::{Exit, ExitId, RoomId, Router, Scope, Settings, ZoneId, ZoneReport};

pub fn add_rooms(router: &mut Router, zone: impl Into<Option<ZoneId>> + Copy, count: usize) -> Vec<RoomId> {
    let rooms: Vec<_> = (0..count).map(|_| router.add_room(zone).unwrap()).collect();
    for &room in &rooms {
        router.mark_navigable(Scope::Room(room)).unwrap();
    }
    rooms
}

/// Adds an exit each way, and returns the one from `a`.
pub fn join(router: &mut Router, a: RoomId, b: RoomId) -> ExitId {
    router.add_exit(Exit::new(b, a)).unwrap();
    router.add_exit(Exit::new(a, b)).unwrap()
}

/// One zone whose rooms stand in a row.
pub struct Corridor {
    pub router: Router,
    pub zone: ZoneId,
    pub rooms: Vec<RoomId>,
    /// From each room to the next.
    pub onward: Vec<ExitId>,
}

impl Corridor {
    pub fn new(length: usize) -> Corridor {
        Corridor::with_settings(length, Settings::default())
    }

    pub fn with_settings(length: usize, settings: Settings) -> Corridor {
        let mut router = Router::with_settings(settings);
        let zone = router.add_zone();
        let rooms = add_rooms(&mut router, zone, length);
        let onward = rooms.windows(2).map(|pair| join(&mut router, pair[0], pair[1])).collect();
        Corridor { router, zone, rooms, onward }
    }
}

pub fn report(router: &Router, zone: ZoneId) -> ZoneReport {
    router.zone_report(zone).unwrap()
}
