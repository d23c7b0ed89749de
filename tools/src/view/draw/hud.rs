//! The text over the world: the state of play, the line of help, and the panels.

use indicatif::HumanCount;
use throng::Backend;
use throng::glam::Vec2;

use super::colour::{self, Colour};
use super::font::Font;
use super::shape::ShapeInstance;
use crate::view::control::{Action, Overlay, TimelineStrip, Tool, Viewer};

const HELP_LINE: &[(Action, &str)] = &[
    (Action::Toggle(Overlay::Help), "help"),
    (Action::Pause, "pause"),
    (Action::Step, "step"),
    (Action::Speed(-1), "slower"),
    (Action::Speed(1), "faster"),
    (Action::ChooseTool(Tool::Pan), "pan"),
    (Action::ChooseTool(Tool::Select), "select"),
    (Action::ChooseTool(Tool::Wall), "wall"),
    (Action::ChooseTool(Tool::Erase), "erase"),
    (Action::ChooseTool(Tool::Front), "form up"),
    (Action::Toggle(Overlay::Congestion), "congestion"),
    (Action::Toggle(Overlay::Regions), "regions"),
    (Action::Toggle(Overlay::Directions), "directions"),
    (Action::Toggle(Overlay::Clusters), "clusters"),
    (Action::Toggle(Overlay::Timings), "times"),
    (Action::SwitchBackend, "GPU"),
];

const HELP_PANEL: &[(&str, &str)] = &[
    ("drag", "use the tool; with the right or middle button, pan"),
    ("right click", "send the selected agents there"),
    ("5, drag", "form them up along the line, facing to its left"),
    ("wheel, Z, X", "zoom"),
    ("arrows", "pan"),
    ("F", "fit the whole world"),
    ("PgUp, PgDn", "the layer above or below"),
    ("[, ]", "a smaller or larger brush"),
    ("S", "colour agents by status, not by team or facing"),
    ("D", "arrows along the route of the ringed agent"),
    (",  <  >", "in a replay, go back a tick, or 100 either way"),
    ("Home, End", "in a replay, go to its ends; or drag on its timeline"),
    ("Esc", "select nobody"),
    ("Q", "quit"),
];

/// Pieces of text in their colours.
type TextLine = Vec<(String, Colour)>;

pub fn draw(viewer: &Viewer, shapes: &mut Vec<ShapeInstance>) {
    let mut hud = Hud { font: Font(viewer.density), viewport: viewer.camera.viewport(), shapes };
    if let Some((timeline, playback)) = viewer.timeline().zip(viewer.source.playback()) {
        hud.timeline(&timeline, viewer.source.sim().tick(), playback.position());
    }
    let top = hud.bar(status_items(viewer), 0.0);
    let bottom = hud.bar(HELP_LINE.iter().map(|&(action, name)| help_item(viewer, action, name)).collect(), 1.0);
    let margin = hud.font.cell().x;
    let between = [Vec2::new(margin, top + margin), hud.viewport - Vec2::new(margin, bottom + margin)];
    if viewer.shows(Overlay::Statuses) {
        hud.panel(&status_counts(viewer), between, Vec2::ZERO);
    }
    if viewer.shows(Overlay::Timings) {
        hud.timings(viewer, between);
    }
    if viewer.shows(Overlay::Help) {
        let row = |&(keys, effect): &(&str, &str)| {
            vec![(format!("{keys:<13}"), colour::ACCENT), (effect.into(), colour::TEXT)]
        };
        hud.panel(&HELP_PANEL.iter().map(row).collect::<Vec<_>>(), between, Vec2::splat(0.5));
    }
    if let Some((text, _)) = &viewer.notice {
        let lines: Vec<_> = text.lines().map(|line| vec![(line.to_owned(), colour::GOAL)]).collect();
        hud.panel(&lines, between, Vec2::new(0.5, 0.95));
    }
}

