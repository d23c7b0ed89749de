//! With the feature `render`, no kernel submits while Bevy may be configuring a surface.

use std::sync::{Arc, Mutex};

use bevy_app::{App, SubApp};
use bevy_ecs::prelude::*;
use bevy_render::view::window::{create_surfaces, prepare_windows};
use bevy_render::{Render, RenderApp};
use throng::{Backend, Simulation, wgpu};
use throng_bevy::ThrongPlugin;

#[test]
fn submissions_are_held_back_across_both_systems_that_configure_surfaces() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let Ok(adapter) = pollster::block_on(instance.request_adapter(&Default::default())) else {
        return assert!(std::env::var_os("THRONG_REQUIRE_GPU").is_none(), "a GPU is required");
    };
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let sim = Arc::new(Simulation::builder(8, 8).backend(Backend::Gpu).gpu_device(device, queue).build().unwrap());

    // As a run condition, this takes the place of the system. The first prices to draw need an upload.
    let seen = Arc::new(Mutex::new(Vec::new()));
    let try_to_submit = || {
        let (sim, seen) = (sim.clone(), seen.clone());
        move || {
            assert!(sim.gpu_prices().is_some());
            seen.lock().unwrap().push(sim.gpu_transfers().submissions);
            false
        }
    };
    let mut render_app = SubApp::new();
    let surfaces = (create_surfaces.run_if(try_to_submit()), prepare_windows.run_if(try_to_submit()));
    render_app.add_schedule(Render::base_schedule()).add_systems(Render, surfaces.chain());

    let mut app = App::new();
    app.add_plugins(ThrongPlugin::default()).insert_sub_app(RenderApp, render_app);
    app.finish();
    app.sub_app_mut(RenderApp).world_mut().run_schedule(Render);
    assert_eq!((&seen.lock().unwrap()[..], sim.gpu_transfers().submissions), (&[0, 0][..], 1));
}
