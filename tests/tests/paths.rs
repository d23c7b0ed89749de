//! Path queries against Dijkstra's algorithm on a model of the world that shares no code with the engine.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f64::consts::SQRT_2;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng::{Class, Edit, Error, Key, Map, Moves, Occupied, Path, Paths, Rect, Simulation, Terrain, Tile};

const MUD: Terrain = Terrain::floor(1);
const FENCE: Terrain = Terrain::wall(1);
const KEY: Key = Key::new(1);

/// Three chunks wide and high, the last of them ragged.
const WIDTH: i32 = 90;
const HEIGHT: i32 = 70;

#[derive(Clone, Copy, Debug)]
enum Change {
    Terrain(Terrain),
    Cost(u8),
    Door(bool),
    Mark(bool),
}

#[derive(Clone, Copy, Debug)]
enum Stroke {
    Fill(Rect, Change),
    /// Changes about one tile in five.
    Scatter(Rect, Change, u32),
    Link(Tile, Tile, u8),
    Stairs(Tile, u8),
    RemoveFirstLink,
}

#[derive(Clone, Copy, Debug)]
struct Walker {
    size: u8,
    floor_cost: u8,
    breaches: bool,
    has_key: bool,
}

#[derive(Clone, Copy)]
struct Cell {
    terrain: Terrain,
    cost: u8,
    is_door: bool,
    is_marked: bool,
}

/// What a body finds with its corner on a tile.
#[derive(Clone, Copy)]
struct Footing {
    cost: f64,
    allows_diagonals: bool,
}

struct Model {
    moves: Moves,
    walker: Walker,
    cells: Vec<Cell>,
    footings: Vec<Option<Footing>>,
    links: BTreeMap<(Tile, Tile), u8>,
}

fn world() -> Rect {
    Rect::new((0, 0, 0), (WIDTH - 1, HEIGHT - 1, 1))
}

fn index(tile: Tile) -> Option<usize> {
    world().contains(tile).then_some(((tile.z * HEIGHT + tile.y) * WIDTH + tile.x) as usize)
}

impl Model {
    fn new(moves: Moves, walker: Walker) -> Model {
        let cells =
            world().tiles().map(|_| Cell { terrain: Terrain::FLOOR, cost: 1, is_door: false, is_marked: false });
        Model { moves, walker, cells: cells.collect(), footings: Vec::new(), links: BTreeMap::new() }
    }

    fn class(&self) -> Class {
        let class = Class::new().size(self.walker.size).cost(Terrain::FLOOR, self.walker.floor_cost).cost(MUD, 3);
        if self.walker.breaches { class.breach(FENCE, 9) } else { class }
    }

    /// Makes the strokes, and returns the edits that do the same.
    fn draw(&mut self, strokes: &[Stroke]) -> Vec<Edit> {
        let mut edits = Vec::new();
        for &stroke in strokes {
            match stroke {
                Stroke::Fill(area, change) => edits.extend(area.tiles().filter_map(|tile| self.change(tile, change))),
                Stroke::Scatter(area, change, mut bits) => {
                    let tiles = area.tiles().filter(|_| {
                        bits = bits.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                        bits < u32::MAX / 5
                    });
                    edits.extend(tiles.filter_map(|tile| self.change(tile, change)));
                }
                Stroke::Link(from, to, cost) => edits.extend((from != to).then(|| {
                    self.links.insert((from, to), cost);
                    Edit::slow_link(from, to, cost)
                })),
                Stroke::Stairs(foot, cost) => {
                    let head = Tile { z: 1 - foot.z, ..foot };
                    self.links.extend([((foot, head), cost), ((head, foot), cost)]);
                    edits.push(Edit::stairs(foot, head, cost));
                }
                Stroke::RemoveFirstLink => {
                    edits.extend(self.links.pop_first().map(|((from, to), _)| Edit::remove_link(from, to)));
                }
            }
        }
        self.footings = world().tiles().map(|tile| self.survey(tile)).collect();
        edits
    }

    fn change(&mut self, tile: Tile, change: Change) -> Option<Edit> {
        let cell = &mut self.cells[index(tile)?];
        let edit;
        match change {
            Change::Terrain(terrain) => (cell.terrain, edit) = (terrain, Edit::terrain(tile, terrain)),
            Change::Cost(cost) => (cell.cost, edit) = (cost, Edit::cost(tile, cost)),
            Change::Door(true) => (cell.is_door, edit) = (true, Edit::door(tile, KEY)),
            Change::Door(false) => (cell.is_door, edit) = (false, Edit::remove_door(tile)),
            Change::Mark(is_marked) => (cell.is_marked, edit) = (is_marked, Edit::mark(tile, is_marked)),
        }
        Some(edit)
    }

