//! Writes the arbitrated steps into the agents' columns. Whatever changes more than one agent's place is reported.

use multiversion::multiversion;
use throng_jobs::Executor;

use super::intent::Mood;
use super::plan::{Decision, Plan};
use super::{Movement, Scene};
use crate::agents::{Handover, Time};
use crate::direction::{Heading, set_bits};
use crate::grid::{Grid, Spot};
use crate::nav::Navs;
use crate::routing::{Goals, Leg, RouteKey};
use crate::spatial::lanes::{each_lane, lanes_where, select};
use crate::spatial::{Arena, Board, Columns, LANES, Slot, Traits, Way};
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
    /// If traffic is counted: each agent in one tick out of so many, a power of two.
    pub traffic_stride: Option<u32>,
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
    has_slow_ground: bool,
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
        let has_slow_ground = navs.iter().any(|(_, nav)| nav.has_slow_ground);
        let commit = Commit {
            grid: &arena.grid,
            board: &arena.board,
            navs,
            goals,
            landings: &self.landings,
            has_slow_ground,
            recording,
        };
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
    agents.prefetch_for_commit();
    let decisions = plan.take_decisions();
    let (moved, unusual) = (lanes_where(|lane| decisions[lane].has_moved()), !plan.usual);
    let landed =
        if commit.landings.is_empty() { 0 } else { lanes_where(|lane| decisions[lane] == Decision::moved(None)) };
    let counted = commit.to_count(agents, moved | plan.proposers);
    for lane in set_bits(plan.proposers & unusual) {
        agents.leg[lane] = plan.legs[lane];
        if plan.intent(lane).is(Mood::LOST) {
            agents.leg[lane] = Leg::NONE;
            plan.report.needs.extend(agents.route[lane].map(|route| (route, agents.spot[lane])));
        }
    }
    commit.advance(cluster, agents, &decisions, moved);
    commit.count(agents, counted & moved, counted & !moved);
    set_bits(moved & unusual | landed).for_each(|lane| commit.report_step(agents, lane, &mut plan.report));
    set_bits(plan.proposers & !moved & unusual)
        .for_each(|lane| commit.report_wait(Slot::new(cluster, lane), agents, plan));
    if commit.recording.moves {
        plan.report.movers.extend(set_bits(moved).map(|lane| Slot::new(cluster, lane)));
    }
    plan.report.move_count = moved.count_ones().into();
    plan.report.is_lively |= moved | plan.usual != 0;
}

