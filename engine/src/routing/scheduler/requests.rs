//! Answers the walkers' requests with the least that will do. For each route it takes the first of these:
//!
//! | Answer | If |
//! |---|---|
//! | Go straight | The walkers are few, and have the target [in sight](super::sight) |
//! | A flow field over the box around the target and the walkers | They pay for that box, or it is small |
//! | The hierarchy, and a small field at its end | |
//!
//! A box whose field does not reach a walker grows, until it does or costs too much.

use super::budget::QueueClass;
use super::needs::Reason;
use super::pass::SchedulerPass;
use super::queues::WorkItem;
use super::sight::is_in_sight;
use crate::base::grid::TileIndex;
use crate::routing::flow_cell::FlowCell;
use crate::routing::inbox::{RouteRequest, dedup_requests};
use crate::routing::keys::RouteKey;
use crate::routing::route::{FieldKind, Lead};
use crate::routing::window::ChunkWindow;
use crate::rules::DemandRules;

/// Answers all requests, and returns those that need the hierarchy, by route.
pub(super) fn answer_requests(pass: &mut SchedulerPass<'_>, rules: &DemandRules) -> Vec<RouteRequest> {
    let mut requests = std::mem::take(&mut pass.inbox.requests);
    dedup_requests(&mut requests);
    // An estimate, in which each item that was already waiting counts as one unit.
    let mut backlog_units = pass.scheduler.queues.queue(QueueClass::Urgent).len();
    let mut table_requests = Vec::new();
    for requests in requests.chunk_by(|a, b| a.0 == b.0) {
        let key = requests[0].0;
        let is_wanted = pass.goals.get(key).is_some_and(|route| route.has_movers());
        if is_wanted && (Answer { pass, rules, key, requests }).give(&mut backlog_units) {
            pass.scheduler.want_graph(pass.goals[key].nav);
            table_requests.extend(requests);
        }
    }
    table_requests
}

/// The answer to the requests of one route, in the making.
struct Answer<'a, 'pass> {
    pass: &'a mut SchedulerPass<'pass>,
    rules: &'a DemandRules,
    key: RouteKey,
    requests: &'a [RouteRequest],
}

