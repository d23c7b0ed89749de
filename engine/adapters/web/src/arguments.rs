//! Arguments that TypeScript sees with a type, and that are checked when they are read.
//!
//! wasm-bindgen's own conversions would take `undefined` for agent 0, and pass over a misspelt key.

use serde::de::DeserializeOwned;
use throng::{AgentId, Tile};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::input::*;

fn parse<T: DeserializeOwned>(value: &JsValue, name: &str) -> Result<T> {
    let value: serde_value::Value = serde_wasm_bindgen::from_value(value.clone()).map_err(|it| bad(name, it))?;
    T::deserialize(value).map_err(|error| bad(name, error))
}

fn bad(name: &str, error: impl ToString) -> JsError {
    JsError::new(&format!("bad {name}: {}", error.to_string().trim_start_matches("Error: ")))
}

macro_rules! arguments {
    ($($argument:ident = $typescript:literal, $name:literal, $parsed:ty $(=> $converted:ty)?;)*) => {$(
        #[wasm_bindgen]
        extern "C" {
            #[wasm_bindgen(typescript_type = $typescript)]
            pub type $argument;
        }

        arguments!(@get $argument, $name, $parsed $(, $converted)?);
    )*};
    (@get $argument:ident, $name:literal, $parsed:ty $(, $converted:ty)?) => {
        impl $argument {
            pub fn get(&self) -> Result<arguments!(@first $($converted,)? $parsed)> {
                parse::<$parsed>(self, $name)$(.map(<$converted>::from))?
            }
        }
    };
    (@first $first:ty $(, $rest:ty)?) => { $first };
}

arguments! {
    AgentArg = "number", "agent", u32;
    IdArg = "number", "id", u32;
    CountArg = "number", "number", u32;
    TeamArg = "number", "team", u8;
    ClassIdArg = "number", "class", u16;
    TileArg = "TileLike", "tile", TileLike => Tile;
    TilesArg = "TileLike[]", "tiles", Vec<TileLike>;
    OptionsArg = "Options", "options", Options;
    ClassArg = "AgentClass", "class", AgentClass;
    NewAgentArg = "NewAgent", "agent", NewAgent;
    NewAgentsArg = "NewAgent[]", "agent", Vec<NewAgent>;
    PriorityArg = "number", "priority", u8;
    KeysArg = "number[]", "key", Vec<u32>;
    PlacementArg = "Placement", "placement", Placement;
    PricingArg = "Pricing", "pricing", Pricing;
    OccupiedArg = "Occupied", "choice for occupied tiles", Occupied;
    EditsArg = "Edit[]", "edit", Vec<Edit>;
    GoalArg = "Goal", "goal", Goal;
    GoalsArg = "Goal[]", "goal", Vec<Goal>;
    AttackArg = "Attack", "attack", Attack;
    GroupOrderArg = "GroupOrder", "group order", GroupOrder;
    WalkerArg = "Walker", "walker", Walker;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "number | Iterable<number>")]
    pub type AgentsArg;
}

impl AgentArg {
    pub fn id(&self) -> Result<AgentId> {
        self.get().map(AgentId::new)
    }
}

impl TilesArg {
    pub fn tiles(&self) -> Result<Vec<Tile>> {
        Ok(self.get()?.into_iter().map(Tile::from).collect())
    }
}

impl AgentsArg {
    pub fn ids(&self) -> Result<Vec<AgentId>> {
        let ids: Vec<u32> = match self.as_f64() {
            Some(_) => vec![parse(self, "agent")?],
            None => serde_wasm_bindgen::from_value(JsValue::from(self))
                .map_err(|_| bad("agents", "expected an id, or a list of ids"))?,
        };
        Ok(ids.into_iter().map(AgentId::new).collect())
    }
}

/// Reads an optional argument.
pub fn or_default<A, T: Default>(argument: Option<A>, get: impl FnOnce(&A) -> Result<T>) -> Result<T> {
    argument.as_ref().map_or_else(|| Ok(T::default()), get)
}
