//! The plugin, and the systems of a tick.

use bevy_app::{App, FixedFirst, FixedLast, FixedPostUpdate, FixedPreUpdate, FixedUpdate, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_ecs::system::SystemId;
use bevy_transform::TransformSystems;

use crate::disabled::unfiltered_system;
use crate::drawing::{draw, keep_fraction};
use crate::host::{BevyHost, Unread};
use crate::{
    AgentEvent, AgentGoal, AgentLink, AgentStatus, Depth, Forward, Links, NewAgent, Parked, Rank, Refusal, Throng,
    TickFraction, TileLayout, TilePosition,
};

/// Runs one tick of the [`Throng`] each time that its schedule runs, and moves transforms in each frame.
///
/// The default schedule is `FixedPostUpdate`, so a tick comes after all that the game does in `FixedUpdate`.
#[derive(Debug)]
pub struct ThrongPlugin {
    schedule: InternedScheduleLabel,
}

/// The plugin's systems, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ThrongSystems {
    /// In the plugin's schedule: turns the changes to components into commands.
    Submit,
    /// In the plugin's schedule: runs the tick.
    Step,
    /// In the plugin's schedule: writes components and messages.
    WriteBack,
    /// In `PostUpdate`: writes back what the game has done to the simulation since, such as a load while paused.
    Follow,
    /// In `PostUpdate`, before transforms propagate: moves and [turns](crate::Forward) the agents that are on the move.
    Draw,
}

/// What [`write_back`] runs.
#[derive(Resource)]
struct WriteBackSystem(SystemId);

impl ThrongPlugin {
    /// Ticks in another schedule, such as that of a rollback library.
    pub fn in_schedule(schedule: impl ScheduleLabel) -> ThrongPlugin {
        ThrongPlugin { schedule: schedule.intern() }
    }

    fn has_fixed_schedule(&self) -> bool {
        [
            FixedFirst.intern(),
            FixedPreUpdate.intern(),
            FixedUpdate.intern(),
            FixedPostUpdate.intern(),
            FixedLast.intern(),
        ]
        .contains(&self.schedule)
    }
}

impl Default for ThrongPlugin {
    fn default() -> ThrongPlugin {
        ThrongPlugin::in_schedule(FixedPostUpdate)
    }
}

impl Plugin for ThrongPlugin {
    fn build(&self, app: &mut App) {
        use ThrongSystems::{Draw, Follow, Step, Submit, WriteBack};
        let tick = (Submit, Step, WriteBack).chain();
        let frame = (Follow, Draw).chain().after(WriteBack).before(TransformSystems::Propagate);
        let world = app.world_mut();
        let [write_tick, write_frame, write_now] = [write; 3].map(|write| unfiltered_system(world, write));
        let (submit, draw_frame) = (unfiltered_system(world, submit), unfiltered_system(world, draw));
        let write_now = WriteBackSystem(world.register_system(write_now));
        app.init_resource::<Links>()
            .insert_resource(write_now)
            .init_resource::<Unread>()
            .init_resource::<TileLayout>()
            .insert_resource(TickFraction(1.0))
            // A tuple registers the types of its fields.
            .register_type::<(NewAgent, Rank, AgentLink, AgentGoal, Parked, AgentStatus, TilePosition)>()
            .register_type::<(Depth, Forward, TickFraction, TileLayout)>()
            .add_message::<AgentEvent>()
            .add_message::<Refusal>()
            .configure_sets(self.schedule, tick.run_if(resource_exists::<Throng>))
            .configure_sets(PostUpdate, frame.run_if(resource_exists::<Throng>))
            .add_systems(self.schedule, (submit.in_set(Submit), step.in_set(Step), write_tick.in_set(WriteBack)))
            .add_systems(PostUpdate, (write_frame.in_set(Follow), draw_frame.in_set(Draw)));
        #[cfg(feature = "render")]
        app.add_systems(self.schedule, crate::render::lend_device.in_set(Step).before(step));
        if self.has_fixed_schedule() {
            app.add_systems(PostUpdate, keep_fraction.in_set(Draw).before(draw));
        }
    }

    /// By now the render app is there, in whatever order the plugins were added.
    #[cfg(feature = "render")]
    fn finish(&self, app: &mut App) {
        crate::render::pause_around_surfaces(app);
    }
}

/// Brings the entities in line with the simulation now. It serves as a system and as a command.
///
/// Run it between a restore and the inputs that are played again: changes to agents' entities that are made before the
/// entities have followed a restore are dropped. Without the plugin or a [`Throng`], it does nothing.
pub fn write_back(world: &mut World) {
    if world.contains_resource::<Throng>()
        && let Some(&WriteBackSystem(system)) = world.get_resource()
    {
        world.run_system(system).expect("the plugin has added all that it needs");
    }
}

fn submit(mut throng: ResMut<Throng>, mut links: ResMut<Links>, mut entities: BevyHost) {
    links.0.submit(&mut throng, &mut entities);
}

fn step(mut throng: ResMut<Throng>) {
    throng.step();
}

fn write(
    mut throng: ResMut<Throng>,
    mut links: ResMut<Links>,
    mut entities: BevyHost,
    mut events: MessageWriter<AgentEvent>,
    mut refusals: MessageWriter<Refusal>,
) {
    let report = links.0.write_back(throng.bypass_change_detection(), &mut entities);
    events.write_batch(report.events.into_iter().map(|(entity, event)| AgentEvent { entity, event }));
    refusals.write_batch(report.refusals.into_iter().map(|(entity, error)| Refusal { entity, error }));
}
