//! Regions, rooms and areas against plain floods.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use throng::areas::{AreaId, AreaIndex, Areas, Region, Regions};
use throng::{Class, ClassId, Edit, Error, Key, Occupied, Rect, Simulation, Team, Tile};
use throng_tests::allocations::measure;

use crate::model::{Model, Partition, WIDTH, extent, sides, world};
use crate::strategies::{config, fenced_strokes, moves, strokes, walkers};

fn chunk(tile: Tile) -> (i32, i32, i32) {
    (tile.z, tile.y / 32, tile.x / 32)
}

/// Each pair of sets with tiles side by side and no fence between, by the sets' first tiles.
fn touching(model: &Model, partition: &Partition) -> BTreeSet<[Tile; 2]> {
    let first = |tile| partition.label(tile).map(|label| partition.sets[label][0]);
    let pair = move |a: Tile, b: Tile| Some([first(a)?, first(b)?]).filter(|_| !model.is_parted(a, b));
    let pairs = world().tiles().flat_map(|tile| sides(tile).filter_map(move |next| pair(tile, next)));
    pairs.filter(|[a, b]| a < b).collect()
}

fn check_regions(model: &Model, expected: &Partition, regions: &Regions) {
    let mut sets: Vec<_> = expected.sets.iter().map(|set| (extent(set), model.kind(set[0]))).collect();
    sets.sort_by_key(|&((first, ..), _)| chunk(first));
    let facts = |it: &Region| ((it.first_tile(), it.tile_count(), it.bounds()), (it.paint(), it.is_door()));
    assert_eq!(regions.all().iter().map(facts).collect::<Vec<_>>(), sets);
    assert!(regions.all().iter().map(Region::index).eq(0..sets.len()));
    for tile in world().tiles() {
        let first = expected.label(tile).map(|label| expected.sets[label][0]);
        assert_eq!(regions.at(tile).unwrap().map(Region::first_tile), first, "{tile}");
    }
    let ends = regions.portals().map(|pair| pair.map(Region::first_tile));
    let mut portals: Vec<_> = ends.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    portals.sort();
    assert_eq!(portals, Vec::from_iter(touching(model, expected)));
}

fn check_rooms(model: &Model, regions: &Regions) {
    let size = i32::from(model.walker.size);
    for room in model.flood(|a, b| model.kind(a) == model.kind(b)).sets {
        let key = 1 + world().tiles().take_while(|&tile| tile != room[0]).count() as u64;
        let has_margin =
            |tile: &Tile| world().contains(tile.offset(-1, -1)) && world().contains(tile.offset(size, size));
        let enclosed_key = if room.iter().all(has_margin) && !model.kind(room[0]).1 { key } else { 0 };
        for tile in room {
            let region = regions.at(tile).unwrap().unwrap();
            assert_eq!((region.room(), region.enclosed_room()), (key, enclosed_key), "{tile}");
        }
    }
}

