//! Numbers that tell whether two simulations are in step, and if not, where they part.

use std::fmt;

use throng_jobs::Executor;

use super::{FixedSettings, State};
use crate::agents::stored::{AgentSums, Contents, agent_sums, stored_teams};
use crate::base::hash;
use crate::rules::v1;

/// A part of the state that has a hash of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StatePart {
    /// What the builder fixed, the tick, the classes and the teams.
    Settings,
    /// Terrain, doors, links and dangers.
    World,
    /// The goals that have a handle.
    Goals,
    /// The published prices, and the schedule of the next.
    Prices,
    /// The limits of routing, and under [`Rules::V1`](crate::Rules::V1) its queues and pending jobs.
    Routes,
    /// Every agent, with its goal and waypoints.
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
        let agents = self.agent_sums(executor);
        let parts = std::array::from_fn(|index| match StatePart::ALL[index] {
            StatePart::Agents => agents.plain,
            part => self.part_hash(part, executor),
        });
        StateHashes { parts, agents_by_id: agents.by_id, jobs: 0 }
    }

    pub fn part_hash(&self, part: StatePart, executor: &Executor) -> u64 {
        let hashes_storage = self.settings.rules.rule_set().hashes_storage;
        match part {
            StatePart::Settings => {
                let (FixedSettings { rules, seed, swaps, when_blocked }, grid) = (self.settings, &self.world.grid);
                let fixed = (rules.number(), seed, swaps, when_blocked, grid.bounds, grid.moves);
                let navs =
                    hash::words(self.navs.class_hashes().chain(self.navs.profile_hashes().filter(|_| hashes_storage)));
                hash::encoded(&(fixed, self.tick, stored_teams(&self.crowd.teams), navs))
            }
            StatePart::World => self.world.hash(),
            StatePart::Goals if hashes_storage => self.routing.goals.storage_hash(),
            StatePart::Goals => self.routing.goals.hash(),
            StatePart::Prices => self.congestion.hash(),
            StatePart::Routes if hashes_storage => self.routing.storage_hash(&self.routing_jobs),
            StatePart::Routes => self.routing.hash(),
            StatePart::Agents => self.agent_sums(executor).plain,
            StatePart::Entities => hash::words([self.additions.entities.hash(executor), self.additions.tiers.hash()]),
            StatePart::Columns => self.additions.table.hash(executor),
        }
    }

    fn agent_sums(&self, executor: &Executor) -> AgentSums {
        if self.settings.rules.rule_set().hashes_storage {
            return agent_sums(&self.crowd, &v1::hash::Keys, executor);
        }
        agent_sums(&self.crowd, &Contents::new(&self.routing.goals, &self.navs), executor)
    }
}
