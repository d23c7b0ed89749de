//! Questions about ways and sight.

use bytemuck::AnyBitPattern;
use throng::{ClassId, Distance, Key, Paths};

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
    /// `throng_find_path` may give a way that is a few percent longer, and quicker to find.
    pub is_fast: u8,
    pub keys: In<u32>,
    pub key_count: u32,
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
        let find = |paths: Paths<'_>| if walker.is_fast != 0 { paths.fast(from, to) } else { paths.optimal(from, to) };
        let path = walker.ask(sim, |paths| Ok(find(paths)?))?;
        tiles.fill(path.map_or(Vec::new(), |path| path.into_tiles()).into_iter().map(ThrongTile::from))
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

/// Tells for each of these tiles whether no opaque one lies between it and `from`.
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
    fn ask<R>(self, sim: ThrongSim, question: impl FnOnce(Paths<'_>) -> Result<R>) -> Result<R> {
        check_reserved(self.reserved)?;
        let keys = self.keys.items(self.key_count, "walker->keys")?.map(Key::new);
        query(sim, |sim| {
            let paths = sim.paths_for(ClassId::new(self.class_id), keys)?;
            question(if self.is_priced != 0 { paths.priced() } else { paths })
        })
    }
}