/// Scatters a few keys over regions, in no order. One is 0, and some need all 64 bits.
fn key_of(first_tile: Tile) -> u64 {
    (((first_tile.x / 3 + first_tile.y * WIDTH / 7 + first_tile.z) % 6) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn check_areas(model: &Model, regions: &Partition, areas: Areas<'_>) {
    let key_at = |tile| regions.label(tile).map(|label| key_of(regions.sets[label][0])).filter(|&key| key != 0);
    let mut by_key: BTreeMap<u64, (u32, Vec<Tile>)> = BTreeMap::new();
    for set in regions.sets.iter().filter(|set| key_of(set[0]) != 0) {
        let (region_count, tiles) = by_key.entry(key_of(set[0])).or_default();
        *region_count += 1;
        tiles.extend(set);
    }
    assert_eq!(areas.all().len(), by_key.len());
    for (id, (&key, (region_count, tiles))) in (1..).map(AreaId::new).zip(&by_key) {
        let area = areas.get(id).unwrap();
        assert_eq!((area.id, area.key, area.region_count), (id, key, *region_count));
        assert_eq!((area.first_tile, area.tile_count, area.bounds), extent(tiles));
        assert_eq!(areas.with_key(key), Some(area));
    }
    world().tiles().for_each(|tile| assert_eq!(areas.at(tile).unwrap().map(|area| area.key), key_at(tile)));

    let mut borders: BTreeMap<[u64; 2], [u32; 2]> = BTreeMap::new();
    let portals = touching(model, regions).into_iter().map(|[a, b]| (a, b, 0));
    let first = |tile| regions.sets[regions.label(tile).unwrap()][0];
    let one_way: BTreeSet<_> = model.one_way_steps().map(|(a, b)| (first(a), first(b))).collect();
    for (a, b, column) in portals.chain(model.links.keys().chain(&one_way).map(|&(a, b)| (a, b, 1))) {
        if let Some((a, b)) = key_at(a).zip(key_at(b)).filter(|(a, b)| a != b) {
            borders.entry([a.min(b), a.max(b)]).or_default()[column] += 1;
        }
    }
    assert_eq!(areas.borders().len(), borders.len());
    for (border, expected) in areas.borders().iter().zip(borders) {
        let keys = border.areas.map(|id| areas.get(id).unwrap().key);
        assert_eq!((keys, [border.portal_count, border.link_count]), expected);
        assert_eq!(areas.border(border.areas[1], border.areas[0]), Some(border));
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn after_any_edits_regions_and_areas_equal_a_floods_and_a_fresh_builds(
        moves in moves(),
        walker in walkers(),
        first_strokes in prop::collection::vec(strokes(), 0..30),
        rounds in prop::collection::vec(prop::collection::vec(prop_oneof![strokes(), fenced_strokes()], 1..4), 1..5),
    ) {
        let mut model = Model::new(moves, walker);
        let mut history = model.draw(&first_strokes);
        let (mut sim, class) = model.simulation(&history);
        let mut index = AreaIndex::new();
        sim.regions_for(class, model.keys()).unwrap();
        for strokes in rounds {
            let edits = model.draw(&strokes);
            history.extend(&edits);
            sim.edit(edits, Occupied::Refuse).unwrap();
            let expected = model.flood(|a, b| chunk(a) == chunk(b) && model.kind(a) == model.kind(b));
            for sim in [&sim, &model.simulation(&history).0] {
                let regions = sim.regions_for(class, model.keys()).unwrap();
                check_regions(&model, &expected, &regions);
                check_rooms(&model, &regions);
                index.rebuild(&regions, |region| key_of(region.first_tile()));
                check_areas(&model, &expected, sim.areas(&index).unwrap());
            }
        }
    }
}

/// Two rooms with a door between them, and another to the outside.
fn house() -> Simulation {
    let mut sim = Simulation::from_ascii(".########\n.#..#...#\n........#\n.########").unwrap();
    sim.edit([Edit::door((1, 2), Key::new(1)), Edit::door((4, 2), Key::new(2))], Occupied::Refuse).unwrap();
    sim
}

fn index_of(sim: &Simulation, key: impl FnMut(&Region) -> u64) -> AreaIndex {
    let mut index = AreaIndex::new();
    index.rebuild(&sim.regions(), key);
    index
}

#[test]
fn the_floor_plan_has_every_doorway_and_only_rooms_are_enclosed() {
    let sim = house();
    let (all, enclosed) = (index_of(&sim, Region::room), index_of(&sim, Region::enclosed_room));
    let (all, enclosed) = (sim.areas(&all).unwrap(), sim.areas(&enclosed).unwrap());
    let sizes = |areas: Areas<'_>| areas.all().iter().map(|area| area.tile_count).collect::<Vec<_>>();
    assert_eq!((sizes(all), sizes(enclosed)), (vec![4, 4, 6, 1, 1], vec![4, 6]));
    let borders: Vec<_> = all.borders().iter().map(|border| border.areas.map(AreaId::get)).collect();
    assert_eq!(borders, [[1, 4], [2, 4], [2, 5], [3, 5]]);
    assert_eq!((all.get(AreaId::new(0)), all.get(AreaId::new(6)), all.with_key(0)), (None, None, None));
    assert!(matches!(all.at((0, 0, 1)), Err(Error::OutOfBounds { .. })));
    assert_eq!(sim.regions_for(ClassId::default(), [Key::new(2)]).unwrap().all().len(), 4);
    assert_eq!(sim.regions_for(ClassId::new(1), []).err(), Some(Error::UnknownClass(ClassId::new(1))));
}

#[test]
fn only_edits_of_the_layout_make_an_index_stale() {
    let (mut sim, tile) = (house(), (5, 1));
    assert_eq!(sim.areas(&AreaIndex::new()).err(), Some(Error::StaleAreas));
    let harmless = [
        Edit::open(tile),
        Edit::cost(tile, 9),
        Edit::mark(tile, true),
        Edit::opaque(tile, true),
        Edit::danger(tile, Team::new(0), 9),
    ];
    let harmful = [Edit::paint(tile, 1), Edit::door(tile, Key::new(1)), Edit::link(tile, (0, 0)), Edit::block(tile)];
    for edit in harmless.into_iter().chain(harmful) {
        let (regions, mut index) = (sim.regions(), index_of(&sim, Region::room));
        sim.edit([edit], Occupied::Refuse).unwrap();
        sim.step();
        let expected = harmful.contains(&edit).then_some(Error::StaleAreas);
        assert_eq!(sim.areas(&index).err(), expected, "{edit:?}");
        index.rebuild(&regions, Region::room);
        assert_eq!(sim.areas(&index).err(), expected, "{edit:?}");
        index.rebuild(&sim.regions(), Region::room);
        assert_eq!(sim.areas(&index).unwrap().of(&regions.all()[0]).err(), expected, "{edit:?}");
    }
}

#[test]
fn an_index_or_a_region_from_elsewhere_is_refused() {
    let (mut sim, twin) = (house(), house());
    let index = index_of(&sim, Region::room);
    assert_eq!((twin.revision(), twin.areas(&index).err()), (sim.revision(), Some(Error::StaleAreas)));

    let large = sim.add_class(Class::new().size(2)).unwrap();
    let areas = sim.areas(&index).unwrap();
    for regions in [twin.regions(), sim.regions_for(large, []).unwrap()] {
        assert_eq!(areas.of(&regions.all()[0]), Err(Error::StaleAreas));
    }
    // So many kinds of walker leave nothing cached, which must not show.
    (0..40).for_each(|key| _ = sim.regions_for(large, [Key::new(key)]));
    assert_eq!(areas.of(&sim.regions().all()[0]), Ok(areas.all().first()));
}

#[test]
fn a_warm_rebuild_does_not_allocate() {
    let mut sim = Simulation::builder(200, 200).build().unwrap();
    let walls = Rect::new((0, 0), (199, 199)).tiles().filter(|tile| tile.x % 9 == 0 || tile.y % 7 == 0);
    sim.edit(walls.map(Edit::block), Occupied::Refuse).unwrap();
    // The first rebuild has no use for any buffer.
    let mut index = index_of(&sim, |_| 0);
    for x in 1..20 {
        sim.edit([Edit::open((9 * x, 3)), Edit::door((9 * x, 3), Key::new(1))], Occupied::Refuse).unwrap();
        let regions = sim.regions();
        let (area_count, usage) = measure(|| {
            index.rebuild(&regions, Region::room);
            index.rebuild(&sim.regions(), |region| 1 + region.index() as u64);
            sim.areas(&index).unwrap().all().len()
        });
        assert_eq!((area_count, usage.calls), (regions.all().len(), 0));
    }
}
