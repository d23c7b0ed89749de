//! A situation with what is expected of it, and the means to draw one.

use std::collections::BTreeSet;
use std::fmt;

use throng::{AgentId, Goal, GroupSpeed, Rect, Simulation, Terrain, Tile};
use throng_tests::case::{Case, CaseAgent, CaseLink, Place, place, tile};
use throng_tests::dice::Dice;
use throng_tests::placement::Placement;

const USUAL_STEPS: u64 = 500;

/// How often a body draws a tile before all begin again, and how often they do so.
const TRIES: usize = 300;

pub struct Layout {
    /// Until it is [varied](Layout::varied), its events' ticks count steps.
    pub case: Case,
    pub orders: Option<Orders>,
    /// Its time, in steps of its slowest walker.
    pub steps: u64,
    /// Whether it is known that everybody can arrive.
    pub is_solvable: bool,
}

/// What a scenario file cannot say. It is ordered before the first tick.
#[derive(Debug)]
pub enum Orders {
    /// Each of these follows its leader.
    Follow(Vec<(AgentId, AgentId)>),
    /// Everybody moves as one group.
    MoveGroup(Place, GroupSpeed),
}

impl Orders {
    pub fn give(&self, sim: &mut Simulation) {
        match self {
            Orders::Follow(pairs) => sim.order_all(pairs.iter().map(|&(agent, leader)| (agent, Goal::agent(leader)))),
            Orders::MoveGroup(to, speed) => {
                sim.move_group((0..sim.agent_count() as u32).map(AgentId::new), tile(to), *speed).map(drop)
            }
        }
        .expect("the orders are possible");
    }
}

/// A layer that has floor wherever `is_floor(x, y)`.
pub fn plan(width: i32, height: i32, mut is_floor: impl FnMut(i32, i32) -> bool) -> String {
    let row = |y| (0..width).map(|x| if is_floor(x, y) { '.' } else { '#' }).collect::<String>();
    (0..height).map(row).collect::<Vec<_>>().join("\n")
}

pub fn room(width: i32, height: i32) -> String {
    plan(width, height, |_, _| true)
}

/// Two rooms of `side` tiles square, and between them a wall in column `side` with gaps in these rows.
pub fn two_rooms(side: i32, gaps: &[i32]) -> String {
    plan(2 * side + 1, side, |x, y| x != side || gaps.contains(&y))
}

/// Two rooms of 4×3 tiles, and in row 1 a corridor of this length between them.
pub fn corridor(length: i32) -> String {
    plan(8 + length, 3, |x, y| y == 1 || !(4..4 + length).contains(&x))
}

/// The sizes of so many small bodies.
pub fn small(count: i32) -> Vec<i32> {
    vec![1; count as usize]
}

pub fn anywhere(_: Tile) -> bool {
    true
}

/// Whether a tile is one of a lattice that cuts nobody off, even when all of it is closed.
pub fn is_pillar_site(tile: Tile) -> bool {
    tile.x % 2 == 1 && tile.y % 2 == 1
}

pub fn body(at: Tile, size: i32) -> impl Iterator<Item = Tile> + Clone {
    Rect::new(at, at.offset(size - 1, size - 1)).tiles()
}

impl Layout {
    /// A solvable layout without agents. White space separates the rows of a layer.
    pub fn on<const LAYERS: usize>(layers: [&str; LAYERS]) -> Layout {
        let layers = layers.map(|layer| layer.split_whitespace().collect::<Vec<_>>().join("\n"));
        let case = Case { layers: Some(layers.into()), ..Case::default() };
        Layout { case, orders: None, steps: USUAL_STEPS, is_solvable: true }
    }

    /// The same, where agents may end blocked.
    pub fn unproven(self) -> Layout {
        Layout { is_solvable: false, ..self }
    }

    pub fn floor(&self) -> BTreeSet<Tile> {
        let map = self.case.terrain();
        let last = Tile::new(map.width() as i32 - 1, map.height() as i32 - 1, map.layers() as i32 - 1);
        Rect::new((0, 0, 0), last).tiles().filter(|&tile| map.terrain(tile) == Some(Terrain::FLOOR)).collect()
    }

