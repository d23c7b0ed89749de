//! The integers that the exact solver counts in, and its two vectorised loops.

use std::ops::{Add, Sub};

use multiversion::multiversion;

/// A signed integer with room for every sum in a search.
///
/// If no cost or penalty exceeds `LIMIT`, nor does any price or settled distance, and a row's offset is within
/// `LIMIT` of zero. So an offset plus a cost plus a toll stays above `LIMIT` if either is `BARRED`, and does not
/// overflow if both are.
pub(super) trait SolverCost: Copy + Default + Ord + Add<Output = Self> + Sub<Output = Self> {
    const ZERO: Self;
    const ONE: Self;
    const LIMIT: i128;
    /// Stands for infinity.
    const BARRED: Self;

    /// Converts a value that is at most `LIMIT`.
    fn narrow(value: i128) -> Self;
}

macro_rules! cost {
    ($($integer:ty),*) => {$(
        impl SolverCost for $integer {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const LIMIT: i128 = (Self::MAX / 8) as i128;
            const BARRED: Self = Self::MAX / 8 * 3;

            #[inline]
            fn narrow(value: i128) -> Self {
                debug_assert!((0..=Self::LIMIT).contains(&value));
                value as Self
            }
        }
    )*};
}

cost!(i32, i64, i128);

/// Lowers each distance to `offset + cost + toll` where that is less, and returns the least distance.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2", "x86_64+sse4.2"))]
pub(super) fn relax<C: SolverCost>(distances: &mut [C], offset: C, costs: &[C], tolls: &[C]) -> C {
    let mut least = C::BARRED;
    for ((distance, &cost), &toll) in distances.iter_mut().zip(costs).zip(tolls) {
        *distance = (offset + cost + toll).min(*distance);
        least = least.min(*distance);
    }
    least
}

/// The first place that holds `wanted`.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2", "x86_64+sse4.2"))]
pub(super) fn position<C: SolverCost>(distances: &[C], wanted: C) -> Option<usize> {
    // A loop that may stop at any element is not vectorised, so skip whole blocks first.
    const BLOCK: usize = 32;
    let mut start = 0;
    for block in distances.as_chunks::<BLOCK>().0 {
        if block.iter().fold(false, |found, &distance| found | (distance == wanted)) {
            break;
        }
        start += BLOCK;
    }
    distances[start..].iter().position(|&distance| distance == wanted).map(|within| start + within)
}
