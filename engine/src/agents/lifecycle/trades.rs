//! Members of a group trade places instead of squeezing past each other.
//!
//! One whose way leads through mates that have settled takes the first one's place, that one takes the next one's, and
//! the last goes on to the vacant place. The whole file then moves up by a step. So the first to arrive never wall off
//! the rest, in whatever order the terrain delivers them. This is the target swapping of Okumura and Défago's TSWAP.
//!
//! Likewise, those who are pushed keep the places that they land on. If each pushed its way back, one push would set
//! off many, and a large group would never come to rest.

use throng_jobs::Executor;

use super::Lifecycle;
use crate::agents::store::{AgentFlags, AgentRecord, Reachability};
use crate::base::grid::TileIndex;
use crate::routing::{ExitPortal, GoalKey, RouteKey};
use crate::{AgentId, Event, Status, Tile};

impl Lifecycle<'_> {
    pub(super) fn trade_places(&mut self, executor: &Executor) {
        if !self.crowd.has_marchers {
            return;
        }
        let clusters = &self.crowd.arena.clusters;
        let by_cluster = executor.map(clusters.len(), |index| {
            let agents = &clusters[index];
            let moving = (0..agents.len).filter(|&lane| agents.status[lane] != Status::Arrived);
            let mut marchers = moving.map(|lane| agents.get(lane)).filter(|record| self.marches(record)).peekable();
            let is_held_up = |it: &AgentRecord| it.route.is_some_and(|route| self.mate_ahead(it, route).is_some());
            let trade =
                |it: AgentRecord| (self.is_ousted(&it) || is_held_up(&it)).then(|| (!self.is_ousted(&it), it.id));
            (marchers.peek().is_some(), marchers.filter_map(trade).collect::<Vec<_>>())
        });
        self.crowd.has_marchers = by_cluster.iter().any(|&(has_marchers, _)| has_marchers);
        let mut traders: Vec<_> = by_cluster.into_iter().flat_map(|(_, traders)| traders).collect();
        traders.sort_unstable();
        for (is_held_up, id) in traders {
            if is_held_up { self.move_up(id) } else { self.cede(id) }
        }
    }

    /// Whether an agent is on its way to a place in a group.
    pub(super) fn marches(&self, record: &AgentRecord) -> bool {
        record.follows_goal() && record.status != Status::Arrived && self.rally(record).is_some()
    }

    /// The destination of the group that an agent has a place in.
    fn rally(&self, record: &AgentRecord) -> Option<Tile> {
        self.routing.goals.goal(record.goal?).rally
    }

    fn place_of(&self, member: &AgentRecord) -> Option<TileIndex> {
        self.world.grid.index_of(self.routing.goals.goal(member.goal?).only_tile()?)
    }

    /// Whether a member was pushed off its place in the last tick.
    fn is_ousted(&self, member: &AgentRecord) -> bool {
        member.moved_at == (self.tick - 1) as u32 && self.place_of(member) == Some(member.previous)
    }

    /// Leaves a member's place to the mate who stands on it and takes that one's, for as long as there is such a mate.
    fn cede(&mut self, id: AgentId) {
        loop {
            let (member, arena) = (self.crowd.get(id).expect("it was just seen"), &self.crowd.arena);
            let place = self.place_of(&member);
            let usurper =
                place.and_then(|place| arena.occupancy.get(place)).map(|slot| arena.get(slot)).filter(|other| {
                    Some(other.tile_index) == place
                        && self.marches(other)
                        && self
                            .place_of(other)
                            .is_some_and(|end| end != other.tile_index && self.may_trade(other, &member, end))
                });
            let Some(usurper) = usurper else { return };
            self.redirect(id, usurper.goal);
            self.redirect(usurper.id, member.goal);
        }
    }

    /// Hands an agent's goal on through the file of settled mates ahead of it.
    fn move_up(&mut self, id: AgentId) {
        let mut last = self.crowd.get(id).expect("it was just seen");
        let (goal, Some(route), Reachability::Open) = (last.goal, last.route, last.way) else { return };
        // Nothing is swept before the next plan, so the goal and its route outlast having no holder.
        while let Some(mate) = self.mate_ahead(&last, route) {
            self.redirect(last.id, mate.goal);
            self.redirect(mate.id, goal);
            last = mate;
        }
    }

    /// The settled mate on the next step of `route` from where `member` stands, unless an equally good step is free.
    fn mate_ahead(&self, member: &AgentRecord, route: RouteKey) -> Option<AgentRecord> {
        let (arena, route) = (&self.crowd.arena, &self.routing.goals[route]);
        let best = self
            .routing
            .look_up(route, ExitPortal::NONE, member.tile_index, member.tile, member.heading)
            .flow_cell
            .best();
        let end = arena.grid.index_of(route.target.bounds.low())?;
        let is_mate = |other: &AgentRecord| {
            other.status == Status::Arrived
                && self.place_of(other) == Some(other.tile_index)
                && other.tile_index != end
                && self.may_trade(member, other, end)
        };
        let mate_on = |anchor: TileIndex| {
            let others = arena.grid.body(anchor, member.size).filter_map(|tile_index| arena.occupancy.get(tile_index));
            others.map(|slot| arena.get(slot)).find(|other| other.id != member.id && is_mate(other))
        };
        let steps = best & self.navs[member.nav].steps(member.tile_index);
        let mut mates = steps.iter().map(|dir| mate_on(arena.grid.step(member.tile_index, dir)));
        let first = mates.next()??;
        mates.all(|mate| mate.is_some()).then_some(first)
    }

    /// Whether `member`, which is bound for `end`, could have `other`'s place, and `other` go on to `end`.
    fn may_trade(&self, member: &AgentRecord, other: &AgentRecord, end: TileIndex) -> bool {
        let suits = |agent: &AgentRecord, place: TileIndex| {
            let nav = &self.navs[agent.nav];
            !agent.flags.contains(AgentFlags::FLIES) && nav.stands(place) && nav.connects(agent.tile_index, place)
        };
        (other.size, self.rally(other)) == (member.size, self.rally(member))
            && self.place_of(other).is_some_and(|place| suits(member, place))
            && suits(other, end)
    }

    /// Gives an agent another place. Its arrival is still reported once.
    fn redirect(&mut self, id: AgentId, goal: Option<GoalKey>) {
        if self.crowd.get(id).is_ok_and(|record| record.is_halted()) {
            self.journal.add(Event::Resumed { agent: id });
        }
        self.change(id, |record| {
            record.halt(Status::Moving);
            record.goal = goal;
        });
    }
}
