//! Each rule of upkeep, with it and without it. Cells are 100 wide, and costs are assumed, so nothing is timed.

use std::time::Duration;

use throng::spatial::{Aabb, CellGrid, Entity, Point, Store};
use throng::tuning::Upkeep;
use throng::{EntityId, Executor};

/// What repairing one entity costs.
const COST: Duration = Duration::from_micros(1);

/// The defaults, but with only the repair queue at work.
fn repairs() -> Upkeep {
    Upkeep::new().assumed_cost(COST).drift_margin(0.0).tolerance(0.0).bulk_spawn(0).resort(false).critical_extent(0.0)
}

/// Nothing that moves an entity within its cell.
fn still() -> Upkeep {
    repairs().repair_extent(0.0)
}

fn store(upkeep: Upkeep) -> Store {
    let mut store = Store::new(CellGrid::flat((0, 0), (1000, 100), 100).unwrap());
    store.set_executor(Executor::serial());
    store.set_upkeep(upkeep).unwrap();
    store
}

/// Places in a square of the cell, in an order in which any few dozen span all of it.
fn scattered(cell: i32, count: i32, side: i32) -> impl Iterator<Item = Point> + Clone {
    let spread = move |index: i32, step: f64| (f64::from(index) * step).fract() * f64::from(side);
    (0..count).map(move |index| {
        (cell * 100 + spread(index, 0.754_877_666) as i32, spread(index, 0.569_840_291) as i32).into()
    })
}

fn scatter(store: &mut Store, cell: i32, count: i32, side: i32) -> Vec<EntityId> {
    store.spawn_all(scattered(cell, count, side).map(Entity::at)).unwrap()
}

fn heap(store: &mut Store, at: (i32, i32), count: usize) -> Vec<EntityId> {
    store.spawn_all(vec![Entity::at(at); count]).unwrap()
}

/// Of the clusters in a cell, from 0 to 1.
fn extents(store: &Store, cell: i32) -> Vec<f64> {
    let boxes = store.entities().clusters().map(|cluster| cluster.bounds());
    let sides = boxes.filter(|it| it.low().x.round() / 100 == cell.into()).map(|it| it.high() - it.low());
    sides.map(|sides| sides.x.max(sides.y).to_f64() / 100.0).collect()
}

fn is_tidy(store: &Store, cell: i32) -> bool {
    let extents = extents(store, cell);
    extents.iter().sum::<f64>() / (extents.len() as f64) < 0.65
}

fn are_together(store: &Store, a: EntityId, b: EntityId) -> bool {
    store.entities().clusters().any(|cluster| cluster.ids().contains(&a) && cluster.ids().contains(&b))
}

fn repairs_after_a_tick(upkeep: Upkeep, count: i32, side: i32) -> u64 {
    let mut store = store(upkeep);
    scatter(&mut store, 0, count, side);
    store.maintain();
    store.upkeep_counters().repairs
}

#[test]
fn an_entity_changes_cell_only_past_the_dead_zone() {
    for is_bulk in [false, true] {
        let walk = |upkeep, stops: &[i32]| {
            let mut store = store(upkeep);
            let id = heap(&mut store, (99, 50), 1)[0];
            for &x in stops {
                if is_bulk {
                    assert_eq!(store.update_all(|_, _| (x, 50).into()), [])
                } else {
                    store.move_to(id, (x, 50)).unwrap()
                }
            }
            (store.upkeep_counters().migrations, store.upkeep_counters().absorbed_moves)
        };
        assert_eq!(walk(still(), &[104, 104, 96, 104, 99]), (0, 2));
        assert_eq!(walk(still(), &[106, 96, 94]), (2, 1));
        assert_eq!(walk(still().dead_zone(0.0), &[104, 96, 104, 99]), (4, 0));
    }
}

