//! Maps, the builder and edits.

use throng::glam::{IVec2, IVec3};
use throng::{
    Agent, Edit, Error, Event, EventKinds, Key, Map, MapError, Moves, Occupied, Pricing, Rect, Rules, Simulation,
    Swaps, Team, Terrain, Tile, WhenBlocked,
};

use crate::Result;

#[test]
fn tiles_convert() {
    let tile = Tile { x: 1, y: 2, z: 0 };
    assert_eq!(
        [(1, 2).into(), (1, 2, 0).into(), [1, 2].into(), IVec2::new(1, 2).into(), Tile::new(1, 2, 0)],
        [tile; 5]
    );
    assert_eq!((IVec3::from(tile), <[i32; 3]>::from(tile.offset(1, 1))), (IVec3::new(1, 2, 0), [2, 3, 0]));
    let rect = Rect::new((3, 3), tile);
    assert_eq!((rect.low(), rect.high().x, rect.tiles().count(), rect.contains((2, 2))), (tile, 3, 6, true));
}

#[test]
fn a_map_becomes_a_world() -> Result {
    assert!(matches!(Map::from_ascii("..\n."), Err(MapError::RaggedRow { found: 1, expected: 2, .. })));
    let mut map = Map::new(8, 4, 2)?;
    map.set_terrain((1, 1), Terrain::wall(3))?;
    map.set_cost((2, 1), 5)?;
    let builder = Simulation::builder_for(&map).moves(Moves::Four).seed(7).rules(Rules::V1).pricing(Pricing::Classic);
    let mut sim = builder.swaps(Swaps::InDeadlock).when_blocked(WhenBlocked::GiveUp { after_ticks: 30 }).build()?;
    assert_eq!((sim.width(), sim.height(), sim.layers()), (map.width(), map.height(), map.layers()));
    assert_eq!((sim.terrain((1, 1))?, sim.cost((2, 1))?), (Terrain::new(131), 5));
    assert_eq!((sim.moves(), sim.rules().number(), sim.pricing()), (Moves::Four, 1, Pricing::Classic));
    sim.set_pricing(Pricing::Off);
    sim.add_congestion([(Tile::new(0, 0, 0), 3)])?;
    assert_eq!(sim.prices((0, 0))?.east, 0);
    Ok(())
}

#[test]
fn edits_can_be_read_back() -> Result {
    let mut sim = Simulation::builder(8, 8).layers(2).fill(Terrain::WALL).build()?;
    sim.edit(sim.bounds().tiles().map(Edit::open), Occupied::Refuse)?;
    let (tile, above, key) = (Tile::new(1, 1, 0), Tile::new(1, 1, 1), Key::new(4));
    let edits = [
        Edit::terrain(tile, Terrain::floor(2)),
        Edit::cost(tile, 3),
        Edit::door(tile, key),
        Edit::opaque(tile, true),
        Edit::mark(tile, true),
        Edit::paint(tile, 9),
        Edit::danger(tile, Team::new(1), 8),
        Edit::slow_link(tile, above, 4),
        Edit::link(above, tile),
    ];
    sim.edit(edits, Occupied::Evict)?;
    assert_eq!((sim.terrain(tile)?.get(), sim.cost(tile)?, sim.door(tile)?, sim.paint(tile)?), (2, 3, Some(key), 9));
    assert_eq!(
        [sim.is_opaque(tile)?, sim.is_marked(tile)?, sim.is_opaque(above)?, sim.is_marked(above)?],
        [true, true, false, false]
    );
    assert!(sim.links(tile)?.eq([(above, 4)]) && sim.links(above)?.eq([(tile, 1)]));

    sim.edit(
        [Edit::remove_door(tile), Edit::remove_link(tile, above), Edit::remove_stairs(tile, above)],
        Occupied::Evict,
    )?;
    assert_eq!((sim.door(tile)?, sim.links(above)?.count(), sim.revision()), (None, 0, 3));
    assert!(matches!(sim.open((8, 0)), Err(Error::OutOfBounds { .. })));
    Ok(())
}

#[test]
fn a_wall_evicts_and_a_delta_tells() -> Result {
    let mut sim = Simulation::builder(2, 1).events(EventKinds::all() - EventKinds::MOVED).build()?;
    let agent = sim.spawn(Agent::at((0, 0)))?;
    sim.set_deltas(true);
    sim.step();
    assert!(matches!(sim.edit([Edit::block((0, 0))], Occupied::Refuse), Err(Error::Occupied { .. })));
    sim.block((0, 0))?;
    sim.step();
    assert!(matches!(sim.events(), [Event::Evicted { to: Tile { x: 1, .. }, .. }]));
    let delta = sim.delta().ok_or("deltas are on")?;
    assert_eq!((delta.is_reset(), delta.teleported()[0].agent, delta.tiles()), (false, agent, &[Tile::default()][..]));
    Ok(())
}
