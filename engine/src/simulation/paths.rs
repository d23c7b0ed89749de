//! Questions about ways and sight.

use std::sync::Arc;

use super::Simulation;
use crate::nav::Nav;
use crate::paths::line_of_sight;
use crate::terrain::Abilities;
use crate::{ClassId, Error, Key, Paths, Tile};

/// # Ways and sight
impl Simulation {
    /// Path queries for class 0 without keys.
    pub fn paths(&self) -> Paths<'_> {
        self.paths_for(ClassId::default(), []).expect("class 0 always exists")
    }

    /// Path queries for a class that has these keys.
    pub fn paths_for(&self, class: ClassId, keys: impl IntoIterator<Item = Key>) -> Result<Paths<'_>, Error> {
        let nav = self.query_nav(&self.abilities(class, keys)?);
        Ok(Paths::new(&self.path_cache, nav, self.state.congestion.prices()))
    }

    /// Whether no opaque tile lies between the centres of two tiles of one layer. The answer is the same both ways.
    pub fn line_of_sight(&self, from: impl Into<Tile>, to: impl Into<Tile>) -> Result<bool, Error> {
        let (from, to) = (from.into(), to.into());
        self.state.world.grid.checked_spot(from).and(self.state.world.grid.checked_spot(to))?;
        Ok(line_of_sight(&self.state.world, from, to))
    }

    /// The terrain as it is now, apart from what ticks see.
    pub(super) fn query_nav(&self, abilities: &Abilities) -> Arc<Nav> {
        self.query_navs.get(&self.state.world, abilities)
    }

    pub(super) fn abilities(&self, class: ClassId, keys: impl IntoIterator<Item = Key>) -> Result<Abilities, Error> {
        self.state.navs.abilities(class, &keys.into_iter().collect::<Vec<_>>())
    }
}
