//! A game's own columns and jobs, and the tiers that limit those.

use bytemuck::Pod;

use super::Simulation;
use super::command::apply;
use crate::queries::spatial::{Aabb, Column, Job, Kind, Member, Point, Tier};
use crate::{ColumnId, Command, Error};

/// # A game's own data
///
/// Columns are state: they are hashed, saved and rolled back.
impl Simulation {
    /// Gives every agent or every entity a value of plain data, now and from their spawn on.
    ///
    /// ```
    /// # use throng::{Agent, AgentId, Simulation};
    /// # let mut sim = Simulation::builder(64, 64).build()?;
    /// let health = sim.add_column::<AgentId, u16>("health", 100)?;
    /// let scout = sim.spawn(Agent::at((5, 5)))?;
    /// sim.write(health, scout, sim.read(health, scout)? - 30)?;
    /// assert_eq!(sim.read(health, scout)?, 70);
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] for a name that its kind already has, or a name or a type that is not 1 to 256 bytes long.
    /// [`Error::TooMany`] after 256 columns.
    pub fn add_column<Id: Member, T: Pod>(&mut self, name: &str, initial: T) -> Result<Column<Id, T>, Error> {
        let command = Command::AddColumn(Id::KIND, name.into(), bytemuck::bytes_of(&initial).into());
        apply!(self, command => Column).map(|_| Column::named(name))
    }

    /// An agent's or an entity's value. Parked agents keep theirs.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`], [`Error::UnknownAgent`] or [`Error::UnknownEntity`].
    pub fn read<Id: Member, T: Pod>(&self, column: Column<Id, T>, id: Id) -> Result<T, Error> {
        self.read_bytes(column.id(), bytemuck::cast(id)).map(bytemuck::pod_read_unaligned)
    }

    /// As [`read`](Self::read), by the id's number, for a caller that does not have the value's type.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_bytes(&self, column: ColumnId, id: u32) -> Result<&[u8], Error> {
        let values = self.state.additions.table.get(column)?;
        self.check_member(values.kind, id).map(|()| values.get(id))
    }

    /// Sets an agent's or an entity's value.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn write<Id: Member, T: Pod>(&mut self, column: Column<Id, T>, id: Id, value: T) -> Result<(), Error> {
        self.write_all(column, [(id, value)])
    }

    /// Sets all of these values, in turn, or none.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn write_all<Id: Member, T: Pod>(
        &mut self,
        column: Column<Id, T>,
        values: impl IntoIterator<Item = (Id, T)>,
    ) -> Result<(), Error> {
        let (mut ids, mut bytes) = (Vec::new(), Vec::new());
        for (id, value) in values {
            ids.push(bytemuck::cast(id));
            bytes.extend_from_slice(bytemuck::bytes_of(&value));
        }
        self.apply(Command::WriteColumn(column.id(), ids, bytes)).map(drop)
    }

    pub(super) fn write_column(&mut self, column: ColumnId, ids: &[u32], bytes: &[u8]) -> Result<(), Error> {
        let values = self.state.additions.table.get(column)?;
        let is_whole = ids.len().checked_mul(values.value_bytes()) == Some(bytes.len());
        Error::unless(is_whole, "a column's values", "one for each id")?;
        ids.iter().try_for_each(|&id| self.check_member(values.kind, id))?;
        self.state.additions.table.get_mut(column).map(|values| values.write(ids, bytes))
    }

    fn check_member(&self, kind: Kind, id: u32) -> Result<(), Error> {
        self.state.additions.check(kind, id, |agent| self.state.crowd.contains(agent))
    }
}

/// # A game's own jobs
impl Simulation {
    /// Adds a job to every tick, after the moves and after the jobs added before it.
    ///
    /// Jobs are code and not state: they stay through a [restore](Self::restore), and no save holds them. One whose
    /// column has been rolled back waits until that is added again.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`], or [`Error::Invalid`] for a name that another job has or a spread over no ticks.
    pub fn add_job(&mut self, job: Job) -> Result<(), Error> {
        self.state.additions.table.get(job.column())?;
        self.add_waiting_job(job)
    }

    /// The same for a job whose column may be yet to come.
    pub(crate) fn add_waiting_job(&mut self, job: Job) -> Result<(), Error> {
        Error::unless(job.period_ticks > 0, "the ticks that a job is spread over", "at least 1")?;
        Error::unless(self.jobs.iter().all(|other| other.name != job.name), "a job's name", "new")?;
        self.jobs.push(job);
        Ok(())
    }

    /// Takes a job out of the tick, if there is one of this name.
    pub fn remove_job(&mut self, name: &str) -> Option<Job> {
        self.jobs.iter().position(|job| job.name == name).map(|index| self.jobs.remove(index))
    }

    /// Sets the tier of each cell that `area` touches.
    ///
    /// # Errors
    /// [`Error::TooMany`] if more than 2²² cells would differ from the rest.
    pub fn set_tier(&mut self, area: impl Into<Aabb>, tier: Tier) -> Result<(), Error> {
        self.apply(Command::SetTier(area.into(), tier)).map(drop)
    }

    /// Sets the tier of every cell.
    pub fn set_all_tiers(&mut self, tier: Tier) {
        self.apply(Command::SetAllTiers(tier)).expect("all tiers exist");
    }

    /// The tier of the cell nearest to a point.
    pub fn tier(&self, at: impl Into<Point>) -> Tier {
        self.state.additions.tiers.at(self.cell_grid(), at.into())
    }
}