fn status_items(viewer: &Viewer) -> Vec<TextLine> {
    let (sim, meters) = (viewer.source.sim(), &viewer.meters);
    let figure = |value: String, unit: &str| vec![(value, colour::TEXT), (format!(" {unit}"), colour::FAINT_TEXT)];
    let count = |count: usize, unit| figure(HumanCount(count as u64).to_string(), unit);
    let named = |name: &str, value: String| vec![(format!("{name} "), colour::FAINT_TEXT), (value, colour::TEXT)];
    let (layers, selected) = (sim.layers(), viewer.selection.agents().len());
    let items = [
        Some(vec![("throng".into(), colour::ACCENT)]),
        Some(count(sim.agent_count(), if sim.agent_count() == 1 { "agent" } else { "agents" })),
        Some(named("tick", HumanCount(sim.tick()).to_string())),
        (layers > 1).then(|| named("layer", format!("{} of 0..{}", viewer.camera.layer(), layers - 1))),
        Some(named("speed", format!("{}/s", viewer.pace.ticks_per_second()))),
        Some(figure(format!("{:5.2}", meters.tick.ms), "ms a tick")),
        Some(named("on", sim.gpu_adapter().map_or("the CPU".into(), |adapter| adapter.name.clone()))),
        Some(match viewer.pace.is_paused {
            true => vec![("paused".into(), colour::GOAL)],
            false => figure(format!("{:3.0}", 1e3 / meters.frame.ms.max(1.0)), "fps"),
        }),
        (selected > 0).then(|| count(selected, "selected: a right click sends them")),
    ];
    items.into_iter().flatten().collect()
}

fn help_item(viewer: &Viewer, action: Action, name: &str) -> TextLine {
    let is_on = match action {
        Action::Pause => viewer.pace.is_paused,
        Action::ChooseTool(tool) => viewer.tool == tool,
        Action::Toggle(overlay) => viewer.shows(overlay),
        Action::SwitchBackend => viewer.source.sim().backend() == Backend::Gpu,
        _ => false,
    };
    let [key_colour, name_colour] = if is_on { [colour::GOAL; 2] } else { [colour::ACCENT, colour::FAINT_TEXT] };
    vec![(format!("{} ", action.key()), key_colour), (name.into(), name_colour)]
}

fn status_counts(viewer: &Viewer) -> Vec<TextLine> {
    let statuses = || viewer.source.sim().clusters().flat_map(|cluster| cluster.statuses());
    let line = |&(status, name, colour): &(_, &str, _)| {
        let count = HumanCount(statuses().filter(|&&other| other == status).count() as u64).to_string();
        vec![(format!("{name:<12}"), colour), (format!("{count:>10}"), colour::TEXT)]
    };
    colour::STATUSES.iter().map(line).collect()
}

struct Hud<'a> {
    font: Font,
    /// What the timeline leaves of the window.
    viewport: Vec2,
    shapes: &'a mut Vec<ShapeInstance>,
}

