//! Version 2, as its differences from version 1.

use super::{
    DemandRules, EvictionRules, MovementRules, PlacementRules, PricingRules, RestRules, RoutingRules, RuleSet,
    WindowRules, v1,
};

pub(super) const RULES: RuleSet = RuleSet {
    routing: RoutingRules {
        settles_beyond_links: true,
        shares_views: true,
        demand: Some(DemandRules {
            few_walkers: 8,
            sight_tiles: 1 << 18,
            sight_toll: 48,
            forming_tiles: 40,
            chase_drift_tiles: 2,
            margin_tiles: 6,
            margin_divisor: 3,
            least_chunks_per_walker: 4,
            spare_chunks: 512,
            local_chunks: 9,
            local_margin_tiles: 15,
            fields_made_ahead: 12,
            near_chunks: 20,
            earning_walkers: [1024, 65_536],
            held_up_steps: 3,
            walkers_per_held_up: 256,
            most_jam_walkers: 8192,
            edit_debt_budgets: 4,
            least_price_change: 96,
            price_change_divisor: 16,
            approach_margin_tiles: 16,
        }),
        settled_per_arrival_step: 16,
        most_arrival_steps: 8,
        settled_margin_tiles: 12,
        ..v1::RULES.routing
    },
    pricing: PricingRules { updates_quiet_chunks: false, ..v1::RULES.pricing },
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
