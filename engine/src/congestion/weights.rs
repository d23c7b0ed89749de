//! How often prices are updated, and how traffic becomes prices. Times follow from the world's size.

use throng_shaders::congestion::{Tariff, Weights};

use super::Pricing;
use crate::base::grid::Grid;
use crate::rules::{PricingRules, v1};

/// The time between updates. Only under [`Pricing::Averaged`] is a step longer than a tick, for a slow crowd.
pub(super) fn period_steps(pricing: Pricing, grid: &Grid, age_steps: u32, rules: &PricingRules) -> u64 {
    let [shortest, longest] = rules.period_steps;
    match pricing {
        Pricing::Off | Pricing::Classic => rules.classic_period_ticks,
        Pricing::Averaged => {
            let (by_side, by_area) =
                (side(grid) / rules.side_per_period_step, side(grid).pow(2) / rules.area_per_period_step);
            let longest = if age_steps < rules.forming_steps { rules.prompt_steps } else { longest };
            by_side.max(by_area).clamp(shortest, longest).into()
        }
    }
}

fn side(grid: &Grid) -> u32 {
    grid.bounds.high().x.max(grid.bounds.high().y) as u32 + 1
}

/// The kernel's weights for an averaged update, when traffic has been averaged for `age_steps`.
pub(super) fn weights(grid: &Grid, age_steps: u32, period: u32, rules: &PricingRules) -> Weights {
    /// The kernel's weights have 16 bits after the point.
    const ONE: u32 = 1 << 16;
    let ([numerator, denominator], [shortest, longest]) = (rules.memory_per_side, rules.memory_steps);
    let full_memory = (side(grid) * numerator / denominator).clamp(shortest, longest);
    let memory = age_steps.saturating_add(full_memory / rules.first_memory_divisor).min(full_memory);
    let (keep, gain) = (((memory - period) * ONE / memory) as u16, (rules.full_average / memory) as u16);

    // A full average is a quarter of the kernel's range, and its density all of it.
    let tariff = |[opposing, crossing, following, stalled, crowding]: [u32; 5]| {
        let weight = |price: u32| (price * ONE / rules.full_average) as u16;
        Tariff::new([weight(opposing), weight(crossing), weight(following), weight(stalled), crowding as u16])
    };
    let ([narrow, medium, wide], contraflow) = match &rules.passages {
        Some(rules) => (rules.prices.map(tariff), rules.contraflow_price),
        None => ([tariff(v1::repricing::prices_by_side(side(grid), rules)); 3], 0),
    };
    Weights { keep, gain, wide, medium, narrow, contraflow, floor: rules.price_allowance, cap: rules.price_cap }
}