impl Hud<'_> {
    /// Sets items side by side in as many lines as they need, at the top for a `side` of 0 and at the bottom for 1.
    /// Returns the bar's height.
    fn bar(&mut self, items: Vec<TextLine>, side: f32) -> f32 {
        let (cell, gap) = (self.font.cell(), ("   ".to_owned(), colour::TEXT));
        let mut lines = vec![TextLine::new()];
        for item in items {
            let last = lines.last_mut().expect("there is a line");
            if last.is_empty() || self.width(last) + self.width(&item) + 3.0 * cell.x <= self.viewport.x {
                last.extend(item.into_iter().chain([gap.clone()]));
            } else {
                lines.push(item.into_iter().chain([gap.clone()]).collect());
            }
        }
        let size = Vec2::new(self.viewport.x, (lines.len() as f32 + 0.75) * cell.y);
        let corner = (self.viewport - size) * side;
        self.shapes.push(ShapeInstance::filled([corner, corner + size], 0.0, colour::PANEL));
        self.write(&lines, corner + Vec2::new(1.5 * cell.x, 0.375 * cell.y));
        size.y
    }

    /// Puts lines in a box that lies the share `anchor` of the way across `room`. Returns where they begin.
    fn panel(&mut self, lines: &[TextLine], room: [Vec2; 2], anchor: Vec2) -> Vec2 {
        let (cell, width) = (self.font.cell(), lines.iter().map(|line| self.width(line)).fold(0.0, f32::max));
        let padding = Vec2::new(2.0 * cell.x, 0.625 * cell.y);
        let size = Vec2::new(width, lines.len() as f32 * cell.y) + 2.0 * padding;
        let corner = (room[0] + (room[1] - room[0] - size).max(Vec2::ZERO) * anchor).round();
        self.shapes.push(ShapeInstance::filled([corner, corner + size], cell.x, colour::PANEL));
        self.shapes.push(ShapeInstance::outline([corner, corner + size], cell.x, 1.0, colour::EDGE));
        self.write(lines, corner + padding);
        corner + padding
    }

    /// A track that is filled up to the tick `shown`, with a knob on the tick `sought`.
    fn timeline(&mut self, timeline: &TimelineStrip, shown: u64, sought: u64) {
        let (cell, ends) = (self.font.cell(), [*timeline.ticks.start(), *timeline.ticks.end()]);
        let [first, last] = ends.map(|tick| timeline.point(tick));
        let track =
            |end: Vec2, colour| ShapeInstance::filled([first - cell.y / 8.0, end + cell.y / 8.0], cell.y, colour);
        let knob = [-0.4, 0.4].map(|reach| timeline.point(sought) + reach * cell.y);
        self.shapes.extend([
            ShapeInstance::filled(timeline.strip, 0.0, colour::PANEL),
            track(last, colour::EDGE),
            track(timeline.point(shown), colour::ACCENT),
            ShapeInstance::filled(knob, cell.y, colour::TEXT),
        ]);
        let [before, after] = ends.map(|tick| vec![(HumanCount(tick).to_string(), colour::FAINT_TEXT)]);
        let before_start = first - cell * Vec2::new(2.0, 0.5) - Vec2::X * self.width(&before);
        self.write(&[before], before_start);
        self.write(&[after], last + cell * Vec2::new(2.0, -0.5));
        self.viewport.y = timeline.strip[0].y;
    }

    /// Each job's time, with a bar for its share of the whole tick.
    fn timings(&mut self, viewer: &Viewer, room: [Vec2; 2]) {
        const BAR_COLUMNS: usize = 12;
        let (cell, whole) = (self.font.cell(), viewer.meters.tick);
        let rows: Vec<_> = [("whole tick", whole)].into_iter().chain(viewer.meters.jobs.iter().copied()).collect();
        let name_columns = rows.iter().map(|(name, _)| name.len() + 2).max().unwrap_or_default();
        let line = |name: &str, ms: f32| {
            vec![
                (format!("{name:<name_columns$}"), colour::FAINT_TEXT),
                (format!("{:BAR_COLUMNS$}{ms:7.2} ms", ""), colour::TEXT),
            ]
        };
        let start = self.panel(&rows.iter().map(|(name, time)| line(name, time.ms)).collect::<Vec<_>>(), room, Vec2::X);
        for ((_, time), row) in rows.iter().zip(0_u16..) {
            let corner = start + cell * Vec2::new(name_columns as f32, f32::from(row) + 0.25);
            let share = (time.ms / whole.ms.max(f32::EPSILON)).clamp(0.01, 1.0);
            let size = cell * Vec2::new(BAR_COLUMNS as f32 * share, 0.5);
            self.shapes.push(ShapeInstance::filled([corner, corner + size], 1.0, colour::ACCENT));
        }
    }

    fn write(&mut self, lines: &[TextLine], start: Vec2) {
        let cell = self.font.cell();
        for (line, row) in lines.iter().zip(0_u16..) {
            let mut pen = start + Vec2::Y * cell * f32::from(row);
            for (text, colour) in line {
                self.shapes.extend(self.font.write(text, pen, *colour));
                pen.x += text.chars().count() as f32 * cell.x;
            }
        }
    }

    fn width(&self, line: &TextLine) -> f32 {
        line.iter().map(|(text, _)| text.chars().count()).sum::<usize>() as f32 * self.font.cell().x
    }
}
