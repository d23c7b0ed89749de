//! Entities without a simulation.

use throng_shaders::Compute;

use super::upkeep::{Upkeep, UpkeepCounters};
use super::{CellGrid, Entity, EntityMaintenance, EntityTable, Point, Space};
use crate::base::processors::Processors;
use crate::{Backend, EntityId, Error, Executor};

/// A spatial index of moving points and boxes. It is what a [`Simulation`](crate::Simulation) keeps its entities in,
/// for use on its own.
///
/// ```
/// use throng::spatial::{CellGrid, Entity, Point, Store};
///
/// let mut store = Store::new(CellGrid::flat((-500, -500), (500, 500), 16)?);
/// let sparks = store.spawn_all((0..100).map(|x| Entity::at((x, 0))))?;
/// store.update_all(|_, position| position + Point::from((0, 1)));
/// store.maintain();
/// assert_eq!(store.entities().within((0, 1), 2), sparks[..3]);
/// # Ok::<(), throng::Error>(())
/// ```
///
/// Queries see every change at once. A call that is refused changes nothing, and a bulk one applies whole or not at
/// all.
#[derive(Debug)]
#[doc(alias("spatial index", "loose grid"))]
pub struct Store {
    entities: EntityTable,
    maintenance: EntityMaintenance,
    executor: Executor,
    compute: Compute,
}

impl Store {
    /// An empty store, on rayon's global pool and the CPU.
    pub fn new(grid: CellGrid) -> Store {
        let compute = Compute::cpu();
        Store {
            entities: EntityTable::new(grid),
            maintenance: EntityMaintenance::default(),
            executor: Executor::default(),
            compute,
        }
    }

    /// Reads and queries the entities.
    pub fn entities(&self) -> Space<'_, EntityId> {
        self.entities.space(&self.maintenance, &self.executor)
    }

    /// Adds an entity.
    ///
    /// # Errors
    /// [`Error::OutsideGrid`] for its position, [`Error::Invalid`] for extents out of range, or [`Error::TooMany`].
    pub fn spawn(&mut self, entity: Entity) -> Result<EntityId, Error> {
        self.spawn_all([entity]).map(|ids| ids[0])
    }

    /// Adds entities, and returns their ids in the same order.
    ///
    /// # Errors
    /// As for [`spawn`](Self::spawn).
    pub fn spawn_all(&mut self, new: impl IntoIterator<Item = Entity>) -> Result<Vec<EntityId>, Error> {
        self.with(|entities, maintenance, processors| entities.spawn(&Vec::from_iter(new), maintenance, processors))
    }

    /// Removes an entity. Its id is never used again.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] if the entity does not exist.
    pub fn despawn(&mut self, id: EntityId) -> Result<(), Error> {
        self.entities.despawn(&[id])
    }

    /// Removes entities.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`], or [`Error::RepeatedEntity`] if one is named twice.
    pub fn despawn_all(&mut self, ids: impl IntoIterator<Item = EntityId>) -> Result<(), Error> {
        self.entities.despawn(&Vec::from_iter(ids))
    }

    /// Moves an entity.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] or [`Error::OutsideGrid`].
    pub fn move_to(&mut self, id: EntityId, to: impl Into<Point>) -> Result<(), Error> {
        self.with(|entities, maintenance, processors| entities.shift(&[(id, to.into())], maintenance, processors))
    }

    /// Moves entities. To move most of them, [`update_all`](Self::update_all) is quicker.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`], [`Error::RepeatedEntity`] or [`Error::OutsideGrid`].
    pub fn move_all(&mut self, moves: impl IntoIterator<Item = (EntityId, Point)>) -> Result<(), Error> {
        self.with(|entities, maintenance, processors| entities.shift(&Vec::from_iter(moves), maintenance, processors))
    }

    /// Moves every entity to where `to` says, given its id and position. The calls are parallel, in no set order.
    ///
    /// Those who would leave the grid stay where they were. Their ids are returned, in order.
    pub fn update_all(&mut self, to: impl Fn(EntityId, Point) -> Point + Sync) -> Vec<EntityId> {
        self.with(|entities, maintenance, processors| entities.shift_all(to, maintenance, processors))
    }

    /// Changes anything about an entity but its id.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`], [`Error::OutsideGrid`], or [`Error::Invalid`] for extents out of range.
    pub fn replace(&mut self, id: EntityId, new: Entity) -> Result<(), Error> {
        self.with(|entities, maintenance, processors| entities.replace(id, new, maintenance, processors))
    }

    /// Does one tick's [upkeep](Upkeep). Without it queries stay right, and grow slower.
    pub fn maintain(&mut self) {
        self.with(EntityTable::maintain);
        self.compute.submit();
    }

    /// Sorts the whole grid now, whatever that costs.
    pub fn resort(&mut self) {
        self.with(EntityTable::resort);
    }

    /// Replaces the upkeep's settings.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a setting is out of range.
    pub fn set_upkeep(&mut self, upkeep: Upkeep) -> Result<(), Error> {
        self.maintenance.set(upkeep)
    }

    /// What upkeep and queries have done.
    pub fn upkeep_counters(&self) -> UpkeepCounters {
        self.maintenance.counters()
    }

    /// Chooses the threads.
    pub fn set_executor(&mut self, executor: Executor) {
        self.executor = executor;
    }

    /// Chooses where the re-sort kernel runs.
    ///
    /// # Errors
    /// [`Error::Backend`] for [`Backend::Gpu`], if there is no usable one.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        Ok(self.compute.set_backend(backend)?)
    }

    /// The grid that it was made with.
    pub fn grid(&self) -> &CellGrid {
        self.entities.grid()
    }

    /// A hash of the grid and the entities. It is the same on every machine, and under any upkeep.
    pub fn state_hash(&self) -> u64 {
        self.entities.hash(&self.executor)
    }

    fn with<R>(&mut self, change: impl FnOnce(&mut EntityTable, &mut EntityMaintenance, Processors<'_>) -> R) -> R {
        change(
            &mut self.entities,
            &mut self.maintenance,
            Processors { executor: &self.executor, compute: &self.compute },
        )
    }
}
