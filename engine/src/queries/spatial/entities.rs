//! Every entity, and the changes to them. A refused change changes nothing.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Entity;
use super::cells::CellGrid;
use super::layout::Layout;
use super::query::{Source, Space};
use super::upkeep::Keeper;
use crate::base::clone::clone_by_field;
use crate::base::geometry::Point;
use crate::base::hash;
use crate::base::slot::Slot;
use crate::base::workers::Workers;
use crate::{EntityId, Error, Executor};

#[derive(Debug)]
pub(crate) struct Entities {
    layout: Layout,
    len: usize,
    next_id: u32,
}

clone_by_field!(Entities { layout, len, next_id });

impl Entities {
    /// Even one to a cluster, so many have slots that fit 32 bits.
    const MAX: u64 = 1 << 25;

    pub fn new(grid: CellGrid) -> Entities {
        Entities { layout: Layout::new(grid, 0), len: 0, next_id: 0 }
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

    pub fn space<'a>(&'a self, keeper: &'a Keeper, executor: &'a Executor) -> Space<'a, EntityId> {
        Space::new(Source::Entities(&self.layout, self.len), &keeper.meter, executor)
    }

    pub fn spawn(&mut self, new: &[Entity], keeper: &mut Keeper, workers: Workers<'_>) -> Result<Vec<EntityId>, Error> {
        let first = self.next_id;
        Error::unless_within(first as usize + new.len(), u32::MAX.into(), "entities, counting despawned ones")?;
        self.admit((first..first + new.len() as u32).zip(new), keeper, workers)?;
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
        keeper: &mut Keeper,
        workers: Workers<'_>,
    ) -> Result<(), Error> {
        self.check_distinct(moves.iter().map(|&(id, _)| id))?;
        if let Some(&(_, point)) = moves.iter().find(|&&(_, point)| !self.grid().inside.touches(&point.into())) {
            return Err(Error::OutsideGrid(point));
        }
        for &(id, point) in moves {
            let slot = self.slot(id)?;
            keeper.shift(&mut self.layout, slot, point.bits());
        }
        keeper.settle(&mut self.layout, self.len, workers);
        Ok(())
    }

    /// Returns those who would have left the grid.
    pub fn shift_all(
        &mut self,
        to: impl Fn(EntityId, Point) -> Point + Sync,
        keeper: &mut Keeper,
        workers: Workers<'_>,
    ) -> Vec<EntityId> {
        let refused = keeper.shift_all(&mut self.layout, self.len, workers, |id, from| to(EntityId(id), from));
        refused.into_iter().map(EntityId).collect()
    }

    pub fn replace(
        &mut self,
        id: EntityId,
        new: Entity,
        keeper: &mut Keeper,
        workers: Workers<'_>,
    ) -> Result<(), Error> {
        let slot = self.slot(id)?;
        keeper.arrivals.push(new.arrival(id.0, self.grid())?);
        self.layout.take(slot);
        keeper.settle(&mut self.layout, self.len, workers);
        Ok(())
    }

    pub fn maintain(&mut self, keeper: &mut Keeper, workers: Workers<'_>) {
        keeper.maintain(&mut self.layout, self.len, workers);
    }

    pub fn resort(&mut self, keeper: &mut Keeper, workers: Workers<'_>) {
        keeper.resort(&mut self.layout, self.len, workers);
    }

    pub fn hash(&self, executor: &Executor) -> u64 {
        let clusters = &self.layout.clusters;
        let of_cluster = |index: usize| {
            let cluster = &clusters[index];
            hash::unordered(cluster.items().enumerate().map(|(lane, item)| {
                let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
                let ([x, y, z], half) = (cluster.position(lane).map(|it| it as u64), item.half.map(|it| it as u32));
                hash::words([pair(item.id, item.tag.0), x, y, z, pair(half[0], half[1]), half[2].into()])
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
        keeper: &mut Keeper,
        workers: Workers<'_>,
    ) -> Result<(), Error> {
        let len = self.len + new.len();
        Error::unless_within(len, Entities::MAX, "entities at a time")?;
        for (id, entity) in new {
            let arrival = entity.arrival(id, self.grid()).inspect_err(|_| keeper.arrivals.clear())?;
            keeper.arrivals.push(arrival);
        }
        self.len = len;
        keeper.settle_spawns(&mut self.layout, len, workers);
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

/// By id, so that the bytes do not depend on who is stored with whom.
#[derive(Serialize, Deserialize)]
struct Saved {
    grid: CellGrid,
    next_id: u32,
    entities: Vec<(u32, Entity)>,
}

impl Serialize for Entities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let clusters = self.layout.clusters.iter();
        let mut entities: Vec<_> =
            clusters.flat_map(|it| (0..it.len()).map(move |lane| (it.ids[lane], it.entity(lane)))).collect();
        entities.sort_unstable_by_key(|&(id, _)| id);
        Saved { grid: *self.grid(), next_id: self.next_id, entities }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Entities {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Entities, D::Error> {
        Saved::deserialize(deserializer)?.load().map_err(serde::de::Error::custom)
    }
}

impl Saved {
    fn load(self) -> Result<Entities, Error> {
        let ids = self.entities.iter().map(|&(id, _)| id).chain([self.next_id]);
        Error::unless(ids.is_sorted_by(|a, b| a < b), "the entities' ids", "in order and below the next")?;
        let mut entities = Entities { next_id: self.next_id, ..Entities::new(self.grid) };
        let workers = Workers { executor: &Executor::serial(), compute: &throng_shaders::Compute::cpu() };
        entities.admit(self.entities.iter().map(|(id, entity)| (*id, entity)), &mut Keeper::default(), workers)?;
        Ok(entities)
    }
}
