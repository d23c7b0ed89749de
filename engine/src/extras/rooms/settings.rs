//! The limits on routing for actors.

/// The limits on routing for actors.
///
/// ```
/// use throng::rooms::{Router, Settings};
///
/// let router = Router::with_settings(Settings::default().classes_per_zone(16).search_interval_ticks(10));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    pub(super) classes_per_zone: usize,
    pub(super) class_lifetime_ticks: u64,
    pub(super) search_interval_ticks: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { classes_per_zone: 8, class_lifetime_ticks: 600, search_interval_ticks: 1 }
    }
}

impl Settings {
    /// How many class tables a zone caches; 8 by default. Actors of further classes get an uncached search.
    #[must_use]
    pub const fn classes_per_zone(self, classes_per_zone: usize) -> Settings {
        Settings { classes_per_zone, ..self }
    }

    /// How long a class table, and a verdict on a static lock, is kept; 600 by default.
    #[must_use]
    pub const fn class_lifetime_ticks(self, class_lifetime_ticks: u64) -> Settings {
        Settings { class_lifetime_ticks, ..self }
    }

    /// How long an actor waits between uncached searches; 1 by default, and 0 for no limit.
    #[must_use]
    pub const fn search_interval_ticks(self, search_interval_ticks: u64) -> Settings {
        Settings { search_interval_ticks, ..self }
    }
}
