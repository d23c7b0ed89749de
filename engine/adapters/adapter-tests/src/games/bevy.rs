//! A game on Bevy.

use bevy_app::{App, FixedPostUpdate, PostUpdate};
use bevy_ecs::prelude::*;
use throng::{Agent, AgentId, Destination, Simulation, Tile};
use throng_bevy::{
    AgentEvent, AgentGoal, AgentLink, AgentStatus, Links, NewAgent, Parked, Rank, Refusal, Throng, ThrongPlugin,
    TilePosition,
};

use super::{Game, Look, News};

/// A game on Bevy, which runs the schedules itself.
#[derive(Debug)]
pub struct Bevy(App);

impl Bevy {
    /// Runs what the plugin does in each frame.
    pub fn draw(&mut self) {
        self.0.world_mut().run_schedule(PostUpdate);
    }

    fn set<T: Component>(&mut self, entity: Entity, component: Option<T>) {
        let mut entity = self.0.world_mut().entity_mut(entity);
        match component {
            Some(component) => entity.insert(component),
            None => entity.remove::<T>(),
        };
    }

    fn news(&mut self) -> News<Entity> {
        let world = self.0.world_mut();
        let events = world.resource_mut::<Messages<AgentEvent>>().drain().map(|it| (it.entity, it.event)).collect();
        let refusals = world.resource_mut::<Messages<Refusal>>().drain().map(|it| (it.entity, it.error)).collect();
        world.clear_trackers();
        News { events, refusals }
    }
}

impl Game for Bevy {
    type Entity = Entity;

    fn new(sim: Simulation) -> Bevy {
        let mut app = App::new();
        app.add_plugins(ThrongPlugin::default()).insert_resource(Throng::new(sim));
        Bevy(app)
    }

    fn sim<R>(&mut self, call: impl FnOnce(&mut Simulation) -> R) -> R {
        call(&mut self.0.world_mut().resource_mut::<Throng>())
    }

    fn step(&mut self) -> News<Entity> {
        self.0.world_mut().run_schedule(FixedPostUpdate);
        self.news()
    }

    fn write_back(&mut self) -> News<Entity> {
        throng_bevy::write_back(self.0.world_mut());
        self.news()
    }

    fn create(&mut self) -> Entity {
        self.0.world_mut().spawn_empty().id()
    }

    fn destroy(&mut self, entity: Entity) {
        assert!(self.0.world_mut().despawn(entity));
    }

    fn set_new_agent(&mut self, entity: Entity, agent: Agent, rank: u64) {
        self.0.world_mut().entity_mut(entity).insert((NewAgent(agent), Rank(rank)));
    }

    fn set_link(&mut self, entity: Entity, agent: Option<AgentId>) {
        self.set(entity, agent.map(AgentLink));
    }

    fn set_goal(&mut self, entity: Entity, goal: Option<Destination>) {
        self.set(entity, goal.map(AgentGoal));
    }

    fn set_parked(&mut self, entity: Entity, is_parked: bool) {
        self.set(entity, is_parked.then_some(Parked));
    }

    fn look(&mut self, entity: Entity) -> Option<Look> {
        self.0.world().get_entity(entity).ok().map(|entity| Look {
            is_new: entity.contains::<NewAgent>(),
            link: entity.get::<AgentLink>().map(|link| link.0),
            tile: entity.get::<TilePosition>().map(TilePosition::tile),
            status: entity.get::<AgentStatus>().map(AgentStatus::get),
            goal: entity.get::<AgentGoal>().map(|goal| goal.0.clone()),
            is_parked: entity.contains::<Parked>(),
        })
    }

    fn linked(&mut self) -> Vec<Entity> {
        let world = self.0.world_mut();
        world.query_filtered::<Entity, With<AgentLink>>().iter(world).collect()
    }

    fn entity_at(&mut self, tile: Tile) -> Option<Entity> {
        let world = self.0.world();
        world.resource::<Links>().entity_at(world.resource::<Throng>(), tile).unwrap()
    }
}
