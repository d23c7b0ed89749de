//! The goals that an agent has after its present one.

use std::collections::VecDeque;

use super::Lifecycle;
use crate::AgentId;
use crate::base::cow::Key;
use crate::base::hash;
use crate::routing::GoalKey;

#[derive(Clone, Debug, Default)]
pub(crate) struct Itinerary {
    pub stops: VecDeque<GoalKey>,
    /// Each goal that is reached goes to the end of the line.
    pub is_loop: bool,
}

impl Itinerary {
    pub fn hash(&self, owner: AgentId) -> u64 {
        let stops = self.stops.iter().map(|&stop| Key::number(Some(stop)).into());
        hash::words([owner.0.into(), self.is_loop.into()].into_iter().chain(stops))
    }
}

impl Lifecycle<'_> {
    pub(super) fn add_stops(&mut self, id: AgentId, stops: &[GoalKey], is_loop: bool) {
        if !stops.is_empty() {
            stops.iter().for_each(|&stop| self.routing.goals.retain(stop));
            let itinerary = self.crowd.itineraries.get_or_default(id);
            itinerary.stops.extend(stops);
            itinerary.is_loop |= is_loop;
        }
    }

    pub(super) fn forget_stops(&mut self, id: AgentId) {
        let stops = self.crowd.itineraries.remove(&id).into_iter().flat_map(|itinerary| itinerary.stops);
        stops.for_each(|stop| self.routing.goals.release(stop));
    }

    /// Sends an agent that has `reached` a goal on to its next one, and says whether it had any.
    pub(super) fn go_on(&mut self, id: AgentId, reached: GoalKey) -> bool {
        let Some(itinerary) = self.crowd.itineraries.get_mut(&id) else { return false };
        let next = itinerary.stops.pop_front().expect("an empty itinerary is removed");
        if itinerary.is_loop {
            self.add_stops(id, &[reached], true);
        } else if itinerary.stops.is_empty() {
            self.forget_stops(id);
        }
        self.set_out(id, next);
        self.routing.goals.release(next);
        true
    }
}
