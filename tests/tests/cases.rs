//! Small situations that break crowds, held to `cases/expected.toml` however they lie on the grid.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use throng::AgentId;
use throng_tests::case::{Case, Outcome, Place, tile};

/// A status may settle this many ticks after the last move that is allowed.
const STATUS_GRACE_TICKS: u64 = 30;

/// An entry of `expected.toml`, which explains the keys.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    still_after: u64,
    max_moves: Option<u64>,
    #[serde(default)]
    within: i32,
    #[serde(default)]
    avoids: Vec<Place>,
    #[serde(default)]
    status: BTreeMap<String, String>,
    #[serde(default)]
    ends_at: BTreeMap<String, Place>,
    #[serde(default)]
    status_at: Vec<(u32, u64, String)>,
}

/// A symmetry of the square, and then a shift that walls fill.
#[derive(Clone, Copy, Debug)]
struct Placement {
    flips: [bool; 2],
    transposes: bool,
    shift: [i32; 2],
}

impl Placement {
    /// Every symmetry: at the origin, with a 32-tile and a 64-tile border through its middle, and with both borders
    /// just inside its first row and column.
    fn all(sides: [i32; 2]) -> impl Iterator<Item = Placement> {
        (0..8).flat_map(move |bits| {
            let (flips, transposes) = ([bits & 1 != 0, bits & 2 != 0], bits & 4 != 0);
            let sides = if transposes { [sides[1], sides[0]] } else { sides };
            let centred_on = |border: i32| sides.map(|side| (border - side / 2).rem_euclid(64));
            [[0, 0], centred_on(32), centred_on(64), [31, 63]].map(|shift| Placement { flips, transposes, shift })
        })
    }

    /// Moves the low corner of a body of this size, on a map with these sides.
    fn place(self, at: &mut [i32], size: i32, sides: [i32; 2]) {
        for axis in (0..2).filter(|&axis| self.flips[axis]) {
            at[axis] = sides[axis] - size - at[axis];
        }
        if self.transposes {
            at.swap(0, 1);
        }
        (0..2).for_each(|axis| at[axis] += self.shift[axis]);
    }

    fn map(self, rows: &[&str], sides: [i32; 2]) -> String {
        let [width, height] = if self.transposes { [sides[1], sides[0]] } else { sides };
        let mut placed = vec![vec!['#'; (width + self.shift[0]) as usize]; (height + self.shift[1]) as usize];
        for (y, row) in (0..).zip(rows) {
            for (x, letter) in (0..).zip(row.chars()) {
                let mut at = [x, y];
                self.place(&mut at, 1, sides);
                placed[at[1] as usize][at[0] as usize] = letter;
            }
        }
        placed.iter().map(String::from_iter).collect::<Vec<_>>().join("\n")
    }

    fn apply(self, case: &Case, expected: &Expected) -> (Case, Expected) {
        let (rows, sides) = rows_of(case);
        let (mut case, mut expected) = (Case { map: Some(self.map(&rows, sides)), ..case.clone() }, expected.clone());
        for (id, agent) in case.agent.iter_mut().enumerate() {
            let places = [Some(&mut agent.at), agent.goal.as_mut(), expected.ends_at.get_mut(&id.to_string())];
            places.into_iter().flatten().for_each(|at| self.place(at, agent.size.unwrap_or(1), sides));
        }
        let doors = case.door.iter_mut().map(|door| &mut door.at);
        let links = case.link.iter_mut().flat_map(|link| [&mut link.from, &mut link.to]);
        let edits = case.event.iter_mut().flat_map(|event| event.block.iter_mut().chain(&mut event.open));
        doors.chain(links).chain(edits).chain(&mut expected.avoids).for_each(|at| self.place(at, 1, sides));
        (case, expected)
    }
}

fn rows_of(case: &Case) -> (Vec<&str>, [i32; 2]) {
    let rows: Vec<_> = case.map.as_deref().expect("cases are flat").split_whitespace().collect();
    let sides = [rows[0].len() as i32, rows.len() as i32];
    (rows, sides)
}

