//! Questions about ways and sight.

use bytemuck::AnyBitPattern;
use throng::{ClassId, Distance, Key, Path, Paths, Rect, Waypoint};

use crate::failure::{Result, ThrongResult, guard};
use crate::handles::query;
use crate::raw::{In, Out};
use crate::values::{THRONG_NO_ID, ThrongSim, ThrongTile, check_reserved, convert_all};

/// For whom a way is sought, and how. Agents are never in the way.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongWalker {
    /// `sizeof(ThrongWalker)`.
    pub struct_size: u32,
    pub class_id: u16,
    /// The published congestion prices count too.
    pub is_priced: u8,
    /// `throng_find_path` and `throng_find_waypoints` may give a way that is a few percent longer, and quicker to find.
    pub is_fast: u8,
    pub keys: In<u32>,
    pub key_count: u32,
    pub reserved: u32,
}

/// A tile on which a way begins, turns or ends.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongWaypoint {
    pub tile: ThrongTile,
    /// A link leads here from the waypoint before, and not a straight line.
    pub is_by_link: u8,
    pub reserved: [u8; 3],
}

/// A tile, and the cost of a cheapest way to it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongReachedTile {
    /// In straight steps on ground of cost 1.
    pub distance: f64,
    pub tile: ThrongTile,
    pub reserved: u32,
}

/// Lists the tiles of a cheapest way, both ends included, or none if there is no way.
#[unsafe(no_mangle)]
pub extern "C" fn throng_find_path(
    sim: ThrongSim,
    walker: In<ThrongWalker>,
    from: ThrongTile,
    to: ThrongTile,
    tiles: Out<ThrongTile>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (walker, tiles) = (walker.growable("walker")?, tiles.list(capacity, count, "tiles")?);
        let path = walker.ask(sim, |paths| walker.find(&paths, from, to))?;
        tiles.fill(path.map_or(Vec::new(), |path| path.into_tiles()).into_iter().map(ThrongTile::from))
    })
}

/// Lists that way as straight legs at any angle, along which the whole body can slide. None if there is no way.
#[unsafe(no_mangle)]
pub extern "C" fn throng_find_waypoints(
    sim: ThrongSim,
    walker: In<ThrongWalker>,
    from: ThrongTile,
    to: ThrongTile,
    waypoints: Out<ThrongWaypoint>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (walker, waypoints) = (walker.growable("walker")?, waypoints.list(capacity, count, "waypoints")?);
        let find =
            |paths: Paths<'_>| Ok(walker.find(&paths, from, to)?.map(|path| paths.waypoints(&path)).transpose()?);
        let convert =
            |it: Waypoint| ThrongWaypoint { tile: it.tile.into(), is_by_link: it.is_by_link.into(), reserved: [0; 3] };
        waypoints.fill(walker.ask(sim, find)?.unwrap_or_default().into_iter().map(convert))
    })
}

/// Lists every tile to which a way from `from` costs at most `steps`, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn throng_find_tiles_within(
    sim: ThrongSim,
    walker: In<ThrongWalker>,
    from: ThrongTile,
    steps: f64,
    tiles: Out<ThrongReachedTile>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (walker, tiles) = (walker.growable("walker")?, tiles.list(capacity, count, "tiles")?);
        let found = walker.ask(sim, |paths| Ok(paths.within(from, steps)?))?.into_iter();
        tiles.fill(found.map(|(tile, it)| ThrongReachedTile { distance: it.steps(), tile: tile.into(), reserved: 0 }))
    })
}

