//! The built-in city, generated in integers so that it is the same on every machine.

use std::ops::RangeInclusive;

use super::error::{Origin, ScenarioError};
use super::random::{Purpose, Rng, stream};
use crate::{Map, Rect, Terrain, Tile};

const USUAL_SIDE: i32 = 1024;
/// The least has room for one bridge.
const SIDES: RangeInclusive<u32> = 128..=16_384;
const WATER: Terrain = Terrain::wall(1);

const RING_ROAD_WIDTH: i32 = 10;
const BOULEVARD_HALF_WIDTH: i32 = 14;
/// A district is cut by streets until its sides are at most this.
const LONGEST_BLOCK: i32 = 44;

/// The row of the river's middle at every quarter of the width, in a city of the usual side.
const BENDS: [i32; 5] = [690, 560, 640, 450, 520];
const RIVER_HALF_WIDTH: i32 = 20;
const QUAY_WIDTH: i32 = 18;
const BRIDGE_SPACING: i32 = 128;
const BRIDGE_WIDTH: i32 = 28;

/// A city of 1024² tiles with avenues, streets, squares, and a river with eight bridges. It is always the same.
///
/// Houses are [`Terrain::WALL`], and the river is `Terrain::wall(1)`.
pub fn city() -> Map {
    build(USUAL_SIDE)
}

/// A [`city`] of another size. Its streets and blocks are as large, and it has a bridge in every 128 tiles.
///
/// # Errors
/// Unless the side is from 128 to 16,384.
pub fn city_of(side: u32) -> Result<Map, ScenarioError> {
    checked_city(side, &Origin::default())
}

pub(super) fn checked_city(side: u32, origin: &Origin) -> Result<Map, ScenarioError> {
    let (least, most) = SIDES.into_inner();
    let refusal = || origin.error(format!("the side of a `city` must be from {least} to {most}, not {side}"));
    SIDES.contains(&side).then(|| build(side as i32)).ok_or_else(refusal)
}

fn build(side: i32) -> Map {
    let map = Map::new(side as u32, side as u32, 1).expect("the city is within the limits");
    let mut builder = CityBuilder { map, side, rng: stream(7, Purpose::City, 0, 0) };
    builder.build_district(builder.bounds().widened(-RING_ROAD_WIDTH));
    builder.clear_boulevards();
    builder.dig_river();
    builder.map
}

struct CityBuilder {
    map: Map,
    side: i32,
    rng: Rng,
}

impl CityBuilder {
    fn bounds(&self) -> Rect {
        Rect::new((0, 0), (self.side - 1, self.side - 1))
    }

    fn build_district(&mut self, district: Rect) {
        let (width, height) = sides(district);
        let (shorter, longer) = (width.min(height), width.max(height));
        let is_square = shorter >= 44 && longer <= 100 && self.rng.below(7) == 0;
        if is_square {
            return;
        }
        if longer <= LONGEST_BLOCK {
            return self.build_block(district);
        }
        let street_width = match longer {
            400.. => 22,
            160.. => 14,
            80.. => 9,
            _ => 6,
        };
        self.cut(district, street_width).into_iter().for_each(|part| self.build_district(part));
    }

    /// One house, or two with an alley between.
    fn build_block(&mut self, block: Rect) {
        let (width, height) = sides(block);
        if width.max(height) > 28 && self.rng.below(3) > 0 {
            self.cut(block, 3).into_iter().for_each(|house| self.paint(house, Terrain::WALL));
        } else {
            self.paint(block, Terrain::WALL);
        }
    }

    /// What is left on both sides of a street across the longer side.
    fn cut(&mut self, area: Rect, street_width: i32) -> [Rect; 2] {
        let ((width, height), low, high) = (sides(area), area.low(), area.high());
        let built = width.max(height) - street_width;
        let first = self.rng.between(built * 3 / 8, built * 5 / 8);
        if width >= height {
            [Rect::new(low, (low.x + first - 1, high.y)), Rect::new(low.offset(first + street_width, 0), high)]
        } else {
            [Rect::new(low, (high.x, low.y + first - 1)), Rect::new(low.offset(0, first + street_width), high)]
        }
    }

    fn clear_boulevards(&mut self) {
        for y in 0..self.side {
            for x in [y, self.side - 1 - y] {
                self.paint(Rect::new((x - BOULEVARD_HALF_WIDTH, y), (x + BOULEVARD_HALF_WIDTH, y)), Terrain::FLOOR);
            }
        }
    }

    fn dig_river(&mut self) {
        for x in 0..self.side {
            let middle = Tile::new(x, river_middle(x, self.side), 0);
            let across = |reach: i32| Rect::new(middle.offset(0, -reach), middle.offset(0, reach));
            self.paint(across(RIVER_HALF_WIDTH + QUAY_WIDTH), Terrain::FLOOR);
            let is_bridge = (x + (BRIDGE_SPACING + BRIDGE_WIDTH) / 2) % BRIDGE_SPACING < BRIDGE_WIDTH;
            if !is_bridge {
                self.paint(across(RIVER_HALF_WIDTH), WATER);
            }
        }
    }

    fn paint(&mut self, area: Rect, terrain: Terrain) {
        for tile in area.clamped(self.bounds()).tiles() {
            self.map.set_terrain(tile, terrain).expect("the area was clamped to the city");
        }
    }
}

fn sides(area: Rect) -> (i32, i32) {
    (area.high().x - area.low().x + 1, area.high().y - area.low().y + 1)
}

/// A smoothstep from bend to bend.
fn river_middle(x: i32, side: i32) -> i32 {
    let (rows, length) = (BENDS.map(|row| row * side / USUAL_SIDE), (side + 3) / 4);
    let (bend, along) = ((x / length) as usize, i64::from(x % length));
    let (length, rise) = (i64::from(length), i64::from(rows[bend + 1] - rows[bend]));
    rows[bend] + (rise * along * along * (3 * length - 2 * along) / length.pow(3)) as i32
}
