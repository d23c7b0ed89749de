//! A game on hecs.

use hecs::{Component, Entity, With, World};
use throng::{Agent, AgentId, Destination, Simulation, Status, Tile};
use throng_hecs::{AgentGoal, AgentLink, Bridge, NewAgent, Parked, Rank};

use super::{Game, Look, News};

/// A game on hecs.
#[expect(missing_debug_implementations)]
pub struct Hecs {
    sim: Simulation,
    world: World,
    bridge: Bridge,
}

impl Hecs {
    fn set<T: Component>(&mut self, entity: Entity, component: Option<T>) {
        match component {
            Some(component) => self.world.insert_one(entity, component).unwrap(),
            None => drop(self.world.remove_one::<T>(entity)),
        }
    }
}

impl Game for Hecs {
    type Entity = Entity;

    fn new(sim: Simulation) -> Hecs {
        Hecs { sim, world: World::new(), bridge: Bridge::new() }
    }

    fn sim<R>(&mut self, call: impl FnOnce(&mut Simulation) -> R) -> R {
        call(&mut self.sim)
    }

    fn step(&mut self) -> News<Entity> {
        self.bridge.step(&mut self.sim, &mut self.world).into()
    }

    fn write_back(&mut self) -> News<Entity> {
        self.bridge.write_back(&mut self.sim, &mut self.world).into()
    }

    fn create(&mut self) -> Entity {
        self.world.spawn(())
    }

    fn destroy(&mut self, entity: Entity) {
        self.world.despawn(entity).unwrap();
    }

    fn set_new_agent(&mut self, entity: Entity, agent: Agent, rank: u64) {
        self.world.insert(entity, (NewAgent(agent), Rank(rank))).unwrap();
    }

    fn set_link(&mut self, entity: Entity, agent: Option<AgentId>) {
        self.set(entity, agent.map(AgentLink::new));
    }

    fn set_goal(&mut self, entity: Entity, goal: Option<Destination>) {
        self.set(entity, goal.map(AgentGoal::new));
    }

    fn set_parked(&mut self, entity: Entity, is_parked: bool) {
        self.set(entity, is_parked.then_some(Parked));
    }

    fn look(&mut self, entity: Entity) -> Option<Look> {
        self.world.entity(entity).ok().map(|entity| Look {
            is_new: entity.has::<NewAgent>(),
            link: entity.get::<&AgentLink>().map(|link| link.id()),
            tile: entity.get::<&Tile>().map(|tile| *tile),
            status: entity.get::<&Status>().map(|status| *status),
            goal: entity.get::<&AgentGoal>().map(|goal| goal.destination().clone()),
            is_parked: entity.has::<Parked>(),
        })
    }

    fn linked(&mut self) -> Vec<Entity> {
        self.world.query_mut::<With<Entity, &AgentLink>>().into_iter().collect()
    }

    fn entity_at(&mut self, tile: Tile) -> Option<Entity> {
        self.bridge.entity_at(&self.sim, tile).unwrap()
    }
}
