//! Costs and ratios, in thousandths.

use std::fmt;

pub(super) const THOUSAND: u32 = 1000;

/// An amount of work, exact to a thousandth. Its unit is the game's to choose; arithmetic on it saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost(u64);

impl Cost {
    /// A whole number of units.
    pub const fn new(units: u32) -> Self {
        Self(units as u64 * THOUSAND as u64)
    }

    /// So many thousandths of a unit.
    pub const fn from_thousandths(thousandths: u64) -> Self {
        Self(thousandths)
    }

    /// The cost in thousandths of a unit.
    pub const fn thousandths(self) -> u64 {
        self.0
    }

    pub(super) fn from_load(load: Load) -> Self {
        Self(u64::try_from(load).unwrap_or(u64::MAX))
    }

    pub(super) fn load(self) -> Load {
        self.0.into()
    }
}

/// A sum of costs in thousandths, wide enough never to overflow.
pub(super) type Load = u128;

/// A share or a multiplier, exact to a thousandth. It may exceed one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ratio(u32);

impl Ratio {
    /// Nothing.
    pub const ZERO: Self = Self(0);
    /// The whole.
    pub const ONE: Self = Self(THOUSAND);

    /// So many hundredths.
    pub const fn percent(percent: u16) -> Self {
        Self(percent as u32 * 10)
    }

    /// So many thousandths.
    pub const fn from_thousandths(thousandths: u32) -> Self {
        Self(thousandths)
    }

    /// The ratio in thousandths.
    pub const fn thousandths(self) -> u32 {
        self.0
    }

    /// This share of `load`, rounded down.
    pub(super) fn of(self, load: Load) -> Load {
        load.saturating_mul(self.0.into()) / Load::from(THOUSAND)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&decimal(self.0))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&decimal(self.0.into()))
    }
}

fn decimal(thousandths: u64) -> String {
    let digits = format!("{}.{:03}", thousandths / u64::from(THOUSAND), thousandths % u64::from(THOUSAND));
    digits.trim_end_matches('0').trim_end_matches('.').to_owned()
}
