//! Tiled's kinds of file, old and new.

use throng::Tile;

use crate::{cells, drawn, file_names, layer, picture, read, tmx, try_read};

fn infinite(layers: &[(&str, (i32, i32), &str)]) -> String {
    let layer = |&(name, (x, y), rows): &(&str, (i32, i32), &str)| {
        let (size, csv) = cells(rows);
        format!(
            r#"<layer name="{name}"><data encoding="csv"><chunk x="{x}" y="{y}" {size}>{csv}</chunk></data></layer>"#
        )
    };
    tmx(30, 20, &layers.iter().map(layer).collect::<String>()).replace("<map", r#"<map infinite="1""#)
}

#[test]
fn xml_and_json_give_one_map() {
    for text in [include_str!("../../samples/yard.tmx"), include_str!("../../samples/yard.tmj")] {
        let level = read(text);
        assert_eq!(
            (&picture(&level.map)[..], level.origin),
            ("#.....##/..#...../.4..#.../.......#", Tile::new(-4, -2, 0))
        );
    }
}

#[test]
fn json_from_before_tiled_1_2_is_read() {
    let map = r#"{ "orientation": "orthogonal", "width": 4, "height": 1, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{ "firstgid": 1, "tiles": { "1": { "type": "Wall" }, "2": { "terrain": [0, 0, 0, 0] } },
            "tileproperties": { "2": { "solid": "true" }, "3": { "cost": 2 } }, "tilepropertytypes": {} }],
        "layers": [{ "type": "tilelayer", "width": 4, "height": 1, "data": [1, 2, 3, 4], "properties": null }] }"#;
    assert_eq!(drawn(map), ".##2");
}

#[test]
fn all_four_flip_bits_are_cleared() {
    let gids: Vec<_> = (0..16_u32).map(|flips| (flips << 28 | 2).to_string()).collect();
    let layer = layer("ground", &"0".repeat(16)).replace(&["0"; 16].join(","), &gids.join(","));
    assert_eq!(
        drawn(&tmx(16, 1, &format!(r#"<tileset firstgid="1"><tile id="1" type="Wall"/></tileset>{layer}"#))),
        "#".repeat(16)
    );
}

#[test]
fn what_is_not_needed_may_be_odd_or_absent() {
    let tilesets = r#"<properties><property name="tint" type="color" value=""/></properties>
        <tileset firstgid="1" tilecount="-4e99" columns="many" name="R & D"><image width="0"/><wangsets><wangset/></wangsets>
        <tile id="4000000000"><animation><frame/></animation></tile></tileset>
        <tileset firstgid="5" source="unused.tsx"/><tileset firstgid="9" source=":/automap-tiles.tsx"/><imagelayer offsetx="?"/>"#;
    assert_eq!(drawn(&tmx(3, 1, &(tilesets.to_owned() + &layer("walls", "019")))), ".##");
}

#[test]
fn templates_in_either_syntax_are_overridden_by_their_objects() {
    let objects = r#"<tileset firstgid="1" source="art\set.tsj"/><objectgroup>
        <object template="art/long.tx"/><object template="art/long.tx" y="16" width="16" height="16"/>
        <object template="art/long.tx" y="32"><properties><property name="solid" value="false"/></properties></object>
        <object template="art/rock.tj" x="48" y="32"/><object template="art/rock.tj" gid="1" x="48" y="48"/></objectgroup>"#;
    let files = [
        ("a.tmx", &tmx(4, 3, objects)[..]),
        ("art/long.tx", r#"<template><object type="Wall" width="48" height="16"/></template>"#),
        (
            "art/rock.tj",
            r#"{ "type": "template", "tileset": { "firstgid": 7, "source": "../art/set.tsj" }, "object": { "gid": 8 } }"#,
        ),
        (
            "art/set.tsj",
            r#"{ "type": "tileset", "tiles": [{ "id": 1, "class": "Obstacle", "imagewidth": 16, "imageheight": 32 }] }"#,
        ),
    ];
    let level = try_read(&files, |_| ()).unwrap();
    assert_eq!(picture(&level.map), "####/#..#/....");
    assert_eq!(file_names(&level), ["a.tmx", "set.tsj", "long.tx", "rock.tj"]);
}

#[test]
fn an_infinite_map_has_an_origin_and_no_floor_in_the_void() {
    let level = read(&infinite(&[("ground", (-2, 1), "111/101/110"), ("walls", (0, 1), "1")]));
    assert_eq!((&picture(&level.map)[..], level.origin), ("###/..#/.#./..#", Tile::new(-2, 0, 0)));
    assert_eq!((level.to_world((0, 1)), level.to_editor((2, 1))), (Tile::new(2, 1, 0), Tile::new(0, 1, 0)));

    let far = read(&infinite(&[("ground", (500_000, -70_000), "11")]));
    assert_eq!((&picture(&far.map)[..], far.origin), ("..", Tile::new(500_000, -70_000, 0)));
}

#[test]
fn walls_alone_enclose_floor() {
    let walls = ("walls", (0, 0), "11110/10010/11110");
    assert_eq!(drawn(&infinite(&[walls, ("flowers", (4, 0), "1")])), "####./#..##/#####");
    assert_eq!(drawn(&infinite(&[walls, ("ground", (1, 1), "1")])), "#####/#.###/#####");
}

#[test]
fn an_infinite_map_without_tiles_spans_its_objects() {
    let walls = r#"<objectgroup name="Walls" offsetx="-16"><object x="-16" y="-16" width="32" height="16"/>
        <object x="48" width="16" height="16"/></objectgroup>"#;
    let level = read(&tmx(1, 1, walls).replace("<map", r#"<map infinite="1""#));
    assert_eq!((&picture(&level.map)[..], level.origin), ("##.../....#", Tile::new(-2, -1, 0)));
}

#[test]
fn odd_numbers_matter_only_in_a_shape_that_is_needed() {
    for object in [r#"<object x="nan" y="inf"/>"#, r#"<object><polygon points="0,0 nan,1"/></object>"#] {
        let map =
            |name| tmx(2, 1, &format!(r#"{}<objectgroup name="{name}">{object}</objectgroup>"#, layer("walls", "01")));
        assert_eq!(drawn(&map("Events")), ".#");
        assert!(try_read(&[("map", &map("Collisions"))], |_| ()).unwrap_err().to_string().contains("nan"));
    }
}
