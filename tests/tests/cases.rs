//! Small situations that break crowds, held to `cases/expected.toml` however they lie on the grid.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use throng::{AgentId, Simulation, Tile};
use throng_tests::case::{Case, Outcome, Place, manhattan, tile};
use throng_tests::placement::Placement;
use throng_tests::require;

/// A status may settle this many ticks after the last move that is allowed.
const STATUS_GRACE_TICKS: u64 = 30;

/// An entry of `expected.toml`, which explains the keys.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    still_after: u64,
    #[serde(default)]
    still_after_of: BTreeMap<String, u64>,
    max_moves: Option<u64>,
    max_drift: Option<i32>,
    max_spread: Option<i32>,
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

impl Expected {
    fn placed(&self, placement: Placement, case: &Case) -> Expected {
        let mut expected = self.clone();
        for (id, at) in &mut expected.ends_at {
            placement.place(at, case.agent[id.parse::<usize>().unwrap()].side());
        }
        expected.avoids.iter_mut().for_each(|at| placement.place(at, 1));
        expected
    }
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
            let away = manhattan(end, tile(goal));
            require!(away <= expected.within, "{agent} ends {away} tiles from its goal");
        }
        if let Some(wanted) = expected.ends_at.get(&key) {
            require!(end == tile(wanted), "{agent} ends at {end}, not {wanted:?}");
        }
        if let (None, Some(most)) = (&listed.goal, expected.max_drift) {
            let drift = manhattan(end, tile(&listed.at));
            require!(drift <= most, "{agent} is idle, and ends {drift} tiles from where it stood");
        }
        let last_move = outcome.last_moves.get(&agent).copied().unwrap_or(0);
        let limit = expected.still_after.min(expected.still_after_of.get(&key).copied().unwrap_or(u64::MAX));
        require!(last_move <= limit, "{agent} still moves in tick {last_move}, after {limit}");
    }
    Ok(())
}

/// How far apart any two agents are, along one axis.
fn spread(sim: &Simulation) -> i32 {
    let along = |axis: fn(&Tile) -> i32| {
        let values = || sim.clusters().flat_map(|cluster| cluster.tiles()).map(axis);
        values().max().unwrap_or(0) - values().min().unwrap_or(0)
    };
    along(|tile| tile.x).max(along(|tile| tile.y)).max(along(|tile| tile.z))
}

fn judge(case: &Case, expected: &Expected) -> Result<(), String> {
    let mut is_too_spread = false;
    let outcome = case.play_until(|sim| {
        is_too_spread = expected.max_spread.is_some_and(|most| spread(sim) > most);
        is_too_spread
    });
    let outcome = outcome.map_err(|foul| format!("{foul:?}"))?;
    require!(!is_too_spread, "agents are too far apart in tick {}", outcome.last_move());
    judge_agents(case, expected, &outcome)?;
    require!(expected.max_moves.is_none_or(|most| outcome.moves <= most), "{} moves are too many", outcome.moves);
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
    let complaints = Placement::all(&case).filter_map(|placement| {
        let verdict = judge(&placement.apply(&case), &expected.placed(placement, &case));
        verdict.err().map(|complaint| format!("{placement:?}: {complaint}"))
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
    approach big_bulldozed big_by_gate big_in_bay big_meets_column big_rally blocked_while_walking built_over
    camp_in_corridor camps_in_dead_end closet_of_idle corridor_mouth_freeze counterflow crossing_diagonals dead_end
    dead_end_fill dead_end_reverse diagonal_wall evacuation far_diagonal gate_shuts_after_mass_order goal_under_big
    head_on held_in_door idle_in_door idle_swept large_agent locked_door new_wall one_goal one_way passing_bay
    queue_at_bridge queue_churn ragged_size reopened sealed_goal squad_splits stairs_back_off stairs_full_room straight
    two_doors
}