impl Commit<'_> {
    /// Writes the steps of the lanes that have `moved`, and counts a wait for the others that proposed.
    #[inline(always)]
    fn advance(&self, cluster: usize, agents: &mut Columns, decisions: &[Decision; LANES], moved: u64) {
        let (grid, tick) = (self.grid, self.recording.tick);
        let (before, offset) = (agents.spot, |lane: usize| {
            select(decisions[lane].has_moved(), decisions[lane].heading(), Heading::LINK).offset()
        });
        let (across, down) = (each_lane(|lane| offset(lane).0), each_lane(|lane| offset(lane).1));
        agents.spot = each_lane(|lane| grid.offset(before[lane], (across[lane], down[lane])));
        for (lane, tile) in agents.tile.iter_mut().enumerate() {
            (tile.x, tile.y) = (tile.x + across[lane], tile.y + down[lane]);
        }
        let mut slowness = [1; LANES];
        if self.has_slow_ground || !self.landings.is_empty() {
            for lane in set_bits(moved) {
                slowness[lane] = self.finish_step(Slot::new(cluster, lane), agents, decisions[lane].heading());
            }
        }
        for lane in 0..LANES {
            let (has_moved, heading) = (decisions[lane].has_moved(), decisions[lane].heading());
            let start = agents.due[lane].max(Time::of_tick(tick));
            let due = start.after_step(agents.pace[lane], slowness[lane], heading.is_diagonal());
            agents.handover[lane] =
                select(has_moved, Handover::new(agents.heading[lane], start, tick), agents.handover[lane]);
            agents.due[lane] = select(has_moved, due, agents.due[lane]);
        }
        for lane in 0..LANES {
            let (has_moved, heading) = (decisions[lane].has_moved(), decisions[lane].heading());
            let has_waited = (decisions[lane] != Decision::ASLEEP) & agents.traits[lane].contains(Traits::WALKS);
            agents.previous[lane] = select(has_moved, before[lane], agents.previous[lane]);
            agents.heading[lane] = select(has_moved, heading, agents.heading[lane]);
            agents.moved_at[lane] = select(has_moved, tick as u32, agents.moved_at[lane]);
            agents.stalled[lane] = select(has_moved, 0, agents.stalled[lane].saturating_add(has_waited.into()));
            agents.leg[lane] = select(agents.spot[lane].chunk() == before[lane].chunk(), agents.leg[lane], Leg::NONE);
        }
    }

    /// Lands an agent that took a link, and returns how many times as long as usual its step takes.
    fn finish_step(&self, slot: Slot, agents: &mut Columns, heading: Heading) -> u8 {
        let lane = slot.lane();
        let (nav, spot) = (&self.navs[agents.nav[lane]], agents.spot[lane]);
        if heading != Heading::LINK {
            return nav.chunk(spot.chunk()).slowness[spot.local()];
        }
        let landing = self.landings[self.landings.partition_point(|&(other, _)| other < slot)].1;
        (agents.spot[lane], agents.tile[lane], agents.leg[lane]) = (landing, self.grid.tile(landing), Leg::NONE);
        nav.links.cost(spot, landing).expect("the link was checked")
    }

    /// Those of these lanes whose traffic is counted in this tick.
    #[inline(always)]
    fn to_count(&self, agents: &Columns, lanes: u64) -> u64 {
        let Some(stride) = self.recording.traffic_stride else { return 0 };
        let is_due = |lane: usize| agents.id[lane].0.wrapping_add(self.recording.tick as u32) & (stride - 1) == 0;
        let counted = lanes & lanes_where(|lane| is_due(lane) & !agents.traits[lane].contains(Traits::FLIES));
        set_bits(counted).for_each(|lane| self.board.prefetch_traffic(agents.spot[lane]));
        counted
    }

    /// Counts a step on the tile that it left, where it bars those who come the other way. A diagonal's parts take turns.
    #[inline(always)]
    fn count(&self, agents: &Columns, moved: u64, stalled: u64) {
        let stride = self.recording.traffic_stride.unwrap_or(1);
        let part = (self.recording.tick >> stride.trailing_zeros()) as usize % 2;
        for lane in set_bits(moved) {
            agents.heading[lane]
                .dir()
                .inspect(|dir| self.board.count(agents.previous[lane], dir.parts()[part].index(), stride));
        }
        set_bits(stalled).for_each(|lane| self.board.count(agents.spot[lane], Board::STALLS, stride));
    }

    fn report_step(&self, agents: &Columns, lane: usize, report: &mut Report) {
        let (id, traits) = (agents.id[lane], agents.traits[lane]);
        if agents.way[lane] == Way::Barred || agents.heading[lane] == Heading::LINK {
            report.notices.push((id, Notice::Landed));
        }
        if traits & (Traits::WALKS | Traits::STUCK) != Traits::WALKS {
            report.notices.push((id, Notice::Shifted));
        }
        // No leg ends beside its target, and the route is a cache miss.
        let is_there = |route: RouteKey| self.goals[route].target.contains(agents.tile[lane]);
        let is_on_leg = agents.leg[lane] != Leg::NONE;
        if traits.contains(Traits::WALKS) && !is_on_leg && agents.route[lane].is_some_and(is_there) {
            report.notices.push((id, Notice::Reached));
        }
    }

    fn report_wait(&self, slot: Slot, agents: &Columns, plan: &mut Plan) {
        let (lane, intent, report) = (slot.lane(), plan.intent(slot.lane()), &mut plan.report);
        let (id, is_stuck) = (agents.id[lane], agents.traits[lane].contains(Traits::STUCK));
        report.is_lively |=
            !is_stuck || (self.recording.give_up_ticks.is_some() && agents.status[lane] == Status::Blocked);
        if intent.is(Mood::ENDS) {
            return report.notices.push((id, Notice::Reached));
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
