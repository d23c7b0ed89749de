//! The public face of path queries.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cache::PathCache;
use super::coarse;
use super::context::QueryContext;
use super::distance::Distance;
use super::exact::JumpPointSearch;
use super::tables::PathTables;
use super::tile_path::TilePath;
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
