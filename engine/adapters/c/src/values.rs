//! The values that many calls share, and their conversions.

use std::ffi::c_char;

use bytemuck::{AnyBitPattern, Zeroable};
use throng::{Agent, AgentId, ClassId, Destination, Event, Goal, GoalId, Key, Obstacle, Place, Placement, Rect};
use throng::{Pose, Speed, Status, Team, Tile};

use crate::failure::{Failure, Result};
use crate::raw::Choice;

/// A simulation. A replay can stand in for one wherever no state is changed.
pub type ThrongSim = u64;

/// A simulation, which carries a command out; or a packet, which stores it and leaves the call's outputs as they are.
pub type ThrongTarget = u64;

/// No agent, entity or goal.
pub const THRONG_NO_ID: u32 = 0xFFFF_FFFF;

/// A column, a row and a layer.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Eq, AnyBitPattern)]
pub struct ThrongTile {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

/// What a goal is measured from.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongGoalKind {
    /// There is no goal.
    None = 0,
    /// `tile`.
    Tile = 1,
    /// The box from `tile` to `corner`, both included.
    Rect = 2,
    /// The tiles given to `throng_add_goal` or `throng_set_goal`. No other call takes this kind.
    Set = 3,
    /// The agent `id`, wherever it goes.
    Agent = 4,
    /// The shared goal `id`, which has its own range and manner.
    Shared = 5,
    /// Whichever enemy of the team `id` is nearest by walking. As for an agent, the range must be at least 1.
    NearestEnemy = 6,
}

/// Where an agent wants to be.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, AnyBitPattern)]
pub struct ThrongGoal {
    pub kind: Choice<ThrongGoalKind>,
    pub tile: ThrongTile,
    pub corner: ThrongTile,
    pub id: u32,
    /// It is reached at so many tiles or less, in a straight line.
    pub range: u8,
    /// It is reached anywhere beyond the range instead.
    pub flees: u8,
    /// While it is unreachable, the agent walks as near as it can.
    pub approaches: u8,
    pub reserved: u8,
}

/// What to do if a tile is not free.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
#[expect(dead_code, reason = "only C makes these")]
pub enum ThrongPlacement {
    /// Refuse the call.
    Exact = 0,
    /// Take the nearest free tile, never through a wall.
    Nearest = 1,
    /// Take no tile. This is for new agents only.
    Parked = 2,
}

/// So many tiles in so many ticks, and at most one a tick. Two zeros are full speed.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongSpeed {
    pub tiles: u32,
    pub ticks: u32,
}

/// An agent that is to be spawned.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongAgent {
    pub tile: ThrongTile,
    pub placement: Choice<ThrongPlacement>,
    /// Where it goes first.
    pub goal: ThrongGoal,
    pub speed: ThrongSpeed,
    pub class_id: u16,
    pub team: u8,
    /// Who goes first in a contest.
    pub priority: u8,
    /// Up to four. `throng_set_keys` gives more.
    pub key_count: u32,
    pub keys: [u32; 4],
    pub reserved: [u32; 2],
}

/// What an agent is doing.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongStatus {
    /// It has no goal, and makes way.
    Idle = 0,
    /// It is on its way, or waits for its turn or its route.
    Moving = 1,
    /// Agents that will not move, or marks, bar every way.
    Blocked = 2,
    /// It is on its goal, or has settled around a full one.
    Arrived = 3,
    /// The terrain allows no way.
    Unreachable = 4,
    /// It neither moves nor makes way.
    Holding = 5,
    /// It keeps its goal, and stands like an idle agent.
    Paused = 6,
    /// It is off the board.
    Parked = 7,
    /// It has stopped to fight, or waits for room to. It keeps its goal, and goes on afterwards.
    Engaged = 8,
}

/// What has happened to an agent. Each is a bit, so that they make masks.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongEventKind {
    /// It stepped from `from` to `to`.
    Moved = 1,
    /// It could no longer stand on `from`, and was put on `to`.
    Evicted = 2,
    /// It reached its goal or a waypoint, and stands on `to`.
    Arrived = 4,
    /// It became blocked.
    Blocked = 8,
    /// It was blocked for `give_up_ticks`.
    GaveUp = 16,
    /// Its goal became unreachable.
    Unreachable = 32,
    /// It has a way again.
    Resumed = 64,
    /// It is stopped by the agent `other`, or if that is `THRONG_NO_ID`, by the tile `to`.
    Contact = 128,
    /// It has the enemy `other` in range, and fights that one until its next such event.
    Engaged = 256,
    /// It has no opponent any more.
    Disengaged = 512,
}

