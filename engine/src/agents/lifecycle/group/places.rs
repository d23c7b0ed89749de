//! Finds the places of a group: as round a patch as the terrain allows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::agents::crowd::{Crowd, obstacle_of};
use crate::agents::store::AgentRecord;
use crate::base::direction::Dirs;
use crate::base::grid::TileIndex;
use crate::routing::RouteTarget;
use crate::world::nav::{Component, Nav};
use crate::{AgentId, Error, Goal, Rect, Team, Tile};

/// The members of a group who can all get to the same tiles.
pub(super) struct Subgroup {
    /// Their navigation view of the terrain alone.
    pub nav: Arc<Nav>,
    pub members: Vec<(Tile, AgentId)>,
    /// Its first member's.
    team: Team,
    /// The components that they can get to, sorted.
    reached: SmallVec<[Component; 2]>,
    /// The tile nearest to the group's destination that they can get to.
    centre: Tile,
}

impl Subgroup {
    /// A subgroup, still empty, for those who can go where `first` can.
    pub fn new(nav: Arc<Nav>, first: &AgentRecord, destination: Tile) -> Result<Subgroup, Error> {
        let target = RouteTarget::new(&nav.grid, &Goal::tile(destination), Rect::default(), first.size);
        let nearest = target.nearest_reachable(&nav, first.tile_index).into_iter();
        let centre = nearest.min_by_key(|&tile| (tile.distance_squared(first.tile), tile));
        let (centre, start) = centre.zip(nav.component(first.tile_index)).ok_or(Error::NoRoom(destination))?;
        Ok(Subgroup { reached: nav.regions.reached_from(start), nav, members: Vec::new(), team: first.team, centre })
    }

    /// Subgroups of one kind form up together: their bodies are alike, and they have one centre.
    pub fn kind(&self) -> (u8, bool, Tile) {
        (self.nav.abilities.size, self.nav.abilities.collides, self.centre)
    }

    /// Whether they can get to a tile and stand on it.
    pub fn can_stand_on(&self, tile: Tile) -> bool {
        self.nav.grid.index_of(tile).is_some_and(|tile_index| self.reaches(tile_index) && self.nav.stands(tile_index))
    }

    fn reaches(&self, tile_index: TileIndex) -> bool {
        self.nav.component(tile_index).is_some_and(|component| self.reached.binary_search(&component).is_ok())
    }
}

/// Gives out the tiles around a group's destination.
pub(super) struct PlaceFinder<'a> {
    crowd: &'a Crowd,
    members: FxHashSet<AgentId>,
    /// The tiles given out, and whether to a body that collides.
    claimed: FxHashSet<(TileIndex, bool)>,
}

impl<'a> PlaceFinder<'a> {
    pub fn new(crowd: &'a Crowd, members: &[AgentRecord]) -> PlaceFinder<'a> {
        PlaceFinder { crowd, members: members.iter().map(|member| member.id).collect(), claimed: FxHashSet::default() }
    }

    /// Claims a place for each member, flooding from the subgroup's centre and never onto a stranger who stands still.
    ///
    /// What lies beyond a link, or beyond something that will not make way, is used only when the rest is full.
    pub fn claim_places(&mut self, subgroup: &Subgroup) -> Result<Vec<Tile>, Error> {
        let (nav, grid) = (&*subgroup.nav, &subgroup.nav.grid);
        let (size, collides, centre) = subgroup.kind();
        let start = grid.checked_index(centre)?;
        // The queue is ordered by the hurdles on the way to a tile, and then by its distance from the centre.
        let (mut queue, mut seen) = (BinaryHeap::from([Reverse((0, 0, start))]), FxHashSet::from_iter([start]));
        let mut places = Vec::with_capacity(subgroup.members.len());
        while places.len() < subgroup.members.len() {
            let Reverse((hurdles, _, tile_index)) = queue.pop().ok_or(Error::NoRoom(centre))?;
            let body = grid.body(tile_index, size).map(|part| (part, collides));
            if nav.stands(tile_index)
                && !body.clone().any(|part| self.claimed.contains(&part))
                && self.strangers(subgroup, tile_index).next().is_none()
            {
                self.claimed.extend(body);
                places.push(grid.tile(tile_index));
            }
            let beside = (nav.ways(tile_index) & Dirs::STRAIGHT).iter().map(|dir| (grid.step(tile_index, dir), false));
            let ends = nav
                .links
                .leaving(tile_index)
                .map(|link| link.to)
                .chain(nav.links.entering(tile_index).map(|link| link.from));
            for (next, is_link) in beside.chain(ends.filter(|&end| subgroup.reaches(end)).map(|end| (end, true))) {
                if seen.insert(next) {
                    let bars = |it: AgentRecord| {
                        obstacle_of(&it).is_some_and(|it| it.kind.bars(subgroup.team, &self.crowd.teams))
                    };
                    let is_hurdle = is_link || !nav.stands(next) || self.strangers(subgroup, next).any(bars);
                    let distance = grid.tile(next).distance_squared(centre);
                    queue.push(Reverse((hurdles + u32::from(is_hurdle), distance, next)));
                }
            }
        }
        Ok(places)
    }

    /// Those outside the group who stand still where a body of the subgroup would collide with them.
    fn strangers(&self, subgroup: &Subgroup, anchor: TileIndex) -> impl Iterator<Item = AgentRecord> {
        let (arena, (size, collides, _)) = (&self.crowd.arena, subgroup.kind());
        let others = arena
            .grid
            .body(anchor, size)
            .filter(move |_| collides)
            .filter_map(|tile_index| arena.record_at(tile_index));
        others.filter(|it| obstacle_of(it).is_some() && !self.members.contains(&it.id))
    }
}
