//! The public face of path queries.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cache::PathCache;
use super::coarse;
use super::context::QueryContext;
use super::dijkstra::{self, Walks};
use super::distance::{Distance, STEP};
use super::distance_map::DistanceMap;
use super::exact::JumpPointSearch;
use super::tables::PathTables;
use super::tile_path::TilePath;
use super::waypoints::{Waypoint, waypoints};
use crate::base::grid::TileIndex;
use crate::rules::PathRules;
use crate::world::nav::Nav;
use crate::world::prices::Prices;
use crate::{Error, Tile};

/// A path from one tile to another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    tiles: Vec<Tile>,
    distance: Distance,
}

impl Path {
    /// Every tile from the start to the goal, both included. Each is a step or a link away from the one before.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// Gives up the [`tiles`](Self::tiles).
    pub fn into_tiles(self) -> Vec<Tile> {
        self.tiles
    }

    /// What the way costs.
    pub fn distance(&self) -> Distance {
        self.distance
    }
}

/// The answer of [`Paths::nearest`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Nearest {
    /// The goal's place in the list.
    pub index: usize,
    /// An optimal way to it.
    pub path: Path,
}

/// Pathfinding queries over the terrain as one kind of walker finds it now. Agents are no obstacle to them.
///
/// No query affects the simulation or another query, and any number of threads may ask at once. Where there is no
/// way, as from or to a wall, the answer is `None` and takes no search.
///
/// A step costs the class's cost for the terrain entered times the tile's own, at most 255, and a diagonal √2 times that. A
/// large body goes by the costliest tile under it, and its paths list its lowest corner. A class that can breach is led through
/// such walls.
///
/// Searches use tables for each chunk and kind of walker. An edit drops only those near it, and they are kept for the 16 kinds
/// last asked about.
///
/// ```
/// # use throng::{Simulation, Tile};
/// let sim = Simulation::from_ascii(".#.\n...")?;
/// let paths = sim.paths();
/// let path = paths.optimal((0, 0), (2, 0))?.expect("there is a way round");
/// assert_eq!(path.distance().steps(), 4.0);
/// assert_eq!(paths.next_step((0, 0), (2, 0))?, Some(Tile::new(0, 1, 0)));
/// assert_eq!(paths.distance((0, 0), (1, 0))?, None);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias("pathfinder", "A*", "JPS", "HPA*"))]
pub struct Paths<'a> {
    nav: Arc<Nav>,
    tables: Arc<PathTables>,
    cache: &'a PathCache,
    published: &'a Prices,
    rules: &'a PathRules,
    is_priced: bool,
}

impl<'a> Paths<'a> {
    pub(crate) fn new(cache: &'a PathCache, nav: Arc<Nav>, published: &'a Prices, rules: &'a PathRules) -> Paths<'a> {
        Paths { tables: cache.tables(&nav), nav, cache, published, rules, is_priced: false }
    }

    /// Adds the published congestion prices to the terrain's costs.
    ///
    /// While any price is above zero, searches go tile by tile, and [`fast`](Self::fast) is [`optimal`](Self::optimal).
    #[must_use]
    pub fn priced(self) -> Paths<'a> {
        Paths { is_priced: !self.published.is_free(), ..self }
    }

    /// Whether any way leads from one tile to the other.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a tile is outside the world.
    pub fn reachable(&self, from: impl Into<Tile>, to: impl Into<Tile>) -> Result<bool, Error> {
        Ok(self.connected(from, to)?.is_some())
    }

    /// A cheapest way.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a tile is outside the world.
    pub fn optimal(&self, from: impl Into<Tile>, to: impl Into<Tile>) -> Result<Option<Path>, Error> {
        Ok(self.connected(from, to)?.and_then(|(from, to)| self.exact_path(from, to)).map(|path| self.path(&path)))
    }

    /// A way that is quicker to find, above all where costs vary, and is usually a few percent longer.
    ///
    /// Its excess has no bound, and is highest where the cost changes from tile to tile. A way of up to 48 tiles is optimal.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a tile is outside the world.
    pub fn fast(&self, from: impl Into<Tile>, to: impl Into<Tile>) -> Result<Option<Path>, Error> {
        let path = |(from, to)| self.coarse_path(from, to).or_else(|| self.exact_path(from, to));
        Ok(self.connected(from, to)?.and_then(path).map(|path| self.path(&path)))
    }

    /// The cost of a cheapest way.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a tile is outside the world.
    pub fn distance(&self, from: impl Into<Tile>, to: impl Into<Tile>) -> Result<Option<Distance>, Error> {
        let cost = |(from, to)| self.search(from, &[to], |search| Some(search.next_goal(u64::MAX)?.1.cost));
        Ok(self.connected(from, to)?.and_then(cost).map(Distance))
    }

