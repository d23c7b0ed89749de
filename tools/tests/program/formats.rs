//! Files give the same result however they were saved.

use throng::scenario::Scenario;

use crate::workspace::{ROOM, TASKS, Workspace};

const SCENARIO: &str = r#"# A café.
moves = 4
on_arrival = "stay"
map = """
......
..@T..
"""
[[agent]]
at = [0, 1]
goal = [5, 1]
"#;

/// The text as editors and systems save it.
fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
    vec![
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("Latin-1", text.chars().map(|letter| letter as u8).collect()),
        ("trailing spaces", text.replace('\n', " \t\n").into()),
        ("indentation", text.replace('\n', "\n  ").into()),
        ("blank lines", format!("\n\n{}", text.replace('\n', "\n\n")).into()),
        ("no final newline", text.trim_end().into()),
        ("tabs", text.replace(' ', "\t").into()),
        ("spaces", text.replace('\t', "  ").into()),
    ]
}

#[track_caller]
fn assert_all_alike(name: &str, options: &str, text: &str, typed_forms: &[String]) {
    let workspace = Workspace::new();
    let expected = workspace.write(name, text).hash(options);
    let typed = typed_forms.iter().map(|typed| (typed.as_str(), typed.clone().into_bytes()));
    for (form, bytes) in saved_forms(text).into_iter().chain(typed) {
        assert_eq!(workspace.write(name, bytes).hash(options), expected, "{name} with {form}");
    }
}

#[test]
fn maps() {
    let rows = ROOM.split_once("map\n").unwrap().1;
    let typed = [
        ROOM.to_uppercase(),
        format!("Width 6\nHeight: 4\nMap\n{rows}"),
        rows.to_owned(),
        "GSE...\n..#O..\n..W...\n......".to_owned(),
    ];
    assert_all_alike("a.map", "--map a.map --scen room.scen", ROOM, &typed);
}

#[test]
fn task_lists() {
    let typed = [
        TASKS.replace("version 1", "Version 1.0"),
        TASKS.replace("version 1\n", ""),
        TASKS.replace("room.map", r"C:\My maps\no such.map"),
        TASKS.replace("7.41421356", "7,41"),
        TASKS.replace("7.41421356", "0"),
        TASKS.replace("\t5\t", "\t\"5\"\t").replace("\t3\t", "\t3.0\t"),
        TASKS.replace('\t', ",").replace("version 1", "version 1,,,,,,,,"),
        TASKS.replace('\t', ";").replace("7.41421356", "7,41"),
    ];
    assert_all_alike("a.scen", "--map room.map --scen a.scen", TASKS, &typed);
}

#[test]
fn scenarios() {
    let typed = [
        SCENARIO.replace("[[agent]]", "[[Agent]]").replace("on_arrival = \"stay\"", "On-Arrival = 'Stay'"),
        SCENARIO.replace(" = ", "\u{a0}= ").replace("[[agent]]", "\u{feff}[[agent]]") + "\u{1a}",
        SCENARIO.replace("moves = 4", "moves = \"4\"\nspeed = 1\ncongestion = true\nseed = 0x0"),
        "moves = 4\nmap = ['......', '..##..']\nagent = [{ at = [0, 1, 0], goal = [5.0, 1.0] }]".to_owned(),
    ];
    assert_all_alike("a.toml", "a.toml", SCENARIO, &typed);
}

#[test]
fn large_numbers_and_the_users_names_are_read_exactly() {
    for seed in ["18446744073709551613", "18446744073709551613.0", "' 18446744073709551613 '", "0xfffffffffffffffd"] {
        let scenario = Scenario::parse(&format!("Seed = {seed}\nCost-Values = {{ Deep-Mud = '3' }}")).unwrap();
        assert_eq!(scenario.options().seed, Some(u64::MAX - 2), "{seed}");
        assert_eq!(scenario.options().tiled.cost_values, Some(vec![("Deep-Mud".to_owned(), 3)]));
    }
}

#[test]
fn a_name_is_read_whole_or_refused() {
    let workspace = Workspace::new();
    let scenario = "scen = 'room.scen'\nmap_file = 'café.map'";
    workspace.write("café.map", ROOM).write("a.toml", scenario);
    assert_eq!(workspace.hash("a.toml"), workspace.hash("--scen room.scen"));
    workspace.write("a.toml", scenario.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    workspace.assert_refused("a.toml", &["a.toml:2:", "save the file as UTF-8"]);
}
