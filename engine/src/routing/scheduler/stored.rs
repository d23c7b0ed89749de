//! The scheduler's bytes and its hash. The order of the fields and variants here is the format: never change it.
//!
//! The format puts the scheduler's share of each nav, table and route beside the rest of that thing, so the bytes come
//! in several parts. A pending job is stored as its output, with the tick that it is due.

use serde::{Deserialize, Serialize};
use throng_jobs::SharedWork;

use super::budget::{QueueClass, RefreshKind, RoutingLimits};
use super::graph_upkeep::GraphUpkeep;
use super::job::{RoutingJob, RoutingJobs};
use super::queues::{QueueState, WorkItem};
use super::state::RouteScheduler;
use crate::base::codec::{Decoded, Reader, Writer, require, stored_as};
use crate::base::grid::Grid;
use crate::base::hash;
use crate::routing::build::BuildOutput;
use crate::routing::hierarchy::Hierarchy;
use crate::routing::keys::{RouteKey, TableKey};
use crate::routing::registry::GoalRegistry;
use crate::routing::route::FieldKind;
use crate::routing::stored::fields::{read_field, write_field};
use crate::routing::stored::graphs::{GraphReader, GraphWriter};
use crate::routing::stored::hierarchy::{read_guide, write_guide};
use crate::rules::RoutingRules;
use crate::world::nav::{NavId, Navs};

/// The order of the queues.
const CLASSES: [QueueClass; 5] =
    [QueueClass::Urgent, QueueClass::Arrival, QueueClass::Repair, QueueClass::RefreshFields, QueueClass::RefreshTables];

/// The order of the throttles.
const REFRESH_KINDS: [RefreshKind; 3] = [RefreshKind::Fields, RefreshKind::Tables, RefreshKind::Sectors];

/// The order of a route's queue states.
const FIELD_KINDS: [FieldKind; 2] = [FieldKind::Arrival, FieldKind::Flow];

stored_as!(QueueClass, StoredQueueClass);
stored_as!(QueueState, StoredQueueState);
stored_as!(RoutingLimits, StoredRoutingLimits);

#[derive(Serialize, Deserialize)]
#[serde(remote = "QueueClass")]
enum StoredQueueClass {
    Urgent,
    Arrival,
    Repair,
    RefreshFields,
    RefreshTables,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum StoredWorkItem {
    FlowField(RouteKey),
    ArrivalField(RouteKey),
    Table(TableKey),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "QueueState")]
