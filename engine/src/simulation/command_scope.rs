//! What a command would touch, so that a game can check a peer's packet before it applies any of it.

use super::Command;
use crate::AgentId;

bitflags::bitflags! {
    /// Sorts of [`Command`], by what a game might let a player do. Later releases may add commands to these, or add sorts.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct CommandKinds: u32 {
        /// Orders, for one agent or a group.
        const ORDERS = 1;
        /// Spawning and despawning agents.
        const SPAWNING = 1 << 1;
        /// Teleporting, parking and placing agents.
        const PLACING = 1 << 2;
        /// An agent's keys, team, speed or priority.
        const PROPERTIES = 1 << 3;
        /// Shared goals, which redirect all who follow them.
        const GOALS = 1 << 4;
        /// Edits of the world.
        const EDITS = 1 << 5;
        /// Classes, pushing, hostility, prices and the route budget.
        const SETTINGS = 1 << 6;
        /// Entities and their tiers.
        const ENTITIES = 1 << 7;
        /// A game's columns.
        const COLUMNS = 1 << 8;
    }
}

impl Command {
    /// Its sort.
    ///
    /// ```
    /// # use throng::{Agent, Command, CommandKinds, Order, Simulation, Team};
    /// # let mut sim = Simulation::builder(8, 8).build()?;
    /// # let (player, unit) = (Team::new(1), sim.spawn(Agent::at((0, 0)).team(Team::new(1)))?);
    /// # let command = Command::Order(vec![(unit, Order::Stop)]);
    /// // A unit that has died meanwhile is nobody else's.
    /// let is_allowed = command.kind() == CommandKinds::ORDERS
    ///     && command.agents().all(|agent| sim.team(agent).ok().is_none_or(|team| team == player));
    /// assert!(is_allowed);
    /// # Ok::<(), throng::Error>(())
    /// ```
    pub fn kind(&self) -> CommandKinds {
        use Command::*;
        match self {
            Order(_) | MoveGroup(..) | OrderGroup(_) => CommandKinds::ORDERS,
            Spawn(_) | Despawn(_) => CommandKinds::SPAWNING,
            Teleport(..) | Park(_) | Place(..) => CommandKinds::PLACING,
            SetKeys(..) | SetTeam(..) | SetSpeed(..) | SetPriority(..) => CommandKinds::PROPERTIES,
            AddGoal(_) | SetGoal(..) | RemoveGoal(_) => CommandKinds::GOALS,
            Edit(..) => CommandKinds::EDITS,
            AddClass(_) | SetPushing(..) | SetHostility(..) | SetPricing(_) | AddCongestion(_) | SetRouteBudget(_) => {
                CommandKinds::SETTINGS
            }
            SpawnEntities(_) | DespawnEntities(_) | MoveEntities(_) | ReplaceEntity(..) | SetTier(..)
            | SetAllTiers(_) => CommandKinds::ENTITIES,
            AddColumn(..) | WriteColumn(..) => CommandKinds::COLUMNS,
        }
    }

    /// The existing agents that it names in order to change them, as often as it names them. One that is only followed or
    /// attacked is none of them, nor is one that an edit evicts or a shared goal redirects, or whose column is written.
    pub fn agents(&self) -> impl Iterator<Item = AgentId> {
        use Command::*;
        let (mut listed, mut ordered): (&[AgentId], &[_]) = Default::default();
        match self {
            Despawn(agents) | MoveGroup(agents, ..) => listed = agents,
            OrderGroup(order) => listed = order.members(),
            Teleport(agent, ..) | Park(agent) | Place(agent, ..) => listed = std::slice::from_ref(agent),
            SetKeys(agent, _) | SetTeam(agent, _) | SetSpeed(agent, _) | SetPriority(agent, _) => {
                listed = std::slice::from_ref(agent);
            }
            Order(orders) => ordered = orders,
            AddClass(_) | Spawn(_) | AddGoal(_) | SetGoal(..) | RemoveGoal(_) | SetPushing(..) | SetHostility(..)
            | Edit(..) | SetPricing(_) | AddCongestion(_) | SetRouteBudget(_) | SpawnEntities(_)
            | DespawnEntities(_) | MoveEntities(_) | ReplaceEntity(..) | AddColumn(..) | WriteColumn(..)
            | SetTier(..) | SetAllTiers(_) => {}
        }
        listed.iter().copied().chain(ordered.iter().map(|(agent, _)| *agent))
    }

    /// Leaves out of its list of agents those for which `keep` is false, such as the dead, for whom an order is refused as a
    /// whole. A command that has no such list stays as it is.
    pub fn retain_agents(&mut self, mut keep: impl FnMut(AgentId) -> bool) {
        match self {
            Command::Despawn(agents) | Command::MoveGroup(agents, ..) => agents.retain(|&agent| keep(agent)),
            Command::OrderGroup(order) => order.members.retain(|&agent| keep(agent)),
            Command::Order(orders) => orders.retain(|&(agent, _)| keep(agent)),
            _ => {}
        }
    }
}
