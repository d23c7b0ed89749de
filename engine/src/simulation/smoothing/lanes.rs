//! Floats by column, and arithmetic without branches, so that plain code for one agent compiles to vector loops.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::marker::PhantomData;

use bytemuck::Pod;
use glam::Vec2;

use crate::base::simd::{LANES, select};

/// A `T` for each lane of a cluster, stored as a column for each of its `N` floats.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct Columns<T, const N: usize>([[f32; LANES]; N], PhantomData<T>);

impl<T: Pod, const N: usize> Columns<T, N> {
    pub const ZERO: Self = Columns([[0.0; LANES]; N], PhantomData);

    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        let mut floats = [0.0; N];
        for (float, column) in floats.iter_mut().zip(&self.0) {
            *float = column[lane];
        }
        bytemuck::cast(floats)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T) {
        for (float, column) in bytemuck::cast::<T, [f32; N]>(value).iter().zip(&mut self.0) {
            column[lane] = *float;
        }
    }

    /// `yes` or `no`, a float at a time: the compiler does not vectorise a choice between whole structs.
    #[inline(always)]
    pub fn choose(condition: bool, yes: T, no: T) -> T {
        let mut floats: [f32; N] = bytemuck::cast(no);
        for (float, yes) in floats.iter_mut().zip(&bytemuck::cast::<T, [f32; N]>(yes)) {
            *float = select(condition, *yes, *float);
        }
        bytemuck::cast(floats)
    }
}

/// Keeps a division by a length of zero finite.
pub(super) const TINY: f32 = 1e-12;

/// `f32::min` without its care for NaN, which costs two more instructions.
#[inline(always)]
pub(super) fn min(a: f32, b: f32) -> f32 {
    select(a < b, a, b)
}

#[inline(always)]
pub(super) fn max(a: f32, b: f32) -> f32 {
    select(a > b, a, b)
}

#[inline(always)]
pub(super) fn clamp(value: f32, low: f32, high: f32) -> f32 {
    min(max(value, low), high)
}

#[inline(always)]
pub(super) fn choose(condition: bool, yes: Vec2, no: Vec2) -> Vec2 {
    Vec2::new(select(condition, yes.x, no.x), select(condition, yes.y, no.y))
}

/// The vector, shortened to `limit` if it is longer.
#[inline(always)]
pub(super) fn shortened(vector: Vec2, limit: f32) -> Vec2 {
    vector * min(limit / max(vector.length(), TINY), 1.0)
}

/// The same direction as an angle of up to three half turns, from −π to π.
#[inline(always)]
pub(super) fn wrapped(angle: f32) -> f32 {
    angle - select(angle > PI, TAU, 0.0) + select(angle <= -PI, TAU, 0.0)
}

/// `atan2` to within 0.00002 radians, and exact along the axes. The standard one is a call, which no vector loop makes.
#[inline(always)]
pub(super) fn angle_of(Vec2 { x, y }: Vec2) -> f32 {
    let ratio = min(x.abs(), y.abs()) / max(max(x.abs(), y.abs()), TINY);
    let square = ratio * ratio;
    // Abramowitz and Stegun's polynomial for the first octant.
    let terms = -0.330_299_5 + square * (0.180_141 + square * (-0.085_133 + square * 0.020_835_1));
    let octant = ratio * (0.999_866 + square * terms);
    let quadrant = select(y.abs() > x.abs(), FRAC_PI_2 - octant, octant);
    let half = select(x < 0.0, PI - quadrant, quadrant);
    select(y < 0.0, -half, half)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_angle_is_that_of_atan2() {
        for vector in (0..3600).map(|tenths| Vec2::from_angle((tenths as f32 / 10.0).to_radians()) * 7.0) {
            assert!(wrapped(angle_of(vector) - vector.to_angle()).abs() < 2e-5, "{vector}");
        }
        assert_eq!([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(angle_of), [0.0, FRAC_PI_2, PI, -FRAC_PI_2]);
    }
}
