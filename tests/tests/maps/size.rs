//! Memory follows what a file holds, not what it claims.

use std::io::Write;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use cpu_time::ThreadTime;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::json;
use throng::scenario::{TiledRules, read_map};
use throng_tests::allocations::measure;
use throng_tests::dice::Dice;

use crate::{layer, tmx, try_read};

/// One map as TMX, TMJ and LDtk.
fn saved_forms(side: u32, csv: &str) -> [String; 3] {
    let size = format!(r#""width": {side}, "height": {side}"#);
    let grid = format!(r#""__type": "IntGrid", "__cWid": {side}, "__cHei": {side}, "__gridSize": 8"#);
    [
        tmx(
            side,
            side,
            &format!(r#"<layer name="Walls" width="{side}" height="{side}"><data encoding="csv">{csv}</data></layer>"#),
        ),
        format!(
            r#"{{ "orientation": "orthogonal", {size}, "tilewidth": 8, "tileheight": 8,
                "layers": [{{ "type": "tilelayer", "name": "Walls", {size}, "data": [{csv}] }}] }}"#
        ),
        format!(
            r#"{{ "identifier": "A", "layerInstances": [{{ "__identifier": "Walls", {grid}, "intGridCsv": [{csv}] }}] }}"#
        ),
    ]
}

/// Reads one random map in each format, and gives the format, the file's size, the CPU time and the heap's peak.
fn read_in_every_format(side: i32) -> Vec<(&'static str, usize, Duration, isize)> {
    let expected = Dice::new(1).map((side, side, 1), 30, 8);
    let cells = (0..side * side).map(|it| u32::from(expected.terrain((it % side, it / side)).unwrap().is_wall()));
    let csv = cells.clone().map(|gid| ["0", "1"][gid as usize]).collect::<Vec<_>>().join(",");
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(&cells.flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let [tmx, tmj, ldtk] = saved_forms(side as u32, &csv);
    let packed = format!(r#""base64" compression="zlib">{}"#, BASE64_STANDARD.encode(zlib.finish().unwrap()));
    let packed = tmx.replace(&format!(r#""csv">{csv}"#), &packed);

    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |(format, text): (_, String)| {
        std::fs::write(&file, &text).unwrap();
        let began = ThreadTime::now();
        let (map, usage) = measure(|| read_map(&file, &TiledRules::default()).unwrap());
        let time = began.elapsed();
        assert_eq!(map, expected, "{format}");
        (format, text.len(), time, usage.peak_bytes)
    };
    [("TMX, CSV", tmx), ("TMX, zlib", packed), ("TMJ", tmj), ("LDtk", ldtk)].map(read).into()
}

#[test]
fn every_format_gives_the_same_map_in_a_few_bytes_a_cell() {
    for (format, _, _, peak_bytes) in read_in_every_format(300) {
        assert!(peak_bytes < 16 * 300 * 300, "{format} takes {peak_bytes} bytes");
    }
}

#[test]
#[ignore = "prints the time and the memory that large maps take"]
fn large_maps() {
    for side in [1024, 4096] {
        for (format, file_bytes, time, peak_bytes) in read_in_every_format(side) {
            let [file, peak] = [file_bytes as f64, peak_bytes as f64].map(|bytes| bytes / 1e6);
            println!("{side}  {format:<10} file {file:5.1} MB  {time:7.1?}  peak {peak:5.1} MB");
        }
    }
}

#[test]
fn a_claimed_size_takes_no_memory() {
    let chunk = r#"<layer><data encoding="csv"><chunk width="30000" height="30000">1</chunk></data></layer>"#;
    let far_chunks = r#"<layer><data encoding="csv"><chunk width="1" height="1">1</chunk>
        <chunk x="30000" y="30000" width="1" height="1">1</chunk></data></layer>"#;
    let large_tiles = r#"<tileset firstgid="1" tilewidth="16000" tileheight="16000"/>"#;
    let claims = [
        tmx(30_000, 30_000, "<objectgroup/>"),
        tmx(2, 1, far_chunks).replace("<map", r#"<map infinite="1""#),
        tmx(99, 1, &format!("{large_tiles}{}", layer("walls", &"1".repeat(99)))),
        saved_forms(30_000, "")[2].replace("intGridCsv", "intGrid"),
        tmx(30_000, 30_000, &layer("walls", "01")),
        tmx(2, 1, chunk).replace("<map", r#"<map infinite="1""#),
        tmx(2, 1, &format!(r#"<tileset firstgid="1" tilewidth="4e9" tileheight="4e9"/>{}"#, layer("walls", "01"))),
    ];
    for text in saved_forms(30_000, "0,1").into_iter().chain(claims) {
        let (level, usage) = measure(|| try_read(&[("map", &text)], |_| ()));
        assert!(level.is_err() && usage.peak_bytes < 1 << 20, "{usage:?} for {text}");
    }
}

#[test]
fn claims_that_are_small_one_by_one_do_not_add_up() {
    let grid = json!({
        "__identifier": "Walls", "__type": "IntGrid", "__cWid": 2048, "__cHei": 2048, "__gridSize": 8, "intGrid": [],
    });
    let level = json!({ "layerInstances": vec![grid; 50] }).to_string();
    assert!(try_read(&[("map", &level)], |_| ()).unwrap_err().to_string().contains("LDtk 0.8"));

    // Each class holds the next one twice.
    let class = |depth: u32| {
        let next = |name| json!({ "name": name, "type": "class", "propertyType": (depth + 1).to_string() });
        json!({ "name": depth.to_string(), "type": "class", "members": [next("a"), next("b"), { "name": "c" }] })
    };
    let project = json!({ "propertyTypes": Vec::from_iter((0..40).map(class)) }).to_string();
    let files = [("map", &tmx(1, 1, r#"<group class="0"/>"#)[..]), ("a.tiled-project", &project)];
    assert!(try_read(&files, |_| ()).unwrap_err().to_string().contains("members"));
}
