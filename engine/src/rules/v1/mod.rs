//! Version 1, as release 1.0.0 played it.
//!
//! The modules hold the stages that only this version uses.
//!
//! **Never change anything here.** Stored replays depend on it, and `tests/mutants.sh` shows that the pins notice.

pub(crate) mod arbitration;
pub(crate) mod hash;
pub(crate) mod repricing;
pub(crate) mod scheduler;
pub(crate) mod settling;
pub(crate) mod stuck;

use super::{EvictionRules, MovementRules, PathRules, PlacementRules, PricingRules, RoutingRules, RuleSet, WorldRules};

pub(super) const RULES: RuleSet = RuleSet {
    hashes_storage: true,
    world: WorldRules { has_fences: false },
    routing: RoutingRules {
        default_budget_units: 128,
        default_memory_bytes: 128 << 20,
        urgent_budgets: 8,
        first_tick_boost: 16,
        repair_budgets: 2,
        table_budget_divisor: 4,
        urgent_jobs_per_budget: 4,
        jobs_per_budget: 2,
        sweep_ticks: 64,
        repricing_ticks: 4,
        refresh_looks: 512,
        fine_table_turns: 5,
        drift_tiles: 16,
        chunks_per_walker: 81,
        least_goal_chunks: 4,
        oversize_factor: 2,
        tie_waste: 8,
        fair_waste: 96,
        settled_toll: 72,
        settled_per_vacancy: 4,
        arrival_margin_tiles: 8,
        arrival_crowd: 16,
        settled_margin_tiles: 32,
        settled_per_arrival_step: u32::MAX,
        most_arrival_steps: 0,
        settles_beyond_links: false,
        fills_goals_first: false,
        portal_width_tiles: 16,
        price_per_slack: 4,
        least_slack: 12,
        most_slack: 3840,
        district_growth: 4,
        top_districts: 8,
        table_chunks_per_unit: 8,
        shares_views: false,
        demand: None,
    },
    pricing: PricingRules {
        classic_price: 12,
        classic_period_ticks: 4,
        side_per_period_step: 64,
        area_per_period_step: u32::MAX,
        period_steps: [2, 16],
        prompt_steps: 16,
        forming_steps: 0,
        samples_per_period_log2: 2,
        memory_per_side: [3, 4],
        memory_steps: [16, 1024],
        first_memory_divisor: 4,
        full_average: 1 << 14,
        small_world_prices: [96, 24, 12, 48],
        large_world_prices: [48, 36, 40, 32],
        small_and_large_side: [256, 512],
        price_allowance: 0,
        price_cap: 255,
        slowest_step_log2: 4,
        watch: None,
        passages: None,
    },
    movement: MovementRules {
        one_pass_movers: 2048,
        block_margin_tiles: 30,
        free_move_rounds: 3,
        patience_ticks: 3,
        stuck_after_ticks: 16,
        ticks_per_priority: 256,
        door_bonus_ticks: 192,
        oldest_ticks: 65_535,
        corridor_look_tiles: 4096,
        body_push_depth: 16,
        body_courtesy_ticks: 12,
        detour_look_steps: 6,
        detour_reach_tiles: 13,
    },
    rest: None,
    orders: None,
    placement: PlacementRules { detour_tiles: 16, adjacent_tiles: 2, windows: None, eviction: EvictionRules::Nearest },
    paths: PathRules {
        short_way_tiles: 48,
        greed_32nds: 3,
        straightened_steps: [96, 32, 10],
        longest_jump_steps: 32,
        separate_goals: 8,
    },
};
