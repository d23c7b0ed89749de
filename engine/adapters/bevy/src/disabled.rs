//! Lets the plugin's queries see disabled entities, whichever components the game disables them with.
//!
//! Bevy adds its default filters to a query when that is made, so these are made while there are none.

use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;

/// Runs `make`, whose new queries will find disabled entities too.
pub(crate) fn unfiltered<R>(world: &mut World, make: impl FnOnce(&mut World) -> R) -> R {
    let filters = world.remove_resource::<DefaultQueryFilters>();
    let made = make(world);
    filters.into_iter().for_each(|filters| world.insert_resource(filters));
    made
}

/// A system whose queries find disabled entities too. It keeps them when a schedule initialises it again.
pub(crate) fn unfiltered_system<M, S: IntoSystem<(), (), M>>(world: &mut World, system: S) -> S::System {
    let mut system = IntoSystem::into_system(system);
    unfiltered(world, |world| system.initialize(world));
    system
}
