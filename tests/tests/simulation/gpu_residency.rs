//! What crosses to the GPU in a tick, what stays there, and what a game can draw from it.

use throng::gpu::{GpuPrices, KernelKind};
use throng::scenario::Scenario;
use throng::{Agent, Backend, Goal, Pricing, Rect, Simulation, Snapshot, Tile, wgpu};
use throng_tests::gpu::games_device;

use crate::stage::{builder, floor, has_gpu};

const SIZE: (u32, u32) = (150, 100);
/// A chunk's ways and weights.
const CHUNK_BYTES: u64 = 3 * 1024;

/// Two streams that cross a world of 20 chunks, on the game's device.
struct Game {
    sim: Simulation,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

fn streams(pricing: Pricing) -> Simulation {
    let mut sim = builder(&floor(SIZE.0, SIZE.1)).pricing(pricing).build().unwrap();
    for (start, end) in [(0, 140), (140, 0)] {
        let goal = sim.add_goal(Goal::rect(Rect::new((end, 30), (end + 9, 70)))).unwrap();
        let agents = sim.spawn_all(Rect::new((start, 45), (start + 9, 54)).tiles().map(Agent::at)).unwrap();
        sim.order_all(agents.into_iter().map(|agent| (agent, goal))).unwrap();
    }
    sim
}

impl Game {
    fn new(pricing: Pricing) -> Option<Game> {
        let (device, queue) = has_gpu().then(|| games_device(wgpu::Limits::default()))?;
        let mut sim = streams(pricing);
        sim.set_gpu_device(device.clone(), queue.clone()).unwrap();
        sim.set_backend(Backend::Gpu).unwrap();
        Some(Game { sim, device, queue })
    }

    /// The GPU gets as long as it needs between ticks, as a fast one would.
    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.sim.step();
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        }
        assert_eq!(self.sim.take_gpu_fault(), None);
    }

    /// Each tile's prices, as a game's shader reads them.
    fn draw(&self, prices: &GpuPrices) -> Vec<u8> {
        let [columns, rows] = prices.chunks();
        let source = format!(
            "@group(0) @binding(0) var<storage, read> page_table: array<u32>;
             @group(0) @binding(1) var<storage, read> pages: array<array<u32, 1024>>;
             @group(0) @binding(2) var<storage, read_write> picture: array<u32>;
             @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) tile: vec3<u32>) {{
                 let page = page_table[(tile.z * {rows}u + tile.y / 32u) * {columns}u + tile.x / 32u];
                 if page != {}u {{
                     picture[tile.y * {}u + tile.x] = pages[page][tile.y % 32u * 32u + tile.x % 32u];
                 }}
             }}",
            GpuPrices::NO_PAGE,
            SIZE.0
        );
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        use wgpu::BufferUsages as Usages;
        let [picture, readback] =
            [Usages::STORAGE | Usages::COPY_SRC, Usages::MAP_READ | Usages::COPY_DST].map(|usage| {
                let size = u64::from(SIZE.0 * SIZE.1 * 4);
                self.device.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size,
                    usage,
                    mapped_at_creation: false,
                })
            });
        let buffers = (0..).zip([prices.page_table(), prices.pages(), picture.as_entire_buffer_binding()]);
        let entry =
            |(binding, buffer)| wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(buffer) };
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &buffers.map(entry).collect::<Vec<_>>(),
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(SIZE.0, SIZE.1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&picture, 0, &readback, 0, None);
        encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        readback.get_mapped_range(..).unwrap().to_vec()
    }

    fn published_prices(&self) -> Vec<u8> {
        let tiles = (0..SIZE.1 as i32).flat_map(|y| (0..SIZE.0 as i32).map(move |x| Tile::new(x, y, 0)));
        tiles.map(|tile| self.sim.prices(tile).unwrap()).flat_map(|it| [it.east, it.south, it.west, it.north]).collect()
    }
}

