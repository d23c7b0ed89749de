//! Smooth poses.

use throng::glam::{Vec2, Vec3};
use throng::{Agent, ClassId, Goal, Simulation, Smoother, Speed};

use crate::Result;

#[test]
fn a_walk_is_drawn_to_its_end() -> Result {
    let mut sim = Simulation::builder(16, 16).build()?;
    let walker = sim.spawn(Agent::at((3, 1)).speed(Speed::ratio(1, 2)?).order(Goal::tile((3, 12))))?;
    let mut smoother = Smoother::new();
    smoother.set_turn_rate(ClassId::default(), 0.5)?;
    let mut last_change = None;
    for _ in 0..40 {
        sim.step();
        for alpha in [0.0, 0.5] {
            smoother.update(&sim, alpha);
            last_change = smoother.changed().last().or(last_change);
        }
    }
    let pose = smoother.pose(walker).ok_or("it is on the board")?;
    assert!(smoother.is_still() && pose.is_at_rest && smoother.poses().map(|(agent, _)| agent).eq([walker]));
    assert_eq!((pose.centre, pose.velocity), (Vec3::new(3.0, 12.0, 0.0), Vec2::ZERO));
    assert_eq!(last_change.map(|(_, pose)| pose.centre), Some(pose.centre));
    assert!((pose.facing.to_degrees() - 90.0).abs() < 1.0);
    Ok(())
}
