//! Writes a value to each of many agents' entities.

use bevy_ecs::prelude::*;
use bevy_ecs::query::IterQueryData;
use throng::ecs::WriteBatch;

use crate::AgentLink;

pub(crate) type Targets<'w, 's, C> = Query<'w, 's, (Entity, C), With<AgentLink>>;

/// Hands each value to `write`, or to `miss` if its entity is not among the targets.
pub(crate) fn flush<T: Copy, C: IterQueryData>(
    batch: &mut WriteBatch<Entity, T>,
    targets: &mut Targets<'_, '_, C>,
    mut write: impl FnMut(C::Item<'_, '_>, T),
    mut miss: impl FnMut(Entity, T),
) {
    let row_count = targets.iter().size_hint().1.unwrap_or(usize::MAX);
    if let Some(mut walk) = batch.walk(row_count, Entity::index_u32) {
        targets.iter_mut().for_each(|(entity, component)| {
            if let Some(value) = walk.take(entity) {
                write(component, value);
            }
        });
    }
    for (entity, value) in batch.drain() {
        match targets.get_mut(entity) {
            Ok((_, component)) => write(component, value),
            Err(_) => miss(entity, value),
        }
    }
}
