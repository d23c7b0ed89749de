//! A hecs world as the seam uses it. A change fails only if its entity is gone or has nothing to remove, which is fine.

use std::marker::PhantomData;

use hecs::{Component, Entity, World};
use throng::ecs::{Components, Host, Position};
use throng::{AgentId, Destination, Status, Tile};

use crate::watch::Watch;
use crate::{AgentGoal, AgentLink, NewAgent, Parked, Rank};

/// So many positions are written at a time.
const BATCH: usize = 128;

pub(crate) struct HecsHost<'a, P> {
    world: &'a mut World,
    watch: &'a mut Watch,
    /// The game cannot change the world while this borrows it, so one read is enough.
    has_read: bool,
    position: PhantomData<P>,
}

impl<'a, P> HecsHost<'a, P> {
    pub fn new(world: &'a mut World, watch: &'a mut Watch) -> HecsHost<'a, P> {
        HecsHost { world, watch, has_read: false, position: PhantomData }
    }
}

impl<P: Position + Component> Host for HecsHost<'_, P> {
    type Entity = Entity;

    fn read(&mut self, mut visit: impl FnMut(Entity, Components<'_>)) {
        type Inputs<'a> =
            (Option<&'a NewAgent>, Option<&'a Rank>, Option<&'a AgentLink>, Option<&'a AgentGoal>, Option<&'a Parked>);
        if std::mem::replace(&mut self.has_read, true) {
            return;
        }
        let changed = self.watch.changed(self.world);
        let inputs = self.world.view_mut::<Inputs<'_>>();
        for entity in changed {
            let (new_agent, rank, link, goal, parked) = inputs.get(entity).unwrap_or_default();
            let mut components = Components::default();
            components.new_agent = new_agent.map(|new_agent| &new_agent.0);
            components.rank = rank.map_or(0, |rank| rank.0);
            components.link = link.map(AgentLink::id);
            components.goal = goal.map(AgentGoal::destination);
            components.is_parked = parked.is_some();
            visit(entity, components);
        }
    }

    fn create(&mut self) -> Entity {
        self.world.spawn(())
    }

    fn destroy(&mut self, entity: Entity) {
        self.world.despawn(entity).ok();
    }

    fn link(&mut self, entity: Entity, agent: AgentId) {
        self.world.remove_one::<NewAgent>(entity).ok();
        self.watch.set(self.world, entity, Some(AgentLink::new(agent)));
    }

    fn unlink(&mut self, entity: Entity) {
        self.refuse(entity);
        self.world.remove_one::<Status>(entity).ok();
        self.world.remove_one::<P>(entity).ok();
        self.set_goal(entity, None);
        self.set_parked(entity, false);
    }

    fn refuse(&mut self, entity: Entity) {
        self.world.remove_one::<NewAgent>(entity).ok();
        self.watch.set::<AgentLink>(self.world, entity, None);
    }

    fn set_positions(&mut self, positions: impl Iterator<Item = (Entity, Tile)>) {
        let (mut positions, mut missing) = (positions.peekable(), Vec::new());
        let mut present = self.world.view_mut::<&mut P>();
        while let Some(&first) = positions.peek() {
            let mut batch = [first; BATCH];
            let len = batch.iter_mut().zip(&mut positions).map(|(place, next)| *place = next).count();
            // Finding an entity misses the cache, and so does its component. Short loops let those waits overlap.
            let are_present = batch[..len].iter().fold(true, |all, &(entity, _)| all & present.contains(entity));
            if !are_present {
                missing.extend(batch[..len].iter().filter(|&&(entity, _)| !present.contains(entity)));
            }
            for &(entity, tile) in &batch[..len] {
                present.get_mut(entity).into_iter().for_each(|position| position.set_tile(tile));
            }
        }
        drop(present);
        for (entity, tile) in missing {
            self.world.insert_one(entity, P::from_tile(tile)).ok();
        }
    }

    fn set_status(&mut self, entity: Entity, status: Status) {
        self.world.insert_one(entity, status).ok();
    }

    fn set_goal(&mut self, entity: Entity, goal: Option<Destination>) {
        self.watch.set(self.world, entity, goal.map(AgentGoal::new));
    }

    fn set_parked(&mut self, entity: Entity, is_parked: bool) {
        self.watch.set(self.world, entity, is_parked.then_some(Parked));
    }
}
