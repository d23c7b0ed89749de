//! Finds the entities that the game has changed.
//!
//! hecs has no hooks and no change ticks, and a component can be swapped, or leave with its entity for another world,
//! without any code of ours running. So the components are compared with copies from the last look.

use std::hash::{Hash, Hasher};

use hecs::{Component, Entity, With, World};
use rustc_hash::FxHasher;
use throng::ecs::ChangeTracker;

use crate::{AgentGoal, AgentLink, NewAgent, Parked};

#[derive(Debug, Default)]
pub(crate) struct Watch {
    links: ChangeTracker<Entity, AgentLink>,
    goals: ChangeTracker<Entity, AgentGoal>,
    parked: ChangeTracker<Entity, Parked>,
    /// Those who asked for an agent at the last look.
    waiting: Vec<Entity>,
    /// Those whom the bridge has changed since. If the game changes one back, it looks like its copy again.
    written: Vec<Entity>,
}

impl Watch {
    /// Every entity that has changed since the last call, some of them twice, and a few others.
    pub fn changed(&mut self, world: &mut World) -> Vec<Entity> {
        let mut changed = std::mem::take(&mut self.written);
        changed.extend(self.waiting.drain(..).filter(|&entity| !world.satisfies::<&NewAgent>(entity)));
        self.waiting.extend(world.query_mut::<With<Entity, &NewAgent>>());
        changed.extend(&self.waiting);
        scan(&mut self.links, world, &mut changed);
        scan(&mut self.goals, world, &mut changed);
        scan(&mut self.parked, world, &mut changed);
        changed
    }

    /// Gives an entity a watched component, or takes it away.
    pub fn set<T: Component>(&mut self, world: &mut World, entity: Entity, component: Option<T>) {
        // It fails only if the entity is gone, or has nothing to remove.
        match component {
            Some(component) => drop(world.insert_one(entity, component)),
            None => drop(world.remove_one::<T>(entity)),
        }
        self.written.push(entity);
    }
}

fn scan<T: Component + Clone + PartialEq>(
    tracker: &mut ChangeTracker<Entity, T>,
    world: &World,
    changed: &mut Vec<Entity>,
) {
    // A query goes through the archetypes in this order. In another, the scan would only list more entities.
    let mut query = world.query::<(Entity, &T)>();
    let mut rows = query.iter();
    for archetype in world.archetypes().filter(|it| !it.is_empty() && it.has::<T>()) {
        // Named by its components, since the game may have loaded a world whose archetypes are numbered otherwise.
        let mut name = FxHasher::default();
        archetype.component_types().for_each(|kind| kind.hash(&mut name));
        tracker.compare(name.finish(), rows.by_ref().take(archetype.len() as usize), changed);
    }
    tracker.finish(changed);
}
