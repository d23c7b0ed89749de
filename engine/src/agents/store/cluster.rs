//! The state of up to 64 agents, by column.

use std::mem::offset_of;

use serde::{Deserialize, Serialize};

use crate::agents::description::{Handover, Pace, Time};
use crate::base::direction::Heading;
use crate::base::grid::TileIndex;
use crate::base::prefetch::prefetch_part;
use crate::base::simd::{LANES, lanes_where};
use crate::base::slot::Slot;
use crate::routing::{ExitPortal, GoalKey, RouteKey};
use crate::world::nav::NavId;
use crate::{AgentId, Speed, Status, Team, Tile};

/// A step that was taken. It is kept small, since a tick has one for nearly every agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepTaken {
    pub agent: AgentId,
    pub from: TileIndex,
    pub to: TileIndex,
}

/// How an agent stands to its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Reachability {
    /// It has no route.
    None,
    /// It can get there.
    Open,
    /// Agents or marks bar it. It follows the terrain's route up to them, and pushes nobody.
    Barred,
    /// The terrain bars it, and it waits.
    Sealed,
    /// The terrain bars it, and its route leads to the nearest reachable tile.
    Approach,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct AgentFlags: u8 {
        /// It steers by its route in each tick.
        const WALKS = 1;
        /// It has come to the end of its route.
        const SETTLED = 2;
        /// Its arrival at the present goal has been reported.
        const REPORTED = 4;
        /// It passes through other agents, and is not on the board.
        const FLIES = 8;
        /// It was blocked too long, and waits for another goal.
        const GAVE_UP = 16;
        /// It has waited long for agents that are not going to move.
        const STUCK = 32;
        /// It has settled for the present goal before, if only as near as it could get.
        const RETURNS = 64;
        /// What it remembers of the present goal.
        const HISTORY = AgentFlags::REPORTED.bits() | AgentFlags::RETURNS.bits();
    }
}

macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $blank:expr,)*) => {
        /// One agent's state.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct AgentRecord {
            $($(#[$doc])* pub $name: $kind,)*
        }

        impl AgentRecord {
            pub fn blank() -> AgentRecord {
                AgentRecord { $($name: $blank,)* }
            }
        }

        /// The fields of [`AgentRecord`], for a whole cluster.
        #[derive(Clone, Debug)]
        #[repr(C, align(64))]
        pub(crate) struct AgentColumns {
            pub len: usize,
            /// The lanes with [`AgentFlags::WALKS`]. A tick looks at no others unless they are pushed.
            pub walkers: u64,
            /// Starts the columns on a cache line.
            padding: [u64; 6],
            $(pub $name: [$kind; LANES],)*
        }

        impl AgentColumns {
            pub fn new() -> AgentColumns {
                AgentColumns { len: 0, walkers: 0, padding: [0; 6], $($name: [$blank; LANES],)* }
            }

            #[inline]
            pub fn get(&self, lane: usize) -> AgentRecord {
                AgentRecord { $($name: self.$name[lane],)* }
            }

            /// Replaces all lanes with copies of these agents, a column at a time.
            pub fn gather(&mut self, clusters: &[AgentColumns], members: impl ExactSizeIterator<Item = Slot>) {
                self.len = members.len();
                let mut sources = [(&clusters[0], 0); LANES];
                for (source, slot) in sources.iter_mut().zip(members) {
                    *source = (&clusters[slot.cluster()], slot.lane());
                }
                $(for (value, (from, lane)) in self.$name.iter_mut().zip(&sources) {
                    *value = from.$name[lane % LANES];
                })*
                self.walkers = lanes_where(|lane| (lane < self.len) & self.flags[lane].contains(AgentFlags::WALKS));
            }

            #[inline]
            pub fn set(&mut self, lane: usize, record: &AgentRecord) {
                $(self.$name[lane] = record.$name;)*
                self.walkers = self.walkers & !(1 << lane) | u64::from(record.flags.contains(AgentFlags::WALKS)) << lane;
            }
        }
    };
}

