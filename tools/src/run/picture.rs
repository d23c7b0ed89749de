//! A picture of the world in the colours of a small palette, and as a PNG.

use std::io::Write;

use anyhow::Result;
use throng::scenario::Runner;
use throng::{Rect, Simulation, Terrain, Tile};

use super::status::{self, ReportedStatus};

/// A small map is enlarged towards this many pixels a side.
const WANTED_SIDE: usize = 1024;
const LARGEST_SCALE: usize = 32;
/// From this scale on, an agent is a disc and not a square.
const DISC_SCALE: usize = 6;

/// The discriminant is the index in [`PALETTE`].
#[derive(Clone, Copy, Debug)]
enum PaletteColour {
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

pub const PALETTE: [[u8; 3]; 10] = [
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
struct CanvasCell {
    ground: PaletteColour,
    agent: Option<PaletteColour>,
}

/// One cell a tile. Layers lie below each other, with a row between them.
struct TileCanvas {
    width: usize,
    layer_height: usize,
    cells: Vec<CanvasCell>,
}

impl TileCanvas {
    fn size(sim: &Simulation) -> (usize, usize) {
        let (width, height, layers) = (sim.width(), sim.height(), sim.layers());
        (width as usize, (height as usize + 1) * layers as usize - 1)
    }

    fn cell(&mut self, tile: Tile) -> &mut CanvasCell {
        &mut self.cells[(tile.z as usize * (self.layer_height + 1) + tile.y as usize) * self.width + tile.x as usize]
    }
}

/// Rows of indices into [`PALETTE`].
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

impl Picture {
    /// The width and height in pixels.
    pub fn size(sim: &Simulation) -> (usize, usize) {
        let (columns, rows) = TileCanvas::size(sim);
        let scale = (WANTED_SIDE / columns.max(rows)).clamp(1, LARGEST_SCALE);
        (columns * scale, rows * scale)
    }

    /// Draws the runner's last tick.
    pub fn draw(runner: &Runner) -> Result<Picture> {
        let (canvas, (width, height)) = (paint(runner)?, Picture::size(runner.simulation()));
        let scale = width / canvas.width;
        let mut pixels = Vec::with_capacity(width * height);
        for (row, y) in canvas.cells.chunks(canvas.width).flat_map(|row| (0..scale).map(move |y| (row, y))) {
            for cell in row {
                let ink = |x| cell.agent.filter(|_| covers(scale, x, y)).unwrap_or(cell.ground) as u8;
                pixels.extend((0..scale).map(ink));
            }
        }
        Ok(Picture { width, height, pixels })
    }
}

pub fn write_png(runner: &Runner, mut out: impl Write) -> Result<()> {
    let Picture { width, height, pixels } = Picture::draw(runner)?;
    let mut encoded = Vec::new();
    let mut encoder = png::Encoder::new(&mut encoded, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(PALETTE.as_flattened());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    out.write_all(&encoded)?;
    Ok(out.flush()?)
}

fn paint(runner: &Runner) -> Result<TileCanvas> {
    let sim = runner.simulation();
    let (width, rows) = TileCanvas::size(sim);
    let cells = vec![CanvasCell { ground: PaletteColour::Gap, agent: None }; rows * width];
    let mut canvas = TileCanvas { width, layer_height: sim.height() as usize, cells };
    for tile in sim.bounds().tiles() {
        canvas.cell(tile).ground = match sim.terrain(tile)? {
            Terrain::WALL => PaletteColour::Wall,
            terrain if terrain.is_wall() => PaletteColour::OtherWall,
            _ => PaletteColour::Floor,
        };
    }
    for tile in runner.shared_goals().flat_map(Rect::tiles) {
        if let ground @ PaletteColour::Floor = &mut canvas.cell(tile).ground {
            *ground = PaletteColour::Goal;
        }
    }
    for (agent, _, state) in status::present(runner) {
        let ink = match state {
            ReportedStatus::Moving => PaletteColour::Moving,
            ReportedStatus::Arrived | ReportedStatus::Gone => PaletteColour::Arrived,
            ReportedStatus::Idle => PaletteColour::Idle,
            ReportedStatus::Blocked => PaletteColour::Blocked,
            ReportedStatus::Unreachable => PaletteColour::Unreachable,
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
