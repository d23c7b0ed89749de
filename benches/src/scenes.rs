//! Maps with tasks on them.
//!
//! `THRONG_DATA` names a directory of Moving AI maps, each `NAME.map` with its `NAME.map.scen`, or one that has such a
//! directory called `paths`. Without it, the built-in city is used.

use std::path::PathBuf;

use throng::scenario::{TaskList, TiledRules, city, read_map};
use throng::{Map, Rect, Simulation, Tile};
use throng_primitives::random::Lcg;

/// A map, and pairs of a start and a goal.
#[derive(Debug)]
pub struct MapScene {
    /// The map's name.
    pub name: String,
    /// The file that the map is from, unless it is the city.
    pub file: Option<PathBuf>,
    /// The terrain.
    pub map: Map,
    /// Starts and goals, which are floors.
    pub tasks: Vec<(Tile, Tile)>,
}

impl MapScene {
    /// The scenes of `THRONG_DATA` by name, or else the city.
    pub fn all() -> Vec<MapScene> {
        let Some(data) = std::env::var_os("THRONG_DATA").map(PathBuf::from) else { return vec![MapScene::city()] };
        let directory = Some(data.join("paths")).filter(|inner| inner.is_dir()).unwrap_or(data);
        let files = directory.read_dir().expect("THRONG_DATA names a directory").map(|entry| entry.unwrap().path());
        let mut lists: Vec<PathBuf> = files.filter(|file| file.extension().is_some_and(|end| end == "scen")).collect();
        assert!(!lists.is_empty(), "{} holds no .scen file", directory.display());
        lists.sort();
        let scene = |list: &PathBuf| {
            let map_file = list.with_extension("");
            MapScene {
                name: map_file.file_stem().unwrap().display().to_string(),
                map: read_map(&map_file, &TiledRules::default()).unwrap(),
                tasks: TaskList::read(list).unwrap().tasks().iter().map(|task| (task.start, task.goal)).collect(),
                file: Some(map_file),
            }
        };
        lists.iter().map(scene).collect()
    }

    fn city() -> MapScene {
        let scene = MapScene { name: "city".into(), file: None, map: city(), tasks: Vec::new() };
        let ends = scene.sample(2000, |tile| scene.is_floor(tile));
        MapScene { tasks: ends.chunks(2).map(|pair| (pair[0], pair[1])).collect(), ..scene }
    }

    /// A simulation without agents.
    pub fn simulation(&self) -> Simulation {
        Simulation::builder_for(&self.map).build().unwrap()
    }

    /// About `count` tasks that have a way, spread evenly over the list.
    pub fn spread_tasks(&self, sim: &Simulation, count: usize) -> Vec<(Tile, Tile)> {
        let spread = self.tasks.iter().copied().step_by(self.tasks.len().div_ceil(count));
        spread.filter(|&(from, to)| sim.paths().reachable(from, to).unwrap()).collect()
    }

    /// The tiles of the first layer.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> + use<> {
        Rect::new((0, 0), (self.map.width() as i32 - 1, self.map.height() as i32 - 1)).tiles()
    }

    /// Whether the tile is in the map and no wall.
    pub fn is_floor(&self, tile: Tile) -> bool {
        self.map.terrain(tile).is_some_and(|terrain| !terrain.is_wall())
    }

    /// Draws among the tiles that qualify, alike in every run. If none does, the result is empty.
    pub fn sample(&self, count: usize, qualifies: impl Fn(Tile) -> bool) -> Vec<Tile> {
        let (tiles, mut random): (Vec<Tile>, _) = (self.tiles().filter(|&tile| qualifies(tile)).collect(), Lcg::new(1));
        let draw = |_| Some(tiles[(random.next_u32() as usize).checked_rem(tiles.len())?]);
        (0..count).filter_map(draw).collect()
    }
}
