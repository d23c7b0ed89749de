//! How much routing work a tick may start. A *work unit* is the flood of one chunk.

use crate::rules::RoutingRules;

/// What the game allows routing to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RoutingLimits {
    /// Work units a tick for refreshing flow fields. The other budgets are multiples of it.
    pub budget_units: u32,
    /// What all flow fields together may take beyond the chunks of their own targets.
    pub memory_bytes: u64,
}

/// Why work is wanted, most urgent first. Each class has a queue and a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum QueueClass {
    /// Agents stand still until a first field, table or graph is made.
    Urgent,
    /// An arrival field: a goal has moved, or a crowd is settling.
    Arrival,
    /// Agents have run into something that a field, table or graph does not know of.
    Repair,
    /// Prices or the terrain have changed somewhere since a flow field was made.
    RefreshFields,
    /// The same for a table or a graph.
    RefreshTables,
}

impl QueueClass {
    pub const ALL: [QueueClass; 5] = [
        QueueClass::Urgent,
        QueueClass::Arrival,
        QueueClass::Repair,
        QueueClass::RefreshFields,
        QueueClass::RefreshTables,
    ];

    /// Whether its queue is a ring of all that is published, and not a list of what is wanted.
    pub fn is_round_robin(self) -> bool {
        matches!(self, QueueClass::RefreshFields | QueueClass::RefreshTables)
    }

    /// Whether agents wait for its work. Other work is never due in the tick that starts it, so it can run beside the
    /// moves.
    pub fn is_awaited(self) -> bool {
        matches!(self, QueueClass::Urgent | QueueClass::Arrival)
    }
}

/// The budgets of one tick.
#[derive(Clone, Copy)]
pub(super) struct Budgets<'a> {
    base_units: u32,
    /// The first tick sets a world up, and multiplies the budget of [`QueueClass::Urgent`].
    boost: u32,
    rules: &'a RoutingRules,
}

impl<'a> Budgets<'a> {
    pub fn new(limits: RoutingLimits, rules: &'a RoutingRules, tick: u64) -> Budgets<'a> {
        Budgets { base_units: limits.budget_units, boost: if tick == 1 { rules.first_tick_boost } else { 1 }, rules }
    }

    /// The work units of all jobs of a class.
    pub fn units(self, class: QueueClass) -> u32 {
        let Budgets { base_units, boost, rules } = self;
        match class {
            QueueClass::Urgent => base_units.saturating_mul(rules.urgent_budgets * boost),
            QueueClass::Arrival | QueueClass::Repair => base_units.saturating_mul(rules.repair_budgets),
            QueueClass::RefreshFields => base_units,
            QueueClass::RefreshTables => base_units - base_units / rules.table_budget_divisor,
        }
    }

    /// The most work units of one job. It is a part of the budget, so that several threads have work.
    pub fn units_per_job(self, class: QueueClass) -> u32 {
        let jobs =
            if class == QueueClass::Urgent { self.rules.urgent_jobs_per_budget } else { self.rules.jobs_per_budget };
        self.units(class).div_ceil(jobs)
    }
}

/// What is made again only because prices have changed. Each kind has its own [throttle](Throttles).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RefreshKind {
    Fields,
    Tables,
    Sectors,
}

impl RefreshKind {
    /// The class whose budget pays for it.
    fn class(self) -> QueueClass {
        if self == RefreshKind::Fields { QueueClass::RefreshFields } else { QueueClass::RefreshTables }
    }
}

/// Slows repricing down for a slow crowd, which takes longer to reach a jam and so need not hear of it as soon.
///
/// A job is charged its units times the ticks of the crowd's step, and the next job of its kind waits until the budget
/// has paid that off. The job itself runs as fast as ever, since a repair of the same item has to wait for it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Throttles {
    /// By [`RefreshKind`].
    pub unpaid_units: [u32; 3],
}

impl Throttles {
    pub fn charge(&mut self, kind: RefreshKind, units: u32, step_ticks: u32) {
        if step_ticks > 1 {
            let unpaid = &mut self.unpaid_units[kind as usize];
            *unpaid = unpaid.saturating_add(units.saturating_mul(step_ticks));
        }
    }

    pub fn pay_off(&mut self, budgets: Budgets<'_>) {
        for kind in [RefreshKind::Fields, RefreshKind::Tables, RefreshKind::Sectors] {
            let unpaid = &mut self.unpaid_units[kind as usize];
            *unpaid = unpaid.saturating_sub(budgets.units(kind.class()));
        }
    }

    pub fn holds_back(&self, kind: RefreshKind, budgets: Budgets<'_>) -> bool {
        self.unpaid_units[kind as usize] >= budgets.units(kind.class())
    }
}
