//! The versions of the simulation's behaviour. This folder is the only place that names one.
//!
//! A version resolves to a [`RuleSet`] of plain data, and each stage of the tick is handed its own part of that.

mod set;
pub(crate) mod v1;
mod v2;
mod version;

pub(crate) use set::{
    CombatRules, DemandRules, EvictionRules, FormationRules, MovementRules, OrderRules, PassageRules, PathRules,
    PlacementRules, PricingRules, RestRules, RoutingRules, RuleSet, WatchRules, WindowRules, WorldRules,
};
pub use version::Rules;
