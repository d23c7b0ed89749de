//! The calls that change the state.

use throng::{GoalId, Key, Order, Speed, Team};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::arguments::*;
use crate::input::{Goal, NewAgent};
use crate::output::{Member, Tile, list, numbers, to_js};
use crate::simulation::Simulation;

impl Simulation {
    fn order(&mut self, agents: &AgentsArg, order: Order) -> Result<()> {
        Ok(self.live()?.order_all(agents.ids()?.into_iter().map(|agent| (agent, order.clone())))?)
    }
}

#[wasm_bindgen]
impl Simulation {
    /// Makes all of these edits, in turn, or none. Agents and queries see them at once.
    pub fn edit(&mut self, edits: &EditsArg, occupied: Option<OccupiedArg>) -> Result<()> {
        let occupied = or_default(occupied, OccupiedArg::get)?;
        Ok(self.live()?.edit(edits.get()?.into_iter().map(Into::into), occupied.into())?)
    }

    /// Adds a movement class, and gives its id. Class 0 is always there.
    #[wasm_bindgen(js_name = addClass)]
    pub fn add_class(&mut self, description: &ClassArg) -> Result<u16> {
        Ok(self.live()?.add_class(description.get()?.into())?.get())
    }

    /// Adds an agent, and gives its id. Ids count from 0, and are never reused.
    pub fn spawn(&mut self, agent: &NewAgentArg) -> Result<u32> {
        Ok(self.live()?.spawn(agent.get()?.agent()?)?.get())
    }

    /// Adds all of these agents or none.
    #[wasm_bindgen(js_name = spawnAll)]
    pub fn spawn_all(&mut self, agents: &NewAgentsArg) -> Result<Vec<u32>> {
        let agents = agents.get()?.into_iter().map(NewAgent::agent).collect::<Result<Vec<_>>>()?;
        Ok(numbers(self.live()?.spawn_all(agents)?))
    }

    /// Removes all of these agents or none.
    pub fn despawn(&mut self, agents: &AgentsArg) -> Result<()> {
        Ok(self.live()?.despawn_all(agents.ids()?)?)
    }

    /// Moves an agent to another team.
    #[wasm_bindgen(js_name = setTeam)]
    pub fn set_team(&mut self, agent: &AgentArg, team: &TeamArg) -> Result<()> {
        Ok(self.live()?.set_team(agent.id()?, Team::new(team.get()?))?)
    }

    /// Sets an agent's speed, which is at most 1.
    #[wasm_bindgen(js_name = setSpeed)]
    pub fn set_speed(&mut self, agent: &AgentArg, tiles_per_tick: f64) -> Result<()> {
        Ok(self.live()?.set_speed(agent.id()?, Speed::from_tiles_per_tick(tiles_per_tick)?)?)
    }

    /// Sets who goes first in a contest, up to 255.
    #[wasm_bindgen(js_name = setPriority)]
    pub fn set_priority(&mut self, agent: &AgentArg, priority: &PriorityArg) -> Result<()> {
        Ok(self.live()?.set_priority(agent.id()?, priority.get()?)?)
    }

    /// Replaces an agent's keys.
    #[wasm_bindgen(js_name = setKeys)]
    pub fn set_keys(&mut self, agent: &AgentArg, keys: &KeysArg) -> Result<()> {
        Ok(self.live()?.set_keys(agent.id()?, keys.get()?.into_iter().map(Key::new))?)
    }

    /// Moves an agent at once, and tells where to. It keeps its orders.
    #[wasm_bindgen(unchecked_return_type = "Tile")]
    pub fn teleport(&mut self, agent: &AgentArg, to: &TileArg, placement: Option<PlacementArg>) -> Result<JsValue> {
        let placement = or_default(placement, PlacementArg::get)?.into();
        to_js(Tile::from(self.live()?.teleport(agent.id()?, to.get()?, placement)?))
    }

    /// Takes an agent off the board. It keeps its id and its orders.
    pub fn park(&mut self, agent: &AgentArg) -> Result<()> {
        Ok(self.live()?.park(agent.id()?)?)
    }

    /// Puts a parked agent back, and tells where.
    #[wasm_bindgen(unchecked_return_type = "Tile")]
    pub fn place(&mut self, agent: &AgentArg, at: &TileArg, placement: Option<PlacementArg>) -> Result<JsValue> {
        let placement = or_default(placement, PlacementArg::get)?.into();
        to_js(Tile::from(self.live()?.place(agent.id()?, at.get()?, placement)?))
    }

    /// Sends agents to a goal. They forget their waypoints.
    pub fn go(&mut self, agents: &AgentsArg, goal: &GoalArg) -> Result<()> {
        self.order(agents, Order::Go(goal.get()?.destination()?))
    }

