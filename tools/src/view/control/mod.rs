//! The viewer's state, and how input and time change it.

mod brush;
mod camera;
mod input;
mod meters;
mod pace;
mod playback;
mod selection;
mod stage;
#[cfg(test)]
pub mod tests;
mod timeline;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use throng::glam::Vec2;
use throng::{Backend, Rect, Tile};

use self::brush::Brush;
pub use self::camera::{Camera, corner};
pub use self::input::{Action, Button, Density, Input, Overlay, Tool};
use self::meters::Meters;
use self::pace::Pace;
pub use self::playback::Playback;
use self::selection::Selection;
pub use self::stage::Stage;
pub use self::timeline::Timeline;
use crate::{output, run};

/// A frame runs no further tick after this long, so that the window answers however slow they are.
const TICKING_PER_FRAME: Duration = Duration::from_millis(25);
const SEEKING_PER_FRAME: Duration = Duration::from_millis(100);
const NOTICE_TIME: Duration = Duration::from_secs(4);
const ZOOM_PER_NOTCH: f32 = 1.25;
/// The share of the window that an arrow key moves.
const PAN_PER_KEY: f32 = 0.08;
/// A button that comes up within so many pixels of where it went down has clicked.
const CLICK_REACH: f32 = 4.0;

pub struct Viewer {
    pub stage: Stage,
    pub camera: Camera,
    pub density: Density,
    pub pace: Pace,
    pub tool: Tool,
    pub brush: Brush,
    pub selection: Selection,
    pub pointer: Vec2,
    pub drag: Option<Drag>,
    /// What the user should read, and for how much longer.
    pub notice: Option<(String, Duration)>,
    pub meters: Meters,
    pub has_quit: bool,
    overlays: BTreeSet<Overlay>,
    /// The tick at which it pauses by itself.
    stop_at: Option<u64>,
}

/// A button that is held.
#[derive(Clone, Copy, Debug)]
pub struct Drag {
    pub tool: Tool,
    /// The tile on which it went down.
    pub origin: Tile,
    button: Button,
    travel_pixels: f32,
}

impl Viewer {
    pub fn new(stage: Stage, is_paused: bool, stop_at: Option<u64>) -> Viewer {
        let (width, height) = (stage.sim().width(), stage.sim().height());
        let stop_at = stop_at.map(|ticks| stage.sim().tick().saturating_add(ticks));
        Viewer {
            camera: Camera::new(stage.sim().bounds(), Vec2::ONE),
            density: Density::Single,
            pace: Pace::new(width.max(height), is_paused || stop_at == Some(stage.sim().tick())),
            tool: Tool::Pan,
            brush: Brush::new(width.max(height)),
            selection: Selection::default(),
            pointer: Vec2::ZERO,
            drag: None,
            notice: None,
            meters: Meters::default(),
            has_quit: false,
            overlays: BTreeSet::new(),
            stop_at,
            stage,
        }
    }

    pub fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    pub fn timeline(&self) -> Option<Timeline> {
        self.stage.playback().map(|playback| Timeline::new(playback.ticks(), self.camera.viewport(), self.density))
    }

    /// Whether the world on the screen stands still.
    pub fn is_still(&self) -> bool {
        self.pace.is_still() && !self.stage.playback().is_some_and(Playback::is_seeking)
    }

    /// Whether the next frame will differ even without input.
    pub fn is_animating(&self) -> bool {
        !self.is_still() || self.notice.is_some()
    }

    /// Whatever is refused becomes a notice.
    pub fn handle(&mut self, input: Input) {
        if let Err(refusal) = self.try_to_handle(input) {
            self.tell(format!("{refusal:#}"));
        }
    }

    /// Lets the time since the last frame pass, and runs the ticks that are due.
    pub fn advance(&mut self, time: Duration) {
        self.meters.frame.add(time);
        self.notice = self.notice.take().and_then(|(text, left)| Some((text, left.checked_sub(time)?)));
        let due = self.pace.pass(time);
        if let Err(error) = self.catch_up(due) {
            self.pace.is_paused = true;
            output::warn(format!("{error:#}"));
            self.tell(format!("{error:#}"));
        }
        for failure in self.stage.failures() {
            self.pace.is_paused = true;
            output::error(&failure);
            self.tell(format!("{failure:#}"));
        }
        if let Some(warning) = run::gpu_warning(self.stage.machine()) {
            output::warn(&warning);
            self.tell(warning);
        }
    }

    fn tell(&mut self, text: String) {
        self.notice = Some((text, NOTICE_TIME));
    }

