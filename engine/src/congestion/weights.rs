//! How often prices are updated, and how traffic becomes prices. Both follow from the rules and the world's size.

use throng_shaders::congestion::Weights;

use super::Pricing;
use crate::base::grid::Grid;
use crate::rules::PricingRules;

/// The time between updates. Only under [`Pricing::Averaged`] is a step longer than a tick, for a slow crowd.
pub(super) fn period_steps(pricing: Pricing, grid: &Grid, rules: &PricingRules) -> u64 {
    let [shortest, longest] = rules.period_steps;
    match pricing {
        Pricing::Off | Pricing::Classic => rules.classic_period_ticks,
        Pricing::Averaged => (side(grid) / rules.side_per_period_step).clamp(shortest, longest).into(),
    }
}

fn side(grid: &Grid) -> u32 {
    grid.bounds.high().x.max(grid.bounds.high().y) as u32 + 1
}

/// The kernel's weights for an averaged update, when traffic has been averaged for `age_steps`.
pub(super) fn weights(grid: &Grid, age_steps: u32, rules: &PricingRules) -> Weights {
    /// The kernel's weights have 16 bits after the point.
    const ONE: u32 = 1 << 16;
    let ([numerator, denominator], [shortest, longest]) = (rules.memory_per_side, rules.memory_steps);
    let full_memory = (side(grid) * numerator / denominator).clamp(shortest, longest);
    let memory = age_steps.saturating_add(full_memory / rules.first_memory_divisor).min(full_memory);
    let period = period_steps(Pricing::Averaged, grid, rules) as u32;
    let (keep, gain) = (((memory - period) * ONE / memory) as u16, (rules.full_average / memory) as u16);

    let [small, large] = rules.small_and_large_side;
    let side = side(grid).clamp(small, large);
    let [opposing, crossing, following, stalled] = std::array::from_fn(|kind| {
        let blend = rules.small_world_prices[kind] * (large - side) + rules.large_world_prices[kind] * (side - small);
        (blend / (large - small) * ONE / rules.full_average) as u16
    });
    Weights { keep, gain, opposing, crossing, following, stalled, floor: rules.price_allowance, cap: rules.price_cap }
}