    fn survey(&self, corner: Tile) -> Option<Footing> {
        let mut footing = Footing { cost: 0.0, allows_diagonals: true };
        let reach = i32::from(self.walker.size) - 1;
        for tile in Rect::new(corner, corner.offset(reach, reach)).tiles() {
            let cell = self.cells[index(tile)?];
            let base: u8 = match cell.terrain {
                FENCE if self.walker.breaches => 9,
                _ if cell.terrain.is_wall() || (cell.is_door && !self.walker.has_key) => return None,
                MUD => 3,
                _ => self.walker.floor_cost,
            };
            footing.cost = footing.cost.max(base.saturating_mul(cell.cost).into());
            footing.allows_diagonals &= cell.terrain != FENCE && !cell.is_marked;
        }
        Some(footing)
    }

    fn footing(&self, tile: Tile) -> Option<Footing> {
        self.footings[index(tile)?]
    }

    /// The steps and links from an open tile, with their costs.
    fn edges(&self, from: Tile) -> impl Iterator<Item = (Tile, f64)> {
        let is_clear = |tile| self.footing(tile).is_some_and(|footing| footing.allows_diagonals);
        let steps = Rect::new(from.offset(-1, -1), from.offset(1, 1)).tiles().filter_map(move |to| {
            let cost = self.footing(to).filter(|_| to != from)?.cost;
            if to.x == from.x || to.y == from.y {
                return Some((to, cost));
            }
            (self.moves == Moves::Eight && Rect::new(from, to).tiles().all(is_clear)).then_some((to, cost * SQRT_2))
        });
        let links = self.links.range((from, world().low())..=(from, world().high()));
        steps.chain(links.filter_map(|(&(_, to), &cost)| self.footing(to).map(|_| (to, cost.into()))))
    }

    fn dijkstra(&self, from: Tile) -> impl Fn(Tile) -> Option<f64> {
        let mut costs = vec![None; self.cells.len()];
        // The bits of floats that are not negative are in the floats' order.
        let mut queue = BinaryHeap::from_iter(self.footing(from).map(|_| Reverse((0, from))));
        while let Some(Reverse((bits, tile))) = queue.pop() {
            let (settled, cost) = (&mut costs[index(tile).unwrap()], f64::from_bits(bits));
            if settled.is_none() {
                *settled = Some(cost);
                let onward = self.edges(tile).filter(|&(to, _)| costs[index(to).unwrap()].is_none());
                queue.extend(onward.map(|(to, step)| Reverse(((cost + step).to_bits(), to))));
            }
        }
        move |tile| costs[index(tile).unwrap()]
    }

    /// Checks that the path can be walked at the cost that it claims, and returns that.
    fn walk(&self, path: &Path, from: Tile, to: Tile) -> f64 {
        let tiles = path.tiles();
        assert_eq!((tiles[0], tiles[tiles.len() - 1]), (from, to));
        // A link may run beside a step, and a fast path may take either.
        let (mut least, mut most) = (0.0, 0.0);
        for pair in tiles.windows(2) {
            let costs = || self.edges(pair[0]).filter(|edge| edge.0 == pair[1]).map(|edge| edge.1);
            least += costs().reduce(f64::min).unwrap_or_else(|| panic!("no step from {} to {}", pair[0], pair[1]));
            most += costs().fold(0.0, f64::max);
        }
        let claimed = path.distance().steps();
        assert!((least - 1e-4..most + 1e-4).contains(&claimed), "{claimed} claimed for {least} to {most}");
        claimed
    }

