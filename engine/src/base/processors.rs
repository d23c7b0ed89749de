//! The threads and the GPU, as one argument.

/// Where parallel loops and kernels run.
#[derive(Clone, Copy)]
pub(crate) struct Processors<'a> {
    pub executor: &'a throng_jobs::Executor,
    pub compute: &'a throng_shaders::Compute,
}
