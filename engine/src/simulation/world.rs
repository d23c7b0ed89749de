//! The terrain and its prices.

use super::Simulation;
use crate::terrain::Ground;
use crate::{Command, Edit, Error, Key, Moves, Occupied, Pricing, Rect, Terrain, Tile, TilePrices};

/// # The world
///
/// A tile outside the world is refused.
impl Simulation {
    /// Makes a tile a wall, and evicts whoever stands on it.
    pub fn block(&mut self, tile: impl Into<Tile>) -> Result<(), Error> {
        self.edit([Edit::block(tile)], Occupied::Evict)
    }

    /// Makes a tile plain floor.
    pub fn open(&mut self, tile: impl Into<Tile>) -> Result<(), Error> {
        self.edit([Edit::open(tile)], Occupied::Evict)
    }

    /// Makes all of these edits, in turn, or none. Queries see them at once, and so does the next tick.
    pub fn edit(&mut self, edits: impl IntoIterator<Item = Edit>, occupied: Occupied) -> Result<(), Error> {
        self.apply(Command::Edit(edits.into_iter().collect(), occupied)).map(drop)
    }

    /// The width, the height and the number of layers.
    pub fn size(&self) -> (u32, u32, u32) {
        let last = self.bounds().high();
        (last.x as u32 + 1, last.y as u32 + 1, last.z as u32 + 1)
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
    pub fn terrain(&self, tile: impl Into<Tile>) -> Result<Terrain, Error> {
        self.ground(tile).map(|ground| ground.terrain)
    }

    /// A tile's own cost, which no price changes.
    pub fn cost(&self, tile: impl Into<Tile>) -> Result<u8, Error> {
        self.ground(tile).map(|ground| ground.cost)
    }

    /// The key of a tile's door, if it has one.
    pub fn door(&self, tile: impl Into<Tile>) -> Result<Option<Key>, Error> {
        self.state.world.grid.checked_spot(tile).map(|spot| self.state.world.door(spot))
    }

    /// The prices of a tile, as last published.
    pub fn prices(&self, tile: impl Into<Tile>) -> Result<TilePrices, Error> {
        self.state.world.grid.checked_spot(tile).map(|spot| TilePrices::new(self.state.congestion.prices().at(spot)))
    }

    /// How routes react to crowds.
    pub fn pricing(&self) -> Pricing {
        self.state.congestion.pricing()
    }

    /// Changes how routes react to crowds. All prices start again from zero, and routes follow as they are refreshed.
    pub fn set_pricing(&mut self, pricing: Pricing) {
        self.apply(Command::SetPricing(pricing)).expect("every policy can be chosen");
    }

    /// Counts so many more agents as having waited a tick on each tile, for units that a game moves by itself.
    ///
    /// Only [`Pricing::Averaged`] heeds this. A tile counts at most 63 waits between two updates of the prices.
    pub fn add_congestion(&mut self, waits: impl IntoIterator<Item = (Tile, u32)>) -> Result<(), Error> {
        self.apply(Command::AddCongestion(waits.into_iter().collect())).map(drop)
    }

    fn ground(&self, tile: impl Into<Tile>) -> Result<Ground, Error> {
        self.state.world.grid.checked_spot(tile).map(|spot| self.state.world.ground(spot))
    }
}
