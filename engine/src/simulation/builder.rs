//! Makes a simulation.

use throng_shaders::Compute;

use super::{FixedSettings, Simulation, State};
use crate::agents::crowd::Crowd;
use crate::base::cow::Shared;
use crate::base::grid::Grid;
use crate::base::map::check_size;
use crate::congestion::Congestion;
use crate::queries::spatial::{Additions, CellGrid};
use crate::routing::{Routing, RoutingLimits};
use crate::sync::events::Journal;
#[cfg(feature = "gpu")]
use crate::wgpu;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{Backend, Error, EventKinds, Executor, Map, Moves, Pricing, Rules, Swaps, Terrain, WhenBlocked};

/// The settings of a new [`Simulation`].
///
/// ```
/// # use throng::{Moves, Simulation};
/// let sim = Simulation::builder(1024, 1024).layers(3).moves(Moves::Four).seed(7).build()?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder<'map> {
    map: Option<&'map Map>,
    size: (u32, u32, u32),
    fill: Terrain,
    moves: Moves,
    pricing: Pricing,
    settings: FixedSettings,
    /// Without these, the rules choose.
    route_budget: Option<u32>,
    route_memory: Option<u64>,
    cell_grid: Option<CellGrid>,
    events: EventKinds,
    backend: Backend,
    #[cfg(feature = "gpu")]
    gpu_device: Option<(wgpu::Device, wgpu::Queue)>,
    executor: Executor,
}

/// # Building
impl Simulation {
    /// Starts on a world of open floor, one layer deep.
    pub fn builder(width: u32, height: u32) -> Builder<'static> {
        Builder {
            map: None,
            size: (width, height, 1),
            fill: Terrain::FLOOR,
            moves: Moves::default(),
            pricing: Pricing::default(),
            settings: FixedSettings::default(),
            route_budget: None,
            route_memory: None,
            cell_grid: None,
            events: EventKinds::all(),
            backend: Backend::default(),
            #[cfg(feature = "gpu")]
            gpu_device: None,
            executor: Executor::default(),
        }
    }

    /// Starts on a map's terrain and costs.
    ///
    /// ```
    /// # use throng::{Map, Simulation};
    /// let house = Map::from_layers(["....\n.##.", "....\n...."])?;
    /// let sim = Simulation::builder_for(&house).seed(7).build()?;
    /// assert_eq!((sim.width(), sim.height(), sim.layers()), (4, 2, 2));
    /// # Ok::<(), throng::Error>(())
    /// ```
    #[doc(alias = "from_map")]
    pub fn builder_for(map: &Map) -> Builder<'_> {
        Builder { map: Some(map), ..Simulation::builder(map.width(), map.height()).layers(map.layers()) }
    }

    /// A simulation with the default settings, on a map as [`Map::from_ascii`] reads it.
    ///
    /// # Errors
    /// If the text is no map.
    pub fn from_ascii(text: &str) -> Result<Simulation, Error> {
        Simulation::builder_for(&Map::from_ascii(text)?).build()
    }
}