/// Something that has happened to an agent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongEvent {
    pub kind: ThrongEventKind,
    pub agent: u32,
    pub other: u32,
    pub from: ThrongTile,
    pub to: ThrongTile,
    /// Of an arrival: a flag for whether `to` is on the goal or within its range. If not, it has only settled nearby.
    pub in_range: u32,
}

/// Where to draw an agent, in tiles, and the unit vector of its last step.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPose {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub heading_x: f32,
    pub heading_y: f32,
}

/// Keeps a field free for a later release.
pub fn check_reserved(reserved: impl Into<u64>) -> Result<()> {
    if reserved.into() == 0 { Ok(()) } else { Err(Failure::invalid("`reserved` must be 0")) }
}

/// Converts each item, and names the first that is refused.
pub fn convert_all<T, U>(items: impl Iterator<Item = T>, convert: impl Fn(T) -> Result<U>) -> Result<Vec<U>> {
    let convert =
        |(index, item)| convert(item).map_err(|failure| Failure::about(format_args!("item {index}"), failure));
    items.enumerate().map(convert).collect()
}

/// As many whole characters as fit before a terminator.
pub fn inline_text<const N: usize>(text: &str) -> [c_char; N] {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|index| bytes.get(index).map_or(0, |&byte| byte as c_char))
}

impl From<ThrongTile> for Tile {
    fn from(ThrongTile { x, y, z }: ThrongTile) -> Tile {
        Tile { x, y, z }
    }
}

impl From<Tile> for ThrongTile {
    fn from(Tile { x, y, z }: Tile) -> ThrongTile {
        ThrongTile { x, y, z }
    }
}

impl ThrongGoal {
    /// A goal in its own right. `set` has the tiles, if the call takes any.
    pub(crate) fn goal(self, set: Option<Vec<ThrongTile>>) -> Result<Goal> {
        check_reserved(self.reserved)?;
        let goal = match self.kind.get()? {
            ThrongGoalKind::Tile => Goal::tile(self.tile),
            ThrongGoalKind::Rect => Goal::rect(Rect::new(self.tile, self.corner)),
            ThrongGoalKind::Set => Goal::set(set.ok_or_else(|| Failure::invalid("a set of tiles must be shared"))?),
            ThrongGoalKind::Agent => Goal::agent(AgentId::new(self.id)),
            ThrongGoalKind::NearestEnemy => {
                let team = self.id.try_into().map_err(|_| Failure::invalid("a team must be at most 255"))?;
                Goal::nearest_enemy(Team::new(team))
            }
            ThrongGoalKind::None | ThrongGoalKind::Shared => {
                return Err(Failure::invalid("the goal must be a tile, a box, a set, an agent or the nearest enemy"));
            }
        };
        let goal = if self.flees != 0 { goal.flee(self.range) } else { goal.within(self.range) };
        Ok(if self.approaches != 0 { goal.approach() } else { goal })
    }

    pub(crate) fn destination(self) -> Result<Destination> {
        match self.kind.get()? {
            ThrongGoalKind::Shared => check_reserved(self.reserved).map(|()| GoalId::new(self.id).into()),
            _ => self.goal(None).map(Destination::from),
        }
    }

    pub(crate) fn destination_if_any(self) -> Result<Option<Destination>> {
        (self.kind.get()? != ThrongGoalKind::None).then(|| self.destination()).transpose()
    }

    fn of_kind(kind: ThrongGoalKind) -> ThrongGoal {
        ThrongGoal { kind: Choice::new(kind), ..Zeroable::zeroed() }
    }
}

impl From<&Goal> for ThrongGoal {
    fn from(goal: &Goal) -> ThrongGoal {
        let place = match *goal.place() {
            Place::Rect(rect) => {
                let kind = if rect.low() == rect.high() { ThrongGoalKind::Tile } else { ThrongGoalKind::Rect };
                ThrongGoal { tile: rect.low().into(), corner: rect.high().into(), ..ThrongGoal::of_kind(kind) }
            }
            Place::Agent(agent) => ThrongGoal { id: agent.get(), ..ThrongGoal::of_kind(ThrongGoalKind::Agent) },
            Place::EnemyOf(team) => {
                ThrongGoal { id: team.get().into(), ..ThrongGoal::of_kind(ThrongGoalKind::NearestEnemy) }
            }
            _ => ThrongGoal::of_kind(ThrongGoalKind::Set),
        };
        ThrongGoal { range: goal.range(), flees: goal.flees().into(), approaches: goal.approaches().into(), ..place }
    }
}

