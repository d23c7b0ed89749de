//! Writes the arbitrated steps into the agents' columns. Whatever changes more than one agent's place is reported.

use multiversion::multiversion;
use smallvec::SmallVec;
use throng_jobs::Executor;

use super::intent::{Intent, Mood};
use super::proposals::{BATCH_CLUSTERS, Batch, Decision, Plan};
use super::{Movement, Scene};
use crate::AgentId;
use crate::agents::description::{Handover, Time};
use crate::agents::lifecycle::Notice;
use crate::agents::occupancy::OccupancyGrid;
use crate::agents::store::{AgentColumns, Arena, StepTaken};
use crate::base::direction::{Dir, Heading, set_bits};
use crate::base::grid::{Grid, TileIndex};
use crate::base::simd::{LANES, blend, each_lane, lanes_where, select};
use crate::base::slot::Slot;
use crate::congestion::Sampling;
use crate::routing::{ExitPortal, GoalRegistry, RouteKey, Routing};
use crate::world::nav::Navs;

/// From so many movers a chunk, freeing all tiles is quicker than freeing theirs.
const MOVERS_PER_SWEPT_CHUNK: usize = 8;

/// What a commit is to note.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReportOptions {
    pub tick: u64,
    /// Unless traffic is not counted.
    pub sampling: Option<Sampling>,
    pub moves: bool,
    pub give_up_ticks: Option<u16>,
}

/// The outcome of a tick's movement, in no particular order.
#[derive(Debug, Default)]
pub(crate) struct MovementReport {
    pub notices: Vec<(AgentId, Notice)>,
    pub needs: Vec<(RouteKey, TileIndex)>,
    /// Empty unless the moves were asked for.
    pub steps_taken: Vec<StepTaken>,
    /// Those who stand before a wall or mark that their route leads through.
    pub breachers: Vec<Slot>,
    pub contacts: Vec<(AgentId, AgentId)>,
    pub move_count: u64,
    /// Whether anybody is still going somewhere.
    pub is_lively: bool,
}

impl MovementReport {
    fn absorb(&mut self, other: &mut MovementReport) {
        self.notices.append(&mut other.notices);
        self.needs.append(&mut other.needs);
        self.steps_taken.append(&mut other.steps_taken);
        self.breachers.append(&mut other.breachers);
        self.move_count += std::mem::take(&mut other.move_count);
        self.is_lively |= std::mem::take(&mut other.is_lively);
    }
}

struct Commit<'a> {
    grid: &'a Grid,
    occupancy: &'a OccupancyGrid,
    navs: &'a Navs,
    goals: &'a GoalRegistry,
    landings: &'a [(Slot, TileIndex)],
    has_slow_ground: bool,
    has_large_bodies: bool,
    /// Whether all taken tiles have been freed already.
    is_released: bool,
    recording: ReportOptions,
}

impl Movement {
    /// Adds the tick's outcome to `report`.
    pub fn commit(
        &mut self,
        arena: &mut Arena,
        navs: &Navs,
        goals: &GoalRegistry,
        recording: ReportOptions,
        executor: &Executor,
        report: &mut MovementReport,
    ) {
        let has_slow_ground = navs.iter().any(|(_, nav)| nav.has_slow_ground);
        let is_released = self.mover_count as usize >= arena.grid.chunk_count() * MOVERS_PER_SWEPT_CHUNK;
        if is_released {
            arena.occupancy.release_all(executor);
        }
        let commit = Commit {
            grid: &arena.grid,
            occupancy: &arena.occupancy,
            navs,
            goals,
            landings: &self.landings,
            has_slow_ground,
            has_large_bodies: arena.has_large_bodies(),
            is_released,
            recording,
        };
        let mut batches: Vec<_> = arena.clusters.chunks_mut(BATCH_CLUSTERS).zip(self.ledger.batches()).collect();
        self.reports.resize_with(batches.len(), MovementReport::default);
        executor.for_each_zip(&mut batches, &mut self.reports, |_, (clusters, batch), report| {
            commit_batch(&commit, clusters, batch, report);
        });
        self.reports.iter_mut().for_each(|part| report.absorb(part));
        report.contacts.append(self.contacts.get_mut().expect("a panic ends the tick"));
        arena.disorder += report.move_count;
    }
}

