//! Dense crowds on endless errands: lanes, and the district fields that keep to them.

use throng::scenario::{Options, Runner, Scenario};
use throng::{Agent, Edit, Executor, Goal, Map, Moves, Occupied, Rect, Rules, Simulation, Snapshot, Terrain, Tile};

use crate::stage::{builder, floor};

/// Shelves of six by two tiles, with aisles of this width between them. The first aisles begin at `margin`.
fn is_shelf(tile: Tile, aisle: i32, margin: i32) -> bool {
    (tile.x - margin).rem_euclid(6 + aisle) >= aisle && (tile.y - margin).rem_euclid(2 + aisle) >= aisle
}

fn warehouse(side: u32, aisle: i32, margin: i32) -> Map {
    let mut map = floor(side, side);
    let tiles = Rect::new((0, 0), (side as i32 - 1, side as i32 - 1)).tiles();
    tiles.filter(|&tile| is_shelf(tile, aisle, margin)).for_each(|tile| map.set_terrain(tile, Terrain::WALL).unwrap());
    map
}

/// Reports the same traffic on every tile, which has no direction, and lets prices take it up.
fn crowd_evenly(sim: &mut Simulation) {
    let floor: Vec<_> = sim.bounds().tiles().filter(|&tile| !sim.terrain(tile).unwrap().is_wall()).collect();
    for _ in 0..40 {
        sim.add_congestion(floor.iter().map(|&tile| (tile, 1))).unwrap();
        sim.step();
    }
}

/// Whether a tile's lane runs east or west, and south or north: 1, -1 or 0 for each.
fn lane(sim: &Simulation, tile: (i32, i32)) -> [i32; 2] {
    let prices = sim.prices(tile).unwrap();
    [prices.west.cmp(&prices.east) as i32, prices.north.cmp(&prices.south) as i32]
}

/// A world with somebody in it, since lanes go by the walls of those who walk.
fn inhabited(map: &Map) -> Simulation {
    let mut sim = builder(map).moves(Moves::Four).build().unwrap();
    sim.spawn(Agent::near((0, 0))).unwrap();
    sim
}

#[test]
fn aisles_alternate_and_run_one_way_through_every_chunk() {
    for margin in 0..3 {
        let mut sim = inhabited(&warehouse(100, 1, margin));
        crowd_evenly(&mut sim);
        let (rows, columns) = ((margin + 3..96).step_by(3), (margin + 7..90).step_by(7));
        let first = [lane(&sim, (50, margin + 3))[0], lane(&sim, (margin + 7, 50))[1]];
        assert!(first[0] != 0 && first[1] != 0);
        for (row, turn) in rows.zip([1, -1].into_iter().cycle()) {
            (8..92).for_each(|x| assert_eq!(lane(&sim, (x, row))[0], first[0] * turn, "on {x}, {row}"));
        }
        for (column, turn) in columns.zip([1, -1].into_iter().cycle()) {
            (8..92).for_each(|y| assert_eq!(lane(&sim, (column, y))[1], first[1] * turn, "on {column}, {y}"));
        }
    }
}

#[test]
fn streets_keep_to_the_right_and_lanes_follow_edits() {
    let mut sim = inhabited(&floor(100, 100));
    let walls = |low: (i32, i32), high: (i32, i32)| Rect::new(low, high).tiles();
    let street = || walls((10, 30), (70, 30)).chain(walls((10, 34), (70, 34)));
    let avenue = walls((80, 10), (80, 70)).chain(walls((83, 10), (83, 70)));
    let across = |sim: &Simulation| [31, 32, 33].map(|y| lane(sim, (40, y)));
    crowd_evenly(&mut sim);
    assert_eq!(across(&sim), [[0, 0]; 3]);

    sim.edit(street().chain(avenue).map(Edit::block), Occupied::Refuse).unwrap();
    crowd_evenly(&mut sim);
    assert_eq!(across(&sim), [[-1, 0], [0, 0], [1, 0]]);
    assert_eq!([81, 82].map(|x| lane(&sim, (x, 40))), [[0, 1], [0, -1]]);

    sim.edit(street().map(Edit::open), Occupied::Refuse).unwrap();
    crowd_evenly(&mut sim);
    assert_eq!(across(&sim), [[0, 0]; 3]);
}

#[test]
fn a_lone_agent_takes_the_shortest_way_against_any_lane() {
    let mut sim = builder(&warehouse(100, 1, 0)).moves(Moves::Four).build().unwrap();
    let agent = sim.spawn(Agent::at((0, 30))).unwrap();
    for goal in [(98, 30), (0, 30), (98, 33), (0, 33), (49, 96), (49, 0), (49, 96)] {
        let (from, moves) = (sim.position(agent).unwrap(), sim.counters().moves);
        let shortest = sim.paths().distance(from, goal).unwrap().unwrap().steps();
        sim.order(agent, Goal::tile(goal)).unwrap();
        (0..200).for_each(|_| sim.step());
        assert_eq!((sim.position(agent), (sim.counters().moves - moves) as f64), (Ok(goal.into()), shortest));
    }
}

/// So many agents, each with a goal of its own, that they share district fields.
fn errands(rules: Rules) -> Runner {
    let letter = |x, y| if is_shelf(Tile::new(x, y, 0), 1, 0) { '#' } else { '.' };
    let map: String = (0..127).flat_map(|y| (0..127).map(move |x| letter(x, y)).chain(['\n'])).collect();
    let text = format!("backend = 'cpu'\nmoves = 4\nagents = 2000\ngoals = 'each'\nmap = '''\n{map}'''");
    let mut options = Options::default();
    options.rules = Some(rules);
    Scenario::parse(&text).unwrap().with(options).start_on(Executor::serial()).unwrap()
}

#[test]
fn lanes_raise_a_warehouses_rate() {
    let [without, with] = [Rules::V1, Rules::V2].map(|rules| {
        let mut runner = errands(rules);
        (0..800).for_each(|_| runner.step().unwrap());
        runner.arrival_count()
    });
    assert!(8 * with > 9 * without, "{with} arrivals, and {without} without lanes");
}

#[test]
fn a_dense_crowd_goes_on_alike_from_a_save_on_any_threads_and_ends_at_its_goals() {
    let mut runner = errands(Rules::V2);
    (0..150).for_each(|_| runner.step().unwrap());
    let sim = runner.simulation_mut();
    let wall = |row: i32| Rect::new((20, row), (100, row)).tiles().filter(|tile| tile.x % 7 == 0).map(Edit::block);
    for round in 0..4 {
        let mut loaded = Simulation::from_snapshot(Snapshot::from_bytes(&sim.snapshot().to_bytes()).unwrap());
        loaded.set_executor(Executor::threads(3).unwrap());
        for sim in [&mut *sim, &mut loaded] {
            sim.set_route_budget([4096, 16, 128, 128][round as usize]).unwrap();
            sim.edit(wall(31 + 15 * round), Occupied::Evict).unwrap();
            (0..13).for_each(|_| sim.step());
        }
        assert_eq!(loaded.state_hash(), sim.state_hash(), "in round {round}");
    }
    while !sim.is_at_rest() && sim.tick() < 6000 {
        sim.step();
    }
    let arrived = sim.agent_ids().into_iter().filter(|&agent| sim.status(agent) == Ok(throng::Status::Arrived));
    // The walls have buried a few goals.
    let arrived = arrived.count();
    assert!(sim.is_at_rest() && arrived > 1950, "{arrived} by tick {}", sim.tick());
}