#[test]
fn a_stretched_cluster_has_its_strays_moved_whatever_the_budget() {
    let migrations = |upkeep: Upkeep, x| {
        let mut store = store(upkeep.dead_zone(0.3).budget(Duration::ZERO));
        let ids = heap(&mut store, (0, 50), 3);
        store.move_all([(ids[0], (x, 50).into()), (ids[1], (101, 50).into())]).unwrap();
        store.maintain();
        store.upkeep_counters().migrations
    };
    assert_eq!(
        [migrations(still(), 121), migrations(still(), 119), migrations(still().stray_extent(0.0), 121)],
        [2, 0, 0]
    );
}

#[test]
fn the_target_follows_the_population() {
    let eager = repairs().repair_extent(0.01);
    // The target is 0.75 for 256, and 0.5 for 576.
    assert_eq!(
        [(256, 73), (256, 80), (576, 49), (576, 54)].map(|(n, side)| repairs_after_a_tick(eager, n, side)),
        [0, 1, 0, 1]
    );
    assert_eq!(repairs_after_a_tick(eager.slack(1.0), 256, 73), 1);
    assert_eq!(repairs_after_a_tick(eager.slack(0.0), 576, 99), 0);
    // For 6,400 it would be 0.15.
    assert_eq!(
        [repairs_after_a_tick(eager, 6400, 22), repairs_after_a_tick(eager.target_floor(0.0), 6400, 22)],
        [0, 1]
    );
}

#[test]
fn a_target_of_one_means_no_upkeep() {
    let repairs_of = |count| {
        let mut store = store(repairs());
        store.spawn_all(scattered(0, count, 100).map(|at| Entity::at(at).half_extents((8, 8)))).unwrap();
        store.maintain();
        store.upkeep_counters().repairs
    };
    assert_eq!([144, 145].map(repairs_of), [0, 1]);
}

#[test]
fn a_deep_grid_takes_the_cube_root() {
    // For 512 that is 0.75, where a flat grid has 0.53.
    let repairs_at = |depth| {
        let mut store = Store::new(CellGrid::new((0, 0, 0), (100, 100, depth), 100).unwrap());
        store.set_upkeep(repairs().repair_extent(0.01)).unwrap();
        scatter(&mut store, 0, 512, 70);
        store.maintain();
        store.upkeep_counters().repairs
    };
    assert_eq!([100, 200].map(repairs_at), [1, 0]);
}

#[test]
fn only_drifters_past_the_margin_leave_and_only_from_clusters_beyond_the_target() {
    // The target is 0.4, so a drifter is one 25 from its cluster's mean.
    let is_moved = |upkeep: Upkeep, x, anchor_x| {
        let mut store = store(upkeep.slack(0.01).target_floor(0.4));
        let (west, east) = (heap(&mut store, (40, 50), 64), heap(&mut store, (75, 50), 10));
        store.move_all([(west[0], (x, 50).into()), (west[1], (anchor_x, 50).into())]).unwrap();
        store.maintain();
        assert_eq!(store.upkeep_counters().relocations, u64::from(are_together(&store, west[0], east[0])));
        store.upkeep_counters().relocations == 1
    };
    let drifting = still().drift_margin(0.05);
    assert!(is_moved(drifting, 67, 20));
    assert!(!is_moved(drifting, 64, 20));
    assert!(!is_moved(drifting, 67, 30));
    assert!(!is_moved(drifting.drift_margin(0.1), 67, 20));
    assert!(!is_moved(drifting.drift_margin(0.0), 67, 20));
    assert!(!is_moved(drifting.budget(Duration::ZERO), 67, 20));
}

#[test]
fn a_repair_needs_a_cluster_beyond_the_repair_extent_too() {
    assert_eq!([72, 80].map(|side| repairs_after_a_tick(repairs(), 576, side)), [0, 1]);
    assert_eq!(repairs_after_a_tick(repairs().repair_extent(0.0), 576, 99), 0);
}

#[test]
fn a_repair_sorts_the_worst_clusters_and_no_others() {
    let untouched = |upkeep| {
        let mut store = store(upkeep);
        let narrow = scatter(&mut store, 0, 3 * 64, 80);
        scatter(&mut store, 0, 8 * 64, 100);
        store.maintain();
        narrow.chunks(64).filter(|&old| store.entities().clusters().any(|cluster| cluster.ids() == old)).count()
    };
    assert_eq!([untouched(repairs()), untouched(repairs().repair_clusters(11))], [3, 0]);
    assert_eq!(repairs_after_a_tick(repairs().repair_clusters(0), 512, 100), 0);
}

