//! Maps, task lists and scenario files.

use throng::scenario::{Ending, OnArrival, Options, Scenario, TaskList, TiledRules, read_map};
use throng::{Terrain, Tile};

use crate::Result;

#[test]
fn a_scenario_plays() -> Result {
    let mut options = Options::default();
    (options.on_arrival, options.threads) = (Some(OnArrival::Leave), Some(1));
    let mut runner =
        Scenario::parse("map = '....'\nagent = [{ at = [0, 0], goal = [3, 0] }]")?.with(options).start()?;
    while runner.ending().is_none() {
        runner.step()?;
    }
    assert_eq!(
        (runner.ending(), runner.arrival_count(), runner.simulation().agent_count()),
        (Some(Ending::AtRest), 1, 0)
    );
    assert_eq!(Scenario::parse("\nmopes = 4").err().and_then(|error| error.line()), Some(2));
    Ok(())
}

#[test]
fn a_map_and_its_tasks_are_read() -> Result {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("town.map"), "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")?;
    let map = read_map(folder.path().join("town.map"), &TiledRules::default())?;
    let list = TaskList::parse("version 1\n0 town.map 3 2 0 0 2 0 4\n")?;
    list.check(&map)?;
    assert_eq!((map.terrain((1, 0)), list.tasks()[0].goal), (Some(Terrain::WALL), Tile::new(2, 0, 0)));
    Ok(())
}

#[cfg(feature = "tiled")]
#[test]
fn the_levels_of_editors_are_read() -> Result {
    use throng::scenario::{read_level, read_level_from};

    let level = read_level("samples/yard.tmj", &TiledRules::default())?;
    assert_eq!((level.to_editor((0, 0)), level.to_world(level.origin)), (level.origin, Tile::default()));
    assert!(level.files[0].ends_with("yard.tmj") && level.warnings.is_empty());

    let mut rules = TiledRules::default();
    (rules.floors, rules.cost_values) = (Some(vec!["Cellar".into(), "Hall".into()]), Some(vec![("mud".into(), 3)]));
    let files = [("house.ldtk", std::fs::read("samples/house.ldtk")?)];
    assert_eq!(read_level_from("house.ldtk", files, &rules)?.map.layers(), 2);
    Ok(())
}
