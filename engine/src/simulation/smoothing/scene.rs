//! What smoothing reads of a simulation in one frame.

use glam::Vec2;

use super::curve::Curve;
use crate::agents::description::Time;
use crate::agents::store::AgentColumns;
use crate::base::direction::{Dir, Dirs, Moves};
use crate::base::grid::TileIndex;
use crate::base::simd::select;
use crate::persist::state::State;
use crate::world::nav::Nav;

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
    /// Whether the tick has gone back since the last frame, or the world is of another size, so that no curve goes on.
    pub is_rewound: bool,
    /// Whether the terrain has changed since then.
    pub is_edited: bool,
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
    pub fn nav(&self, agents: &AgentColumns, lane: usize) -> &Nav {
        &self.state.navs[agents.nav[lane]]
    }

    #[inline(always)]
    pub fn turn_rate(&self, agents: &AgentColumns, lane: usize) -> f32 {
        let class = || usize::from(self.state.navs.profile(agents.nav[lane]).class.0);
        if self.turn_rates.is_empty() { f32::MAX } else { self.turn_rates.get(class()).copied().unwrap_or(f32::MAX) }
    }

    /// When an agent's last step ends, as counted from the tick in which it was taken.
    #[inline(always)]
    pub fn step_end(&self, agents: &AgentColumns, lane: usize) -> f32 {
        let ticks_ago = (self.state.tick as u32).wrapping_sub(agents.moved_at[lane]).cast_signed();
        agents.due[lane].ticks_since(Time::of_tick(self.state.tick.saturating_add_signed((-ticks_ago).into())))
    }

    /// The way from an agent's tile to its goal, if that is on its layer.
    #[inline(always)]
    pub fn aim(&self, agents: &AgentColumns, lane: usize) -> Option<(i32, i32)> {
        let route = agents.route(lane).filter(|_| agents.flags(lane).follows_route())?;
        let (target, tile) = (&self.state.routing.goals[route].target, agents.tile[lane]);
        let of_set = || Some(target.bounds.nearest_to(tile)).filter(|nearest| nearest.z == tile.z && !target.flees);
        target.offset_from(tile).or_else(|| of_set().map(|nearest| (nearest.x - tile.x, nearest.y - tile.y)))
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

/// Whether a body can walk freely among the 3×3 anchors around `at`. Going by steps, it sees walls between tiles too.
#[inline(always)]
pub(super) fn has_room(nav: &Nav, at: TileIndex) -> bool {
    if !nav.is_built() || nav.steps(at) != nav.grid.moves.dirs() {
        return false;
    }
    let leads_sideways = |dir: Dir| nav.steps(nav.grid.step(at, dir)) & Dirs::across(dir) == Dirs::across(dir);
    nav.grid.moves == Moves::Eight || [Dir::EAST, Dir::SOUTH, Dir::WEST, Dir::NORTH].into_iter().all(leads_sideways)
}

/// Whether a body on `at` can take the straight steps that bring it nearer to `aim`.
#[inline(always)]
pub(super) fn can_head_for(nav: &Nav, at: TileIndex, (dx, dy): (i32, i32)) -> bool {
    let towards =
        |gap: i32, more: Dir, less: Dir| select(gap == 0, Dirs::NONE, Dirs::only(select(gap > 0, more, less)));
    let wanted = towards(dx, Dir::EAST, Dir::WEST) | towards(dy, Dir::SOUTH, Dir::NORTH);
    nav.is_built() && nav.steps(at) & wanted == wanted
}
