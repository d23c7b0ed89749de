//! A value that arrives from another thread.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use throng_jobs::{PendingError, promise};

use crate::PATIENCE;

#[test]
fn a_value_is_taken_once() {
    let (promise, pending) = promise();
    assert_eq!(pending.try_take(), Err(PendingError::NotYet));
    promise.fulfil(7);
    assert_eq!(pending.try_take(), Ok(7));
    assert_eq!(pending.try_take(), Err(PendingError::Abandoned));
}

#[test]
fn a_value_can_still_arrive_after_a_timeout() {
    let (promise, pending) = promise();
    assert_eq!(pending.wait(Duration::ZERO), Err(PendingError::TimedOut));
    thread::spawn(|| promise.fulfil(7));
    assert_eq!(pending.wait(PATIENCE), Ok(7));
}

#[test]
fn dropping_the_promise_wakes_the_taker() {
    let (promise, pending) = promise::<u32>();
    thread::spawn(|| drop(promise));
    assert_eq!(pending.wait(PATIENCE), Err(PendingError::Abandoned));
}

#[test]
fn a_value_that_nobody_awaits_is_dropped() {
    let ((promise, pending), value) = (promise(), Arc::new(7));
    drop(pending);
    promise.fulfil(Arc::clone(&value));
    assert_eq!(Arc::strong_count(&value), 1);
}
