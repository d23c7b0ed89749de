//! Solves a puzzle by bringing one piece after another to its goal.
//!
//! In a stage, large pieces and those that were brought before are *frozen*. If the search fails, those in the way thaw,
//! and then the others one by one. A piece that was brought before must end the stage on its goal again.

use std::cmp::Reverse;

use super::mask::{Mask, Node};
use super::puzzle::{Distances, Failure, Move, Piece, Puzzle, Shape, UNREACHED};
use super::search::{self, MAX_MOVERS, Mover, Position, Problem};
use super::shifts::Fluid;

const HERO: usize = 0;

/// At most this many others are brought to their goals. The rest walk back by themselves.
const MOST_STAGES: usize = 12;

/// The work units of a table of distances, for each tile.
const DISTANCE_UNITS: u32 = 1;

/// The steps that bring the hero to its goal. It takes what it uses from `units`.
pub(super) fn solve(puzzle: &Puzzle, units: &mut u32) -> Result<Vec<Move>, Failure> {
    let depth = |piece: usize| puzzle.pieces[piece].goal.map_or(0, |goal| goal.depth);
    let is_home =
        |piece: usize| puzzle.pieces[piece].goal.is_some_and(|goal| goal.anchors.has(puzzle.pieces[piece].anchor));
    let others = || (1..puzzle.pieces.len()).filter(|&piece| puzzle.pieces[piece].goal.is_some());
    let deepest_first = |mut pieces: Vec<usize>| {
        pieces.sort_by_key(|&piece| Reverse(depth(piece)));
        pieces
    };
    // A dead end fills from its far end, so all who have goals in the hero's are brought in that order, and none
    // shuts anybody in.
    if puzzle.hero_stays && depth(HERO) > 0 {
        let board = Board { exits: puzzle.open_ground, ..Board::new(puzzle) };
        let distances = board.distances(HERO, board.goal(HERO), puzzle.walls, units);
        let shares_passage = |piece: usize| {
            let nearest = puzzle.pieces[piece].goal.into_iter().flat_map(|goal| goal.anchors.iter());
            depth(piece) > 0
                && nearest.into_iter().any(|it| distances[usize::from(it)] <= depth(piece).max(depth(HERO)))
        };
        let order =
            deepest_first([HERO].into_iter().chain(others().filter(|&it| is_home(it) || shares_passage(it))).collect());
        if others().any(shares_passage)
            && let Ok(moves) = within(units, *units / 2, |units| board.bring_all(&order, is_home, units))
        {
            return Ok(moves);
        }
    }
    let order = [vec![HERO], deepest_first(others().filter(|&piece| is_home(piece)).collect())].concat();
    Board::new(puzzle).bring_all(&order, |_| puzzle.hero_stays, units)
}

/// Gives `work` a `share` of the `units`, and takes from those what it has used.
fn within<T>(units: &mut u32, share: u32, work: impl FnOnce(&mut u32) -> T) -> T {
    let mut left = share;
    let outcome = work(&mut left);
    *units -= share - left;
    outcome
}

/// A puzzle on the way to its solution.
struct Board<'a> {
    puzzle: &'a Puzzle,
    /// By piece.
    anchors: Vec<Node>,
    is_brought: Vec<bool>,
    moves: Vec<Move>,
    /// See [`Problem::exits`].
    exits: Mask,
}

impl<'a> Board<'a> {
    fn new(puzzle: &'a Puzzle) -> Board<'a> {
        let anchors = puzzle.pieces.iter().map(|piece| piece.anchor).collect();
        Board { puzzle, anchors, is_brought: vec![false; puzzle.pieces.len()], moves: Vec::new(), exits: Mask::NONE }
    }

    /// It fails if the hero cannot be brought, or a piece that `matters`.
    fn bring_all(
        mut self,
        order: &[usize],
        matters: impl Fn(usize) -> bool,
        units: &mut u32,
    ) -> Result<Vec<Move>, Failure> {
        let mut stages = 0;
        for &piece in order {
            let may_shut_in =
                !self.exits.is_empty() && self.puzzle.pieces[piece].goal.is_some_and(|goal| goal.depth > 0);
            if self.goal(piece).has(self.anchors[piece]) && !may_shut_in {
                self.is_brought[piece] = true;
            } else if piece == HERO || stages < MOST_STAGES {
                stages += 1;
                match self.bring(piece, units) {
                    Ok(()) => self.is_brought[piece] = true,
                    Err(failure) if piece == HERO || matters(piece) => return Err(failure),
                    Err(_) => {}
                }
            }
        }
        Ok(self.moves)
    }

    fn shape(&self, piece: usize) -> &'a Shape {
        &self.puzzle.shapes[self.puzzle.pieces[piece].shape]
    }

    fn body(&self, piece: usize) -> Mask {
        self.shape(piece).body(self.anchors[piece])
    }

    fn goal(&self, piece: usize) -> Mask {
        self.puzzle.pieces[piece].goal.map_or(Mask::NONE, |goal| goal.anchors)
    }

    fn distances(&self, piece: usize, goal: Mask, walls: Mask, units: &mut u32) -> Distances {
        let shape = self.shape(piece);
        *units = units.saturating_sub(shape.bodies.len() as u32 * DISTANCE_UNITS);
        shape.distances(goal, shape.anchors_clear_of(walls))
    }

