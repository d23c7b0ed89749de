//! What smoothing reads of a simulation in one frame.

use glam::Vec2;

use super::curve::Curve;
use crate::agents::store::AgentColumns;
use crate::base::direction::Moves;
use crate::persist::state::State;
use crate::world::nav::NavId;

/// So many points of a curve are tested against a changed world.
const WALL_SAMPLES: u8 = 16;

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub state: &'a State,
    pub alpha: f32,
    /// The ticks since the last frame.
    pub elapsed: f32,
    /// In radians a tick, by class. Those beyond its end have no limit.
    pub turn_rates: &'a [f32],
    /// Whether this is the first frame of its tick.
    pub is_new_tick: bool,
    /// Whether the tick has gone back since the last frame, or the world is of another size, so that no curve goes on.
    pub is_rewound: bool,
    /// Whether a wall may stand on a part of a curve that was never checked: the terrain has changed, or time gone back.
    pub may_meet_walls: bool,
}

impl Scene<'_> {
    /// The present tick, as counted from the one with these low bits. A shove is the step of a tick that is yet to come.
    #[inline(always)]
    pub fn ticks_since(&self, moved_at: u32) -> f32 {
        (self.state.tick as u32).wrapping_sub(moved_at).cast_signed() as f32
    }

    #[inline(always)]
    pub fn has_diagonals(&self) -> bool {
        self.state.world.grid.moves == Moves::Eight
    }

    #[inline(always)]
    pub fn turn_rate(&self, nav: NavId) -> f32 {
        self.turn_rates.get(usize::from(self.state.navs.profile(nav).class.0)).copied().unwrap_or(f32::MAX)
    }

    /// Whether a curve, from `time` on, leads over a tile where the agent's body does not fit.
    pub fn meets_wall(&self, agents: &AgentColumns, lane: usize, curve: &Curve, time: f32) -> bool {
        let (world, abilities) = (&self.state.world, self.state.navs.abilities_of(agents.nav[lane]));
        let is_wall = |offset: Vec2| {
            let anchor = world.grid.index_of(agents.tile[lane].offset(offset.x as i32, offset.y as i32));
            offset != Vec2::ZERO && !anchor.is_some_and(|anchor| abilities.fits(world, anchor))
        };
        let start = time.max(curve.start).min(curve.end());
        let mut tile = curve.at(start).point.round();
        let enters_wall = |sample: u8| {
            let point = curve.at(start + (curve.end() - start) * f32::from(sample) / f32::from(WALL_SAMPLES)).point;
            if (point - tile).abs().max_element() <= 0.5 {
                return false;
            }
            // Between two samples it may have clipped either tile beside a corner.
            let left = std::mem::replace(&mut tile, point.round());
            [tile, tile.with_x(left.x), tile.with_y(left.y)].into_iter().any(is_wall)
        };
        is_wall(curve.at(start).point.round()) || (1..=WALL_SAMPLES).any(enters_wall)
    }
}
