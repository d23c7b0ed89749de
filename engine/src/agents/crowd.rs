//! All agents, on the board or parked, with what follows from their states.
//!
//! Only the life cycle changes an agent's state. Movement changes its position, and the re-sort its slot.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use throng_jobs::Executor;

use super::description::{Hostility, Pace, Teams};
use super::knots::Knots;
use super::legs::Leg;
use super::marches::Marches;
use super::occupancy::{AgentObstacle, ObstacleKind, Obstacles};
use super::placement::VacancyCache;
use super::store::{AgentRecord, Arena};
use crate::base::cow::{Shared, SharedMap};
use crate::base::grid::{BitRows, Grid, body_bounds};
use crate::routing::GoalKey;
use crate::{AgentId, Error, Rect, Status, Team};

/// Every agent.
#[derive(Debug)]
pub(crate) struct Crowd {
    /// Those on the board.
    pub arena: Arena,
    /// Those off it, each in the state that it will go on from when it is placed.
    pub parked: SharedMap<AgentId, AgentRecord>,
    pub next_id: u32,
    pub teams: Shared<Teams>,
    pub hostility: Shared<Hostility>,
    /// False only if everybody may push everybody, and all keep one pace. It never becomes false again.
    pub is_mixed: bool,
    /// The pace of the first agent that was ever on the board. Any other makes the crowd mixed.
    pub(super) first_pace: Option<Pace>,
    /// Only for agents that have some.
    pub(super) waypoints: SharedMap<AgentId, Waypoints>,
    pub(super) obstacles: Obstacles,
    /// The agents whose route the next tick must find or check. It may name one twice, or one that has left since.
    pub(super) assignment_queue: Vec<AgentId>,
    /// False only if no route approaches an unreachable goal. Any edit may change where such a route should end.
    pub(super) has_approaches: bool,
    /// False only if no member of a group is on its way to its place.
    pub(super) has_travelling_groups: bool,
    pub(super) marches: Shared<Marches>,
    /// Oldest first.
    pub(super) legs: Shared<Vec<Leg>>,
    /// False only if no agent on the board has an attack.
    pub has_fighters: bool,
    pub knots: Knots,
    /// No part of the state: it speeds up one spawn after another.
    pub(super) vacancies: VacancyCache,
}

/// The goals that an agent has after its present one. It holds a reference to each.
#[derive(Clone, Debug, Default)]
pub(super) struct Waypoints {
    pub goals: VecDeque<GoalKey>,
    /// Whether each goal that is reached goes to the end of the queue, as on a patrol.
    pub is_loop: bool,
}

impl Crowd {
    pub fn new(grid: &Grid) -> Crowd {
        Crowd {
            arena: Arena::new(grid),
            parked: SharedMap::default(),
            next_id: 0,
            teams: Shared::default(),
            hostility: Shared::default(),
            is_mixed: false,
            first_pace: None,
            waypoints: SharedMap::default(),
            obstacles: Obstacles::default(),
            assignment_queue: Vec::new(),
            has_approaches: false,
            has_travelling_groups: false,
            marches: Shared::default(),
            legs: Shared::default(),
            has_fighters: false,
            knots: Knots::default(),
            vacancies: VacancyCache::default(),
        }
    }

    /// Allocates only where this crowd has less room than the other uses.
    pub fn copy_from(&mut self, other: &Crowd, executor: &Executor) {
        let Crowd {
            arena,
            parked,
            next_id,
            teams,
            hostility,
            is_mixed,
            first_pace,
            waypoints,
            obstacles,
            assignment_queue,
            has_approaches,
            has_travelling_groups,
            marches,
            legs,
            has_fighters,
            knots,
            vacancies: _,
        } = other;
        self.arena.copy_from(arena, executor);
        self.parked = parked.clone();
        self.next_id = *next_id;
        self.teams = teams.clone();
        self.is_mixed = *is_mixed;
        self.first_pace = *first_pace;
        self.waypoints = waypoints.clone();
        self.obstacles = obstacles.clone();
        self.assignment_queue.clone_from(assignment_queue);
        self.has_approaches = *has_approaches;
        self.has_travelling_groups = *has_travelling_groups;
        (self.marches, self.legs) = (marches.clone(), legs.clone());
        (self.hostility, self.has_fighters) = (hostility.clone(), *has_fighters);
        self.knots.clone_from(knots);
        self.vacancies.clear();
    }

