//! The nearest free tile, against a plain search that remembers nothing.

use std::collections::{BTreeMap, BTreeSet};

use throng::{
    Agent, AgentId, Class, ClassId, Edit, Goal, Occupied, Placement, Rect, Rules, Simulation, Status, Terrain, Tile,
};
use throng_tests::case::manhattan;

use crate::dice::{Dice, for_seeds};
use crate::stage::builder;

/// By class: the body's side, and whether it collides.
const BODIES: [(i32, bool); 5] = [(1, true), (2, true), (3, true), (1, false), (3, false)];

const MOST_SIDE: i32 = 110;

fn body(class: ClassId, anchor: Tile) -> impl Iterator<Item = Tile> {
    square(BODIES[usize::from(class.get())].0, anchor)
}

fn square(side: i32, anchor: Tile) -> impl Iterator<Item = Tile> {
    Rect::new(anchor, anchor.offset(side - 1, side - 1)).tiles()
}

fn collides(class: ClassId) -> bool {
    BODIES[usize::from(class.get())].1
}

/// The tiles as they are, and as a command in progress will leave them.
struct Model<'a> {
    sim: &'a Simulation,
    built_over: BTreeSet<Tile>,
    leavers: Vec<AgentId>,
    taken: BTreeSet<Tile>,
}

impl Model<'_> {
    fn new(sim: &Simulation) -> Model<'_> {
        Model { sim, built_over: BTreeSet::new(), leavers: Vec::new(), taken: BTreeSet::new() }
    }

    fn is_floor(&self, tile: Tile) -> bool {
        self.sim.terrain(tile) == Ok(Terrain::FLOOR)
    }

    fn is_free(&self, class: ClassId, anchor: Tile) -> bool {
        let is_vacant = |tile| {
            !self.taken.contains(&tile) && self.sim.agent_at(tile).unwrap().is_none_or(|it| self.leavers.contains(&it))
        };
        body(class, anchor).all(|tile| {
            self.is_floor(tile) && !self.built_over.contains(&tile) && (!collides(class) || is_vacant(tile))
        })
    }

    fn seat(&mut self, class: ClassId, origin: Tile) -> Option<Tile> {
        let has_room = body(class, origin).all(|tile| self.is_floor(tile));
        let side = if has_room { BODIES[usize::from(class.get())].0 } else { 1 };
        let is_open = |anchor| square(side, anchor).all(|tile| self.is_floor(tile));
        let is_free = |anchor| self.is_free(class, anchor);
        let search = Search { bounds: self.sim.bounds(), origin, is_open: &is_open, is_free: &is_free };
        let by_windows = if self.sim.rules() == Rules::V1 { None } else { search.by_windows() };
        let tile = by_windows.or_else(|| search.by_flood())?;
        self.taken.extend(body(class, tile).filter(|_| collides(class)));
        Some(tile)
    }
}

struct Search<'a> {
    bounds: Rect,
    origin: Tile,
    is_open: &'a dyn Fn(Tile) -> bool,
    is_free: &'a dyn Fn(Tile) -> bool,
}

fn horizon(distance: i32) -> i32 {
    if distance <= 2 { distance } else { distance + 16 }
}

fn beside(tile: Tile) -> [Tile; 4] {
    [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| tile.offset(dx, dy))
}

