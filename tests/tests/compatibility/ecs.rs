//! A game's own ECS behind the seam.

use throng::ecs::{Components, Host, Seam};
use throng::{Agent, AgentId, Destination, Event, Goal, Simulation, Status, Tile};

use crate::Result;

#[derive(Default)]
struct Unit {
    new_agent: Option<Agent>,
    link: Option<AgentId>,
    goal: Option<Destination>,
    is_parked: bool,
    tile: Tile,
    status: Status,
}

/// An entity is a place in the list.
struct Units(Vec<Unit>);

impl Host for Units {
    type Entity = usize;

    fn read(&mut self, mut visit: impl FnMut(usize, Components<'_>)) {
        for (entity, unit) in self.0.iter().enumerate() {
            let mut components = Components::default();
            (components.new_agent, components.link) = (unit.new_agent.as_ref(), unit.link);
            (components.goal, components.is_parked) = (unit.goal.as_ref(), unit.is_parked);
            visit(entity, components);
        }
    }

    fn create(&mut self) -> usize {
        self.0.push(Unit::default());
        self.0.len() - 1
    }

    fn destroy(&mut self, entity: usize) {
        self.unlink(entity);
    }

    fn link(&mut self, entity: usize, agent: AgentId) {
        (self.0[entity].new_agent, self.0[entity].link) = (None, Some(agent));
    }

    fn unlink(&mut self, entity: usize) {
        self.0[entity] = Unit::default();
    }

    fn refuse(&mut self, entity: usize) {
        (self.0[entity].new_agent, self.0[entity].link) = (None, None);
    }

    fn set_positions(&mut self, positions: impl Iterator<Item = (usize, Tile)>) {
        positions.for_each(|(entity, tile)| self.0[entity].tile = tile);
    }

    fn set_status(&mut self, entity: usize, status: Status) {
        self.0[entity].status = status;
    }

    fn set_goal(&mut self, entity: usize, goal: Option<Destination>) {
        self.0[entity].goal = goal;
    }

    fn set_parked(&mut self, entity: usize, is_parked: bool) {
        self.0[entity].is_parked = is_parked;
    }
}

#[test]
fn an_entity_walks() -> Result {
    let (mut sim, mut seam) = (Simulation::from_ascii("....")?, Seam::new());
    let scout = Unit { new_agent: Some(Agent::at((0, 0))), goal: Some(Goal::tile((3, 0)).into()), ..Unit::default() };
    let (mut units, mut events) = (Units(vec![scout]), Vec::new());
    for _ in 0..10 {
        seam.submit(&mut sim, &mut units);
        sim.step();
        events.extend(seam.write_back(&mut sim, &mut units).events);
    }
    assert!(matches!(events[..], [(0, Event::Arrived { .. })]));
    assert_eq!((units.0[0].tile.x, units.0[0].status, units.0[0].link), (3, Status::Arrived, seam.agent(0)));
    assert_eq!(seam.entity_at(&sim, (3, 0))?, Some(0));
    Ok(())
}