/// # The world and its rules
impl Builder<'_> {
    /// Sets the number of layers. A map has its own.
    pub fn layers(self, layers: u32) -> Self {
        Builder { size: (self.size.0, self.size.1, layers), ..self }
    }

    /// Fills a world without a map with `terrain`, such as rock to be dug. Uniform chunks take next to no memory.
    pub fn fill(self, terrain: Terrain) -> Self {
        Builder { fill: terrain, ..self }
    }

    /// Chooses four moves or eight, which is the default.
    pub fn moves(self, moves: Moves) -> Self {
        Builder { moves, ..self }
    }

    /// Seeds the choices among equally good steps. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Builder { settings: FixedSettings { seed, ..self.settings }, ..self }
    }

    /// Pins the version of the rules, so that results stay the same with later releases. The default is the latest.
    pub fn rules(self, rules: Rules) -> Self {
        Builder { settings: FixedSettings { rules, ..self.settings }, ..self }
    }

    /// Chooses how routes react to crowds.
    pub fn pricing(self, pricing: Pricing) -> Self {
        Builder { pricing, ..self }
    }

    /// Chooses when agents may trade tiles. By default they never do.
    pub fn swaps(self, swaps: Swaps) -> Self {
        Builder { settings: FixedSettings { swaps, ..self.settings }, ..self }
    }

    /// Chooses what blocked agents do. By default they wait.
    pub fn when_blocked(self, when_blocked: WhenBlocked) -> Self {
        Builder { settings: FixedSettings { when_blocked, ..self.settings }, ..self }
    }

    /// Chooses which events are reported. By default all are.
    pub fn events(self, events: EventKinds) -> Self {
        Builder { events, ..self }
    }

    /// Makes the simulation, at tick 0 and without agents.
    ///
    /// # Errors
    /// If the size is beyond the limits of [`Map::new`], a setting is out of range, or [`Backend::Gpu`] has no GPU.
    pub fn build(self) -> Result<Simulation, Error> {
        let (width, height, layers) = self.size;
        check_size(width, height, layers)?;
        Error::unless(self.map.is_none_or(|map| map.layers() == layers), "the number of layers", "that of the map")?;
        let defaults = &self.settings.rules.rule_set().routing;
        let limits = RoutingLimits {
            budget_units: self.route_budget.unwrap_or(defaults.default_budget_units),
            memory_bytes: self.route_memory.unwrap_or(defaults.default_memory_bytes),
        }
        .checked()?;
        let grid = Grid::new(width, height, layers, self.moves);
        let mut compute = Compute::cpu();
        #[cfg(feature = "gpu")]
        if let Some((device, queue)) = self.gpu_device {
            compute.lend(device, queue)?;
        }
        compute.set_backend(self.backend)?;
        let state = State {
            settings: self.settings,
            tick: 0,
            navs: Shared::new(Navs::new(defaults.shares_views)),
            routing: Shared::new(Routing::new(limits, defaults)),
            routing_jobs: Default::default(),
            crowd: Crowd::new(&grid),
            additions: Additions::new(self.cell_grid.unwrap_or_else(|| CellGrid::of_world(grid.bounds.high()))),
            congestion: Congestion::new(&grid, self.pricing),
            world: Shared::new(match self.map {
                Some(map) => World::from_map(grid, map),
                None => World::filled(grid, self.fill),
            }),
            journal: Journal::new(self.events),
            had_activity: false,
            move_count: 0,
        };
        Ok(Simulation::new(state, self.executor, compute))
    }
}

/// # Threads and the GPU
///
/// No result depends on these.
impl Builder<'_> {
    /// Chooses where the kernels run. Results are the same everywhere.
    pub fn backend(self, backend: Backend) -> Self {
        Builder { backend, ..self }
    }

    /// Lends the game's own device, so that no other is opened. The [backend](Self::backend) still decides whether it
    /// runs the kernels. No handler is set on it, and it is never destroyed.
    ///
    /// A game that configures surfaces on another thread than the simulation's must hold a
    /// [`SubmissionPause`](crate::gpu::SubmissionPause) meanwhile.
    #[cfg(feature = "gpu")]
    pub fn gpu_device(self, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Builder { gpu_device: Some((device, queue)), ..self }
    }

    /// Chooses the threads. The default is rayon's global pool. Results are the same on all.
    pub fn executor(self, executor: Executor) -> Self {
        Builder { executor, ..self }
    }
}

/// # Tuning
///
/// The defaults suit most games. Peers must agree on these, and [`tuning`](crate::tuning) lists the rest.
impl Builder<'_> {
    /// Caps the work that a tick spends on keeping flow fields fresh, in floods of one chunk of 32×32 tiles, from 1 up.
    ///
    /// The default is 128. A small crowd uses only a part of it, and routes that agents wait for get eight times as much.
    /// More makes crowds react sooner, and ticks slower. [`Simulation::set_route_budget`] changes it later.
    #[doc(alias = "flow field")]
    pub fn route_budget(self, chunks_per_tick: u32) -> Self {
        Builder { route_budget: Some(chunks_per_tick), ..self }
    }

    /// Caps the memory of routing, beyond the least that agents need to find their way. The default is 512 MiB, of which
    /// a game takes only what its crowd uses. Under [`Rules::V1`] it is 128 MiB, and caps only flow fields.
    ///
    /// Under less, fields cover less, and agents follow the shared hierarchy for more of their way.
    #[doc(alias = "flow field")]
    pub fn route_memory(self, bytes: u64) -> Self {
        Builder { route_memory: Some(bytes), ..self }
    }

    /// Chooses the bounds and the cells of entities and tiers. By default cells of 32 tiles cover the world.
    pub fn cell_grid(self, grid: CellGrid) -> Self {
        Builder { cell_grid: Some(grid), ..self }
    }
}
