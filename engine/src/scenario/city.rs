//! The built-in city, generated in integers so that it is the same on every machine.

use super::dice::{Dice, Purpose};
use crate::{Map, Rect, Terrain, Tile};

const SIDE: i32 = 1024;
const WATER: Terrain = Terrain::wall(1);

const RING_ROAD_WIDTH: i32 = 10;
const BOULEVARD_HALF_WIDTH: i32 = 14;
/// A district is cut by streets until its sides are at most this.
const LONGEST_BLOCK: i32 = 44;

/// The row of the river's middle at every `BEND_LENGTH`th column.
const BENDS: [i32; 5] = [690, 560, 640, 450, 520];
const BEND_LENGTH: i32 = SIDE / 4;
const RIVER_HALF_WIDTH: i32 = 20;
const QUAY_WIDTH: i32 = 18;
const BRIDGE_SPACING: i32 = 128;
const BRIDGE_WIDTH: i32 = 28;

/// A city of 1024² tiles with avenues, streets, squares, and a river with eight bridges. It is always the same.
///
/// Houses are [`Terrain::WALL`], and the river is `Terrain::wall(1)`.
pub fn city() -> Map {
    let map = Map::new(SIDE as u32, SIDE as u32, 1).expect("the city is within the limits");
    let mut builder = CityBuilder { map, dice: Dice::new(7, Purpose::City, 0, 0) };
    builder.build_district(Rect::new((0, 0), (SIDE - 1, SIDE - 1)).widened(-RING_ROAD_WIDTH));
    builder.clear_boulevards();
    builder.dig_river();
    builder.map
}

struct CityBuilder {
    map: Map,
    dice: Dice,
}

impl CityBuilder {
    fn build_district(&mut self, district: Rect) {
        let (width, height) = sides(district);
        let (shorter, longer) = (width.min(height), width.max(height));
        let is_square = shorter >= 44 && longer <= 100 && self.dice.below(7) == 0;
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
        if width.max(height) > 28 && self.dice.below(3) > 0 {
            self.cut(block, 3).into_iter().for_each(|house| self.paint(house, Terrain::WALL));
        } else {
            self.paint(block, Terrain::WALL);
        }
    }

    /// What is left on both sides of a street across the longer side.
    fn cut(&mut self, area: Rect, street_width: i32) -> [Rect; 2] {
        let ((width, height), low, high) = (sides(area), area.low(), area.high());
        let built = width.max(height) - street_width;
        let first = self.dice.between(built * 3 / 8, built * 5 / 8);
        if width >= height {
            [Rect::new(low, (low.x + first - 1, high.y)), Rect::new(low.offset(first + street_width, 0), high)]
        } else {
            [Rect::new(low, (high.x, low.y + first - 1)), Rect::new(low.offset(0, first + street_width), high)]
        }
    }

    fn clear_boulevards(&mut self) {
        for y in 0..SIDE {
            for x in [y, SIDE - 1 - y] {
                self.paint(Rect::new((x - BOULEVARD_HALF_WIDTH, y), (x + BOULEVARD_HALF_WIDTH, y)), Terrain::FLOOR);
            }
        }
    }

    fn dig_river(&mut self) {
        for x in 0..SIDE {
            let middle = Tile::new(x, river_middle(x), 0);
            let across = |reach: i32| Rect::new(middle.offset(0, -reach), middle.offset(0, reach));
            self.paint(across(RIVER_HALF_WIDTH + QUAY_WIDTH), Terrain::FLOOR);
            let is_bridge = (x + (BRIDGE_SPACING + BRIDGE_WIDTH) / 2) % BRIDGE_SPACING < BRIDGE_WIDTH;
            if !is_bridge {
                self.paint(across(RIVER_HALF_WIDTH), WATER);
            }
        }
    }

    fn paint(&mut self, area: Rect, terrain: Terrain) {
        for tile in area.clamped(Rect::new((0, 0), (SIDE - 1, SIDE - 1))).tiles() {
            self.map.set_terrain(tile, terrain).expect("the area was clamped to the city");
        }
    }
}

fn sides(area: Rect) -> (i32, i32) {
    (area.high().x - area.low().x + 1, area.high().y - area.low().y + 1)
}

/// A smoothstep from bend to bend.
fn river_middle(x: i32) -> i32 {
    let (bend, along) = ((x / BEND_LENGTH) as usize, i64::from(x % BEND_LENGTH));
    let (length, rise) = (i64::from(BEND_LENGTH), i64::from(BENDS[bend + 1] - BENDS[bend]));
    BENDS[bend] + (rise * along * along * (3 * length - 2 * along) / length.pow(3)) as i32
}
