//! What the names, classes and properties in a Tiled map say about walls and costs.

use super::classes::Traits;
use super::document::{Document, Layer};
use super::element::number;
use super::object::TiledObject;
use super::tileset::PlacedTile;
use crate::extras::scenario::editor::names;
use crate::extras::scenario::editor::names::{is_walkable_word, is_wall_word, names_a_wall, same};
use crate::extras::scenario::error::quoted;
use crate::extras::scenario::options::TiledRules;

/// The values that are false, apart from the number 0. Enums have such members.
const FALSE_WORDS: [&str; 7] = ["", "false", "no", "off", "none", "nothing", "empty"];

/// If one owner's properties disagree, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Marking {
    /// In a layer with `solid = false`, such as one of roofs. What lies below stays as it is.
    Scenery,
    /// `solid = false`.
    NotSolid,
    /// `walkable = true`.
    Walkable,
    Wall,
}

/// A tile, a shape, or a tile object, which is both.
#[derive(Clone, Copy)]
pub struct Thing<'a> {
    pub layer: &'a Layer<'a>,
    pub object: Option<&'a TiledObject>,
    pub tile: Option<&'a PlacedTile>,
}

impl<'a> Thing<'a> {
    /// Those of its tile, and then of the tileset.
    fn tile_traits(self) -> impl Iterator<Item = &'a Traits> {
        self.tile.into_iter().flat_map(|it| it.data().map(|it| &it.traits).into_iter().chain([&it.tileset.traits]))
    }

    /// Those of its layer, and then of the groups from the inside out.
    fn layer_traits(self) -> impl Iterator<Item = &'a Traits> {
        self.layer.lineage.iter().map(|header| &header.traits)
    }

    pub fn marking(self, rules: &TiledRules) -> Option<Marking> {
        // A name is a mere label: the railings of a bridge, or a trigger on one, may well be called `bridge`.
        let by_name = |object: &TiledObject| marking_of_name(&object.name, rules).filter(|&it| it == Marking::Wall);
        let own = self.object.and_then(|object| marking(&object.traits, rules).or_else(|| by_name(object)));
        let by_layer = || match self.layer_traits().find_map(|traits| marking(traits, rules))? {
            Marking::NotSolid => Some(Marking::Scenery),
            other => Some(other),
        };
        own.or_else(|| self.is_on_wall_layer(rules).then_some(Marking::Wall))
            .or_else(|| self.tile_traits().find_map(|traits| marking(traits, rules)))
            .or_else(by_layer)
    }

    fn is_on_wall_layer(self, rules: &TiledRules) -> bool {
        let is_wall_layer = match &rules.wall_layer {
            Some(name) => self.layer.is_in(name),
            // A layer of painted walls may say that it does not collide, and then its groups' names do not count.
            None => (self.layer.lineage.iter())
                .take_while(|header| marking(&header.traits, rules).is_none_or(|it| it == Marking::Wall))
                .any(|header| names_a_wall(&header.name)),
        };
        let mut ids = rules.wall_values.iter().flatten().filter_map(|value| tile_id(value)).peekable();
        is_wall_layer && self.tile.is_none_or(|tile| ids.peek().is_none() || ids.any(|id| id == tile.id))
    }

    pub fn cost(self, rules: &TiledRules) -> Result<Option<u8>, String> {
        if rules.costs == Some(false) || rules.cost_layer.as_ref().is_some_and(|name| !self.layer.is_in(name)) {
            return Ok(None);
        }
        let name = rules.cost_property.as_deref().unwrap_or("cost");
        let own = self.object.map(|object| &object.traits);
        for traits in own.into_iter().chain(self.tile_traits()).chain(self.layer_traits()) {
            if let Some(value) = property(traits, name) {
                return names::cost(value, || self.describe()).map(Some);
            }
            if let Some(&(_, cost)) = rules.cost_values.iter().flatten().find(|(class, _)| same(class, &traits.class)) {
                return Ok(Some(cost));
            }
        }
        let by_id = self.tile.filter(|_| rules.cost_layer.is_some());
        by_id.map(|tile| names::cost(&(u64::from(tile.id) + 1).to_string(), || self.describe())).transpose()
    }

    pub fn describe(self) -> String {
        let what = match (self.tile, self.object) {
            (Some(tile), _) => format!("tile {} of {}", tile.id, quoted(&tile.tileset.name)),
            (None, Some(object)) if !object.name.is_empty() => format!("the object {}", quoted(&object.name)),
            (None, _) => "an object".to_owned(),
        };
        format!("{what} in the layer {}", quoted(self.layer.name()))
    }
}