macro_rules! require {
    ($condition:expr, $($complaint:tt)*) => {
        if !$condition {
            return Err(format!($($complaint)*));
        }
    };
}

fn judge_agents(case: &Case, expected: &Expected, outcome: &Outcome) -> Result<(), String> {
    for (id, listed) in (0..).zip(&case.agent) {
        let (agent, key) = (AgentId::new(id), id.to_string());
        let (end, &(since, status)) = (outcome.ends[&agent], outcome.statuses[&agent].last().unwrap());
        let usual = match (&listed.goal, case.on_arrival.as_deref()) {
            (None, _) => "idle",
            (Some(_), Some("leave")) => "gone",
            (Some(_), _) => "arrived",
        };
        let wanted = expected.status.get(&key).map_or(usual, String::as_str);
        require!(status == wanted, "{agent} ends {status} at {end}, not {wanted}");
        require!(since <= expected.still_after + STATUS_GRACE_TICKS, "{agent} becomes {status} only in tick {since}");
        if let (Some(goal), "arrived" | "gone") = (&listed.goal, status) {
            let away = (end.x - goal[0]).abs() + (end.y - goal[1]).abs();
            require!(away <= expected.within, "{agent} ends {away} tiles from its goal");
        }
        if let Some(wanted) = expected.ends_at.get(&key) {
            require!(end == tile(wanted), "{agent} ends at {end}, not {wanted:?}");
        }
    }
    Ok(())
}

fn judge(case: &Case, expected: &Expected) -> Result<(), String> {
    let outcome = case.play().map_err(|foul| format!("{foul:?}"))?;
    judge_agents(case, expected, &outcome)?;
    let Outcome { moves, last_move, .. } = outcome;
    require!(last_move <= expected.still_after, "still moving in tick {last_move}, after {}", expected.still_after);
    require!(expected.max_moves.is_none_or(|most| moves <= most), "{moves} moves are too many");
    for at in &expected.avoids {
        require!(!outcome.visited.contains(&tile(at)), "somebody walks over {at:?}");
    }
    for (id, tick, wanted) in &expected.status_at {
        let (_, status) = outcome.statuses[&AgentId::new(*id)].iter().rfind(|(since, _)| since <= tick).unwrap();
        require!(status == wanted, "agent {id} is {status} in tick {tick}, not {wanted}");
    }
    Ok(())
}

fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/cases"))
}

fn read<T: DeserializeOwned>(name: &str) -> T {
    toml::from_str(&fs::read_to_string(folder().join(name).with_extension("toml")).unwrap()).unwrap()
}

fn check(name: &str) {
    let (case, expected) = (read::<Case>(name), &read::<BTreeMap<String, Expected>>("expected")[name]);
    let complaints = Placement::all(rows_of(&case).1).filter_map(|placement| {
        let (case, expected) = placement.apply(&case, expected);
        judge(&case, &expected).err().map(|complaint| format!("{placement:?}: {complaint}"))
    });
    let complaints: Vec<_> = complaints.collect();
    assert!(complaints.is_empty(), "{name} fails in {} placements:\n{}", complaints.len(), complaints.join("\n"));
}

macro_rules! cases {
    ($($name:ident)*) => {
        $(#[test] fn $name() { check(&stringify!($name).replace('_', "-")); })*

        #[test]
        fn every_file_has_a_test() {
            let mut files: Vec<_> = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
            files.retain(|file| ![$(stringify!($name),)* "expected"].iter().any(|name| {
                *file == *format!("{}.toml", name.replace('_', "-"))
            }));
            assert!(files.is_empty(), "{files:?} are not tested");
        }
    };
}

cases! {
    approach built_over counterflow crossing_diagonals dead_end diagonal_wall evacuation head_on held_in_door
    idle_in_door large_agent locked_door new_wall one_goal one_way passing_bay queue_at_bridge ragged_size reopened
    sealed_goal straight two_doors
}
