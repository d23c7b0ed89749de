//! What the router remembers about those whom locks can stop.

use rustc_hash::FxHashMap;

use super::error::{Result, RoomError};
use super::exit::Lock;
use super::graph::Graph;
use super::ids::{ExitId, ZoneId};
use super::memo::Memo;
use super::settings::Settings;

/// Names one of the class tables that a zone has had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ClassId(pub u64);

/// Everything that rests on verdicts about one actor. It all expires at once, so no verdict outlives its time by
/// way of something derived from it.
#[derive(Clone, Debug, Default)]
pub(super) struct Dossier {
    pub classes: FxHashMap<ZoneId, ClassId>,
    pub memo: Memo,
    expiry_tick: u64,
    next_search_tick: u64,
}

impl Dossier {
    pub fn new(expiry_tick: u64) -> Dossier {
        Dossier { expiry_tick, ..Dossier::default() }
    }

    /// Leaves the rate limit standing.
    pub fn forget_verdicts(&mut self) {
        self.classes.clear();
        self.memo = Memo::default();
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
pub(super) struct Actor<'a> {
    pub may_pass: &'a mut dyn FnMut(ExitId) -> bool,
    pub dossier: &'a mut Dossier,
    pub settings: Settings,
    pub tick: u64,
}

impl Actor<'_> {
    /// Whether the exit's lock, if it has one, lets the actor through.
    pub fn clears_lock(&mut self, graph: &Graph, exit: ExitId) -> bool {
        graph.exit(exit).lock == Lock::Open || (self.may_pass)(exit)
    }

    /// Asks about the first exit of an answer. A refusal shows that the cached verdicts are out of date.
    pub fn recheck(&mut self, exit: ExitId) -> Result<()> {
        if (self.may_pass)(exit) {
            return Ok(());
        }
        self.dossier.forget_verdicts();
        Err(RoomError::ExitImpassable(exit))
    }

    pub fn charge_uncached_search(&mut self) -> Result<()> {
        if self.tick < self.dossier.next_search_tick {
            return Err(RoomError::RateLimited { until_tick: self.dossier.next_search_tick });
        }
        self.dossier.next_search_tick = self.tick.saturating_add(self.settings.search_interval_ticks);
        Ok(())
    }
}
