//! The last stage: writes the arbitrated steps into the agents' columns, a cluster at a time and in parallel.
//!
//! It also releases the tick's reservations, counts traffic for pricing, and fills the [report](super::report). A
//! step's duration, the sampling of traffic and what is reported all decide results. How tiles are released only
//! affects speed.

use multiversion::multiversion;
use smallvec::SmallVec;
use throng_jobs::Executor;

use super::intent::{Intent, IntentFlags};
use super::proposals::{BATCH_CLUSTERS, ClusterProposals, MoveDecision, ProposalBatch, ProposalStore};
use super::report::{MovementReport, ReportOptions};
use super::rest::watch::Watch;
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

/// With this many movers for each chunk, releasing every tile of the world is quicker than releasing theirs.
const MOVERS_PER_SWEPT_CHUNK: usize = 8;

/// What a commit reads.
pub(super) struct CommitInputs<'a> {
    pub navs: &'a Navs,
    pub goals: &'a GoalRegistry,
    /// Where each agent that took a link came out, sorted by slot.
    pub landings: &'a [(Slot, TileIndex)],
    pub mover_count: u32,
    pub options: ReportOptions,
    pub watch: Option<Watch<'a>>,
}

/// The commit's working memory.
#[derive(Debug, Default)]
pub(super) struct Committer {
    batch_reports: Vec<MovementReport>,
}

impl Committer {
    pub fn commit(
        &mut self,
        CommitInputs { navs, goals, landings, mover_count, options, watch }: CommitInputs<'_>,
        arena: &mut Arena,
        proposals: &mut ProposalStore,
        executor: &Executor,
        report: &mut MovementReport,
    ) {
        let is_released = mover_count as usize >= arena.grid.chunk_count() * MOVERS_PER_SWEPT_CHUNK;
        if is_released {
            arena.occupancy.release_all(executor);
        }
        let commit = CommitPass {
            grid: &arena.grid,
            occupancy: &arena.occupancy,
            navs,
            goals,
            landings,
            has_slow_ground: navs.iter().any(|(_, nav)| nav.has_slow_ground),
            has_large_bodies: arena.has_large_bodies(),
            is_released,
            options,
            watch,
        };
        let mut batches: Vec<_> = arena.clusters.chunks_mut(BATCH_CLUSTERS).zip(proposals.batches()).collect();
        self.batch_reports.resize_with(batches.len(), MovementReport::default);
        executor.for_each_zip(&mut batches, &mut self.batch_reports, |_, (clusters, batch), report| {
            commit_batch(&commit, clusters, batch, report);
        });
        self.batch_reports.iter_mut().for_each(|part| report.absorb(part));
        arena.disorder += report.move_count;
    }
}

/// What all threads of one commit share.
struct CommitPass<'a> {
    grid: &'a Grid,
    occupancy: &'a OccupancyGrid,
    navs: &'a Navs,
    goals: &'a GoalRegistry,
    landings: &'a [(Slot, TileIndex)],
    has_slow_ground: bool,
    has_large_bodies: bool,
    /// Whether all reserved tiles have been released already.
    is_released: bool,
    options: ReportOptions,
    watch: Option<Watch<'a>>,
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
fn commit_batch(
    commit: &CommitPass<'_>,
    clusters: &mut [AgentColumns],
    batch: &mut ProposalBatch<'_>,
    report: &mut MovementReport,
) {
    let mut traffic = TrafficQueue::default();
    for index in 0..clusters.len() {
        if batch.masks.get(index + 1).is_some_and(|next| next.proposers != 0) {
            clusters[index + 1].prefetch_for_commit();
        }
        let masks = &mut batch.masks[index];
        report.had_activity |= masks.walkers & !(masks.proposers | masks.dozing) != 0;
        if std::mem::take(masks.is_disturbed.get_mut()) || masks.with_intent() | masks.dozing != 0 {
            commit.commit_cluster(&mut clusters[index], batch.cluster(index), &mut traffic, report);
        }
    }
    commit.count_traffic(&mut traffic);
    Routing::dedup_requests(&mut report.route_requests);
}

/// Tiles, and which of their traffic counters to add to. The counters are prefetched, and added to one cluster later.
type TrafficQueue = SmallVec<[(TileIndex, u8); LANES]>;

