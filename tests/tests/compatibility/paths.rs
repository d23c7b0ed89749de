//! Ways, distances and sight.

use throng::{ClassId, Distance, Edit, Key, Occupied, Simulation, Tile};

use crate::Result;

#[test]
fn ways_are_found() -> Result {
    let mut sim = Simulation::from_ascii(".#.\n...")?;
    let (start, goal) = (Tile::new(0, 0, 0), Tile::new(2, 0, 0));
    let paths = sim.paths();
    paths.prepare();
    let path = paths.optimal(start, goal)?.ok_or("there is a way round")?;
    assert_eq!((path.tiles().len(), path.distance().steps()), (5, 4.0));
    assert_eq!(paths.fast(start, goal)?.map(|path| path.into_tiles()).as_deref(), Some(path.tiles()));
    assert_eq!(paths.distances(start, [(2, 0), (1, 0)])?, [Some(path.distance()), None]);
    assert_eq!(paths.next_step(start, goal)?, Some(Tile::new(0, 1, 0)));
    assert_eq!(
        paths.nearest(start, [(2, 0), (1, 1)])?.map(|nearest| (nearest.index, nearest.path.tiles().len())),
        Some((1, 3))
    );
    assert!(paths.table_bytes() > 0 && !sim.line_of_sight(start, goal)?);

    sim.edit([Edit::door((1, 1), Key::new(1))], Occupied::Evict)?;
    assert!(!sim.paths().reachable(start, goal)?);
    let with_key = sim.paths_for(ClassId::default(), [Key::new(1)])?.priced();
    assert_eq!(with_key.distance(start, goal)?.map(Distance::steps), Some(4.0));
    Ok(())
}

#[test]
fn ranges_maps_and_waypoints_are_found() -> Result {
    let sim = Simulation::builder(20, 20).build()?;
    let paths = sim.paths();
    assert_eq!(paths.within((5, 5), 1.0)?.len(), 5);
    let map = paths.distance_map([(0, 0), (19, 0)], 3.0)?;
    assert_eq!([(17, 0), (9, 0)].map(|tile| map.get(tile).map(Distance::steps)), [Some(2.0), None]);
    assert!(map.iter().all(|(_, distance)| distance.steps() <= 3.0));
    let waypoints = paths.waypoints(&paths.optimal((0, 0), (15, 4))?.ok_or("the ground is open")?)?;
    assert!(waypoints.iter().map(|it| (it.tile.x, it.is_by_link)).eq([(0, false), (15, false)]));
    Ok(())
}
