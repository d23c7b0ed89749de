//! Scenario files in TOML.

mod node;

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use self::node::{Node, Table};
use super::description::{Change, Door, Link, ListedAgent, Scenario};
use super::error::{Origin, Result, ScenarioError, quoted};
use super::map_file::tile_at_fault;
use super::options::{Goals, OnArrival, Options, TiledRules};
use super::source::Source;
use crate::world::terrain::MAX_BODY_SIZE;
use crate::{Backend, Key, Map, Moves, Pricing, Rect};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "map", "map_file", "city", "layers", "agent", "door", "link", "event",
    "scen", "agents", "goals", "on_arrival", "moves", "speed", "congestion", "pricing", "ticks", "seed",
    "threads", "backend", "json", "timings", "trace", "png", "gif", "gif_every", "load", "save", "record",
    "wall_layer", "wall_property", "cost_layer", "cost_property",
    "wall_values", "cost_values", "costs", "tile_shapes", "level", "floors",
];

impl Scenario {
    /// Reads a scenario file. Paths in it are relative to the file.
    ///
    /// # Errors
    /// If the file cannot be read, or as for [`parse`](Self::parse).
    pub fn read(path: impl AsRef<Path>) -> Result<Scenario, ScenarioError> {
        parse(Source::read(path.as_ref())?)
    }

    /// Reads a scenario that came from no file. Paths in it are relative to the working directory.
    ///
    /// # Errors
    /// If the text is no TOML, or has an unknown key or a bad value.
    pub fn parse(text: &str) -> Result<Scenario, ScenarioError> {
        parse(Source::new(text, Origin::default()))
    }
}

fn parse(mut source: Source) -> Result<Scenario> {
    // TOML takes none of these for blanks, and nobody can see them: they come with pasted and joined text.
    source.text = source.text.replace('\u{a0}', " ").replace(['\u{feff}', '\u{1a}'], "");
    let source = &source;
    let root = DeTable::parse(&source.text).map_err(|error| syntax_error(source, &error))?;
    let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    let table = Node::root(source, &root).table(KEYS)?;
    if table.entries.is_empty() {
        return Err(source.origin.error("the scenario is empty"));
    }
    table.at_most_one_of(&["map", "layers", "map_file", "city"])?;
    table.at_most_one_of(&["agent", "scen"])?;
    let flat_map = table.optional("map", |node| inline_map(node, &[node]))?;
    let layered_map = table.optional("layers", |node| inline_map(node, &node.list(Ok)?))?;
    Ok(Scenario {
        options: options(&table)?,
        origins: table.entries.iter().map(|entry| (entry.key, entry.origin())).collect(),
        map: flat_map.or(layered_map),
        agents: table.optional("agent", |node| node.list(agent))?,
        doors: table.list("door", door)?,
        links: table.list("link", link)?,
        changes: table.list("event", change)?,
    })
}

fn syntax_error(source: &Source, error: &toml::de::Error) -> ScenarioError {
    let origin = error.span().map_or_else(|| source.origin.clone(), |span| source.origin_of(span.start));
    let line = source.lines().find(|&(number, _)| Some(number) == origin.line);
    let place = line.map(|(_, line)| format!(" in {}", quoted(line))).unwrap_or_default();
    origin.error(format!("not a valid scenario in TOML{place}: {}", error.message()))
}

fn options(table: &Table<'_>) -> Result<Options> {
    let name = |key| table.optional(key, |node| node.text().map(str::to_owned));
    let on_arrival = [("stay", OnArrival::Stay), ("leave", OnArrival::Leave), ("retarget", OnArrival::Retarget)];
    let pricing = [("averaged", Pricing::Averaged), ("classic", Pricing::Classic)];
    let backends = [("auto", Backend::Auto), ("cpu", Backend::Cpu), ("gpu", Backend::Gpu)];
    Ok(Options {
        map_file: table.optional("map_file", Node::path)?,
        city: table.optional("city", |node| node.whole(0..=u32::MAX))?,
        tiled: TiledRules {
            wall_layer: name("wall_layer")?,
            wall_property: name("wall_property")?,
            cost_layer: name("cost_layer")?,
            cost_property: name("cost_property")?,
            wall_values: table.optional("wall_values", |node| node.list(Node::name))?,
            cost_values: table.optional("cost_values", |node| node.named(|cost| cost.whole(1..=u8::MAX)))?,
            costs: table.optional("costs", Node::switch)?,
            tile_shapes: table.optional("tile_shapes", Node::switch)?,
            level: name("level")?,
            floors: table.optional("floors", |node| node.list(Node::name))?,
        },
        scen: table.optional("scen", Node::path)?,
        agents: table.optional("agents", |node| node.whole(0..=u32::MAX))?,
        goals: table.optional("goals", goals)?,
        on_arrival: table.optional("on_arrival", |node| node.choice(&on_arrival))?,
        moves: table.optional("moves", |node| node.choice(&[("4", Moves::Four), ("8", Moves::Eight)]))?,
        speed: table.optional("speed", Node::number)?,
        congestion: table.optional("congestion", Node::switch)?,
        pricing: table.optional("pricing", |node| node.choice(&pricing))?,
        ticks: table.optional("ticks", |node| node.whole(0..=u64::MAX))?,
        seed: table.optional("seed", |node| node.whole(0..=u64::MAX))?,
        threads: table.optional("threads", |node| node.whole(1..=usize::MAX))?,
        backend: table.optional("backend", |node| node.choice(&backends))?,
        json: table.optional("json", Node::switch)?,
        timings: table.optional("timings", Node::switch)?,
        trace: table.optional("trace", Node::path)?,
        png: table.optional("png", Node::path)?,
        gif: table.optional("gif", Node::path)?,
        gif_every: table.optional("gif_every", |node| node.whole(1..=u64::MAX))?,
        load: table.optional("load", Node::path)?,
        save: table.optional("save", Node::path)?,
        record: table.optional("record", Node::path)?,
    })
}

