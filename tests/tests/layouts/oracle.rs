//! Worlds so small that a search over all joint positions says whether they can be solved.

use std::collections::VecDeque;

use throng::Tile;
use throng_tests::case::{Case, CaseAgent, tile};
use throng_tests::dice::Dice;

use crate::layout::{Layout, anywhere, body, plan, send};

const MOST_FLOOR_TILES: usize = 20;

/// Two to four friends, of which some are idle and some large, on a few tiles that may have a link.
pub fn whatever_brute_force_solves(dice: &mut Dice) -> Layout {
    let mut layout = std::iter::repeat_with(|| try_world(dice)).flatten().next().unwrap();
    layout.is_solvable = can_be_solved(&layout.case, &Vec::from_iter(layout.floor()));
    layout
}

fn try_world(dice: &mut Dice) -> Option<Layout> {
    let (width, height, wall_percent) = (dice.within(3..9), dice.within(2..6), dice.pick(&[10, 25, 25, 40]));
    let mut layout = Layout::on([&plan(width, height, |_, _| !dice.percent(wall_percent))]);
    let (floor, large_percent) = (layout.floor(), dice.pick(&[0, 0, 40]));
    let sizes: Vec<_> = (0..dice.within(2..5)).map(|_| if dice.percent(large_percent) { 2 } else { 1 }).collect();
    if !(sizes.len() + 1..=MOST_FLOOR_TILES).contains(&floor.len()) {
        return None;
    }
    let (starts, goals) = (layout.try_scatter(dice, &sizes, anywhere)?, layout.try_scatter(dice, &sizes, anywhere)?);
    let agents = layout.add_at(&starts, &sizes);
    send(agents, &goals);
    agents[1..].iter_mut().for_each(|agent| _ = agent.goal.take_if(|_| dice.percent(30)));
    if dice.percent(25) {
        let ends = dice.sample(&floor, 2);
        layout.ladder(ends[0], ends[1]);
    }
    layout.case.moves = dice.pick(&[4, 8]);
    Some(layout)
}

/// Where one agent can stand and step, others aside. A tile is its index in the list of the floor's.
struct Mobility {
    /// By anchor, a bit for each tile that the body covers, or none if it does not fit.
    covers: Vec<Option<u32>>,
    /// By anchor, those that it can step to.
    steps: Vec<Vec<usize>>,
}

impl Mobility {
    fn new(case: &Case, agent: &CaseAgent, floor: &[Tile]) -> Mobility {
        let covers = |at| body(at, agent.side()).map(|tile| Some(1 << floor.binary_search(&tile).ok()?)).sum();
        let fits = |at: Tile| Option::<u32>::is_some(&covers(at));
        let is_step = |from: Tile, to: Tile| match ((to.x - from.x).abs(), (to.y - from.y).abs()) {
            _ if case.link.iter().any(|link| (tile(&link.from), tile(&link.to)) == (from, to)) => true,
            (0, 1) | (1, 0) => true,
            (1, 1) => case.moves == 8 && fits(Tile { x: to.x, ..from }) && fits(Tile { y: to.y, ..from }),
            _ => false,
        };
        let steps = |&from: &Tile| (0..floor.len()).filter(|&to| fits(floor[to]) && is_step(from, floor[to])).collect();
        Mobility { covers: floor.iter().copied().map(covers).collect(), steps: floor.iter().map(steps).collect() }
    }
}

/// Whether all can stand on their goals at once, by a breadth-first search in which one agent steps at a time.
fn can_be_solved(case: &Case, floor: &[Tile]) -> bool {
    let index = |place: &[i32]| floor.binary_search(&tile(place)).unwrap();
    let agents: Vec<_> = case.agent.iter().map(|agent| Mobility::new(case, agent, floor)).collect();
    let goals: Vec<_> = case.agent.iter().map(|agent| agent.goal.as_deref().map(index)).collect();
    // A joint position is a number with a digit for each agent.
    let weights: Vec<_> = (0..=agents.len() as u32).map(|digit| floor.len().pow(digit)).collect();
    let start: usize = case.agent.iter().zip(&weights).map(|(agent, weight)| index(&agent.at) * weight).sum();
    let (mut seen, mut queue) = (vec![false; weights[agents.len()]], VecDeque::from([start]));
    while let Some(joint) = queue.pop_front() {
        let at = |agent: usize| joint / weights[agent] % floor.len();
        if (0..agents.len()).all(|agent| goals[agent].is_none_or(|goal| goal == at(agent))) {
            return true;
        }
        let covers = |agent: usize, anchor: usize| agents[agent].covers[anchor].unwrap();
        let occupied: u32 = (0..agents.len()).map(|agent| covers(agent, at(agent))).sum();
        for (agent, from) in (0..agents.len()).map(|agent| (agent, at(agent))) {
            let others = occupied - covers(agent, from);
            for &to in agents[agent].steps[from].iter().filter(|&&to| covers(agent, to) & others == 0) {
                let next = joint - from * weights[agent] + to * weights[agent];
                queue.extend((!std::mem::replace(&mut seen[next], true)).then_some(next));
            }
        }
    }
    false
}

#[test]
fn the_search_knows_where_two_can_pass() {
    let can_swap_ends = |rows, size, moves, has_link| {
        let (mut layout, ends) = (Layout::on([rows]), [Tile::new(0, 0, 0), Tile::new(5 - size, 0, 0)]);
        send(layout.add_at(&ends, &[size; 2]), &[ends[1], ends[0]]);
        layout.case.moves = moves;
        if has_link {
            layout.ladder(ends[0], ends[1]);
        }
        can_be_solved(&layout.case, &Vec::from_iter(layout.floor()))
    };
    assert!(!can_swap_ends(".....", 1, 8, false));
    assert!(can_swap_ends(".....", 1, 4, true));
    assert!(can_swap_ends("..... ##.##", 1, 4, false));
    assert!(!can_swap_ends("..#.. ##.##", 1, 8, false));
    assert!(!can_swap_ends("..... ..... .....", 2, 8, false));
    assert!(can_swap_ends("..... ..... ..... .....", 2, 4, false));
}
