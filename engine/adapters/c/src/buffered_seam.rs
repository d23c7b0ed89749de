//! Hosts the ECS seam without callbacks: the game hands its changes in as an array, and takes the writes out as one.

use std::mem::take;

use bytemuck::Zeroable;
use rustc_hash::{FxHashMap, FxHashSet};
use throng::ecs::{Components, Host, Report, Seam};
use throng::{Agent, AgentId, Destination, Simulation, Status, Tile};

use crate::calls::seam::{THRONG_NO_ENTITY, ThrongComponents, ThrongWrite, ThrongWriteKind};
use crate::failure::{Failure, Result};
use crate::raw::ResultList;
use crate::values::{ThrongGoal, ThrongStatus, check_reserved};

/// An entity of the game's, or the number of one that it has yet to make.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum EntityName {
    Given(u64),
    Due(u32),
}

#[derive(Default)]
pub struct BufferedSeam {
    seam: Seam<EntityName>,
    host: BufferedHost,
    report: Report<EntityName>,
}

#[derive(Default)]
struct BufferedHost {
    changes: Vec<ChangedEntity>,
    writes: Vec<ThrongWrite>,
    /// The writes to entities that are due, whose `entity` is their number for now.
    unaddressed: Vec<usize>,
    due_count: u32,
    /// The goals as last written. C's form of a set or of a place in a group lacks detail, and must not seem a change.
    goals: FxHashMap<EntityName, Destination>,
}

struct ChangedEntity {
    entity: EntityName,
    new_agent: Option<Agent>,
    rank: u64,
    link: Option<AgentId>,
    goal: Option<Destination>,
    is_parked: bool,
}

impl BufferedSeam {
    pub fn submit(&mut self, sim: &mut Simulation, changes: impl Iterator<Item = ThrongComponents>) -> Result<()> {
        self.accept(changes).map(|()| self.seam.submit(sim, &mut self.host))
    }

    pub fn write_back(&mut self, sim: &mut Simulation, changes: impl Iterator<Item = ThrongComponents>) -> Result<()> {
        self.accept(changes).map(|()| self.report = self.seam.write_back(sim, &mut self.host))
    }

    fn accept(&mut self, changes: impl Iterator<Item = ThrongComponents>) -> Result<()> {
        self.seam()?;
        let convert = |components: ThrongComponents| {
            let blame = |failure| Failure::about(format_args!("entity {}", components.entity), failure);
            self.host.change(components).map_err(blame)
        };
        self.host.changes = changes.map(convert).collect::<Result<_>>()?;
        self.report = Report::default();
        Ok(())
    }

    /// How many entities are due, and how many writes wait.
    pub fn pending(&self) -> (u32, usize) {
        (self.host.due_count, self.host.writes.len())
    }

    pub fn take_writes(&mut self, entities: &[u64], list: ResultList<ThrongWrite>) -> Result<()> {
        let (due_count, mut seen) = (self.host.due_count, FxHashSet::default());
        let mut is_new =
            |&it: &u64| it != THRONG_NO_ENTITY && seen.insert(it) && self.seam.agent(EntityName::Given(it)).is_none();
        if entities.len() != due_count as usize || !entities.iter().all(&mut is_new) {
            return Err(Failure::invalid(format_args!("the seam needs {due_count} new entities, all different")));
        }
        let room = list.reserve(self.host.writes.len())?;
        let BufferedHost { writes, unaddressed, goals, .. } = &mut self.host;
        unaddressed.drain(..).for_each(|index| writes[index].entity = entities[writes[index].entity as usize]);
        room.fill(writes.drain(..));

        let names =
            || entities.iter().zip(0..).map(|(&entity, number)| (EntityName::Due(number), EntityName::Given(entity)));
        for (due, given) in names() {
            let goal = goals.remove(&due);
            goals.extend(goal.map(|goal| (given, goal)));
        }
        self.seam.rename(names());
        for (name, _) in &mut self.report.events {
            if let EntityName::Due(number) = *name {
                *name = EntityName::Given(entities[number as usize]);
            }
        }
        self.host.due_count = 0;
        Ok(())
    }

    /// The seam, once all its entities are the game's and show what it thinks they do.
    pub fn seam(&mut self) -> Result<&mut Seam<EntityName>> {
        self.report()?;
        Ok(&mut self.seam)
    }

