//! How much routing work a tick may start. A *work unit* is the flood of one chunk.

use crate::Error;
use crate::rules::RoutingRules;

/// What the game allows routing to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RoutingLimits {
    /// Work units a tick for refreshing flow fields. The other budgets are multiples of it.
    pub budget_units: u32,
    /// What fields, sectors and tables may take beyond those that walkers cannot do without.
    pub memory_bytes: u64,
}

impl RoutingLimits {
    pub fn checked(self) -> Result<RoutingLimits, Error> {
        Error::unless(self.budget_units > 0, "the route budget", "at least 1").map(|()| self)
    }
}

/// Why work is wanted, most urgent first. Each class has a queue and a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum QueueClass {
    /// Agents stand still until a first field, table or graph is made.
    Urgent,
    /// An arrival field, since a goal has moved or a crowd is settling, or a small repair for an agent that stands.
    Arrival,
    /// Agents have run into something that a field, table or graph does not know of.
    Repair,
    /// Prices or the terrain have changed somewhere since a flow field was made.
    RefreshFields,
    /// The same for a table or a graph.
    RefreshTables,
}

impl QueueClass {
    /// The classes whose queues list what is wanted.
    pub const WANTED: [QueueClass; 3] = [QueueClass::Urgent, QueueClass::Arrival, QueueClass::Repair];

    /// The classes whose queues are rings of all that is published.
    pub const ROUND_ROBINS: [QueueClass; 2] = [QueueClass::RefreshFields, QueueClass::RefreshTables];

    /// Whether agents wait for its work. Other work is never due in the tick that starts it, so it can run beside the
    /// moves.
    pub fn is_awaited(self) -> bool {
        matches!(self, QueueClass::Urgent | QueueClass::Arrival)
    }
}

/// The budgets of one tick.
#[derive(Clone, Copy)]
pub(crate) struct Budgets<'a> {
    base_units: u32,
    /// The first tick sets a world up, and multiplies the budget of [`QueueClass::Urgent`].
    boost: u32,
    /// How many walkers the budgets for refreshing are earned by.
    earners: usize,
    /// Those of them who follow no district field, and so have use for sectors and for refreshed flow fields.
    sector_earners: usize,
    rules: &'a RoutingRules,
}

impl<'a> Budgets<'a> {
    pub fn new(limits: RoutingLimits, rules: &'a RoutingRules, tick: u64, earners: usize) -> Budgets<'a> {
        // A larger crowd than earns the whole budget has a larger world to set up.
        let crowds = rules.demand.map_or(1, |rules| (earners / rules.earning_walkers[1]).max(1) as u32);
        let boost = if tick == 1 { rules.first_tick_boost * crowds } else { 1 };
        Budgets { base_units: limits.budget_units, boost, earners, sector_earners: earners, rules }
    }

    pub fn with_share_on_district_fields(self, followers: usize, walker_count: usize) -> Budgets<'a> {
        let share = self.earners as u64 * followers.min(walker_count) as u64 / walker_count.max(1) as u64;
        Budgets { sector_earners: self.earners - share as usize, ..self }
    }

    pub fn is_mostly_on_district_fields(self) -> bool {
        2 * self.sector_earners < self.earners
    }

    /// The work units of all jobs of a class.
    pub fn units(self, class: QueueClass) -> u32 {
        let Budgets { base_units, boost, rules, .. } = self;
        match class {
            QueueClass::Urgent => base_units.saturating_mul(rules.urgent_budgets * boost),
            QueueClass::Arrival | QueueClass::Repair => base_units.saturating_mul(rules.repair_budgets),
            QueueClass::RefreshFields => base_units,
            QueueClass::RefreshTables => base_units - base_units / rules.table_budget_divisor,
        }
    }

    /// The part of a budget for refreshing that this many walkers earn.
    pub fn earned_units(self, kind: RefreshKind) -> u32 {
        let units = self.units(kind.class());
        let Some([least, all]) = self.rules.demand.map(|rules| rules.earning_walkers) else { return units };
        let earners = if kind == RefreshKind::Tables { self.earners } else { self.sector_earners };
        (u64::from(units) * earners.clamp(least, all) as u64).div_ceil(all as u64) as u32
    }

    /// The most work units of one job. It is a part of the budget, so that several threads have work.
    pub fn units_per_job(self, class: QueueClass) -> u32 {
        let jobs =
            if class == QueueClass::Urgent { self.rules.urgent_jobs_per_budget } else { self.rules.jobs_per_budget };
        self.units(class).div_ceil(jobs)
    }
}

/// What is made again although nobody has asked for it. Each kind has its own [throttle](Throttles).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RefreshKind {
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

/// Slows refreshing down for a small crowd, which earns less of it, and for a slow one, which takes longer to reach a jam
/// and so need not hear of it as soon.
///
/// A job is charged its units times the ticks of the crowd's step, and the next job of its kind waits until the budget
/// has paid that off. The job itself runs as fast as ever, since a repair of the same item has to wait for it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Throttles {
    /// By [`RefreshKind`].
    pub unpaid_units: [u32; 3],
    /// What edits alone have run up, without regard to the crowd's speed. So they never wait for prices.
    pub edit_debts: [u32; 3],
}

impl Throttles {
    pub fn charge(&mut self, kind: RefreshKind, units: u32, step_ticks: u32, budgets: Budgets<'_>) {
        if step_ticks > 1 || budgets.earned_units(kind) < budgets.units(kind.class()) {
            let unpaid = &mut self.unpaid_units[kind as usize];
            *unpaid = unpaid.saturating_add(units.saturating_mul(step_ticks));
        }
    }

    pub fn charge_for_edit(&mut self, kind: RefreshKind, units: u32) {
        self.edit_debts[kind as usize] = self.edit_debts[kind as usize].saturating_add(units);
    }

    pub fn pay_off(&mut self, budgets: Budgets<'_>) {
        for kind in [RefreshKind::Fields, RefreshKind::Tables, RefreshKind::Sectors] {
            for debts in [&mut self.unpaid_units, &mut self.edit_debts] {
                debts[kind as usize] = debts[kind as usize].saturating_sub(budgets.earned_units(kind));
            }
        }
    }

    pub fn holds_back(&self, kind: RefreshKind, budgets: Budgets<'_>) -> bool {
        self.unpaid_units[kind as usize] >= budgets.earned_units(kind)
    }

    /// Whether even the refreshing for an edit has to wait.
    pub fn is_overdrawn(&self, kind: RefreshKind, budgets: Budgets<'_>) -> bool {
        let debts = budgets.rules.demand.map_or(1, |rules| rules.edit_debt_budgets);
        self.edit_debts[kind as usize] >= budgets.units(kind.class()).saturating_mul(debts)
    }

    pub fn is_in_debt(&self) -> bool {
        self.unpaid_units != [0; 3] || self.edit_debts != [0; 3]
    }
}