impl Search<'_> {
    /// Floods ever larger windows around the origin's cell, until one has a free tile within its radius.
    fn by_windows(&self) -> Option<Tile> {
        let Search { bounds, origin, is_open, is_free } = *self;
        let rank = |&tile: &Tile| (manhattan(tile, origin), tile);
        let exits = bounds.tiles().filter(|&tile| tile.z == origin.z && is_open(tile));
        let start = if is_open(origin) { origin } else { exits.min_by_key(rank)? };
        let quarter = |radius: i32| 1 << (radius / 4).max(1).ilog2();
        let radii = std::iter::successors(Some(1), |&radius| Some(radius + quarter(radius)));
        radii.take_while(|&radius| radius <= 256).filter(|&radius| radius >= rank(&start).0).find_map(|radius| {
            let side = quarter(radius).min(32);
            let gap = |at: i32, of: i32| (at - at.clamp(of - of % side, of - of % side + side - 1)).abs();
            let is_inside = |tile: Tile| gap(tile.x, origin.x) + gap(tile.y, origin.y) <= horizon(radius);
            let (mut region, mut seen) = (Vec::new(), [[false; MOST_SIDE as usize]; MOST_SIDE as usize]);
            let mut stack = vec![start];
            while let Some(tile) = stack.pop() {
                let mut is_new = || !std::mem::replace(&mut seen[tile.y as usize][tile.x as usize], true);
                if bounds.contains(tile) && is_inside(tile) && is_new() && is_open(tile) {
                    region.push(tile);
                    stack.extend(beside(tile));
                }
            }
            region.into_iter().filter(|tile| rank(tile).0 <= radius && is_free(*tile)).min_by_key(rank)
        })
    }

    /// Floods from the nearest tile of the front, until all of that lies too far beyond the best free tile.
    fn by_flood(&self) -> Option<Tile> {
        let Search { bounds, origin, is_open, is_free } = *self;
        let (mut front, mut seen) = (BTreeSet::from([(0, origin)]), BTreeSet::from([origin]));
        let mut best: Option<(i32, Tile)> = None;
        while let Some((distance, tile)) = front.pop_first() {
            if best.is_some_and(|(least, _)| distance > horizon(least)) {
                break;
            } else if is_free(tile) {
                best = best.into_iter().chain([(distance, tile)]).min();
            }
            for next in beside(tile) {
                if bounds.contains(next) && (!is_open(tile) || is_open(next)) && seen.insert(next) {
                    front.insert((manhattan(next, origin), next));
                }
            }
        }
        best.map(|(_, tile)| tile)
    }
}

fn on_board(sim: &Simulation) -> BTreeMap<AgentId, Tile> {
    let everybody = sim.agents().inside(sim.bounds());
    everybody.into_iter().map(|agent| (agent, sim.position(agent).unwrap())).collect()
}

fn spawn(sim: &mut Simulation, dice: &mut Dice, gates: &[Tile]) {
    let (count, scatter) = (dice.pick(&[1, 1, 1, 3, 20, 90]), dice.pick(&[0, 0, 6]));
    let wish = |_| {
        let gate = dice.pick(gates).offset(dice.within(0..scatter + 1), dice.within(0..scatter + 1));
        (ClassId::new(dice.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4])), gate)
    };
    let mut wishes: Vec<_> = (0..count).map(wish).collect();
    // This is refused, after the others have found their tiles.
    wishes.extend(dice.percent(10).then_some((ClassId::new(0), Tile::new(-1, 0, 0))));
    let mut model = Model::new(sim);
    let seat = |&(class, gate)| sim.bounds().contains(gate).then(|| model.seat(class, gate)).flatten();
    let expected: Option<Vec<Tile>> = wishes.iter().map(seat).collect();
    let goal = Goal::tile(dice.tile(sim.bounds()));
    let agents =
        sim.spawn_all(wishes.into_iter().map(|(class, gate)| Agent::near(gate).class(class).order(goal.clone())));
    assert_eq!(agents.ok().map(|ids| ids.into_iter().map(|id| sim.position(id).unwrap()).collect()), expected);
}

/// Only version 1 evicts to the nearest free tile whoever is in the way.
fn build_over(sim: &mut Simulation, area: Rect) {
    let (mut model, mut expected) = (Model::new(sim), on_board(sim));
    model.built_over = area.tiles().filter(|&tile| sim.bounds().contains(tile)).collect();
    let class = |agent| sim.class(agent).unwrap();
    expected.retain(|&agent, &mut tile| body(class(agent), tile).any(|tile| area.contains(tile)));
    model.leavers = expected.keys().copied().collect();
    let seats = expected.into_iter().map(|(agent, tile)| Some((agent, model.seat(class(agent), tile)?)));
    let seats: Option<Vec<_>> = seats.collect();
    let (edits, mut expected): (Vec<_>, _) = (model.built_over.iter().map(Edit::block).collect(), on_board(sim));
    assert_eq!(sim.edit(edits, Occupied::Evict).is_ok(), seats.is_some());
    expected.extend(seats.into_iter().flatten());
    assert_eq!(on_board(sim), expected);
}

