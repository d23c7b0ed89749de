//! A model of the world that shares no code with the engine.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::f64::consts::SQRT_2;

use throng::{Class, ClassId, Edit, Key, Map, Moves, Occupied, Rect, Simulation, Terrain, Tile};

pub const MUD: Terrain = Terrain::floor(1);
pub const FENCE: Terrain = Terrain::wall(1);
pub const KEY: Key = Key::new(1);

/// Three chunks wide and high, the last of them ragged.
pub const WIDTH: i32 = 90;
pub const HEIGHT: i32 = 70;

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Terrain(Terrain),
    Cost(u8),
    Door(bool),
    Mark(bool),
    Paint(u8),
    /// Bars the step to the neighbour at this offset, or opens it.
    Fence((i32, i32), bool),
    /// The same for that step and the step back.
    ThinWall((i32, i32), bool),
}

#[derive(Clone, Copy, Debug)]
pub enum Stroke {
    Fill(Rect, Change),
    /// Changes about one tile in five.
    Scatter(Rect, Change, u32),
    Link(Tile, Tile, u8),
    Stairs(Tile, u8),
    RemoveFirstLink,
}

#[derive(Clone, Copy, Debug)]
pub struct Walker {
    pub size: u8,
    pub floor_cost: u8,
    pub breaches: bool,
    pub has_key: bool,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub terrain: Terrain,
    pub cost: u8,
    pub is_door: bool,
    pub is_marked: bool,
    pub paint: u8,
}

/// What a body finds with its corner on a tile.
#[derive(Clone, Copy)]
pub struct Footing {
    pub cost: f64,
    pub allows_diagonals: bool,
}

#[derive(Clone)]
pub struct Model {
    pub moves: Moves,
    pub walker: Walker,
    pub cells: Vec<Cell>,
    pub footings: Vec<Option<Footing>>,
    pub links: BTreeMap<(Tile, Tile), u8>,
    /// The steps that are barred.
    fences: BTreeSet<(Tile, Tile)>,
}

pub fn world() -> Rect {
    Rect::new((0, 0, 0), (WIDTH - 1, HEIGHT - 1, 1))
}

pub fn index(tile: Tile) -> Option<usize> {
    world().contains(tile).then_some(((tile.z * HEIGHT + tile.y) * WIDTH + tile.x) as usize)
}

impl Model {
    pub fn new(moves: Moves, walker: Walker) -> Model {
        let cells = world().tiles().map(|_| Cell {
            terrain: Terrain::FLOOR,
            cost: 1,
            is_door: false,
            is_marked: false,
            paint: 0,
        });
        Model {
            moves,
            walker,
            cells: cells.collect(),
            footings: Vec::new(),
            links: BTreeMap::new(),
            fences: BTreeSet::new(),
        }
    }

    pub fn class(&self) -> Class {
        let class = Class::new().size(self.walker.size).cost(Terrain::FLOOR, self.walker.floor_cost).cost(MUD, 3);
        if self.walker.breaches { class.breach(FENCE, 9) } else { class }
    }

