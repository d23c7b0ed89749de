//! A game on Flecs.

use flecs_ecs::prelude::*;
use throng::{Agent, AgentId, Destination, Simulation, Tile};
use throng_flecs::{AgentGoal, AgentLink, AgentStatus, Bridge, NewAgent, Parked, Rank, Throng, TilePosition};

use super::{Game, Look, News};

/// A game on Flecs, whose ticks run in its pipeline.
#[derive(Debug)]
pub struct Flecs(World);

impl Flecs {
    fn news(&self) -> News<Entity> {
        self.0.get::<&Throng>(|throng| throng.report().clone().into())
    }
}

impl Game for Flecs {
    type Entity = Entity;

    fn new(sim: Simulation) -> Flecs {
        let world = World::new();
        Bridge::<TilePosition>::new(&world, sim).system();
        Flecs(world)
    }

    fn sim<R>(&mut self, call: impl FnOnce(&mut Simulation) -> R) -> R {
        self.0.get::<&mut Throng>(|throng| call(throng))
    }

    fn step(&mut self) -> News<Entity> {
        self.0.progress();
        self.news()
    }

    fn write_back(&mut self) -> News<Entity> {
        Bridge::<TilePosition>::of(&self.0).write_back().unwrap();
        self.news()
    }

    fn create(&mut self) -> Entity {
        self.0.entity().id()
    }

    fn destroy(&mut self, entity: Entity) {
        self.0.entity_from_id(entity).destruct();
    }

    fn set_new_agent(&mut self, entity: Entity, agent: Agent, rank: u64) {
        self.0.entity_from_id(entity).set(NewAgent(agent)).set(Rank(rank));
    }

    fn set_link(&mut self, entity: Entity, agent: Option<AgentId>) {
        let entity = self.0.entity_from_id(entity);
        agent.map_or_else(|| entity.remove(AgentLink::id()), |agent| entity.set(AgentLink(agent)));
    }

    fn set_goal(&mut self, entity: Entity, goal: Option<Destination>) {
        let entity = self.0.entity_from_id(entity);
        goal.map_or_else(|| entity.remove(AgentGoal::id()), |goal| entity.set(AgentGoal(goal)));
    }

    fn set_parked(&mut self, entity: Entity, is_parked: bool) {
        self.0.entity_from_id(entity).add_if(Parked::id(), is_parked);
    }

    fn look(&mut self, entity: Entity) -> Option<Look> {
        self.0.is_alive(entity).then(|| self.0.entity_from_id(entity)).map(|entity| Look {
            is_new: entity.has(NewAgent::id()),
            link: entity.try_get::<&AgentLink>(|link| link.0),
            tile: entity.try_get::<&TilePosition>(|position| position.0),
            status: entity.try_get::<&AgentStatus>(|status| status.0),
            goal: entity.try_get::<&AgentGoal>(|goal| goal.0.clone()),
            is_parked: entity.has(Parked::id()),
        })
    }

    fn linked(&mut self) -> Vec<Entity> {
        let mut entities = Vec::new();
        self.0.each_entity::<&AgentLink>(|entity, _| entities.push(entity.id()));
        entities
    }

    fn entity_at(&mut self, tile: Tile) -> Option<Entity> {
        self.0.get::<&Throng>(|throng| throng.entity_at(tile).unwrap())
    }
}