    /// The tiles of a shortest way from where a piece stands to its goal, as if there were no other pieces.
    fn lane(&self, piece: usize, units: &mut u32) -> Option<Mask> {
        let (shape, distances) = (self.shape(piece), self.distances(piece, self.goal(piece), self.puzzle.walls, units));
        let distance = |anchor: Node| distances[usize::from(anchor)];
        let nearer = |&at: &Node| shape.steps[usize::from(at)].iter().find(|&to| distance(to) < distance(at));
        let start = Some(self.anchors[piece]).filter(|&start| distance(start) != UNREACHED)?;
        Some(std::iter::successors(Some(start), nearer).map(|anchor| shape.body(anchor)).collect())
    }

    /// One stage.
    fn bring(&mut self, piece: usize, units: &mut u32) -> Result<(), Failure> {
        let lane = self.lane(piece, units).ok_or(Failure::Impossible)?;
        let is_solid =
            |&other: &usize| other != piece && (self.is_brought[other] || !self.puzzle.pieces[other].is_fluid);
        let mut solids: Vec<_> = (0..self.anchors.len()).filter(is_solid).collect();
        // Pieces were gathered from the hero outwards, which breaks ties.
        let beside_lane = self.shape(piece).around(lane).iter().map(|anchor| self.shape(piece).body(anchor)).collect();
        solids.sort_by_key(|&other| (!self.body(other).overlaps(lane), !self.body(other).overlaps(beside_lane)));
        let in_lane = solids.iter().filter(|&&other| self.body(other).overlaps(lane)).count();
        let most = solids.len().min(MAX_MOVERS - 1);

        let mut failure = Failure::Impossible;
        for thawed in [0].into_iter().chain(in_lane.clamp(1, most.max(1))..=most) {
            let movers = [&[piece], &solids[..thawed]].concat();
            let may_pass = piece == HERO && movers.iter().any(|&it| !self.puzzle.pieces[it].beyond_hero.is_empty());
            for passes in [true, false].into_iter().filter(|&passes| may_pass || !passes) {
                let share = if thawed == most && !passes { *units } else { *units / 2 };
                match within(units, share, |units| self.search(&movers, &solids[thawed..], lane, passes, units)) {
                    Err(latest) => failure = latest,
                    Ok(()) => return Ok(()),
                }
            }
        }
        Err(failure)
    }

    /// Searches for a way to bring the first of `movers` to its goal, and takes it. If the hero `passes` those who come
    /// towards it, they must end behind it.
    fn search(
        &mut self,
        movers: &[usize],
        frozen: &[usize],
        lane: Mask,
        passes: bool,
        units: &mut u32,
    ) -> Result<(), Failure> {
        let walls = frozen.iter().map(|&piece| self.body(piece)).collect::<Mask>() | self.puzzle.walls;
        let others = (0..self.anchors.len()).filter(|piece| !movers.contains(piece) && !frozen.contains(piece));
        let fluid: Mask = others.map(|piece| self.anchors[piece]).collect();
        let mut problem = Problem { movers: Vec::new(), walls, fluid: None, lane, exits: self.exits };
        problem.fluid =
            self.puzzle.fluid.filter(|_| !fluid.is_empty()).map(|shape| (&self.puzzle.shapes[shape], fluid));
        for &piece in movers {
            let (anchor, Piece { beyond_hero, .. }) = (self.anchors[piece], self.puzzle.pieces[piece]);
            let goal = match piece == movers[0] || self.is_brought[piece] {
                true => Some(self.goal(piece)),
                false => Some(beyond_hero).filter(|anchors| passes && !anchors.is_empty()),
            };
            let distances = goal.map(|goal| self.distances(piece, goal, walls, units));
            if distances.is_some_and(|it| it[usize::from(anchor)] == UNREACHED) {
                return Err(Failure::Impossible);
            }
            problem.movers.push(Mover { shape: self.shape(piece), anchor, distances });
        }
        let path = search::solve(&problem, units)?;
        self.follow(&path, movers, problem.fluid.map(|(shape, tiles)| Fluid { shape, tiles }));
        Ok(())
    }

    /// Takes the steps between the positions of a search, and those that make room for them.
    fn follow(&mut self, path: &[Position], movers: &[usize], mut fluid: Option<Fluid<'_>>) {
        let stepper = |pair: &[Position]| (0..movers.len()).find(|&it| pair[0].anchors[it] != pair[1].anchors[it]);
        let step = |pair: &[Position]| stepper(pair).map(|mover| (movers[mover], pair[1].anchors[mover]));
        let steps: Vec<_> = path.windows(2).filter_map(step).collect();
        let goals: Mask = self
            .puzzle
            .pieces
            .iter()
            .filter_map(|piece| Some(piece.goal?.anchors))
            .filter(|it| it.len() == 1)
            .collect();
        for (index, (pair, &(piece, to))) in path.windows(2).zip(&steps).enumerate() {
            if let Some(fluid) = &mut fluid {
                let wanted =
                    steps[index..].iter().map(|&(piece, to)| self.shape(piece).body(to)).collect::<Mask>() | goals;
                let bodies = (self.body(piece), self.shape(piece).body(to));
                for (from, to) in fluid.make_room(bodies, (&pair[0].pools, &pair[1].pools), wanted) {
                    self.step(
                        self.anchors.iter().position(|&anchor| anchor == from).expect("a piece stands there"),
                        to,
                    );
                }
            }
            self.step(piece, to);
        }
    }

    fn step(&mut self, piece: usize, to: Node) {
        self.moves.push(Move { piece, from: std::mem::replace(&mut self.anchors[piece], to), to });
    }
}
