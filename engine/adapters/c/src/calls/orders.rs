//! Orders, groups and shared goals.

use bytemuck::AnyBitPattern;
use throng::{AgentId, Command, Goal, GoalId, GroupSpeed, Order, Outcome};

use crate::failure::{Result, ThrongResult, guard};
use crate::handles::command;
use crate::raw::{Choice, In, Out};
use crate::values::{ThrongGoal, ThrongTarget, ThrongTile, convert_all};

/// What an agent is to do.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongOrderKind {
    /// Go to `goal`, and forget any waypoints.
    Go = 0,
    /// Go to `goal` after all that it has been given.
    Queue = 1,
    /// Forget the goal, and make way.
    Stop = 2,
    /// Neither move nor make way.
    Hold = 3,
    /// Stand like an idle agent, and keep the goal and the waypoints.
    Pause = 4,
    /// Go on after a pause.
    Resume = 5,
}

/// An order for one agent.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongOrder {
    pub agent: u32,
    pub kind: Choice<ThrongOrderKind>,
    pub goal: ThrongGoal,
}

/// How fast the members of a group walk.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongGroupSpeed {
    /// Each at its own speed.
    Own = 0,
    /// Each as fast as the slowest.
    Matched = 1,
}

/// Gives all of these orders, in turn, or none.
#[unsafe(no_mangle)]
pub extern "C" fn throng_order(target: ThrongTarget, orders: In<ThrongOrder>, count: u32) -> ThrongResult {
    guard(|| {
        command(target, Command::Order(convert_all(orders.items(count, "orders")?, ThrongOrder::order)?)).map(drop)
    })
}

/// Makes an agent visit these goals in turn, for ever.
#[unsafe(no_mangle)]
pub extern "C" fn throng_patrol(target: ThrongTarget, agent: u32, goals: In<ThrongGoal>, count: u32) -> ThrongResult {
    guard(|| {
        let patrol = Order::Patrol(convert_all(goals.items(count, "goals")?, ThrongGoal::destination)?);
        command(target, Command::Order(vec![(AgentId::new(agent), patrol)])).map(drop)
    })
}

/// Sends each member to a place of its own around `to`, and tells the places.
#[unsafe(no_mangle)]
pub extern "C" fn throng_move_group(
    target: ThrongTarget,
    members: In<u32>,
    count: u32,
    to: ThrongTile,
    speed: Choice<ThrongGroupSpeed>,
    places: Out<ThrongTile>,
) -> ThrongResult {
    guard(|| {
        let (members, places) = (members.items(count, "members")?.map(AgentId::new), places.room(count, "places")?);
        let speed = speed.get()?.into();
        if let Outcome::Places(made) = command(target, Command::MoveGroup(members.collect(), to.into(), speed))? {
            places.fill(made.into_iter().map(ThrongTile::from));
        }
        Ok(())
    })
}

/// Adds a goal that can be changed later, for any number of agents to follow. The tiles are for `THRONG_GOAL_SET`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_add_goal(
    target: ThrongTarget,
    goal: In<ThrongGoal>,
    tiles: In<ThrongTile>,
    tile_count: u32,
    id: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let id = id.slot("id")?;
        if let Outcome::Goal(made) = command(target, Command::AddGoal(shared_goal(goal, tiles, tile_count)?))? {
            id.set(made.get());
        }
        Ok(())
    })
}

/// Changes a shared goal, which redirects all who follow it.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_goal(
    target: ThrongTarget,
    id: u32,
    goal: In<ThrongGoal>,
    tiles: In<ThrongTile>,
    tile_count: u32,
) -> ThrongResult {
    guard(|| command(target, Command::SetGoal(GoalId::new(id), shared_goal(goal, tiles, tile_count)?)).map(drop))
}

/// Gives up a shared goal's id. Those who follow it keep it as it last was.
#[unsafe(no_mangle)]
pub extern "C" fn throng_remove_goal(target: ThrongTarget, id: u32) -> ThrongResult {
    guard(|| command(target, Command::RemoveGoal(GoalId::new(id))).map(drop))
}

fn shared_goal(goal: In<ThrongGoal>, tiles: In<ThrongTile>, tile_count: u32) -> Result<Goal> {
    goal.get("goal")?.goal(Some(tiles.items(tile_count, "tiles")?.collect()))
}

impl From<ThrongGroupSpeed> for GroupSpeed {
    fn from(speed: ThrongGroupSpeed) -> GroupSpeed {
        match speed {
            ThrongGroupSpeed::Own => GroupSpeed::Own,
            ThrongGroupSpeed::Matched => GroupSpeed::Matched,
        }
    }
}

impl ThrongOrder {
    fn order(self) -> Result<(AgentId, Order)> {
        let order = match self.kind.get()? {
            ThrongOrderKind::Go => Order::Go(self.goal.destination()?),
            ThrongOrderKind::Queue => Order::Queue(self.goal.destination()?),
            ThrongOrderKind::Stop => Order::Stop,
            ThrongOrderKind::Hold => Order::Hold,
            ThrongOrderKind::Pause => Order::Pause,
            ThrongOrderKind::Resume => Order::Resume,
        };
        Ok((AgentId::new(self.agent), order))
    }
}
