//! The ECS seam under a host that reads in any order. The adapter tests cover the rest of it.

use throng::ecs::{Components, Host, Seam};
use throng::{Agent, AgentId, Destination, Goal, Order, Status, Tile};

use crate::stage::{builder, floor};

/// Entities that each adopt agent 0, with a goal. All writes are lost.
struct Rivals(Vec<Destination>);

impl Host for Rivals {
    type Entity = usize;

    fn read(&mut self, mut visit: impl FnMut(usize, Components<'_>)) {
        for (entity, goal) in self.0.iter().enumerate() {
            let mut components = Components::default();
            (components.link, components.goal) = (Some(AgentId::new(0)), Some(goal));
            visit(entity, components);
        }
    }

    fn create(&mut self) -> usize {
        unreachable!("the agent has an entity")
    }

    fn destroy(&mut self, _: usize) {}
    fn link(&mut self, _: usize, _: AgentId) {}
    fn unlink(&mut self, _: usize) {}
    fn refuse(&mut self, _: usize) {}
    fn set_positions(&mut self, _: impl Iterator<Item = (usize, Tile)>) {}
    fn set_status(&mut self, _: usize, _: Status) {}
    fn set_goal(&mut self, _: usize, _: Option<Destination>) {}
    fn set_parked(&mut self, _: usize, _: bool) {}
}

#[test]
fn rivals_for_an_agent_give_it_the_same_goal_in_either_order() {
    let goals = [[(9, 0), (0, 9)], [(0, 9), (9, 0)]].map(|tiles| {
        let mut sim = builder(&floor(10, 10)).build().unwrap();
        let agent = sim.spawn(Agent::at((0, 0))).unwrap();
        Seam::new().submit(&mut sim, &mut Rivals(tiles.map(|tile| Goal::tile(tile).into()).into()));
        sim.goal(agent).unwrap().cloned()
    });
    assert!(goals[0].is_some() && goals[0] == goals[1], "{goals:?}");
}

#[test]
fn an_entity_that_is_loaded_with_its_agents_goal_changes_nothing() {
    let mut sim = builder(&floor(10, 10)).build().unwrap();
    let stops = [(9, 0), (0, 9)].map(|tile| Destination::from(Goal::tile(tile)));
    sim.spawn(Agent::at((0, 0)).order(Order::Patrol(stops.to_vec()))).unwrap();
    let before = sim.state_hash();
    Seam::new().submit(&mut sim, &mut Rivals(stops[..1].to_vec()));
    assert_eq!(sim.state_hash(), before);
}