    fn check(&self, paths: &Paths<'_>, from: Tile, goals: &[Tile]) {
        let expected = self.dijkstra(from);
        let distances = paths.distances(from, goals).unwrap();
        for (&to, &distance) in goals.iter().zip(&distances) {
            let (optimal, fast) = (paths.optimal(from, to).unwrap(), paths.fast(from, to).unwrap());
            assert_eq!(paths.reachable(from, to), Ok(expected(to).is_some()), "{from} to {to}");
            assert_eq!(paths.distance(from, to), Ok(distance));
            assert_eq!(optimal.as_ref().map(Path::distance), distance);
            let second_tile = optimal.as_ref().map(|path| path.tiles().get(1).copied().unwrap_or(to));
            assert_eq!(paths.next_step(from, to), Ok(second_tile));
            let Some(cost) = expected(to) else {
                assert_eq!((optimal, fast), (None, None));
                continue;
            };
            let found = self.walk(&optimal.unwrap(), from, to);
            assert!((found - cost).abs() < 1e-4, "{from} to {to}: {found}, not {cost}");
            assert!(self.walk(&fast.unwrap(), from, to) >= found);
        }
        for count in [3, goals.len()] {
            let best = distances[..count].iter().enumerate().filter_map(|(index, &cost)| Some((cost?, index))).min();
            let nearest = paths.nearest(from, &goals[..count]).unwrap();
            assert_eq!(nearest.as_ref().map(|nearest| (nearest.path.distance(), nearest.index)), best);
            nearest.inspect(|nearest| _ = self.walk(&nearest.path, from, goals[nearest.index]));
        }
    }
}

/// Half of all coordinates are at a chunk's border.
fn tiles() -> impl Strategy<Value = Tile> + Clone {
    let coordinate = |side: i32| prop_oneof![2 => 0..side, 1 => 30..34, 1 => 62..66];
    (coordinate(WIDTH), coordinate(HEIGHT), prop::bool::weighted(0.2)).prop_map(|(x, y, z)| Tile::new(x, y, z.into()))
}

fn strokes() -> impl Strategy<Value = Stroke> {
    let area = |reach: std::ops::Range<i32>, other: std::ops::Range<i32>| {
        (tiles(), reach, other, any::<bool>()).prop_map(|(middle, a, b, is_turned)| {
            let (dx, dy) = if is_turned { (b, a) } else { (a, b) };
            Rect::new(middle.offset(-dx, -dy), middle.offset(dx, dy))
        })
    };
    let change = prop_oneof![
        8 => Just(Change::Terrain(Terrain::WALL)),
        4 => prop::sample::select(&[Terrain::FLOOR, MUD, FENCE]).prop_map(Change::Terrain),
        2 => prop::sample::select(&[1, 2, 7, 255]).prop_map(Change::Cost),
        1 => any::<bool>().prop_map(Change::Door),
        1 => any::<bool>().prop_map(Change::Mark),
    ];
    let shape = prop_oneof![area(0..1, 0..1), area(0..1, 0..90), area(0..8, 0..8)];
    prop_oneof![
        12 => (shape, change.clone()).prop_map(|(area, change)| Stroke::Fill(area, change)),
        2 => (area(0..30, 0..30), change, any::<u32>()).prop_map(|(area, change, bits)| Stroke::Scatter(area, change, bits)),
        2 => (tiles(), tiles(), prop_oneof![1..4u8, 1..=255u8]).prop_map(|(from, to, cost)| Stroke::Link(from, to, cost)),
        1 => (tiles(), 1..9u8).prop_map(|(foot, cost)| Stroke::Stairs(foot, cost)),
        1 => Just(Stroke::RemoveFirstLink),
    ]
}

fn walkers() -> impl Strategy<Value = Walker> {
    (prop_oneof![Just(1), 1..=4u8], prop_oneof![3 => Just(1), 1 => 2..5u8], any::<bool>(), any::<bool>())
        .prop_map(|(size, floor_cost, breaches, has_key)| Walker { size, floor_cost, breaches, has_key })
}

fn config() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(48);
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

