//! The policy trait, and the settings of the built-in policy.

use super::{Cost, CostModel, Plan, Ratio, Situation};

/// Decides which containers change worker. The plan must depend on nothing but `self` and the situation.
pub trait Policy {
    /// The moves to make now.
    fn plan(&self, situation: &Situation<'_>) -> Plan;
}

/// Load balancing along a space-filling curve: each worker gets one run of a Morton curve, of near-equal cost, and
/// nothing moves without good cause.
#[doc(alias = "partitioner")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CostBalanced {
    pub(super) costs: CostModel,
    pub(super) threshold: Ratio,
    pub(super) busy_utilisation: Ratio,
    pub(super) min_gain: Ratio,
    pub(super) hot_utilisation: Ratio,
    pub(super) border_grace: u32,
    pub(super) worker_budget: Option<Cost>,
}

impl CostBalanced {
    /// The defaults, which each setter gives in brackets.
    pub const fn new() -> Self {
        Self {
            costs: CostModel::new(),
            threshold: Ratio::percent(30),
            busy_utilisation: Ratio::percent(35),
            min_gain: Ratio::percent(10),
            hot_utilisation: Ratio::percent(70),
            border_grace: 10,
            worker_budget: None,
        }
    }

    /// Sets how containers are priced and ordered.
    #[must_use]
    pub const fn with_costs(self, costs: CostModel) -> Self {
        Self { costs, ..self }
    }

    /// Sets how far over the mean the busiest worker's cost may be (30%). At zero, every plan tries a new deal.
    #[must_use]
    pub const fn with_threshold(self, threshold: Ratio) -> Self {
        Self { threshold, ..self }
    }

    /// Sets the busiest worker's utilisation from which a deal must bring the minimum gain (0.35).
    #[must_use]
    pub const fn with_busy_utilisation(self, busy_utilisation: Ratio) -> Self {
        Self { busy_utilisation, ..self }
    }

    /// Sets by how much a deal must lower a busy worker's utilisation (0.1).
    #[must_use]
    pub const fn with_min_gain(self, min_gain: Ratio) -> Self {
        Self { min_gain, ..self }
    }

    /// Sets the utilisation above which a worker that cannot be relieved is reported (0.7).
    #[must_use]
    pub const fn with_hot_utilisation(self, hot_utilisation: Ratio) -> Self {
        Self { hot_utilisation, ..self }
    }

    /// Sets how near to a player no border may move (10 units). Zero spares nothing.
    #[must_use]
    pub const fn with_border_grace(self, units: u32) -> Self {
        Self { border_grace: units, ..self }
    }

    /// Sets the cost above which a group is reported (none). A group whose estimated utilisation exceeds
    /// one always is.
    #[must_use]
    pub const fn with_worker_budget(self, budget: Cost) -> Self {
        Self { worker_budget: Some(budget), ..self }
    }

    /// How containers are priced and ordered.
    pub const fn costs(&self) -> &CostModel {
        &self.costs
    }
}

impl Default for CostBalanced {
    fn default() -> Self {
        Self::new()
    }
}
