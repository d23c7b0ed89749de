//! The drawing state of one cluster, lane for lane, and how a frame advances it.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use multiversion::multiversion;

use super::course::{Course, Courses, Step};
use super::curve::{Curve, Curves};
use super::lanes::{Columns, angle_of, clamp, max, min, wrapped};
use super::pose::SmoothPose;
use super::scene::Scene;
use super::surroundings::{Surroundings, by_nav, has_room};
use crate::AgentId;
use crate::agents::description::Time;
use crate::agents::store::AgentColumns;
use crate::base::direction::{Heading, set_bits};
use crate::base::grid::TileIndex;
use crate::base::prefetch::{prefetch_all, prefetch_part};
use crate::base::simd::{LANES, each_bit, each_lane, lanes_where, select};
use crate::movement::stairs_ahead;
use crate::simulation::cluster::velocity_before;

/// How many steps a course looks ahead. With fewer it sways, and with more it meets its leash.
const STAIRS_AHEAD: u8 = 6;

/// A step that has not been seen. No agent is on this tile.
const UNSEEN: TileIndex = TileIndex::LAST;

/// A frame's result for one agent.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Drawn {
    /// From the centre of its body on its tile.
    offset: [f32; 2],
    velocity: [f32; 2],
    facing: f32,
}

#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Tracks {
    len: usize,
    /// The lanes that stand on their tiles, and those of them that have stopped turning too.
    resting: u64,
    still: u64,
    /// The lanes whose pose may differ from the frame before.
    pub changed: u64,
    /// The lanes whose next curve may begin in a wall: that was built during their step, or before a load.
    unchecked: u64,
    /// Whether a curve begins later than the present tick.
    has_late_curves: bool,
    /// Starts the columns on a cache line.
    padding: [u8; 23],
    ids: [AgentId; LANES],
    /// The step that each curve is for. Any other value in the agent's columns is news, whatever caused it.
    tile_index: [TileIndex; LANES],
    previous: [TileIndex; LANES],
    moved_at: [u32; LANES],
    size: [u8; LANES],
    /// The centre of the body on its tile.
    home: Columns<[f32; 3], 3>,
    turn_rate: [f32; LANES],
    drawn: Columns<Drawn, 5>,
    courses: Courses,
    curves: Curves,
    /// A step is taken in a whole tick, and begins when the one before it ends. Until then this curve is drawn.
    earlier: Curves,
}

impl Tracks {
    pub const EMPTY: Tracks = Tracks {
        len: 0,
        resting: 0,
        still: 0,
        changed: 0,
        unchecked: 0,
        has_late_curves: false,
        padding: [0; _],
        ids: [AgentId(0); LANES],
        tile_index: [UNSEEN; LANES],
        previous: [UNSEEN; LANES],
        moved_at: [0; LANES],
        size: [0; LANES],
        home: Columns::ZERO,
        turn_rate: [0.0; LANES],
        drawn: Columns::ZERO,
        courses: Columns::ZERO,
        curves: Columns::ZERO,
        earlier: Columns::ZERO,
    };

    #[inline]
    pub fn ids(&self) -> &[AgentId] {
        &self.ids[..self.len]
    }

    #[inline]
    pub fn is_for(&self, agents: &AgentColumns) -> bool {
        self.ids() == &agents.id[..agents.len]
    }

    pub fn is_still(&self) -> bool {
        self.still == self.lanes()
    }

    #[inline]
    pub fn pose(&self, lane: usize) -> SmoothPose {
        let Drawn { offset, velocity, facing } = self.drawn.get(lane);
        let centre = Vec3::from(self.home.get(lane)) + Vec2::from(offset).extend(0.0);
        SmoothPose { centre, velocity: velocity.into(), facing, is_at_rest: self.resting >> lane & 1 != 0 }
    }

