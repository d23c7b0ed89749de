//! The baseline for speed and flow: textbook PIBT (Okumura et al. 2022) on one thread, with four moves and one exact
//! distance table for each goal. Only [`PibtCrowd::step`] is timed, so the building of tables is free.

mod grid;

use std::collections::HashMap;
use std::{io, panic, thread};

pub use grid::PaddedGrid;

use throng_primitives::random::Lcg;

const NONE: u32 = u32::MAX;

/// Agents that stand on a tile of every goal would have nowhere to go next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the textbook baseline needs two or more goals, with no tile that lies in all of them")]
pub struct TooFewGoals;

#[derive(Debug)]
struct PibtAgent {
    at: usize,
    next: Option<usize>,
    table: usize,
    waited: u32,
}

/// Agents on their way. Tiles are the numbers of a [`PaddedGrid`], and a goal is a list of them.
#[derive(Debug)]
pub struct PibtCrowd {
    grid: PaddedGrid,
    goals: Vec<Vec<usize>>,
    table_of_goal: HashMap<usize, usize>,
    tables: Vec<Vec<u32>>,
    agents: Vec<PibtAgent>,
    order: Vec<u32>,
    holder: Vec<u32>,
    claimed: Vec<bool>,
    random: Lcg,
}

impl PibtCrowd {
    /// Each agent has the goal with its own index.
    pub fn with_own_goals(grid: PaddedGrid, starts: &[usize], goals: Vec<Vec<usize>>, random: Lcg) -> PibtCrowd {
        PibtCrowd::new(grid, starts, goals, random, |_, i| i)
    }

    /// Each agent draws one of the goals, and can be [sent on](Self::retarget) to others.
    pub fn roaming(
        grid: PaddedGrid,
        starts: &[usize],
        goals: Vec<Vec<usize>>,
        random: Lcg,
    ) -> Result<PibtCrowd, TooFewGoals> {
        let is_in_all = |tile| goals[1..].iter().all(|goal| goal.contains(tile));
        if goals.len() < 2 || goals[0].iter().any(is_in_all) {
            return Err(TooFewGoals);
        }
        Ok(PibtCrowd::new(grid, starts, goals, random, |crowd, _| crowd.random.below(crowd.goals.len())))
    }

    fn new(
        grid: PaddedGrid,
        starts: &[usize],
        goals: Vec<Vec<usize>>,
        random: Lcg,
        first_goal: impl Fn(&mut PibtCrowd, usize) -> usize,
    ) -> PibtCrowd {
        let (holder, claimed) = (vec![NONE; grid.open.len()], vec![false; grid.open.len()]);
        let mut crowd = PibtCrowd {
            grid,
            goals,
            table_of_goal: HashMap::new(),
            tables: Vec::new(),
            agents: Vec::new(),
            order: (0..starts.len() as u32).collect(),
            holder,
            claimed,
            random,
        };
        for (i, &at) in starts.iter().enumerate() {
            let goal = first_goal(&mut crowd, i);
            let table = crowd.table_for(goal);
            crowd.holder[at] = i as u32;
            crowd.agents.push(PibtAgent { at, next: None, table, waited: 0 });
        }
        crowd
    }

    /// Advances one tick and returns the agents that moved. A large crowd needs [`on_deep_stack`].
    pub fn step(&mut self) -> Vec<usize> {
        let mut order = std::mem::take(&mut self.order);
        order.sort_unstable_by_key(|&i| (!self.agents[i as usize].waited, i));
        for &i in &order {
            if self.agents[i as usize].next.is_none() {
                self.claim(i as usize);
            }
        }
        self.order = order;
        self.agents.iter().for_each(|a| self.holder[a.at] = NONE);
        let mut moved = Vec::new();
        for (i, agent) in self.agents.iter_mut().enumerate() {
            let next = agent.next.take().expect("every agent has claimed a tile");
            if next != agent.at {
                moved.push(i);
            }
            (agent.at, self.holder[next], self.claimed[next]) = (next, i as u32, false);
            agent.waited = if self.tables[agent.table][next] == 0 { 0 } else { agent.waited + 1 };
        }
        moved
    }

