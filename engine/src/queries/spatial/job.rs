//! A game's own work in the tick. It decides the values of columns, and nothing else.

use std::fmt;

use bytemuck::Pod;

use super::columns::ColumnValues;
use super::layout::SpatialCluster;
use super::{CellGrid, Column, ColumnTable, Kind, Member, Point, Space, Tier, Tiers};
use crate::base::direction::set_bits;
use crate::base::simd::LANES;
use crate::{AgentId, ColumnId, EntityId, Error, Team};

/// Clusters that one thread takes at a time.
const BLOCK_CLUSTERS: usize = 16;

type JobBody = dyn Fn(&Surroundings<'_>, &ColumnValues, &SpatialCluster, u64, &mut ColumnWrites) + Send + Sync;

/// A game's own system: code that runs after the moves of each tick, on all clusters in parallel,
/// and writes one [`Column`].
///
/// ```
/// # use throng::{Agent, AgentId, Simulation, Team, spatial::{Filter, Job, Query}};
/// # let mut sim = Simulation::builder(64, 64).build()?;
/// let health = sim.add_column::<AgentId, i32>("health", 100)?;
/// let ids = sim.spawn_all([Agent::at((5, 5)), Agent::at((6, 5)).team(Team::new(1))])?;
/// sim.add_job(Job::new("melee", health, |around, members, health| {
///     for ((&position, &team), health) in members.positions().iter().zip(members.teams()).zip(health) {
///         *health -= around.agents().count(&Query::within(position, 1).filter(Filter::except_team(team))) as i32;
///     }
/// }))?;
/// sim.step();
/// assert_eq!(sim.read(health, ids[0])?, 99);
/// # Ok::<(), throng::Error>(())
/// ```
///
/// Who shares a cluster is not state, so **a member's new value must not depend on which others come with it**. All
/// that a job reads through its [`Surroundings`] is as it was before the job. Parked agents are left out.
#[must_use]
#[doc(alias = "system")]
pub struct Job {
    pub(crate) name: &'static str,
    column: ColumnId,
    /// A bit for each tier that it runs in.
    tiers: u8,
    pub(crate) period_ticks: u32,
    body: Box<JobBody>,
    blocks: Vec<ColumnWrites>,
}

/// New values, to be written once the job has run everywhere.
#[derive(Default)]
struct ColumnWrites {
    owners: Vec<u32>,
    bytes: Vec<u8>,
}

/// Those of one cluster whose turn it is. All slices have one length and one order, which the job's values share.
#[derive(Clone, Copy, Debug)]
pub struct Members<'a, Id> {
    ids: &'a [Id],
    positions: &'a [Point],
    teams: &'a [Team],
}

/// The context of a [`Job`]: all that it can read.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "context")]
pub struct Surroundings<'a> {
    pub(crate) tick: u64,
    pub(crate) agents: Space<'a, AgentId>,
    pub(crate) entities: Space<'a, EntityId>,
    pub(crate) grid: &'a CellGrid,
    pub(crate) tiers: &'a Tiers,
    pub(crate) table: &'a ColumnTable,
}

impl Job {
    /// A job that calls `body` with up to 64 members at a time, and their values. The timings show it under `name`.
    pub fn new<Id: Member, T: Pod>(
        name: &'static str,
        column: Column<Id, T>,
        body: impl Fn(&Surroundings<'_>, Members<'_, Id>, &mut [T]) + Send + Sync + 'static,
    ) -> Job {
        let body = move |around: &Surroundings<'_>,
                         old: &ColumnValues,
                         cluster: &SpatialCluster,
                         lanes,
                         changes: &mut ColumnWrites| {
            let (mut ids, mut before) = ([0; LANES], [T::zeroed(); LANES]);
            let (mut positions, mut teams) = ([Point::default(); LANES], [Team::default(); LANES]);
            for (index, lane) in set_bits(lanes).enumerate() {
                (ids[index], teams[index]) = (cluster.ids[lane], cluster.tags[lane].team());
                positions[index] = Point::from_bits(cluster.position(lane));
                before[index] = bytemuck::pod_read_unaligned(old.get(ids[index]));
            }
            let (count, mut after) = (lanes.count_ones() as usize, before);
            let members = Members {
                ids: bytemuck::cast_slice(&ids[..count]),
                positions: &positions[..count],
                teams: &teams[..count],
            };
            body(around, members, &mut after[..count]);
            for index in (0..count).filter(|&it| bytemuck::bytes_of(&after[it]) != bytemuck::bytes_of(&before[it])) {
                changes.owners.push(ids[index]);
                changes.bytes.extend_from_slice(bytemuck::bytes_of(&after[index]));
            }
        };
        Job { name, column: column.id(), tiers: u8::MAX, period_ticks: 1, body: Box::new(body), blocks: Vec::new() }
    }

