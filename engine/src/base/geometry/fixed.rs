//! The number type of positions and lengths.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

/// A length or a coordinate, in steps of 1/65,536. In a [`Simulation`](crate::Simulation) the unit is a tile.
///
/// The step is the same everywhere in the range, which is ±2⁴⁰. Conversions and arithmetic saturate at its ends.
/// Division by zero panics.
///
/// ```
/// # use throng::spatial::Fixed;
/// let far = Fixed::from(1_000_000_000);
/// assert_eq!(far + Fixed::STEP - far, Fixed::STEP);
/// assert_eq!(Fixed::from(3) / 4, Fixed::from_f64(0.75));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Raw")]
pub struct Fixed(pub(crate) i64);

#[derive(Deserialize)]
#[serde(rename = "Fixed")]
struct Raw(i64);

impl Fixed {
    /// How many of the [bits](Self::to_bits) are the fraction.
    pub const FRACTION_BITS: u32 = 16;
    /// Nothing.
    pub const ZERO: Fixed = Fixed(0);
    /// The least value above zero.
    pub const STEP: Fixed = Fixed(1);
    /// Half a unit.
    pub const HALF: Fixed = Fixed(Fixed::ONE.0 / 2);
    /// One unit.
    pub const ONE: Fixed = Fixed(1 << Fixed::FRACTION_BITS);
    /// The greatest value.
    pub const MAX: Fixed = Fixed(1 << 56);

    /// So many [steps](Self::STEP).
    #[inline]
    pub const fn from_bits(bits: i64) -> Fixed {
        let limit = Fixed::MAX.0;
        Fixed(if bits.unsigned_abs() <= limit as u64 { bits } else { bits.signum() * limit })
    }

    /// The number of [steps](Self::STEP).
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0
    }

    /// The nearest value, and zero for NaN. Peers stay in step only if they convert the same float.
    pub fn from_f64(units: f64) -> Fixed {
        Fixed::from_bits((units * Fixed::ONE.0 as f64).round() as i64)
    }

    /// The value, for drawing.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Fixed::ONE.0 as f64
    }

    /// The nearest whole number. A half rounds up.
    pub const fn round(self) -> i64 {
        (self.0 + Fixed::HALF.0) >> Fixed::FRACTION_BITS
    }

    pub(super) fn saturating(bits: i128) -> Fixed {
        Fixed(bits.clamp((-Fixed::MAX.0).into(), Fixed::MAX.0.into()) as i64)
    }
}

impl From<Raw> for Fixed {
    fn from(Raw(bits): Raw) -> Fixed {
        Fixed::from_bits(bits)
    }
}

impl From<i32> for Fixed {
    #[inline]
    fn from(units: i32) -> Fixed {
        Fixed(i64::from(units) << Fixed::FRACTION_BITS)
    }
}

impl Add for Fixed {
    type Output = Fixed;

    #[inline]
    fn add(self, other: Fixed) -> Fixed {
        Fixed::from_bits(self.0 + other.0)
    }
}

impl Sub for Fixed {
    type Output = Fixed;

    #[inline]
    fn sub(self, other: Fixed) -> Fixed {
        Fixed::from_bits(self.0 - other.0)
    }
}

impl Neg for Fixed {
    type Output = Fixed;

    #[inline]
    fn neg(self) -> Fixed {
        Fixed(-self.0)
    }
}

/// Rounds towards zero.
impl<T: Into<Fixed>> Mul<T> for Fixed {
    type Output = Fixed;

    #[inline]
    fn mul(self, other: T) -> Fixed {
        Fixed::saturating(i128::from(self.0) * i128::from(other.into().0) / i128::from(Fixed::ONE.0))
    }
}

/// Rounds towards zero. Like an integer's, it panics if the divisor is zero.
impl<T: Into<Fixed>> Div<T> for Fixed {
    type Output = Fixed;

    #[inline]
    fn div(self, other: T) -> Fixed {
        Fixed::saturating(i128::from(self.0) * i128::from(Fixed::ONE.0) / i128::from(other.into().0))
    }
}

impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.to_f64(), f)
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