    /// Drops what is cached about where agents are. This must precede a tick.
    pub fn clear_position_caches(&mut self) {
        self.vacancies.clear();
        self.arena.flyers.clear_position_caches();
    }

    /// Drops what is cached about the terrain. This must follow an edit.
    pub fn forget_terrain(&mut self) {
        self.vacancies.clear();
    }

    /// Every agent on the board or off it, in order.
    pub fn ids(&self) -> Vec<AgentId> {
        let on_board = self.arena.records().map(|record| record.id);
        let mut ids: Vec<_> = on_board.chain(self.parked.unordered().map(|(&id, _)| id)).collect();
        ids.sort_unstable();
        ids
    }

    /// Every agent on the board or off it, in any order.
    pub(super) fn records(&self) -> impl Iterator<Item = AgentRecord> {
        self.arena.records().chain(self.parked.unordered().map(|(_, record)| *record))
    }

    /// Replaces an agent's record, and leaves all that follows from it as it is.
    pub(super) fn overwrite(&mut self, record: &AgentRecord) {
        match self.arena.slot(record.id) {
            Some(slot) => self.arena.set(slot, record),
            None => drop(self.parked.insert(record.id, *record)),
        }
    }

    /// An agent on the board or off it.
    pub fn get(&self, id: AgentId) -> Result<AgentRecord, Error> {
        let on_board = self.arena.slot(id).map(|slot| self.arena.get(slot));
        on_board.or_else(|| self.parked.get(&id).copied()).ok_or(Error::UnknownAgent(id))
    }

    /// Whether an agent on the board has no route, as after a new order.
    pub fn awaits_route(&self, id: AgentId) -> bool {
        self.arena.slot(id).is_some_and(|slot| self.arena.clusters[slot.cluster()].route(slot.lane()).is_none())
    }

    pub fn contains(&self, id: AgentId) -> bool {
        self.arena.slot(id).is_some() || self.parked.contains_key(&id)
    }

    pub fn on_board(&self, id: AgentId) -> Result<AgentRecord, Error> {
        if self.parked.contains_key(&id) { Err(Error::Parked(id)) } else { self.get(id) }
    }

    /// Refuses an agent that does not exist, or is named twice.
    pub(super) fn check_distinct(&self, ids: &[AgentId]) -> Result<(), Error> {
        let mut named = FxHashSet::default();
        ids.iter().try_for_each(|&id| self.get(id).and(named.insert(id).then_some(()).ok_or(Error::RepeatedAgent(id))))
    }

    pub fn status(&self, id: AgentId) -> Result<Status, Error> {
        self.get(id).map(|record| if self.arena.slot(id).is_some() { record.status() } else { Status::Parked })
    }

    /// The tiles that an agent covers.
    pub fn body(&self, id: AgentId) -> Result<Rect, Error> {
        self.on_board(id).map(|record| body_bounds(record.tile, record.size))
    }

    /// The tiles of a chunk on which agents bar `team`, if there are any.
    pub fn barring(&self, chunk: usize, team: Team) -> Option<BitRows> {
        self.obstacles.barring(chunk, team, &self.teams)
    }

    /// Whether the next tick has routes to assign.
    pub fn awaits_routes(&self) -> bool {
        !self.assignment_queue.is_empty()
    }
}

/// What an agent on the board is to others' routes, unless it flies or is going to move on.
#[inline]
pub(super) fn obstacle_of(record: &AgentRecord) -> Option<AgentObstacle> {
    let (flags, status) = (record.flags(), record.status());
    let is_about_to_return = status == Status::Arrived && !flags.is_settled();
    let kind = match status {
        // A front changes in every tick, and routes that went round it would have to be made again as often.
        _ if flags.flies() || status == Status::Engaged => return None,
        Status::Holding => ObstacleKind::Holding,
        // One that awaits its route does not walk yet, but is about to.
        _ if !flags.walks() && status != Status::Moving && !is_about_to_return => ObstacleKind::Resting(record.team),
        _ if flags.is_stuck() => ObstacleKind::Stuck(record.team),
        _ => return None,
    };
    Some(AgentObstacle { kind, anchor: record.tile_index, size: record.size })
}