impl CommitPass<'_> {
    #[inline(always)]
    fn commit_cluster(
        &self,
        agents: &mut AgentColumns,
        mut proposals: ClusterProposals<'_>,
        traffic: &mut TrafficQueue,
        report: &mut MovementReport,
    ) {
        let (cluster, decisions) = (proposals.cluster, proposals.take_decisions());
        // An ordinary lane is far from its goal, so it cannot arrive in this step, and has nothing to report.
        let (moved, not_ordinary) = (lanes_where(|lane| decisions[lane].has_moved()), !proposals.masks.ordinary);
        let took_link =
            if self.landings.is_empty() { 0 } else { lanes_where(|lane| decisions[lane] == MoveDecision::moved(None)) };
        for lane in set_bits(proposals.masks.proposers & not_ordinary) {
            agents.exit_portal[lane] = proposals.exit_portals[lane];
            let intent = proposals.intents[lane].unpack();
            if intent.is(IntentFlags::LOST) {
                agents.exit_portal[lane] = ExitPortal::NONE;
            }
            if intent.is(IntentFlags::LOST | IntentFlags::WANTS_BETTER_ROUTE) {
                report.route_requests.extend(agents.route(lane).map(|route| (route, agents.tile_index[lane])));
            }
        }
        self.count_traffic(traffic);
        self.sample_traffic(agents, &decisions, moved | proposals.masks.proposers | proposals.masks.dozing, traffic);
        if let Some(watch) = self.watch {
            watch.note_steps(agents, &proposals, &decisions, (moved, self.goals), report);
        }
        self.write_steps(cluster, agents, &decisions, moved);
        if self.watch.is_some_and(|watch| !watch.is_fluid) {
            self.request_for_strays(agents, moved, report);
        }
        if !self.is_released {
            self.release(agents, lanes_where(|lane| decisions[lane].is_involved()));
        }
        set_bits(moved & not_ordinary | took_link).for_each(|lane| self.report_step(agents, lane, report));
        for lane in set_bits(proposals.masks.proposers & !moved & not_ordinary) {
            self.report_wait(Slot::new(cluster, lane), agents, proposals.intents[lane].unpack(), report);
        }
        if self.options.moves {
            let step_taken = |lane: usize| StepTaken {
                agent: agents.id[lane],
                from: agents.previous[lane],
                to: agents.tile_index[lane],
            };
            report.steps_taken.extend(set_bits(moved).map(step_taken));
        }
        report.move_count += u64::from(moved.count_ones());
        report.had_activity |= moved | (proposals.masks.ordinary & !proposals.masks.dozing) != 0;
    }

    /// Writes the steps of the lanes that have `moved`, and counts a wait for the other walkers that proposed or were
    /// pushed.
    #[inline(always)]
    fn write_steps(&self, cluster: usize, agents: &mut AgentColumns, decisions: &[MoveDecision; LANES], moved: u64) {
        let (grid, tick, before) = (self.grid, self.options.tick, agents.tile_index);
        let has_moved = each_lane(|lane| decisions[lane].has_moved());
        let headings = each_lane(|lane| select(has_moved[lane], decisions[lane].heading(), Heading::LINK));
        // A link's offset is zero, so those who stay go through the same arithmetic.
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
        let AgentColumns {
            handover,
            due,
            heading,
            pace,
            previous,
            moved_at,
            stalled,
            awaited,
            exit_portal,
            tile_index,
            ..
        } = agents;
        let (now, is_diagonal) = (Time::of_tick(tick), each_lane(|lane| headings[lane].is_diagonal()));
        let lags = each_lane(|lane| due[lane].lag_behind(now));
        blend(handover, &has_moved, |lane| Handover::new(heading[lane], lags[lane]));
        let durations = if lanes_where(|lane| pace[lane] != pace[0]) == 0 && slowness == [1; LANES] {
            let [straight, diagonal] = [false, true].map(|is_diagonal| pace[0].of_step(1, is_diagonal));
            each_lane(|lane| select(is_diagonal[lane], diagonal, straight))
        } else {
            each_lane(|lane| pace[lane].of_step(slowness[lane], is_diagonal[lane]))
        };
        blend(due, &has_moved, |lane| Time(now.0 + u64::from(lags[lane]) + durations[lane]));
        blend(previous, &has_moved, |lane| before[lane]);
        blend(heading, &has_moved, |lane| headings[lane]);
        blend(moved_at, &has_moved, |_| tick as u32);
        blend(exit_portal, &each_lane(|lane| tile_index[lane].chunk() != before[lane].chunk()), |_| ExitPortal::NONE);
        let has_waited =
            each_lane(|lane| (decisions[lane].is_involved() | !awaited[lane].is_empty()) & flags[lane].walks());
        *stalled = each_lane(|lane| select(has_moved[lane], 0, stalled[lane].saturating_add(has_waited[lane].into())));
    }

    /// Requests the route of each walker that was pushed out of its flow field. It would otherwise be lost for a step, which
    /// in a corridor turns a whole retreat round.
    #[inline(always)]
    fn request_for_strays(&self, agents: &AgentColumns, moved: u64, report: &mut MovementReport) {
        let has_crossed = |lane: usize| agents.tile_index[lane].chunk() != agents.previous[lane].chunk();
        for lane in set_bits(moved & lanes_where(|lane| has_crossed(lane) & (agents.setback[lane] != 0))) {
            let (tile_index, tile) = (agents.tile_index[lane], agents.tile[lane]);
            let route = agents.route(lane).filter(|&route| self.goals[route].ends_short_of(tile_index, tile));
            report.route_requests.extend(route.map(|route| (route, tile_index)));
        }
    }

    /// Releases the tiles that these lanes have reserved, for the next tick.
    #[inline(always)]
    fn release(&self, agents: &AgentColumns, lanes: u64) {
        let release = |tile_index: TileIndex| {
            self.occupancy.chunk(tile_index.chunk()).into_iter().for_each(|chunk| chunk.release_row(tile_index))
        };
        set_bits(lanes).for_each(|lane| release(agents.tile_index[lane]));
        if self.has_large_bodies {
            let bodies = set_bits(lanes & lanes_where(|lane| agents.size[lane] > 1))
                .flat_map(|lane| self.grid.body(agents.tile_index[lane], agents.size[lane]));
            bodies.for_each(release);
        }
    }

    /// Returns how many times as long as usual an agent's step takes. If that was through a link, it also puts the
    /// agent on the link's far end.
    fn finish_step(&self, slot: Slot, agents: &mut AgentColumns, heading: Heading) -> u8 {
        let lane = slot.lane();
        let (nav, tile_index) = (&self.navs[agents.nav[lane]], agents.tile_index[lane]);
        if heading != Heading::LINK {
            return nav.chunk(tile_index.chunk()).slowness(tile_index.local());
        }
        let landing = self.landings[self.landings.partition_point(|&(other, _)| other < slot)].1;
        (agents.tile_index[lane], agents.tile[lane], agents.exit_portal[lane]) =
            (landing, self.grid.tile(landing), ExitPortal::NONE);
        nav.links.cost(tile_index, landing).expect("the link was checked")
    }

    /// Queues the traffic of those of these lanes that are counted in this tick. A step counts on the tile that it
    /// leaves, where it hinders those who come the other way. Counters are for straight headings, so a diagonal counts
    /// as each of its two parts in turn.
    #[inline(always)]
    fn sample_traffic(
        &self,
        agents: &AgentColumns,
        decisions: &[MoveDecision; LANES],
        lanes: u64,
        traffic: &mut TrafficQueue,
    ) {
        let Some(Sampling { stride, step_ticks, .. }) = self.options.sampling else { return };
        let is_due = |lane: usize| {
            let stride = select(decisions[lane].has_moved(), stride, stride * step_ticks);
            agents.id[lane].0.wrapping_add(self.options.tick as u32) & (stride - 1) == 0
        };
        let is_on_foot = |lane: usize| !agents.flags(lane).flies() & (decisions[lane] != MoveDecision::moved(None));
        let part = (self.options.tick >> stride.trailing_zeros()) as usize % 2;
        for lane in set_bits(lanes & lanes_where(is_due) & lanes_where(is_on_foot)) {
            let heading = Dir::new(decisions[lane].heading().0).parts()[part].index();
            traffic.push((
                agents.tile_index[lane],
                select(decisions[lane].has_moved(), heading, OccupancyGrid::STALLS) as u8,
            ));
            self.occupancy.prefetch_traffic(agents.tile_index[lane]);
        }
    }

    /// Adds the queued traffic to the counters, and empties the queue.
    #[inline(always)]
    fn count_traffic(&self, traffic: &mut TrafficQueue) {
        let Some(Sampling { stride, is_everywhere, .. }) = self.options.sampling else { return };
        for &(tile_index, counter) in traffic.iter() {
            self.occupancy.count(tile_index, counter.into(), stride, is_everywhere);
        }
        traffic.clear();
    }

    /// Reports what may follow from the step of an agent that is not ordinary, or that took a link.
    fn report_step(&self, agents: &AgentColumns, lane: usize, report: &mut MovementReport) {
        let (id, flags) = (agents.id[lane], agents.flags(lane));
        if agents.is_barred(lane) || agents.heading[lane] == Heading::LINK {
            report.notices.push((id, Notice::RouteInDoubt));
        }
        if !flags.walks() || flags.is_stuck() {
            report.notices.push((id, Notice::Dislodged));
        }
        // Skip the arrival test while the exit portal is far from the goal: reading the route would miss the cache.
        let is_there = |route: RouteKey| self.goals[route].target.contains(agents.tile[lane]);
        if flags.walks() && !agents.exit_portal[lane].skips_route() && agents.route(lane).is_some_and(is_there) {
            report.notices.push((id, Notice::Reached));
        }
    }

    /// Reports why a proposer that is not ordinary has not moved.
    fn report_wait(&self, slot: Slot, agents: &AgentColumns, intent: Intent, report: &mut MovementReport) {
        let lane = slot.lane();
        let (id, is_stuck) = (agents.id[lane], agents.flags(lane).is_stuck());
        report.had_activity |= !is_stuck || (self.options.give_up_ticks.is_some() && agents.is_blocked(lane));
        if intent.is(IntentFlags::ROUTE_ENDS) {
            return report.notices.push((id, Notice::Reached));
        }
        if intent.is(IntentFlags::LOST) && agents.stalled[lane] == 1 {
            report.notices.push((id, Notice::RouteInDoubt));
        }
        if intent.is(IntentFlags::BREACHES) {
            report.breachers.push(slot);
        }
        if intent.is(IntentFlags::STUCK) && !is_stuck {
            report.notices.push((id, Notice::Stuck));
        }
        if self.options.give_up_ticks.is_some_and(|ticks| agents.is_blocked(lane) && agents.stalled[lane] >= ticks) {
            report.notices.push((id, Notice::GivesUp));
        }
    }
}
