//! Agents, their goals and their orders.

use super::Simulation;
use super::command::apply;
use crate::{
    Agent, AgentId, Class, ClassId, Command, Error, Goal, GoalId, GroupOrder, GroupSpeed, Key, Order, Placement, Rect,
    Speed, Status, Team, Tile,
};

/// # Changing agents
impl Simulation {
    /// Adds a movement class.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a size or a cost out of range, or [`Error::TooMany`] after 65,535 classes.
    pub fn add_class(&mut self, class: Class) -> Result<ClassId, Error> {
        apply!(self, Command::AddClass(class) => Class)
    }

    /// Adds an agent.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], [`Error::Impassable`] or [`Error::Occupied`] if the agent cannot stand there, or
    /// [`Error::NoRoom`] if no tile near it is free. [`Error::UnknownClass`], [`Error::TooMany`], or as for
    /// [`order`](Self::order).
    pub fn spawn(&mut self, agent: Agent) -> Result<AgentId, Error> {
        self.spawn_all([agent]).map(|ids| ids[0])
    }

    /// Adds all of these agents or none, and returns their ids in the same order.
    ///
    /// # Errors
    /// As for [`spawn`](Self::spawn).
    pub fn spawn_all(&mut self, agents: impl IntoIterator<Item = Agent>) -> Result<Vec<AgentId>, Error> {
        apply!(self, Command::Spawn(agents.into_iter().collect()) => Agents)
    }

