//! One agent's record, and the same fields for a cluster of up to 64 agents, by column.

use std::mem::offset_of;

use super::packed::{AgentFlags, PackedState};
use super::steer::Steer;
use crate::agents::description::{Attack, Handover, Pace, Time};
use crate::agents::state::{AgentState, Reachability, RoutePair, Transition};
use crate::base::direction::{Dirs, Heading};
use crate::base::grid::TileIndex;
use crate::base::prefetch::prefetch_part;
use crate::base::simd::{LANES, lanes_where};
use crate::base::slot::Slot;
use crate::routing::{ExitPortal, GoalKey, RouteKey};
use crate::world::nav::NavId;
use crate::{AgentId, Speed, Status, Team, Tile};

/// No agent has this id.
const NO_OPPONENT: AgentId = AgentId(u32::MAX);

/// A step that was taken. It is kept small, since a tick has one for nearly every agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepTaken {
    pub agent: AgentId,
    pub from: TileIndex,
    pub to: TileIndex,
}

/// Declares each field once, for both the record and the columns.
macro_rules! columns {
    ($($(#[$doc:meta])* $visibility:vis $name:ident: $kind:ty = $blank:expr,)*) => {
        /// A copy of all that is stored of one agent.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct AgentRecord {
            $($(#[$doc])* $visibility $name: $kind,)*
        }

        impl AgentRecord {
            /// An idle agent on foot that has never been on the board.
            pub fn blank() -> AgentRecord {
                AgentRecord { $($name: $blank,)* }
            }
        }

        /// The fields of [`AgentRecord`], for a whole cluster. An agent's index in them is its *lane*.
        #[derive(Clone, Debug)]
        #[repr(C, align(64))]
        pub(crate) struct AgentColumns {
            /// The lanes from this one on hold old values, which vector loops may read but must ignore.
            pub len: usize,
            /// A bit for each lane that [walks](AgentFlags::walks). A tick looks at no others unless they are pushed.
            pub walkers: u64,
            /// Starts the columns on a cache line.
            padding: [u64; 6],
            $($visibility $name: [$kind; LANES],)*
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
                self.walkers = lanes_where(|lane| (lane < self.len) & self.flags[lane].walks());
            }

            #[inline]
            pub fn set(&mut self, lane: usize, record: &AgentRecord) {
                $(self.$name[lane] = record.$name;)*
                self.walkers = self.walkers & !(1 << lane) | u64::from(record.flags.walks()) << lane;
            }
        }
    };
}

// A tick streams through the columns, so those that it uses together stand together. The private ones and the exit
// portal are the fields of `PackedState`.
columns! {
    // The proposal's.
    route: Option<RouteKey> = None,
    reachability: Option<Reachability> = None,
    /// Its navigation view, which stands for its class, keys and team.
    pub nav: NavId = NavId::default(),
    /// The side of its body, in tiles.
    pub size: u8 = 1,
    pub team: Team = Team(0),
    pub priority: u8 = 0,
    /// Rises while it fails to get further than ever before. It has a `Struggle` only if it has strikes.
    pub strikes: u8 = 0,
    pub steer: Steer = Steer::BY_ROUTE,
    /// The low bits of the tick in which it set out.
    pub since: u32 = 0,
    /// Ticks that count as time on the way. A walker with far to go gets more, so that it is through before others settle.
    pub head_start: u8 = 0,

    // Those of both the proposal and the commit.
    pub id: AgentId = AgentId(0),
    /// Its *anchor*, which is the north-west tile of its body.
    pub tile_index: TileIndex = TileIndex::FIRST,
    flags: AgentFlags = AgentFlags::empty(),
    /// When its last step ends.
    pub due: Time = Time(0),
    /// The low bits of the tick in which that step was taken.
    pub moved_at: u32 = 0,
    /// That step's direction.
    pub heading: Heading = Heading(0),
    /// For how many ticks it has wanted to move and has not.
    pub stalled: u16 = 0,
    /// While it dozes in a queue, the steps that it waits for.
    pub awaited: Dirs = Dirs::NONE,
    /// The commit may set it for a walker, and clear it for anybody.
    pub exit_portal: ExitPortal = ExitPortal::NONE,

    // The commit's.
    /// The anchor again, as coordinates.
    pub tile: Tile = Tile::new(0, 0, 0),
    /// The pace that it keeps, which is slower than its own speed in a group at matched speed.
    pub pace: Pace = Speed::FULL.0,
    /// Where its last step began.
    pub previous: TileIndex = TileIndex::FIRST,
    /// Rises with each step that gets no nearer, and falls with the others.
    pub setback: u8 = 0,
    /// For drawing alone, and not hashed.
    pub handover: Handover = Handover::NONE,

    // The rest.
    status: Status = Status::Idle,
    /// Whether it has steps left in a joint plan.
    pub is_planned: bool = false,
    pub speed: Speed = Speed::FULL,
    pub attack: Attack = Attack::NONE,
    /// The enemy that it fights, or [`NO_OPPONENT`].
    opponent: AgentId = NO_OPPONENT,
    goal: Option<GoalKey> = None,
    own_route: Option<RouteKey> = None,
}

impl AgentRecord {
    /// A [blank](Self::blank) record in this state.
    pub(in crate::agents) fn new(state: AgentState, flies: bool) -> AgentRecord {
        let mut record = AgentRecord::blank();
        record.pack(state, flies);
        record
    }

    #[inline]
    pub fn state(&self) -> AgentState {
        self.packed().unpack().expect("the fields were packed from a state")
    }

    /// Changes its state by the [table](AgentState::after). Nothing else does.
    #[inline]
    pub fn apply(&mut self, transition: Transition) {
        let state = self.state().after(transition);
        self.pack(state, self.flags.flies());
        if !state.keeps_waiting() {
            self.stalled = 0;
        }
        self.awaited = Dirs::NONE;
        if matches!(transition, Transition::SetOut(_))
            || !matches!(state, AgentState::Walking(..) | AgentState::AwaitsRoute(..))
        {
            self.steer = Steer::BY_ROUTE;
        }
        match transition {
            Transition::SetOut(_) | Transition::Stop | Transition::Hold | Transition::Pause | Transition::Engage => {
                (self.strikes, self.setback, self.is_planned) = (0, 0, false);
            }
            Transition::GoalMoved(_) => (self.strikes, self.setback) = (0, 0),
            _ => {}
        }
    }

    #[inline]
    fn pack(&mut self, state: AgentState, flies: bool) {
        PackedState {
            status: self.status,
            flags: self.flags,
            reachability: self.reachability,
            goal: self.goal,
            own_route: self.own_route,
            route: self.route,
            exit_portal: self.exit_portal,
        } = PackedState::new(state, flies);
    }

    #[inline(always)]
    pub(crate) fn packed(&self) -> PackedState {
        let AgentRecord { status, flags, reachability, goal, own_route, route, exit_portal, .. } = *self;
        PackedState { status, flags, reachability, goal, own_route, route, exit_portal }
    }

    /// The one that it has while it is on the board.
    #[inline]
    pub fn status(&self) -> Status {
        self.status
    }

    #[inline]
    pub fn flags(&self) -> AgentFlags {
        self.flags
    }

    #[inline]
    pub fn goal(&self) -> Option<GoalKey> {
        self.goal
    }

    #[inline(always)]
    pub fn opponent(&self) -> Option<AgentId> {
        Some(self.opponent).filter(|&it| it != NO_OPPONENT)
    }

    pub fn set_opponent(&mut self, opponent: Option<AgentId>) {
        self.opponent = opponent.unwrap_or(NO_OPPONENT);
    }

    /// Whether it makes way for nobody, since it holds or fights.
    #[inline]
    pub fn stands_firm(&self) -> bool {
        self.status == Status::Holding || self.opponent != NO_OPPONENT
    }

    /// Whether it has arrived, and is not on its way back after a push.
    #[inline]
    pub fn has_settled_at_goal(&self) -> bool {
        self.status == Status::Arrived && self.flags.is_settled()
    }

    /// The route that it walks by, or at whose end it has settled.
    #[inline]
    pub fn followed_route(&self) -> Option<RouteKey> {
        self.route.filter(|_| self.flags.follows_route())
    }

    /// The routes that it holds a reference to: none, or two that may be the same.
    #[inline]
    pub fn held_routes(&self) -> impl Iterator<Item = RouteKey> + use<> {
        [self.own_route, self.route].into_iter().flatten()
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

    /// The route that it steers by. Unless it [follows one](AgentFlags::follows_route), that may be outdated.
    #[inline(always)]
    pub fn route(&self, lane: usize) -> Option<RouteKey> {
        self.route[lane]
    }

    /// The route to its own goal, which a member of a group does not follow until it is near.
    #[inline(always)]
    pub fn own_route(&self, lane: usize) -> Option<RouteKey> {
        self.own_route[lane]
    }

    /// See [`Reachability::Open`]. Only then is its route sure to be on its own navigation view.
    #[inline(always)]
    pub fn has_open_way(&self, lane: usize) -> bool {
        matches!(self.reachability[lane], Some(Reachability::Open))
    }

    /// The routes of an agent that approaches an unreachable goal.
    #[inline(always)]
    pub fn approach(&self, lane: usize) -> Option<RoutePair> {
        let routes = self.own_route[lane].zip(self.route[lane]).map(|(own, followed)| RoutePair { own, followed });
        routes.filter(|_| self.reachability[lane] == Some(Reachability::Approach))
    }

    /// See [`Reachability::Barred`].
    #[inline(always)]
    pub fn is_barred(&self, lane: usize) -> bool {
        matches!(self.reachability[lane], Some(Reachability::Barred))
    }

    #[inline(always)]
    pub fn opponent(&self, lane: usize) -> Option<AgentId> {
        Some(self.opponent[lane]).filter(|&it| it != NO_OPPONENT)
    }

    /// See [`AgentRecord::stands_firm`].
    #[inline(always)]
    pub fn stands_firm(&self, lane: usize) -> bool {
        (self.status[lane] == Status::Holding) | (self.opponent[lane] != NO_OPPONENT)
    }

    #[inline(always)]
    pub fn is_blocked(&self, lane: usize) -> bool {
        self.status[lane] == Status::Blocked
    }

    /// Those of the lanes in use.
    #[inline]
    pub fn statuses(&self) -> &[Status] {
        &self.status[..self.len]
    }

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
