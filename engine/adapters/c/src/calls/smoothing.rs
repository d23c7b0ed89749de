//! Smooth poses.

use throng::{ClassId, SmoothPose, Smoother};

use super::tick::on_board;
use crate::failure::{ThrongResult, guard};
use crate::handles::{self, find, query};
use crate::raw::Out;
use crate::values::{ThrongSim, ThrongStatus};

/// Turns agents' steps into straight lines and curves, for drawing. It changes no result.
pub type ThrongSmoother = u64;

/// Where to draw the centre of a body. A tile's middle is at whole numbers, and `z` is the layer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSmoothPose {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    /// In tiles a tick.
    pub velocity_x: f32,
    pub velocity_y: f32,
    /// In radians, from minus pi to pi. It is 0 along x, and half of pi along y.
    pub facing: f32,
    /// It stands exactly on its tile. That depends on when frames were drawn, so it must decide no command in lockstep.
    pub is_at_rest: u32,
}

/// All that drawing an agent smoothly needs.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSmoothSprite {
    pub agent: u32,
    pub pose: ThrongSmoothPose,
    pub status: ThrongStatus,
    pub team: u8,
    pub size: u8,
    pub reserved: u16,
}

/// Makes a smoother. Keep it from frame to frame, through loads and rollbacks too.
#[unsafe(no_mangle)]
pub extern "C" fn throng_smoother_create(smoother: Out<ThrongSmoother>) -> ThrongResult {
    guard(|| smoother.slot("smoother").map(|smoother| smoother.set(handles::insert(Smoother::new()))))
}

/// Limits how fast a class's facing turns, to a rate above 0. Without a limit, a turn takes one step.
#[unsafe(no_mangle)]
pub extern "C" fn throng_smoother_set_turn_rate(
    smoother: ThrongSmoother,
    class_id: u16,
    radians_per_tick: f32,
) -> ThrongResult {
    guard(|| {
        find(smoother)?
            .write(|smoother: &mut Smoother| Ok(smoother.set_turn_rate(ClassId::new(class_id), radians_per_tick)?))
    })
}

/// Lists all agents on the board, in no particular order, for the moment when the fraction `alpha` of the time to the
/// next tick has passed. Call it once for each frame.
#[unsafe(no_mangle)]
pub extern "C" fn throng_smoother_list_sprites(
    smoother: ThrongSmoother,
    sim: ThrongSim,
    alpha: f32,
    sprites: Out<ThrongSmoothSprite>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let sprites = sprites.list(capacity, count, "sprites")?;
        query(sim, |sim| {
            find(smoother)?.write(|smoother: &mut Smoother| {
                let room = sprites.reserve(on_board(sim))?;
                smoother.update(sim, alpha);
                let lanes =
                    sim.clusters().flat_map(|cluster| (0..cluster.ids().len()).map(move |lane| (cluster, lane)));
                room.fill(lanes.zip(smoother.poses()).map(|((cluster, lane), (agent, pose))| ThrongSmoothSprite {
                    agent: agent.get(),
                    pose: pose.into(),
                    status: cluster.statuses()[lane].into(),
                    team: cluster.teams()[lane].get(),
                    size: cluster.sizes()[lane],
                    reserved: 0,
                }));
                Ok(())
            })
        })
    })
}

impl From<SmoothPose> for ThrongSmoothPose {
    fn from(SmoothPose { centre, velocity, facing, is_at_rest, .. }: SmoothPose) -> ThrongSmoothPose {
        let ([x, y, z], [velocity_x, velocity_y]) = (centre.to_array(), velocity.to_array());
        ThrongSmoothPose { x, y, z, velocity_x, velocity_y, facing, is_at_rest: is_at_rest.into() }
    }
}