/// Lists for each tile of the box with these two corners, by layer, row and column, the cost of a cheapest way to the
/// nearest goal. It is infinity where that is more than `steps`, which may be infinity too. Ways may leave the box.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_distance_map(
    sim: ThrongSim,
    walker: In<ThrongWalker>,
    goals: In<ThrongTile>,
    goal_count: u32,
    steps: f64,
    corner: ThrongTile,
    opposite: ThrongTile,
    distances: Out<f64>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (goals, distances) = (goals.items(goal_count, "goals")?, distances.list(capacity, count, "distances")?);
        let area = Rect::new(corner, opposite);
        let (room, map) = walker.growable("walker")?.ask(sim, |paths| {
            // This refuses a corner outside the world, before the size of the box is worked out.
            paths.reachable(corner, opposite)?;
            let (low, high) = (area.low(), area.high());
            let sides = [high.x - low.x, high.y - low.y, high.z - low.z].map(|last| last as usize + 1);
            Ok((distances.reserve(sides.iter().product())?, paths.distance_map(goals, steps)?))
        })?;
        room.fill(area.tiles().map(|tile| map.get(tile).map_or(f64::INFINITY, Distance::steps)));
        Ok(())
    })
}

/// The cost of a cheapest way to each goal, from one search: in straight steps on ground of cost 1, or infinity.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_distances(
    sim: ThrongSim,
    walker: In<ThrongWalker>,
    from: ThrongTile,
    goals: In<ThrongTile>,
    count: u32,
    distances: Out<f64>,
) -> ThrongResult {
    guard(|| {
        let (goals, distances) = (goals.items(count, "goals")?, distances.room(count, "distances")?);
        let found = walker.growable("walker")?.ask(sim, |paths| Ok(paths.distances(from, goals)?));
        found.map(|found| distances.fill(found.into_iter().map(|it| it.map_or(f64::INFINITY, Distance::steps))))
    })
}

/// Tells whether any way leads to each goal. It makes no search.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_reachable(
    sim: ThrongSim,
    walker: In<ThrongWalker>,
    from: ThrongTile,
    goals: In<ThrongTile>,
    count: u32,
    answers: Out<u8>,
) -> ThrongResult {
    guard(|| {
        let (goals, answers) = (goals.items(count, "goals")?, answers.room(count, "answers")?);
        let ask = |paths: Paths<'_>| convert_all(goals, |goal| Ok(paths.reachable(from, goal)?.into()));
        walker.growable("walker")?.ask(sim, ask).map(|found| answers.fill(found))
    })
}

/// The index of the goal that is cheapest to reach, or `THRONG_NO_ID`. Of equally near ones it is the first.
#[unsafe(no_mangle)]
pub extern "C" fn throng_find_nearest_goal(
    sim: ThrongSim,
    walker: In<ThrongWalker>,
    from: ThrongTile,
    goals: In<ThrongTile>,
    count: u32,
    index: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (goals, index) = (goals.items(count, "goals")?, index.slot("index")?);
        let found = walker.growable("walker")?.ask(sim, |paths| Ok(paths.nearest(from, goals)?));
        found.map(|found| index.set(found.map_or(THRONG_NO_ID, |nearest| nearest.index as u32)))
    })
}

/// Tells for each of these tiles whether no opaque one and no thin wall lies between it and `from`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_get_sight(
    sim: ThrongSim,
    from: ThrongTile,
    tiles: In<ThrongTile>,
    count: u32,
    answers: Out<u8>,
) -> ThrongResult {
    guard(|| {
        let (tiles, answers) = (tiles.items(count, "tiles")?, answers.room(count, "answers")?);
        query(sim, |sim| convert_all(tiles, |to| Ok(sim.line_of_sight(from, to)?.into()))).map(|it| answers.fill(it))
    })
}

impl ThrongWalker {
    fn find(self, paths: &Paths<'_>, from: ThrongTile, to: ThrongTile) -> Result<Option<Path>> {
        Ok(if self.is_fast != 0 { paths.fast(from, to) } else { paths.optimal(from, to) }?)
    }

    pub(super) fn class_and_keys(self) -> Result<(ClassId, impl Iterator<Item = Key>)> {
        check_reserved(self.reserved)?;
        Ok((ClassId::new(self.class_id), self.keys.items(self.key_count, "walker->keys")?.map(Key::new)))
    }

    fn ask<R>(self, sim: ThrongSim, question: impl FnOnce(Paths<'_>) -> Result<R>) -> Result<R> {
        let (class, keys) = self.class_and_keys()?;
        query(sim, |sim| {
            let paths = sim.paths_for(class, keys)?;
            question(if self.is_priced != 0 { paths.priced() } else { paths })
        })
    }
}