impl Scene<'_> {
    /// The anchor from which an agent's body would cover the wall or mark that it stands before.
    pub fn breached(&self, slot: Slot) -> Option<TileIndex> {
        let (agents, lane) = self.agent(slot);
        let beside = || self.breach(slot).map(|dir| self.arena.grid.step(agents.tile_index[lane], dir));
        self.wanted_link(slot).or_else(beside)
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn commit_batch(
    commit: &Commit<'_>,
    clusters: &mut [AgentColumns],
    batch: &mut Batch<'_>,
    report: &mut MovementReport,
) {
    let mut traffic = TrafficQueue::default();
    for index in 0..clusters.len() {
        if batch.rolls.get(index + 1).is_some_and(|next| next.proposers != 0) {
            clusters[index + 1].prefetch_for_commit();
        }
        let roll = &mut batch.rolls[index];
        report.is_lively |= roll.walkers & !roll.proposers != 0;
        if std::mem::take(roll.is_roused.get_mut()) || roll.proposers | roll.drowsy != 0 {
            commit.cluster(&mut clusters[index], batch.plan(index), &mut traffic, report);
        }
    }
    commit.count(&mut traffic);
    Routing::dedup_requests(&mut report.needs);
}

/// Tiles, and the counters to add to. They wait for the next cluster, so that their memory has time to come.
type TrafficQueue = SmallVec<[(TileIndex, u8); LANES]>;

impl Commit<'_> {
    #[inline(always)]
    fn cluster(
        &self,
        agents: &mut AgentColumns,
        mut plan: Plan<'_>,
        traffic: &mut TrafficQueue,
        report: &mut MovementReport,
    ) {
        let (cluster, decisions) = (plan.cluster, plan.take_decisions());
        let (moved, unusual) = (lanes_where(|lane| decisions[lane].has_moved()), !plan.roll.usual);
        let landed =
            if self.landings.is_empty() { 0 } else { lanes_where(|lane| decisions[lane] == Decision::moved(None)) };
        for lane in set_bits(plan.roll.proposers & unusual) {
            agents.exit_portal[lane] = plan.legs[lane];
            if plan.intents[lane].unpack().is(Mood::LOST) {
                agents.exit_portal[lane] = ExitPortal::NONE;
                report.needs.extend(agents.route(lane).map(|route| (route, agents.tile_index[lane])));
            }
        }
        self.count(traffic);
        self.observe(agents, &decisions, moved | plan.roll.proposers, traffic);
        self.advance(cluster, agents, &decisions, moved);
        if !self.is_released {
            self.release(agents, lanes_where(|lane| decisions[lane].is_involved()));
        }
        set_bits(moved & unusual | landed).for_each(|lane| self.report_step(agents, lane, report));
        for lane in set_bits(plan.roll.proposers & !moved & unusual) {
            self.report_wait(Slot::new(cluster, lane), agents, plan.intents[lane].unpack(), report);
        }
        if self.recording.moves {
            let stride = |lane: usize| StepTaken {
                agent: agents.id[lane],
                from: agents.previous[lane],
                to: agents.tile_index[lane],
            };
            report.steps_taken.extend(set_bits(moved).map(stride));
        }
        report.move_count += u64::from(moved.count_ones());
        report.is_lively |= moved | plan.roll.usual != 0;
    }

    /// Writes the steps of the lanes that have `moved`, and counts a wait for the other walkers that proposed or were pushed.
    #[inline(always)]
    fn advance(&self, cluster: usize, agents: &mut AgentColumns, decisions: &[Decision; LANES], moved: u64) {
        let (grid, tick, before) = (self.grid, self.recording.tick, agents.tile_index);
        let has_moved = each_lane(|lane| decisions[lane].has_moved());
        let headings = each_lane(|lane| select(has_moved[lane], decisions[lane].heading(), Heading::LINK));
        let (across, down) = (each_lane(|lane| headings[lane].offset().0), each_lane(|lane| headings[lane].offset().1));
        agents.tile_index = each_lane(|lane| grid.offset(before[lane], (across[lane], down[lane])));
        for (lane, tile) in agents.tile.iter_mut().enumerate() {
            (tile.x, tile.y) = (tile.x + across[lane], tile.y + down[lane]);
        }
        let mut slowness = [1; LANES];
        if self.has_slow_ground || !self.landings.is_empty() {
            for lane in set_bits(moved) {
                slowness[lane] = self.finish_step(Slot::new(cluster, lane), agents, headings[lane]);
            }
        }
        let flags = each_lane(|lane| agents.flags(lane));
        let AgentColumns { handover, due, heading, pace, previous, moved_at, stalled, exit_portal, tile_index, .. } =
            agents;
        let (now, is_diagonal) = (Time::of_tick(tick), each_lane(|lane| headings[lane].is_diagonal()));
        let lags = each_lane(|lane| due[lane].lag_behind(now));
        blend(handover, &has_moved, |lane| Handover::new(heading[lane], lags[lane]));
        let durations = each_lane(|lane| pace[lane].of_step(slowness[lane], is_diagonal[lane]));
        blend(due, &has_moved, |lane| Time(now.0 + u64::from(lags[lane]) + durations[lane]));
        blend(previous, &has_moved, |lane| before[lane]);
        blend(heading, &has_moved, |lane| headings[lane]);
        blend(moved_at, &has_moved, |_| tick as u32);
        blend(exit_portal, &each_lane(|lane| tile_index[lane].chunk() != before[lane].chunk()), |_| ExitPortal::NONE);
        for lane in 0..LANES {
            let has_waited = decisions[lane].is_involved() & flags[lane].walks();
            stalled[lane] = select(has_moved[lane], 0, stalled[lane].saturating_add(has_waited.into()));
        }
    }

    /// Frees for the next tick the tiles that these lanes have taken.
    #[inline(always)]
    fn release(&self, agents: &AgentColumns, lanes: u64) {
        let release = |tile_index: TileIndex| {
            self.occupancy
                .chunk(tile_index.chunk())
                .into_iter()
                .for_each(|occupancy_chunk| occupancy_chunk.release_row(tile_index))
        };
        set_bits(lanes).for_each(|lane| release(agents.tile_index[lane]));
        if self.has_large_bodies {
            let bodies = set_bits(lanes & lanes_where(|lane| agents.size[lane] > 1))
                .flat_map(|lane| self.grid.body(agents.tile_index[lane], agents.size[lane]));
            bodies.for_each(release);
        }
    }

    /// Lands an agent that took a link, and returns how many times as long as usual its step takes.
    fn finish_step(&self, slot: Slot, agents: &mut AgentColumns, heading: Heading) -> u8 {
        let lane = slot.lane();
        let (nav, tile_index) = (&self.navs[agents.nav[lane]], agents.tile_index[lane]);
        if heading != Heading::LINK {
            return nav.chunk(tile_index.chunk()).slowness[tile_index.local()];
        }
        let landing = self.landings[self.landings.partition_point(|&(other, _)| other < slot)].1;
        (agents.tile_index[lane], agents.tile[lane], agents.exit_portal[lane]) =
            (landing, self.grid.tile(landing), ExitPortal::NONE);
        nav.links.cost(tile_index, landing).expect("the link was checked")
    }

    /// Queues the traffic of those of these lanes that are counted in this tick. A step counts on the tile that it
    /// leaves, where it bars those who come the other way. A diagonal's parts take turns.
    #[inline(always)]
    fn observe(&self, agents: &AgentColumns, decisions: &[Decision; LANES], lanes: u64, traffic: &mut TrafficQueue) {
        let Some(Sampling { stride, step_ticks }) = self.recording.sampling else { return };
        let is_due = |lane: usize| {
            let stride = select(decisions[lane].has_moved(), stride, stride * step_ticks);
            agents.id[lane].0.wrapping_add(self.recording.tick as u32) & (stride - 1) == 0
        };
        let is_on_foot = |lane: usize| !agents.flags(lane).flies() & (decisions[lane] != Decision::moved(None));
        let part = (self.recording.tick >> stride.trailing_zeros()) as usize % 2;
        for lane in set_bits(lanes & lanes_where(is_due) & lanes_where(is_on_foot)) {
            let heading = Dir::new(decisions[lane].heading().0).parts()[part].index();
            traffic.push((
                agents.tile_index[lane],
                select(decisions[lane].has_moved(), heading, OccupancyGrid::STALLS) as u8,
            ));
            self.occupancy.prefetch_traffic(agents.tile_index[lane]);
        }
    }

    #[inline(always)]
    fn count(&self, traffic: &mut TrafficQueue) {
        let stride = self.recording.sampling.map_or(1, |sampling| sampling.stride);
        for &(tile_index, counter) in traffic.iter() {
            self.occupancy.count(tile_index, counter.into(), stride);
        }
        traffic.clear();
    }

    fn report_step(&self, agents: &AgentColumns, lane: usize, report: &mut MovementReport) {
        let (id, flags) = (agents.id[lane], agents.flags(lane));
        if agents.is_barred(lane) || agents.heading[lane] == Heading::LINK {
            report.notices.push((id, Notice::WayInDoubt));
        }
        if !flags.walks() || flags.is_stuck() {
            report.notices.push((id, Notice::Shifted));
        }
        // No blind leg ends beside its target, and the route is a cache miss.
        let is_there = |route: RouteKey| self.goals[route].target.contains(agents.tile[lane]);
        if flags.walks() && !agents.exit_portal[lane].skips_route() && agents.route(lane).is_some_and(is_there) {
            report.notices.push((id, Notice::Reached));
        }
    }

    fn report_wait(&self, slot: Slot, agents: &AgentColumns, intent: Intent, report: &mut MovementReport) {
        let lane = slot.lane();
        let (id, is_stuck) = (agents.id[lane], agents.flags(lane).is_stuck());
        report.is_lively |= !is_stuck || (self.recording.give_up_ticks.is_some() && agents.is_blocked(lane));
        if intent.is(Mood::ENDS) {
            return report.notices.push((id, Notice::Reached));
        }
        if intent.is(Mood::LOST) && agents.stalled[lane] == 1 {
            report.notices.push((id, Notice::WayInDoubt));
        }
        if intent.is(Mood::BREACHES) {
            report.breachers.push(slot);
        }
        if intent.is(Mood::HOPELESS) && !is_stuck {
            report.notices.push((id, Notice::Stuck));
        }
        if self.recording.give_up_ticks.is_some_and(|ticks| agents.is_blocked(lane) && agents.stalled[lane] >= ticks) {
            report.notices.push((id, Notice::GivesUp));
        }
    }
}
