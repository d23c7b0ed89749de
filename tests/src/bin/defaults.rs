//! Plays a game with the default features and builder, and fails unless it goes as on one thread of the CPU.
//! `tests/cross.sh` runs it as WebAssembly.

use throng::{Agent, Backend, Builder, Error, Executor, Goal, Rect, Simulation};

fn main() -> Result<(), Error> {
    // Large enough that `Backend::Auto` wants a GPU for it.
    let builder = Simulation::builder(256, 256);
    let (usual, plain) = (play(builder.clone())?, play(builder.backend(Backend::Cpu).executor(Executor::serial()))?);
    assert!(usual.counters().arrivals > 0 && usual.state_hash() == plain.state_hash());
    if cfg!(target_family = "wasm") {
        assert_eq!(usual.backend(), Backend::Cpu);
        assert!(matches!(Simulation::builder(4, 4).backend(Backend::Gpu).build(), Err(Error::Backend(_))));
    }
    Ok(())
}

fn play(builder: Builder<'_>) -> Result<Simulation, Error> {
    let mut sim = builder.build()?;
    for (start, end) in [(10, 240), (240, 10)] {
        let goal = sim.add_goal(Goal::rect(Rect::new((end, end), (end + 9, end + 9))))?;
        sim.spawn_all(vec![Agent::near((start, start)).order(goal); 200])?;
    }
    (0..400).for_each(|_| sim.step());
    Ok(sim)
}
