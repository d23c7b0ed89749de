//! Queries, entities, columns and jobs.

use throng::spatial::{Aabb, CellGrid, Column, Entity, Filter, Fixed, Frustum, Job, Plane, Point, Query, Store, Tier};
use throng::{Agent, AgentId, Rect, Simulation, Team};

use crate::Result;

const RED: Team = Team::new(0);
const BLUE: Team = Team::new(1);

#[test]
fn agents_and_entities_are_found() -> Result {
    let mut sim = Simulation::builder(64, 64).cell_grid(CellGrid::flat((0, 0), (64, 64), 16)?).build()?;
    let (red, blue) = (sim.spawn(Agent::at((5, 5)).team(RED))?, sim.spawn(Agent::at((8, 9)).team(BLUE))?);
    let arrow = sim.spawn_entity(Entity::at((0, 0)).half_extents((Fixed::HALF, Fixed::HALF)).categories(0b10))?;
    sim.move_entity(arrow, (8, 8))?;

    let agents = sim.agents();
    assert_eq!((agents.within((5, 5), 5), agents.nearest((9, 9), 1)), (vec![red, blue], vec![blue]));
    assert_eq!(agents.inside(Rect::new((0, 0), (5, 5))), [red]);
    assert_eq!(agents.in_view(&Frustum::new([Plane::new((7, 0), [1, 0, 0])])), [blue]);
    assert_eq!(agents.cast((8, 0), (8, 20)).map(|(hit, at)| (hit, at.x)), Some((blue, Fixed::from(8))));
    assert_eq!(agents.find_all(&[Query::within((5, 5), 9).filter(Filter::except_team(RED))]).get(0), [blue]);
    assert_eq!(agents.neighbours(5).enemies().collect().get(red), [blue]);
    let arrows = sim.entities().filter(Filter::ALL.categories(0b10));
    assert_eq!(agents.neighbours(1).among(arrows).collect().get(blue), [arrow]);

    sim.replace_entity(arrow, Entity::at((1, 1)).team(BLUE))?;
    assert_eq!(sim.entities().get(arrow).map(|entity| entity.team), Some(BLUE));
    sim.despawn_entity(arrow)?;
    assert!(sim.entities().is_empty());
    Ok(())
}

#[test]
fn a_job_writes_a_column() -> Result {
    let mut sim = Simulation::builder(64, 64).build()?;
    let age = sim.add_column::<AgentId, u64>("age", 0)?;
    let (near, far) = (sim.spawn(Agent::at((5, 5)))?, sim.spawn(Agent::at((60, 60)))?);
    sim.set_tier(Aabb::new((50, 50), (63, 63)), Tier::Dormant)?;
    let job = Job::new("ageing", age, |around, _, ages| ages.fill(around.tick()));
    sim.add_job(job.tiers([Tier::Full]).spread_over(1))?;
    (0..3).for_each(|_| sim.step());
    assert_eq!([sim.read(age, near)?, sim.read(Column::named("age"), far)?], [3, 0]);
    assert!(sim.remove_job("ageing").is_some());
    Ok(())
}

#[test]
fn a_store_stands_alone() -> Result {
    let mut store = Store::new(CellGrid::new((-8, -8, -8), (8, 8, 8), 4)?);
    let sparks = store.spawn_all([Entity::at((0, 0)), Entity::at((7, 0))])?;
    assert_eq!(store.update_all(|_, position| position + Point::from((1, 0))), [sparks[1]]);
    store.move_to(sparks[1], (Fixed::from_f64(1.5), Fixed::ZERO))?;
    store.maintain();
    assert_eq!(store.entities().within((1, 0), Fixed::ONE / 2), sparks);
    Ok(())
}
