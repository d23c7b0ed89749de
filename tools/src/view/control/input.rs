//! What the user can do, and the keys for it.

use throng::glam::Vec2;

/// What a window tells the viewer. Points are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowInput {
    /// The window's size, and how many times text is enlarged.
    Resize(Vec2, Density),
    Point(Vec2),
    Press(Button),
    Release(Button),
    /// Notches of the wheel, away from the user.
    Scroll(f32),
    Key(Action),
}

/// How many pixels of the screen make one of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Density {
    Single = 1,
    Double = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Middle,
    Right,
}

/// What the left button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Pan,
    Select,
    Wall,
    Erase,
    /// Drawing the line along which the selected agents form up.
    Front,
    /// Dragging on a replay's timeline, whichever tool is chosen.
    Scrub,
}

/// Something that is shown or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlay {
    Congestion,
    Regions,
    Directions,
    Clusters,
    Statuses,
    Timings,
    Help,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Pause,
    Step,
    /// So many ticks on in a replay, or back.
    Skip(i64),
    Speed(isize),
    ChooseTool(Tool),
    Brush(i32),
    Toggle(Overlay),
    SwitchBackend,
    Pan(i8, i8),
    Zoom(i8),
    Fit,
    ChangeLayer(i32),
    Deselect,
    Quit,
}

/// By the character typed, or by winit's name for the key.
const KEYS: &[(&str, Action)] = &[
    ("Space", Action::Pause),
    (".", Action::Step),
    (",", Action::Skip(-1)),
    ("<", Action::Skip(-100)),
    (">", Action::Skip(100)),
    ("Home", Action::Skip(i64::MIN)),
    ("End", Action::Skip(i64::MAX)),
    ("+", Action::Speed(1)),
    ("=", Action::Speed(1)),
    ("-", Action::Speed(-1)),
    ("1", Action::ChooseTool(Tool::Pan)),
    ("2", Action::ChooseTool(Tool::Select)),
    ("3", Action::ChooseTool(Tool::Wall)),
    ("4", Action::ChooseTool(Tool::Erase)),
    ("5", Action::ChooseTool(Tool::Front)),
    ("]", Action::Brush(1)),
    ("[", Action::Brush(-1)),
    ("C", Action::Toggle(Overlay::Congestion)),
    ("R", Action::Toggle(Overlay::Regions)),
    ("D", Action::Toggle(Overlay::Directions)),
    ("K", Action::Toggle(Overlay::Clusters)),
    ("S", Action::Toggle(Overlay::Statuses)),
    ("T", Action::Toggle(Overlay::Timings)),
    ("H", Action::Toggle(Overlay::Help)),
    ("?", Action::Toggle(Overlay::Help)),
    ("G", Action::SwitchBackend),
    ("ArrowLeft", Action::Pan(-1, 0)),
    ("ArrowRight", Action::Pan(1, 0)),
    ("ArrowUp", Action::Pan(0, -1)),
    ("ArrowDown", Action::Pan(0, 1)),
    ("Z", Action::Zoom(1)),
    ("X", Action::Zoom(-1)),
    ("F", Action::Fit),
    ("PageUp", Action::ChangeLayer(1)),
    ("PageDown", Action::ChangeLayer(-1)),
    ("Escape", Action::Deselect),
    ("Q", Action::Quit),
];

impl Action {
    pub fn of_key(name: &str) -> Option<Action> {
        KEYS.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|&(_, action)| action)
    }

    /// The first key that does it.
    pub fn key(self) -> &'static str {
        KEYS.iter().find(|&&(_, action)| action == self).map_or("", |(key, _)| key)
    }

    /// Whether a key that is held does it again and again.
    pub fn repeats(self) -> bool {
        !matches!(self, Action::Pause | Action::Toggle(_) | Action::SwitchBackend)
    }
}
