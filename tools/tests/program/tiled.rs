//! The program on maps of Tiled and LDtk, held to the plain map that they draw.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;
use throng::Map;
use throng::scenario::{TiledRules, read_map};

use crate::workspace::{Workspace, last_row};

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
        base64(
            r#"compression="zstd""#,
            &ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest),
        ),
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
fn a_lost_template_stops_only_a_wall() {
    let workspace = Workspace::new();
    workspace.write("circle.tx", r#"<template><object template="circle.tx"/></template>"#);
    for template in ["circle.tx", "missing.tx"] {
        let objects = format!(r#"<objectgroup><object id="1" template="{template}" x="0" y="0"/></objectgroup>"#);
        workspace.write("a.tmx", tmx(&(objects + &layer("Walls", &csv(&WALLS)))));
        assert_eq!(workspace.hash("--scen room.scen --map a.tmx"), workspace.hash("--scen room.scen"));
    }
    assert!(workspace.output("path --scen room.scen --map a.tmx").1.contains("missing.tx"));
    workspace.write("a.tmx", tmx(r#"<objectgroup name="Walls"><object template="missing.tx"/></objectgroup>"#));
    workspace.assert_refused("--map a.tmx", &["a.tmx:7:", "missing.tx"]);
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
fn a_map_has_one_hash_in_every_format() {
    let workspace = Workspace::new();
    let mut cells = WALLS.map(|gid| if gid == 0 { 0 } else { 2 });
    cells[1..4].fill(3);
    workspace.write("a.tmx", tmx(&layer("ground", &csv(&cells))));
    let tile = |id, name, value| json!({ "id": id, "properties": [{ "name": name, "value": value }] });
    let tmj = json!({
        "orientation": "orthogonal", "width": 6, "height": 4, "tilewidth": 8, "tileheight": 8,
        "tilesets": [{ "firstgid": 1, "tiles": [tile(1, "collides", json!(true)), tile(2, "cost", json!(7))] }],
        "layers": [{ "type": "tilelayer", "width": 6, "height": 4, "data": cells }],
    });
    let grid = json!({
        "__identifier": "Terrain", "__type": "IntGrid", "__cWid": 6, "__cHei": 4, "__gridSize": 8, "intGridCsv": cells,
    });
    let values = json!([{ "value": 2, "identifier": "rock" }, { "value": 3, "identifier": "mud" }]);
    let ldtk = json!({
        "defs": { "layers": [{ "identifier": "Terrain", "intGridValues": values }] },
        "levels": [{ "identifier": "Title", "layerInstances": [] }, { "identifier": "Room", "layerInstances": [grid] }],
    });
    workspace.write("a.tmj", tmj.to_string()).write("a.ldtk", ldtk.to_string());
    let keys = "level = 'Room'\nfloors = ['Terrain']\nwall_values = [2]\ncost_values = { mud = 7 }";
    workspace.write("a.toml", format!("map_file = 'a.ldtk'\n{keys}"));

    let hash = |options: &str| workspace.hash(&format!("--scen room.scen {options}"));
    let same = ["--map a.tmj", "--map a.ldtk --level room --wall-values rock --cost-values mud=7", "a.toml"];
    assert_eq!(same.map(hash), ["--map a.tmx"; 3].map(hash));
    assert_ne!(hash("--map a.tmx"), hash(""));
    assert_eq!(["--map a.tmx --costs off", "a.toml --costs off"].map(hash), [""; 2].map(hash));
}

#[test]
fn no_output_replaces_a_tileset() {
    let workspace = Workspace::new();
    workspace.write("ground.tsx", format!("<tileset {TILESET}"));
    workspace.write("a.tmx", tmx(&layer("walls", &csv(&WALLS))).replace(TILESET, r#"source="ground.tsx"/>"#));
    workspace.assert_refused("--map a.tmx --trace ground.tsx", &["ground.tsx"]);
    assert!(std::fs::read_to_string(workspace.path("ground.tsx")).unwrap().ends_with(TILESET));
}

#[test]
fn an_infinite_map_keeps_its_coordinates_in_every_input_and_output() {
    let workspace = Workspace::new();
    let chunk = |x, y, width, gids: &[u32]| {
        let data = csv(gids)
            .replace(r#"data encoding="csv""#, &format!(r#"chunk x="{x}" y="{y}" width="{width}" height="4""#));
        data.replace("/data", "/chunk")
    };
    let chunks = chunk(0, 0, 6, &WALLS.map(|gid| gid + 1)) + &chunk(-1, -3, 1, &[0, 0, 0, 1]);
    let ground = layer("ground", &format!(r#"<data encoding="csv">{chunks}</data>"#));
    workspace.write("a.tmx", tmx(&ground).replace(r#"infinite="0""#, r#"infinite="1""#));

    workspace.write("a.scen", "0 a.tmx 6 4 1 1 4 1 0\n0 a.tmx 6 4 -1 0 2 0 0\n0 a.tmx 6 4 0 0 0 -1 0");
    assert_eq!(workspace.output("path --map a.tmx --scen a.scen --moves 4").0, "5.00000000\n3.00000000\nnone\n");

    let fixtures = "door = [{ at = [2, 3], key = 1 }]\nevent = [{ tick = 0, block = [[2, 0]] }]";
    let way = "link = [{ from = [0, 3], to = [5, 3] }]\ngoals = [[5, 0, 5, 0]]\nagent = [{ at = [-1, 0] }]";
    workspace.write("a.toml", format!("map_file = 'a.tmx'\nmoves = 4\n{fixtures}\n{way}"));
    let (summary, rows) = workspace.trace("a.toml");
    assert_eq!((&summary["origin"], &summary["moves"], rows[0].at), (&json!([-1, -3]), &json!(8), [-1, 0, 0]));
    assert_eq!(last_row(&rows, 0).1, [5, 0, 0]);
    workspace.summary("a.toml --ticks 2 --save a.snapshot");
    assert_eq!(last_row(&workspace.trace("--load a.snapshot").1, 0), last_row(&rows, 0));

    workspace
        .write("a.toml", "map_file = 'a.tmx'\nagent = [{ at = [2, 1] }]")
        .assert_refused("a.toml", &["wall at (2, 1)"]);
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
    refuse(
        &good.replace(r#"value="7""#, r#"value="0""#),
        "",
        &["a.tmx:7:", "1 to 255, not `0`", "tile 2 of `ground`", "--costs off"],
    );
    refuse(&good, "--wall-layer wals", &["`wals`", "`walls`"]);
    refuse(&good, "--cost-property price", &["`price`"]);
    refuse(&good, "--floors walls,attic", &["`attic`", "`walls`"]);
    refuse(&good, "--wall-values Rock", &["`Rock`"]);
    refuse(&good, "--cost-values mud=0", &["1 to 255"]);
    refuse(&good, "--level 1", &["no levels"]);
    refuse(&format!("<tileset {TILESET}"), "", &["a.tmx:1:", "not `tileset`"]);
    refuse(r#"{ "type": "map" }"#, "", &["a.tmx:1:", "`orientation`"]);
    refuse(&r#"{"a":"#.repeat(99_999), "", &["a.tmx:1:", "depth"]);
    refuse("{\n\"type\": map }", "", &["a.tmx:2:", "not valid JSON"]);
}
