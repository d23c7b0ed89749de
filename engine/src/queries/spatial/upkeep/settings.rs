//! What a game can set about upkeep.

use std::time::Duration;

use crate::Error;

macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $default:expr,)*) => {
        /// Settings for the maintenance of the spatial index: how the entities' clusters are kept small, so that
        /// queries skip most of them.
        ///
        /// No setting changes an ordered query's answer or the state hash, so peers need not agree on them. An *extent*
        /// is a box's longest side, and like every length here is a fraction of the cell. Zero turns a mechanism off.
        ///
        /// | Setting | Default |
        /// |---|---|
        /// | `dead_zone`, `stray_extent`, `drift_margin` | 0.05, 1.2, 0.05 |
        /// | `slack`, `target_floor` | 1.5, 0.25 |
        /// | `repair_extent`, `repair_clusters`, `critical_extent` | 0.75, 8, 1.0 |
        /// | `budget` | 1 ms |
        /// | `ageing`, `queue_limit`, `cooldown_ticks` | 0.05, 4,096, 50 |
        /// | `smoothing_ticks`, `tolerance`, `rebase_ticks` | 20, 0.1, 200 |
        /// | `bulk_spawn`, `resort` | 128, on |
        /// | `least_growth`, `stretch_limit`, `open_clusters` | Off, off, 4 |
        ///
        /// ```
        /// # use std::time::Duration;
        /// # use throng::tuning::Upkeep;
        /// let upkeep = Upkeep::new().budget(Duration::from_micros(250)).least_growth(true);
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[must_use]
        #[doc(alias = "maintenance")]
        pub struct Upkeep {
            $(pub(super) $name: $kind,)*
        }

        impl Upkeep {
            /// The defaults.
            pub const fn new() -> Upkeep {
                Upkeep { $($name: $default,)* }
            }

            $(
                $(#[$doc])*
                #[doc = concat!("\n\nThe default is `", stringify!($default), "`.")]
                pub const fn $name(self, $name: $kind) -> Upkeep {
                    Upkeep { $name, ..self }
                }
            )*
        }
    };
}

settings! {
    /// An entity changes cell only when it is this far out of its own, at most 1.
    dead_zone: f32 = 0.05,
    /// A cluster beyond this extent has those in the dead zone moved to their cells, whatever the budget.
    stray_extent: f32 = 1.2,
    /// A cell's target extent is this times (64 / its population)^(1 / dimensions). At 1 or more it gets no upkeep.
    slack: f32 = 1.5,
    /// The least target extent, at most 1.
    target_floor: f32 = 0.25,
    /// In a cluster beyond its target, an entity that is this far outside a box of the target's size around the
    /// cluster's mean moves to a cluster that suits it.
    drift_margin: f32 = 0.05,
    /// A cell with a cluster beyond both this extent and its target is queued for repair.
    repair_extent: f32 = 0.75,
    /// A repair sorts so many of a cell's worst clusters along a Morton curve.
    repair_clusters: u32 = 8,
    /// The most time that a tick spends on repairs, and then on drifters.
    budget: Duration = Duration::from_millis(1),
    /// For each tick in the queue, a cell's rank grows by this share of its expected shrinkage.
    ageing: f32 = 0.05,
    /// Beyond so many cells in the queue, the lowest in rank are evicted.
    queue_limit: u32 = 4096,
    /// A repaired cell is not queued again for so many ticks.
    cooldown_ticks: u32 = 50,
    /// One cell a tick with a cluster of this extent is repaired whatever the budget.
    critical_extent: f32 = 1.0,
    /// The controller smooths the entities tested for each hit over so many ticks.
    smoothing_ticks: u32 = 20,
    /// It grants almost no budget at the best value seen, and all when the value is worse by this share. Without the
    /// controller, all is always granted.
    tolerance: f32 = 0.1,
    /// After so many ticks at full budget, the present value becomes the best.
    rebase_ticks: u32 = 200,
    /// A spawn of so many or more is placed in Morton order.
    bulk_spawn: u32 = 128,
    /// Whether an arrival goes to the cluster that grows least, instead of the first with room.
    least_growth: bool = false,
    /// An arrival opens a new cluster rather than stretch one past this times the target. 1.25 suits most uses.
    stretch_limit: f32 = 0.0,
    /// The stretch limit opens no cluster in a cell that has so many with room.
    open_clusters: u32 = 4,
    /// Whether the whole grid is re-sorted when that is cheaper than the moves or repairs at hand.
    resort: bool = true,
    /// Takes moving or repairing an entity to cost this much, and re-sorting one half of it, instead of measuring.
    /// Upkeep then does the same in every run, which suits tests and profiles.
    assumed_cost: Duration = Duration::ZERO,
}

impl Upkeep {
    pub(super) fn checked(self) -> Result<Upkeep, Error> {
        for (what, value) in [("the dead zone", self.dead_zone), ("the target's floor", self.target_floor)] {
            Error::unless((0.0..=1.0).contains(&value), what, "from 0 to 1")?;
        }
        for (what, value) in [
            ("the stray extent", self.stray_extent),
            ("the slack", self.slack),
            ("the drift margin", self.drift_margin),
            ("the repair extent", self.repair_extent),
            ("the ageing", self.ageing),
            ("the critical extent", self.critical_extent),
            ("the tolerance", self.tolerance),
            ("the stretch limit", self.stretch_limit),
        ] {
            Error::unless(value.is_finite() && value >= 0.0, what, "finite and not negative")?;
        }
        Ok(self)
    }

    /// The extent that a cell's clusters should keep to, if the cell gets upkeep.
    pub(super) fn target(&self, population: usize, dimensions: usize) -> Option<f32> {
        let share = crate::base::simd::LANES as f32 / population as f32;
        let target = self.slack * if dimensions == 2 { share.sqrt() } else { share.cbrt() };
        Some(target.max(self.target_floor)).filter(|&target| self.slack > 0.0 && target < 1.0)
    }
}

impl Default for Upkeep {
    fn default() -> Upkeep {
        Upkeep::new()
    }
}