    /// Removes an agent. Its tile is free at once, and its id is never used again.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn despawn(&mut self, agent: AgentId) -> Result<(), Error> {
        self.despawn_all([agent])
    }

    /// Removes all of these agents or none.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`], or [`Error::RepeatedAgent`] if one is named twice.
    pub fn despawn_all(&mut self, agents: impl IntoIterator<Item = AgentId>) -> Result<(), Error> {
        self.apply(Command::Despawn(agents.into_iter().collect())).map(drop)
    }

    /// Gives an agent an [`Order`], or sends it to a [`Goal`] or a [`GoalId`]. A parked one obeys once it is placed.
    ///
    /// Sending an agent to where it is already going changes nothing but its waypoints. Once it has arrived, the same
    /// order is a new one, and its arrival is reported again.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] or [`Error::UnknownGoal`], [`Error::Invalid`] for an empty patrol or an agent that would
    /// follow itself, or as for [`add_goal`](Self::add_goal).
    pub fn order(&mut self, agent: AgentId, order: impl Into<Order>) -> Result<(), Error> {
        self.order_all([(agent, order)])
    }

    /// Gives all of these orders, in turn, or none.
    ///
    /// ```
    /// # use throng::{Agent, Goal, Simulation};
    /// # let mut sim = Simulation::builder(64, 64).build()?;
    /// let squad = sim.spawn_all(vec![Agent::near((5, 5)); 12])?;
    /// let camp = sim.add_goal(Goal::tile((50, 40)))?;
    /// sim.order_all(squad.iter().map(|&agent| (agent, camp)))?;
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`order`](Self::order).
    pub fn order_all(&mut self, orders: impl IntoIterator<Item = (AgentId, impl Into<Order>)>) -> Result<(), Error> {
        self.apply(Command::Order(orders.into_iter().map(|(agent, order)| (agent, order.into())).collect())).map(drop)
    }

    /// Sends a group somewhere in a formation, and returns its members with their places, in the order of ids.
    ///
    /// Members that were despawned or parked since the player selected them are passed over, and so are repeats. A slot that
    /// is in a wall, or taken by somebody who stands still, gives way to the nearest free tile. Members of one class,
    /// team and set of keys trade slots where they would have to pass each other. All else is as for
    /// [`move_group`](Self::move_group).
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] for an id that was never given out, [`Error::OutOfBounds`], [`Error::NoRoom`] if the group does
    /// not fit, or [`Error::Invalid`] for a value out of range, too few slots, or [`Rules::V1`](crate::Rules::V1).
    #[doc(alias = "formation")]
    pub fn order_group(&mut self, order: GroupOrder) -> Result<Vec<(AgentId, Tile)>, Error> {
        apply!(self, Command::OrderGroup(order) => Members)
    }

    /// Sends each member to a place of its own around `to`, and returns the places in the same order.
    ///
    /// The places are as compact as the terrain allows, and leave out the tiles of others who stand still. Members
    /// keep their arrangement. Those who cannot get to `to` gather as near as they can, but clear of any gap that is too
    /// narrow for them.
    /// A late-comer trades places with mates of its size who have settled in its way, and each reports one arrival.
    /// Among many large bodies, one that cannot get to its place takes the tile that it has got to instead.
    ///
    /// ```
    /// # use throng::{Agent, GroupSpeed, Simulation};
    /// # let mut sim = Simulation::builder(64, 64).build()?;
    /// let squad = sim.spawn_all(vec![Agent::near((5, 5)); 12])?;
    /// let places = sim.move_group(squad, (50, 40), GroupSpeed::Matched)?;
    /// assert_eq!(places.len(), 12);
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownAgent`], [`Error::Parked`] or [`Error::RepeatedAgent`] for a member, [`Error::OutOfBounds`], or
    /// [`Error::NoRoom`] if the group does not fit.
    pub fn move_group(
        &mut self,
        members: impl IntoIterator<Item = AgentId>,
        to: impl Into<Tile>,
        speed: GroupSpeed,
    ) -> Result<Vec<Tile>, Error> {
        apply!(self, Command::MoveGroup(members.into_iter().collect(), to.into(), speed) => Places)
    }

    /// Adds a goal that can be changed later, for any number of agents to follow.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] for a tile outside the world, [`Error::UnknownAgent`] or [`Error::Parked`] for an agent
    /// to follow that is not on the board, or [`Error::Invalid`] for an empty set or a range of 0 around an agent.
    pub fn add_goal(&mut self, goal: Goal) -> Result<GoalId, Error> {
        apply!(self, Command::AddGoal(goal) => Goal)
    }

    /// Changes a shared goal, in every tick if need be. All who follow it are redirected, even those who had arrived.
    /// Setting it to what it is does nothing.
    ///
    /// # Errors
    /// [`Error::UnknownGoal`], or as for [`add_goal`](Self::add_goal).
    pub fn set_goal(&mut self, id: GoalId, goal: Goal) -> Result<(), Error> {
        self.apply(Command::SetGoal(id, goal)).map(drop)
    }

    /// Gives up a shared goal's handle. Those who follow it keep it as it last was.
    ///
    /// # Errors
    /// [`Error::UnknownGoal`] if the goal does not exist.
    pub fn remove_goal(&mut self, id: GoalId) -> Result<(), Error> {
        self.apply(Command::RemoveGoal(id)).map(drop)
    }

    /// Moves an agent at once, and returns where to. It keeps its orders.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] or [`Error::Parked`]. [`Error::OutOfBounds`], [`Error::Impassable`] or
    /// [`Error::Occupied`] if the agent cannot stand there, or [`Error::NoRoom`] if no tile near it is free.
    pub fn teleport(&mut self, agent: AgentId, tile: impl Into<Tile>, placement: Placement) -> Result<Tile, Error> {
        apply!(self, Command::Teleport(agent, tile.into(), placement) => Tile)
    }

    /// Takes an agent off the board, into a building or a vehicle. It keeps its id and its orders.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist, or [`Error::Parked`] if it is off the board.
    #[doc(alias = "garrison")]
    pub fn park(&mut self, agent: AgentId) -> Result<(), Error> {
        self.apply(Command::Park(agent)).map(drop)
    }

    /// Puts a parked agent back, and returns where.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] or [`Error::NotParked`]. [`Error::OutOfBounds`], [`Error::Impassable`] or
    /// [`Error::Occupied`] if the agent cannot stand there, or [`Error::NoRoom`] if no tile near it is free.
    pub fn place(&mut self, agent: AgentId, tile: impl Into<Tile>, placement: Placement) -> Result<Tile, Error> {
        apply!(self, Command::Place(agent, tile.into(), placement) => Tile)
    }

    /// Replaces an agent's keys. If it stands in a door that it can then not open, it is evicted.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`], [`Error::NoRoom`] if it cannot be evicted, or as for [`set_team`](Self::set_team).
    pub fn set_keys(&mut self, agent: AgentId, keys: impl IntoIterator<Item = Key>) -> Result<(), Error> {
        self.apply(Command::SetKeys(agent, keys.into_iter().collect())).map(drop)
    }

    /// Moves an agent to another team.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`], or [`Error::TooMany`] after 16,383 combinations of class, keys and team.
    pub fn set_team(&mut self, agent: AgentId, team: Team) -> Result<(), Error> {
        self.apply(Command::SetTeam(agent, team)).map(drop)
    }

    /// Sets an agent's speed, from its next step on.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn set_speed(&mut self, agent: AgentId, speed: Speed) -> Result<(), Error> {
        self.apply(Command::SetSpeed(agent, speed)).map(drop)
    }

    /// Sets an agent's [priority](Agent::priority).
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn set_priority(&mut self, agent: AgentId, priority: u8) -> Result<(), Error> {
        self.apply(Command::SetPriority(agent, priority)).map(drop)
    }

    /// Says whether agents of `team` attack those of `other`. At first they attack all but their own.
    ///
    /// # Errors
    /// If the two are one team, or under [`Rules::V1`](crate::Rules::V1).
    pub fn set_hostility(&mut self, team: Team, other: Team, is_hostile: bool) -> Result<(), Error> {
        self.apply(Command::SetHostility(team, other, is_hostile)).map(drop)
    }

    /// Says whether agents of team `pushed` make way for those of team `pusher`. At first only a team's own do.
    pub fn set_pushing(&mut self, pusher: Team, pushed: Team, may_push: bool) {
        self.apply(Command::SetPushing(pusher, pushed, may_push)).expect("all teams exist");
    }
}

