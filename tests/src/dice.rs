//! Seeded choices, and the worlds that they make.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use throng::{Map, Moves, Rect, Terrain, Tile};
use throng_primitives::random::Lcg;

const MOST_FAILURES: usize = 50;

/// Draws tiles, maps and choices. The pinned games depend on its stream.
#[derive(Debug)]
pub struct Dice(Lcg);

impl Dice {
    /// The dice of one seed.
    pub fn new(seed: u64) -> Dice {
        Dice(Lcg::scrambled(seed))
    }

    /// A number in the range.
    pub fn within(&mut self, range: Range<i32>) -> i32 {
        range.start + self.0.below(range.len()) as i32
    }

    /// True so many times in a hundred.
    pub fn percent(&mut self, chance: i32) -> bool {
        self.within(0..100) < chance
    }

    /// One of the items.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.within(0..items.len() as i32) as usize].clone()
    }

    /// Four moves or eight.
    pub fn moves(&mut self) -> Moves {
        self.pick(&[Moves::Four, Moves::Eight])
    }

    /// A tile of the area.
    pub fn tile(&mut self, area: Rect) -> Tile {
        let (low, high) = (area.low(), area.high());
        Tile::new(self.within(low.x..high.x + 1), self.within(low.y..high.y + 1), self.within(low.z..high.z + 1))
    }

    /// So many different tiles of `tiles`.
    pub fn sample(&mut self, tiles: &BTreeSet<Tile>, count: usize) -> Vec<Tile> {
        let mut left: Vec<_> = tiles.iter().copied().collect();
        let mut draw = |_| {
            let index = self.within(0..left.len() as i32);
            left.swap_remove(index as usize)
        };
        (0..count).map(&mut draw).collect()
    }

    /// Floor, of which about `wall_percent` is under walls up to `longest` tiles long.
    pub fn map(&mut self, (width, height, layers): (i32, i32, i32), wall_percent: i32, longest: i32) -> Map {
        let mut map = Map::new(width as u32, height as u32, layers as u32).unwrap();
        let bounds = Rect::new((0, 0, 0), (width - 1, height - 1, layers - 1));
        for _ in 0..width * height * layers * wall_percent / 50 / (longest + 1) {
            let (start, length) = (self.tile(bounds), self.within(0..longest));
            let end = if self.percent(50) { start.offset(length, 0) } else { start.offset(0, length) };
            for tile in Rect::new(start, end).tiles().filter(|&tile| bounds.contains(tile)) {
                map.set_terrain(tile, Terrain::WALL).unwrap();
            }
        }
        map
    }
}

/// Runs `check` once for each seed, and names those on which it fails.
///
/// `THRONG_SEEDS=1000..2000` chooses other seeds, and `THRONG_SECONDS` keeps going through new ones for so long.
pub fn for_seeds(count: u64, mut check: impl FnMut(&mut Dice)) {
    let seconds = std::env::var("THRONG_SECONDS").ok().map(|text| text.parse().expect("THRONG_SECONDS is a number"));
    let seeds = std::env::var("THRONG_SEEDS").map_or(0..seconds.map_or(count, |_| u64::MAX), |text| {
        let (first, end) = text.split_once("..").expect("THRONG_SEEDS is a range");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let fails = |&seed: &u64| {
        let run = AssertUnwindSafe(|| check(&mut Dice::new(seed)));
        catch_unwind(run).inspect_err(|_| eprintln!("that was seed {seed}")).is_err()
    };
    let (began, mut tried) = (Instant::now(), 0);
    let in_time = seeds.take_while(|_| seconds.is_none_or(|seconds| began.elapsed().as_secs() < seconds));
    let failed: Vec<_> = in_time.inspect(|_| tried += 1).filter(fails).take(MOST_FAILURES).collect();
    eprintln!("tried {tried} seeds");
    assert!(failed.is_empty(), "failed on seeds {failed:?}");
}
