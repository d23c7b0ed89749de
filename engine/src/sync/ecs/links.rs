//! Which entity has which agent, what its components hold, and what the game has changed about them.

use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Host;
use crate::base::id_map::IdMap;
use crate::{AgentId, Destination, Status};

/// An entity's agent, and a copy of what its components hold.
#[derive(Debug)]
pub(super) struct EntityLink {
    pub agent: AgentId,
    /// None until the entity has been written to.
    pub status: Option<Status>,
    pub goal: Option<Destination>,
    pub is_parked: bool,
}

/// What both directions of a seam share.
#[derive(Debug)]
pub(super) struct EntityLinks<E> {
    by_entity: FxHashMap<E, EntityLink>,
    by_agent: IdMap<Option<E>>,

    // What the game has changed since the last submit. The sets are ordered, since commands go in the order of ids.
    /// Agents that have lost their entity.
    pub despawns: BTreeSet<AgentId>,
    pub goal_changes: BTreeSet<AgentId>,
    pub parking_changes: BTreeSet<AgentId>,

    /// Agents whose entities may be out of date though no delta lists them, as after a refused command.
    pub stale: Vec<AgentId>,
}

impl<E: Copy + Eq + Hash> EntityLinks<E> {
    pub fn new() -> EntityLinks<E> {
        EntityLinks {
            by_entity: FxHashMap::default(),
            by_agent: IdMap::default(),
            despawns: BTreeSet::new(),
            goal_changes: BTreeSet::new(),
            parking_changes: BTreeSet::new(),
            stale: Vec::new(),
        }
    }

    pub fn agent(&self, entity: E) -> Option<AgentId> {
        self.by_entity.get(&entity).map(|link| link.agent)
    }

    #[inline]
    pub fn entity(&self, agent: AgentId) -> Option<E> {
        self.by_agent.get(agent.0)
    }

    /// Like [`entity`](Self::entity), and quicker for many agents in the order of their ids.
    #[inline]
    pub fn entities_in_order(&self) -> impl FnMut(AgentId) -> Option<E> {
        let mut cursor = self.by_agent.cursor();
        move |agent| cursor(agent.0)
    }

    /// The entity of an agent with a pending change, and its link.
    pub fn of_changed(&self, agent: AgentId) -> (E, &EntityLink) {
        let entity = self.entity(agent).expect("unlinking drops an agent's pending changes");
        (entity, &self.by_entity[&entity])
    }

    /// The linked agents, in no particular order.
    pub fn agents(&self) -> impl Iterator<Item = AgentId> {
        self.by_entity.values().map(|link| link.agent)
    }

    pub fn link(&mut self, entity: E, agent: AgentId) {
        self.by_entity.insert(entity, EntityLink { agent, status: None, goal: None, is_parked: false });
        self.by_agent.insert(agent.0, entity);
    }

    pub fn unlink(&mut self, entity: E, agent: AgentId) {
        self.by_entity.remove(&entity);
        self.by_agent.remove(agent.0);
        self.goal_changes.remove(&agent);
        self.parking_changes.remove(&agent);
    }

    /// Moves a link to another entity, and says whether there was one.
    pub fn rename(&mut self, old: E, new: E) -> bool {
        let Some(link) = self.by_entity.remove(&old) else { return false };
        self.by_agent.insert(link.agent.0, new);
        self.by_entity.insert(new, link);
        true
    }

    /// Forgets what is known of an entity that claims the agent `named`, after a restore. A game that loads its
    /// entities may get old handles for them, so the link may belong to an entity that is gone.
    pub fn distrust(&mut self, entity: E, named: AgentId) {
        let Some(link) = self.by_entity.get_mut(&entity) else { return };
        link.status = None;
        let agent = link.agent;
        if agent != named {
            self.unlink(entity, agent);
        }
    }

    /// Takes in the components of a linked entity. What differs from the copy becomes a pending change.
    pub fn note_components(&mut self, entity: E, goal: Option<&Destination>, is_parked: bool) {
        let link = self.by_entity.get_mut(&entity).expect("the entity is linked");
        if link.goal.as_ref() != goal {
            link.goal = goal.cloned();
            self.goal_changes.insert(link.agent);
        }
        if link.is_parked != is_parked {
            link.is_parked = is_parked;
            self.parking_changes.insert(link.agent);
        }
    }

    /// Writes the components of a linked entity that differ from its agent's state. One with a pending change stays.
    pub fn write_components(
        &mut self,
        entity: E,
        status: Status,
        goal: Option<Destination>,
        host: &mut impl Host<Entity = E>,
    ) {
        let link = self.by_entity.get_mut(&entity).expect("the entity is linked");
        let shown = link.status.replace(status);
        if shown != Some(status) {
            host.set_status(entity, status);
        }
        if link.goal != goal && !self.goal_changes.contains(&link.agent) {
            link.goal.clone_from(&goal);
            host.set_goal(entity, goal);
        }
        if link.is_parked != (status == Status::Parked) && !self.parking_changes.contains(&link.agent) {
            link.is_parked = !link.is_parked;
            host.set_parked(entity, link.is_parked);
        }
        // The link comes last, so that a system which watches for links finds the other components in place.
        if shown.is_none() {
            host.link(entity, link.agent);
        }
    }

    pub fn drop_pending_changes(&mut self) {
        self.despawns.clear();
        self.goal_changes.clear();
        self.parking_changes.clear();
    }
}
