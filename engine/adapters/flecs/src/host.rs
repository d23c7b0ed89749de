//! A Flecs world as the seam uses it.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use flecs_ecs::prelude::*;
use throng::ecs::{ChangeTracker, Components, Host, Position, WriteBatch};
use throng::{AgentId, Destination, Status, Tile};

use crate::positions::WrittenRows;
use crate::{AgentGoal, AgentLink, AgentStatus, NewAgent, Parked, Rank};

/// The entities that have changed since they were last read.
#[derive(Debug, Default)]
pub(crate) struct Changed {
    observed: Arc<Mutex<Vec<Entity>>>,
    /// No observer hears of a goal that a system writes in place.
    goals: ChangeTracker<Entity, AgentGoal>,
}

impl Changed {
    pub fn observe(world: &World) -> Changed {
        let changed = Changed::default();
        changed.observe_one::<flecs::OnSet, NewAgent>(world);
        changed.observe_one::<flecs::OnSet, Rank>(world);
        changed.observe_one::<flecs::OnSet, AgentLink>(world);
        changed.observe_one::<flecs::OnSet, AgentGoal>(world);
        changed.observe_one::<flecs::OnAdd, Parked>(world);
        changed
    }

    fn take(&mut self) -> Vec<Entity> {
        std::mem::take(&mut *self.observed.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Adds the entities whose goals were written in place. It reads every goal.
    pub fn scan_goals(&mut self, world: &World) {
        let mut changed = self.observed.lock().unwrap_or_else(PoisonError::into_inner);
        world.query::<&AgentGoal>().self_().query_flags(QueryFlags::MatchDisabled).build().run(|mut tables| {
            while tables.next() {
                let table = tables.table().map_or(0, |table| table.raw_table_ptr().addr() as u64);
                let goals = tables.field::<AgentGoal>(0);
                self.goals.compare(table, tables.entities().iter().copied().zip(goals.as_slice()), &mut changed);
            }
        });
        self.goals.finish(&mut changed);
    }

    fn observe_one<Event: ComponentId, T: ComponentId>(&self, world: &World) {
        let changed = self.observed.clone();
        world
            .observer::<Event, ()>()
            .add_event(flecs::OnRemove)
            .with(T::id())
            .query_flags(QueryFlags::MatchDisabled)
            .yield_existing()
            .each_entity(move |entity, ()| changed.lock().unwrap_or_else(PoisonError::into_inner).push(entity.id()));
    }
}

pub(crate) struct FlecsHost<'a, P> {
    pub world: &'a World,
    pub changed: &'a mut Changed,
    pub tiles: &'a mut WriteBatch<Entity, Tile>,
    pub written: &'a mut WrittenRows,
    pub agent_count: usize,
    pub position: PhantomData<P>,
}

impl<P> FlecsHost<'_, P> {
    fn alive(&self, entity: Entity) -> Option<EntityView<'_>> {
        self.world.is_alive(entity).then(|| self.world.entity_from_id(entity))
    }
}

impl<P: Position + ComponentId<UnderlyingType = P> + DataComponent + ComponentType<Struct>> Host for FlecsHost<'_, P> {
    type Entity = Entity;

    fn read(&mut self, mut visit: impl FnMut(Entity, Components<'_>)) {
        type Inputs<'a> = (Option<&'a NewAgent>, Option<&'a Rank>, Option<&'a AgentLink>, Option<&'a AgentGoal>);
        for entity in self.changed.take() {
            let Some(view) = self.alive(entity) else {
                visit(entity, Components::default());
                continue;
            };
            view.get::<Inputs<'_>>(|(new_agent, rank, link, goal)| {
                let mut components = Components::default();
                components.new_agent = new_agent.map(|new_agent| &new_agent.0);
                components.rank = rank.map_or(0, |rank| rank.0);
                components.link = link.map(|link| link.0);
                components.goal = goal.map(|goal| &goal.0);
                components.is_parked = view.has(Parked::id());
                visit(entity, components);
            });
        }
    }

    fn create(&mut self) -> Entity {
        self.world.entity().id()
    }

    fn destroy(&mut self, entity: Entity) {
        if let Some(entity) = self.alive(entity) {
            entity.destruct();
        }
    }

    fn link(&mut self, entity: Entity, agent: AgentId) {
        if let Some(entity) = self.alive(entity) {
            entity.remove(NewAgent::id()).set(AgentLink(agent));
        }
    }

    fn unlink(&mut self, entity: Entity) {
        if let Some(entity) = self.alive(entity) {
            entity.remove(NewAgent::id()).remove(AgentLink::id()).remove(AgentGoal::id());
            entity.remove(Parked::id()).remove(AgentStatus::id()).remove(P::id());
        }
    }

    fn refuse(&mut self, entity: Entity) {
        if let Some(entity) = self.alive(entity) {
            entity.remove(NewAgent::id()).remove(AgentLink::id());
        }
    }

    fn set_positions(&mut self, positions: impl Iterator<Item = (Entity, Tile)>) {
        let (world, component) = (self.world, self.world.component_id::<P>());
        self.tiles.extend(positions);
        self.written.write::<P>(world, self.tiles, self.agent_count);
        for (entity, tile) in self.tiles.drain().filter(|&(entity, _)| world.is_alive(entity)) {
            let entity = world.entity_from_id(entity);
            match entity.try_get::<&mut P>(|position| position.set_tile(tile)) {
                Some(()) => entity.modified(component),
                None => drop(entity.set(P::from_tile(tile))),
            }
        }
    }

    fn set_status(&mut self, entity: Entity, status: Status) {
        if let Some(entity) = self.alive(entity) {
            entity.set(AgentStatus(status));
        }
    }

    fn set_goal(&mut self, entity: Entity, goal: Option<Destination>) {
        if let Some(entity) = self.alive(entity) {
            goal.map_or_else(|| entity.remove(AgentGoal::id()), |goal| entity.set(AgentGoal(goal)));
        }
    }

    fn set_parked(&mut self, entity: Entity, is_parked: bool) {
        if let Some(entity) = self.alive(entity) {
            if is_parked {
                entity.add(Parked::id())
            } else {
                entity.remove(Parked::id())
            };
        }
    }
}
