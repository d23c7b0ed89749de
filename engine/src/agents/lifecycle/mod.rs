//! The life of an agent, from its spawn and its orders to its arrival.
//!
//! Movement changes where agents are, in parallel. Everything else about them changes here, one agent at a time in the
//! order of their ids, and through [`Lifecycle::change`], which keeps all that is derived from an agent in step with it.

mod assignment;
mod change;
mod commands;
mod eviction;
mod group;
mod itinerary;
mod notices;
mod places;
mod presence;
mod saved;
mod seating;
mod seeker;
mod trades;
mod vacancies;

use rustc_hash::FxHashSet;
use throng_jobs::Executor;

pub(crate) use assignment::{assign_routes, review_agents, update_views_and_goals};
pub(crate) use change::Lifecycle;
use itinerary::Itinerary;
pub(crate) use notices::{Notice, apply_outcomes};
use vacancies::Vacancies;

use crate::agents::description::{Pace, Teams};
use crate::agents::occupancy::Obstacles;
use crate::agents::store::{AgentRecord, Arena};
use crate::base::cow::{Shared, SharedMap};
use crate::base::grid::{BitRows, Grid, body_bounds};
use crate::sync::delta::Presence;
use crate::{AgentId, Error, Rect, Status, Team};

/// Every agent.
#[derive(Debug)]
pub(crate) struct Crowd {
    pub arena: Arena,
    pub teams: Shared<Teams>,
    /// False only if everybody may push everybody, and all keep one pace.
    pub is_mixed: bool,
    /// That of the first agent ever.
    first_pace: Option<Pace>,
    pub next_id: u32,
    /// Each with the status that it will have when it is placed.
    pub parked: SharedMap<AgentId, AgentRecord>,
    pub itineraries: SharedMap<AgentId, Itinerary>,
    obstacles: Obstacles,
    /// Agents whose route the next tick must find.
    pending: Vec<AgentId>,
    /// Whether a route that approaches an unreachable goal may be in use.
    has_approaches: bool,
    /// False only if no member of a group is on its way.
    has_marchers: bool,
    /// No part of the state: it speeds up one spawn after another.
    vacancies: Vacancies,
}

impl Crowd {
    pub fn new(grid: &Grid) -> Crowd {
        let (teams, is_mixed, next_id, parked, itineraries, obstacles, pending, has_approaches) = Default::default();
        Crowd {
            arena: Arena::new(grid),
            teams,
            is_mixed,
            next_id,
            parked,
            itineraries,
            obstacles,
            pending,
            has_approaches,
            first_pace: None,
            has_marchers: false,
            vacancies: Vacancies::default(),
        }
    }

    pub fn copy_from(&mut self, other: &Crowd, executor: &Executor) {
        let Crowd {
            arena,
            teams,
            is_mixed,
            next_id,
            parked,
            itineraries,
            obstacles,
            pending,
            has_approaches,
            has_marchers,
            first_pace,
            vacancies: _,
        } = other;
        self.vacancies.forget();
        self.first_pace = *first_pace;
        self.arena.copy_from(arena, executor);
        self.pending.clone_from(pending);
        (self.teams, self.parked) = (teams.clone(), parked.clone());
        (self.itineraries, self.obstacles) = (itineraries.clone(), obstacles.clone());
        (self.next_id, self.is_mixed, self.has_approaches, self.has_marchers) =
            (*next_id, *is_mixed, *has_approaches, *has_marchers);
    }

    /// Must precede a tick.
    pub fn forget_places(&mut self) {
        self.vacancies.forget();
        self.arena.flyers.forget_places();
    }

    /// Must follow an edit.
    pub fn forget_terrain(&mut self) {
        self.vacancies.forget();
    }

    /// Every agent on the board or off it, in order.
    pub fn ids(&self) -> Vec<AgentId> {
        let on_board = self.arena.records().map(|record| record.id);
        let mut ids: Vec<_> = on_board.chain(self.parked.unordered().map(|(&id, _)| id)).collect();
        ids.sort_unstable();
        ids
    }

    /// An agent on the board or off it.
    pub fn get(&self, id: AgentId) -> Result<AgentRecord, Error> {
        let on_board = self.arena.slot(id).map(|slot| self.arena.get(slot));
        on_board.or_else(|| self.parked.get(&id).copied()).ok_or(Error::UnknownAgent(id))
    }

    pub fn contains(&self, id: AgentId) -> bool {
        self.arena.slot(id).is_some() || self.parked.contains_key(&id)
    }

    pub fn on_board(&self, id: AgentId) -> Result<AgentRecord, Error> {
        if self.parked.contains_key(&id) { Err(Error::Parked(id)) } else { self.get(id) }
    }

    fn presence(&self, id: AgentId) -> Presence {
        match self.arena.slot(id) {
            Some(slot) => Presence::At(self.arena.clusters[slot.cluster()].tile[slot.lane()]),
            None if self.parked.contains_key(&id) => Presence::Parked,
            None => Presence::Absent,
        }
    }

    /// Refuses an agent that does not exist, or is named twice.
    fn check_distinct(&self, ids: &[AgentId]) -> Result<(), Error> {
        let mut named = FxHashSet::default();
        ids.iter().try_for_each(|&id| self.get(id).and(named.insert(id).then_some(()).ok_or(Error::RepeatedAgent(id))))
    }

    pub fn status(&self, id: AgentId) -> Result<Status, Error> {
        self.get(id).map(|record| if self.arena.slot(id).is_some() { record.status } else { Status::Parked })
    }

    /// The tiles that an agent covers.
    pub fn body(&self, id: AgentId) -> Result<Rect, Error> {
        self.on_board(id).map(|record| body_bounds(record.tile, record.size))
    }

    /// The tiles of a chunk on which agents bar `team`, if there are any.
    pub fn barring(&self, chunk: usize, team: Team) -> Option<BitRows> {
        self.obstacles.barring(chunk, team, &self.teams)
    }

    pub fn awaits_routes(&self) -> bool {
        !self.pending.is_empty()
    }
}
