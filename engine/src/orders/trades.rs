//! Members of a group trade places instead of squeezing past each other.
//!
//! One whose way leads through mates that have settled takes the first one's place, that one takes the next one's, and
//! the last goes on to the vacant place. The whole file then moves up by a step. So the first to arrive never wall off
//! the rest, in whatever order the terrain delivers them. This is the target swapping of Okumura and Défago's TSWAP.

use throng_jobs::Executor;

use super::Roster;
use crate::direction::set_bits;
use crate::grid::Spot;
use crate::routing::{GoalKey, RouteKey};
use crate::spatial::{Record, Traits, Way};
use crate::{AgentId, Status, Tile};

impl Roster<'_> {
    pub(super) fn trade_places(&mut self, executor: &Executor) {
        if !self.crowd.has_marchers {
            return;
        }
        let clusters = &self.crowd.arena.clusters;
        let by_cluster = executor.map(clusters.len(), |index| {
            let walkers = set_bits(clusters[index].walkers).map(|lane| clusters[index].get(lane));
            let mut marchers = walkers.filter(|record| self.rally(record).is_some()).peekable();
            let has_marchers = marchers.peek().is_some();
            let is_held_up = |it: &Record| it.route.is_some_and(|route| self.mate_ahead(it, route).is_some());
            (has_marchers, marchers.filter(is_held_up).map(|record| record.id).collect::<Vec<_>>())
        });
        self.crowd.has_marchers = by_cluster.iter().any(|&(has_marchers, _)| has_marchers);
        let mut held_up: Vec<AgentId> = by_cluster.into_iter().flat_map(|(_, ids)| ids).collect();
        held_up.sort_unstable();
        held_up.into_iter().for_each(|id| self.move_up(id));
    }

    /// The destination of the group that an agent has a place in.
    pub(super) fn rally(&self, record: &Record) -> Option<Tile> {
        self.routing.goals.goal(record.goal?).rally
    }

    /// Hands an agent's goal on through the file of settled mates ahead of it.
    fn move_up(&mut self, id: AgentId) {
        let mut last = self.crowd.get(id).expect("it was just seen");
        let (Some(goal), Some(route), Way::Open) = (last.goal, last.route, last.way) else { return };
        // Nothing is swept before the next plan, so the goal and its route outlast having no holder.
        while let Some(mate) = self.mate_ahead(&last, route) {
            self.redirect(last.id, mate.goal.expect("it has a place"));
            self.redirect(mate.id, goal);
            last = mate;
        }
    }

    /// The settled mate on the next step of `route` from where `member` stands, unless an equally good step is free.
    fn mate_ahead(&self, member: &Record, route: RouteKey) -> Option<Record> {
        let (arena, route) = (&self.crowd.arena, &self.routing.goals[route]);
        let best = self.routing.lead(route, member.spot, member.tile, member.heading).hint.best();
        let (own, end) = (&self.navs[member.nav], route.target.bounds.low());
        let is_mate = |other: &Record| {
            let theirs = &self.navs[other.nav];
            let suits_both = || {
                let goes_on = |end: Spot| theirs.connects(other.spot, end) && theirs.stands(end);
                own.connects(member.spot, other.spot)
                    && own.stands(other.spot)
                    && arena.grid.spot(end).is_some_and(goes_on)
            };
            other.status == Status::Arrived
                && (other.size, self.rally(other)) == (member.size, self.rally(member))
                && other.route.is_some_and(|route| self.routing.goals[route].target.contains(other.tile))
                && other.tile != end
                && suits_both()
        };
        let mate_on = |anchor: Spot| {
            let others = arena.grid.body(anchor, member.size).filter_map(|spot| arena.board.get(spot));
            others.map(|slot| arena.get(slot)).find(|other| other.id != member.id && is_mate(other))
        };
        let mut mates = (best & own.steps(member.spot)).iter().map(|dir| mate_on(arena.grid.step(member.spot, dir)));
        let first = mates.next()??;
        (!member.traits.contains(Traits::FLIES) && mates.all(|mate| mate.is_some())).then_some(first)
    }

    /// Gives an agent another place. Its arrival is still reported once.
    fn redirect(&mut self, id: AgentId, goal: GoalKey) {
        self.change(id, |record| {
            record.halt(Status::Moving);
            record.goal = Some(goal);
        });
    }
}