    /// A place for each body on the floor that `is_wanted`, none overlapping, unless none were found.
    pub fn try_scatter(&self, dice: &mut Dice, sizes: &[i32], is_wanted: impl Fn(Tile) -> bool) -> Option<Vec<Tile>> {
        let floor: Vec<_> = self.floor().into_iter().filter(|&tile| is_wanted(tile)).collect();
        (0..TRIES).find_map(|_| {
            let mut free: BTreeSet<_> = floor.iter().copied().collect();
            let mut seat = |&size: &i32| {
                let mut draws = (0..TRIES).map(|_| dice.pick(&floor));
                let at = draws.find(|&at| body(at, size).all(|tile| free.contains(&tile)))?;
                body(at, size).for_each(|tile| _ = free.remove(&tile));
                Some(at)
            };
            sizes.iter().map(&mut seat).collect()
        })
    }

    pub fn scatter(&self, dice: &mut Dice, sizes: &[i32], is_wanted: impl Fn(Tile) -> bool) -> Vec<Tile> {
        self.try_scatter(dice, sizes, is_wanted).expect("the bodies fit")
    }

    /// Adds idle agents of these sizes, on floor that `is_wanted` and that no other starts on.
    pub fn add(&mut self, dice: &mut Dice, sizes: &[i32], is_wanted: impl Fn(Tile) -> bool) -> &mut [CaseAgent] {
        let taken: BTreeSet<_> = self.case.agent.iter().flat_map(|it| body(tile(&it.at), it.side())).collect();
        let starts = self.scatter(dice, sizes, |tile| is_wanted(tile) && !taken.contains(&tile));
        self.add_at(&starts, sizes)
    }

    pub fn add_at(&mut self, starts: &[Tile], sizes: &[i32]) -> &mut [CaseAgent] {
        let first = self.case.agent.len();
        let agent = |(&at, &size)| CaseAgent { at: place(at), size: Some(size), ..CaseAgent::default() };
        self.case.agent.extend(starts.iter().zip(sizes).map(agent));
        &mut self.case.agent[first..]
    }

    /// Adds agents that each have a goal of their own, where no earlier one's lies.
    pub fn add_walkers(
        &mut self,
        dice: &mut Dice,
        sizes: &[i32],
        from: impl Fn(Tile) -> bool,
        to: impl Fn(Tile) -> bool,
    ) -> &mut [CaseAgent] {
        let ends = self.case.agent.iter().filter_map(|it| Some(body(tile(it.goal.as_ref()?), it.side())));
        let taken: BTreeSet<_> = ends.flatten().collect();
        let goals = self.scatter(dice, sizes, |tile| to(tile) && !taken.contains(&tile));
        let agents = self.add(dice, sizes, from);
        send(agents, &goals);
        agents
    }

    pub fn link(&mut self, from: Tile, to: Tile) {
        self.case.link.push(CaseLink { from: place(from), to: place(to) });
    }

    pub fn ladder(&mut self, foot: Tile, top: Tile) {
        self.link(foot, top);
        self.link(top, foot);
    }

    /// The ticks that a step of the slowest agent takes.
    pub fn step_ticks(&self) -> u64 {
        self.case.agent.iter().map(|agent| self.case.speed_of(agent).recip().ceil() as u64).max().unwrap_or(1)
    }

    /// Gives it a speed, a seed and a placement, and moves unless it has chosen them.
    pub fn varied(mut self, dice: &mut Dice) -> Layout {
        let placement = Placement::random(&self.case, dice);
        self.case = placement.apply(&self.case);
        if let Some(Orders::MoveGroup(to, _)) = &mut self.orders {
            placement.place(to, 1);
        }
        if self.case.moves == 0 {
            self.case.moves = dice.pick(&[4, 8]);
        }
        self.case.speed = Some(dice.pick(&[1.0, 1.0, 0.25]));
        self.case.seed = Some(dice.within(0..1_000_000) as u64);
        let step_ticks = self.step_ticks();
        self.case.ticks = self.steps * step_ticks;
        self.case.event.iter_mut().for_each(|event| event.tick *= step_ticks);
        self
    }
}

/// Sends the agents to the goals in turn, beginning again if there are fewer.
pub fn send(agents: &mut [CaseAgent], goals: &[Tile]) {
    agents.iter_mut().zip(goals.iter().cycle()).for_each(|(agent, &goal)| agent.goal = Some(place(goal)));
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.orders.iter().try_for_each(|orders| writeln!(f, "# Before the first tick, from code: {orders:?}"))?;
        self.case.fmt(f)
    }
}
