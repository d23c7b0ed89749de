//! Which values of which IntGrid layers are walls, and what they cost.

use super::int_grid::IntGrid;
use crate::extras::scenario::editor::canvas::Paint;
use crate::extras::scenario::editor::names;
use crate::extras::scenario::editor::names::{is_walkable_word, names_a_wall, same};
use crate::extras::scenario::error::quoted;
use crate::extras::scenario::options::TiledRules;

/// Values that are no walls even in a layer named `Collisions`.
const PASSAGES: [&str; 6] = ["floor", "path", "road", "ladder", "stairs", "door"];

pub struct Legend<'a> {
    grids: Vec<&'a IntGrid>,
    rules: &'a TiledRules,
}

impl<'a> Legend<'a> {
    /// Refuses rules that name something which the layers lack.
    pub fn new(grids: Vec<&'a IntGrid>, rules: &'a TiledRules) -> Result<Legend<'a>, String> {
        for name in rules.wall_layer.iter().chain(&rules.cost_layer) {
            names::require("IntGrid layer", name, grids.iter().map(|grid| grid.name.as_str()))?;
        }
        let require = |name: &str, layer: &Option<String>| {
            let values = grids.iter().filter(|grid| is_chosen(grid, layer)).flat_map(|grid| &grid.names);
            let known: Vec<_> =
                values.flat_map(|(value, names)| names.iter().cloned().chain([value.to_string()])).collect();
            names::require("IntGrid value", name, known.iter().map(String::as_str))
        };
        rules.wall_values.iter().flatten().try_for_each(|name| require(name, &rules.wall_layer))?;
        rules.cost_values.iter().flatten().try_for_each(|(name, _)| require(name, &rules.cost_layer))?;
        Ok(Legend { grids, rules })
    }

    /// Whether the layer can give walls or costs.
    pub fn counts(&self, grid: &IntGrid) -> bool {
        grid.names.keys().any(|&value| !self.inks(grid, value).is_ok_and(|inks| inks.is_empty()))
    }

    pub fn inks(&self, grid: &IntGrid, value: u32) -> Result<Vec<Paint>, String> {
        let terrain = match self.is_wall(grid, value) {
            true => Some(Paint::Wall),
            false => has_name(grid, value, is_walkable_word).then_some(Paint::Floor),
        };
        Ok(terrain.into_iter().chain(self.cost(grid, value)?.map(Paint::Cost)).collect())
    }

    fn is_wall(&self, grid: &IntGrid, value: u32) -> bool {
        if !is_chosen(grid, &self.rules.wall_layer) {
            return false;
        }
        if let Some(walls) = &self.rules.wall_values {
            return walls.iter().any(|name| is_called(grid, value, name));
        }
        if self.listed_cost(grid, value).is_some() || has_name(grid, value, is_walkable_word) {
            return false;
        }
        if self.rules.wall_layer.is_some() {
            return true;
        }
        if names_its_walls(grid) {
            return has_name(grid, value, names_a_wall);
        }
        let is_passage = has_name(grid, value, |name| PASSAGES.iter().any(|passage| same(passage, name)));
        (names_a_wall(&grid.name) && !is_passage) || self.is_as_created()
    }

    /// A new IntGrid layer has one value, without a name. If that is all there is, it can only mean a wall.
    fn is_as_created(&self) -> bool {
        let is_plain = |grid: &&IntGrid| grid.names.len() == 1 && grid.names.values().all(Vec::is_empty);
        self.rules.cost_layer.is_none() && self.grids.iter().all(|it| is_plain(it) && it.name == self.grids[0].name)
    }

    fn listed_cost(&self, grid: &IntGrid, value: u32) -> Option<u8> {
        let mut costs = self.rules.cost_values.iter().flatten().filter(|_| is_chosen(grid, &self.rules.cost_layer));
        costs.find(|(name, _)| is_called(grid, value, name)).map(|&(_, cost)| cost)
    }

    fn cost(&self, grid: &IntGrid, value: u32) -> Result<Option<u8>, String> {
        match self.rules {
            TiledRules { costs: Some(false), .. } => Ok(None),
            TiledRules { cost_layer: Some(layer), cost_values: None, .. } if same(layer, &grid.name) => {
                names::cost(&value.to_string(), || format!("a cell in the layer {}", quoted(layer))).map(Some)
            }
            _ => Ok(self.listed_cost(grid, value)),
        }
    }

    /// Warnings of values such as `water` that are read as floor, in a layer that has walls beside them.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        self.grids.iter().filter(|_| self.rules.wall_values.is_none()).filter_map(|grid| {
            let is_unread = |&&value: &&u32| self.inks(grid, value).is_ok_and(|inks| inks.is_empty());
            let name = |value: &u32| grid.names[value].first().cloned().unwrap_or_else(|| value.to_string());
            let unread: Vec<_> = grid.used.iter().filter(is_unread).map(name).collect();
            (!unread.is_empty() && grid.names.keys().any(|&value| self.is_wall(grid, value))).then(|| {
                let (layer, values) = (quoted(&grid.name), names::listed(unread.iter().map(String::as_str)));
                format!("in the layer {layer}, these values are floor: {values}; choose walls with --wall-values")
            })
        })
    }
}

fn is_chosen(grid: &IntGrid, layer: &Option<String>) -> bool {
    layer.as_ref().is_none_or(|name| same(name, &grid.name))
}

fn has_name(grid: &IntGrid, value: u32, test: impl Fn(&str) -> bool) -> bool {
    grid.names[&value].iter().any(|name| test(name))
}

/// By its name, its group's, or its number.
fn is_called(grid: &IntGrid, value: u32, name: &str) -> bool {
    name.trim().parse() == Ok(value) || has_name(grid, value, |own| same(own, name))
}

fn names_its_walls(grid: &IntGrid) -> bool {
    grid.names.values().flatten().any(|name| names_a_wall(name))
}
