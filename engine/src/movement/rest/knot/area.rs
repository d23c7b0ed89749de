//! Chooses a knot's tiles: those of its hero's route, until that is past the obstruction, and then those nearest to them.
//! So the hero has room to back off, and the others have room to step aside.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::mask::{Mask, Node};
use crate::agents::lifecycle::Lifecycle;
use crate::agents::store::AgentRecord;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::routing::RouteEnd;
use crate::world::nav::{Nav, NavId};

/// The hero is past the obstruction where its route has been open for this many steps.
const PAST_STEPS: usize = 3;

/// The route is followed until it has been open for this many, in case another obstruction is close behind.
const OPEN_STEPS: usize = 6;

/// At most this many are lined up in a long corridor.
pub(super) const MOST_IN_FILE: usize = 8;

/// How far along its route a plan takes its hero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::movement::rest) enum Horizon {
    /// Past the obstruction, or to its goal.
    Past,
    OneStep,
}

/// The part of its route that the hero is to get through.
pub(super) struct Way {
    /// From where it stands on.
    pub anchors: Vec<TileIndex>,
    /// From which of those on it is past the obstruction.
    pub past: usize,
    pub end: WayEnd,
}

/// Why a way stops where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WayEnd {
    /// The route ends there.
    Goal,
    /// It is in a corridor that is longer than a knot can hold.
    InCorridor,
    OneStep,
    Onward,
}

/// A knot's tiles.
pub(super) struct Area<'a> {
    pub life: &'a Lifecycle<'a>,
    pub hero: &'a AgentRecord,
    pub tiles: Vec<TileIndex>,
    pub nodes: FxHashMap<TileIndex, Node>,
    /// Those of the agents that can be moved. A tile that any of them can use is worth having.
    navs: SmallVec<[NavId; 4]>,
}

impl<'a> Area<'a> {
    pub fn new(life: &'a Lifecycle<'a>, hero: &'a AgentRecord) -> Area<'a> {
        Area { life, hero, tiles: Vec::new(), nodes: FxHashMap::default(), navs: SmallVec::new() }
    }

    fn add(&mut self, tile: TileIndex) {
        let Some(node) = Node::try_from(self.tiles.len()).ok().filter(|_| !self.nodes.contains_key(&tile)) else {
            return;
        };
        self.nodes.insert(tile, node);
        self.tiles.push(tile);
        let occupant = self.life.crowd.arena.record_at(tile).filter(|it| it.id == self.hero.id || self.is_movable(it));
        self.navs.extend(occupant.map(|it| it.nav).filter(|nav| !self.navs.contains(nav)));
    }

    pub fn is_movable(&self, other: &AgentRecord) -> bool {
        self.life.crowd.teams.may_push(self.hero.team, other.team) && !other.stands_firm() && !other.is_planned
    }

    /// The tiles of a body, if all are in the area.
    pub fn body(&self, anchor: TileIndex, size: u8) -> Option<Mask> {
        self.life
            .world
            .grid
            .body(anchor, size)
            .map(|tile| self.nodes.get(&tile).map(|&node| Mask::only(node)))
            .collect()
    }

    /// Adds the tiles of the hero's way, up to about `most_tiles`.
    pub fn follow_route(&mut self, most_tiles: usize, horizon: Horizon) -> Option<Way> {
        let Area { life, hero, .. } = *self;
        let (nav, grid) = (&life.navs[hero.nav], &life.world.grid);
        let mut walk = life.routing.walk(hero.followed_route()?, nav, hero.tile_index, RouteEnd::Vacancy);
        let (mut anchors, mut open_steps) = (vec![hero.tile_index], 0);
        grid.body(hero.tile_index, hero.size).for_each(|tile| self.add(tile));
        while open_steps < OPEN_STEPS
            && self.tiles.len() < most_tiles
            && (horizon == Horizon::Past || anchors.len() < 2)
            && let Some(anchor) = walk.next().filter(|anchor| !anchors.contains(anchor))
        {
            grid.body(anchor, hero.size).for_each(|tile| self.add(tile));
            let others = grid.body(anchor, hero.size).filter_map(|tile| life.crowd.arena.record_at(tile));
            // One who lay only partly in the area could not be moved.
            others.clone().flat_map(|it| grid.body(it.tile_index, it.size)).for_each(|tile| self.add(tile));
            let comes_on = |it: &AgentRecord| {
                let mut way = life.routing.walk(
                    it.followed_route().expect("it walks"),
                    &life.navs[it.nav],
                    it.tile_index,
                    RouteEnd::Vacancy,
                );
                way.next().is_none_or(|next| grid.tile(next).manhattan(hero.tile) < it.tile.manhattan(hero.tile))
            };
            let gives_way = |it: AgentRecord| {
                it.id == hero.id
                    || (it.flags().walks()
                        && !it.flags().is_stuck()
                        && self.is_movable(&it)
                        && (it.size == 1 || !comes_on(&it)))
            };
            open_steps =
                if !is_in_passage(nav, anchor) && others.into_iter().all(gives_way) { open_steps + 1 } else { 0 };
            anchors.push(anchor);
        }
        let past = anchors.len() - 1 - open_steps.saturating_sub(PAST_STEPS);
        let is_corridor = |&anchor: &TileIndex| nav.exits(anchor).iter().count() == 2;
        let end = match horizon {
            _ if walk.has_ended() => WayEnd::Goal,
            Horizon::OneStep => WayEnd::OneStep,
            _ if hero.size == 1 && anchors.iter().rev().take_while(|it| is_corridor(it)).count() > MOST_IN_FILE => {
                WayEnd::InCorridor
            }
            _ => WayEnd::Onward,
        };
        (anchors.len() > 1 && !hero.flags().flies()).then_some(Way { anchors, past, end })
    }

    /// Adds the nearest tiles, breadth first, but none beyond `last`.
    pub fn spread(&mut self, most_tiles: usize, last: Option<TileIndex>) {
        let (life, grid) = (self.life, &self.life.world.grid);
        let mut next = 0;
        while let Some(&tile) = self.tiles.get(next).filter(|_| self.tiles.len() < most_tiles) {
            let (at, fences) = (grid.tile(tile), life.navs[self.hero.nav].abilities.fences(life.world));
            let is_open = |&side: &Dir| fences.is_none_or(|fences| !fences.edge(grid, at, side).is_thin_wall());
            let beside = Dirs::STRAIGHT.iter().filter(is_open).filter_map(|side| grid.index_of(at.beside(side)));
            for other in beside.chain(life.navs[self.hero.nav].two_way_landings(tile)) {
                let is_floor = || self.navs.iter().any(|&nav| life.navs[nav].abilities.covers(life.world, other));
                if Some(tile) != last && !self.nodes.contains_key(&other) && is_floor() {
                    self.add(other);
                }
            }
            next += 1;
        }
    }
}

pub(super) fn is_in_passage(nav: &Nav, anchor: TileIndex) -> bool {
    let flags = nav.chunk(anchor.chunk()).tile_flags[anchor.local()];
    flags.is_tight() || flags.is_near_link()
}
