//! The window, through winit: its events become [`WindowInput`], and each frame is handed to the renderer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use throng::Backend;
use throng::glam::Vec2;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::Key;
use winit::window::{Window, WindowId};

use super::control::{Action, Button, Density, Viewer, WindowInput};
use super::ending::{SharedViewer, catch};
use super::renderer::{self, Renderer};
use crate::signals;

const SIZE: LogicalSize<u32> = LogicalSize::new(1280, 860);
/// Frames come no faster where the screen does not pace them, as when the window is hidden.
const SHORTEST_FRAME: Duration = Duration::from_millis(4);
/// While nothing moves, it looks this often whether a signal has come.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 50.0;

/// A connection to the desktop.
pub struct Desktop(EventLoop<()>);

impl Desktop {
    pub fn connect() -> Result<Desktop> {
        EventLoop::new().map(Desktop).map_err(|_| {
            let cause = match std::env::var("DISPLAY") {
                _ if cfg!(any(windows, target_os = "macos")) => "there is no desktop session".to_owned(),
                Ok(name) if !name.is_empty() => format!("the X server `{name}` does not answer, or libX11 is missing"),
                _ => "DISPLAY is not set".to_owned(),
            };
            anyhow!("there is no display to open a window on: {cause}\nhint: `throng run --gif FILE` needs none")
        })
    }

    /// Shows the viewer until the user quits, and [ends](SharedViewer::end) the process. Its simulation borrows the
    /// window's device, and runs on `backend`.
    pub fn show(self, viewer: Viewer, backend: Backend) -> ! {
        const FAILED: &str = "the window failed";
        let mut app = App { viewer: SharedViewer::new(viewer), backend, screen: None };
        let outcome = catch(FAILED, || self.0.run_app(&mut app).context(FAILED));
        app.viewer.end(outcome)
    }
}

struct App {
    viewer: SharedViewer,
    backend: Backend,
    screen: Option<Screen>,
}

struct Screen {
    renderer: Renderer,
    window: Arc<Window>,
    title: String,
    /// When the last frame began, unless time has stood still since.
    last_frame: Option<Instant>,
}

impl App {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let attributes = Window::default_attributes().with_title("throng").with_inner_size(SIZE);
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let renderer = Renderer::new(window.clone())?;
        let size = measure(&window);
        window.request_redraw();
        let screen = self.screen.insert(Screen { renderer, window, title: String::new(), last_frame: None });
        let mut viewer = self.viewer.lock();
        let sim = viewer.source.sim_mut();
        sim.set_gpu_device(screen.renderer.device.clone(), screen.renderer.queue.clone())?;
        sim.set_backend(self.backend)?;
        viewer.handle(size);
        // Last, so that a window that cannot be opened costs no file.
        viewer.source.begin()
    }

    fn end_unless_well(&self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.viewer.end(outcome);
        }
        if self.viewer.lock().has_quit || signals::is_caught() {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            let outcome = self.open(event_loop);
            self.end_unless_well(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = self.screen.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let mut outcome = Ok(());
        if event == WindowEvent::RedrawRequested {
            outcome = screen.frame(&self.viewer);
        } else if let Some(input) = input(event, &screen.window) {
            self.viewer.lock().handle(input);
            screen.window.request_redraw();
        }
        self.end_unless_well(event_loop, outcome);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.end_unless_well(event_loop, Ok(()));
        let Some(screen) = &self.screen else { return };
        let next_frame = screen.last_frame.map(|last| last + SHORTEST_FRAME);
        if next_frame.is_some_and(|due| due <= Instant::now()) {
            screen.window.request_redraw();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(next_frame.unwrap_or(Instant::now() + LONGEST_WAIT)));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // After Cmd+Q on macOS, this is the last that the program hears.
        self.viewer.end(Ok(()));
    }
}

impl Screen {
    fn frame(&mut self, viewer: &SharedViewer) -> Result<()> {
        let (now, mut viewer) = (Instant::now(), viewer.lock());
        match self.last_frame {
            Some(last) => viewer.advance(now - last),
            // No time passes while all is still, but input may have moved agents.
            None => viewer.update_poses(),
        }
        let is_drawn = catch(renderer::LOST, || self.renderer.draw(&viewer))?;
        self.last_frame = (viewer.is_animating() || !is_drawn).then_some(now);
        let title = match viewer.is_still() {
            true => format!("throng: paused at tick {}", viewer.source.sim().tick()),
            false => "throng".to_owned(),
        };
        drop(viewer);
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }
}

fn input(event: WindowEvent, window: &Window) -> Option<WindowInput> {
    Some(match event {
        WindowEvent::CloseRequested | WindowEvent::Destroyed => WindowInput::Key(Action::Quit),
        WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => measure(window),
        WindowEvent::CursorMoved { position, .. } => {
            WindowInput::Point(Vec2::new(position.x as f32, position.y as f32))
        }
        WindowEvent::MouseInput { state, button, .. } => {
            let button = match button {
                MouseButton::Left => Button::Left,
                MouseButton::Middle => Button::Middle,
                MouseButton::Right => Button::Right,
                _ => return None,
            };
            if state == ElementState::Pressed { WindowInput::Press(button) } else { WindowInput::Release(button) }
        }
        WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => WindowInput::Scroll(notches),
        WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
            WindowInput::Scroll(pixels.y as f32 / PIXELS_PER_NOTCH)
        }
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state == ElementState::Pressed => {
            let action = match &event.logical_key {
                Key::Character(text) => Action::of_key(text),
                Key::Named(name) => Action::of_key(&format!("{name:?}")),
                _ => None,
            };
            WindowInput::Key(action.filter(|action| action.repeats() || !event.repeat)?)
        }
        _ => return None,
    })
}

fn measure(window: &Window) -> WindowInput {
    let (size, density) =
        (window.inner_size(), if window.scale_factor() < 1.5 { Density::Single } else { Density::Double });
    WindowInput::Resize(Vec2::new(size.width as f32, size.height as f32), density)
}
