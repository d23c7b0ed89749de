//! The navs that queries use. They are built on demand and never seen by a tick, so no query can affect one.

use std::sync::Arc;

use throng_jobs::Executor;
use throng_shaders::Compute;

use super::build::Barred;
use super::{Nav, NavBuildContext, NavUpdate, Sibling};
use crate::base::lru_cache::LruCache;
use crate::world::terrain::{Abilities, ChangedAreas, World};

#[derive(Debug, Default)]
pub(crate) struct NavCache(LruCache<Nav>);

impl NavCache {
    pub fn touch(&mut self, changes: &ChangedAreas) {
        self.0.items_mut().iter_mut().for_each(|nav| Arc::make_mut(nav).touch(changes));
    }

    /// The terrain as a walker with `abilities` finds it now.
    pub fn get(&self, world: &World, abilities: &Abilities) -> Arc<Nav> {
        self.get_like(world, abilities, None)
    }

    /// The same, but what has to be built may be taken from `sibling`.
    pub fn get_like(&self, world: &World, abilities: &Abilities, sibling: Option<Sibling<'_>>) -> Arc<Nav> {
        let refresh = |last: Option<Arc<Nav>>| {
            let mut nav = last.unwrap_or_else(|| Arc::new(Nav::new(&world.grid, abilities.clone(), None)));
            if !nav.is_current() {
                update_barred(Arc::make_mut(&mut nav), world, &|_| None, sibling);
            }
            nav
        };
        self.0.get(|nav| nav.abilities == *abilities, refresh)
    }
}

/// Updates a nav of the terrain on this thread. The cache is locked, and a pool's thread that waited for
/// others here could pick up a second query, which would then wait for that lock.
pub(crate) fn update_alone(nav: &mut Nav, world: &World) -> NavUpdate {
    update_barred(nav, world, &|_| None, None)
}

/// The same for any nav.
pub(super) fn update_barred(
    nav: &mut Nav,
    world: &World,
    barred: Barred<'_>,
    sibling: Option<Sibling<'_>>,
) -> NavUpdate {
    let compute = Compute::cpu();
    nav.update(world, NavBuildContext { executor: &Executor::serial(), compute: &compute, barred, sibling })
}
