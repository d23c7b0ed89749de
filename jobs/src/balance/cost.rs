//! What a container costs, and where it comes in the order.

use std::num::NonZeroU32;

use super::fixed::Load;
use super::{Container, Cost, Occupant};

/// Prices containers, and orders them on a Morton curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CostModel {
    base: Cost,
    weights: [Cost; Occupant::ALL.len()],
    cell_size: NonZeroU32,
}

impl CostModel {
    /// A base of 1; a human 4, a bot 2, a character 1 and anything else 0.5; cells of 8 units.
    pub const fn new() -> Self {
        Self {
            base: Cost::new(1),
            weights: [Cost::new(4), Cost::new(2), Cost::new(1), Cost::from_thousandths(500)],
            cell_size: NonZeroU32::new(8).unwrap(),
        }
    }

    /// Sets the cost of an empty container.
    #[must_use]
    pub const fn with_base(self, base: Cost) -> Self {
        Self { base, ..self }
    }

    /// Sets the cost of one occupant of a kind.
    #[must_use]
    pub const fn with_weight(mut self, kind: Occupant, weight: Cost) -> Self {
        self.weights[kind as usize] = weight;
        self
    }

    /// Sets the side of the cells that the curve runs through.
    #[must_use]
    pub const fn with_cell_size(self, cell_size: NonZeroU32) -> Self {
        Self { cell_size, ..self }
    }

    /// The reported cost, or else the base plus the occupants; times the container's multiplier.
    pub fn cost(&self, container: &Container) -> Cost {
        let weigh = |kind| self.weights[kind as usize].load() * Load::from(container.occupants(kind));
        let counted = self.base.load() + Occupant::ALL.into_iter().map(weigh).sum::<Load>();
        Cost::from_load(container.multiplier.of(container.reported_cost.map_or(counted, Cost::load)))
    }

    /// The sum of the containers' costs.
    pub fn total_cost<'a>(&self, containers: impl IntoIterator<Item = &'a Container>) -> Cost {
        Cost::from_load(containers.into_iter().map(|container| self.cost(container).load()).sum())
    }

    /// The place on the curve of the cell that holds the container's centre. Equal keys go by id.
    pub fn order_key(&self, container: &Container) -> u128 {
        container.bounds().morton_key(self.cell_size)
    }
}

impl Default for CostModel {
    fn default() -> Self {
        Self::new()
    }
}
