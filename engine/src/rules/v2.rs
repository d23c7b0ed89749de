//! Version 2, as its differences from version 1.

use super::{EvictionRules, PlacementRules, RuleSet, v1};

pub(super) const RULES: RuleSet = RuleSet {
    placement: PlacementRules { eviction: EvictionRules::Shoving { hop_tiles: 2 }, ..v1::RULES.placement },
    ..v1::RULES
};
