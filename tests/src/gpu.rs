//! What the tests that need a GPU share.

#[cfg(feature = "gpu")]
use throng::wgpu;
use throng::{Backend, Simulation};

/// Whether the tests that need a GPU can run. With `THRONG_REQUIRE_GPU` set, they must.
pub fn has_gpu() -> bool {
    static FOUND: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let found = Simulation::builder(1, 1).backend(Backend::Gpu).build().is_ok();
        let is_required = cfg!(feature = "gpu") && std::env::var_os("THRONG_REQUIRE_GPU").is_some();
        assert!(found || !is_required, "a GPU is required");
        if !found {
            // Written directly, because the harness hides what a passing test prints.
            std::io::Write::write_all(&mut std::io::stderr(), b"GPU tests skipped: no adapter\n").unwrap();
        }
        found
    });
    *FOUND
}

/// A device as a game would have one.
#[cfg(feature = "gpu")]
pub fn games_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
        .unwrap()
}
