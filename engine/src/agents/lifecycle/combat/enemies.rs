//! Keeps the goals that are the nearest enemy where the enemies are.

use crate::agents::crowd::Crowd;
use crate::base::grid::body_bounds;
use crate::base::hash;
use crate::routing::GoalRegistry;
use crate::rules::CombatRules;
use crate::world::nav::Navs;
use crate::{Team, Tile};

/// Moves those whose turn it is, and says whether any other lags behind.
pub(crate) fn find_enemies(
    goals: &mut GoalRegistry,
    navs: &Navs,
    crowd: &Crowd,
    rules: &CombatRules,
    tick: u64,
) -> bool {
    let (mut moved, mut lags) = (Vec::new(), false);
    for (key, team, seen) in goals.hunts() {
        if seen.is_some_and(|seen| digest(seen.iter().copied()) == digest(enemy_tiles(crowd, team))) {
            continue;
        }
        let period = |seen: &[Tile]| (1 + seen.len() / rules.enemies_per_late_tick).min(rules.most_late_ticks) as u64;
        if seen.is_none_or(|seen| tick.is_multiple_of(period(seen))) {
            let mut tiles: Vec<Tile> = enemy_tiles(crowd, team).collect();
            tiles.sort_unstable();
            moved.push((key, tiles));
        } else {
            lags = true;
        }
    }
    moved.into_iter().for_each(|(key, tiles)| goals.move_hunt(key, tiles, navs));
    lags
}

/// A tile comes once for each enemy on it.
fn enemy_tiles(crowd: &Crowd, team: Team) -> impl Iterator<Item = Tile> {
    crowd.arena.clusters.iter().flat_map(move |agents| {
        let lanes = (0..agents.len).filter(move |&lane| crowd.hostility.is_hostile(team, agents.team[lane]));
        lanes.flat_map(|lane| body_bounds(agents.tile[lane], agents.size[lane]).tiles())
    })
}

fn digest(tiles: impl Iterator<Item = Tile>) -> u64 {
    hash::unordered(tiles.map(|Tile { x, y, z }| hash::mix(x as u64 | (y as u64) << 16 | (z as u64) << 32 | 1 << 63)))
}
