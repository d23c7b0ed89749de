//! The viewer's state, and how input and time change it.

mod brush;
mod camera;
mod front;
mod input;
mod meters;
mod pace;
mod playback;
mod selection;
mod source;
#[cfg(test)]
pub mod tests;
mod timeline;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use throng::glam::Vec2;
use throng::{Backend, Rect, Smoother, Tile};

use self::brush::Brush;
pub use self::camera::{Camera, corner};
use self::front::Front;
pub use self::input::{Action, Button, Density, Overlay, Tool, WindowInput};
use self::meters::TimeAverages;
use self::pace::TickPacer;
pub use self::playback::Playback;
use self::selection::SelectedAgents;
pub use self::source::ViewSource;
pub use self::timeline::TimelineStrip;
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
    pub source: ViewSource,
    pub camera: Camera,
    pub density: Density,
    pub pace: TickPacer,
    /// The poses as of the last [`update_poses`](Self::update_poses).
    pub smoother: Smoother,
    pub tool: Tool,
    pub brush: Brush,
    pub selection: SelectedAgents,
    pub pointer: Vec2,
    pub drag: Option<Drag>,
    /// What the user should read, and for how much longer.
    pub notice: Option<(String, Duration)>,
    pub meters: TimeAverages,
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
    pub fn new(source: ViewSource, is_paused: bool, stop_at: Option<u64>) -> Viewer {
        let (width, height) = (source.sim().width(), source.sim().height());
        let stop_at = stop_at.map(|ticks| source.sim().tick().saturating_add(ticks));
        Viewer {
            camera: Camera::new(source.sim().bounds(), Vec2::ONE),
            density: Density::Single,
            pace: TickPacer::new(width.max(height), is_paused || stop_at == Some(source.sim().tick())),
            smoother: Smoother::new(),
            tool: Tool::Pan,
            brush: Brush::new(width.max(height)),
            selection: SelectedAgents::default(),
            pointer: Vec2::ZERO,
            drag: None,
            notice: None,
            meters: TimeAverages::default(),
            has_quit: false,
            overlays: BTreeSet::new(),
            stop_at,
            source,
        }
    }

    pub fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    pub fn timeline(&self) -> Option<TimelineStrip> {
        self.source
            .playback()
            .map(|playback| TimelineStrip::new(playback.ticks(), self.camera.viewport(), self.density))
    }

    /// Whether the world on the screen stands still.
    pub fn is_still(&self) -> bool {
        self.pace.is_still() && !self.source.playback().is_some_and(Playback::is_seeking)
    }

    /// Whether the next frame will differ even without input.
    pub fn is_animating(&self) -> bool {
        !self.is_still() || self.notice.is_some()
    }

    /// Whatever is refused becomes a notice.
    pub fn handle(&mut self, input: WindowInput) {
        if let Err(refusal) = self.try_to_handle(input) {
            self.show_notice(format!("{refusal:#}"));
        }
    }

    /// Lets the time since the last frame pass, runs the ticks that are due, and works out the poses.
    pub fn advance(&mut self, time: Duration) {
        self.meters.frame.add(time);
        self.notice = self.notice.take().and_then(|(text, left)| Some((text, left.checked_sub(time)?)));
        let due = self.pace.pass(time);
        if let Err(error) = self.catch_up(due) {
            self.pace.is_paused = true;
            output::warn(format!("{error:#}"));
            self.show_notice(format!("{error:#}"));
        }
        for failure in self.source.failures() {
            self.pace.is_paused = true;
            output::error(&failure);
            self.show_notice(format!("{failure:#}"));
        }
        if let Some(warning) = run::gpu_warning(self.source.sim_mut()) {
            output::warn(&warning);
            self.show_notice(warning);
        }
        self.update_poses();
    }

    pub fn update_poses(&mut self) {
        self.smoother.update(self.source.sim(), self.pace.alpha());
    }

    fn show_notice(&mut self, text: String) {
        self.notice = Some((text, NOTICE_TIME));
    }

    /// Goes on with a seek, or else runs the ticks that are `due`, for as long as a frame may take.
    fn catch_up(&mut self, due: u32) -> Result<()> {
        let began = Instant::now();
        if let ViewSource::Replay(playback) = &mut self.source
            && playback.is_seeking()
        {
            while playback.is_seeking() && began.elapsed() < SEEKING_PER_FRAME {
                playback.seek_further()?;
            }
            self.selection.prune(self.source.sim());
            return Ok(());
        }
        for _ in 0..due {
            self.pace.is_paused |= self.source.playback().is_some_and(Playback::is_at_end);
            if self.pace.is_paused || began.elapsed() > TICKING_PER_FRAME {
                break;
            }
            self.tick()?;
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        let began = Instant::now();
        self.source.step()?;
        let sim = self.source.sim();
        self.meters.add_tick(began.elapsed(), sim.timings());
        self.pace.is_paused |= self.stop_at == Some(sim.tick());
        self.selection.prune(sim);
        Ok(())
    }

    fn seek(&mut self, tick: u64) -> Result<()> {
        self.source.playback_mut()?.seek(tick);
        self.pace.is_paused = true;
        Ok(())
    }

    fn try_to_handle(&mut self, input: WindowInput) -> Result<()> {
        match input {
            WindowInput::Resize(viewport, density) => {
                self.camera.resize(viewport);
                self.density = density;
            }
            WindowInput::Point(point) => self.point_at(point)?,
            WindowInput::Press(button) if self.drag.is_none() => {
                let tool = match button {
                    Button::Left if self.timeline().is_some_and(|it| it.covers(self.pointer)) => Tool::Scrub,
                    Button::Left => self.tool,
                    Button::Middle | Button::Right => Tool::Pan,
                };
                self.drag = Some(Drag { tool, origin: self.camera.tile(self.pointer), button, travel_pixels: 0.0 });
                self.point_at(self.pointer)?;
            }
            WindowInput::Press(_) => {}
            WindowInput::Release(button) => match self.drag.take_if(|drag| drag.button == button) {
                Some(Drag { tool: Tool::Select, origin, .. }) => {
                    let area = Rect::new(origin, self.camera.tile(self.pointer));
                    self.selection = SelectedAgents::within(self.source.sim(), area);
                }
                Some(drag @ Drag { tool: Tool::Front, .. }) => self.form_up(drag)?,
                Some(drag) if button == Button::Right && drag.travel_pixels <= CLICK_REACH => self.send()?,
                _ => {}
            },
            WindowInput::Scroll(notches) => self.camera.zoom(ZOOM_PER_NOTCH.powf(notches), self.pointer),
            WindowInput::Key(action) => self.act(action)?,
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
                    (self.source.runner()?.simulation_mut(), [before, point].map(|it| self.camera.tile(it)));
                self.brush.stroke(sim, ends, drag.tool == Tool::Wall)?;
            }
            Tool::Scrub => self.seek(self.timeline().map_or(0, |timeline| timeline.tick(point)))?,
            Tool::Pan | Tool::Select | Tool::Front => {}
        }
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        let (runner, key) = (self.source.runner()?, Action::ChooseTool(Tool::Select).key());
        ensure!(!self.selection.agents().is_empty(), "nobody to send: press {key} and drag a box around some agents");
        Ok(self.selection.send(runner, self.camera.tile(self.pointer))?)
    }

    /// The formation that letting go of this drag would order, if any.
    pub fn front(&self, drag: Drag) -> Option<Front> {
        let ends = [drag.origin, self.camera.tile(self.pointer)];
        (drag.tool == Tool::Front).then(|| Front::along(ends, self.source.sim(), self.selection.agents()))?
    }

    /// Without a line it is as for a right click, which also says so if nobody is selected.
    fn form_up(&mut self, drag: Drag) -> Result<()> {
        match self.front(drag) {
            Some(front) => front.send(self.source.runner()?, self.selection.agents()),
            None => self.send(),
        }
    }

    fn act(&mut self, action: Action) -> Result<()> {
        let viewport = self.camera.viewport();
        match action {
            Action::Pause if self.pace.is_paused && self.source.playback().is_some_and(Playback::is_at_end) => {
                self.seek(0)?;
                self.pace.is_paused = false;
            }
            Action::Pause => self.pace.is_paused = !self.pace.is_paused,
            Action::Skip(ticks) => {
                let position = self.source.playback_mut()?.position();
                self.seek(position.saturating_add_signed(ticks))?;
            }
            Action::Step => {
                self.tick()?;
                self.pace.show_one_tick();
            }
            Action::Speed(notches) => self.pace.shift(notches),
            Action::ChooseTool(tool) => self.tool = tool,
            Action::Brush(sizes) => self.brush.grow(sizes),
            Action::Toggle(overlay) => self.toggle(overlay),
            Action::SwitchBackend => {
                let sim = self.source.sim_mut();
                sim.set_backend(if sim.backend() == Backend::Cpu { Backend::Gpu } else { Backend::Cpu })?;
            }
            Action::Pan(x, y) => self.camera.pan(Vec2::new(x.into(), y.into()) * viewport * -PAN_PER_KEY),
            Action::Zoom(notches) => self.camera.zoom(ZOOM_PER_NOTCH.powi(notches.into()), viewport / 2.0),
            Action::Fit => self.camera.fit(),
            Action::ChangeLayer(layers) => self.camera.change_layer(layers),
            Action::Deselect => {
                self.selection = SelectedAgents::default();
                self.drag = None;
                self.overlays.remove(&Overlay::Help);
            }
            Action::Quit => self.has_quit = true,
        }
        Ok(())
    }

    fn toggle(&mut self, overlay: Overlay) {
        // Each of these pairs colours the same thing.
        const EXCLUSIVE: [[Overlay; 2]; 2] =
            [[Overlay::Congestion, Overlay::Regions], [Overlay::Clusters, Overlay::Statuses]];
        if !self.overlays.remove(&overlay) {
            self.overlays.retain(|shown| !EXCLUSIVE.iter().any(|pair| pair.contains(shown) && pair.contains(&overlay)));
            self.overlays.insert(overlay);
        }
    }
}
