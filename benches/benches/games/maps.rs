//! Maps other than the city.

use throng::{Map, Rect, Terrain, Tile};
use throng_primitives::random::Rng;

pub fn drawn(side: u32, layers: u32, is_wall: impl Fn(Tile) -> bool) -> Map {
    let mut map = Map::new(side, side, layers).unwrap();
    let all = Rect::new((0, 0, 0), (side as i32 - 1, side as i32 - 1, layers as i32 - 1));
    all.tiles().filter(|&tile| is_wall(tile)).for_each(|tile| map.set_terrain(tile, Terrain::WALL).unwrap());
    map
}

/// Open ground with rocks of 3×3.
pub fn rocks(side: u32, count: u32, seed: u64) -> Map {
    let (mut map, mut rng) = (Map::new(side, side, 1).unwrap(), Rng::new(seed));
    for _ in 0..count {
        let low = Tile::new(rng.below(side - 2) as i32, rng.below(side - 2) as i32, 0);
        Rect::new(low, low.offset(2, 2)).tiles().for_each(|tile| map.set_terrain(tile, Terrain::WALL).unwrap());
    }
    map
}

/// Corridors of one tile without a loop, dug depth first.
pub fn maze(side: u32, seed: u64) -> Map {
    let (mut map, mut rng) = (drawn(side, 1, |tile| (tile.x, tile.y) != (0, 0)), Rng::new(seed));
    let (mut trail, mut ways) = (vec![Tile::new(0, 0, 0)], [(1, 0), (0, 1), (-1, 0), (0, -1)]);
    while let Some(at) = trail.pop() {
        rng.shuffle(&mut ways);
        let is_undug = |(dx, dy): &&(i32, i32)| map.terrain(at.offset(2 * dx, 2 * dy)) == Some(Terrain::WALL);
        if let Some(&(dx, dy)) = ways.iter().find(is_undug) {
            let dug = [1, 2].map(|steps| at.offset(steps * dx, steps * dy));
            dug.into_iter().for_each(|tile| map.set_terrain(tile, Terrain::FLOOR).unwrap());
            trail.extend([at, dug[1]]);
        }
    }
    map
}
