//! Scenario files in TOML.
//!
//! `document` parses the text and hands it to serde, `schema` declares the keys, and `spelling` says how each kind of
//! value may be written. This file turns the result into a [`Scenario`].

mod document;
mod schema;
mod spelling;

use std::collections::BTreeMap;
use std::ops::Range;

use toml::Spanned;

use self::schema::{AgentKeys, DoorKeys, EventKeys, GroupKeys, ScenarioKeys, StepKeys};
use self::spelling::{Keyed, Lenient, MapRows, all};
use super::description::{ListedAgent, ListedDoor, ListedEvent, ListedGroup, ListedStep, Scenario};
use super::error::{Origin, Result};
use super::map_file::tile_at_fault;
use super::options::{Options, TiledRules};
use super::source::Source;
use crate::{AgentId, GroupOrder, Key, Map};

/// A file may give only one key of each list.
const EXCLUSIVE_KEYS: [&[&str]; 3] =
    [&["map", "layers", "map_file", "city"], &["agent", "scen", "starts"], &["goals", "tasks"]];

pub(super) fn parse(mut source: Source) -> Result<Scenario> {
    // TOML takes none of these for blanks, and nobody can see them: they come with pasted and joined text.
    source.text = source.text.replace('\u{a0}', " ").replace(['\u{feff}', '\u{1a}'], "");
    let (file, origins) = document::deserialize::<ScenarioKeys>(&source)?;
    if origins.is_empty() {
        return Err(source.origin.error("the scenario is empty"));
    }
    check_exclusive_keys(&origins)?;
    let map = match (&file.map, &file.layers) {
        (Some(map), _) => Some(inline_map(&source, "map", &origins["map"], std::slice::from_ref(map))?),
        (_, Some(layers)) => Some(inline_map(&source, "layers", &origins["layers"], layers)?),
        (None, None) => None,
    };
    Ok(Scenario {
        map,
        agents: file.agent.as_ref().map(|agents| with_origins(&source, agents, agent)),
        doors: with_origins(&source, &file.door, door),
        links: with_origins(&source, &file.link, step),
        fences: with_origins(&source, &file.fence, step),
        events: with_origins(&source, &file.event, |table, origin| event(&source, table, origin)),
        options: options(file, &source),
        origins,
    })
}

fn check_exclusive_keys(origins: &BTreeMap<String, Origin>) -> Result<()> {
    for keys in EXCLUSIVE_KEYS {
        let mut given = keys.iter().filter_map(|&key| origins.get_key_value(key));
        if let Some(((first, _), (second, origin))) = given.next().zip(given.next()) {
            return Err(origin.error(format!("give either `{first}` or `{second}`, not both")));
        }
    }
    Ok(())
}

fn options(file: ScenarioKeys, source: &Source) -> Options {
    let path = |text: Lenient<Option<String>>| text.0.map(|text| source.path_to(&text));
    let names = |names: Vec<Lenient<spelling::Name>>| names.into_iter().map(|name| name.0.0).collect();
    let costs = |costs: BTreeMap<String, Lenient<spelling::TileCost>>| {
        costs.into_iter().map(|(name, cost)| (name, cost.0.get())).collect()
    };
    Options {
        map_file: path(file.map_file),
        city: file.city.0,
        tiled: TiledRules {
            wall_layer: file.wall_layer.0,
            wall_property: file.wall_property.0,
            cost_layer: file.cost_layer.0,
            cost_property: file.cost_property.0,
            wall_values: file.wall_values.map(names),
            cost_values: file.cost_values.map(costs),
            costs: file.costs.0,
            tile_shapes: file.tile_shapes.0,
            level: file.level.0,
            floors: file.floors.map(names),
        },
        scen: path(file.scen),
        starts: path(file.starts),
        tasks: path(file.tasks),
        agents: file.agents.0,
        goals: file.goals.0,
        on_arrival: file.on_arrival.0,
        moves: file.moves.0,
        speed: file.speed.0,
        congestion: file.congestion.0,
        pricing: file.pricing.0,
        route_budget: file.route_budget.0,
        route_memory: file.route_memory.0,
        rules: file.rules.0,
        ticks: file.ticks.0,
        seed: file.seed.0,
        threads: file.threads.0.map(usize::from),
        backend: file.backend.0,
        json: file.json.0,
        timings: file.timings.0,
        trace: path(file.trace),
        poses: path(file.poses),
        png: path(file.png),
        gif: path(file.gif),
        gif_every: file.gif_every.0.map(u64::from),
        load: path(file.load),
        save: path(file.save),
        record: path(file.record),
    }
}

