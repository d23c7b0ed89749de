//! The terrain and its prices.

use super::Simulation;
use crate::world::terrain::{Ground, GroundFlags};
use crate::{Command, Edit, Error, Fence, Key, Moves, Occupied, Pricing, Rect, Terrain, Tile, TilePrices};

/// # The world
impl Simulation {
    /// Makes a tile a wall, and evicts whoever stands on it.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::NoRoom`] if an agent there has nowhere to go.
    pub fn block(&mut self, tile: impl Into<Tile>) -> Result<(), Error> {
        self.edit([Edit::block(tile)], Occupied::Evict)
    }

    /// Makes a tile plain floor.
    ///
    /// # Errors
    /// As for [`block`](Self::block).
    pub fn open(&mut self, tile: impl Into<Tile>) -> Result<(), Error> {
        self.edit([Edit::open(tile)], Occupied::Evict)
    }

    /// Makes all of these edits, in turn, or none. Queries see them at once, and so does the next tick.
    ///
    /// # Eviction
    ///
    /// Under [`Occupied::Evict`], an agent that could no longer stand where it does goes to the nearest free tile by Manhattan
    /// distance. That is its move for the next tick, and its event is `Evicted`. Large bodies choose first.
    ///
    /// - It passes no wall that stood before. A tile is behind a wall if getting there takes a detour of over 16 tiles. A far
    ///   tile may take a longer one, by up to three quarters of its distance, since a crowd shares its searches.
    /// - Holders and agents that it may not push bar its way too, unless it flies or the same edit evicts them.
    /// - It keeps to its side of every fence. Only if that is full does it go over a one-way edge.
    /// - In a packed crowd it takes the nearest tile that it can clear, unless a free one is at most two tiles further. Each agent
    ///   from there to a vacant tile takes one step, and reports `Moved`. So a large building still puts most of those under it
    ///   far away.
    ///
    /// Under [`Rules::V1`](crate::Rules::V1) an eviction passes any agent, and shoves none.
    ///
    /// ```
    /// # use throng::{Edit, Key, Occupied, Simulation};
    /// let mut sim = Simulation::builder(16, 16).layers(2).build()?;
    /// sim.edit([Edit::stairs((5, 5, 0), (5, 5, 1), 3), Edit::door((9, 9), Key::new(1))], Occupied::Evict)?;
    /// assert!(sim.paths().reachable((0, 0, 0), (0, 0, 1))?);
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfBounds`], or [`Error::Invalid`] for a cost of 0, a link from a tile to itself, or a fence between
    /// tiles that share no edge or under [`Rules::V1`](crate::Rules::V1). If an agent could no longer stand where it does,
    /// [`Error::Occupied`] under [`Occupied::Refuse`], or [`Error::NoRoom`] if it has nowhere to go.
    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>, occupied: Occupied) -> Result<(), Error> {
        self.apply(Command::Edit(edits.into_iter().collect(), occupied)).map(drop)
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.bounds().high().x as u32 + 1
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.bounds().high().y as u32 + 1
    }

    /// The number of layers.
    pub fn layers(&self) -> u32 {
        self.bounds().high().z as u32 + 1
    }

    /// All tiles.
    pub fn bounds(&self) -> Rect {
        self.state.world.grid.bounds
    }

    /// Which steps agents may take.
    pub fn moves(&self) -> Moves {
        self.state.world.grid.moves
    }

    /// Counts the calls of [`edit`](Self::edit) that changed something.
    pub fn revision(&self) -> u64 {
        self.state.world.revision()
    }

    /// A tile's kind.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn terrain(&self, tile: impl Into<Tile>) -> Result<Terrain, Error> {
        self.ground(tile).map(|ground| ground.terrain)
    }

    /// A tile's own cost, which no price changes.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn cost(&self, tile: impl Into<Tile>) -> Result<u8, Error> {
        self.ground(tile).map(|ground| ground.cost)
    }

    /// The key of a tile's door, if it has one.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn door(&self, tile: impl Into<Tile>) -> Result<Option<Key>, Error> {
        self.state.world.grid.checked_index(tile).map(|tile_index| self.state.world.door(tile_index))
    }

    /// The far ends of the links and stairs that leave a tile, each with its cost.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn links(&self, from: impl Into<Tile>) -> Result<impl Iterator<Item = (Tile, u8)>, Error> {
        let world = &*self.state.world;
        Ok(world.links.leaving(world.grid.checked_index(from)?).map(|link| (world.grid.tile(link.to), link.cost)))
    }

    /// Each step from a tile of `area` that a [fence](Edit::fence) bars: the tile, its neighbour, and what stands between.
    /// So a thin wall within the area comes twice. This takes time only for the chunks that have fences.
    pub fn fences(&self, area: Rect) -> impl Iterator<Item = (Tile, Tile, Fence)> {
        self.state.world.fences.barred_steps(&self.state.world.grid, area)
    }

    /// Whether a tile blocks [sight](Self::line_of_sight).
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn is_opaque(&self, tile: impl Into<Tile>) -> Result<bool, Error> {
        self.ground(tile).map(|ground| ground.flags.contains(GroundFlags::OPAQUE))
    }

    /// Whether a tile is [marked](Edit::mark).
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn is_marked(&self, tile: impl Into<Tile>) -> Result<bool, Error> {
        self.ground(tile).map(|ground| ground.flags.contains(GroundFlags::MARKED))
    }

    /// A tile's [paint](Edit::paint).
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn paint(&self, tile: impl Into<Tile>) -> Result<u8, Error> {
        self.ground(tile).map(|ground| ground.paint)
    }

    /// The prices of a tile, as last published.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if the tile is outside the world.
    pub fn prices(&self, tile: impl Into<Tile>) -> Result<TilePrices, Error> {
        self.state
            .world
            .grid
            .checked_index(tile)
            .map(|tile_index| TilePrices::new(self.state.congestion.prices().at(tile_index)))
    }

    /// How routes react to crowds.
    pub fn pricing(&self) -> Pricing {
        self.state.congestion.pricing()
    }

    /// Changes how routes react to crowds. Under another policy than before, all prices start again from zero, and routes
    /// follow as they are refreshed.
    pub fn set_pricing(&mut self, pricing: Pricing) {
        self.apply(Command::SetPricing(pricing)).expect("every policy can be chosen");
    }

    /// The cap on a tick's routing work. See [`Builder::route_budget`](crate::Builder::route_budget).
    pub fn route_budget(&self) -> u32 {
        self.state.routing.limits().budget_units
    }

    /// Changes the [cap](crate::Builder::route_budget) on a tick's routing work, from the next tick on. It decides results,
    /// so peers must all change it in the same tick.
    ///
    /// # Errors
    /// If it is 0.
    pub fn set_route_budget(&mut self, chunks_per_tick: u32) -> Result<(), Error> {
        self.apply(Command::SetRouteBudget(chunks_per_tick)).map(drop)
    }

    /// Counts so many more agents as having waited a tick on each tile, for units that a game moves by itself.
    ///
    /// Only [`Pricing::Averaged`] heeds this. A tile counts at most 63 waits between two updates of the prices.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if a tile is outside the world.
    pub fn add_congestion(&mut self, waits: impl IntoIterator<Item = (Tile, u32)>) -> Result<(), Error> {
        self.apply(Command::AddCongestion(waits.into_iter().collect())).map(drop)
    }

    pub(super) fn check_edits(&self, edits: &[Edit]) -> Result<(), Error> {
        edits.iter().try_for_each(|edit| self.state.world.check(edit, &self.state.settings.rules.rule_set().world))
    }

    fn ground(&self, tile: impl Into<Tile>) -> Result<Ground, Error> {
        self.state.world.grid.checked_index(tile).map(|tile_index| self.state.world.ground(tile_index))
    }
}
