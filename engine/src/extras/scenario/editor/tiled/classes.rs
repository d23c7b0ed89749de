//! Classes and custom properties. A map stores only what differs from a class's defaults, which are in Tiled's project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::element::{Element, MAX_DEPTH};
use super::from_json;
use crate::extras::scenario::error::{Result, quoted};
use crate::extras::scenario::source::Source;

/// Of one class, with those of the classes in it, which could otherwise double at each level.
const MOST_MEMBERS: usize = 4096;

/// A value by its path: `solid`, or `physics.solid` for a member of a property that is a class.
pub type Properties = BTreeMap<String, String>;

/// What a designer has said about a tile, a tileset, a layer or an object.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub class: String,
    pub properties: Properties,
}

/// The classes of the project that a map belongs to.
#[derive(Default)]
pub struct Classes {
    defaults: BTreeMap<String, Properties>,
}

impl Classes {
    /// The projects in the nearest folder, from the map's upwards, that has any. A map does not name its project.
    pub fn projects_around(map: &Path) -> Vec<PathBuf> {
        let is_project = |path: &PathBuf| path.extension().is_some_and(|it| it == "tiled-project") && path.is_file();
        let in_folder = |folder: &Path| {
            let paths = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
            let mut projects: Vec<_> = paths.filter(is_project).collect();
            projects.sort();
            (!projects.is_empty()).then_some(projects)
        };
        map.canonicalize().ok().and_then(|map| map.ancestors().skip(1).find_map(in_folder)).unwrap_or_default()
    }

    pub fn add_project(&mut self, source: &Source) -> Result<()> {
        let project = from_json::parse(source, "project")?;
        let classes = project.children("propertytype").filter(|class| class.get("type") == Some("class"));
        let mut pending = classes.filter_map(|class| Some((class.get("name")?, class))).collect::<BTreeMap<_, _>>();
        while let Some((&name, _)) = pending.first_key_value() {
            self.define(name, &mut pending, 0)?;
        }
        Ok(())
    }

    /// Defines the classes of a class's members first. One that holds itself finds itself empty.
    fn define(&mut self, name: &str, pending: &mut BTreeMap<&str, &Element<'_>>, depth: usize) -> Result<()> {
        let Some(class) = pending.remove(name) else { return Ok(()) };
        for member in own_properties(class).filter_map(class_of).filter(|_| depth < MAX_DEPTH) {
            self.define(member, pending, depth + 1)?;
        }
        let mut defaults = Properties::new();
        self.set_properties(class, "", &mut defaults);
        if defaults.len() > MOST_MEMBERS {
            return Err(class.error(format!("the class {} has more than {MOST_MEMBERS} members", quoted(name))));
        }
        self.defaults.entry(name.to_owned()).or_insert(defaults);
        Ok(())
    }

    /// The traits of `element`, over those that it has from a template.
    pub fn traits(&self, element: &Element<'_>, mut traits: Traits) -> Traits {
        // Tiled 1.9 wrote `class` where earlier and later versions write `type`.
        if let Some(class) = element.get("class").or(element.get("type")) {
            traits.class = class.to_owned();
            self.add_defaults(class, "", &mut traits.properties);
        }
        self.set_properties(element, "", &mut traits.properties);
        traits
    }

    fn add_defaults(&self, class: &str, prefix: &str, properties: &mut Properties) {
        for (path, value) in self.defaults.get(class).into_iter().flatten() {
            properties.entry(format!("{prefix}{path}")).or_insert_with(|| value.clone());
        }
    }

    fn set_properties(&self, owner: &Element<'_>, prefix: &str, properties: &mut Properties) {
        for property in own_properties(owner) {
            let path = format!("{prefix}{}", property.get("name").unwrap_or_default());
            if class_of(property).is_some() || property.child("properties").is_some() {
                let prefix = path + ".";
                self.add_defaults(class_of(property).unwrap_or_default(), &prefix, properties);
                self.set_properties(property, &prefix, properties);
            } else if !matches!(property.get("type"), Some("color" | "file" | "object" | "list")) {
                properties.insert(path, property.get("value").unwrap_or(property.text.trim()).to_owned());
            }
        }
    }
}

fn own_properties<'a>(owner: &'a Element<'a>) -> impl Iterator<Item = &'a Element<'a>> {
    owner.children("properties").flat_map(|properties| properties.children("property"))
}

/// The class of a property that is one. A project spells the key with a capital.
fn class_of<'a>(property: &'a Element<'_>) -> Option<&'a str> {
    let class = property.get("propertytype").or(property.get("propertyType")).unwrap_or_default();
    (property.get("type") == Some("class")).then_some(class)
}

/// Whether reading the traits of `element` needs the project.
pub fn uses_class(element: &Element<'_>) -> bool {
    element.get("class").or(element.get("type")).is_some() || own_properties(element).any(|it| class_of(it).is_some())
}