    /// Gives each agent of a roaming crowd that has arrived another goal at random. Returns how many had.
    pub fn retarget(&mut self) -> usize {
        let there: Vec<usize> = (0..self.agents.len()).filter(|&i| self.has_arrived(i)).collect();
        for &i in &there {
            while self.has_arrived(i) {
                let goal = self.random.below(self.goals.len());
                self.agents[i].table = self.table_for(goal);
            }
        }
        there.len()
    }

    /// Whether an agent stands on its goal.
    pub fn has_arrived(&self, agent: usize) -> bool {
        self.tables[self.agents[agent].table][self.agents[agent].at] == 0
    }

    /// Where an agent stands.
    pub fn position(&self, agent: usize) -> throng::Tile {
        self.grid.tile(self.agents[agent].at)
    }

    fn table_for(&mut self, goal: usize) -> usize {
        *self.table_of_goal.entry(goal).or_insert_with(|| {
            self.tables.push(self.grid.distances(&self.goals[goal]));
            self.tables.len() - 1
        })
    }

    /// Claims a tile for agent `i`, pushing whoever stands there. False if it has to stay.
    fn claim(&mut self, i: usize) -> bool {
        let PibtAgent { at, table, .. } = self.agents[i];
        let [a, b, c, d] = self.grid.around(at);
        let mut options = [a, b, c, d, at].map(|t| (self.tables[table][t], self.random.below(256), t));
        options.sort_unstable();
        for (distance, _, tile) in options {
            if distance == NONE || self.claimed[tile] {
                continue;
            }
            let other = Some(self.holder[tile] as usize).filter(|&o| o != NONE as usize && o != i);
            if other.is_some_and(|o| self.agents[o].next == Some(at)) {
                continue;
            }
            self.claimed[tile] = true;
            self.agents[i].next = Some(tile);
            if other.is_none_or(|o| self.agents[o].next.is_some() || self.claim(o)) {
                return true;
            }
        }
        self.claimed[at] = true;
        self.agents[i].next = Some(at);
        false
    }
}

/// Runs `work` on a thread with room for a push chain as long as the crowd.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work)?;
        Ok(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use throng::Rect;

    use super::*;

    fn room() -> PaddedGrid {
        PaddedGrid::new(12, 12, |tile| tile.x != 6 || tile.y % 4 == 0)
    }

    #[test]
    fn a_roaming_crowd_keeps_the_rules_and_arrives() {
        let grid = room();
        let starts = grid.floors(Rect::new((0, 0), (11, 3)));
        let goals = [0, 11].map(|x| grid.floors(Rect::new((x, 0), (x, 11))));
        let (mut crowd, mut arrivals) = (PibtCrowd::roaming(grid, &starts, goals.into(), Lcg::new(1)).unwrap(), 0);
        for _ in 0..200 {
            let before: Vec<_> = (0..starts.len()).map(|agent| crowd.position(agent)).collect();
            crowd.step();
            arrivals += crowd.retarget();
            let steps: HashSet<_> = (0..starts.len()).map(|agent| (before[agent], crowd.position(agent))).collect();
            assert_eq!(steps.iter().map(|&(_, to)| to).collect::<HashSet<_>>().len(), starts.len());
            for &(from, to) in steps.iter().filter(|(from, to)| from != to) {
                assert_eq!(from.x.abs_diff(to.x) + from.y.abs_diff(to.y), 1);
                assert!(crowd.grid.open[crowd.grid.number(to)] && !steps.contains(&(to, from)));
            }
        }
        assert!(arrivals > 2 * starts.len(), "{arrivals}");
    }

    #[test]
    fn goals_that_leave_nowhere_to_go_are_refused() {
        for goals in [vec![], vec![vec![15]], vec![vec![15, 16], vec![16, 17]]] {
            assert_eq!(PibtCrowd::roaming(room(), &[15], goals, Lcg::new(1)).unwrap_err(), TooFewGoals);
        }
    }
}