fn inline_map(node: Node<'_>, layers: &[Node<'_>]) -> Result<Map> {
    let text_of = |layer: &Node<'_>| match layer.is_list() {
        true => layer.list(Node::text).map(|rows| rows.join("\n")),
        false => layer.text().map(str::to_owned),
    };
    let texts = layers.iter().map(text_of).collect::<Result<Vec<_>>>()?;
    if let [text] = &texts[..]
        && [".map", ".tmx", ".tmj", ".json", ".ldtk", ".txt"].iter().any(|extension| text.ends_with(extension))
    {
        return Err(node.origin().error(format!("`{}` holds rows of tiles: name a file with `map_file`", node.key)));
    }
    Map::from_layers(&texts).map_err(|error| match tile_at_fault(&error) {
        Some(tile) => {
            let rows = texts[tile.z as usize].lines().map(str::trim).filter(|row| !row.is_empty());
            layers[tile.z as usize].origin_of_piece(rows.take(tile.y as usize + 1)).error(error)
        }
        None => node.origin().error(error),
    })
}

fn goals(node: Node<'_>) -> Result<Goals> {
    if node.is_list() {
        return node.list(rect).map(Goals::Rects);
    }
    let count = node.whole(0..=u32::MAX).map(Goals::Squares);
    count
        .or_else(|_| node.choice(&[("each", Goals::Each)]))
        .map_err(|_| node.expected("a count, \"each\" or a list of rectangles"))
}

fn rect(node: Node<'_>) -> Result<Rect> {
    match node.coordinates().as_deref() {
        Some(&[x0, y0, x1, y1]) => Ok(Rect::new((x0, y0), (x1, y1))),
        Some(&[x0, y0, z0, x1, y1, z1]) => Ok(Rect::new((x0, y0, z0), (x1, y1, z1))),
        _ => Err(node.expected("rectangles, each [x0, y0, x1, y1] or [x0, y0, z0, x1, y1, z1]")),
    }
}

fn key(node: Node<'_>) -> Result<Key> {
    node.whole(0..=u32::MAX).map(Key::new)
}

fn agent(node: Node<'_>) -> Result<ListedAgent> {
    let table = node.table(&["at", "goal", "size", "keys", "hold", "approach"])?;
    Ok(ListedAgent {
        at: table.required("at")?.tile()?,
        goal: table.optional("goal", Node::tile)?,
        size: table.optional("size", |node| node.whole(1..=MAX_BODY_SIZE))?.unwrap_or(1),
        keys: table.list("keys", key)?,
        holds: table.optional("hold", Node::switch)?.unwrap_or(false),
        approaches: table.optional("approach", Node::switch)?.unwrap_or(false),
        origin: node.origin(),
    })
}

fn door(node: Node<'_>) -> Result<Door> {
    let table = node.table(&["at", "key"])?;
    Ok(Door { at: table.required("at")?.tile()?, key: key(table.required("key")?)?, origin: node.origin() })
}

fn link(node: Node<'_>) -> Result<Link> {
    let table = node.table(&["from", "to"])?;
    Ok(Link { from: table.required("from")?.tile()?, to: table.required("to")?.tile()?, origin: node.origin() })
}

fn change(node: Node<'_>) -> Result<Change> {
    let table = node.table(&["tick", "block", "open"])?;
    Ok(Change {
        tick: table.required("tick")?.whole(0..=u64::MAX)?,
        block: table.list("block", Node::tile)?,
        open: table.list("open", Node::tile)?,
        origin: node.origin(),
    })
}