#[test]
fn a_repair_starts_only_if_all_of_it_fits_what_is_left() {
    for (budget, expected) in [(511, 0), (512, 1), (1023, 1), (1024, 2), (0, 0)] {
        let mut store = store(repairs().budget(COST * budget));
        (0..3).for_each(|cell| drop(scatter(&mut store, cell, 512, 100)));
        let before: Vec<_> = (0..3).map(|cell| extents(&store, cell)).collect();
        store.maintain();
        let counters = store.upkeep_counters();
        assert_eq!(
            (counters.repairs, counters.queued, counters.budget_used),
            (expected, 3 - expected as usize, COST * 512 * expected as u32)
        );
        assert_eq!((0..3).filter(|&cell| is_tidy(&store, cell)).count() as u64, expected);
        assert_eq!((0..3).filter(|&cell| extents(&store, cell) != before[cell as usize]).count() as u64, expected);
    }
}

#[test]
fn measured_costs_keep_to_the_budget_too() {
    let measured = repairs().assumed_cost(Duration::ZERO);
    assert_eq!(
        [1, 10_000_000_000].map(|nanos| repairs_after_a_tick(measured.budget(Duration::from_nanos(nanos)), 512, 100)),
        [0, 1]
    );
}

#[test]
fn the_greatest_shrinkage_goes_first() {
    let mut store = store(repairs().budget(COST * 512));
    [(0, 85), (1, 100), (2, 92)].into_iter().for_each(|(cell, side)| drop(scatter(&mut store, cell, 512, side)));
    for expected in [[false, true, false], [false, true, true], [true, true, true]] {
        store.maintain();
        assert_eq!([0, 1, 2].map(|cell| is_tidy(&store, cell)), expected);
    }
}

/// Stirs a cell up again before each tick.
fn stir_and_maintain(store: &mut Store, ids: &[EntityId], cell: i32) {
    let stored: Vec<_> =
        store.entities().clusters().flat_map(|it| it.ids()).copied().filter(|id| ids.contains(id)).collect();
    store.move_all(stored.into_iter().zip(scattered(cell, ids.len() as i32, 100))).unwrap();
    store.maintain();
}

#[test]
fn ageing_lets_nothing_starve() {
    let ticks_waited = |upkeep: Upkeep| {
        let mut store = store(upkeep.budget(COST * 512).cooldown_ticks(0));
        let (_, busy) = (scatter(&mut store, 0, 512, 80), scatter(&mut store, 1, 512, 100));
        (0..60).position(|_| {
            stir_and_maintain(&mut store, &busy, 1);
            is_tidy(&store, 0)
        })
    };
    // It expects a little over half the other's shrinkage.
    assert!(matches!(ticks_waited(repairs()), Some(12..20)), "{:?}", ticks_waited(repairs()));
    assert_eq!(ticks_waited(repairs().ageing(0.0)), None);
}

#[test]
fn a_full_queue_evicts_the_lowest() {
    let run = |upkeep: Upkeep| {
        let mut store = store(upkeep.budget(Duration::MAX));
        [(0, 92), (1, 85), (2, 100)].into_iter().for_each(|(cell, side)| drop(scatter(&mut store, cell, 512, side)));
        store.maintain();
        (store.upkeep_counters().evictions, [0, 1, 2].map(|cell| is_tidy(&store, cell)))
    };
    assert_eq!(run(repairs().queue_limit(2)), (1, [true, false, true]));
    assert_eq!(run(repairs().queue_limit(0)), (0, [true; 3]));
}