/// # Reading agents
impl Simulation {
    /// How many agents there are, parked ones included.
    pub fn agent_count(&self) -> usize {
        self.state.crowd.arena.len() + self.state.crowd.parked.len()
    }

    /// Whether an agent has been spawned and not despawned.
    pub fn contains(&self, agent: AgentId) -> bool {
        self.state.crowd.contains(agent)
    }

    /// What an agent is doing.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn status(&self, agent: AgentId) -> Result<Status, Error> {
        self.state.crowd.status(agent)
    }

    /// The tile that an agent holds, which it does from the start of a step there.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist, or [`Error::Parked`] if it is off the board.
    #[doc(alias = "tile")]
    pub fn position(&self, agent: AgentId) -> Result<Tile, Error> {
        self.state.crowd.on_board(agent).map(|record| record.tile)
    }

    /// All the tiles that an agent covers.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist, or [`Error::Parked`] if it is off the board.
    pub fn body(&self, agent: AgentId) -> Result<Rect, Error> {
        self.state.crowd.body(agent)
    }

    /// An agent's present goal, if it has one.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn goal(&self, agent: AgentId) -> Result<Option<&Goal>, Error> {
        self.state.crowd.get(agent).map(|record| record.goal().map(|goal| self.state.routing.goals.goal(goal)))
    }

    /// An agent's team.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn team(&self, agent: AgentId) -> Result<Team, Error> {
        self.state.crowd.get(agent).map(|record| record.team)
    }

    /// An agent's class.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn class(&self, agent: AgentId) -> Result<ClassId, Error> {
        self.state.crowd.get(agent).map(|record| self.state.navs.profile(record.nav).class)
    }

    /// An agent's keys, in order.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn keys(&self, agent: AgentId) -> Result<&[Key], Error> {
        self.state.crowd.get(agent).map(|record| self.state.navs.profile(record.nav).keys())
    }

    /// An agent's own speed.
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn speed(&self, agent: AgentId) -> Result<Speed, Error> {
        self.state.crowd.get(agent).map(|record| record.speed)
    }

    /// An agent's [priority](Agent::priority).
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] if the agent does not exist.
    pub fn priority(&self, agent: AgentId) -> Result<u8, Error> {
        self.state.crowd.get(agent).map(|record| record.priority)
    }

    /// Whose body covers a tile. Agents that do not collide cover none.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn agent_at(&self, tile: impl Into<Tile>) -> Result<Option<AgentId>, Error> {
        self.state.world.grid.checked_index(tile).map(|tile_index| self.state.crowd.arena.occupant(tile_index))
    }
}
