//! The stored form of an [`Agent`], in commands and replays. The order of the fields here is the format.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Agent, Order, Placement, Speed};
use crate::{ClassId, Key, Team, Tile};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Agent", rename = "Agent")]
struct StoredAgent {
    at: Option<(Tile, Placement)>,
    class: ClassId,
    keys: Vec<Key>,
    team: Team,
    speed: Speed,
    priority: u8,
    order: Option<Order>,
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredAgent::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Agent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Agent, D::Error> {
        StoredAgent::deserialize(deserializer)
    }
}
