//! The command line of `throng run`.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use throng::scenario::{Goals, OnArrival, Options, Scenario};
use throng::{Backend, Moves, Pricing, Rules};

const ON_ARRIVAL: &[(&str, OnArrival)] =
    &[("stay", OnArrival::Stay), ("leave", OnArrival::Leave), ("retarget", OnArrival::Retarget)];
pub const MOVES: &[(&str, Moves)] = &[("4", Moves::Four), ("8", Moves::Eight)];
const SWITCH: &[(&str, bool)] = &[("on", true), ("off", false)];
const PRICING: &[(&str, Pricing)] = &[("averaged", Pricing::Averaged), ("classic", Pricing::Classic)];
pub const BACKENDS: &[(&str, Backend)] = &[("auto", Backend::Auto), ("cpu", Backend::Cpu), ("gpu", Backend::Gpu)];

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true, args_override_self = true)]
pub struct RunArgs {
    /// A scenario file. Options override its keys
    #[arg(value_name = "SCENARIO.toml")]
    pub scenario: Option<PathBuf>,

    /// A Moving AI, plain ASCII, Tiled or LDtk map [default: a generated city]
    #[arg(long, value_name = "FILE", help_heading = "Crowd")]
    map: Option<PathBuf>,
    /// A generated city with this many tiles a side [default: 1024]
    #[arg(long, value_name = "SIDE", conflicts_with = "map", help_heading = "Crowd")]
    city: Option<u32>,
    /// A Moving AI .scen file: row i is agent i's start and goal
    #[arg(long, value_name = "FILE", help_heading = "Crowd")]
    scen: Option<PathBuf>,
    /// An .agents file of the League of Robot Runners: where the agents start
    #[arg(long, value_name = "FILE", conflicts_with = "scen", help_heading = "Crowd")]
    starts: Option<PathBuf>,
    /// A .tasks file of the League: the goals, which are dealt to the agents in turn
    #[arg(long, value_name = "FILE", conflicts_with = "goals", help_heading = "Crowd")]
    tasks: Option<PathBuf>,
    /// The first N listed agents, or N at random [default: all listed; else 100,000, or an eighth of a smaller region]
    #[arg(long, value_name = "N", help_heading = "Crowd")]
    agents: Option<u32>,
    /// K shared squares at random, or a random tile for each agent [default: 16]
    #[arg(long, value_name = "K|each", value_parser = goals, help_heading = "Crowd")]
    goals: Option<Goals>,
    /// What an agent does at its goal [default: stay for listed agents without --tasks, else retarget]
    #[arg(long, value_name = "WHAT", value_parser = one_of(ON_ARRIVAL), ignore_case = true, help_heading = "Crowd")]
    on_arrival: Option<OnArrival>,
    /// Directions of movement [default: 8]
    #[arg(long, value_name = "N", value_parser = one_of(MOVES), help_heading = "Crowd")]
    moves: Option<Moves>,
    /// Tiles a tick, above 0 and at most 1 [default: 1]
    #[arg(long, value_name = "X", help_heading = "Crowd")]
    speed: Option<f64>,
    /// Whether routes avoid crowds [default: on]
    #[arg(long, value_name = "STATE", value_parser = one_of(SWITCH), ignore_case = true, help_heading = "Crowd")]
    congestion: Option<bool>,
    /// How crowds are priced while congestion is on [default: averaged]
    #[arg(long, value_name = "POLICY", value_parser = one_of(PRICING), ignore_case = true, help_heading = "Crowd")]
    pricing: Option<Pricing>,
    /// The most floods of one chunk that a tick spends on refreshing flow fields [default: 128, or the snapshot's]
    #[arg(long, value_name = "N", help_heading = "Crowd")]
    route_budget: Option<NonZeroU32>,
    /// The most memory for routing [default: 512, or 128 under --rules 1]
    #[arg(long, value_name = "MIB", help_heading = "Crowd")]
    route_memory: Option<u32>,

