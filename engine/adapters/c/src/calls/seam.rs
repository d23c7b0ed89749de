//! The ECS seam.

use std::ffi::c_char;

use bytemuck::AnyBitPattern;
use throng::ecs::Seam;
use throng::{AgentId, ClassId, Simulation};

use super::smoothing::ThrongSmoothPose;
use crate::buffered_seam::{BufferedSeam, EntityName};
use crate::failure::{Failure, Result, ThrongResult, guard};
use crate::handles::{self, find, query};
use crate::raw::{In, Out};
use crate::values::{
    ThrongAgent, ThrongEvent, ThrongGoal, ThrongPose, ThrongSim, ThrongStatus, ThrongTile, inline_text,
};

/// Links the entities of any ECS with agents. Such an entity is 64 bits that are only tested for equality.
pub type ThrongSeam = u64;

/// The one value that is no entity of an ECS.
pub const THRONG_NO_ENTITY: u64 = 0xFFFF_FFFF_FFFF_FFFF;

/// Those components of an entity that the game may change. One that was destroyed has only zeros after its name.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongComponents {
    pub entity: u64,
    /// New agents get their ids in the order of their ranks, and then of their placements, tiles, properties and goals.
    pub rank: u64,
    /// It asks for `new_agent`.
    pub has_new_agent: u8,
    /// Its agent is `link`. Taking that away despawns the agent, and adding it adopts one that has no entity.
    pub has_link: u8,
    /// The agent is off the board. It comes back on the free tile nearest to the one that it left.
    pub is_parked: u8,
    pub reserved: u8,
    pub link: u32,
    /// Changing it gives an order, and taking it away stops the agent.
    pub goal: ThrongGoal,
    pub new_agent: ThrongAgent,
}

/// What to do to an entity, unless it no longer exists.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongWriteKind {
    /// Set or add its position, `tile`.
    Position = 0,
    /// Set or add its `status`.
    Status = 1,
    /// Set, add or remove its goal, as `throng_seam_goal` says.
    Goal = 2,
    /// Add the mark of the parked.
    Park = 3,
    /// Remove that mark.
    Unpark = 4,
    /// Link it with `agent`, and remove its new agent.
    Link = 5,
    /// Remove all of these components.
    Unlink = 6,
    Destroy = 7,
    /// Remove its new agent and its link, and leave it the rest.
    Refuse = 8,
}

/// A change that the seam asks of the ECS.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongWrite {
    pub entity: u64,
    pub kind: ThrongWriteKind,
    pub agent: u32,
    pub status: ThrongStatus,
    pub tile: ThrongTile,
}

/// What waits for `throng_seam_take_writes`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPending {
    /// How many agents need a new entity.
    pub entity_count: u32,
    pub write_count: u32,
}

/// An event of an entity's agent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSeamEvent {
    pub entity: u64,
    pub what: ThrongEvent,
}

/// A change to components that was refused and undone.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongRefusal {
    pub entity: u64,
    pub code: ThrongResult,
    pub message: [c_char; 244],
}

/// Where to draw the middle of an entity's body. A tile's middle is at whole numbers.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSeamPose {
    pub entity: u64,
    pub pose: ThrongPose,
    pub reserved: u32,
}

/// The same, smoothed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSeamSmoothPose {
    pub entity: u64,
    pub pose: ThrongSmoothPose,
    pub reserved: u32,
}

/// Makes a seam without links. It turns on the deltas of the simulation that it is used with.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_create(seam: Out<ThrongSeam>) -> ThrongResult {
    guard(|| seam.slot("seam").map(|seam| seam.set(handles::insert(BufferedSeam::default()))))
}

/// Gives the commands that changes to components stand for. Call it before each tick, and then take the writes.
///
/// `changes` has each entity that was changed or destroyed since the seam was last told, in any order. More do no harm.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_submit(
    seam: ThrongSeam,
    sim: ThrongSim,
    changes: In<ThrongComponents>,
    count: u32,
    pending: Out<ThrongPending>,
) -> ThrongResult {
    guard(|| exchange(seam, sim, pending, |seam, sim| seam.submit(sim, changes.items(count, "changes")?)))
}

/// Brings the entities in line with the simulation. Call it after each tick and each restore, and then take the writes.
///
/// `changes` is as for `throng_seam_submit`. They are only noted, and the state stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_write_back(
    seam: ThrongSeam,
    sim: ThrongSim,
    changes: In<ThrongComponents>,
    count: u32,
    pending: Out<ThrongPending>,
) -> ThrongResult {
    guard(|| exchange(seam, sim, pending, |seam, sim| seam.write_back(sim, changes.items(count, "changes")?)))
}

/// Takes as many new, empty entities as are pending, and lists the writes, to be carried out in order. While any wait,
/// the seam refuses all other calls.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_take_writes(
    seam: ThrongSeam,
    entities: In<u64>,
    entity_count: u32,
    writes: Out<ThrongWrite>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let entities: Vec<_> = entities.items(entity_count, "entities")?.collect();
        find(seam)?
            .write(|seam: &mut BufferedSeam| seam.take_writes(&entities, writes.list(capacity, count, "writes")?))
    })
}