    pub fn report(&self) -> Result<&Report<EntityName>> {
        let is_taken = self.host.writes.is_empty();
        is_taken.then_some(&self.report).ok_or_else(|| Failure::invalid("the seam's writes must be taken first"))
    }

    pub fn entity(&self, agent: AgentId) -> Result<u64> {
        self.report().map(|_| self.seam.entity(agent).map_or(THRONG_NO_ENTITY, EntityName::given))
    }

    pub fn goal(&self, entity: u64) -> Result<ThrongGoal> {
        self.report()
            .map(|_| self.host.goals.get(&EntityName::Given(entity)).map_or(Zeroable::zeroed(), ThrongGoal::from))
    }
}

impl EntityName {
    pub fn given(self) -> u64 {
        match self {
            EntityName::Given(entity) => entity,
            EntityName::Due(_) => unreachable!("entities are named when the writes are taken"),
        }
    }
}

impl BufferedHost {
    fn change(&self, components: ThrongComponents) -> Result<ChangedEntity> {
        check_reserved(components.reserved)?;
        if components.entity == THRONG_NO_ENTITY {
            return Err(Failure::invalid("THRONG_NO_ENTITY is no entity"));
        }
        let entity = EntityName::Given(components.entity);
        let written = self.goals.get(&entity).filter(|&goal| ThrongGoal::from(goal) == components.goal);
        Ok(ChangedEntity {
            entity,
            new_agent: (components.has_new_agent != 0).then(|| components.new_agent.agent()).transpose()?,
            rank: components.rank,
            link: (components.has_link != 0).then_some(AgentId::new(components.link)),
            goal: written.map_or_else(|| components.goal.destination_if_any(), |goal| Ok(Some(goal.clone())))?,
            is_parked: components.is_parked != 0,
        })
    }

    #[inline]
    fn post(&mut self, name: EntityName, kind: ThrongWriteKind, fill: impl FnOnce(&mut ThrongWrite)) {
        let entity = match name {
            EntityName::Given(entity) => entity,
            EntityName::Due(number) => {
                self.unaddressed.push(self.writes.len());
                number.into()
            }
        };
        let mut write = ThrongWrite { entity, kind, agent: 0, status: ThrongStatus::Idle, tile: Default::default() };
        fill(&mut write);
        self.writes.push(write);
    }
}

impl Host for BufferedHost {
    type Entity = EntityName;

    fn read(&mut self, mut visit: impl FnMut(EntityName, Components<'_>)) {
        for change in take(&mut self.changes) {
            if self.goals.get(&change.entity) != change.goal.as_ref() {
                self.goals.remove(&change.entity);
            }
            let mut components = Components::default();
            components.new_agent = change.new_agent.as_ref();
            components.rank = change.rank;
            components.link = change.link;
            components.goal = change.goal.as_ref();
            components.is_parked = change.is_parked;
            visit(change.entity, components);
        }
    }

    fn create(&mut self) -> EntityName {
        self.due_count += 1;
        EntityName::Due(self.due_count - 1)
    }

    fn destroy(&mut self, entity: EntityName) {
        self.goals.remove(&entity);
        self.post(entity, ThrongWriteKind::Destroy, |_| {});
    }

    fn link(&mut self, entity: EntityName, agent: AgentId) {
        self.post(entity, ThrongWriteKind::Link, |write| write.agent = agent.get());
    }

    fn unlink(&mut self, entity: EntityName) {
        self.goals.remove(&entity);
        self.post(entity, ThrongWriteKind::Unlink, |_| {});
    }

    fn refuse(&mut self, entity: EntityName) {
        self.post(entity, ThrongWriteKind::Refuse, |_| {});
    }

    fn set_positions(&mut self, positions: impl Iterator<Item = (EntityName, Tile)>) {
        positions.for_each(|(entity, tile)| self.post(entity, ThrongWriteKind::Position, |it| it.tile = tile.into()));
    }

    fn set_status(&mut self, entity: EntityName, status: Status) {
        self.post(entity, ThrongWriteKind::Status, |write| write.status = status.into());
    }

    fn set_goal(&mut self, entity: EntityName, goal: Option<Destination>) {
        self.goals.remove(&entity);
        self.goals.extend(goal.map(|goal| (entity, goal)));
        self.post(entity, ThrongWriteKind::Goal, |_| {});
    }

    fn set_parked(&mut self, entity: EntityName, is_parked: bool) {
        self.post(entity, if is_parked { ThrongWriteKind::Park } else { ThrongWriteKind::Unpark }, |_| {});
    }
}
