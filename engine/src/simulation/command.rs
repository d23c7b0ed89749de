//! Every change to a simulation, as data.

use serde::{Deserialize, Serialize};

use super::Simulation;
use crate::agents::lifecycle::{eviction, group, orders, presence, properties};
use crate::agents::occupancy::OccupancyGrid;
use crate::base::codec::Writer;
use crate::base::processors::Processors;
use crate::queries::spatial::{Aabb, Entity, Kind, Point, Tier};
use crate::{
    Agent, AgentId, Class, ClassId, ColumnId, Edit, EntityId, Error, Goal, GoalId, GroupOrder, GroupSpeed, Key,
    Occupied, Order, Placement, Pricing, SaveError, Speed, Team, Tile,
};

/// One change to a [`Simulation`], for a game that queues its changes or sends them over a network.
///
/// Each method that changes the state [applies](Simulation::apply) one of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// [`Simulation::add_class`]
    AddClass(Class),
    /// [`Simulation::spawn_all`]
    Spawn(Vec<Agent>),
    /// [`Simulation::despawn_all`]
    Despawn(Vec<AgentId>),
    /// [`Simulation::order_all`]
    Order(Vec<(AgentId, Order)>),
    /// [`Simulation::move_group`]
    MoveGroup(Vec<AgentId>, Tile, GroupSpeed),
    /// [`Simulation::add_goal`]
    AddGoal(Goal),
    /// [`Simulation::set_goal`]
    SetGoal(GoalId, Goal),
    /// [`Simulation::remove_goal`]
    RemoveGoal(GoalId),
    /// [`Simulation::teleport`]
    Teleport(AgentId, Tile, Placement),
    /// [`Simulation::park`]
    Park(AgentId),
    /// [`Simulation::place`]
    Place(AgentId, Tile, Placement),
    /// [`Simulation::set_keys`]
    SetKeys(AgentId, Vec<Key>),
    /// [`Simulation::set_team`]
    SetTeam(AgentId, Team),
    /// [`Simulation::set_speed`]
    SetSpeed(AgentId, Speed),
    /// [`Simulation::set_priority`]
    SetPriority(AgentId, u8),
    /// [`Simulation::set_pushing`]
    SetPushing(Team, Team, bool),
    /// [`Simulation::edit`]
    Edit(Vec<Edit>, Occupied),
    /// [`Simulation::set_pricing`]
    SetPricing(Pricing),
    /// [`Simulation::add_congestion`]
    AddCongestion(Vec<(Tile, u32)>),
    /// [`Simulation::spawn_entities`]
    SpawnEntities(Vec<Entity>),
    /// [`Simulation::despawn_entities`]
    DespawnEntities(Vec<EntityId>),
    /// [`Simulation::move_entities`]
    MoveEntities(Vec<(EntityId, Point)>),
    /// [`Simulation::replace_entity`]
    ReplaceEntity(EntityId, Entity),
    /// [`Simulation::add_column`], with the bytes of the initial value
    AddColumn(Kind, String, Vec<u8>),
    /// [`Simulation::write_all`], with the ids' numbers and the bytes of one value after another
    WriteColumn(ColumnId, Vec<u32>, Vec<u8>),
    /// [`Simulation::set_tier`]
    SetTier(Aabb, Tier),
    /// [`Simulation::set_all_tiers`]
    SetAllTiers(Tier),
    /// [`Simulation::set_route_budget`]
    SetRouteBudget(u32),
    /// [`Simulation::order_group`]
    OrderGroup(GroupOrder),
    /// [`Simulation::set_hostility`]
    SetHostility(Team, Team, bool),
}

// A variant is encoded as its position, so new ones go last.
impl Command {
    /// False for those that no walker can notice.
    fn may_open_a_way(&self) -> bool {
        use Command::*;
        let is_for_entities =
            matches!(self, SpawnEntities(_) | DespawnEntities(_) | MoveEntities(_) | ReplaceEntity(..));
        !is_for_entities && !matches!(self, AddColumn(..) | WriteColumn(..) | SetTier(..) | SetAllTiers(_))
    }

