//! A Bevy world as the seam uses it. Structural changes are commands, so observers of them may use any resource.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_ecs::world::DeferredWorld;
use throng::ecs::{Components, Host, WriteBatch};
use throng::{AgentId, Destination, Status, Tile};

use crate::disabled::unfiltered;
use crate::targets::{Targets, flush};
use crate::{AgentGoal, AgentLink, AgentStatus, NewAgent, Parked, Rank, TilePosition};

/// The entities that have changed since they were last read.
#[derive(Resource)]
pub(crate) struct Unread(Vec<Entity>);

impl FromWorld for Unread {
    fn from_world(world: &mut World) -> Unread {
        let mut early = unfiltered(world, World::query_filtered::<Entity, Or<(With<NewAgent>, With<AgentLink>)>>);
        Unread(early.iter(world).collect())
    }
}

pub(crate) fn note_change(mut world: DeferredWorld<'_>, context: HookContext) {
    if let Some(mut unread) = world.get_resource_mut::<Unread>().filter(|it| it.0.last() != Some(&context.entity)) {
        unread.0.push(context.entity);
    }
}

type Inputs<'a> = (Option<&'a NewAgent>, Option<&'a Rank>, Option<&'a AgentLink>, Option<&'a AgentGoal>, Has<Parked>);

/// A system with this must be [`unfiltered`]: an entity that it cannot see counts as destroyed.
#[derive(SystemParam)]
pub(crate) struct BevyHost<'w, 's> {
    commands: Commands<'w, 's>,
    unread: ResMut<'w, Unread>,
    inputs: Query<'w, 's, Inputs<'static>>,
    positions: Targets<'w, 's, &'static mut TilePosition>,
    tiles: Local<'s, WriteBatch<Entity, Tile>>,
    statuses: Query<'w, 's, &'static mut AgentStatus>,
}

impl Host for BevyHost<'_, '_> {
    type Entity = Entity;

    fn read(&mut self, mut visit: impl FnMut(Entity, Components<'_>)) {
        for entity in self.unread.0.drain(..) {
            let (new_agent, rank, link, goal, is_parked) = self.inputs.get(entity).unwrap_or_default();
            let mut components = Components::default();
            components.new_agent = new_agent.map(|new_agent| &new_agent.0);
            components.rank = rank.map_or(0, |rank| rank.0);
            components.link = link.map(|link| link.0);
            components.goal = goal.map(|goal| &goal.0);
            components.is_parked = is_parked;
            visit(entity, components);
        }
    }

    fn create(&mut self) -> Entity {
        self.commands.spawn_empty().id()
    }

    fn destroy(&mut self, entity: Entity) {
        self.commands.entity(entity).try_despawn();
    }

    fn link(&mut self, entity: Entity, agent: AgentId) {
        self.commands.entity(entity).try_remove::<NewAgent>().try_insert(AgentLink(agent));
    }

    fn unlink(&mut self, entity: Entity) {
        self.commands
            .entity(entity)
            .try_remove::<(NewAgent, AgentLink, AgentGoal, Parked, AgentStatus, TilePosition)>();
    }

    fn refuse(&mut self, entity: Entity) {
        self.commands.entity(entity).try_remove::<(NewAgent, AgentLink)>();
    }

    fn set_positions(&mut self, positions: impl Iterator<Item = (Entity, Tile)>) {
        self.tiles.extend(positions);
        flush(
            &mut self.tiles,
            &mut self.positions,
            |mut position, tile| _ = position.set_if_neq(TilePosition(tile)),
            |entity, tile| _ = self.commands.entity(entity).try_insert(TilePosition(tile)),
        );
    }

    fn set_status(&mut self, entity: Entity, status: Status) {
        match self.statuses.get_mut(entity) {
            Ok(mut shown) => shown.0 = status,
            Err(_) => _ = self.commands.entity(entity).try_insert(AgentStatus(status)),
        }
    }

    fn set_goal(&mut self, entity: Entity, goal: Option<Destination>) {
        match goal {
            Some(goal) => self.commands.entity(entity).try_insert(AgentGoal(goal)),
            None => self.commands.entity(entity).try_remove::<AgentGoal>(),
        };
    }

    fn set_parked(&mut self, entity: Entity, is_parked: bool) {
        let mut entity = self.commands.entity(entity);
        if is_parked {
            entity.try_insert(Parked)
        } else {
            entity.try_remove::<Parked>()
        };
    }
}
