//! A driver that fails under wgpu changes no result and harms no game.
//!
//! Each test has a process of its own, so these are also the tests of what a whole process shares.

#![cfg(all(feature = "gpu", target_os = "linux"))]

mod driver;
mod games;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use driver::{Driver, Mishap};
use games::{Game, city, end, maze, maze_on, play_maze};
use throng::gpu::{Fault, SubmissionPause};
use throng::{Agent, Backend, Goal, Rect, Simulation, wgpu};
use throng_tests::gpu::games_device;

/// Plays `game` with the mishap at every `stride`th of its occasions, and returns how many of those were faults.
fn play_with_each(driver: &Driver, mishap: Mishap, stride: usize, game: Game) -> usize {
    let (expected, _) = game(Backend::Cpu);
    // It keeps the shared device open, and must not notice the others' faults.
    let mut bystander = maze_on(Backend::Gpu);
    let (mut plays, mut fault_count) = (0, 0);
    for occasion in (1..).step_by(stride) {
        driver.arm(mishap, occasion);
        let (outcome, faults) = game(Backend::Gpu);
        assert!(outcome == expected, "{mishap:?} {occasion} changed the result");
        if !driver.has_struck() {
            assert_eq!(faults, []);
            break;
        }
        assert!(matches!(faults[..], [] | [Fault::Aborted]), "{mishap:?} {occasion}: {faults:?}");
        (plays, fault_count) = (plays + 1, fault_count + faults.len());
    }
    driver.arm(Mishap::None, 0);
    println!("{mishap:?}: {plays} plays, {fault_count} faults");
    let hashes = play_maze(&mut bystander, |_| {});
    assert!(end(&mut bystander, hashes) == maze(Backend::Cpu));
    let done = bystander.gpu_dispatches();
    assert!(done.congestion > 0 && done.labels > 0 && done.sort > 0 && done.distance > 0, "{done:?}");
    fault_count
}

fn maze_on_lent_device() -> (Simulation, wgpu::Device) {
    let (mut sim, (device, queue)) = (maze_on(Backend::Cpu), games_device(wgpu::Limits::default()));
    sim.set_gpu_device(device.clone(), queue).unwrap();
    sim.set_backend(Backend::Gpu).unwrap();
    (sim, device)
}

#[test]
fn no_dropped_submission_changes_a_result() {
    let Some(driver) = Driver::in_own_process() else { return };
    for game in [city, maze] {
        assert!(play_with_each(&driver, Mishap::DropSubmission, 1, game) >= 10);
    }
}

#[test]
fn command_buffers_that_are_cut_short_change_no_result() {
    let Some(driver) = Driver::in_own_process() else { return };
    assert!(play_with_each(&driver, Mishap::CutCommandBuffer, 13, maze) >= 20);
}

#[test]
#[ignore = "it plays a game for each command"]
fn no_command_at_which_a_buffer_is_cut_short_changes_a_result() {
    let Some(driver) = Driver::in_own_process() else { return };
    assert!(play_with_each(&driver, Mishap::CutCommandBuffer, 1, maze) >= 350);
}

#[test]
fn a_dropped_self_test_is_a_fault_and_no_error() {
    let Some(driver) = Driver::in_own_process() else { return };
    driver.arm(Mishap::DropSubmission, 1);
    assert!(maze(Backend::Gpu) == (maze(Backend::Cpu).0, vec![Fault::Aborted]));
}

#[test]
fn a_queue_that_fails_as_it_is_closed_does_not_panic() {
    let Some(driver) = Driver::in_own_process() else { return };
    for sim in [maze_on(Backend::Gpu), maze_on_lent_device().0] {
        driver.arm(Mishap::FailIdleWait, 1);
        drop(sim);
        assert!(driver.has_struck());
    }
}

#[test]
fn a_lent_device_that_is_lost_panics_only_if_the_games_callback_does() {
    let Some(driver) = Driver::in_own_process() else { return };
    // The first to ask how far the GPU has come is a submission, and the second a poll.
    let losses = [(Mishap::LoseDevice, 1), (Mishap::LoseDevice, 2), (Mishap::FailSubmit, 1)];
    for ((mishap, occasion), game_panics) in losses.into_iter().flat_map(|loss| [(loss, false), (loss, true)]) {
        let (mut sim, device) = maze_on_lent_device();
        device.set_device_lost_callback(move |_, _| assert!(!game_panics, "the game's own"));
        driver.arm(mishap, occasion);
        match catch_unwind(AssertUnwindSafe(|| play_maze(&mut sim, |_| {}))) {
            Ok(hashes) => {
                assert!(!game_panics && end(&mut sim, hashes) == (maze(Backend::Cpu).0, vec![Fault::DeviceLost]))
            }
            Err(panic) => assert!(game_panics && panic.downcast_ref() == Some(&"the game's own")),
        }
    }
}

#[test]
fn a_program_can_exit_while_its_device_is_being_prepared() {
    let Some(driver) = Driver::in_own_process() else { return };
    // At first it only disguises the adapter, since wgpu builds pipelines of its own with a device.
    driver.arm(Mishap::CompileSlowly, 2);
    let (device, queue) = games_device(wgpu::Limits::default());
    driver.arm(Mishap::CompileSlowly, 1);
    let mut sim = Simulation::builder(256, 256).gpu_device(device, queue).build().unwrap();
    assert!(!driver.has_struck(), "a pipeline was built before any call");
    for corner in [0, 100, 200] {
        let goal = sim.add_goal(Goal::rect(Rect::new((corner, 250), (corner + 5, 255)))).unwrap();
        sim.spawn_all(vec![Agent::near((250 - corner, 5)).order(goal); 200]).unwrap();
    }
    while !driver.has_struck() {
        assert!(sim.tick() < 5000, "no call was worth a GPU");
        sim.step();
        std::thread::sleep(Duration::from_millis(5));
    }
    std::process::exit(0);
}

#[test]
fn nothing_is_submitted_during_a_pause_and_nobody_waits_for_its_end() {
    let Some(driver) = Driver::in_own_process() else { return };
    let (expected, _) = maze(Backend::Cpu);
    // The first also spans the self-test.
    for paused_ticks in [-1..3, 4..5, 6..17] {
        let pause = || {
            driver.arm(Mishap::DropSubmission, 1);
            Some(SubmissionPause::begin())
        };
        let mut held = paused_ticks.contains(&-1).then(pause).flatten();
        let (mut sim, device) = maze_on_lent_device();
        let hashes = play_maze(&mut sim, |tick| {
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            if tick == paused_ticks.start {
                held = pause();
            } else if tick == paused_ticks.end {
                assert!(!driver.has_struck(), "there was a submission in {paused_ticks:?}");
                driver.arm(Mishap::None, 0);
                held = None;
            }
        });
        assert!(end(&mut sim, hashes) == (expected.clone(), vec![]));
        assert!(sim.gpu_dispatches().congestion > 0);
    }
}

#[test]
fn the_end_of_the_last_pause_submits_what_was_held_back() {
    let Some(_) = Driver::in_own_process() else { return };
    let (sim, _) = maze_on_lent_device();
    let [first, second] = [(); 2].map(|()| SubmissionPause::begin());
    assert!(sim.gpu_prices().is_some());
    drop(first);
    assert_eq!(sim.gpu_transfers().submissions, 0);
    drop(second);
    assert_eq!(sim.gpu_transfers().submissions, 1);
}
