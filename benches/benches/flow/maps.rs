//! Maps of the kinds on which lifelong planners are compared, as a scenario's `map` key.

use throng_primitives::random::Rng;

/// Open tiles around the shelves, where a real warehouse has its stations.
const MARGIN: u32 = 6;

fn drawn([width, height]: [u32; 2], mut is_wall: impl FnMut(u32, u32) -> bool) -> String {
    let mut row = |y| (0..width).map(|x| if is_wall(x, y) { '#' } else { '.' }).chain(['\n']).collect::<String>();
    format!("map = '''\n{}'''", (0..height).map(&mut row).collect::<String>())
}

/// Shelves of this length and depth, with aisles between them. A sorting centre's chutes are shelves of one tile.
pub fn shelves(size: [u32; 2], [length, depth]: [u32; 2], aisle: u32) -> String {
    let is_shelf = |at: u32, extent: u32, shelf: u32| {
        let pitch = shelf + aisle;
        let shelved = (extent - 2 * MARGIN + aisle) / pitch * pitch;
        at.checked_sub(MARGIN).is_some_and(|at| at < shelved && at % pitch < shelf)
    };
    drawn(size, |x, y| is_shelf(x, size[0], length) && is_shelf(y, size[1], depth))
}

/// Single walls on so many percent of the tiles.
pub fn scattered(side: u32, percent: u32, seed: u64) -> String {
    let mut rng = Rng::new(seed);
    drawn([side, side], |_, _| rng.below(100) < percent)
}
