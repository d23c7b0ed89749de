//! Follows a map's references to tilesets, templates and its project, and reads each file once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::classes::{Classes, Traits, uses_class};
use super::data::gid;
use super::element::Element;
use super::object::TiledObject;
use super::syntax::parse;
use super::tileset::{Gids, PlacedObject, TileData, Tileset, tile_size};
use crate::extras::scenario::editor::files::open;
use crate::extras::scenario::error::Result;
use crate::extras::scenario::source::Source;
use crate::extras::scenario::storage::Storage;

#[derive(Default)]
pub struct TiledReader {
    /// Those that were read, the map first.
    pub files: Vec<PathBuf>,
    storage: Storage,
    /// Not looked for until a class is used.
    classes: Option<Classes>,
    tilesets: BTreeMap<PathBuf, Rc<Tileset>>,
    templates: BTreeMap<PathBuf, PlacedObject>,
    /// Whether a template is being read. Nothing in it may use another, which rules out circles.
    is_in_template: bool,
}

impl TiledReader {
    pub fn new(map: &Source) -> TiledReader {
        let files = map.origin.file.iter().map(|file| file.to_path_buf()).collect();
        TiledReader { files, storage: map.storage.clone(), ..TiledReader::default() }
    }

    pub fn traits(&mut self, element: &Element<'_>, inherited: Traits) -> Result<Traits> {
        if self.classes.is_none() && uses_class(element) {
            let mut classes = Classes::default();
            let on_disk = || self.files.first().map(|map| Classes::projects_around(map));
            for project in self.storage.given("tiled-project").or_else(on_disk).unwrap_or_default() {
                classes.add_project(&open(&self.storage, &project, &mut self.files)?)?;
            }
            self.classes = Some(classes);
        }
        Ok(self.classes.as_ref().unwrap_or(&Classes::default()).traits(element, inherited))
    }

    /// The tilesets of a map or a template.
    pub fn gids(&mut self, owner: &Element<'_>) -> Result<Gids> {
        let mut gids = Gids::default();
        for element in owner.children("tileset") {
            let first = element.required("firstgid", |element, name| element.parsed(name, "a tile's number", gid))?;
            let tileset = match element.get("source") {
                // Tiled has the tiles of automapping rules built in.
                Some(path) if path.starts_with(":/") || path.starts_with("qrc:") => Rc::default(),
                Some(path) => self.external_tileset(element.source.path_to(path)),
                None => Rc::new(self.tileset(element)?),
            };
            gids.0.insert(first, tileset);
        }
        Ok(gids)
    }

    fn external_tileset(&mut self, path: PathBuf) -> Rc<Tileset> {
        // A template reaches the map's tilesets by other paths.
        let key = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(tileset) = self.tilesets.get(&key) {
            return tileset.clone();
        }
        let tileset =
            open(&self.storage, &path, &mut self.files).and_then(|source| self.tileset(&parse(&source, "tileset")?));
        let tileset = Rc::new(tileset.unwrap_or_else(|error| Tileset::unreadable(error.to_string())));
        self.tilesets.insert(key, tileset.clone());
        tileset
    }

    fn tileset(&mut self, element: &Element<'_>) -> Result<Tileset> {
        let mut tileset = Tileset::with_geometry_of(element)?;
        tileset.traits = self.traits(element, Traits::default())?;
        for tile in element.children("tile") {
            let id = tile.required("id", |tile, name| tile.parsed(name, "a tile's number", gid))?;
            // Old JSON says some things about a tile in one place, and some in another.
            let TileData { traits, size, mut shapes } = tileset.tiles.remove(&id).unwrap_or_default();
            for shape in tile.children("objectgroup").flat_map(|group| group.children("object")) {
                shapes.push(self.object(shape, &Gids::default())?.object);
            }
            let (traits, size) = (self.traits(tile, traits)?, tile_size(tile).or(size));
            tileset.tiles.insert(id, TileData { traits, size, shapes });
        }
        Ok(tileset)
    }

    pub fn object(&mut self, element: &Element<'_>, gids: &Gids) -> Result<PlacedObject> {
        let template = element.get("template").filter(|_| !self.is_in_template);
        let PlacedObject { mut object, tile } =
            template.map(|path| self.template(element.source.path_to(path))).unwrap_or_default();
        if let Err(error) = object.overlay(element) {
            object.geometry_error = Some(error.cause().to_string());
        }
        object.traits = self.traits(element, object.traits)?;
        let tile = element.parsed("gid", "a tile's number", gid)?.and_then(|gid| gids.tile(gid)).or(tile);
        Ok(PlacedObject { object, tile })
    }

    fn template(&mut self, path: PathBuf) -> PlacedObject {
        if let Some(object) = self.templates.get(&path) {
            return object.clone();
        }
        self.is_in_template = true;
        let object = open(&self.storage, &path, &mut self.files).and_then(|source| {
            let root = parse(&source, "template")?;
            let gids = self.gids(&root)?;
            self.object(root.child("object").ok_or_else(|| root.error("the template has no object"))?, &gids)
        });
        self.is_in_template = false;
        let object = object.unwrap_or_else(|error| PlacedObject {
            object: TiledObject { template_error: Some(error.to_string()), ..TiledObject::default() },
            tile: None,
        });
        self.templates.entry(path).or_insert(object).clone()
    }
}
