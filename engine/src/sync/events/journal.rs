//! Gathers events as they happen, and publishes them at the end of each tick.
//!
//! Their order is part of the results. The count of arrivals and the events not yet published are saved with the state.

use super::{Event, EventKinds};
use crate::AgentId;
use crate::base::codec::{Decoded, Reader, Writer};
use crate::sync::delta::{Presence, Tracker};

/// The events of the last tick, and those gathered for the next.
#[derive(Debug)]
pub(crate) struct Journal {
    pub kinds: EventKinds,
    /// All arrivals so far, whether or not they were reported.
    pub arrival_count: u64,
    /// None unless the game wants deltas.
    pub tracker: Option<Tracker>,
    gathered: Vec<Event>,
    published: Vec<Event>,
    /// Sort keys: an agent's id in the high half, and an index into `gathered` in the low half.
    order: Vec<u64>,
}

impl Journal {
    pub fn new(kinds: EventKinds) -> Journal {
        Journal {
            kinds,
            arrival_count: 0,
            tracker: None,
            gathered: Vec::new(),
            published: Vec::new(),
            order: Vec::new(),
        }
    }

    #[inline]
    pub fn add(&mut self, event: Event) {
        self.arrival_count += u64::from(event.kind() == EventKinds::ARRIVED);
        if self.kinds.contains(event.kind()) {
            self.gathered.push(event);
        }
    }

    /// Notes a change of place other than a step.
    pub fn shift(&mut self, agent: AgentId, from: Presence, to: Presence) {
        if let Some(tracker) = &mut self.tracker {
            tracker.shift(agent, from, to);
        }
    }

    /// Ends a tick. Its events are ordered by agent, and each agent's as they were added.
    pub fn publish(&mut self) {
        self.order.clear();
        self.order.extend((0..).zip(&self.gathered).map(|(index, event)| u64::from(event.agent().0) << 32 | index));
        self.order.sort_unstable();
        self.published.clear();
        self.published.extend(self.order.iter().map(|&key| self.gathered[key as u32 as usize]));
        self.gathered.clear();
    }

    /// Takes over what the other has yet to report, as far as this one wants it. Nothing is reported twice.
    pub fn copy_from(&mut self, other: &Journal) {
        self.arrival_count = other.arrival_count;
        self.tracker.iter_mut().for_each(Tracker::restart);
        self.published.clear();
        self.gathered.clear();
        self.gathered.extend(other.gathered.iter().filter(|event| self.kinds.contains(event.kind())));
    }

    pub fn write(&self, out: &mut Writer) {
        out.put(&(self.arrival_count, &self.gathered));
    }

    pub fn read(input: &mut Reader<'_>) -> Decoded<Journal> {
        Ok(Journal { arrival_count: input.counter()?, gathered: input.take()?, ..Journal::new(EventKinds::all()) })
    }

    pub fn published(&self) -> &[Event] {
        &self.published
    }
}
