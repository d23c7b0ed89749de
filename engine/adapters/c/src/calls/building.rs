//! Makes simulations.

use std::ffi::c_char;

use bytemuck::AnyBitPattern;
use throng::spatial::{CellGrid, Fixed};
use throng::{Builder, Map, Moves, Rect, Rules, Simulation, Swaps, Terrain, WhenBlocked};

use super::entities::ThrongPoint;
use super::machine::{ThrongBackend, executor};
use super::tick::events_but;
use super::world::ThrongPricing;
use crate::failure::{Failure, Result, ThrongResult, guard};
use crate::handles;
use crate::raw::{Choice, In, Out, ResultMemory};
use crate::values::{ThrongSim, check_reserved};

/// When two agents may trade tiles.
#[repr(u32)]
#[derive(Clone, Copy, bytemuck::CheckedBitPattern, bytemuck::NoUninit)]
pub enum ThrongSwaps {
    /// One backs off to where there is room to pass.
    Never = 0,
    /// Once one has waited a while, and the other has nowhere else to go.
    InDeadlock = 1,
    /// Whenever that suits them.
    Always = 2,
}

/// The settings of a new simulation. Zero is the default of each.
#[repr(C)]
#[derive(Clone, Copy, AnyBitPattern)]
pub struct ThrongOptions {
    /// `sizeof(ThrongOptions)`.
    pub struct_size: u32,
    pub width: u32,
    pub height: u32,
    /// By default 1.
    pub layers: u32,
    /// Seeds the choices among equally good steps.
    pub seed: u64,
    /// 4, or by default 8.
    pub moves: u32,
    /// The version of the rules, by default the latest.
    pub rules: u32,
    pub pricing: Choice<ThrongPricing>,
    pub swaps: Choice<ThrongSwaps>,
    pub backend: Choice<ThrongBackend>,
    /// As for `throng_set_threads`.
    pub threads: u32,
    /// As for `throng_mute_events`.
    pub muted_events: u32,
    /// The work of a tick on keeping routes fresh, in floods of a chunk. By default 128.
    pub route_budget: u32,
    /// The most bytes in routes. By default 512 MiB.
    pub route_memory: u64,
    /// A blocked agent gives up after so many ticks. By default it waits for ever.
    pub give_up_ticks: u16,
    /// The terrain of a world without a map.
    pub fill: u8,
    /// As for `throng_set_deltas`.
    pub has_deltas: u8,
    pub reserved: u32,
    /// The side of the entities' cells, in fixed point. By default cells of 32 tiles cover the world.
    pub cell_size: i64,
    /// With a `cell_size`, entities are from here up to but not including `grid_high`.
    pub grid_low: ThrongPoint,
    pub grid_high: ThrongPoint,
}

/// Makes a world of the options' size, all of one terrain.
#[unsafe(no_mangle)]
pub extern "C" fn throng_create(options: In<ThrongOptions>, sim: Out<ThrongSim>) -> ThrongResult {
    guard(|| {
        let (options, sim) = (options.growable("options")?, sim.slot("sim")?);
        options.build(Simulation::builder(options.width, options.height).layers(options.layers.max(1)), sim)
    })
}

/// Makes a world of one layer from lines of letters: `.` is floor and `#` a wall. The options' size is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn throng_create_from_ascii(
    options: In<ThrongOptions>,
    text: In<c_char>,
    sim: Out<ThrongSim>,
) -> ThrongResult {
    guard(|| {
        let (options, sim) = (options.growable("options")?, sim.slot("sim")?);
        options.build(Simulation::builder_for(&Map::from_ascii(&text.text("text")?)?), sim)
    })
}

/// Makes a world of the options' size from a terrain for each tile, row by row and layer by layer. There is a cost from
/// 1 to 255 for each too, or none at all.
#[unsafe(no_mangle)]
pub extern "C" fn throng_create_from_tiles(
    options: In<ThrongOptions>,
    terrains: In<u8>,
    terrain_count: u32,
    costs: In<u8>,
    cost_count: u32,
    sim: Out<ThrongSim>,
) -> ThrongResult {
    guard(|| {
        let (options, sim) = (options.growable("options")?, sim.slot("sim")?);
        let size = [options.width, options.height, options.layers.max(1)];
        let tile_count: u128 = size.into_iter().map(u128::from).product();
        if tile_count != terrain_count.into() || ![0, terrain_count].contains(&cost_count) {
            return Err(Failure::invalid(format_args!(
                "there must be {tile_count} terrains, and as many costs or none"
            )));
        }
        let mut map = Map::new(size[0], size[1], size[2])?;
        let tiles = Rect::new((0, 0, 0), size.map(|side| side as i32 - 1)).tiles();
        for (tile, kind) in tiles.clone().zip(terrains.items(terrain_count, "terrains")?) {
            map.set_terrain(tile, Terrain::new(kind))?;
        }
        tiles.zip(costs.items(cost_count, "costs")?).try_for_each(|(tile, cost)| map.set_cost(tile, cost))?;
        options.build(Simulation::builder_for(&map), sim)
    })
}

impl ThrongOptions {
    fn build(self, builder: Builder<'_>, handle: ResultMemory<ThrongSim>) -> Result<()> {
        check_reserved(self.reserved)?;
        let moves = match self.moves {
            4 => Moves::Four,
            0 | 8 => Moves::Eight,
            _ => return Err(Failure::invalid("`moves` must be 4 or 8")),
        };
        let swaps = match self.swaps.get()? {
            ThrongSwaps::Never => Swaps::Never,
            ThrongSwaps::InDeadlock => Swaps::InDeadlock,
            ThrongSwaps::Always => Swaps::Always,
        };
        let mut builder = builder.fill(Terrain::new(self.fill)).seed(self.seed).moves(moves).swaps(swaps);
        builder = builder.pricing(self.pricing.get()?.into()).events(events_but(self.muted_events));
        if self.rules != 0 {
            let newer = || Failure::new(ThrongResult::Newer, format_args!("this release lacks rules {}", self.rules));
            builder = builder.rules(Rules::from_number(self.rules).ok_or_else(newer)?);
        }
        if self.route_budget != 0 {
            builder = builder.route_budget(self.route_budget);
        }
        if self.route_memory != 0 {
            builder = builder.route_memory(self.route_memory);
        }
        if self.give_up_ticks != 0 {
            builder = builder.when_blocked(WhenBlocked::GiveUp { after_ticks: self.give_up_ticks });
        }
        if self.cell_size != 0 {
            builder =
                builder.cell_grid(CellGrid::new(self.grid_low, self.grid_high, Fixed::from_bits(self.cell_size))?);
        }
        let mut sim = builder.backend(self.backend.get()?.into()).executor(executor(self.threads)?).build()?;
        sim.set_deltas(self.has_deltas != 0);
        handle.set(handles::insert(sim));
        Ok(())
    }
}