    /// Goes on with a seek, or else runs the ticks that are `due`, for as long as a frame may take.
    fn catch_up(&mut self, due: u32) -> Result<()> {
        let began = Instant::now();
        if let Stage::Replay(playback) = &mut self.stage
            && playback.is_seeking()
        {
            while playback.is_seeking() && began.elapsed() < SEEKING_PER_FRAME {
                playback.hop()?;
            }
            self.selection.prune(self.stage.sim());
            return Ok(());
        }
        for _ in 0..due {
            self.pace.is_paused |= self.stage.playback().is_some_and(Playback::is_at_end);
            if self.pace.is_paused || began.elapsed() > TICKING_PER_FRAME {
                break;
            }
            self.tick()?;
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        let began = Instant::now();
        self.stage.step()?;
        let sim = self.stage.sim();
        self.meters.add_tick(began.elapsed(), sim.timings());
        self.pace.is_paused |= self.stop_at == Some(sim.tick());
        self.selection.prune(sim);
        Ok(())
    }

    fn seek(&mut self, tick: u64) -> Result<()> {
        self.stage.playback_mut()?.seek(tick);
        self.pace.is_paused = true;
        Ok(())
    }

    fn try_to_handle(&mut self, input: Input) -> Result<()> {
        match input {
            Input::Resize(viewport, density) => {
                self.camera.resize(viewport);
                self.density = density;
            }
            Input::Point(point) => self.point_at(point)?,
            Input::Press(button) if self.drag.is_none() => {
                let tool = match button {
                    Button::Left if self.timeline().is_some_and(|it| it.covers(self.pointer)) => Tool::Scrub,
                    Button::Left => self.tool,
                    Button::Middle | Button::Right => Tool::Pan,
                };
                self.drag = Some(Drag { tool, origin: self.camera.tile(self.pointer), button, travel_pixels: 0.0 });
                self.point_at(self.pointer)?;
            }
            Input::Press(_) => {}
            Input::Release(button) => match self.drag.take_if(|drag| drag.button == button) {
                Some(Drag { tool: Tool::Select, origin, .. }) => {
                    let area = Rect::new(origin, self.camera.tile(self.pointer));
                    self.selection = Selection::within(self.stage.sim(), area);
                }
                Some(drag) if button == Button::Right && drag.travel_pixels <= CLICK_REACH => self.send()?,
                _ => {}
            },
            Input::Scroll(notches) => self.camera.zoom(ZOOM_PER_NOTCH.powf(notches), self.pointer),
            Input::Key(action) => self.act(action)?,
        }
        Ok(())
    }

    fn point_at(&mut self, point: Vec2) -> Result<()> {
        let before = std::mem::replace(&mut self.pointer, point);
        let Some(drag) = &mut self.drag else { return Ok(()) };
        drag.travel_pixels += before.distance(point);
        match drag.tool {
            Tool::Pan if point != before => self.camera.pan(point - before),
            Tool::Wall | Tool::Erase => {
                let (sim, ends) =
                    (self.stage.runner()?.simulation_mut(), [before, point].map(|it| self.camera.tile(it)));
                self.brush.stroke(sim, ends, drag.tool == Tool::Wall)?;
            }
            Tool::Scrub => self.seek(self.timeline().map_or(0, |timeline| timeline.tick(point)))?,
            Tool::Pan | Tool::Select => {}
        }
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        let (runner, key) = (self.stage.runner()?, Action::Take(Tool::Select).key());
        ensure!(!self.selection.agents().is_empty(), "nobody to send: press {key} and drag a box around some agents");
        Ok(self.selection.send(runner, self.camera.tile(self.pointer))?)
    }

    fn act(&mut self, action: Action) -> Result<()> {
        let viewport = self.camera.viewport();
        match action {
            Action::Pause if self.pace.is_paused && self.stage.playback().is_some_and(Playback::is_at_end) => {
                self.seek(0)?;
                self.pace.is_paused = false;
            }
            Action::Pause => self.pace.is_paused = !self.pace.is_paused,
            Action::Wind(ticks) => {
                let position = self.stage.playback_mut()?.position();
                self.seek(position.saturating_add_signed(ticks))?;
            }
            Action::Step => {
                self.tick()?;
                self.pace.show_one_tick();
            }
            Action::Speed(gears) => self.pace.shift(gears),
            Action::Take(tool) => self.tool = tool,
            Action::Brush(sizes) => self.brush.grow(sizes),
            Action::Toggle(overlay) => self.toggle(overlay),
            Action::SwitchBackend => {
                let sim = self.stage.machine();
                sim.set_backend(if sim.backend() == Backend::Cpu { Backend::Gpu } else { Backend::Cpu })?;
            }
            Action::Pan(x, y) => self.camera.pan(Vec2::new(x.into(), y.into()) * viewport * -PAN_PER_KEY),
            Action::Zoom(notches) => self.camera.zoom(ZOOM_PER_NOTCH.powi(notches.into()), viewport / 2.0),
            Action::Fit => self.camera.fit(),
            Action::Climb(layers) => self.camera.climb(layers),
            Action::Deselect => {
                (self.selection, self.drag) = Default::default();
                self.overlays.remove(&Overlay::Help);
            }
            Action::Quit => self.has_quit = true,
        }
        Ok(())
    }

    fn toggle(&mut self, overlay: Overlay) {
        // Each of these pairs colours the same thing.
        const RIVALS: [[Overlay; 2]; 2] =
            [[Overlay::Congestion, Overlay::Regions], [Overlay::Clusters, Overlay::Statuses]];
        if !self.overlays.remove(&overlay) {
            self.overlays.retain(|shown| !RIVALS.iter().any(|pair| pair.contains(shown) && pair.contains(&overlay)));
            self.overlays.insert(overlay);
        }
    }
}