    /// Becomes the tracks of these agents. `find` gives the cluster and lane that each had, unless it is new.
    pub fn gather<'a>(&mut self, agents: &AgentColumns, find: impl Fn(AgentId) -> Option<(&'a Tracks, usize)>) {
        (self.len, self.ids, self.has_late_curves) = (agents.len, agents.id, true);
        (self.still, self.unchecked) = (0, 0);
        for lane in 0..agents.len {
            let (other, from) = find(agents.id[lane]).unwrap_or((&Tracks::EMPTY, 0));
            self.still |= (other.still >> from & 1) << lane;
            self.unchecked |= (other.unchecked >> from & 1) << lane;
            (self.tile_index[lane], self.previous[lane]) = (other.tile_index[from], other.previous[from]);
            (self.moved_at[lane], self.turn_rate[lane]) = (other.moved_at[from], other.turn_rate[from]);
            self.size[lane] = other.size[from];
            self.home.set(lane, other.home.get(from));
            self.drawn.set(lane, other.drawn.get(from));
            self.courses.set(lane, other.courses.get(from));
            self.curves.set(lane, other.curves.get(from));
            self.earlier.set(lane, other.earlier.get(from));
        }
        self.resting = self.still;
    }

    #[inline(always)]
    fn lanes(&self) -> u64 {
        u64::MAX.unbounded_shr((LANES - self.len) as u32)
    }

    /// Starts afresh where a lane's last step does not go on from its curve. Returns the lanes with a step to fit.
    #[inline(always)]
    fn find_steps(&mut self, agents: &AgentColumns, scene: &Scene<'_>, news: u64) -> u64 {
        let has_stepped = lanes_where(|lane| agents.previous[lane] != agents.tile_index[lane])
            & lanes_where(|lane| agents.heading[lane] != Heading::LINK);
        let goes_on = lanes_where(|lane| {
            let is_later = agents.moved_at[lane].wrapping_sub(self.moved_at[lane]).cast_signed() > 0;
            (agents.previous[lane] == self.tile_index[lane]) & is_later & !scene.is_rewound
        });
        for lane in set_bits(news & !(has_stepped & goes_on)) {
            self.restart(agents, lane, scene, has_stepped >> lane & 1 != 0);
        }
        news & has_stepped
    }

    /// Puts a lane where its last step began, or on its tile if it came there otherwise.
    fn restart(&mut self, agents: &AgentColumns, lane: usize, scene: &Scene<'_>, has_stepped: bool) {
        let mut drawn = self.drawn.get(lane);
        if self.tile_index[lane] == UNSEEN {
            drawn.facing = angle_of(vector(agents.heading[lane]));
            self.drawn.set(lane, drawn);
        }
        let carried = has_stepped.then(|| self.carried_on(agents, lane, scene)).flatten();
        let (lag, old) = (agents.handover[lane].ticks_left().min(1.0), self.curves.get(lane));
        let facing = if carried.is_some() { old.last_facing() } else { drawn.facing };
        let mut curve = Curve::at_rest(facing);
        if let Some(before) =
            agents.handover[lane].heading().filter(|_| has_stepped && (lag > 0.0 || carried.is_some()))
        {
            // The last tick of the step before, which was not seen.
            let (velocity, end) = (velocity_before(scene.state, agents, lane, before), carried.unwrap_or_default().1);
            let points = [-velocity, velocity * (-2.0 / 3.0), end - velocity / 3.0, end];
            curve = Curve::new(points, facing, 0.0, lag - 1.0, 1.0);
        }
        self.unchecked |= u64::from(has_stepped && carried.is_none()) << lane;
        self.courses.set(lane, carried.unwrap_or_default().0);
        self.curves.set(lane, curve);
        (self.moved_at[lane], self.turn_rate[lane]) = (agents.moved_at[lane], scene.turn_rate(agents.nav[lane]));
    }

    /// If frames are rarer than steps, some steps are never seen. This is an agent's course at the start of its last
    /// one, and how far from there that would have had it drawn. None if it cannot have walked there.
    fn carried_on(&self, agents: &AgentColumns, lane: usize, scene: &Scene<'_>) -> Option<(Course, Vec2)> {
        let grid = &scene.state.world.grid;
        let seen = Some(self.tile_index[lane]).filter(|&seen| grid.has(seen) && !scene.is_rewound)?;
        let (from, to) = (grid.tile(seen), grid.tile(agents.previous[lane]));
        let missed = Vec2::new((to.x - from.x) as f32, (to.y - from.y) as f32);
        let missed_ticks = agents.moved_at[lane].wrapping_sub(self.moved_at[lane]).cast_signed() as f32 - 1.0;
        let (course, offset) =
            self.courses.get(lane).carry(missed, self.curves.get(lane).points()[3], scene.has_diagonals());
        let nav = &scene.state.navs[agents.nav[lane]];
        let offset = if nav.is_built() && has_room(nav, agents.previous[lane]) { offset } else { Vec2::ZERO };
        (from.z == to.z && missed.abs().max_element() <= missed_ticks).then_some((course, offset))
    }

    /// Fits a curve to the last step of each of these lanes.
    #[inline(always)]
    fn fit_steps(&mut self, agents: &AgentColumns, scene: &Scene<'_>, lanes: u64, surroundings: Surroundings) {
        let Surroundings { aims, may_go_straight, has_room } = surroundings;
        let (is_fitted, may_go_straight, has_room) = (each_bit(lanes), each_bit(may_go_straight), each_bit(has_room));
        for (nav, lanes) in by_nav(agents, lanes) {
            let (rate, is_alike) = (scene.turn_rate(nav), each_bit(lanes));
            self.turn_rate = each_lane(|lane| select(is_alike[lane] != 0, rate, self.turn_rate[lane]));
        }
        let ends = each_lane(|lane| agents.due[lane].ticks_since_low(agents.moved_at[lane]));
        let lags = each_lane(|lane| agents.handover[lane].ticks_left());
        let ticks = each_lane(|lane| agents.moved_at[lane].wrapping_sub(self.moved_at[lane]).cast_signed() as f32);
        if lanes & lanes_where(|lane| lags[lane] > scene.ticks_since(agents.moved_at[lane])) != 0 {
            self.has_late_curves = true;
            for lane in 0..LANES {
                let earlier = self.curves.get(lane).rebased(vector(agents.heading[lane]), ticks[lane]);
                self.earlier.set(lane, Curves::choose(is_fitted[lane] != 0, earlier, self.earlier.get(lane)));
            }
            // A push can make a step wait for up to two ticks. By then there could be a third curve to draw.
            for lane in set_bits(lanes & lanes_where(|lane| lags[lane] > 1.0)) {
                self.earlier.set(lane, self.earlier.get(lane).hurried());
            }
        }
        let offsets = [
            each_lane(|lane| agents.heading[lane].offset().0 as i16),
            each_lane(|lane| agents.heading[lane].offset().1 as i16),
        ];
        let aims_before = [
            each_lane(|lane| offsets[0][lane].wrapping_add(aims[0][lane])),
            each_lane(|lane| offsets[1][lane].wrapping_add(aims[1][lane])),
        ];
        let moves = scene.state.world.grid.moves;
        let expected = stairs_ahead(moves, agents, &agents.previous, &aims_before, 1);
        let stairs = stairs_ahead(moves, agents, &agents.tile_index, &aims, STAIRS_AHEAD);
        let (has_diagonals, is_last) = (scene.has_diagonals(), each_lane(|lane| !agents.flags(lane).walks()));
        for lane in 0..LANES {
            let (old_course, old_curve) = (self.courses.get(lane), self.curves.get(lane));
            let start = min(lags[lane], 1.0);
            let step = Step {
                offset: in_lane(&offsets, lane),
                expected: in_lane(&expected, lane),
                aim: in_lane(&aims, lane),
                stairs: in_lane(&stairs, lane) * (1.0 / f32::from(STAIRS_AHEAD)),
                start,
                duration: max(ends[lane] - start, 1.0),
                may_go_straight: may_go_straight[lane] != 0,
                has_room: has_room[lane] != 0,
                sets_out: agents.since[lane].wrapping_sub(self.moved_at[lane]).cast_signed() >= 0,
                is_last: is_last[lane],
                has_diagonals,
            };
            let mut from = old_curve.at(ticks[lane] + lags[lane]);
            from.point -= step.offset;
            let (course, curve) = old_course.follow(step, from);
            self.courses.set(lane, Courses::choose(is_fitted[lane] != 0, course, old_course));
            self.curves.set(lane, Curves::choose(is_fitted[lane] != 0, curve, old_curve));
        }
    }

    /// Notes the agents' steps as seen.
    #[inline(always)]
    fn note_steps(&mut self, agents: &AgentColumns) {
        (self.tile_index, self.previous, self.moved_at) = (agents.tile_index, agents.previous, agents.moved_at);
        self.size = agents.size;
        for lane in 0..LANES {
            let (tile, overhang) = (agents.tile[lane], (f32::from(agents.size[lane]) - 1.0) * 0.5);
            self.home.set(lane, [tile.x as f32 + overhang, tile.y as f32 + overhang, tile.z as f32]);
        }
    }

    /// Leads to their tiles the lanes whose curve ends in this tick, with no step to follow it, and returns them.
    #[inline(always)]
    fn settle(&mut self, agents: &AgentColumns, scene: &Scene<'_>) -> u64 {
        let runs_out = lanes_where(|lane| {
            let curve = self.curves.get(lane);
            // Times are rounded, and a curve that ends with the tick may yet be followed.
            !curve.comes_to_rest() & curve.ends_before(scene.ticks_since(self.moved_at[lane]) + 0.999)
        }) & self.lanes();
        for lane in set_bits(runs_out) {
            let curve = self.curves.get(lane);
            self.curves.set(lane, curve.settling(Time(agents.pace[lane].0.into()).ticks_since(Time(0))));
            if curve.end() > scene.ticks_since(self.moved_at[lane]) {
                self.earlier.set(lane, curve);
                self.has_late_curves = true;
            }
        }
        runs_out
    }

    /// Puts on their tiles those of these lanes that a new wall has cut off from them.
    fn leave_walls(&mut self, agents: &AgentColumns, scene: &Scene<'_>, lanes: u64) {
        for lane in set_bits(lanes) {
            let (curve, time) = (self.curves.get(lane), scene.ticks_since(self.moved_at[lane]) + scene.alpha);
            if scene.meets_wall(agents, lane, &curve, time)
                || (time < curve.start && scene.meets_wall(agents, lane, &self.earlier.get(lane), time))
            {
                self.curves.set(lane, Curve::at_rest(curve.last_facing()));
            }
        }
    }

    /// Turns those who rest towards their opponents.
    fn face_opponents(&mut self, agents: &AgentColumns, scene: &Scene<'_>) {
        let arena = &scene.state.crowd.arena;
        let centre = |(agents, lane): (&AgentColumns, usize)| {
            Vec2::new(agents.tile[lane].x as f32, agents.tile[lane].y as f32) + 0.5 * f32::from(agents.size[lane])
        };
        for lane in set_bits(self.resting & lanes_where(|lane| agents.opponent(lane).is_some())) {
            let Some(other) = agents.opponent(lane).and_then(|opponent| arena.slot(opponent)) else { continue };
            let facing = angle_of(centre((&arena.clusters[other.cluster()], other.lane())) - centre((agents, lane)));
            if wrapped(facing - self.curves.get(lane).last_facing()).abs() > f32::EPSILON * 16.0 {
                self.curves.set(lane, Curve::at_rest(facing));
                self.still &= !(1 << lane);
            }
        }
    }

    /// Works out every lane's pose. Without `HAS_LATE_CURVES` the earlier curves are not even loaded.
    #[inline(always)]
    fn sample<const HAS_LATE_CURVES: bool>(&mut self, scene: &Scene<'_>) {
        // As wide as the floats, or the compiler takes fewer lanes at a time.
        let [mut rests, mut has_turned, mut is_late] = [[0_u32; LANES]; 3];
        for lane in 0..LANES {
            let (latest, ticks) = (self.curves.get(lane), scene.ticks_since(self.moved_at[lane]));
            let time = ticks + scene.alpha;
            let curve = Curves::choose(HAS_LATE_CURVES && time < latest.start, self.earlier.get(lane), latest);
            let (sample, facing) = (curve.at(time), self.drawn.get(lane).facing);
            let (turn, most) = (wrapped(sample.facing - facing), self.turn_rate[lane] * scene.elapsed);
            is_late[lane] = (HAS_LATE_CURVES && latest.start > ticks).into();
            rests[lane] = (latest.comes_to_rest() & (latest.progress(time) == 1.0)).into();
            has_turned[lane] = (turn.abs() <= most).into();
            let facing = select(turn.abs() <= most, sample.facing, wrapped(facing + clamp(turn, -most, most)));
            self.drawn.set(lane, Drawn { offset: sample.point.into(), velocity: sample.velocity.into(), facing });
        }
        self.resting = lanes_where(|lane| rests[lane] != 0) & self.lanes();
        self.still = lanes_where(|lane| has_turned[lane] != 0) & self.resting;
        self.has_late_curves = lanes_where(|lane| is_late[lane] != 0) & self.lanes() != 0;
    }
}

