//! Version 2, as its differences from version 1.

use super::{EvictionRules, MovementRules, PlacementRules, RestRules, RoutingRules, RuleSet, WindowRules, v1};

pub(super) const RULES: RuleSet = RuleSet {
    routing: RoutingRules {
        settles_beyond_links: true,
        settled_per_arrival_step: 16,
        most_arrival_steps: 8,
        settled_margin_tiles: 12,
        ..v1::RULES.routing
    },
    movement: MovementRules { body_push_depth: 2, ..v1::RULES.movement },
    rest: Some(RestRules {
        movers_per_counterflow: 128,
        doze_ticks: 2,
        patience_steps: 4,
        long_wait_steps: 32,
        audit_wait_steps: 128,
        audit_age_ticks: 4096,
        step_setback: 4,
        held_up_setback: 32,
        audit_setback: 224,
        audits_per_tick: 1,
        look_strikes: 4,
        gentle_strikes: 32,
        last_strikes: 56,
        longest_retry_steps: 64,
        jam_walkers: 4,
        long_corridor_tiles: 12,
        sorted_bodies: 5,
        settled_per_gap: 4,
        sidestep_tiles: 8,
        units_per_tick: 4000,
        searches: [(64, 4000), (256, 48_000)],
        gap_clearance_tiles: 3,
        stray_tiles: 4,
    }),
    placement: PlacementRules {
        windows: Some(WindowRules { radii_per_doubling: 4, cells_per_radius: 4 }),
        eviction: EvictionRules::Shoving { hop_tiles: 2 },
        ..v1::RULES.placement
    },
    ..v1::RULES
};
