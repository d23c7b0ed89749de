//! The navs that queries use. They are built on demand and never seen by a tick, so no query can affect one.

use std::sync::{Arc, Mutex, PoisonError};

use throng_jobs::Executor;
use throng_shaders::{Backend, Compute};

use super::{Builders, Nav};
use crate::terrain::{Abilities, Changes, World};

/// Navs for this many kinds of walker are kept.
const CAPACITY: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct NavCache {
    /// The most recently used is last.
    navs: Mutex<Vec<Arc<Nav>>>,
}

impl NavCache {
    pub fn touch(&mut self, changes: &Changes) {
        let navs = self.navs.get_mut().unwrap_or_else(PoisonError::into_inner);
        navs.iter_mut().for_each(|nav| Arc::make_mut(nav).touch(changes));
    }

    /// The terrain as a walker with `abilities` finds it now.
    pub fn get(&self, world: &World, abilities: &Abilities) -> Arc<Nav> {
        let mut navs = self.navs.lock().unwrap_or_else(PoisonError::into_inner);
        let mut nav = match navs.iter().rposition(|nav| nav.abilities == *abilities) {
            Some(index) => navs.remove(index),
            None => Arc::new(Nav::new(&world.grid, abilities.clone(), None)),
        };
        if !nav.is_current() {
            update_alone(Arc::make_mut(&mut nav), world);
        }
        if navs.len() == CAPACITY {
            navs.remove(0);
        }
        navs.push(nav.clone());
        nav
    }
}

/// Updates a nav of the terrain on this thread. Under a lock, a pool could pick up another query and wait for itself.
pub(crate) fn update_alone(nav: &mut Nav, world: &World) {
    let compute = Compute::new(Backend::Cpu).expect("the CPU is always there");
    nav.update(world, Builders { executor: &Executor::serial(), compute: &compute, barred: &|_| None });
}
