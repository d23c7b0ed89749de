//! When ticks are due, and how far agents have come between two.

use std::time::Duration;

const TICKS_PER_SECOND: [u32; 10] = [1, 2, 4, 8, 15, 30, 60, 120, 250, 1000];
const SETTLING_TIME: Duration = Duration::from_millis(150);

#[derive(Debug)]
pub struct TickPacer {
    pub is_paused: bool,
    /// An index into [`TICKS_PER_SECOND`].
    rate_index: usize,
    /// The time since the last tick, in ticks.
    elapsed: f32,
    settled: f32,
}

impl TickPacer {
    /// A larger world runs faster, since a step is a smaller part of it.
    pub fn new(world_side: u32, is_paused: bool) -> TickPacer {
        let rate_index = TICKS_PER_SECOND.partition_point(|&rate| rate < (world_side / 8).clamp(4, 30));
        TickPacer { is_paused, rate_index, elapsed: 1.0, settled: 1.0 }
    }

    pub fn ticks_per_second(&self) -> u32 {
        TICKS_PER_SECOND[self.rate_index]
    }

    pub fn shift(&mut self, notches: isize) {
        self.rate_index = self.rate_index.saturating_add_signed(notches).min(TICKS_PER_SECOND.len() - 1);
    }

    /// Lets time pass, and returns how many ticks have come due. Those that the caller has no time for are not owed.
    pub fn pass(&mut self, time: Duration) -> u32 {
        self.elapsed += time.as_secs_f32() * self.ticks_per_second() as f32;
        let settling = time.div_duration_f32(SETTLING_TIME);
        self.settled = (self.settled + if self.is_paused { settling } else { -settling }).clamp(0.0, 1.0);
        if self.is_paused {
            self.elapsed = self.elapsed.min(1.0);
            return 0;
        }
        let due = self.elapsed as u32;
        self.elapsed = self.elapsed.fract();
        due
    }

    /// Pauses, and shows a tick that has just been run from its beginning.
    pub fn show_one_tick(&mut self) {
        (self.is_paused, self.elapsed, self.settled) = (true, 0.0, 0.0);
    }

    /// The fraction of the time to the next tick that has passed.
    pub fn alpha(&self) -> f32 {
        self.elapsed
    }

    /// From 0 to 1, how far agents are drawn from their poses towards the tiles that they hold. Poses may overlap
    /// between steps, and a paused picture should show who stands where.
    pub fn settled(&self) -> f32 {
        self.settled
    }

    pub fn is_still(&self) -> bool {
        self.is_paused && self.settled >= 1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_does_not_depend_on_the_frames() {
        for frame_ms in [1, 16, 250] {
            let mut pace = TickPacer::new(1024, false);
            let ticks: u32 = (0..4000 / frame_ms).map(|_| pace.pass(Duration::from_millis(frame_ms))).sum();
            assert!(ticks.abs_diff(4 * 30) <= 1, "{ticks}");
        }
    }

    #[test]
    fn a_pause_lets_the_step_end_and_owes_nothing() {
        let mut pace = TickPacer::new(1, false);
        pace.show_one_tick();
        assert_eq!((pace.pass(Duration::from_millis(125)), pace.alpha(), pace.is_still()), (0, 0.5, false));
        assert_eq!((pace.pass(Duration::from_secs(60)), pace.alpha(), pace.is_still()), (0, 1.0, true));
        assert_eq!(pace.settled(), 1.0);
        pace.is_paused = false;
        assert_eq!((pace.pass(Duration::ZERO), pace.alpha()), (1, 0.0));
    }

    #[test]
    fn the_rates_have_ends() {
        let mut pace = TickPacer::new(64, false);
        let rates = [0, 1, 99, -99].map(|notches| {
            pace.shift(notches);
            pace.ticks_per_second()
        });
        assert_eq!(rates, [8, 15, 1000, 1]);
    }
}
