//! LDtk's projects.

use serde_json::{Value, json};
use throng::Tile;

use crate::{drawn, drawn_with, file_names, names, picture, read, try_read};

const HOUSE: &str = include_str!("../../samples/house.ldtk");

fn grid(name: &str, cell: u32, values: &[u32]) -> Value {
    json!({
        "__identifier": name, "__type": "IntGrid", "__cWid": values.len(), "__cHei": 1, "__gridSize": cell,
        "intGridCsv": values,
    })
}

/// One layer, which has each of its values once and then an empty cell.
fn project(layer: &str, values: &[Option<&str>]) -> String {
    let cells: Vec<_> = (1..=values.len() as u32).chain([0]).collect();
    let values: Vec<_> = values.iter().map(|name| json!({ "identifier": name })).collect();
    let level = json!({ "identifier": "Level_0", "layerInstances": [grid(layer, 8, &cells)] });
    json!({ "defs": { "layers": [{ "identifier": layer, "intGridValues": values }] }, "levels": [level] }).to_string()
}

#[test]
fn values_are_walls_by_their_names_or_their_layers() {
    assert_eq!(drawn(&project("IntGrid", &[Some("grass"), Some("walls")])), ".#.");
    assert_eq!(drawn(&project("Collisions", &[Some("dirt"), Some("ladder"), None])), "#.#.");
    assert_eq!(drawn(&project("Collisions", &[Some("wall"), Some("mud")])), "#..");
    assert_eq!(drawn(&project("IntGrid", &[None])), "#.");
    let unnamed = project("IntGrid", &[None, None]);
    assert!(read(&unnamed).warnings[0].contains("no walls"));
    assert_eq!(drawn_with(&unnamed, |rules| rules.wall_layer = Some("intgrid".into())), "##.");
    assert_eq!(drawn_with(&unnamed, |rules| rules.wall_values = names(&["2"])), ".#.");
    assert_eq!(drawn_with(&unnamed, |rules| rules.cost_layer = Some("IntGrid".into())), ".2.");
}

#[test]
fn the_first_level_is_read_with_its_doubts() {
    let level = read(HOUSE);
    assert_eq!(picture(&level.map), "#.../....");
    assert!(
        matches!(&level.warnings[..], [levels, values] if levels.contains("`Cellar`") && values.contains("`water`, `mud`"))
    );
}

#[test]
fn rules_choose_levels_values_and_floors() {
    let hall = drawn_with(HOUSE, |rules| {
        (rules.wall_values, rules.cost_values) = (names(&["Walls", "water"]), Some(vec![("mud".into(), 6)]));
    });
    assert_eq!(hall, "##6./....");
    assert_eq!(drawn_with(HOUSE, |rules| rules.level = Some("cellar".into())), ".#.");
    assert_eq!(drawn_with(HOUSE, |rules| rules.floors = names(&["Terrain", "Planks"])), "#.../.... | ..../....");

    let stack = |text| try_read(&[("a", text)], |rules| rules.floors = names(&["c-1", "Hall"])).unwrap();
    assert_eq!((&picture(&stack(HOUSE).map)[..], stack(HOUSE).origin), ("####/#.#. | #.../....", Tile::new(-1, -1, 0)));
    let side_by_side = HOUSE.replace(r#""worldDepth": -1"#, r#""worldDepth": 0"#);
    assert_eq!(picture(&stack(&side_by_side).map), ".#.#/#### | #.../....");
}

#[test]
fn the_finest_layer_that_counts_gives_the_grid() {
    let layers = [grid("Dust", 4, &[1; 8]), grid("Obstacles", 8, &[0, 0, 0, 1]), grid("Walls", 16, &[1, 0])];
    assert_eq!(drawn(&json!({ "identifier": "A", "layerInstances": layers }).to_string()), "##.#");
}

#[test]
fn levels_in_worlds_and_in_files_of_their_own_are_read() {
    let mut house: Value = serde_json::from_str(HOUSE).unwrap();
    let hall = house["levels"][0].to_string();
    let world = |name, file| json!({ "identifier": name, "levels": [{ "identifier": "Hall", "externalRelPath": file, "layerInstances": null }] });
    (house["levels"], house["worlds"]) =
        (json!([]), json!([world("Old", "lost.ldtkl"), world("New", "house/Hall.ldtkl")]));
    let (project, level) = (("house.ldtk", &house.to_string()[..]), ("house/Hall.ldtkl", &hall[..]));
    for files in [[project, level], [level, project]] {
        let choice = (files[0] == project).then(|| "New/Hall".to_owned());
        let found = try_read(&files, |rules| rules.level = choice).unwrap();
        assert_eq!((&found.map, file_names(&found).len()), (&read(HOUSE).map, 2));
    }
    assert!(try_read(&[project], |_| ()).unwrap_err().to_string().contains("lost.ldtkl"));
}

#[test]
fn names_that_the_project_lacks_are_refused() {
    let refusal =
        |choose: fn(&mut throng::scenario::TiledRules)| try_read(&[("a", HOUSE)], choose).unwrap_err().to_string();
    assert!(refusal(|rules| rules.level = Some("Attic".into())).contains("`Attic`: the project has `Hall`, `Cellar`"));
    assert!(refusal(|rules| rules.floors = names(&["Attic"])).contains("`Attic`"));
    assert!(refusal(|rules| rules.wall_values = names(&["lava"])).contains("`water`"));
    assert!(refusal(|rules| rules.wall_layer = Some("People".into())).contains("`Terrain`, `Planks`"));
    assert!(refusal(|rules| rules.wall_property = Some("solid".into())).contains("--wall-values"));
    let short = try_read(&[("a", &HOUSE.replace("1,2,3,0,", ""))], |_| ()).unwrap_err();
    assert!(short.to_string().contains("holds 4 cells, but its size says 8"), "{short}");
}
