//! Writes the arbitrated steps into the agents' columns. Whatever changes more than one agent's place is reported.

use std::hint::select_unpredictable;

use multiversion::multiversion;
use throng_jobs::Executor;

use super::intent::Mood;
use super::plan::{Plan, Step};
use super::{Movement, Scene};
use crate::agents::{Handover, Time};
use crate::direction::{Dir, set_bits};
use crate::grid::{Grid, Spot};
use crate::nav::Navs;
use crate::routing::{Goals, Leg, RouteKey};
use crate::spatial::{Arena, Board, Columns, Slot, Traits, Way};
use crate::{AgentId, Status};

/// What has happened to an agent that its orders must hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Notice {
    /// One that rested or was stuck has moved.
    Shifted,
    /// Its way may have opened or closed: it took a link, or may have slipped diagonally past what bars its routes.
    Landed,
    /// It is at the end of its route.
    Reached,
    Stuck,
    /// It has been blocked for longer than the game wants.
    GivesUp,
}

/// What a commit is to note.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recording {
    pub tick: u64,
    pub traffic: bool,
    pub moves: bool,
    pub give_up_ticks: Option<u16>,
}

/// The outcome of a tick's movement, in no particular order.
#[derive(Debug, Default)]
pub(crate) struct Report {
    pub notices: Vec<(AgentId, Notice)>,
    pub needs: Vec<(RouteKey, Spot)>,
    /// Those who moved, if that was asked for.
    pub movers: Vec<Slot>,
    /// Those who stand before a wall or mark that their route leads through.
    pub breachers: Vec<Slot>,
    pub contacts: Vec<(AgentId, AgentId)>,
    pub move_count: u64,
    /// Whether anybody is still going somewhere.
    pub is_lively: bool,
}

impl Report {
    fn absorb(&mut self, other: &mut Report) {
        self.notices.append(&mut other.notices);
        self.needs.append(&mut other.needs);
        self.movers.append(&mut other.movers);
        self.breachers.append(&mut other.breachers);
        self.move_count += std::mem::take(&mut other.move_count);
        self.is_lively |= std::mem::take(&mut other.is_lively);
    }
}

struct Commit<'a> {
    grid: &'a Grid,
    board: &'a Board,
    navs: &'a Navs,
    goals: &'a Goals,
    landings: &'a [(Slot, Spot)],
    recording: Recording,
}

impl Movement {
    /// Adds the tick's outcome to `report`.
    pub fn commit(
        &mut self,
        arena: &mut Arena,
        navs: &Navs,
        goals: &Goals,
        recording: Recording,
        executor: &Executor,
        report: &mut Report,
    ) {
        let commit =
            Commit { grid: &arena.grid, board: &arena.board, navs, goals, landings: &self.landings, recording };
        executor.for_each_zip(&mut arena.clusters, &mut self.plans, |cluster, agents, plan| {
            commit_cluster(&commit, cluster, agents, plan)
        });
        self.plans.iter_mut().for_each(|plan| report.absorb(&mut plan.report));
        report.contacts.append(self.contacts.get_mut().expect("a panic ends the tick"));
        arena.disorder += report.move_count;
    }
}

