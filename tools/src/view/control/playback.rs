//! A replay that can be scrubbed.
//!
//! A seek goes a jump or a tick at a time, so that the window can answer during a long one. Key frames are far apart,
//! so some of the ticks that were seen are kept in memory too.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use throng::{Replay, ReplayError, Snapshot};

const CHECKPOINT_TICKS: u64 = 100;
const MOST_CHECKPOINTS: usize = 10;

pub struct Playback {
    pub replay: Replay,
    /// Whether any tick has come out otherwise than it was recorded.
    pub has_differed: bool,
    /// The tick that is being sought.
    target: Option<u64>,
    checkpoints: BTreeMap<u64, Snapshot>,
}

impl Playback {
    pub fn new(replay: Replay) -> Playback {
        Playback { replay, has_differed: false, target: None, checkpoints: BTreeMap::new() }
    }

    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.replay.first_tick()..=self.replay.last_tick()
    }

    /// The tick that is shown, or is about to be.
    pub fn position(&self) -> u64 {
        self.target.unwrap_or(self.tick())
    }

    pub fn is_at_end(&self) -> bool {
        self.position() == self.replay.last_tick()
    }

    pub fn is_seeking(&self) -> bool {
        self.target.is_some()
    }

    /// Sets out for a tick, or for the end that is nearest to it.
    pub fn seek(&mut self, tick: u64) {
        let tick = tick.clamp(self.replay.first_tick(), self.replay.last_tick());
        self.target = (tick != self.tick()).then_some(tick);
    }

    /// Gets nearer to the tick that is sought, by a jump or by one tick. An error ends the seek.
    pub fn seek_further(&mut self) -> Result<()> {
        let Some(target) = self.target.take() else { return Ok(()) };
        let key_frame = self.replay.key_frames().take_while(|&tick| tick <= target).last();
        let checkpoint = self.checkpoints.range(..=target).next_back().filter(|&(&tick, _)| Some(tick) >= key_frame);
        let start = checkpoint.map(|(&tick, _)| tick).or(key_frame).expect("the first tick is a key frame");
        match checkpoint {
            _ if (start..target).contains(&self.tick()) => self.play()?,
            Some((_, snapshot)) => self.replay.restore(snapshot)?,
            None => self.replay.seek(start)?,
        }
        self.seek(target);
        Ok(())
    }

    pub fn step(&mut self) -> Result<()> {
        if self.is_at_end() {
            bail!("this is the end of the replay");
        }
        if self.is_seeking() {
            self.seek(self.position() + 1);
            return Ok(());
        }
        self.play()
    }

    fn play(&mut self) -> Result<()> {
        let next = self.tick() + 1;
        // After an error a replay takes no step, and only a seek gets it going again.
        let played = self.replay.step().and_then(|has_run| if has_run { Ok(()) } else { self.replay.seek(next) });
        self.has_differed |= played.as_ref().is_err_and(|error| !matches!(error, ReplayError::Unreadable(_)));
        played?;
        if next.is_multiple_of(CHECKPOINT_TICKS) {
            self.checkpoints.entry(next).or_insert_with(|| self.replay.simulation().snapshot());
        }
        if self.checkpoints.len() > MOST_CHECKPOINTS {
            let farthest = self.checkpoints.keys().copied().max_by_key(|tick| tick.abs_diff(next));
            self.checkpoints.retain(|&tick, _| Some(tick) != farthest);
        }
        Ok(())
    }

    fn tick(&self) -> u64 {
        self.replay.simulation().tick()
    }
}
