//! What names, classes and properties mean in a Tiled map.

use crate::{drawn, drawn_with, layer, names, picture, properties, tmx, try_read};

/// Gid 1 is plain, and each entry describes the next.
fn tileset(tiles: &[&[(&str, &str)]]) -> String {
    let tiles: String =
        (1..).zip(tiles).map(|(id, it)| format!(r#"<tile id="{id}">{}</tile>"#, properties(it))).collect();
    format!(r#"<tileset firstgid="1" name="land">{tiles}</tileset>"#)
}

fn square(x: u32, attributes: &str, content: &str) -> String {
    format!(r#"<object x="{}" width="16" height="16" {attributes}>{content}</object>"#, x * 16)
}

#[test]
fn layers_are_walls_by_name() {
    for name in ["Walls", "collision", "Collisions Layer", "COLLIDERS", "Walls level 2", "obstacle_objects", "Solid"] {
        assert_eq!(drawn(&tmx(2, 1, &layer(name, "01"))), ".#", "{name}");
    }
    for name in ["Wall shadows", "No collision", "Behind walls", "Wallpaper", "Solid ground", ""] {
        assert_eq!(drawn(&tmx(2, 1, &layer(name, "01"))), "..", "{name}");
    }
    let painted = layer("Walls", "01").replace("<data", &(properties(&[("collides", "false")]) + "<data"));
    assert_eq!(drawn(&tmx(2, 1, &painted)), "..");
}

#[test]
fn properties_are_true_or_false_as_people_write_them() {
    let drawn = |name, value| drawn(&tmx(2, 1, &(tileset(&[&[(name, value)]]) + &layer("ground", "12"))));
    for (name, value) in
        [("solid", "true"), ("isSolid", "1"), ("Collision", "Full"), ("walkable", "false"), ("walkable", "Blocked")]
    {
        assert_eq!(drawn(name, value), ".#", "{name} = {value}");
    }
    let floors = [
        ("collides", "None"),
        ("solid", "0.0"),
        ("wall", "No"),
        ("collisionLayer", "2"),
        ("bridge", "false"),
        ("collision", "Passable"),
    ];
    for (name, value) in floors {
        assert_eq!(drawn(name, value), "..", "{name} = {value}");
    }
}

#[test]
fn the_topmost_tile_that_says_either_way_decides() {
    let tiles = tileset(&[&[("solid", "true")], &[("solid", "false")], &[("walkable", "true")]]);
    let layers = layer("water", "222223") + &layer("over", "013442") + &layer("top", "000020");
    assert_eq!(drawn(&tmx(6, 1, &(tiles + &layers))), "##..##");
}

#[test]
fn the_nearest_owner_decides_for_a_tile() {
    let solid = properties(&[("solid", "true")]);
    let tiles = tileset(&[&[("solid", "false")]]);
    let by_tileset = tiles.replace("</tileset>", &format!("{solid}</tileset>")) + &layer("ground", "012");
    let by_group = format!("{tiles}<group>{solid}{}</group>", layer("ground", "012"));
    let by_class = tiles.clone() + &layer("ground", "012").replace("<layer", r#"<layer class="Obstacle""#);
    for content in [by_tileset, by_group, by_class] {
        assert_eq!(drawn(&tmx(3, 1, &content)), ".#.", "{content}");
    }
    assert_eq!(drawn(&tmx(3, 1, &(tiles + &layer("walls", "012")))), ".##");
}

#[test]
fn objects_are_walls_bridges_and_costs() {
    let objects = [
        square(0, r#"type="collision""#, ""),
        square(1, r#"class="Wall""#, ""),
        square(2, r#"name="wall""#, ""),
        square(3, r#"type="Wall""#, &properties(&[("solid", "false")])),
        square(4, "", &properties(&[("cost", "5")])),
        square(5, r#"type="Wall""#, "<text>Keep out</text>"),
        square(6, "", &properties(&[("walkable", "true")])),
        square(7, "", &properties(&[("solid", "false")])),
    ];
    let content = format!("{}<objectgroup>{}</objectgroup>", layer("walls", "00000011"), objects.concat());
    assert_eq!(drawn(&tmx(8, 1, &content)), "###.5..#");
}

#[test]
fn classes_take_their_defaults_from_the_project() {
    let project = r#"{ "propertyTypes": [
        { "name": "Boulder", "type": "class", "members": [
            { "name": "body", "type": "class", "propertyType": "Physics", "value": { "solid": true } }] },
        { "name": "Physics", "type": "class", "members": [
            { "name": "solid", "type": "bool", "value": false }, { "name": "cost", "type": "int", "value": 3 }] }
    ] }"#;
    let body = |content: &str| {
        format!(
            r#"<properties><property name="body" type="class" propertytype="Physics">{content}</property></properties>"#
        )
    };
    let (plain, lifted) = (body(""), body(&properties(&[("solid", "false"), ("cost", "6")])));
    let tiles = format!(
        r#"<tile id="1" type="Boulder"/><tile id="2">{plain}</tile><tile id="3" class="Boulder">{lifted}</tile>"#
    );
    let map = tmx(4, 1, &format!(r#"<tileset firstgid="1">{tiles}</tileset>{}"#, layer("ground", "1234")));
    let level = try_read(&[("maps/a.tmx", &map), ("game.tiled-project", project)], |_| ()).unwrap();
    assert_eq!((&picture(&level.map)[..], crate::file_names(&level)), (".#36", vec!["a.tmx", "game.tiled-project"]));
}

#[test]
fn rules_choose_classes_ids_and_shapes() {
    let shaped = format!(r#"<tile id="3"><objectgroup>{}</objectgroup></tile>"#, square(0, "", ""));
    let tiles =
        format!(r#"<tileset firstgid="1"><tile id="1" type="Lava"/><tile id="2" type="Mud"/>{shaped}</tileset>"#);
    let map = tmx(5, 1, &(tiles + &layer("ground", "23411") + &layer("Collision", "00012")));
    assert_eq!(drawn(&map), "..###");
    assert_eq!(drawn_with(&map, |rules| rules.tile_shapes = Some(false)), "...##");
    assert_eq!(drawn_with(&map, |rules| rules.wall_values = names(&["lava", "1"])), "#.#.#");
    assert_eq!(drawn_with(&map, |rules| rules.cost_values = Some(vec![("mud".into(), 4)])), ".4###");
}

#[test]
fn a_price_is_named_or_not_read() {
    for price in ["500", "0", "1.5", "3 gold"] {
        let map = tmx(1, 1, &(tileset(&[&[("cost", price)]]) + &layer("shop", "2")));
        let error = try_read(&[("map", &map)], |_| ()).unwrap_err().to_string();
        assert!(error.contains("tile 1 of `land` in the layer `shop`") && error.contains(price), "{error}");
        assert_eq!(drawn_with(&map, |rules| rules.costs = Some(false)), ".");
    }
}

#[test]
fn groups_and_layers_become_floors() {
    let group = |name, layers: String| format!(r#"<group name="{name}">{layers}</group>"#);
    let upstairs = group("Upstairs", layer("boards", "0111") + &layer("walls", "0001"));
    let map = tmx(
        4,
        1,
        &(group("Street", layer("rug", "0100") + &layer("walls", "1000")) + &upstairs + &layer("Walls 3", "0010")),
    );
    assert_eq!(drawn(&map), "#.##");
    let floors = drawn_with(&map, |rules| rules.floors = names(&["street", "upstairs", "walls 3"]));
    assert_eq!(floors, "#... | #..# | ..#.");
}

#[test]
fn a_layer_that_does_not_collide_leaves_the_walls_below_it() {
    let marked =
        |name, property, value| layer(name, "0112").replace("<data", &(properties(&[(property, value)]) + "<data"));
    let shaped = format!(r#"<tile id="1"><objectgroup>{}</objectgroup></tile>"#, square(0, "", ""));
    let below = format!(r#"<tileset firstgid="1">{shaped}</tileset>{}"#, layer("Collision", "1100"));
    let over = |above: String| drawn(&tmx(4, 1, &format!("{below}{above}")));
    assert_eq!(over(marked("Roofs", "collides", "false")), "##..");
    assert_eq!(over(marked("Walls", "collides", "false")), "##..");
    assert_eq!(over(format!(r#"<group name="Walls">{}</group>"#, marked("Shadows", "solid", "false"))), "##..");
    assert_eq!(over(marked("Planks", "walkable", "true")), "#...");
}

#[test]
fn an_object_that_is_merely_named_bridge_opens_no_wall() {
    let (railing, trigger) = (square(0, r#"name="bridge 1""#, ""), square(1, r#"name="Bridge" type="event""#, ""));
    let objects = format!(
        r#"<objectgroup name="Collisions">{railing}</objectgroup><objectgroup>{trigger}{}</objectgroup>"#,
        square(2, r#"type="Bridge""#, "")
    );
    assert_eq!(drawn(&tmx(3, 1, &(layer("walls", "011") + &objects))), "##.");
}
