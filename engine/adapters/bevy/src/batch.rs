//! Writes a value to each of many entities.
//!
//! Looking an entity up misses the cache several times in a row. So when many have a new value, the query walks its
//! own storage in order, and a small table leads it to the values.

use bevy_ecs::prelude::*;
use bevy_ecs::query::IterQueryData;

use crate::AgentLink;

pub(crate) type Targets<'w, 's, C> = Query<'w, 's, (Entity, C), With<AgentLink>>;

#[derive(Debug, Default)]
pub(crate) struct WriteBatch<T> {
    values: Vec<(Entity, T)>,
    /// By an entity's index, the place of its value if that is yet to be written.
    places: Vec<u32>,
}

const NOWHERE: u32 = u32::MAX;

/// A look-up costs about as much as walking past so many entities.
const LOOKUP_COST: usize = 8;

impl<T: Copy> WriteBatch<T> {
    #[inline]
    pub fn push(&mut self, entity: Entity, value: T) {
        self.values.push((entity, value));
    }

    /// Hands each value to `write`, or to `miss` if its entity is not among the targets.
    pub fn flush<C: IterQueryData>(
        &mut self,
        targets: &mut Targets<'_, '_, C>,
        mut write: impl FnMut(C::Item<'_, '_>, T),
        mut miss: impl FnMut(Entity, T),
    ) {
        let lookups = self.values.len();
        if lookups > 1 && targets.iter().size_hint().1.is_some_and(|count| count < lookups * LOOKUP_COST) {
            self.walk(targets, &mut write);
        }
        for (entity, value) in self.values.drain(..) {
            match targets.get_mut(entity) {
                Ok((_, component)) => write(component, value),
                Err(_) => miss(entity, value),
            }
        }
    }

    /// Writes the values of all targets, and keeps the others.
    fn walk<C: IterQueryData>(&mut self, targets: &mut Targets<'_, '_, C>, write: &mut impl FnMut(C::Item<'_, '_>, T)) {
        let WriteBatch { values, places } = self;
        let index = |entity: Entity| entity.index_u32() as usize;
        for (place, &(entity, _)) in (0..).zip(&*values) {
            if index(entity) >= places.len() {
                places.resize(index(entity) + 1, NOWHERE);
            }
            places[index(entity)] = place;
        }
        let mut left = values.len();
        targets.iter_mut().for_each(|(entity, component)| {
            let Some(place) = places.get_mut(index(entity)) else { return };
            if let Some(&(_, value)) = values.get(*place as usize).filter(|(owner, _)| *owner == entity) {
                write(component, value);
                (*place, left) = (NOWHERE, left - 1);
            }
        });
        if left == 0 {
            values.clear();
        }
        values.retain(|&(entity, _)| std::mem::replace(&mut places[index(entity)], NOWHERE) != NOWHERE);
    }
}
