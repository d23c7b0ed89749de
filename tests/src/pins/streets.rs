//! The map of a pinned town.

use throng::{Map, Rect, Terrain, Tile};

use crate::dice::Dice;

pub(super) const MUD: Terrain = Terrain::floor(1);
pub(super) const WATER: Terrain = Terrain::wall(1);
pub(super) const FENCE: Terrain = Terrain::wall(2);

/// The side of a lot, which holds one building or none. It is out of step with the chunks.
const LOT: i32 = 27;

/// Buildings, yards, ponds and mud on every floor, and on the ground floor two long walls with a few gates, for jams.
pub(super) fn streets(dice: &mut Dice, (width, height, layers): (i32, i32, i32)) -> Map {
    let mut map = Map::new(width as u32, height as u32, layers as u32).expect("the size is within the limits");
    for lot in Rect::new((0, 0, 0), (width / LOT - 1, height / LOT - 1, layers - 1)).tiles() {
        let low = Tile::new(lot.x * LOT + dice.within(1..8), lot.y * LOT + dice.within(1..8), lot.z);
        let high = low.offset(dice.within(4..19), dice.within(4..19));
        let (whole, inside) = (Rect::new(low, high), Rect::new(low.offset(1, 1), high.offset(-1, -1)));
        match dice.within(0..20) {
            0..6 => fill(&mut map, whole, Terrain::WALL),
            // A yard, with a door or sealed.
            kind @ 6..10 => {
                fill(&mut map, whole, if kind == 6 { FENCE } else { Terrain::WALL });
                fill(&mut map, inside, Terrain::FLOOR);
                if kind > 7 {
                    fill(&mut map, Rect::new(low.offset(2, 0), low.offset(kind - 6, 0)), Terrain::FLOOR);
                }
            }
            // An alley, which may be a dead end.
            10 => {
                fill(&mut map, whole, Terrain::WALL);
                let end = Tile { x: high.x - dice.within(0..2), ..low.offset(0, 2) };
                fill(&mut map, Rect::new(low.offset(0, 2), end), Terrain::FLOOR);
            }
            11 => fill(&mut map, whole, WATER),
            12 => fill(&mut map, whole, MUD),
            13 => whole.tiles().for_each(|tile| map.set_cost(tile, dice.within(1..7) as u8).expect("it is on the map")),
            14 => whole.tiles().filter(|_| dice.percent(15)).for_each(|it| fill(&mut map, Rect::new(it, it), FENCE)),
            _ => {}
        }
    }
    // Both walls run along the edges of lots, where no building stands.
    let (x, y) = (width / LOT / 2 * LOT, height / LOT / 3 * LOT);
    fill(&mut map, Rect::new((x, 0), (x, height - 1)), Terrain::WALL);
    fill(&mut map, Rect::new((0, y), (width - 1, y)), Terrain::WALL);
    for gate in 0..8 {
        let (across, down) = ((gate * 2 + 1) * width / 16, (gate * 2 + 1) * height / 16);
        fill(&mut map, Rect::new((x, down), (x, (down + dice.pick(&[0, 2, 5, 11])).min(height - 1))), Terrain::FLOOR);
        fill(&mut map, Rect::new((across, y), (across + dice.pick(&[0, 2, 5, 11]), y)), Terrain::FLOOR);
    }
    map
}

pub(super) fn fill(map: &mut Map, area: Rect, terrain: Terrain) {
    area.tiles().for_each(|tile| map.set_terrain(tile, terrain).expect("it is on the map"));
}
