//! The GPU can come, go and fail at any tick, and changes nothing.

use throng::gpu::{BackendError, Fault, FaultKind};
use throng::{Backend, Error, Pricing, Simulation, wgpu};
use throng_tests::gpu::{games_device, has_gpu};

use crate::chaos::Chaos;
use crate::determinism::{Tick, assert_same, replay};
use crate::dice::for_seeds;

impl Chaos<'_> {
    fn on_gpu(&self) -> Option<Simulation> {
        has_gpu().then(|| self.setting.builder().backend(Backend::Gpu).build().unwrap())
    }

    fn on_cpu(&self) -> Simulation {
        self.setting.builder().backend(Backend::Cpu).build().unwrap()
    }

    /// Plays the game so that both policies have their turn, whatever it chose.
    fn play_on(&self, sim: &mut Simulation, mut meddle: impl FnMut(&mut Simulation)) -> Vec<Tick> {
        replay(sim, &self.stage.script, self.stage.tick(), |sim| {
            sim.set_pricing(if sim.tick() < 40 { Pricing::Averaged } else { Pricing::Classic });
            meddle(sim);
        })
    }
}

#[test]
fn the_backend_changes_nothing_even_when_it_is_switched() {
    for_seeds(1, |dice| {
        let mut game = Chaos::large(dice);
        // Without memory, hardly a field is large enough for the kernel.
        game.setting.route_memory = 1 << 27;
        let Some(mut on_gpu) = game.on_gpu() else { return };
        let mut switched = game.on_cpu();
        let on_cpu = game.play_on(&mut game.on_cpu(), |_| {});
        assert_same(&on_cpu, &game.play_on(&mut on_gpu, |_| {}));
        // The period is odd, so that work is requested on one backend and published on the other.
        let switch = |sim: &mut Simulation| {
            if sim.tick().is_multiple_of(9) {
                sim.set_backend(if sim.backend() == Backend::Cpu { Backend::Gpu } else { Backend::Cpu }).unwrap();
            }
        };
        assert_same(&on_cpu, &game.play_on(&mut switched, switch));
        let done = on_gpu.gpu_dispatches();
        assert!(done.congestion > 0 && done.labels > 0 && done.sort > 0 && done.distance > 0, "{done:?}");
        assert!(switched.gpu_dispatches().labels > 0);
        assert_eq!((on_gpu.take_gpu_fault(), switched.take_gpu_fault()), (None, None));
    });
}

#[test]
fn each_kind_of_fault_changes_nothing_and_is_reported_once() {
    for_seeds(1, |dice| {
        let game = Chaos::large(dice);
        let Some(mut sim) = game.on_gpu() else { return };
        let faults: Vec<_> = (5..).step_by(7).zip(FaultKind::ALL.iter().copied()).collect();
        let mut reports = Vec::new();
        let ticks = game.play_on(&mut sim, |sim| {
            for &(tick, kind) in &faults {
                if sim.tick() == tick {
                    assert!(sim.inject_gpu_fault(kind));
                } else if sim.tick() == tick + 2 {
                    assert_eq!(sim.backend(), Backend::Cpu);
                    sim.set_backend(Backend::Gpu).unwrap();
                }
            }
            reports.extend(sim.take_gpu_fault().map(|fault| (sim.tick(), fault.kind())));
        });
        assert_same(&game.play_on(&mut game.on_cpu(), |_| {}), &ticks);
        assert_eq!(reports, faults);
    });
}

#[test]
fn a_lent_device_does_the_work_until_the_game_loses_it_and_lends_another() {
    if !has_gpu() {
        return;
    }
    for_seeds(1, |dice| {
        let game = Chaos::large(dice);
        let (device, queue) = games_device(wgpu::Limits::default());
        let mut sim = game.setting.builder().backend(Backend::Gpu).gpu_device(device.clone(), queue).build().unwrap();
        let mut reports = Vec::new();
        let ticks = game.play_on(&mut sim, |sim| {
            reports.extend(sim.take_gpu_fault());
            if sim.tick() == 21 {
                assert!(sim.gpu_dispatches().labels > 0);
                device.destroy();
            } else if sim.backend() == Backend::Cpu {
                let (device, queue) = games_device(wgpu::Limits::default());
                sim.set_gpu_device(device, queue).unwrap();
            }
        });
        assert_same(&game.play_on(&mut game.on_cpu(), |_| {}), &ticks);
        assert_eq!((reports, sim.backend()), (vec![Fault::DeviceLost], Backend::Gpu));

        let (device, queue) = games_device(wgpu::Limits::downlevel_webgl2_defaults());
        let refusal = game.setting.builder().backend(Backend::Gpu).gpu_device(device, queue).build().unwrap_err();
        assert!(matches!(refusal, Error::Backend(BackendError::Unusable(Fault::SmallLimits { .. }))), "{refusal}");
    });
}