    /// The [`distance`](Self::distance) to each of `goals`, in their order, from one search.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a tile is outside the world.
    pub fn distances(
        &self,
        from: impl Into<Tile>,
        goals: impl IntoIterator<Item = impl Into<Tile>>,
    ) -> Result<Vec<Option<Distance>>, Error> {
        let (from, goals) = (self.nav.grid.checked_index(from)?, self.tile_indices(goals)?);
        let reachable = self.reachable_among(from, &goals);
        let costs = self.search(from, &reachable, |search| {
            let found = std::iter::from_fn(|| search.next_goal(u64::MAX)).take(reachable.len());
            Some(found.map(|(_, goal)| (goal.tile_index, Distance(goal.cost))).collect())
        });
        let costs: FxHashMap<TileIndex, Distance> = costs.unwrap_or_default();
        Ok(goals.iter().map(|goal| costs.get(goal).copied()).collect())
    }

    /// The second tile of the [`optimal`](Self::optimal) way, or the goal itself for one who stands on it.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a tile is outside the world.
    pub fn next_step(&self, from: impl Into<Tile>, to: impl Into<Tile>) -> Result<Option<Tile>, Error> {
        let path = self.connected(from, to)?.and_then(|(from, to)| self.exact_path(from, to));
        Ok(path.map(|path| self.nav.grid.tile(path.tile_indices().nth(1).unwrap_or(path.end()))))
    }

    /// The goal that is cheapest to reach, and the way to it. Of equally near ones, the first in the list.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a tile is outside the world.
    pub fn nearest(
        &self,
        from: impl Into<Tile>,
        goals: impl IntoIterator<Item = impl Into<Tile>>,
    ) -> Result<Option<Nearest>, Error> {
        let (from, goals) = (self.nav.grid.checked_index(from)?, self.tile_indices(goals)?);
        Ok(self.search(from, &self.reachable_among(from, &goals), |search| {
            let (id, first) = search.next_goal(u64::MAX)?;
            let ties = std::iter::from_fn(|| search.next_goal(first.cost)).map(|(id, goal)| (goal.tile_index, id));
            let ties: FxHashMap<_, _> = ties.chain([(first.tile_index, id)]).collect();
            let (index, &id) = goals.iter().enumerate().find_map(|(index, goal)| Some((index, ties.get(goal)?)))?;
            Some(Nearest { index, path: self.path(&search.walk_to(id)) })
        }))
    }

    /// Every tile to which a way from `from` costs at most `steps`, with its [`distance`](Self::distance).
    ///
    /// The nearest come first, beginning with `from` itself, and equally near ones are in the order of tiles. There are
    /// none from a wall. The search takes time for the tiles that it finds, whatever the size of the world.
    ///
    /// ```
    /// # use throng::Simulation;
    /// let sim = Simulation::from_ascii("...\n.#.\n...")?;
    /// assert_eq!(sim.paths().within((0, 0), 2.0)?.len(), 5);
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world, or [`Error::Invalid`] if `steps` is negative or NaN.
    #[doc(alias("movement range", "flood fill", "reachable tiles"))]
    pub fn within(&self, from: impl Into<Tile>, steps: f64) -> Result<Vec<(Tile, Distance)>, Error> {
        let (from, limit, mut tiles) =
            (self.nav.grid.checked_index(from)?, Distance::checked_limit(steps)?, Vec::new());
        let found = |tile_index, distance| tiles.push((self.nav.grid.tile(tile_index), distance));
        dijkstra::search(self.context(), Walks::FromStarts, &[from], limit, found);
        for bucket in tiles.chunk_by_mut(|(_, a), (_, b)| a.0 / STEP == b.0 / STEP) {
            bucket.sort_unstable_by_key(|&(tile, distance)| (distance, tile));
        }
        Ok(tiles)
    }

    /// The [`distance`](Self::distance) from every tile to the nearest of `goals`, where that is at most `steps`.
    ///
    /// With [`f64::INFINITY`] it covers all tiles from which a goal can be reached. Goals in walls count for nothing.
    ///
    /// ```
    /// # use throng::Simulation;
    /// let sim = Simulation::from_ascii(".....#.")?;
    /// let to_water = sim.paths().distance_map([(0, 0), (4, 0)], f64::INFINITY)?;
    /// assert_eq!(to_water.get((3, 0)).map(|distance| distance.steps()), Some(1.0));
    /// assert_eq!(to_water.get((6, 0)), None);
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a goal is outside the world, or [`Error::Invalid`] if `steps` is negative or NaN.
    pub fn distance_map(
        &self,
        goals: impl IntoIterator<Item = impl Into<Tile>>,
        steps: f64,
    ) -> Result<DistanceMap, Error> {
        let (goals, limit) = (self.tile_indices(goals)?, Distance::checked_limit(steps)?);
        let distances = dijkstra::search(self.context(), Walks::ToStarts, &goals, limit, |_, _| {});
        Ok(DistanceMap { grid: self.nav.grid.clone(), distances })
    }

