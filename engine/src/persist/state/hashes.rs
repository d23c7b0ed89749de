//! Numbers that tell whether two simulations are in step, and if not, where they part.

use std::fmt;

use throng_jobs::Executor;

use super::{FixedSettings, State};
use crate::agents::stored::{agent_sums, stored_teams};
use crate::base::hash;

/// A part of the state that has a hash of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StatePart {
    /// What the builder fixed, the tick, the classes and the teams.
    Settings,
    /// Terrain, doors, links and dangers.
    World,
    /// Goals and their handles.
    Goals,
    /// The published prices, and the schedule of the next.
    Prices,
    /// The queues and the pending jobs of routing.
    Routes,
    /// Every agent, with its waypoints.
    Agents,
    /// The entities, their grid and its tiers.
    Entities,
    /// A game's columns. Only these depend on its jobs.
    Columns,
}

impl StatePart {
    /// All parts, with causes before their usual effects.
    pub const ALL: &[StatePart] = &[
        StatePart::Settings,
        StatePart::World,
        StatePart::Goals,
        StatePart::Prices,
        StatePart::Routes,
        StatePart::Agents,
        StatePart::Entities,
        StatePart::Columns,
    ];
}

impl fmt::Display for StatePart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What a replay stores for each tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct StateHashes {
    /// By [`StatePart`].
    pub parts: [u64; StatePart::ALL.len()],
    /// The sum of each agent's hash times its id.
    pub agents_by_id: u64,
    /// The names of the game's jobs, which are no part of the state.
    pub jobs: u64,
}

impl State {
    pub fn hashes(&self, executor: &Executor) -> StateHashes {
        let agents = agent_sums(&self.crowd, executor);
        let parts = std::array::from_fn(|index| match StatePart::ALL[index] {
            StatePart::Agents => agents.plain,
            part => self.part_hash(part, executor),
        });
        StateHashes { parts, agents_by_id: agents.by_id, jobs: 0 }
    }

    pub fn part_hash(&self, part: StatePart, executor: &Executor) -> u64 {
        match part {
            StatePart::Settings => {
                let (FixedSettings { rules, seed, swaps, when_blocked }, grid) = (self.settings, &self.world.grid);
                let fixed = (rules.number(), seed, swaps, when_blocked, grid.bounds, grid.moves);
                hash::encoded(&(fixed, self.tick, stored_teams(&self.crowd.teams), self.navs.hash()))
            }
            StatePart::World => self.world.hash(),
            StatePart::Goals => self.routing.goals.hash(),
            StatePart::Prices => self.congestion.hash(),
            StatePart::Routes => self.routing.hash(&self.routing_jobs),
            StatePart::Agents => agent_sums(&self.crowd, executor).plain,
            StatePart::Entities => hash::words([self.additions.entities.hash(executor), self.additions.tiers.hash()]),
            StatePart::Columns => self.additions.table.hash(executor),
        }
    }
}
