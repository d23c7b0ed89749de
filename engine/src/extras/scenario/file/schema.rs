//! The keys of a scenario file, as `docs/scenarios.md` lists them.
//!
//! Stored files must keep opening, so a key is never renamed or removed, and a new one is optional.

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroU32, NonZeroU64, NonZeroUsize};

use serde::Deserialize;
use toml::Spanned;

use super::spelling::{BodySize, Facing, Fighting, Keyed, Lenient, MapRows, Name, TileCost};
use crate::extras::scenario::options::{Goals, OnArrival};
use crate::{Backend, Formation, Moves, Pricing, Rules, Team, Tile};

type Optional<T> = Lenient<Option<T>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ScenarioKeys {
    pub map: Option<Spanned<Lenient<MapRows>>>,
    pub map_file: Optional<String>,
    pub city: Optional<u32>,
    pub layers: Option<Vec<Spanned<Lenient<MapRows>>>>,
    pub agent: Option<Vec<Spanned<Keyed<AgentKeys>>>>,
    pub door: Vec<Spanned<Keyed<DoorKeys>>>,
    pub link: Vec<Spanned<Keyed<StepKeys>>>,
    pub fence: Vec<Spanned<Keyed<StepKeys>>>,
    pub event: Vec<Spanned<Keyed<EventKeys>>>,

    pub scen: Optional<String>,
    pub starts: Optional<String>,
    pub tasks: Optional<String>,
    pub agents: Optional<u32>,
    pub goals: Optional<Goals>,
    pub on_arrival: Optional<OnArrival>,
    pub moves: Optional<Moves>,
    pub speed: Optional<f64>,
    pub congestion: Optional<bool>,
    pub pricing: Optional<Pricing>,
    pub route_budget: Optional<NonZeroU32>,
    pub route_memory: Optional<u32>,
    pub rules: Optional<Rules>,
    pub ticks: Optional<u64>,
    pub seed: Optional<u64>,

    pub threads: Optional<NonZeroUsize>,
    pub backend: Optional<Backend>,
    pub json: Optional<bool>,
    pub timings: Optional<bool>,
    pub trace: Optional<String>,
    pub poses: Optional<String>,
    pub png: Optional<String>,
    pub gif: Optional<String>,
    pub gif_every: Optional<NonZeroU64>,
    pub load: Optional<String>,
    pub save: Optional<String>,
    pub record: Optional<String>,

    pub wall_layer: Optional<String>,
    pub wall_property: Optional<String>,
    pub cost_layer: Optional<String>,
    pub cost_property: Optional<String>,
    pub wall_values: Option<Vec<Lenient<Name>>>,
    pub cost_values: Option<BTreeMap<String, Lenient<TileCost>>>,
    pub costs: Optional<bool>,
    pub tile_shapes: Optional<bool>,
    pub level: Optional<String>,
    pub floors: Option<Vec<Lenient<Name>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AgentKeys {
    pub at: Lenient<Tile>,
    #[serde(default)]
    pub goal: Optional<Tile>,
    #[serde(default)]
    pub size: Optional<BodySize>,
    #[serde(default)]
    pub keys: Vec<Lenient<u32>>,
    #[serde(default)]
    pub team: Lenient<Team>,
    #[serde(default)]
    pub speed: Optional<f64>,
    #[serde(default)]
    pub hold: Lenient<bool>,
    #[serde(default)]
    pub approach: Lenient<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DoorKeys {
    pub at: Lenient<Tile>,
    pub key: Lenient<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StepKeys {
    pub from: Lenient<Tile>,
    pub to: Lenient<Tile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EventKeys {
    pub tick: Lenient<u64>,
    #[serde(default)]
    pub block: Vec<Lenient<Tile>>,
    #[serde(default)]
    pub open: Vec<Lenient<Tile>>,
    #[serde(default)]
    pub group: Vec<Spanned<Keyed<GroupKeys>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GroupKeys {
    pub agents: Vec<Lenient<u32>>,
    pub to: Lenient<Tile>,
    #[serde(default)]
    pub shape: Lenient<Formation>,
    #[serde(default)]
    pub spacing: Optional<NonZeroU8>,
    #[serde(default)]
    pub facing: Optional<Facing>,
    #[serde(default)]
    pub attack: Lenient<Fighting>,
}
