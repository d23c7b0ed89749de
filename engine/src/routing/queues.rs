//! Who gets routing work next, and how much.
//!
//! Each kind of need has a queue and a budget of its own, so none can starve another, and each queue is served in
//! order. A *work unit* is the flood of one chunk. Work is charged by its size, never by the clock.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::directory::TableKey;
use super::route::RouteKey;

/// What the game allows routing to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RoutingLimits {
    /// Work units a tick for refreshing. The other budgets are multiples of it.
    pub budget_units: u32,
    /// What all fields together may take beyond the chunks of their own targets.
    pub memory_bytes: u64,
}

/// Why work is wanted, most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Need {
    /// Agents stand still for lack of it.
    First,
    /// A goal has moved, or a crowd is settling.
    Near,
    /// Agents have run into something that it does not know of.
    Repair,
    /// Prices or the terrain have changed somewhere since a field was made, or a table. Each has a round of its own.
    Refresh,
    RefreshTable,
}

impl Need {
    pub const ALL: [Need; 5] = [Need::First, Need::Near, Need::Repair, Need::Refresh, Need::RefreshTable];

    pub fn is_round(self) -> bool {
        self >= Need::Refresh
    }
}

/// Repricing: work that is wanted only because prices have changed. A slow crowd has longer to hear of a jam, so there
/// each piece of it is followed by a rest. The work itself is as quick as ever, since a repair has to wait for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Chore {
    Fields,
    Tables,
    Gates,
}

impl Chore {
    fn need(self) -> Need {
        if self == Chore::Fields { Need::Refresh } else { Need::RefreshTable }
    }
}

/// What can be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Item {
    Field(RouteKey),
    Near(RouteKey),
    Table(TableKey),
}

/// Where an item stands with the queues.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Turn {
    /// The queue that it waits in, other than the round of refreshes. An entry in any other is void.
    pub queued: Option<Need>,
    pub is_in_round: bool,
    pub is_pending: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Queues {
    pub limits: RoutingLimits,
    pub waiting: [VecDeque<Item>; 5],
    /// The first tick sets a world up, and may take this many times the usual budget.
    pub boost: u32,
    /// By [`Chore`], the work units that it has yet to sit out.
    pub debts: [u32; 3],
}

impl Queues {
    pub fn new(limits: RoutingLimits) -> Queues {
        Queues { limits, waiting: Default::default(), boost: 1, debts: [0; 3] }
    }

    /// Work units a tick.
    pub fn budget(&self, need: Need) -> u32 {
        let units = self.limits.budget_units;
        match need {
            Need::First => units.saturating_mul(8 * self.boost),
            Need::Near | Need::Repair => units.saturating_mul(2),
            Need::Refresh => units,
            Need::RefreshTable => units - units / 4,
        }
    }

    /// Lets a tick's budgets pay off the debts.
    pub fn rest(&mut self) {
        for kind in [Chore::Fields, Chore::Tables, Chore::Gates] {
            self.debts[kind as usize] = self.debts[kind as usize].saturating_sub(self.budget(kind.need()));
        }
    }

    pub fn is_resting(&self, kind: Chore) -> bool {
        self.debts[kind as usize] >= self.budget(kind.need())
    }

    /// Notes so many units of repricing, for a crowd whose steps take `step_ticks`.
    pub fn owe(&mut self, kind: Chore, units: u32, step_ticks: u32) {
        if step_ticks > 1 {
            self.debts[kind as usize] = self.debts[kind as usize].saturating_add(units.saturating_mul(step_ticks));
        }
    }

    /// The most that one job does in a tick. It is a part of the budget, so that several threads have work.
    pub fn slice(&self, need: Need) -> u32 {
        self.budget(need).div_ceil(if need == Need::First { 4 } else { 2 })
    }

    /// Queues an item, unless it is pending or already waits for as pressing a need.
    pub fn want(&mut self, item: Item, turn: &mut Turn, need: Need) {
        if turn.is_pending || turn.queued.is_some_and(|queued| queued <= need) {
            return;
        }
        turn.queued = Some(need);
        let queue = &mut self.waiting[need as usize];
        // A table gets many routes going. There are only so many, so they cannot starve the fields.
        if need == Need::First && matches!(item, Item::Table(_)) {
            queue.push_front(item)
        } else {
            queue.push_back(item)
        }
    }

    /// Has a published item refreshed in turn from now on.
    pub fn enrol(&mut self, item: Item, turn: &mut Turn) {
        if !std::mem::replace(&mut turn.is_in_round, true) {
            let round = if matches!(item, Item::Table(_)) { Need::RefreshTable } else { Need::Refresh };
            self.waiting[round as usize].push_back(item);
        }
    }
}
