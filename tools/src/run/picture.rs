//! A picture of the world as a PNG.

use std::io::Write;

use anyhow::Result;
use throng::scenario::Runner;
use throng::{Rect, Terrain, Tile};

use super::state::{self, State};

/// A small map is enlarged towards this many pixels a side.
const WANTED_SIDE: usize = 1024;
const LARGEST_SCALE: usize = 32;
/// From this scale on, an agent is a disc and not a square.
const DISC_SCALE: usize = 6;

/// The discriminant is the index in [`PALETTE`].
#[derive(Clone, Copy, Debug)]
enum Ink {
    Gap,
    Floor,
    Wall,
    OtherWall,
    Goal,
    Moving,
    Arrived,
    Idle,
    Blocked,
    Unreachable,
}

const PALETTE: [[u8; 3]; 10] = [
    [0xff, 0xff, 0xff],
    [0xf4, 0xf1, 0xea],
    [0x3a, 0x3f, 0x4b],
    [0x8f, 0xc1, 0xe3],
    [0xff, 0xd9, 0x66],
    [0xe0, 0x53, 0x1f],
    [0x00, 0x9e, 0x73],
    [0x8a, 0x8f, 0x98],
    [0x00, 0x5f, 0xb8],
    [0xb0, 0x3a, 0xa8],
];

#[derive(Clone, Copy, Debug)]
struct Cell {
    ground: Ink,
    agent: Option<Ink>,
}

/// One cell a tile. Layers lie below each other, with a row between them.
struct Canvas {
    width: usize,
    layer_height: usize,
    cells: Vec<Cell>,
}

impl Canvas {
    fn cell(&mut self, tile: Tile) -> &mut Cell {
        &mut self.cells[(tile.z as usize * (self.layer_height + 1) + tile.y as usize) * self.width + tile.x as usize]
    }
}

/// Draws the runner's last tick.
pub fn write(runner: &Runner, mut out: impl Write) -> Result<()> {
    let Canvas { width, cells, .. } = paint(runner)?;
    let height = cells.len() / width;
    let scale = (WANTED_SIDE / width.max(height)).clamp(1, LARGEST_SCALE);
    let mut pixels = Vec::with_capacity(cells.len() * scale * scale);
    for (row, y) in cells.chunks(width).flat_map(|row| (0..scale).map(move |y| (row, y))) {
        for cell in row {
            pixels.extend((0..scale).map(|x| cell.agent.filter(|_| covers(scale, x, y)).unwrap_or(cell.ground) as u8));
        }
    }

    let mut encoded = Vec::new();
    let mut encoder = png::Encoder::new(&mut encoded, (width * scale) as u32, (height * scale) as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(PALETTE.as_flattened());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    out.write_all(&encoded)?;
    Ok(out.flush()?)
}

fn paint(runner: &Runner) -> Result<Canvas> {
    let sim = runner.simulation();
    let (width, height, layers) = sim.size();
    let rows = (height as usize + 1) * layers as usize - 1;
    let cells = vec![Cell { ground: Ink::Gap, agent: None }; rows * width as usize];
    let mut canvas = Canvas { width: width as usize, layer_height: height as usize, cells };
    for tile in sim.bounds().tiles() {
        canvas.cell(tile).ground = match sim.terrain(tile)? {
            Terrain::WALL => Ink::Wall,
            terrain if terrain.is_wall() => Ink::OtherWall,
            _ => Ink::Floor,
        };
    }
    for tile in runner.shared_goals().flat_map(Rect::tiles) {
        if let ground @ Ink::Floor = &mut canvas.cell(tile).ground {
            *ground = Ink::Goal;
        }
    }
    for (agent, _, state) in state::present(runner) {
        let ink = match state {
            State::Moving => Ink::Moving,
            State::Arrived | State::Gone => Ink::Arrived,
            State::Idle => Ink::Idle,
            State::Blocked => Ink::Blocked,
            State::Unreachable => Ink::Unreachable,
        };
        sim.body(agent)?.tiles().for_each(|tile| canvas.cell(tile).agent = Some(ink));
    }
    Ok(canvas)
}

/// Whether an agent covers this pixel of its tile.
fn covers(scale: usize, x: usize, y: usize) -> bool {
    let from_middle = |pixel: usize| (2 * pixel + 1).abs_diff(scale).pow(2);
    scale < DISC_SCALE || from_middle(x) + from_middle(y) <= (scale * 7 / 8).pow(2)
}
