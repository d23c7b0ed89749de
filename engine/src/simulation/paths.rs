//! Questions about ways and sight.

use std::sync::Arc;

use super::{Simulation, State};
use crate::base::direction::{Dir, Heading};
use crate::queries::paths::line_of_sight;
use crate::routing::{ExitPortal, FlowCell};
use crate::world::nav::Nav;
use crate::world::terrain::Abilities;
use crate::{AgentId, ClassId, Error, Key, Paths, Tile};

/// # Ways and sight
impl Simulation {
    /// Path queries for class 0 without keys.
    pub fn paths(&self) -> Paths<'_> {
        self.paths_for(ClassId::default(), []).expect("class 0 always exists")
    }

    /// Path queries for a class that has these keys.
    ///
    /// # Errors
    /// [`Error::UnknownClass`] if the class does not exist.
    pub fn paths_for(&self, class: ClassId, keys: impl IntoIterator<Item = Key>) -> Result<Paths<'_>, Error> {
        let nav = self.query_nav(&self.abilities(class, keys)?);
        Ok(Paths::new(
            &self.path_cache,
            nav,
            self.state.congestion.prices(),
            &self.state.settings.rules.rule_set().paths,
        ))
    }

    /// Where an agent's flow field would send it from any tile: the equally best neighbours, or the far end of a link.
    ///
    /// This is the route as published, prices and all, so it may lag behind an edit. There is no step from the goal
    /// itself, from a tile that the route does not reach, or for an agent that follows none.
    ///
    /// ```
    /// # use throng::{Agent, Goal, Simulation, Tile};
    /// let mut sim = Simulation::from_ascii(".....")?;
    /// let scout = sim.spawn(Agent::at((0, 0)).order(Goal::tile((2, 0))))?;
    /// sim.step();
    /// assert!(sim.route_steps(scout, (4, 0))?.eq([Tile::new(3, 0, 0)]));
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownAgent`], [`Error::Parked`] or [`Error::OutOfBounds`].
    #[doc(alias = "flow field")]
    pub fn route_steps(
        &self,
        agent: AgentId,
        from: impl Into<Tile>,
    ) -> Result<impl Iterator<Item = Tile> + 'static, Error> {
        let State { crowd, world, routing, .. } = &self.state;
        let (record, tile_index) = (crowd.on_board(agent)?, world.grid.checked_index(from)?);
        let from = world.grid.tile(tile_index);
        let lead = record
            .followed_route()
            .map(|route| routing.look_up(&routing.goals[route], ExitPortal::NONE, tile_index, from, Heading::LINK));
        let link = lead.filter(|lead| lead.flow_cell == FlowCell::LINK).and_then(|lead| lead.link(tile_index));
        let steps = lead.map_or(FlowCell::NONE, |lead| lead.flow_cell).best().iter().map(Dir::offset);
        Ok(steps.map(move |(dx, dy)| from.offset(dx, dy)).chain(link.map(|to| world.grid.tile(to))))
    }

    /// Whether no opaque tile or [thin wall](crate::Edit::thin_wall) lies between the centres of two tiles of one layer.
    /// The answer is the same both ways.
    ///
    /// The two tiles themselves may be opaque, so a wall can be seen. A line exactly through a corner is blocked only if both ways
    /// round it are.
    ///
    /// # Errors
    /// [`Error::OutOfBounds`] if either tile is outside the world.
    pub fn line_of_sight(&self, from: impl Into<Tile>, to: impl Into<Tile>) -> Result<bool, Error> {
        let (from, to) = (from.into(), to.into());
        self.state.world.grid.checked_index(from).and(self.state.world.grid.checked_index(to))?;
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