struct StoredQueueState {
    queued: Option<QueueClass>,
    is_in_round_robin: bool,
    is_pending: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RoutingLimits")]
struct StoredRoutingLimits {
    budget_units: u32,
    memory_bytes: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredRouteSchedule {
    /// By [`FIELD_KINDS`].
    fields: [QueueState; 2],
    needs_whole_world: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredTableSchedule {
    state: QueueState,
    skipped_refreshes: u8,
}

impl RouteScheduler {
    /// Its limits, which are all of it that a game can read.
    pub fn hash(&self) -> u64 {
        hash::encoded(&self.limits)
    }

    pub fn storage_hash(&self, jobs: &RoutingJobs, route_count: usize, table_count: usize) -> u64 {
        let queues = CLASSES.map(|class| self.queues.queue(class));
        let queues = queues.map(|queue| (queue.len(), queue.front().copied().map(StoredWorkItem::from)));
        let counts = (route_count, table_count, self.limits, self.stored_throttles(), queues);
        let jobs = jobs.iter().map(|(due_tick, job)| hash::encoded(&(due_tick, job.charge)));
        hash::words(jobs.chain([hash::encoded(&counts)]))
    }

    pub fn write_queues(&self, out: &mut Writer) {
        out.put(&self.limits);
        for class in CLASSES {
            out.list(self.queues.queue(class), |&item, out| out.put(&StoredWorkItem::from(item)));
        }
        out.put(&self.stored_throttles());
    }

    /// Lists the navs by their index, each as what `write_graph` writes and then the upkeep of that graph.
    pub fn write_navs(&self, out: &mut Writer, mut write_graph: impl FnMut(usize, &mut Writer)) {
        out.list(self.graphs.iter().enumerate(), |(index, upkeep), out| {
            write_graph(index, out);
            out.put(&(upkeep.is_wanted, upkeep.is_pending, &upkeep.dirty));
            out.put(&(upkeep.next_to_reprice, upkeep.left_to_reprice, upkeep.price_version));
        });
    }

    pub fn write_table_share(&self, key: TableKey, out: &mut Writer) {
        let state = self.queues.state(WorkItem::Table(key));
        out.put(&StoredTableSchedule { state, skipped_refreshes: self.skipped_refreshes.get(key) });
    }

    pub fn write_route_share(&self, key: RouteKey, out: &mut Writer) {
        let fields = FIELD_KINDS.map(|kind| self.queues.state(WorkItem::Field(key, kind)));
        out.put(&StoredRouteSchedule { fields, needs_whole_world: self.needs_whole_world.get(key) });
    }

    /// Finishes the jobs first.
    pub fn write_jobs(jobs: &RoutingJobs, graphs: &mut GraphWriter<'_>, rules: &RoutingRules, out: &mut Writer) {
        out.list(jobs.iter(), |(due_tick, job), out| {
            out.put(&(due_tick, job.charge));
            match job.task.output() {
                BuildOutput::Field(key, kind, field) => {
                    out.put(&Some(StoredWorkItem::from(WorkItem::Field(key, kind))));
                    write_field(&field, rules, out);
                }
                BuildOutput::Table(key, table) => {
                    out.put(&Some(StoredWorkItem::Table(key)));
                    write_guide(&table, rules, out);
                }
                BuildOutput::Graph(nav, graph) => {
                    out.put(&(None::<StoredWorkItem>, nav));
                    graphs.write(&graph, nav.index(), out);
                }
            }
        });
    }

    fn stored_throttles(&self) -> [u32; 3] {
        REFRESH_KINDS.map(|kind| self.throttles.unpaid_units[kind as usize])
    }
}

/// A scheduler that is being read. The keys of tables and routes are known only once all of them are, so their shares
/// wait here, in the order of those keys.
pub(crate) struct SchedulerLoader {
    scheduler: RouteScheduler,
    tables: Vec<StoredTableSchedule>,
    routes: Vec<StoredRouteSchedule>,
}

impl SchedulerLoader {
    pub fn read_queues(input: &mut Reader<'_>) -> Decoded<SchedulerLoader> {
        let limits = input.take_if("the route budget", |limits: &RoutingLimits| limits.budget_units > 0)?;
        let mut scheduler = RouteScheduler::new(limits);
        for class in CLASSES {
            *scheduler.queues.queue_mut(class) =
                input.list(|input| input.take::<StoredWorkItem>().map(Into::into))?.into();
        }
        for kind in REFRESH_KINDS {
            scheduler.throttles.unpaid_units[kind as usize] = input.take()?;
        }
        Ok(SchedulerLoader { scheduler, tables: Vec::new(), routes: Vec::new() })
    }

    /// Reads the upkeep of the next nav's portal graph, and says whether that graph is wanted.
    pub fn read_nav_share(&mut self, input: &mut Reader<'_>, grid: &Grid) -> Decoded<bool> {
        let is_wanted = input.take()?;
        self.scheduler.graphs.push(GraphUpkeep {
            is_wanted,
            is_pending: input.take()?,
            dirty: input.chunks(grid)?.into_iter().collect(),
            repriced: Default::default(),
            next_to_reprice: input.take_if("a round of repricing", |&next| next < grid.chunk_count())?,
            left_to_reprice: input.take_if("a round of repricing", |&left| left <= grid.chunk_count())?,
            price_version: input.take()?,
        });
        Ok(is_wanted)
    }

    pub fn read_table_share(&mut self, input: &mut Reader<'_>, rules: &RoutingRules) -> Decoded<()> {
        let is_sound = |it: &StoredTableSchedule| it.skipped_refreshes < rules.fine_table_turns;
        self.tables.push(input.take_if("a table's turn", is_sound)?);
        Ok(())
    }

    pub fn read_route_share(&mut self, input: &mut Reader<'_>) -> Decoded<()> {
        self.routes.push(input.take()?);
        Ok(())
    }

    pub fn read_jobs(
        &self,
        input: &mut Reader<'_>,
        graphs: &mut GraphReader<'_>,
        navs: &Navs,
        grid: &Grid,
        rules: &RoutingRules,
    ) -> Decoded<RoutingJobs> {
        let (mut jobs, mut charged_units) = (RoutingJobs::new(), 0);
        input.each(|input| {
            let (due_tick, charge): (_, Option<(QueueClass, u32)>) = (input.counter()?, input.take()?);
            let output = match input.take::<Option<StoredWorkItem>>()?.map(WorkItem::from) {
                Some(WorkItem::Field(key, kind)) => BuildOutput::Field(key, kind, read_field(input, grid, rules)?),
                Some(WorkItem::Table(key)) => BuildOutput::Table(key, read_guide(input, grid, rules)?),
                None => {
                    let nav: NavId = input.take()?;
                    BuildOutput::Graph(nav, graphs.read(input, navs, nav.index())?)
                }
            };
            let graph_of = if let BuildOutput::Graph(nav, _) = output { Some(nav) } else { None };
            // Serving a queue adds the charges up in 32 bits.
            charged_units += u64::from(charge.map_or(0, |(_, units)| units));
            let is_wanted = graph_of.is_none_or(|nav| self.scheduler.is_graph_wanted(nav));
            require(is_wanted && charged_units < 1 << 31, "a pending job")?;
            jobs.request(RoutingJob { charge, graph_of, task: SharedWork::done(output) }, due_tick);
            Ok(())
        })?;
        Ok(jobs)
    }

    pub fn finish(self, goals: &GoalRegistry, hierarchy: &Hierarchy) -> RouteScheduler {
        let mut scheduler = self.scheduler;
        for ((key, _), stored) in hierarchy.tables.entries.iter().zip(self.tables) {
            scheduler.queues.set_state(WorkItem::Table(key), stored.state);
            scheduler.skipped_refreshes.set(key, stored.skipped_refreshes);
        }
        for ((key, _), stored) in goals.routes.iter().zip(self.routes) {
            for (kind, state) in FIELD_KINDS.into_iter().zip(stored.fields) {
                scheduler.queues.set_state(WorkItem::Field(key, kind), state);
            }
            scheduler.needs_whole_world.set(key, stored.needs_whole_world);
        }
        scheduler
    }
}

impl From<WorkItem> for StoredWorkItem {
    fn from(item: WorkItem) -> StoredWorkItem {
        match item {
            WorkItem::Field(key, FieldKind::Flow) => StoredWorkItem::FlowField(key),
            WorkItem::Field(key, FieldKind::Arrival) => StoredWorkItem::ArrivalField(key),
            WorkItem::Table(key) => StoredWorkItem::Table(key),
        }
    }
}

impl From<StoredWorkItem> for WorkItem {
    fn from(item: StoredWorkItem) -> WorkItem {
        match item {
            StoredWorkItem::FlowField(key) => WorkItem::Field(key, FieldKind::Flow),
            StoredWorkItem::ArrivalField(key) => WorkItem::Field(key, FieldKind::Arrival),
            StoredWorkItem::Table(key) => WorkItem::Table(key),
        }
    }
}
