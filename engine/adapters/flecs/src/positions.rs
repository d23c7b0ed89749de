//! Writes a crowd's positions table by table, and tells observers of whole runs of rows.
//!
//! A look-up and a call of `modified` for each entity would take several times as long as the tick.

use std::ops::Range;

use flecs_ecs::prelude::*;
use flecs_ecs::sys::ecs_table_t;
use throng::Tile;
use throng::ecs::{Position, WriteBatch};

use crate::AgentLink;

/// The rows whose positions were written, of which no observer has heard yet. They hold while the world is deferred.
#[derive(Debug, Default)]
pub(crate) struct WrittenRows(Vec<(*mut ecs_table_t, Range<i32>)>);

impl WrittenRows {
    /// Takes the tiles of the entities that have a position out of the batch, unless look-ups are cheaper or needed.
    pub fn write<P: Position + ComponentId<UnderlyingType = P> + DataComponent + ComponentType<Struct>>(
        &mut self,
        world: &World,
        tiles: &mut WriteBatch<Entity, Tile>,
        agent_count: usize,
    ) {
        // The low half of an entity is its index, and the rest its generation.
        let Some(mut walk) = tiles.walk(agent_count, |entity| *entity as u32) else { return };
        // Only `modified` calls a hook, and a sparse component is in no table.
        let component = world.component::<P>();
        if component.get_hooks().on_set.is_some() || component.has(flecs::Sparse::ID) {
            return;
        }
        let query =
            world.query::<&mut P>().self_().with(AgentLink::id()).query_flags(QueryFlags::MatchDisabled).build();
        query.run(|mut tables| {
            while tables.next() {
                let Some(rows) = tables.range() else { continue };
                let (table, mut positions) = (rows.table.raw_table_ptr(), tables.field_mut::<P>(0));
                for (row, (&entity, position)) in
                    (rows.offset()..).zip(tables.entities().iter().zip(positions.as_mut_slice()))
                {
                    let Some(tile) = walk.take(entity) else { continue };
                    position.set_tile(tile);
                    match self.0.last_mut() {
                        Some((last, run)) if *last == table && run.end == row => run.end += 1,
                        _ => self.0.push((table, row..row + 1)),
                    }
                }
            }
        });
    }

    /// Runs the observers of `OnSet`.
    pub fn announce<P: ComponentId>(self, world: &World) {
        let mut event = world.event::<flecs::OnSet>();
        event.add(world.component_id::<P>());
        self.0.into_iter().for_each(|(table, run)| event.table(table, run.start, run.len() as i32).emit(&flecs::OnSet));
    }
}
