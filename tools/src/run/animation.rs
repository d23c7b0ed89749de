//! A whole run as an animated GIF, written a frame at a time.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::iter;

use anyhow::{Result, bail};
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use throng::scenario::Runner;

use super::picture::{PALETTE, Picture};

const FRAME_CENTISECONDS: u16 = 6;
/// By default, an agent at full speed takes about this many frames to cross a large map.
const FRAMES_ACROSS: u32 = 128;
/// The colour of a pixel that is as in the frame before.
const UNCHANGED: u8 = PALETTE.len() as u8;

pub struct GifAnimation {
    encoder: Encoder<BufWriter<File>>,
    every_ticks: u64,
    /// The tick of the last frame, and its pixels.
    shown: Option<(u64, Vec<u8>)>,
}

impl GifAnimation {
    /// The width and height in pixels, unless the world is too large.
    pub fn size(runner: &Runner) -> Result<(u16, u16)> {
        let (width, height) = Picture::size(runner.simulation());
        let (Ok(width), Ok(height)) = (u16::try_from(width), u16::try_from(height)) else {
            bail!("a GIF has at most 65,535 pixels a side, and this world needs {width} x {height}");
        };
        Ok((width, height))
    }

    pub fn new(runner: &Runner, every_ticks: Option<u64>, out: BufWriter<File>) -> Result<GifAnimation> {
        let (width, height) = GifAnimation::size(runner)?;
        let mut encoder = Encoder::new(out, width, height, PALETTE.as_flattened())?;
        encoder.set_repeat(Repeat::Infinite)?;
        let (across, down) = (runner.simulation().width(), runner.simulation().height());
        let every_ticks = every_ticks.unwrap_or(across.max(down).div_ceil(FRAMES_ACROSS).into());
        Ok(GifAnimation { encoder, every_ticks, shown: None })
    }

    /// Adds the runner's last tick, if a frame is due.
    pub fn add_tick(&mut self, runner: &Runner) -> Result<()> {
        self.add_frame_after(self.every_ticks, runner)
    }

    /// Ends on the runner's last tick.
    pub fn end(mut self, runner: &Runner) -> Result<()> {
        self.add_frame_after(1, runner)?;
        Ok(self.encoder.into_inner()?.flush()?)
    }

    fn add_frame_after(&mut self, ticks: u64, runner: &Runner) -> Result<()> {
        let tick = runner.simulation().tick();
        if self.shown.as_ref().is_some_and(|(shown, _)| tick - shown < ticks) {
            return Ok(());
        }
        let Picture { width, height, pixels } = Picture::draw(runner)?;
        let encode = |pixels: &[u8]| {
            let mut frame = Frame::from_indexed_pixels(width as u16, height as u16, pixels, Some(UNCHANGED));
            (frame.delay, frame.dispose) = (FRAME_CENTISECONDS, DisposalMethod::Keep);
            frame.make_lzw_pre_encoded();
            frame
        };
        // Where everybody moves, the changes are twice as many dots as the picture has.
        let change = |(&old, &new)| if old == new { UNCHANGED } else { new };
        let changes =
            self.shown.as_ref().map(|(_, old)| encode(&iter::zip(old, &pixels).map(change).collect::<Vec<_>>()));
        let smaller = changes.into_iter().chain([encode(&pixels)]).min_by_key(|frame| frame.buffer.len());
        self.encoder.write_lzw_pre_encoded_frame(&smaller.expect("there is the whole picture"))?;
        self.shown = Some((tick, pixels));
        Ok(self.encoder.get_mut().flush()?)
    }
}
