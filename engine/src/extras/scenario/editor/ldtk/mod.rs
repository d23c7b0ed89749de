//! LDtk's projects and levels, of which the IntGrid layers count.

mod floors;
mod int_grid;
mod project;
mod values;

use std::path::{Path, PathBuf};

use self::floors::Floor;
use self::int_grid::{IntGrid, pixels};
use self::project::{LevelEntry, Project, value_names};
use self::values::Legend;
use super::json::{Json, JsonObject};
use super::names;
use super::names::same;
use crate::extras::scenario::error::{Result, quoted};
use crate::extras::scenario::level::Level;
use crate::extras::scenario::options::TiledRules;
use crate::extras::scenario::source::Source;

/// Whether a file is a project or a level.
pub fn is_ldtk(root: &JsonObject<'_>) -> bool {
    ["defs", "layerInstances", "jsonVersion"].iter().any(|key| root.get(key).is_some())
}

pub fn read(root: JsonObject<'_>, rules: &TiledRules) -> Result<Level> {
    let source = root.json.source;
    if rules.wall_property.is_some() || rules.cost_property.is_some() {
        return Err(source.origin.error("LDtk's cells have no properties: use --wall-values or --cost-values"));
    }
    let files = source.origin.file.iter().map(|file| file.to_path_buf()).collect();
    let mut reader = LdtkReader { source, rules, files, warnings: Vec::new() };
    let project = reader.project(root)?;
    let floors = reader.floors(&project)?;
    let grids = floors.iter().flat_map(|floor| &floor.grids);
    let legend = Legend::new(grids.collect(), rules).map_err(|cause| source.origin.error(cause))?;
    let mut level = floors::paint(&floors, &legend).map_err(|cause| source.origin.error(cause))?;
    level.warnings.extend(reader.warnings.into_iter().chain(legend.doubts()));
    level.warnings.dedup();
    Ok(Level { files: reader.files, ..level })
}

struct LdtkReader<'a> {
    source: &'a Source,
    rules: &'a TiledRules,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
}

impl LdtkReader<'_> {
    fn open(&mut self, path: &Path) -> Result<Source> {
        super::files::open(&self.source.storage, path, &mut self.files)
            .map_err(|error| self.source.origin.error(super::files::in_other_file(error)))
    }

    /// A level's own file has no names for its values. They are in the project that its folder is named after.
    fn project<'a>(&mut self, root: JsonObject<'a>) -> Result<Project<'a>> {
        if root.get("layerInstances").is_none() {
            return Project::read(&root);
        }
        let on_disk = || Some(self.files.first()?.canonicalize().ok()?.parent()?.with_added_extension("ldtk"));
        let given = self.source.storage.given("ldtk");
        let value_names = match given.map_or_else(|| on_disk().filter(|path| path.is_file()), |mut paths| paths.pop()) {
            Some(path) => value_names(&Json::root(&self.open(&path)?).object()?)?,
            None => Default::default(),
        };
        Ok(Project { value_names, levels: vec![LevelEntry::new(root, "")?] })
    }

    /// A name in `floors` is that of a level, or else that of a layer in the chosen level.
    fn floors(&mut self, project: &Project<'_>) -> Result<Vec<Floor>> {
        let Some(names) = &self.rules.floors else { return Ok(vec![self.chosen_floor(project)?]) };
        let mut floors = Vec::new();
        for name in names {
            floors.push(match project.level(name) {
                Some(level) => self.floor(level, project)?,
                None => {
                    let mut floor = self.chosen_floor(project)?;
                    let known = floor.grids.iter().map(|grid| grid.name.as_str()).chain(project.level_names());
                    names::require("level or IntGrid layer", name, known).map_err(|it| self.source.origin.error(it))?;
                    floor.grids.retain(|grid| same(&grid.name, name));
                    floor
                }
            });
        }
        Ok(floors)
    }

    fn chosen_floor(&mut self, project: &Project<'_>) -> Result<Floor> {
        let known = names::listed(project.level_names());
        let level = match &self.rules.level {
            Some(name) => {
                project.level(name).ok_or(format!("no level is named {}: the project has {known}", quoted(name)))
            }
            None => project.levels.first().ok_or("the project has no level".to_owned()),
        };
        if self.rules.level.is_none() && project.levels.len() > 1 {
            self.warnings.push(format!("the first of the levels {known} is read: choose one with --level"));
        }
        self.floor(level.map_err(|cause| self.source.origin.error(cause))?, project)
    }

    fn floor(&mut self, LevelEntry { name, object, .. }: &LevelEntry<'_>, project: &Project<'_>) -> Result<Floor> {
        let grids = match object.text("externalRelPath")?.filter(|_| object.get("layerInstances").is_none()) {
            Some(path) => IntGrid::all_of(&Json::root(&self.open(&self.source.path_to(&path))?).object()?, project)?,
            None => IntGrid::all_of(object, project)?,
        };
        if grids.is_empty() {
            return Err(object.json.error(format!("the level {} has no IntGrid layer", quoted(name))));
        }
        Ok(Floor {
            grids,
            corner: pixels(object, "worldX", "worldY")?,
            depth: object.whole("worldDepth")?.unwrap_or(0),
        })
    }
}