fn simulation(map: &Map, moves: Moves) -> Simulation {
    Simulation::from_map(map).moves(moves).build().unwrap()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn after_any_edits_answers_equal_dijkstras_and_a_fresh_builds(
        moves in prop::sample::select(&[Moves::Four, Moves::Eight]),
        walker in walkers(),
        first_strokes in prop::collection::vec(strokes(), 0..30),
        rounds in prop::collection::vec((prop::collection::vec(strokes(), 1..4), tiles()), 1..6),
        goals in prop::collection::vec(tiles(), 12),
    ) {
        let mut model = Model::new(moves, walker);
        let map = Map::new(WIDTH as u32, HEIGHT as u32, 2).unwrap();
        let keys: &[Key] = if walker.has_key { &[KEY] } else { &[] };
        let mut history = model.draw(&first_strokes);
        let mut sim = simulation(&map, moves);
        let class = sim.add_class(model.class()).unwrap();
        sim.edit(history.clone(), Occupied::Refuse).unwrap();
        for (strokes, from) in rounds {
            sim.paths_for(class, keys).unwrap().prepare();
            let edits = model.draw(&strokes);
            history.extend(&edits);
            sim.edit(edits, Occupied::Refuse).unwrap();
            let warm = sim.paths_for(class, keys).unwrap();
            model.check(&warm, from, &goals);

            let mut fresh = simulation(&map, moves);
            let class = fresh.add_class(model.class()).unwrap();
            fresh.edit(history.clone(), Occupied::Refuse).unwrap();
            let cold = fresh.paths_for(class, keys).unwrap();
            for to in goals.iter().rev() {
                prop_assert_eq!(cold.fast(from, to), warm.fast(from, to));
                prop_assert_eq!(cold.optimal(from, to), warm.optimal(from, to));
            }
        }
    }

    #[test]
    fn sight_is_symmetric_and_follows_the_segment(
        opaque in prop::collection::btree_set((28..38, 28..38), 0..30),
        from in (28..38i32, 28..38i32),
    ) {
        let mut sim = simulation(&Map::new(40, 40, 1).unwrap(), Moves::Eight);
        sim.edit(opaque.iter().map(|&tile| Edit::opaque(tile, true)), Occupied::Refuse).unwrap();
        for to in Rect::new((28, 28), (37, 37)).tiles().map(|tile| (tile.x, tile.y)) {
            // In half tiles, which side of the line a point is on, and whether it lies in the segment's box.
            let side = |x: i32, y: i32| ((x - 2 * from.0) * (to.1 - from.1) - (y - 2 * from.1) * (to.0 - from.0)).signum();
            let in_box = |tile: (i32, i32)| Rect::new(from, to).contains(tile) && tile != from && tile != to;
            let cuts = |&(x, y): &(i32, i32)| {
                let sides = [(-1, -1), (-1, 1), (1, -1), (1, 1)].map(|(dx, dy)| side(2 * x + dx, 2 * y + dy));
                let pinches = |dy: i32| {
                    opaque.contains(&(x + 1, y + dy)) && in_box((x + 1, y + dy)) && side(2 * x + 1, 2 * y + dy) == 0
                };
                in_box((x, y)) && (sides.contains(&1) && sides.contains(&-1) || pinches(1) || pinches(-1))
            };
            let expected = !opaque.iter().any(cuts);
            prop_assert_eq!((sim.line_of_sight(from, to), sim.line_of_sight(to, from)), (Ok(expected), Ok(expected)));
        }
    }
}

#[test]
fn sight_is_apart_from_walking_and_stays_on_its_layer() {
    let mut sim = simulation(&Map::from_layers([".#...", "....."]).unwrap(), Moves::Eight);
    assert_eq!([1, 2].map(|x| sim.line_of_sight((0, 0), (x, 0))), [Ok(true), Ok(false)]);
    sim.edit([Edit::opaque((1, 0), false), Edit::opaque((3, 0), true)], Occupied::Refuse).unwrap();
    assert_eq!((sim.line_of_sight((0, 0), (2, 0)), sim.paths().reachable((0, 0), (2, 0))), (Ok(true), Ok(false)));
    assert_eq!((sim.line_of_sight((2, 0), (4, 0)), sim.paths().reachable((2, 0), (4, 0))), (Ok(false), Ok(true)));
    assert_eq!(sim.line_of_sight((0, 0, 0), (0, 0, 1)), Ok(false));
}

#[test]
fn a_serpentine_at_the_highest_cost_does_not_overflow() {
    let mut map = Map::new(512, 512, 1).unwrap();
    for tile in Rect::new((0, 0), (511, 511)).tiles() {
        let gap = if tile.y % 4 == 1 { 511 } else { 0 };
        map.set_terrain(tile, if tile.y % 2 == 0 || tile.x == gap { Terrain::FLOOR } else { Terrain::WALL }).unwrap();
        map.set_cost(tile, 255).unwrap();
    }
    let sim = simulation(&map, Moves::Eight);
    let steps = 256 * 511 + 510;
    for path in [sim.paths().optimal((0, 0), (0, 510)), sim.paths().fast((0, 0), (0, 510))] {
        let path = path.unwrap().unwrap();
        assert_eq!((path.tiles().len(), path.distance().steps()), (steps + 1, steps as f64 * 255.0));
    }
}

