//! Numbers that tell whether two simulations are in step, and if not, where they part.

use std::fmt;

use multiversion::multiversion;
use throng_jobs::Executor;

use super::{Settings, State};
use crate::AgentId;
use crate::agents::store::{AgentColumns, AgentRecord};
use crate::base::cow::Key;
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
pub(crate) struct Hashes {
    /// By [`StatePart`].
    pub parts: [u64; StatePart::ALL.len()],
    /// The sum of each agent's hash times its id.
    pub agents_by_id: u64,
    /// The names of the game's jobs, which are no part of the state.
    pub jobs: u64,
}

impl State {
    pub fn hashes(&self, executor: &Executor) -> Hashes {
        let agents = self.agent_sums(executor);
        let parts = std::array::from_fn(|index| match StatePart::ALL[index] {
            StatePart::Agents => agents.plain,
            part => self.part_hash(part, executor),
        });
        Hashes { parts, agents_by_id: agents.by_id, jobs: 0 }
    }

    pub fn part_hash(&self, part: StatePart, executor: &Executor) -> u64 {
        match part {
            StatePart::Settings => {
                let (Settings { rules, seed, swaps, when_blocked }, grid) = (self.settings, &self.world.grid);
                let fixed = (rules.number(), seed, swaps, when_blocked, grid.bounds, grid.moves);
                hash::encoded(&(fixed, self.tick, &*self.crowd.teams, self.navs.hash()))
            }
            StatePart::World => self.world.hash(),
            StatePart::Goals => self.routing.goals.hash(),
            StatePart::Prices => self.congestion.hash(),
            StatePart::Routes => self.routing.hash(&self.routing_jobs),
            StatePart::Agents => self.agent_sums(executor).plain,
            StatePart::Entities => hash::words([self.additions.entities.hash(executor), self.additions.tiers.hash()]),
            StatePart::Columns => self.additions.table.hash(),
        }
    }

    fn agent_sums(&self, executor: &Executor) -> Sums {
        let crowd = &self.crowd;
        let on_board = executor.map(crowd.arena.clusters.len(), |index| cluster_sums(&crowd.arena.clusters[index]));
        let parked = crowd.parked.unordered().map(|(&id, record)| Sums::of(id, !record.hash()));
        let waypoints = crowd.itineraries.unordered().map(|(&id, itinerary)| Sums::of(id, itinerary.hash(id)));
        let whole = Sums { plain: hash::encoded(&(crowd.next_id, crowd.is_mixed)), by_id: 0 };
        on_board.into_iter().chain(parked).chain(waypoints).fold(whole, Sums::plus)
    }

    /// The hash of all that belongs to one agent, if it exists.
    pub fn agent_hash(&self, id: AgentId) -> Option<(bool, u64, Option<u64>)> {
        let waypoints = self.crowd.itineraries.get(&id).map(|itinerary| itinerary.hash(id));
        Some((self.crowd.parked.contains_key(&id), self.crowd.get(id).ok()?.hash(), waypoints))
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    plain: u64,
    by_id: u64,
}

impl Sums {
    #[inline(always)]
    fn of(id: AgentId, hash: u64) -> Sums {
        Sums { plain: hash, by_id: hash.wrapping_mul(id.0.into()) }
    }

    #[inline(always)]
    fn plus(self, other: Sums) -> Sums {
        Sums { plain: self.plain.wrapping_add(other.plain), by_id: self.by_id.wrapping_add(other.by_id) }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn cluster_sums(agents: &AgentColumns) -> Sums {
    let mut digests = [0; crate::base::simd::LANES];
    for (lane, digest) in digests.iter_mut().enumerate() {
        *digest = agents.get(lane).digest();
    }
    let lanes = agents.id[..agents.len].iter().zip(digests);
    lanes.fold(Sums::default(), |sums, (&id, digest)| sums.plus(Sums::of(id, hash::mix(digest))))
}

impl AgentRecord {
    fn hash(&self) -> u64 {
        hash::mix(self.digest())
    }

    /// The products of pairs of words, as in the NH hash of Black, Halevi, Krawczyk, Krovetz and Rogaway. It suits vector lanes.
    #[inline(always)]
    fn digest(&self) -> u64 {
        let product = |pair: u64, a: u32, b: u32| {
            let key = hash::mix(pair);
            u64::from(a.wrapping_add(key as u32)) * u64::from(b.wrapping_add((key >> 32) as u32))
        };
        let flags = u32::from(self.status as u8)
            | u32::from(self.flags.bits()) << 8
            | u32::from(self.way as u8) << 16
            | u32::from(self.priority) << 24;
        product(0, self.id.0, self.tile_index.0)
            .wrapping_add(product(1, self.previous.0, flags))
            .wrapping_add(product(2, self.speed.0.0, self.pace.0))
            .wrapping_add(product(3, self.due.0 as u32, (self.due.0 >> 32) as u32))
            .wrapping_add(product(4, self.since, self.moved_at))
            .wrapping_add(product(5, self.exit_portal.bits(), u32::from(self.stalled) << 8 | u32::from(self.heading.0)))
            .wrapping_add(product(6, self.nav.index() as u32, Key::number(self.goal)))
            .wrapping_add(product(7, Key::number(self.wish), Key::number(self.route)))
    }
}
