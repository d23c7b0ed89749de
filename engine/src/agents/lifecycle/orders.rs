//! Orders, the waypoints that they queue, and the shared goals that they name.

use smallvec::SmallVec;

use super::Lifecycle;
use super::moving_up::note_departure;
use crate::agents::state::Transition;
use crate::agents::store::{AgentRecord, Steer};
use crate::routing::GoalKey;
use crate::{AgentId, Attack, Destination, Error, Goal, GoalId, Order, Rect, Status};

pub(crate) fn add_goal(life: &mut Lifecycle<'_>, goal: Goal) -> Result<GoalId, Error> {
    let leader = check_goal(life, &goal)?;
    life.routing.goals.add_handle(goal, leader)
}

pub(crate) fn set_goal(life: &mut Lifecycle<'_>, id: GoalId, goal: Goal) -> Result<(), Error> {
    let (key, leader) = (life.routing.goals.handle(id)?, check_goal(life, &goal)?);
    life.routing.goals.replace(key, goal, leader, life.navs);
    Ok(())
}

/// Gives all of these orders, in turn, or none.
pub(crate) fn give_orders(life: &mut Lifecycle<'_>, orders: &[(AgentId, Order)]) -> Result<(), Error> {
    for (id, order) in orders {
        life.crowd.contains(*id).then_some(()).ok_or(Error::UnknownAgent(*id))?;
        check_order(life, *id, order)?;
    }
    orders.iter().for_each(|(id, order)| apply_order(life, *id, order));
    Ok(())
}

/// Refuses an order that [`apply_order`] could not give.
pub(super) fn check_order(life: &Lifecycle<'_>, id: AgentId, order: &Order) -> Result<(), Error> {
    Error::unless(!matches!(order, Order::Patrol(stops) if stops.is_empty()), "a patrol", "one or more waypoints")?;
    order.attack().map_or(Ok(()), |attack| life.check_rules("an attack").and(attack.check()))?;
    order.destinations().iter().try_for_each(|destination| match destination {
        Destination::Shared(handle) => life.routing.goals.handle(*handle).map(drop),
        Destination::Goal(goal) => {
            Error::unless(goal.leader() != Some(id), "the agent to follow", "another than the follower")?;
            check_goal(life, goal).map(drop)
        }
    })
}

/// Returns the body of the agent that the goal follows, if it follows one.
fn check_goal(life: &Lifecycle<'_>, goal: &Goal) -> Result<Rect, Error> {
    goal.check(&life.world.grid)?;
    goal.hunter().map_or(Ok(()), |_| life.check_rules("the nearest enemy as a goal"))?;
    let leader = goal.leader().map(|leader| life.crowd.body(leader)).transpose()?;
    Ok(leader.unwrap_or_default())
}

/// Changes an agent's state and waypoints by an order that was checked.
pub(super) fn apply_order(life: &mut Lifecycle<'_>, id: AgentId, order: &Order) {
    let record = life.record(id);
    let goals: SmallVec<[GoalKey; 2]> = order.destinations().iter().map(|it| goal_key(life, it)).collect();
    let state = record.state();
    let has_yet_to_arrive = state.goal().is_some() && !state.history().has_arrived();
    match order {
        Order::Queue(_) if has_yet_to_arrive => add_waypoints(life, id, &goals, false),
        Order::Queue(_) => {
            match edited_goal(life, &record) {
                Some(edited) => {
                    set_out(life, id, edited);
                    add_waypoints(life, id, &goals, false);
                }
                None => set_out(life, id, goals[0]),
            }
            if record.status() == Status::Paused {
                life.apply(id, Transition::Pause);
            }
        }
        Order::Go(_) | Order::Patrol(_) | Order::AttackMove(..) => {
            clear_waypoints(life, id);
            add_waypoints(life, id, &goals[1..], true);
            // Turns in a contest go by time on the way, which an order repeated in every tick must not reset.
            let fights_on = record.status() == Status::Engaged && order.attack().is_some();
            if !(has_yet_to_arrive && (state.pursues_goal() || fights_on) && state.goal() == Some(goals[0])) {
                set_out(life, id, goals[0]);
            }
            life.change(id, |record| {
                record.pace = record.speed.0;
                set_attack(record, order.attack());
            });
        }
        Order::Stop | Order::Hold => {
            clear_waypoints(life, id);
            life.change(id, |record| {
                record.apply(if *order == Order::Hold { Transition::Hold } else { Transition::Stop });
                record.pace = record.speed.0;
                set_attack(record, None);
            });
        }
        Order::Engage(attack) => life.change(id, |record| record.attack = *attack),
        Order::Pause => life.apply(id, Transition::Pause),
        Order::Resume => life.apply(id, Transition::Resume),
    }
}

