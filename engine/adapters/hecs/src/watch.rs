//! Finds the entities that the game has changed, without looking at the others.
//!
//! hecs has no hooks and no change ticks. But a query skips whole archetypes, so a private marker beside each watched
//! component shows at no cost where one was added or removed. That leaves a component that is replaced, or goes with
//! its entity. Either way it is dropped, and a tripwire inside it tells whose it was.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use hecs::{Component, Entity, With, Without, World};

use crate::{AgentGoal, AgentLink, NewAgent, Parked};

#[derive(Debug, Default)]
pub(crate) struct Watch {
    tripped: Arc<Mutex<Vec<Entity>>>,
    /// Those who asked for an agent at the last look. They have no tripwire yet, and may be gone.
    waiting: Vec<Entity>,
}

#[derive(Debug, Default)]
pub(crate) struct Tripwire(Option<(Entity, Arc<Mutex<Vec<Entity>>>)>);

/// The entity had a `T` at the last look.
struct Seen<T>(PhantomData<T>);

pub(crate) trait Watched: Component {
    fn tripwire(&mut self) -> Option<&mut Tripwire>;
}

impl Watch {
    /// Every entity that has changed since the last call, some of them twice.
    pub fn changed(&mut self, world: &mut World) -> Vec<Entity> {
        let mut changed = std::mem::take(&mut *self.tripped.lock().unwrap_or_else(PoisonError::into_inner));
        changed.extend(self.waiting.drain(..).filter(|&entity| !world.satisfies::<&NewAgent>(entity)));
        self.waiting.extend(world.query_mut::<With<Entity, &NewAgent>>());
        changed.extend(&self.waiting);
        self.catch_up::<AgentLink>(world, &mut changed);
        self.catch_up::<AgentGoal>(world, &mut changed);
        self.catch_up::<Parked>(world, &mut changed);
        changed
    }

    /// Gives an entity a component, or takes it away, as a change that is already known.
    pub fn set<T: Watched>(&self, world: &mut World, entity: Entity, component: Option<T>) {
        // It fails only if the entity is gone, or has nothing to remove.
        match component {
            Some(mut component) => {
                self.arm(entity, &mut component);
                world.insert(entity, (component, Seen::<T>(PhantomData))).ok();
            }
            None => drop(world.remove::<(T, Seen<T>)>(entity)),
        }
    }

    fn catch_up<T: Watched>(&self, world: &mut World, changed: &mut Vec<Entity>) {
        let first_added = changed.len();
        changed.extend(world.query_mut::<Without<With<Entity, &T>, &Seen<T>>>());
        for &entity in &changed[first_added..] {
            world.insert_one(entity, Seen::<T>(PhantomData)).expect("it was just found");
        }
        let first_removed = changed.len();
        changed.extend(world.query_mut::<Without<With<Entity, &Seen<T>>, &T>>());
        for &entity in &changed[first_removed..] {
            world.remove_one::<Seen<T>>(entity).expect("it was just found");
        }
        let mut components = world.view_mut::<&mut T>();
        for &entity in &*changed {
            components.get_mut(entity).into_iter().for_each(|component| self.arm(entity, component));
        }
    }

    fn arm(&self, entity: Entity, component: &mut impl Watched) {
        let is_slack = |wire: &&mut Tripwire| wire.0.as_ref().is_none_or(|&(owner, _)| owner != entity);
        if let Some(wire) = component.tripwire().filter(is_slack) {
            *wire = Tripwire(Some((entity, self.tripped.clone())));
        }
    }
}

impl Drop for Tripwire {
    fn drop(&mut self) {
        if let Some((entity, tripped)) = &self.0 {
            tripped.lock().unwrap_or_else(PoisonError::into_inner).push(*entity);
        }
    }
}

impl Watched for AgentLink {
    fn tripwire(&mut self) -> Option<&mut Tripwire> {
        Some(&mut self.tripwire)
    }
}

impl Watched for AgentGoal {
    fn tripwire(&mut self) -> Option<&mut Tripwire> {
        Some(&mut self.tripwire)
    }
}

impl Watched for Parked {
    fn tripwire(&mut self) -> Option<&mut Tripwire> {
        None
    }
}
