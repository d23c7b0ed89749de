//! Regions, areas and previews.

use throng::areas::{AreaIndex, Region};
use throng::{ClassId, Edit, Error, Key, Occupied, Rect, Simulation};

use crate::Result;

#[test]
fn a_door_makes_two_rooms() -> Result {
    let mut sim = Simulation::from_ascii("########\n#......#\n########")?;
    let parts = sim.would_cut_off_for(ClassId::default(), [], [Edit::block((3, 1))])?;
    assert_eq!((parts[0].bounds, parts[0].tile_count, parts[0].loses_way_in), (Rect::new((1, 1), (2, 1)), 2, true));

    sim.edit([Edit::door((3, 1), Key::new(1))], Occupied::Evict)?;
    let (regions, mut index) = (sim.regions(), AreaIndex::new());
    assert_eq!((regions.all().len(), regions.portals().len()), (3, 2));
    assert_eq!(sim.regions_for(ClassId::default(), [])?.all().len(), 2);
    index.rebuild(&regions, Region::room);

    let (areas, door) = (sim.areas(&index)?, regions.at((3, 1))?.ok_or("a door has a region")?);
    let (hall, doorway) = (areas.at((5, 1))?.ok_or("no hall")?, areas.of(door)?.ok_or("no doorway")?);
    assert_eq!((door.is_door(), door.enclosed_room(), hall.tile_count), (true, 0, 3));
    assert_eq!((areas.get(hall.id), areas.with_key(door.room())), (Some(hall), Some(doorway)));
    assert_eq!(areas.border(hall.id, doorway.id).map(|border| border.portal_count), Some(1));

    sim.block((6, 1))?;
    assert_eq!(sim.areas(&index).err(), Some(Error::StaleAreas));
    Ok(())
}