/// An agent that goes on fighting keeps its opponent, until the next tick has looked at that.
pub(super) fn set_attack(record: &mut AgentRecord, attack: Option<Attack>) {
    (record.attack, record.steer) = (attack.unwrap_or(Attack::NONE), Steer::BY_ROUTE);
    record.set_opponent(record.opponent().filter(|_| attack.is_some()));
}

/// An agent's goal, if that has changed since the last tick began and the agent does not rest on it as it is now. The
/// next tick would send the agent there, so it comes before a goal that is queued.
fn edited_goal(life: &Lifecycle<'_>, record: &AgentRecord) -> Option<GoalKey> {
    let (goals, routes) = (&life.routing.goals, record.state().routes());
    let is_there =
        || record.flags().is_settled() && routes.is_some_and(|it| goals[it.own].target.contains(record.tile));
    record.goal().filter(|&goal| goals.has_changed(goal) && !is_there())
}

fn goal_key(life: &mut Lifecycle<'_>, destination: &Destination) -> GoalKey {
    match destination {
        Destination::Shared(handle) => life.routing.goals.handle(*handle),
        Destination::Goal(goal) => check_goal(life, goal).map(|leader| life.routing.goals.intern(goal, leader)),
    }
    .expect("the order was checked")
}

fn set_out(life: &mut Lifecycle<'_>, id: AgentId, goal: GoalKey) {
    let (tick, record) = (life.tick, life.record(id));
    if record.goal() != Some(goal) {
        note_departure(life, &record);
    }
    life.change(id, |record| {
        record.apply(Transition::SetOut(goal));
        (record.since, record.pace) = (tick as u32, record.speed.0);
    });
}

fn add_waypoints(life: &mut Lifecycle<'_>, id: AgentId, goals: &[GoalKey], is_loop: bool) {
    if !goals.is_empty() {
        goals.iter().for_each(|&goal| life.routing.goals.retain(goal));
        let waypoints = life.crowd.waypoints.get_or_default(id);
        waypoints.goals.extend(goals);
        waypoints.is_loop |= is_loop;
    }
}

pub(super) fn clear_waypoints(life: &mut Lifecycle<'_>, id: AgentId) {
    let goals = life.crowd.waypoints.remove(&id).into_iter().flat_map(|waypoints| waypoints.goals);
    goals.for_each(|goal| life.routing.goals.release(goal));
}

/// Sends an agent that has `reached` a goal on to its next waypoint, and says whether it had any.
pub(super) fn go_to_next_waypoint(life: &mut Lifecycle<'_>, id: AgentId, reached: GoalKey) -> bool {
    let Some(waypoints) = life.crowd.waypoints.get_mut(&id) else { return false };
    let next = waypoints.goals.pop_front().expect("an empty list of waypoints is removed");
    if waypoints.is_loop {
        add_waypoints(life, id, &[reached], true);
    } else if waypoints.goals.is_empty() {
        clear_waypoints(life, id);
    }
    set_out(life, id, next);
    life.routing.goals.release(next);
    true
}
