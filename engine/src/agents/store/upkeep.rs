//! The settings of the re-sort.

/// How agents are kept in order for the tick and for queries. No setting changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct AgentUpkeep {
    pub(crate) resort_steps: u32,
    pub(crate) queries_before_sort: u32,
}

impl AgentUpkeep {
    /// The defaults.
    pub const fn new() -> AgentUpkeep {
        AgentUpkeep { resort_steps: 32, queries_before_sort: 256 }
    }

    /// The agents are re-sorted when they have taken so many steps each, or with zero never. The default is 32.
    pub const fn resort_steps(self, resort_steps: u32) -> AgentUpkeep {
        AgentUpkeep { resort_steps, ..self }
    }

    /// After each tick, so many queries make do with refitted bounds. Then the agents are copied and
    /// sorted for the rest, as they are at once for a batch. The default is 256.
    pub const fn queries_before_sort(self, queries_before_sort: u32) -> AgentUpkeep {
        AgentUpkeep { queries_before_sort, ..self }
    }
}

impl Default for AgentUpkeep {
    fn default() -> AgentUpkeep {
        AgentUpkeep::new()
    }
}
