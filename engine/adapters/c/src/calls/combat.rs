//! Attacks, hostility, and who fights whom.

use bytemuck::AnyBitPattern;
use throng::{AgentId, Attack, Command, Order, Team};

use crate::failure::{Result, ThrongResult, guard};
use crate::handles::{command, query};
use crate::raw::{In, Out};
use crate::values::{THRONG_NO_ID, ThrongGoal, ThrongSim, ThrongTarget, check_reserved, convert_all};

/// How an agent treats enemies. Distances are in tiles, in a straight line, and at most 32. Damage is the game's.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongAttack {
    /// It turns aside for an enemy that is this near. With 0 it keeps to its way.
    pub radius: u8,
    /// It stops when an enemy is this near. Zero is 1, which is beside it.
    pub range: u8,
    /// An enemy is in range only if it is also in sight.
    pub needs_sight: u8,
    pub reserved: u8,
}

/// An order for one agent to fight, until it is told to go, patrol, stop or hold.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongAttackOrder {
    pub agent: u32,
    /// Where it goes meanwhile, forgetting any waypoints. With `THRONG_GOAL_NONE` it keeps the orders that it has.
    pub goal: ThrongGoal,
    pub attack: ThrongAttack,
}

/// An agent, and the enemy that it has in range and fights.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongEngagement {
    pub agent: u32,
    pub opponent: u32,
}

/// Gives all of these orders, in turn, or none.
#[unsafe(no_mangle)]
pub extern "C" fn throng_attack(target: ThrongTarget, orders: In<ThrongAttackOrder>, count: u32) -> ThrongResult {
    guard(|| {
        let orders = convert_all(orders.items(count, "orders")?, ThrongAttackOrder::order)?;
        command(target, Command::Order(orders)).map(drop)
    })
}

/// Says whether agents of `team` attack those of `other`, which is another team. At first they attack all but their own.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_hostility(target: ThrongTarget, team: u8, other: u8, is_hostile: u8) -> ThrongResult {
    guard(|| command(target, Command::SetHostility(Team::new(team), Team::new(other), is_hostile != 0)).map(drop))
}

/// Tells whether agents of `team` attack those of `other`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_hostility(sim: ThrongSim, team: u8, other: u8, is_hostile: Out<u8>) -> ThrongResult {
    guard(|| {
        let is_hostile = is_hostile.slot("is_hostile")?;
        let read = query(sim, |sim| Ok(sim.combat().is_hostile(Team::new(team), Team::new(other))));
        read.map(|read| is_hostile.set(read.into()))
    })
}

/// Tells which enemy each of these agents has in range and fights, or `THRONG_NO_ID`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_opponents(
    sim: ThrongSim,
    agents: In<u32>,
    count: u32,
    opponents: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (agents, opponents) =
            (agents.items(count, "agents")?.map(AgentId::new), opponents.room(count, "opponents")?);
        let read = query(sim, |sim| convert_all(agents, |agent| Ok(sim.combat().opponent(agent)?)))?;
        opponents.fill(read.into_iter().map(|opponent| opponent.map_or(THRONG_NO_ID, AgentId::get)));
        Ok(())
    })
}

/// Lists each agent that has an opponent, in the order of ids.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_engagements(
    sim: ThrongSim,
    engagements: Out<ThrongEngagement>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let engagements = engagements.list(capacity, count, "engagements")?;
        query(sim, |sim| {
            let pairs = sim.combat().engagements();
            engagements.fill(pairs.map(|(agent, other)| ThrongEngagement { agent: agent.get(), opponent: other.get() }))
        })
    })
}

impl ThrongAttack {
    pub(super) fn attack(self) -> Result<Attack> {
        check_reserved(self.reserved)?;
        let attack = Attack::within(self.radius).range(self.range.max(1));
        Ok(if self.needs_sight != 0 { attack.in_sight() } else { attack })
    }
}

impl ThrongAttackOrder {
    fn order(self) -> Result<(AgentId, Order)> {
        let (goal, attack) = (self.goal.destination_if_any()?, self.attack.attack()?);
        Ok((AgentId::new(self.agent), goal.map_or(Order::Engage(attack), |goal| Order::AttackMove(goal, attack))))
    }
}