// A tick streams through these, so what it uses together stands together: the proposal's columns, those that the commit
// shares with it, the commit's own, and then the rest.
columns! {
    /// The route that it follows. Unless its way is open, that is not its `wish`.
    route: Option<RouteKey> = None,
    way: Reachability = Reachability::None,
    nav: NavId = NavId::default(),
    size: u8 = 1,
    team: Team = Team(0),
    priority: u8 = 0,
    /// The low bits of the tick in which it set out.
    since: u32 = 0,

    id: AgentId = AgentId(0),
    tile_index: TileIndex = TileIndex::FIRST,
    flags: AgentFlags = AgentFlags::empty(),
    /// When its last step ends, the low bits of the tick in which it was taken, and its direction.
    due: Time = Time(0),
    moved_at: u32 = 0,
    heading: Heading = Heading(0),
    /// For how many ticks it has wanted to move and has not.
    stalled: u16 = 0,
    exit_portal: ExitPortal = ExitPortal::NONE,

    tile: Tile = Tile::new(0, 0, 0),
    /// The pace that it keeps, which is slower than its own speed in a group at matched speed.
    pace: Pace = Speed::FULL.0,
    /// Where its last step began.
    previous: TileIndex = TileIndex::FIRST,
    /// For drawing alone, and not hashed.
    handover: Handover = Handover::NONE,

    status: Status = Status::Idle,
    speed: Speed = Speed::FULL,
    goal: Option<GoalKey> = None,
    /// The route to its goal on its own nav.
    wish: Option<RouteKey> = None,
}

impl AgentColumns {
    /// Starts loading what a proposal needs.
    #[inline]
    pub fn prefetch_for_proposal(&self) {
        prefetch_part(self, 0..offset_of!(AgentColumns, tile));
    }

    /// Starts loading what a commit needs.
    #[inline]
    pub fn prefetch_for_commit(&self) {
        prefetch_part(self, offset_of!(AgentColumns, id)..offset_of!(AgentColumns, status));
    }
}

impl AgentFlags {
    #[inline(always)]
    pub fn walks(self) -> bool {
        self.intersects(AgentFlags::WALKS)
    }

    #[inline(always)]
    pub fn is_settled(self) -> bool {
        self.intersects(AgentFlags::SETTLED)
    }

    #[inline(always)]
    pub fn is_stuck(self) -> bool {
        self.intersects(AgentFlags::STUCK)
    }

    #[inline(always)]
    pub fn flies(self) -> bool {
        self.intersects(AgentFlags::FLIES)
    }

    #[inline(always)]
    pub fn has_settled_before(self) -> bool {
        self.intersects(AgentFlags::RETURNS)
    }

    #[inline(always)]
    pub fn follows_route(self) -> bool {
        self.intersects(AgentFlags::WALKS | AgentFlags::SETTLED)
    }

    #[inline(always)]
    pub fn is_done(self) -> bool {
        self.intersects(AgentFlags::REPORTED | AgentFlags::GAVE_UP)
    }
}

impl AgentRecord {
    pub fn flags(&self) -> AgentFlags {
        self.flags
    }

    pub fn goal(&self) -> Option<GoalKey> {
        self.goal
    }

    pub fn followed_route(&self) -> Option<RouteKey> {
        self.route.filter(|_| self.flags.follows_route())
    }
}

impl AgentColumns {
    #[inline(always)]
    pub fn flags(&self, lane: usize) -> AgentFlags {
        self.flags[lane]
    }

    #[inline(always)]
    pub fn goal(&self, lane: usize) -> Option<GoalKey> {
        self.goal[lane]
    }

    #[inline(always)]
    pub fn route(&self, lane: usize) -> Option<RouteKey> {
        self.route[lane]
    }

    #[inline(always)]
    pub fn has_open_way(&self, lane: usize) -> bool {
        self.way[lane] == Reachability::Open
    }

    #[inline(always)]
    pub fn is_barred(&self, lane: usize) -> bool {
        self.way[lane] == Reachability::Barred
    }

    #[inline(always)]
    pub fn is_holding(&self, lane: usize) -> bool {
        self.status[lane] == Status::Holding
    }

    #[inline(always)]
    pub fn is_blocked(&self, lane: usize) -> bool {
        self.status[lane] == Status::Blocked
    }

    pub fn statuses(&self) -> &[Status] {
        &self.status[..self.len]
    }
}