/// Brings tracks to this frame. They must be [for](Tracks::is_for) these agents.
///
/// Waiting for memory would take longer than the arithmetic, so each stage starts loading a part of the `next` cluster.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
pub(super) fn advance(
    tracks: &mut Tracks,
    agents: &AgentColumns,
    scene: &Scene<'_>,
    next: Option<(&Tracks, &AgentColumns)>,
) {
    let (next, next_agents) = next.unwrap_or((&Tracks::EMPTY, agents));
    prefetch_part(next, 0..offset_of!(Tracks, home));
    if scene.state.crowd.has_fighters {
        tracks.face_opponents(agents, scene);
    }
    let is_news = |lane: usize| {
        (agents.tile_index[lane] != tracks.tile_index[lane])
            | (agents.previous[lane] != tracks.previous[lane])
            | (agents.moved_at[lane] != tracks.moved_at[lane])
            | (agents.size[lane] != tracks.size[lane])
            | scene.is_rewound
    };
    let news = lanes_where(is_news) & tracks.lanes();
    tracks.changed = news | tracks.lanes() & !tracks.still;
    if tracks.changed == 0 {
        return;
    }
    let stepped = if news == 0 { 0 } else { tracks.find_steps(agents, scene, news) };
    if stepped != 0 {
        next_agents.prefetch_for_proposal();
        let surroundings = Surroundings::of(scene.state, agents, stepped);
        next_agents.prefetch_for_commit();
        prefetch_all(&next.courses);
        tracks.fit_steps(agents, scene, stepped, surroundings);
    }
    prefetch_all(&next.curves);
    if news != 0 {
        tracks.note_steps(agents);
    }
    let renewed = if scene.is_new_tick || news != 0 { news | tracks.settle(agents, scene) } else { 0 };
    prefetch_part(next, offset_of!(Tracks, home)..offset_of!(Tracks, courses));
    if tracks.has_late_curves {
        prefetch_all(&next.earlier);
    }
    let exposed = if scene.may_meet_walls { tracks.changed } else { 0 };
    tracks.leave_walls(agents, scene, exposed | tracks.unchecked & renewed);
    tracks.unchecked = exposed | tracks.unchecked & !renewed;
    if tracks.has_late_curves { tracks.sample::<true>(scene) } else { tracks.sample::<false>(scene) }
}

#[inline(always)]
fn vector(heading: Heading) -> Vec2 {
    let (dx, dy) = heading.offset();
    Vec2::new(dx as f32, dy as f32)
}

#[inline(always)]
fn in_lane([across, down]: &[[i16; LANES]; 2], lane: usize) -> Vec2 {
    Vec2::new(across[lane].into(), down[lane].into())
}