/// What the properties say, or else the class.
pub fn marking(traits: &Traits, rules: &TiledRules) -> Option<Marking> {
    let markings = traits.properties.iter().filter_map(|(path, value)| {
        let (if_true, if_false) = match &rules.wall_property {
            Some(name) => is_named(path, name).then_some((Marking::Wall, Marking::NotSolid))?,
            None if is_wall_word(leaf(path)) => (Marking::Wall, Marking::NotSolid),
            // `bridge = false` is true of nearly all floor.
            None if same(leaf(path), "bridge") => return is_true(value).then_some(Marking::Walkable),
            None => is_walkable_word(leaf(path)).then_some((Marking::Walkable, Marking::Wall))?,
        };
        // An enum may say it in so many words, as `collision = Passable` does.
        let opposes = if if_true == Marking::Wall { is_walkable_word(value) } else { is_wall_word(value) };
        Some(if is_true(value) && !opposes { if_true } else { if_false })
    });
    markings.max().or_else(|| marking_of_name(&traits.class, rules))
}

/// For a class, or the name of an object.
fn marking_of_name(name: &str, rules: &TiledRules) -> Option<Marking> {
    let mut chosen = rules.wall_values.iter().flatten().filter(|it| tile_id(it).is_none()).chain(&rules.wall_property);
    let is_wall = match chosen.clone().next() {
        Some(_) => chosen.any(|chosen| same(chosen, name)),
        None => names_a_wall(name),
    };
    if is_wall { Some(Marking::Wall) } else { is_walkable_word(name).then_some(Marking::Walkable) }
}

fn is_true(value: &str) -> bool {
    !FALSE_WORDS.iter().any(|word| same(word, value)) && number(value) != Some(0.0)
}

fn tile_id(value: &str) -> Option<u32> {
    value.trim().parse().ok()
}

fn leaf(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

fn is_named(path: &str, name: &str) -> bool {
    same(path, name) || same(leaf(path), name)
}

/// Of several with that name, the one that is nested least.
fn property<'a>(traits: &'a Traits, name: &str) -> Option<&'a str> {
    let matches = traits.properties.iter().filter(|(path, _)| is_named(path, name));
    matches.min_by_key(|(path, _)| path.matches('.').count()).map(|(_, value)| value.as_str())
}

/// Refuses rules that name something which the map lacks.
pub fn check_names(document: &Document<'_>, rules: &TiledRules) -> Result<(), String> {
    if rules.level.is_some() {
        return Err("a Tiled map has no levels to choose from: `floors` chooses among its layers".to_owned());
    }
    let headers = document.layers.iter().flat_map(|layer| &layer.lineage);
    for name in rules.wall_layer.iter().chain(&rules.cost_layer).chain(rules.floors.iter().flatten()) {
        names::require("layer", name, headers.clone().map(|header| header.name.as_str()))?;
    }

    let objects = document.layers.iter().flat_map(|layer| &layer.objects).map(|(object, _)| object);
    let tilesets = document.gids.0.values().chain(objects.clone().filter_map(|it| Some(&it.tile.as_ref()?.tileset)));
    let of_tiles = tilesets.flat_map(|it| it.tiles.values().map(|tile| &tile.traits).chain([&it.traits]));
    let traits = of_tiles.chain(headers.map(|it| &it.traits)).chain(objects.clone().map(|it| &it.object.traits));
    let classes = traits.clone().map(|traits| traits.class.as_str());
    let wall_names = classes.clone().chain(objects.map(|it| it.object.name.as_str()));
    for name in rules.wall_values.iter().flatten().filter(|value| tile_id(value).is_none()) {
        names::require("class or object", name, wall_names.clone())?;
    }
    for (name, _) in rules.cost_values.iter().flatten() {
        names::require("class", name, classes.clone())?;
    }
    let paths = traits.flat_map(|traits| traits.properties.keys()).flat_map(|path| [path, leaf(path)]);
    let wall_property = rules.wall_property.iter().filter(|name| !wall_names.clone().any(|class| same(class, name)));
    wall_property.chain(&rules.cost_property).try_for_each(|name| names::require("property", name, paths.clone()))
}
