//! The settings of a run, which a scenario file and the command line share.

use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Backend, Moves, Pricing, Rect, Rules};

const DEFAULT_RETARGET_TICKS: u64 = 1_000;

/// Where agents go that have no goal of their own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goals {
    /// This many shared squares at random, their side 1/32 of the map's.
    Squares(u32),
    /// A random tile for each agent.
    Each,
    /// These shared rectangles.
    Rects(Vec<Rect>),
}

/// What an agent does when it reaches its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OnArrival {
    /// It stays there.
    Stay,
    /// It leaves the world.
    Leave,
    /// It picks another of the shared goals, or a new tile, at random.
    Retarget,
}

/// What gives walls, costs and floors in a map of Tiled or LDtk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TiledRules {
    /// The layer or group whose content is all walls. By default, any with a name such as `Walls` or `Collision`.
    pub wall_layer: Option<String>,
    /// The property that marks a wall. By default, any with a name such as `solid`, or a false `walkable`.
    pub wall_property: Option<String>,
    /// The only layer or group that gives costs. A tile there without a cost property costs its id plus 1.
    pub cost_layer: Option<String>,
    /// The property that holds a cost from 1 to 255. By default `cost`.
    pub cost_property: Option<String>,
    /// LDtk's IntGrid values, or Tiled's classes, that are walls. A number is a value, or a tile's id on a wall layer.
    pub wall_values: Option<Vec<String>>,
    /// LDtk's IntGrid values, or Tiled's classes, each with a cost from 1 to 255.
    pub cost_values: Option<Vec<(String, u8)>>,
    /// Whether costs are read, as they are by default.
    pub costs: Option<bool>,
    /// Whether the collision shapes of Tiled's tiles are walls, as they are by default.
    pub tile_shapes: Option<bool>,
    /// The level of an LDtk project. By default, the first.
    pub level: Option<String>,
    /// The layers, groups or levels that become the world's layers, from z = 0 up. By default all layers make one.
    pub floors: Option<Vec<String>>,
}

/// The settings of a run. `None` leaves one to the scenario file, or else to its default.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// A map for [`read_level`](super::read_level). By default, the [`city`](super::city()).
    pub map_file: Option<PathBuf>,
    /// Instead of a map: the side of a [generated city](super::city_of).
    pub city: Option<u32>,
    /// How to read the map if it comes from Tiled or LDtk.
    pub tiled: TiledRules,
    /// A [`TaskList`](super::TaskList) whose rows are the agents.
    pub scen: Option<PathBuf>,
    /// An `.agents` file of the League of Robot Runners, whose tiles are where the agents start.
    pub starts: Option<PathBuf>,
    /// A `.tasks` file of the League, in place of `goals`. Agent i's next goal is its tile number `i + done × agents`,
    /// wrapping round.
    pub tasks: Option<PathBuf>,
    /// How many of the listed agents to take, or else how many to place at random.
    pub agents: Option<u32>,
    /// Where agents go. By default 16 squares, or their own goals if agents are listed.
    pub goals: Option<Goals>,
    /// By default listed agents stay, and random ones and those with `tasks` retarget.
    pub on_arrival: Option<OnArrival>,
    /// Eight by default.
    pub moves: Option<Moves>,
    /// Tiles a tick, above 0 and at most 1, which is the default.
    pub speed: Option<f64>,
    /// Whether routes avoid crowds, as they do by default.
    pub congestion: Option<bool>,
    /// How crowds are priced while `congestion` is on.
    pub pricing: Option<Pricing>,
    /// As for [`Builder::route_budget`](crate::Builder::route_budget). It also applies with `load`.
    pub route_budget: Option<NonZeroU32>,
    /// As for [`Builder::route_memory`](crate::Builder::route_memory), but in MiB.
    pub route_memory: Option<u32>,
    /// The version of the rules. By default the latest, or with `load` the snapshot's own.
    ///
    /// With `load`, the latest version [upgrades](crate::Snapshot::upgrade) the snapshot, and any other but its own is
    /// refused.
    pub rules: Option<Rules>,
    /// The exact length of the run. By default it lasts until all are at rest, or 1,000 ticks if agents retarget.
    pub ticks: Option<u64>,
    /// Decides every random choice. 0 by default.
    pub seed: Option<u64>,
    /// By default, one for each core.
    pub threads: Option<usize>,
    /// Where kernels run.
    pub backend: Option<Backend>,
    /// For the program: whether its summary is JSON.
    pub json: Option<bool>,
    /// For the program: whether its summary lists the time of each job.
    pub timings: Option<bool>,
    /// For the program: where it writes the trace.
    pub trace: Option<PathBuf>,
    /// For the program: where it writes the smooth poses.
    pub poses: Option<PathBuf>,
    /// For the program: where it draws the last tick.
    pub png: Option<PathBuf>,
    /// For the program: where it draws the whole run.
    pub gif: Option<PathBuf>,
    /// For the program: the ticks from one frame of that to the next.
    pub gif_every: Option<u64>,
    /// A snapshot to go on from, for `ticks` more ticks. It takes the place of the world, the crowd and their settings.
    pub load: Option<PathBuf>,
    /// For the program: where it saves the last tick.
    pub save: Option<PathBuf>,
    /// For the program: where it records the replay.
    pub record: Option<PathBuf>,
}

impl Options {
    /// How many ticks to run, unless it is until all are at rest.
    pub(super) fn run_ticks(&self, on_arrival: OnArrival) -> Option<u64> {
        self.ticks.or((on_arrival == OnArrival::Retarget).then_some(DEFAULT_RETARGET_TICKS))
    }

    /// Takes every setting that `other` makes, and tells `replaced` its key.
    pub(super) fn take_from(&mut self, other: Options, mut replaced: impl FnMut(&'static str)) {
        macro_rules! take {
            ($ours:expr, $theirs:expr; $($key:ident)*) => {$(
                if $theirs.$key.is_some() {
                    $ours.$key = $theirs.$key;
                    replaced(stringify!($key));
                }
            )*};
        }
        take!(self.tiled, other.tiled; wall_layer wall_property cost_layer cost_property);
        take!(self.tiled, other.tiled; wall_values cost_values costs tile_shapes level floors);
        take!(self, other; map_file city scen starts tasks agents goals on_arrival moves speed congestion pricing);
        take!(self, other; rules ticks seed);
        take!(self, other; route_budget route_memory threads backend json timings trace poses png gif gif_every load save record);
    }
}