#[test]
fn a_repaired_cell_cools_down() {
    let ticks_of_repairs = |upkeep, tick_count| {
        let mut store = store(upkeep);
        let ids = scatter(&mut store, 0, 512, 100);
        let repairs_now = |_: &u32| {
            let before = store.upkeep_counters().repairs;
            stir_and_maintain(&mut store, &ids, 0);
            store.upkeep_counters().repairs > before
        };
        (0..tick_count).filter(repairs_now).collect::<Vec<_>>()
    };
    assert_eq!(ticks_of_repairs(repairs(), 110), [0, 51, 102]);
    assert_eq!(ticks_of_repairs(repairs().cooldown_ticks(0), 3), [0, 1, 2]);
}

#[test]
fn one_critical_cell_a_tick_is_repaired_whatever_the_budget() {
    let repairs_by_tick = |upkeep: Upkeep| {
        let mut store = store(upkeep.budget(Duration::ZERO));
        for cell in 0..3 {
            let ids = scatter(&mut store, cell, 512, 100);
            let width = if cell == 0 { 99 } else { 100 };
            store.move_all([(ids[0], (cell * 100, 0).into()), (ids[1], (cell * 100 + width, 0).into())]).unwrap();
        }
        [(); 3].map(|()| {
            store.maintain();
            store.upkeep_counters().repairs
        })
    };
    assert_eq!(repairs_by_tick(repairs().critical_extent(1.0)), [1, 2, 2]);
    assert_eq!(repairs_by_tick(repairs()), [0, 0, 0]);
}

/// A store with one cluster, of which a query finds 40.
struct Watched(Store);

impl Watched {
    fn new(upkeep: Upkeep) -> Watched {
        let mut store = store(upkeep);
        heap(&mut store, (10, 10), 40);
        Watched(store)
    }

    /// Makes so many more be tested in vain, and returns the percentage of the budget after the last of some ticks.
    fn run(&mut self, more_misses: usize, ticks: u32) -> u128 {
        heap(&mut self.0, (90, 90), more_misses);
        for _ in 0..ticks {
            assert_eq!(self.0.entities().inside(Aabb::new((0, 0), (20, 20))).len(), 40);
            self.0.maintain();
        }
        (self.0.upkeep_counters().budget_granted.as_micros() + 5) / 10
    }
}

#[test]
fn the_budget_follows_the_tests_for_each_hit() {
    let mut watched = Watched::new(still().tolerance(0.1).smoothing_ticks(0));
    assert_eq!([0, 2, 2, 20].map(|misses| watched.run(misses, 1)), [2, 50, 100, 100]);
    assert_eq!(watched.0.upkeep_counters().tests_per_hit, 1.6);
    assert_eq!((watched.0.upkeep_counters().tested, watched.0.upkeep_counters().hits), (190, 160));
    assert_eq!(Watched::new(still()).run(0, 5), 100);
}

#[test]
fn the_controller_smooths_over_twenty_ticks() {
    let mut watched = Watched::new(still().tolerance(0.1));
    // A step of 10% shows by 1 - 0.95ⁿ.
    assert_eq!([watched.run(0, 1), watched.run(4, 1), watched.run(0, 19)], [2, 5, 64]);
}

#[test]
fn after_long_at_full_budget_the_present_becomes_the_best() {
    let percentages = |upkeep: Upkeep| {
        let mut watched = Watched::new(upkeep.tolerance(0.1).smoothing_ticks(0));
        [watched.run(0, 1), watched.run(10, 200), watched.run(0, 1), watched.run(10, 1)]
    };
    assert_eq!(percentages(still()), [2, 100, 2, 100]);
    assert_eq!(percentages(still().rebase_ticks(0)), [2, 100, 100, 100]);
}

#[test]
fn repairs_get_only_what_the_controller_grants() {
    let repairs_under = |upkeep| {
        let mut watched = Watched::new(upkeep);
        watched.run(0, 1);
        scatter(&mut watched.0, 5, 512, 100);
        watched.run(0, 3);
        watched.0.upkeep_counters().repairs
    };
    assert_eq!([repairs_under(repairs().tolerance(0.1)), repairs_under(repairs())], [0, 1]);
}

