//! The objects that a game gets back.

use serde::Serialize;
use throng::Obstacle;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use crate::Result;

pub fn to_js(value: impl Serialize) -> Result<JsValue> {
    Ok(serde_wasm_bindgen::to_value(&value)?)
}

pub fn list<T: Serialize>(items: impl IntoIterator<Item = impl Into<T>>) -> Result<JsValue> {
    to_js(items.into_iter().map(Into::into).collect::<Vec<T>>())
}

pub fn numbers(agents: impl IntoIterator<Item = throng::AgentId>) -> Vec<u32> {
    agents.into_iter().map(|agent| agent.get()).collect()
}

/// A column, a row and a layer.
#[derive(Serialize, Tsify)]
pub struct Tile {
    x: i32,
    y: i32,
    z: i32,
}

impl From<throng::Tile> for Tile {
    fn from(throng::Tile { x, y, z }: throng::Tile) -> Tile {
        Tile { x, y, z }
    }
}

/// What an agent is doing.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Status {
    /// It has no goal, and makes way.
    Idle,
    /// It is on its way, or waits for its turn.
    Moving,
    /// Agents that will not move, or marks, bar every way.
    Blocked,
    /// It is on its goal, or has settled around a full one.
    Arrived,
    /// The terrain allows no way.
    Unreachable,
    /// It neither moves nor makes way.
    Holding,
    /// It keeps its goal, and stands like an idle agent.
    Paused,
    /// It is off the board.
    Parked,
    /// It has stopped to fight.
    Engaged,
}

impl From<throng::Status> for Status {
    fn from(status: throng::Status) -> Status {
        match status {
            throng::Status::Moving => Status::Moving,
            throng::Status::Blocked => Status::Blocked,
            throng::Status::Arrived => Status::Arrived,
            throng::Status::Unreachable => Status::Unreachable,
            throng::Status::Holding => Status::Holding,
            throng::Status::Paused => Status::Paused,
            throng::Status::Parked => Status::Parked,
            throng::Status::Engaged => Status::Engaged,
            _ => Status::Idle,
        }
    }
}

/// An agent as it is now.
#[derive(Serialize, Tsify)]
pub struct AgentState {
    /// The tile that it holds, unless it is parked.
    pub tile: Option<Tile>,
    #[tsify(type = "Status")]
    pub status: u8,
    /// The middle of its goal, if that is a tile, a rectangle or an agent on the board.
    pub target: Option<Tile>,
    /// The enemy that it fights.
    pub opponent: Option<u32>,
    pub class: u16,
    pub team: u8,
    pub speed: f64,
    pub priority: u8,
    pub keys: Vec<u32>,
}

/// A tile as it is now.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Ground {
    pub terrain: u8,
    pub cost: u8,
    /// The key of its door.
    pub door: Option<u32>,
    pub paint: u8,
    pub is_opaque: bool,
    pub is_marked: bool,
    /// Whose body covers it.
    pub agent: Option<u32>,
}

/// Something that has happened to an agent. One that arrives and is not `inRange` has only settled near its goal.
#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum AgentEvent {
    Moved {
        agent: u32,
        from: Tile,
        to: Tile,
    },
    Evicted {
        agent: u32,
        from: Tile,
        to: Tile,
    },
    #[serde(rename_all = "camelCase")]
    Arrived {
        agent: u32,
        at: Tile,
        in_range: bool,
    },
    Blocked {
        agent: u32,
    },
    GaveUp {
        agent: u32,
    },
    Unreachable {
        agent: u32,
    },
    Resumed {
        agent: u32,
    },
    Contact {
        agent: u32,
        other: Option<u32>,
        tile: Option<Tile>,
    },
    Engaged {
        agent: u32,
        other: u32,
    },
    Disengaged {
        agent: u32,
    },
}

impl AgentEvent {
    pub fn new(event: &throng::Event) -> Option<AgentEvent> {
        use throng::Event::*;
        let agent = event.agent().get();
        Some(match *event {
            Moved { from, to, .. } => Self::Moved { agent, from: from.into(), to: to.into() },
            Evicted { from, to, .. } => Self::Evicted { agent, from: from.into(), to: to.into() },
            Arrived { at, in_range, .. } => Self::Arrived { agent, at: at.into(), in_range },
            Blocked { .. } => Self::Blocked { agent },
            GaveUp { .. } => Self::GaveUp { agent },
            Unreachable { .. } => Self::Unreachable { agent },
            Resumed { .. } => Self::Resumed { agent },
            Contact { with: Obstacle::Agent(other), .. } => {
                Self::Contact { agent, other: Some(other.get()), tile: None }
            }
            Contact { with: Obstacle::Tile(tile), .. } => Self::Contact { agent, other: None, tile: Some(tile.into()) },
            Engaged { with, .. } => Self::Engaged { agent, other: with.get() },
            Disengaged { .. } => Self::Disengaged { agent },
            _ => return None,
        })
    }
}

/// A way. Its `distance` is in straight steps on ground of cost 1.
#[derive(Serialize, Tsify)]
pub struct Path {
    pub tiles: Vec<Tile>,
    pub distance: f64,
}

/// A tile, and the cost of a cheapest way to it.
#[derive(Serialize, Tsify)]
pub struct ReachedTile {
    pub tile: Tile,
    pub distance: f64,
}

/// A member of a group, and the place that it was dealt.
#[derive(Serialize, Tsify)]
pub struct Member {
    pub agent: u32,
    pub place: Tile,
}

/// A part of the world that an edit would part from a larger one.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CutOff {
    pub first_tile: Tile,
    pub tile_count: u64,
}

/// What a replay holds. One that is not complete was cut short or damaged after its last tick.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ReplayInfo {
    pub first_tick: u64,
    pub last_tick: u64,
    pub is_complete: bool,
}
