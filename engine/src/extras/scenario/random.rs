//! Random numbers that are a pure function of a seed, a subject and a tick.

pub(super) use throng_primitives::random::Rng;

/// What numbers are drawn for. Each purpose has a stream of its own, which its number chooses.
#[derive(Clone, Copy, Debug)]
pub(super) enum Purpose {
    City = 0,
    Start = 1,
    Square = 2,
    Goal = 3,
}

/// The stream for one decision. It lives no longer than that, so no run has to save it.
pub(super) fn stream(seed: u64, purpose: Purpose, subject: u32, tick: u64) -> Rng {
    Rng::new(seed).keyed((purpose as u64) << 32 | u64::from(subject)).keyed(tick)
}
