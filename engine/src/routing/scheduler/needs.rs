//! What the scheduler remembers in order to make only what somebody will walk, and to refresh only for a reason.

use std::collections::VecDeque;

use super::side_table::SideTable;
use crate::base::cow::Shared;
use crate::base::grid::TileIndex;
use crate::routing::cover::FieldCover;
use crate::routing::keys::{RouteKey, RouteTag};
use crate::rules::DemandRules;
use crate::world::prices::Prices;

/// What a route's walkers need of its flow field.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct RouteNeeds {
    /// Holds the target and the walkers that have asked. Without one, the field covers the target's surroundings.
    pub cover: Option<FieldCover>,
    /// A walker's tile that the field did not reach, perhaps only because an edit had outdated it.
    pub missed: Option<TileIndex>,
    /// What has happened within the field since it was started.
    pub reason: Option<Reason>,
}

/// Why a flow field should be refreshed, the weaker reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Prices,
    Edit,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Needs {
    routes: SideTable<RouteTag, RouteNeeds>,
    /// The routes whose reason has become [`Reason::Edit`], oldest first.
    pub edited: VecDeque<RouteKey>,
    pub price_levels: PriceLevels,
}

impl Needs {
    pub fn get(&self, key: RouteKey) -> RouteNeeds {
        self.routes.get(key)
    }

    pub fn change(&mut self, key: RouteKey, change: impl FnOnce(&mut RouteNeeds)) {
        let mut needs = self.get(key);
        change(&mut needs);
        self.routes.set(key, needs);
    }

    /// Gives a route's field a reason to be refreshed, unless it has as strong a one.
    pub fn give_reason(&mut self, key: RouteKey, reason: Reason) {
        if self.get(key).reason < Some(reason) {
            self.change(key, |needs| needs.reason = Some(reason));
            self.edited.extend((reason == Reason::Edit).then_some(key));
        }
    }
}

/// By chunk, the sum of its prices when they last changed by much. Small changes add up until they count.
#[derive(Clone, Debug, Default)]
pub(super) struct PriceLevels {
    /// Of the prices that were last looked at.
    pub version: u64,
    /// Of the last that had changed by much anywhere.
    pub changed_version: u64,
    pub sums: Shared<Vec<u32>>,
}

impl PriceLevels {
    /// Returns the chunks whose prices have changed by much, in order.
    pub fn catch_up(&mut self, prices: &Prices, rules: &DemandRules) -> Vec<usize> {
        if std::mem::replace(&mut self.version, prices.version) == prices.version {
            return Vec::new();
        }
        let sums = &mut *self.sums;
        let priced_len = prices.page_of.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        sums.resize(sums.len().max(priced_len), 0);
        let chunks = 0..sums.len();
        let has_changed = |&chunk: &usize| {
            let (then, now) = (sums[chunk], prices.sum(chunk));
            let is_large = then.abs_diff(now) > rules.least_price_change.max(then / rules.price_change_divisor);
            sums[chunk] = if is_large { now } else { then };
            is_large
        };
        let changed: Vec<usize> = chunks.filter(has_changed).collect();
        self.changed_version = if changed.is_empty() { self.changed_version } else { prices.version };
        changed
    }
}
