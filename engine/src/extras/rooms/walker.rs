//! Route followers that take one hop a tick.

use super::error::{BadArgument, Result};
use super::exit::Hop;
use super::ids::RoomId;
use super::routes::Routes;

/// What a walker should do now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// Take this exit.
    Take(Hop),
    /// Nothing: it has had its hop for this tick.
    Wait,
    /// Nothing: it has no other room to go to.
    Arrived,
}

/// A route follower that goes to a room, or round a loop of rooms, at one hop a tick.
///
/// A walker holds no path and no position. The game moves its character and says where it stands, so edits,
/// teleports and exits that lead somewhere unusual need no special care.
///
/// ```
/// use throng::rooms::{Exit, Router, Scope, Step, Walker};
///
/// let mut router = Router::new();
/// let [gate, yard] = [router.add_room(None)?, router.add_room(None)?];
/// router.add_exit(Exit::new(gate, yard))?;
/// router.mark_navigable(Scope::ReachableFrom(gate))?;
///
/// let (mut guard, mut here) = (Walker::to(yard), gate);
/// while let Step::Take(hop) = guard.step(&mut router.routes(), here)? {
///     here = hop.to;
///     router.advance(1);
/// }
/// assert_eq!(here, yard);
/// # Ok::<(), throng::rooms::RoomError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("follower", "patrol"))]
pub struct Walker {
    stops: Box<[RoomId]>,
    next_stop: usize,
    last_hop_tick: Option<u64>,
}

impl Walker {
    /// A walker that goes to `room` and stays there.
    pub fn to(room: RoomId) -> Walker {
        Walker { stops: [room].into(), next_stop: 0, last_hop_tick: None }
    }

    /// A walker that visits `stops` in order, for ever. They need not be adjacent, and there must be at least one.
    ///
    /// # Errors
    /// If there is no stop.
    pub fn patrol(stops: impl IntoIterator<Item = RoomId>) -> Result<Walker> {
        let stops: Box<[RoomId]> = stops.into_iter().collect();
        let first = *stops.first().ok_or(BadArgument::EmptyPatrol)?;
        Ok(Walker { stops, ..Walker::to(first) })
    }

    /// The room that the walker is heading for.
    pub fn destination(&self) -> RoomId {
        self.stops[self.next_stop]
    }

    /// Heads for the patrol's next stop instead, for when this one cannot be reached.
    pub fn skip_stop(&mut self) {
        self.next_stop = (self.next_stop + 1) % self.stops.len();
    }

    /// Decides this tick's move for a walker that stands in `here`.
    ///
    /// # Errors
    /// As for [`Routes::next_hop`]. A failure does not use up the tick's hop.
    pub fn step(&mut self, routes: &mut Routes<'_>, here: RoomId) -> Result<Step> {
        routes.graph.check_room(here)?;
        let count = self.stops.len();
        let mut stops_in_turn = (0..count).map(|ahead| (self.next_stop + ahead) % count);
        let Some(stop) = stops_in_turn.find(|&stop| self.stops[stop] != here) else { return Ok(Step::Arrived) };
        self.next_stop = stop;
        if self.last_hop_tick == Some(routes.tick) {
            return Ok(Step::Wait);
        }
        let hop = routes.next_hop(here, self.destination())?;
        self.last_hop_tick = Some(routes.tick);
        Ok(hop.map_or(Step::Arrived, Step::Take))
    }
}
