//! The calls that a game makes.

use std::marker::PhantomData;

use hecs::{Component, Entity, World};
use throng::ecs::{Position, Report, Seam};
use throng::{AgentId, ClassId, Error, Pose, Simulation, SmoothPose, Tile};

use crate::host::HecsHost;
use crate::watch::Watch;

/// Links the entities of one world with the agents of a simulation. `P` is the component for where an agent stands.
#[derive(Debug)]
pub struct Bridge<P = Tile> {
    seam: Seam<Entity>,
    watch: Watch,
    position: PhantomData<P>,
}

impl<P: Position + Component> Bridge<P> {
    /// A bridge without links.
    pub fn new() -> Bridge<P> {
        Bridge { seam: Seam::new(), watch: Watch::default(), position: PhantomData }
    }

    /// Submits the changes to components, runs one tick, and writes it back.
    pub fn step(&mut self, sim: &mut Simulation, world: &mut World) -> Report<Entity> {
        let mut entities = HecsHost::<P>::new(world, &mut self.watch);
        self.seam.submit(sim, &mut entities);
        sim.step();
        self.seam.write_back(sim, &mut entities)
    }

    /// Turns the changes to components into commands, as [`Seam::submit`] does.
    pub fn submit(&mut self, sim: &mut Simulation, world: &mut World) {
        self.seam.submit(sim, &mut HecsHost::<P>::new(world, &mut self.watch));
    }

    /// Brings the entities in line with the simulation, as [`Seam::write_back`] does. Call it after a restore.
    pub fn write_back(&mut self, sim: &mut Simulation, world: &mut World) -> Report<Entity> {
        self.seam.write_back(sim, &mut HecsHost::<P>::new(world, &mut self.watch))
    }

    /// Visits the entities that must be drawn anew, as [`Seam::smooth_poses`] does.
    pub fn smooth_poses(&mut self, sim: &Simulation, alpha: f32, draw: impl FnMut(Entity, SmoothPose)) {
        self.seam.smooth_poses(sim, alpha, draw);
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
    pub fn poses(&mut self, sim: &Simulation, alpha: f32, draw: impl FnMut(Entity, Pose)) {
        self.seam.poses(sim, alpha, draw);
    }

    /// An agent's entity.
    pub fn entity(&self, agent: AgentId) -> Option<Entity> {
        self.seam.entity(agent)
    }

    /// The entity whose agent covers a tile.
    ///
    /// # Errors
    /// If the tile is outside the world.
    pub fn entity_at(&self, sim: &Simulation, tile: impl Into<Tile>) -> Result<Option<Entity>, Error> {
        self.seam.entity_at(sim, tile)
    }
}

impl<P: Position + Component> Default for Bridge<P> {
    fn default() -> Bridge<P> {
        Bridge::new()
    }
}
