//! The tables of one zone, and when they are built and dropped.

use super::actor::{AskingActor, LockClassId};
use super::exit::Lock;
use super::graph::RoomGraph;
use super::ids::{ExitId, ZoneId};
use super::patch;
use super::patch::NewEdge;
use super::table::NextHopTable;
use super::zone_graph::ZoneGraph;
use super::zone_table::{TableKind, ZoneTable};

/// How far a zone's unconditional table can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableState {
    /// It is missing or out of date, and the next query that needs it will build it.
    Stale,
    /// It is missing or out of date, and queries make do until a [`Rebuild`](super::Rebuild) is handed back.
    Rebuilding,
    /// It is up to date.
    Current,
}

/// The state of a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ZoneReport {
    /// Rises with every edit to the zone's rooms or to the exits out of them.
    pub generation: u64,
    /// The state of the unconditional table.
    pub table: TableState,
    /// How many rooms take part.
    pub navigable_rooms: usize,
    /// How many class tables are cached.
    pub class_tables: usize,
    /// How many tables the router has built from scratch, class tables included.
    pub tables_built: u64,
    /// The memory in all of the zone's tables.
    pub table_bytes: usize,
}

/// What an edit does to a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ZoneChange {
    /// Its unconditional table is wrong now.
    Table,
    /// Its portals or locks may differ, but the unconditional table stands.
    PortalsOrLocks,
}

/// The table that a zone has for one query.
pub(super) enum TableFor<'a> {
    Ready(&'a mut ZoneTable),
    /// At best a table from before the last edits.
    Rebuilding(Option<&'a NextHopTable>),
    /// Nothing: the actor's class has no table, and the zone has no place for one.
    CacheFull,
}

/// The actors that pass the same static locks of a zone, and their table.
#[derive(Clone, Debug)]
struct LockClass {
    id: LockClassId,
    /// The static locks that its members pass, sorted.
    passes: Vec<ExitId>,
    expiry_tick: u64,
    zone_table: ZoneTable,
}

#[derive(Clone, Debug)]
pub(super) struct Zone {
    id: ZoneId,
    generation: u64,
    tables_built: u64,
    state: TableState,
    unconditional: Option<ZoneTable>,
    /// The inner exits that have a lock of either kind, sorted.
    locks: Option<Vec<ExitId>>,
    classes: Vec<LockClass>,
}

impl Zone {
    pub fn new(id: ZoneId) -> Zone {
        let state = TableState::Stale;
        Zone { id, generation: 0, tables_built: 0, state, unconditional: None, locks: None, classes: Vec::new() }
    }

    pub fn report(&self, graph: &RoomGraph) -> ZoneReport {
        let zone_tables = self.unconditional.iter().chain(self.classes.iter().map(|class| &class.zone_table));
        ZoneReport {
            generation: self.generation,
            table: self.state,
            navigable_rooms: graph.ranked(self.id).len(),
            class_tables: self.classes.len(),
            tables_built: self.tables_built,
            table_bytes: zone_tables.map(|zone_table| zone_table.table.heap_bytes()).sum(),
        }
    }

    pub fn note(&mut self, change: ZoneChange) {
        self.generation += 1;
        self.locks = None;
        self.classes.clear();
        self.unconditional.iter_mut().for_each(ZoneTable::forget_portals);
        if change == ZoneChange::Table && self.state == TableState::Current {
            self.state = TableState::Stale;
        }
    }

    /// Keeps a current table current. `graph` does not have the exit yet.
    pub fn prepare_for(&mut self, graph: &RoomGraph, edge: NewEdge) {
        if let Some(zone_table) = self.unconditional.as_mut().filter(|_| self.state == TableState::Current) {
            patch::add_edge(&mut zone_table.table, &ZoneGraph::whole(graph, self.id), edge);
        }
    }

    pub fn expire_classes(&mut self, tick: u64) {
        self.classes.retain(|class| tick < class.expiry_tick);
    }

    pub fn await_rebuild(&mut self) {
        if self.state == TableState::Stale {
            self.state = TableState::Rebuilding;
        }
    }

    /// Takes a table that is right for the zone as it is now.
    pub fn install(&mut self, table: NextHopTable) {
        self.unconditional = Some(ZoneTable::new(table, self.id, TableKind::Unconditional));
        self.state = TableState::Current;
    }

    pub fn rebuild(&mut self, graph: &RoomGraph) {
        self.classes.clear();
        self.build_unconditional(graph);
    }

    #[inline]
    pub fn current_table(&mut self, graph: &RoomGraph) -> &mut ZoneTable {
        if self.state != TableState::Current {
            self.build_unconditional(graph);
        }
        self.unconditional.as_mut().expect("a current zone has a table")
    }

    /// Builds the table that the query needs, unless the zone is waiting for a rebuild or has no place for it.
    #[inline]
    pub fn table_for(&mut self, graph: &RoomGraph, actor: Option<&mut AskingActor<'_>>) -> TableFor<'_> {
        if self.state == TableState::Rebuilding {
            return TableFor::Rebuilding(self.unconditional.as_ref().map(|zone_table| &zone_table.table));
        }
        match actor.filter(|_| !self.locks(graph).is_empty()) {
            None => TableFor::Ready(self.current_table(graph)),
            Some(actor) => match self.class_index(graph, actor) {
                Some(index) => TableFor::Ready(&mut self.classes[index].zone_table),
                None => TableFor::CacheFull,
            },
        }
    }

    fn build_unconditional(&mut self, graph: &RoomGraph) {
        self.tables_built += 1;
        self.install(NextHopTable::build(&ZoneGraph::whole(graph, self.id)));
    }

    fn locks(&mut self, graph: &RoomGraph) -> &[ExitId] {
        self.locks.get_or_insert_with(|| {
            let is_inner_lock =
                |&exit: &ExitId| graph.exit(exit).lock != Lock::Open && graph.is_inner(graph.exit(exit));
            let mut locks: Vec<_> = graph.exits_of(self.id).filter(is_inner_lock).collect();
            locks.sort_unstable();
            locks
        })
    }

    fn class_index(&mut self, graph: &RoomGraph, actor: &mut AskingActor<'_>) -> Option<usize> {
        let remembered = actor.cache.classes.get(&self.id);
        if let Some(index) = self.classes.iter().position(|class| Some(&class.id) == remembered) {
            return Some(index);
        }
        let static_locks = self.locks(graph).iter().copied().filter(|&exit| graph.exit(exit).lock == Lock::Static);
        let passes: Vec<_> = static_locks.filter(|&exit| (actor.may_pass)(exit)).collect();
        let index = match self.classes.iter().position(|class| class.passes == passes) {
            Some(index) => index,
            None if self.classes.len() >= actor.settings.classes_per_zone => return None,
            None => self.add_class(graph, passes, actor.tick.saturating_add(actor.settings.class_lifetime_ticks)),
        };
        actor.cache.classes.insert(self.id, self.classes[index].id);
        Some(index)
    }

    fn add_class(&mut self, graph: &RoomGraph, passes: Vec<ExitId>, expiry_tick: u64) -> usize {
        let admits = |exit| graph.exit(exit).lock == Lock::Open || passes.binary_search(&exit).is_ok();
        let zone_table = ZoneTable::new(
            NextHopTable::build(&ZoneGraph::filtered(graph, self.id, admits)),
            self.id,
            TableKind::Class,
        );
        self.tables_built += 1;
        self.classes.push(LockClass { id: LockClassId(self.tables_built), passes, expiry_tick, zone_table });
        self.classes.len() - 1
    }
}
