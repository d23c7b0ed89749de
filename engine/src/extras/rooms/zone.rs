//! The tables of one zone, and when they are built and dropped.

use super::actor::{Actor, ClassId};
use super::chart::{Audience, Chart};
use super::exit::Lock;
use super::graph::Graph;
use super::ids::{ExitId, ZoneId};
use super::layout::Layout;
use super::patch;
use super::patch::NewEdge;
use super::table::Table;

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
pub(super) enum Change {
    /// Its unconditional table is wrong now.
    Table,
    /// Its gates or locks may differ, but the unconditional table stands.
    GatesOrLocks,
}

/// What a zone can offer a traveller.
pub(super) enum Guide<'a> {
    Chart(&'a mut Chart),
    /// At best a table from before the last edits.
    Rebuilding(Option<&'a Table>),
    /// Nothing: the actor's class has no table, and the zone has no place for one.
    Crowded,
}

#[derive(Clone, Debug)]
struct Class {
    id: ClassId,
    /// The static locks that its members pass, sorted.
    passes: Vec<ExitId>,
    expiry_tick: u64,
    chart: Chart,
}

#[derive(Clone, Debug)]
pub(super) struct Zone {
    id: ZoneId,
    generation: u64,
    tables_built: u64,
    state: TableState,
    unconditional: Option<Chart>,
    /// The inner exits that have a lock of either kind, sorted.
    locks: Option<Vec<ExitId>>,
    classes: Vec<Class>,
}

impl Zone {
    pub fn new(id: ZoneId) -> Zone {
        let state = TableState::Stale;
        Zone { id, generation: 0, tables_built: 0, state, unconditional: None, locks: None, classes: Vec::new() }
    }

    pub fn report(&self, graph: &Graph) -> ZoneReport {
        let charts = self.unconditional.iter().chain(self.classes.iter().map(|class| &class.chart));
        ZoneReport {
            generation: self.generation,
            table: self.state,
            navigable_rooms: graph.ranked(self.id).len(),
            class_tables: self.classes.len(),
            tables_built: self.tables_built,
            table_bytes: charts.map(|chart| chart.table.heap_bytes()).sum(),
        }
    }

    pub fn note(&mut self, change: Change) {
        self.generation += 1;
        self.locks = None;
        self.classes.clear();
        self.unconditional.iter_mut().for_each(Chart::forget_gates);
        if change == Change::Table && self.state == TableState::Current {
            self.state = TableState::Stale;
        }
    }

    /// Keeps a current table current. `graph` does not have the exit yet.
    pub fn prepare_for(&mut self, graph: &Graph, edge: NewEdge) {
        if let Some(chart) = self.unconditional.as_mut().filter(|_| self.state == TableState::Current) {
            patch::add_edge(&mut chart.table, &Layout::whole(graph, self.id), edge);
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
    pub fn install(&mut self, table: Table) {
        self.unconditional = Some(Chart::new(table, self.id, Audience::Unconditional));
        self.state = TableState::Current;
    }

    pub fn rebuild(&mut self, graph: &Graph) {
        self.classes.clear();
        self.build_unconditional(graph);
    }

    #[inline]
    pub fn current_chart(&mut self, graph: &Graph) -> &mut Chart {
        if self.state != TableState::Current {
            self.build_unconditional(graph);
        }
        self.unconditional.as_mut().expect("a current zone has a table")
    }

    /// Builds the table that the traveller needs, unless the zone is waiting for a rebuild or has no place for it.
    #[inline]
    pub fn guide(&mut self, graph: &Graph, actor: Option<&mut Actor<'_>>) -> Guide<'_> {
        if self.state == TableState::Rebuilding {
            return Guide::Rebuilding(self.unconditional.as_ref().map(|chart| &chart.table));
        }
        match actor.filter(|_| !self.locks(graph).is_empty()) {
            None => Guide::Chart(self.current_chart(graph)),
            Some(actor) => match self.class_index(graph, actor) {
                Some(index) => Guide::Chart(&mut self.classes[index].chart),
                None => Guide::Crowded,
            },
        }
    }

    fn build_unconditional(&mut self, graph: &Graph) {
        self.tables_built += 1;
        self.install(Table::build(&Layout::whole(graph, self.id)));
    }

    fn locks(&mut self, graph: &Graph) -> &[ExitId] {
        self.locks.get_or_insert_with(|| {
            let is_inner_lock =
                |&exit: &ExitId| graph.exit(exit).lock != Lock::Open && graph.is_inner(graph.exit(exit));
            let mut locks: Vec<_> = graph.exits_of(self.id).filter(is_inner_lock).collect();
            locks.sort_unstable();
            locks
        })
    }

    fn class_index(&mut self, graph: &Graph, actor: &mut Actor<'_>) -> Option<usize> {
        let remembered = actor.dossier.classes.get(&self.id);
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
        actor.dossier.classes.insert(self.id, self.classes[index].id);
        Some(index)
    }

    fn add_class(&mut self, graph: &Graph, passes: Vec<ExitId>, expiry_tick: u64) -> usize {
        let admits = |exit| graph.exit(exit).lock == Lock::Open || passes.binary_search(&exit).is_ok();
        let chart = Chart::new(Table::build(&Layout::filtered(graph, self.id, admits)), self.id, Audience::Class);
        self.tables_built += 1;
        self.classes.push(Class { id: ClassId(self.tables_built), passes, expiry_tick, chart });
        self.classes.len() - 1
    }
}