fn inline_map(source: &Source, key: &str, origin: &Origin, layers: &[Spanned<Lenient<MapRows>>]) -> Result<Map> {
    let texts: Vec<&str> = layers.iter().map(|layer| layer.get_ref().0.0.as_str()).collect();
    if let [text] = texts[..]
        && [".map", ".tmx", ".tmj", ".json", ".ldtk", ".txt"].iter().any(|extension| text.ends_with(extension))
    {
        return Err(origin.error(format!("`{key}` holds rows of tiles: name a file with `map_file`")));
    }
    Map::from_layers(&texts).map_err(|error| match tile_at_fault(&error) {
        Some(tile) => {
            let rows = texts[tile.z as usize].lines().map(str::trim).filter(|row| !row.is_empty());
            origin_of_last_row(source, layers[tile.z as usize].span(), rows.take(tile.y as usize + 1)).error(error)
        }
        None => origin.error(error),
    })
}

/// The line of the last of `rows`, which the text in `span` spells out in order.
fn origin_of_last_row<'a>(source: &Source, span: Range<usize>, rows: impl Iterator<Item = &'a str>) -> Origin {
    let skip = |start: usize, row: &str| start + source.text[start..span.end].find(row).map_or(0, |at| at + row.len());
    source.origin_of(rows.fold(span.start, skip))
}

fn with_origins<T, U>(source: &Source, tables: &[Spanned<Keyed<T>>], convert: impl Fn(&T, Origin) -> U) -> Vec<U> {
    tables.iter().map(|table| convert(&table.get_ref().0, source.origin_of(table.span().start))).collect()
}

fn agent(table: &AgentKeys, origin: Origin) -> ListedAgent {
    ListedAgent {
        at: table.at.0,
        goal: table.goal.0,
        size: table.size.0.map_or(1, |size| size.0),
        keys: all(&table.keys).map(Key::new).collect(),
        team: table.team.0,
        speed: table.speed.0,
        holds: table.hold.0,
        approaches: table.approach.0,
        origin,
    }
}

fn door(table: &DoorKeys, origin: Origin) -> ListedDoor {
    ListedDoor { at: table.at.0, key: Key::new(table.key.0), origin }
}

fn step(table: &StepKeys, origin: Origin) -> ListedStep {
    ListedStep { from: table.from.0, to: table.to.0, origin }
}

fn event(source: &Source, table: &EventKeys, origin: Origin) -> ListedEvent {
    let (block, open) = (all(&table.block).collect(), all(&table.open).collect());
    ListedEvent { tick: table.tick.0, block, open, groups: with_origins(source, &table.group, group), origin }
}

fn group(table: &GroupKeys, origin: Origin) -> ListedGroup {
    let order = GroupOrder::new(all(&table.agents).map(AgentId::new), table.to.0).formation(table.shape.0.clone());
    let order = table.spacing.0.into_iter().fold(order, |order, spacing| order.spacing(spacing.get()));
    let order = table.facing.0.into_iter().fold(order, |order, facing| order.facing(facing.0));
    ListedGroup { order: table.attack.0.0.into_iter().fold(order, GroupOrder::attack), origin }
}