    /// Makes the strokes, and returns the edits that do the same.
    pub fn draw(&mut self, strokes: &[Stroke]) -> Vec<Edit> {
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
            Change::Paint(paint) => (cell.paint, edit) = (paint, Edit::paint(tile, paint)),
            Change::Fence((dx, dy), bars) | Change::ThinWall((dx, dy), bars) => {
                let (to, is_both_ways) = (tile.offset(dx, dy), matches!(change, Change::ThinWall(..)));
                index(to)?;
                for step in [(tile, to), (to, tile)].into_iter().take(1 + usize::from(is_both_ways)) {
                    _ = if bars { self.fences.insert(step) } else { self.fences.remove(&step) };
                }
                edit = match (is_both_ways, bars) {
                    (false, true) => Edit::fence(tile, to),
                    (false, false) => Edit::remove_fence(tile, to),
                    (true, true) => Edit::thin_wall(tile, to),
                    (true, false) => Edit::remove_thin_wall(tile, to),
                };
            }
        }
        Some(edit)
    }

    fn body(&self, corner: Tile) -> Rect {
        Rect::new(corner, corner.offset(i32::from(self.walker.size) - 1, i32::from(self.walker.size) - 1))
    }

    /// Whether a fence bars any tile of the body from a straight step.
    pub fn is_fenced(&self, from: Tile, to: Tile) -> bool {
        !self.fences.is_empty()
            && self.body(from).tiles().zip(self.body(to).tiles()).any(|it| self.fences.contains(&it))
    }

    /// Whether a fence bars a straight step, or the step back.
    pub fn is_parted(&self, a: Tile, b: Tile) -> bool {
        self.is_fenced(a, b) || self.is_fenced(b, a)
    }

    /// The straight steps between open tiles that cannot be taken back.
    pub fn one_way_steps(&self) -> impl Iterator<Item = (Tile, Tile)> {
        let steps = world().tiles().flat_map(|from| sides(from).map(move |to| (from, to)));
        let open = steps.filter(|&(from, to)| self.footing(from).and(self.footing(to)).is_some());
        open.filter(|&(from, to)| self.is_fenced(to, from) && !self.is_fenced(from, to))
    }

    fn survey(&self, corner: Tile) -> Option<Footing> {
        let mut footing = Footing { cost: 0.0, allows_diagonals: true };
        for tile in self.body(corner).tiles() {
            let is_walled = |to: Tile| self.fences.contains(&(tile, to)) && self.fences.contains(&(to, tile));
            if sides(tile).any(|to| self.body(corner).contains(to) && is_walled(to)) {
                return None;
            }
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

    /// The paint, and whether there is a door.
    pub fn kind(&self, tile: Tile) -> (u8, bool) {
        let cell = self.cells[index(tile).unwrap()];
        (cell.paint, cell.is_door)
    }

    pub fn footing(&self, tile: Tile) -> Option<Footing> {
        self.footings[index(tile)?]
    }

    /// The steps and links from an open tile, with their costs.
    pub fn edges(&self, from: Tile) -> impl Iterator<Item = (Tile, f64)> {
        let is_clear = |tile| self.footing(tile).is_some_and(|footing| footing.allows_diagonals);
        let steps = Rect::new(from.offset(-1, -1), from.offset(1, 1)).tiles().filter_map(move |to| {
            let cost = self.footing(to).filter(|_| to != from)?.cost;
            if to.x == from.x || to.y == from.y {
                return (!self.is_fenced(from, to)).then_some((to, cost));
            }
            let goes_round = |side: Tile| !self.is_fenced(from, side) && !self.is_fenced(side, to);
            let is_free = || goes_round(Tile { x: to.x, ..from }) && goes_round(Tile { y: to.y, ..from });
            (self.moves == Moves::Eight && Rect::new(from, to).tiles().all(is_clear) && is_free())
                .then_some((to, cost * SQRT_2))
        });
        let links = self.links.range((from, world().low())..=(from, world().high()));
        steps.chain(links.filter_map(|(&(_, to), &cost)| self.footing(to).map(|_| (to, cost.into()))))
    }

    /// `toll` is what a step or link costs beyond its terrain.
    pub fn dijkstra(&self, from: Tile, toll: impl Fn(Tile, Tile) -> f64) -> impl Fn(Tile) -> Option<f64> {
        let mut costs = vec![None; self.cells.len()];
        // The bits of floats that are not negative are in the floats' order.
        let mut queue = BinaryHeap::from_iter(self.footing(from).map(|_| Reverse((0, from))));
        while let Some(Reverse((bits, tile))) = queue.pop() {
            let (settled, cost) = (&mut costs[index(tile).unwrap()], f64::from_bits(bits));
            if settled.is_none() {
                *settled = Some(cost);
                let onward = self.edges(tile).filter(|&(to, _)| costs[index(to).unwrap()].is_none());
                queue.extend(onward.map(|(to, step)| Reverse(((cost + step + toll(tile, to)).to_bits(), to))));
            }
        }
        move |tile| costs[index(tile).unwrap()]
    }

    /// Numbers the sets of open tiles that straight steps join where `joins` and the fences allow, and lists each set's tiles.
    pub fn flood(&self, joins: impl Fn(Tile, Tile) -> bool) -> Partition {
        let mut partition = Partition { labels: vec![None; self.cells.len()], sets: Vec::new() };
        for start in world().tiles() {
            let (mut set, mut stack) = (Vec::new(), vec![start]);
            while let Some(tile) = stack.pop() {
                if self.footing(tile).is_some() && partition.label(tile).is_none() {
                    partition.labels[index(tile).unwrap()] = Some(partition.sets.len());
                    set.push(tile);
                    stack.extend(sides(tile).filter(|&next| joins(tile, next) && !self.is_parted(tile, next)));
                }
            }
            partition.sets.extend(Some(set).filter(|set| !set.is_empty()));
        }
        partition
    }

    /// A simulation of the blank world with the walker's class, to which `edits` have been made.
    pub fn simulation(&self, edits: &[Edit]) -> (Simulation, ClassId) {
        let mut sim = simulation(&Map::new(WIDTH as u32, HEIGHT as u32, 2).unwrap(), self.moves);
        let class = sim.add_class(self.class()).unwrap();
        sim.edit(edits.iter().copied(), Occupied::Refuse).unwrap();
        (sim, class)
    }

    pub fn keys(&self) -> Option<Key> {
        self.walker.has_key.then_some(KEY)
    }
}

pub struct Partition {
    labels: Vec<Option<usize>>,
    /// In the order of their lowest tiles, each of which comes first in its set.
    pub sets: Vec<Vec<Tile>>,
}

impl Partition {
    pub fn label(&self, tile: Tile) -> Option<usize> {
        self.labels[index(tile)?]
    }
}

/// The tiles of the world that share a side with `tile`.
pub fn sides(tile: Tile) -> impl Iterator<Item = Tile> {
    let around = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| tile.offset(dx, dy));
    around.into_iter().filter(|&next| world().contains(next))
}

/// The lowest tile, the number of tiles and the box around them.
pub fn extent(tiles: &[Tile]) -> (Tile, u64, Rect) {
    let corner = |pick: fn(i32, i32) -> i32| {
        tiles.iter().copied().reduce(|a, b| Tile::new(pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z))).unwrap()
    };
    (*tiles.iter().min().unwrap(), tiles.len() as u64, Rect::new(corner(i32::min), corner(i32::max)))
}

pub fn simulation(map: &Map, moves: Moves) -> Simulation {
    Simulation::builder_for(map).moves(moves).build().unwrap()
}