fn relocate(sim: &mut Simulation, agent: AgentId, to: Tile) {
    let Ok(class) = sim.class(agent) else { return };
    let expected = Model { leavers: vec![agent], ..Model::new(sim) }.seat(class, to);
    let outcome = match sim.status(agent) {
        Ok(Status::Parked) => sim.place(agent, to, Placement::Nearest),
        _ => sim.teleport(agent, to, Placement::Nearest),
    };
    assert_eq!(outcome.ok(), expected);
}

#[test]
fn everybody_gets_the_tile_that_a_plain_search_finds() {
    check_against_plain_search(Rules::V2, 8);
}

#[test]
fn everybody_gets_the_tile_that_a_plain_flood_finds_under_version_1() {
    check_against_plain_search(Rules::V1, 24);
}

fn check_against_plain_search(rules: Rules, seed_count: u64) {
    for_seeds(seed_count, |dice| {
        let size = (dice.within(12..MOST_SIDE), dice.within(12..MOST_SIDE), dice.within(1..3));
        let (wall_percent, longest) = (dice.pick(&[0, 5, 20, 40]), dice.pick(&[1, 8, 60]));
        let map = dice.map(size, wall_percent, longest);
        let mut sim = builder(&map).rules(rules).build().unwrap();
        for &(side, collides) in &BODIES[1..] {
            let class = Class::new().size(side as u8);
            sim.add_class(if collides { class } else { class.non_colliding() }).unwrap();
        }
        let inside = Rect::new((0, 0, 0), (size.0 - 7, size.1 - 7, size.2 - 1));
        let gates: Vec<_> = (0..dice.within(1..3)).map(|_| dice.tile(inside)).collect();
        let mut snapshot = sim.snapshot();
        for _ in 0..90 {
            let near = dice.pick(&gates).offset(dice.within(0..7), dice.within(0..7));
            let agent = AgentId::new(dice.within(0..sim.agent_count() as i32 + 1) as u32);
            let corner = sim.position(agent).unwrap_or(near).offset(dice.within(-3..3), dice.within(-3..3));
            match dice.within(0..20) {
                0 => (0..dice.within(1..9)).for_each(|_| sim.step()),
                1 => _ = sim.despawn(agent),
                2..4 => _ = sim.park(agent),
                4..7 => relocate(&mut sim, agent, near),
                7..9 if rules == Rules::V1 => {
                    build_over(&mut sim, Rect::new(corner, corner.offset(dice.within(0..9), dice.within(0..9))))
                }
                9 => _ = sim.edit(square(3, near).map(Edit::open), Occupied::Evict),
                10 if dice.percent(70) => snapshot = sim.snapshot(),
                10 => sim.restore(&snapshot),
                _ => spawn(&mut sim, dice, &gates),
            }
        }
    });
}

#[test]
fn a_flyer_is_evicted_from_where_it_has_flown_to() {
    let map = crate::stage::floor(70, 40);
    let mut sim = builder(&map).build().unwrap();
    let airship = sim.add_class(Class::new().size(4).non_colliding()).unwrap();
    let flyer = sim.spawn(Agent::at((60, 31)).class(airship).order(Goal::tile((28, 31)))).unwrap();
    sim.block((0, 0)).unwrap();
    (0..29).for_each(|_| sim.step());
    // Only the last tile of its body is built over, and that lies in another chunk than its anchor.
    let before = sim.body(flyer).unwrap();
    assert!(before.low().x < 32 && before.high().x >= 32);
    sim.block(before.high()).unwrap();
    assert!(!sim.body(flyer).unwrap().contains(before.high()));
}
