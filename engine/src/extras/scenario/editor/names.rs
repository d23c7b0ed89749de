//! The words by which level designers mark walls, and the messages about names.

use std::collections::BTreeSet;

use crate::extras::scenario::error::quoted;

/// Each stands for its plural too.
#[rustfmt::skip]
const WALL_WORDS: [&str; 11] = [
    "wall", "collision", "collide", "collider", "collidable", "obstacle", "solid", "blocked", "blocking", "impassable",
    "unwalkable",
];
const WALKABLE_WORDS: [&str; 3] = ["walkable", "passable", "bridge"];
/// Endings that add nothing to a name, as in `Collision Layer 2`.
const FILLERS: [&str; 8] = ["layer", "level", "object", "tile", "shape", "line", "box", "area"];
const MOST_LISTED: usize = 20;

/// Letter case and the spaces around a name do not matter.
pub fn same(a: &str, b: &str) -> bool {
    a.trim().chars().flat_map(char::to_lowercase).eq(b.trim().chars().flat_map(char::to_lowercase))
}

/// The letters of a name in lower case, without an `is` before them or an `s` after them.
fn stem(name: &str) -> String {
    let letters: String = name.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let word = letters.strip_prefix("is").unwrap_or(&letters);
    word.strip_suffix('s').unwrap_or(word).to_owned()
}

/// For a layer, a class, an object or a value.
pub fn names_a_wall(name: &str) -> bool {
    let name = stem(name);
    is_wall_word(FILLERS.iter().find_map(|filler| name.strip_suffix(filler)).unwrap_or(&name))
}

/// For a property, where an ending makes another thing: `collisionLayer` is a physics engine's number.
pub fn is_wall_word(name: &str) -> bool {
    WALL_WORDS.contains(&stem(name).as_str())
}

pub fn is_walkable_word(name: &str) -> bool {
    WALKABLE_WORDS.contains(&stem(name).as_str())
}

/// Different names, quoted, for a message.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = BTreeSet::new();
    let names = names.into_iter().filter(|name| !name.is_empty() && seen.insert(*name));
    let mut names: Vec<_> = names.take(MOST_LISTED + 1).map(quoted).collect();
    if let Some(last) = names.get_mut(MOST_LISTED) {
        *last = "...".to_owned();
    }
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// Refuses a name that is not among `known`. A misspelt one would otherwise give a map without walls.
pub fn require<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<(), String> {
    match known.clone().any(|known| same(known, name)) {
        true => Ok(()),
        false => Err(format!("no {what} is named {}: the map has {}", quoted(name), listed(known))),
    }
}

/// The cost that `text` gives to `owner`.
pub fn cost(text: &str, owner: impl FnOnce() -> String) -> Result<u8, String> {
    match text.trim().parse::<f64>() {
        Ok(cost @ 1.0..=255.0) if cost.fract() == 0.0 => Ok(cost as u8),
        _ => Err(bad_cost(text, &owner()) + ": if it is no movement cost, use `--costs off` or `costs = false`"),
    }
}

pub fn bad_cost(text: &str, owner: &str) -> String {
    format!("the cost of {owner} must be a whole number from 1 to 255, not {}", quoted(text))
}
