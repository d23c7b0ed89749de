//! The list of shaders.

/// A WGSL module whose entry point is `main`, and whose buffers are bound from 0 up in group 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shader {
    CongestionAveraged,
    CongestionClassic,
    DistanceRank,
    DistanceRelax,
    DistanceSeed,
    Labels,
    Receipt,
    SortCount,
    SortScan,
    SortScatter,
}

impl Shader {
    /// In order of declaration, so that a shader's number is its index.
    pub const ALL: [Self; 10] = [
        Self::CongestionAveraged,
        Self::CongestionClassic,
        Self::DistanceRank,
        Self::DistanceRelax,
        Self::DistanceSeed,
        Self::Labels,
        Self::Receipt,
        Self::SortCount,
        Self::SortScan,
        Self::SortScatter,
    ];

    pub fn source(self) -> &'static str {
        match self {
            Self::CongestionAveraged => include_str!("../congestion/averaged.wgsl"),
            Self::CongestionClassic => include_str!("../congestion/classic.wgsl"),
            Self::DistanceRank => concat!(
                include_str!("../distance/common.wgsl"),
                include_str!("../distance/pages.wgsl"),
                include_str!("../distance/rank.wgsl")
            ),
            Self::DistanceRelax => concat!(
                include_str!("../distance/common.wgsl"),
                include_str!("../distance/pages.wgsl"),
                include_str!("../distance/relax.wgsl")
            ),
            Self::DistanceSeed => {
                concat!(include_str!("../distance/common.wgsl"), include_str!("../distance/seed.wgsl"))
            }
            Self::Labels => include_str!("../labels/label.wgsl"),
            Self::Receipt => include_str!("receipt.wgsl"),
            Self::SortCount => concat!(include_str!("../sort/common.wgsl"), include_str!("../sort/count.wgsl")),
            Self::SortScan => concat!(include_str!("../sort/common.wgsl"), include_str!("../sort/scan.wgsl")),
            Self::SortScatter => concat!(include_str!("../sort/common.wgsl"), include_str!("../sort/scatter.wgsl")),
        }
    }

    pub fn build(self, device: &wgpu::Device, source: &str) -> wgpu::ComputePipeline {
        let label = format!("throng {self:?}");
        let source = wgpu::ShaderSource::Wgsl(source.into());
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&label),
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source }),
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                // These fill their memory themselves.
                zero_initialize_workgroup_memory: !matches!(self, Self::DistanceRank | Self::DistanceRelax),
                ..wgpu::PipelineCompilationOptions::default()
            },
            cache: None,
        })
    }
}

/// One run of a shader, with its buffers bound.
#[derive(Clone, Debug)]
pub(crate) struct BoundDispatch {
    pub(super) shader: Shader,
    pub(super) bindings: wgpu::BindGroup,
    pub(super) size: DispatchSize,
}

#[derive(Clone, Debug)]
pub(super) enum DispatchSize {
    Workgroups(u32),
    /// An earlier dispatch writes it to the start of this buffer.
    Indirect(wgpu::Buffer),
}
