//! Bad input gets exit status 2, and a message with the file, the line and the cause.

use crate::workspace::{ROOM, TASKS, Workspace};

#[test]
fn bad_maps() {
    let workspace = Workspace::new();
    for (text, place, cause) in [
        (ROOM.replace("..@...", "..@.."), "a.map:7:", "5 tiles"),
        (ROOM.replace("height 4", "height 5"), "a.map:2:", "holds 4 rows"),
        (ROOM.replace("height 4", "height 30000"), "a.map:2:", "holds 4 rows"),
        (ROOM.replace("width 6", "width 99999999999"), "a.map:3:", "from 1 to 32768"),
        (ROOM.replace("width 6\n", ""), "a.map:3:", "no `width`"),
        (ROOM.replace("map\n", ""), "a.map:4:", "`map`"),
        (ROOM.replace('T', "?").replace('\n', "\r\n"), "a.map:6:", "'?' at (3, 1)"),
        ("\n...\n\n..\n".to_owned(), "a.map:4:", "has 2 tiles"),
        ("###".to_owned(), "a.map:", "no floor"),
        (" \n".to_owned(), "a.map:", "empty"),
        ("\u{89}PNG\0\0\0".to_owned(), "a.map:", "not text"),
        (TASKS.to_owned(), "a.map:1:", "task list"),
    ] {
        workspace.write("a.map", text).assert_refused("--map a.map", &[place, cause]);
    }
    workspace.assert_refused("--map missing.map", &["missing.map: cannot read"]);
    workspace.assert_refused("--map .", &[".: cannot read"]);
}

#[test]
fn bad_task_lists() {
    let workspace = Workspace::new();
    for (row, cause) in [
        ("0 room.map 6 4 2 1 0 0 1", "on a wall at (2, 1)"),
        ("0 room.map 6 4 5 0 1 1 1", "same tile, (5, 0), as agent 1 on line 3"),
        ("0 room.map 6 4 1 1 6 0 1", "goal (6, 0) is outside"),
        ("0 room.map 8 8 1 1 0 0 1", "8 x 8"),
        ("0 room.map 6 4 1 x 0 0 1", "start's y"),
        ("0 room.map 6 4 1 1 0 0", "found 8"),
        ("0,room.map,6,4,1,1,0,0,1,41", "9 fields"),
        ("version 2", "version `2`"),
    ] {
        workspace.write("a.scen", format!("{TASKS}{row}")).assert_refused("--scen a.scen", &["a.scen:4:", cause]);
    }
    workspace.assert_refused("--scen room.scen --agents 3", &["room.scen:", "only 2"]);
    workspace.write("a.scen", "version 1").assert_refused("--map room.map --scen a.scen", &["a.scen:", "no rows"]);
    workspace.write("far/a.scen", TASKS).assert_refused("--scen far/a.scen", &["a.scen:", "--map"]);
}

