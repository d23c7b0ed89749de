//! The fields and tables that wait to be made: a queue for each class, served in order.
//!
//! Nothing is ever removed from the middle of a queue. An item's [`QueueState`] says which of its places counts, and
//! the others are skipped when they reach the front, as are those of a route or table that is gone.

use std::collections::VecDeque;

use super::budget::QueueClass;
use super::side_table::SideTable;
use crate::routing::keys::{RouteKey, RouteTag, TableKey, TableTag};
use crate::routing::route::FieldKind;

/// What can wait in a queue. Portal graphs do not: each has a budget to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WorkItem {
    Field(RouteKey, FieldKind),
    Table(TableKey),
}

/// Where an item stands with the queues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct QueueState {
    /// The queue that it waits in, other than the round-robin.
    pub queued: Option<QueueClass>,
    pub is_in_round_robin: bool,
    /// A job is making it.
    pub is_pending: bool,
}

impl QueueState {
    /// Whether a new version is queued or being made.
    pub fn is_expected(self) -> bool {
        self.is_pending || self.queued.is_some()
    }
}

/// An item whose state is changed must exist.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorkQueues {
    /// By [`QueueClass`].
    queues: [VecDeque<WorkItem>; 5],
    /// By [`FieldKind`].
    field_states: [SideTable<RouteTag, QueueState>; 2],
    table_states: SideTable<TableTag, QueueState>,
}

impl WorkQueues {
    pub fn queue(&self, class: QueueClass) -> &VecDeque<WorkItem> {
        &self.queues[class as usize]
    }

    pub fn queue_mut(&mut self, class: QueueClass) -> &mut VecDeque<WorkItem> {
        &mut self.queues[class as usize]
    }

    #[inline]
    pub fn state(&self, item: WorkItem) -> QueueState {
        match item {
            WorkItem::Field(key, kind) => self.field_states[kind as usize].get(key),
            WorkItem::Table(key) => self.table_states.get(key),
        }
    }

    #[inline]
    pub fn set_state(&mut self, item: WorkItem, state: QueueState) {
        match item {
            WorkItem::Field(key, kind) => self.field_states[kind as usize].set(key, state),
            WorkItem::Table(key) => self.table_states.set(key, state),
        }
    }

    /// Queues an item, unless it is pending or already waits in a class that is as urgent.
    pub fn enqueue(&mut self, item: WorkItem, class: QueueClass) {
        if self.admit(item, class) {
            self.queue_mut(class).push_back(item);
        }
    }

    /// The same, but ahead of all that is urgent.
    pub fn enqueue_first(&mut self, item: WorkItem) {
        if self.admit(item, QueueClass::Urgent) {
            self.queue_mut(QueueClass::Urgent).push_front(item);
        }
    }

    fn admit(&mut self, item: WorkItem, class: QueueClass) -> bool {
        let state = self.state(item);
        let is_admitted = !state.is_pending && state.queued.is_none_or(|queued| queued > class);
        if is_admitted {
            self.set_state(item, QueueState { queued: Some(class), ..state });
        }
        is_admitted
    }

    /// Has a published item refreshed in turn from now on.
    pub fn join_round_robin(&mut self, item: WorkItem) {
        let state = self.state(item);
        if !state.is_in_round_robin {
            self.set_state(item, QueueState { is_in_round_robin: true, ..state });
            let is_table = matches!(item, WorkItem::Table(_));
            self.queue_mut(if is_table { QueueClass::RefreshTables } else { QueueClass::RefreshFields })
                .push_back(item);
        }
    }

    pub fn cancel(&mut self, item: WorkItem) {
        self.set_state(item, QueueState { queued: None, ..self.state(item) });
    }

    pub fn note_started(&mut self, item: WorkItem) {
        self.set_state(item, QueueState { queued: None, is_pending: true, ..self.state(item) });
    }

    pub fn note_published(&mut self, item: WorkItem) {
        self.set_state(item, QueueState { is_pending: false, ..self.state(item) });
    }
}
