//! One flow field over a whole map, with the prices that a crowd has caused.
//!
//! `dijkstra_all` gives each tile its distance and one next tile. The kernel gives each its directions, ranked.

use pathfinding::prelude::dijkstra_all;
use throng::scenario::{Options, Scenario};
use throng::{Backend, Moves};
use throng_baselines::kernels::{DistanceWorkload, PRICING_TICKS, Workload};
use throng_benches::scenes::MapScene;
use throng_shaders::Compute;

use crate::race::Races;

pub fn run(races: &mut Races, scene: &MapScene) {
    let (compute, executors) = (Compute::cpu(), races.executors());
    for (moves, name) in [(Moves::Four, "four"), (Moves::Eight, "eight")] {
        let mut options = Options::default();
        (options.map_file, options.moves, options.backend) = (scene.file.clone(), Some(moves), Some(Backend::Cpu));
        let mut runner = Scenario::default().with(options).start().unwrap();
        (0..PRICING_TICKS).for_each(|_| runner.step().unwrap());
        let field = DistanceWorkload::new(&runner, 1);
        let end = field.ends()[0] as u32;
        let peer =
            || dijkstra_all(&end, |&tile| field.steps_onto(tile as usize).map(|(from, cost)| (from as u32, cost)));

        let (ours, theirs) = (field.distances(&compute, &executors[0].1).remove(0), peer());
        let agrees = |(tile, distance): (u32, _)| tile == end || theirs.get(&tile).map(|it| it.1.into()) == distance;
        assert!((0..).zip(ours).all(agrees));

        let mut race = races.start(format!("a priced field, {name} moves, {}", scene.name));
        race.peer("pathfinding, dijkstra_all", peer);
        let mut field = field.clone();
        for (name, executor) in &executors {
            race.ours(name, || field.time(&compute, executor));
        }
    }
}