#[test]
fn bulk_spawns_are_placed_in_morton_order() {
    let is_sorted = |upkeep, batch: usize| {
        let (mut store, places) = (store(upkeep), scattered(0, 1016, 100).collect::<Vec<_>>());
        places.chunks(batch).for_each(|places| drop(store.spawn_all(places.iter().map(|&at| Entity::at(at)))));
        extents(&store, 0).iter().any(|&extent| extent < 0.9)
    };
    assert!(!is_sorted(still().bulk_spawn(128), 127) && !is_sorted(still(), 1016));
    let mut store = store(still().bulk_spawn(128));
    store.spawn_all((0..128).map(|index| Entity::at((index % 2 * 99, 0)))).unwrap();
    assert_eq!(extents(&store, 0), [0.0, 0.0]);
    scatter(&mut store, 1, 1016, 100);
    assert!(is_tidy(&store, 1));
}

#[test]
fn an_arrival_can_go_to_the_cluster_that_grows_least() {
    let joins_the_nearer = |upkeep| {
        let mut store = store(upkeep);
        let (west, _) = (heap(&mut store, (10, 50), 64), heap(&mut store, (90, 50), 1));
        store.despawn(west[0]).unwrap();
        let arrival = heap(&mut store, (20, 50), 1)[0];
        are_together(&store, arrival, west[1])
    };
    assert!(joins_the_nearer(still().least_growth(true)) && !joins_the_nearer(still()));
}

#[test]
fn an_arrival_can_open_a_cluster_rather_than_stretch_one() {
    // The target is 0.2, so the limit is 25.
    let cluster_count = |upkeep: Upkeep, places: &[(i32, i32)]| {
        let mut store = store(upkeep.slack(0.01).target_floor(0.2));
        places.iter().for_each(|&at| drop(heap(&mut store, at, 1)));
        extents(&store, 0).len()
    };
    let (capped, apart) = (still().stretch_limit(1.25), [(0, 0), (40, 0), (80, 0), (0, 40), (40, 40), (80, 40)]);
    assert_eq!([cluster_count(capped, &[(0, 0), (24, 0)]), cluster_count(capped, &[(0, 0), (26, 0)])], [1, 2]);
    assert_eq!([capped, capped.open_clusters(2), still()].map(|upkeep| cluster_count(upkeep, &apart)), [4, 2, 1]);
}

#[test]
fn the_whole_grid_is_sorted_when_that_is_cheaper_than_the_moves() {
    let resorts = |upkeep, mover_count| {
        let mut store = store(still());
        scatter(&mut store, 0, 2000, 100);
        store.set_upkeep(upkeep).unwrap();
        store.update_all(|id, at| if id.get() < mover_count { at + (200, 0).into() } else { at });
        assert_eq!(is_tidy(&store, 2), store.upkeep_counters().resorts == 1);
        store.upkeep_counters().resorts
    };
    assert_eq!(
        [resorts(still().resort(true), 1001), resorts(still().resort(true), 999), resorts(still(), 2000)],
        [1, 0, 0]
    );
}

#[test]
fn the_whole_grid_is_sorted_when_that_is_cheaper_than_the_repairs() {
    let run = |budget| {
        let mut store = store(repairs());
        (0..5).for_each(|cell| drop(scatter(&mut store, cell, 512, 100)));
        store.set_upkeep(repairs().resort(true).budget(COST * budget)).unwrap();
        store.maintain();
        (
            store.upkeep_counters().resorts,
            store.upkeep_counters().repairs,
            (0..5).filter(|&cell| is_tidy(&store, cell)).count(),
        )
    };
    assert_eq!([run(1024), run(1536)], [(0, 2, 2), (1, 0, 5)]);
}

#[test]
fn a_simulation_keeps_its_entities_up_in_each_tick() {
    let mut sim = crate::columns::field();
    sim.set_upkeep(repairs()).unwrap();
    sim.spawn_entities(scattered(0, 512, 32).map(Entity::at)).unwrap();
    sim.step();
    assert_eq!(sim.upkeep_counters().repairs, 1);
}
