//! Tiled maps, held to the plain map that they draw.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use throng::scenario::{TiledRules, read_map};
use throng::{Map, Terrain};

use crate::workspace::Workspace;

const FLIPPED: u32 = 1 << 31;
/// The walls of `room.map`.
pub const WALLS: [u32; 24] = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1 | FLIPPED, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// Tile 1 has no properties, tile 2 collides, and tile 3 costs 7 and is mud.
const TILESET: &str = r#"name="ground" tilewidth="8" tileheight="8" tilecount="4" columns="4">
<tile id="1"><properties><property name="Collides" type="bool" value="true"/></properties></tile>
<tile id="2"><properties><property name="cost" type="int" value="7"/><property name="mud" value="9"/></properties></tile>
</tileset>"#;

/// `layers` begins on line 7.
pub fn tmx(layers: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="6" height="4" tilewidth="8" tileheight="8" infinite="0">
<tileset firstgid="1" {TILESET}
{layers}
</map>"#
    )
}

pub fn layer(name: &str, data: &str) -> String {
    format!(r#"<layer id="1" name="{name}" width="6" height="4">{data}</layer>"#)
}

fn csv(gids: &[u32]) -> String {
    format!(r#"<data encoding="csv">{}</data>"#, gids.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
}

pub fn encodings(gids: &[u32]) -> [String; 6] {
    let bytes: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let (mut zlib, mut gzip) =
        (ZlibEncoder::new(Vec::new(), Compression::fast()), GzEncoder::new(Vec::new(), Compression::fast()));
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    let base64 = |compression: &str, bytes: &[u8]| {
        format!("<data encoding=\"base64\" {compression}>\n {}\n</data>", BASE64_STANDARD.encode(bytes))
    };
    let element = |&gid: &u32| if gid == 0 { "<tile/>\n".to_owned() } else { format!("<tile gid=\"{gid}\"/>\n") };
    [
        csv(gids),
        format!("<data>{}</data>", gids.iter().map(element).collect::<String>()),
        base64("", &bytes),
        base64(r#"compression="zlib""#, &zlib.finish().unwrap()),
        base64(r#"compression="gzip""#, &gzip.finish().unwrap()),
        base64(r#"compression="zstd""#, &zstd::encode_all(&bytes[..], 1).unwrap()),
    ]
}

fn read(text: &str, choose: impl FnOnce(&mut TiledRules)) -> Map {
    let mut rules = TiledRules::default();
    choose(&mut rules);
    read_map(Workspace::new().write("a.tmx", text).path("a.tmx"), &rules).unwrap()
}

#[test]
fn every_encoding_gives_the_plain_map() {
    let workspace = Workspace::new();
    let expected = workspace.hash("--scen room.scen");
    for data in encodings(&WALLS) {
        workspace.write("a.tmx", format!("\u{feff}{}", tmx(&layer("Walls", &data)).replace('\n', "\r\n")));
        assert_eq!(workspace.hash("--scen room.scen --map a.tmx"), expected, "{data}");
    }
}

#[test]
fn walls_come_from_a_layer_a_group_or_a_property() {
    let workspace = Workspace::new();
    let expected = workspace.hash("--scen room.scen");
    let hash = |text: String, options: &str| {
        workspace.write("a.tmx", text).hash(&format!("--scen room.scen --map a.tmx {options}"))
    };
    let grouped = tmx(&format!(r#"<group id="2" name="town">{}</group>"#, layer("houses", &csv(&WALLS))));
    assert_eq!(hash(grouped.clone(), "--wall-layer houses"), expected);
    assert_eq!(hash(grouped.clone(), "--wall-layer Town"), expected);
    assert_ne!(hash(grouped, ""), expected);
    assert!(workspace.output("run --map a.tmx --ticks 1 --backend cpu").1.contains("--wall-layer"));

    let by_property = tmx(&layer("ground", &csv(&WALLS.map(|gid| gid + 1))));
    assert_eq!(hash(by_property.replace("orthogonal", "isometric"), ""), expected);
    assert_eq!(hash(by_property.replace("Collides", "rock"), "--wall-property rock"), expected);
    workspace.write("sets/ground.tsx", format!("<tileset {TILESET}"));
    assert_eq!(hash(by_property.replace(TILESET, r#"source="sets/ground.tsx"/>"#), ""), expected);
}

#[test]
fn path_reads_a_map_by_the_same_options() {
    let workspace = Workspace::new();
    workspace.write("a.tmx", tmx(&layer("houses", &csv(&WALLS))));
    workspace.write("a.scen", "version 1\n0 a.tmx 6 4 1 1 4 1 5\n");
    let length = |options: &str| workspace.output(&format!("path --map a.tmx --scen a.scen --moves 4 {options}")).0;
    assert_eq!([length(""), length("--wall-layer houses")], ["3.00000000\n", "5.00000000\n"]);
}

#[test]
fn costs_come_from_a_property_or_a_layer() {
    let mut gids = [0; 24];
    gids[..3].copy_from_slice(&[1, 3, 4]);
    let text = tmx(&(layer("ground", &csv(&[1; 24])) + &layer("effort", &csv(&gids))));
    let costs = |map: Map| [0, 1, 2, 3].map(|x| map.cost((x, 0)).unwrap());
    assert_eq!(costs(read(&text, |_| ())), [1, 7, 1, 1]);
    assert_eq!(costs(read(&text, |rules| rules.cost_property = Some("mud".into()))), [1, 9, 1, 1]);
    assert_eq!(costs(read(&text, |rules| rules.cost_layer = Some("effort".into()))), [1, 7, 4, 1]);
}

#[test]
fn objects_count_for_nothing_whatever_their_templates() {
    let workspace = Workspace::new();
    workspace.write("circle.tx", r#"<template><object template="circle.tx"/></template>"#);
    for template in ["circle.tx", "missing.tx"] {
        let objects = format!(r#"<objectgroup><object id="1" template="{template}" x="0" y="0"/></objectgroup>"#);
        workspace.write("a.tmx", tmx(&(objects + &layer("Walls", &csv(&WALLS)))));
        assert_eq!(workspace.hash("--scen room.scen --map a.tmx"), workspace.hash("--scen room.scen"));
    }
}

#[test]
fn a_walk_over_costly_ground_is_no_stall() {
    let workspace = Workspace::new();
    let mut gids = [3; 24];
    gids[6..11].fill(2);
    workspace.write("a.tmx", tmx(&layer("ground", &csv(&gids))).replace(r#"value="7""#, r#"value="255""#));
    let agents = "[{ at = [0, 0], goal = [0, 3] }]";
    workspace.write("a.toml", format!("map_file = 'a.tmx'\nmoves = 4\nagent = {agents}"));
    let summary = workspace.summary("a.toml");
    assert_eq!((&summary["ending"], &summary["arrivals"]), (&"rest".into(), &1.into()));
}

#[test]
fn an_infinite_map_spans_its_chunks() {
    let chunk =
        |x: i32, y: i32| format!(r#"<chunk x="{x}" y="{y}" width="16" height="16">0,1{}</chunk>"#, ",0".repeat(254));
    let data = format!(r#"<data encoding="csv">{}{}</data>"#, chunk(-16, -32), chunk(16, -16));
    let mut expected = Map::new(48, 32, 1).unwrap();
    expected.set_terrain((1, 0), Terrain::WALL).and(expected.set_terrain((33, 16), Terrain::WALL)).unwrap();
    assert_eq!(read(&tmx(&layer("walls", &data)).replace(r#"infinite="0""#, r#"infinite="1""#), |_| ()), expected);
}

#[test]
fn bad_maps_are_refused_by_name() {
    let workspace = Workspace::new();
    let refuse = |text: &str, options: &str, parts: &[&str]| {
        workspace.write("a.tmx", text).assert_refused(&format!("--map a.tmx {options}"), parts);
    };
    for data in encodings(&WALLS[..23]) {
        refuse(&tmx(&layer("walls", &data)), "", &["a.tmx:7:", "23 tiles"]);
    }
    for data in encodings(&[0; 5000]) {
        refuse(&tmx(&layer("walls", &data)), "", &["a.tmx:7:", "more than the 24"]);
    }
    let good = tmx(&layer("walls", &csv(&[3; 24])));
    for orientation in ["hexagonal", "staggered"] {
        refuse(&good.replace("orthogonal", orientation), "", &["a.tmx:2:", orientation]);
    }
    refuse(&good.replace(r#"width="6""#, r#"width="99999""#), "", &["a.tmx:2:", "too large"]);
    refuse(&good[..good.len() - 30], "", &["a.tmx:7:", "ends"]);
    refuse(&tmx(&"<group>".repeat(9999)), "", &["a.tmx:7:", "nested"]);
    refuse(&good.replace(TILESET, r#"source="lost.tsx"/>"#), "", &["a.tmx:", "lost.tsx"]);
    refuse(&good.replace(r#"value="7""#, r#"value="0""#), "", &["a.tmx:", "from 1 to 255"]);
    refuse(&good, "--wall-layer wals", &["`wals`", "`walls`"]);
    refuse(&good, "--cost-property price", &["`price`"]);
    refuse(r#"{ "type": "map" }"#, "", &["a.tmx:1:", "TMX"]);
}