impl Scene<'_> {
    /// The anchor from which an agent's body would cover the wall or mark that it stands before.
    pub fn breached(&self, slot: Slot) -> Option<Spot> {
        let (agents, lane) = self.agent(slot);
        self.breach(slot).map(|dir| self.arena.grid.step(agents.spot[lane], dir))
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn commit_cluster(commit: &Commit<'_>, cluster: usize, agents: &mut Columns, plan: &mut Plan) {
    let involved = plan.proposers | std::mem::take(plan.roused.get_mut());
    plan.report.is_lively = agents.walkers & !plan.proposers != 0;
    if involved == 0 {
        return;
    }
    agents.prefetch();
    if commit.recording.traffic {
        set_bits(involved).for_each(|lane| commit.board.prefetch_traffic(agents.spot[lane]));
    }
    for lane in set_bits(plan.proposers & !plan.usual) {
        agents.leg[lane] = plan.legs[lane];
        if plan.intents[lane].is(Mood::LOST) {
            agents.leg[lane] = Leg::NONE;
            plan.report.needs.extend(agents.route[lane].map(|route| (route, agents.spot[lane])));
        }
    }
    let moved =
        set_bits(involved).fold(0, |moved, lane| moved | u64::from(plan.decision(lane).step_taken().is_some()) << lane);
    for lane in set_bits(moved) {
        commit.advance(Slot::new(cluster, lane), agents, plan.decision(lane).step_taken().flatten(), &mut plan.report);
    }
    for lane in set_bits(moved & !plan.usual & agents.walkers) {
        if agents.route[lane].is_some_and(|route| commit.goals[route].target.contains(agents.tile[lane])) {
            plan.report.notices.push((agents.id[lane], Notice::Reached));
        }
    }
    set_bits(plan.proposers & !moved).for_each(|lane| commit.stall(Slot::new(cluster, lane), agents, plan));
    if commit.recording.moves {
        plan.report.movers.extend(set_bits(moved).map(|lane| Slot::new(cluster, lane)));
    }
    plan.report.move_count = moved.count_ones().into();
    plan.report.is_lively |= moved != 0;
    plan.forget_decisions();
}

impl Commit<'_> {
    #[inline(always)]
    fn advance(&self, slot: Slot, agents: &mut Columns, step: Step, report: &mut Report) {
        let (lane, Recording { tick, traffic, .. }) = (slot.lane(), self.recording);
        let (id, from, traits, nav) =
            (agents.id[lane], agents.spot[lane], agents.traits[lane], &self.navs[agents.nav[lane]]);
        let (spot, slowness) = match step {
            Some(dir) => {
                let spot = self.grid.step(from, dir);
                (spot, if nav.has_slow_ground { nav.chunk(spot.chunk()).slowness[spot.local()] } else { 1 })
            }
            None => {
                let spot = self.landings[self.landings.partition_point(|&(other, _)| other < slot)].1;
                report.notices.push((id, Notice::Landed));
                (spot, nav.links.cost(from, spot).expect("the link was checked"))
            }
        };
        let tile = self.grid.tile(spot);
        let start = agents.due[lane].max(Time::of_tick(tick));
        agents.handover[lane] = Handover::new(agents.heading[lane], start, tick);
        (agents.previous[lane], agents.spot[lane], agents.tile[lane], agents.heading[lane]) = (from, spot, tile, step);
        agents.due[lane] = start.after_step(agents.pace[lane], slowness, step.is_some_and(Dir::is_diagonal));
        (agents.moved_at[lane], agents.stalled[lane]) = (tick as u32, 0);
        agents.leg[lane] =
            select_unpredictable(spot.chunk() == from.chunk() && step.is_some(), agents.leg[lane], Leg::NONE);
        if let Some(dir) = step.filter(|_| traffic && !traits.contains(Traits::FLIES)) {
            self.board.count(from, dir.parts()[(tick % 2) as usize].index(), 1);
        }
        if agents.way[lane] == Way::Barred {
            report.notices.push((id, Notice::Landed));
        }
        if traits & (Traits::WALKS | Traits::STUCK) != Traits::WALKS {
            report.notices.push((id, Notice::Shifted));
        }
    }

    #[inline(always)]
    fn stall(&self, slot: Slot, agents: &mut Columns, plan: &mut Plan) {
        let (lane, report) = (slot.lane(), &mut plan.report);
        let (id, intent, is_stuck) = (agents.id[lane], plan.intents[lane], agents.traits[lane].contains(Traits::STUCK));
        report.is_lively |=
            !is_stuck || (self.recording.give_up_ticks.is_some() && agents.status[lane] == Status::Blocked);
        if intent.is(Mood::ENDS) {
            return report.notices.push((id, Notice::Reached));
        }
        agents.stalled[lane] = agents.stalled[lane].saturating_add(1);
        if self.recording.traffic
            && (intent.wants_a_step() || intent.is(Mood::BREACHES))
            && !agents.traits[lane].contains(Traits::FLIES)
        {
            self.board.count(agents.spot[lane], Board::STALLS, 1);
        }
        if intent.is(Mood::LOST) && agents.stalled[lane] == 1 {
            report.notices.push((id, Notice::Landed));
        }
        if intent.is(Mood::BREACHES) {
            report.breachers.push(slot);
        }
        if intent.is(Mood::HOPELESS) && !is_stuck {
            report.notices.push((id, Notice::Stuck));
        }
        if self
            .recording
            .give_up_ticks
            .is_some_and(|ticks| agents.status[lane] == Status::Blocked && agents.stalled[lane] >= ticks)
        {
            report.notices.push((id, Notice::GivesUp));
        }
    }
}
