//! Thin walls, windows and one-way edges.

use throng::{Agent, Edit, Fence, Goal, Occupied, Simulation, Status};

use crate::{Result, settle};

#[test]
fn fences_bar_steps_and_sight() -> Result {
    let mut sim = Simulation::from_ascii("......")?;
    let edits = [Edit::fence((1, 0), (0, 0)), Edit::window((2, 0), (3, 0)), Edit::thin_wall((4, 0), (5, 0))];
    sim.edit(edits, Occupied::Evict)?;
    let count = |kind| sim.fences(sim.bounds()).filter(|&(_, _, fence)| fence == kind).count();
    assert_eq!([Fence::OneWay, Fence::Window, Fence::ThinWall].map(count), [1, 2, 2]);
    assert!(sim.paths().reachable((0, 0), (2, 0))? && !sim.paths().reachable((2, 0), (0, 0))?);
    assert!(sim.line_of_sight((0, 0), (4, 0))? && !sim.line_of_sight((0, 0), (5, 0))?);

    let walker = sim.spawn(Agent::at((4, 0)).order(Goal::tile((0, 0))))?;
    settle(&mut sim);
    assert_eq!(sim.status(walker)?, Status::Unreachable);
    sim.edit([Edit::remove_thin_wall((2, 0), (3, 0)), Edit::remove_fence((1, 0), (0, 0))], Occupied::Evict)?;
    settle(&mut sim);
    assert_eq!(sim.status(walker)?, Status::Arrived);
    Ok(())
}
