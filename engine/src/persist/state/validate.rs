//! Checks that the parts of the state agree with each other. It decides no result.

use super::State;
use crate::agents::validate::validate_crowd;

impl State {
    /// Works out again all that is kept only to save time, and names the first thing that differs.
    ///
    /// That is the reference counts of goals, routes, tables and navigation views; the routes' counts of walkers; the
    /// obstacles; and the id map, the flyers, the masks of walkers and the occupancy grid, against the agents' columns.
    pub fn validate(&self) -> Result<(), String> {
        validate_crowd(&self.crowd, &self.world, &self.navs, &self.routing)
    }
}