    /// Limits it to those whose centres are in cells of these tiers.
    pub fn tiers(self, tiers: impl IntoIterator<Item = Tier>) -> Job {
        Job { tiers: tiers.into_iter().fold(0, |all, tier| all | 1 << tier as u8), ..self }
    }

    /// Spreads it over so many ticks, from 1 up. Each has its turn when its id and the tick leave the same remainder.
    pub fn spread_over(self, ticks: u32) -> Job {
        Job { period_ticks: ticks, ..self }
    }

    pub(crate) fn column(&self) -> ColumnId {
        self.column
    }

    /// Finds the new values. There are none while the column does not exist.
    pub(crate) fn run(&mut self, around: &Surroundings<'_>) {
        let Ok(old) = around.table.get(self.column) else { return };
        let source = if old.kind == Kind::Agents { around.agents.source } else { around.entities.source };
        let blocks: Vec<_> = source.as_stored().clusters.chunks(BLOCK_CLUSTERS).collect();
        let (period, turn) = (self.period_ticks, (around.tick % u64::from(self.period_ticks)) as u32);
        let is_due = |cluster: &SpatialCluster, lane: usize| {
            let tier = || around.tier(Point::from_bits(cluster.position(lane)));
            (period == 1 || cluster.ids[lane] % period == turn)
                && (self.tiers == u8::MAX || self.tiers >> tier() as u8 & 1 != 0)
        };
        self.blocks.resize_with(blocks.len(), ColumnWrites::default);
        around.agents.executor.for_each(&mut self.blocks, |index, changes| {
            for cluster in blocks[index] {
                match (0..cluster.len()).fold(0, |lanes, lane| lanes | u64::from(is_due(cluster, lane)) << lane) {
                    0 => {}
                    lanes => (self.body)(around, old, cluster, lanes, changes),
                }
            }
        });
    }

    /// Writes what [`run`](Self::run) found.
    pub(crate) fn commit(&mut self, table: &mut ColumnTable) {
        let Ok(column) = table.get_mut(self.column) else { return };
        for ColumnWrites { owners, bytes } in &mut self.blocks {
            column.write(owners, bytes);
            owners.clear();
            bytes.clear();
        }
    }
}

impl<'a, Id> Members<'a, Id> {
    /// Their ids.
    pub fn ids(&self) -> &'a [Id] {
        self.ids
    }

    /// Their centres.
    pub fn positions(&self) -> &'a [Point] {
        self.positions
    }

    /// Their teams.
    pub fn teams(&self) -> &'a [Team] {
        self.teams
    }
}

impl<'a> Surroundings<'a> {
    /// The tick under way, counting from 1.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The agents, after this tick's moves.
    pub fn agents(&self) -> Space<'a, AgentId> {
        self.agents
    }

    /// The entities.
    pub fn entities(&self) -> Space<'a, EntityId> {
        self.entities
    }

    /// The tier of the cell nearest to a point.
    pub fn tier(&self, at: impl Into<Point>) -> Tier {
        self.tiers.at(self.grid, at.into())
    }

    /// Anybody's value in any column. An id that does not exist has the initial one.
    ///
    /// # Errors
    /// If the column does not exist.
    pub fn read<Id: Member, T: Pod>(&self, column: Column<Id, T>, id: Id) -> Result<T, Error> {
        self.table.get(column.id()).map(|values| bytemuck::pod_read_unaligned(values.get(bytemuck::cast(id))))
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("name", &self.name)
            .field("period_ticks", &self.period_ticks)
            .finish_non_exhaustive()
    }
}
