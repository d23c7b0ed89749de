//! What lies around the agents of a cluster: their goals, and room to be drawn in.
//!
//! These are the only scattered reads of a frame, so they have loops of their own, with few branches.

use crate::agents::store::{AgentColumns, Steerer};
use crate::base::direction::{Dir, Dirs, Moves, set_bits};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, SIDE, TileIndex};
use crate::base::prefetch::prefetch;
use crate::base::simd::{LANES, lanes_where, select};
use crate::persist::state::State;
use crate::world::nav::{Nav, NavId};

pub(super) struct Surroundings {
    /// From each agent's tile to its goal, across and down.
    pub aims: [[i16; LANES]; 2],
    /// See the fields of [`Step`](super::course::Step).
    pub may_go_straight: u64,
    pub has_room: u64,
}

impl Surroundings {
    /// Only these lanes have meaningful values.
    #[inline(always)]
    pub fn of(state: &State, agents: &AgentColumns, lanes: u64) -> Surroundings {
        let navs = || by_nav(agents, lanes).map(|(id, lanes)| (&state.navs[id], lanes)).filter(|it| it.0.is_built());
        for (nav, lanes) in navs() {
            set_bits(lanes).for_each(|lane| prefetch_room(nav, agents.tile_index[lane]));
        }

        let (mut aims, mut has_aim) = ([[0; LANES]; 2], 0);
        for lane in set_bits(lanes & lanes_where(|lane| agents.flags(lane).follows_route())) {
            // A formation goes the way of each member's own place, and a chase has no goal.
            let steer = agents.steer[lane];
            let route = if steer.is_by(Steerer::Formation) { agents.own_route(lane) } else { agents.route(lane) };
            let Some(route) = route.filter(|_| !steer.is_by(Steerer::Chase)) else { continue };
            let (target, tile) = (&state.routing.goals[route].target, agents.tile[lane]);
            let nearest = target.core().nearest_to(tile);
            (aims[0][lane], aims[1][lane]) = ((nearest.x - tile.x) as i16, (nearest.y - tile.y) as i16);
            has_aim |= u64::from((nearest.z == tile.z) & !target.flees) << lane;
        }

        let (mut steps, mut roomy) = ([Dirs::NONE; LANES], 0);
        for (nav, lanes) in navs() {
            for lane in set_bits(lanes) {
                steps[lane] = nav.steps(agents.tile_index[lane]);
                roomy |= u64::from(has_room(nav, agents.tile_index[lane])) << lane;
            }
        }
        let can_head_for_goal = lanes_where(|lane| {
            let allows = |gap: i16, more: Dir, less: Dir| {
                (gap == 0) | select(gap > 0, steps[lane].has(more), steps[lane].has(less))
            };
            allows(aims[0][lane], Dir::EAST, Dir::WEST) & allows(aims[1][lane], Dir::SOUTH, Dir::NORTH)
        });
        Surroundings { aims, may_go_straight: has_aim & can_head_for_goal, has_room: roomy }
    }
}

/// Splits these lanes by their navigation view, which stands for their class too. A cluster mostly has one.
#[inline(always)]
pub(super) fn by_nav(agents: &AgentColumns, mut lanes: u64) -> impl Iterator<Item = (NavId, u64)> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let nav = agents.nav[set_bits(lanes).next()?];
            let alike = lanes & lanes_where(|lane| agents.nav[lane] == nav);
            lanes &= !alike;
            Some((nav, alike))
        },
    )
}

/// Whether a body can walk freely among the 3×3 anchors around `at`. Going by steps, it sees walls between tiles too.
#[inline(always)]
pub(super) fn has_room(nav: &Nav, at: TileIndex) -> bool {
    let (flags, is_inner) = (&nav.chunk(at.chunk()).tile_flags, at.edges() == 0);
    let steps = flags[at.local()].steps();
    if nav.grid.moves == Moves::Eight {
        return steps == Moves::Eight.dirs();
    }
    if !is_inner && steps != Dirs::STRAIGHT {
        return false;
    }
    let beside = |dir: Dir| {
        let local = at.local().wrapping_add_signed((dir.offset().1 * SIDE + dir.offset().0) as isize) % CHUNK_TILES;
        Dirs::across(dir) & if is_inner { flags[local].steps() } else { nav.steps(nav.grid.step(at, dir)) }
    };
    let sideways = beside(Dir::EAST) & beside(Dir::WEST) | beside(Dir::SOUTH) & beside(Dir::NORTH);
    steps & sideways == Dirs::STRAIGHT
}

#[inline(always)]
fn prefetch_room(nav: &Nav, at: TileIndex) {
    let flags = &nav.chunk(at.chunk()).tile_flags;
    for row in [CHUNK_TILES - CHUNK_SIDE, 0, CHUNK_SIDE] {
        prefetch(&flags[(at.local() + row) % CHUNK_TILES]);
    }
}
