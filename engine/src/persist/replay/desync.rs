//! Where two runs part.

use std::fmt;

use crate::agents::stored::{Contents, agent_hash};
use crate::persist::state::{State, StateHashes};
use crate::{AgentId, StatePart};

/// The first difference between two runs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Desync {
    /// The first tick after which they differ.
    pub tick: u64,
    /// The parts of the state that differ then, with the likeliest cause first.
    pub parts: Vec<StatePart>,
    /// The lowest agent that differs. Where one run is known by its hashes alone, it is found only if no other does.
    pub agent: Option<AgentId>,
}

impl Desync {
    /// Compares hashes in all parts but the one that is `skipped`.
    pub(super) fn between(
        ours: &StateHashes,
        theirs: &StateHashes,
        tick: u64,
        skipped: Option<StatePart>,
    ) -> Option<Desync> {
        let differs = |part: &StatePart| ours.parts[*part as usize] != theirs.parts[*part as usize];
        let parts: Vec<_> = StatePart::ALL.iter().copied().filter(differs).filter(|&it| Some(it) != skipped).collect();
        (!parts.is_empty()).then_some(Desync { tick, parts, agent: None })
    }
}

/// If one agent differs, the sum that is weighted by ids differs by its id times what the plain sum does.
pub(super) fn sole_differing_agent(ours: &StateHashes, theirs: &StateHashes, state: &State) -> Option<AgentId> {
    let plain = ours.parts[StatePart::Agents as usize].wrapping_sub(theirs.parts[StatePart::Agents as usize]);
    let weighted = ours.agents_by_id.wrapping_sub(theirs.agents_by_id);
    (0..state.crowd.next_id).find(|&id| plain != 0 && plain.wrapping_mul(id.into()) == weighted).map(AgentId)
}

pub(super) fn first_differing_agent(ours: &State, theirs: &State) -> Option<AgentId> {
    let [our_contents, their_contents] = [ours, theirs].map(|state| Contents::new(&state.routing.goals, &state.navs));
    let differs =
        |&id: &AgentId| agent_hash(&ours.crowd, id, &our_contents) != agent_hash(&theirs.crowd, id, &their_contents);
    let differing = |state: &State| state.crowd.ids().into_iter().find(differs);
    [ours, theirs].into_iter().filter_map(differing).min()
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.parts.iter().map(StatePart::to_string).collect();
        write!(f, "the states first differ at tick {}, in: {}", self.tick, parts.join(", "))?;
        self.agent.map_or(Ok(()), |agent| write!(f, "; the first agent that differs is {agent}"))
    }
}
