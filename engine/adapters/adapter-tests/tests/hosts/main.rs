//! Every test here runs on each adapter, against the real library.

mod battle;
mod lifecycle;
mod model;
mod script;
mod work;

use throng::{Backend, Executor, Simulation};

/// Makes a test for each adapter out of each of these generic functions.
macro_rules! on_every_adapter {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn bevy() {
                super::$test::<throng_adapter_tests::Bevy>();
            }

            #[test]
            fn hecs() {
                super::$test::<throng_adapter_tests::Hecs>();
            }

            #[test]
            fn flecs() {
                super::$test::<throng_adapter_tests::Flecs>();
            }
        }
    )*};
}
use on_every_adapter;

fn field() -> Simulation {
    Simulation::builder(16, 16).backend(Backend::Cpu).executor(Executor::serial()).build().unwrap()
}