    /// Appends the command to `bytes`, in a compact form that every later release reads.
    ///
    /// ```
    /// # use throng::{AgentId, Command};
    /// let mut packet = Vec::new();
    /// Command::Park(AgentId::new(7)).encode(&mut packet);
    /// let mut rest = &packet[..];
    /// while !rest.is_empty() {
    ///     assert_eq!(Command::decode(&mut rest)?, Command::Park(AgentId::new(7)));
    /// }
    /// # Ok::<(), throng::SaveError>(())
    /// ```
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        let mut out = Writer(std::mem::take(bytes));
        out.put(self);
        *bytes = out.0;
    }

    /// Takes one command off the front of `bytes`. They may come from anyone: [`Simulation::apply`] checks the rest.
    ///
    /// # Errors
    /// If they begin with no whole command that this release has. They are then left as they were.
    pub fn decode(bytes: &mut &[u8]) -> Result<Command, SaveError> {
        let (command, rest) = postcard::take_from_bytes(bytes).map_err(|error| match error {
            postcard::Error::DeserializeUnexpectedEnd => SaveError::Truncated,
            _ if !Command::can_begin_with(bytes[0]) => SaveError::UnknownCommand(bytes[0]),
            _ => SaveError::Damaged("a command"),
        })?;
        *bytes = rest;
        Ok(command)
    }

    fn can_begin_with(byte: u8) -> bool {
        let alone = postcard::from_bytes::<Command>(&[byte]);
        byte < 0x80 && matches!(alone, Ok(_) | Err(postcard::Error::DeserializeUnexpectedEnd))
    }
}

/// What a [`Command`] made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing that has a name.
    Done,
    /// A class.
    Class(ClassId),
    /// Agents, in the order given.
    Agents(Vec<AgentId>),
    /// A shared goal.
    Goal(GoalId),
    /// The tile that an agent was put on.
    Tile(Tile),
    /// The places of a group's members, in the order given.
    Places(Vec<Tile>),
    /// Entities, in the order given.
    Entities(Vec<EntityId>),
    /// A column.
    Column(ColumnId),
    /// The members that took a group order, each with its place.
    Members(Vec<(AgentId, Tile)>),
}

/// Applies a command whose outcome is known to be of this kind.
macro_rules! apply {
    ($sim:expr, $command:expr => $kind:ident) => {
        $sim.apply($command).map(|outcome| match outcome {
            $crate::Outcome::$kind(made) => made,
            other => unreachable!("the command made {other:?}"),
        })
    };
}
pub(super) use apply;

impl Simulation {
    /// Checks a command and carries it out.
    ///
    /// # Errors
    /// As for the method that the command stands for. Nothing changes then.
    pub fn apply(&mut self, command: Command) -> Result<Outcome, Error> {
        let noted = self.recording.as_mut().map(|recording| recording.note(|bytes| command.encode(bytes)));
        self.carry_out(command).inspect_err(|_| {
            if let Some((recording, noted)) = self.recording.as_mut().zip(noted) {
                recording.forget(noted);
            }
        })
    }

