//! What the router remembers about those whom locks can stop.

use rustc_hash::FxHashMap;

use super::error::{Result, RoomError};
use super::exit::Lock;
use super::graph::RoomGraph;
use super::ids::{ExitId, ZoneId};
use super::route_cache::RouteCache;
use super::settings::Settings;

/// Names one of the class tables that a zone has had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LockClassId(pub u64);

/// All that is cached from the game's answers about one actor and static locks. It expires at once, so that no answer
/// outlives its time in a route that was derived from it.
#[derive(Clone, Debug, Default)]
pub(super) struct ActorCache {
    pub classes: FxHashMap<ZoneId, LockClassId>,
    pub route_cache: RouteCache,
    expiry_tick: u64,
    next_search_tick: u64,
}

impl ActorCache {
    pub fn new(expiry_tick: u64) -> ActorCache {
        ActorCache { expiry_tick, ..ActorCache::default() }
    }

    /// Drops all but the rate limit.
    pub fn forget_verdicts(&mut self) {
        self.classes.clear();
        self.route_cache = RouteCache::default();
    }

    /// Drops what has expired by `tick`, and says whether anything is left.
    pub fn survives(&mut self, tick: u64) -> bool {
        if tick >= self.expiry_tick {
            self.forget_verdicts();
        }
        tick < self.expiry_tick.max(self.next_search_tick)
    }
}

/// An actor while it asks for routes.
pub(super) struct AskingActor<'a> {
    pub may_pass: &'a mut dyn FnMut(ExitId) -> bool,
    pub cache: &'a mut ActorCache,
    pub settings: Settings,
    pub tick: u64,
}

impl AskingActor<'_> {
    /// Whether the exit's lock, if it has one, lets the actor through.
    pub fn clears_lock(&mut self, graph: &RoomGraph, exit: ExitId) -> bool {
        graph.exit(exit).lock == Lock::Open || (self.may_pass)(exit)
    }

    /// Asks about the first exit of an answer. A refusal shows that the cached verdicts are out of date.
    pub fn recheck(&mut self, exit: ExitId) -> Result<()> {
        if (self.may_pass)(exit) {
            return Ok(());
        }
        self.cache.forget_verdicts();
        Err(RoomError::ExitImpassable(exit))
    }

    pub fn charge_uncached_search(&mut self) -> Result<()> {
        if self.tick < self.cache.next_search_tick {
            return Err(RoomError::RateLimited { until_tick: self.cache.next_search_tick });
        }
        self.cache.next_search_tick = self.tick.saturating_add(self.settings.search_interval_ticks);
        Ok(())
    }
}
