//! What throng needs of an LDtk project: its levels, and the names of its IntGrid values.

use std::collections::BTreeMap;

use crate::extras::scenario::editor::json::JsonObject;
use crate::extras::scenario::editor::names::same;
use crate::extras::scenario::error::Result;

/// The name of each value of a layer, and then that of its group. It may have neither.
pub type ValueNames = BTreeMap<u32, Vec<String>>;

pub struct Project<'a> {
    /// By the name of their layer.
    pub value_names: BTreeMap<String, ValueNames>,
    pub levels: Vec<LevelEntry<'a>>,
}

/// A level in a project, or the whole of a `.ldtkl` file.
pub struct LevelEntry<'a> {
    pub name: String,
    /// Its iid, and its name after that of its world.
    aliases: [String; 2],
    pub object: JsonObject<'a>,
}

impl<'a> Project<'a> {
    pub fn read(root: &JsonObject<'a>) -> Result<Project<'a>> {
        let mut levels = Vec::new();
        // A project with several worlds has its levels in those.
        for world in [root].into_iter().chain(&root.objects("worlds")?) {
            let world_name = world.text("identifier")?.unwrap_or_default();
            for level in world.objects("levels")? {
                levels.push(LevelEntry::new(level, &world_name)?);
            }
        }
        Ok(Project { value_names: value_names(root)?, levels })
    }

    pub fn level(&self, name: &str) -> Option<&LevelEntry<'a>> {
        self.levels.iter().find(|level| level.aliases.iter().chain([&level.name]).any(|own| same(own, name)))
    }

    pub fn level_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.levels.iter().map(|level| level.name.as_str())
    }
}

impl<'a> LevelEntry<'a> {
    pub fn new(object: JsonObject<'a>, world: &str) -> Result<LevelEntry<'a>> {
        let name = object.text("identifier")?.unwrap_or_default();
        Ok(LevelEntry { aliases: [object.text("iid")?.unwrap_or_default(), format!("{world}/{name}")], name, object })
    }
}

pub fn value_names(project: &JsonObject<'_>) -> Result<BTreeMap<String, ValueNames>> {
    let layers = project.required("defs")?.object()?.objects("layers")?;
    layers.iter().map(|layer| Ok((layer.text("identifier")?.unwrap_or_default(), names_in(layer)?))).collect()
}

fn names_in(layer: &JsonObject<'_>) -> Result<ValueNames> {
    let (mut groups, mut names) = (BTreeMap::new(), ValueNames::new());
    for group in layer.objects("intGridValuesGroups")? {
        groups.insert(group.whole::<i64>("uid")?, group.text("identifier")?);
    }
    for (place, value) in (1..).zip(layer.objects("intGridValues")?) {
        let group = groups.get(&value.whole("groupUid")?).cloned().flatten();
        // Before LDtk 0.8, a value was its place in the list.
        names.insert(
            value.whole("value")?.unwrap_or(place),
            value.text("identifier")?.into_iter().chain(group).collect(),
        );
    }
    Ok(names)
}