impl From<&Destination> for ThrongGoal {
    fn from(destination: &Destination) -> ThrongGoal {
        match destination {
            Destination::Goal(goal) => goal.into(),
            Destination::Shared(id) => ThrongGoal { id: id.get(), ..ThrongGoal::of_kind(ThrongGoalKind::Shared) },
            _ => unreachable!("{destination:?} has no form in C"),
        }
    }
}

impl ThrongPlacement {
    pub(crate) fn on_board(self) -> Result<Placement> {
        match self {
            ThrongPlacement::Exact => Ok(Placement::Exact),
            ThrongPlacement::Nearest => Ok(Placement::Nearest),
            ThrongPlacement::Parked => Err(Failure::invalid("the placement must be exact or nearest")),
        }
    }
}

impl ThrongSpeed {
    pub(crate) fn speed(self) -> Result<Speed> {
        Ok(if (self.tiles, self.ticks) == (0, 0) { Speed::FULL } else { Speed::ratio(self.tiles, self.ticks)? })
    }
}

impl ThrongAgent {
    pub(crate) fn agent(self) -> Result<Agent> {
        self.reserved.into_iter().try_for_each(check_reserved)?;
        let keys = self.keys.get(..self.key_count as usize);
        let keys = keys.ok_or_else(|| Failure::invalid("`key_count` must be at most 4"))?;
        let agent = match self.placement.get()? {
            ThrongPlacement::Exact => Agent::at(self.tile),
            ThrongPlacement::Nearest => Agent::near(self.tile),
            ThrongPlacement::Parked => Agent::parked(),
        };
        let agent = agent.class(ClassId::new(self.class_id)).keys(keys.iter().copied().map(Key::new));
        let agent = agent.team(Team::new(self.team)).speed(self.speed.speed()?).priority(self.priority);
        Ok(self.goal.destination_if_any()?.into_iter().fold(agent, Agent::order))
    }
}

impl From<Status> for ThrongStatus {
    fn from(status: Status) -> ThrongStatus {
        match status {
            Status::Idle => ThrongStatus::Idle,
            Status::Moving => ThrongStatus::Moving,
            Status::Blocked => ThrongStatus::Blocked,
            Status::Arrived => ThrongStatus::Arrived,
            Status::Unreachable => ThrongStatus::Unreachable,
            Status::Holding => ThrongStatus::Holding,
            Status::Paused => ThrongStatus::Paused,
            Status::Parked => ThrongStatus::Parked,
            Status::Engaged => ThrongStatus::Engaged,
            _ => unreachable!("{status:?} has no form in C"),
        }
    }
}

impl From<&Event> for ThrongEvent {
    fn from(event: &Event) -> ThrongEvent {
        use ThrongEventKind::*;
        let (agent, nowhere) = (event.agent().get(), ThrongTile::default());
        let plain = |kind| ThrongEvent { kind, agent, other: THRONG_NO_ID, from: nowhere, to: nowhere, in_range: 0 };
        match *event {
            Event::Moved { from, to, .. } => ThrongEvent { from: from.into(), to: to.into(), ..plain(Moved) },
            Event::Evicted { from, to, .. } => ThrongEvent { from: from.into(), to: to.into(), ..plain(Evicted) },
            Event::Arrived { at, in_range, .. } => {
                ThrongEvent { to: at.into(), in_range: in_range.into(), ..plain(Arrived) }
            }
            Event::Blocked { .. } => plain(Blocked),
            Event::GaveUp { .. } => plain(GaveUp),
            Event::Unreachable { .. } => plain(Unreachable),
            Event::Resumed { .. } => plain(Resumed),
            Event::Contact { with: Obstacle::Agent(other), .. } => ThrongEvent { other: other.get(), ..plain(Contact) },
            Event::Contact { with: Obstacle::Tile(tile), .. } => ThrongEvent { to: tile.into(), ..plain(Contact) },
            Event::Engaged { with, .. } => ThrongEvent { other: with.get(), ..plain(Engaged) },
            Event::Disengaged { .. } => plain(Disengaged),
            _ => unreachable!("{event:?} has no form in C"),
        }
    }
}

impl From<Pose> for ThrongPose {
    fn from(Pose { position, heading, .. }: Pose) -> ThrongPose {
        ThrongPose { x: position.x, y: position.y, z: position.z, heading_x: heading.x, heading_y: heading.y }
    }
}
