//! A scenario's group orders: formations and attack-moves.

use std::collections::BTreeSet;

use crate::workspace::{Row, Workspace, last_row};

/// Writes `a.toml`, in which agents 0 to 2 stand in the west, and 3 to 5 of another team in the east. The first `event`
/// is on line 4.
fn armies(events: &str) -> Workspace {
    let workspace = Workspace::new();
    let agent = |id: i32| format!("{{ at = [{}, {}], team = {} }}", 2 + id / 3 * 45, 8 + id % 3 * 2, id / 3);
    let agents = (0..6).map(agent).collect::<Vec<_>>().join(", ");
    workspace.write_open_map("open.map", 50, 40);
    workspace.write("a.toml", format!("map_file = 'open.map'\nagent = [{agents}]\nevent = [\n{events}\n]"));
    workspace
}

/// The trace of a run that sends the western agents off with these keys.
fn march(keys: &str) -> Vec<Row> {
    let workspace = armies(&format!("{{ tick = 2, group = [{{ agents = [0, 1, 2], {keys} }}] }}"));
    let (summary, rows) = workspace.trace("a.toml");
    assert_eq!(summary["ending"], "rest", "{keys}");
    rows
}

fn final_tiles(rows: &[Row]) -> BTreeSet<[i32; 2]> {
    (0..3).map(|agent| last_row(rows, agent).1).map(|[x, y, _]| [x, y]).collect()
}

#[test]
fn a_group_ends_in_its_shape() {
    for (keys, tiles) in [
        ("shape = 'keep'", [[20, 28], [20, 30], [20, 32]]),
        ("shape = 'line', facing = 0", [[20, 29], [20, 30], [20, 31]]),
        ("shape = 'Line', facing = 1.5708, spacing = 3", [[17, 30], [20, 30], [23, 30]]),
        ("shape = 'wedge', facing = 1.5708, spacing = 2", [[19, 29], [21, 29], [20, 31]]),
        ("shape = 'box', facing = 3.14159, spacing = 2, attack = false", [[19, 29], [19, 31], [21, 30]]),
    ] {
        assert_eq!(final_tiles(&march(&format!("to = [20, 30], {keys}"))), tiles.into(), "{keys}");
    }
    let packed = march("to = [20, 30]");
    assert!(final_tiles(&packed).iter().all(|[x, y]| (x - 20).abs() <= 1 && (y - 30).abs() <= 1));
    assert_eq!(packed.iter().find(|row| row.status == "moving").unwrap().tick, 2);
}

#[test]
fn every_spelling_of_an_attack_has_its_radius_and_range() {
    // The destination is eight tiles short of the enemy.
    for (attack, status, columns) in [
        ("true", "blocked", 46..=48),
        ("3", "arrived", 39..=39),
        ("10", "blocked", 46..=48),
        ("{ range = 5, sight = true }", "blocked", 42..=43),
        ("{ Radius = 0, range = '10' }", "blocked", 37..=37),
    ] {
        let rows = march(&format!("to = [39, 10], shape = 'keep', attack = {attack}"));
        let (_, [x, ..], found) = last_row(&rows, 1);
        assert!(found == status && columns.contains(&x), "with {attack} it ends {found} at {x}");
    }
}

const BATTLE: &str = "{ tick = 0, group = [{ agents = [0, 1, 2], to = [20, 10], shape = 'wedge', facing = 0.3 }] },
    { tick = 40, block = [[30, 10]], group = [
        { agents = [0, 1, 2], to = [48, 10], shape = 'line', spacing = 2, attack = true },
        { agents = [3, 4, 5], to = [2, 10], attack = { range = 2, sight = true } },
    ] }";

#[test]
fn armies_that_are_engaged_count_as_blocked_and_at_rest() {
    let summary = armies(BATTLE).summary("a.toml");
    assert_eq!((&summary["ending"], &summary["statuses"]["blocked"]), (&"rest".into(), &6.into()), "{summary}");
}

#[test]
fn a_save_keeps_the_orders_that_are_to_come() {
    let workspace = armies(BATTLE);
    let whole = workspace.hash("a.toml --ticks 70");
    workspace.summary("a.toml --ticks 10 --save half");
    workspace.summary("--load half --ticks 35 --save half");
    assert_eq!(workspace.hash("--load half --ticks 25"), whole);
}

#[test]
fn members_stay_and_those_who_have_left_are_passed_over() {
    let workspace = Workspace::new();
    let agents = "agent = [{ at = [0, 0], goal = [1, 0] }, { at = [0, 3], goal = [5, 0] }]";
    let event = "event = [{ tick = 3, group = [{ agents = [0, 1], to = [0, 2] }] }]";
    workspace.write("a.toml", format!("map_file = 'room.map'\non_arrival = 'leave'\n{agents}\n{event}"));
    let (_, rows) = workspace.trace("a.toml");
    let (_, at, status) = last_row(&rows, 1);
    assert_eq!((last_row(&rows, 0).2, at, status), ("gone", [0, 2, 0], "arrived"));
}

#[test]
fn bad_groups_are_refused_with_their_line_before_the_run() {
    let event = |keys: &str| format!("{{ tick = 900, group = [\n{{ {keys} }}] }}");
    for (keys, cause) in [
        ("to = [1, 1]", "this `group` needs `agents`"),
        ("agents = [0]", "this `group` needs `to`"),
        ("agents = [], to = [1, 1]", "no `agents`"),
        ("agents = [6, 0], to = [1, 1]", "names agent 6"),
        ("agents = 3, to = [1, 1]", "`agents` must be a list"),
        ("agents = [0], to = [50, 1]", "(50, 1) is outside the map"),
    ] {
        armies(&event(keys)).assert_refused("a.toml --ticks 1", &["a.toml:5:", cause]);
    }
    for (key, cause) in [
        ("shape = 'ring'", "`shape` must be one of pack, keep, line, box, wedge"),
        ("spacing = 0", "`spacing` must be a whole number from 1 to 255"),
        ("facing = nan", "`facing` must be an angle in radians"),
        ("attack = 33", "`attack` must be true, false, a radius from 0 to 32 or { radius, range, sight }"),
        ("attack = { range = 0 }", "`range` must be a whole number from 1 to 32"),
        ("attack = { reach = 2 }", "the keys of `attack` are radius, range, sight"),
    ] {
        let workspace = armies(&event(&format!("agents = [0], to = [1, 1], {key}")));
        workspace.assert_refused("a.toml --ticks 1", &["a.toml:5:", cause]);
    }
    armies(&event("agents = [0], to = [1, 1]")).assert_refused("a.toml --rules 1", &["a.toml:5:", "`rules` 2"]);
}
