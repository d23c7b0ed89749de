//! What tables cost in memory.

use throng::rooms::*;
use throng_tests::allocations::measure;

use crate::scenes::{add_rooms, join, report};

/// Hands out a zone's rooms in a scrambled order, so that compression cannot lean on their ids.
struct Site {
    router: Router,
    zone: ZoneId,
    rooms: Vec<RoomId>,
    used: usize,
}

impl Site {
    fn new() -> Site {
        let mut router = Router::new();
        let zone = router.add_zone();
        let rooms = add_rooms(&mut router, zone, 1000);
        Site { router, zone, rooms, used: 0 }
    }

    fn room(&mut self) -> RoomId {
        self.used += 1;
        self.rooms[self.used * 387 % 1000]
    }

    /// A row of new rooms that starts at `from`. Returns its far end.
    fn corridor(&mut self, from: RoomId, length: usize) -> RoomId {
        (0..length).fold(from, |last, _| {
            let next = self.room();
            join(&mut self.router, last, next);
            next
        })
    }

    /// A square of rooms, open to their four neighbours.
    fn open_floor(&mut self, side: usize) -> Vec<RoomId> {
        let floor: Vec<_> = (0..side * side).map(|_| self.room()).collect();
        for (index, &room) in floor.iter().enumerate() {
            let neighbours = [(index % side > 0).then(|| index - 1), index.checked_sub(side)];
            neighbours.into_iter().flatten().for_each(|other| _ = join(&mut self.router, floor[other], room));
        }
        floor
    }
}

/// Five by five halls, joined into a lattice by 40 corridors of `corridor_length` rooms.
fn lattice(corridor_length: usize, mut hall: impl FnMut(&mut Site) -> [RoomId; 4]) -> Site {
    let mut site = Site::new();
    let halls: Vec<_> = (0..25).map(|_| hall(&mut site)).collect();
    for (index, &[north, west, ..]) in halls.iter().enumerate() {
        let above = index.checked_sub(5).map(|other| (north, halls[other][3]));
        let beside = (index % 5 > 0).then(|| (west, halls[index - 1][2]));
        for (from, to) in above.into_iter().chain(beside) {
            let end = site.corridor(from, corridor_length);
            join(&mut site.router, end, to);
        }
    }
    assert_eq!(site.used, 1000);
    site
}

/// Each hall is one room with 15 side rooms.
fn halls_with_side_rooms() -> Site {
    lattice(15, |site| {
        let hall = site.room();
        (0..15).for_each(|_| _ = site.corridor(hall, 1));
        [hall; 4]
    })
}

/// Each hall is an open floor of four by four rooms.
fn open_halls() -> Site {
    lattice(15, |site| {
        let floor = site.open_floor(4);
        [floor[1], floor[4], floor[11], floor[14]]
    })
}

fn ask_every_pair(router: &mut Router, rooms: &[RoomId]) {
    for &from in rooms {
        assert!(rooms.iter().all(|&to| router.routes().next_hop(from, to).is_ok()));
    }
}

#[test]
fn a_thousand_rooms_of_corridors_and_halls_take_under_35_kb() {
    for build in [halls_with_side_rooms, open_halls] {
        let (Site { mut router, zone, rooms, .. }, graph) = measure(build);
        let ((), routing) = measure(|| ask_every_pair(&mut router, &rooms));
        println!("routing: {} bytes, beside {} for the graph", routing.retained_bytes, graph.retained_bytes);
        assert!(routing.retained_bytes < 35_000);
        assert_eq!(report(&router, zone).table_bytes as isize, routing.retained_bytes);
    }
}

#[test]
fn a_row_with_one_exit_is_one_entry_and_adjacent_rooms_share_a_mark() {
    let mut router = Router::new();
    let zone = router.add_zone();
    let rooms = add_rooms(&mut router, zone, 51);
    rooms[1..].iter().for_each(|&leaf| _ = join(&mut router, rooms[0], leaf));
    router.rebuild(zone).unwrap();
    let [column, offset, single_run] = [2, 4, 2];
    assert_eq!(report(&router, zone).table_bytes, rooms.len() * (column + offset + single_run));
}

#[test]
fn warm_hops_do_not_allocate_within_a_zone_or_across_zones() {
    let Site { mut router, rooms, .. } = open_halls();
    let outside = add_rooms(&mut router, None, 1)[0];
    join(&mut router, rooms[500], outside);
    router.routes().path(rooms[0], rooms[1]).unwrap();
    let way_out = router.routes().path(rooms[0], outside).unwrap();
    let ((), usage) = measure(|| {
        ask_every_pair(&mut router, &rooms[..100]);
        assert!(way_out.iter().all(|hop| router.routes().next_hop(hop.to, outside).is_ok()));
    });
    assert_eq!(usage.calls, 0);
}