impl<'a> Answer<'a, '_> {
    /// Says whether the route needs the hierarchy.
    fn give(mut self, backlog_units: &mut usize) -> bool {
        if self.can_go_straight() {
            self.go_straight();
            return false;
        }
        let route = &mut self.pass.goals.routes[self.key];
        route.stop_going_straight();
        route.refocus(&self.pass.navs[route.nav], self.requests[0].1);

        let (mut window, mut is_too_small) = (self.pass.window(self.key), false);
        let has_missed = self.has_missed_for_good(window);
        if has_missed || !self.covers_all(window) || !self.has_begun() {
            match self.wider_window(window, has_missed, *backlog_units) {
                Some(wider) => window = wider,
                None => is_too_small = has_missed || !self.covers_all(window),
            }
        }
        self.queue_field(window, backlog_units);
        is_too_small && window != ChunkWindow::whole(&self.pass.navs[self.pass.goals[self.key].nav].grid)
    }

    fn starts(&self) -> impl Iterator<Item = TileIndex> + use<'a> {
        self.requests.iter().map(|&(_, from)| from)
    }

    fn field(&self) -> WorkItem {
        WorkItem::Field(self.key, FieldKind::Flow)
    }

    /// Whether walkers may be relying on a field or a table of this route.
    fn has_begun(&self) -> bool {
        let route = &self.pass.goals[self.key];
        route.flow_field.is_some()
            || route.table.is_some()
            || self.pass.scheduler.queues.state(self.field()).is_expected()
    }

    fn covers(&self, window: ChunkWindow, from: TileIndex) -> bool {
        window.index(self.pass.navs[self.pass.goals[self.key].nav].grid.tile(from)).is_some()
    }

    fn covers_all(&self, window: ChunkWindow) -> bool {
        self.starts().all(|from| self.covers(window, from))
    }

    fn can_go_straight(&self) -> bool {
        let (pass, route) = (&*self.pass, &self.pass.goals[self.key]);
        // One that is held up needs a field, which knows the ways round.
        let is_free = |from| is_in_sight(pass, self.rules, route, from) && !(pass.inputs.is_waiting)(from);
        pass.has_few_walkers(route)
            && (route.walkers == 1 || !self.has_begun())
            && !pass.scheduler.queues.state(self.field()).is_pending
            && self.starts().all(is_free)
    }

    fn go_straight(&mut self) {
        self.pass.scheduler.queues.cancel(self.field());
        self.pass.scheduler.needs.change(self.key, |needs| *needs = Default::default());
        let route = &mut self.pass.goals.routes[self.key];
        (route.lead, route.flow_field) = (Lead::Straight, None);
        self.pass.hierarchy.tables.release(route.table.take());
    }

    /// Whether a field over `window` leaves out a walker within it, and making it again would not help.
    fn has_missed_for_good(&mut self, window: ChunkWindow) -> bool {
        let (route, navs) = (&self.pass.goals[self.key], self.pass.navs);
        let Some(published) = route.flow_field.as_ref().filter(|it| it.field.window == window) else { return false };
        let is_missed = |&from: &TileIndex| {
            self.covers(window, from)
                && published.field.flow_cell(from, navs[route.nav].grid.tile(from)) == FlowCell::NONE
                && route.is_reachable(navs, from)
        };
        let is_expected = self.pass.scheduler.queues.state(self.field()).is_expected();
        let Some(missed) = self.starts().find(is_missed).filter(|_| !is_expected) else { return false };
        // While edits keep coming no field is ever current, so a second miss on one tile must count as well.
        let is_current = published.versions.nav == navs[route.nav].version;
        let needs = &mut self.pass.scheduler.needs;
        let is_sure = is_current || needs.get(self.key).missed == Some(missed);
        if !is_sure {
            needs.change(self.key, |needs| needs.missed = Some(missed));
        }
        is_sure
    }

    /// Chooses a window that holds the walkers who have asked, in the place of `old`, if they can afford one.
    fn wider_window(&mut self, old: ChunkWindow, has_missed: bool, backlog_units: usize) -> Option<ChunkWindow> {
        let (pass, rules, route) = (&*self.pass, self.rules, &self.pass.goals[self.key]);
        let nav = &pass.navs[route.nav];
        let (grid, target) = (&nav.grid, route.target.bounds);
        let area = self.starts().fold(target, |area, from| area.including(grid.tile(from)));
        let span = self.starts().map(|from| target.steps_from(grid.tile(from))).max()?;
        let mut window = ChunkWindow::around(grid, area.widened(rules.margin_tiles + span / rules.margin_divisor), 0);
        if has_missed {
            window = window.joined(ChunkWindow::around(grid, old.area(), old.side().div_ceil(2)));
        } else if old.holds(window) {
            return None;
        } else if route.walkers > 1 && self.has_begun() {
            window = window.joined(old);
        }

        let (paid_for, share) = (pass.chunks_paid_for(rules, route), pass.memory_share(route));
        // A link may be a short cut from anywhere.
        let is_whole_better = 2 * window.len() >= grid.chunk_count() || !nav.links.is_empty();
        if is_whole_better && grid.chunk_count() <= paid_for.min(share) {
            window = ChunkWindow::whole(grid);
        }
        // Many who set out at once are better off sharing the hierarchy, unless their targets move.
        let is_busy = backlog_units > pass.budgets.units(QueueClass::Repair) as usize;
        // The stairs to another layer are seldom within a small box.
        let is_near = window.size[2] == 1 || has_missed;
        let has_allowance = is_near && (!is_busy || pass.is_chase(route));
        let affordable = share.min(if has_allowance { paid_for.max(rules.near_chunks) } else { paid_for });
        (window.len() <= affordable).then(|| {
            self.pass.scheduler.needs.change(self.key, |needs| needs.window = Some(window));
            window
        })
    }

    /// Queues the field over `window`, as urgently as its walkers need it.
    fn queue_field(&mut self, window: ChunkWindow, backlog_units: &mut usize) {
        let (item, route) = (self.field(), &self.pass.goals[self.key]);
        let nav = &self.pass.navs[route.nav];
        let old = route.flow_field.as_ref().map(|published| published.field.window);
        if old == Some(window) && route.is_flow_field_current(nav) {
            return;
        }
        let inside = || self.starts().filter(|&from| self.covers(window, from));
        // Those who pass through others are not in the occupancy grid, so there is no telling whether they stand.
        let stands = |from| !nav.abilities.collides || (self.pass.inputs.is_waiting)(from);
        let is_small = window.len() <= self.rules.near_chunks;
        let class = if inside().next().is_none() {
            // The field can wait until a walker gets there if it is all target, or if many lone walkers have set out.
            let is_busy = self.pass.scheduler.queues.queue(QueueClass::Repair).len() >= self.rules.fields_made_ahead;
            if window == ChunkWindow::around(&nav.grid, route.target.bounds, 0) || (is_busy && route.walkers == 1) {
                let route = &mut self.pass.goals.routes[self.key];
                route.flow_field.take_if(|_| route.lead != Lead::Fields);
                return;
            }
            QueueClass::Repair
        } else if inside().any(|from| old.is_none_or(|old| !self.covers(old, from))) {
            QueueClass::Urgent
        } else if inside().any(stands) {
            if is_small { QueueClass::Arrival } else { QueueClass::Repair }
        } else if is_small || old != Some(window) || route.lead != Lead::Fields {
            QueueClass::Repair
        } else {
            // They are walking round something small, and a large field is not worth hurrying for that.
            return self.pass.scheduler.needs.give_reason(self.key, Reason::Edit);
        };
        if class == QueueClass::Urgent && !self.pass.scheduler.queues.state(item).is_expected() {
            *backlog_units += window.len();
        }
        self.pass.scheduler.queues.enqueue(item, class);
    }
}
