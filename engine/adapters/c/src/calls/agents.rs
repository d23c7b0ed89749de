//! Adds, changes and reads agents.

use bytemuck::Zeroable;
use throng::{AgentId, Command, Key, Outcome, Simulation, Team};

use crate::failure::{Result, ThrongResult, guard};
use crate::handles::{command, query};
use crate::raw::{Choice, In, Out};
use crate::values::{THRONG_NO_ID, ThrongAgent, ThrongGoal, ThrongPlacement, ThrongSim, ThrongSpeed, ThrongStatus};
use crate::values::{ThrongTarget, ThrongTile, convert_all};

/// An agent as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAgentState {
    /// The tile that it holds, which it does from the start of a step there. Zero while it is parked.
    pub tile: ThrongTile,
    pub status: ThrongStatus,
    /// Its present goal. A shared one is spelled out.
    pub goal: ThrongGoal,
    pub tiles_per_tick: f32,
    pub class_id: u16,
    pub team: u8,
    /// The side of its body. Zero while it is parked.
    pub size: u8,
    pub priority: u8,
    pub reserved: [u8; 7],
}

/// Adds all of these agents or none. Ids count from 0, and are never reused.
#[unsafe(no_mangle)]
pub extern "C" fn throng_spawn(
    target: ThrongTarget,
    agents: In<ThrongAgent>,
    count: u32,
    ids: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (agents, ids) = (convert_all(agents.items(count, "agents")?, ThrongAgent::agent)?, ids.room(count, "ids")?);
        if let Outcome::Agents(made) = command(target, Command::Spawn(agents))? {
            ids.fill(made.into_iter().map(AgentId::get));
        }
        Ok(())
    })
}

/// Removes all of these agents or none. Their tiles are free at once.
#[unsafe(no_mangle)]
pub extern "C" fn throng_despawn(target: ThrongTarget, agents: In<u32>, count: u32) -> ThrongResult {
    guard(|| command(target, Command::Despawn(agents.items(count, "agents")?.map(AgentId::new).collect())).map(drop))
}

/// Moves an agent at once. It keeps its orders.
#[unsafe(no_mangle)]
pub extern "C" fn throng_teleport(
    target: ThrongTarget,
    agent: u32,
    to: ThrongTile,
    placement: Choice<ThrongPlacement>,
) -> ThrongResult {
    guard(|| command(target, Command::Teleport(AgentId::new(agent), to.into(), placement.get()?.on_board()?)).map(drop))
}

/// Takes an agent off the board. It keeps its id and its orders.
#[unsafe(no_mangle)]
pub extern "C" fn throng_park(target: ThrongTarget, agent: u32) -> ThrongResult {
    guard(|| command(target, Command::Park(AgentId::new(agent))).map(drop))
}

/// Puts a parked agent back.
#[unsafe(no_mangle)]
pub extern "C" fn throng_place(
    target: ThrongTarget,
    agent: u32,
    at: ThrongTile,
    placement: Choice<ThrongPlacement>,
) -> ThrongResult {
    guard(|| command(target, Command::Place(AgentId::new(agent), at.into(), placement.get()?.on_board()?)).map(drop))
}

/// Replaces an agent's keys. If it stands in a door that it can then not open, it is evicted.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_keys(target: ThrongTarget, agent: u32, keys: In<u32>, count: u32) -> ThrongResult {
    guard(|| {
        let keys = keys.items(count, "keys")?.map(Key::new).collect();
        command(target, Command::SetKeys(AgentId::new(agent), keys)).map(drop)
    })
}

/// Moves an agent to another team.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_team(target: ThrongTarget, agent: u32, team: u8) -> ThrongResult {
    guard(|| command(target, Command::SetTeam(AgentId::new(agent), Team::new(team))).map(drop))
}

/// Sets an agent's speed, from its next step on.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_speed(target: ThrongTarget, agent: u32, speed: ThrongSpeed) -> ThrongResult {
    guard(|| command(target, Command::SetSpeed(AgentId::new(agent), speed.speed()?)).map(drop))
}

/// Sets who goes first in a contest. A level is worth 256 ticks of waiting.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_priority(target: ThrongTarget, agent: u32, priority: u8) -> ThrongResult {
    guard(|| command(target, Command::SetPriority(AgentId::new(agent), priority)).map(drop))
}

/// Says whether the team `pushed` makes way for the team `pusher`. At first only a team's own agents do.
#[unsafe(no_mangle)]
pub extern "C" fn throng_set_pushing(target: ThrongTarget, pusher: u8, pushed: u8, may_push: u8) -> ThrongResult {
    guard(|| command(target, Command::SetPushing(Team::new(pusher), Team::new(pushed), may_push != 0)).map(drop))
}

/// Lists the ids of all agents, parked ones included, in order.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_agents(sim: ThrongSim, ids: Out<u32>, capacity: u32, count: Out<u32>) -> ThrongResult {
    guard(|| query(sim, |sim| ids.list(capacity, count, "ids")?.fill(sim.agent_ids().into_iter().map(AgentId::get))))
}

/// Reads each of these agents.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_agents(
    sim: ThrongSim,
    agents: In<u32>,
    count: u32,
    states: Out<ThrongAgentState>,
) -> ThrongResult {
    guard(|| {
        let (agents, states) = (agents.items(count, "agents")?, states.room(count, "states")?);
        query(sim, |sim| convert_all(agents, |agent| state(sim, AgentId::new(agent)))).map(|read| states.fill(read))
    })
}

/// Lists an agent's keys, in order.
#[unsafe(no_mangle)]
pub extern "C" fn throng_list_keys(
    sim: ThrongSim,
    agent: u32,
    keys: Out<u32>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let keys = keys.list(capacity, count, "keys")?;
        query(sim, |sim| keys.fill(sim.keys(AgentId::new(agent))?.iter().copied().map(Key::get)))
    })
}

/// Tells whose body covers each of these tiles, or `THRONG_NO_ID`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_occupants(
    sim: ThrongSim,
    tiles: In<ThrongTile>,
    count: u32,
    agents: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (tiles, agents) = (tiles.items(count, "tiles")?, agents.room(count, "agents")?);
        let read = query(sim, |sim| convert_all(tiles, |it| Ok(sim.agent_at(it)?.map_or(THRONG_NO_ID, AgentId::get))));
        read.map(|read| agents.fill(read))
    })
}

fn state(sim: &Simulation, agent: AgentId) -> Result<ThrongAgentState> {
    let body = sim.body(agent).ok();
    Ok(ThrongAgentState {
        tile: body.map_or(ThrongTile::default(), |body| body.low().into()),
        status: sim.status(agent)?.into(),
        goal: sim.goal(agent)?.map_or(Zeroable::zeroed(), ThrongGoal::from),
        tiles_per_tick: sim.speed(agent)?.tiles_per_tick() as f32,
        class_id: sim.class(agent)?.get(),
        team: sim.team(agent)?.get(),
        priority: sim.priority(agent)?,
        reserved: [0; _],
        size: body.map_or(0, |body| (body.high().x - body.low().x + 1) as u8),
    })
}
