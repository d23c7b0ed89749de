//! Every entity, and the changes to them. A refused change changes nothing.

use throng_shaders::Compute;

use super::Entity;
use super::cells::CellGrid;
use super::layout::LooseGrid;
use super::query::{LayoutSource, Space};
use super::upkeep::EntityMaintenance;
use crate::base::clone::clone_by_field;
use crate::base::geometry::Point;
use crate::base::hash;
use crate::base::processors::Processors;
use crate::base::slot::Slot;
use crate::{EntityId, Error, Executor};

#[derive(Debug)]
pub(crate) struct EntityTable {
    layout: LooseGrid,
    len: usize,
    next_id: u32,
}

clone_by_field!(EntityTable { layout, len, next_id });

impl EntityTable {
    /// The slots of so many fit 32 bits, even if each has a cluster to itself.
    const MAX: u64 = 1 << 25;

    pub fn new(grid: CellGrid) -> EntityTable {
        EntityTable { layout: LooseGrid::new(grid, 0), len: 0, next_id: 0 }
    }

    /// The entities of a save, whose ids must ascend and be below `next_id`.
    pub(super) fn load(grid: CellGrid, next_id: u32, list: &[(u32, Entity)]) -> Result<EntityTable, Error> {
        let ids = list.iter().map(|&(id, _)| id).chain([next_id]);
        Error::unless(ids.is_sorted_by(|a, b| a < b), "the entities' ids", "in order and below the next")?;
        let mut entities = EntityTable { next_id, ..EntityTable::new(grid) };
        let processors = Processors { executor: &Executor::serial(), compute: &Compute::cpu() };
        entities.admit(list.iter().map(|(id, entity)| (*id, entity)), &mut EntityMaintenance::default(), processors)?;
        Ok(entities)
    }

    /// Each entity after its id, in no particular order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, Entity)> {
        self.layout.clusters.iter().flat_map(|it| (0..it.len()).map(move |lane| (it.ids[lane], it.entity(lane))))
    }

    pub(super) fn next_id(&self) -> u32 {
        self.next_id
    }

    pub fn grid(&self) -> &CellGrid {
        &self.layout.grid
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn contains(&self, id: EntityId) -> bool {
        self.slot(id).is_ok()
    }

    pub fn space<'a>(&'a self, maintenance: &'a EntityMaintenance, executor: &'a Executor) -> Space<'a, EntityId> {
        Space::new(LayoutSource::Entities(&self.layout, self.len), &maintenance.query_counters, executor)
    }

    pub fn spawn(
        &mut self,
        new: &[Entity],
        maintenance: &mut EntityMaintenance,
        processors: Processors<'_>,
    ) -> Result<Vec<EntityId>, Error> {
        let first = self.next_id;
        Error::unless_within(first as usize + new.len(), u32::MAX.into(), "entities, counting despawned ones")?;
        self.admit((first..first + new.len() as u32).zip(new), maintenance, processors)?;
        self.next_id += new.len() as u32;
        Ok((first..self.next_id).map(EntityId).collect())
    }

    pub fn despawn(&mut self, ids: &[EntityId]) -> Result<(), Error> {
        self.check_distinct(ids.iter().copied())?;
        for &id in ids {
            self.layout.take(self.slot(id)?);
            self.layout.slots.remove(id.0);
        }
        self.len -= ids.len();
        Ok(())
    }

    pub fn shift(
        &mut self,
        moves: &[(EntityId, Point)],
        maintenance: &mut EntityMaintenance,
        processors: Processors<'_>,
    ) -> Result<(), Error> {
        self.check_distinct(moves.iter().map(|&(id, _)| id))?;
        if let Some(&(_, point)) = moves.iter().find(|&&(_, point)| !self.grid().inside.touches(&point.into())) {
            return Err(Error::OutsideGrid(point));
        }
        for &(id, point) in moves {
            let slot = self.slot(id)?;
            maintenance.move_one(&mut self.layout, slot, point.bits());
        }
        maintenance.place(&mut self.layout, self.len, processors);
        Ok(())
    }

    /// Returns those who would have left the grid.
    pub fn shift_all(
        &mut self,
        to: impl Fn(EntityId, Point) -> Point + Sync,
        maintenance: &mut EntityMaintenance,
        processors: Processors<'_>,
    ) -> Vec<EntityId> {
        let refused = maintenance.move_all(&mut self.layout, self.len, processors, |id, from| to(EntityId(id), from));
        refused.into_iter().map(EntityId).collect()
    }

    pub fn replace(
        &mut self,
        id: EntityId,
        new: Entity,
        maintenance: &mut EntityMaintenance,
        processors: Processors<'_>,
    ) -> Result<(), Error> {
        let slot = self.slot(id)?;
        maintenance.in_transit().push(new.arrival(id.0, self.grid())?);
        self.layout.take(slot);
        maintenance.place(&mut self.layout, self.len, processors);
        Ok(())
    }

    pub fn maintain(&mut self, maintenance: &mut EntityMaintenance, processors: Processors<'_>) {
        maintenance.maintain(&mut self.layout, self.len, processors);
    }

    pub fn resort(&mut self, maintenance: &mut EntityMaintenance, processors: Processors<'_>) {
        maintenance.resort(&mut self.layout, self.len, processors);
    }

    /// Of positions in the world, summed without order, so that the layout cannot show in it.
    pub fn hash(&self, executor: &Executor) -> u64 {
        let clusters = &self.layout.clusters;
        let of_cluster = |index: usize| {
            let cluster = &clusters[index];
            hash::unordered(cluster.items().enumerate().map(|(lane, item)| {
                let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
                let ([x, y, z], half) = (cluster.position(lane).map(|it| it as u64), item.half.map(|it| it as u32));
                let tag = u32::from(item.tag.categories()) << 8 | u32::from(item.tag.team().0);
                hash::words([pair(item.id, tag), x, y, z, pair(half[0], half[1]), half[2].into()])
            }))
        };
        hash::words([
            self.grid().hash(),
            self.next_id.into(),
            hash::unordered(executor.map(clusters.len(), of_cluster)),
        ])
    }

    fn admit<'a>(
        &mut self,
        new: impl ExactSizeIterator<Item = (u32, &'a Entity)>,
        maintenance: &mut EntityMaintenance,
        processors: Processors<'_>,
    ) -> Result<(), Error> {
        let len = self.len + new.len();
        Error::unless_within(len, EntityTable::MAX, "entities at a time")?;
        for (id, entity) in new {
            let arrival = entity.arrival(id, self.grid()).inspect_err(|_| maintenance.in_transit().clear())?;
            maintenance.in_transit().push(arrival);
        }
        self.len = len;
        maintenance.place_spawns(&mut self.layout, len, processors);
        Ok(())
    }

    fn slot(&self, id: EntityId) -> Result<Slot, Error> {
        self.layout.slot(id.0).ok_or(Error::UnknownEntity(id))
    }

    fn check_distinct(&self, ids: impl Iterator<Item = EntityId> + Clone) -> Result<(), Error> {
        ids.clone().try_for_each(|id| self.slot(id).map(drop))?;
        if ids.clone().is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        let mut sorted: Vec<_> = ids.collect();
        sorted.sort_unstable();
        sorted.array_windows().find(|[a, b]| a == b).map_or(Ok(()), |&[id, _]| Err(Error::RepeatedEntity(id)))
    }
}
