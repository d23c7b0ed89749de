//! Gives agents orders, and changes their properties.

use super::Lifecycle;
use crate::agents::store::AgentFlags;
use crate::routing::GoalKey;
use crate::{AgentId, Destination, Error, Goal, GoalId, Order, Rect, Speed, Status, Team};

impl Lifecycle<'_> {
    pub fn add_goal(&mut self, goal: Goal) -> Result<GoalId, Error> {
        let leader = self.check_goal(&goal)?;
        self.routing.goals.add_handle(goal, leader)
    }

    pub fn set_goal(&mut self, id: GoalId, goal: Goal) -> Result<(), Error> {
        let (key, leader) = (self.routing.goals.handle(id)?, self.check_goal(&goal)?);
        self.routing.goals.replace(key, goal, leader, self.navs);
        Ok(())
    }

    pub fn order(&mut self, orders: &[(AgentId, Order)]) -> Result<(), Error> {
        for (id, order) in orders {
            self.crowd.get(*id)?;
            self.check_order(*id, order)?;
        }
        orders.iter().for_each(|(id, order)| self.obey(*id, order));
        Ok(())
    }

    pub fn set_speed(&mut self, id: AgentId, speed: Speed) -> Result<(), Error> {
        self.crowd.get(id).and(speed.checked())?;
        self.change(id, |record| (record.speed, record.pace) = (speed, speed.0));
        Ok(())
    }

    pub fn set_priority(&mut self, id: AgentId, priority: u8) -> Result<(), Error> {
        self.crowd.get(id)?;
        self.change(id, |record| record.priority = priority);
        Ok(())
    }

    pub fn set_pushing(&mut self, pusher: Team, pushed: Team, may_push: bool) {
        if self.crowd.teams.set(pusher, pushed, may_push) {
            self.crowd.is_mixed = true;
            let changes = self.crowd.obstacles.all(&self.world.grid, pushed);
            self.navs.touch(&changes, |nav| nav.team == Some(pusher));
        }
    }

    /// Refuses an order that [`obey`](Self::obey) could not give.
    pub(super) fn check_order(&self, id: AgentId, order: &Order) -> Result<(), Error> {
        Error::unless(!matches!(order, Order::Patrol(stops) if stops.is_empty()), "a patrol", "one or more waypoints")?;
        order.destinations().iter().try_for_each(|destination| match destination {
            Destination::Shared(handle) => self.routing.goals.handle(*handle).map(drop),
            Destination::Goal(goal) => {
                Error::unless(goal.leader() != Some(id), "the agent to follow", "another than the follower")?;
                self.check_goal(goal).map(drop)
            }
        })
    }

    /// Returns the body of the agent that the goal follows, if it follows one.
    fn check_goal(&self, goal: &Goal) -> Result<Rect, Error> {
        goal.check(&self.world.grid)?;
        let leader = goal.leader().map(|leader| self.crowd.body(leader)).transpose()?;
        Ok(leader.unwrap_or_default())
    }

    pub(super) fn obey(&mut self, id: AgentId, order: &Order) {
        let record = self.crowd.get(id).expect("the agent was checked");
        let goals: smallvec::SmallVec<[GoalKey; 2]> = order.destinations().iter().map(|it| self.resolve(it)).collect();
        let is_under_way = record.goal.is_some() && !record.flags.contains(AgentFlags::REPORTED);
        match order {
            Order::Queue(_) if is_under_way => self.add_stops(id, &goals, false),
            Order::Queue(_) => {
                let is_on = |wish| self.routing.goals[wish].target.contains(record.tile);
                let is_there = || record.flags.contains(AgentFlags::SETTLED) && record.wish.is_some_and(is_on);
                // The next tick would send it on to a goal that was just edited, so that comes first.
                let edited = record.goal.filter(|&goal| self.routing.goals.has_changed(goal) && !is_there());
                self.set_out(id, edited.unwrap_or(goals[0]));
                self.add_stops(id, &goals[..edited.is_some().into()], false);
                if record.status == Status::Paused {
                    self.obey(id, &Order::Pause);
                }
            }
            Order::Go(_) | Order::Patrol(_) => {
                self.forget_stops(id);
                self.add_stops(id, &goals[1..], true);
                // A game that repeats an order in every tick must not keep the agent young.
                if !(is_under_way && record.follows_goal() && record.goal == Some(goals[0])) {
                    self.set_out(id, goals[0]);
                }
                self.change(id, |record| record.pace = record.speed.0);
            }
            Order::Stop | Order::Hold => {
                self.forget_stops(id);
                self.change(id, |record| {
                    record.halt(if *order == Order::Hold { Status::Holding } else { Status::Idle });
                    (record.goal, record.pace) = (None, record.speed.0);
                });
            }
            Order::Pause if record.goal.is_some() => self.change(id, |record| record.halt(Status::Paused)),
            Order::Resume if record.status == Status::Paused => {
                self.change(id, |record| record.status = Status::Moving)
            }
            Order::Pause | Order::Resume => {}
        }
    }

    fn resolve(&mut self, destination: &Destination) -> GoalKey {
        match destination {
            Destination::Shared(handle) => self.routing.goals.handle(*handle),
            Destination::Goal(goal) => self.check_goal(goal).map(|leader| self.routing.goals.intern(goal, leader)),
        }
        .expect("the order was checked")
    }

    pub(super) fn set_out(&mut self, id: AgentId, goal: GoalKey) {
        let tick = self.tick;
        self.change(id, |record| {
            record.halt(Status::Moving);
            record.flags -= AgentFlags::HISTORY;
            (record.goal, record.since, record.pace) = (Some(goal), tick as u32, record.speed.0);
        });
    }
}
