//! What a scenario says, before anything is built from it.

use std::collections::BTreeMap;

use super::error::Origin;
use super::level::Level;
use super::options::{Goals, Options};
use crate::{GroupOrder, Key, Map, Rect, Team, Tile};

/// A world, its agents and what happens to them. The default is 100,000 agents in the [`city`](super::city()).
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub(super) options: Options,
    /// Where the file wrote each top-level key that still counts.
    pub(super) origins: BTreeMap<String, Origin>,
    pub(super) map: Option<Map>,
    pub(super) agents: Option<Vec<ListedAgent>>,
    pub(super) doors: Vec<ListedDoor>,
    pub(super) links: Vec<ListedStep>,
    pub(super) fences: Vec<ListedStep>,
    pub(super) events: Vec<ListedEvent>,
}

impl Scenario {
    /// The scenario with each setting that `options` makes in place of its own.
    #[must_use]
    pub fn with(mut self, options: Options) -> Scenario {
        if options.map_file.is_some() || options.city.is_some() {
            (self.map, self.options.map_file, self.options.city) = (None, None, None);
        }
        if options.scen.is_some() || options.starts.is_some() {
            (self.agents, self.options.scen, self.options.starts) = (None, None, None);
        }
        if options.goals.is_some() || options.tasks.is_some() {
            (self.options.goals, self.options.tasks) = (None, None);
        }
        self.options.take_from(options, |key| drop(self.origins.remove(key)));
        self
    }

    /// The settings that have been made.
    pub fn options(&self) -> &Options {
        &self.options
    }

    pub(super) fn is_in_default_city(&self) -> bool {
        let Options { map_file, city, scen, .. } = &self.options;
        self.map.is_none() && map_file.is_none() && city.is_none() && scen.is_none()
    }

    /// The scenario with its doors, links, fences, events and shared goals moved from the editor's coordinates to the
    /// world's.
    pub(super) fn placed_on(&self, level: &Level) -> Scenario {
        let mut scenario = self.clone();
        let doors = scenario.doors.iter_mut().map(|door| &mut door.at);
        let links = scenario.links.iter_mut().chain(&mut scenario.fences).flat_map(|it| [&mut it.from, &mut it.to]);
        let events = scenario.events.iter_mut().flat_map(|event| {
            let destinations = event.groups.iter_mut().map(|group| &mut group.order.to);
            event.block.iter_mut().chain(&mut event.open).chain(destinations)
        });
        doors.chain(links).chain(events).for_each(|tile| *tile = level.to_world(*tile));
        if let Some(Goals::Rects(areas)) = &mut scenario.options.goals {
            areas.iter_mut().for_each(|it| *it = Rect::new(level.to_world(it.low()), level.to_world(it.high())));
        }
        scenario
    }

    pub(super) fn origin(&self, key: &str) -> Origin {
        self.origins.get(key).cloned().unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub(super) struct ListedAgent {
    pub at: Tile,
    pub goal: Option<Tile>,
    pub size: u8,
    pub keys: Vec<Key>,
    pub team: Team,
    /// In tiles a tick, if not the scenario's.
    pub speed: Option<f64>,
    pub holds: bool,
    pub approaches: bool,
    pub origin: Origin,
}

impl ListedAgent {
    pub fn new(at: Tile, goal: Option<Tile>, origin: Origin) -> ListedAgent {
        let (keys, team) = (Vec::new(), Team::default());
        ListedAgent { at, goal, size: 1, keys, team, speed: None, holds: false, approaches: false, origin }
    }
}

#[derive(Clone, Debug)]
pub(super) struct ListedDoor {
    pub at: Tile,
    pub key: Key,
    pub origin: Origin,
}

/// The step that a link adds, or that a fence bars.
#[derive(Clone, Debug)]
pub(super) struct ListedStep {
    pub from: Tile,
    pub to: Tile,
    pub origin: Origin,
}

/// An `event` of the file: walls that come and go, and then orders, before a tick's moves.
#[derive(Clone, Debug)]
pub(super) struct ListedEvent {
    pub tick: u64,
    pub block: Vec<Tile>,
    pub open: Vec<Tile>,
    pub groups: Vec<ListedGroup>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub(super) struct ListedGroup {
    pub order: GroupOrder,
    pub origin: Origin,
}