    /// Run exactly T ticks [default: until all are at rest; 1,000 under retarget]
    #[arg(long, value_name = "T", help_heading = "Run")]
    ticks: Option<u64>,
    /// Decides every random choice [default: 0]
    #[arg(long, value_name = "S", help_heading = "Run")]
    seed: Option<u64>,
    /// The version of the rules. With --load, the latest upgrades the snapshot [default: the latest, or the snapshot's]
    #[arg(long, value_name = "N", value_parser = rules, help_heading = "Run")]
    rules: Option<Rules>,
    /// The result is the same for any number [default: all cores]
    #[arg(long, value_name = "N", help_heading = "Run")]
    threads: Option<usize>,
    /// Where kernels run; auto takes only a hardware GPU [default: auto]
    #[arg(long, value_name = "WHERE", value_parser = one_of(BACKENDS), ignore_case = true, help_heading = "Run")]
    backend: Option<Backend>,

    /// Go on from a snapshot, for T more ticks. It holds the world, the crowd and their settings
    #[arg(long, value_name = "FILE", help_heading = "Saves")]
    load: Option<PathBuf>,
    /// Save a snapshot at the end
    #[arg(long, value_name = "FILE", help_heading = "Saves")]
    save: Option<PathBuf>,
    /// Record a replay
    #[arg(long, value_name = "FILE", help_heading = "Saves")]
    record: Option<PathBuf>,

    /// Print the summary as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Add the mean time of each job to the summary
    #[arg(long, help_heading = "Output")]
    timings: bool,
    /// Write every move and change of status as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    trace: Option<PathBuf>,
    /// Write every agent's smooth pose as CSV, twice a tick
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    poses: Option<PathBuf>,
    /// Draw the last tick
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    png: Option<PathBuf>,
    /// Draw the whole run as an animated GIF
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    gif: Option<PathBuf>,
    /// Ticks from one frame of the GIF to the next [default: one for every 128 tiles of the map's longer side]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Output")]
    gif_every: Option<u64>,

    #[command(flatten)]
    tiled: crate::tiled::TiledArgs,
}

impl RunArgs {
    /// The scenario file, or the default scenario, with the options in place of its keys.
    pub fn into_scenario(self) -> Result<Scenario> {
        let mut options = Options::default();
        options.map_file = self.map;
        options.city = self.city;
        (options.scen, options.starts, options.tasks) = (self.scen, self.starts, self.tasks);
        options.agents = self.agents;
        options.goals = self.goals;
        options.on_arrival = self.on_arrival;
        options.moves = self.moves;
        options.speed = self.speed;
        options.congestion = self.congestion;
        options.pricing = self.pricing;
        options.route_budget = self.route_budget;
        options.route_memory = self.route_memory;
        options.ticks = self.ticks;
        options.seed = self.seed;
        options.rules = self.rules;
        options.threads = self.threads;
        options.backend = self.backend;
        options.json = self.json.then_some(true);
        options.timings = self.timings.then_some(true);
        options.trace = self.trace;
        options.poses = self.poses;
        options.png = self.png;
        options.gif = self.gif;
        options.gif_every = self.gif_every;
        (options.load, options.save, options.record) = (self.load, self.save, self.record);
        options.tiled = self.tiled.into();
        Ok(self.scenario.as_deref().map(read_scenario).transpose()?.unwrap_or_default().with(options))
    }
}

/// Any lone word is taken for a scenario, so a refusal says what else it may have been meant as.
pub fn read_scenario(path: &Path) -> Result<Scenario> {
    Scenario::read(path).map_err(|error| {
        let hint = match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("map" | "tmx" | "tmj" | "ldtk" | "ldtkl") => "a map goes after --map",
            Some("scen") => "a task list goes after --scen",
            Some("agents") => "the agents' starts go after --starts",
            Some("tasks") => "the agents' tasks go after --tasks",
            Some("snap" | "snapshot" | "save") => "a snapshot goes after --load",
            Some("replay") => "`throng replay verify` plays a replay",
            None if !path.exists() => "a command goes before all options; --help lists the commands",
            _ => return error.into(),
        };
        anyhow!("{error}\nhint: {hint}")
    })
}

pub fn one_of<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(word, _)| word)).try_map(|given| {
        choices
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(&given))
            .map(|&(_, value)| value)
            .ok_or("unknown value")
    })
}

fn rules(text: &str) -> Result<Rules, String> {
    let rules = text.parse().ok().and_then(Rules::from_number);
    rules.ok_or_else(|| format!("this release has versions 1 to {} of the rules", Rules::LATEST.number()))
}

fn goals(text: &str) -> Result<Goals, &'static str> {
    if text.eq_ignore_ascii_case("each") {
        return Ok(Goals::Each);
    }
    text.parse().map(Goals::Squares).map_err(|_| "expected a count or `each`")
}
