//! Where a replay's ticks lie on the strip at the bottom of the window.

use std::ops::RangeInclusive;

use throng::glam::Vec2;

use super::Density;

const HEIGHT: f32 = 30.0;
/// Room for a tick's number at each end.
const MARGIN: f32 = 90.0;

#[derive(Clone, Debug)]
pub struct TimelineStrip {
    pub ticks: RangeInclusive<u64>,
    /// The corners of the strip, in pixels.
    pub strip: [Vec2; 2],
    margin: f32,
}

impl TimelineStrip {
    pub fn new(ticks: RangeInclusive<u64>, viewport: Vec2, density: Density) -> TimelineStrip {
        let scale = f32::from(density as u8);
        let strip = [Vec2::new(0.0, viewport.y - HEIGHT * scale), viewport];
        TimelineStrip { ticks, strip, margin: (MARGIN * scale).min(viewport.x / 4.0) }
    }

    pub fn covers(&self, point: Vec2) -> bool {
        point.y >= self.strip[0].y
    }

    pub fn point(&self, tick: u64) -> Vec2 {
        let share = (tick - self.ticks.start()) as f32 / self.span().max(1) as f32;
        Vec2::new(self.margin + share * self.length(), self.strip[0].midpoint(self.strip[1]).y)
    }

    pub fn tick(&self, point: Vec2) -> u64 {
        let share = f64::from((point.x - self.margin) / self.length()).clamp(0.0, 1.0);
        self.ticks.start() + (share * self.span() as f64).round() as u64
    }

    fn span(&self) -> u64 {
        self.ticks.end() - self.ticks.start()
    }

    fn length(&self) -> f32 {
        self.strip[1].x - 2.0 * self.margin
    }
}
