//! The singleton that holds the simulation, and the calls that run it.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use flecs_ecs::prelude::*;
use throng::ecs::{Position, Report, Seam, WriteBatch};
use throng::{AgentId, ClassId, Error, Pose, Simulation, SmoothPose, Tile};

use crate::TilePosition;
use crate::host::{Changed, FlecsHost};
use crate::positions::WrittenRows;

/// The world's singleton, which dereferences to its [`Simulation`].
#[derive(Component, Debug)]
pub struct Throng {
    sim: Simulation,
    seam: Seam<Entity>,
    changed: Changed,
    tiles: WriteBatch<Entity, Tile>,
    report: Report<Entity>,
}

/// Runs a world's simulation. `P` is the component for where an agent stands.
///
/// Its changes to entities are deferred, and applied once it is done with the singleton. So observers may use that.
#[derive(Debug)]
pub struct Bridge<'w, P = TilePosition> {
    world: &'w World,
    position: PhantomData<P>,
}

/// A call was refused, since the world is deferring its changes: it came from a system, an observer or a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the Flecs world is deferred: call this outside of iteration, or use the bridge's system")]
#[non_exhaustive]
pub struct DeferredError;

impl Throng {
    /// The events and refusals of the last step or write-back.
    pub fn report(&self) -> &Report<Entity> {
        &self.report
    }

    /// An agent's entity.
    pub fn entity(&self, agent: AgentId) -> Option<Entity> {
        self.seam.entity(agent)
    }

    /// The entity whose agent covers a tile.
    ///
    /// # Errors
    /// If the tile is outside the world.
    pub fn entity_at(&self, tile: impl Into<Tile>) -> Result<Option<Entity>, Error> {
        self.seam.entity_at(&self.sim, tile)
    }

    /// Visits the entities that must be drawn anew, as [`Seam::smooth_poses`] does.
    pub fn smooth_poses(&mut self, alpha: f32, draw: impl FnMut(Entity, SmoothPose)) {
        self.seam.smooth_poses(&self.sim, alpha, draw);
    }

    /// An entity's pose as of the last call of [`smooth_poses`](Self::smooth_poses), if it was on the board then.
    pub fn smooth_pose(&self, entity: Entity) -> Option<SmoothPose> {
        self.seam.smooth_pose(entity)
    }

    /// Limits how fast a class turns.
    ///
    /// # Errors
    /// As [`Seam::set_turn_rate`].
    pub fn set_turn_rate(&mut self, class: ClassId, radians_per_tick: f32) -> Result<(), Error> {
        self.seam.set_turn_rate(class, radians_per_tick)
    }

    /// Visits the entities that must be drawn anew without smoothing, as [`Seam::poses`] does.
    pub fn poses(&mut self, alpha: f32, draw: impl FnMut(Entity, Pose)) {
        self.seam.poses(&self.sim, alpha, draw);
    }
}

impl Deref for Throng {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        &self.sim
    }
}

impl DerefMut for Throng {
    fn deref_mut(&mut self) -> &mut Simulation {
        &mut self.sim
    }
}

impl<'w, P: Position + ComponentId<UnderlyingType = P> + DataComponent + ComponentType<Struct>> Bridge<'w, P> {
    /// Gives the world its [`Throng`]. If it has one, the simulation is replaced, and the entities follow.
    pub fn new(world: &'w World, sim: Simulation) -> Bridge<'w, P> {
        if world.has(Throng::id()) {
            world.get::<&mut Throng>(|throng| throng.sim = sim);
        } else {
            world.set(Throng {
                sim,
                seam: Seam::new(),
                changed: Changed::observe(world),
                tiles: WriteBatch::default(),
                report: Report::default(),
            });
        }
        Bridge::of(world)
    }

    /// The bridge of a world that has been given its [`Throng`]. Its calls do nothing in one that has none.
    pub fn of(world: &'w World) -> Bridge<'w, P> {
        Bridge { world, position: PhantomData }
    }

    /// Adds a system to the phase `OnUpdate` that [steps](Self::step). Give it an interval or a tick source as need be.
    ///
    /// It runs at a sync point, so it sees the changes of the systems before it, and no iteration is under way.
    pub fn system(&self) -> System<'w> {
        self.world.system_named::<()>("ThrongStep").immediate(true).run(|iter| {
            let world = iter.real_world();
            world.defer_suspend();
            Bridge::<P>::of(&world).step().expect("deferring is suspended");
            world.defer_resume();
        })
    }

    /// Submits the changes to components, as [`Seam::submit`] does, runs one tick, and writes it back.
    ///
    /// # Errors
    /// If the world is deferred.
    pub fn step(&self) -> Result<(), DeferredError> {
        self.exchange(|seam, sim, entities, _| {
            entities.changed.scan_goals(entities.world);
            seam.submit(sim, entities);
            sim.step();
        })?;
        self.exchange(|seam, sim, entities, report| *report = seam.write_back(sim, entities))
    }

    /// Brings the entities in line with the simulation, as [`Seam::write_back`] does. Call it after a restore.
    ///
    /// # Errors
    /// If the world is deferred.
    pub fn write_back(&self) -> Result<(), DeferredError> {
        self.exchange(|seam, sim, entities, report| {
            entities.changed.scan_goals(entities.world);
            *report = seam.write_back(sim, entities);
        })
    }

    fn exchange(
        &self,
        work: impl FnOnce(&mut Seam<Entity>, &mut Simulation, &mut FlecsHost<'_, P>, &mut Report<Entity>),
    ) -> Result<(), DeferredError> {
        let Bridge { world, position } = *self;
        if world.is_deferred() || world.is_readonly() {
            return Err(DeferredError);
        }
        world.defer(|| {
            let mut rows = WrittenRows::default();
            world.try_get::<&mut Throng>(|Throng { sim, seam, changed, tiles, report }| {
                let (written, agent_count) = (&mut rows, sim.agent_count());
                work(seam, sim, &mut FlecsHost { world, changed, tiles, written, agent_count, position }, report);
            });
            rows.announce::<P>(world);
        });
        Ok(())
    }
}