#[test]
fn a_tile_outside_the_world_is_refused() {
    let sim = Simulation::from_ascii("...").unwrap();
    let (paths, inside, outside) = (sim.paths(), Tile::new(0, 0, 0), Tile::new(0, 0, 1));
    for (a, b) in [(inside, outside), (outside, inside)] {
        let errors = [
            paths.reachable(a, b).err(),
            paths.optimal(a, b).err(),
            paths.fast(a, b).err(),
            paths.distance(a, b).err(),
            paths.distances(a, [b]).err(),
            paths.next_step(a, b).err(),
            paths.nearest(a, [inside, b]).err(),
            sim.line_of_sight(a, b).err(),
        ];
        assert!(errors.iter().all(|error| matches!(error, Some(Error::OutOfBounds { tile, .. }) if *tile == outside)));
    }
}

#[test]
fn of_equally_near_goals_the_first_wins() {
    let sim = Simulation::from_ascii(".....#.").unwrap();
    let nearest = |columns: &[i32]| {
        sim.paths().nearest((2, 0), columns.iter().map(|&x| (x, 0))).unwrap().map(|nearest| nearest.index)
    };
    assert_eq!([&[6, 0, 4, 0][..], &[6, 4, 0], &[6, 5], &[]].map(nearest), [Some(1), Some(1), None, None]);
}

/// Blocks of 11 by 7 tiles with streets between, some of them built over.
fn town() -> Simulation {
    let mut map = Map::new(256, 256, 1).unwrap();
    for tile in Rect::new((0, 0), (255, 255)).tiles() {
        let is_closed_street = (tile.x / 15 * 7 + tile.y / 12 * 3) % 5 == 0;
        if tile.y % 12 >= 5 && (tile.x % 15 >= 4 || is_closed_street) {
            map.set_terrain(tile, Terrain::WALL).unwrap();
        }
    }
    simulation(&map, Moves::Eight)
}

fn errands() -> impl Iterator<Item = ((i32, i32), (i32, i32))> {
    (0..200).map(|n| ((n * 37 % 256, n * 5 % 21 * 12), (n * 101 % 256, n * 13 % 20 * 12 + 2)))
}

#[test]
fn fast_paths_are_on_average_within_four_percent_of_optimal() {
    let sim = town();
    let paths = sim.paths();
    let length = |path: Result<Option<Path>, Error>| path.unwrap().unwrap().distance().steps();
    let sum: f64 = errands().map(|(from, to)| length(paths.fast(from, to)) / length(paths.optimal(from, to))).sum();
    let mean = sum / errands().count() as f64;
    assert!(mean < 1.04, "{mean}");
}

#[test]
fn threads_that_share_cold_tables_get_the_answers_of_one() {
    let ask = |sim: &Simulation| -> Vec<_> {
        errands().map(|(from, to)| (sim.paths().fast(from, to), sim.paths().optimal(from, to))).collect()
    };
    let (expected, shared) = (ask(&town()), town());
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| assert!(ask(&shared) == expected))));
}

#[test]
fn an_edit_keeps_the_tables_of_other_chunks() {
    let mut sim = town();
    sim.paths().prepare();
    let all = sim.paths().table_bytes();
    sim.block((110, 110)).unwrap();
    let kept = sim.paths().table_bytes();
    assert!(kept < all && all - kept < all / 32, "{kept} of {all} bytes");
}

#[test]
fn costs_on_one_side_of_a_border_move_the_crossing_on_both() {
    let mut sim = simulation(&Map::new(96, 32, 1).unwrap(), Moves::Eight);
    sim.paths().prepare();
    sim.edit((0..32).filter(|&y| y != 3).map(|y| Edit::cost((32, y), 200)), Occupied::Refuse).unwrap();
    let path = sim.paths().fast((0, 20), (95, 20)).unwrap().unwrap();
    assert!(path.tiles().contains(&Tile::new(32, 3, 0)) && path.distance().steps() < 120.0, "{path:?}");
}

#[test]
fn an_unreachable_goal_takes_no_search() {
    let sim = Simulation::from_ascii("..#..").unwrap();
    let paths = sim.paths();
    let unbuilt = paths.table_bytes();
    assert_eq!((paths.optimal((0, 0), (4, 0)), paths.fast((0, 0), (4, 0))), (Ok(None), Ok(None)));
    assert_eq!(paths.distances((0, 0), [(4, 0), (2, 0)]), Ok(vec![None, None]));
    assert_eq!(paths.table_bytes(), unbuilt);
}