/// The goal that `THRONG_WRITE_GOAL` gives an entity. If its kind is `THRONG_GOAL_NONE`, remove the component.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_goal(seam: ThrongSeam, entity: u64, goal: Out<ThrongGoal>) -> ThrongResult {
    guard(|| {
        let goal = goal.slot("goal")?;
        find(seam)?.read(|seam: &BufferedSeam| seam.goal(entity)).map(|read| goal.set(read))
    })
}

/// An agent's entity, or `THRONG_NO_ENTITY`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_entity(seam: ThrongSeam, agent: u32, entity: Out<u64>) -> ThrongResult {
    guard(|| {
        let entity = entity.slot("entity")?;
        find(seam)?.read(|seam: &BufferedSeam| seam.entity(AgentId::new(agent))).map(|read| entity.set(read))
    })
}

/// After a write-back, lists the events that no earlier one did. Steps are not among them.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_list_events(
    seam: ThrongSeam,
    events: Out<ThrongSeamEvent>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        find(seam)?.read(|seam: &BufferedSeam| {
            let found = seam.report()?.events.iter();
            let found = found.map(|(entity, event)| ThrongSeamEvent { entity: entity.given(), what: event.into() });
            events.list(capacity, count, "events")?.fill(found)
        })
    })
}

/// The same for refusals. One holds up no other change.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_list_refusals(
    seam: ThrongSeam,
    refusals: Out<ThrongRefusal>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        find(seam)?.read(|seam: &BufferedSeam| {
            refusals.list(capacity, count, "refusals")?.fill(seam.report()?.refusals.iter().map(|(entity, error)| {
                let Failure { code, message } = error.clone().into();
                ThrongRefusal { entity: entity.given(), code, message: inline_text(&message) }
            }))
        })
    })
}

/// Lists the entities that are not yet drawn where they stand, in no particular order. Call it for each frame. After
/// too small a buffer, the next call lists all on the board, and the count allows for that.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_list_poses(
    seam: ThrongSeam,
    sim: ThrongSim,
    alpha: f32,
    poses: Out<ThrongSeamPose>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    list_drawn(seam, sim, (poses, capacity, count), |seam, sim, found| {
        seam.poses(sim, alpha, |entity, pose| {
            found.push(ThrongSeamPose { entity: entity.given(), pose: pose.into(), reserved: 0 });
        });
    })
}

/// The same for the entities whose smooth poses may have changed. An entity's last, until it moves again, is at rest.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_list_smooth_poses(
    seam: ThrongSeam,
    sim: ThrongSim,
    alpha: f32,
    poses: Out<ThrongSeamSmoothPose>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    list_drawn(seam, sim, (poses, capacity, count), |seam, sim, found| {
        seam.smooth_poses(sim, alpha, |entity, pose| {
            found.push(ThrongSeamSmoothPose { entity: entity.given(), pose: pose.into(), reserved: 0 });
        });
    })
}

/// As `throng_smoother_set_turn_rate`, for the seam's smooth poses.
#[unsafe(no_mangle)]
pub extern "C" fn throng_seam_set_turn_rate(seam: ThrongSeam, class_id: u16, radians_per_tick: f32) -> ThrongResult {
    let class = ClassId::new(class_id);
    guard(|| find(seam)?.write(|seam: &mut BufferedSeam| Ok(seam.seam()?.set_turn_rate(class, radians_per_tick)?)))
}

/// Lists the poses that `draw` finds. If they do not fit, the next call has all entities, so that none is lost.
fn list_drawn<T: Copy>(
    seam: ThrongSeam,
    sim: ThrongSim,
    (poses, capacity, count): (Out<T>, u32, Out<u32>),
    draw: impl FnOnce(&mut Seam<EntityName>, &Simulation, &mut Vec<T>),
) -> ThrongResult {
    guard(|| {
        let poses = poses.list(capacity, count, "poses")?;
        query(sim, |sim| {
            find(seam)?.write(|seam: &mut BufferedSeam| {
                let (seam, mut found) = (seam.seam()?, Vec::new());
                draw(seam, sim, &mut found);
                if found.len() > capacity as usize {
                    seam.redraw();
                    return poses.reserve(sim.agent_count()).map(drop);
                }
                poses.fill(found)
            })
        })
    })
}

fn exchange(
    seam: ThrongSeam,
    sim: ThrongSim,
    pending: Out<ThrongPending>,
    call: impl FnOnce(&mut BufferedSeam, &mut Simulation) -> Result<()>,
) -> Result<()> {
    let (seam, pending) = (find(seam)?, pending.slot("pending")?);
    find(sim)?.write(|sim| {
        seam.write(|seam| {
            call(seam, sim)?;
            let (entity_count, write_count) = seam.pending();
            pending.set(ThrongPending { entity_count, write_count: write_count as u32 });
            Ok(())
        })
    })
}
