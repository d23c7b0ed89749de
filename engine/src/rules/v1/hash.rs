//! Version 1's state hash, where it differs. It takes in slab keys and queue lengths, and so fixes how those are given out.

use crate::agents::store::AgentRecord;
use crate::agents::stored::References;
use crate::base::cow::SlabKey;
use crate::routing::GoalKey;

/// Stands for whatever an agent refers to by its key.
pub(crate) struct Keys;

impl References for Keys {
    #[inline(always)]
    fn of_agent(&self, record: &AgentRecord) -> [u32; 5] {
        let state = record.packed();
        let [own_route, route] = [state.own_route, state.route].map(SlabKey::number);
        [state.exit_portal.bits(), record.nav.index() as u32, SlabKey::number(state.goal), own_route, route]
    }

    fn of_goal(&self, goal: GoalKey) -> u64 {
        SlabKey::number(Some(goal)).into()
    }
}
