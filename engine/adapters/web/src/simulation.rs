//! The class `Simulation`, and its tick.

use throng::{EventKinds, Replay};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::arguments::{OptionsArg, or_default};
use crate::map::TileMap;
use crate::output::{AgentEvent, list};
use crate::poses::PoseArrays;
use crate::saves::RecordedBytes;

/// A world and its agents. A call that is refused throws an `Error`, and changes nothing.
#[wasm_bindgen]
pub struct Simulation {
    pub(crate) source: Source,
    pub(crate) recording: Option<RecordedBytes>,
    pub(crate) poses: PoseArrays,
}

pub enum Source {
    Live(Box<throng::Simulation>),
    Replay(Box<Replay>),
}

impl Simulation {
    pub(crate) fn of(source: Source) -> Simulation {
        let mut sim = Simulation { source, recording: None, poses: PoseArrays::default() };
        sim.set_move_events(false);
        sim
    }

    pub(crate) fn live(&mut self) -> Result<&mut throng::Simulation> {
        match &mut self.source {
            Source::Live(sim) => Ok(sim),
            Source::Replay(_) => Err(JsError::new("a replay cannot be changed: play on from a snapshot of it")),
        }
    }

    pub(crate) fn sim(&self) -> &throng::Simulation {
        self.source.sim()
    }
}

impl Source {
    pub fn sim(&self) -> &throng::Simulation {
        match self {
            Source::Live(sim) => sim,
            Source::Replay(replay) => replay.simulation(),
        }
    }
}

#[wasm_bindgen]
impl Simulation {
    /// A world without agents. The map is copied.
    #[wasm_bindgen(constructor)]
    pub fn new(map: &TileMap, options: Option<OptionsArg>) -> Result<Simulation> {
        Ok(Simulation::of(Source::Live(or_default(options, OptionsArg::get)?.build(&map.0)?.into())))
    }

    /// Runs one tick, in which each agent takes at most one step. A replay plays and checks its next, or returns false.
    pub fn step(&mut self) -> Result<bool> {
        match &mut self.source {
            Source::Live(sim) => sim.step(),
            Source::Replay(replay) => return Ok(replay.step()?),
        }
        Ok(true)
    }

    /// The events of the last tick, and of the commands just before it, by agent.
    #[wasm_bindgen(unchecked_return_type = "AgentEvent[]")]
    pub fn events(&self) -> Result<JsValue> {
        list::<AgentEvent>(self.sim().events().iter().filter_map(AgentEvent::new))
    }

    /// Chooses whether each step is an event. At first none is, since a crowd takes very many.
    #[wasm_bindgen(js_name = setMoveEvents)]
    pub fn set_move_events(&mut self, are_wanted: bool) {
        let kinds = if are_wanted { EventKinds::all() } else { EventKinds::all() - EventKinds::MOVED };
        match &mut self.source {
            Source::Live(sim) => sim.set_events(kinds),
            Source::Replay(replay) => replay.simulation_mut().set_events(kinds),
        }
    }

    /// A hash of the whole state, in 16 hexadecimal digits. It is the same on every platform.
    #[wasm_bindgen(js_name = stateHash)]
    pub fn state_hash(&self) -> String {
        format!("{:016x}", self.sim().state_hash())
    }

    /// How many ticks have run.
    #[wasm_bindgen(getter)]
    pub fn tick(&self) -> f64 {
        self.sim().tick() as f64
    }

    /// Whether nobody moved in the last tick, and nobody is going to until the next command.
    #[wasm_bindgen(getter, js_name = isAtRest)]
    pub fn is_at_rest(&self) -> bool {
        self.sim().is_at_rest()
    }

    /// How many agents there are, parked ones included.
    #[wasm_bindgen(getter, js_name = agentCount)]
    pub fn agent_count(&self) -> usize {
        self.sim().agent_count()
    }

    /// How many edits have changed something.
    #[wasm_bindgen(getter)]
    pub fn revision(&self) -> f64 {
        self.sim().revision() as f64
    }

    /// In tiles.
    #[wasm_bindgen(getter)]
    pub fn width(&self) -> u32 {
        self.sim().width()
    }

    /// In tiles.
    #[wasm_bindgen(getter)]
    pub fn height(&self) -> u32 {
        self.sim().height()
    }

    /// How many floors there are.
    #[wasm_bindgen(getter)]
    pub fn layers(&self) -> u32 {
        self.sim().layers()
    }
}
