//! Holds the solver to a breadth-first search over the positions of all pieces, on small random puzzles.

use std::collections::{HashSet, VecDeque};

use super::mask::{Mask, Node};
use super::puzzle::{Move, Piece, PieceGoal, Puzzle, Shape};
use super::stages;
use crate::base::hash;

const WIDTH: i32 = 5;
const HEIGHT: i32 = 3;

fn shape(floor: Mask, size: i32) -> Shape {
    let node =
        |x: i32, y: i32| ((0..WIDTH).contains(&x) && (0..HEIGHT).contains(&y)).then_some((y * WIDTH + x) as Node);
    let body = |x: i32, y: i32| -> Option<Mask> {
        (0..size * size).map(|it| node(x + it % size, y + it / size).filter(|&it| floor.has(it))).collect()
    };
    let anchors = || (0..WIDTH * HEIGHT).map(|it| (it % WIDTH, it / WIDTH));
    let steps = |(x, y): (i32, i32)| {
        let beside = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].into_iter();
        beside
            .filter(|&(to_x, to_y)| body(x, y).and(body(to_x, to_y)).is_some())
            .filter_map(|(x, y)| node(x, y))
            .collect()
    };
    Shape {
        bodies: anchors().map(|(x, y)| body(x, y).unwrap_or_default()).collect(),
        steps: anchors().map(steps).collect(),
    }
}

/// Up to five pieces, one of which may be large. Some stand on goals of their own, and must end there.
fn random_puzzle(seed: u64) -> Option<Puzzle> {
    let mut draws = 0..;
    let mut below = |bound: u64| hash::words([seed, draws.next().unwrap()]) % bound;
    let floor: Mask = (0..(WIDTH * HEIGHT) as Node).filter(|_| below(4) != 0).collect();
    let (shapes, large) = (vec![shape(floor, 1), shape(floor, 2)], below(8));
    let (mut pieces, mut covered) = (Vec::new(), Mask::NONE);
    for index in 0..2 + below(4) {
        let shape = usize::from(index == large);
        let mut pick = |among: Mask| among.iter().nth(below(among.len().max(1).into()) as usize);
        let anchor = pick(shapes[shape].anchors_clear_of(covered))?;
        covered |= shapes[shape].body(anchor);
        let goal = match index {
            0 => Some(pick(shapes[shape].anchors_clear_of(Mask::NONE) - Mask::only(anchor))?),
            _ => (below(2) == 0).then_some(anchor),
        };
        let goal = goal.map(|goal| PieceGoal { anchors: Mask::only(goal), depth: 0 });
        pieces.push(Piece { shape, anchor, is_fluid: shape == 0, goal, beyond_hero: Mask::NONE });
    }
    Some(Puzzle { shapes, fluid: Some(0), pieces, walls: Mask::NONE, open_ground: Mask::NONE, hero_stays: true })
}

fn legal_moves(puzzle: &Puzzle, anchors: &[Node]) -> Vec<Move> {
    let shape = |piece: usize| &puzzle.shapes[puzzle.pieces[piece].shape];
    let moves_of = |(piece, &from): (usize, &Node)| {
        let others: Mask = (0..anchors.len()).filter(|&it| it != piece).map(|it| shape(it).body(anchors[it])).collect();
        let ends =
            shape(piece).steps[usize::from(from)].iter().filter(move |&to| !shape(piece).body(to).overlaps(others));
        ends.map(move |to| Move { piece, from, to })
    };
    anchors.iter().enumerate().flat_map(moves_of).collect()
}

fn is_solved(puzzle: &Puzzle, anchors: &[Node]) -> bool {
    puzzle.pieces.iter().zip(anchors).all(|(piece, &anchor)| piece.goal.is_none_or(|goal| goal.anchors.has(anchor)))
}

fn is_solvable(puzzle: &Puzzle, start: Vec<Node>) -> bool {
    let (mut seen, mut queue) = (HashSet::from([start.clone()]), VecDeque::from([start]));
    while let Some(anchors) = queue.pop_front() {
        if is_solved(puzzle, &anchors) {
            return true;
        }
        for Move { piece, to, .. } in legal_moves(puzzle, &anchors) {
            let mut next = anchors.clone();
            next[piece] = to;
            queue.extend(seen.insert(next.clone()).then_some(next));
        }
    }
    false
}

#[test]
fn a_plan_is_legal_and_is_found_whenever_there_is_one() {
    let mut counts = [0; 2];
    for (seed, puzzle) in (0..300).filter_map(|seed| Some((seed, random_puzzle(seed)?))) {
        let mut anchors: Vec<Node> = puzzle.pieces.iter().map(|piece| piece.anchor).collect();
        let plan = stages::solve(&puzzle, &mut { u32::MAX });
        assert_eq!(plan.is_ok(), is_solvable(&puzzle, anchors.clone()), "seed {seed}");
        counts[usize::from(plan.is_ok())] += 1;
        for step in plan.iter().flatten() {
            assert!(legal_moves(&puzzle, &anchors).contains(step), "seed {seed}: {step:?}");
            anchors[step.piece] = step.to;
        }
        assert!(plan.is_err() || is_solved(&puzzle, &anchors), "seed {seed}");
    }
    assert!(counts.iter().all(|&count| count > 50), "the puzzles are one-sided: {counts:?}");
}
