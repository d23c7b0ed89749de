//! Puts a frame on the screen through wgpu, in one pass of two draws: the ground, and every shape as an instance.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use throng::wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use throng::wgpu::{self, CurrentSurfaceTexture, TextureFormat};
use winit::window::Window;

use super::control::Viewer;
use super::draw::{self, Font, GroundImage, Image, ShapeInstance, colour};

/// More would not fit in one buffer on every device.
const MOST_SHAPES_A_DRAW: usize = 1 << 22;

const NO_DRIVER: &str = "no graphics driver can draw in the window: it takes Vulkan, Metal or Direct3D 12\n\
    hint: without a GPU, install a software driver such as Debian's mesa-vulkan-drivers";

pub const LOST: &str = "the window has lost its GPU";

pub struct Renderer {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    viewport: wgpu::Buffer,
    ground_pipeline: wgpu::RenderPipeline,
    shape_pipeline: wgpu::RenderPipeline,
    ground: Option<(GroundImage, wgpu::BindGroup)>,
    font: Option<wgpu::BindGroup>,
    shapes: Vec<ShapeInstance>,
}

impl Renderer {
    pub fn new(window: Arc<Window>) -> Result<Renderer> {
        let descriptor = wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()));
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor }.with_env(),
        );
        let surface = instance.create_surface(window).ok().context(NO_DRIVER)?;
        let request = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&request)).ok().context(NO_DRIVER)?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).context("cannot open the GPU")?;

        // No window has this size, so the first frame configures the surface.
        let mut config = surface.get_default_config(&adapter, 0, 0).context(NO_DRIVER)?;
        let is_plain = |format: &_| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        config.format = surface.get_capabilities(&adapter).formats.into_iter().find(is_plain).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let module = device.create_shader_module(wgpu::include_wgsl!("draw.wgsl"));
        let [ground_pipeline, shape_pipeline] =
            ["paint_ground", "paint_shape"].map(|entry_point| pipeline(&device, &module, entry_point, config.format));
        let viewport = buffer(&device, &[0.0_f32; 4], wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        Ok(Renderer {
            device,
            queue,
            surface,
            config,
            viewport,
            ground_pipeline,
            shape_pipeline,
            ground: None,
            font: None,
            shapes: Vec::new(),
        })
    }

    /// Returns false if the window could not take a frame just now.
    pub fn draw(&mut self, viewer: &Viewer) -> Result<bool> {
        let Some(frame) = self.next_frame(viewer)? else { return Ok(false) };
        let ground = GroundImage::of(viewer);
        if self.ground.as_ref().is_none_or(|(painted, _)| *painted != ground) {
            self.ground = Some((ground, self.bind(&self.ground_pipeline, &ground.paint(viewer.source.sim()))));
        }
        if self.font.is_none() {
            self.font = Some(self.bind(&self.shape_pipeline, &Font::image()));
        }
        draw::shapes(viewer, &mut self.shapes);
        self.queue.write_buffer(&self.viewport, 0, bytemuck::bytes_of(&viewer.camera.viewport().to_array()));

        let [r, g, b, a] = colour::BACKDROP.0.map(|channel| f64::from(channel) / 255.0);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &frame.texture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), ..Default::default() },
            })],
            ..Default::default()
        });
        let draws = [
            (
                &self.ground_pipeline,
                self.ground.as_ref().map(|(_, bindings)| bindings),
                &[ground.shape(&viewer.camera)][..],
            ),
            (&self.shape_pipeline, self.font.as_ref(), &self.shapes),
        ];
        for (pipeline, bindings, shapes) in draws {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            for shapes in shapes.chunks(MOST_SHAPES_A_DRAW) {
                pass.set_vertex_buffer(0, buffer(&self.device, shapes, wgpu::BufferUsages::VERTEX).slice(..));
                pass.draw(0..4, 0..shapes.len() as u32);
            }
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(true)
    }

    fn next_frame(&mut self, viewer: &Viewer) -> Result<Option<wgpu::SurfaceTexture>> {
        let most = self.device.limits().max_texture_dimension_2d;
        let size = viewer.camera.viewport().as_uvec2().to_array().map(|side| side.min(most));
        if [self.config.width, self.config.height] != size {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.device, &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => Ok(Some(frame)),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => Ok(None),
            CurrentSurfaceTexture::Outdated => {
                self.surface.configure(&self.device, &self.config);
                Ok(None)
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => bail!(LOST),
        }
    }

    /// All that a pipeline needs to draw from `image`.
    fn bind(&self, pipeline: &wgpu::RenderPipeline, image: &Image) -> wgpu::BindGroup {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: image.width, height: image.height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let (order, bytes) = (TextureDataOrder::default(), bytemuck::cast_slice(&image.pixels));
        let view = self
            .device
            .create_texture_with_data(&self.queue, &descriptor, order, bytes)
            .create_view(&Default::default());
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let sampler =
            self.device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: self.viewport.as_entire_binding() },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 2, resource: wgpu::BindingResource::Sampler(&sampler) },
            ],
        })
    }
}

fn buffer(device: &wgpu::Device, items: &[impl bytemuck::Pod], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(items), usage })
}

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    entry_point: &str,
    format: TextureFormat,
) -> wgpu::RenderPipeline {
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<ShapeInstance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Unorm8x4, 4 => Uint32],
    };
    let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..format.into() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(entry_point),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("place"),
            compilation_options: Default::default(),
            buffers: &[Some(instances)],
        },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    })
}