    fn carry_out(&mut self, command: Command) -> Result<Outcome, Error> {
        let (done, is_news) = (|()| Outcome::Done, command.may_open_a_way());
        self.state.crowd.arena.dirty.clear();
        let (additions, maintenance) = (&mut self.state.additions, &mut self.maintenance);
        let processors = Processors { executor: &self.executor, compute: &self.compute };
        let rules = &self.state.settings.rules.rule_set().placement;
        let outcome = match command {
            Command::AddClass(class) => self.state.navs.add_class(class).map(Outcome::Class),
            Command::Spawn(agents) => presence::spawn(&mut self.state.lifecycle(), &agents, rules)
                .map(|ids| Outcome::Agents(ids.map(AgentId).collect())),
            Command::Despawn(agents) => presence::despawn(&mut self.state.lifecycle(), &agents)
                .map(|()| self.state.additions.table.forget(&agents))
                .map(done),
            Command::Order(orders) => orders::give_orders(&mut self.state.lifecycle(), &orders).map(done),
            Command::MoveGroup(members, to, speed) => {
                group::move_group(&mut self.state.lifecycle(), &members, to, speed, &self.query_navs)
                    .map(Outcome::Places)
            }
            Command::OrderGroup(order) => {
                let rules = self.state.settings.rules.rule_set().orders.as_ref();
                group::order_group(&mut self.state.lifecycle(), &order, &self.query_navs, rules).map(Outcome::Members)
            }
            Command::SetHostility(team, other, is_hostile) => {
                properties::set_hostility(&mut self.state.lifecycle(), team, other, is_hostile).map(done)
            }
            Command::AddGoal(goal) => orders::add_goal(&mut self.state.lifecycle(), goal).map(Outcome::Goal),
            Command::SetGoal(id, goal) => orders::set_goal(&mut self.state.lifecycle(), id, goal).map(done),
            Command::RemoveGoal(id) => self.state.routing.goals.remove_handle(id).map(done),
            Command::Teleport(agent, tile, placement) => {
                presence::teleport(&mut self.state.lifecycle(), agent, tile, placement, rules).map(Outcome::Tile)
            }
            Command::Park(agent) => presence::park(&mut self.state.lifecycle(), agent).map(done),
            Command::Place(agent, tile, placement) => {
                presence::place(&mut self.state.lifecycle(), agent, tile, placement, rules).map(Outcome::Tile)
            }
            Command::SetKeys(agent, keys) => self.set_profile(agent, Some(keys), None).map(done),
            Command::SetTeam(agent, team) => self.set_profile(agent, None, Some(team)).map(done),
            Command::SetSpeed(agent, speed) => {
                properties::set_speed(&mut self.state.lifecycle(), agent, speed).map(done)
            }
            Command::SetPriority(agent, priority) => {
                properties::set_priority(&mut self.state.lifecycle(), agent, priority).map(done)
            }
            Command::SetPushing(pusher, pushed, may_push) => {
                properties::set_pushing(&mut self.state.lifecycle(), pusher, pushed, may_push);
                Ok(Outcome::Done)
            }
            Command::Edit(edits, occupied) => self.apply_edits(&edits, occupied).map(done),
            Command::SetPricing(pricing) => {
                self.state.congestion.set_pricing(pricing, &mut self.state.crowd.arena);
                Ok(Outcome::Done)
            }
            Command::SetRouteBudget(units) => self.state.routing.set_budget(units).map(done),
            Command::AddCongestion(waits) => self.count_waits(&waits).map(done),
            Command::SpawnEntities(new) => {
                additions.entities.spawn(&new, maintenance, processors).map(Outcome::Entities)
            }
            Command::DespawnEntities(ids) => {
                additions.entities.despawn(&ids).map(|()| additions.table.forget(&ids)).map(done)
            }
            Command::MoveEntities(moves) => additions.entities.shift(&moves, maintenance, processors).map(done),
            Command::ReplaceEntity(id, new) => additions.entities.replace(id, new, maintenance, processors).map(done),
            Command::AddColumn(kind, name, initial) => additions.table.add(kind, name, initial).map(Outcome::Column),
            Command::WriteColumn(column, ids, bytes) => self.write_column(column, &ids, &bytes).map(done),
            Command::SetTier(area, tier) => additions.tiers.set(additions.entities.grid(), &area, tier).map(done),
            Command::SetAllTiers(tier) => {
                additions.tiers.set_all(tier);
                Ok(Outcome::Done)
            }
        }?;
        self.state.lifecycle().report_obstacles();
        self.agent_index.catch_up(&self.state.crowd.arena);
        self.state.had_activity = true;
        if is_news {
            self.state.note_news();
        }
        Ok(outcome)
    }

    fn apply_edits(&mut self, edits: &[Edit], occupied: Occupied) -> Result<(), Error> {
        self.check_edits(edits)?;
        let rules = &self.state.settings.rules.rule_set().placement;
        let evictions = eviction::plan_evictions(&mut self.state.lifecycle(), edits, occupied, rules)?;
        let tracker = &mut self.state.journal.tracker;
        let changes = self.state.world.apply_noting(edits, |tile| tracker.iter_mut().for_each(|it| it.edit(tile)));
        self.state.navs.touch(&changes, |_| true);
        self.query_navs.touch(&changes);
        properties::note_doors(&mut self.state.lifecycle(), edits);
        self.state.crowd.forget_terrain();
        self.state.move_count += eviction::evict(&mut self.state.lifecycle(), evictions);
        Ok(())
    }

    fn set_profile(&mut self, agent: AgentId, keys: Option<Vec<Key>>, team: Option<Team>) -> Result<(), Error> {
        let rules = &self.state.settings.rules.rule_set().placement;
        self.state.move_count += properties::set_profile(&mut self.state.lifecycle(), agent, keys, team, rules)?;
        Ok(())
    }

    fn count_waits(&mut self, waits: &[(Tile, u32)]) -> Result<(), Error> {
        let tile_indices: Vec<_> =
            waits.iter().map(|(tile, _)| self.state.world.grid.checked_index(tile)).collect::<Result<_, _>>()?;
        if self.state.congestion.pricing() == Pricing::Averaged {
            tile_indices.into_iter().zip(waits).for_each(|(tile_index, &(_, count))| {
                self.state.crowd.arena.occupancy.count(tile_index, OccupancyGrid::STALLS, count, true)
            });
            self.state.congestion.has_traffic = true;
        }
        Ok(())
    }
}