    /// Sends agents to a goal after all that they have been given.
    pub fn queue(&mut self, agents: &AgentsArg, goal: &GoalArg) -> Result<()> {
        self.order(agents, Order::Queue(goal.get()?.destination()?))
    }

    /// Makes agents visit these goals in turn, for ever.
    pub fn patrol(&mut self, agents: &AgentsArg, goals: &GoalsArg) -> Result<()> {
        self.order(agents, Order::Patrol(goals.get()?.into_iter().map(Goal::destination).collect::<Result<_>>()?))
    }

    /// Makes agents forget their goals. They still make way.
    pub fn stop(&mut self, agents: &AgentsArg) -> Result<()> {
        self.order(agents, Order::Stop)
    }

    /// Makes agents neither move nor make way.
    pub fn hold(&mut self, agents: &AgentsArg) -> Result<()> {
        self.order(agents, Order::Hold)
    }

    /// Makes agents stand, and keep their orders.
    pub fn pause(&mut self, agents: &AgentsArg) -> Result<()> {
        self.order(agents, Order::Pause)
    }

    /// Lets paused agents go on.
    pub fn resume(&mut self, agents: &AgentsArg) -> Result<()> {
        self.order(agents, Order::Resume)
    }

    /// Makes agents fight, on their way to `goal`, or else whatever they do now.
    pub fn attack(&mut self, agents: &AgentsArg, attack: &AttackArg, goal: Option<GoalArg>) -> Result<()> {
        let (attack, goal) = (attack.get()?.into(), goal.map(|goal| goal.get()?.destination()).transpose()?);
        self.order(agents, goal.map_or(Order::Engage(attack), |goal| Order::AttackMove(goal, attack)))
    }

    /// Sends a group somewhere, each member to a place of its own. Those that are gone or parked are passed over.
    #[wasm_bindgen(js_name = orderGroup, unchecked_return_type = "Member[]")]
    pub fn order_group(&mut self, members: &AgentsArg, to: &TileArg, order: Option<GroupOrderArg>) -> Result<JsValue> {
        let order =
            or_default(order, GroupOrderArg::get)?.apply_to(throng::GroupOrder::new(members.ids()?, to.get()?))?;
        let members = self.live()?.order_group(order)?.into_iter();
        list::<Member>(members.map(|(agent, place)| Member { agent: agent.get(), place: place.into() }))
    }

    /// Adds a goal that can be changed later, and gives the id that agents follow as `{ shared: id }`.
    #[wasm_bindgen(js_name = addGoal)]
    pub fn add_goal(&mut self, goal: &GoalArg) -> Result<u32> {
        Ok(self.live()?.add_goal(goal.get()?.outright()?)?.get())
    }

    /// Changes a shared goal, which redirects all who follow it.
    #[wasm_bindgen(js_name = setGoal)]
    pub fn set_goal(&mut self, id: &IdArg, goal: &GoalArg) -> Result<()> {
        Ok(self.live()?.set_goal(GoalId::new(id.get()?), goal.get()?.outright()?)?)
    }

    /// Gives up a shared goal's id. Those who follow it keep it as it last was.
    #[wasm_bindgen(js_name = removeGoal)]
    pub fn remove_goal(&mut self, id: &IdArg) -> Result<()> {
        Ok(self.live()?.remove_goal(GoalId::new(id.get()?))?)
    }

    /// Says whether one team makes way for another. At first only a team's own agents do.
    #[wasm_bindgen(js_name = setPushing)]
    pub fn set_pushing(&mut self, pusher: &TeamArg, pushed: &TeamArg, may_push: bool) -> Result<()> {
        self.live()?.set_pushing(Team::new(pusher.get()?), Team::new(pushed.get()?), may_push);
        Ok(())
    }

    /// Says whether one team attacks another. At first each attacks all others.
    #[wasm_bindgen(js_name = setHostility)]
    pub fn set_hostility(&mut self, team: &TeamArg, other: &TeamArg, is_hostile: bool) -> Result<()> {
        Ok(self.live()?.set_hostility(Team::new(team.get()?), Team::new(other.get()?), is_hostile)?)
    }

    /// Changes how routes react to crowds.
    #[wasm_bindgen(js_name = setPricing)]
    pub fn set_pricing(&mut self, pricing: &PricingArg) -> Result<()> {
        self.live()?.set_pricing(pricing.get()?.into());
        Ok(())
    }

    /// Changes the cap on a tick's routing work.
    #[wasm_bindgen(js_name = setRouteBudget)]
    pub fn set_route_budget(&mut self, chunks_per_tick: &CountArg) -> Result<()> {
        Ok(self.live()?.set_route_budget(chunks_per_tick.get()?)?)
    }
}