#[test]
fn bad_scenarios() {
    let workspace = Workspace::new();
    for (text, line, cause) in [
        ("tick = 5", 2, "unknown key `tick`"),
        ("ticks = ", 2, "TOML"),
        ("ticks = -1", 2, "`ticks` must be a whole number"),
        ("ticks = 1\nTicks = 2", 2, "twice"),
        ("ticks.most = 1", 2, "`ticks` must be a whole number"),
        ("trace = true", 2, "`trace` must be text in quotes, not `true`"),
        ("door = 5", 2, "`door` must be a list"),
        ("door = [[[0, 0], 1]]", 2, "`door` must be a list of tables"),
        ("cost_values = { Mud = 0 }", 2, "`cost_values` must be a whole number from 1 to 255"),
        ("link = [{ from = [0, 0], too = [1, 0] }]", 2, "unknown key `too`: the keys of `link` are from, to"),
        ("event = [{ tick = 1, open = [[0, 0],\n[1]] }]", 3, "`open` must be a tile"),
        ("goals = [[0, 0, 1, 1],\n[0, 0]]", 3, "`goals` must be rectangles"),
        ("[[agent]]\nat = [0, 0]\n[[agent]]\nat = [1, 0]\nSize = 5", 6, "`size` must be a whole number from 1 to 4"),
        ("agent = [{ at = [0, 0], team = 256 }]", 2, "`team` must be a whole number from 0 to 255"),
        ("agent = [{ at = [0, 0], speed = 'fast' }]", 2, "`speed` must be a number"),
        ("speed = 1\nagent = [{ at = [0, 0] },\n{ at = [1, 0], speed = 2 }]", 4, "above 0 and at most 1"),
        ("agent = [{ at = [0, 0], teams = 1 }]", 2, "the keys of `agent` are at, goal, size, keys, team, speed"),
        ("moves = 6", 2, "one of 4, 8"),
        ("speed = nan", 2, "above 0"),
        ("threads = 5000", 2, "from 1 to 1024"),
        ("agents = 6", 2, "more agents than tiles"),
        ("goals = []", 2, "shared `goals`"),
        ("goals = [[0, 0, 9, 9]]", 2, "(9, 9) is outside"),
        ("goals = [0, 0, 1, 1]", 2, "rectangles"),
        ("map_file = 'room.map'", 2, "not both"),
        ("scen = 'missing.scen'", 2, "missing.scen"),
        ("agent = [\n{ at = [0, 0] },\n{ at = [2, 1] }]", 4, "agent 1 starts on a wall"),
        ("agent = [\n{ at = [0, 0], size = 2 },\n{ at = [1, 1] }]", 4, "agent 0 on line 3"),
        ("agent = [{ at = [2147483647, 0], size = 2 }]", 2, "outside"),
        ("agent = [{ at = [0, 0], goal = [0, 0, 1] }]", 2, "outside"),
        ("agent = [{ at = [0] }]", 2, "[x, y]"),
        ("[[agent]]\nat = [0, 0]\ncolour = 1", 4, "unknown key `colour`"),
        ("\n[[agent]]\ngoal = [0, 0]", 3, "needs `at`"),
        ("agent = [{ at = [0, 0] }]\ndoor = [{ at = [0, 0], key = 1 }]", 2, "without its key"),
        ("door = [{ at = [0, 0], key = 1 },\n{ at = [0, 0], key = 2 }]", 3, "another key"),
        ("link = [{ from = [0, 0], to = [-1, 0] }]", 2, "outside"),
        ("event = [{ tick = 999999999999, block = [[7, 7]] }]", 2, "outside"),
    ] {
        workspace.write("a.toml", format!("map = ['...', '..#']\n{text}"));
        workspace.assert_refused("a.toml", &[&format!("a.toml:{line}:"), cause]);
    }
    for (text, place, cause) in [
        ("seed = 1\nmap = '''\n...\n\n...\n..\n'''", "a.toml:6:", "2 tiles"),
        ("layers = [\n'..',\n'.x',\n]", "a.toml:3:", "'x' at (1, 0, 1)"),
        ("map = 'room.map'", "a.toml:1:", "`map_file`"),
        ("\nmap_file = 'missing.map'", "a.toml:2:", "missing.map"),
        ("", "a.toml:", "empty"),
        (ROOM, "a.toml:1:", "TOML"),
        ("map = '.'\nagent = [{ at = [0, 0] }]\nevent = [{ tick = 2, block = [[0, 0]] }]", "a.toml:3:", "no free tile"),
    ] {
        workspace.write("a.toml", text).assert_refused("a.toml", &[place, cause]);
    }
}

#[test]
fn bad_options() {
    let workspace = Workspace::new();
    for option in ["speed 0", "speed 1.5", "speed -1", "threads 0", "goals 0", "goals few", "moves 5", "ticks -1"] {
        let (name, _) = option.split_once(' ').unwrap();
        workspace.assert_refused(&format!("--map room.map --{option}"), &[name]);
    }
    workspace.assert_refused("room.map", &["room.map:1:", "after --map"]);
    workspace.assert_refused("room.scen", &["room.scen:1:", "after --scen"]);
    workspace.assert_refused("--map room.map --agents 4000000000", &["room.map:", "21 tiles"]);
    workspace.assert_refused("--map room.map --wall-layer walls", &["room.map:", "Tiled"]);
}
