//! Answers the walkers' requests with the least that will do. For each route it takes the first of these:
//!
//! | Answer | If |
//! |---|---|
//! | Go straight | The walkers are few, and have the target [in sight](super::sight) |
//! | A flow field that [reaches them](super::widening) | They can afford one |
//! | The hierarchy, and a small field at its end | |

use super::answer::{Answer, TickLoad};
use super::budget::QueueClass;
use super::needs::Reason;
use super::pass::SchedulerPass;
use super::sight::is_in_sight;
use super::widening::Widening;
use crate::base::grid::TileIndex;
use crate::routing::cover::FieldCover;
use crate::routing::flow_cell::FlowCell;
use crate::routing::flow_field::PublishedField;
use crate::routing::inbox::{RouteRequest, dedup_requests};
use crate::routing::route::Lead;
use crate::routing::window::ChunkWindow;
use crate::rules::DemandRules;

/// Answers all requests, and returns those that need the hierarchy, by route.
pub(super) fn answer_requests(pass: &mut SchedulerPass<'_>, rules: &DemandRules) -> Vec<RouteRequest> {
    let mut requests = std::mem::take(&mut pass.inbox.requests);
    dedup_requests(&mut requests);
    let mut load = TickLoad { backlog_units: pass.scheduler.queues.queue(QueueClass::Urgent).len(), searched_nodes: 0 };
    let mut table_requests = Vec::new();
    for requests in requests.chunk_by(|a, b| a.0 == b.0) {
        let key = requests[0].0;
        let is_wanted = pass.goals.get(key).is_some_and(|route| route.has_movers());
        if is_wanted && (Answer { pass, rules, key, requests, load: &mut load }).give() {
            let route = &mut pass.goals.routes[key];
            route.refocus(&pass.navs[route.nav], requests[0].1);
            pass.scheduler.want_graph(route.nav);
            table_requests.extend(requests);
        }
    }
    table_requests
}

impl Answer<'_, '_> {
    /// Says whether the route needs the hierarchy.
    fn give(mut self) -> bool {
        if self.can_go_straight() {
            self.go_straight();
            return false;
        }
        self.pass.goals.routes[self.key].stop_going_straight();

        let mut cover = self.pass.cover(self.key);
        let has_missed = self.has_missed_for_good(&cover);
        let mut is_too_small = has_missed || !self.starts().all(|from| self.covers(&cover, from));
        if is_too_small || !self.has_begun() || self.route().lead == Lead::Adrift {
            match self.widen(&cover, has_missed) {
                Widening::Later => return false,
                Widening::Refused => {}
                Widening::To(wider) => {
                    self.pass.scheduler.needs.change(self.key, |needs| needs.cover = Some(wider.clone()));
                    (cover, is_too_small) = (wider, false);
                }
            }
        }
        self.queue_field(&cover);
        is_too_small && cover != ChunkWindow::whole(&self.nav().grid).into()
    }

    fn can_go_straight(&self) -> bool {
        let (pass, route) = (&*self.pass, &self.pass.goals[self.key]);
        // One that is held up needs a field, which knows the ways round.
        let is_free = |from| is_in_sight(pass, self.rules, route, from) && !(pass.inputs.is_waiting)(from);
        // Nobody relies on a field that the leader has left behind.
        let is_field_outrun = || route.lead == Lead::Adrift && pass.is_escort(self.rules, route);
        pass.has_few_walkers(route)
            && (route.walkers == 1 || !self.has_begun() || is_field_outrun())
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

    /// Whether a field over `cover` leaves out a walker within it, and making it again would not help.
    fn has_missed_for_good(&mut self, cover: &FieldCover) -> bool {
        let (route, nav) = (self.route(), self.nav());
        let Some(published) = route.flow_field.as_ref().filter(|it| it.cover().holds(&nav.grid, cover)) else {
            return false;
        };
        let is_missed = |&from: &TileIndex| {
            self.covers(cover, from)
                && published.field.flow_cell(from, nav.grid.tile(from)) == FlowCell::NONE
                && route.is_reachable(self.pass.navs, from)
        };
        let is_expected = self.pass.scheduler.queues.state(self.field()).is_expected();
        let Some(missed) = self.starts().find(is_missed).filter(|_| !is_expected) else { return false };
        // While edits keep coming no field is ever current, so a second miss on one tile must count as well.
        let is_sure = published.knows(nav, cover) || self.pass.scheduler.needs.get(self.key).missed == Some(missed);
        if !is_sure {
            self.pass.scheduler.needs.change(self.key, |needs| needs.missed = Some(missed));
        }
        is_sure
    }

    /// Queues the field over `cover`, as urgently as its walkers need it.
    fn queue_field(&mut self, cover: &FieldCover) {
        let (item, route, nav) = (self.field(), self.route(), self.nav());
        let old = route.flow_field.as_ref().map(|published| published.cover());
        let is_within_old = old.as_ref().is_some_and(|old| old.holds(&nav.grid, cover));
        let is_current = |it: &PublishedField| it.versions.target == route.target_version && it.knows(nav, cover);
        if is_within_old && route.flow_field.as_deref().is_some_and(is_current) {
            self.pass.goals.routes[self.key].lead = Lead::Fields;
            return;
        }
        let inside = || self.starts().filter(|&from| self.covers(cover, from));
        // Those who pass through others are not in the occupancy grid, so there is no telling whether they stand.
        let stands = |from| !nav.abilities.collides || (self.pass.inputs.is_waiting)(from);
        let is_small = cover.len() <= self.rules.near_chunks;
        let class = if inside().next().is_none() {
            // A lone walker asks again when it gets near, and so has the prices of that time.
            let is_near = || self.starts().any(|from| route.is_approached_from(&nav.grid, from));
            let is_all_target = cover.window == ChunkWindow::around(&nav.grid, route.target.bounds, 0);
            let can_wait = if route.walkers == 1 { !is_near() } else { is_all_target };
            if can_wait {
                let route = &mut self.pass.goals.routes[self.key];
                route.flow_field.take_if(|_| route.lead != Lead::Fields);
                return;
            }
            QueueClass::Repair
        } else if inside().any(|from| old.as_ref().is_none_or(|old| !self.covers(old, from))) {
            QueueClass::Urgent
        } else if inside().any(stands) {
            if is_small || cover.swath.is_some() { QueueClass::Arrival } else { QueueClass::Repair }
        } else if is_small || !is_within_old || route.lead != Lead::Fields {
            QueueClass::Repair
        } else {
            // They are walking round something small, and a large field is not worth hurrying for that.
            return self.pass.scheduler.needs.give_reason(self.key, Reason::Edit);
        };
        if class == QueueClass::Urgent && !self.pass.scheduler.queues.state(item).is_expected() {
            self.load.backlog_units += cover.len();
        }
        self.pass.scheduler.queues.enqueue(item, class);
    }
}