    /// A path as straight legs at any angle: its start, the tiles on which it then turns, and its goal.
    ///
    /// The whole body can slide along each leg. It touches no wall, passes no fence the wrong way, and enters no ground that
    /// costs more than the path did there. Both ends of a link are waypoints.
    ///
    /// ```
    /// # use throng::Simulation;
    /// let sim = Simulation::builder(40, 40).build()?;
    /// let paths = sim.paths();
    /// let path = paths.optimal((0, 0), (30, 7))?.expect("the ground is open");
    /// assert_eq!(paths.waypoints(&path)?.len(), 2);
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if this walker cannot take the path, as after an edit, or [`Error::OutOfBounds`] if it is of a
    /// larger world.
    #[doc(alias("any-angle", "string pulling", "smoothing", "Theta*"))]
    pub fn waypoints(&self, path: &Path) -> Result<Vec<Waypoint>, Error> {
        waypoints(self.context(), &self.tile_indices(path.tiles())?)
    }

    /// Builds now the tables that queries would build as they first reach each chunk. It changes no answer.
    pub fn prepare(&self) {
        self.tables.fill(&self.nav);
    }

    /// The memory that this kind of walker's search tables take so far.
    pub fn table_bytes(&self) -> usize {
        self.tables.bytes()
    }

    fn context(&self) -> QueryContext<'_> {
        QueryContext {
            nav: &self.nav,
            tables: &self.tables,
            rules: self.rules,
            prices: self.is_priced.then_some(self.published),
        }
    }

    fn connected(&self, from: impl Into<Tile>, to: impl Into<Tile>) -> Result<Option<(TileIndex, TileIndex)>, Error> {
        let (from, to) = (self.nav.grid.checked_index(from)?, self.nav.grid.checked_index(to)?);
        Ok(self.nav.connects(from, to).then_some((from, to)))
    }

    fn tile_indices(&self, tiles: impl IntoIterator<Item = impl Into<Tile>>) -> Result<Vec<TileIndex>, Error> {
        tiles.into_iter().map(|tile| self.nav.grid.checked_index(tile)).collect()
    }

    /// The goals that are connected with `from`, sorted and without repeats.
    fn reachable_among(&self, from: TileIndex, goals: &[TileIndex]) -> Vec<TileIndex> {
        let reached = self.nav.component(from).map(|start| self.nav.regions.reached_from(start)).unwrap_or_default();
        let is_reached =
            |&goal: &TileIndex| self.nav.component(goal).is_some_and(|end| reached.binary_search(&end).is_ok());
        let mut goals: Vec<TileIndex> = goals.iter().copied().filter(is_reached).collect();
        goals.sort_unstable();
        goals.dedup();
        goals
    }

    fn search<T>(
        &self,
        from: TileIndex,
        goals: &[TileIndex],
        read: impl FnOnce(&mut JumpPointSearch<'_>) -> Option<T>,
    ) -> Option<T> {
        if goals.is_empty() {
            return None;
        }
        self.cache.buffers.with(|buffers| read(&mut JumpPointSearch::new(self.context(), buffers, from, goals)))
    }

    fn exact_path(&self, from: TileIndex, to: TileIndex) -> Option<TilePath> {
        self.search(from, &[to], |search| search.next_goal(u64::MAX).map(|(goal, _)| search.walk_to(goal)))
    }

    /// `None` where the exact search should answer instead.
    fn coarse_path(&self, from: TileIndex, to: TileIndex) -> Option<TilePath> {
        if self.is_priced {
            return None;
        }
        let context = self.context();
        let mut path = self.cache.buffers.with(|buffers| coarse::route(context, &mut buffers.frontier, from, to))?;
        path.straighten(context);
        Some(path).filter(|path| path.tile_indices().len() > self.rules.short_way_tiles)
    }

    fn path(&self, path: &TilePath) -> Path {
        Path {
            tiles: path.tile_indices().map(|tile_index| self.nav.grid.tile(tile_index)).collect(),
            distance: Distance(path.cost()),
        }
    }
}

impl fmt::Debug for Paths<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Paths").field("is_priced", &self.is_priced).finish_non_exhaustive()
    }
}