#[test]
fn a_steady_tick_submits_once_and_neither_waits_nor_makes_buffers_nor_uploads_what_is_resident() {
    let Some(mut game) = Game::new(Pricing::Averaged) else { return };
    // By then a re-sort and a checkpoint have each shared a submission with the other kernels, which takes buffers of its own.
    game.run(110);
    assert!(game.sim.gpu_dispatches().sort >= 2);
    let (warm, before) = (game.sim.gpu_transfers(), game.sim.gpu_dispatches());
    for _ in 0..16 {
        let submissions = game.sim.gpu_transfers().submissions;
        game.run(1);
        assert!(game.sim.gpu_transfers().submissions <= submissions + 1);
    }
    let (now, after) = (game.sim.gpu_transfers(), game.sim.gpu_dispatches());
    assert!(after.distance >= before.distance + 2 && after.congestion >= before.congestion + 4, "{after:?}");
    assert_eq!(
        (now.stalls, now.buffers_created, now.resident_bytes),
        (warm.stalls, warm.buffers_created, warm.resident_bytes)
    );
    assert_eq!(game.sim.kernel_times(KernelKind::Distance).gpu_host.calls, after.distance);
}

#[test]
fn an_edit_uploads_its_chunk_and_a_rollback_tells_it_from_another() {
    let Some(mut game) = Game::new(Pricing::Off) else { return };
    game.run(5);
    let (snapshot, mut on_cpu) = (game.sim.snapshot(), streams(Pricing::Off));
    // Each wall is the same revision of the same chunk.
    for x in [72, 80, 88] {
        let before = game.sim.gpu_transfers().resident_bytes;
        for sim in [&mut game.sim, &mut on_cpu] {
            sim.restore(&snapshot);
            (40..56).for_each(|y| sim.block((x, y)).unwrap());
            (0..6).for_each(|_| sim.step());
        }
        assert_eq!(game.sim.gpu_transfers().resident_bytes - before, CHUNK_BYTES);
        assert!(game.sim.snapshot().to_bytes() == on_cpu.snapshot().to_bytes(), "the fields differ");
    }
}

#[test]
fn a_game_draws_from_the_buffer_that_the_kernel_wrote() {
    let Some(mut game) = Game::new(Pricing::Averaged) else { return };
    assert!(game.draw(&game.sim.gpu_prices().unwrap()).iter().all(|&price| price == 0));
    game.run(21);
    let before = game.sim.gpu_transfers().uploaded_bytes;
    let ([early, _], early_prices) = ([(); 2].map(|()| game.sim.gpu_prices().unwrap()), game.published_prices());
    assert_eq!(game.sim.gpu_transfers().uploaded_bytes - before, 20 * 4, "only the page table is uploaded, once");
    assert!(early_prices.iter().any(|&price| price != 0) && game.draw(&early) == early_prices);

    let saved = game.sim.snapshot().to_bytes();
    game.run(20);
    assert!(game.published_prices() != early_prices);
    assert!(game.draw(&game.sim.gpu_prices().unwrap()) == game.published_prices());
    assert!(game.draw(&early) == early_prices, "a buffer was used again while the game had it");

    game.sim.restore(&Snapshot::from_bytes(&saved).unwrap());
    assert!(game.draw(&game.sim.gpu_prices().unwrap()) == early_prices);
    game.sim.set_backend(Backend::Cpu).unwrap();
    assert!(game.sim.gpu_prices().is_none());
}

#[test]
fn own_goals_are_flooded_on_the_gpu_and_no_tick_waits_for_what_it_sent() {
    if !has_gpu() {
        return;
    }
    let [gpu, cpu] = ["gpu", "cpu"].map(|backend| {
        let text = format!("backend = '{backend}'\ncity = 256\nagents = 3000\nmoves = 4\ngoals = 'each'\nticks = 80");
        let mut runner = Scenario::parse(&text).unwrap().start().unwrap();
        runner.step().unwrap();
        let first_floods = runner.simulation().gpu_dispatches().distance;
        (1..80).for_each(|_| runner.step().unwrap());
        let sim = runner.simulation();
        (sim.state_hash(), sim.gpu_transfers().same_tick_waits, sim.gpu_dispatches().distance > first_floods)
    });
    assert_eq!(gpu, (cpu.0, 0, true));
}
