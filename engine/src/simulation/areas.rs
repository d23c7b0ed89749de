//! Questions about rooms, districts and what hangs together.

use std::sync::Arc;

use super::Simulation;
use crate::queries::areas::{AreaIndex, Areas, CutOff, RegionGraph, Regions, cut_off};
use crate::world::nav::{Nav, update_alone};
use crate::world::terrain::Abilities;
use crate::{ClassId, Edit, Error, Key};

/// # Regions and areas
impl Simulation {
    /// The floor plan: the regions of class 0, with every door passable.
    pub fn regions(&self) -> Regions {
        let abilities = self.abilities(ClassId::default(), []).expect("class 0 always exists");
        Regions(self.region_graph(&abilities.with_every_key()))
    }

    /// The regions of a class that has these keys. A door that it cannot open is in none.
    ///
    /// # Errors
    /// [`Error::UnknownClass`] if the class does not exist.
    pub fn regions_for(&self, class: ClassId, keys: impl IntoIterator<Item = Key>) -> Result<Regions, Error> {
        Ok(Regions(self.region_graph(&self.abilities(class, keys)?)))
    }

    /// Opens an index for reading, in constant time.
    ///
    /// # Errors
    /// [`Error::StaleAreas`] if its regions are of another world, or terrain, doors, links, fences or paint have changed since.
    pub fn areas<'a>(&'a self, index: &'a AreaIndex) -> Result<Areas<'a>, Error> {
        index.read(&self.state.world)
    }

    /// As [`would_cut_off_for`](Self::would_cut_off_for), for class 0 without keys.
    ///
    /// ```
    /// # use throng::{Edit, Simulation, Tile};
    /// let sim = Simulation::from_ascii(".......")?;
    /// let parts = sim.would_cut_off([Edit::block((4, 0))])?;
    /// assert_eq!((parts.len(), parts[0].first_tile, parts[0].tile_count), (1, Tile::new(5, 0, 0), 2));
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an edit is invalid, as for [`edit`](Self::edit). Agents play no part.
    pub fn would_cut_off(&self, edits: impl IntoIterator<Item = Edit>) -> Result<Vec<CutOff>, Error> {
        self.would_cut_off_for(ClassId::default(), [], edits)
    }

    /// The parts of the world that these edits would cut off for a class with these keys, largest first.
    ///
    /// Nothing is edited. The list is empty exactly if, among the tiles that stay open, each still reaches all that it
    /// reaches now.
    ///
    /// It costs an edit and a pass over the chunks. If regions change, it also takes time up to the square of the number of parts
    /// that one-way links and edges join. Each tile of a conveyor is such a part, unless the conveyor is a ring.
    ///
    /// # Errors
    /// If the class does not exist, or an edit is invalid. Agents play no part.
    pub fn would_cut_off_for(
        &self,
        class: ClassId,
        keys: impl IntoIterator<Item = Key>,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Result<Vec<CutOff>, Error> {
        let (abilities, edits) = (self.abilities(class, keys)?, edits.into_iter().collect::<Vec<_>>());
        self.check_edits(&edits)?;
        let before = self.query_nav(&abilities);
        let (mut edited, mut after) = (self.state.world.clone(), Nav::clone(&before));
        after.touch(&edited.apply(&edits));
        if !update_alone(&mut after, &edited).regrouped {
            return Ok(Vec::new());
        }
        Ok(cut_off(&self.region_graph(&abilities), &before, &after))
    }

    fn region_graph(&self, abilities: &Abilities) -> Arc<RegionGraph> {
        let refresh = |last: Option<Arc<RegionGraph>>| match last {
            Some(region_graph) if region_graph.is_current(&self.state.world) => region_graph,
            _ => Arc::new(RegionGraph::new(&self.state.world, &self.query_nav(abilities), last.as_deref())),
        };
        self.region_graphs.get(|region_graph| region_graph.serves(abilities), refresh)
    }
}
