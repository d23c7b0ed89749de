//! The regions of floors that share a side.
//!
//! The kernel labels each chunk of 32×32 tiles by itself, from a bit a tile, and leaves the joins between chunks to the
//! engine's region graph. `imageproc` reads a byte a tile. It does the same work on an image for each chunk, and a
//! little more on the whole map.

use std::collections::HashMap;

use imageproc::image::{GrayImage, Luma};
use imageproc::region_labelling::{Connectivity, connected_components};
use throng::{Executor, Tile};
use throng_baselines::kernels::LabelsWorkload;
use throng_benches::scenes::MapScene;
use throng_shaders::Compute;
use throng_shaders::labels::{Joins, NONE};

use crate::race::Races;

pub fn run(races: &mut Races, scene: &MapScene) {
    let (labels, compute, executors) = (LabelsWorkload::new(&scene.map), Compute::cpu(), races.executors());
    let is_floor = |x: u32, y: u32| Luma([scene.is_floor(Tile::new(x as i32, y as i32, 0)).into()]);
    let whole = GrayImage::from_fn(scene.map.width(), scene.map.height(), is_floor);
    let picture = |joins: &Joins| GrayImage::from_fn(32, 32, |x, y| Luma([(joins.open[y as usize] >> x & 1) as u8]));
    let pictures: Vec<_> = labels.chunks().iter().map(picture).collect();
    let label = |image: &GrayImage| connected_components(image, Connectivity::Four, Luma([0]));
    let label_each = |executor: &Executor| executor.map(pictures.len(), |index| label(&pictures[index]));

    for (ours, theirs) in compute.label(&executors[0].1, labels.chunks()).iter().zip(label_each(&executors[0].1)) {
        let mut first_tiles = HashMap::from([(0, NONE)]);
        let renamed = (0..).zip(theirs.iter()).map(|(tile, &label)| *first_tiles.entry(label).or_insert(tile));
        assert!(renamed.eq(*ours));
    }

    let mut race = races.start(format!("labels, {}", scene.name));
    race.peer("imageproc, the whole map, 1 thread", || label(&whole));
    race.peer("imageproc, each chunk, 1 thread", || label_each(&executors[0].1));
    race.peer("imageproc, each chunk, 2 threads", || label_each(&executors[1].1));
    for (name, executor) in &executors {
        race.ours(name, || compute.label(executor, labels.chunks()));
    }
}
