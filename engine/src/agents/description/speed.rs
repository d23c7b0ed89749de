//! Speed and time in fixed point. The rounding here decides results.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::base::direction::{Dir, Heading};

/// One tick, or one tile a tick.
const ONE: u32 = 1 << 16;

/// √2, rounded up so that a diagonal is never too quick.
const DIAGONAL: u64 = 92_682;

/// How fast an agent walks on ground of cost 1: from 1/65,535 of a tile a tick to a whole one, which is the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Speed(pub(crate) Pace);

impl Speed {
    /// One tile a tick.
    pub const FULL: Speed = Speed(Pace(ONE));

    /// `tiles` in every `ticks`. A walk of 3 tiles a second at 60 ticks a second is `ratio(3, 60)`.
    ///
    /// # Errors
    /// If that is out of range.
    pub fn ratio(tiles: u32, ticks: u32) -> Result<Speed, Error> {
        let pace = (u64::from(ticks) * u64::from(ONE))
            .checked_next_multiple_of(tiles.into())
            .map_or(0, |n| n / u64::from(tiles));
        Speed(Pace(u32::try_from(pace).unwrap_or(0))).checked()
    }

    /// The same from a fraction. The conversion gives one result on every machine.
    ///
    /// # Errors
    /// If that is out of range.
    pub fn from_tiles_per_tick(speed: f64) -> Result<Speed, Error> {
        let pace = (f64::from(ONE) / speed).ceil();
        Speed(Pace(if speed <= 1.0 && pace <= f64::from(u32::MAX) { pace as u32 } else { 0 })).checked()
    }

    /// The speed as a fraction, for display.
    pub fn tiles_per_tick(self) -> f64 {
        f64::from(ONE) / f64::from(self.0.0)
    }

    pub(crate) fn checked(self) -> Result<Speed, Error> {
        Error::unless(self.0.0 >= ONE, "a speed", "from 1/65535 to 1 tile a tick").map(|()| self)
    }
}

impl Default for Speed {
    fn default() -> Speed {
        Speed::FULL
    }
}

/// The time of a straight step on ground of cost 1, in 65,536ths of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Pace(pub u32);

impl Pace {
    /// The time of a step on ground of cost `slowness`, rounded up.
    #[inline(always)]
    pub fn of_step(self, slowness: u8, is_diagonal: bool) -> u64 {
        let straight = u64::from(self.0) * u64::from(slowness);
        let factor = if is_diagonal { DIAGONAL } else { ONE.into() };
        (straight * factor + u64::from(ONE - 1)) / u64::from(ONE)
    }
}

/// A moment, in 65,536ths of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(pub u64);

impl Time {
    #[inline]
    pub const fn of_tick(tick: u64) -> Time {
        Time(tick * ONE as u64)
    }

    /// The tick in which this moment lies.
    #[inline]
    pub const fn tick(self) -> u64 {
        self.0 / ONE as u64
    }

    /// The ticks since `earlier`, for drawing.
    #[inline]
    pub fn ticks_since(self, earlier: Time) -> f32 {
        self.0.wrapping_sub(earlier.0).cast_signed() as f32 / ONE as f32
    }

    /// The ticks since the tick with these low bits, for drawing. Vector loops cannot convert from 64 bits.
    #[inline(always)]
    pub fn ticks_since_low(self, tick: u32) -> f32 {
        (self.tick() as u32).wrapping_sub(tick).cast_signed() as f32 + f32::from(self.0 as u16) / ONE as f32
    }

    /// How long after `now` this is, or else 0. The result must fit. A step that begins then carries it along.
    #[inline(always)]
    pub fn lag_behind(self, now: Time) -> u32 {
        self.0.wrapping_sub(now.0).cast_signed().max(0) as u32
    }
}

/// What was left of an agent's previous step when it took its last one, so that it is drawn at an even speed.
///
/// A step is taken in a whole tick, but is shown only from the moment at which the one before it ends. Snapshots store
/// these bits:
///
/// ```text
///  15                             8 7                    0
/// | time left, in 128ths of a tick | that step's heading |
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Handover(pub u16);

impl Handover {
    pub const NONE: Handover = Handover(Heading::LINK.0 as u16);

    /// The [lag](Time::lag_behind) must be less than two ticks.
    #[inline(always)]
    pub fn new(heading: Heading, lag: u32) -> Handover {
        Handover(((lag / (ONE / 128)) as u16) << 8 | u16::from(heading.0))
    }

    #[inline]
    pub fn heading(self) -> Option<Dir> {
        Heading(self.0 as u8).dir()
    }

    #[inline]
    pub fn ticks_left(self) -> f32 {
        f32::from(self.0 >> 8) / 128.0
    }
}
